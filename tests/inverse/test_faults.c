/* Building and refreshing through the public calls, on a machine that fails or is small. */
#include "api/handles.h"
#include "inverse/building.h"
#include "support/faults.h"

#include "inverse/constants.cl"

#include <pthread.h>

/* A context, and what is built in it. */
struct job {
    clspai_context *context;
    clspai_matrix a;
    clspai_options options;
    clspai_preconditioner *preconditioner;
    clspai_matrix *m, *first_m;
    clspai_status status;
};

static struct job job_of(struct csr a, const char *flags)
{
    struct job job = {.a.csr = a, .options.values = options_from(flags)};

    assert_int_equal(clspai_context_create(&job.context), CLSPAI_OK);
    return job;
}

static void job_free(struct job *job)
{
    clspai_matrix_destroy(job->m);
    clspai_matrix_destroy(job->first_m);
    clspai_preconditioner_destroy(job->preconditioner);
    clspai_context_destroy(job->context);
    csr_free(&job->a.csr);
}

static clspai_status build(void *data)
{
    struct job *job = data;
    clspai_preconditioner *preconditioner = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    TRY(clspai_preconditioner_create(job->context, &job->a, &job->options, &preconditioner));
    TRY(clspai_preconditioner_describe(preconditioner, &report));
    TRY(clspai_preconditioner_export(preconditioner, &job->m));
done:
    clspai_report_destroy(report);
    clspai_preconditioner_destroy(preconditioner);
    return status;
}

static clspai_status refresh(void *data)
{
    struct job *job = data;
    clspai_status status;

    TRY(clspai_preconditioner_refresh(job->preconditioner, &job->a));
    TRY(clspai_preconditioner_export(job->preconditioner, &job->m));
done:
    return status;
}

/* Takes M from the job. The first must pass the check, and the later ones be the same. */
static void verify_job(void *data)
{
    struct job *job = data;

    if (job->first_m) {
        assert_same_csr(&job->m->csr, &job->first_m->csr);
        clspai_matrix_destroy(job->m);
    } else {
        struct reference_subject subject = {&job->m->csr, job->m->unfiltered.start ? &job->m->unfiltered : NULL, false,
                                            NULL};
        struct reference_result result;

        assert_done(reference_check(&test_log, &job->a.csr, &subject, &job->options.values, 0, &result));
        assert_passes(result);
        job->first_m = job->m;
    }
    job->m = NULL;
}

static void assert_builds(struct job *job)
{
    assert_ok(&job->context->log, build(job));
    verify_job(job);
}

static void *build_in_thread(void *data)
{
    struct job *job = data;

    job->status = build(job);
    return NULL;
}

/* The first test, so that the threads also start the driver together. */
TEST(eight_threads_with_a_context_each_get_right_results)
{
    struct job jobs[8];
    pthread_t threads[COUNT(jobs)];

    for (int k = 0; k < COUNT(jobs); k++)
        jobs[k] = job_of(random_matrix((uint64_t)k, false, k % 3 == METHOD_FSAI), method_flags[k % 3]);
    for (int k = 0; k < COUNT(jobs); k++)
        assert_int_equal(pthread_create(&threads[k], NULL, build_in_thread, &jobs[k]), 0);
    for (int k = 0; k < COUNT(jobs); k++)
        assert_int_equal(pthread_join(threads[k], NULL), 0);
    for (int k = 0; k < COUNT(jobs); k++) {
        assert_ok(&jobs[k].context->log, jobs[k].status);
        verify_job(&jobs[k]);
        job_free(&jobs[k]);
    }
}

/* Between them they take every path of the set-up. The first row of the matrix makes isai fall back. */
static const char *const settings[] = {
    "--method isai",
    "--method spai --side right --scale match --power 2 --threshold 0.01 --max-entries 3 --filter 0.01",
    "--method fsai --scale diag",
    "--method jacobi",
};

static struct job small_job(const char *flags)
{
    if (strstr(flags, "fsai"))
        return job_of(SPARSE(3, 4, 1, 0, 1, 4, 1, 0, 1, 4), flags);
    return job_of(SPARSE(4, 1, 1, 0, 0, 1, 1, 2, 0, 0, 3, 1, 1, 0, 0, 1, 5), flags);
}

TEST(a_build_survives_the_failure_of_each_call)
{
    for (int k = 0; k < COUNT(settings); k++) {
        struct job job = small_job(settings[k]);

        assert_true(fail_each_call((struct trial){&job.context->log, build, verify_job, &job}) > 50);
        job_free(&job);
    }
}

TEST(an_adaptive_build_survives_the_failure_of_each_call)
{
    struct job job = small_job("--adaptive --eps 0.1");

    assert_true(fail_each_call((struct trial){&job.context->log, build, verify_job, &job}) > 50);
    job_free(&job);
}

/* After a refresh that failed, another restores what the preconditioner holds. */
static clspai_status refresh_and_recover(void *data)
{
    struct job *job = data;
    clspai_status status = refresh(job);

    if (status != CLSPAI_OK) {
        assert_ok(&job->context->log, refresh(job));
        verify_job(job);
    }
    return status;
}

TEST(a_refresh_survives_the_failure_of_each_call)
{
    static const char *const flags[] = {"--method isai", "--side right --scale match", "--method fsai --scale diag"};

    for (int k = 0; k < COUNT(flags); k++) {
        struct job job = small_job(flags[k]);

        assert_ok(&job.context->log,
                  clspai_preconditioner_create(job.context, &job.a, &job.options, &job.preconditioner));
        assert_true(fail_each_call((struct trial){&job.context->log, refresh_and_recover, verify_job, &job}) > 50);
        job_free(&job);
    }
}

/* Changing signs keeps the capped pattern, and changes the product of the two dense rows. */
TEST(dense_rows_are_multiplied_again_by_a_refresh_and_survive_the_failure_of_each_call)
{
    struct job job = job_of(bordered_matrix(DENSE_ROW + 1, 2, false), "--max-entries 4");

    assert_ok(&job.context->log, clspai_preconditioner_create(job.context, &job.a, &job.options, &job.preconditioner));
    for (int32_t p = 0; p < csr_entries(&job.a.csr); p += 3)
        job.a.csr.value[p] *= -1;
    assert_ok(&job.context->log, refresh(&job));
    verify_job(&job);
    clspai_preconditioner_destroy(job.preconditioner);
    job.preconditioner = NULL;
    assert_true(fail_each_call((struct trial){&job.context->log, build, verify_job, &job}) > 50);
    job_free(&job);
}

static clspai_status open_and_compile(void *data)
{
    struct device *device = NULL;
    struct program *program;
    bool can_launch;
    clspai_status status;

    TRY(device_open(data, NULL, &device));
    TRY(program_find(device, "device/selftest.cl", CLSPAI_COMPLEX_FLOAT, &program, NO_DEFINES));
    TRY(program_can_launch(program, "selftest", &can_launch));
done:
    device_close(device);
    return status;
}

TEST(opening_a_device_and_compiling_survive_the_failure_of_each_call)
{
    /* A context that stays open keeps the driver from starting again for each run. */
    assert_done(device_open(&test_log, NULL, &test_device));
    assert_true(fail_each_call((struct trial){&test_log, open_and_compile, NULL, &test_log}) > 50);
    device_close(test_device);
}

TEST(no_device_is_named_with_its_remedy_and_the_context_may_try_again)
{
    struct job job = small_job("");

    pretence.no_platform = true;
    assert_fails(&job.context->log, build(&job), CLSPAI_ERROR_NO_DEVICE, "pocl-opencl-icd");
    pretence.no_platform = false;
    assert_builds(&job);
    job_free(&job);
}

static struct job job_in_scratch(void)
{
    struct job job = job_of(random_matrix(4, false, false), "--power 3");

    job.options.values.kernel = KERNEL_SCRATCH;
    return job;
}

TEST(memory_that_runs_out_at_the_launch_makes_the_batches_smaller)
{
    struct job job = job_in_scratch();
    const struct device *device;

    assert_builds(&job);
    device = job.context->device;
    assert_true(device->bytes_peak > 400000);
    pretence.memory = 100000;
    assert_builds(&job);
    pretence.memory = 30000;
    assert_fails(&job.context->log, build(&job), CLSPAI_ERROR_MEMORY, "out of device memory while launching");
    assert_int_equal(device->bytes_held, 0);
    job_free(&job);
}

TEST(an_adaptive_build_also_retreats_to_smaller_batches)
{
    struct job job = job_of(random_matrix(4, false, false), "--adaptive --eps 0.2");

    job.options.values.kernel = KERNEL_SCRATCH;
    assert_builds(&job);
    pretence.memory = job.context->device->bytes_peak / 3;
    assert_builds(&job);
    assert_true(job.context->device->bytes_peak > pretence.memory);
    job_free(&job);
}

TEST(memory_that_runs_out_at_the_allocation_makes_the_batches_smaller)
{
    struct job job = job_in_scratch();
    struct device *device;

    assert_builds(&job);
    device = job.context->device;
    job.options.values.memory = 1 << 30;
    device->info.global_memory = 100000;
    assert_builds(&job);
    device->info.global_memory = 30000;
    assert_fails(&job.context->log, build(&job), CLSPAI_ERROR_MEMORY, "MiB in use");
    job_free(&job);
}

TEST(the_work_space_keeps_to_the_largest_buffer_and_a_matrix_past_it_is_refused)
{
    struct job job = job_in_scratch(), large = job_of(arrow_matrix(5000, 0), "");

    pretence.largest_buffer = 30000;
    assert_builds(&job);
    assert_fails(&large.context->log, build(&large), CLSPAI_ERROR_MEMORY, "allows at most");
    job_free(&large);
    job_free(&job);
}

TEST(a_device_without_double_precision_names_single_and_builds_in_it)
{
    struct job job = small_job("");
    clspai_report *report;

    pretence.no_fp64 = true;
    assert_fails(&job.context->log, build(&job), CLSPAI_ERROR_NO_DEVICE, "--precision single");
    job.options.values = options_from("--precision single");
    assert_builds(&job);
    assert_ok(&job.context->log, clspai_context_test_device(job.context, &report));
    for (const struct program *program = job.context->device->programs; program; program = program->next)
        assert_true(scalar_is_single(program->scalar));
    clspai_report_destroy(report);
    job_free(&job);
}

static int64_t rows_in_scratch(struct job *job)
{
    assert_builds(job);
    assert_ok(&job->context->log,
              clspai_preconditioner_create(job->context, &job->a, &job->options, &job->preconditioner));
    return job->preconditioner->built->rows.by_tier[TIER_SCRATCH];
}

TEST(rows_whose_team_is_larger_than_a_work_group_go_to_scratch)
{
    struct job job = job_of(matrix_with_long_rows(110, 4, false, false), "--method isai");

    setenv("CLSPAI_TUNING", "gpu", 1);
    pretence = (struct pretence){.largest_group = 64, .kernel_group = 64, .local_memory = 32 << 10};
    assert_int_equal(rows_in_scratch(&job), 4);
    job_free(&job);
}

/* PoCL 5 and 6 give 0 for every kernel. */
static bool counts_local_memory(struct job *job)
{
    struct device *device;
    struct program *program;
    cl_ulong before;
    bool can_launch;

    assert_ok(&job->context->log, context_device(job->context, &device));
    before = device->info.local_memory;
    device->info.local_memory = 0;
    assert_ok(&job->context->log,
              program_find(device, "device/selftest.cl", CLSPAI_COMPLEX_FLOAT, &program, NO_DEFINES));
    assert_ok(&job->context->log, program_can_launch(program, "selftest", &can_launch));
    device->info.local_memory = before;
    return !can_launch;
}

TEST(rows_whose_kernel_needs_more_local_memory_than_there_is_go_to_scratch)
{
    for (int is_serial = 0; is_serial < 2; is_serial++) {
        struct job job = job_of(matrix_with_long_rows(10, 2, false, false), "--method isai");

        setenv("CLSPAI_TUNING", is_serial ? "cpu" : "gpu", 1);
        pretence = (struct pretence){.largest_group = 64, .local_memory = is_serial ? 2048 : 1024};
        if (is_serial || counts_local_memory(&job))
            assert_true(rows_in_scratch(&job) >= 2);
        job_free(&job);
    }
}

TEST(kernels_that_allow_only_small_work_groups_are_built_again_for_them)
{
    struct job job = small_job("--method isai");
    struct program *wide;
    struct device *device;

    assert_ok(&job.context->log, context_device(job.context, &device));
    assert_ok(&job.context->log, program_find(device, "inverse/statistics.cl", CLSPAI_DOUBLE, &wide, NO_DEFINES));
    pretence.kernel_group = 24;
    assert_builds(&job);
    assert_int_equal(device->group, 16);
    assert_fails(&job.context->log, LAUNCH(wide, "invert_diagonal", 1, INT(0)), CLSPAI_ERROR_DEVICE, "CLSPAI_GROUP=16");
    job_free(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pretending_test(eight_threads_with_a_context_each_get_right_results),
        pretending_test(a_build_survives_the_failure_of_each_call),
        pretending_test(an_adaptive_build_survives_the_failure_of_each_call),
        pretending_test(a_refresh_survives_the_failure_of_each_call),
        pretending_test(dense_rows_are_multiplied_again_by_a_refresh_and_survive_the_failure_of_each_call),
        pretending_test(opening_a_device_and_compiling_survive_the_failure_of_each_call),
        pretending_test(no_device_is_named_with_its_remedy_and_the_context_may_try_again),
        pretending_test(memory_that_runs_out_at_the_launch_makes_the_batches_smaller),
        pretending_test(an_adaptive_build_also_retreats_to_smaller_batches),
        pretending_test(memory_that_runs_out_at_the_allocation_makes_the_batches_smaller),
        pretending_test(the_work_space_keeps_to_the_largest_buffer_and_a_matrix_past_it_is_refused),
        pretending_test(a_device_without_double_precision_names_single_and_builds_in_it),
        pretending_test(rows_whose_team_is_larger_than_a_work_group_go_to_scratch),
        pretending_test(rows_whose_kernel_needs_more_local_memory_than_there_is_go_to_scratch),
        pretending_test(kernels_that_allow_only_small_work_groups_are_built_again_for_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
