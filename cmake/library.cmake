# The library, compiled once and offered three ways. clspai_shared and clspai_static show the public functions alone;
# clspai_internal leaves the others in reach of the tests.
find_package(OpenCL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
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

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/cli/.*\\.c$")
set(dependencies OpenCL::OpenCL LibArchive::LibArchive ZLIB::ZLIB Iconv::Iconv Threads::Threads ${CXSPARSE_LIBRARY} m)

add_library(clspai_objects OBJECT ${sources} kernel_sources.c)
target_include_directories(clspai_objects PUBLIC include src kernels)
target_include_directories(clspai_objects SYSTEM PRIVATE ${CXSPARSE_INCLUDE_DIR})
target_compile_definitions(clspai_objects PUBLIC CL_TARGET_OPENCL_VERSION=120
                           PRIVATE CLSPAI_VERSION="${PROJECT_VERSION}")
# objcopy, below, cannot hide names in link-time bytecode, nor GCC's "unique" ones.
target_compile_options(clspai_objects PRIVATE -fno-lto $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
target_link_libraries(clspai_objects PUBLIC ${dependencies})

add_library(clspai_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(clspai_internal PUBLIC clspai_objects)

add_library(clspai_shared SHARED $<TARGET_OBJECTS:clspai_objects>)
target_link_libraries(clspai_shared PRIVATE ${dependencies})
set_target_properties(clspai_shared PROPERTIES EXPORT_NAME clspai LINKER_LANGUAGE CXX
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Hidden names in an archive still clash with its user's. So the objects are linked into one, in which they turn local.
# Apple's linker does that unasked.
if(NOT APPLE)
  set(merge_flags -Wl,--force-group-allocation)
  set(localize COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=clspai_* clspai.o)
  target_link_options(clspai_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()
add_custom_command(
  OUTPUT clspai.o
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${merge_flags} -o clspai.o $<TARGET_OBJECTS:clspai_objects>
  ${localize}
  DEPENDS clspai_objects $<TARGET_OBJECTS:clspai_objects>
  COMMAND_EXPAND_LISTS VERBATIM)

# What a C compiler does not link by itself.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "c\\+\\+")

add_library(clspai_static STATIC clspai.o)
target_link_libraries(clspai_static INTERFACE "$<BUILD_INTERFACE:${dependencies}>" ${cxx_runtime})
set_target_properties(clspai_static PROPERTIES LINKER_LANGUAGE C)

foreach(library clspai_shared clspai_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME clspai)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(clspai::clspai ALIAS clspai_shared)
add_library(clspai::clspai_static ALIAS clspai_static)
