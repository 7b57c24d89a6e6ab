/* Each argument of each public call, wrong in turn. */
#include "api/calls.h"

#include <math.h>
#include <string.h>

/* REFUSES makes the call once for each argument that is marked with OR, with that one wrong. */
static int wrong;
static bool has_met_wrong;

static bool is_wrong(int place)
{
    has_met_wrong |= place == wrong;
    return place == wrong;
}

#define OR(place, right, other) (is_wrong(place) ? (other) : (right))
#define OR_NULL(place, pointer) OR(place, pointer, NULL)
#define OR_PAST(place, constant) OR(place, constant, 9)

/* The first is a context, or a handle that stands for one, so its absence leaves no message. */
#define REFUSES(count, call)                                                                                           \
    for (wrong = 0; wrong < (count); wrong++) {                                                                        \
        context->log.message[0] = '\0';                                                                                \
        has_met_wrong = false;                                                                                         \
        assert_int_equal(call, CLSPAI_ERROR_ARGUMENT);                                                                 \
        assert_true(has_met_wrong && (wrong == 0 || *context->log.message));                                           \
    }
#define CONTEXT OR_NULL(0, context)

/* A matrix of one entry, and room for what no call may write. */
static const int32_t indices[] = {0, 1};
static double values[] = {2}, room[4];
static clspai_report *report;

static clspai_matrix *tiny_matrix(void)
{
    clspai_matrix *a;

    OK(clspai_matrix_create(context, 1, 1, CLSPAI_INT32, 0, indices, indices, CLSPAI_DOUBLE, values, &a));
    return a;
}

TEST(calls_with_no_status_take_null)
{
    clspai_context_destroy(NULL);
    clspai_report_destroy(NULL);
    clspai_matrix_destroy(NULL);
    clspai_options_destroy(NULL);
    clspai_preconditioner_destroy(NULL);
    clspai_piece_destroy(NULL);
    clspai_range_destroy(NULL);
    clspai_opencl_matrix_destroy(NULL);
    clspai_context_set_notice_handler(NULL, NULL, NULL);
    clspai_context_set_progress_handler(NULL, NULL, NULL);
    assert_non_null(strstr(clspai_context_message(NULL), "no context"));
    assert_false(clspai_matrix_rows(NULL) || clspai_matrix_cols(NULL) || clspai_matrix_entries(NULL) ||
                 clspai_matrix_is_complex(NULL) || clspai_range_entries(NULL) || clspai_report_count(NULL));
    assert_false(clspai_report_name(NULL, 0) || clspai_report_text(NULL, "method"));
    assert_true(isnan(clspai_report_number(NULL, "rows")));
}

TEST(a_report_has_nothing_outside_its_values)
{
    clspai_report *table;

    OK(clspai_options_list(context, &table));
    assert_false(clspai_report_name(table, -1) || clspai_report_name(table, clspai_report_count(table)) ||
                 clspai_report_text(table, NULL) || clspai_report_text(table, "options"));
    assert_true(isnan(clspai_report_number(table, NULL)) && isnan(clspai_report_number(table, "options.0.name")));
    assert_in_range(clspai_report_kind(table, -1), CLSPAI_BOOLEAN, CLSPAI_TEXT);
    clspai_report_destroy(table);
}

TEST(calls_on_contexts_and_options_refuse_them)
{
    clspai_matrix *a = tiny_matrix();
    clspai_options options = {0}, *made = NULL;
    cl_command_queue taken = NULL;

    assert_int_equal(clspai_context_create(NULL), CLSPAI_ERROR_ARGUMENT);
    REFUSES(1, clspai_context_open_device(CONTEXT, NULL));
    FAILS(clspai_context_open_device(context, NULL), CLSPAI_ERROR_ARGUMENT, "already");
    FAILS(clspai_context_share_device(context, NULL, -1, NULL), CLSPAI_ERROR_ARGUMENT, "turn");
    FAILS(clspai_opencl_adopt_queue(context, NULL), CLSPAI_ERROR_ARGUMENT, "queue");
    REFUSES(1, clspai_context_share_device(CONTEXT, NULL, 0, NULL));
    REFUSES(1, clspai_opencl_adopt_queue(CONTEXT, queue));
    REFUSES(2, clspai_opencl_get_queue(CONTEXT, OR_NULL(1, &taken)));
    REFUSES(2, clspai_context_list_devices(CONTEXT, OR_NULL(1, &report)));
    REFUSES(2, clspai_context_test_device(CONTEXT, OR_NULL(1, &report)));
    REFUSES(2, clspai_options_create(CONTEXT, OR_NULL(1, &made)));
    REFUSES(2, clspai_options_list(CONTEXT, OR_NULL(1, &report)));
    REFUSES(6, clspai_options_set(CONTEXT, OR_NULL(1, &options), OR_NULL(2, OR(3, "side", "")),
                                  OR_NULL(4, OR(5, "left", ""))));
    FAILS(clspai_options_set(context, &options, "pattern", NULL), CLSPAI_ERROR_ARGUMENT, "needs a value");
    REFUSES(4, clspai_options_set_integer(CONTEXT, OR_NULL(1, &options), OR_NULL(2, "power"), OR(3, 1, INT64_MIN)));
    REFUSES(5,
            clspai_options_set_real(CONTEXT, OR_NULL(1, &options), OR_NULL(2, "eps"), OR(3, OR(4, 1, INFINITY), NAN)));
    REFUSES(3, clspai_options_set_pattern(CONTEXT, OR_NULL(1, &options), OR_NULL(2, a)));
    assert_false(report || made || taken || options.values.given);
    clspai_matrix_destroy(a);
}

TEST(calls_on_matrices_vectors_and_files_refuse_them)
{
    clspai_matrix *a = tiny_matrix(), *made = NULL;
    const char *path = "no/such/file";

    REFUSES(7, clspai_matrix_create(CONTEXT, 1, 1, OR_PAST(1, CLSPAI_INT32), OR_PAST(2, 0), OR_NULL(3, indices),
                                    OR_NULL(4, indices), OR_PAST(5, CLSPAI_DOUBLE), values, OR_NULL(6, &made)));
    REFUSES(3, clspai_matrix_read(CONTEXT, OR_NULL(1, path), OR_NULL(2, &made)));
    REFUSES(3, clspai_matrix_write(CONTEXT, OR_NULL(1, a), OR_NULL(2, path)));
    REFUSES(5, clspai_matrix_export(CONTEXT, OR_NULL(1, a), OR_PAST(2, CLSPAI_INT32), OR_PAST(3, 0), NULL, NULL,
                                    OR_PAST(4, CLSPAI_DOUBLE), room));
    REFUSES(3, clspai_matrix_describe(CONTEXT, OR_NULL(1, a), OR_NULL(2, &report)));
    REFUSES(5, clspai_matrix_check(CONTEXT, OR_NULL(1, a), OR_NULL(2, a), NULL, OR(3, 0, -1), OR_NULL(4, &report)));
    REFUSES(4, clspai_matrix_residual(CONTEXT, OR_NULL(1, a), OR_NULL(2, a), NULL, OR_NULL(3, room)));
    REFUSES(4, clspai_table_read(CONTEXT, OR_NULL(1, path), OR(2, 0, -1), OR_NULL(3, &made)));
    REFUSES(4, clspai_table_export(CONTEXT, OR_NULL(1, a), OR_PAST(2, CLSPAI_DOUBLE), OR_NULL(3, room)));
    REFUSES(6, clspai_table_write(CONTEXT, OR(1, 2, -1), OR(2, 1, INT32_MAX), OR_PAST(3, CLSPAI_DOUBLE),
                                  OR_NULL(4, room), OR_NULL(5, path)));
    REFUSES(3, clspai_vector_read(CONTEXT, OR_NULL(1, path), OR_NULL(2, &made)));
    REFUSES(4, clspai_vector_export(CONTEXT, OR_NULL(1, a), OR_PAST(2, CLSPAI_DOUBLE), OR_NULL(3, room)));
    REFUSES(6, clspai_vector_write(CONTEXT, OR(1, OR(2, 1, INT64_MAX), -1), OR_PAST(3, CLSPAI_DOUBLE),
                                   OR_NULL(4, values), OR_NULL(5, path)));
    REFUSES(4, clspai_file_write(CONTEXT, OR(1, 1, -1), OR_NULL(2, "a"), OR_NULL(3, path)));
    assert_false(report || made || room[0] != 0);
    clspai_matrix_destroy(a);
}

TEST(calls_on_preconditioners_refuse_them)
{
    clspai_matrix *a = tiny_matrix(), *exported = NULL;
    clspai_preconditioner *m = build(a, METHOD_JACOBI), *made = NULL;

    REFUSES(3, clspai_preconditioner_create(CONTEXT, OR_NULL(1, a), NULL, OR_NULL(2, &made)));
    REFUSES(1, clspai_preconditioner_validate(CONTEXT, a, NULL));
    REFUSES(3, clspai_preconditioner_load(CONTEXT, OR_NULL(1, a), NULL, OR_NULL(2, &made)));
    REFUSES(2, clspai_preconditioner_describe(OR_NULL(0, m), OR_NULL(1, &report)));
    REFUSES(2, clspai_preconditioner_export(OR_NULL(0, m), OR_NULL(1, &exported)));
    REFUSES(2, clspai_preconditioner_refresh(OR_NULL(0, m), OR_NULL(1, a)));
    REFUSES(5, clspai_preconditioner_apply(OR_NULL(0, m), OR_PAST(1, CLSPAI_PLAIN), OR_PAST(2, CLSPAI_DOUBLE),
                                           OR_NULL(3, values), OR_NULL(4, room)));
    REFUSES(6, clspai_solve(CONTEXT, OR_NULL(1, a), m, NULL, OR_PAST(2, CLSPAI_DOUBLE), OR_NULL(3, values),
                            OR_NULL(4, room), OR_NULL(5, &report)));
    assert_false(report || made || exported || room[0] != 0);
    clspai_preconditioner_destroy(m);
    clspai_matrix_destroy(a);
}

TEST(matrices_of_the_wrong_shape_are_unsuitable)
{
    const int32_t none[] = {0, 0};
    clspai_matrix *a = tiny_matrix(), *shapes[3], larger = band(0, false, 1);
    clspai_preconditioner *m = build(a, METHOD_JACOBI), *made = NULL;
    double vector[N] = {0};

    OK(clspai_matrix_create(context, 1, 2, CLSPAI_INT32, 0, indices, indices, CLSPAI_DOUBLE, NULL, &shapes[0]));
    for (int order = 0; order < 2; order++)
        OK(clspai_matrix_create(context, order, order, CLSPAI_INT32, 0, none, NULL, CLSPAI_DOUBLE, NULL,
                                &shapes[1 + order]));
    for (int k = 0; k < COUNT(shapes); k++) {
        FAILS(clspai_preconditioner_create(context, shapes[k], NULL, &made), CLSPAI_ERROR_UNSUITABLE, "the matrix");
        FAILS(clspai_preconditioner_load(context, shapes[k], NULL, &made), CLSPAI_ERROR_UNSUITABLE, "M is");
        FAILS(clspai_preconditioner_refresh(m, shapes[k]), CLSPAI_ERROR_UNSUITABLE, "this matrix is");
        FAILS(clspai_solve(context, shapes[k], NULL, NULL, CLSPAI_DOUBLE, vector, vector, &report),
              CLSPAI_ERROR_UNSUITABLE, "the matrix");
    }
    FAILS(clspai_solve(context, &larger, m, NULL, CLSPAI_DOUBLE, vector, vector, &report), CLSPAI_ERROR_UNSUITABLE,
          "M has 1 row, but");
    for (int k = 0; k < 2; k++) {
        const clspai_matrix *other = k ? &larger : shapes[0];

        FAILS(clspai_matrix_check(context, a, other, NULL, 0, &report), CLSPAI_ERROR_UNSUITABLE, " x ");
        FAILS(clspai_matrix_check(context, other, a, NULL, 0, &report), CLSPAI_ERROR_UNSUITABLE, " x ");
        FAILS(clspai_matrix_residual(context, a, other, NULL, room), CLSPAI_ERROR_UNSUITABLE, " x ");
        FAILS(clspai_matrix_residual(context, other, a, NULL, room), CLSPAI_ERROR_UNSUITABLE, " x ");
    }
    for (int k = 0; k < COUNT(shapes); k++)
        clspai_matrix_destroy(shapes[k]);
    clspai_preconditioner_destroy(m);
    clspai_matrix_destroy(a);
    csr_free(&larger.csr);
}

TEST(calls_on_ranges_refuse_them)
{
    clspai_options options = options_with(METHOD_JACOBI);
    clspai_piece *piece = NULL;
    clspai_range *range = NULL;

    REFUSES(5, clspai_range_plan(CONTEXT, OR_NULL(1, &options), OR(2, OR(3, 0, 1), -1), OR_NULL(4, &report)));
    REFUSES(11, clspai_piece_create(CONTEXT, OR(1, 1, 0), OR(2, 0, -1), OR(3, 1, -1), OR(4, 1, -1),
                                    OR_PAST(5, CLSPAI_INT32), OR_NULL(6, indices), OR_NULL(7, indices),
                                    OR_NULL(8, indices), OR_PAST(9, CLSPAI_DOUBLE), values, OR_NULL(10, &piece)));
    assert_null(piece);
    OK(clspai_piece_create(context, 1, 0, 1, 1, CLSPAI_INT32, indices, indices, indices, CLSPAI_DOUBLE, values,
                           &piece));
    REFUSES(3, clspai_range_create(CONTEXT, OR_NULL(1, piece), &options, OR_NULL(2, &range)));
    assert_null(range);
    OK(clspai_range_create(context, piece, &options, &range));
    REFUSES(2, clspai_range_refresh(OR_NULL(0, range), OR_NULL(1, piece)));
    REFUSES(2, clspai_range_describe(OR_NULL(0, range), OR_NULL(1, &report)));
    REFUSES(3, clspai_range_export(OR_NULL(0, range), OR_PAST(1, CLSPAI_INT32), NULL, NULL, OR_PAST(2, CLSPAI_DOUBLE),
                                   room));
    assert_false(report || room[0] != 0);
    clspai_range_destroy(range);
    clspai_piece_destroy(piece);
}

TEST(calls_on_the_callers_buffers_refuse_them)
{
    cl_mem index = own_buffer(indices, sizeof indices), value = own_buffer(values, sizeof values),
           x = own_buffer(room, sizeof room);
    clspai_options options = options_with(METHOD_JACOBI);
    clspai_opencl_matrix *a = NULL;
    clspai_preconditioner *m = NULL;

    REFUSES(6, clspai_opencl_matrix_create(CONTEXT, 1, 1, OR_NULL(1, index), OR_NULL(2, index),
                                           OR_PAST(3, CLSPAI_DOUBLE), OR_NULL(4, value), OR_NULL(5, &a)));
    FAILS(clspai_opencl_matrix_create(context, -1, 1, index, index, CLSPAI_DOUBLE, value, &a), CLSPAI_ERROR_INPUT,
          "limit");
    FAILS(clspai_opencl_matrix_create(context, 1, INT32_MAX + 1LL, index, index, CLSPAI_DOUBLE, value, &a),
          CLSPAI_ERROR_INPUT, "limit");
    FAILS(clspai_opencl_matrix_create(context, 1, 0, index, index, CLSPAI_DOUBLE, value, &a), CLSPAI_ERROR_UNSUITABLE,
          "no entries");
    assert_null(a);
    OK(clspai_opencl_matrix_create(context, 1, 1, index, index, CLSPAI_DOUBLE, value, &a));
    REFUSES(2, clspai_opencl_preconditioner_create(OR_NULL(0, a), &options, OR_NULL(1, &m)));
    assert_null(m);
    OK(clspai_opencl_preconditioner_create(a, &options, &m));
    REFUSES(2, clspai_opencl_preconditioner_refresh(OR_NULL(0, m), OR_NULL(1, value)));
    REFUSES(5, clspai_opencl_preconditioner_apply(OR_NULL(0, m), OR_PAST(1, CLSPAI_PLAIN), OR_PAST(2, CLSPAI_DOUBLE),
                                                  OR_NULL(3, value), OR_NULL(4, x)));
    REFUSES(6, clspai_opencl_solve(OR_NULL(0, a), m, NULL, OR_PAST(1, OR(2, CLSPAI_DOUBLE, CLSPAI_FLOAT)),
                                   OR_NULL(3, value), OR_NULL(4, x), OR_NULL(5, &report)));
    assert_null(report);
    clspai_preconditioner_destroy(m);
    clspai_opencl_matrix_destroy(a);
    for (int k = 0; k < 3; k++)
        clReleaseMemObject((cl_mem[]){index, value, x}[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_with_no_status_take_null),
        cmocka_unit_test(a_report_has_nothing_outside_its_values),
        cmocka_unit_test(calls_on_contexts_and_options_refuse_them),
        cmocka_unit_test(calls_on_matrices_vectors_and_files_refuse_them),
        cmocka_unit_test(calls_on_preconditioners_refuse_them),
        cmocka_unit_test(matrices_of_the_wrong_shape_are_unsuitable),
        cmocka_unit_test(calls_on_ranges_refuse_them),
        cmocka_unit_test(calls_on_the_callers_buffers_refuse_them),
    };

    return cmocka_run_group_tests(tests, adopt_queue, destroy_context);
}
