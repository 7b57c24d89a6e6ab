#include "command.h"
#include "report/text.h"

#include <string.h>

/* Adds the proofs to `result`, or complains. A context opens one device in its life, so each test has its own. */
static clspai_status test_device(struct run *run, const char *choice, struct result *result)
{
    clspai_context *context = run_create_context();
    clspai_report *report = NULL;
    clspai_status status;

    TRY(clspai_context_open_device(context, choice));
    TRY(clspai_context_test_device(context, &report));
    result_add_report(result, report);
done:
    if (status != CLSPAI_OK)
        run_complain(run, "self-test of device '%s': %s", choice, clspai_context_message(context));
    clspai_report_destroy(report);
    clspai_context_destroy(context);
    return status;
}

/* A device that fails keeps neither the others from their test nor the list from being printed. */
static clspai_status test_every_device(struct run *run)
{
    struct result device;
    clspai_status status = CLSPAI_OK;

    for (int k = 0; (device = result_item(&run->result, "devices", k)).root; k++) {
        char choice[16];
        clspai_status verdict;

        snprintf(choice, sizeof choice, "%d", k);
        verdict = test_device(run, choice, &device);
        result_set_number(&device, "selftest.passed", CLSPAI_BOOLEAN, verdict == CLSPAI_OK);
        if (verdict != CLSPAI_OK)
            status = verdict;
    }
    result_set_number(&run->result, "selftest.passed", CLSPAI_BOOLEAN, status == CLSPAI_OK);
    run->fell_short = status != CLSPAI_OK;
    return status;
}

static clspai_status devices(struct run *run)
{
    const char *choice = flags_given(&run->flags, "device");
    clspai_report *report = NULL;
    clspai_status status;

    TRY(run_keep(run, clspai_context_list_devices(run->context, &report), &report));
    if (flags_given(&run->flags, "selftest"))
        TRY(choice ? test_device(run, choice, &run->result) : test_every_device(run));
done:
    return status;
}

static void print_verdict(FILE *out, const char *label, const struct result *result)
{
    struct result test = result_part(result, "selftest");
    GString *proofs = g_string_new("");
    const char *key;

    for (int k = 0; (key = result_key(&test, k)); k++)
        if (strcmp(key, "passed") != 0)
            g_string_append_printf(proofs, "%s%s", proofs->len ? ", " : ": ", key);
    if (test.root)
        text_line(out, label, "%s%s", result_number(&test, "passed") > 0 ? "passed" : "FAILED", proofs->str);
    g_string_free(proofs, true);
}

static void print(FILE *out, const struct result *result)
{
    struct result device;

    for (int k = 0; (device = result_item(result, "devices", k)).root; k++) {
        fprintf(out, "%s%d: %s\n", k ? "\n" : "", k, result_text(&device, "name"));
        text_line(out, "  kind", "%s by %s, %s double precision", result_text(&device, "type"),
                  result_text(&device, "vendor"), result_number(&device, "fp64") > 0 ? "with" : "without");
        text_line(out, "  units", "%.0f, with work-groups of up to %.0f", result_number(&device, "compute_units"),
                  result_number(&device, "max_work_group_size"));
        text_line(out, "  memory", "%s global, %s local", text_bytes(result_number(&device, "global_memory")).text,
                  text_bytes(result_number(&device, "local_memory")).text);
        print_verdict(out, "  self-test", &device);
    }
    if (result_has(result, "device")) {
        fputc('\n', out);
        text_line(out, "tested", "%s", result_text(result, "device"));
        print_verdict(out, "self-test", result);
    }
}

const struct command devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "list the OpenCL devices",
    .details = "Lists the OpenCL devices of every platform. The self-test proves that host and device agree on byte\n"
               "order, type sizes and layout, and that a small kernel builds and gives the right answer.\n",
    .takes = "selftest device",
    .execute = devices,
    .print = print,
};
