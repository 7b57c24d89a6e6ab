#include "inputs.h"
#include "plot/plot.h"
#include "progress.h"
#include "report/text.h"
#include "verdict.h"

/* Those that no flag names are NULL. */
struct inputs {
    clspai_matrix *a, *m, *b, *guess;
};

static clspai_status read_table(struct run *run, const char *flag, const clspai_matrix *a, clspai_matrix **table)
{
    const char *path = flags_given(&run->flags, flag);

    return path ? clspai_table_read(run->context, path, clspai_matrix_rows(a), table) : CLSPAI_OK;
}

/* NULL stands for ones. */
static const clspai_matrix *b_of(const struct inputs *inputs)
{
    return inputs->b ? inputs->b : clspai_matrix_rhs(inputs->a);
}

static int64_t columns_of(const struct inputs *inputs)
{
    return b_of(inputs) ? clspai_matrix_cols(b_of(inputs)) : 1;
}

static clspai_status read_inputs(struct run *run, struct inputs *inputs)
{
    const char *saved = flags_given(&run->flags, "precond");
    double start;
    clspai_status status;

    if (!saved && !flags_given(&run->flags, "method"))
        TRY(clspai_options_set(run->context, run->options, "method", "auto"));
    TRY(inputs_read_and_open_device(run, &inputs->a));
    start = run_clock();
    TRY(read_table(run, "rhs", inputs->a, &inputs->b));
    TRY(read_table(run, "x0", inputs->a, &inputs->guess));
    if (inputs->guess && clspai_matrix_cols(inputs->guess) != columns_of(inputs))
        TRY(complain(run, CLSPAI_ERROR_INPUT, "--x0 %s has %s, but b has %lld", flags_given(&run->flags, "x0"),
                     text_counted((double)clspai_matrix_cols(inputs->guess), "column", "columns").text,
                     (long long)columns_of(inputs)));
    if (saved)
        TRY(clspai_matrix_read(run->context, saved, &inputs->m));
    run_add_seconds(run, "seconds.read", start);
    TRY(run_open_device(run));
done:
    return status;
}

static clspai_scalar scalar_for(const struct inputs *inputs)
{
    const clspai_matrix *all[] = {inputs->a, inputs->m, b_of(inputs), inputs->guess};

    for (size_t k = 0; k < sizeof all / sizeof *all; k++)
        if (all[k] && clspai_matrix_is_complex(all[k]))
            return CLSPAI_COMPLEX_DOUBLE;
    return CLSPAI_DOUBLE;
}

/* The values of `table`, or without one `otherwise` in every place. The caller frees *values, even on failure. */
static clspai_status make_columns(struct run *run, const struct inputs *inputs, const clspai_matrix *table,
                                  double otherwise, double **values)
{
    size_t count = (size_t)clspai_matrix_rows(inputs->a) * (size_t)columns_of(inputs);
    size_t parts = scalar_for(inputs) == CLSPAI_DOUBLE ? 1 : 2;

    if (!(*values = g_try_malloc0_n(count + 1, parts * sizeof **values)))
        return complain(run, CLSPAI_ERROR_MEMORY, "out of memory for %lld right-hand sides",
                        (long long)columns_of(inputs));
    if (table)
        return clspai_table_export(run->context, table, scalar_for(inputs), *values);
    for (size_t i = 0; i < count; i++)
        (*values)[i * parts] = otherwise;
    return CLSPAI_OK;
}

/* Loading M is this run's set-up. */
static clspai_status add_loading_times(struct run *run, const clspai_preconditioner *saved)
{
    static const char *const names[] = {"seconds.compile", "seconds.upload", "seconds.setup", NULL};
    clspai_report *report = NULL;
    clspai_status status;

    TRY(clspai_preconditioner_describe(saved, &report));
    for (const char *const *name = names; *name; name++)
        result_set_number(&run->result, *name, CLSPAI_REAL,
                          result_number(&run->result, *name) + clspai_report_number(report, *name));
done:
    clspai_report_destroy(report);
    return status;
}

static clspai_status solve(struct run *run)
{
    const char *output = flags_given(&run->flags, "output");
    struct inputs inputs = {0};
    struct progress progress = {0};
    clspai_preconditioner *saved = NULL;
    clspai_solver *solver = NULL;
    clspai_report *report = NULL;
    double *b = NULL, *x = NULL, start;
    clspai_status status;

    TRY(read_inputs(run, &inputs));
    TRY(make_columns(run, &inputs, b_of(&inputs), 1, &b));
    TRY(make_columns(run, &inputs, inputs.guess, 0, &x));
    if (inputs.m)
        TRY(clspai_preconditioner_load(run->context, inputs.m, run->options, &saved));
    progress_start(run, &progress);
    TRY(clspai_solver_create(run->context, inputs.a, saved, run->options, &solver));
    TRY(run_keep(run, clspai_solver_solve(solver, NULL, columns_of(&inputs), scalar_for(&inputs), b, x, &report),
                 &report));
    if (saved)
        TRY(add_loading_times(run, saved));
    result_set_number(&run->result, "seconds.write", CLSPAI_REAL, 0);
    if (output) {
        start = run_clock();
        TRY(clspai_table_write(run->context, clspai_matrix_rows(inputs.a), columns_of(&inputs), scalar_for(&inputs), x,
                               output));
        run_add_seconds(run, "seconds.write", start);
    }
    TRY(progress_write_history(run, &progress));
    TRY(plot_convergence(run, &progress.curve));
    verdict_give(run);
done:
    progress_free(run, &progress);
    clspai_solver_destroy(solver);
    clspai_preconditioner_destroy(saved);
    g_free(b);
    g_free(x);
    clspai_matrix_destroy(inputs.guess);
    clspai_matrix_destroy(inputs.b);
    clspai_matrix_destroy(inputs.m);
    clspai_matrix_destroy(inputs.a);
    return status;
}

static void print_columns(FILE *out, const struct result *result)
{
    int count = 0, converged = 0;

    for (struct result column; (column = result_item(result, "columns", count)).root; count++)
        converged += result_number(&column, "converged") > 0;
    if (count > 1)
        text_line(out, "columns", "%d, of which %d converged; the lines below give the worst", count, converged);
}

static void print(FILE *out, const struct result *result)
{
    bool is_narrowed = !result_says(result, "apply_precision", result_text(result, "precision"));

    text_preconditioner(out, result);
    text_line(out, "solver", "%s%s", result_text(result, "solver"),
              is_narrowed ? ", applying a single-precision copy of M" : "");
    if (result_has(result, "flags"))
        text_line(out, "auto chose", "%s", result_text(result, "flags"));
    print_columns(out, result);
    if (!verdict_is_of_last(result))
        text_line(out, "attempts", "%.0f; M, the solver, the outcome and x are those of the best, number %.0f",
                  result_number(result, "attempts"), result_number(result, "best_attempt"));
    else if (result_number(result, "attempts") > 1)
        text_line(out, "attempts", "%.0f", result_number(result, "attempts"));
    verdict_print(out, result);
    text_group(out, "time", result, "seconds", text_seconds);
}

const struct command solve_command = {
    .name = "solve",
    .operands = "MATRIX",
    .summary = "solve A x = b on the device",
    .details =
        "Builds M and solves with CG, BiCGSTAB or GMRES; by default it chooses both. With no tolerance named,\n"
        "it checks x and refines it to --xtol; with --rtol alone, the residual decides. A solve that falls short\n"
        "exits with 1, and -o writes the best x.\n",
    .least_operands = 1,
    .most_operands = 1,
    .takes = "output rhs x0 precond history plot device matrix solver preconditioner run",
    .writes = CLSPAI_CONTENTS_VECTORS,
    .execute = solve,
    .print = print,
};
