#include "inverse/preconditioner.h"

#include "base/memory.h"
#include "base/report.h"

#include <inttypes.h>

void preconditioner_count_nothing(struct preconditioner *whole)
{
    whole->rows = (struct row_counts){0};
    whole->entries = 0;
    whole->bytes = whole->workspace_bytes = 0;
}

/* A part's zero rows do not make the whole singular. */
void preconditioner_count_part(struct preconditioner *whole, const struct preconditioner *part)
{
    for (int tier = 0; tier < TIER_COUNT; tier++)
        whole->rows.by_tier[tier] += part->rows.by_tier[tier];
    whole->rows.capped += part->rows.capped;
    whole->rows.fallback += part->rows.fallback;
    whole->rows.unconverged += part->rows.unconverged;
    whole->rows.bounded += part->rows.bounded;
    whole->entries += part->entries;
    whole->bytes += part->bytes;
    whole->workspace_bytes = MAX(whole->workspace_bytes, part->workspace_bytes);
}

void preconditioner_warn(const struct preconditioner *preconditioner)
{
    const struct row_counts *rows = &preconditioner->rows;
    const char *line = preconditioner->options.side == SIDE_RIGHT ? "column" : "row";
    const char *across = preconditioner->options.side == SIDE_RIGHT ? "row" : "column";
    int64_t zero = rows->zero > 0 ? rows->zero : rows->unused;

    if (rows->capped > 0)
        log_notice(preconditioner->device->log,
                   "%" PRId64
                   " %s%s of M had more than %lld %s and kept only the largest; --max-entries raises that cap",
                   rows->capped, line, rows->capped > 1 ? "s" : "",
                   COUNTED(preconditioner->options.max_entries, "entry", "entries"));
    if (zero > 0)
        log_notice(preconditioner->device->log,
                   "%" PRId64 " %s%s of M came out zero, which makes M singular and useless in a solver; %s", zero,
                   rows->zero > 0 ? line : across, zero > 1 ? "s" : "",
                   preconditioner->is_chosen ? "A may be singular too" : "try --method auto");
}

void preconditioner_describe(const struct preconditioner *preconditioner, const struct device_csr *a,
                             clspai_report *report)
{
    static const char *const tiers[TIER_COUNT] = {"item", "team", "scratch"};
    const struct row_counts *rows = &preconditioner->rows;

    report_text(report, preconditioner->device->info.name, "device");
    options_report(&preconditioner->options, report);
    preconditioner->kind->describe(preconditioner, report);
    report_integer(report, preconditioner->order, "rows");
    report_integer(report, preconditioner->entries, "entries");
    if (a && a->entries > 0)
        report_real(report, (double)preconditioner->entries / a->entries, "fill");
    for (int tier = 0; tier < TIER_COUNT; tier++)
        report_integer(report, rows->by_tier[tier], "rows_by_kernel.%s", tiers[tier]);
    report_integer(report, rows->capped, "rows_capped");
    report_integer(report, rows->fallback, "rows_fallback");
    report_integer(report, rows->zero, "rows_zero");
    report_integer(report, rows->unused, "columns_zero");
    report_integer(report, rows->unconverged, "rows_unconverged");
    report_integer(report, rows->bounded, "rows_bounded");
    if (a && a->entries > 0)
        report_integer(report, (int64_t)device_csr_bytes(a), "memory.matrix");
    report_integer(report, (int64_t)preconditioner->bytes, "memory.preconditioner");
    report_integer(report, (int64_t)preconditioner->workspace_bytes, "memory.workspace");
    report_real(report, preconditioner->setup_seconds, "seconds.setup");
}

void preconditioner_destroy(struct preconditioner *preconditioner)
{
    if (preconditioner)
        preconditioner->kind->release(preconditioner);
    free(preconditioner);
}
