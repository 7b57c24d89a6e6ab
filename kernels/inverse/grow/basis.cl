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

/* g = t H for a unit vector t, by a lone work-item. It follows the columns of the new member alone, so a hub among the
 * others costs nothing. Returns t h^H. */
INLINE scalar meet_members(struct store *store)
{
    int n = store->n;

    for (int k = 0; k <= n; k++)
        store->g[k] = ZERO;
    for (int own = store->begin[n], end = store->begin[n + 1]; own < end; own++)
        for (int at = own; at != NONE; at = store->earlier[at])
            store->g[store->cached_member[at]] +=
                multiply(store->cached_value[own], conjugate(store->cached_value[at]));
    return combine_column(store, store->target, store->t, n, n + 1);
}

/* For spai: g = t H, where t is zero before `first`. Returns t h^H. */
INLINE scalar apply_inner_product(struct store *store, int first)
{
    int n = store->n;

    if (LANES == 1 && first == n)
        return meet_members(store);
    EACH_OWN (number, 0, store->columns)
        store->vector[store->used[number]] = combine_column(store, store->used[number], store->t, first, n + 1);
    synchronise();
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

/* Of T, that a work-item of a team takes at once. For spai, a row longer than a warp has a wider team. */
enum { OWN_COLUMNS = METHOD == FSAI ? 2 : 1 };

/* t -= y T: by rows of T for a lone work-item's vector unit, by columns for a team. Takes ||y||^2 from the direction's
 * length and, for spai, c y^H from its `along`. The first work-item of a team reads all of y anyway, and sums those. */
INLINE void subtract_basis(struct store *store, struct team *team, struct direction *direction)
{
    scalar along = ZERO;
    real taken = 0;

#if LANES == 1
    for (int l = 0; l < store->n; l++) {
        scalar factor = -store->y[l];

        taken += square(factor);
        if (METHOD == SPAI)
            along = multiply_add(conjugate(factor), store->c[l], along);
        for (int k = 0; k <= l; k++)
            store->t[k] = multiply_add(factor, FACTOR(store, l, k), store->t[k]);
    }
#else
#pragma unroll 1
    for (int k = LANE; k < max(store->n, 1); k += OWN_COLUMNS * LANES) {
        bool has_second = OWN_COLUMNS > 1 && k + LANES < store->n;
        storage_index at = (storage_index)k * (k + 3) / 2;
        scalar sum[2] = {store->t[k], has_second ? store->t[k + LANES] : ZERO};

        /* Column k + LANES goes along with column k, from the row where it begins. */
        UNROLLED (last, 0, OWN_COLUMNS)
            EACH_OF_FEW (l, k + last * LANES, (last + 1 == OWN_COLUMNS ? store->n : min(k + LANES, store->n))) {
                scalar factor = -store->y[l];

                UNROLLED (b, 0, last + 1)
                    sum[b] = multiply_add(factor, store->factor[at + b * LANES], sum[b]);
                at += l + 1;
                taken += square(factor);
                if (METHOD == SPAI)
                    along = multiply_add(conjugate(factor), store->c[l], along);
            }
        store->t[k] = sum[0];
        if (has_second)
            store->t[k + LANES] = sum[1];
        if (k == 0) {
            team->exchange->taken = taken;
            team->exchange->along = along;
        }
    }
    synchronise();
    taken = team->exchange->taken;
    along = METHOD == SPAI ? team->exchange->along : ZERO;
#endif
    direction->after = direction->before - taken;
    direction->along += along;
}

/* One pass of Gram-Schmidt: t loses its part in the span of T. */
INLINE struct direction project(struct store *store, struct team *team, int first)
{
    int n = store->n;
    struct direction direction = {0, 0, 0, conjugate(apply_inner_product(store, first))};

    EACH_OF_FEW (k, first, n + 1)
        direction.before += real_part(multiply(store->g[k], conjugate(store->t[k])));
    EACH_OWN (l, 0, n)
        store->y[l] = along_basis(store, l);
    synchronise();
    subtract_basis(store, team, &direction);
    EACH_OF_FEW (k, 0, n + 1)
        direction.coefficients += square(store->t[k]);
    return direction;
}

/* The same for fsai, where t begins as a unit vector and g is a sparse row of H. Place 0 holds row i, with -1 in x. A
 * work-item takes two entries of y at once, since finding the nonzeros costs more than using them. */
INLINE struct direction project_sparse(struct store *store, struct team *team)
{
    int n = store->n;
    STORED const scalar *g = &FACTOR(store, n, 0);
    struct direction direction = {real_part(g[n]), 0, 0, ZERO};

    for (int first = LANE; first - LANE < n; first += 2 * LANES) {
        scalar sum[2] = {ZERO, ZERO};

        direction.along = ZERO;
        for (int word = 0; 32 * word < n; word++)
            for (uint left = NONZEROS(store, n)[word]; left; left &= left - 1) {
                int k = 32 * word + lowest_bit(left);

                direction.along = multiply_add(-conjugate(g[k]), store->x[k], direction.along);
                UNROLLED (b, 0, 2)
                    if (k <= first + b * LANES && first + b * LANES < n)
                        sum[b] = multiply_add(g[k], conjugate(FACTOR(store, first + b * LANES, k)), sum[b]);
            }
        UNROLLED (b, 0, 2)
            if (first + b * LANES < n)
                store->y[first + b * LANES] = sum[b];
    }
    synchronise();
    subtract_basis(store, team, &direction);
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
    if (METHOD == SPAI && LANE == 0)
        store->c[n] = c;
    synchronise();
}

/* Takes the row in place n into the basis, and returns by how much that lowers the squared residual, or g A g^H. A row
 * that depends on the others joins J but not the basis, and gives -1. */
INLINE real extend_basis(struct store *store, struct team *team, real *trace)
{
    struct direction direction;
    bool settled = false;

    EACH_OWN (k, 0, store->n + 1)
        store->t[k] = from_real(k == store->n);
    if (METHOD == SPAI)
        synchronise();
    for (int pass = 0; pass < MOST_PASSES && !settled; pass++) {
        direction = METHOD == FSAI ? project_sparse(store, team) : project(store, team, pass == 0 ? store->n : 0);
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
