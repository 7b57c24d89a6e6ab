/* Solving, applying, loading, checking and files through the public calls, on a machine that fails or is small. */
#include "api/handles.h"
#include "base/scalar.h"
#include "clspai_opencl.h"
#include "linalg/spmv.h"
#include "support/faults.h"
#include "support/folder.h"
#include "support/test.h"
#include "support/vectors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 64 };

/* A x = b for a b of ones. */
struct job {
    clspai_context *context;
    clspai_matrix a, *m;
    clspai_options *options;
    const char *path;
    enum packing packing;
    double b[MOST_ROWS], x[MOST_ROWS];
    double tolerance;
};

#define OK(job, call) assert_ok(&(job)->context->log, call)
#define FAILS(job, call, status, words) assert_fails(&(job)->context->log, call, status, words)

static void set(struct job *job, const char *name, const char *value)
{
    OK(job, clspai_options_set(job->context, job->options, name, value));
}

static struct job job_of(struct csr a, const char *method)
{
    struct job job = {.a.csr = a, .tolerance = 1e-8};

    assert_int_equal(clspai_context_create(&job.context), CLSPAI_OK);
    OK(&job, clspai_options_create(job.context, &job.options));
    set(&job, "method", method);
    for (int i = 0; i < a.rows; i++)
        job.b[i] = 1;
    return job;
}

/* Every method inverts it, or nearly, so that a solve makes few calls. */
static struct job tiny_job(const char *method)
{
    return job_of(dense_rows(2, (double[]){4, 1, 1, 3}), method);
}

static struct job band_job(const char *method)
{
    return job_of(random_band(MOST_ROWS, 7, 0, 1.1, false, 1), method);
}

static void job_free(struct job *job)
{
    clspai_matrix_destroy(job->m);
    clspai_options_destroy(job->options);
    clspai_context_destroy(job->context);
    csr_free(&job->a.csr);
}

static void survive(struct job *job, clspai_status (*run)(void *), void (*verify)(void *))
{
    assert_true(fail_each_call((struct trial){&job->context->log, run, verify, job}) > 0);
}

static void assert_solved(void *data)
{
    struct job *job = data;
    double complex x[MOST_ROWS], b[MOST_ROWS], *product;
    int32_t rows = job->a.csr.rows;

    scalar_convert((size_t)rows, CLSPAI_DOUBLE, job->x, CLSPAI_COMPLEX_DOUBLE, x);
    scalar_convert((size_t)rows, CLSPAI_DOUBLE, job->b, CLSPAI_COMPLEX_DOUBLE, b);
    product = host_product(&job->a.csr, CLSPAI_PLAIN, x);
    assert_near(vector_error(rows, product, b), 0, job->tolerance);
    free(product);
}

static clspai_status solve(void *data)
{
    struct job *job = data;
    clspai_report *report = NULL;
    clspai_status status;

    memset(job->x, 0, sizeof job->x);
    status = clspai_solve(job->context, &job->a, NULL, job->options, CLSPAI_DOUBLE, job->b, job->x, &report);
    assert_true(status == CLSPAI_OK ? clspai_report_number(report, "converged") == 1 : !report && job->x[0] == 0);
    clspai_report_destroy(report);
    return status;
}

static void assert_solves(struct job *job)
{
    OK(job, solve(job));
    assert_solved(job);
}

static const char *const solvers[] = {"cg", "bicgstab", "gmres"};

TEST(each_solver_survives_the_failure_of_each_call)
{
    struct job job = job_of(dense_rows(1, (double[]){4}), "jacobi");

    set(&job, "max-iters", "1");
    for (int k = 0; k < COUNT(solvers); k++) {
        set(&job, "solver", solvers[k]);
        survive(&job, solve, assert_solved);
    }
    job_free(&job);
}

/* Only one call fails, so the solve after a failed refresh must succeed, with the A from before. */
static clspai_status refresh_and_solve(void *data)
{
    struct job *job = data;
    clspai_solver *solver = NULL;
    clspai_report *report = NULL;
    clspai_status status, refreshed;
    double x = 0;

    TRY(clspai_solver_create(job->context, &job->a, NULL, job->options, &solver));
    refreshed = clspai_solver_refresh(solver, job->m, false);
    status = clspai_solver_solve(solver, NULL, 1, CLSPAI_DOUBLE, job->b, &x, &report);
    assert_true(status == CLSPAI_OK ? x == (refreshed == CLSPAI_OK ? 0.125 : 0.25) : refreshed == CLSPAI_OK && x == 0);
    TRY(refreshed == CLSPAI_OK ? status : refreshed);
done:
    clspai_report_destroy(report);
    clspai_solver_destroy(solver);
    return status;
}

TEST(a_solver_stays_usable_after_the_failure_of_each_call_in_a_refresh)
{
    struct job job = job_of(dense_rows(1, (double[]){4}), "jacobi");

    set(&job, "rtol", "1e-8");
    set(&job, "max-iters", "1");
    OK(&job, clspai_matrix_create(job.context, 1, 1, CLSPAI_INT32, 0, job.a.csr.start, job.a.csr.column, CLSPAI_DOUBLE,
                                  (double[]){8}, &job.m));
    survive(&job, refresh_and_solve, NULL);
    job_free(&job);
}

TEST(auto_survives_the_failure_of_each_call)
{
    struct job job = job_of(dense_rows(2, (double[]){0, 2, 1, 0}), "auto");

    set(&job, "max-iters", "1");
    /* Without memory for one step, auto goes on to GMRES, whose program the context would then keep. */
    set(&job, "solver", "gmres");
    assert_solves(&job);
    set(&job, "solver", "auto");
    survive(&job, solve, assert_solved);
    job_free(&job);
}

/* A job's A and b on the device, and room for its x. A zeroed struct owns nothing. */
struct on_device {
    struct device *device;
    struct device_csr a;
    struct buffer *b, *x;
};

static clspai_status upload_job(const struct job *job, size_t bytes, struct on_device *held)
{
    clspai_status status;

    TRY(context_device(job->context, &held->device));
    TRY(device_csr_upload(held->device, &job->a.csr, CLSPAI_DOUBLE, &held->a));
    TRY(buffer_upload(held->device, job->b, bytes, &held->b));
    TRY(buffer_create(held->device, bytes, &held->x));
done:
    return status;
}

static void on_device_free(struct on_device *held)
{
    buffer_release(held->b);
    buffer_release(held->x);
    device_csr_free(&held->a);
    if (held->device)
        buffers_trim(held->device);
}

static clspai_status multiply_packed(void *data)
{
    struct job *job = data;
    struct on_device held = {0};
    struct linop *product = NULL;
    clspai_status status;

    TRY(upload_job(job, sizeof job->x, &held));
    TRY(spmv_create(&held.a, job->packing, CLSPAI_DOUBLE, false, &product));
    TRY(operator_apply(product, (struct operands){.alpha = 1, .x = held.b, .y = held.x}));
    TRY(buffer_read(held.x, 0, sizeof job->x, job->x));
done:
    operator_destroy(product);
    on_device_free(&held);
    return status;
}

static void assert_sums_rows(void *data)
{
    const struct job *job = data;
    const struct csr *a = &job->a.csr;

    for (int32_t i = 0; i < a->rows; i++) {
        double sum = 0;

        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            sum += a->value[p];
        assert_near(job->x[i], sum, 1e-5);
    }
}

/* A solve packs only a matrix too large for this test. */
TEST(packing_survives_the_failure_of_each_call)
{
    struct job job = band_job("none");

    setenv("CLSPAI_TUNING", "gpu", 1);
    /* Each packing falls back on the one before, whose programs are then in the context already. */
    for (job.packing = PACK_NOTHING; job.packing <= PACK_IN_SINGLE; job.packing++)
        survive(&job, multiply_packed, assert_sums_rows);
    job_free(&job);
}

static void keep_m(struct job *job)
{
    clspai_preconditioner *built = NULL;

    OK(job, clspai_preconditioner_create(job->context, &job->a, job->options, &built));
    OK(job, clspai_preconditioner_export(built, &job->m));
    clspai_preconditioner_destroy(built);
}

static clspai_status load_apply_and_export(void *data)
{
    struct job *job = data;
    clspai_preconditioner *loaded = NULL;
    clspai_matrix *exported = NULL;
    clspai_status status;

    TRY(clspai_preconditioner_load(job->context, job->m, NULL, &loaded));
    TRY(clspai_preconditioner_apply(loaded, CLSPAI_TRANSPOSE, CLSPAI_DOUBLE, job->b, job->x));
    TRY(clspai_preconditioner_export(loaded, &exported));
    assert_same_csr(&exported->csr, &job->m->csr);
done:
    clspai_matrix_destroy(exported);
    clspai_preconditioner_destroy(loaded);
    return status;
}

TEST(loading_applying_and_exporting_survive_the_failure_of_each_call)
{
    for (int factor = 0; factor < 2; factor++) {
        struct job job = tiny_job(factor ? "fsai" : "spai");

        keep_m(&job);
        survive(&job, load_apply_and_export, assert_solved);
        job_free(&job);
    }
}

/* The library's own buffers stand for the caller's. */
static clspai_status work_on_buffers(void *data)
{
    struct job *job = data;
    struct on_device held = {0};
    const struct device_csr *a = &held.a;
    clspai_opencl_matrix *matrix = NULL;
    clspai_preconditioner *m = NULL;
    clspai_report *report = NULL;
    size_t bytes = (size_t)job->a.csr.rows * sizeof(double);
    clspai_status status;

    TRY(upload_job(job, bytes, &held));
    TRY(clspai_opencl_matrix_create(job->context, a->rows, a->entries, a->start->memory, a->column->memory,
                                    CLSPAI_DOUBLE, a->value->memory, &matrix));
    TRY(clspai_opencl_preconditioner_create(matrix, job->options, &m));
    TRY(clspai_opencl_preconditioner_refresh(m, a->value->memory));
    TRY(clspai_opencl_preconditioner_apply(m, CLSPAI_PLAIN, CLSPAI_DOUBLE, held.b->memory, held.x->memory));
    TRY(clspai_opencl_solve(matrix, m, job->options, CLSPAI_DOUBLE, held.b->memory, held.x->memory, &report));
    TRY(buffer_read(held.x, 0, bytes, job->x));
done:
    clspai_report_destroy(report);
    clspai_preconditioner_destroy(m);
    clspai_opencl_matrix_destroy(matrix);
    on_device_free(&held);
    return status;
}

static clspai_status adopt_queue(void *data)
{
    struct job *job = data;
    struct device *adopted = NULL;
    clspai_status status = device_adopt(&job->context->log, job->context->device->queue, &adopted);

    device_close(adopted);
    return status;
}

TEST(the_calls_on_a_callers_queue_and_buffers_survive_the_failure_of_each_call)
{
    struct job job = job_of(dense_rows(1, (double[]){4}), "jacobi");

    survive(&job, work_on_buffers, assert_solved);
    survive(&job, adopt_queue, NULL);
    job_free(&job);
}

static clspai_status check(void *data)
{
    struct job *job = data;
    clspai_report *report = NULL;
    clspai_status status = clspai_matrix_check(job->context, &job->a, job->m, NULL, 0, &report);

    assert_true(status != CLSPAI_OK || clspai_report_number(report, "check.passed") == 1);
    clspai_report_destroy(report);
    return status;
}

TEST(the_check_survives_the_failure_of_each_allocation)
{
    static const char *const settings[][3] = {
        {"spai", "scale", "match"}, {"spai", "adaptive", "true"}, {"spai", "filter", "0.1"},   {"spai", "power", "2"},
        {"isai", "side", "right"},  {"fsai", "scale", "diag"},    {"fsai", "adaptive", "true"}};

    for (int k = 0; k < COUNT(settings); k++) {
        struct job job = job_of(dense_rows(3, (double[]){4, 3, 0, 3, 5, 1, 0, 1, 4}), settings[k][0]);

        set(&job, settings[k][1], settings[k][2]);
        keep_m(&job);
        survive(&job, check, NULL);
        job_free(&job);
    }
}

static clspai_status write_and_read(void *data)
{
    struct job *job = data;
    clspai_matrix *matrix = NULL, *column = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    remove(job->path);
    status = clspai_matrix_write(job->context, &job->a, job->path);
    assert_int_equal(folder_count(), status == CLSPAI_OK);
    TRY(status);
    TRY(clspai_matrix_read(job->context, job->path, &matrix));
    assert_same_csr(&matrix->csr, &job->a.csr);
    TRY(clspai_matrix_describe(job->context, matrix, &report));
    TRY(clspai_vector_write(job->context, job->a.csr.rows, CLSPAI_DOUBLE, job->b, job->path));
    TRY(clspai_vector_read(job->context, job->path, &column));
    TRY(clspai_vector_export(job->context, column, CLSPAI_DOUBLE, job->x));
    assert_memory_equal(job->x, job->b, sizeof job->b);
done:
    remove(job->path);
    clspai_report_destroy(report);
    clspai_matrix_destroy(matrix);
    clspai_matrix_destroy(column);
    return status;
}

static clspai_status read_matrix(void *data)
{
    struct job *job = data;
    clspai_matrix *matrix = NULL;
    clspai_status status = clspai_matrix_read(job->context, job->path, &matrix);

    assert_true(status != CLSPAI_OK || clspai_matrix_entries(matrix) == 32);
    clspai_matrix_destroy(matrix);
    return status;
}

TEST(writing_and_reading_survive_the_failure_of_each_allocation)
{
    static const char *const paths[] = {"a.mtx", "a.mtx.gz", "a.mtx.zst", "a.mtx.zip"};
    struct job job = tiny_job("none");

    for (int k = 0; k < COUNT(paths); k++) {
        job.path = paths[k];
        survive(&job, write_and_read, NULL);
    }
    job.path = "gen:grid7:2";
    survive(&job, read_matrix, NULL);
    job_free(&job);
}

/* Scratch leaves the largest work space behind. */
TEST(the_work_space_of_an_idle_preconditioner_makes_room_and_a_refresh_gets_another)
{
    for (int at_launch = 0; at_launch < 2; at_launch++) {
        struct job job = band_job("spai");
        clspai_preconditioner *m = NULL;
        struct device *device;
        size_t held;

        set(&job, "kernel", "scratch");
        OK(&job, clspai_preconditioner_create(job.context, &job.a, job.options, &m));
        device = job.context->device;
        held = device->bytes_held;
        if (at_launch)
            pretence.memory = held;
        else
            device->info.global_memory = held;
        OK(&job, clspai_preconditioner_apply(m, CLSPAI_TRANSPOSE, CLSPAI_DOUBLE, job.b, job.x));
        assert_true(device->bytes_held < held);
        OK(&job, clspai_preconditioner_refresh(m, &job.a));
        pretence.memory = 0;
        clspai_preconditioner_destroy(m);
        job_free(&job);
    }
}

TEST(a_small_gpu_without_double_precision_solves_in_single)
{
    struct job job = band_job("jacobi");

    setenv("CLSPAI_TUNING", "gpu", 1);
    pretence = (struct pretence){.no_fp64 = true, .largest_group = 64, .kernel_group = 64, .local_memory = 32 << 10};
    FAILS(&job, solve(&job), CLSPAI_ERROR_NO_DEVICE, "--precision single");
    set(&job, "precision", "single");
    job.tolerance = 1e-4;
    assert_solves(&job);
    for (const struct program *program = job.context->device->programs; program; program = program->next)
        assert_true(scalar_is_single(program->scalar) && !strstr(program->options, "STORED_SINGLE=0"));
    job_free(&job);
}

TEST(gmres_restarts_sooner_if_its_basis_outgrows_a_buffer_unless_told_when_to)
{
    struct job job = band_job("jacobi");

    pretence.largest_buffer = 8 * sizeof job.x;
    set(&job, "solver", "gmres");
    assert_solves(&job);
    set(&job, "restart", "8");
    FAILS(&job, solve(&job), CLSPAI_ERROR_MEMORY, "lower --restart");
    job_free(&job);
}

/* Each call meets the limit first, on a device that starts too wide. */
static void assert_narrows(struct job *job, clspai_status (*run)(void *))
{
    struct device *device = job->context->device;

    device->group = 128;
    OK(job, run(job));
    assert_solved(job);
    assert_int_equal(device->group, 64);
}

TEST(every_call_narrows_work_groups_that_a_kernel_cannot_run_in)
{
    struct job job = tiny_job("spai");

    keep_m(&job);
    pretence.kernel_group = 96;
    assert_narrows(&job, load_apply_and_export);
    set(&job, "method", "jacobi");
    assert_narrows(&job, solve);
    assert_narrows(&job, work_on_buffers);
    job_free(&job);
}

TEST(a_device_older_than_opencl_1_2_is_refused)
{
    struct job job = tiny_job("jacobi");

    pretence.is_opencl_1_1 = true;
    FAILS(&job, solve(&job), CLSPAI_ERROR_NO_DEVICE, "older than OpenCL 1.2");
    job_free(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_solver_survives_the_failure_of_each_call),
        cmocka_unit_test(a_solver_stays_usable_after_the_failure_of_each_call_in_a_refresh),
        cmocka_unit_test(auto_survives_the_failure_of_each_call),
        pretending_test(packing_survives_the_failure_of_each_call),
        cmocka_unit_test(loading_applying_and_exporting_survive_the_failure_of_each_call),
        cmocka_unit_test(the_calls_on_a_callers_queue_and_buffers_survive_the_failure_of_each_call),
        cmocka_unit_test(the_check_survives_the_failure_of_each_allocation),
        folder_test(writing_and_reading_survive_the_failure_of_each_allocation),
        pretending_test(the_work_space_of_an_idle_preconditioner_makes_room_and_a_refresh_gets_another),
        pretending_test(a_small_gpu_without_double_precision_solves_in_single),
        pretending_test(gmres_restarts_sooner_if_its_basis_outgrows_a_buffer_unless_told_when_to),
        pretending_test(every_call_narrows_work_groups_that_a_kernel_cannot_run_in),
        pretending_test(a_device_older_than_opencl_1_2_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
