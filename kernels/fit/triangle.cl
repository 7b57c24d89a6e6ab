/* What the pivoted factorisations in a slice share: the choice of pivots, and the way from their triangle to a row of
 * M. Columns 0 to n - 1 are the unknowns, column n is the right-hand side, and the team shares out the columns. */
#include "fit/slice.cl"

/* The vectors beside the array, one element a column. They move with their columns. */
enum { NORM = -1, SCALE = -2, VECTORS = 2 };
enum { POSITION }; /* integers: the place of its unknown in J */

/* A column whose remaining norm is below this depends on those before it. Columns start with a norm near 1, and
 * of a dependent one rounding leaves up to some hundred EPSILON. */
#define DEPENDENT BY_PRECISION(1e-12, 5e-5)

#define MOST_CONDITION BY_PRECISION(1e12, 1e5)

/* Column k itself unless another is four times as long. Exchanging costs a pass, and a modest factor loses nothing. */
INLINE int choose_pivot(struct slice slice, int n, int k, real *norm)
{
    real own = real_part(AT(slice, NORM, k)), largest = own;
    int best = k;

    for (int c = k + 1; c < n; c++) {
        real other = real_part(AT(slice, NORM, c));

        best = other > largest ? c : best;
        largest = other > largest ? other : largest;
    }
    bool stays = 16 * own >= largest && own > DEPENDENT * DEPENDENT;

    *norm = sqrt(stays ? own : largest);
    return stays ? k : best;
}

/* In the first `equations` rows, the vectors, and the first `integers` vectors of integers. */
INLINE void exchange_columns(struct slice slice, int equations, int integers, int k, int other)
{
    EACH_OWN (r, -VECTORS, equations) {
        scalar kept = AT(slice, r, k);

        AT(slice, r, k) = AT(slice, r, other);
        AT(slice, r, other) = kept;
    }
    EACH_OWN (vector, 0, integers) {
        int kept = INTEGER(slice, vector, k);

        INTEGER(slice, vector, k) = INTEGER(slice, vector, other);
        INTEGER(slice, vector, other) = kept;
    }
}

/* Leaves the solution for the first `rank` columns in the vector NORM. For isai, also estimates ||R^-1|| from below, by
 * solving for a right-hand side of ones whose signs are chosen to make the solution grow. */
INLINE real substitute(struct slice slice, int n, int rank)
{
    real largest = 0;

    EACH_OWN (r, 0, rank)
        AT(slice, NORM, r) = ZERO;
    synchronise();
    for (int k = rank - 1; k >= 0; k--) {
        scalar inverse = reciprocal(AT(slice, k, k)), x = multiply(AT(slice, k, n), inverse),
               probe = AT(slice, NORM, k);

        probe = multiply(probe + from_real(copysign((real)1, real_part(probe))), inverse);
        largest = fmax(largest, largest_part(probe));
        synchronise();
        EACH_OWN (r, 0, k) {
            scalar entry = -AT(slice, r, k);

            AT(slice, r, n) = multiply_add(entry, x, AT(slice, r, n));
            if (METHOD == ISAI)
                AT(slice, NORM, r) = multiply_add(entry, probe, AT(slice, NORM, r));
        }
        if (LANE == 0)
            AT(slice, NORM, k) = x;
        synchronise();
    }
    return largest;
}

/* A solution outside the range is no more use than zero, and does more harm. */
INLINE void finish(FIT, struct slice slice, int i, int n, int rank)
{
    real condition = substitute(slice, n, rank);
    bool finite = true, nonzero = false;

    for (int c = 0; c < rank; c++) {
        scalar value = AT(slice, NORM, c) * real_part(AT(slice, SCALE, c));

        finite = finite && is_finite(value);
        nonzero = nonzero || largest_part(value) > 0;
    }
    if (METHOD == ISAI && (rank < n || !finite || !(condition <= MOST_CONDITION))) {
        if (LANE == 0)
            reject(PASS_FIT, i);
        return;
    }
    EACH_OWN (c, 0, n)
        m_value[m_start[i] + INTEGER(slice, POSITION, c)] =
            c < rank && finite ? AT(slice, NORM, c) * real_part(AT(slice, SCALE, c)) : ZERO;
    if (LANE == 0 && !(finite && nonzero))
        atomic_inc(&tally[TALLY_ZERO]);
}
