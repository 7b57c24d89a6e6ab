/* Each block of text is cut into chunks, and each chunk is given one place among the triplets for each of its lines.
 * The chunks are parsed at once, while the calling thread fetches the next block. They are then accepted in order,
 * which closes the holes that comments left and finds the first fault. No cut depends on the number of threads. */
#include "io/entries.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/chunk.h"

#include <string.h>

enum { CHUNK_SIZE = TEXT_BLOCK_SIZE / 64, MOST_CHUNKS = TEXT_BLOCK_SIZE / CHUNK_SIZE + 2 };

struct batch {
    struct chunk chunks[MOST_CHUNKS];
    int count;
    int64_t lines;
};

struct reading {
    struct cursor *cursor;
    const struct header *header;
    struct triplets *triplets;
    struct batch batches[2], *current, *next;
    struct first_lines first_lines;
};

/* Cuts the cursor's block, or else the next one, into chunks. */
static void fetch(struct cursor *cursor, struct batch *batch)
{
    struct span block = span_size(cursor->block) > 0 ? cursor->block : text_next(&cursor->text);

    batch->lines = 0;
    for (batch->count = 0; block.begin < block.end; batch->count++) {
        char *cut = block.begin + MIN(span_size(block), CHUNK_SIZE) - 1;
        struct span lines = {block.begin, (char *)memchr(cut, '\n', block.end - cut) + 1};
        int64_t count = text_count_lines(lines);

        batch->chunks[batch->count] = (struct chunk){lines, cursor->line + 1, batch->lines, .capacity = count};
        batch->lines += count;
        cursor->line += count;
        block.begin = lines.end;
    }
    cursor->block = block;
}

static void fetch_or_parse(void *data, int task)
{
    struct reading *reading = data;

    if (task == 0)
        fetch(reading->cursor, reading->next);
    else
        chunk_parse(&reading->current->chunks[task - 1], reading->header, reading->triplets);
}

/* The arrays grow with what the file holds. The size line only stops them from growing too far. */
static clspai_status reserve(struct log *log, struct reading *reading)
{
    struct triplets *triplets = reading->triplets;
    int64_t needed = triplets->count + reading->current->lines;

    for (int k = 0; k < reading->current->count; k++)
        reading->current->chunks[k].offset += triplets->count;
    if (needed <= triplets->capacity)
        return CLSPAI_OK;
    return triplets_resize(log, triplets, MAX(needed, MIN(needed + needed / 2, reading->header->entries)));
}

static void keep_first(int64_t *line, int64_t later)
{
    if (*line == 0)
        *line = later;
}

static clspai_status merge_first_lines(struct log *log, struct first_lines *all, const struct first_lines *chunk)
{
    int64_t point, comma;

    keep_first(&all->lower, chunk->lower);
    keep_first(&all->upper, chunk->upper);
    for (int mark = 0; mark < MARK_COUNT; mark++)
        keep_first(&all->mark[mark], chunk->mark[mark]);
    if (all->lower && all->upper)
        return fault_at(log, MAX(all->lower, all->upper),
                        "entries in both triangles (below the diagonal on line %" PRId64 ", above it on line %" PRId64
                        "), but a symmetric, skew or Hermitian file stores one; if all are there, declare it general",
                        all->lower, all->upper);
    point = all->mark[MARK_POINT];
    comma = all->mark[MARK_COMMA];
    keep_first(&comma, all->mark[MARK_DOUBTFUL_COMMA]);
    if (point && comma)
        return fault_at(log, comma,
                        "a value has a comma, and one on line %" PRId64 " has a point, so either could separate "
                        "thousands; write decimal points only",
                        point);
    return CLSPAI_OK;
}

/* The line of a chunk's entry number k, from 0: parsing it again with no room for that entry stops there. */
static int64_t line_of_entry(const struct reading *reading, struct chunk chunk, int64_t k)
{
    chunk.capacity = k;
    chunk_parse(&chunk, reading->header, reading->triplets);
    return chunk.fault_line;
}

/* An array goes down its columns, from the diagonal or below it if only a triangle is stored. */
static clspai_status place_array_entries(struct log *log, const struct reading *reading, const struct chunk *chunk)
{
    const struct triplets *triplets = reading->triplets;
    int32_t below = triplets->symmetry == SYMMETRY_SKEW, i = below - 1, j = 0;

    if (triplets->count > 0) {
        i = triplets->row[triplets->count - 1];
        j = triplets->column[triplets->count - 1];
    }
    for (int64_t k = chunk->offset; k < chunk->offset + chunk->count; k++) {
        const char *cause;

        if (++i == triplets->rows) {
            j++;
            i = triplets->symmetry == SYMMETRY_GENERAL ? 0 : j + below;
        }
        triplets->row[k] = i;
        triplets->column[k] = j;
        if (i == j && triplets->is_complex &&
            (cause = diagonal_fault(triplets->symmetry, triplets->value[2 * k], triplets->value[2 * k + 1])))
            return fault_at(log, line_of_entry(reading, *chunk, k - chunk->offset), "%s", cause);
    }
    return CLSPAI_OK;
}

static clspai_status accept_chunk(struct log *log, struct reading *reading, struct chunk *chunk)
{
    struct triplets *triplets = reading->triplets;
    int64_t room = reading->header->entries - triplets->count, *gap = &reading->cursor->gap;
    clspai_status status;

    if (chunk->count > room) {
        chunk->capacity = room;
        chunk_parse(chunk, reading->header, triplets);
    }
    TRY(merge_first_lines(log, &reading->first_lines, &chunk->first_lines));
    if (chunk->fault_line)
        TRY(fault_at(log, chunk->fault_line, "%s", chunk->cause));
    if (*gap + chunk->leading > LONGEST_GAP)
        TRY(fault_at(log, chunk->first_line, LONG_GAP_CAUSE));
    *gap = (chunk->count > 0 ? 0 : *gap) + chunk->trailing;
    if (reading->header->indices == 0)
        TRY(place_array_entries(log, reading, chunk));
    triplets_move(triplets, chunk->offset, triplets->count, chunk->count);
    triplets->count += chunk->count;
done:
    return status;
}

static clspai_status check_ending(struct log *log, const struct reading *reading)
{
    const struct cursor *cursor = reading->cursor;
    const struct header *header = reading->header;
    const int64_t *mark = reading->first_lines.mark;

    if (cursor->text.stream->status != CLSPAI_OK)
        return locate(log, cursor->line + 1, cursor->text.stream->status);
    if (!header->is_plain && reading->triplets->count < header->entries)
        return fault_at(log, cursor->line,
                        "the file ends after %" PRId64 " of the %lld %s that line %" PRId64
                        " declares: it is truncated, or the count is wrong",
                        reading->triplets->count, COUNTED(header->entries, "entry", "entries"), header->size_line);
    if (mark[MARK_DOUBTFUL_COMMA] && !mark[MARK_COMMA])
        return fault_at(log, mark[MARK_DOUBTFUL_COMMA],
                        "the comma is ambiguous: it could mark decimals or separate thousands, and no other value "
                        "tells which; write a decimal point");
    return CLSPAI_OK;
}

clspai_status entries_read(struct log *log, struct cursor *cursor, const struct header *header,
                           struct triplets *triplets)
{
    struct reading *reading = NULL;
    clspai_status status;

    *triplets = (struct triplets){.rows = header->is_plain ? INT32_MAX : header->rows,
                                  .cols = header->cols,
                                  .is_complex = header->notes.field == FIELD_COMPLEX,
                                  .symmetry = header->symmetry};
    TRY(allocate(log, &reading, 1));
    reading->cursor = cursor;
    reading->header = header;
    reading->triplets = triplets;
    fetch(cursor, &reading->batches[0]);
    for (int turn = 0; reading->batches[turn].count > 0; turn = !turn) {
        reading->current = &reading->batches[turn];
        reading->next = &reading->batches[!turn];
        TRY(reserve(log, reading));
        parallel_tasks(1 + reading->current->count, fetch_or_parse, reading);
        for (int k = 0; k < reading->current->count; k++)
            TRY(accept_chunk(log, reading, &reading->current->chunks[k]));
    }
    TRY(check_ending(log, reading));
    if (header->is_plain)
        triplets->rows = (int32_t)triplets->count;
done:
    free(reading);
    return status;
}
