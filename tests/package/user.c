/* A user's program, in the common part of C and C++: builds M for a file and checks it. */
#include <clspai.h>

#include <stdio.h>

/* One of the library's internal names, which must not clash. */
int csr_free = 0;

int main(int argc, char **argv)
{
    clspai_context *context = NULL;
    clspai_matrix *a = NULL, *m = NULL;
    clspai_preconditioner *preconditioner = NULL;
    clspai_report *report = NULL;
    int failed = argc != 2 || clspai_context_create(&context) || clspai_matrix_read(context, argv[1], &a) ||
                 clspai_preconditioner_create(context, a, NULL, &preconditioner) ||
                 clspai_preconditioner_export(preconditioner, &m) ||
                 clspai_matrix_check(context, a, m, NULL, 0, &report);

    if (failed)
        fprintf(stderr, "%s\n", clspai_context_message(context));
    else
        puts(clspai_report_number(report, "check.passed") > 0 ? "passed" : "failed");
    clspai_report_destroy(report);
    clspai_matrix_destroy(m);
    clspai_preconditioner_destroy(preconditioner);
    clspai_matrix_destroy(a);
    clspai_context_destroy(context);
    return failed;
}
