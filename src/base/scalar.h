/* The four scalar types. */
#pragma once

#include "clspai.h"

#include <stdbool.h>
#include <stddef.h>

static inline bool scalar_is_valid(clspai_scalar scalar)
{
    return (unsigned)scalar <= CLSPAI_COMPLEX_FLOAT;
}

static inline bool scalar_is_complex(clspai_scalar scalar)
{
    return scalar == CLSPAI_COMPLEX_DOUBLE || scalar == CLSPAI_COMPLEX_FLOAT;
}

static inline bool scalar_is_single(clspai_scalar scalar)
{
    return scalar == CLSPAI_FLOAT || scalar == CLSPAI_COMPLEX_FLOAT;
}

static inline clspai_scalar scalar_of(bool is_complex, bool is_single)
{
    if (is_complex)
        return is_single ? CLSPAI_COMPLEX_FLOAT : CLSPAI_COMPLEX_DOUBLE;
    return is_single ? CLSPAI_FLOAT : CLSPAI_DOUBLE;
}

/* The bytes of one part, real or imaginary. */
static inline size_t scalar_real_size(clspai_scalar scalar)
{
    return scalar_is_single(scalar) ? sizeof(float) : sizeof(double);
}

static inline size_t scalar_size(clspai_scalar scalar)
{
    return scalar_real_size(scalar) * (scalar_is_complex(scalar) ? 2 : 1);
}

/* Converts `count` values between arrays that do not overlap. Complex to real keeps the real part. */
void scalar_convert(size_t count, clspai_scalar from, const void *source, clspai_scalar to, void *target);

/* The 2-norm of `count` doubles, free of overflow and underflow. */
double norm_of_parts(const double *part, size_t count);
