/* One row of W as the reference fits it on a given pattern, and how far another row is from it. */
#pragma once

#include "reference/local.h"

/* The verdict on one row. It passes with a ratio of at most 1. */
struct verdict {
    double ratio;       /* error over tolerance */
    const char *reason; /* what a ratio above 1 means; follows "row 7 " */
    bool is_unconverged, is_undecided, is_deficient;
};

/* Keeps the worse of two findings. NaN is the worst. */
static inline void verdict_add(struct verdict *verdict, double ratio, const char *reason)
{
    if (!(ratio <= verdict->ratio)) {
        verdict->ratio = isnan(ratio) ? INFINITY : ratio;
        verdict->reason = reason;
    }
}

static inline void verdict_fail(struct verdict *verdict, const char *reason)
{
    verdict_add(verdict, INFINITY, reason);
}

/* A zeroed struct owns nothing. Free it after a failure too. */
struct fit {
    struct local local; /* errors are measured by ||C d||; for fsai, by sqrt(d^H C d) */
    double complex *y;  /* the reference */
    double condition;   /* infinite where there is no reference */
    double residual;    /* ||C y - e|| */
    double rounding;    /* the tolerance, less its floor */
    double uncertainty; /* a bound on the error of one unknown in a right row */
    bool is_deficient;  /* y is one solution of many, to the precision at hand */
    bool is_hermitian;  /* an fsai row */
    bool may_fall_back; /* an isai row for which the spai row is accepted too */

    double complex *unknowns, *equations; /* scratch */
};

/* Each fits the columns of `pattern` and ignores its values. */
clspai_status spai_fit(struct worker *worker, const struct problem *problem, const struct row *pattern,
                       struct fit *out);
clspai_status isai_fit(struct worker *worker, const struct problem *problem, const struct row *pattern,
                       struct fit *out);
clspai_status fsai_fit(struct worker *worker, const struct problem *problem, const struct row *pattern,
                       struct fit *out);

/* Each judges the values of a row that has the pattern of the fit. */
void spai_compare(const struct fit *fit, const struct limits *limits, const struct row *row, struct verdict *verdict);
void fsai_compare(const struct fit *fit, const struct limits *limits, const struct row *row, struct verdict *verdict);

/* An isai row has two references, so it is judged from its own pattern. */
clspai_status isai_judge(struct worker *worker, const struct problem *problem, const struct row *row,
                         struct verdict *verdict);

/* By the problem's method. */
clspai_status fit_row(struct worker *worker, const struct problem *problem, const struct row *pattern, struct fit *out);
clspai_status judge_values(struct worker *worker, const struct problem *problem, const struct row *row,
                           struct verdict *verdict);

/* Makes room for the vectors, once `local` is there. */
clspai_status fit_allocate(struct log *log, struct fit *fit);
void fit_free(struct fit *fit);

/* Sets the residual, the tolerance and the uncertainty, once y and the condition are there. */
void fit_measure(struct fit *fit, const struct limits *limits);

/* Writes the reference's values into a row on the same pattern. */
void fit_store(const struct fit *fit, struct row *row);

/* A row's values as unknowns, in the fit's scratch. */
double complex *fit_unknowns(const struct fit *fit, const struct row *row);

/* The size of a vector of unknowns, in the norm that measures errors. */
double fit_norm(const struct fit *fit, const double complex *unknowns);

/* That norm of a difference from the reference, with what rounding can hide in it. */
double fit_error(const struct fit *fit, const double complex *difference);

/* Why a fit has no reference; follows "row 7 ". */
const char *fit_failure(const struct fit *fit);

/* The distance of a row from the reference, over the tolerance. */
double fit_error_ratio(const struct fit *fit, const struct limits *limits, const struct row *row);
