# The wheel's compiled files. A wheel holds no symbolic links, so the library has one plain name.
set_property(TARGET clspai_shared PROPERTY VERSION)
set_property(TARGET clspai_shared PROPERTY SOVERSION)
set_property(TARGET clspai_shared PROPERTY SUFFIX .so)

# Dependencies outside the system's folders, as in a conda environment, are found where the build found them.
set_target_properties(clspai_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS clspai_shared DESTINATION clspai COMPONENT python)

if(TARGET clspai)
  set_target_properties(clspai PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS clspai DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
