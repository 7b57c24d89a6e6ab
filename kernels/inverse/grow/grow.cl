/* Adaptive patterns.
 *
 * Computes  spai: Grote and Huckle's algorithm. From J = {i}, while ||r|| > eps, add the best `step` candidates among
 *           those at or below the mean rho, and at least one.
 *           fsai: add the `step` largest entries of the Kaporin gradient, until a step lowers g A g^H by less than the
 *           fraction eps.
 *           Only the pattern is kept: the kernels of fit/, with their guards, then give it its values.
 * Mapping   a work-group of LANES a row; each takes rows in turn
 * Limits    the storage, in local memory or in global scratch. A row that outgrows it is rejected, and starts again in
 *           a larger one.
 * Twin      src/reference/adaptive.h
 */
#include "inverse/grow/basis.cl"
#include "inverse/grow/candidates.cl"

struct rule {
    int step, max_entries;
    real eps;
    int mean_length; /* of the rows of A, rounded up */
};

enum outcome { CONVERGED, UNCONVERGED, OUTGROWN };

INLINE int entries_for_step(struct store *store, struct rule rule)
{
    return min(rule.step, rule.max_entries - store->n);
}

INLINE enum outcome grow_spai(SYSTEM, struct store *store, struct team *team, struct rule rule)
{
    real trace = 0;

    for (int last = 1, collected = 0; last != store->n;) {
        if (last < 0 || !store_rows(PASS_SYSTEM, store, team, last, true))
            return OUTGROWN;
        while (store->n < last)
            extend_basis(store, team, &trace);
        real residual = form_residual(store, team), norm = sqrt(residual);

        if (norm <= rule.eps || store->n == rule.max_entries)
            return norm <= rule.eps ? CONVERGED : UNCONVERGED;
        /* A hub has brought in more columns than are worth a search. At most CROWDED of them can matter this much. */
        bool is_crowded = store->columns > max((long)CROWDED, 4L * store->n * rule.mean_length);

        store->is_bounded |= is_crowded;
        if (!collect_candidates(PASS_SYSTEM, store, team, collected, is_crowded ? residual / CROWDED : 0))
            return OUTGROWN;
        collected = is_crowded ? collected : store->columns;
        long mean = score_by_rho(PASS_SYSTEM, store, team, store->candidates, residual);

        last = take_step(store, team, store->candidates, entries_for_step(store, rule), norm, mean);
    }
    return UNCONVERGED;
}

/* Row i takes place 0, outside the basis, with the coefficient -1: then x is -g. A pivot that is not positive ends the
 * row, and is left for the fit to find and report. */
INLINE enum outcome grow_fsai(SYSTEM, struct store *store, struct team *team, struct rule rule)
{
    real energy = 1, trace = 0;

    if (!store_rows(PASS_SYSTEM, store, team, 1, true))
        return OUTGROWN;
    append(store, 0, ZERO);
    if (LANE == 0)
        store->x[0] = -ONE;
    while (store->n < rule.max_entries) {
        real gained = 0;

        synchronise();
        int last = take_step(store, team, score_by_gradient(store), entries_for_step(store, rule), 1, 0);

        if (last == store->n)
            return CONVERGED;
        /* Nothing is chosen after the last step. */
        if (last < 0 || !store_rows(PASS_SYSTEM, store, team, last, last < rule.max_entries))
            return OUTGROWN;
        while (store->n < last) {
            real gain = extend_basis(store, team, &trace);

            gained += gain;
            if (gain < 0 || !(gained < energy))
                return UNCONVERGED;
        }
        if (gained < rule.eps * energy)
            return CONVERGED;
        energy -= gained;
    }
    return store->n > store->i ? CONVERGED : UNCONVERGED;
}

/* Appends J to the arena, sorted. */
INLINE void deliver(struct store *store, struct team *team, global int *tally, global int *length, global int *place,
                    global int *arena)
{
    int at = least_of(team, LANE == 0 ? atomic_add(&tally[TALLY_GROWN], store->n) : INT_MAX);

    EACH_OWN (k, 0, store->n) {
        int rank = 0;

        EACH_OF_FEW (other, 0, store->n)
            rank += store->j[other] < store->j[k];
        arena[at + rank] = store->j[k];
    }
    if (LANE == 0) {
        length[store->i] = store->n;
        place[store->i] = at;
    }
}

/* With `needs`, it only leaves there the storage that each row took, or a length of 0 if it had too little. */
KERNEL_OF(LANES)
grow(int first, int count, global const int *restrict list, SYSTEM, int step, int max_entries, real eps,
     int mean_length, int entries, int cached, int columns, int candidates, STORED long2 *memory, long slice_bytes,
     global struct row_storage *needs, global int *tally, global int *rejected, global int *length, global int *place,
     global int *arena)
{
    local struct exchange exchange;
    struct team team = {&exchange, 0};
    struct rule rule = {step, max_entries, eps, mean_length};
    struct store store = carve((STORED uchar *)memory + (IN_LOCAL ? 0 : get_group_id(0) * slice_bytes),
                               (struct row_storage){entries, cached, columns, candidates});

    least_begin(&exchange.least);
    for (int slot = get_group_id(0); slot < count; slot += get_num_groups(0)) {
        store_begin(&store, &team, list ? list[first + slot] : first + slot);
#if METHOD == SPAI
        enum outcome outcome = grow_spai(PASS_SYSTEM, &store, &team, rule);
#else
        enum outcome outcome = grow_fsai(PASS_SYSTEM, &store, &team, rule);
#endif
        if (needs) {
            if (LANE == 0)
                needs[slot] = (struct row_storage){outcome == OUTGROWN ? 0 : store.n, store.cached, store.columns,
                                                   store.candidates};
            continue;
        }
        bool is_bounded = least_of(&team, !store.is_bounded) == 0;

        if (outcome != OUTGROWN)
            deliver(&store, &team, tally, length, place, arena);
        if (LANE == 0 && outcome == OUTGROWN)
            rejected[atomic_inc(&tally[TALLY_REJECTED])] = store.i;
        if (LANE == 0 && outcome == UNCONVERGED)
            atomic_inc(&tally[TALLY_UNCONVERGED]);
        if (LANE == 0 && outcome != OUTGROWN && is_bounded)
            atomic_inc(&tally[TALLY_BOUNDED]);
    }
}

/* Moves the rows from the arena to their places in CSR; 2^shift work-items a row. */
KERNEL assemble(int rows, int shift, global const int *restrict place, global const int *restrict arena,
                global const int *restrict start, global int *restrict column)
{
    long i = lanes_row(shift);

    if (i < rows)
        LANES_EACH (p, start, i, shift)
            column[p] = arena[place[i] + (p - start[i])];
}
