/* The factorisation of a growing row, updated one entry at a time.
 *
 * Both methods solve x H = h, as in fit/guard.cl. `factor` is the lower triangular T with T H T^H = I, packed by rows,
 * so its rows are an orthonormal basis in the inner product of H. With c = h T^H, the solution is x = c T. A new entry
 * adds one row t to T by Gram-Schmidt, and x moves along it.
 *
 * For spai, H is the Gram matrix of A(J,:), and one pass is as inaccurate as the normal equations. Where that could
 * matter, the pass is repeated on t A(J,:) itself, which leaves an error near EPSILON cond(A(J,:)), as QR would.
 */
#include "inverse/grow/store.cl"

/* One pass is enough while the trace of H^-1 is below this. */
#define WELL_CONDITIONED BY_PRECISION(1e6, 1e2)

/* A new row of A depends on the others if cancelling it against them leaves less than this, relative to the terms.
 * It is above the limit of fit/householder.cl, so that the fit keeps every row that the growth relied on. */
#define DEPENDENT BY_PRECISION(4e-12, 2e-4)

enum { MOST_PASSES = METHOD == SPAI ? 4 : 1 };

#define FACTOR(store, l, k) (store)->factor[(storage_index)(l) * ((l) + 1) / 2 + (k)]

/* For fsai, the rows of H for places n to last - 1. They wait where those of T will be. */
INLINE void look_up_products(SYSTEM, struct store *store, int last)
{
    int r = store->n, c = LANE;

    for (synchronise();; c += LANES) {
        for (; r < last && c > r; r++)
            c -= r + 1;
        if (r == last)
            break;
        FACTOR(store, r, c) =
            entry_of(PASS(a), store->j[r], store->j[c]) * (sign * weight[store->j[r]]) * weight[store->j[c]];
    }
    synchronise();
}

/* g = t H, where t is zero before `first`. Returns t h^H. For fsai, t is a unit vector and place 0 holds row i. */
INLINE scalar apply_inner_product(struct store *store, int first)
{
    int n = store->n;

    if (METHOD == FSAI) {
        store->g = &FACTOR(store, n, 0);
        return store->g[0];
    }
    combine_rows(store, store->t, first, n + 1);
    EACH_OWN (k, 0, n + 1) {
        scalar sum = ZERO;

        EACH_OF_FEW (p, store->begin[k], store->begin[k + 1])
            sum = multiply_add(store->vector[store->cached_slot[p]], conjugate(store->cached_value[p]), sum);
        store->g[k] = sum;
    }
    synchronise();
    return store->vector[store->target];
}

/* Of t, in the inner product of H unless said otherwise. */
struct direction {
    real before, after; /* its squared length, around the last pass */
    real coefficients;  /* its plain squared length */
    scalar along;       /* h t^H */
};

/* Entry l of g T^H. A lone work-item keeps several sums, so as not to wait for each addition. */
INLINE scalar along_basis(struct store *store, int l)
{
    scalar sum = ZERO;
    int done = 0;

#if LANES == 1
    scalar part[8] = {0};

    for (; done + 7 <= l; done += 8)
        UNROLLED (s, 0, 8)
            part[s] = multiply_add(store->g[done + s], conjugate(FACTOR(store, l, done + s)), part[s]);
    sum = ((part[0] + part[4]) + (part[1] + part[5])) + ((part[2] + part[6]) + (part[3] + part[7]));
#endif
    EACH_OF_FEW (k, done, l + 1)
        sum = multiply_add(store->g[k], conjugate(FACTOR(store, l, k)), sum);
    return sum;
}

/* t -= y T: by rows of T for a lone work-item's vector unit, by columns for a team. */
INLINE void subtract_basis(struct store *store)
{
#if LANES == 1
    for (int l = 0; l < store->n; l++) {
        scalar factor = -store->y[l];

        for (int k = 0; k <= l; k++)
            store->t[k] = multiply_add(factor, FACTOR(store, l, k), store->t[k]);
    }
#else
    EACH_OWN (k, 0, store->n) {
        scalar sum = store->t[k];

        EACH_OF_FEW (l, k, store->n)
            sum = multiply_add(-store->y[l], FACTOR(store, l, k), sum);
        store->t[k] = sum;
    }
#endif
}

/* One pass of Gram-Schmidt: t loses its part in the span of T. Every work-item takes the sums for itself. */
INLINE struct direction project(struct store *store, int first)
{
    int n = store->n;
    struct direction direction = {0, 0, 0, conjugate(apply_inner_product(store, first))};

    EACH_OF_FEW (k, first, n + 1)
        direction.before += real_part(multiply(store->g[k], conjugate(store->t[k])));
    EACH_OWN (l, 0, n)
        store->y[l] = along_basis(store, l);
    synchronise();
    direction.after = direction.before;
    EACH_OF_FEW (l, 0, n) {
        direction.after -= square(store->y[l]);
        direction.along = multiply_add(-conjugate(store->y[l]), store->c[l], direction.along);
    }
    subtract_basis(store);
    synchronise();
    EACH_OF_FEW (k, 0, (METHOD == SPAI ? n + 1 : 0))
        direction.coefficients += square(store->t[k]);
    return direction;
}

/* Makes the row in place n part of J, with this multiple of t as its row of T. */
INLINE void append(struct store *store, real scale, scalar c)
{
    int n = store->n++;

    EACH_OWN (k, 0, n + 1) {
        scalar entry = scale > 0 ? store->t[k] * scale : ZERO;

        FACTOR(store, n, k) = entry;
        store->x[k] = multiply_add(c, entry, k < n ? store->x[k] : ZERO);
    }
    if (LANE == 0)
        store->c[n] = c;
    synchronise();
}

/* Takes the row in place n into the basis, and returns by how much that lowers the squared residual, or g A g^H. A row
 * that depends on the others joins J but not the basis, and gives -1. */
INLINE real extend_basis(struct store *store, real *trace)
{
    struct direction direction;
    bool settled = false;

    EACH_OWN (k, 0, store->n + 1)
        store->t[k] = from_real(k == store->n);
    synchronise();
    for (int pass = 0; pass < MOST_PASSES && !settled; pass++) {
        direction = project(store, pass == 0 ? store->n : 0);
        settled = METHOD == FSAI || (pass == 0 ? direction.coefficients < (WELL_CONDITIONED - *trace) * direction.after
                                               : 2 * direction.after > direction.before);
        settled = settled && direction.after > 0;
    }
    bool independent = settled && direction.after > DEPENDENT * DEPENDENT * direction.coefficients;
    real scale = independent ? rsqrt(direction.after) : 0;
    scalar c = independent ? direction.along * scale : ZERO;

    if (independent)
        *trace = fmin(*trace + direction.coefficients * scale * scale, (real)WELL_CONDITIONED);
    append(store, scale, c);
    return independent ? square(c) : -1;
}
