#include "precond/tuning.h"

#include "base/scalar.h"

enum { GPU = 1, CPU = 2 };
enum { FOR_SPAI = 1 << METHOD_SPAI, FOR_ISAI = 1 << METHOD_ISAI, FOR_FSAI = 1 << METHOD_FSAI, FOR_ALL = 7 };

/* A shape is used where its array takes at most this many 32-bit registers of a work-item. */
enum { MOST_REGISTERS = 168 };

/* The longest rows of A that spai on a GPU reads with one work-item in scratch, and with a team in registers. */
enum { ITEM_REACH = 64, TEAM_REACH = 8 * DENSE_ROW };
enum { SERIAL_ORDER = 136, SERIAL_ROWS = 32 };

struct shape {
    int devices, methods;
    enum tier tier;
    int order, side;
};

/* By tier, then by order. */
static const struct shape shapes[] = {
    {GPU, FOR_FSAI, TIER_ITEM, 4, 1},            /* half of a 7-point stencil */
    {GPU, FOR_SPAI | FOR_ISAI, TIER_ITEM, 6, 1}, /* the array has a row more than M has entries, except in fsai */
    {GPU | CPU, FOR_ALL, TIER_ITEM, 8, 1},
    {GPU, FOR_SPAI | FOR_ISAI, TIER_TEAM, 12, 2},
    {GPU, FOR_FSAI, TIER_TEAM, 14, 2},
    {GPU, FOR_FSAI, TIER_TEAM, 16, 2}, /* the default length of an adaptive row */
    {GPU, FOR_ALL, TIER_TEAM, 20, 4},
    {GPU, FOR_ALL, TIER_TEAM, 28, 4},
    {GPU, FOR_ALL, TIER_TEAM, 36, 4},
    {GPU, FOR_SPAI, TIER_TEAM, 44, 4},
    {GPU, FOR_ISAI | FOR_FSAI, TIER_TEAM, 48, 8},
    {GPU, FOR_ALL, TIER_TEAM, 64, 8},
    {GPU, FOR_ALL, TIER_TEAM, 88, 8},
    {GPU, FOR_ALL, TIER_TEAM, 96, 16},
    {GPU, FOR_ALL, TIER_TEAM, 128, 16},
    {CPU, FOR_ALL, TIER_TEAM, SERIAL_ORDER, 1},
};

/* Slices are sized for the longest row of their class, so the classes double. */
static const struct {
    int32_t entries;
    int lanes;
} scratch_shapes[] = {{8, 1}, {16, 1}, {32, 32}, {64, 32}, {128, 256}, {256, 256}, {1024, 256}, {INT32_MAX, 256}};

static int largest_group(const struct device *device)
{
    return (int)MIN(1024, MIN(device->info.max_group, device->info.max_items[0]));
}

static bool fits(const struct device *device, const struct shape *shape, enum method method, clspai_scalar scalar)
{
    int words = (int)scalar_size(scalar) / 4, tiles = shape->order / shape->side;
    int registers = words * (method == METHOD_ISAI ? tiles * tiles : tiles * (tiles + 1) / 2);
    /* A strip and the vectors take most of a team's local memory. */
    size_t team_bytes = (size_t)(shape->side + 6) * (size_t)(shape->order + shape->side) * scalar_size(scalar);

    if (shape->tier == TIER_ITEM && method == METHOD_SPAI)
        registers = (words + 1) * (tiles - 1) * (tiles - 1);
    if (shape->side > 1 && method != METHOD_SPAI && team_bytes > device->info.local_memory)
        return false;
    return shape->devices & (device->serial ? CPU : GPU) && shape->methods & 1 << method &&
           shape->side * shape->side <= largest_group(device) && (device->serial || registers <= MOST_REGISTERS);
}

static struct size_class class_of(const struct device *device, const struct shape *shape, enum method method)
{
    struct size_class size_class = {.tier = shape->tier,
                                    .entries = shape->order - (method != METHOD_FSAI),
                                    .reach = DENSE_ROW,
                                    .order = shape->order,
                                    .side = shape->side,
                                    .rows_a_team = 1,
                                    .lanes = shape->side * shape->side};

    if (device->serial) {
        /* One program serves both tiers: unrolling the item kernel takes a CPU's compiler longer than it saves. */
        size_class.file = "fit/serial.cl";
        size_class.order = SERIAL_ORDER;
        size_class.rows_a_team = SERIAL_ROWS;
        size_class.threads = 1;
    } else if (shape->tier == TIER_ITEM) {
        size_class.file = "fit/item.cl";
        size_class.threads = MIN(128, device->group);
        size_class.reach = method == METHOD_SPAI ? size_class.entries : DENSE_ROW;
    } else {
        size_class.file = "fit/team.cl";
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

int tuning_classes(const struct device *device, enum method method, clspai_scalar scalar, bool scratch_only,
                   struct size_class classes[MOST_CLASSES])
{
    int count = 0;

    for (int k = 0; k < COUNT(shapes) && !scratch_only; k++)
        if (fits(device, &shapes[k], method, scalar))
            classes[count++] = class_of(device, &shapes[k], method);
    for (int k = 0; k < COUNT(scratch_shapes); k++) {
        int lanes = tuning_lanes(device, scratch_shapes[k].lanes);
        bool is_narrow = scratch_shapes[k].lanes == 1 && !device->serial && method == METHOD_SPAI;

        classes[count++] =
            (struct size_class){.tier = TIER_SCRATCH,
                                .file = method == METHOD_FSAI ? "fit/scratch_cholesky.cl" : "fit/scratch_qr.cl",
                                .entries = scratch_shapes[k].entries,
                                .reach = is_narrow ? ITEM_REACH : INT32_MAX,
                                .lanes = lanes,
                                .threads = lanes > 1 || device->serial ? lanes : MIN(32, device->group)};
    }
    return count;
}

/* A GPU reserves the array for every work-item that it could run. */
int tuning_bordered_order(const struct device *device)
{
    return device->serial ? 65 : 17;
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

double tuning_launch_budget(const struct device *device)
{
    return device->budget ? (double)device->budget : device->serial ? 1e30 : 4e9;
}
