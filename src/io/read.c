/* Reading peels off compression and archives until it comes to text. Nothing seeks, so a pipe serves as a file does. */
#include "io/market.h"

#include "base/memory.h"
#include "io/entries.h"
#include "io/member.h"
#include "io/unpack.h"

#include <string.h>

enum { DEEPEST_PACKING = 4, MOST_MEMBERS = 100000, NAME_SIZE = 256 };

struct request {
    bool is_vector;
    int depth;
    clspai_contents *contents; /* unless NULL, reading only raises this, and stops at the end of each header */
};

/* An archive is read in one pass: each member that is likelier than all before it is parsed, and replaces them. */
struct choice {
    char name[NAME_SIZE], rival[NAME_SIZE]; /* the likeliest so far, and one as likely; or empty */
    struct market market;
    clspai_status status; /* of parsing it */
    struct log log;
    int64_t allowance; /* the bytes that may still be unpacked to no use */
};

static clspai_status read_stream(struct stream *stream, struct request request, struct market *out);

static clspai_status make_column(struct log *log, const struct header *header, struct triplets *triplets)
{
    int32_t *column = triplets->column;

    if (triplets->cols == 1)
        return CLSPAI_OK;
    if (triplets->rows != 1)
        return fault_at(log, header->size_line, "a vector has one column or one row, but this is a %d x %d matrix",
                        header->rows, header->cols);
    triplets->column = triplets->row;
    triplets->row = column;
    triplets->rows = triplets->cols;
    triplets->cols = 1;
    return CLSPAI_OK;
}

static clspai_contents contents_of(const struct header *header)
{
    bool is_array = header->indices == 0 && header->symmetry == SYMMETRY_GENERAL;

    if (!header->has_banner)
        return CLSPAI_CONTENTS_OTHER;
    return header->size_line && (is_array || header->rows == 1 || header->cols == 1) ? CLSPAI_CONTENTS_VECTORS
                                                                                     : CLSPAI_CONTENTS_MATRIX;
}

static clspai_status read_text(struct stream *stream, struct request request, struct market *out)
{
    struct log *log = stream->log;
    struct cursor cursor = {0};
    struct header header;
    struct triplets triplets = {0};
    struct csr a = {0};
    clspai_status status;

    TRY(text_open(stream, &cursor.text));
    status = header_read(log, &cursor, request.is_vector, &header);
    if (request.contents) {
        *request.contents = MAX(*request.contents, contents_of(&header));
        status = CLSPAI_ERROR_INPUT;
    }
    TRY(status);
    TRY(entries_read(log, &cursor, &header, &triplets));
    text_close(&cursor.text);
    if (request.is_vector)
        TRY(make_column(log, &header, &triplets));
    TRY(triplets_assemble(log, &triplets, &a));
    if (header_check_spare_rows(log, &header, csr_entries(&a)) != CLSPAI_OK)
        TRY(locate(log, header.size_line, CLSPAI_ERROR_INPUT));
    *out = (struct market){a, header.notes};
    a = (struct csr){0};
done:
    csr_free(&a);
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

/* Where the names do not tell, the one member that can be read is the choice. */
static void consider_member(struct stream *member, const char *name, struct request request, struct choice *choice)
{
    int order = choice->name[0] && !request.contents ? member_compare(name, choice->name) : 1;
    struct market market = {0};
    clspai_status status;

    if (!member_is_visible(name) || order < 0)
        return;
    if (order > 0) {
        choice->rival[0] = '\0';
        csr_free(&choice->market.csr);
    } else if (member_is_market(name) || choice->rival[0]) {
        copy_name(name, choice->rival);
        return;
    }
    status = read_stream(member, request, &market);
    /* A large matrix comes with large vectors. */
    choice->allowance += member->position * (status == CLSPAI_OK ? 4 : -1);
    if (order > 0 || (status == CLSPAI_OK && choice->status != CLSPAI_OK)) {
        copy_name(name, choice->name);
        choice->market = market;
        choice->status = status;
        log_failure(&choice->log, "%s: %s", choice->name, member->log->message);
    } else if (status == CLSPAI_OK) {
        copy_name(name, choice->rival);
        csr_free(&market.csr);
    }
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
    const char *name;
    clspai_status status;

    for (int members = 0; (status = unpacker_next(unpacker, &name)) == CLSPAI_OK && name; members++) {
        if (members == MOST_MEMBERS)
            FAIL(log, CLSPAI_ERROR_INPUT, "the archive has more than the limit of %d files", MOST_MEMBERS);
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
    if (!choice.name[0])
        FAIL(log, CLSPAI_ERROR_INPUT, "the archive holds no file");
    *out = choice.market;
    choice.market.csr = (struct csr){0};
done:
    csr_free(&choice.market.csr);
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
    market.csr = (struct csr){0};
done:
    csr_free(&market.csr);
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
    struct file_stream file;
    clspai_status status = file_stream_open(log, path, &file);

    if (status == CLSPAI_OK) {
        status = read_stream(&file.stream, request, out);
        file_stream_close(&file);
    }
    if (status != CLSPAI_OK)
        log_failure(log, "%s: %s", strcmp(path, "-") == 0 ? "standard input" : path, log->message);
    return status;
}

clspai_status market_read(struct log *log, const char *path, bool is_vector, struct market *out)
{
    return read_file(log, path, (struct request){.is_vector = is_vector}, out);
}

clspai_contents market_contents(const char *path)
{
    clspai_contents contents = CLSPAI_CONTENTS_OTHER;

    read_file(&(struct log){0}, path, (struct request){.contents = &contents}, &(struct market){0});
    return contents;
}
