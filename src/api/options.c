#include "api/handles.h"
#include "base/decimal.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "multilevel/modes.h"

#include <inttypes.h>
#include <stdio.h>

clspai_status clspai_options_create(clspai_context *context, clspai_options **out)
{
    clspai_options *options;
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(allocate(&context->log, &options, 1));
    *out = options;
done:
    return status;
}

/* Points *pointer, unless it is NULL, at a copy in `storage`. */
static clspai_status own(struct log *log, const struct csr **pointer, struct csr *storage)
{
    const struct csr *borrowed = *pointer;

    *pointer = borrowed ? storage : NULL;
    return borrowed ? csr_copy(log, borrowed, storage) : CLSPAI_OK;
}

clspai_status options_copy(struct log *log, const clspai_options *options, clspai_options *out)
{
    clspai_status status;

    *out = (clspai_options){.values = options_of(options)};
    TRY(own(log, &out->values.pattern, &out->pattern));
    TRY(own(log, &out->values.null_columns, &out->null_columns));
    TRY(own(log, &out->values.coordinates, &out->coordinates));
    TRY(own(log, &out->values.modes, &out->modes));
done:
    return status;
}

void options_free(clspai_options *options)
{
    csr_free(&options->pattern);
    csr_free(&options->null_columns);
    csr_free(&options->coordinates);
    csr_free(&options->modes);
}

void clspai_options_destroy(clspai_options *options)
{
    if (options)
        options_free(options);
    free(options);
}

/* Gives the option this matrix, which it takes over. */
static void adopt(clspai_options *options, enum option option, struct csr *matrix)
{
    struct options *values = &options->values;
    const struct {
        struct csr *storage;
        const struct csr **pointer;
    } places[] = {[OPTION_PATTERN] = {&options->pattern, &values->pattern},
                  [OPTION_NULL] = {&options->null_columns, &values->null_columns},
                  [OPTION_COORDINATES] = {&options->coordinates, &values->coordinates},
                  [OPTION_MODES] = {&options->modes, &values->modes}};

    csr_free(places[option].storage);
    *places[option].storage = *matrix;
    *places[option].pointer = places[option].storage;
    values->given |= OPTION_BIT(option);
    *matrix = (struct csr){0};
}

static clspai_status set_matrix(struct log *log, clspai_options *options, enum option option, const struct csr *matrix)
{
    bool is_table = option == OPTION_COORDINATES || option == OPTION_MODES;
    struct csr copy = {0};
    clspai_status status;

    TRY(is_table ? modes_fill_in(log, option, matrix, &copy) : csr_copy(log, matrix, &copy));
    if (is_table)
        TRY(modes_prepare(log, option, &copy));
    if (option == OPTION_NULL)
        options->values.null = NULL_COLUMNS;
    adopt(options, option, &copy);
done:
    csr_free(&copy);
    return status;
}

static clspai_status set_array(struct log *log, clspai_options *options, enum option option, int64_t rows, int64_t cols,
                               clspai_scalar scalar, const void *values)
{
    const char *name = option == OPTION_MODES ? "modes" : "coordinates";
    struct csr empty = {0}, table = {0};
    clspai_status status;

    if (rows < 1 || cols < 1 || rows > INT32_MAX / cols)
        FAIL(log, CLSPAI_ERROR_INPUT,
             "the %s are %" PRId64 " x %" PRId64 ", but must have from 1 to 2147483647 entries", name, rows, cols);
    TRY(csr_create(log, (int32_t)rows, (int32_t)cols, 0, scalar_is_complex(scalar), &empty));
    TRY(modes_fill_in(log, option, &empty, &table));
    scalar_convert((size_t)(rows * cols), scalar, values, scalar_of(table.is_complex, false), table.value);
    for (size_t k = 0; k < (size_t)(rows * cols) * csr_parts(&table); k++)
        if (!isfinite(table.value[k]))
            FAIL(log, CLSPAI_ERROR_INPUT, "row %zu of the %s is not finite", k / csr_parts(&table) / (size_t)cols + 1,
                 name);
    TRY(modes_prepare(log, option, &table));
    adopt(options, option, &table);
done:
    csr_free(&empty);
    csr_free(&table);
    return status;
}

clspai_status clspai_options_set_coordinates(clspai_context *context, clspai_options *options, int64_t nodes,
                                             int64_t dimensions, const double *coordinates)
{
    REQUIRE(context, options != NULL && coordinates != NULL);
    return set_array(&context->log, options, OPTION_COORDINATES, nodes, dimensions, CLSPAI_DOUBLE, coordinates);
}

clspai_status clspai_options_set_modes(clspai_context *context, clspai_options *options, int64_t rows, int64_t count,
                                       clspai_scalar scalar, const void *modes)
{
    REQUIRE(context, options != NULL && modes != NULL && scalar_is_valid(scalar));
    return set_array(&context->log, options, OPTION_MODES, rows, count, scalar, modes);
}

clspai_status clspai_options_set(clspai_context *context, clspai_options *options, const char *name, const char *value)
{
    clspai_matrix *file = NULL;
    struct options values;
    enum option option;
    clspai_status status;

    REQUIRE(context, options != NULL && name != NULL);
    TRY(options_find(&context->log, name, &option));
    values = options->values;
    TRY(options_set(&context->log, &values, option, value));
    if (option == OPTION_PATTERN)
        TRY(clspai_matrix_read(context, value, &file));
    else if (option == OPTION_COORDINATES || option == OPTION_MODES ||
             (option == OPTION_NULL && values.null == NULL_COLUMNS))
        TRY(clspai_table_read(context, value, 0, &file));
    if (file)
        TRY(set_matrix(&context->log, options, option, &file->csr));
    else
        options->values = values;
done:
    clspai_matrix_destroy(file);
    return status;
}

clspai_status clspai_options_set_integer(clspai_context *context, clspai_options *options, const char *name,
                                         int64_t value)
{
    char text[DECIMAL_SIZE];

    snprintf(text, sizeof text, "%" PRId64, value);
    return clspai_options_set(context, options, name, text);
}

clspai_status clspai_options_set_real(clspai_context *context, clspai_options *options, const char *name, double value)
{
    char text[DECIMAL_SIZE];

    decimal_format(value, text);
    return clspai_options_set(context, options, name, text);
}

clspai_status clspai_options_set_pattern(clspai_context *context, clspai_options *options, const clspai_matrix *pattern)
{
    REQUIRE(context, options != NULL && pattern != NULL);
    return set_matrix(&context->log, options, OPTION_PATTERN, &pattern->csr);
}

clspai_status clspai_options_set_null(clspai_context *context, clspai_options *options, const clspai_matrix *columns)
{
    REQUIRE(context, options != NULL && columns != NULL);
    return set_matrix(&context->log, options, OPTION_NULL, &columns->csr);
}

clspai_status options_for_saved(struct log *log, const clspai_matrix *m, const clspai_options *given,
                                struct options *out)
{
    struct options options = options_of(given);
    bool chooses_pattern = options_given(&options, OPTION_POWER) || options_given(&options, OPTION_THRESHOLD) ||
                           options_given(&options, OPTION_PATTERN) || options.adaptive;
    clspai_status status;

    if (!options_given(&options, OPTION_SYMMETRIC) && !options_given(&options, OPTION_HERMITIAN)) {
        options.symmetric = m->symmetric;
        options.hermitian = m->hermitian;
    }
    /* The parts have settings of their own. */
    if (m->part_count > 0)
        options = (struct options){options.given & (OPTION_BIT(OPTION_PRECISION) | OPTION_BIT(OPTION_APPLY_PRECISION)),
                                   .precision = options.precision, .apply_precision = options.apply_precision,
                                   .symmetric = options.symmetric, .hermitian = options.hermitian};
    if (*m->settings)
        TRY(options_inherit(log, &options, m->settings));
    else if (!chooses_pattern)
        OPTIONS_GIVE(&options, OPTION_PATTERN, pattern, NULL);
    if (options.method == METHOD_AUTO || !options_given(&options, OPTION_METHOD))
        options.method = m->is_factor ? METHOD_FSAI : METHOD_SPAI;
    if (m->part_count > 0 && !method_is_hierarchy(options.method))
        FAIL(log, CLSPAI_ERROR_INPUT, "the saved M has parts, but its settings name neither multilevel nor schur");
    if (m->part_count == 0 && method_is_hierarchy(options.method))
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "M is one matrix, but --method %s takes the zip archive that build writes",
             options_word(&options, OPTION_METHOD));
    TRY(options_resolve(log, &options));
    *out = options;
done:
    return status;
}

clspai_status clspai_options_list(clspai_context *context, clspai_report **out)
{
    clspai_report *report = NULL;
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(report_create(&context->log, &report));
    options_describe(report);
    TRY(report_publish(&context->log, &report, out));
done:
    clspai_report_destroy(report);
    return status;
}
