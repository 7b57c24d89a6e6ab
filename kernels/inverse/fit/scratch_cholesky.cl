/* Rows of fsai, of any length, in global scratch.
 *
 * Computes  A(J,J) = L D L^H, scaled to a unit diagonal, and g = the last row of D^-1/2 L^-1. Cholesky is backward
 *           stable with no pivoting, and finds an indefinite A, which QR would not.
 * Mapping   LANES work-items a row, sharing out the columns; see slice.cl
 * Limits    none on |J|: the host sizes the slices and batches the rows
 * Twin      src/reference/fsai.c
 */
#include "inverse/fit/look_up.cl"
#include "inverse/fit/slice.cl"

enum { SOLUTION = -1, DEPTH = LANES > 1 ? 8 : 1 };

INLINE void gather(FIT, struct slice slice, global const int *j, int n)
{
    EACH_OWN (c, 0, n)
        for (int r = c; r < n; r++)
            AT(slice, r, c) = look_up_entry(PASS_FIT, 0, false, j[r], j[c]);
}

/* Column k stays as L D. The problem of a hub is mostly zeros, which cost nothing. */
INLINE void eliminate(struct slice slice, int n, int k, real pivot)
{
    EACH_OWN (c, k + 1, n) {
        scalar factor = conjugate(AT(slice, c, k)) / -pivot;

        /* Several rows are read before any is written: a compiler cannot tell that they do not overlap. */
        for (int r = c; r < n && largest_part(factor) != 0; r += DEPTH) {
            scalar entry[DEPTH];

            UNROLLED (down, 0, DEPTH)
                entry[down] =
                    multiply_add(AT(slice, min(r + down, n - 1), k), factor, AT(slice, min(r + down, n - 1), c));
            UNROLLED (down, 0, DEPTH)
                if (r + down < n)
                    AT(slice, r + down, c) = entry[down];
        }
    }
}

/* Solves g L = e_n. Until its turn, entry c holds the sum of g_k (L D)(k, c). */
INLINE void substitute(FIT, struct slice slice, int i, int n)
{
    real last_pivot = real_part(AT(slice, n - 1, n - 1));

    EACH_OWN (c, 0, n)
        AT(slice, SOLUTION, c) = from_real(c == n - 1 ? -last_pivot : 0);
    for (int k = n - 1; k >= 0; k--) {
        synchronise();
        scalar g = AT(slice, SOLUTION, k) / -real_part(AT(slice, k, k));

        EACH_OWN (c, 0, k)
            AT(slice, SOLUTION, c) = multiply_add(g, AT(slice, k, c), AT(slice, SOLUTION, c));
        if (LANE == 0)
            m_value[m_start[i] + k] = g * (weight[m_column[m_start[i] + k]] / sqrt(last_pivot));
    }
}

KERNEL_OF(THREADS) fit(FIT, SLICES, RESUMABLE)
{
    int slot = get_global_id(0) / LANES;

#if LANES == 1
    if (slot >= count)
        return;
#endif
    struct slice slice = take_slice(PASS_SLICES, count, slot, 1);
    int i = row_in_slot(PASS_FIT, slot), n = m_start[i + 1] - m_start[i], k = resumes ? INTEGER(slice, 0, 0) : 0;
    bool was_finished = k == n, definite = true;

    if (!resumes)
        gather(PASS_FIT, slice, m_column + m_start[i], n);
    synchronise();
    for (; k < n && budget > 0; k++) {
        real pivot = real_part(AT(slice, k, k));

        /* On a unit diagonal, a smaller pivot is rounding error. */
        definite = pivot > EPSILON;
        if (definite)
            eliminate(slice, n, k, pivot);
        else
            k = n - 1;
        budget -= (long)(n - k) * ((n - k) / LANES + 1);
        synchronise();
    }
    if (k == n && definite && !was_finished)
        substitute(PASS_FIT, slice, i, n);
    if (LANE == 0) {
        INTEGER(slice, 0, 0) = k;
        if (!definite)
            atomic_max(&tally[TALLY_INDEFINITE], INT_MAX - i);
        if (k < n)
            atomic_inc(&tally[TALLY_UNFINISHED]);
    }
}
