#include "bench/journal.h"
#include "bench/listing.h"
#include "bench/page.h"
#include "bench/runner.h"
#include "bench/sources.h"
#include "outputs.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHOWN_BYTES = 36 };

struct bench {
    struct run *run;
    struct configurations configurations;
    struct table table;
    struct journal journal;
    struct runner runner;
    int named; /* the first subjects of the table, which the operands name */
};

static clspai_status parse_timeout(struct run *run, double *seconds)
{
    const char *text = flags_given(&run->flags, "timeout");
    char *end;

    *seconds = INFINITY;
    if (text && (!((*seconds = strtod(text, &end)) > 0) || *end))
        return complain(run, CLSPAI_ERROR_ARGUMENT, "--timeout takes a positive number of seconds, not '%s'", text);
    return CLSPAI_OK;
}

/* One line on a terminal, short enough not to wrap. The cursor goes back, so that a notice overwrites the line. */
static void show_progress(const struct bench *bench, const struct subject *subject, const char *doing)
{
    const char *slash = strrchr(subject->name, '/');

    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\033[K[%d/%d] %.*s: %.24s\r", (int)(subject - bench->table.subjects) + 1, bench->named,
                SHOWN_BYTES, slash ? slash + 1 : subject->name, doing);
}

static void erase_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
}

/* Moves the row into the table, by way of the CSV and the text. */
static clspai_status record(struct bench *bench, struct subject *subject, struct result *row, bool is_first)
{
    FILE *out = outputs_for_results(bench->run);
    clspai_status status;

    result_set_text(row, "matrix", subject->name);
    result_set_text(row, "flags", bench->configurations.common);
    erase_progress();
    TRY(journal_append(bench->run, &bench->journal, row));
    if (!flags_given(&bench->run->flags, "json"))
        listing_print_row(out, &bench->configurations, row, is_first);
    fflush(out);
    TRY(subject_add_row(bench->run, subject, row));
done:
    return status;
}

static void copy_survey(const struct result *from, struct result *to)
{
    result_set_number(to, "rows", CLSPAI_INTEGER, result_number(from, "rows"));
    result_set_number(to, "entries", CLSPAI_INTEGER, result_number(from, "entries"));
    result_set_text(to, "kind", result_text(from, "kind"));
}

/* Finds the size and the kind, or else accounts for the matrix: with one row, or as skipped. */
static clspai_status take_survey(struct bench *bench, struct subject *subject, struct result *survey)
{
    clspai_status status = CLSPAI_OK;

    if (subject_is_system(subject))
        copy_survey(&subject->rows[0].values, survey);
    if (subject->row_count > 0 || subject->skipped)
        goto done;
    show_progress(bench, subject, "reading");
    TRY(runner_read(&bench->runner, subject, survey));
    if (subject->was_found && result_says(survey, "outcome", "unsuitable"))
        subject->skipped = "not a square matrix with entries";
    else if (!result_has(survey, "kind"))
        TRY(record(bench, subject, survey, true));
done:
    return status;
}

static clspai_status run_subject(struct bench *bench, struct subject *subject)
{
    const struct configurations *configurations = &bench->configurations;
    struct result survey = {0}, row = {0};
    int resumed = subject->row_count;
    clspai_status status;

    TRY(take_survey(bench, subject, &survey));
    erase_progress();
    if (subject->skipped)
        fprintf(stderr, "clspai: skipped %s: %s\n", subject->name, subject->skipped);
    for (int k = 0; k < configurations->count && result_has(&survey, "kind"); k++) {
        const struct configuration *configuration = &configurations->all[k];

        if (subject_find_row(subject, configuration->name) ||
            (configuration->needs_definite && !result_says(&survey, "kind", "definite")))
            continue;
        show_progress(bench, subject, configuration->name);
        copy_survey(&survey, &row);
        result_set_text(&row, "configuration", configuration->name);
        TRY(runner_solve(&bench->runner, subject, configurations, k, &row));
        TRY(record(bench, subject, &row, subject->row_count == resumed));
    }
    if (subject_is_system(subject) && flags_given(&bench->run->flags, "html")) {
        show_progress(bench, subject, "drawing");
        TRY(runner_draw(&bench->runner, subject));
        erase_progress();
    }
done:
    result_free(&survey);
    result_free(&row);
    return status;
}

/* Whether some matrix was read, or ran out of time in reading. */
static bool had_input(const struct table *table)
{
    for (const struct subject *subject = table->subjects; subject < table->subjects + table->count; subject++)
        if (subject_is_system(subject) ||
            (subject->row_count > 0 && result_says(&subject->rows[0].values, "outcome", "timeout")))
            return true;
    return false;
}

static clspai_status conclude(struct bench *bench)
{
    struct run *run = bench->run;
    const char *page = flags_given(&run->flags, "html");
    struct scores scores;
    clspai_status status = CLSPAI_OK;

    if (!had_input(&bench->table))
        TRY(complain(run, CLSPAI_ERROR_INPUT, "found no square matrix that could be read"));
    listing_score(&bench->table, &bench->configurations, &scores);
    if (page)
        TRY(page_write(run, &bench->table, &scores, page));
    if (flags_given(&run->flags, "json"))
        listing_print_json(outputs_for_results(run), &bench->table, &scores);
    else
        listing_print_scores(outputs_for_results(run), &scores);
done:
    return status;
}

static clspai_status execute(struct run *run)
{
    struct bench bench = {.run = run, .runner.run = run};
    clspai_status status;

    TRY(parse_timeout(run, &bench.runner.timeout));
    TRY(configurations_create(run, &bench.configurations));
    TRY(sources_list(run, &bench.table));
    bench.named = bench.table.count;
    TRY(journal_open(run, bench.configurations.common, &bench.table, &bench.journal));
    for (int k = 0; k < bench.named; k++)
        TRY(run_subject(&bench, &bench.table.subjects[k]));
    TRY(conclude(&bench));
done:
    runner_free(&bench.runner);
    journal_close(&bench.journal);
    table_free(&bench.table);
    configurations_free(&bench.configurations);
    return status;
}

const struct command bench_command = {
    .name = "bench",
    .operands = "PATH...",
    .summary = "compare preconditioners over files, folders and model problems",
    .details = "Solves A x = 1 for every matrix in every configuration: by default jacobi, spai, isai, fsai where it\n"
               "suits, adaptive and auto. Flags for M and for the solver hold for all of them. A bad file, a failure,\n"
               "a crash or a timeout costs one row, and the run goes on.\n",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .rereads = true,
    .takes = "configs csv resume html timeout device solver preconditioner run",
    .execute = execute,
};
