#include "cusparse_operators.h"

static void require_cusparse(cusparseStatus_t status, const char *call)
{
    require(status != CUSPARSE_STATUS_SUCCESS, call, cusparseGetErrorString(status));
}

#define CUSPARSE(call) require_cusparse(call, #call)

static const double one = 1, zero = 0;
static void *allocations[32];
static size_t allocation_count;

void *device_allocate(size_t bytes)
{
    void **memory = &allocations[allocation_count];

    require(allocation_count++ == sizeof allocations / sizeof *allocations, "device_allocate", "too many buffers");
    CUDA(cudaMallocAsync(memory, bytes + 1, 0));
    CUDA(cudaMemsetAsync(*memory, 0, bytes, 0));
    return *memory;
}

void device_release_all(void)
{
    while (allocation_count > 0)
        CUDA(cudaFreeAsync(allocations[--allocation_count], 0));
}

static cusparseSpMatDescr_t describe(const struct matrix *a, double *value)
{
    cusparseSpMatDescr_t matrix;

    CUSPARSE(cusparseCreateCsr(&matrix, a->rows, a->rows, a->entries, a->start, a->column, value, CUSPARSE_INDEX_32I,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return matrix;
}

/* The values of the incomplete factors, on the pattern of A. */
static double *factorise(const struct operators *operators, enum preconditioner preconditioner)
{
    const struct matrix *a = operators->a;
    const cusparseSolvePolicy_t policy = CUSPARSE_SOLVE_POLICY_USE_LEVEL;
    double *value = device_allocate((size_t)a->entries * sizeof *value);
    cusparseMatDescr_t general;
    int bytes;
    void *space;

#define FACTORS operators->sparse, a->rows, a->entries, general, value, a->start, a->column, info
    CUDA(cudaMemcpyAsync(value, a->value, (size_t)a->entries * sizeof *value, cudaMemcpyDeviceToDevice, 0));
    CUSPARSE(cusparseCreateMatDescr(&general));
    if (preconditioner == IC0) {
        csric02Info_t info;

        CUSPARSE(cusparseCreateCsric02Info(&info));
        CUSPARSE(cusparseDcsric02_bufferSize(FACTORS, &bytes));
        space = device_allocate((size_t)bytes);
        CUSPARSE(cusparseDcsric02_analysis(FACTORS, policy, space));
        CUSPARSE(cusparseDcsric02(FACTORS, policy, space));
        CUSPARSE(cusparseDestroyCsric02Info(info));
    } else {
        csrilu02Info_t info;

        CUSPARSE(cusparseCreateCsrilu02Info(&info));
        CUSPARSE(cusparseDcsrilu02_bufferSize(FACTORS, &bytes));
        space = device_allocate((size_t)bytes);
        CUSPARSE(cusparseDcsrilu02_analysis(FACTORS, policy, space));
        CUSPARSE(cusparseDcsrilu02(FACTORS, policy, space));
        CUSPARSE(cusparseDestroyCsrilu02Info(info));
    }
    CUSPARSE(cusparseDestroyMatDescr(general));
#undef FACTORS
    return value;
}

#define SOLVE(triangle)                                                                                                \
    operators->sparse, (triangle).operation, &one, (triangle).matrix, operators->from, operators->to, CUDA_R_64F,      \
        CUSPARSE_SPSV_ALG_DEFAULT, (triangle).plan
#define PRODUCT                                                                                                        \
    operators->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, operators->product, operators->from, &zero,             \
        operators->to, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT

static struct triangle analyse(const struct operators *operators, double *value, cusparseFillMode_t side,
                               cusparseDiagType_t diagonal, cusparseOperation_t operation)
{
    struct triangle triangle = {.matrix = describe(operators->a, value), .operation = operation};
    size_t bytes;

    CUSPARSE(cusparseSpMatSetAttribute(triangle.matrix, CUSPARSE_SPMAT_FILL_MODE, &side, sizeof side));
    CUSPARSE(cusparseSpMatSetAttribute(triangle.matrix, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
    CUSPARSE(cusparseSpSV_createDescr(&triangle.plan));
    CUSPARSE(cusparseSpSV_bufferSize(SOLVE(triangle), &bytes));
    CUSPARSE(cusparseSpSV_analysis(SOLVE(triangle), device_allocate(bytes)));
    return triangle;
}

void operators_set_up(struct operators *operators, enum preconditioner preconditioner, double *scratch)
{
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const cusparseFillMode_t lower = CUSPARSE_FILL_MODE_LOWER;
    const cusparseDiagType_t stored = CUSPARSE_DIAG_TYPE_NON_UNIT;
    const struct matrix *a = operators->a;
    double *factors;
    size_t bytes;

    operators->between = device_allocate((size_t)a->rows * sizeof(double));
    operators->product = describe(a, a->value);
    CUSPARSE(cusparseCreateDnVec(&operators->from, a->rows, scratch, CUDA_R_64F));
    CUSPARSE(cusparseCreateDnVec(&operators->to, a->rows, operators->between, CUDA_R_64F));
    CUSPARSE(cusparseSpMV_bufferSize(PRODUCT, &bytes));
    operators->product_space = device_allocate(bytes);
#if CUSPARSE_VERSION >= 12400
    CUSPARSE(cusparseSpMV_preprocess(PRODUCT, operators->product_space));
#endif
    if (preconditioner == JACOBI)
        return;
    factors = factorise(operators, preconditioner);
    operators->first =
        analyse(operators, factors, lower, preconditioner == IC0 ? stored : CUSPARSE_DIAG_TYPE_UNIT, plain);
    operators->second = preconditioner == IC0 ? analyse(operators, factors, lower, stored, CUSPARSE_OPERATION_TRANSPOSE)
                                              : analyse(operators, factors, CUSPARSE_FILL_MODE_UPPER, stored, plain);
}

void operators_tear_down(struct operators *operators)
{
    struct triangle *triangles[] = {&operators->first, &operators->second};

    for (int k = 0; k < 2 && triangles[k]->matrix; k++) {
        CUSPARSE(cusparseSpSV_destroyDescr(triangles[k]->plan));
        CUSPARSE(cusparseDestroySpMat(triangles[k]->matrix));
        *triangles[k] = (struct triangle){0};
    }
    CUSPARSE(cusparseDestroySpMat(operators->product));
    CUSPARSE(cusparseDestroyDnVec(operators->from));
    CUSPARSE(cusparseDestroyDnVec(operators->to));
}

static void point_at(const struct operators *operators, double *x, double *y)
{
    CUSPARSE(cusparseDnVecSetValues(operators->from, x));
    CUSPARSE(cusparseDnVecSetValues(operators->to, y));
}

void multiply(const struct operators *operators, double *x, double *y)
{
    point_at(operators, x, y);
    CUSPARSE(cusparseSpMV(PRODUCT, operators->product_space));
}

void precondition(const struct operators *operators, double *x, double *y)
{
    int rows = operators->a->rows;

    if (!operators->first.matrix) {
        CUBLAS(cublasDdgmm(operators->blas, CUBLAS_SIDE_LEFT, rows, 1, x, rows, operators->a->inverse_diagonal, 1, y,
                           rows));
        return;
    }
    point_at(operators, x, operators->between);
    CUSPARSE(cusparseSpSV_solve(SOLVE(operators->first)));
    point_at(operators, operators->between, y);
    CUSPARSE(cusparseSpSV_solve(SOLVE(operators->second)));
}
