/* The scalars of a Krylov cycle, which never leave the device.
 *
 * Every work-item of a kernel reads one record of `states` and works out the same next one, and the first work-item
 * writes that to another record, for the next kernel. So no kernel reads what it writes. Once halted, kernels only
 * pass the state on.
 *
 * The vectors are blocks, as in linalg/columns.cl. Each column has its own records, and halts by itself.
 */
#include "linalg/sums.cl"
#include "solver/constants.cl"
#include "solver/random.cl"

struct state {
    scalar rho, alpha, omega;
    real target, least; /* norms of the residual: the one to reach, and the smallest so far */
    real shadow_norm, unused;
    int halt, steps;
    int current, best; /* which of the two corrections is the latest, and which has the least residual */
};

struct progress {
    int halt;   /* all columns have halted. The products read this */
    int halted; /* how many have */
    struct track tracks[MOST_COLUMNS];
    real targets[MOST_COLUMNS];
    real norms[COLUMNS][HISTORY]; /* of the residual after step k, at k % HISTORY */
};

#define CYCLE int n, global struct state *states, global struct progress *restrict progress

/* Element k of the work-item's column, in an array of scalars or records. */
#define AT(k) ((k)*COLUMNS + COLUMN)

/* The work-item that writes its column's records. */
#define IS_FIRST (TEAM_INDEX == 0 && get_local_id(0) < ACROSS)

/* A vector for each column, of which those that only pad the block are null. */
#define VECTORS(type, v) type *v##0, type *v##1, type *v##2, type *v##3, type *v##4, type *v##5, type *v##6, type *v##7
#define OWN_VECTOR(v)                                                                                                  \
    (COLUMN & 4   ? COLUMN & 2   ? COLUMN & 1 ? v##7 : v##6                                                            \
                    : COLUMN & 1 ? v##5                                                                                \
                                 : v##4                                                                                \
     : COLUMN & 2 ? COLUMN & 1 ? v##3 : v##2                                                                           \
     : COLUMN & 1 ? v##1                                                                                               \
                  : v##0)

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
    if (IS_FIRST)
        progress->norms[COLUMN][state->steps % HISTORY] = norm;
    if (norm < state->least) {
        state->least = norm;
        state->best = state->current;
    }
    state->halt = !isfinite(norm) ? NOT_FINITE : norm <= state->target ? REACHED : RUNNING;
}

INLINE void pass_on(struct state state, global struct state *next, global struct progress *progress)
{
    global struct track *track = &progress->tracks[COLUMN];

    if (!IS_FIRST)
        return;
    *next = state;
    if (state.halt && !track->halt && atomic_inc(&progress->halted) == COLUMNS - 1)
        progress->halt = true;
    track->halt = state.halt;
    track->steps = state.steps;
    track->best = state.best;
}

/* Sets r = 2^-exponent source, zeroes the correction, and leaves the parts of shadow^H r and r^H r. The shadow, if
 * there is one, is r for seed 0 and random otherwise. Judging that residual is step 0. */
TEAM_KERNEL begin(CYCLE, VECTORS(global const scalar, source), global scalar *restrict r,
                  global scalar *restrict shadow, global scalar *restrict d0, global sum_pair *restrict parts)
{
    local struct exchange exchange;
    global const scalar *source = OWN_VECTOR(source);
    int exponent = progress->tracks[COLUMN].exponent, seed = progress->tracks[COLUMN].seed;
    real target = progress->targets[COLUMN], shadow_norm = seed ? sqrt(n / (real)3) : 1;
    sum_pair sums = 0;

    EACH (i, n) {
        scalar scaled = source ? shifted(source[row_at(i, n)], -exponent) : ZERO;
        scalar shade = seed ? from_real(random_entry(row_at(i, n), seed)) : scaled;

        r[i] = scaled;
        d0[i] = ZERO;
        if (shadow)
            shadow[i] = shade;
        sums = add_terms(sums, shade, scaled);
    }
    leave_part(sums, parts, &exchange);
    pass_on((struct state){ONE, ZERO, ONE, target, REAL_MAX, shadow_norm, 0, RUNNING, -1, 0, 0}, &states[AT(0)],
            progress);
}

/* corrected = x + 2^exponent d, for the best d. A method that keeps only one has no d1. */
TEAM_KERNEL correct(CYCLE, VECTORS(global const scalar, x), VECTORS(global scalar, corrected), CORRECTIONS)
{
    global const scalar *x = OWN_VECTOR(x), *d = CORRECTION(d1 && progress->tracks[COLUMN].best);
    global scalar *corrected = OWN_VECTOR(corrected);
    int exponent = progress->tracks[COLUMN].exponent;

    if (x)
        EACH (i, n)
            corrected[row_at(i, n)] = x[row_at(i, n)] + shifted(d[i], exponent);
}
