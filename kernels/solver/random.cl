/* Random numbers that are the same on every device. */
#include "common/scalar.cl"

/* Uniform in [-1, 1), by a hash of the position. */
INLINE real random_entry(uint i, uint seed)
{
    uint bits = i + seed * 0x9e3779b9u;

    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return (int)(bits ^ bits >> 16) * (real)0x1p-31f;
}
