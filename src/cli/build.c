#include "check.h"
#include "inputs.h"
#include "plot/plot.h"
#include "report/text.h"

#include <string.h>

/* The times that a build always reports after reading, in the order of the work; 0 for a step that was not needed. */
static void list_times(struct run *run)
{
    static const char *const names[] = {"seconds.compile",  "seconds.upload", "seconds.setup",
                                        "seconds.download", "seconds.write",  NULL};

    for (const char *const *name = names; *name; name++)
        result_set_number(&run->result, *name, CLSPAI_REAL, 0);
}

/* `m` is NULL if no flag needs M on the host. */
static clspai_status build_on_device(struct run *run, const clspai_matrix *a, clspai_matrix **m)
{
    clspai_preconditioner *preconditioner = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    TRY(clspai_preconditioner_create(run->context, a, run->options, &preconditioner));
    if (m)
        TRY(clspai_preconditioner_export(preconditioner, m));
    TRY(run_keep(run, clspai_preconditioner_describe(preconditioner, &report), &report));
done:
    clspai_preconditioner_destroy(preconditioner);
    return status;
}

/* A hierarchy is many matrices. */
static clspai_status validate_for_hierarchy(struct run *run)
{
    const char *method = flags_given(&run->flags, "method"), *output = flags_given(&run->flags, "output");
    const char *ending = output ? strrchr(output, '.') : NULL;

    if (!method || !g_strv_contains((const char *[]){"multilevel", "schur", NULL}, method))
        return CLSPAI_OK;
    if (output && (!ending || g_ascii_strcasecmp(ending, ".zip") != 0))
        return complain(run, CLSPAI_ERROR_ARGUMENT,
                        "--method %s saves several matrices, so -o takes a name that ends in .zip, not '%s'", method,
                        output);
    for (const char *const *flag = (const char *[]){"plot", "residual", NULL}; *flag; flag++)
        if (flags_given(&run->flags, *flag))
            return complain(run, CLSPAI_ERROR_ARGUMENT, "--%s needs M as one matrix, which --method %s does not give",
                            *flag, method);
    return CLSPAI_OK;
}

static clspai_status build(struct run *run)
{
    const char *output = flags_given(&run->flags, "output");
    bool check = flags_given(&run->flags, "check"), residual = flags_given(&run->flags, "residual");
    clspai_matrix *a = NULL, *m = NULL;
    int64_t rows;
    double start, norm;
    clspai_status status;

    TRY(check_parse_rows(run, &rows));
    TRY(validate_for_hierarchy(run));
    TRY(inputs_read_and_open_device(run, &a));
    TRY(run_open_device(run));
    list_times(run);
    TRY(build_on_device(run, a, output || check || residual || flags_given(&run->flags, "plot") ? &m : NULL));
    if (output) {
        start = run_clock();
        TRY(clspai_matrix_write(run->context, m, output));
        run_add_seconds(run, "seconds.write", start);
    }
    TRY(plot_matrices(run, a, m));
    if (check) {
        start = run_clock();
        TRY(check_matrix(run, a, m, rows));
        run_add_seconds(run, "seconds.check", start);
    } else if (residual) {
        TRY(clspai_matrix_residual(run->context, a, m, run->options, &norm));
        result_set_number(&run->result, "residual", CLSPAI_REAL, norm);
    }
done:
    clspai_matrix_destroy(m);
    clspai_matrix_destroy(a);
    return status;
}

static void print(FILE *out, const struct result *result)
{
    text_preconditioner(out, result);
    text_group(out, "time", result, "seconds", text_seconds);
    text_check(out, result);
}

const struct command build_command = {
    .name = "build",
    .operands = "MATRIX",
    .summary = "build a preconditioner M on the device",
    .details = "Builds a sparse M close to the inverse of the matrix: by default spai, from the left, on the pattern\n"
               "of A. For fsai, -o writes the factor G of M = G^H G, and for multilevel and schur a zip archive.\n",
    .least_operands = 1,
    .most_operands = 1,
    .takes = "output plot check residual device matrix preconditioner run",
    .writes = CLSPAI_CONTENTS_MATRIX,
    .execute = build,
    .print = print,
};
