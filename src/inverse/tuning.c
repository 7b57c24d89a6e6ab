#include "inverse/tuning.h"

#include "base/scalar.h"

/* A GPU counts as TENSOR for spai in real double precision, if it has those instructions. */
enum { GPU = 1, TENSOR = 2, CPU = 4 };
enum { FOR_SPAI = 1 << METHOD_SPAI, FOR_ISAI = 1 << METHOD_ISAI, FOR_FSAI = 1 << METHOD_FSAI, FOR_ALL = 7 };

/* A shape is used where its array takes at most this many 32-bit registers of a work-item. */
enum { MOST_REGISTERS = 168 };

/* The longest rows of A that spai on a GPU reads with one work-item in scratch, and with a team in registers. */
enum { ITEM_REACH = 64, TEAM_REACH = 8 * DENSE_ROW };
enum { SERIAL_ORDER = 136, SERIAL_ROWS = 32 };

/* spai prefers QR to scratch_gram.cl for rows up to the first of these lengths, and must use it past the second. */
enum { SHORT_FOR_GRAM = 64, LONGEST_GRAM = 512 };

struct shape {
    int devices, methods;
    enum tier tier;
    int order;
    int side, warps; /* of team.cl, and of tensor.cl */
};

/* For each kind of device, by tier and then by order. */
static const struct shape shapes[] = {
    {GPU, FOR_FSAI, TIER_ITEM, 4, .side = 1},                     /* half of a 7-point stencil */
    {GPU | TENSOR, FOR_SPAI | FOR_ISAI, TIER_ITEM, 6, .side = 1}, /* a row more than M has entries, except in fsai */
    {GPU | TENSOR | CPU, FOR_ALL, TIER_ITEM, 8, .side = 1},
    {GPU | TENSOR, FOR_SPAI | FOR_ISAI, TIER_TEAM, 12, .side = 2},
    {GPU, FOR_FSAI, TIER_TEAM, 14, .side = 2},
    {GPU, FOR_FSAI, TIER_TEAM, 16, .side = 2}, /* the default length of an adaptive row */
    {GPU, FOR_ALL, TIER_TEAM, 20, .side = 4},
    {GPU, FOR_ALL, TIER_TEAM, 28, .side = 4},
    {GPU, FOR_ALL, TIER_TEAM, 36, .side = 4},
    {GPU, FOR_SPAI, TIER_TEAM, 44, .side = 4},
    {GPU, FOR_ISAI | FOR_FSAI, TIER_TEAM, 48, .side = 8},
    {GPU, FOR_ALL, TIER_TEAM, 64, .side = 8},
    {GPU, FOR_ALL, TIER_TEAM, 88, .side = 8},
    {GPU, FOR_ALL, TIER_TEAM, 96, .side = 16},
    {GPU, FOR_ALL, TIER_TEAM, 128, .side = 16},
    {TENSOR, FOR_SPAI, TIER_TEAM, 16, .warps = 1},
    {TENSOR, FOR_SPAI, TIER_TEAM, 24, .warps = 1},
    {TENSOR, FOR_SPAI, TIER_TEAM, 32, .warps = 1},
    {TENSOR, FOR_SPAI, TIER_TEAM, 40, .warps = 1},
    {TENSOR, FOR_SPAI, TIER_TEAM, 48, .warps = 1},
    {TENSOR, FOR_SPAI, TIER_TEAM, 64, .warps = 1},
    {TENSOR, FOR_SPAI, TIER_TEAM, 96, .warps = 2},
    {TENSOR, FOR_SPAI, TIER_TEAM, 128, .warps = 4},
    {CPU, FOR_ALL, TIER_TEAM, SERIAL_ORDER, .side = 1},
};

/* Slices are sized for the longest row of their class, so the classes double. */
static const struct scratch_shape {
    int32_t entries;
    int lanes;
} scratch_shapes[] = {
    {8, 1},      {16, 1},         {32, 32}, {SHORT_FOR_GRAM, 32}, {128, 256}, {256, 256}, {LONGEST_GRAM, 256},
    {1024, 256}, {INT32_MAX, 256}};

static int kind_of(const struct device *device, enum method method, clspai_scalar scalar)
{
    if (device->serial)
        return CPU;
    return device->info.has_tensor && device->group >= 32 && method == METHOD_SPAI && scalar == CLSPAI_DOUBLE ? TENSOR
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
           (shape->side == 1 || method == METHOD_SPAI || team_bytes <= device->info.local_memory);
}

/* A team may be larger than device->group, which follows the kernels that use most registers; one that then cannot be
 * launched passes its rows on. */
static bool fits(const struct device *device, const struct shape *shape, enum method method, clspai_scalar scalar)
{
    return shape->devices & kind_of(device, method, scalar) && shape->methods & 1 << method &&
           (size_t)lanes_of(shape) <= MIN(device->info.max_group, device->info.max_items[0]) &&
           (device->serial || shape->warps || has_room(device, shape, method, scalar));
}

static struct size_class fast_class(const struct device *device, const struct shape *shape, enum method method)
{
    struct size_class size_class = {.tier = shape->tier,
                                    .entries = shape->order - (method != METHOD_FSAI),
                                    .reach = DENSE_ROW,
                                    .order = shape->order,
                                    .side = shape->side,
                                    .rows_a_team = 1,
                                    .lanes = lanes_of(shape)};

    if (device->serial) {
        /* One program serves both tiers: unrolling the item kernel takes a CPU's compiler longer than it saves. */
        size_class.file = "inverse/fit/serial.cl";
        size_class.order = SERIAL_ORDER;
        size_class.rows_a_team = SERIAL_ROWS;
        size_class.threads = 1;
    } else if (shape->tier == TIER_ITEM) {
        size_class.file = "inverse/fit/item.cl";
        size_class.threads = MIN(128, device->group);
        size_class.reach = method == METHOD_SPAI ? size_class.entries : DENSE_ROW;
    } else if (shape->warps) {
        size_class.file = "inverse/fit/tensor.cl";
        size_class.reach = TEAM_REACH;
        size_class.threads = size_class.lanes;
    } else {
        size_class.file = "inverse/fit/team.cl";
        size_class.reach = method == METHOD_SPAI ? TEAM_REACH : DENSE_ROW;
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

    return (struct size_class){.tier = TIER_SCRATCH,
                               .file = is_gram                 ? "inverse/fit/scratch_gram.cl"
                                       : method == METHOD_FSAI ? "inverse/fit/scratch_cholesky.cl"
                                                               : "inverse/fit/scratch_qr.cl",
                               .is_gram = is_gram,
                               .entries = shape->entries,
                               .reach = is_narrow ? ITEM_REACH : INT32_MAX,
                               .lanes = lanes,
                               .threads = lanes > 1 || device->serial ? lanes : MIN(32, device->group)};
}

enum trial tuning_after_fast(enum method method, const struct options *options)
{
    return method == METHOD_SPAI && options->kernel != KERNEL_SCRATCH ? TRIAL_GRAM : TRIAL_LAST;
}

int32_t tuning_gram_entries(int32_t entries, int32_t longest_in_a)
{
    return entries > SHORT_FOR_GRAM || longest_in_a > DENSE_ROW ? MIN(entries, LONGEST_GRAM) : 0;
}

int tuning_classes(const struct device *device, enum method method, clspai_scalar scalar, enum trial trial,
                   struct size_class classes[MOST_CLASSES])
{
    bool offers_gram = method == METHOD_SPAI && trial <= TRIAL_GRAM;
    int count = 0;

    for (int k = 0; k < COUNT(shapes) && trial == TRIAL_FAST; k++)
        if (fits(device, &shapes[k], method, scalar))
            classes[count++] = fast_class(device, &shapes[k], method);
    for (int k = 0; offers_gram && scratch_shapes[k].entries <= SHORT_FOR_GRAM; k++) {
        classes[count] = scratch_class(device, &scratch_shapes[k], method, false);
        classes[count].reach = MIN(classes[count].reach, DENSE_ROW);
        count++;
    }
    for (int k = 0; k < COUNT(scratch_shapes); k++)
        classes[count++] =
            scratch_class(device, &scratch_shapes[k], method, offers_gram && scratch_shapes[k].entries <= LONGEST_GRAM);
    return count;
}

int64_t tuning_scratch_rows(const struct device *device, const struct size_class *size_class)
{
    /* With a work-item a row, few enough that their slices stay in the cache. */
    return (int64_t)device->info.compute_units * (size_class->lanes > 1 ? 4096 / size_class->lanes : 192);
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
