#include "reference/cxsparse.h"

#include "base/memory.h"

#include <cs.h>
#include <errno.h>
#include <math.h>

enum { INVERSE_ITERATIONS = 4 };

/* A start for inverse iteration that no symmetry of a matrix makes orthogonal to a singular vector. */
static double pseudorandom(int32_t k)
{
    uint32_t bits = ((uint32_t)k + 1) * 2654435761U;

    bits = (bits ^ bits >> 15) * 2246822519U;
    return (bits ^ bits >> 13) * 0x1p-32 - 0.5;
}

/* CXSparse's number for a minimum degree ordering, which a small problem does not repay. That for QR leaves out
 * the equations that most unknowns share, which would hide that a dense row of A must come last. */
static int ordering(const struct local *local, enum factorization kind)
{
    enum { NATURAL = 0, OF_SUM = 1, OF_SPARSE_PRODUCT = 2, SMALL = 32 };

    if (local->unknowns <= SMALL)
        return NATURAL;
    return kind == FACTOR_QR ? OF_SPARSE_PRODUCT : OF_SUM;
}

#define SCALAR double
#define MATRIX cs_di
#define SYMBOLIC cs_dis
#define NUMERIC cs_din
#define CS(name) cs_di_##name
#define TYPED(name) name##_real
#include "reference/cxsparse_typed.h"

#define SCALAR cs_complex_t
#define MATRIX cs_ci
#define SYMBOLIC cs_cis
#define NUMERIC cs_cin
#define CS(name) cs_ci_##name
#define TYPED(name) name##_complex
#include "reference/cxsparse_typed.h"

clspai_status cxsparse_solve(struct log *log, const struct local *local, bool is_complex, enum factorization kind,
                             double complex *y, double *condition)
{
    int32_t n = local->unknowns;
    double inverse_norm = INFINITY;
    clspai_status status = CLSPAI_OK;

    if (n > 0 && n <= local->equations)
        TRY((is_complex ? solve_complex : solve_real)(log, local, kind, y, &inverse_norm));
    if (n == 0)
        *condition = 1;
    else if (isfinite(inverse_norm) && isfinite(norm_of(y, n)))
        *condition = norm_of(local->value, local->start[n]) * inverse_norm;
    else
        *condition = INFINITY;
    for (int32_t k = 0; isinf(*condition) && k < n; k++)
        y[k] = 0;
done:
    return status;
}
