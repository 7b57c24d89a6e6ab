#include "progress.h"

#include <stdlib.h>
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
    if (progress->history)
        fprintf(progress->history, "%d,%d,%.9e\n", attempt, iteration, residual);
    if (progress->shows && run_clock() >= progress->shown_at + seconds_between_lines) {
        fprintf(stderr, "\rattempt %d, iteration %d: residual %.2e\033[K", attempt, iteration, residual);
        progress->shown_at = run_clock();
        progress->has_shown = true;
    }
    return 0;
}

clspai_status progress_start(struct run *run, struct progress *progress)
{
    progress->shows = isatty(STDERR_FILENO);
    if (flags_given(&run->flags, "history")) {
        if (!(progress->history = open_memstream(&progress->text, &progress->length)))
            return complain(run, CLSPAI_ERROR_MEMORY, "out of memory");
        fputs("attempt,iteration,relative_residual\n", progress->history);
    }
    clspai_context_set_progress_handler(run->context, observe, progress);
    clspai_context_set_notice_handler(run->context, print_notice, progress);
    return CLSPAI_OK;
}

clspai_status progress_write_history(struct run *run, struct progress *progress)
{
    erase_line(progress);
    if (!progress->history)
        return CLSPAI_OK;
    if (fflush(progress->history) != 0 || ferror(progress->history))
        return complain(run, CLSPAI_ERROR_MEMORY, "out of memory");
    return clspai_file_write(run->context, (int64_t)progress->length, progress->text,
                             flags_given(&run->flags, "history"));
}

void progress_free(struct run *run, struct progress *progress)
{
    erase_line(progress);
    clspai_context_set_progress_handler(run->context, NULL, NULL);
    clspai_context_set_notice_handler(run->context, run_print_notice, NULL);
    if (progress->history)
        fclose(progress->history);
    free(progress->text);
    *progress = (struct progress){0};
}
