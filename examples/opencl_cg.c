/* A solver of your own on your own OpenCL queue. clspai builds M from your buffers and applies it to them, with no
 * copy. The kernels here are as plain as can be, and not fast. */
#include "example.h"

#include <clspai_opencl.h>
#include <math.h>

enum { SIDE = 48, N = SIDE * SIDE, MOST_ITERATIONS = 200 };

static const char *source =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "kernel void multiply(global int *start, global int *column, global double *a, global double *x, global double *y)"
    "{ int i = get_global_id(0); y[i] = 0; for (int p = start[i]; p < start[i + 1]; p++) y[i] += a[p] * x[column[p]]; }"
    "kernel void combine(global double *x, global double *y, double a, double b)"
    "{ int i = get_global_id(0); y[i] = a * x[i] + b * y[i]; }"
    "kernel void inner(global double *x, global double *y, global double *sum, int n)"
    "{ double s = 0; for (int i = 0; i < n; i++) s += x[i] * y[i]; *sum = s; }";

static struct {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel multiply, combine, inner;
    cl_mem start, column, value, sum;
} own;

static void check_opencl(cl_int code)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(EXIT_FAILURE);
    }
}

static cl_kernel kernel_named(const char *name)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(own.program, name, &code);

    check_opencl(code);
    return kernel;
}

/* The first device of the first platform that has one. */
static void open_queue(void)
{
    cl_platform_id platforms[16];
    cl_device_id device = NULL;
    cl_uint count;
    cl_int code;

    check_opencl(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint k = 0; k < count && k < 16; k++)
        if (clGetDeviceIDs(platforms[k], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            break;
    own.context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check_opencl(code);
    own.queue = clCreateCommandQueue(own.context, device, 0, &code);
    check_opencl(code);
    own.program = clCreateProgramWithSource(own.context, 1, &source, NULL, &code);
    check_opencl(code);
    check_opencl(clBuildProgram(own.program, 1, &device, "", NULL, NULL));
    own.multiply = kernel_named("multiply");
    own.combine = kernel_named("combine");
    own.inner = kernel_named("inner");
}

static cl_mem upload(void *values, int count, size_t size)
{
    cl_int code;
    cl_mem memory = clCreateBuffer(own.context, CL_MEM_COPY_HOST_PTR, (size_t)count * size, values, &code);

    check_opencl(code);
    return memory;
}

static cl_mem vector_of(double value)
{
    static double values[N];

    for (int i = 0; i < N; i++)
        values[i] = value;
    return upload(values, N, sizeof(double));
}

/* The buffers are the kernel's first arguments. */
static void launch(cl_kernel kernel, size_t items, cl_uint count, const cl_mem *buffers)
{
    for (cl_uint k = 0; k < count; k++)
        check_opencl(clSetKernelArg(kernel, k, sizeof(cl_mem), &buffers[k]));
    check_opencl(clEnqueueNDRangeKernel(own.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

/* y = a x + b y */
static void combine(double a, cl_mem x, double b, cl_mem y)
{
    check_opencl(clSetKernelArg(own.combine, 2, sizeof a, &a));
    check_opencl(clSetKernelArg(own.combine, 3, sizeof b, &b));
    launch(own.combine, N, 2, (cl_mem[]){x, y});
}

static double dot(cl_mem x, cl_mem y)
{
    double sum;

    check_opencl(clSetKernelArg(own.inner, 3, sizeof(cl_int), &(cl_int){N}));
    launch(own.inner, 1, 3, (cl_mem[]){x, y, own.sum});
    check_opencl(clEnqueueReadBuffer(own.queue, own.sum, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL));
    return sum;
}

/* Conjugate gradients on A x = 1. Returns the iterations. */
static int cg(clspai_context *context, clspai_preconditioner *m)
{
    cl_mem x = vector_of(0), r = vector_of(1), z = vector_of(0), p = vector_of(0), q = vector_of(0);
    double rho = 1;
    int iterations = 0;

    for (; iterations < MOST_ITERATIONS && !(sqrt(dot(r, r) / N) <= 1e-8); iterations++) {
        double last_rho = rho, alpha;

        check(context, clspai_opencl_preconditioner_apply(m, CLSPAI_PLAIN, CLSPAI_DOUBLE, r, z));
        rho = dot(r, z);
        combine(1, z, rho / last_rho, p);
        launch(own.multiply, N, 5, (cl_mem[]){own.start, own.column, own.value, p, q});
        alpha = rho / dot(p, q);
        combine(alpha, p, 1, x);
        combine(-alpha, q, 1, r);
    }
    for (int k = 0; k < 5; k++)
        clReleaseMemObject((cl_mem[]){x, r, z, p, q}[k]);
    return iterations;
}

static void close_queue(void)
{
    for (int k = 0; k < 4; k++)
        clReleaseMemObject((cl_mem[]){own.start, own.column, own.value, own.sum}[k]);
    for (int k = 0; k < 3; k++)
        clReleaseKernel((cl_kernel[]){own.multiply, own.combine, own.inner}[k]);
    clReleaseProgram(own.program);
    clReleaseCommandQueue(own.queue);
    clReleaseContext(own.context);
}

int main(void)
{
    struct csr a = laplacian(SIDE, 0);
    clspai_context *context = NULL;
    clspai_opencl_matrix *matrix;
    clspai_options *options;
    clspai_preconditioner *m;
    int iterations;

    open_queue();
    own.start = upload(a.start, N + 1, sizeof(int));
    own.column = upload(a.column, a.start[N], sizeof(int));
    own.value = upload(a.value, a.start[N], sizeof(double));
    own.sum = vector_of(0);

    check(NULL, clspai_context_create(&context));
    check(context, clspai_opencl_adopt_queue(context, own.queue));
    check(context, clspai_opencl_matrix_create(context, N, a.start[N], own.start, own.column, CLSPAI_DOUBLE, own.value,
                                               &matrix));
    check(context, clspai_options_create(context, &options));
    check(context, clspai_options_set(context, options, "method", "fsai"));
    check(context, clspai_opencl_preconditioner_create(matrix, options, &m));

    iterations = cg(context, m);
    printf("fsai: %d iterations\n", iterations);

    clspai_preconditioner_destroy(m);
    clspai_options_destroy(options);
    clspai_opencl_matrix_destroy(matrix);
    clspai_context_destroy(context);
    close_queue();
    free_csr(&a);
    return iterations < MOST_ITERATIONS ? EXIT_SUCCESS : EXIT_FAILURE;
}
