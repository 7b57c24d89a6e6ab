find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(STATUS "cmocka is not installed: the tests are not built")
  return()
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC clspai_internal ${CMOCKA_LIBRARY})

# In a program with "faults" in its name, the calls that support/faults.c wraps go through it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS support/faults.c)
file(READ support/faults.c wrapped)
string(REGEX MATCHALL "\nWRAP[A-Z_]*\\([^,]+, [A-Za-z]+" wrapped "${wrapped}")
list(TRANSFORM wrapped REPLACE ".*, " "LINKER:--wrap=")

# tests/io/test_read.c becomes the program and the test io_read, with the label io.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(file IN LISTS files)
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1_\\2" name ${file})
  get_filename_component(label ${file} DIRECTORY)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE test_support)
  if(name MATCHES faults)
    target_link_options(${name} PRIVATE ${wrapped})
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS ${label})
endforeach()

foreach(name IN LISTS examples)
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES LABELS examples)
endforeach()

# tests/cli/test_usage.py becomes the test cli_usage. The system's Python comes first, since it sees the system's SciPy.
find_program(CLSPAI_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND ${CLSPAI_PYTHON} -c "import pytest, scipy" RESULT_VARIABLE lacking ERROR_QUIET)
if(lacking)
  message(STATUS "${CLSPAI_PYTHON} lacks pytest or SciPy: the program's tests are left out")
elseif(TARGET clspai)
  file(GLOB files CONFIGURE_DEPENDS cli/test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "cli_\\1" name ${file})
    add_test(NAME ${name} COMMAND ${CLSPAI_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
    set_tests_properties(${name} PROPERTIES LABELS cli ENVIRONMENT CLSPAI_PROGRAM=$<TARGET_FILE:clspai>)
  endforeach()
  if(TARGET clspai_petsc)
    add_subdirectory(petsc)
  endif()
endif()

# A sanitizer's usual exit code, 1, would pass for a failed check. PoCL's compiler gives the thread that starts it a
# signal stack of its own, which ASan would try to unmap.
if(CLSPAI_SANITIZE)
  get_property(tests DIRECTORY PROPERTY TESTS)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT
               ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1:use_sigaltstack=0
               UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
               LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
endif()
