cmake_minimum_required(VERSION 3.18)
project(clspai VERSION 0.1.0 LANGUAGES C CXX)

option(CLSPAI_TESTS "Build the tests, where cmocka is installed" ON)
option(CLSPAI_BENCH "Build the benchmarks' peers, where CUDA is installed" ON)
option(CLSPAI_WERROR "Treat warnings as errors" OFF)
option(CLSPAI_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_XOPEN_SOURCE=700)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -ffp-contract=off)
if(CLSPAI_WERROR)
  add_compile_options(-Werror)
endif()
if(CLSPAI_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(OpenCL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
find_path(CXSPARSE_INCLUDE_DIR cs.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(CXSPARSE_LIBRARY cxsparse REQUIRED)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS kernels/*.cl)
add_custom_command(
  OUTPUT kernel_sources.c
  COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=kernel_sources.c
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${kernels} cmake/embed.cmake
  VERBATIM)

# The library's objects, with the internal functions in reach of the tests.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/cli/.*\\.c$")
add_library(clspai_internal STATIC ${sources} kernel_sources.c)
target_include_directories(clspai_internal PUBLIC include src kernels)
target_include_directories(clspai_internal SYSTEM PRIVATE ${CXSPARSE_INCLUDE_DIR})
target_compile_definitions(clspai_internal PUBLIC CL_TARGET_OPENCL_VERSION=120
                           PRIVATE CLSPAI_VERSION="${PROJECT_VERSION}")
target_link_libraries(clspai_internal PUBLIC OpenCL::OpenCL LibArchive::LibArchive ZLIB::ZLIB Threads::Threads
                      ${CXSPARSE_LIBRARY} m)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(clspai ${program_sources})
target_link_libraries(clspai PRIVATE clspai_internal)

if(CLSPAI_BENCH)
  add_subdirectory(bench)
endif()

if(CLSPAI_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
