/* GMRES, preconditioned on the right, after the product w = A M v.
 *
 * Computes  the Arnoldi basis by classical Gram-Schmidt done twice, which keeps it orthogonal to rounding, and the
 *           least-squares problem by Givens rotations. Column k of its triangle R starts at k (k + 1) / 2.
 * Mapping   a work-group a share of the vectors; in `project`, a share of BUNDLE vectors of the basis
 */
#include "solver/state.cl"

/* parts[k shares + s] = share s of V(:,k)^H w, for k < count */
TEAM_KERNEL project(int n, global const struct progress *restrict progress, int count, int shares,
                    global const scalar *restrict basis, global const scalar *restrict w, global scalar *restrict parts)
{
    local struct exchange exchange;
    int bundles = (count + BUNDLE - 1) / BUNDLE, first = (uint)get_group_id(0) % bundles * BUNDLE;
    int share = get_group_id(0) / bundles;
    scalar dots[BUNDLE];

    UNROLLED (k, 0, BUNDLE)
        dots[k] = ZERO;
    if (!progress->halt)
        EACH_OF_SHARE (i, n, share, shares)
            UNROLLED (k, 0, BUNDLE)
                dots[k] = multiply_add(conjugate(basis[(size_t)min(first + k, count - 1) * n + i]), w[i], dots[k]);
    UNROLLED (k, 0, BUNDLE) {
        dots[k] = team_sum_scalar(dots[k], &exchange);
        if (get_local_id(0) == 0 && first + k < count)
            parts[(first + k) * shares + share] = dots[k];
    }
}

/* h[k] = the sum of its shares; a work-group each */
TEAM_KERNEL collect(global const struct progress *restrict progress, int shares, global const scalar *restrict parts,
                    global scalar *restrict h)
{
    local struct exchange exchange;
    scalar own = ZERO;

    for (int share = get_local_id(0); share < shares && !progress->halt; share += TEAM)
        own += parts[get_group_id(0) * shares + share];
    own = team_sum_scalar(own, &exchange);
    if (get_local_id(0) == 0)
        h[get_group_id(0)] = own;
}

/* w -= V h */
TEAM_KERNEL subtract(CYCLE, int despite_halt, int count, global const scalar *restrict basis,
                     global const scalar *restrict h, global scalar *restrict w, global sum_pair *restrict parts)
{
    local struct exchange exchange;
    sum_pair sums = 0;

    if (despite_halt || !progress->halt) {
#if SERIAL
        /* A vector at a time, which a CPU streams and vectorises. */
        for (int k = 0; k < count; k++)
            EACH (i, n)
                w[i] = multiply_add(-h[k], basis[(size_t)k * n + i], w[i]);
#endif
        EACH (i, n) {
            scalar rest = w[i];

#pragma unroll 8
            for (int k = 0; k < (SERIAL ? 0 : count); k++)
                rest = multiply_add(-h[k], basis[(size_t)k * n + i], rest);
            w[i] = rest;
            sums += pair_of(ZERO, square(rest));
        }
    }
    leave_part(sums, parts, &exchange);
}

struct rotation {
    scalar cosine, sine; /* the sine is real */
};

/* Makes column j of R from h = first + second and the norm below it, and rotates g. Judges the step, unless the column
 * depends on those before it. */
INLINE void add_column(struct state *state, global struct progress *progress, int j, real below,
                       global const scalar *restrict first, global const scalar *restrict second,
                       global struct rotation *restrict rotations, global scalar *restrict column,
                       global scalar *restrict g)
{
    scalar carried = first[0] + second[0];
    real above = 0;

#pragma unroll 4
    for (int k = 0; k < j; k++) {
        scalar cosine = rotations[k].cosine;
        real sine = real_part(rotations[k].sine);
        scalar next = first[k + 1] + second[k + 1];
        scalar entry = multiply_add(conjugate(cosine), carried, sine * next);

        column[k] = entry;
        above = fmax(above, largest_part(entry));
        carried = multiply_add(cosine, next, -sine * carried);
    }
    real pivot = hypot(magnitude(carried), below);

    if (!isfinite(pivot) || pivot <= 8 * EPSILON * above) {
        state->halt = isfinite(pivot) ? BROKE_DOWN : NOT_FINITE;
        return;
    }
    rotations[j].cosine = carried / pivot;
    rotations[j].sine = from_real(below / pivot);
    column[j] = from_real(pivot);
    g[j + 1] = -below / pivot * g[j];
    g[j] = multiply(conjugate(carried / pivot), g[j]);
    judge(state, magnitude(g[j + 1]), progress);
}

/* V(:,count) = v = w / ||w||. Only the first work-item keeps the state here. */
TEAM_KERNEL extend(CYCLE, int count, SUMS(w), global scalar *restrict w, global scalar *restrict basis,
                   global const scalar *restrict first, global const scalar *restrict second,
                   global struct rotation *restrict rotations, global scalar *restrict triangle,
                   global scalar *restrict g)
{
    local struct exchange exchange;
    struct state state = states[count % 2];
    real norm = sqrt(square_of(TOTAL(w, &exchange))), shrink = norm > 0 ? 1 / norm : 0;

    if (!state.halt)
        EACH (i, n)
            basis[(size_t)count * n + i] = w[i] = shrink * w[i];
    if (!state.halt && get_global_id(0) == 0) {
        if (count > 0) {
            add_column(&state, progress, count - 1, norm, first, second, rotations, triangle + count * (count - 1) / 2,
                       g);
        } else {
            g[0] = from_real(norm);
            judge(&state, norm, progress);
        }
    }
    pass_on(state, &states[(count + 1) % 2], progress);
}

/* y = -R^-1 g, by one work-group; g is used up. */
TEAM_KERNEL substitute(int count, global const scalar *restrict triangle, global scalar *g, global scalar *restrict y)
{
    for (int j = count - 1; j >= 0; j--) {
        global const scalar *column = triangle + j * (j + 1) / 2;
        scalar negated = -g[j] / real_part(column[j]);

        for (int k = get_local_id(0); k < j; k += TEAM)
            g[k] = multiply_add(negated, column[k], g[k]);
        if (get_local_id(0) == 0)
            y[j] = negated;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
