/* What users' programs and scripts rely on. A release may add to it, but changes nothing that is listed here.
 * tests/package proves that the libraries export exactly the functions of the headers. */
#include "api/calls.h"
#include "solver/attempt.h"

#include <stdio.h>
#include <string.h>

#define HAS_TYPE(pointer, result, ...)                                                                                 \
    _Static_assert(_Generic(pointer, result(*)(__VA_ARGS__) : 1, default : 0), #pointer " has changed")
#define FROZEN(result, name, ...) HAS_TYPE(&clspai_##name, result, __VA_ARGS__)

FROZEN(const char *, version, void);
FROZEN(clspai_status, context_create, clspai_context **);
FROZEN(void, context_destroy, clspai_context *);
FROZEN(const char *, context_message, const clspai_context *);
FROZEN(void, context_set_notice_handler, clspai_context *, clspai_notice_handler, void *);
FROZEN(clspai_status, context_open_device, clspai_context *, const char *);
FROZEN(clspai_status, context_share_device, clspai_context *, const char *, int, int *);
FROZEN(clspai_status, context_list_devices, clspai_context *, clspai_report **);
FROZEN(clspai_status, context_test_device, clspai_context *, clspai_report **);
FROZEN(void, report_destroy, clspai_report *);
FROZEN(int, report_count, const clspai_report *);
FROZEN(const char *, report_name, const clspai_report *, int);
FROZEN(clspai_kind, report_kind, const clspai_report *, int);
FROZEN(double, report_number, const clspai_report *, const char *);
FROZEN(const char *, report_text, const clspai_report *, const char *);
FROZEN(clspai_status, matrix_create, clspai_context *, int64_t, int64_t, clspai_index, int, const void *, const void *,
       clspai_scalar, const void *, clspai_matrix **);
FROZEN(clspai_status, matrix_read, clspai_context *, const char *, clspai_matrix **);
FROZEN(clspai_status, matrix_write, clspai_context *, const clspai_matrix *, const char *);
FROZEN(void, matrix_destroy, clspai_matrix *);
FROZEN(int64_t, matrix_rows, const clspai_matrix *);
FROZEN(int64_t, matrix_cols, const clspai_matrix *);
FROZEN(int64_t, matrix_entries, const clspai_matrix *);
FROZEN(int, matrix_is_complex, const clspai_matrix *);
FROZEN(clspai_status, matrix_export, clspai_context *, const clspai_matrix *, clspai_index, int, void *, void *,
       clspai_scalar, void *);
FROZEN(clspai_status, matrix_describe, clspai_context *, const clspai_matrix *, clspai_report **);
FROZEN(const clspai_matrix *, matrix_rhs, const clspai_matrix *);
FROZEN(clspai_status, table_read, clspai_context *, const char *, int64_t, clspai_matrix **);
FROZEN(clspai_status, table_export, clspai_context *, const clspai_matrix *, clspai_scalar, void *);
FROZEN(clspai_status, table_write, clspai_context *, int64_t, int64_t, clspai_scalar, const void *, const char *);
FROZEN(clspai_status, vector_read, clspai_context *, const char *, clspai_matrix **);
FROZEN(clspai_status, vector_export, clspai_context *, const clspai_matrix *, clspai_scalar, void *);
FROZEN(clspai_status, vector_write, clspai_context *, int64_t, clspai_scalar, const void *, const char *);
FROZEN(clspai_status, file_write, clspai_context *, int64_t, const void *, const char *);
FROZEN(clspai_status, options_create, clspai_context *, clspai_options **);
FROZEN(void, options_destroy, clspai_options *);
FROZEN(clspai_status, options_set, clspai_context *, clspai_options *, const char *, const char *);
FROZEN(clspai_status, options_set_integer, clspai_context *, clspai_options *, const char *, int64_t);
FROZEN(clspai_status, options_set_real, clspai_context *, clspai_options *, const char *, double);
FROZEN(clspai_status, options_set_pattern, clspai_context *, clspai_options *, const clspai_matrix *);
FROZEN(clspai_status, options_list, clspai_context *, clspai_report **);
FROZEN(clspai_status, preconditioner_create, clspai_context *, const clspai_matrix *, const clspai_options *,
       clspai_preconditioner **);
FROZEN(void, preconditioner_destroy, clspai_preconditioner *);
FROZEN(clspai_status, preconditioner_validate, clspai_context *, const clspai_matrix *, const clspai_options *);
FROZEN(clspai_status, preconditioner_describe, const clspai_preconditioner *, clspai_report **);
FROZEN(clspai_status, preconditioner_export, clspai_preconditioner *, clspai_matrix **);
FROZEN(clspai_status, preconditioner_load, clspai_context *, const clspai_matrix *, const clspai_options *,
       clspai_preconditioner **);
FROZEN(clspai_status, preconditioner_apply, clspai_preconditioner *, clspai_operation, clspai_scalar, const void *,
       void *);
FROZEN(clspai_status, preconditioner_refresh, clspai_preconditioner *, const clspai_matrix *);
FROZEN(clspai_status, range_plan, clspai_context *, clspai_options *, int, clspai_report **);
FROZEN(clspai_status, piece_create, clspai_context *, int64_t, int64_t, int64_t, int64_t, clspai_index, const void *,
       const void *, const void *, clspai_scalar, const void *, clspai_piece **);
FROZEN(void, piece_destroy, clspai_piece *);
FROZEN(clspai_status, range_create, clspai_context *, const clspai_piece *, const clspai_options *, clspai_range **);
FROZEN(void, range_destroy, clspai_range *);
FROZEN(clspai_status, range_refresh, clspai_range *, const clspai_piece *);
FROZEN(int64_t, range_entries, const clspai_range *);
FROZEN(clspai_status, range_export, const clspai_range *, clspai_index, void *, void *, clspai_scalar, void *);
FROZEN(clspai_status, range_describe, const clspai_range *, clspai_report **);
FROZEN(clspai_status, solve, clspai_context *, const clspai_matrix *, clspai_preconditioner *, const clspai_options *,
       clspai_scalar, const void *, void *, clspai_report **);
FROZEN(void, context_set_progress_handler, clspai_context *, clspai_progress_handler, void *);
FROZEN(clspai_status, matrix_check, clspai_context *, const clspai_matrix *, const clspai_matrix *,
       const clspai_options *, int64_t, clspai_report **);
FROZEN(clspai_status, matrix_residual, clspai_context *, const clspai_matrix *, const clspai_matrix *,
       const clspai_options *, double *);
FROZEN(clspai_status, opencl_adopt_queue, clspai_context *, cl_command_queue);
FROZEN(clspai_status, opencl_get_queue, clspai_context *, cl_command_queue *);
FROZEN(clspai_status, opencl_matrix_create, clspai_context *, int64_t, int64_t, cl_mem, cl_mem, clspai_scalar, cl_mem,
       clspai_opencl_matrix **);
FROZEN(void, opencl_matrix_destroy, clspai_opencl_matrix *);
FROZEN(clspai_status, opencl_preconditioner_create, const clspai_opencl_matrix *, const clspai_options *,
       clspai_preconditioner **);
FROZEN(clspai_status, opencl_preconditioner_refresh, clspai_preconditioner *, cl_mem);
FROZEN(clspai_status, opencl_preconditioner_apply, clspai_preconditioner *, clspai_operation, clspai_scalar, cl_mem,
       cl_mem);
FROZEN(clspai_status, opencl_solve, const clspai_opencl_matrix *, clspai_preconditioner *, const clspai_options *,
       clspai_scalar, cl_mem, cl_mem, clspai_report **);
FROZEN(clspai_status, solver_create, clspai_context *, const clspai_matrix *, clspai_preconditioner *,
       const clspai_options *, clspai_solver **);
FROZEN(void, solver_destroy, clspai_solver *);
FROZEN(clspai_status, solver_solve, clspai_solver *, const clspai_options *, int64_t, clspai_scalar, const void *,
       void *, clspai_report **);
FROZEN(clspai_status, solver_refresh, clspai_solver *, const clspai_matrix *, int);
FROZEN(clspai_status, opencl_solver_create, const clspai_opencl_matrix *, clspai_preconditioner *,
       const clspai_options *, clspai_solver **);
FROZEN(clspai_status, opencl_solver_solve, clspai_solver *, const clspai_options *, int64_t, clspai_scalar, cl_mem,
       cl_mem, clspai_report **);
FROZEN(clspai_status, opencl_solver_refresh, clspai_solver *, const clspai_opencl_matrix *, int);
HAS_TYPE((clspai_notice_handler)0, void, void *, const char *);
HAS_TYPE((clspai_progress_handler)0, int, void *, int, int, double);

#define assert_count_from_zero(...) expect_count_from_zero((const int[]){__VA_ARGS__, -1})

static void expect_count_from_zero(const int *constants)
{
    for (int k = 0; constants[k] >= 0; k++)
        assert_int_equal(constants[k], k);
}

TEST(the_constants_keep_their_numbers)
{
    assert_count_from_zero(CLSPAI_OK, CLSPAI_ERROR_ARGUMENT, CLSPAI_ERROR_INPUT, CLSPAI_ERROR_UNSUITABLE,
                           CLSPAI_ERROR_FILE, CLSPAI_ERROR_NO_DEVICE, CLSPAI_ERROR_COMPILE, CLSPAI_ERROR_DEVICE,
                           CLSPAI_ERROR_MEMORY);
    assert_count_from_zero(CLSPAI_DOUBLE, CLSPAI_FLOAT, CLSPAI_COMPLEX_DOUBLE, CLSPAI_COMPLEX_FLOAT);
    assert_count_from_zero(CLSPAI_INT32, CLSPAI_INT64);
    assert_count_from_zero(CLSPAI_PLAIN, CLSPAI_TRANSPOSE, CLSPAI_ADJOINT);
    assert_count_from_zero(CLSPAI_BOOLEAN, CLSPAI_INTEGER, CLSPAI_REAL, CLSPAI_TEXT);
}

/* Steps to the next of the words between spaces. */
static bool take_word(const char **words, char word[64])
{
    int length = 0;
    bool found = sscanf(*words, "%63s%n", word, &length) == 1;

    *words += length;
    return found;
}

TEST(the_options_keep_their_names_and_words)
{
    /* Each name, then values that it takes. */
    static const char *const frozen[] = {"method spai isai fsai jacobi none auto",
                                         "side left right",
                                         "power 0",
                                         "threshold 0.5",
                                         "pattern gen:grid7:2",
                                         "max-entries 1",
                                         "max_entries 1",
                                         "adaptive true false",
                                         "eps 1e-3",
                                         "step 1",
                                         "scale none diag match",
                                         "filter 0.5",
                                         "precision double single",
                                         "kernel auto scratch",
                                         "memory 1000 1K 1M 1G",
                                         "solver auto cg bicgstab gmres",
                                         "rtol 0",
                                         "max-iters 0",
                                         "restart 1",
                                         "apply-precision auto double",
                                         "repeat 0"};
    clspai_options *options;
    char name[64], value[64];

    OK(clspai_options_create(context, &options));
    for (int k = 0; k < COUNT(frozen); k++) {
        const char *words = frozen[k];

        take_word(&words, name);
        while (take_word(&words, value))
            OK(clspai_options_set(context, options, name, value));
    }
    clspai_options_destroy(options);
}

TEST(the_outcomes_keep_their_words)
{
    static const char *const frozen[] = {"converged",  "iteration limit", "breakdown", "divergence",
                                         "stagnation", "not finite",      "stalled",   "stopped"};

    for (int k = 0; k < COUNT(frozen); k++)
        assert_string_equal(outcome_word((enum outcome)k), frozen[k]);
}

/* The names of a report's values, by their kind. */
struct keys {
    const char *booleans, *integers, *reals, *texts;
};

static void expect_keys(const clspai_report *report, const char *prefix, struct keys keys)
{
    const char *by_kind[] = {keys.booleans, keys.integers, keys.reals, keys.texts};
    char word[64], name[128];

    for (int kind = 0; kind < COUNT(by_kind); kind++)
        while (by_kind[kind] && take_word(&by_kind[kind], word)) {
            int k = 0;

            snprintf(name, sizeof name, "%s%s", prefix, word);
            while (k < clspai_report_count(report) && strcmp(clspai_report_name(report, k), name) != 0)
                k++;
            if (k == clspai_report_count(report) || (int)clspai_report_kind(report, k) != kind)
                fail_msg("%s is missing, or of another kind", name);
        }
}

/* Of a factor, whose report has them all. */
static const struct keys keys_of_m = {
    "negative_definite",
    "rows entries rows_by_kernel.item rows_by_kernel.team rows_by_kernel.scratch rows_capped rows_fallback rows_zero "
    "rows_unconverged rows_bounded memory.matrix memory.preconditioner memory.workspace memory.peak",
    "fill seconds.compile seconds.upload seconds.setup seconds.download", "device method side precision settings"};

TEST(the_reports_on_devices_and_options_keep_their_keys)
{
    clspai_report *devices, *proofs, *options;

    OK(clspai_context_list_devices(context, &devices));
    expect_keys(devices, "devices.0.",
                (struct keys){
                    "fp64", "index compute_units max_work_group_size max_work_item_sizes.2 local_memory global_memory",
                    .texts = "name vendor type driver"});
    OK(clspai_context_test_device(context, &proofs));
    expect_keys(proofs, "selftest.", (struct keys){.booleans = "passed byte_order type_sizes layout kernel"});
    expect_keys(proofs, "", (struct keys){.texts = "device"});
    OK(clspai_options_list(context, &options));
    expect_keys(options, "options.0.", (struct keys){.texts = "name value group help"});
    clspai_report_destroy(devices);
    clspai_report_destroy(proofs);
    clspai_report_destroy(options);
}

TEST(the_reports_on_m_its_check_and_a_solve_keep_their_keys)
{
    clspai_matrix a = band(0, false, 1), other = band(0, false, 2), *g;
    clspai_preconditioner *m = build(&a, METHOD_FSAI);
    clspai_options chosen = options_with(METHOD_AUTO);
    double b[N] = {1}, x[N] = {0};
    clspai_report *built, *described, *checked, *solved;

    OK(clspai_preconditioner_describe(m, &built));
    expect_keys(built, "", keys_of_m);
    OK(clspai_preconditioner_export(m, &g));
    OK(clspai_matrix_describe(context, g, &described));
    expect_keys(described, "",
                (struct keys){"symmetric hermitian", "rows cols entries longest_row zero_diagonals", "frobenius",
                              "field settings"});
    OK(clspai_matrix_check(context, &other, g, NULL, 0, &checked));
    expect_keys(checked, "check.", (struct keys){"passed", "rows worst_row failed", "worst", "reason"});
    expect_keys(checked, "", (struct keys){.reals = "residual", .texts = "method side precision settings"});
    OPTIONS_GIVE(&chosen.values, OPTION_POWER, power, 1);
    OK(clspai_solve(context, &a, NULL, &chosen, CLSPAI_DOUBLE, b, x, &solved));
    expect_keys(solved, "", keys_of_m);
    expect_keys(solved, "",
                (struct keys){"converged", "iterations restarts attempts best_attempt",
                              "relative_residual rtol seconds.solve",
                              "solver flags apply_precision outcome best_outcome"});
    for (int k = 0; k < 4; k++)
        clspai_report_destroy((clspai_report *[]){built, described, checked, solved}[k]);
    clspai_matrix_destroy(g);
    clspai_preconditioner_destroy(m);
    csr_free(&a.csr);
    csr_free(&other.csr);
}

TEST(the_reports_on_a_plan_and_a_range_keep_their_keys)
{
    const int32_t indices[] = {0, 1};
    clspai_options chosen = options_with(METHOD_AUTO), factor = options_with(METHOD_FSAI);
    clspai_piece *piece;
    clspai_range *range;
    clspai_report *planned, *described;

    OK(clspai_range_plan(context, &chosen, 0, &planned));
    expect_keys(planned, "",
                (struct keys){"adaptive", "choices levels most_fill", .texts = "settings method side scale"});
    OK(clspai_piece_create(context, 1, 0, 1, 1, CLSPAI_INT32, indices, indices, indices, CLSPAI_DOUBLE, NULL, &piece));
    OK(clspai_range_create(context, piece, &factor, &range));
    OK(clspai_range_describe(range, &described));
    expect_keys(described, "", keys_of_m);
    clspai_report_destroy(planned);
    clspai_report_destroy(described);
    clspai_range_destroy(range);
    clspai_piece_destroy(piece);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_constants_keep_their_numbers),
        cmocka_unit_test(the_options_keep_their_names_and_words),
        cmocka_unit_test(the_outcomes_keep_their_words),
        cmocka_unit_test(the_reports_on_devices_and_options_keep_their_keys),
        cmocka_unit_test(the_reports_on_m_its_check_and_a_solve_keep_their_keys),
        cmocka_unit_test(the_reports_on_a_plan_and_a_range_keep_their_keys),
    };

    return cmocka_run_group_tests(tests, adopt_queue, destroy_context);
}
