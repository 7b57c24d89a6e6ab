/* clspai on the caller's own OpenCL queue and buffers, so that nothing crosses to the host.
 *
 * All work goes to that queue, after whatever the caller has put there. clspai retains the queue and the buffers that
 * it needs, and writes only to y and x. y must not be CL_MEM_READ_ONLY, nor any other CL_MEM_WRITE_ONLY. Define
 * CL_TARGET_OPENCL_VERSION, as for any OpenCL program.
 */
#ifndef CLSPAI_OPENCL_H
#define CLSPAI_OPENCL_H

#include "clspai.h"

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clspai_opencl_matrix clspai_opencl_matrix;

/* Takes the place of clspai_context_open_device. The queue must run in order. */
CLSPAI_API clspai_status clspai_opencl_adopt_queue(clspai_context *context, cl_command_queue queue);

/* The context's queue, for a caller that lets clspai choose the device. It is valid as long as the context. */
CLSPAI_API clspai_status clspai_opencl_get_queue(clspai_context *context, cl_command_queue *out);

/* Names a square CSR matrix in the caller's buffers, and validates it on the device. Nothing is copied, so it must be
 * in the kernels' form: cl_int indices from 0, and columns that ascend strictly within a row. The pattern must stay as
 * it is while this matrix, or a preconditioner built from it, exists; the values may change between calls. The matrix
 * belongs to the context, which must outlive it. */
CLSPAI_API clspai_status clspai_opencl_matrix_create(clspai_context *context, int64_t rows, int64_t entries,
                                                     cl_mem row_starts, cl_mem columns, clspai_scalar scalar,
                                                     cl_mem values, clspai_opencl_matrix **out);
CLSPAI_API void clspai_opencl_matrix_destroy(clspai_opencl_matrix *matrix);

/* As clspai_preconditioner_create, in the precision of `a`. */
CLSPAI_API clspai_status clspai_opencl_preconditioner_create(const clspai_opencl_matrix *a,
                                                             const clspai_options *options,
                                                             clspai_preconditioner **out);

/* As clspai_preconditioner_refresh. `values` has the type and the order of those that M was built from, and may be
 * that same buffer. */
CLSPAI_API clspai_status clspai_opencl_preconditioner_refresh(clspai_preconditioner *preconditioner, cl_mem values);

/* As clspai_preconditioner_apply, but it only queues the work, and x and y must not overlap. */
CLSPAI_API clspai_status clspai_opencl_preconditioner_apply(clspai_preconditioner *preconditioner,
                                                            clspai_operation operation, clspai_scalar scalar, cl_mem x,
                                                            cl_mem y);

/* As clspai_solve. The vectors have the precision of `a`, in which the residual is also judged. */
CLSPAI_API clspai_status clspai_opencl_solve(const clspai_opencl_matrix *a, clspai_preconditioner *preconditioner,
                                             const clspai_options *options, clspai_scalar scalar, cl_mem b, cl_mem x,
                                             clspai_report **out);

/* As clspai_solver_create, in the precision of `a`. The solver takes a copy, and sees new values only in a refresh. */
CLSPAI_API clspai_status clspai_opencl_solver_create(const clspai_opencl_matrix *a,
                                                     clspai_preconditioner *preconditioner,
                                                     const clspai_options *options, clspai_solver **out);

/* As clspai_solver_solve, for a solver of either origin. The vectors have the solver's precision, in which the residual
 * is also judged. */
CLSPAI_API clspai_status clspai_opencl_solver_solve(clspai_solver *solver, const clspai_options *options,
                                                    int64_t columns, clspai_scalar scalar, cl_mem b, cl_mem x,
                                                    clspai_report **out);

/* As clspai_solver_refresh. `a` has the solver's type of values, and may be the matrix that it was created from. */
CLSPAI_API clspai_status clspai_opencl_solver_refresh(clspai_solver *solver, const clspai_opencl_matrix *a, int keep);

#ifdef __cplusplus
}
#endif

#endif
