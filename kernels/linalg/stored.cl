/* The type of a matrix's values, which STORED_SINGLE and STORED_COMPLEX select apart from the program's scalar. */
#include "common/scalar.cl"

#if STORED_SINGLE && STORED_COMPLEX
typedef float2 stored;
#elif STORED_SINGLE
typedef float stored;
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if STORED_COMPLEX
typedef double2 stored;
#else
typedef double stored;
#endif
#endif

/* Slices, as src/linalg/pack.h draws them. A slot whose offset is SCATTERED has its columns written out. */
#define SCATTERED INT_MIN
