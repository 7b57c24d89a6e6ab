#include "settings.h"

#include "device.h"
#include "outcome.h"

#include <string.h>

enum { DEFAULT_OVERLAP = 3 };

static const char *table_text(const clspai_report *table, int row, const char *field)
{
    char name[64];

    snprintf(name, sizeof name, "options.%d.%s", row, field);
    return clspai_report_text(table, name);
}

PetscErrorCode settings_create(struct settings *settings)
{
    struct shared_device *device;
    const clspai_report *table;

    PetscFunctionBegin;
    *settings = (struct settings){.overlap = DEFAULT_OVERLAP, .refresh = PETSC_TRUE};
    PetscCall(shared_device_find("", &device));
    PetscCheck(clspai_options_list(device->context, &settings->table) == CLSPAI_OK, PETSC_COMM_SELF, PETSC_ERR_MEM,
               "%s", clspai_context_message(device->context));
    table = settings->table;
    PetscCall(PetscCalloc1(clspai_report_count(table), &settings->list));
    /* Solving is the KSP's job, and what is stored of A is the Mat's. */
    for (int k = 0; table_text(table, k, "name"); k++)
        if (strcmp(table_text(table, k, "group"), "solver") != 0 &&
            strcmp(table_text(table, k, "group"), "matrix") != 0)
            settings->list[settings->count++] = (struct setting){
                table_text(table, k, "name"), table_text(table, k, "value"), table_text(table, k, "help"), NULL};
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode settings_free(struct settings *settings)
{
    PetscFunctionBegin;
    for (int k = 0; k < settings->count; k++)
        PetscCall(PetscFree(settings->list[k].value));
    PetscCall(PetscFree(settings->list));
    clspai_report_destroy(settings->table);
    PetscFunctionReturn(PETSC_SUCCESS);
}

static int is_pattern(const struct setting *setting)
{
    return strcmp(setting->name, "pattern") == 0;
}

static PetscErrorCode check_value(MPI_Comm comm, const char *name, const char *value)
{
    struct shared_device *device;
    clspai_options *options = NULL;
    char message[MESSAGE_SIZE];
    clspai_status status;

    PetscFunctionBegin;
    PetscCall(shared_device_find("", &device));
    if ((status = clspai_options_create(device->context, &options)) == CLSPAI_OK)
        status = clspai_options_set(device->context, options, name, value);
    clspai_options_destroy(options);
    spell_for_petsc(clspai_context_message(device->context), message);
    PetscCheck(status == CLSPAI_OK, comm, PETSC_ERR_ARG_WRONG, "%s", message);
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode read_setting(struct setting *setting, OptionItems PetscOptionsObject, PetscBool *changed)
{
    const char *old = setting->value ? setting->value : "";
    char text[MESSAGE_SIZE], flag[MESSAGE_SIZE], value[PETSC_MAX_PATH_LEN] = "";
    PetscBool is_given, is_on = strcmp(old, "true") == 0 ? PETSC_TRUE : PETSC_FALSE;

    PetscFunctionBegin;
    PetscCall(PetscSNPrintf(text, sizeof text, "--%s", setting->name));
    spell_for_petsc(text, flag);
    if (*setting->takes) {
        PetscCall(PetscSNPrintf(text, sizeof text, "%s: %s", setting->takes, setting->help));
        PetscCall(PetscOptionsString(flag, text, NULL, old, value, sizeof value, &is_given));
    } else {
        PetscCall(PetscOptionsBool(flag, setting->help, NULL, is_on, &is_on, &is_given));
        PetscCall(PetscStrncpy(value, is_on ? "true" : "false", sizeof value));
    }
    if (!is_given || (setting->value && strcmp(value, old) == 0))
        PetscFunctionReturn(PETSC_SUCCESS);
    /* A file may be readable on some ranks only, so it waits for the set-up, where ranks fail together. */
    if (strcmp(setting->takes, "FILE") != 0)
        PetscCall(check_value(PetscOptionsObject->comm, setting->name, value));
    PetscCall(PetscFree(setting->value));
    PetscCall(PetscStrallocpy(value, &setting->value));
    *changed = PETSC_TRUE;
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode settings_read(struct settings *settings, OptionItems PetscOptionsObject, PetscBool *changed)
{
    const struct settings old = *settings;

    PetscFunctionBegin;
    *changed = PETSC_FALSE;
    PetscOptionsHeadBegin(PetscOptionsObject, "clspai options");
    for (int k = 0; k < settings->count; k++)
        PetscCall(read_setting(&settings->list[k], PetscOptionsObject, changed));
    PetscCall(PetscOptionsString("-pc_clspai_device", "gpu, cpu, part of a name, or an index from `clspai devices`",
                                 NULL, old.device, settings->device, sizeof settings->device, NULL));
    PetscCall(PetscOptionsBoundedInt("-pc_clspai_overlap",
                                     "levels of other ranks' rows that an adaptive M may grow into", NULL, old.overlap,
                                     &settings->overlap, NULL, 0));
    PetscCall(PetscOptionsBool("-pc_clspai_refresh", "keep M's pattern while A keeps its own", NULL, old.refresh,
                               &settings->refresh, NULL));
    if (settings->overlap != old.overlap || strcmp(settings->device, old.device) != 0)
        *changed = PETSC_TRUE;
    PetscOptionsHeadEnd();
    PetscFunctionReturn(PETSC_SUCCESS);
}

const char *settings_value(const struct settings *settings, const char *name)
{
    for (int k = 0; k < settings->count; k++)
        if (strcmp(settings->list[k].name, name) == 0)
            return settings->list[k].value;
    return NULL;
}

int settings_name(const struct settings *settings, const char *method)
{
    const char *given = settings_value(settings, "method");

    return strcmp(given ? given : "auto", method) == 0;
}

clspai_status settings_to_options(const struct settings *settings, clspai_context *context, clspai_options **options,
                                  clspai_matrix **pattern)
{
    clspai_status status = clspai_options_create(context, options);

    if (status == CLSPAI_OK)
        status = clspai_options_set(context, *options, "method", "auto");
    if (status == CLSPAI_OK && PetscDefined(USE_REAL_SINGLE))
        status = clspai_options_set(context, *options, "precision", "single");
    for (int k = 0; k < settings->count && status == CLSPAI_OK; k++) {
        const struct setting *setting = &settings->list[k];

        if (setting->value && !is_pattern(setting))
            status = clspai_options_set(context, *options, setting->name, setting->value);
        else if (setting->value && (status = clspai_matrix_read(context, setting->value, pattern)) == CLSPAI_OK)
            status = clspai_options_set_pattern(context, *options, *pattern);
    }
    return status;
}
