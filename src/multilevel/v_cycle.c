#include "multilevel/v_cycle.h"

#include "base/memory.h"

/* The cycle from one level down. The last level is its smoother alone. */
struct v_cycle {
    struct linop linop;
    struct linop *a, *smoother, *restriction, *coarser, *prolongation;
    struct buffer *x, *r, *coarse_b, *coarse_x, *coarse_r; /* each made on first use */
    int visits;                                            /* to the coarser level */
};

/* The weights of one, two or three steps on the coarser level. With those, B A keeps its eigenvalues between 0 and 1,
 * and the small ones rise most, as in Axelsson and Vassilevski's AMLI. */
enum { MOST_VISITS = 3 };
static const double weights[MOST_VISITS][MOST_VISITS] = {{1}, {1.75, 1.75}, {3.2, 3.2, 1}};

static clspai_status solve_coarser(struct v_cycle *cycle, const struct operands *whole)
{
    const double *weight = weights[cycle->visits - 1];
    const struct buffer *b = cycle->coarse_b, *x = cycle->coarse_x;
    clspai_status status;

    TRY(operator_apply_part(whole, cycle->coarser, (struct operands){.alpha = weight[0], b, x}));
    for (int k = 1; k < cycle->visits; k++) {
        TRY(operator_ensure(whole, cycle->coarser, &cycle->coarse_r));
        TRY(operator_apply_part(whole, ((const struct v_cycle *)cycle->coarser)->a,
                                (struct operands){.alpha = -1, x, cycle->coarse_r, 1, b}));
        TRY(operator_apply_part(whole, cycle->coarser,
                                (struct operands){.alpha = weight[k], cycle->coarse_r, x, 1, x}));
    }
done:
    return status;
}

/* y = alpha B b + beta z, where B b = x + S (b - A x) for x = S b + P e, and e is the coarse correction. */
static clspai_status apply(struct linop *self, const struct operands *operands)
{
    struct v_cycle *cycle = (struct v_cycle *)self;
    const struct buffer *b = operands->x, *x, *r;
    struct operands last = *operands;
    double alpha = operands->alpha;
    clspai_status status;

    TRY(operator_ensure(operands, self, &cycle->r));
    TRY(operator_ensure(operands, cycle->coarser, &cycle->coarse_b));
    TRY(operator_ensure(operands, cycle->coarser, &cycle->coarse_x));
    if (operands->z)
        TRY(operator_ensure(operands, self, &cycle->x));
    x = operands->z ? cycle->x : operands->y;
    r = cycle->r;
    TRY(operator_apply_part(operands, cycle->smoother, (struct operands){.alpha = alpha, b, x}));
    TRY(operator_apply_part(operands, cycle->a, (struct operands){.alpha = -1, x, r, alpha, b}));
    TRY(operator_apply_part(operands, cycle->restriction, (struct operands){.alpha = 1, r, cycle->coarse_b}));
    TRY(solve_coarser(cycle, operands));
    TRY(operator_apply_part(operands, cycle->prolongation, (struct operands){.alpha = 1, cycle->coarse_x, x, 1, x}));
    /* With z, x cannot be added as a third term. But B b is also P e + S (2 b - A x). */
    TRY(operator_apply_part(operands, cycle->a,
                            (struct operands){.alpha = -1, x, r, operands->z ? 2 * alpha : alpha, b}));
    if (operands->z)
        TRY(operator_apply_part(
            operands, cycle->prolongation,
            (struct operands){.alpha = 1, cycle->coarse_x, operands->y, operands->beta, operands->z}));
    last.alpha = last.beta = 1;
    last.x = r;
    last.z = operands->y;
    TRY(operator_apply(cycle->smoother, last));
done:
    return status;
}

static void release(struct linop *self)
{
    struct v_cycle *cycle = (struct v_cycle *)self;

    operator_destroy(cycle->a);
    operator_destroy(cycle->smoother);
    operator_destroy(cycle->restriction);
    operator_destroy(cycle->coarser);
    operator_destroy(cycle->prolongation);
    buffer_release(cycle->x);
    buffer_release(cycle->r);
    buffer_release(cycle->coarse_b);
    buffer_release(cycle->coarse_x);
    buffer_release(cycle->coarse_r);
}

static clspai_status create_smoother(const struct level *level, struct application use, struct linop **out)
{
    struct preconditioner *smoother = &level->smoother->base;
    clspai_status status = smoother->kind->make_operator(smoother, use, out);

    if (status == CLSPAI_OK)
        (*out)->factor *= level->weight;
    return status;
}

/* Together they may cost a little less than this level does. */
static int visits_from(const struct level *level, int most)
{
    double affordable = 0.8 * level[0].a.entries / MAX(level[1].a.entries, 1);

    return (int)fmax(1, fmin(affordable, MIN(most, MOST_VISITS)));
}

/* The adjoint of a cycle has the same P and P^H, and its transpose their conjugates. */
clspai_status v_cycle_create(const struct level *levels, int depth, int most_visits, struct application use,
                             struct linop **out)
{
    struct device *device = levels->a.start->device;
    bool conjugates = use.operation == CLSPAI_TRANSPOSE;
    struct v_cycle *cycle = NULL;
    clspai_status status;

    use.packing = PACK_NOTHING; /* the levels are narrow already, and packed copies would double their memory */
    if (depth == 1)
        return create_smoother(levels, use, out);
    TRY(allocate(device->log, &cycle, 1));
    cycle->linop = (struct linop){apply, release, device, levels->a.rows, levels->a.rows, use.vectors, .factor = 1};
    cycle->visits = depth > 2 ? visits_from(levels, most_visits) : 1;
    TRY(spmv_create_for(&levels->a, use.operation, use.vectors, &cycle->a));
    TRY(create_smoother(levels, use, &cycle->smoother));
    TRY(spmv_create(&levels->r, PACK_NOTHING, use.vectors, !conjugates, &cycle->restriction));
    TRY(v_cycle_create(levels + 1, depth - 1, most_visits / cycle->visits, use, &cycle->coarser));
    TRY(spmv_create(&levels->p, PACK_NOTHING, use.vectors, conjugates, &cycle->prolongation));
    cycle->linop.bytes = cycle->a->bytes + cycle->smoother->bytes + cycle->restriction->bytes + cycle->coarser->bytes +
                         cycle->prolongation->bytes;
    *out = &cycle->linop;
    cycle = NULL;
done:
    operator_destroy((struct linop *)cycle);
    return status;
}
