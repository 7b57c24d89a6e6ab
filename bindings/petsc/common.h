/* PETSc's types as clspai names them, and what differs between PETSc's versions. */
#pragma once

#include <clspai.h>
#include <petscmat.h>

#if PETSC_VERSION_LT(3, 19, 0)
#define PETSC_SUCCESS 0
#endif

#if PETSC_VERSION_LT(3, 23, 0)
typedef PetscOptionItems *OptionItems;
#else
typedef PetscOptionItems OptionItems;
#endif

#if !defined(PETSC_USE_REAL_DOUBLE) && !defined(PETSC_USE_REAL_SINGLE)
#error "clspai needs a PETSc in double or single precision"
#endif

#define INDEX_TYPE (PetscDefined(USE_64BIT_INDICES) ? CLSPAI_INT64 : CLSPAI_INT32)
#if defined(PETSC_USE_COMPLEX)
#define SCALAR_TYPE (PetscDefined(USE_REAL_SINGLE) ? CLSPAI_COMPLEX_FLOAT : CLSPAI_COMPLEX_DOUBLE)
#else
#define SCALAR_TYPE (PetscDefined(USE_REAL_SINGLE) ? CLSPAI_FLOAT : CLSPAI_DOUBLE)
#endif

#define COMM(object) PetscObjectComm((PetscObject)(object))
