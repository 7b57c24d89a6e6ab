/* Buffers: running out of memory, transfers, and those of a caller. */
#include "support/device.h"

#include <string.h>

TEST(memory_runs_out_only_when_live_buffers_fill_the_device)
{
    struct buffer *held, *refused = NULL;

    test_device->info.global_memory = 3 << 20;
    assert_done(buffer_create(test_device, 1 << 20, &held));
    buffer_release(held);
    assert_done(buffer_create(test_device, 5 << 19, &held));
    assert_fails(&test_log, buffer_create(test_device, 1 << 20, &refused), CLSPAI_ERROR_MEMORY,
                 "1.0 MiB asked for, 2.5 of 3.0 MiB in use");
    assert_null(refused);
    buffer_release(held);
}

TEST(writing_clearing_and_copying_keep_to_their_ranges)
{
    int32_t values[] = {1, 2, 3, 4, 5, 6};
    struct buffer *buffer;

    assert_done(buffer_upload(test_device, values, sizeof values, &buffer));
    assert_done(buffer_write(buffer, 4, 4, &(int32_t){9}));
    assert_done(buffer_zero(buffer, 8, 4));
    assert_done(buffer_copy(buffer, 0, buffer, 12, 8));
    assert_done(buffer_read(buffer, 0, sizeof values, values));
    assert_memory_equal(values, ((int32_t[]){1, 9, 0, 1, 9, 6}), sizeof values);
    buffer_release(buffer);
}

TEST(a_large_write_to_a_device_with_its_own_memory_arrives_whole)
{
    const size_t count = (9 << 20) + 3, bytes = count * sizeof(int32_t);
    int32_t *given = malloc(bytes), *back = malloc(bytes);
    struct buffer *buffer;

    assert_true(given && back);
    for (size_t k = 0; k < count; k++)
        given[k] = (int32_t)k;
    test_device->info.shares_host_memory = false;
    assert_done(buffer_create(test_device, bytes + 8, &buffer));
    assert_done(buffer_write(buffer, 8, bytes, given));
    assert_done(buffer_read(buffer, 8, bytes, back));
    assert_int_equal(memcmp(back, given, bytes), 0);
    buffer_release(buffer);
    free(given);
    free(back);
}

TEST(values_are_converted_across_chunks)
{
    const size_t count = (1 << 20) + 3;
    double *given = calloc(count, sizeof *given), *back = calloc(count, sizeof *back);
    struct buffer *buffer;

    assert_true(given && back);
    for (size_t k = 0; k < count; k++)
        given[k] = (double)k;
    assert_done(buffer_upload_values(test_device, CLSPAI_COMPLEX_FLOAT, count, CLSPAI_DOUBLE, given, &buffer));
    assert_done(buffer_read_values(buffer, CLSPAI_COMPLEX_FLOAT, count, CLSPAI_DOUBLE, back));
    for (size_t k = 0; k < count; k++)
        assert_true(back[k] == given[k]);
    buffer_release(buffer);
    free(back);
    free(given);
}

TEST(a_callers_buffer_must_be_large_enough_and_of_the_same_context)
{
    struct device *same, *other;
    struct buffer *own, *adopted;

    assert_done(buffer_create(test_device, 64, &own));
    assert_done(device_adopt(&test_log, test_device->queue, &same));
    assert_done(device_open(&test_log, NULL, &other));
    assert_fails(&test_log, buffer_adopt(same, own->memory, 1000, KERNELS_READ, "x", &adopted), CLSPAI_ERROR_ARGUMENT,
                 "x holds 64");
    assert_fails(&test_log, buffer_adopt(other, own->memory, 64, KERNELS_READ, "x", &adopted), CLSPAI_ERROR_ARGUMENT,
                 "context");
    assert_fails(&test_log, buffer_adopt(same, NULL, 64, KERNELS_READ, "x", &adopted), CLSPAI_ERROR_ARGUMENT,
                 "x is not a buffer");
    assert_done(buffer_adopt(same, own->memory, 64, KERNELS_READ, "x", &adopted));
    buffer_release(adopted);
    device_close(other);
    device_close(same);
    assert_done(buffer_zero(own, 0, 64));
    buffer_release(own);
}

TEST(a_callers_buffer_must_allow_what_the_kernels_do_with_it)
{
    for (enum use use = KERNELS_READ; use <= KERNELS_WRITE; use++) {
        cl_mem_flags flags = use == KERNELS_READ ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
        cl_mem memory = clCreateBuffer(test_device->context, flags, 64, NULL, NULL);
        struct buffer *adopted;

        assert_fails(&test_log, buffer_adopt(test_device, memory, 64, !use, "x", &adopted), CLSPAI_ERROR_ARGUMENT,
                     "-only");
        assert_done(buffer_adopt(test_device, memory, 64, use, "x", &adopted));
        buffer_release(adopted);
        clReleaseMemObject(memory);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(memory_runs_out_only_when_live_buffers_fill_the_device),
        device_test(writing_clearing_and_copying_keep_to_their_ranges),
        device_test(a_large_write_to_a_device_with_its_own_memory_arrives_whole),
        device_test(values_are_converted_across_chunks),
        device_test(a_callers_buffer_must_be_large_enough_and_of_the_same_context),
        device_test(a_callers_buffer_must_allow_what_the_kernels_do_with_it),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
