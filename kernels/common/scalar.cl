/* The scalar type that SINGLE and COMPLEX select. +, - and multiplying by a real are the language's own. */
#include "common/common.cl"

#if SINGLE
typedef float real;
typedef float2 real_pair;
#define EPSILON FLT_EPSILON
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#define BY_PRECISION(in_double, in_single) in_single##f
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real_pair;
#define EPSILON DBL_EPSILON
#define REAL_MIN DBL_MIN
#define REAL_MAX DBL_MAX
#define BY_PRECISION(in_double, in_single) in_double
#endif

#if COMPLEX
typedef real_pair scalar;

INLINE scalar from_real(real x)
{
    return (scalar)(x, 0);
}

INLINE real real_part(scalar z)
{
    return z.x;
}

INLINE real imaginary_part(scalar z)
{
    return z.y;
}

INLINE scalar conjugate(scalar z)
{
    return (scalar)(z.x, -z.y);
}

/* a b + c */
INLINE scalar multiply_add(scalar a, scalar b, scalar c)
{
    return (scalar)(a.x * b.x + (c.x - a.y * b.y), a.x * b.y + (c.y + a.y * b.x));
}

INLINE scalar multiply(scalar a, scalar b)
{
    return (scalar)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* |z|^2 */
INLINE real square(scalar z)
{
    return z.x * z.x + z.y * z.y;
}

INLINE real magnitude(scalar z)
{
    return hypot(z.x, z.y);
}

/* Within a factor sqrt(2) of |z|, and cheap. */
INLINE real largest_part(scalar z)
{
    return fmax(fabs(z.x), fabs(z.y));
}

INLINE scalar reciprocal(scalar z)
{
    real shrink = 1 / largest_part(z);

    return conjugate(z * shrink) * (shrink / square(z * shrink));
}

INLINE bool is_finite(scalar z)
{
    return isfinite(z.x) && isfinite(z.y);
}
#else
typedef real scalar;

INLINE scalar from_real(real x)
{
    return x;
}

INLINE real real_part(scalar z)
{
    return z;
}

INLINE real imaginary_part(scalar z)
{
    return 0;
}

INLINE scalar conjugate(scalar z)
{
    return z;
}

INLINE scalar multiply_add(scalar a, scalar b, scalar c)
{
    return a * b + c;
}

INLINE scalar multiply(scalar a, scalar b)
{
    return a * b;
}

INLINE real square(scalar z)
{
    return z * z;
}

INLINE real magnitude(scalar z)
{
    return fabs(z);
}

INLINE real largest_part(scalar z)
{
    return fabs(z);
}

INLINE scalar reciprocal(scalar z)
{
    return 1 / z;
}

INLINE bool is_finite(scalar z)
{
    return isfinite(z);
}
#endif

#define ZERO from_real(0)
#define ONE from_real(1)

/* Entry (i, j), or zero. */
INLINE scalar entry_of(MATRIX(a), int i, int j)
{
    int p = find_entry(PASS_PATTERN(a), i, j);

    return p < 0 ? ZERO : a_value[p];
}
