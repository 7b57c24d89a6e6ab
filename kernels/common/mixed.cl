/* Values that are stored in the program's precision or in single, as a flag says when the kernel runs. */
#include "common/scalar.cl"

#if COMPLEX
typedef float2 single;
#else
typedef float single;
#endif

INLINE scalar load_mixed(global const scalar *restrict value, bool is_single, size_t p)
{
    if (!is_single)
        return value[p];
    single narrow = ((global const single *)value)[p];

#if COMPLEX
    return (scalar)((real)narrow.x, (real)narrow.y);
#else
    return narrow;
#endif
}

INLINE void store_mixed(global scalar *value, bool is_single, size_t p, scalar z)
{
    if (!is_single)
        value[p] = z;
    else
#if COMPLEX
        ((global single *)value)[p] = (single)((float)z.x, (float)z.y);
#else
        ((global single *)value)[p] = (single)z;
#endif
}
