#include "io/kept_scaling.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "io/fields.h"

#include <string.h>

clspai_status kept_scaling_add(struct log *log, struct span numbers, int32_t *count, struct scaling *scaling)
{
    double values[3] = {0};
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < COUNT(values); k++) {
        struct span word = word_next(&numbers);

        if (span_size(word) == 0 || decimal_parse(word.begin, word.end, &values[k]) != word.end || !(values[k] > 0))
            FAIL(log, CLSPAI_ERROR_INPUT, "a line of the scaling holds a row and two positive scales");
    }
    if (values[0] > INT32_MAX || *count == INT32_MAX)
        FAIL(log, CLSPAI_ERROR_INPUT, "the scaling has more rows than a matrix can");
    /* The arrays double whenever the count is a power of two. */
    if ((*count & (*count - 1)) == 0) {
        TRY(reallocate(log, &scaling->row_of, 2 * (size_t)*count + 1));
        TRY(reallocate(log, &scaling->row_scale, 2 * (size_t)*count + 1));
        TRY(reallocate(log, &scaling->column_scale, 2 * (size_t)*count + 1));
    }
    scaling->row_of[*count] = (int32_t)values[0] - 1;
    scaling->row_scale[*count] = values[1];
    scaling->column_scale[(*count)++] = values[2];
done:
    return status;
}

clspai_status kept_scaling_check(struct log *log, const struct scaling *scaling, int32_t count, int32_t rows)
{
    bool *is_taken = NULL;
    clspai_status status;

    if (count == 0)
        return CLSPAI_OK;
    if (count != rows)
        FAIL(log, CLSPAI_ERROR_INPUT, "the scaling in the comments has %d rows, but the matrix has %d", count, rows);
    TRY(allocate(log, &is_taken, rows));
    for (int32_t i = 0; i < rows; is_taken[scaling->row_of[i++]] = true)
        if (scaling->row_of[i] < 0 || scaling->row_of[i] >= rows || is_taken[scaling->row_of[i]])
            FAIL(log, CLSPAI_ERROR_INPUT, "the scaling in the comments does not name each row once");
done:
    free(is_taken);
    return status;
}

clspai_status kept_scaling_write(struct output *output, const struct scaling *scaling, int32_t rows)
{
    char line[sizeof MARKET_SCALING + 3 * DECIMAL_SIZE] = MARKET_SCALING;
    clspai_status status = CLSPAI_OK;

    for (int32_t i = 0; scaling->row_scale && i < rows && status == CLSPAI_OK; i++) {
        char *at = decimal_format_index((uint32_t)source_row(scaling, i) + 1, line + strlen(MARKET_SCALING));

        *at++ = ' ';
        at = decimal_format(scaling->row_scale[i], at);
        *at++ = ' ';
        at = decimal_format(scaling->column_scale[i], at);
        *at++ = '\n';
        status = output_write(output, line, (size_t)(at - line));
    }
    return status;
}
