/* Each block of text is cut into chunks, and each chunk is given one place among the triplets for each of its lines.
 * The chunks are parsed at once, while the calling thread fetches the next block. They are then accepted in order,
 * which closes the holes that comments left and finds the first fault. No cut depends on the number of threads. */
#include "io/entries.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/chunk.h"
#include "io/dialect.h"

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
    int64_t before_tail;   /* the entries still to fetch, where a tail follows them */
    int64_t diagonal_line; /* of a fault that holds if an array lists only its triangle; or 0 */
    const char *diagonal_cause;
};

/* Cuts what belongs to the tail off a block, and returns that. */
static struct span cut_tail(struct reading *reading, struct span *block)
{
    struct span tail = *block;

    if (!header_has_tail(reading->header))
        return (struct span){0};
    while (reading->before_tail > 0 && span_size(tail) > 0)
        reading->before_tail -= span_size(line_content(line_trim(line_next(&tail)))) > 0;
    block->end = tail.begin;
    return tail;
}

/* Cuts the cursor's block, or else the next one, into chunks. */
static void fetch(struct reading *reading, struct batch *batch)
{
    struct cursor *cursor = reading->cursor;
    struct span block = span_size(cursor->block) > 0 ? cursor->block : text_next(&cursor->text);

    cursor->block = cut_tail(reading, &block);
    batch->lines = 0;
    for (batch->count = 0; block.begin < block.end; batch->count++) {
        struct span lines = text_cut(&block, CHUNK_SIZE);
        int64_t count = text_count_lines(lines);

        batch->chunks[batch->count] = (struct chunk){lines, cursor->line + 1, batch->lines, .capacity = count};
        batch->lines += count;
        cursor->line += count;
    }
}

static void fetch_or_parse(void *data, int task)
{
    struct reading *reading = data;

    if (task == 0)
        fetch(reading, reading->next);
    else
        chunk_parse(&reading->current->chunks[task - 1], reading->header, reading->triplets);
}

/* The arrays grow with what the file holds. The size line only stops them from growing too far. */
static clspai_status reserve(struct log *log, struct reading *reading)
{
    struct triplets *triplets = reading->triplets;
    int64_t needed = triplets->count + reading->current->lines;
    int64_t most =
        triplets->count > reading->header->entries ? reading->header->most_entries : reading->header->entries;

    for (int k = 0; k < reading->current->count; k++)
        reading->current->chunks[k].offset += triplets->count;
    if (needed <= triplets->capacity)
        return CLSPAI_OK;
    return triplets_resize(log, triplets, MAX(needed, MIN(needed + needed / 2, most)));
}

static void keep_first(int64_t *line, int64_t later)
{
    if (*line == 0)
        *line = later;
}

clspai_status entries_check_marks(struct log *log, const int64_t *mark, bool is_at_end)
{
    int64_t point = mark[MARK_POINT], comma = mark[MARK_COMMA] ? mark[MARK_COMMA] : mark[MARK_DOUBTFUL_COMMA];

    if (point && comma)
        return fault_at(log, comma,
                        "a value has a comma, and one on line %" PRId64 " has a point, so either could separate "
                        "thousands; write decimal points only",
                        point);
    if (is_at_end && comma && !mark[MARK_COMMA])
        return fault_at(log, comma,
                        "the comma is ambiguous: it could mark decimals or separate thousands, and no other value "
                        "tells which; write a decimal point");
    return CLSPAI_OK;
}

static clspai_status merge_first_lines(struct log *log, struct first_lines *all, const struct first_lines *chunk)
{
    keep_first(&all->lower, chunk->lower);
    keep_first(&all->upper, chunk->upper);
    for (int mark = 0; mark < MARK_COUNT; mark++)
        keep_first(&all->mark[mark], chunk->mark[mark]);
    if (all->lower && all->upper)
        return fault_at(log, MAX(all->lower, all->upper),
                        "entries in both triangles (below the diagonal on line %" PRId64 ", above it on line %" PRId64
                        "), but a symmetric, skew or Hermitian file stores one; if all are there, declare it general",
                        all->lower, all->upper);
    return entries_check_marks(log, all->mark, false);
}

/* The line of a chunk's entry number k, from 0: parsing it again with no room for that entry stops there. It resets the
 * indices of an array's entries before k. */
static int64_t line_of_entry(const struct reading *reading, struct chunk chunk, int64_t k)
{
    chunk.capacity = k;
    chunk_parse(&chunk, reading->header, reading->triplets);
    return chunk.fault_line;
}

/* An array goes down its columns, from the diagonal or below it if only a triangle is stored. */
static void place_array_entries(struct reading *reading, const struct chunk *chunk)
{
    const struct triplets *triplets = reading->triplets;
    int32_t below = triplets->symmetry == SYMMETRY_SKEW, i = below - 1, j = 0;
    int64_t fault = -1;

    if (triplets->count > 0) {
        i = triplets->row[triplets->count - 1];
        j = triplets->column[triplets->count - 1];
    }
    for (int64_t k = chunk->offset; k < chunk->offset + chunk->count; k++) {
        if (++i >= triplets->rows) {
            j = MIN(j + 1, triplets->cols - 1);
            i = triplets->symmetry == SYMMETRY_GENERAL ? 0 : j + below;
        }
        triplets->row[k] = i;
        triplets->column[k] = j;
        if (i == j && triplets->is_complex && !reading->diagonal_cause &&
            (reading->diagonal_cause =
                 diagonal_fault(triplets->symmetry, triplets->value[2 * k], triplets->value[2 * k + 1])))
            fault = k - chunk->offset;
    }
    if (fault >= 0)
        reading->diagonal_line = line_of_entry(reading, *chunk, fault);
}

static clspai_status accept_chunk(struct log *log, struct reading *reading, struct chunk *chunk)
{
    struct triplets *triplets = reading->triplets;
    int64_t room = reading->header->most_entries - triplets->count, *gap = &reading->cursor->gap;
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
        place_array_entries(reading, chunk);
    triplets_move(triplets, chunk->offset, triplets->count, chunk->count);
    triplets->count += chunk->count;
done:
    return status;
}

static clspai_status check_ending(struct log *log, const struct reading *reading)
{
    const struct cursor *cursor = reading->cursor;
    const struct header *header = reading->header;

    if (cursor->text.stream->status != CLSPAI_OK)
        return locate(log, cursor->line + 1, cursor->text.stream->status);
    if (reading->triplets->count < header->entries)
        return fault_at(log, cursor->line,
                        "the file ends after %" PRId64 " of the %lld %s that line %" PRId64
                        " declares: it is truncated, or the count is wrong",
                        reading->triplets->count, COUNTED(header->entries, "entry", "entries"), header->size_line);
    if (reading->diagonal_cause && reading->triplets->count == header->entries)
        return fault_at(log, reading->diagonal_line, "%s", reading->diagonal_cause);
    return entries_check_marks(log, reading->first_lines.mark, true);
}

clspai_status entries_read(struct log *log, struct cursor *cursor, struct header *header, struct triplets *triplets)
{
    struct reading *reading = NULL;
    clspai_status status;

    *triplets = (struct triplets){.rows = header->rows,
                                  .cols = header->cols,
                                  .is_complex = header->notes.field == FIELD_COMPLEX,
                                  .symmetry = header->symmetry};
    TRY(allocate(log, &reading, 1));
    reading->cursor = cursor;
    reading->header = header;
    reading->triplets = triplets;
    reading->before_tail = header->entries;
    fetch(reading, &reading->batches[0]);
    for (int turn = 0; reading->batches[turn].count > 0; turn = !turn) {
        reading->current = &reading->batches[turn];
        reading->next = &reading->batches[!turn];
        TRY(reserve(log, reading));
        parallel_tasks(1 + reading->current->count, fetch_or_parse, reading);
        for (int k = 0; k < reading->current->count; k++)
            TRY(accept_chunk(log, reading, &reading->current->chunks[k]));
    }
    TRY(check_ending(log, reading));
    if (triplets->count > header->entries)
        TRY(dialect_reduce_array(log, header, triplets));
done:
    free(reading);
    return status;
}
