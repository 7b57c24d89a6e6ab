#include "journal.h"

#include "../outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static clspai_status refuse(struct run *run, const struct journal *journal, const char *doing)
{
    return complain(run, CLSPAI_ERROR_FILE, "cannot %s %s: %s", doing, journal->path, strerror(errno));
}

/* Opening changes nothing in the file. Where a file system has no locks, the run goes on without one. */
static clspai_status open_alone(struct run *run, struct journal *journal, const char *mode)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    if (!(journal->file = output_is_standard(journal->path) ? stdout : fopen(journal->path, mode)))
        return refuse(run, journal, "open");
    if (output_is_regular(journal->path) && fcntl(fileno(journal->file), F_SETLK, &lock) != 0 &&
        (errno == EAGAIN || errno == EACCES))
        return complain(run, CLSPAI_ERROR_FILE, "another run is writing %s", journal->path);
    return CLSPAI_OK;
}

/* Reads past the header, or as much of one as the file holds. An earlier release wrote no column of errors. */
static clspai_status read_header(struct run *run, struct journal *journal)
{
    char *header = csv_header(journal->columns);
    const char *expected = header, *last = strrchr(header, ',');
    int found;
    clspai_status status = CLSPAI_OK;

    while (*expected && (found = fgetc(journal->file)) != EOF)
        if (expected == last && (found == '\r' || found == '\n')) {
            for (struct column *column = journal->columns; column->name; column++)
                column->name = column[1].name ? column->name : NULL;
            expected = found == '\r' ? "\n" : "";
        } else if ((found != '\r' || *expected != '\n') && found != *expected++)
            TRY(complain(run, CLSPAI_ERROR_INPUT, "%s is no CSV of clspai bench, so it cannot be resumed",
                         journal->path));
    journal->kept = *expected ? 0 : ftello(journal->file);
done:
    g_free(header);
    return status;
}

static clspai_status take_row(struct run *run, const struct journal *journal, const char *common, char *line,
                              int number, struct table *table)
{
    struct result values = {0};
    clspai_status status = CLSPAI_OK;

    if (!csv_parse_row(line, journal->columns, &values))
        TRY(complain(run, CLSPAI_ERROR_INPUT, "%s: line %d: this is no row of clspai bench; mend or delete the line",
                     journal->path, number));
    if (!result_says(&values, "flags", common))
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "%s was begun with %s; give the same flags, or another --csv",
                     journal->path, result_has(&values, "flags") ? result_text(&values, "flags") : "the defaults"));
    problem_add_row(table_problem(table, result_text(&values, "matrix")), &values);
done:
    result_free(&values);
    return status;
}

static clspai_status resume(struct run *run, const char *common, struct table *table, struct journal *journal)
{
    char *line = NULL;
    size_t size = 0;
    ssize_t length;
    clspai_status status;

    TRY(read_header(run, journal));
    for (int number = 2; (length = getline(&line, &size, journal->file)) > 0 && line[length - 1] == '\n'; number++) {
        if (line[strspn(line, "\r\n")])
            TRY(take_row(run, journal, common, line, number, table));
        journal->kept += length;
    }
    if (!feof(journal->file))
        TRY(refuse(run, journal, "read"));
done:
    free(line);
    return status;
}

clspai_status journal_open(struct run *run, const char *common, struct table *table, struct journal *journal)
{
    bool resumes = flags_given(&run->flags, "resume");
    size_t count = 0;
    clspai_status status = CLSPAI_OK;

    while (row_columns[count++].name)
        continue;
    journal->columns = g_memdup2(row_columns, count * sizeof *row_columns);
    journal->path = flags_given(&run->flags, "csv");
    if (resumes && (!journal->path || output_is_standard(journal->path)))
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "--resume needs --csv FILE, the file of the run to continue"));
    if (journal->path && output_is_regular(journal->path)) {
        TRY(open_alone(run, journal, "r+"));
        TRY(resumes ? resume(run, common, table, journal) : CLSPAI_OK);
    }
done:
    return status;
}

static clspai_status begin(struct run *run, struct journal *journal)
{
    if (journal->file &&
        (ftruncate(fileno(journal->file), journal->kept) != 0 || fseeko(journal->file, journal->kept, SEEK_SET) != 0))
        return refuse(run, journal, "write");
    if (!journal->file && open_alone(run, journal, "a") != CLSPAI_OK)
        return CLSPAI_ERROR_FILE;
    if (journal->kept == 0) {
        char *header = csv_header(journal->columns);

        fputs(header, journal->file);
        g_free(header);
    }
    journal->has_begun = true;
    return CLSPAI_OK;
}

clspai_status journal_append(struct run *run, struct journal *journal, const struct result *row)
{
    clspai_status status = CLSPAI_OK;

    if (!journal->path)
        goto done;
    if (!journal->has_begun)
        TRY(begin(run, journal));
    csv_print_row(journal->file, journal->columns, row);
    if (fflush(journal->file) != 0 || ferror(journal->file))
        TRY(refuse(run, journal, "write"));
    (void)fsync(fileno(journal->file)); /* a pipe cannot be synced */
done:
    return status;
}

void journal_close(struct journal *journal)
{
    if (journal->file && journal->file != stdout)
        fclose(journal->file);
    g_free(journal->columns);
}
