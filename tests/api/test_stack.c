/* No length of row may overflow a stack: neither the caller's, nor those of a CPU driver's threads. */
#define _GNU_SOURCE /* for pthread_setattr_default_np */

#include "clspai.h"
#include "support/test.h"

#include <pthread.h>

/* A sanitizer pads every frame. */
#ifdef __SANITIZE_ADDRESS__
enum { STACK_SIZE = 512 << 10 };
#else
enum { STACK_SIZE = 128 << 10 };
#endif

struct job {
    const char *method;
    clspai_context *context;
    clspai_status status;
    clspai_report *report;
};

static void *build_and_check(void *data)
{
    struct job *job = data;
    clspai_matrix *a = NULL, *m = NULL;
    clspai_options *options = NULL;
    clspai_preconditioner *preconditioner = NULL;
    clspai_status status;

    TRY(clspai_matrix_read(job->context, "gen:block81:4", &a));
    TRY(clspai_options_create(job->context, &options));
    TRY(clspai_options_set(job->context, options, "method", job->method));
    TRY(clspai_preconditioner_create(job->context, a, options, &preconditioner));
    TRY(clspai_preconditioner_export(preconditioner, &m));
    TRY(clspai_matrix_check(job->context, a, m, NULL, 20, &job->report));
done:
    job->status = status;
    clspai_matrix_destroy(m);
    clspai_preconditioner_destroy(preconditioner);
    clspai_options_destroy(options);
    clspai_matrix_destroy(a);
    return NULL;
}

TEST(long_rows_are_built_and_checked_with_128_kib_of_stack_in_every_thread)
{
    static const char *const methods[] = {"spai", "isai", "fsai"};
    pthread_attr_t small;
    clspai_context *context;

    assert_false(pthread_attr_init(&small) || pthread_attr_setstacksize(&small, STACK_SIZE) ||
                 pthread_setattr_default_np(&small) || pthread_attr_destroy(&small));
    assert_int_equal(clspai_context_create(&context), CLSPAI_OK);
    for (int k = 0; k < COUNT(methods); k++) {
        struct job job = {methods[k], .context = context};
        pthread_t thread;

        assert_false(pthread_create(&thread, NULL, build_and_check, &job) || pthread_join(thread, NULL));
        if (job.status != CLSPAI_OK)
            fail_msg("%s", clspai_context_message(context));
        assert_true(clspai_report_number(job.report, "check.passed") == 1);
        clspai_report_destroy(job.report);
    }
    clspai_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_rows_are_built_and_checked_with_128_kib_of_stack_in_every_thread),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
