#include "inverse/tuning.h"

#include "base/scalar.h"

#include "inverse/fit/serial_sizes.cl"

/* A GPU counts as TENSOR for spai and fsai in real double precision, if it has those instructions. */
enum { GPU = 1, TENSOR = 2, CPU = 4 };
enum { FOR_SPAI = 1 << METHOD_SPAI, FOR_ISAI = 1 << METHOD_ISAI, FOR_FSAI = 1 << METHOD_FSAI, FOR_ALL = 7 };

/* A shape is used where its array takes at most this many 32-bit registers of a work-item. */
enum { MOST_REGISTERS = 168 };

/* The longest rows of A that spai on a GPU reads with one work-item in scratch. */
enum { ITEM_REACH = 64 };
enum { SERIAL_ORDER = 136, SERIAL_ROWS = 32 };

/* spai prefers scratch_gram.cl to QR for rows between the first two of these lengths. Up to the third, it takes that
 * kernel for all the rows that meet a dense row of A. A longer row would not end within one launch. */
enum { SHORT_FOR_GRAM = 64, LONG_FOR_GRAM = 512, LONGEST_GRAM = 2048 };

struct shape {
    int devices, methods;
    enum tier tier;
    int order;
    int side, warps; /* of team.cl, and of the tensor kernels */
    bool looks_up;
};

/* For each kind of device, by tier and then by order; those that look entries up come last. */
static const struct shape shapes[] = {
    {GPU | TENSOR, FOR_FSAI, TIER_ITEM, 4, .side = 1},            /* half of a 7-point stencil */
    {GPU | TENSOR, FOR_SPAI | FOR_ISAI, TIER_ITEM, 6, .side = 1}, /* a row more than M has entries, except in fsai */
    {GPU | TENSOR | CPU, FOR_ALL, TIER_ITEM, 8, .side = 1},
    {GPU | TENSOR, FOR_SPAI | FOR_ISAI, TIER_TEAM, 12, .side = 2},
    {GPU | TENSOR, FOR_FSAI, TIER_TEAM, 14, .side = 2},
    {GPU | TENSOR, FOR_FSAI, TIER_TEAM, 16, .side = 2}, /* the default length of an adaptive row */
    {GPU, FOR_ALL, TIER_TEAM, 20, .side = 4},
    {GPU, FOR_ALL, TIER_TEAM, 28, .side = 4},
    {GPU, FOR_SPAI | FOR_ISAI, TIER_TEAM, 36, .side = 4},
    {GPU, FOR_FSAI, TIER_TEAM, 40, .side = 8},
    {GPU, FOR_SPAI, TIER_TEAM, 44, .side = 4},
    {GPU, FOR_ISAI | FOR_FSAI, TIER_TEAM, 48, .side = 8},
    {GPU, FOR_ISAI | FOR_FSAI, TIER_TEAM, 56, .side = 8},
    {GPU, FOR_ALL, TIER_TEAM, 64, .side = 8},
    {GPU, FOR_ALL, TIER_TEAM, 88, .side = 8},
    {GPU, FOR_ALL, TIER_TEAM, 96, .side = 16},
    {GPU, FOR_ALL, TIER_TEAM, 128, .side = 16},
    {TENSOR, FOR_SPAI, TIER_TEAM, 16, .warps = 1},
    {TENSOR, FOR_SPAI | FOR_FSAI, TIER_TEAM, 24, .warps = 1},
    {TENSOR, FOR_SPAI | FOR_FSAI, TIER_TEAM, 32, .warps = 1},
    {TENSOR, FOR_SPAI | FOR_FSAI, TIER_TEAM, 40, .warps = 1},
    {TENSOR, FOR_SPAI | FOR_FSAI, TIER_TEAM, 48, .warps = 1},
    {TENSOR, FOR_FSAI, TIER_TEAM, 56, .warps = 1},
    {TENSOR, FOR_SPAI | FOR_FSAI, TIER_TEAM, 64, .warps = 1},
    {TENSOR, FOR_SPAI | FOR_FSAI, TIER_TEAM, 72, .warps = 2}, /* adaptive rows of 64 entries */
    {TENSOR, FOR_SPAI | FOR_FSAI, TIER_TEAM, 88, .warps = 2}, /* 27 nodes of three unknowns */
    {TENSOR, FOR_SPAI | FOR_FSAI, TIER_TEAM, 96, .warps = 2},
    {TENSOR, FOR_SPAI, TIER_TEAM, 128, .warps = 4},
    {TENSOR, FOR_FSAI, TIER_TEAM, 128, .side = 16}, /* its triangle would not fit local memory */
    {CPU, FOR_ALL, TIER_TEAM, SERIAL_ORDER, .side = 1},
    {GPU | TENSOR, FOR_ALL, TIER_TEAM, 12, .side = 2, .looks_up = true},
    {GPU | TENSOR, FOR_ALL, TIER_TEAM, 24, .side = 4, .looks_up = true},
    {GPU | TENSOR, FOR_ALL, TIER_TEAM, 48, .side = 8, .looks_up = true},
    {GPU | TENSOR, FOR_ALL, TIER_TEAM, 128, .side = 16, .looks_up = true},
    {CPU, FOR_ALL, TIER_TEAM, SERIAL_ORDER, .side = 1, .looks_up = true},
};

/* Slices are sized for the longest row of their class, so the classes double. */
static const struct scratch_shape {
    int32_t entries;
    int lanes;
} scratch_shapes[] = {{MOST_ROTATED, 1},    {16, 1},     {32, 32},
                      {SHORT_FOR_GRAM, 32}, {128, 256},  {256, 256},
                      {LONG_FOR_GRAM, 256}, {1024, 256}, {LONGEST_GRAM, 256},
                      {INT32_MAX, 256}};

static int kind_of(const struct device *device, enum method method, clspai_scalar scalar)
{
    if (device->serial)
        return CPU;
    return device->info.has_tensor && device->group >= 32 && method != METHOD_ISAI && scalar == CLSPAI_DOUBLE ? TENSOR
                                                                                                              : GPU;
}

static int lanes_of(const struct shape *shape)
{
    return shape->warps ? 32 * shape->warps : shape->side * shape->side;
}

/* Whether the array of item.cl or team.cl has room in a GPU's registers and local memory. */
static bool has_room(const struct device *device, const struct shape *shape, enum method method, clspai_scalar scalar)
{
    int words = (int)scalar_size(scalar) / 4, tiles = shape->order / shape->side;
    int registers = words * (method == METHOD_ISAI ? tiles * tiles : tiles * (tiles + 1) / 2);
    /* A strip and the vectors take most of a team's local memory. */
    size_t team_bytes = (size_t)(shape->side + 6) * (size_t)(shape->order + shape->side) * scalar_size(scalar);

    if (shape->tier == TIER_ITEM && method == METHOD_SPAI)
        registers = (words + 1) * (tiles - 1) * (tiles - 1);
    return registers <= MOST_REGISTERS &&
           (shape->side == 1 || (method == METHOD_SPAI && !shape->looks_up) || team_bytes <= device->info.local_memory);
}

/* A team may be larger than device->group, which follows the kernels that use most registers; one that then cannot be
 * launched passes its rows on. */
static bool fits(const struct device *device, const struct shape *shape, enum method method, clspai_scalar scalar)
{
    return shape->devices & kind_of(device, method, scalar) && shape->methods & 1 << method &&
           (size_t)lanes_of(shape) <= MIN(device->info.max_group, device->info.max_items[0]) &&
           (device->serial || shape->warps || has_room(device, shape, method, scalar));
}

/* The longest row of A that a fast kernel reads in full. Rows far longer than the rest would hold up all beside them.
 */
static int32_t reach_in(const struct device_csr *a)
{
    return (int32_t)MIN(MAX(8 * (int64_t)a->entries / MAX(a->rows, 1), SHORT_ROW), DENSE_ROW);
}

/* The largest that local memory holds. Longer rows go to scratch. */
static int serial_order(const struct device *device, bool numbers_columns, clspai_scalar scalar)
{
    size_t order = SERIAL_ORDER;

    while (order > SERIAL_PANEL &&
           SERIAL_BYTES(order, numbers_columns, scalar_size(scalar)) > device->info.local_memory)
        order -= SERIAL_PANEL;
    return (int)order;
}

static struct size_class fast_class(const struct device_csr *a, const struct shape *shape, enum method method)
{
    const struct device *device = a->start->device;
    struct size_class size_class = {.tier = shape->tier,
                                    .entries = shape->order - (method != METHOD_FSAI),
                                    .looks_up = shape->looks_up,
                                    .reach = shape->looks_up ? INT32_MAX : reach_in(a),
                                    .order = shape->order,
                                    .side = shape->side,
                                    .rows_a_team = 1,
                                    .lanes = lanes_of(shape)};

    if (device->serial) {
        /* One program serves both tiers: unrolling the item kernel takes a CPU's compiler longer than it saves. */
        size_class.file = "inverse/fit/serial.cl";
        size_class.order = serial_order(device, method == METHOD_SPAI && !shape->looks_up, a->scalar);
        size_class.entries -= MAX(shape->order - size_class.order, 0);
        size_class.rows_a_team = SERIAL_ROWS;
        size_class.threads = 1;
    } else if (shape->tier == TIER_ITEM) {
        size_class.file = "inverse/fit/item.cl";
        size_class.threads = MIN(128, device->group);
        size_class.reach = method == METHOD_SPAI ? size_class.entries : size_class.reach;
    } else if (shape->warps) {
        size_class.file = method == METHOD_SPAI ? "inverse/fit/tensor_spai.cl" : "inverse/fit/tensor_fsai.cl";
        size_class.is_tensor = true;
        size_class.threads = size_class.lanes;
    } else {
        size_class.file = "inverse/fit/team.cl";
        size_class.threads = MAX(size_class.lanes, MIN(device->info.nvidia_generation ? 32 : 64, device->group));
    }
    return size_class;
}

/* A real CPU gets no such team even under the GPU's tuning: PoCL 3 compiles their loops of barriers slowly, and
 * wrongly. */
int tuning_lanes(const struct device *device, int wanted)
{
    return device->serial || device->info.type == CL_DEVICE_TYPE_CPU ? 1 : MIN(wanted, device->group);
}

static struct size_class scratch_class(const struct device *device, const struct scratch_shape *shape,
                                       enum method method, bool is_gram)
{
    int lanes = tuning_lanes(device, is_gram ? MAX(shape->lanes, 32) : shape->lanes);
    bool is_narrow = shape->lanes == 1 && !is_gram && !device->serial && method == METHOD_SPAI;
    bool leaves_dense = method == METHOD_SPAI && !is_gram && shape->entries <= LONGEST_GRAM;

    return (struct size_class){.tier = TIER_SCRATCH,
                               .file = is_gram                 ? "inverse/fit/scratch_gram.cl"
                                       : method == METHOD_FSAI ? "inverse/fit/scratch_cholesky.cl"
                                                               : "inverse/fit/scratch_qr.cl",
                               .is_gram = is_gram,
                               .entries = shape->entries,
                               .reach = is_narrow      ? ITEM_REACH
                                        : leaves_dense ? DENSE_ROW
                                                       : INT32_MAX,
                               .lanes = lanes,
                               .threads = lanes > 1 || device->serial ? lanes : MIN(32, device->group)};
}

enum trial tuning_after_fast(enum method method, const struct options *options)
{
    return method == METHOD_SPAI && options->kernel != KERNEL_SCRATCH ? TRIAL_GRAM : TRIAL_LAST;
}

int32_t tuning_gram_entries(enum trial trial, int32_t entries, int32_t longest_in_a)
{
    if (longest_in_a > DENSE_ROW)
        return MIN(entries, LONGEST_GRAM);
    return trial <= TRIAL_GRAM && entries > SHORT_FOR_GRAM ? MIN(entries, LONG_FOR_GRAM) : 0;
}

int tuning_classes(const struct device_csr *a, enum method method, enum trial trial,
                   struct size_class classes[MOST_CLASSES])
{
    const struct device *device = a->start->device;
    /* In scratch, QR and scratch_gram.cl take turns, each with the lengths up to its bound that it has not had yet. */
    int32_t bounds[] = {trial <= TRIAL_GRAM ? SHORT_FOR_GRAM : LONGEST_GRAM, LONG_FOR_GRAM, LONGEST_GRAM, LONGEST_GRAM,
                        INT32_MAX};
    int count = 0, next[2] = {0, 0};

    for (int k = 0; k < COUNT(shapes) && trial == TRIAL_FAST; k++)
        if (fits(device, &shapes[k], method, a->scalar))
            classes[count++] = fast_class(a, &shapes[k], method);
    for (int turn = 0; turn < COUNT(bounds); turn += method == METHOD_SPAI ? 1 : 2)
        for (int *k = &next[turn % 2]; *k < COUNT(scratch_shapes) && scratch_shapes[*k].entries <= bounds[turn]; ++*k)
            classes[count++] = scratch_class(device, &scratch_shapes[*k], method, turn % 2);
    return count;
}

int64_t tuning_scratch_rows(const struct device *device, const struct size_class *size_class)
{
    /* With a work-item a row, few enough that their slices stay in the cache; the shortest use little of theirs. */
    return (int64_t)device->info.compute_units * (size_class->lanes > 1                 ? 4096 / size_class->lanes
                                                  : size_class->entries <= MOST_ROTATED ? 768
                                                                                        : 192);
}

/* A display's watchdog ends a launch after 2 s. These keep a slow GPU well under that; a CPU has no watchdog. */

int64_t tuning_scratch_budget(const struct device *device)
{
    return device->budget ? device->budget : device->serial ? INT64_MAX : 1 << 19;
}

int64_t tuning_tasks_a_launch(const struct device *device, double work)
{
    double budget = device->budget ? (double)device->budget : device->serial ? 1e30 : 4e9; /* of a compute unit */
    double most = device->info.compute_units * MAX(1, budget / MAX(work, 1));

    return (int64_t)MIN(most, INT32_MAX);
}
