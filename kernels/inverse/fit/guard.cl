/* The fast tiers' common form, and their guard.
 *
 * Each method solves x H = h, where h is stored as one more row below the square H:
 *   spai   H = A(J,:) A(J,:)^H,  h = e_i A(J,:)^H,   m = x
 *   isai   H = A(J,J),           h = e_i(J),         m = x
 *   fsai   H = A(K,K),           h = A(i,K),         g = [-x, 1] / sqrt(a_ii - x h^H),   where K is J without i
 * Sweeping on pivot k subtracts u v / d from the whole array, where d is the pivot, and u and v are its column and row
 * with d - 1 in its place. After every pivot, h has become x and H has become 2 I - H^-1. That is more arithmetic than
 * a factorisation, but it is one regular update with no substitution, and the guard gets the true norm of the inverse.
 *
 * The rows of a supernode share the sweep, and are trusted or rejected together. For spai and isai, row i - s has its h
 * s rows above that of row i. For fsai, it is the row of the array that is s pivots from the end, just before its
 * pivot.
 */
#include "inverse/fit/fit.cl"

#define HERMITIAN (METHOD != ISAI)

/* How many rows the supernode that ends at row i has. */
INLINE int rows_with(FIT, int i)
{
    return SHARES && supernode ? supernode[i] : 1;
}

/* The error of a swept row is about EPSILON times its doubt. */
#define MOST_DOUBT BY_PRECISION(1e6, 2e3)
#define SMALL_RESIDUAL 1e-4f /* squared */

/* Sums, so that work-items can add theirs up. */
struct evidence {
    real inverse;  /* the trace of H^-1; for isai, its squared Frobenius norm. Infinite for a row with a flaw */
    real solution; /* ||x||^2 */
    real corner; /* spai: rows with a small residual. fsai: a_ii - x h^H. isai: the squared norms of the updates to the
                    unswept part */
};

INLINE void note_pivot(struct evidence *evidence, scalar pivot)
{
    if (HERMITIAN && !(real_part(pivot) > 0))
        evidence->inverse = INFINITY;
}

/* Takes entry (r, c) of the swept H. */
INLINE void note_inverse(struct evidence *evidence, scalar swept, bool on_diagonal)
{
    if (HERMITIAN)
        evidence->inverse += on_diagonal ? fabs(2 - real_part(swept)) : 0;
    else
        evidence->inverse += square(from_real(on_diagonal ? 2 : 0) - swept);
}

/* Takes an entry of x, and the weight that will multiply it. */
INLINE void note_solution(struct evidence *evidence, scalar x, real weight)
{
    evidence->solution += square(x);
    if (weight > REAL_MAX / MOST_DOUBT)
        evidence->inverse = INFINITY;
}

/* Takes ||r||^2 of a spai row in a supernode of that size. Only a row by itself can be counted as a row of zeros. */
INLINE void note_residual(struct evidence *evidence, real residual, int size)
{
    evidence->corner += residual < SMALL_RESIDUAL;
    if (size > 1 && !(residual < 1))
        evidence->inverse = INFINITY;
}

/* False for NaN. */
INLINE bool is_trusted(struct evidence evidence)
{
    /* QR is as sensitive to the square of the condition as this is, except where the residual is small. */
    if (METHOD == SPAI)
        return evidence.inverse + evidence.solution <= (evidence.corner > 0 ? 1e3f : MOST_DOUBT);
    if (METHOD == FSAI)
        return evidence.corner > 0 && evidence.inverse + (1 + evidence.solution) / evidence.corner <= MOST_DOUBT;
    return (1 + evidence.corner) * (1 + evidence.solution) * evidence.inverse <= MOST_DOUBT * MOST_DOUBT;
}

/* Row i of M is x times this and the weights; for fsai, its diagonal is minus this times the weight. */
INLINE real factor_of(struct evidence evidence)
{
    return METHOD == FSAI ? -1 / sqrt(evidence.corner) : 1;
}

/* Entry c of the fsai row that ends at pivot k, from entry (k, c) of the array before that pivot and the weight of c.
 */
INLINE scalar entry_before_pivot(scalar entry, real pivot, bool is_diagonal, real weight)
{
    return (is_diagonal ? ONE : -entry) * (weight * rsqrt(pivot));
}

/* One work-item calls this for each supernode. */
INLINE void conclude(FIT, int i, int size, struct evidence evidence)
{
    if (!is_trusted(evidence))
        reject(PASS_FIT, i, size);
    else if (METHOD == FSAI)
        m_value[m_start[i + 1] - 1] = from_real(-factor_of(evidence) * weight[i]);
    else if (evidence.solution == 0)
        atomic_inc(&tally[TALLY_ZERO]);
}

/* Stands in for a kernel that the device cannot launch. */
KERNEL reject_all(FIT)
{
    if (get_global_id(0) < count) {
        int i = row_in_slot(PASS_FIT, get_global_id(0));

        reject(PASS_FIT, i, rows_with(PASS_FIT, i));
    }
}
