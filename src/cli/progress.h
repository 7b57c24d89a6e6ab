/* Watching a solve: a line on the terminal, and the history of its residuals. */
#pragma once

#include "command.h"
#include "plot/curve.h"
#include "report/document.h"

/* A zeroed struct owns nothing. */
struct progress {
    bool shows, has_shown;
    double shown_at;
    struct document history; /* begun only with --history */
    struct curve curve;
};

/* Watches the solves of the run's context, until progress_free. */
void progress_start(struct run *run, struct progress *progress);

/* Writes the file of --history, if that is given. */
clspai_status progress_write_history(struct run *run, struct progress *progress);
void progress_free(struct run *run, struct progress *progress);
