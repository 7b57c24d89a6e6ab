/* An open OpenCL device, with one in-order queue. */
#pragma once

#include "base/status.h"

#include <CL/cl.h>
#include <stdbool.h>

struct device_info {
    cl_platform_id platform;
    cl_device_id id;
    char name[256], vendor[256], driver[256], version[256];
    cl_device_type type;
    cl_uint compute_units, clock_mhz;
    size_t max_group, max_items[3];
    cl_ulong local_memory, global_memory, largest_buffer;
    const char *obstacle; /* why the device cannot be used, after its name; or NULL */
    bool has_fp64;
    bool has_tensor; /* fast instructions for products of small matrices of doubles: see kernels/common/warp.cl */
    bool shares_host_memory;
    bool rounds_fp32_correctly; /* in division and square root, when asked to */
    bool is_little_endian;
    bool is_pocl, is_oclgrind, is_llvmpipe;
    int nvidia_generation; /* the major compute capability under NVIDIA's own driver, else 0 */
};

struct device {
    struct log *log;
    struct device_info info;
    cl_context context;
    cl_command_queue queue;

    bool serial;    /* tune for a CPU: few work-items, on contiguous memory. CLSPAI_TUNING=cpu or gpu overrides it */
    int group;      /* GROUP in kernels: a power of two, the work-group size of those that name no other. CLSPAI_GROUP
                     * lowers it, and so does a launch that fails for it: the work may then be tried again */
    bool profiles;  /* CLSPAI_PROFILE=1: wait for each launch, and give its time as a notice */
    int64_t budget; /* if not 0, the operations that one launch may take, in place of the tuning's own bounds */

    struct program *programs;
    double compile_seconds; /* spent building or loading programs so far */

    struct buffer *idle;    /* released buffers that wait to be used again */
    struct buffer *offered; /* buffers that their owners can do without */
    size_t bytes_wanted;    /* if not 0: see buffers_expect */
    cl_mem pinned;          /* host memory for large uploads, from the first of them on */
    char *staging;          /* where that is mapped */
    size_t bytes_held, bytes_peak;
    int64_t allocations, launches;
};

/* The caller frees *out. Finding no device is not a failure. */
clspai_status device_list(struct log *log, struct device_info **out, int *count);

/* Fails with the remedy for a machine with no device. */
clspai_status device_none_found(struct log *log);
clspai_status device_query(struct log *log, cl_device_id id, struct device_info *out);
const char *device_type_word(const struct device_info *info);

/* `choice` and `turn` are as clspai_context_share_device takes them. Turn 0 gets the best device. */
clspai_status device_choose(struct log *log, const struct device_info *devices, int count, const char *choice, int turn,
                            int *out);

/* `index`, unless NULL, receives the device's place in the list. */
clspai_status device_open_in_turn(struct log *log, const char *choice, int turn, int *index, struct device **out);

static inline clspai_status device_open(struct log *log, const char *choice, struct device **out)
{
    return device_open_in_turn(log, choice, 0, NULL, out);
}

/* Works on the caller's queue, its context and its device, and retains them. */
clspai_status device_adopt(struct log *log, cl_command_queue queue, struct device **out);
void device_close(struct device *device);

/* Halves the group until it is at most `most`. Programs found before can no longer be launched. */
void device_narrow_group(struct device *device, size_t most);

/* TRY for work that finds its own programs. It is done again as long as it fails by narrowing the group. */
#define TRY_NARROWING(device, call)                                                                                    \
    do {                                                                                                               \
        int group_before;                                                                                              \
                                                                                                                       \
        do {                                                                                                           \
            group_before = (device)->group;                                                                            \
            status = (call);                                                                                           \
        } while (status != CLSPAI_OK && (device)->group < group_before);                                               \
        TRY(status);                                                                                                   \
    } while (0)

/* Waits for everything queued. */
clspai_status device_finish(struct device *device);

/* Wall time that stands still while programs are built. */
double device_clock(const struct device *device);

/* Refuses a device that cuts long loops short. */
clspai_status device_test_loops(struct device *device);

/* Adds "selftest.NAME" for each proof, and fails if one does not hold. */
clspai_status device_selftest(struct device *device, clspai_report *report);
