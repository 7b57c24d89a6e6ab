/* Entry (i, j) is -w, with w = (0.5 + u_ij)(1 + skew) below the diagonal and (0.5 + u_ij)(1 - skew) above it, where
 * u_ij = u_ji is a hash in [0, 1). The diagonal is the sum of the row's w, plus a weight for each neighbour that lies
 * outside the grid. The order of that sum is part of the definition. */
#include "sparse/model.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>
#include <string.h>

enum { ROWS_PER_TASK = 4096, MOST_NEIGHBOURS = 125 };

static const struct kind {
    const char *name;
    int reach;        /* of the stencil along each axis */
    int distance;     /* the largest |dx| + |dy| + |dz| */
    int unknowns;     /* at each node */
    bool is_thinned;  /* neighbours beyond the six faces are kept at random */
    double boundary;  /* the weight of a neighbour outside the grid */
    double least_row; /* a lower bound on the mean length of a row, in a grid near the size limit */
} kinds[] = {
    {"grid7", 1, 1, 1, false, 1, 6.99},
    {"grid27", 1, 3, 1, false, 1, 26.87},
    {"ragged", 2, 6, 1, true, 0.16, 25.6},
    {"block81", 1, 3, 3, false, 3, 80},
};

struct neighbour {
    int dx, dy, dz;
    bool is_optional;
};

struct model {
    const struct kind *kind;
    int size;
    double skew;
    struct neighbour stencil[MOST_NEIGHBOURS];
    int neighbours;
    struct csr a;
};

/* SplitMix64 of the unordered pair. */
static inline double pair_hash(uint64_t i, uint64_t j)
{
    uint64_t mixed = (MIN(i, j) << 32 | MAX(i, j)) + 0x9e3779b97f4a7c15U;

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (double)(int64_t)((mixed ^ mixed >> 31) >> 11) * 0x1p-53;
}

/* An optional entry (i, j) is kept with probability density(i) density(j). */
static inline double density(int32_t i)
{
    return 0.1 + 0.6 * pair_hash(i, i);
}

static void lay_out_stencil(struct model *model)
{
    const struct kind *kind = model->kind;

    for (int dz = -kind->reach; dz <= kind->reach; dz++)
        for (int dy = -kind->reach; dy <= kind->reach; dy++)
            for (int dx = -kind->reach; dx <= kind->reach; dx++) {
                int distance = abs(dx) + abs(dy) + abs(dz);

                if (distance <= kind->distance)
                    model->stencil[model->neighbours++] =
                        (struct neighbour){dx, dy, dz, kind->is_thinned && distance > 1};
            }
}

/* Returns the length of row i, and fills the arrays unless they are NULL. */
static inline int32_t make_row(const struct model *model, int32_t i, int32_t *column, double *value)
{
    int size = model->size, unknowns = model->kind->unknowns, node = i / unknowns;
    int x = node % size, y = node / size % size, z = node / size / size;
    int32_t length = 0, diagonal_at = 0;
    double diagonal = 0, own_density = density(i);

    for (const struct neighbour *n = model->stencil; n < model->stencil + model->neighbours; n++) {
        int32_t first;

        if (MIN(x + n->dx, MIN(y + n->dy, z + n->dz)) < 0 || MAX(x + n->dx, MAX(y + n->dy, z + n->dz)) >= size) {
            diagonal += model->kind->boundary;
            continue;
        }
        first = (node + n->dx + size * (n->dy + size * n->dz)) * unknowns;
        for (int32_t j = first; j < first + unknowns; j++) {
            if (n->is_optional && pair_hash(i, j) >= own_density * density(j))
                continue;
            if (column) {
                double weight = (0.5 + pair_hash(i, j)) * (j < i ? 1 + model->skew : 1 - model->skew);

                column[length] = j;
                value[length] = -weight;
                if (j == i)
                    diagonal_at = length;
                else
                    diagonal += weight;
            }
            length++;
        }
    }
    if (column)
        value[diagonal_at] = diagonal;
    return length;
}

static int64_t count_rows(void *data, int64_t first, int64_t last)
{
    struct model *model = data;

    for (int64_t i = first; i < last; i++)
        model->a.start[i + 1] = make_row(model, (int32_t)i, NULL, NULL);
    return -1;
}

static int64_t fill_rows(void *data, int64_t first, int64_t last)
{
    struct model *model = data;

    for (int64_t i = first; i < last; i++)
        make_row(model, (int32_t)i, model->a.column + model->a.start[i], model->a.value + model->a.start[i]);
    return -1;
}

static clspai_status parse_name(struct log *log, const char *name, struct model *model)
{
    const char *kind = name + strlen("gen:"), *end = kind + strlen(kind), *at = kind + strcspn(kind, ":");
    size_t digits = *at ? strspn(at + 1, "0123456789") : 0;
    double size = 0;

    for (int k = 0; k < COUNT(kinds); k++)
        if (strlen(kinds[k].name) == (size_t)(at - kind) && strncmp(kinds[k].name, kind, at - kind) == 0)
            model->kind = &kinds[k];
    if (!model->kind)
        return failure(log, CLSPAI_ERROR_ARGUMENT, "%s: KIND in gen:KIND:N[:SKEW] is grid7, grid27, ragged or block81",
                       name);
    at = digits ? decimal_parse(at + 1, at + 1 + digits, &size) : NULL;
    if (!at || size < 1 || (*at && *at != ':'))
        return failure(log, CLSPAI_ERROR_ARGUMENT, "%s: N in gen:KIND:N[:SKEW] is a whole number, at least 1", name);
    if (*at && (decimal_parse(at + 1, end, &model->skew) != end || !(fabs(model->skew) <= 1e300)))
        return failure(log, CLSPAI_ERROR_ARGUMENT, "%s: SKEW in gen:KIND:N[:SKEW] is a number, such as 0.3", name);
    if (size * size * size * model->kind->unknowns * model->kind->least_row > INT32_MAX)
        return failure(log, CLSPAI_ERROR_INPUT, "%s: more than the limit of %d entries; choose a smaller N", name,
                       INT32_MAX);
    model->size = (int)size;
    return CLSPAI_OK;
}

/* Counting the rows of a large problem takes a while, and should not be spent on one that cannot fit. */
static clspai_status try_memory(struct log *log, const struct model *model)
{
    struct csr trial = {0};
    int32_t rows = model->a.rows;
    clspai_status status = csr_create(log, rows, rows, (int32_t)(rows * model->kind->least_row), false, &trial);

    csr_free(&trial);
    return status;
}

bool model_is_named(const char *source)
{
    return strncmp(source, "gen:", strlen("gen:")) == 0;
}

clspai_status model_create(struct log *log, const char *name, struct csr *out)
{
    struct model model = {0};
    struct csr *a = &model.a;
    clspai_status status;

    TRY(parse_name(log, name, &model));
    lay_out_stencil(&model);
    a->rows = a->cols = model.size * model.size * model.size * model.kind->unknowns;
    TRY(try_memory(log, &model));
    TRY(allocate(log, &a->start, (size_t)a->rows + 1));
    parallel_ranges(a->rows, ROWS_PER_TASK, count_rows, &model);
    TRY(csr_allocate_rows(log, a));
    parallel_ranges(a->rows, ROWS_PER_TASK, fill_rows, &model);
    *out = *a;
    *a = (struct csr){0};
done:
    csr_free(a);
    return status;
}
