#include "io/dialect.h"

#include "base/memory.h"
#include "io/fields.h"

enum { LARGEST_BLOCK = 1 << 10 };

clspai_status dialect_note_amgx(struct log *log, struct span line, struct header *header)
{
    struct span word = word_next(&line);
    double block;

    if (!span_is(word, "%%nvamg") && !span_is(word, "%%amgx"))
        return CLSPAI_OK;
    header->amgx.block = 1;
    while (span_size(word = word_next(&line)) > 0) {
        header->amgx.has_diagonal |= span_is(word, "diagonal");
        header->amgx.has_rhs |= span_is(word, "rhs");
        header->amgx.has_guess |= span_is(word, "solution");
        header->is_zero_based |= span_is(word, "base0");
        if (field_whole(word, 0, &block))
            continue;
        if (block < 1 || block > LARGEST_BLOCK)
            return failure(log, CLSPAI_ERROR_INPUT, "AMGX's block size must be from 1 to %d", LARGEST_BLOCK);
        header->amgx.block = (int)block;
    }
    if (header->is_zero_based)
        market_remark(&header->notes, "the indices count from 0, as its comment for AMGX says");
    return CLSPAI_OK;
}

/* All the numbers to the end of the text, of which there may be `most`. The caller frees *numbers. */
static clspai_status read_numbers(struct log *log, struct cursor *cursor, int64_t most, double **numbers,
                                  int64_t *count)
{
    struct span line;
    int64_t capacity = 0;
    clspai_status status;

    while ((status = cursor_next_line(log, cursor, &line)) == CLSPAI_OK && line.begin)
        for (line = line_content(line); span_size(line) > 0; cursor->gap = 0) {
            struct span cell = cell_next(&line, ' ');
            char quote[QUOTE_SIZE];
            enum mark mark;
            const char *cause;

            if (*count == most)
                TRY(fault_at(log, cursor->line, "more numbers than the size line and the comment for AMGX declare"));
            if (*count == capacity)
                TRY(reallocate(log, numbers, capacity = 2 * capacity + 1024));
            if ((cause = span_has(cell, ',') ? "has a comma" : field_real(cell, &(*numbers)[(*count)++], &mark)))
                TRY(fault_at(log, cursor->line, "the value \"%s\" %s", span_quote(cell, quote), cause));
        }
done:
    return status;
}

static void append(struct triplets *triplets, int64_t row, int64_t column, const double *value)
{
    int64_t k = triplets->count++, parts = triplets->is_complex ? 2 : 1;

    triplets->row[k] = (int32_t)row;
    triplets->column[k] = (int32_t)column;
    for (int64_t part = 0; part < parts; part++)
        triplets->value[k * parts + part] = value[part];
}

/* The blocks follow one another, each by rows. */
static clspai_status add_diagonal(struct log *log, int64_t block, const double *values, struct triplets *triplets)
{
    int64_t count = triplets->rows * block;
    clspai_status status;

    if (triplets->rows != triplets->cols || triplets->rows % block != 0 || triplets->symmetry != SYMMETRY_GENERAL ||
        triplets->count + count > INT32_MAX)
        FAIL(log, CLSPAI_ERROR_INPUT, "AMGX's separate diagonal needs a general square matrix of whole blocks");
    TRY(triplets_resize(log, triplets, triplets->count + count));
    for (int64_t k = 0; k < count; k++)
        append(triplets, k / block, k / block / block * block + k % block, values + k * (triplets->is_complex ? 2 : 1));
done:
    return status;
}

/* Each vector may follow its length. A guess that is declared may be empty, as a length of 0. */
clspai_status dialect_read_amgx_tail(struct log *log, struct cursor *cursor, struct header *header,
                                     struct triplets *triplets, struct csr *rhs)
{
    int64_t rows = header->rows, parts = triplets->is_complex ? 2 : 1, length = rows * parts, count = 0;
    int64_t diagonal = header->amgx.has_diagonal ? length * header->amgx.block : 0;
    int64_t vectors = header->amgx.has_rhs + header->amgx.has_guess, most = diagonal + vectors * (length + 1);
    struct triplets b = {header->rows, 1, .is_complex = triplets->is_complex};
    double *numbers = NULL;
    bool has_lengths;
    clspai_status status;

    TRY(read_numbers(log, cursor, most, &numbers, &count));
    if (count == 0 && diagonal == 0 && !(header->amgx.has_rhs && rows > 0))
        goto done;
    has_lengths = count > diagonal && numbers[diagonal] == (double)rows &&
                  (count == most || (vectors == 2 && count == most - length && numbers[count - 1] == 0));
    if (!has_lengths && count != diagonal + vectors * length)
        TRY(fault_at(log, cursor->line,
                     "the file has %lld %s after its entries, but its comment for AMGX declares %" PRId64
                     ": it is truncated, or the comment is wrong",
                     COUNTED(count, "number", "numbers"), most));
    if (header->amgx.has_diagonal) {
        TRY(add_diagonal(log, header->amgx.block, numbers, triplets));
        market_remark(&header->notes, "the diagonal is taken from after the entries, where AMGX puts it");
    }
    if (header->amgx.has_rhs) {
        TRY(triplets_resize(log, &b, rows));
        for (int64_t i = 0; i < rows; i++)
            append(&b, i, 0, numbers + diagonal + has_lengths + i * parts);
        TRY(triplets_assemble(log, &b, rhs));
        market_remark(&header->notes, "it is read as a system for AMGX, whose b serves where no other is given");
    }
    if (header->amgx.has_guess)
        market_remark(&header->notes, "its initial guess is not used");
done:
    triplets_free(&b);
    free(numbers);
    return status;
}

static double complex value_at(const struct triplets *triplets, int64_t k)
{
    return triplets->is_complex ? triplets->value[2 * k] + triplets->value[2 * k + 1] * I : triplets->value[k];
}

/* To within rounding. */
static bool are_mirrored(enum symmetry symmetry, double complex lower, double complex upper)
{
    double complex image = symmetry == SYMMETRY_SKEW ? -upper : symmetry == SYMMETRY_HERMITIAN ? conj(upper) : upper;

    return cabs(lower - image) <= 128 * DBL_EPSILON * cabs(lower);
}

clspai_status dialect_reduce_array(struct log *log, struct header *header, struct triplets *triplets)
{
    static const char *const words[] = {"general", "symmetric", "skew-symmetric", "hermitian"};
    int64_t n = header->rows, listed = triplets->count, parts = triplets->is_complex ? 2 : 1;
    bool is_skew = header->symmetry == SYMMETRY_SKEW, is_full = listed == n * n;

    if (!is_full && !(is_skew && listed == n * (n + 1) / 2))
        return fault_at(log, header->size_line,
                        "more entries than the %" PRId64 " of this size's triangle, but the file has %" PRId64
                        " and not the %" PRId64 " of the whole array",
                        header->entries, listed, n * n);
    for (int64_t j = 0, k = 0; j < n; j++)
        for (int64_t i = is_full ? 0 : j; i < n; i++, k++)
            if ((i == j || (i > j && is_full)) &&
                !are_mirrored(header->symmetry, value_at(triplets, k), value_at(triplets, i == j ? k : i * n + j)))
                return fault_at(log, header->size_line,
                                "the array lists more than its triangle, and entry (%" PRId64 ", %" PRId64
                                ") contradicts the banner's \"%s\": %s",
                                i + 1, j + 1, words[header->symmetry],
                                i > j ? "it does not mirror the one across the diagonal; if both are right, declare "
                                        "the array general"
                                : is_skew ? "the diagonal must be zero"
                                          : "the diagonal must be real");
    triplets->count = 0;
    for (int64_t j = 0, k = 0; j < n; j++)
        for (int64_t i = is_full ? 0 : j; i < n; i++, k++)
            if (i >= j + is_skew)
                append(triplets, i, j, triplets->value + k * parts);
    market_remark(&header->notes, "the array lists %s, in agreement with its banner",
                  is_full ? "both triangles" : "its zero diagonal");
    return CLSPAI_OK;
}
