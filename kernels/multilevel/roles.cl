/* What both coarsenings share. */
#include "common/scalar.cl"
#include "multilevel/constants.cl"

/* A row that is left out takes nothing from the coarse level, and its neighbours treat it as held. A hub is far longer
 * than the rest, and goes to the coarse level by itself, or it would fill that level. */
enum role { ORDINARY, LEFT_OUT, HUB };

/* Couplings, over their diagonal, lie within this of 1, so that their squares stay in the range of single precision. */
#define FAINTEST 0x1p-30f

#define ROLES global const scalar *restrict inverse, global const char *restrict role

/* |z|, for a z that has been scaled by a diagonal. */
INLINE real size_of(scalar z)
{
    return COMPLEX ? sqrt(square(z)) : magnitude(z);
}

/* A bijection on 31 bits that looks random. */
INLINE uint scramble(uint key)
{
    key = (key + 1) * 0x2c1b3c6dU & INT_MAX;
    key = (key ^ key >> 15) * 0x297a2d39U & INT_MAX;
    key = (key ^ key >> 13) * 0x45d9f3bU & INT_MAX;
    return key ^ key >> 16;
}
