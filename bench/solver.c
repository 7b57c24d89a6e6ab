/* Times a solver that stays, with A and the vectors in OpenCL buffers. Prints one JSON object, in seconds.
 *
 *     clspai-solver MATRIX REPEATS [OPTION VALUE]...
 */
#include "median.h"

#include <clspai_opencl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { COLUMNS = 8, PRODUCTS = 20, MOST_REPEATS = 99 };

static clspai_context *context;
static cl_command_queue queue;
static int repeats;

static void require(int holds, const char *cause)
{
    if (!holds) {
        fprintf(stderr, "clspai-solver: %s\n", cause);
        exit(2);
    }
}

static void check(clspai_status status)
{
    require(status == CLSPAI_OK, clspai_context_message(context));
}

static double now(void)
{
    struct timespec time;

    require(clFinish(queue) == CL_SUCCESS, "the queue has failed");
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *array_of(int64_t count, size_t size)
{
    void *array = calloc((size_t)count, size);

    require(array != NULL, "out of memory");
    return array;
}

/* Frees the array. */
static cl_mem buffer_of(void *array, int64_t count, size_t size)
{
    cl_context opencl;
    cl_mem buffer;

    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &opencl, NULL);
    buffer = clCreateBuffer(opencl, CL_MEM_COPY_HOST_PTR, (size_t)count * size, array, NULL);
    require(buffer != NULL, "out of device memory");
    free(array);
    return buffer;
}

struct problem {
    int64_t rows;
    clspai_opencl_matrix *a;
    clspai_solver *solver;
    cl_mem b, x;
};

static struct problem upload(const clspai_matrix *a)
{
    int64_t rows = clspai_matrix_rows(a), entries = clspai_matrix_entries(a);
    cl_int *start = array_of(rows + 1, sizeof *start), *column = array_of(entries, sizeof *column);
    double *value = array_of(entries, sizeof *value), *b = array_of(rows * COLUMNS, sizeof *b);
    struct problem problem = {.rows = rows};

    check(clspai_matrix_export(context, a, CLSPAI_INT32, 0, start, column, CLSPAI_DOUBLE, value));
    check(clspai_opencl_matrix_create(context, rows, entries, buffer_of(start, rows + 1, sizeof *start),
                                      buffer_of(column, entries, sizeof *column), CLSPAI_DOUBLE,
                                      buffer_of(value, entries, sizeof *value), &problem.a));
    /* The first column is ones, and the others are waves about it. */
    for (int c = 0; c < COLUMNS; c++)
        for (int64_t i = 0; i < rows; i++)
            b[c * rows + i] = 1 + sin((double)(c * i));
    problem.b = buffer_of(b, rows * COLUMNS, sizeof *b);
    problem.x = buffer_of(array_of(rows * COLUMNS, sizeof *b), rows * COLUMNS, sizeof *b);
    return problem;
}

/* Here and below, a first run warms up. Loaded as an M, A is multiplied as plain CSR. */
static void time_product(const clspai_matrix *a, const struct problem *problem)
{
    double seconds[MOST_REPEATS + 1];
    clspai_preconditioner *loaded;

    check(clspai_preconditioner_load(context, a, NULL, &loaded));
    for (int k = 0; k <= repeats; k++) {
        double began = now();

        for (int product = 0; product < PRODUCTS; product++)
            check(clspai_opencl_preconditioner_apply(loaded, CLSPAI_PLAIN, CLSPAI_DOUBLE, problem->b, problem->x));
        seconds[k] = (now() - began) / PRODUCTS;
    }
    clspai_preconditioner_destroy(loaded);
    printf("\"product\": %g", median(seconds + 1, repeats));
}

static clspai_report *solve(const struct problem *problem, const clspai_options *options, int columns)
{
    clspai_report *report;

    check(
        clspai_opencl_solver_solve(problem->solver, options, columns, CLSPAI_DOUBLE, problem->b, problem->x, &report));
    require(clspai_report_number(report, "converged") == 1, "a solve did not converge");
    return report;
}

static void clear_x(const struct problem *problem)
{
    const double zero = 0;

    clEnqueueFillBuffer(queue, problem->x, &zero, sizeof zero, 0, (size_t)problem->rows * COLUMNS * sizeof zero, 0,
                        NULL, NULL);
}

static void time_solve(const struct problem *problem, const char *name, int columns, int from_zero)
{
    double seconds[MOST_REPEATS + 1], iterations = 0;

    for (int k = 0; k <= repeats; k++) {
        if (from_zero)
            clear_x(problem);
        double began = now();
        clspai_report *report = solve(problem, NULL, columns);

        seconds[k] = now() - began;
        iterations = clspai_report_number(report, "iterations");
        clspai_report_destroy(report);
    }
    printf(", \"%s\": %g, \"%s_iterations\": %g", name, median(seconds + 1, repeats), name, iterations);
}

/* The option repeat builds M again with the device's pool warm, as a refresh finds it. */
static void time_setup_and_refresh(const struct problem *problem)
{
    double seconds[MOST_REPEATS + 1];
    clspai_options *again;
    clspai_report *report;

    check(clspai_options_create(context, &again));
    check(clspai_options_set_integer(context, again, "repeat", repeats));
    clear_x(problem);
    report = solve(problem, again, 1);
    for (int k = 0; k <= repeats; k++) {
        double began = now();

        check(clspai_opencl_solver_refresh(problem->solver, problem->a, 0));
        seconds[k] = now() - began;
    }
    printf(", \"method\": \"%s\", \"setup\": %g, \"refresh\": %g", clspai_report_text(report, "method"),
           clspai_report_number(report, "seconds.setup"), median(seconds + 1, repeats));
    clspai_report_destroy(report);
    clspai_options_destroy(again);
}

static void print_notice(void *data, const char *text)
{
    (void)data;
    fprintf(stderr, "%s\n", text);
}

int main(int argc, char **argv)
{
    clspai_options *options;
    clspai_matrix *a;
    struct problem problem;

    repeats = argc >= 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    require(argc % 2 == 1 && repeats >= 1 && repeats <= MOST_REPEATS, "give MATRIX REPEATS [OPTION VALUE]...");
    require(clspai_context_create(&context) == CLSPAI_OK, "out of memory");
    clspai_context_set_notice_handler(context, print_notice, NULL);
    check(clspai_options_create(context, &options));
    for (int k = 3; k < argc; k += 2)
        check(clspai_options_set(context, options, argv[k] + strspn(argv[k], "-"), argv[k + 1]));
    check(clspai_matrix_read(context, argv[1], &a));
    check(clspai_opencl_get_queue(context, &queue));
    problem = upload(a);
    check(clspai_opencl_solver_create(problem.a, NULL, options, &problem.solver));
    printf("{");
    time_product(a, &problem);
    time_solve(&problem, "one", 1, 1);
    time_solve(&problem, "idle", 1, 0);
    time_solve(&problem, "eight", COLUMNS, 1);
    time_setup_and_refresh(&problem);
    printf("}\n");
    return 0;
}
