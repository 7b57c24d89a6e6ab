/* What the kernels that fit rows of M share. J is the pattern of row i, and rows of A are always scaled by their
 * weights (see statistics.cl), so that no square leaves the range. */
#include "inverse/inner_products.cl"

/* A launch fits rows list[first], list[first + 1], ...; without a list, rows first, first + 1, ... Each is the last of
 * its supernode: see schedule.cl. `sign` is -1 for fsai on a negative definite A. */
#define FIT                                                                                                            \
    int first, int count, global const int *restrict list, global const uchar *restrict supernode, MATRIX(a),          \
        global const real *restrict weight, global const int *restrict lower_end, real sign, PRODUCTS, PATTERN(m),     \
        global scalar *restrict m_value, global int *tally, global int *rejected
#define PASS_FIT                                                                                                       \
    first, count, list, supernode, PASS(a), weight, lower_end, sign, PASS_PRODUCTS, PASS(m), tally, rejected

INLINE int row_in_slot(FIT, int slot)
{
    return list ? list[first + slot] : first + slot;
}

/* Where the entries of row j of A that the method reads end. */
INLINE int end_of_row(FIT, int j)
{
    return METHOD == FSAI ? lower_end[j] : a_start[j + 1];
}

/* Passes the `size` rows up to row i on to the next tier. */
INLINE void reject(FIT, int i, int size)
{
    int place = atomic_add(&tally[TALLY_REJECTED], size);

    for (int row = i - size + 1; row <= i; row++)
        rejected[place++] = row;
}
