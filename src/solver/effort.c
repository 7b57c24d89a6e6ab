#include "solver/effort.h"

#include "base/scalar.h"

#include <math.h>

enum { LONGEST_RESTART = 2000 };

static const double per_compute_unit = 35e9, per_entry_multiplied = 1.5;

static double per_operation(const struct system *system)
{
    return scalar_is_complex(system->given.scalar) ? 2.5 : 1;
}

/* A large system is allowed ten full runs of BiCGSTAB with an M like A, however long that takes. */
double effort_allowed(const struct system *system, const struct options *options)
{
    struct options bicgstab = {.solver = SOLVER_BICGSTAB};

    return fmax(per_compute_unit * system->device->info.compute_units,
                10.0 * options->max_iters * effort_to_iterate(system, &bicgstab, system->given.a->entries));
}

/* A row of k entries takes about k^2 steps, and each of spai's reads a row of A. Its dense algebra, which is cubic but
 * quick, shows only in long rows. */
double effort_to_build(const struct system *system, const struct options *options, double entries)
{
    double mean_row = (double)system->given.a->entries / system->rows;
    double length = options->adaptive ? options->max_entries : entries / system->rows;

    return per_operation(system) * entries * length *
           (30 + length / 4 + (options->method == METHOD_SPAI ? 11 * mean_row : 0));
}

double effort_to_iterate(const struct system *system, const struct options *options, double entries)
{
    double products = per_entry_multiplied * (system->given.a->entries + entries + 4.0 * system->rows);

    return per_operation(system) *
           (options->solver == SOLVER_GMRES ? products + (double)options->restart * system->rows : 2 * products);
}

int effort_longest_restart(const struct system *system, const struct options *options, double effort)
{
    const struct device_info *info = &system->device->info;
    double affordable = effort / (per_operation(system) * options->max_iters * system->rows);
    double fitting = (double)MIN(info->global_memory / 8, info->largest_buffer / 2) / (double)system->vector_bytes;
    int useful = MIN(LONGEST_RESTART, MIN(options->max_iters, system->rows));

    return (int)fmax(options->restart, fmin(useful, fmin(affordable, fitting)));
}
