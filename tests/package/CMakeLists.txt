# A user's project, which knows only C and the installed package.
cmake_minimum_required(VERSION 3.18)
project(user LANGUAGES C)

find_package(clspai 0.1 REQUIRED)

add_executable(shared user.c)
target_link_libraries(shared PRIVATE clspai::clspai)

add_executable(static user.c)
target_link_libraries(static PRIVATE clspai::clspai_static)
