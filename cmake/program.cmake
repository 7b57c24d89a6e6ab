# The program clspai. The library needs none of these packages.
find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(PROGRAM_LIBRARIES IMPORTED_TARGET glib-2.0 json-c cairo)
endif()
if(NOT PROGRAM_LIBRARIES_FOUND)
  message(WARNING "The program clspai is left out, and only the library is built. The program needs pkg-config and the \
development files of GLib, json-c and cairo (Debian and Ubuntu: apt-get install pkg-config libglib2.0-dev libjson-c-dev \
libcairo2-dev).")
  return()
endif()

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(clspai ${program_sources})
target_link_libraries(clspai PRIVATE clspai_static PkgConfig::PROGRAM_LIBRARIES Threads::Threads m)
