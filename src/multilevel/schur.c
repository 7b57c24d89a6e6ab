#include "multilevel/schur.h"

#include "base/memory.h"
#include "base/report.h"
#include "linalg/scan.h"
#include "multilevel/block_triangle.h"
#include "multilevel/hierarchy.h"
#include "multilevel/rows.h"

enum { MOST_COMPLEMENT_FILL = 16, FREE_ENTRIES = 1 << 20 };

/* Where K is stiff, as in Stokes flow, the Schur complement is well conditioned, and S only gives it its scale. Where K
 * has more excess than this, as in Darcy flow, S is close to it, and needs a hierarchy of its own. */
static const double excess_of_mass = 0.1;

static clspai_status find_program(const struct device_csr *a, struct program **out)
{
    return program_find(a->start->device, "multilevel/saddle.cl", a->scalar, out, NO_DEFINES);
}

clspai_status schur_find_leading(const struct device_csr *a, struct leading_rows *out)
{
    struct buffer *marks[2] = {NULL, NULL};
    struct scan_totals totals[2];
    struct program *program;
    int prevailing;
    clspai_status status;

    TRY(find_program(a, &program));
    for (int k = 0; k < 2; k++) {
        TRY(buffer_create(program->device, ((size_t)a->rows + 1) * sizeof(int32_t), &marks[k]));
        TRY(LAUNCH(program, "mark_sign", a->rows, INT(a->rows), INT(k ? -1 : 1), MATRIX(a), BUFFER(marks[k])));
        TRY(scan_in_place(marks[k], a->rows, &totals[k]));
    }
    prevailing = totals[1].sum > totals[0].sum;
    *out = (struct leading_rows){buffer_retain(marks[prevailing]), (int32_t)totals[prevailing].sum};
done:
    buffer_release(marks[0]);
    buffer_release(marks[1]);
    return status;
}

int32_t schur_most_couplings(int32_t rows, int32_t entries)
{
    return (int32_t)MIN(MAX(1024, 5LL * entries / rows), INT32_MAX);
}

static clspai_status make_selection(struct schur *schur, enum block block, const struct device_csr *a, int32_t count)
{
    struct device *device = schur->base.device;
    struct device_csr *place = &schur->place[block];
    struct program *program;
    clspai_status status;

    TRY(find_program(a, &program));
    TRY(device_csr_create(device, a->rows, count, count, a->scalar, place));
    TRY(LAUNCH(program, "select_columns", (int64_t)a->rows + 1, INT(a->rows), INT(block == LEADING),
               BUFFER(schur->number), MATRIX(place)));
    TRY(device_csr_transpose(place, &schur->select[block]));
done:
    return status;
}

/* K and S, and U in its place. */
static clspai_status form_blocks(struct schur *schur, const struct device_csr *a, struct device_csr blocks[BLOCKS])
{
    int32_t most = (int32_t)MIN(MOST_COMPLEMENT_FILL * (int64_t)a->entries + FREE_ENTRIES, INT32_MAX);
    struct workspace workspace = {.limit = schur->base.options.memory};
    struct device_csr rows = {0}, z = {0};
    struct program *program;
    clspai_status status;

#define MULTIPLY(left, right, out)                                                                                     \
    spgemm_once((struct factors){.a = (left), .b = (right)}, a->scalar, most, &workspace, out)
    device_csr_free(&schur->coupling);
    TRY(MULTIPLY(&schur->select[LEADING], a, &rows));
    TRY(MULTIPLY(&rows, &schur->place[LEADING], &blocks[LEADING]));
    TRY(MULTIPLY(&rows, &schur->place[CONSTRAINED], &schur->coupling));
    device_csr_free(&rows);
    TRY(find_program(a, &program));
    TRY(device_csr_begin(program->device, a->rows, schur->coupling.cols, a->scalar, &z));
    for (int run = 0; run < 2; run++) {
        if (run == 1)
            TRY(device_csr_allot(&z, true, NULL));
        TRY(LAUNCH(program, "eliminate", a->rows, INT(a->rows), INT(schur_most_couplings(a->rows, a->entries)),
                   BUFFER(schur->number), MATRIX(a), MATRIX(&z)));
    }
    TRY(MULTIPLY(&schur->select[CONSTRAINED], a, &rows));
    TRY(MULTIPLY(&rows, &z, &blocks[CONSTRAINED]));
#undef MULTIPLY
done:
    device_csr_free(&rows);
    device_csr_free(&z);
    workspace_free(&workspace);
    return status;
}

static void add_up(struct schur *schur, double began)
{
    struct preconditioner *base = &schur->base;

    base->options = schur->inverses[LEADING]->options;
    preconditioner_count_nothing(base);
    base->bytes = device_csr_bytes(&schur->coupling);
    for (int block = 0; block < BLOCKS; block++) {
        preconditioner_count_part(base, schur->inverses[block]);
        base->bytes += device_csr_bytes(&schur->place[block]) + device_csr_bytes(&schur->select[block]);
    }
    base->setup_seconds = device_clock(base->device) - began;
}

static clspai_status refresh(struct preconditioner *self, const struct device_csr *a)
{
    struct schur *schur = (struct schur *)self;
    struct device_csr blocks[BLOCKS] = {{0}};
    double began = device_clock(self->device);
    clspai_status status;

    TRY(form_blocks(schur, a, blocks));
    for (int block = 0; block < BLOCKS; block++)
        TRY(schur->inverses[block]->kind->refresh(schur->inverses[block], &blocks[block]));
    add_up(schur, began);
done:
    device_csr_free(&blocks[LEADING]);
    device_csr_free(&blocks[CONSTRAINED]);
    return status;
}

static clspai_status make_operator(struct preconditioner *self, struct application use, struct linop **out)
{
    return block_triangle_create((struct schur *)self, use, out);
}

static void describe(const struct preconditioner *self, clspai_report *report)
{
    const struct schur *schur = (const struct schur *)self;

    report_integer(report, schur->coupling.cols, "constraints");
    schur->inverses[LEADING]->kind->describe(schur->inverses[LEADING], report);
}

static void release(struct preconditioner *self)
{
    struct schur *schur = (struct schur *)self;

    buffer_release(schur->number);
    device_csr_free(&schur->coupling);
    for (int block = 0; block < BLOCKS; block++) {
        device_csr_free(&schur->place[block]);
        device_csr_free(&schur->select[block]);
        preconditioner_destroy(schur->inverses[block]);
    }
}

static const struct preconditioner_kind kind = {make_operator, refresh, describe, release};

void schur_adopt(struct schur *schur)
{
    schur->base.kind = &kind;
    if (schur->inverses[LEADING] && schur->inverses[CONSTRAINED])
        add_up(schur, device_clock(schur->base.device));
}

struct schur *schur_of(struct preconditioner *preconditioner)
{
    return preconditioner->kind == &kind ? (struct schur *)preconditioner : NULL;
}

static clspai_status invert_complement(struct schur *schur, const struct device_csr *complement,
                                       const struct traits *of_leading)
{
    const struct options *given = &schur->base.options;
    struct options options = {
        .precision = given->precision, .apply_precision = given->apply_precision, .memory = given->memory};
    struct subject subject = {.a = complement};
    struct inverse *diagonal;
    clspai_status status;

    options.method = !of_leading->is_smooth && of_leading->excess > excess_of_mass ? METHOD_MULTILEVEL : METHOD_JACOBI;
    if (options.method == METHOD_MULTILEVEL) {
        TRY(hierarchy_build(&subject, &options, &schur->inverses[CONSTRAINED]));
    } else {
        TRY(inverse_build(&subject, &options, &diagonal));
        schur->inverses[CONSTRAINED] = &diagonal->base;
    }
done:
    return status;
}

static clspai_status build(const struct subject *subject, const struct options *options, struct preconditioner **out)
{
    const struct device_csr *a = subject->a;
    struct device *device = a->start->device;
    struct device_csr blocks[BLOCKS] = {{0}};
    double began = device_clock(device);
    struct schur *schur = NULL;
    struct leading_rows leading;
    struct traits traits;
    clspai_status status;

    TRY(allocate(device->log, &schur, 1));
    schur->base = (struct preconditioner){&kind, device, *options, a->rows, .scalar = a->scalar};
    buffers_expect(device, EXPECTED_MEMORY * device_csr_bytes(a));
    if (subject->leading)
        leading = (struct leading_rows){buffer_retain(subject->leading->number), subject->leading->count};
    else
        TRY(schur_find_leading(a, &leading));
    schur->number = leading.number;
    if (leading.count == 0 || leading.count == a->rows)
        FAIL(device->log, CLSPAI_ERROR_UNSUITABLE,
             "schur needs a saddle point, in which some rows have a diagonal that is zero or of the other sign, but %s",
             leading.count ? "no row has; use --method multilevel" : "the whole diagonal is zero; use --method auto");
    TRY(make_selection(schur, LEADING, a, leading.count));
    TRY(make_selection(schur, CONSTRAINED, a, a->rows - leading.count));
    TRY(form_blocks(schur, a, blocks));
    TRY(traits_sample(&blocks[LEADING], &traits));
    TRY(invert_complement(schur, &blocks[CONSTRAINED], &traits));
    device_csr_free(&blocks[CONSTRAINED]);
    TRY(hierarchy_build(&(struct subject){.a = &blocks[LEADING], .traits = &traits}, options,
                        &schur->inverses[LEADING]));
    add_up(schur, began);
    *out = &schur->base;
    schur = NULL;
done:
    device_csr_free(&blocks[LEADING]);
    device_csr_free(&blocks[CONSTRAINED]);
    preconditioner_destroy((struct preconditioner *)schur);
    return status;
}

clspai_status schur_build(const struct subject *subject, const struct options *options, struct preconditioner **out)
{
    clspai_status status;

    TRY_NARROWING(subject->a->start->device, build(subject, options, out));
done:
    return status;
}
