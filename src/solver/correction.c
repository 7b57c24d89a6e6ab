#include "solver/correction.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "solver/vectors.h"

#include <math.h>

/* An operator that stands for another, which it does not own. */
struct loan {
    struct linop linop;
    struct linop *lender;
};

static clspai_status apply_loan(struct linop *self, const struct operands *operands)
{
    return operator_apply(((struct loan *)self)->lender, *operands);
}

static void release_loan(struct linop *self)
{
    (void)self;
}

static clspai_status borrow(struct linop *lender, struct linop **out)
{
    struct loan *loan;
    clspai_status status;

    TRY(allocate(lender->device->log, &loan, 1));
    *loan = (struct loan){*lender, lender};
    loan->linop.apply = apply_loan;
    loan->linop.release = release_loan;
    loan->linop.factor = 1;
    *out = &loan->linop;
done:
    return status;
}

enum { LEFT = 1, RIGHT = 2 };

/* `inner` with W^power on the given sides. */
static clspai_status weigh(const struct system *system, struct linop *inner, const struct buffer *weights, int power,
                           int sides, struct linop **out)
{
    size_t rows = (size_t)system->rows;
    struct device_csr diagonal = {system->rows, system->rows, system->rows,
                                  .scalar = scalar_of(false, scalar_is_single(system->given.scalar))};
    struct linop *whole = NULL, *factor = NULL, *product;
    clspai_status status;

    TRY(borrow(inner, &whole));
    if (weights) {
        TRY(buffer_create(system->device, (rows + 1) * sizeof(int32_t), &diagonal.start));
        TRY(buffer_create(system->device, rows * scalar_size(diagonal.scalar), &diagonal.value));
        diagonal.column = buffer_retain(diagonal.start);
        TRY_WALK(system, "make_diagonal", BUFFER(weights), INT(power), BUFFER(diagonal.start), BUFFER(diagonal.value));
    }
    for (int side = LEFT; weights && side <= RIGHT; side++)
        if (sides & side) {
            TRY(spmv_create(&diagonal, PACK_NOTHING, system->given.scalar, false, &factor));
            TRY(operator_compose(side == LEFT ? &factor : &whole, side == LEFT ? &whole : &factor, false, &product));
            whole = product;
        }
    *out = whole;
    whole = NULL;
done:
    operator_destroy(whole);
    operator_destroy(factor);
    device_csr_free(&diagonal);
    return status;
}

bool solves_held_first(const struct setup *setup, enum solver solver)
{
    return solver == SOLVER_CG && setup->statistics.has_held_columns;
}

/* Counts a solve's iterations as the attempt's. */
struct relay {
    struct corrector *corrector;
    bool improves;
};

static int relay_progress(void *data, int attempt, int iteration, double residual)
{
    const struct relay *relay = data;
    struct corrector *corrector = relay->corrector;
    const struct watch *watch = &corrector->watch;

    if (iteration == 0)
        return false;
    corrector->iterations++;
    corrector->is_stopped = watch->handler && watch->handler(watch->data, attempt, corrector->iterations,
                                                             corrector->residual * (relay->improves ? residual : 1));
    return corrector->is_stopped;
}

static clspai_status pose(const struct corrector *corrector, const struct buffer *weights,
                          const struct correction *correction, struct rhs *rhs)
{
    const struct system *system = &corrector->setup->system;
    clspai_status status;

    rhs->tolerance = correction->reduction;
    rhs->b = buffer_retain(correction->r);
    if (weights)
        TRY(vectors_combine(system, (struct combination){.alpha = 1, .d = rhs->b, .weights = weights}, &rhs->b));
    TRY(vectors_norm(system, NULL, rhs->b, &rhs->b_norm));
    if (solves_held_first(corrector->setup, corrector->solver)) {
        TRY(vectors_solve_held(system, weights, rhs->b, &rhs->guess));
        TRY(vectors_norm(system, NULL, rhs->guess, &rhs->guess_norm));
    } else {
        TRY(buffer_create(system->device, system->vector_bytes, &rhs->guess));
        TRY(buffer_zero(rhs->guess, 0, system->vector_bytes));
    }
    /* There is nothing to be done for a residual that has left the range. */
    rhs->b_norm = isfinite(rhs->b_norm) ? rhs->b_norm : 0;
done:
    return status;
}

clspai_status corrector_run(struct corrector *corrector, struct manner manner, int count,
                            struct correction *corrections)
{
    struct setup *setup = corrector->setup;
    const struct system *outer = &setup->system;
    bool is_cg = corrector->solver == SOLVER_CG;
    struct options options = *corrector->options;
    struct relay relay = {corrector, manner.improves};
    struct watch watch = {relay_progress, &relay, corrector->watch.attempt, manner.patience};
    struct rhs rhs[MOST_COLUMNS] = {0};
    struct attempt attempts[MOST_COLUMNS] = {0};
    struct linop *a = NULL, *m = NULL;
    struct system system = {0};
    clspai_status status;

    options.rtol = 0;
    if (options_given(&options, OPTION_MAX_ITERS))
        options.max_iters = MAX(0, options.max_iters - corrector->iterations);
    else if (is_cg && !manner.improves) /* its residual may not show the progress that a restart would lose */
        options.max_iters *= 2;
    if (corrector->is_stopped)
        options.max_iters = 0;
    if (corrector->solver == SOLVER_GMRES)
        options.restart = MAX(
            1, MIN(options.restart, (int)MIN(INT32_MAX, outer->device->info.largest_buffer / outer->vector_bytes) - 1));
    TRY(weigh(outer, outer->a, manner.weights, 1, is_cg ? LEFT | RIGHT : LEFT, &a));
    TRY(weigh(outer, setup->m, manner.weights, -1, is_cg ? LEFT | RIGHT : RIGHT, &m));
    TRY(system_create(&(struct equations){.linop = a, .scalar = outer->given.scalar}, false, &system));
    for (int c = 0; c < count; c++)
        TRY(pose(corrector, manner.weights, &corrections[c], &rhs[c]));
    TRY(attempt_run(&system, m, corrector->solver, &options, watch, count, rhs, attempts));
    for (int c = 0; c < count; c++) {
        struct correction *correction = &corrections[c];

        correction->reduction = rhs[c].b_norm > 0 ? attempts[c].residual : 1;
        correction->outcome = attempts[c].outcome;
        correction->iterations = attempts[c].iterations;
        TRY(vectors_combine(
            outer, (struct combination){.alpha = 1, .d = attempts[c].x, .weights = is_cg ? manner.weights : NULL},
            &correction->d));
    }
done:
    for (int c = 0; c < count; c++) {
        buffer_release(rhs[c].b);
        buffer_release(rhs[c].guess);
        buffer_release(attempts[c].x);
    }
    system_free(&system);
    operator_destroy(a);
    operator_destroy(m);
    return status;
}
