#include "tasks.h"

#include "../arrays.h"
#include "../plot/curve.h"
#include "../plot/png.h"
#include "../plot/spy.h"
#include "../report/unicode.h"
#include "table.h"

#include <stdlib.h>

enum { PICTURE_SIDE = 128 };

/* Whether the real parts of the diagonal are all positive or all negative. */
static clspai_status has_one_sign(struct run *run, const clspai_matrix *matrix, bool *out)
{
    struct arrays a = {0};
    int64_t signs[2] = {0};
    clspai_status status;

    TRY(arrays_export(run, matrix, &a));
    for (int64_t i = 0; i < a.rows; i++)
        for (int32_t p = a.starts[i]; p < a.starts[i + 1]; p++)
            if (a.columns[p] == i && a.values[p * a.parts] != 0)
                signs[a.values[p * a.parts] > 0]++;
    *out = signs[0] == a.rows || signs[1] == a.rows;
done:
    arrays_free(&a);
    return status;
}

static clspai_status read_matrix(struct desk *desk, const char *path, FILE *answer)
{
    clspai_context *context = desk->run->context;
    clspai_report *report = NULL;
    struct result row = {0};
    bool is_hermitian, is_definite = false;
    clspai_status status;

    clspai_matrix_destroy(desk->a);
    desk->a = NULL;
    TRY(clspai_matrix_read(context, path, &desk->a));
    TRY(clspai_preconditioner_validate(context, desk->a, NULL));
    TRY(clspai_matrix_describe(context, desk->a, &report));
    is_hermitian = clspai_report_number(report, "hermitian") > 0;
    if (is_hermitian)
        TRY(has_one_sign(desk->run, desk->a, &is_definite));
    result_add_report(&row, "", report);
    result_set_text(&row, "kind", is_definite ? "definite" : is_hermitian ? "indefinite" : "general");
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
    char *printable = unicode_printable(text);

    if (printable)
        result_set_text(row, "message", printable);
    free(printable);
}

/* With b all ones, from x = 0. Adds the report, the curve and the last warning to the row. */
static clspai_status solve(struct run *run, const clspai_matrix *a, const char *flags, struct result *row)
{
    size_t rows = (size_t)clspai_matrix_rows(a), parts = clspai_matrix_is_complex(a) ? 2 : 1;
    double *b = calloc(rows * parts, sizeof *b), *x = calloc(rows * parts, sizeof *x);
    struct curve curve = {0};
    clspai_options *options = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    TRY(b && x ? CLSPAI_OK : out_of_memory(run));
    for (size_t i = 0; i < rows; i++)
        b[i * parts] = 1;
    TRY(configuration_options(run, flags, &options));
    clspai_context_set_progress_handler(run->context, note_residual, &curve);
    clspai_context_set_notice_handler(run->context, note_warning, row);
    TRY(clspai_solve(run->context, a, NULL, options, parts == 2 ? CLSPAI_COMPLEX_DOUBLE : CLSPAI_DOUBLE, b, x,
                     &report));
    result_add_report(row, "", report);
    result_set_text(row, "curve", curve_format(&curve).text);
done:
    clspai_context_set_progress_handler(run->context, NULL, NULL);
    clspai_context_set_notice_handler(run->context, NULL, NULL);
    clspai_report_destroy(report);
    clspai_options_destroy(options);
    free(b);
    free(x);
    return status;
}

static clspai_status warm_up(struct run *run, const struct task *task)
{
    char flags[FLAGS_SIZE + sizeof " --repeat 0"];
    clspai_matrix *model = NULL;
    struct result row = {0};
    clspai_status status;

    TRY(clspai_matrix_read(run->context, task->path, &model));
    snprintf(flags, sizeof flags, "%s --repeat 0", task->flags);
    TRY(solve(run, model, flags, &row));
done:
    result_free(&row);
    clspai_matrix_destroy(model);
    return status;
}

static clspai_status measure(struct desk *desk, const char *flags, FILE *answer)
{
    struct result row = {0};
    clspai_status status;

    TRY(solve(desk->run, desk->a, flags, &row));
    desk->has_compiled = result_number(&row, "seconds.compile") > 0;
    result_set_number(&row, "entries", CLSPAI_INTEGER, (double)clspai_matrix_entries(desk->a));
    result_set_number(&row, "seconds.total", CLSPAI_REAL,
                      result_number(&row, "seconds.setup") + result_number(&row, "seconds.solve"));
    csv_print_row(answer, row_columns, &row);
done:
    result_free(&row);
    return status;
}

static clspai_status draw(struct desk *desk, const char *flags, FILE *answer)
{
    struct run *run = desk->run;
    clspai_options *options = NULL;
    clspai_preconditioner *preconditioner = NULL;
    clspai_matrix *m = NULL;
    struct image image = {0};
    clspai_status status;

    if (*flags) {
        clspai_context_set_notice_handler(run->context, NULL, NULL);
        TRY(configuration_options(run, flags, &options));
        TRY(clspai_options_set_integer(run->context, options, "repeat", 0));
        TRY(clspai_preconditioner_create(run->context, desk->a, options, &preconditioner));
        TRY(clspai_preconditioner_export(preconditioner, &m));
    }
    TRY(spy_create(run, m ? m : desk->a, PICTURE_SIDE, &image));
    TRY(png_print_address(answer, &image) ? CLSPAI_OK : out_of_memory(run));
done:
    image_free(&image);
    clspai_matrix_destroy(m);
    clspai_preconditioner_destroy(preconditioner);
    clspai_options_destroy(options);
    return status;
}

static clspai_status dispatch(struct desk *desk, const struct task *task, FILE *answer)
{
    switch (task->kind) {
    case TASK_OPEN:
        return run_open_device(desk->run);
    case TASK_READ:
        return read_matrix(desk, task->path, answer);
    case TASK_WARM_UP:
        return warm_up(desk->run, task);
    case TASK_SOLVE:
        return measure(desk, task->flags, answer);
    default:
        return draw(desk, task->flags, answer);
    }
}

clspai_status task_perform(struct desk *desk, const struct task *task, FILE *answer)
{
    clspai_status status;

    desk->has_compiled = desk->run->complained = false;
    status = dispatch(desk, task, answer);
    if (status != CLSPAI_OK)
        fputs(desk->run->complained ? "out of memory" : clspai_context_message(desk->run->context), answer);
    return status;
}
