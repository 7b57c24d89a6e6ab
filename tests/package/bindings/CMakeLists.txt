# A user's project in C++ and Fortran.
cmake_minimum_required(VERSION 3.18)
project(bindings LANGUAGES CXX Fortran)

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(clspai 0.1 REQUIRED)

add_executable(eigen eigen.cpp)
target_link_libraries(eigen PRIVATE clspai::clspai Eigen3::Eigen)

add_executable(fortran fortran.f90)
target_link_libraries(fortran PRIVATE clspai::fortran)
