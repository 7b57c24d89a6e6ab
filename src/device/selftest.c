/* Twin of kernels/device/selftest.cl. */
#include "base/report.h"
#include "base/scalar.h"
#include "device/program.h"

#include <string.h>

enum { BYTE_ORDER_SEEN, INT_SIZE, LONG_SIZE, REAL_SIZE, SCALAR_SIZE, ARGUMENTS_SEEN, FACTS, VALUES = 1024 };

struct proofs {
    bool byte_order, type_sizes, layout, kernel;
};

static clspai_status prove(struct device *device, clspai_scalar scalar, struct proofs *proofs)
{
    const unsigned char bytes[4] = {1, 2, 3, 4};
    double given[VALUES][2], sums[VALUES][2];
    int32_t facts[FACTS] = {0}, word;
    struct buffer *fact_buffer = NULL, *values = NULL;
    struct program *program;
    clspai_status status;

    for (int k = 0; k < VALUES; k++) {
        given[k][0] = k;
        given[k][1] = 1 - k % 3;
    }
    memcpy(&word, bytes, sizeof word);
    memcpy(&facts[BYTE_ORDER_SEEN], bytes, sizeof bytes);
    TRY(program_find(device, "device/selftest.cl", scalar, &program, NO_DEFINES));
    TRY(buffer_upload(device, facts, sizeof facts, &fact_buffer));
    TRY(buffer_upload_values(device, scalar, VALUES, CLSPAI_COMPLEX_DOUBLE, given, &values));
    TRY(LAUNCH(program, "selftest", VALUES, INT(word), LONG(-((int64_t)3 << 40)), REAL(0.375), BUFFER(fact_buffer),
               BUFFER(values)));
    TRY(buffer_read(fact_buffer, 0, sizeof facts, facts));
    TRY(buffer_read_values(values, scalar, VALUES, CLSPAI_COMPLEX_DOUBLE, sums));

    proofs->byte_order &= facts[BYTE_ORDER_SEEN] == 1 && device->info.is_little_endian == ((word & 0xff) == 1);
    proofs->type_sizes &= facts[INT_SIZE] == sizeof(int32_t) && facts[LONG_SIZE] == sizeof(int64_t) &&
                          facts[REAL_SIZE] == (int)scalar_real_size(scalar);
    proofs->layout &= facts[SCALAR_SIZE] == (int)scalar_size(scalar) && facts[ARGUMENTS_SEEN] == 1;
    for (int k = 0; k < VALUES; k++) {
        const double *z = given[k ^ (device->group - 1)];

        proofs->kernel &= sums[k][0] == z[0] * z[0] - z[1] * z[1] && sums[k][1] == 2 * z[0] * z[1];
    }
done:
    buffer_release(values);
    buffer_release(fact_buffer);
    return status;
}

clspai_status device_test_loops(struct device *device)
{
    enum { STEPS = 1 << 20 };
    struct buffer *state = NULL;
    struct program *program;
    uint32_t expected = 1, found = 0;
    clspai_status status;

    for (int k = 0; k < STEPS; k++)
        expected = expected * 1664525U + 1013904223U;
    TRY(program_find(device, "device/selftest.cl", CLSPAI_COMPLEX_FLOAT, &program, NO_DEFINES));
    TRY(buffer_upload(device, &found, sizeof found, &state));
    TRY(LAUNCH(program, "recur", 1, INT(STEPS), BUFFER(state)));
    TRY(buffer_read(state, 0, sizeof found, &found));
    if (found != expected)
        FAIL(device->log, CLSPAI_ERROR_NO_DEVICE,
             "%s ends a kernel's long loops early, which would give wrong results with no sign; use another --device, "
             "such as this CPU under PoCL",
             device->info.name);
done:
    buffer_release(state);
    return status;
}

clspai_status device_selftest(struct device *device, clspai_report *report)
{
    struct proofs proofs = {true, true, true, true};
    const struct {
        const char *name;
        const bool *holds;
    } named[] = {{"byte_order", &proofs.byte_order},
                 {"type_sizes", &proofs.type_sizes},
                 {"layout", &proofs.layout},
                 {"kernel", &proofs.kernel}};
    clspai_status status;

    TRY(prove(device, CLSPAI_COMPLEX_FLOAT, &proofs));
    if (device->info.has_fp64)
        TRY(prove(device, CLSPAI_COMPLEX_DOUBLE, &proofs));
    for (int k = 0; k < COUNT(named); k++) {
        if (!*named[k].holds)
            FAIL(device->log, CLSPAI_ERROR_DEVICE,
                 "%s fails the self-test of %s; update its driver or use another --device", device->info.name,
                 named[k].name);
        report_boolean(report, true, "selftest.%s", named[k].name);
    }
    report_boolean(report, true, "selftest.passed");
done:
    return status;
}
