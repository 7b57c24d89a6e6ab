/* GMRES, preconditioned on the right, after the product w = A M v.
 *
 * Computes  the Arnoldi basis by classical Gram-Schmidt done twice, which keeps it orthogonal to rounding, and the
 *           least-squares problem by Givens rotations. Column k of its triangle R starts at k (k + 1) / 2.
 * Mapping   a work-group a share of the vectors; in `project`, a share of BUNDLE vectors of the basis
 */
#include "solver/state.cl"

#define HAS_HALTED (progress->tracks[COLUMN].halt)

/* Place i of vector k of the basis. */
#define BASIS(k, i) basis[(size_t)(k)*n * COLUMNS + (i)]

/* parts[k shares + s] = share s of V(:,k)^H w, for k < count */
TEAM_KERNEL project(int n, global const struct progress *restrict progress, int count, int shares,
                    global const scalar *restrict basis, global const scalar *restrict w, global scalar *restrict parts)
{
    local struct exchange exchange;
    int bundles = (count + BUNDLE - 1) / BUNDLE, share = TEAM_INDEX / bundles;
    int first = (TEAM_INDEX - share * bundles) * BUNDLE;
    scalar dots[BUNDLE];

    UNROLLED (k, 0, BUNDLE)
        dots[k] = ZERO;
    if (!HAS_HALTED)
        EACH_OF_SHARE (i, n, share, shares)
            UNROLLED (k, 0, BUNDLE)
                dots[k] = multiply_add(conjugate(BASIS(min(first + k, count - 1), i)), w[i], dots[k]);
    UNROLLED (k, 0, BUNDLE) {
        dots[k] = team_sum_scalar(dots[k], &exchange);
        if (get_local_id(0) < ACROSS && first + k < count)
            parts[AT((first + k) * shares + share)] = dots[k];
    }
}

/* h[k] = the sum of its shares; a work-group each */
TEAM_KERNEL collect(global const struct progress *restrict progress, int shares, global const scalar *restrict parts,
                    global scalar *restrict h)
{
    local struct exchange exchange;
    scalar own = ZERO;

    for (int share = get_local_id(0) / ACROSS; share < shares && !HAS_HALTED; share += TEAM / ACROSS)
        own += parts[AT(TEAM_INDEX * shares + share)];
    own = team_sum_scalar(own, &exchange);
    if (get_local_id(0) < ACROSS)
        h[AT(TEAM_INDEX)] = own;
}

/* w -= V h, over `count` vectors; or at the end of the cycle, over the steps that the column has taken. */
TEAM_KERNEL subtract(CYCLE, int is_end, int count, global const scalar *restrict basis, global const scalar *restrict h,
                     global scalar *restrict w, global sum_pair *restrict parts)
{
    local struct exchange exchange;
    sum_pair sums = 0;

    count = is_end ? progress->tracks[COLUMN].steps : count;
    if (is_end || !HAS_HALTED) {
#if SERIAL
        /* A vector at a time, which a CPU streams and vectorises. */
        for (int k = 0; k < count; k++)
            EACH (i, n)
                w[i] = multiply_add(-h[AT(k)], BASIS(k, i), w[i]);
#endif
        EACH (i, n) {
            scalar rest = w[i];

#pragma unroll 8
            for (int k = 0; k < (SERIAL ? 0 : count); k++)
                rest = multiply_add(-h[AT(k)], BASIS(k, i), rest);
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
    scalar carried = first[AT(0)] + second[AT(0)];
    real above = 0;

#pragma unroll 4
    for (int k = 0; k < j; k++) {
        scalar cosine = rotations[AT(k)].cosine;
        real sine = real_part(rotations[AT(k)].sine);
        scalar next = first[AT(k + 1)] + second[AT(k + 1)];
        scalar entry = multiply_add(conjugate(cosine), carried, sine * next);

        column[AT(k)] = entry;
        above = fmax(above, largest_part(entry));
        carried = multiply_add(cosine, next, -sine * carried);
    }
    real pivot = hypot(magnitude(carried), below);

    if (!isfinite(pivot) || pivot <= 8 * EPSILON * above) {
        state->halt = isfinite(pivot) ? BROKE_DOWN : NOT_FINITE;
        return;
    }
    rotations[AT(j)].cosine = carried / pivot;
    rotations[AT(j)].sine = from_real(below / pivot);
    column[AT(j)] = from_real(pivot);
    g[AT(j + 1)] = -below / pivot * g[AT(j)];
    g[AT(j)] = multiply(conjugate(carried / pivot), g[AT(j)]);
    judge(state, magnitude(g[AT(j + 1)]), progress);
}

/* V(:,count) = v = w / ||w||. Only the first work-item keeps the state here. */
TEAM_KERNEL extend(CYCLE, int count, SUMS(w), global scalar *restrict w, global scalar *restrict basis,
                   global const scalar *restrict first, global const scalar *restrict second,
                   global struct rotation *restrict rotations, global scalar *restrict triangle,
                   global scalar *restrict g)
{
    local struct exchange exchange;
    struct state state = states[AT(count % 2)];
    real norm = sqrt(square_of(TOTAL(w, &exchange))), shrink = norm > 0 ? 1 / norm : 0;

    if (!state.halt)
        EACH (i, n)
            BASIS(count, i) = w[i] = shrink * w[i];
    if (!state.halt && IS_FIRST) {
        if (count > 0) {
            add_column(&state, progress, count - 1, norm, first, second, rotations,
                       triangle + count * (count - 1) / 2 * COLUMNS, g);
        } else {
            g[AT(0)] = from_real(norm);
            judge(&state, norm, progress);
        }
    }
    pass_on(state, &states[AT((count + 1) % 2)], progress);
}

/* y = -R^-1 g, by one work-group; g is used up. No column has taken more than `count` steps. */
TEAM_KERNEL substitute(global const struct progress *restrict progress, int count,
                       global const scalar *restrict triangle, global scalar *g, global scalar *restrict y)
{
    for (int j = count - 1; j >= 0; j--) {
        if (j < progress->tracks[COLUMN].steps) {
            global const scalar *column = triangle + j * (j + 1) / 2 * COLUMNS;
            scalar negated = -g[AT(j)] / real_part(column[AT(j)]);

            for (int k = get_local_id(0) / ACROSS; k < j; k += TEAM / ACROSS)
                g[AT(k)] = multiply_add(negated, column[AT(k)], g[AT(k)]);
            if (get_local_id(0) < ACROSS)
                y[AT(j)] = negated;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
