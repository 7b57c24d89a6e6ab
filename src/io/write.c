/* Entries are formatted in batches of chunks on all cores, while the calling thread writes the batch before. */
#include "io/market.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "io/kept_scaling.h"
#include "io/member.h"
#include "io/output.h"

#include <stdio.h>
#include <string.h>

enum {
    CHUNK_ENTRIES = 4096,
    BATCH_CHUNKS = 64,
    BATCH_ENTRIES = BATCH_CHUNKS * CHUNK_ENTRIES,
    LINE_SIZE = 3 * DECIMAL_SIZE, /* two indices of 10 digits and two values, with their separators */
    HEADER_SIZE = 512 + MARKET_SETTINGS_SIZE
};

struct batch {
    char *text; /* chunk k begins at k * CHUNK_ENTRIES * LINE_SIZE */
    size_t sizes[BATCH_CHUNKS];
    int count;
};

struct writing {
    const struct csr *a; /* NULL for an array */
    const double *values;
    int parts; /* of a value: 0 in a pattern */
    int64_t entries;
    int64_t first; /* the first entry of the batch being formatted */
    struct batch batches[2], *formatting, *ready;
    struct output *output;
    clspai_status status;
};

static char *chunk_text(const struct batch *batch, int chunk)
{
    return batch->text + (size_t)chunk * CHUNK_ENTRIES * LINE_SIZE;
}

static int32_t row_of_entry(const struct csr *a, int64_t entry)
{
    int32_t low = 0, high = a->rows - 1;

    while (low < high) {
        int32_t middle = low + (high - low) / 2;

        if (a->start[middle + 1] <= entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void format_chunk(const struct writing *writing, int chunk)
{
    const struct csr *a = writing->a;
    int64_t first = writing->first + (int64_t)chunk * CHUNK_ENTRIES;
    int64_t last = MIN(first + CHUNK_ENTRIES, writing->entries);
    char *text = chunk_text(writing->formatting, chunk), *at = text;
    int32_t i = a ? row_of_entry(a, first) : 0;

    for (int64_t p = first; p < last; p++) {
        if (a) {
            while (a->start[i + 1] <= p)
                i++;
            at = decimal_format_index((uint32_t)i + 1, at);
            *at++ = ' ';
            at = decimal_format_index((uint32_t)a->column[p] + 1, at);
            *at++ = ' ';
        }
        for (int part = 0; part < writing->parts; part++) {
            at = decimal_format(writing->values[p * writing->parts + part], at);
            *at++ = ' ';
        }
        at[-1] = '\n';
    }
    writing->formatting->sizes[chunk] = (size_t)(at - text);
}

static void write_or_format(void *data, int task)
{
    struct writing *writing = data;

    if (task > 0)
        format_chunk(writing, task - 1);
    else
        for (int k = 0; k < writing->ready->count && writing->status == CLSPAI_OK; k++)
            writing->status = output_write(writing->output, chunk_text(writing->ready, k), writing->ready->sizes[k]);
}

static clspai_status write_entries(struct log *log, const char *header, struct writing *writing)
{
    clspai_status status;

    for (int k = 0; k < COUNT(writing->batches); k++)
        TRY(reallocate(log, &writing->batches[k].text, MIN(writing->entries, BATCH_ENTRIES) * LINE_SIZE));
    TRY(output_write(writing->output, header, strlen(header)));
    for (int turn = 0; writing->first < writing->entries + BATCH_ENTRIES; turn = !turn) {
        int64_t entries = MAX(0, MIN(writing->entries - writing->first, BATCH_ENTRIES));

        writing->formatting = &writing->batches[turn];
        writing->ready = &writing->batches[!turn];
        writing->formatting->count = (int)((entries + CHUNK_ENTRIES - 1) / CHUNK_ENTRIES);
        parallel_tasks(1 + writing->formatting->count, write_or_format, writing);
        TRY(writing->status);
        writing->first += BATCH_ENTRIES;
    }
done:
    free(writing->batches[0].text);
    free(writing->batches[1].text);
    return status;
}

/* Whether a pattern file can hold `a`: duplicates in one that was read have summed to more than 1. */
static bool has_only_ones(const struct csr *a)
{
    for (int32_t p = 0; p < csr_entries(a); p++)
        if (csr_value(a, p) != 1)
            return false;
    return true;
}

static clspai_status write_matrix(struct log *log, struct output *output, const struct market *market)
{
    const struct csr *a = &market->csr;
    const struct market_notes *notes = &market->notes;
    struct writing writing = {
        .output = output, .a = a, .values = a->value, .parts = (int)csr_parts(a), .entries = csr_entries(a)};
    enum field field = a->is_complex ? FIELD_COMPLEX : FIELD_REAL;
    char header[HEADER_SIZE], *at = header, *end = header + sizeof header;
    clspai_status status;

    if (notes->field == FIELD_PATTERN && has_only_ones(a)) {
        field = FIELD_PATTERN;
        writing.parts = 0;
    }
    at += snprintf(at, end - at, "%%%%MatrixMarket matrix coordinate %s general\n", field_name(field));
    if (notes->settings[0])
        at += snprintf(at, end - at, "%s%s\n", MARKET_SETTINGS, notes->settings);
    if (notes->is_factor)
        at += snprintf(at, end - at, "%s\n", notes->is_negative ? MARKET_NEGATIVE_FACTOR : MARKET_FACTOR);
    if (notes->parts > 0)
        snprintf(at, end - at, "%s%d\n", MARKET_PARTS, notes->parts);
    TRY(output_write(output, header, strlen(header)));
    TRY(kept_scaling_write(output, &market->scaling, a->rows));
    snprintf(header, sizeof header, "%d %d %d\n", a->rows, a->cols, csr_entries(a));
    TRY(write_entries(log, header, &writing));
done:
    return status;
}

clspai_status market_write(struct log *log, const char *path, const struct market *market)
{
    struct output *output = NULL;
    clspai_status status;

    TRY((market->notes.parts > 0 ? output_open_zip : output_open)(log, path, &output));
    if (market->notes.parts > 0)
        TRY(output_start_member(output, "M.mtx"));
    TRY(write_matrix(log, output, market));
    for (int k = 0; k < market->notes.parts; k++) {
        char member[MARKET_NAME_SIZE + sizeof MEMBER_PART_SUFFIX];

        snprintf(member, sizeof member, "%s" MEMBER_PART_SUFFIX, market->parts[k].name);
        TRY(output_start_member(output, member));
        TRY(write_matrix(log, output, &market->parts[k]));
    }
    TRY(output_commit(output));
done:
    output_close(output);
    return status;
}

clspai_status market_write_table(struct log *log, const char *path, int32_t rows, int32_t cols, bool is_complex,
                                 const double *values)
{
    struct writing writing = {.values = values, .parts = is_complex ? 2 : 1, .entries = (int64_t)rows * cols};
    char header[HEADER_SIZE];
    clspai_status status;

    snprintf(header, sizeof header, "%%%%MatrixMarket matrix array %s general\n%d %d\n",
             field_name(is_complex ? FIELD_COMPLEX : FIELD_REAL), rows, cols);
    TRY(output_open(log, path, &writing.output));
    TRY(write_entries(log, header, &writing));
    TRY(output_commit(writing.output));
done:
    output_close(writing.output);
    return status;
}
