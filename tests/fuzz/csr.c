/* Any CSR arrays are refused with a message, or give a sound matrix that can be scaled.
 *
 * The bytes are the format, the rows, the columns, one for each row start, one for each column index, and the values.
 * Each array is exactly as long as the row starts say, so that the sanitizer sees any read past it. */
#include "base/scalar.h"
#include "invariants.h"
#include "sparse/scaling.h"

struct input {
    const uint8_t *at, *end;
};

static int take(struct input *input)
{
    return input->at < input->end ? *input->at++ : 0;
}

/* Small numbers, and a few at the edges of the types. */
static int64_t index_of(int byte)
{
    static const int64_t edges[] = {-1, INT32_MIN, INT64_MIN, INT64_MAX, (1LL << 32) + 1};

    return byte < COUNT(edges) ? edges[byte] : (byte + 128 - '0') % 128;
}

static void *take_indices(struct input *input, clspai_index index, size_t count, int64_t *last)
{
    void *array = malloc(count * (index == CLSPAI_INT64 ? sizeof(int64_t) : sizeof(int32_t)));

    for (size_t k = 0; k < count; k++)
        if (index == CLSPAI_INT64)
            *last = ((int64_t *)array)[k] = index_of(take(input));
        else
            *last = ((int32_t *)array)[k] = (int32_t)index_of(take(input));
    return array;
}

static void ensure_scales(struct log *log, const struct csr *a, bool matches)
{
    struct scaling scaling = {0};
    struct csr b = {0};
    clspai_status status = matches ? scaling_match(log, a, &scaling) : scaling_equilibrate(log, a, false, &scaling);

    ENSURE(status == CLSPAI_OK || (matches && status == CLSPAI_ERROR_UNSUITABLE));
    if (status == CLSPAI_OK) {
        for (int32_t i = 0; i < a->rows; i++)
            ENSURE(isnormal(scaling.row_scale[i]));
        for (int32_t j = 0; j < a->cols; j++)
            ENSURE(isnormal(scaling.column_scale[j]));
        ENSURE(scaling_apply(log, a, &scaling, &b) == CLSPAI_OK);
    }
    scaling_free(&scaling);
    csr_free(&b);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input input = {bytes, bytes + size};
    int format = take(&input), rows = take(&input) % 16, cols = take(&input) % 16, base = format & 1;
    clspai_index index = (clspai_index)(format >> 1 & 1);
    clspai_scalar scalar = (clspai_scalar)(format >> 2 & 3);
    int64_t last = 0;
    void *starts = take_indices(&input, index, rows + 1, &last);
    size_t entries = last > base && last < 128 ? (size_t)(last - base) : 0;
    void *columns = take_indices(&input, index, entries, &last);
    uint8_t *values = malloc(entries * scalar_size(scalar));
    clspai_context context = {0};
    clspai_matrix *matrix = NULL;

    for (size_t k = 0; k < entries * scalar_size(scalar); k++)
        values[k] = (uint8_t)take(&input);
    if (clspai_matrix_create(&context, rows, cols, index, base, starts, columns, scalar, format & 128 ? NULL : values,
                             &matrix) == CLSPAI_OK) {
        ensure_sound(&context, matrix);
        ensure_scales(&context.log, &matrix->csr, false);
        ensure_scales(&context.log, &matrix->csr, true);
    } else {
        ENSURE(matrix == NULL && context.log.message[0]);
    }
    clspai_matrix_destroy(matrix);
    free(starts);
    free(columns);
    free(values);
    return 0;
}
