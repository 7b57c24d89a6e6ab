#include "inputs.h"
#include "plot/plot.h"
#include "report/text.h"

static clspai_status info(struct run *run)
{
    clspai_matrix *a = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    TRY(inputs_read_matrix(run, &a));
    TRY(run_keep(run, clspai_matrix_describe(run->context, a, &report), &report));
    if (result_has(&run->result, "parts"))
        TRY(complain(run, CLSPAI_ERROR_UNSUITABLE,
                     "%s holds a preconditioner of %.0f matrices; unzip it, and name one of them", run->operands[0],
                     result_number(&run->result, "parts")));
    if (result_has(&run->result, "triangular") && !result_has(&run->result, "settings"))
        run_print_notice(NULL, "the matrix is triangular; if it is half of a symmetric one, add --symmetric");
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
    .takes = "plot matrix",
    .ignores = "device",
    .execute = info,
    .print = text_matrix,
};
