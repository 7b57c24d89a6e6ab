/* Choosing a device from the list. */
#include "device/device.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* For when no GPU is listed. Containers get NVIDIA's driver without the file that registers it. */
static const char *nvidia_advice(void)
{
    if (access("/dev/nvidiactl", F_OK) != 0 && access("/proc/driver/nvidia/version", F_OK) != 0)
        return "";
    return ". An NVIDIA driver is installed but not registered with OpenCL; as root, run: mkdir -p /etc/OpenCL/vendors "
           "&& echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd";
}

/* The command that installs PoCL here; Debian's where the system is none of these. */
static const char *pocl_command(void)
{
    if (access("/usr/bin/dnf", X_OK) == 0)
        return "dnf install pocl";
    if (access("/usr/bin/zypper", X_OK) == 0)
        return "zypper install pocl";
    return access("/usr/bin/pacman", X_OK) == 0 ? "pacman -S pocl" : "apt install pocl-opencl-icd";
}

clspai_status device_none_found(struct log *log)
{
    return failure(log, CLSPAI_ERROR_NO_DEVICE,
                   "no OpenCL device found; `sudo %s` installs PoCL, a driver for the CPU, and a GPU needs its maker's "
                   "OpenCL driver. If PoCL is there, it needs a ~/.cache or POCL_CACHE_DIR that it can write%s",
                   pocl_command(), nvidia_advice());
}

static bool matches(const struct device_info *info, const char *choice)
{
    if (strcasecmp(choice, "gpu") == 0 || strcasecmp(choice, "cpu") == 0)
        return strcasecmp(choice, device_type_word(info)) == 0;
    for (const char *rest = info->name; *rest; rest++)
        if (strncasecmp(rest, choice, strlen(choice)) == 0)
            return true;
    return !*choice;
}

/* One that can be used first; then a GPU, one with fp64, one with memory of its own, and the most cycles a second. */
static double merit(const struct device_info *info)
{
    int rank = 8 * !info->obstacle + (info->type & CL_DEVICE_TYPE_GPU ? 4 : 0) + 2 * info->has_fp64 +
               !info->shares_host_memory;

    return 1e12 * rank + (double)info->compute_units * info->clock_mhz;
}

static bool is_as_good(const struct device_info *info, const struct device_info *best, const char *choice)
{
    return matches(info, choice) && merit(info) == merit(best);
}

/* The device `turn` places after `best`, which is the first of its equals, going round among them. */
static int equal_in_turn(const struct device_info *devices, int count, const char *choice, int best, int turn)
{
    int equals = 1, k = best;

    for (int other = best + 1; other < count; other++)
        equals += is_as_good(&devices[other], &devices[best], choice);
    for (turn %= equals; turn > 0;)
        turn -= is_as_good(&devices[++k], &devices[best], choice);
    return k;
}

clspai_status device_choose(struct log *log, const struct device_info *devices, int count, const char *choice, int turn,
                            int *out)
{
    int best = -1;

    if (!choice || !*choice)
        choice = getenv("CLSPAI_DEVICE");
    if (!choice)
        choice = "";
    if (count == 0)
        return device_none_found(log);
    /* A short number is an index; a long one, such as 4090, is part of a name. */
    if (*choice && strlen(choice) <= 2 && !choice[strspn(choice, "0123456789")]) {
        long index = strtol(choice, NULL, 10);

        best = index < count ? (int)index : -1;
    } else {
        for (int k = 0; k < count; k++)
            if (matches(&devices[k], choice) && (best < 0 || merit(&devices[k]) > merit(&devices[best])))
                best = k;
        if (best >= 0)
            best = equal_in_turn(devices, count, choice, best, turn);
    }
    if (best < 0)
        return failure(log, CLSPAI_ERROR_NO_DEVICE,
                       "no OpenCL device matches '%s'; `clspai devices` lists the %d that this machine has%s", choice,
                       count, strcasecmp(choice, "gpu") == 0 ? nvidia_advice() : "");
    if (!*choice && !(devices[best].type & CL_DEVICE_TYPE_GPU))
        log_notice(log, "no GPU found; using the CPU device %s%s", devices[best].name, nvidia_advice());
    *out = best;
    return CLSPAI_OK;
}
