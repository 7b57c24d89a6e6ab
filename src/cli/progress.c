#include "progress.h"

#include <unistd.h>

static const double seconds_between_lines = 0.1;

static void erase_line(struct progress *progress)
{
    if (progress->has_shown)
        fputs("\r\033[K", stderr);
    progress->has_shown = false;
}

static void print_notice(void *data, const char *text)
{
    erase_line(data);
    run_print_notice(NULL, text);
}

static int observe(void *data, int attempt, int iteration, double residual)
{
    struct progress *progress = data;

    curve_add(&progress->curve, iteration, residual);
    if (progress->history.out)
        fprintf(progress->history.out, "%d,%d,%.9e\n", attempt, iteration, residual);
    if (progress->shows && run_clock() >= progress->shown_at + seconds_between_lines) {
        fprintf(stderr, "\rattempt %d, iteration %d: residual %.2e\033[K", attempt, iteration, residual);
        progress->shown_at = run_clock();
        progress->has_shown = true;
    }
    return 0;
}

void progress_start(struct run *run, struct progress *progress)
{
    progress->shows = isatty(STDERR_FILENO);
    if (flags_given(&run->flags, "history"))
        fputs("attempt,iteration,relative_residual\n", document_begin(&progress->history));
    clspai_context_set_progress_handler(run->context, observe, progress);
    clspai_context_set_notice_handler(run->context, print_notice, progress);
}

clspai_status progress_write_history(struct run *run, struct progress *progress)
{
    const char *path = flags_given(&run->flags, "history");

    erase_line(progress);
    return path ? document_write(run, &progress->history, path) : CLSPAI_OK;
}

void progress_free(struct run *run, struct progress *progress)
{
    erase_line(progress);
    clspai_context_set_progress_handler(run->context, NULL, NULL);
    clspai_context_set_notice_handler(run->context, run_print_notice, NULL);
    document_free(&progress->history);
}
