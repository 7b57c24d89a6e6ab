#include "base/scalar.h"

#include <math.h>
#include <string.h>

void scalar_convert(size_t count, clspai_scalar from, const void *source, clspai_scalar to, void *target)
{
    size_t from_parts = scalar_is_complex(from) ? 2 : 1, to_parts = scalar_is_complex(to) ? 2 : 1;

    if (from == to) {
        if (count)
            memcpy(target, source, count * scalar_size(to));
        return;
    }
    for (size_t k = 0; k < count; k++)
        for (size_t part = 0; part < to_parts; part++) {
            size_t at = k * from_parts + part;
            double value = 0;

            if (part < from_parts)
                value = scalar_is_single(from) ? ((const float *)source)[at] : ((const double *)source)[at];
            if (scalar_is_single(to))
                ((float *)target)[k * to_parts + part] = (float)value;
            else
                ((double *)target)[k * to_parts + part] = value;
        }
}

double norm_of_parts(const double *part, size_t count)
{
    double squares = 0, largest = 0;

    for (size_t k = 0; k < count; k++)
        squares += part[k] * part[k];
    if (isnan(squares) || (squares > 1e-280 && squares < 1e280))
        return sqrt(squares);
    for (size_t k = 0; k < count; k++)
        largest = fmax(largest, fabs(part[k]));
    if (largest == 0 || isinf(largest))
        return largest;
    squares = 0;
    for (size_t k = 0; k < count; k++)
        squares += (part[k] / largest) * (part[k] / largest);
    return largest * sqrt(squares);
}
