/* Reading peels off compression and archives until it comes to text. Nothing seeks, so a pipe serves as a file does. */
#include "io/market.h"

#include "base/memory.h"
#include "io/dialect.h"
#include "io/entries.h"
#include "io/member.h"
#include "io/table.h"
#include "io/unpack.h"

#include <stdio.h>
#include <string.h>

enum { DEEPEST_PACKING = 4, MOST_MEMBERS = 100000, NAME_SIZE = 256 };

struct request {
    bool is_table;
    int64_t rows; /* that a table must have; or 0 */
    int depth;
    clspai_contents *contents; /* unless NULL, reading only raises this, and stops at the end of each header */
};

/* An archive is read in one pass: each member that is likelier than all before it is parsed, and replaces them. */
struct choice {
    char name[NAME_SIZE], rival[NAME_SIZE]; /* the likeliest so far, and one as likely; or empty */
    struct market market;
    clspai_status status; /* of parsing it */
    struct log log;
    int64_t allowance;   /* the bytes that may still be unpacked to no use */
    struct market found; /* only its parts */
};

static clspai_status read_stream(struct stream *stream, struct request request, struct market *out);

void market_free(struct market *market)
{
    csr_free(&market->csr);
    csr_free(&market->rhs);
    scaling_free(&market->scaling);
    for (int k = 0; market->parts && k < market->notes.parts; k++)
        market_free(&market->parts[k]);
    free(market->parts);
    market->parts = NULL;
}

static clspai_status shape_table(struct log *log, int64_t rows, struct triplets *triplets)
{
    int32_t *column = triplets->column;

    if (triplets->rows == 1 && rows != 1) {
        triplets->column = triplets->row;
        triplets->row = column;
        triplets->rows = triplets->cols;
        triplets->cols = 1;
    }
    if (triplets->cols == 0)
        return failure(log, CLSPAI_ERROR_INPUT, "it has no column");
    if ((int64_t)triplets->rows * triplets->cols > INT32_MAX)
        return failure(log, CLSPAI_ERROR_INPUT, "a table of %d x %d has more than the limit of %d (2^31 - 1) values",
                       triplets->rows, triplets->cols, INT32_MAX);
    return market_check_rows(log, triplets->rows, triplets->cols, rows);
}

static clspai_status read_grid(struct log *log, struct cursor *cursor, struct request request, struct header *header,
                               struct triplets *triplets)
{
    struct grid grid;
    clspai_status status;

    TRY(grid_read(log, cursor, &grid));
    header->size_line = grid.first_line;
    TRY(request.is_table ? table_as_columns(log, &grid, request.rows, &header->notes, triplets)
                         : table_as_matrix(log, &grid, &header->notes, triplets));
    TRY(header_check_spare_rows(log, triplets->rows, triplets->cols, triplets->count));
done:
    grid_free(&grid);
    return status;
}

static clspai_contents contents_of(const struct header *header)
{
    bool is_array = header->indices == 0 && header->symmetry == SYMMETRY_GENERAL;

    if (!header->has_banner)
        return header->has_triplets ? CLSPAI_CONTENTS_MATRIX : CLSPAI_CONTENTS_OTHER;
    return header->size_line && (is_array || header->rows == 1 || header->cols == 1) ? CLSPAI_CONTENTS_VECTORS
                                                                                     : CLSPAI_CONTENTS_MATRIX;
}

static clspai_status read_text(struct stream *stream, struct request request, struct market *out)
{
    struct log *log = stream->log;
    struct cursor cursor = {0};
    struct header header = {0};
    struct triplets triplets = {0};
    struct market market = {0};
    clspai_status status;

    TRY(text_open(stream, &cursor.text));
    status = header_read(log, &cursor, request.is_table, &header);
    if (request.contents) {
        *request.contents = MAX(*request.contents, contents_of(&header));
        status = CLSPAI_ERROR_INPUT;
    }
    TRY(status);
    TRY(header.is_plain ? read_grid(log, &cursor, request, &header, &triplets)
                        : entries_read(log, &cursor, &header, &triplets));
    if (header_has_tail(&header))
        TRY(dialect_read_amgx_tail(log, &cursor, &header, &triplets, &market.rhs));
    text_close(&cursor.text);
    if (request.is_table && market.rhs.start) {
        market.csr = market.rhs;
        market.rhs = (struct csr){0};
        TRY(market_check_rows(log, market.csr.rows, 1, request.rows));
    } else {
        if (request.is_table)
            TRY(shape_table(log, request.rows, &triplets));
        TRY(triplets_assemble(log, &triplets, &market.csr));
    }
    if (header_check_spare_rows(log, market.csr.rows, market.csr.cols, csr_entries(&market.csr)) != CLSPAI_OK)
        TRY(locate(log, header.size_line, CLSPAI_ERROR_INPUT));
    market.notes = header.notes;
    market.scaling = header.scaling;
    header.scaling = (struct scaling){0};
    *out = market;
    market = (struct market){0};
done:
    scaling_free(&header.scaling);
    market_free(&market);
    triplets_free(&triplets);
    text_close(&cursor.text);
    return status;
}

static void copy_name(const char *name, char copy[NAME_SIZE])
{
    size_t size = strlen(name), skipped = size - MIN(size, NAME_SIZE - 1);

    for (size_t k = skipped; k <= size; k++)
        copy[k - skipped] = (char)(name[k] > 0 && name[k] < ' ' ? '?' : name[k]);
}

/* A file that is read as it stands goes before one that needs a guess. */
static int merit(clspai_status status, const struct market *market)
{
    return status != CLSPAI_OK ? 0 : market->notes.remark[0] ? 1 : 2;
}

/* Where the names do not tell, the one member that reads best is the choice. */
static void consider_member(struct stream *member, const char *name, struct request request, struct choice *choice)
{
    int order = choice->name[0] && !request.contents ? member_compare(name, choice->name) : 1;
    struct market market = {0};
    clspai_status status;

    if (!member_is_visible(name) || order < 0)
        return;
    if (order > 0) {
        market_free(&choice->market);
    } else if (member_is_market(name) || (choice->rival[0] && !choice->market.notes.remark[0])) {
        copy_name(name, choice->rival);
        return;
    }
    status = read_stream(member, request, &market);
    /* A large matrix comes with large vectors. */
    choice->allowance += member->position * (status == CLSPAI_OK ? 4 : -1);
    if (order > 0 || merit(status, &market) > merit(choice->status, &choice->market)) {
        market_free(&choice->market);
        choice->rival[0] = '\0';
        copy_name(name, choice->name);
        choice->market = market;
        choice->status = status;
        log_failure(&choice->log, "%s: %s", choice->name, member->log->message);
    } else if (status == CLSPAI_OK) {
        if (merit(status, &market) == merit(choice->status, &choice->market))
            copy_name(name, choice->rival);
        market_free(&market);
    }
}

static clspai_status read_part(struct stream *member, const char *name, struct market *whole)
{
    struct market *part;
    clspai_status status;

    if (whole->notes.parts == MARKET_MOST_PARTS)
        FAIL(member->log, CLSPAI_ERROR_INPUT, "more than the limit of %d parts", MARKET_MOST_PARTS);
    for (int k = 0; k < whole->notes.parts; k++)
        if (strcmp(whole->parts[k].name, name) == 0)
            FAIL(member->log, CLSPAI_ERROR_INPUT, "the archive holds this part twice");
    TRY(reallocate(member->log, &whole->parts, whole->notes.parts + 1));
    part = &whole->parts[whole->notes.parts];
    TRY(read_text(member, (struct request){0}, part));
    whole->notes.parts++;
    part->notes.parts = 0;
    snprintf(part->name, sizeof part->name, "%s", name);
done:
    if (status != CLSPAI_OK)
        log_failure(member->log, "%s" MEMBER_PART_SUFFIX ": %s", name, member->log->message);
    return status;
}

/* Where nothing else is in the archive, one matrix with the name of a part is just that matrix. */
static clspai_status join_parts(struct log *log, struct choice *choice)
{
    struct market *found = &choice->found;

    if (!choice->name[0] && found->notes.parts == 1) {
        choice->market = found->parts[0];
        found->notes.parts = 0;
        return CLSPAI_OK;
    }
    if (!choice->name[0])
        return failure(log, CLSPAI_ERROR_INPUT, "the archive holds no file%s",
                       found->parts ? " to head these parts of a preconditioner" : "");
    if (!found->parts || choice->market.parts)
        return CLSPAI_OK;
    if (found->notes.parts != choice->market.notes.parts)
        return failure(log, CLSPAI_ERROR_INPUT, "%s heads %lld %s of a preconditioner, but the archive holds %d",
                       choice->name, COUNTED(choice->market.notes.parts, "part", "parts"), found->notes.parts);
    choice->market.parts = found->parts;
    found->parts = NULL;
    return CLSPAI_OK;
}

static clspai_status skip_member(struct stream *member, struct choice *choice)
{
    int64_t position = member->position;

    if (!stream_drain(member, choice->allowance))
        return failure(member->log, CLSPAI_ERROR_INPUT, "%s; unpack the archive and name the matrix", LONG_GAP_CAUSE);
    choice->allowance -= member->position - position;
    return member->status;
}

static clspai_status read_archive(struct unpacker *unpacker, struct request request, struct market *out)
{
    struct log *log = unpacker->source->log;
    struct choice choice = {.allowance = LONGEST_GAP};
    char part[MARKET_NAME_SIZE];
    const char *name;
    clspai_status status;

    for (int members = 0; (status = unpacker_next(unpacker, &name)) == CLSPAI_OK && name; members++) {
        if (members == MOST_MEMBERS)
            FAIL(log, CLSPAI_ERROR_INPUT, "the archive has more than the limit of %d files", MOST_MEMBERS);
        if (!request.contents && !request.is_table && member_is_part(name, part, sizeof part))
            TRY(read_part(&unpacker->stream, part, &choice.found));
        else
            consider_member(&unpacker->stream, name, request, &choice);
        if ((status = skip_member(&unpacker->stream, &choice)) != CLSPAI_OK)
            break;
    }
    if (choice.rival[0])
        FAIL(log, CLSPAI_ERROR_INPUT, "the archive holds both %s and %s; unpack it and name the one to read",
             choice.name, choice.rival);
    /* The fault of a matrix has a line, which says more than a later fault of the archive. */
    if (choice.status != CLSPAI_OK && (status == CLSPAI_OK || member_is_market(choice.name)))
        FAIL(log, choice.status, "%s", choice.log.message);
    TRY(status);
    TRY(join_parts(log, &choice));
    *out = choice.market;
    choice.market = (struct market){0};
done:
    market_free(&choice.found);
    market_free(&choice.market);
    return status;
}

static clspai_status read_compressed(struct unpacker *unpacker, struct request request, struct market *out)
{
    struct market market = {0};
    const char *name;
    clspai_status status;

    TRY(unpacker_next(unpacker, &name));
    if (!name)
        TRY(fault_at(unpacker->source->log, 1, "the file is empty"));
    TRY(read_stream(&unpacker->stream, request, &market));
    /* The checksum lies beyond the end of an archive. */
    if (!stream_drain(&unpacker->stream, LONGEST_GAP))
        FAIL(unpacker->source->log, CLSPAI_ERROR_INPUT, LONG_GAP_CAUSE);
    TRY(unpacker->stream.status);
    *out = market;
    market = (struct market){0};
done:
    market_free(&market);
    return status;
}

static clspai_status read_stream(struct stream *stream, struct request request, struct market *out)
{
    enum packing packing = packing_of(stream);
    struct unpacker unpacker = {0};
    clspai_status status;

    if (packing == PACKING_NONE)
        return read_text(stream, request, out);
    if (++request.depth > DEEPEST_PACKING)
        FAIL(stream->log, CLSPAI_ERROR_INPUT, "packed more than the limit of %d times over", DEEPEST_PACKING);
    TRY(unpacker_open(stream, &unpacker));
    TRY(packing == PACKING_ARCHIVE ? read_archive(&unpacker, request, out) : read_compressed(&unpacker, request, out));
done:
    unpacker_close(&unpacker);
    return status;
}

static clspai_status read_file(struct log *log, const char *path, struct request request, struct market *out)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    struct file_stream file;
    clspai_status status = file_stream_open(log, path, &file);

    if (status == CLSPAI_OK) {
        status = read_stream(&file.stream, request, out);
        file_stream_close(&file);
    }
    if (status == CLSPAI_OK && out->notes.parts > 0 && !out->parts) {
        market_free(out);
        status = failure(log, CLSPAI_ERROR_INPUT,
                         "this only heads a preconditioner; name the zip archive with all its parts");
    }
    if (status != CLSPAI_OK)
        log_failure(log, "%s: %s", name, log->message);
    else if (out->notes.remark[0])
        log_notice(log, "%s: %s", name, out->notes.remark);
    return status;
}

clspai_status market_read(struct log *log, const char *path, bool is_vector, struct market *out)
{
    struct market market;
    clspai_status status = read_file(log, path, (struct request){.is_table = is_vector}, &market);

    if (status == CLSPAI_OK && is_vector && market.csr.cols > 1) {
        status =
            failure(log, CLSPAI_ERROR_INPUT, "%s: a vector has one column or one row, but this is a %d x %d matrix",
                    path, market.csr.rows, market.csr.cols);
        market_free(&market);
    }
    if (status == CLSPAI_OK)
        *out = market;
    return status;
}

clspai_status market_read_table(struct log *log, const char *path, int64_t rows, struct market *out)
{
    return read_file(log, path, (struct request){.is_table = true, .rows = rows}, out);
}

clspai_contents market_contents(const char *path)
{
    clspai_contents contents = CLSPAI_CONTENTS_OTHER;

    read_file(&(struct log){0}, path, (struct request){.contents = &contents}, &(struct market){0});
    return contents;
}
