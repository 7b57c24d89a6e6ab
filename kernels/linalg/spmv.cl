/* What the SpMV kernels share.
 *
 * Each computes y = alpha A x + beta z, with the imaginary parts of A times `turn`; and the parts of w^H y and y^H y.
 * Without w, both are y^H y. It does nothing once *halt is set. The vectors are blocks of COLUMNS columns.
 */

/* A CPU takes all columns of a row at once. On a GPU two reals make one load. */
#define OWN_COLUMNS (SERIAL ? COLUMNS : COLUMNS > 1 && !COMPLEX ? 2 : 1)

#include "linalg/stored.cl"
#include "linalg/sums.cl"

/* Loads that a work-item has in flight at once. */
#define BURST 4

#define OPERANDS                                                                                                       \
    real alpha, real beta, real turn, global const scalar *restrict x, global scalar *y, global const scalar *z,       \
        global const scalar *restrict w, global sum_pair *restrict parts, global const int *restrict halt

INLINE scalar add_entry(scalar sum, stored a, real turn, scalar x)
{
#if STORED_COMPLEX
    return multiply_add((scalar)((real)a.x, turn * (real)a.y), x, sum);
#else
    return (real)a * x + sum;
#endif
}

/* A work-item's values in one row. */
struct own {
    scalar of[OWN_COLUMNS];
};

INLINE struct own own_zero(void)
{
    struct own own;

    UNROLLED (c, 0, OWN_COLUMNS)
        own.of[c] = ZERO;
    return own;
}

INLINE struct own load_own(global const scalar *block, size_t i, uint length)
{
    struct own own;

#if !SERIAL && COLUMNS > 1 && !COMPLEX
    real_pair pair = *(global const real_pair *)(block + place_of(i, 0, length));

    own.of[0] = pair.x;
    own.of[1] = pair.y;
#else
    UNROLLED (c, 0, OWN_COLUMNS)
        own.of[c] = block[place_of(i, c, length)];
#endif
    return own;
}

INLINE void store_own(struct own own, global scalar *block, size_t i, uint length)
{
#if NVIDIA && !SERIAL && COLUMNS > 1 && !COMPLEX
    *(global real_pair *)(block + place_of(i, 0, length)) = (real_pair)(own.of[0], own.of[1]);
#else
    UNROLLED (c, 0, OWN_COLUMNS)
        block[place_of(i, c, length)] = own.of[c];
#endif
}

INLINE struct own add_own(struct own sum, struct own term)
{
    UNROLLED (c, 0, OWN_COLUMNS)
        sum.of[c] += term.of[c];
    return sum;
}

INLINE struct own add_entry_to_own(struct own sum, stored a, real turn, struct own x)
{
    UNROLLED (c, 0, OWN_COLUMNS)
        sum.of[c] = add_entry(sum.of[c], a, turn, x.of[c]);
    return sum;
}

#define RESULT alpha, beta, y, z, w

/* `addend` is row i of z, which the caller may have loaded early. */
INLINE void finish_own(sum_pair sums[OWN_COLUMNS], size_t i, uint rows, struct own sum, struct own addend, real alpha,
                       real beta, global scalar *y, global const scalar *z, global const scalar *w)
{
    UNROLLED (c, 0, OWN_COLUMNS)
        sum.of[c] = z ? alpha * sum.of[c] + beta * addend.of[c] : alpha * sum.of[c];
    struct own weight = w ? load_own(w, i, rows) : sum;

    store_own(sum, y, i, rows);
    UNROLLED (c, 0, OWN_COLUMNS)
        sums[c] = add_terms(sums[c], weight.of[c], sum.of[c]);
}

INLINE void finish_row(sum_pair sums[OWN_COLUMNS], size_t i, uint rows, struct own sum, real alpha, real beta,
                       global scalar *y, global const scalar *z, global const scalar *w)
{
    finish_own(sums, i, rows, sum, z ? load_own(z, i, rows) : sum, RESULT);
}

INLINE void leave_own_parts(sum_pair sums[OWN_COLUMNS], global sum_pair *parts, local struct exchange *exchange)
{
    UNROLLED (c, 0, OWN_COLUMNS)
        leave_part_of(c, sums[c], parts, exchange);
}
