/* g = y / sqrt(y_i), where y X(J,J) = e_i(J), by Cholesky on the diagonally scaled system. */
#include "reference/cxsparse.h"
#include "reference/fit.h"

/* Gives the system a unit diagonal. False if an entry of its diagonal is zero. */
static bool scale_symmetrically(const struct problem *problem, const struct row *pattern, struct local *square)
{
    for (int32_t k = 0; k < square->unknowns; k++) {
        square->scale[k] = problem->root_diagonal[pattern->column[k]];
        if (square->scale[k] == 0)
            return false;
    }
    for (int32_t k = 0; k < square->unknowns; k++)
        for (int32_t p = square->start[k]; p < square->start[k + 1]; p++)
            square->value[p] = problem->sign * square->value[p] / square->scale[k] / square->scale[square->equation[p]];
    return true;
}

/* Cholesky refuses a diagonal with an imaginary part, even one of rounding. */
static void make_diagonal_real(struct local *square, double rounding)
{
    for (int32_t k = 0; k < square->unknowns; k++)
        for (int32_t p = square->start[k]; p < square->start[k + 1]; p++)
            if (square->equation[p] == k && fabs(cimag(square->value[p])) <= rounding)
                square->value[p] = creal(square->value[p]);
}

/* Cholesky reads one triangle, so its y solves the whole system only if the other mirrors it. */
static bool solves_both_triangles(const struct fit *fit, const struct limits *limits)
{
    return local_residual(&fit->local, fit->y, fit->equations) <=
           limits->floor * local_growth(&fit->local, fit->y, fit->equations);
}

clspai_status fsai_fit(struct worker *worker, const struct problem *problem, const struct row *pattern, struct fit *out)
{
    struct local *square = &out->local;
    double diagonal;
    clspai_status status;

    out->is_hermitian = true;
    out->condition = out->rounding = INFINITY;
    TRY(local_of_square(worker, problem, pattern, square));
    TRY(fit_allocate(&worker->log, out));
    if (square->target < 0 || !scale_symmetrically(problem, pattern, square))
        goto done;
    make_diagonal_real(square, problem->limits.floor);
    TRY(cxsparse_solve(&worker->log, square, problem->is_complex, FACTOR_CHOLESKY, out->y, &out->condition));
    if (isinf(out->condition) || !solves_both_triangles(out, &problem->limits)) {
        out->condition = INFINITY;
        goto done;
    }
    diagonal = sqrt(creal(out->y[square->target]));
    for (int32_t k = 0; k < square->unknowns; k++)
        out->y[k] /= diagonal;
    out->y[square->target] = diagonal;
    fit_measure(out, &problem->limits);
done:
    return status;
}

void fsai_compare(const struct fit *fit, const struct limits *limits, const struct row *row, struct verdict *verdict)
{
    verdict_add(verdict, fit_error_ratio(fit, limits, row),
                isinf(fit->condition) ? fit_failure(fit) : "differs from the reference");
}
