# What `cmake --install` and `cpack` lay out. No installed file names the prefix, so the tree may be moved.
include(CMakePackageConfigHelpers)

if(TARGET clspai)
  install(TARGETS clspai)
endif()
install(TARGETS clspai_shared clspai_static EXPORT clspai-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# What the static library needs, by the linker's names.
set(static_needs OpenCL archive z cxsparse pthread m)
if(NOT Iconv_IS_BUILT_IN)
  list(APPEND static_needs iconv)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clspai)
configure_file(cmake/clspai-config.cmake.in package/clspai-config.cmake @ONLY)
write_basic_package_version_file(package/clspai-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT clspai-targets NAMESPACE clspai:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/package/clspai-config.cmake
              ${PROJECT_BINARY_DIR}/package/clspai-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_private ${static_needs} ${cxx_runtime})
list(TRANSFORM pc_private PREPEND -l REGEX "^[^/-]")
list(JOIN pc_private " " pc_private)
configure_file(cmake/clspai.pc.in package/clspai.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/clspai.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET clspai AND NOT CMAKE_CROSSCOMPILING AND NOT CLSPAI_SANITIZE)
  add_custom_command(
    OUTPUT clspai.1
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:clspai> -DVERSION=${PROJECT_VERSION} -DOUTPUT=clspai.1
            -P ${PROJECT_SOURCE_DIR}/cmake/manual.cmake
    DEPENDS clspai cmake/manual.cmake cmake/clspai.1.in
    VERBATIM)
  add_custom_target(clspai_manual ALL DEPENDS clspai.1)
  install(FILES ${PROJECT_BINARY_DIR}/clspai.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/__pycache__/" "^${PROJECT_SOURCE_DIR}/build(-[^/]*)?/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
