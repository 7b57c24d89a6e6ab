/* Hierarchies on a machine that fails, or has little memory. */
#include "api/handles.h"
#include "support/faults.h"
#include "support/test.h"
#include "support/vectors.h"

#include <stdlib.h>

struct job {
    clspai_context *context;
    clspai_matrix a;
    clspai_options *options;
    bool has_levels;
};

static struct job job_of(struct csr a, const char *method, const char *coarsen)
{
    struct job job = {.a.csr = a};

    assert_int_equal(clspai_context_create(&job.context), CLSPAI_OK);
    assert_ok(&job.context->log, clspai_options_create(job.context, &job.options));
    assert_ok(&job.context->log, clspai_options_set(job.context, job.options, "method", method));
    assert_ok(&job.context->log, clspai_options_set(job.context, job.options, "coarsen", coarsen));
    assert_ok(&job.context->log, clspai_options_set(job.context, job.options, "smoother", "jacobi"));
    return job;
}

static void job_free(struct job *job)
{
    clspai_options_destroy(job->options);
    clspai_context_destroy(job->context);
    csr_free(&job->a.csr);
}

static clspai_status build_and_apply(void *data)
{
    struct job *job = data;
    clspai_preconditioner *m = NULL;
    double x[200] = {1}, y[200];
    clspai_status status;

    TRY(clspai_preconditioner_create(job->context, &job->a, job->options, &m));
    TRY(clspai_preconditioner_apply(m, CLSPAI_PLAIN, CLSPAI_DOUBLE, x, y));
done:
    clspai_preconditioner_destroy(m);
    return status;
}

static void expect_clean_failures(struct job job)
{
    assert_true(fail_some_calls((struct trial){&job.context->log, build_and_apply, NULL, &job}, 7) > 50);
    job_free(&job);
}

TEST(a_failed_call_gives_its_cause_and_leaves_nothing_behind)
{
    struct csr saddle = random_band(20, 4, 0, 1.01, false, 2);

    for (int32_t i = 0; i < saddle.rows; i += 3)
        saddle.value[csr_find(&saddle, i, i)] = 0;
    expect_clean_failures(job_of(random_band(130, 11, 0, 1.01, false, 1), "multilevel", "split"));
    expect_clean_failures(job_of(random_band(130, 11, 0, 1.01, false, 1), "multilevel", "aggregate"));
    expect_clean_failures(job_of(saddle, "schur", "auto"));
}

static clspai_status solve(struct job *job)
{
    size_t rows = (size_t)job->a.csr.rows;
    double *b = calloc(2 * rows, sizeof *b);
    clspai_report *report = NULL;
    clspai_status status;

    b[0] = 1;
    TRY(clspai_options_set(job->context, job->options, "rtol", "1e-6"));
    TRY(clspai_solve(job->context, &job->a, NULL, job->options, CLSPAI_DOUBLE, b, b + rows, &report));
    assert_true(clspai_report_number(report, "converged") > 0);
    job->has_levels = clspai_report_number(report, "complexity") > 1;
done:
    clspai_report_destroy(report);
    free(b);
    return status;
}

TEST(with_little_memory_auto_takes_one_level_and_multilevel_says_why_it_cannot)
{
    int fallbacks = 0, refusals = 0;

    for (int k = 0; k < 2; k++) {
        struct job job = job_of(random_band(3000, 50, 0, 1.01, false, 3), k ? "multilevel" : "auto", "split");
        size_t bytes = (size_t)csr_entries(&job.a.csr) * 12;

        assert_ok(&job.context->log, solve(&job));
        assert_true(job.has_levels);
        for (pretence.memory = 7 * bytes; pretence.memory > bytes; pretence.memory -= bytes / 2) {
            clspai_status status = solve(&job);

            fallbacks += status == CLSPAI_OK && !job.has_levels;
            refusals += status != CLSPAI_OK && k;
            if (status != CLSPAI_OK)
                assert_fails(&job.context->log, status, CLSPAI_ERROR_MEMORY, "memory");
        }
        pretence.memory = 0;
        job_free(&job);
    }
    assert_true(fallbacks > 0 && refusals > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pretending_test(a_failed_call_gives_its_cause_and_leaves_nothing_behind),
        pretending_test(with_little_memory_auto_takes_one_level_and_multilevel_says_why_it_cannot),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
