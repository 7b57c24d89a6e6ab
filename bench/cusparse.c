/* clspai-cusparse MATRIX cg|bicgstab REPEATS: the textbook solver on cuSPARSE and cuBLAS, with b = 1 and x0 = 0.
 *
 * It runs with Jacobi, whose diagonal is inverted beforehand and not timed, and with IC(0) for CG or ILU(0) for
 * BiCGSTAB. It stops when its recurrence reaches 1e-8, and then reports the true residual, untimed. A time is the
 * median of set-up plus solve over REPEATS runs after the first, and `setup` is that of the set-up alone. Prints one
 * JSON object, with the card's copy bandwidth. */
#include "clspai.h"
#include "cusparse_operators.h"
#include "median.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

enum { MOST_ITERATIONS = 2000, MOST_REPEATS = 99 };
static const double tolerance = 1e-8;

static struct operators operators;
static int n;

static double *new_vector(void)
{
    return device_allocate((size_t)n * sizeof(double));
}

static double dot(const double *x, const double *y)
{
    double sum;

    CUBLAS(cublasDdot(operators.blas, n, x, 1, y, 1, &sum));
    return sum;
}

/* y = a x + b y, in one pass */
static void combine(double a, const double *x, double b, double *y)
{
    if (b == 1)
        CUBLAS(cublasDaxpy(operators.blas, n, &a, x, 1, y, 1));
    else
        CUBLAS(cublasDgeam(operators.blas, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &a, x, n, &b, y, n, y, n));
}

/* ||b||^2 is n. NaN ends the iteration too. */
static int goes_on(const double *r, int iterations)
{
    return iterations < MOST_ITERATIONS && dot(r, r) > tolerance * tolerance * n;
}

static int cg(const double *b, double *x)
{
    double *r = new_vector(), *z = new_vector(), *p = new_vector(), *q = new_vector(), rho = 1;
    int iterations = 0;

    for (combine(1, b, 1, r); goes_on(r, iterations); iterations++) {
        double last_rho = rho, alpha;

        precondition(&operators, r, z);
        rho = dot(r, z);
        combine(1, z, rho / last_rho, p);
        multiply(&operators, p, q);
        alpha = rho / dot(p, q);
        combine(alpha, p, 1, x);
        combine(-alpha, q, 1, r);
    }
    return iterations;
}

static int bicgstab(const double *b, double *x)
{
    double *r = new_vector(), *p = new_vector(), *v = new_vector(), *z = new_vector(), *t = new_vector();
    double rho = 1, alpha = 1, omega = 1;
    int iterations = 0;

    for (combine(1, b, 1, r); goes_on(r, iterations); iterations++) {
        double last_rho = rho;

        rho = dot(b, r);
        combine(-omega, v, 1, p);
        combine(1, r, rho / last_rho * alpha / omega, p);
        precondition(&operators, p, z);
        multiply(&operators, z, v);
        alpha = rho / dot(b, v);
        combine(alpha, z, 1, x);
        combine(-alpha, v, 1, r);
        precondition(&operators, r, z);
        multiply(&operators, z, t);
        omega = dot(t, r) / dot(t, t);
        combine(omega, z, 1, x);
        combine(-omega, t, 1, r);
    }
    return iterations;
}

static double drained_clock(void)
{
    struct timespec now;

    CUDA(cudaDeviceSynchronize());
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void print_solve(const char *name, enum preconditioner preconditioner, int (*solver)(const double *, double *),
                        const double *b, int repeats)
{
    double seconds[MOST_REPEATS + 1], setup[MOST_REPEATS + 1], residual = 0;
    int iterations = 0;

    for (int k = 0; k <= repeats; k++) {
        double began = drained_clock(), *x = new_vector(), *r = new_vector();

        operators_set_up(&operators, preconditioner, r);
        setup[k] = drained_clock() - began;
        iterations = solver(b, x);
        seconds[k] = drained_clock() - began;
        multiply(&operators, x, r);
        combine(-1, b, 1, r);
        residual = sqrt(dot(r, r) / n);
        operators_tear_down(&operators);
        device_release_all();
    }
    printf("\"%s\": {\"seconds\": %.6e, \"setup\": %.6e, \"iterations\": %d, \"relative_residual\": %.3e}, ", name,
           median(seconds + 1, (size_t)repeats), median(setup + 1, (size_t)repeats), iterations,
           isfinite(residual) ? residual : 1e308);
}

/* Bytes read and written in a second. */
static double copy_bandwidth(void)
{
    const size_t bytes = (size_t)1 << 29;
    const int copies = 10;
    char *memory = device_allocate(2 * bytes);
    double began = drained_clock();

    for (int k = 0; k < copies; k++)
        CUDA(cudaMemcpyAsync(memory, memory + bytes, bytes, cudaMemcpyDeviceToDevice, 0));
    return 2.0 * copies * (double)bytes / (drained_clock() - began);
}

static void *host_allocate(int count, size_t size)
{
    void *memory = calloc((size_t)count, size);

    require(!memory, "calloc", "out of memory");
    return memory;
}

/* Frees the host's copy. */
static void *move_to_device(void *host, int count, size_t size)
{
    void *memory;

    CUDA(cudaMalloc(&memory, (size_t)count * size));
    CUDA(cudaMemcpy(memory, host, (size_t)count * size, cudaMemcpyHostToDevice));
    free(host);
    return memory;
}

static struct matrix read_matrix(const char *source)
{
    clspai_context *context = NULL;
    clspai_matrix *matrix = NULL;
    clspai_status status = clspai_context_create(&context);
    struct matrix a;

    if (status == CLSPAI_OK)
        status = clspai_matrix_read(context, source, &matrix);
    require(status != CLSPAI_OK, source, clspai_context_message(context));
    a.rows = (int)clspai_matrix_rows(matrix);
    a.entries = (int)clspai_matrix_entries(matrix);
    a.start = host_allocate(a.rows + 1, sizeof(int));
    a.column = host_allocate(a.entries, sizeof(int));
    a.value = host_allocate(a.entries, sizeof(double));
    a.inverse_diagonal = host_allocate(a.rows, sizeof(double));
    status = clspai_matrix_export(context, matrix, CLSPAI_INT32, 0, a.start, a.column, CLSPAI_DOUBLE, a.value);
    require(status != CLSPAI_OK, source, clspai_context_message(context));
    for (int i = 0; i < a.rows; i++)
        for (int p = a.start[i]; p < a.start[i + 1]; p++)
            if (a.column[p] == i)
                a.inverse_diagonal[i] = 1 / a.value[p];
    a.start = move_to_device(a.start, a.rows + 1, sizeof(int));
    a.column = move_to_device(a.column, a.entries, sizeof(int));
    a.value = move_to_device(a.value, a.entries, sizeof(double));
    a.inverse_diagonal = move_to_device(a.inverse_diagonal, a.rows, sizeof(double));
    clspai_matrix_destroy(matrix);
    clspai_context_destroy(context);
    return a;
}

int main(int argc, char **argv)
{
    long repeats = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    int is_cg = argc == 4 && strcmp(argv[2], "cg") == 0;
    uint64_t keep_everything = UINT64_MAX;
    struct cudaDeviceProp device;
    static struct matrix a;
    cudaMemPool_t pool;
    double *b;

    if (repeats < 1 || repeats > MOST_REPEATS || (!is_cg && strcmp(argv[2], "bicgstab") != 0)) {
        fprintf(stderr, "usage: clspai-cusparse MATRIX cg|bicgstab REPEATS (1 to %d)\n", MOST_REPEATS);
        return 2;
    }
    CUDA(cudaGetDeviceProperties(&device, 0));
    CUDA(cudaDeviceGetDefaultMemPool(&pool, 0));
    CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
    CUBLAS(cublasCreate(&operators.blas));
    require(cusparseCreate(&operators.sparse) != CUSPARSE_STATUS_SUCCESS, "cusparseCreate", "it failed");
    a = read_matrix(argv[1]);
    operators.a = &a;
    n = a.rows;
    b = host_allocate(n, sizeof *b);
    for (int i = 0; i < n; i++)
        b[i] = 1;
    b = move_to_device(b, n, sizeof *b);
    printf("{\"device\": \"%s\", ", device.name);
    print_solve("jacobi", JACOBI, is_cg ? cg : bicgstab, b, (int)repeats);
    print_solve("incomplete", is_cg ? IC0 : ILU0, is_cg ? cg : bicgstab, b, (int)repeats);
    printf("\"bandwidth\": %.4e}\n", copy_bandwidth());
    return 0;
}
