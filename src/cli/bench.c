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
    int named; /* the first problems of the table, which the operands name */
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
static void show_progress(const struct bench *bench, const struct problem *problem, const char *doing)
{
    const char *slash = strrchr(problem->name, '/');

    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\033[K[%d/%d] %.*s: %.24s\r", (int)(problem - bench->table.problems) + 1, bench->named,
                SHOWN_BYTES, slash ? slash + 1 : problem->name, doing);
}

static void erase_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
}

/* Moves the row into the table, by way of the CSV and the text. */
static clspai_status record(struct bench *bench, struct problem *problem, struct result *row, bool is_first)
{
    FILE *out = outputs_for_results(bench->run);
    clspai_status status;

    result_set_text(row, "matrix", problem->name);
    result_set_text(row, "flags", bench->configurations.common);
    erase_progress();
    TRY(journal_append(bench->run, &bench->journal, row));
    if (!flags_given(&bench->run->flags, "json"))
        listing_print_row(out, &bench->configurations, row, is_first);
    fflush(out);
    problem_add_row(problem, row);
done:
    return status;
}

static void copy_description(const struct result *from, struct result *to)
{
    result_set_number(to, "rows", CLSPAI_INTEGER, result_number(from, "rows"));
    result_set_number(to, "entries", CLSPAI_INTEGER, result_number(from, "entries"));
    result_set_text(to, "kind", result_text(from, "kind"));
}

/* Finds the size and the kind, or else accounts for the matrix: with one row, or as skipped. */
static clspai_status describe(struct bench *bench, struct problem *problem, struct result *description)
{
    clspai_status status = CLSPAI_OK;

    if (problem_is_system(problem))
        copy_description(&problem->rows[0].values, description);
    if (problem->row_count > 0 || problem->skipped)
        goto done;
    show_progress(bench, problem, "reading");
    TRY(runner_read(&bench->runner, problem, description));
    if (problem->was_found && result_says(description, "outcome", "unsuitable"))
        problem->skipped = "not a square matrix with entries";
    else if (!result_has(description, "kind"))
        TRY(record(bench, problem, description, true));
done:
    return status;
}

static clspai_status run_problem(struct bench *bench, struct problem *problem)
{
    const struct configurations *configurations = &bench->configurations;
    struct result description = {0}, row = {0};
    int resumed = problem->row_count;
    clspai_status status;

    TRY(describe(bench, problem, &description));
    erase_progress();
    if (problem->skipped)
        fprintf(stderr, "clspai: skipped %s: %s\n", problem->name, problem->skipped);
    for (int k = 0; k < configurations->count && result_has(&description, "kind"); k++) {
        const struct configuration *configuration = &configurations->all[k];

        if (problem_find_row(problem, configuration->name) ||
            (configuration->suits && !configuration->suits(&description)))
            continue;
        show_progress(bench, problem, configuration->name);
        copy_description(&description, &row);
        result_set_text(&row, "configuration", configuration->name);
        TRY(runner_solve(&bench->runner, problem, configurations, k, &row));
        TRY(record(bench, problem, &row, problem->row_count == resumed));
    }
    if (problem_is_system(problem) && flags_given(&bench->run->flags, "html")) {
        show_progress(bench, problem, "drawing");
        TRY(runner_draw(&bench->runner, problem));
        erase_progress();
    }
done:
    result_free(&description);
    result_free(&row);
    return status;
}

/* Whether some matrix was read, or ran out of time in reading. */
static bool had_input(const struct table *table)
{
    for (const struct problem *problem = table->problems; problem < table->problems + table->count; problem++)
        if (problem_is_system(problem) ||
            (problem->row_count > 0 && result_says(&problem->rows[0].values, "outcome", "timeout")))
            return true;
    return false;
}

static clspai_status conclude(struct bench *bench)
{
    struct run *run = bench->run;
    const char *page = flags_given(&run->flags, "html");
    struct scores scores;

    if (!had_input(&bench->table))
        return complain(run, CLSPAI_ERROR_INPUT, "found no square matrix that could be read");
    listing_score(&bench->table, &bench->configurations, &scores);
    listing_report(&bench->table, &scores, &run->result);
    return page ? page_write(run, &bench->table, &scores, page) : CLSPAI_OK;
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
        TRY(run_problem(&bench, &bench.table.problems[k]));
    TRY(conclude(&bench));
done:
    runner_free(&bench.runner);
    journal_close(&bench.journal);
    table_free(&bench.table);
    g_free(bench.configurations.common);
    return status;
}

const struct command bench_command = {
    .name = "bench",
    .operands = "PATH...",
    .summary = "compare preconditioners over files, folders and model problems",
    .details = "Solves A x = 1 for every matrix in every configuration: by default jacobi, spai, isai, adaptive\n"
               "and auto, and fsai, multilevel and schur where they suit. Flags for M and for the solver hold for all\n"
               "of them. A bad file, a failure, a crash or a timeout costs one row, and the run goes on.\n",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .rereads = true,
    .takes = "configs csv resume html timeout device matrix solver preconditioner run",
    .execute = execute,
    .print = listing_print_scores,
};
