#include "arguments.h"
#include "help.h"
#include "inputs.h"
#include "outputs.h"
#include "plot/plot.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

const struct command *const commands[] = {&devices_command, &info_command,  &gen_command,   &build_command,
                                          &check_command,   &solve_command, &bench_command, NULL};

static enum exit_code exit_code(const struct run *run, clspai_status status)
{
    switch (status) {
    case CLSPAI_OK:
        return run->fell_short ? EXIT_FELL_SHORT : EXIT_DONE;
    case CLSPAI_ERROR_ARGUMENT:
        return EXIT_USAGE;
    case CLSPAI_ERROR_INPUT:
    case CLSPAI_ERROR_UNSUITABLE:
    case CLSPAI_ERROR_FILE:
        return EXIT_INPUT;
    default:
        return EXIT_DEVICE;
    }
}

static clspai_status execute(struct run *run)
{
    FILE *out = outputs_for_results(run);
    clspai_status status;

    TRY(arguments_apply(run));
    TRY(inputs_validate(run));
    TRY(plot_validate(run));
    TRY(outputs_validate(run));
    status = run->command->execute(run);
    if (status == CLSPAI_OK || run->fell_short)
        (flags_given(&run->flags, "json") ? result_print_json : run->command->print)(out, &run->result);
done:
    return status;
}

static clspai_status dispatch(struct run *run, char **words)
{
    clspai_status status;

    TRY(arguments_parse(run, words));
    if (flags_given(&run->flags, "version"))
        printf("clspai %s\n", clspai_version());
    else if (flags_given(&run->flags, "help") && run->command)
        help_print_command(stdout, run->command, &run->flags);
    else if (flags_given(&run->flags, "help"))
        help_print_overview(stdout);
    else if (run->command)
        TRY(execute(run));
    else {
        help_print_overview(stderr);
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "no command was given"));
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        TRY(complain(run, CLSPAI_ERROR_FILE, "cannot write to standard output: %s", strerror(errno)));
done:
    return status;
}

/* The next file to be opened would take the place of a closed stream, and receive its text. What stands in is open the
 * wrong way, so that using it still fails. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* Running out of memory is the one error that GLib raises here. */
static void exit_out_of_memory(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (!(level & G_LOG_LEVEL_ERROR)) {
        g_log_default_handler(domain, level, message, data);
        return;
    }
    fputs("clspai: error: out of memory\n", stderr);
    _exit(EXIT_DEVICE);
}

int main(int argc, char **argv)
{
    struct run run = {0};
    clspai_status status;

    occupy_closed_streams();
    /* Past a limit on file size, a write then fails and cleans up, where the signal would leave half a file. */
    signal(SIGXFSZ, SIG_IGN);
    g_log_set_default_handler(exit_out_of_memory, NULL);
    run.context = run_create_context();
    flags_create(run.context, &run.flags);
    status = dispatch(&run, argv);
    if (status != CLSPAI_OK && !run.complained)
        run_complain(&run, "%s", clspai_context_message(run.context));
    if (status == CLSPAI_ERROR_ARGUMENT && argc > 1)
        fprintf(stderr, "See 'clspai %s%s--help'.\n", run.command ? run.command->name : "", run.command ? " " : "");
    result_free(&run.result);
    clspai_options_destroy(run.options);
    flags_free(&run.flags);
    clspai_context_destroy(run.context);
    return (int)exit_code(&run, status);
}
