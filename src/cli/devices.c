#include "command.h"
#include "report/text.h"

#include <string.h>

struct key {
    char name[NAME_SIZE];
};

static struct key key(int device, const char *field)
{
    struct key key;

    snprintf(key.name, sizeof key.name, "devices.%d.%s", device, field);
    return key;
}

static int count_devices(const struct result *result)
{
    int count = 0;

    while (result_has(result, key(count, "name").name))
        count++;
    return count;
}

/* Adds the proofs under `prefix`, or complains. A context opens one device in its life, so each test has its own. */
static clspai_status test_device(struct run *run, const char *choice, const char *prefix)
{
    clspai_context *context = NULL;
    clspai_report *report = NULL;
    clspai_status status;

    TRY(run_create_context(run, &context));
    TRY(clspai_context_open_device(context, choice));
    TRY(clspai_context_test_device(context, &report));
    result_add_report(&run->result, prefix, report);
done:
    if (status != CLSPAI_OK && context)
        run_complain(run, "self-test of device '%s': %s", choice, clspai_context_message(context));
    clspai_report_destroy(report);
    clspai_context_destroy(context);
    return status;
}

/* A device that fails keeps neither the others from their test nor the list from being printed. */
static clspai_status test_every_device(struct run *run)
{
    clspai_status status = CLSPAI_OK;

    for (int device = 0, count = count_devices(&run->result); device < count; device++) {
        char choice[16];
        clspai_status verdict;

        snprintf(choice, sizeof choice, "%d", device);
        verdict = test_device(run, choice, key(device, "").name);
        result_set_number(&run->result, key(device, "selftest.passed").name, CLSPAI_BOOLEAN, verdict == CLSPAI_OK);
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
        TRY(choice ? test_device(run, choice, "") : test_every_device(run));
done:
    return status;
}

static void print_verdict(FILE *out, const char *label, const struct result *result, const char *prefix)
{
    char proofs[256] = "";
    size_t length = strlen(prefix), used = 0;
    int passed = -1;

    for (int k = 0; k < result->count && used < sizeof proofs; k++) {
        const struct value *value = &result->values[k];

        if (strncmp(value->name, prefix, length) != 0)
            continue;
        if (strcmp(value->name + length, "passed") == 0)
            passed = value->number > 0;
        else
            used +=
                (size_t)snprintf(proofs + used, sizeof proofs - used, "%s%s", used ? ", " : ": ", value->name + length);
    }
    if (passed >= 0)
        text_line(out, label, "%s%s", passed ? "passed" : "FAILED", proofs);
}

static void print_device(FILE *out, const struct result *result, int device)
{
#define TEXT(field) result_text(result, key(device, field).name)
#define NUMBER(field) result_number(result, key(device, field).name)
    fprintf(out, "%s%d: %s\n", device ? "\n" : "", device, TEXT("name"));
    text_line(out, "  kind", "%s by %s, %s double precision", TEXT("type"), TEXT("vendor"),
              NUMBER("fp64") > 0 ? "with" : "without");
    text_line(out, "  units", "%.0f, with work-groups of up to %.0f", NUMBER("compute_units"),
              NUMBER("max_work_group_size"));
    text_line(out, "  memory", "%s global, %s local", text_bytes(NUMBER("global_memory")).text,
              text_bytes(NUMBER("local_memory")).text);
    print_verdict(out, "  self-test", result, key(device, "selftest.").name);
#undef TEXT
#undef NUMBER
}

static void print(FILE *out, const struct result *result)
{
    for (int device = 0; device < count_devices(result); device++)
        print_device(out, result, device);
    if (result_has(result, "device")) {
        fputc('\n', out);
        text_line(out, "tested", "%s", result_text(result, "device"));
        print_verdict(out, "self-test", result, "selftest.");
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
