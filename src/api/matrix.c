#include "api/handles.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "io/market.h"
#include "sparse/arrays.h"
#include "sparse/model.h"
#include "sparse/properties.h"
#include "sparse/triangle.h"

#include <stdio.h>
#include <string.h>

_Static_assert((int)MARKET_SETTINGS_SIZE == (int)SETTINGS_SIZE, "a file's settings must fit a matrix's");

static enum field field_of(const clspai_matrix *matrix)
{
    if (matrix->csr.is_complex)
        return FIELD_COMPLEX;
    if (matrix->is_pattern)
        return FIELD_PATTERN;
    return matrix->is_integer ? FIELD_INTEGER : FIELD_REAL;
}

clspai_status clspai_matrix_create(clspai_context *context, int64_t rows, int64_t cols, clspai_index index, int base,
                                   const void *row_starts, const void *columns, clspai_scalar scalar,
                                   const void *values, clspai_matrix **out)
{
    clspai_matrix *matrix = NULL;
    clspai_status status;

    REQUIRE(context, row_starts != NULL && out != NULL);
    REQUIRE(context, base == 0 || base == 1);
    REQUIRE(context, index_is_valid(index) && scalar_is_valid(scalar));
    TRY(allocate(&context->log, &matrix, 1));
    TRY(csr_import(&context->log, rows, cols, (struct array_format){index, base, scalar}, row_starts, columns, values,
                   &matrix->csr));
    *out = matrix;
    matrix = NULL;
done:
    clspai_matrix_destroy(matrix);
    return status;
}

clspai_status matrix_add_part(struct log *log, clspai_matrix *whole, const char *name, clspai_matrix **out)
{
    clspai_matrix *part;
    clspai_status status;

    TRY(memory_resize(log, &whole->parts, (size_t)whole->part_count + 1, sizeof(clspai_matrix *)));
    TRY(allocate(log, &part, 1));
    snprintf(part->name, sizeof part->name, "%s", name);
    *out = whole->parts[whole->part_count++] = part;
done:
    return status;
}

clspai_status require_one_matrix(struct log *log, const clspai_matrix *matrix)
{
    if (matrix->part_count == 0)
        return CLSPAI_OK;
    return failure(log, CLSPAI_ERROR_UNSUITABLE,
                   "this M is made of %d matrices, and has no entries of its own; its zip archive holds each of them",
                   matrix->part_count);
}

/* Takes the arrays out of `market`, as far as it gets. */
static clspai_status take_over(struct log *log, struct market *market, clspai_matrix *matrix)
{
    clspai_status status = CLSPAI_OK;

    matrix->csr = market->csr;
    market->csr = (struct csr){0};
    matrix->scaling = market->scaling;
    market->scaling = (struct scaling){0};
    matrix->is_pattern = market->notes.field == FIELD_PATTERN;
    matrix->is_integer = market->notes.field == FIELD_INTEGER;
    matrix->is_factor = market->notes.is_factor;
    matrix->is_negative = market->notes.is_negative;
    memcpy(matrix->settings, market->notes.settings, sizeof matrix->settings);
    if (market->rhs.start) {
        TRY(allocate(log, &matrix->rhs, 1));
        matrix->rhs->csr = market->rhs;
        market->rhs = (struct csr){0};
    }
    for (int k = 0; k < market->notes.parts; k++) {
        clspai_matrix *part;

        TRY(matrix_add_part(log, matrix, market->parts[k].name, &part));
        TRY(take_over(log, &market->parts[k], part));
    }
done:
    return status;
}

clspai_status clspai_matrix_read(clspai_context *context, const char *source, clspai_matrix **out)
{
    clspai_matrix *matrix = NULL;
    struct market market = {0};
    clspai_status status;

    REQUIRE(context, source != NULL && out != NULL);
    TRY(allocate(&context->log, &matrix, 1));
    TRY(model_is_named(source) ? model_create(&context->log, source, &market.csr)
                               : market_read(&context->log, source, false, &market));
    TRY(take_over(&context->log, &market, matrix));
    *out = matrix;
    matrix = NULL;
done:
    market_free(&market);
    clspai_matrix_destroy(matrix);
    return status;
}

/* It borrows the arrays, and lacks the parts. */
static struct market as_market(const clspai_matrix *matrix)
{
    struct market market = {matrix->csr, .notes = {field_of(matrix), .is_factor = matrix->is_factor,
                                                   .is_negative = matrix->is_negative, .parts = matrix->part_count}};

    market.scaling = matrix->scaling;
    memcpy(market.notes.settings, matrix->settings, sizeof market.notes.settings);
    memcpy(market.name, matrix->name, sizeof market.name);
    return market;
}

clspai_status clspai_matrix_write(clspai_context *context, const clspai_matrix *matrix, const char *path)
{
    struct market market;
    clspai_status status;

    REQUIRE(context, matrix != NULL && path != NULL);
    market = as_market(matrix);
    TRY(allocate(&context->log, &market.parts, matrix->part_count));
    for (int k = 0; k < matrix->part_count; k++)
        market.parts[k] = as_market(matrix->parts[k]);
    TRY(market_write(&context->log, path, &market));
done:
    free(market.parts);
    return status;
}

clspai_matrix *matrix_share(const clspai_matrix *matrix)
{
    clspai_matrix *shared = (clspai_matrix *)matrix;

    if (shared)
        atomic_fetch_add(&shared->sharers, 1);
    return shared;
}

void clspai_matrix_destroy(clspai_matrix *matrix)
{
    if (!matrix || atomic_fetch_sub(&matrix->sharers, 1) > 0)
        return;
    csr_free(&matrix->csr);
    csr_free(&matrix->unfiltered);
    scaling_free(&matrix->scaling);
    clspai_matrix_destroy(matrix->rhs);
    for (int k = 0; k < matrix->part_count; k++)
        clspai_matrix_destroy(matrix->parts[k]);
    free(matrix->parts);
    free(matrix);
}

const clspai_matrix *clspai_matrix_rhs(const clspai_matrix *matrix)
{
    return matrix ? matrix->rhs : NULL;
}

int64_t clspai_matrix_rows(const clspai_matrix *matrix)
{
    return matrix ? matrix->csr.rows : 0;
}

int64_t clspai_matrix_cols(const clspai_matrix *matrix)
{
    return matrix ? matrix->csr.cols : 0;
}

int64_t clspai_matrix_entries(const clspai_matrix *matrix)
{
    return matrix ? csr_entries(&matrix->csr) : 0;
}

int clspai_matrix_is_complex(const clspai_matrix *matrix)
{
    return matrix && matrix->csr.is_complex;
}

clspai_status clspai_matrix_export(clspai_context *context, const clspai_matrix *matrix, clspai_index index, int base,
                                   void *row_starts, void *columns, clspai_scalar scalar, void *values)
{
    REQUIRE(context, matrix != NULL);
    REQUIRE(context, base == 0 || base == 1);
    REQUIRE(context, index_is_valid(index) && scalar_is_valid(scalar));
    if (require_one_matrix(&context->log, matrix) != CLSPAI_OK)
        return CLSPAI_ERROR_UNSUITABLE;
    return csr_export(&context->log, &matrix->csr, (struct array_format){index, base, scalar}, row_starts, columns,
                      values);
}

clspai_status clspai_matrix_describe(clspai_context *context, const clspai_matrix *matrix, clspai_report **out)
{
    clspai_report *report = NULL;
    const struct csr *a;
    bool is_symmetric;
    clspai_status status;

    REQUIRE(context, matrix != NULL && out != NULL);
    a = &matrix->csr;
    is_symmetric = csr_is_symmetric(a, false);
    TRY(report_create(&context->log, &report));
    report_integer(report, a->rows, "rows");
    report_integer(report, a->cols, "cols");
    report_integer(report, csr_entries(a), "entries");
    report_real(report, csr_frobenius(a), "frobenius");
    report_text(report, field_name(field_of(matrix)), "field");
    report_boolean(report, is_symmetric, "symmetric");
    report_boolean(report, a->is_complex ? csr_is_symmetric(a, true) : is_symmetric, "hermitian");
    report_integer(report, csr_longest_row(a), "longest_row");
    report_integer(report, csr_zero_diagonals(a), "zero_diagonals");
    if (triangle_word(a))
        report_text(report, triangle_word(a), "triangular");
    if (matrix->part_count > 0)
        report_integer(report, matrix->part_count, "parts");
    if (matrix->settings[0])
        report_text(report, matrix->settings, "settings");
    TRY(report_publish(&context->log, &report, out));
done:
    clspai_report_destroy(report);
    return status;
}
