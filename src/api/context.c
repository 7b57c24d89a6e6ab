#include "api/handles.h"
#include "base/report.h"
#include "device/device.h"

#include <stdlib.h>

const char *clspai_version(void)
{
    return CLSPAI_VERSION;
}

clspai_status clspai_context_create(clspai_context **out)
{
    clspai_context *context;

    if (!out)
        return CLSPAI_ERROR_ARGUMENT;
    if (!(context = calloc(1, sizeof *context)))
        return CLSPAI_ERROR_MEMORY;
    *out = context;
    return CLSPAI_OK;
}

void clspai_context_destroy(clspai_context *context)
{
    if (context)
        device_close(context->device);
    free(context);
}

const char *clspai_context_message(const clspai_context *context)
{
    return context ? context->log.message : "no context: it was never created, or memory ran out creating it";
}

void clspai_context_set_notice_handler(clspai_context *context, clspai_notice_handler handler, void *data)
{
    if (!context)
        return;
    context->log.notice = handler;
    context->log.notice_data = data;
}

void clspai_context_set_progress_handler(clspai_context *context, clspai_progress_handler handler, void *data)
{
    if (!context)
        return;
    context->progress = handler;
    context->progress_data = data;
}

clspai_status require_no_device(clspai_context *context)
{
    if (context->device)
        return failure(&context->log, CLSPAI_ERROR_ARGUMENT, "this context already works on %s; create another context",
                       context->device->info.name);
    return CLSPAI_OK;
}

clspai_status clspai_context_open_device(clspai_context *context, const char *choice)
{
    return clspai_context_share_device(context, choice, 0, NULL);
}

clspai_status clspai_context_share_device(clspai_context *context, const char *choice, int turn, int *index)
{
    clspai_status status;

    REQUIRE(context, turn >= 0);
    TRY(require_no_device(context));
    TRY(device_open_in_turn(&context->log, choice, turn, index, &context->device));
done:
    return status;
}

clspai_status context_device(clspai_context *context, struct device **out)
{
    clspai_status status = context->device ? CLSPAI_OK : device_open(&context->log, NULL, &context->device);

    *out = context->device;
    return status;
}

static void describe_device(clspai_report *report, int k, const struct device_info *info)
{
    report_integer(report, k, "devices.%d.index", k);
    report_text(report, info->name, "devices.%d.name", k);
    report_text(report, info->vendor, "devices.%d.vendor", k);
    report_text(report, device_type_word(info), "devices.%d.type", k);
    report_text(report, info->driver, "devices.%d.driver", k);
    report_integer(report, info->compute_units, "devices.%d.compute_units", k);
    report_integer(report, (int64_t)info->max_group, "devices.%d.max_work_group_size", k);
    for (int axis = 0; axis < COUNT(info->max_items); axis++)
        report_integer(report, (int64_t)info->max_items[axis], "devices.%d.max_work_item_sizes.%d", k, axis);
    report_integer(report, (int64_t)info->local_memory, "devices.%d.local_memory", k);
    report_integer(report, (int64_t)info->global_memory, "devices.%d.global_memory", k);
    report_boolean(report, info->has_fp64, "devices.%d.fp64", k);
}

clspai_status clspai_context_list_devices(clspai_context *context, clspai_report **out)
{
    struct device_info *devices = NULL;
    clspai_report *report = NULL;
    int count;
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(device_list(&context->log, &devices, &count));
    if (count == 0)
        TRY(device_none_found(&context->log));
    TRY(report_create(&context->log, &report));
    for (int k = 0; k < count; k++)
        describe_device(report, k, &devices[k]);
    TRY(report_publish(&context->log, &report, out));
done:
    clspai_report_destroy(report);
    free(devices);
    return status;
}

clspai_status clspai_context_test_device(clspai_context *context, clspai_report **out)
{
    clspai_report *report = NULL;
    struct device *device;
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(context_device(context, &device));
    TRY(report_create(&context->log, &report));
    report_text(report, device->info.name, "device");
    TRY_NARROWING(device, device_selftest(device, report));
    TRY(report_publish(&context->log, &report, out));
done:
    clspai_report_destroy(report);
    return status;
}
