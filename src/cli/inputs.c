#include "inputs.h"

#include <pthread.h>
#include <string.h>

static bool is_standard(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

clspai_status inputs_validate(struct run *run)
{
    static const char *const flags[] = {"rhs", "x0", "precond", "pattern", "null", "coordinates", "modes", NULL};
    int readers = 0;

    for (const char *const *flag = flags; *flag; flag++)
        readers += is_standard(flags_given(&run->flags, *flag));
    for (int k = 0; k < run->operand_count; k++)
        readers += is_standard(run->operands[k]);
    if (readers > 0 && run->command->rereads)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "%s may read a matrix twice, so it needs a file and not -",
                        run->command->name);
    if (readers > 1)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "standard input holds one file, so only one input can be -");
    return CLSPAI_OK;
}

static bool is_switched_on(const struct run *run, const char *flag)
{
    static const char *const words[] = {"", "true", "1", "yes", NULL};

    return flags_given(&run->flags, flag) && g_strv_contains(words, flags_given(&run->flags, flag));
}

clspai_status inputs_read_matrix(struct run *run, clspai_matrix **out)
{
    bool conjugates = is_switched_on(run, "hermitian");
    clspai_matrix *stored = NULL;
    clspai_status status;

    if (!conjugates && !is_switched_on(run, "symmetric"))
        return clspai_matrix_read(run->context, run->operands[0], out);
    TRY(clspai_preconditioner_validate(run->context, NULL, run->options));
    TRY(clspai_matrix_read(run->context, run->operands[0], &stored));
    TRY(clspai_matrix_mirror(run->context, stored, conjugates, out));
done:
    clspai_matrix_destroy(stored);
    return status;
}

struct reading {
    clspai_context *context; /* a context belongs to one thread at a time */
    const char *source;
    clspai_matrix *matrix;
    clspai_status status;
    double seconds;
};

static void *read_matrix(void *data)
{
    struct reading *reading = data;
    double start = run_clock();

    reading->status = clspai_matrix_read(reading->context, reading->source, &reading->matrix);
    reading->seconds = run_clock() - start;
    return NULL;
}

/* The device stays on this thread, since some drivers tie their state to the thread that opened them. */
clspai_status inputs_read_and_open_device(struct run *run, clspai_matrix **out)
{
    struct reading reading = {.source = run->operands[0]};
    pthread_t thread;
    bool threaded;
    clspai_status status;

    if (!flags_given(&run->flags, "precond"))
        TRY(clspai_preconditioner_validate(run->context, NULL, run->options));
    reading.context = run_create_context();
    threaded = pthread_create(&thread, NULL, read_matrix, &reading) == 0;
    (void)run_open_device(run); /* a failure waits for the caller to ask again */
    if (threaded)
        pthread_join(thread, NULL);
    else
        read_matrix(&reading);
    run_add_seconds(run, "seconds.read", run_clock() - reading.seconds);
    if (reading.status == CLSPAI_OK)
        reading.status = clspai_preconditioner_validate(reading.context, reading.matrix, NULL);
    if (reading.status != CLSPAI_OK)
        TRY(complain(run, reading.status, "%s", clspai_context_message(reading.context)));
    *out = reading.matrix;
    reading.matrix = NULL;
done:
    clspai_matrix_destroy(reading.matrix);
    clspai_context_destroy(reading.context);
    return status;
}
