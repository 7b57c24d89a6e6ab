#include "verdict.h"

#include "report/text.h"

bool verdict_is_of_last(const struct result *result)
{
    return result_number(result, "best_attempt") == result_number(result, "attempts");
}

static struct figure iterations_of(const struct result *result)
{
    return text_counted(result_number(result, "iterations"), "iteration", "iterations");
}

static bool has_singular_m(const struct result *result)
{
    return result_number(result, "rows_zero") > 0 || result_number(result, "columns_zero") > 0;
}

/* The residual is met, and x is not right. */
static const char *advice_on_accuracy(const struct run *run)
{
    const struct result *result = &run->result;
    bool is_auto = result_has(result, "flags");

    if (result_number(result, "xtol") < (result_says(result, "precision", "single") ? 1.2e-7 : 2.3e-16))
        return "this precision holds fewer digits, so give a larger --xtol";
    if (result_number(result, "singular") > 0 && result_number(result, "error_estimate") >= 1)
        return "A is singular, so --xtol needs all of its null space from --null FILE; or give --rtol instead";
    if (flags_given(&run->flags, "max-iters") &&
        result_number(result, "iterations") >= g_ascii_strtod(flags_given(&run->flags, "max-iters"), NULL))
        return "checking x takes iterations too, so try a larger --max-iters";
    if (result_says(result, "precision", "single"))
        return "try --precision double";
    if (!result_has(result, "error_estimate"))
        return is_auto ? "try a larger --rtol, or --xtol to be judged by x itself"
                       : "try --method auto, or a larger --rtol";
    if (!is_auto)
        return "try --method auto; or give --rtol if the residual is all that you need";
    if (result_number(result, "error_estimate") < 0.1)
        return "give a larger --xtol if that will do";
    return "A is singular or too ill-conditioned for these methods; try a direct solver, --null FILE if A is singular, "
           "or --rtol if the residual is all that you need";
}

/* Where b has lost its part along a known null space, only a failure of auto points to a larger one. */
static bool seems_inconsistent(const struct result *result)
{
    bool is_auto = result_has(result, "flags");

    if (result_number(result, "singular") > 0)
        return is_auto || !result_has(result, "inconsistency");
    return result_number(result, "at_rounding") > 0 || (is_auto && has_singular_m(result));
}

/* The residual is not met. */
static const char *advice_on_residual(const struct result *result)
{
    bool is_close = result_number(result, "relative_residual") < 1e-3, is_auto = result_has(result, "flags");
    bool ran_out = result_says(result, "best_outcome", "iteration limit");

    if (result_number(result, "at_rounding") > 0 && is_close)
        return result_says(result, "precision", "single")
                   ? "rounding allows no less, so try --precision double, or a larger --rtol"
                   : "rounding allows no less, so try a larger --rtol, or --xtol alone";
    if (seems_inconsistent(result))
        return "A seems singular and b may lie outside its range, where no x can do better; if A is Hermitian, name "
               "all of its null space with --null FILE";
    if (has_singular_m(result))
        return "M is singular, so use --method auto";
    if (result_says(result, "precision", "single") && !ran_out)
        return "try --precision double, or a larger --rtol";
    if (is_auto &&
        (ran_out || result_says(result, "best_outcome", "stalled") || result_says(result, "solver", "gmres")))
        return "no choice of auto did better; try a larger --max-iters, or a direct solver";
    if (is_auto)
        return "no choice of auto did better; A may be singular, or try a direct solver";
    if (ran_out && is_close)
        return "try a larger --max-iters, or a stronger M with --adaptive or --power 2";
    if (result_says(result, "solver", "cg"))
        return ran_out ? "try a larger --max-iters or --method fsai --adaptive; if A is not definite, --method auto"
                       : "A or M may not be definite; try --solver gmres, or --method auto";
    if (result_says(result, "solver", "gmres"))
        return "try a larger --restart or --max-iters, or --method auto";
    return ran_out ? "try --solver gmres, a larger --max-iters, or --method auto"
                   : "try --solver gmres, or --method auto";
}

void verdict_give(struct run *run)
{
    const struct result *result = &run->result;
    const char *outcome = result_text(result, "best_outcome");
    bool is_inaccurate = result_says(result, "best_outcome", "inaccurate");
    double error = result_number(result, "error_estimate");

    run->fell_short = !(result_number(result, "converged") > 0);
    if (!run->fell_short)
        return;
    fprintf(stderr, "clspai: not converged (%s): ", outcome);
    if (result_says(result, "best_outcome", "inconsistent")) {
        fprintf(stderr,
                "A is singular, and %.2g of b lies outside its range; x is the least-squares solution, which --null "
                "constant accepts\n",
                result_number(result, "inconsistency"));
        return;
    }
    if (is_inaccurate && error >= 1)
        fputs("no digit of x could be confirmed, though ", stderr);
    else if (is_inaccurate && error >= 0)
        fprintf(stderr, "the error of x may be %.2g, and ", error);
    else if (is_inaccurate)
        fprintf(stderr, "the scaled residual is %.2g, though ", result_number(result, "scaled_residual"));
    fprintf(stderr, "the residual is %.2g ", result_number(result, "relative_residual"));
    if (verdict_is_of_last(result))
        fprintf(stderr, "after %s", iterations_of(result).text);
    else
        fprintf(stderr, "in the best of %.0f attempts", result_number(result, "attempts"));
    fprintf(stderr, "; %s\n", is_inaccurate ? advice_on_accuracy(run) : advice_on_residual(result));
}

void verdict_print(FILE *out, const struct result *result)
{
    bool is_last = verdict_is_of_last(result);
    double refinements = result_number(result, "refinement_iterations");

    text_line(out, "outcome", "%s%s%s%s",
              result_number(result, "converged") > 0 ? "" : "NOT CONVERGED: ", result_text(result, "best_outcome"),
              is_last ? " after " : "", is_last ? iterations_of(result).text : "");
    if (is_last && refinements > 0)
        text_line(out, "refinement", "%s of those checked and refined x", text_count(refinements).text);
    text_line(out, "residual", "%.3g = ||b - A x|| / ||b||", result_number(result, "relative_residual"));
    text_line(out, "scaled residual", "%.3g, with the rows of A scaled to norm 1",
              result_number(result, "scaled_residual"));
    if (result_has(result, "error_estimate"))
        text_line(out, "error estimate", "%.2g = ||x - x*|| / ||x||", result_number(result, "error_estimate"));
    if (result_has(result, "inconsistency"))
        text_line(out, "inconsistency", "%.3g of b lies along the null space", result_number(result, "inconsistency"));
    if (!is_last)
        text_line(out, "last attempt", "%s after %s", result_text(result, "outcome"), iterations_of(result).text);
}
