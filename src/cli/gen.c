#include "inputs.h"
#include "report/text.h"

static clspai_status gen(struct run *run)
{
    const char *output = flags_given(&run->flags, "output");
    clspai_matrix *a = NULL;
    clspai_status status;

    if (!output)
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "gen needs -o FILE, or -o - for standard output"));
    TRY(inputs_read_matrix(run, &a));
    TRY(clspai_matrix_write(run->context, a, output));
    result_set_text(&run->result, "output", output);
    result_set_number(&run->result, "rows", CLSPAI_INTEGER, (double)clspai_matrix_rows(a));
    result_set_number(&run->result, "cols", CLSPAI_INTEGER, (double)clspai_matrix_cols(a));
    result_set_number(&run->result, "entries", CLSPAI_INTEGER, (double)clspai_matrix_entries(a));
done:
    clspai_matrix_destroy(a);
    return status;
}

static void print(FILE *out, const struct result *result)
{
    fprintf(out, "wrote %s: %s x %s, %s\n", result_text(result, "output"),
            text_count(result_number(result, "rows")).text, text_count(result_number(result, "cols")).text,
            text_entries(result_number(result, "entries")).text);
}

const struct command gen_command = {
    .name = "gen",
    .operands = "MATRIX -o A.mtx",
    .summary = "write a model problem, or any matrix, as Matrix Market",
    .details = "Writes MATRIX as a general coordinate file whose values read back exactly. Needs no device.\n",
    .least_operands = 1,
    .most_operands = 1,
    .takes = "output matrix",
    .ignores = "device",
    .writes = CLSPAI_CONTENTS_MATRIX,
    .execute = gen,
    .print = print,
};
