/* Saving, loading and checking a hierarchy, on a machine that fails. */
#include "api/handles.h"
#include "support/faults.h"
#include "support/folder.h"
#include "support/test.h"
#include "support/vectors.h"

struct job {
    clspai_context *context;
    clspai_matrix a;
    clspai_preconditioner *built;
    bool passed;
};

static clspai_status save_load_and_check(void *data)
{
    struct job *job = data;
    clspai_matrix *exported = NULL, *read = NULL;
    clspai_preconditioner *loaded = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    TRY(clspai_preconditioner_export(job->built, &exported));
    TRY(clspai_matrix_write(job->context, exported, "M.zip"));
    TRY(clspai_matrix_read(job->context, "M.zip", &read));
    TRY(clspai_preconditioner_load(job->context, read, NULL, &loaded));
    TRY(clspai_matrix_check(job->context, &job->a, read, NULL, 0, &report));
    job->passed = clspai_report_number(report, "check.passed") == 1;
done:
    clspai_report_destroy(report);
    clspai_preconditioner_destroy(loaded);
    clspai_matrix_destroy(read);
    clspai_matrix_destroy(exported);
    return status;
}

static void assert_passed(void *data)
{
    assert_true(((struct job *)data)->passed);
}

TEST(a_saved_saddle_point_survives_the_failure_of_each_call)
{
    struct job job = {.a.csr = dense_rows(3, (double[]){4, -4, 1, -4, 4.1, 2, 1, 2, 0})};
    clspai_options *options;
    struct log *log;

    assert_int_equal(clspai_context_create(&job.context), CLSPAI_OK);
    log = &job.context->log;
    assert_ok(log, clspai_options_create(job.context, &options));
    assert_ok(log, clspai_options_set(job.context, options, "method", "schur"));
    assert_ok(log, clspai_preconditioner_create(job.context, &job.a, options, &job.built));
    assert_true(fail_each_call((struct trial){log, save_load_and_check, assert_passed, &job}) > 0);
    clspai_preconditioner_destroy(job.built);
    clspai_options_destroy(options);
    clspai_context_destroy(job.context);
    csr_free(&job.a.csr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {folder_test(a_saved_saddle_point_survives_the_failure_of_each_call)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
