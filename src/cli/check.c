#include "check.h"

#include "report/text.h"

#include <stdlib.h>

clspai_status check_parse_rows(struct run *run, int64_t *rows)
{
    const char *text = flags_given(&run->flags, "check");
    char *end;

    *rows = 0;
    if (!text || !*text)
        return CLSPAI_OK;
    *rows = strtoll(text, &end, 10);
    if (*end || *rows < 1)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "--check= takes a positive number of rows, not '%s'", text);
    return CLSPAI_OK;
}

clspai_status check_matrix(struct run *run, const clspai_matrix *a, const clspai_matrix *m, int64_t rows)
{
    clspai_report *report = NULL;
    clspai_status status;

    TRY(run_keep(run, clspai_matrix_check(run->context, a, m, run->options, rows, &report), &report));
    if (result_number(&run->result, "check.passed") != 1)
        run->fell_short = true;
done:
    return status;
}

static clspai_status check(struct run *run)
{
    clspai_matrix *a = NULL, *m = NULL;
    int64_t rows;
    clspai_status status;

    TRY(check_parse_rows(run, &rows));
    TRY(clspai_matrix_read(run->context, run->operands[0], &a));
    TRY(clspai_matrix_read(run->context, run->operands[1], &m));
    TRY(check_matrix(run, a, m, rows));
done:
    clspai_matrix_destroy(m);
    clspai_matrix_destroy(a);
    return status;
}

static void print(FILE *out, const struct result *result)
{
    text_line(out, "settings", "%s", result_text(result, "settings"));
    text_check(out, result);
}

const struct command check_command = {
    .name = "check",
    .operands = "MATRIX M.mtx",
    .summary = "compare a saved M with the reference",
    .details = "Solves the rows of M again on the host, with CXSparse, and exits with 1 if one differs. It takes the\n"
               "settings saved in M.mtx, which flags override; where there are none, build's defaults and M's own\n"
               "pattern. Needs no device.\n",
    .least_operands = 2,
    .most_operands = 2,
    .takes = "check matrix preconditioner",
    .ignores = "device residual run",
    .execute = check,
    .print = print,
};
