/* Coarse and fine points: see kernels/multilevel/split.cl. */
#include "base/scalar.h"
#include "linalg/scan.h"
#include "multilevel/coarsen.h"
#include "multilevel/constants.cl"

/* A coupling is strong from this part of the row's largest. */
static const double strong_from = 0.25;

/* A row of P keeps so many weights, from this part of the heaviest. Convection coarsens slowly, along its streamlines,
 * so its levels must fill less. */
static const struct truncation {
    int most;
    double from;
} of_definite = {MOST_INTERPOLATED, 0.1}, of_others = {3, 0.25};

struct split {
    struct program *program;
    int32_t rows, coarse_rows;
    struct device_csr strong; /* with gaps: see kernels/multilevel/strength.cl */
    struct buffer *strong_end, *excess, *priority;
    struct buffer *number; /* for each point, the coarse points before it */
};

static clspai_status create_for_rows(const struct split *split, size_t bytes, struct buffer **out)
{
    return buffer_create(split->program->device, ((size_t)split->rows + 1) * bytes, out);
}

#define STRONG(split) BUFFER((split)->strong.start), BUFFER((split)->strong_end), BUFFER((split)->strong.column)

static clspai_status find_strong(struct split *split, const struct device_csr *a, const struct roles *roles,
                                 const struct unknowns *unknowns)
{
    struct device *device = a->start->device;
    struct device_csr *strong = &split->strong;
    int shift = device_csr_lane_shift(a);
    struct program *program;
    clspai_status status;

    strong->start = buffer_retain(a->start);
    TRY(program_find(device, "multilevel/strength.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_create(device, (size_t)a->entries * sizeof(int32_t), &strong->column));
    TRY(buffer_create(device, (size_t)a->entries * scalar_size(split->program->scalar), &strong->value));
    TRY(create_for_rows(split, sizeof(int32_t), &split->strong_end));
    TRY(create_for_rows(split, sizeof(float), &split->excess));
    TRY(create_for_rows(split, sizeof(int32_t), &split->priority));
    TRY(buffer_zero(split->priority, 0, (size_t)a->rows * sizeof(int32_t)));
    TRY(LAUNCH(program, "find_strong", (int64_t)a->rows << shift, INT(a->rows), INT(shift), REAL(strong_from),
               INT(unknowns->by_size), MATRIX(a), ROLES(roles), BUFFER(unknowns->component), BUFFER(split->strong_end),
               BUFFER(strong->column), BUFFER(strong->value), BUFFER(split->excess), BUFFER(split->priority)));
done:
    return status;
}

/* Round 0 only makes fine the points that depend on hubs. */
static clspai_status choose_coarse(struct split *split, const struct roles *roles)
{
    struct program *program = split->program;
    struct buffer *beaten = NULL, *last_open = NULL;
    struct scan_totals coarse;
    int32_t rows = split->rows;
    bool has_ended = false;
    clspai_status status;

    TRY(create_for_rows(split, sizeof(int32_t), &beaten));
    TRY(create_for_rows(split, sizeof(int32_t), &split->number));
    TRY(buffer_create(program->device, sizeof(int32_t), &last_open));
    TRY(buffer_zero(last_open, 0, sizeof(int32_t)));
    TRY(LAUNCH(program, "open_contest", rows, INT(rows), BUFFER(roles->role), BUFFER(split->priority), BUFFER(beaten)));
    for (int32_t round = 0; !has_ended; round++) {
        TRY(LAUNCH(program, "contest", round > 0 ? rows : 0, INT(rows), INT(round), STRONG(split),
                   BUFFER(split->priority), BUFFER(beaten)));
        TRY(LAUNCH(program, "settle", rows, INT(rows), INT(round), STRONG(split), BUFFER(beaten),
                   BUFFER(split->priority), BUFFER(round_is_read(round) ? last_open : NULL)));
        TRY(rounds_have_ended(last_open, round, &has_ended));
    }
    TRY(LAUNCH(program, "mark_coarse", rows, INT(rows), BUFFER(split->priority), BUFFER(split->number)));
    TRY(scan_in_place(split->number, rows, &coarse));
    split->coarse_rows = (int32_t)coarse.sum;
done:
    buffer_release(beaten);
    buffer_release(last_open);
    return status;
}

static clspai_status interpolate(struct split *split, struct unknowns *unknowns, struct device_csr *p)
{
    struct program *program = split->program;
    struct truncation kept = unknowns->is_definite ? of_definite : of_others;
    struct buffer *reach = NULL, *column = NULL, *value = NULL, *component = NULL;
    int32_t rows = split->rows;
    clspai_status status;

    TRY(create_for_rows(split, 4 * sizeof(int32_t), &reach));
    TRY(create_for_rows(split, MOST_INTERPOLATED * sizeof(int32_t), &column));
    TRY(create_for_rows(split, MOST_INTERPOLATED * scalar_size(program->scalar), &value));
    if (unknowns->component)
        TRY(buffer_create(program->device, (size_t)split->coarse_rows, &component));
    TRY(device_csr_begin(program->device, rows, split->coarse_rows, program->scalar, p));
    TRY(LAUNCH(program, "put_coarse_first", rows, INT(rows), BUFFER(split->number), STRONG(split),
               BUFFER(split->strong.value), BUFFER(reach)));
    TRY(LAUNCH(program, "interpolate", rows, INT(rows), INT(kept.most), REAL(kept.from), BUFFER(split->number),
               BUFFER(split->strong_end), BUFFER(split->strong.column), BUFFER(split->strong.value), BUFFER(reach),
               BUFFER(split->excess), BUFFER(p->start), BUFFER(column), BUFFER(value)));
    device_csr_free(&split->strong);
    TRY(device_csr_allot(p, true, NULL));
    TRY(LAUNCH(program, "compact_rows", rows, INT(rows), BUFFER(column), BUFFER(value), MATRIX(p),
               BUFFER(split->number), BUFFER(unknowns->component), BUFFER(component)));
    buffer_release(unknowns->component);
    unknowns->component = buffer_retain(component);
done:
    buffer_release(reach);
    buffer_release(column);
    buffer_release(value);
    buffer_release(component);
    return status;
}

clspai_status coarsen_by_split(const struct device_csr *a, const struct roles *roles, struct unknowns *unknowns,
                               struct device_csr *out)
{
    struct device *device = a->start->device;
    struct split split = {.rows = a->rows};
    struct device_csr p = {0};
    clspai_status status;

    TRY(program_find(device, "multilevel/split.cl", scalar_of(scalar_is_complex(a->scalar), true), &split.program,
                     NO_DEFINES));
    if (unknowns->block > 1 && !unknowns->component) {
        TRY(create_for_rows(&split, 1, &unknowns->component));
        TRY(LAUNCH(split.program, "number_components", a->rows, INT(a->rows), INT(unknowns->block),
                   BUFFER(unknowns->component)));
    }
    TRY(find_strong(&split, a, roles, unknowns));
    TRY(choose_coarse(&split, roles));
    if (split.coarse_rows > 0)
        TRY(interpolate(&split, unknowns, &p));
    *out = device_csr_share(&p);
done:
    device_csr_free(&p);
    device_csr_free(&split.strong);
    buffer_release(split.strong_end);
    buffer_release(split.excess);
    buffer_release(split.priority);
    buffer_release(split.number);
    return status;
}
