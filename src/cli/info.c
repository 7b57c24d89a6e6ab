#include "command.h"
#include "plot/plot.h"
#include "report/text.h"

static clspai_status info(struct run *run)
{
    clspai_matrix *a = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    TRY(clspai_matrix_read(run->context, run->operands[0], &a));
    TRY(run_keep(run, clspai_matrix_describe(run->context, a, &report), &report));
    TRY(plot_matrices(run, a, NULL));
done:
    clspai_matrix_destroy(a);
    return status;
}

const struct command info_command = {
    .name = "info",
    .operands = "MATRIX",
    .summary = "describe a matrix",
    .details = "Prints the size, the entries (after symmetric expansion and summing duplicates), the symmetry and\n"
               "the norm. Needs no device.\n",
    .least_operands = 1,
    .most_operands = 1,
    .takes = "plot",
    .ignores = "device",
    .execute = info,
    .print = text_matrix,
};
