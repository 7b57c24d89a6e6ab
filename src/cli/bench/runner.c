#include "runner.h"

#include "../report/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_LIMIT = 1000 };

/* What starting a driver, compiling or drawing may take, however short --timeout is. */
static const double untimed_seconds = 300;

/* A solve below this is simply run twice. */
static const double cheap_seconds = 1;

static bool has_failed(const struct runner *runner)
{
    return runner->answer.status != CLSPAI_OK;
}

static clspai_status ask(struct runner *runner, enum task_kind kind, const char *path, const char *flags)
{
    bool is_timed = kind == TASK_READ || kind == TASK_SOLVE || kind == TASK_COMPARE;
    struct task task = {.kind = kind};
    clspai_status status = CLSPAI_OK;

    snprintf(task.path, sizeof task.path, "%s", path);
    snprintf(task.flags, sizeof task.flags, "%s", flags);
    if (!runner->worker.process)
        TRY(worker_start(runner->run, runner->has_had_device, &runner->worker));
    worker_ask(&runner->worker, &task, fmax(runner->timeout, is_timed ? 0 : untimed_seconds), &runner->answer);
    /* A driver that has failed once may fail ever after. */
    if (runner->answer.status == CLSPAI_ERROR_DEVICE || runner->answer.status == CLSPAI_ERROR_MEMORY) {
        worker_stop(&runner->worker);
        runner->history = (struct worker_history){0};
    }
done:
    return status;
}

static const char *failure_word(const struct answer *answer)
{
    if (answer->ending != ANSWERED)
        return answer->ending == TIMED_OUT ? "timeout" : "crashed";
    switch (answer->status) {
    case CLSPAI_ERROR_INPUT:
    case CLSPAI_ERROR_FILE:
        return "bad input";
    case CLSPAI_ERROR_UNSUITABLE:
        return "unsuitable";
    case CLSPAI_ERROR_MEMORY:
        return "out of memory";
    default:
        return "failed";
    }
}

static void take_answer(struct runner *runner, struct result *row)
{
    char *text = runner->answer.text, *message;

    if (!has_failed(runner) && csv_parse_row(text, row_columns, row))
        return;
    text[strnlen(text, MESSAGE_LIMIT)] = '\0';
    message = text_printable(text);
    result_set_text(row, "outcome", failure_word(&runner->answer));
    result_set_number(row, "converged", CLSPAI_BOOLEAN, false);
    result_set_text(row, "message", message);
    g_free(message);
}

static clspai_status load(struct runner *runner, const struct problem *problem)
{
    clspai_status status = ask(runner, TASK_READ, problem->path, "");

    runner->history.problem = has_failed(runner) ? NULL : problem;
    return status;
}

clspai_status runner_read(struct runner *runner, const struct problem *problem, struct result *row)
{
    clspai_status status = load(runner, problem);

    if (status == CLSPAI_OK)
        take_answer(runner, row);
    return status;
}

/* Gives the worker the matrix and the device, unless the answer tells why not. No row can do without a device. */
static clspai_status prepare(struct runner *runner, const struct problem *problem, bool needs_device)
{
    clspai_status status = CLSPAI_OK;

    runner->answer.status = CLSPAI_OK;
    if (runner->history.problem != problem)
        TRY(load(runner, problem));
    if (has_failed(runner) || runner->history.has_device || !needs_device)
        goto done;
    TRY(ask(runner, TASK_OPEN, "", ""));
    if (has_failed(runner) && (runner->answer.ending == ANSWERED || !runner->has_had_device))
        TRY(complain(runner->run, runner->answer.status, "%s%s",
                     runner->answer.ending == ANSWERED ? "" : "the device did not start: ", runner->answer.text));
    runner->has_had_device = true;
    runner->history.has_device = !has_failed(runner);
done:
    return status;
}

/* Under --repeat the library leaves the first run out by itself. */
static bool repeats_itself(const struct runner *runner)
{
    const char *repeat = flags_given(&runner->run->flags, "repeat");

    return repeat && strtod(repeat, NULL) > 0;
}

/* The library leaves building programs out of its times, but a driver may compile a kernel at its first launch, and
 * again for a launch of another size. A solve is therefore run again wherever that may have happened. */
static clspai_status solve(struct runner *runner, const struct problem *problem, const char *name, bool is_definite,
                           uint32_t *sizes_seen, uint32_t size)
{
    char flags[FLAGS_SIZE];
    double began;
    clspai_status status;

    configuration_flags(name, is_definite, flags);
    TRY(prepare(runner, problem, true));
    if (!has_failed(runner) && !*sizes_seen && isfinite(runner->timeout)) {
        TRY(ask(runner, TASK_WARM_UP, is_definite ? "gen:grid7:8" : "gen:grid7:8:0.3", flags));
        if (runner->worker.process)
            runner->answer.status = CLSPAI_OK; /* the flags need not suit the model */
    }
    if (has_failed(runner))
        goto done;
    began = run_clock();
    TRY(ask(runner, TASK_SOLVE, "", flags));
    if (!has_failed(runner) && !repeats_itself(runner) &&
        (runner->answer.has_compiled || !(*sizes_seen & size) || run_clock() - began < cheap_seconds))
        TRY(ask(runner, TASK_SOLVE, "", flags));
    if (!has_failed(runner))
        *sizes_seen |= size;
done:
    return status;
}

/* The flags that give a row's M again. The configuration names the file of a pattern, and the settings say what was
 * chosen. */
static void flags_of(const char *name, const struct result *row, char flags[FLAGS_SIZE])
{
    configuration_flags(name, false, flags);
    g_strlcat(flags, " ", FLAGS_SIZE);
    g_strlcat(flags, result_text(row, "settings"), FLAGS_SIZE);
}

/* Adds the error of the x that the worker has just found. Failing to find it does not fail the row. */
static clspai_status add_error(struct runner *runner, const char *name, struct result *row)
{
    char flags[FLAGS_SIZE];
    clspai_status status;

    flags_of(name, row, flags);
    g_strlcat(flags, " --solver ", sizeof flags);
    g_strlcat(flags, result_text(row, "solver"), sizeof flags);
    TRY(ask(runner, TASK_COMPARE, "", flags));
    if (!has_failed(runner) && *runner->answer.text)
        result_set_number(row, "error", CLSPAI_REAL, strtod(runner->answer.text, NULL));
done:
    return status;
}

clspai_status runner_solve(struct runner *runner, const struct problem *problem,
                           const struct configurations *configurations, int k, struct result *row)
{
    const char *name = configurations->all[k].name;
    bool is_definite = result_says(row, "kind", "definite");
    uint32_t *sizes = runner->history.sizes[k];
    uint32_t size = 1U << ilogb(fmin(fmax(result_number(row, "entries"), 1), INT32_MAX));
    clspai_status status;

    TRY(solve(runner, problem, name, is_definite, &sizes[is_definite], size));
    /* Only fsai itself finds out that a matrix is not definite after all. */
    if (is_definite && configuration_is_adaptive(name) &&
        (runner->answer.status == CLSPAI_ERROR_UNSUITABLE || runner->answer.status == CLSPAI_ERROR_ARGUMENT))
        TRY(solve(runner, problem, name, false, &sizes[false], size));
    take_answer(runner, row);
    if (result_number(row, "converged") > 0)
        TRY(add_error(runner, name, row));
done:
    return status;
}

static clspai_status draw(struct runner *runner, const struct problem *problem, const char *flags, char **picture)
{
    clspai_status status;

    TRY(prepare(runner, problem, *flags));
    if (!has_failed(runner))
        TRY(ask(runner, TASK_DRAW, "", flags));
    if (!has_failed(runner))
        *picture = g_strdup(runner->answer.text);
done:
    return status;
}

clspai_status runner_draw(struct runner *runner, struct problem *problem)
{
    clspai_status status;

    TRY(draw(runner, problem, "", &problem->picture));
    for (struct row *row = problem->rows; problem->picture && row < problem->rows + problem->row_count; row++) {
        const char *settings = result_text(&row->values, "settings");
        char flags[FLAGS_SIZE];

        /* A diagonal is not worth a picture, and a hierarchy is no one matrix. */
        if (!g_regex_match_simple("--method (spai|isai|fsai)", settings, 0, 0))
            continue;
        flags_of(result_text(&row->values, "configuration"), &row->values, flags);
        TRY(draw(runner, problem, flags, &row->picture));
    }
done:
    return status;
}

void runner_free(struct runner *runner)
{
    worker_stop(&runner->worker);
    g_free(runner->answer.text);
}
