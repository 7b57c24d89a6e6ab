/* The device that a test program opens once, for all its tests. */
#pragma once

#include "device/buffer.h"
#include "support/log.h"

#include <stdlib.h>

/* The device of the running test, and how it was when it was opened. */
static struct device *test_device, opened;

static inline int device_set_up(void **state)
{
    (void)state;
    assert_done(device_open(&test_log, NULL, &test_device));
    opened = *test_device;
    return 0;
}

static inline int device_tear_down(void **state)
{
    (void)state;
    device_close(test_device);
    return 0;
}

/* Undoes what a test did to the device, and fails if it left a buffer behind. */
static inline int device_restore(void **state)
{
    static size_t left_before;
    size_t before = left_before;

    (void)state;
    test_device->info = opened.info;
    test_device->serial = opened.serial;
    test_device->group = opened.group;
    test_device->budget = opened.budget;
    buffers_trim(test_device);
    left_before = test_device->bytes_held;
    return left_before != before;
}

#define device_test(name) cmocka_unit_test_teardown(name, device_restore)

/* Under Oclgrind, where only tiny cases end in time. */
static inline bool is_simulated(void)
{
    return getenv("CLSPAI_TEST_SMALL") != NULL;
}
