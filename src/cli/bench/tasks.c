#include "tasks.h"

#include "../arrays.h"
#include "../plot/curve.h"
#include "../plot/spy.h"
#include "../report/text.h"
#include "table.h"

#include <math.h>
#include <string.h>

enum { PICTURE_SIDE = 128 };

/* The error of the x that stands for x*. */
static const double exact_enough = 1e-12;

/* Whether the real parts of the diagonal are all positive or all negative. */
static bool has_one_sign(struct run *run, const clspai_matrix *matrix)
{
    struct arrays a = arrays_export(run, matrix);
    int64_t signs[2] = {0};

    for (int64_t i = 0; i < a.rows; i++)
        for (int32_t p = a.starts[i]; p < a.starts[i + 1]; p++)
            if (a.columns[p] == i && a.values[p * a.parts] != 0)
                signs[a.values[p * a.parts] > 0]++;
    arrays_free(&a);
    return signs[0] == a.rows || signs[1] == a.rows;
}

static clspai_status read_matrix(struct task_state *state, const char *path, FILE *answer)
{
    clspai_context *context = state->run->context;
    clspai_report *report = NULL;
    struct result row = {0};
    clspai_status status;

    clspai_matrix_destroy(state->a);
    state->a = NULL;
    g_free(g_steal_pointer(&state->exact));
    TRY(clspai_matrix_read(context, path, &state->a));
    TRY(clspai_preconditioner_validate(context, state->a, NULL));
    TRY(clspai_matrix_describe(context, state->a, &report));
    result_add_report(&row, report);
    if (result_number(&row, "hermitian") > 0)
        result_set_text(&row, "kind", has_one_sign(state->run, state->a) ? "definite" : "indefinite");
    else
        result_set_text(&row, "kind", "general");
    csv_print_row(answer, row_columns, &row);
done:
    result_free(&row);
    clspai_report_destroy(report);
    return status;
}

static int note_residual(void *curve, int attempt, int iteration, double residual)
{
    (void)attempt;
    curve_add(curve, iteration, residual);
    return 0;
}

static void note_warning(void *row, const char *text)
{
    char *printable = text_printable(text);

    result_set_text(row, "message", printable);
    g_free(printable);
}

static size_t doubles_in_vector(const clspai_matrix *a)
{
    return (size_t)clspai_matrix_rows(a) * (clspai_matrix_is_complex(a) ? 2 : 1);
}

/* With b all ones, from the guess in x. Adds the report, the curve and the last warning to the row. */
static clspai_status solve(struct run *run, const clspai_matrix *a, const char *flags, double *x, struct result *row)
{
    size_t rows = (size_t)clspai_matrix_rows(a), parts = clspai_matrix_is_complex(a) ? 2 : 1;
    double *b = g_new0(double, doubles_in_vector(a));
    char *points = NULL;
    struct curve curve = {0};
    clspai_options *options = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    for (size_t i = 0; i < rows; i++)
        b[i * parts] = 1;
    TRY(configuration_options(run, flags, &options));
    /* Preconditioners are compared on the residual. An atol of 0 says so, and leaves rtol its default. */
    if (!strstr(flags, "--xtol") && !strstr(flags, "--atol") && !flags_given(&run->flags, "xtol") &&
        !flags_given(&run->flags, "atol"))
        TRY(clspai_options_set_real(run->context, options, "atol", 0));
    clspai_context_set_progress_handler(run->context, note_residual, &curve);
    clspai_context_set_notice_handler(run->context, note_warning, row);
    TRY(clspai_solve(run->context, a, NULL, options, parts == 2 ? CLSPAI_COMPLEX_DOUBLE : CLSPAI_DOUBLE, b, x,
                     &report));
    result_add_report(row, report);
    result_set_text(row, "curve", points = curve_format(&curve));
done:
    clspai_context_set_progress_handler(run->context, NULL, NULL);
    clspai_context_set_notice_handler(run->context, NULL, NULL);
    clspai_report_destroy(report);
    clspai_options_destroy(options);
    g_free(points);
    g_free(b);
    return status;
}

static clspai_status warm_up(struct run *run, const struct task *task)
{
    char flags[FLAGS_SIZE + sizeof " --repeat 0"];
    clspai_matrix *model = NULL;
    double *x = NULL;
    struct result row = {0};
    clspai_status status;

    TRY(clspai_matrix_read(run->context, task->path, &model));
    snprintf(flags, sizeof flags, "%s --repeat 0", task->flags);
    x = g_new0(double, doubles_in_vector(model));
    TRY(solve(run, model, flags, x, &row));
done:
    g_free(x);
    result_free(&row);
    clspai_matrix_destroy(model);
    return status;
}

static clspai_status measure(struct task_state *state, const char *flags, FILE *answer)
{
    struct result row = {0};
    clspai_status status;

    g_free(state->x);
    state->x = g_new0(double, doubles_in_vector(state->a));
    TRY(solve(state->run, state->a, flags, state->x, &row));
    state->has_compiled = result_number(&row, "seconds.compile") > 0;
    result_set_number(&row, "entries", CLSPAI_INTEGER, (double)clspai_matrix_entries(state->a));
    result_set_number(&row, "seconds.total", CLSPAI_REAL,
                      result_number(&row, "seconds.setup") + result_number(&row, "seconds.solve"));
    csv_print_row(answer, row_columns, &row);
done:
    result_free(&row);
    return status;
}

/* The error is no smaller than the doubt about x* lets one tell. */
static clspai_status compare(struct task_state *state, const char *flags, FILE *answer)
{
    size_t count = doubles_in_vector(state->a);
    double *exact = state->exact ? state->exact : g_memdup2(state->x, count * sizeof *exact);
    double doubt = exact_enough, distance = 0, norm = 0;
    char *refining = g_strdup_printf("%s --xtol %g --repeat 0", flags, exact_enough);
    struct result row = {0};
    clspai_status status = CLSPAI_OK;

    if (!state->exact) {
        TRY(solve(state->run, state->a, refining, exact, &row));
        doubt = result_number(&row, "error_estimate");
        state->exact = doubt <= exact_enough ? exact : NULL;
    }
    for (size_t i = 0; i < count; i++) {
        distance = hypot(distance, state->x[i] - exact[i]);
        norm = hypot(norm, state->x[i]);
    }
    if (doubt < 1 && norm > 0)
        fprintf(answer, "%g", fmax(distance / norm, doubt > exact_enough ? doubt : 0));
done:
    if (exact != state->exact)
        g_free(exact);
    g_free(refining);
    result_free(&row);
    return status;
}

static clspai_status draw(struct task_state *state, const char *flags, FILE *answer)
{
    struct run *run = state->run;
    clspai_options *options = NULL;
    clspai_preconditioner *preconditioner = NULL;
    clspai_matrix *m = NULL;
    struct image image;
    clspai_status status = CLSPAI_OK;

    if (*flags) {
        clspai_context_set_notice_handler(run->context, NULL, NULL);
        TRY(configuration_options(run, flags, &options));
        TRY(clspai_options_set_integer(run->context, options, "repeat", 0));
        TRY(clspai_preconditioner_create(run->context, state->a, options, &preconditioner));
        TRY(clspai_preconditioner_export(preconditioner, &m));
    }
    image = spy_create(run, m ? m : state->a, PICTURE_SIDE);
    image_print_address(answer, &image);
    g_free(image.pixels);
done:
    clspai_matrix_destroy(m);
    clspai_preconditioner_destroy(preconditioner);
    clspai_options_destroy(options);
    return status;
}

clspai_status task_perform(struct task_state *state, const struct task *task, FILE *answer)
{
    switch (task->kind) {
    case TASK_OPEN:
        return run_open_device(state->run);
    case TASK_READ:
        return read_matrix(state, task->path, answer);
    case TASK_WARM_UP:
        return warm_up(state->run, task);
    case TASK_SOLVE:
        return measure(state, task->flags, answer);
    case TASK_COMPARE:
        return compare(state, task->flags, answer);
    default:
        return draw(state, task->flags, answer);
    }
}
