/* Programs from kernels/, specialised by defines and built on first use; and launching their kernels. */
#pragma once

#include "device/buffer.h"

enum { PROGRAM_KERNELS = 32 };

struct kernel {
    const char *name;
    cl_kernel handle;
    size_t group;
};

struct program {
    struct device *device;
    const char *file;
    char options[512];
    clspai_scalar scalar;
    int group; /* the device's, when it was built */
    cl_program handle;
    struct kernel kernels[PROGRAM_KERNELS];
    struct program *next;
};

/* The device keeps the program. Besides the given defines ("-DN=4"), the source sees SINGLE and COMPLEX (0 or 1),
 * GROUP, SERIAL and NVIDIA (as in struct device), and may #include other files of kernels/. A program with no use for
 * values asks for CLSPAI_FLOAT, which every device has. */
clspai_status program_find(struct device *device, const char *file, clspai_scalar scalar, struct program **out,
                           const char *defines, ...) PRINTF_LIKE(5, 6);
#define NO_DEFINES "%s", ""
void programs_destroy(struct device *device);

/* Fails, naming --precision single, where the device has no such type. */
clspai_status device_supports(struct device *device, clspai_scalar scalar);

struct argument {
    enum { ARGUMENT_BUFFER, ARGUMENT_INT, ARGUMENT_LONG, ARGUMENT_LOCAL, ARGUMENT_REAL } kind;
    const struct buffer *buffer;
    int64_t integer;
    double real;
};

/* A NULL buffer is a null pointer in the kernel, LOCAL points to that much local memory, and REAL is the program's own
 * real type. */
#define BUFFER(value) ((struct argument){.kind = ARGUMENT_BUFFER, .buffer = (value)})
#define INT(value) ((struct argument){.kind = ARGUMENT_INT, .integer = (value)})
#define LONG(value) ((struct argument){.kind = ARGUMENT_LONG, .integer = (value)})
#define LOCAL(bytes) ((struct argument){.kind = ARGUMENT_LOCAL, .integer = (int64_t)(bytes)})
#define REAL(value) ((struct argument){.kind = ARGUMENT_REAL, .real = (value)})

/* Queues at least `items` work-items, in whole work-groups of the size that the kernel requires; none for 0. */
#define LAUNCH(program, name, items, ...)                                                                              \
    program_launch(program, name, items, (const struct argument[]){__VA_ARGS__},                                       \
                   COUNT(((const struct argument[]){__VA_ARGS__})))

clspai_status program_launch(struct program *program, const char *name, int64_t items, const struct argument *arguments,
                             int count);

/* Whether the kernel, as it was compiled, can run here: its registers and local memory may rule that out. */
clspai_status program_can_launch(struct program *program, const char *name, bool *out);
