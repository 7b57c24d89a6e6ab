#include "inputs.h"
#include "plot/plot.h"
#include "progress.h"
#include "report/text.h"

/* Those that no flag names are NULL. */
struct inputs {
    clspai_matrix *a, *m, *b, *guess;
};

static clspai_status read_vector(struct run *run, const char *flag, const clspai_matrix *a, clspai_matrix **vector)
{
    const char *path = flags_given(&run->flags, flag);
    clspai_status status;

    if (!path)
        return CLSPAI_OK;
    TRY(clspai_vector_read(run->context, path, vector));
    if (clspai_matrix_rows(*vector) != clspai_matrix_rows(a))
        TRY(complain(run, CLSPAI_ERROR_INPUT, "--%s %s has %s, but the matrix has %s", flag, path,
                     text_counted((double)clspai_matrix_rows(*vector), "value", "values").text,
                     text_rows((double)clspai_matrix_rows(a)).text));
done:
    return status;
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
    TRY(read_vector(run, "rhs", inputs->a, &inputs->b));
    TRY(read_vector(run, "x0", inputs->a, &inputs->guess));
    if (saved)
        TRY(clspai_matrix_read(run->context, saved, &inputs->m));
    run_add_seconds(run, "seconds.read", start);
    TRY(run_open_device(run));
done:
    return status;
}

static clspai_scalar scalar_for(const struct inputs *inputs)
{
    const clspai_matrix *all[] = {inputs->a, inputs->m, inputs->b, inputs->guess};

    for (size_t k = 0; k < sizeof all / sizeof *all; k++)
        if (all[k] && clspai_matrix_is_complex(all[k]))
            return CLSPAI_COMPLEX_DOUBLE;
    return CLSPAI_DOUBLE;
}

/* The values of `column`, or without one `otherwise` in every place. The caller frees *values, even on failure. */
static clspai_status make_vector(struct run *run, const struct inputs *inputs, const clspai_matrix *column,
                                 double otherwise, double **values)
{
    size_t rows = (size_t)clspai_matrix_rows(inputs->a), parts = scalar_for(inputs) == CLSPAI_DOUBLE ? 1 : 2;

    *values = g_new0(double, rows *parts);
    if (column)
        return clspai_vector_export(run->context, column, scalar_for(inputs), *values);
    for (size_t i = 0; i < rows; i++)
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

static const char *advice(const struct result *result)
{
    bool is_close = result_number(result, "relative_residual") < 1e-3;

    if (result_says(result, "precision", "single") && !result_says(result, "best_outcome", "iteration limit"))
        return "try --precision double, or a larger --rtol";
    if (result_says(result, "best_outcome", "stagnation") && is_close && !result_says(result, "solver", "gmres"))
        return "rounding may allow no less for this system, so try a larger --rtol";
    if (result_has(result, "flags"))
        return "no choice of auto did better; try a larger --max-iters, or a direct solver";
    if (result_says(result, "best_outcome", "iteration limit") && is_close)
        return "try a larger --max-iters, or a stronger M with --adaptive or --power 2";
    if (result_says(result, "solver", "cg"))
        return "try a larger --max-iters or --method fsai --adaptive; if A is not definite, --method spai --adaptive";
    if (result_says(result, "solver", "gmres"))
        return "try a larger --restart or --max-iters, or --method spai --adaptive --side right --scale match --eps "
               "0.2";
    return "try --solver gmres, a larger --max-iters, or --method spai --adaptive --side right --scale match --eps 0.2";
}

static struct figure iterations_of(const struct result *result)
{
    return text_counted(result_number(result, "iterations"), "iteration", "iterations");
}

/* Otherwise x, M and the solver are those of one attempt, and the outcome and the iterations those of another. */
static bool last_is_best(const struct result *result)
{
    return result_number(result, "best_attempt") == result_number(result, "attempts");
}

static void give_verdict(struct run *run)
{
    const struct result *result = &run->result;

    run->fell_short = !(result_number(result, "converged") > 0);
    if (!run->fell_short)
        return;
    fprintf(stderr, "clspai: not converged (%s): the residual is %.2g ", result_text(result, "best_outcome"),
            result_number(result, "relative_residual"));
    if (last_is_best(result))
        fprintf(stderr, "after %s; %s\n", iterations_of(result).text, advice(result));
    else
        fprintf(stderr, "in the best of %.0f attempts; %s\n", result_number(result, "attempts"), advice(result));
}

static clspai_status solve(struct run *run)
{
    const char *output = flags_given(&run->flags, "output");
    struct inputs inputs = {0};
    struct progress progress = {0};
    clspai_preconditioner *saved = NULL;
    clspai_report *report = NULL;
    double *b = NULL, *x = NULL, start;
    clspai_status status;

    TRY(read_inputs(run, &inputs));
    TRY(make_vector(run, &inputs, inputs.b, 1, &b));
    TRY(make_vector(run, &inputs, inputs.guess, 0, &x));
    if (inputs.m)
        TRY(clspai_preconditioner_load(run->context, inputs.m, run->options, &saved));
    progress_start(run, &progress);
    TRY(run_keep(run, clspai_solve(run->context, inputs.a, saved, run->options, scalar_for(&inputs), b, x, &report),
                 &report));
    if (saved)
        TRY(add_loading_times(run, saved));
    result_set_number(&run->result, "seconds.write", CLSPAI_REAL, 0);
    if (output) {
        start = run_clock();
        TRY(clspai_vector_write(run->context, clspai_matrix_rows(inputs.a), scalar_for(&inputs), x, output));
        run_add_seconds(run, "seconds.write", start);
    }
    TRY(progress_write_history(run, &progress));
    TRY(plot_convergence(run, &progress.curve));
    give_verdict(run);
done:
    progress_free(run, &progress);
    clspai_preconditioner_destroy(saved);
    g_free(b);
    g_free(x);
    clspai_matrix_destroy(inputs.guess);
    clspai_matrix_destroy(inputs.b);
    clspai_matrix_destroy(inputs.m);
    clspai_matrix_destroy(inputs.a);
    return status;
}

static void print(FILE *out, const struct result *result)
{
    bool is_narrowed = !result_says(result, "apply_precision", result_text(result, "precision"));

    text_preconditioner(out, result);
    text_line(out, "solver", "%s%s", result_text(result, "solver"),
              is_narrowed ? ", applying a single-precision copy of M" : "");
    if (result_has(result, "flags"))
        text_line(out, "auto chose", "%s", result_text(result, "flags"));
    if (!last_is_best(result))
        text_line(out, "attempts", "%.0f; M, the solver, the outcome and x are those of the best, number %.0f",
                  result_number(result, "attempts"), result_number(result, "best_attempt"));
    else if (result_number(result, "attempts") > 1)
        text_line(out, "attempts", "%.0f", result_number(result, "attempts"));
    text_line(out, "outcome", "%s%s%s%s",
              result_number(result, "converged") > 0 ? "" : "NOT CONVERGED: ", result_text(result, "best_outcome"),
              last_is_best(result) ? " after " : "", last_is_best(result) ? iterations_of(result).text : "");
    text_line(out, "residual", "%.3g = ||b - A x|| / ||b||", result_number(result, "relative_residual"));
    if (!last_is_best(result))
        text_line(out, "last attempt", "%s after %s", result_text(result, "outcome"), iterations_of(result).text);
    text_group(out, "time", result, "seconds", text_seconds);
}

const struct command solve_command = {
    .name = "solve",
    .operands = "MATRIX",
    .summary = "solve A x = b on the device",
    .details =
        "Builds M and solves with CG, BiCGSTAB or GMRES; by default it chooses both. It has converged when the\n"
        "recomputed ||b - A x|| / ||b|| is at most --rtol. Otherwise it exits with 1, and -o writes the best x.\n",
    .least_operands = 1,
    .most_operands = 1,
    .takes = "output rhs x0 precond history plot device solver preconditioner run",
    .writes = CLSPAI_CONTENTS_VECTORS,
    .execute = solve,
    .print = print,
};
