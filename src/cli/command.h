/* A command, and the state of one run of it. */
#pragma once

#include "clspai.h"
#include "flags.h"
#include "memory.h"
#include "report/result.h"

#include <stdio.h>

/* For a function with a variable `status` and a label `done` at its one exit. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        status = (call);                                                                                               \
        if (status != CLSPAI_OK)                                                                                       \
            goto done;                                                                                                 \
    } while (0)

/* Prints the cause of a failure that is not in the run's context, and is the status. */
#define complain(run, code, ...) (run_complain(run, __VA_ARGS__), (clspai_status)(code))

enum exit_code { EXIT_DONE, EXIT_FELL_SHORT, EXIT_USAGE, EXIT_INPUT, EXIT_DEVICE };

struct run;

struct command {
    const char *name, *operands, *summary;
    const char *details; /* for --help, wrapped and ending in a newline */
    int least_operands, most_operands;
    bool rereads;           /* it may read an input more than once */
    const char *takes;      /* names of flags and of their groups, between spaces; "general" goes without saying */
    const char *ignores;    /* accepted but not shown, so that one list of flags can serve several commands */
    clspai_contents writes; /* to the file of -o */
    clspai_status (*execute)(struct run *run);
    void (*print)(FILE *out, const struct result *result);
};

extern const struct command devices_command, info_command, gen_command, build_command, check_command, solve_command,
    bench_command;

/* Ends with NULL. */
extern const struct command *const commands[];

struct run {
    clspai_context *context;
    const struct command *command;
    struct flags flags;
    char **operands;
    int operand_count;
    clspai_options *options; /* the flags that are the library's options */
    struct result result;    /* printed if the command succeeds or falls short */
    bool fell_short;         /* the result is a bad verdict; exit code 1, unless the command also fails */
    bool complained, has_device;
};

void run_complain(struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));

void run_print_notice(void *data, const char *text);

/* A context whose notices go to standard error. */
clspai_context *run_create_context(void);

/* Opens the device of --device, unless it is open. */
clspai_status run_open_device(struct run *run);

/* Moves `*report` into the result, if the call that made it succeeded, and passes that call's status on:
 * run_keep(run, clspai_matrix_describe(context, a, &report), &report). */
clspai_status run_keep(struct run *run, clspai_status status, clspai_report **report);

/* Seconds on a monotonic clock. */
double run_clock(void);

/* Adds the time since `start` to the result's value of that name. */
void run_add_seconds(struct run *run, const char *name, double start);
