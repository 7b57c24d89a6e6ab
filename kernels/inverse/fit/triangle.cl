/* What the pivoted factorisations in a slice share: the choice of pivots, and the way from their triangle to a row of
 * M. Columns 0 to n - 1 are the unknowns, column n is the right-hand side, and the team shares out the columns. */
#include "inverse/fit/slice.cl"

/* The vectors beside the array, one element a column. They move with their columns. */
enum { NORM = -1, SCALE = -2, VECTORS = 2 };
enum { POSITION }; /* integers: the place of its unknown in J */

/* One more vector, which is the caller's until it substitutes. */
enum { PROBE = -VECTORS - 1 };

/* A column whose remaining norm is below this depends on those before it. Columns start with a norm near 1, and
 * of a dependent one rounding leaves up to some hundred EPSILON. */
#define DEPENDENT BY_PRECISION(1e-12, 5e-5)

/* For spai. An unknown may be as large as the peak, and its rounding adds EPSILON times that to the residual. */
#define HIGHEST_PEAK (0.01f / EPSILON)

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

/* A lower bound on ||R^-1||: `column` lies within about 1 / size of the span of the others. This shows a dependence
 * that the pivots miss, as they do in Kahan's matrix or a long bidiagonal one. */
struct peak {
    real size;
    int column;
};

/* Leaves the solution for the first `rank` columns in the vector NORM. Finds the peak by solving also for a right-hand
 * side of ones, whose signs are chosen to make that solution grow. Cholesky gives diag(R) R in place of R. */
INLINE struct peak substitute(struct slice slice, int n, int rank, bool is_cholesky)
{
    struct peak peak = {0, 0};

    EACH_OWN (r, 0, rank) {
        AT(slice, NORM, r) = AT(slice, r, n);
        AT(slice, PROBE, r) = ZERO;
    }
    synchronise();
    for (int k = rank - 1; k >= 0; k--) {
        scalar inverse = reciprocal(AT(slice, k, k)), x = multiply(AT(slice, NORM, k), inverse),
               probe = AT(slice, PROBE, k);
        real one = is_cholesky ? sqrt(real_part(AT(slice, k, k))) : 1;

        probe = multiply(probe + from_real(copysign(one, real_part(probe))), inverse);
        /* The right-hand side of spai has a norm of at most 1, so its solution is a bound too. */
        real size = fmax(largest_part(probe), METHOD == SPAI ? largest_part(x) : 0);

        if (size > peak.size)
            peak = (struct peak){size, k};
        synchronise();
        EACH_OWN (r, 0, k) {
            scalar entry = -AT(slice, r, k);

            AT(slice, NORM, r) = multiply_add(entry, x, AT(slice, NORM, r));
            AT(slice, PROBE, r) = multiply_add(entry, probe, AT(slice, PROBE, r));
        }
        if (LANE == 0)
            AT(slice, NORM, k) = x;
        synchronise();
    }
    return peak;
}

/* Makes that solution row i of M, or passes the row on. One outside the range is no more use than zero, and does more
 * harm. */
INLINE void finish(FIT, struct slice slice, int i, int n, int rank, bool is_trusted)
{
    bool finite = true, nonzero = false;

    for (int c = 0; c < rank; c++) {
        scalar value = AT(slice, NORM, c) * real_part(AT(slice, SCALE, c));

        finite = finite && is_finite(value);
        nonzero = nonzero || largest_part(value) > 0;
    }
    if (!is_trusted || (METHOD == ISAI && !finite)) {
        if (LANE == 0)
            reject(PASS_FIT, i, 1);
        return;
    }
    EACH_OWN (c, 0, n)
        m_value[m_start[i] + INTEGER(slice, POSITION, c)] =
            c < rank && finite ? AT(slice, NORM, c) * real_part(AT(slice, SCALE, c)) : ZERO;
    if (LANE == 0 && !(finite && nonzero))
        atomic_inc(&tally[TALLY_ZERO]);
}
