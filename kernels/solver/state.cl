/* The scalars of a Krylov cycle, which never leave the device.
 *
 * Every work-item of a kernel reads one record of `states` and works out the same next one, and the first work-item
 * writes that to another record, for the next kernel. So no kernel reads what it writes. Once halted, kernels only
 * pass the state on.
 */
#include "linalg/sums.cl"
#include "solver/constants.cl"

struct state {
    scalar rho, alpha, omega;
    real target, least; /* norms of the residual: the one to reach, and the smallest so far */
    real shadow_norm, unused;
    int halt, steps;
    int current, best; /* which of the two corrections is the latest, and which has the least residual */
};

/* What the host reads. The products read `halt`. */
struct progress {
    int halt, steps, best, unused;
    real norms[HISTORY]; /* of the residual after step k, at k % HISTORY */
};

#define CYCLE int n, global struct state *states, global struct progress *restrict progress

/* An update never overwrites the best correction, so keeping that one costs no copy. */
#define CORRECTIONS global scalar *d0, global scalar *d1
#define CORRECTION(which) ((which) ? d1 : d0)

INLINE scalar divide(scalar a, scalar b)
{
#if COMPLEX
    return multiply(a, reciprocal(b));
#else
    return a / b;
#endif
}

/* a / b, or a halt with its cause. */
INLINE scalar divide_or_halt(struct state *state, scalar a, scalar b)
{
    scalar quotient = divide(a, b);

    if (!state->halt && !is_finite(a + b))
        state->halt = NOT_FINITE;
    else if (!state->halt && !is_finite(quotient))
        state->halt = BROKE_DOWN;
    return quotient;
}

/* Ends a step whose residual has this norm. */
INLINE void judge(struct state *state, real norm, global struct progress *progress)
{
    if (state->halt)
        return;
    state->steps++;
    if (get_global_id(0) == 0)
        progress->norms[state->steps % HISTORY] = norm;
    if (norm < state->least) {
        state->least = norm;
        state->best = state->current;
    }
    state->halt = !isfinite(norm) ? NOT_FINITE : norm <= state->target ? REACHED : RUNNING;
}

INLINE void pass_on(struct state state, global struct state *next, global struct progress *progress)
{
    if (get_global_id(0) != 0)
        return;
    *next = state;
    progress->halt = state.halt;
    progress->steps = state.steps;
    progress->best = state.best;
}

/* Uniform in [-1, 1), by a hash of the position. */
INLINE real random_entry(uint i, uint seed)
{
    uint bits = i + seed * 0x9e3779b9u;

    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return (int)(bits ^ bits >> 16) * (real)0x1p-31f;
}

/* Sets r = 2^-exponent source, zeroes the correction, and leaves the parts of shadow^H r and r^H r. The shadow, if
 * there is one, is r for seed 0 and random otherwise. Judging that residual is step 0. */
TEAM_KERNEL begin(CYCLE, int exponent, real target, real shadow_norm, int seed, global const scalar *restrict source,
                  global scalar *restrict r, global scalar *restrict shadow, global scalar *restrict d0,
                  global sum_pair *restrict parts)
{
    local struct exchange exchange;
    sum_pair sums = 0;

    EACH (i, n) {
        scalar scaled = shifted(source[i], -exponent), shade = seed ? from_real(random_entry(i, seed)) : scaled;

        r[i] = scaled;
        d0[i] = ZERO;
        if (shadow)
            shadow[i] = shade;
        sums = add_terms(sums, shade, scaled);
    }
    leave_part(sums, parts, &exchange);
    pass_on((struct state){ONE, ZERO, ONE, target, REAL_MAX, shadow_norm, 0, RUNNING, -1, 0, 0}, states, progress);
}

/* corrected = x + 2^exponent d */
TEAM_KERNEL correct(int n, int exponent, global const scalar *restrict x, global const scalar *restrict d,
                    global scalar *restrict corrected)
{
    EACH (i, n)
        corrected[i] = x[i] + shifted(d[i], exponent);
}
