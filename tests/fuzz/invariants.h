/* What must hold of any matrix that the library accepts. */
#pragma once

#include "api/handles.h"

#include <stdio.h>
#include <stdlib.h>

#define ENSURE(condition)                                                                                              \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);                                    \
            abort();                                                                                                   \
        }                                                                                                              \
    } while (0)

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline void ensure_sound(clspai_context *context, const clspai_matrix *matrix)
{
    const struct csr *a = &matrix->csr;
    clspai_report *report;

    ENSURE(a->start[0] == 0);
    for (int32_t i = 0; i < a->rows; i++) {
        ENSURE(a->start[i] <= a->start[i + 1]);
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++) {
            ENSURE(a->column[p] > (p > a->start[i] ? a->column[p - 1] : -1) && a->column[p] < a->cols);
            ENSURE(isfinite(creal(csr_value(a, p))) && isfinite(cimag(csr_value(a, p))));
        }
    }
    ENSURE(clspai_matrix_describe(context, matrix, &report) == CLSPAI_OK);
    ENSURE(clspai_report_number(report, "frobenius") >= 0);
    clspai_report_destroy(report);
}
