# The plug-in's tests, as the one test "petsc". They start ordinary PETSc programs with mpirun.
add_executable(petsc_driver driver.c)
add_executable(petsc_poisson ${PROJECT_SOURCE_DIR}/examples/petsc/poisson.c)
target_link_libraries(petsc_driver PRIVATE petsc_with_mpi)
target_link_libraries(petsc_poisson PRIVATE petsc_with_mpi)
add_custom_target(petsc_tests DEPENDS petsc_driver petsc_poisson clspai_petsc clspai)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${PETSC_INCLUDE_DIRS})
check_symbol_exists(PETSC_USE_COMPLEX petscconf.h PETSC_IS_COMPLEX)
check_symbol_exists(PETSC_USE_REAL_SINGLE petscconf.h PETSC_IS_SINGLE)

add_test(NAME petsc COMMAND ${CLSPAI_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(petsc PROPERTIES LABELS petsc PROCESSORS 2)
set_property(TEST petsc PROPERTY ENVIRONMENT
             CLSPAI_BUILD=${PROJECT_BINARY_DIR} CLSPAI_MPIRUN=${MPIEXEC_EXECUTABLE} CLSPAI_PETSC_DIR=${PETSC_PREFIX}
             CLSPAI_PETSC_COMPLEX=${PETSC_IS_COMPLEX} CLSPAI_PETSC_SINGLE=${PETSC_IS_SINGLE})
# MPI and its plug-ins never free all that they take.
set_property(TEST petsc APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
