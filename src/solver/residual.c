#include "solver/residual.h"

#include "base/scalar.h"

#include <float.h>
#include <math.h>

typedef double scalar;
#define INLINE static inline
#define EPSILON DBL_EPSILON
#include "common/double_double.cl"

/* Real number k of the array. */
static double part_at(clspai_scalar type, const void *values, size_t k)
{
    return scalar_is_single(type) ? ((const float *)values)[k] : ((const double *)values)[k];
}

double residual_on_host(const struct csr *a, clspai_scalar type, const void *b, const void *x, double *r)
{
    size_t parts = scalar_is_complex(type) ? 2 : 1;
    double b_norm = 0, r_norm = 0;

    for (size_t i = 0; i < (size_t)a->rows; i++)
        for (size_t part = 0; part < parts; part++) {
            struct double_double sum = dd_of(0, 0);
            double wanted = part_at(type, b, i * parts + part);

            for (int32_t p = a->start[i]; p < a->start[i + 1]; p++) {
                const double *entry = a->value + (size_t)p * csr_parts(a);
                size_t j = (size_t)a->column[p] * parts;
                struct double_double term = dd_add_product(dd_of(0, 0), entry[0], part_at(type, x, j + part));

                if (a->is_complex)
                    term = dd_add_product(term, part ? entry[1] : -entry[1], part_at(type, x, j + 1 - part));
                sum = dd_add(sum, term);
            }
            if (r)
                r[i * parts + part] = plain_difference(wanted, sum);
            b_norm = hypot(b_norm, wanted);
            r_norm = hypot(r_norm, cautious_difference(wanted, sum));
        }
    return r_norm == 0 ? 0 : r_norm / b_norm;
}
