/* Choosing and opening a device, its buffers and programs, and the cache of compiled kernels. */
#include "base/report.h"
#include "device/cache.h"
#include "device/program.h"
#include "device/sources.h"
#include "support/folder.h"
#include "support/test.h"

#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static char notice[4096], *this_program;

static void keep_notice(void *data, const char *text)
{
    (void)data;
    snprintf(notice, sizeof notice, "%s", text);
}

static struct log test_log = {.notice = keep_notice};
static struct device *device;

/* Choosing */

static const struct device_info machine[] = {
    {.name = "Big Processor", .type = CL_DEVICE_TYPE_CPU, .compute_units = 128, .clock_mhz = 4000, .has_fp64 = true},
    {.name = "Built-in Graphics",
     .type = CL_DEVICE_TYPE_GPU,
     .compute_units = 96,
     .clock_mhz = 2000,
     .has_fp64 = true,
     .shares_host_memory = true},
    {.name = "Card 3060", .type = CL_DEVICE_TYPE_GPU, .compute_units = 28, .clock_mhz = 1700, .has_fp64 = true},
    {.name = "Card 4090", .type = CL_DEVICE_TYPE_GPU, .compute_units = 128, .clock_mhz = 2500, .has_fp64 = true},
    {.name = "Single Only", .type = CL_DEVICE_TYPE_GPU, .compute_units = 512, .clock_mhz = 2500},
};

static int chosen(int count, const char *choice)
{
    int index;

    notice[0] = '\0';
    assert_done(device_choose(&test_log, machine, count, choice, &index));
    return index;
}

/* The variable has that value while the statement runs. */
#define WITH_VARIABLE(name, value, statement)                                                                          \
    do {                                                                                                               \
        char *kept = getenv(name) ? strdup(getenv(name)) : NULL;                                                       \
                                                                                                                       \
        setenv(name, value, 1);                                                                                        \
        statement;                                                                                                     \
        assert_int_equal(kept ? setenv(name, kept, 1) : unsetenv(name), 0);                                            \
        free(kept);                                                                                                    \
    } while (0)

TEST(the_default_is_the_best_gpu_and_else_a_cpu_with_a_notice)
{
    const int best_of_first[] = {0, 1, 2, 3, 3};

    for (int k = 0; k < COUNT(machine); k++) {
        WITH_VARIABLE("CLSPAI_DEVICE", "", assert_int_equal(chosen(k + 1, NULL), best_of_first[k]));
        assert_int_equal(strstr(notice, "no GPU found; using the CPU device Big Processor") != NULL, k == 0);
    }
}

TEST(a_choice_is_an_index_a_type_or_part_of_a_name_and_comes_before_the_environment)
{
    const struct {
        const char *choice;
        int index;
    } cases[] = {{"0", 0}, {"4", 4}, {"CPU", 0}, {"gpu", 3}, {"card", 3}, {"3060", 2}, {"in graph", 1}, {NULL, 4}};

    for (int k = 0; k < COUNT(cases); k++) {
        WITH_VARIABLE("CLSPAI_DEVICE", "single",
                      assert_int_equal(chosen(COUNT(machine), cases[k].choice), cases[k].index));
        assert_string_equal(notice, "");
    }
}

TEST(a_gpu_that_cannot_be_used_ranks_below_a_cpu)
{
    struct device_info pair[] = {machine[3], machine[0]};
    int index;

    pair[0].obstacle = "is too old";
    assert_done(device_choose(&test_log, pair, COUNT(pair), "r", &index));
    assert_int_equal(index, 1);
}

TEST(a_choice_that_matches_nothing_is_named)
{
    int index;

    assert_fails(&test_log, device_choose(&test_log, machine, 5, "5", &index), CLSPAI_ERROR_NO_DEVICE, "matches '5'");
    assert_fails(&test_log, device_choose(&test_log, machine, 1, "gpu", &index), CLSPAI_ERROR_NO_DEVICE, "'gpu'");
    assert_fails(&test_log, device_choose(&test_log, machine, 0, "gpu", &index), CLSPAI_ERROR_NO_DEVICE, "PoCL");
}

TEST(the_environment_sets_the_tuning_and_the_work_groups_and_a_wrong_value_is_refused)
{
    struct device *other = NULL;

    WITH_VARIABLE("CLSPAI_TUNING", "fast",
                  assert_fails(&test_log, device_open(&test_log, NULL, &other), CLSPAI_ERROR_ARGUMENT, "cpu or gpu"));
    WITH_VARIABLE("CLSPAI_GROUP", "0",
                  assert_fails(&test_log, device_open(&test_log, NULL, &other), CLSPAI_ERROR_ARGUMENT, "CLSPAI_GROUP"));
    assert_null(other);
    WITH_VARIABLE("CLSPAI_TUNING", device->serial ? "gpu" : "cpu", assert_done(device_open(&test_log, NULL, &other)));
    assert_int_not_equal(other->serial, device->serial);
    device_close(other);
    WITH_VARIABLE("CLSPAI_GROUP", "48", assert_done(device_open(&test_log, NULL, &other)));
    assert_int_equal(other->group, 32);
    device_close(other);
}

static clspai_status selftest(struct device *tested)
{
    clspai_report *report;
    clspai_status status;

    assert_done(report_create(&test_log, &report));
    status = device_selftest(tested, report);
    assert_int_equal(clspai_report_number(report, "selftest.passed") == 1, status == CLSPAI_OK);
    clspai_report_destroy(report);
    return status;
}

TEST(the_selftest_passes_and_can_fail)
{
    assert_done(selftest(device));
    device->info.is_little_endian ^= true;
    assert_fails(&test_log, selftest(device), CLSPAI_ERROR_DEVICE, "self-test of byte_order");
    device->info.is_little_endian ^= true;
}

/* Buffers */

TEST(a_released_buffer_serves_the_next_of_about_its_size)
{
    struct buffer *first, *second;
    int64_t allocations;

    buffers_trim(device);
    assert_done(buffer_create(device, 1000, &first));
    allocations = device->allocations;
    buffer_release(first);
    assert_done(buffer_create(device, 950, &first));
    assert_int_equal(device->allocations, allocations);
    buffer_release(first);
    assert_done(buffer_create(device, 500, &second));
    assert_int_equal(device->bytes_held, 1500);
    buffers_trim(device);
    assert_int_equal(device->bytes_held, 500);
    assert_done(buffer_ensure(device, 400, &second));
    assert_int_equal(device->allocations, allocations + 1);
    assert_done(buffer_ensure(device, 2000, &second));
    assert_int_equal(device->bytes_held, 2000);
    buffer_release(second);
}

TEST(idle_buffers_make_room_before_memory_is_said_to_have_run_out)
{
    const struct device_info info = device->info;
    struct buffer *held, *refused = NULL;

    device->info.global_memory = 3 << 20;
    assert_done(buffer_create(device, 1 << 20, &held));
    buffer_release(held);
    assert_done(buffer_create(device, 5 << 19, &held));
    assert_fails(&test_log, buffer_create(device, 1 << 20, &refused), CLSPAI_ERROR_MEMORY,
                 "1.0 MiB asked for, 2.5 of 3.0 MiB in use");
    assert_null(refused);
    buffer_release(held);
    device->info = info;
}

TEST(an_offered_buffer_makes_room_unless_its_owner_has_taken_it_back)
{
    const struct device_info info = device->info;
    struct buffer *offered = NULL, *wanted = NULL;

    device->info.global_memory = 3 << 20;
    assert_done(buffer_ensure(device, 2 << 20, &offered));
    buffer_offer(&offered);
    assert_done(buffer_ensure(device, 2 << 20, &offered));
    assert_fails(&test_log, buffer_create(device, 3 << 19, &wanted), CLSPAI_ERROR_MEMORY, "in use");
    buffer_offer(&offered);
    assert_done(buffer_create(device, 3 << 19, &wanted));
    assert_null(offered);
    buffer_release(wanted);
    device->info = info;
}

TEST(writing_clearing_and_copying_keep_to_their_ranges)
{
    int32_t values[] = {1, 2, 3, 4, 5, 6};
    struct buffer *buffer;

    assert_done(buffer_upload(device, values, sizeof values, &buffer));
    assert_done(buffer_write(buffer, 4, 4, &(int32_t){9}));
    assert_done(buffer_zero(buffer, 8, 4));
    assert_done(buffer_copy(buffer, 0, buffer, 12, 8));
    assert_done(buffer_read(buffer, 0, sizeof values, values));
    assert_memory_equal(values, ((int32_t[]){1, 9, 0, 1, 9, 6}), sizeof values);
    buffer_release(buffer);
}

TEST(values_are_converted_across_chunks)
{
    const size_t count = (1 << 20) + 3;
    double *given = calloc(count, sizeof *given), *back = calloc(count, sizeof *back);
    struct buffer *buffer;

    assert_true(given && back);
    for (size_t k = 0; k < count; k++)
        given[k] = (double)k;
    assert_done(buffer_create(device, count * 2 * sizeof(float), &buffer));
    assert_done(buffer_write_values(buffer, CLSPAI_COMPLEX_FLOAT, count, CLSPAI_DOUBLE, given));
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

    assert_done(buffer_create(device, 64, &own));
    assert_done(device_adopt(&test_log, device->queue, &same));
    assert_done(device_open(&test_log, NULL, &other));
    assert_fails(&test_log, buffer_adopt(same, own->memory, 1000, KERNELS_READ, "x", &adopted), CLSPAI_ERROR_ARGUMENT,
                 "x holds 64");
    assert_fails(&test_log, buffer_adopt(other, own->memory, 64, KERNELS_READ, "x", &adopted), CLSPAI_ERROR_ARGUMENT,
                 "context");
    assert_fails(&test_log, buffer_adopt(same, NULL, 64, KERNELS_READ, "x", &adopted), CLSPAI_ERROR_ARGUMENT,
                 "x is not a buffer");
    assert_done(buffer_adopt(same, own->memory, 64, KERNELS_READ, "x", &adopted));
    buffer_release(adopted);
    assert_null(same->idle);
    device_close(other);
    device_close(same);
    assert_done(buffer_zero(own, 0, 64));
    buffer_release(own);
}

TEST(a_callers_buffer_must_allow_what_the_kernels_do_with_it)
{
    for (enum use use = KERNELS_READ; use <= KERNELS_WRITE; use++) {
        cl_mem_flags flags = use == KERNELS_READ ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
        cl_mem memory = clCreateBuffer(device->context, flags, 64, NULL, NULL);
        struct buffer *adopted;

        assert_fails(&test_log, buffer_adopt(device, memory, 64, !use, "x", &adopted), CLSPAI_ERROR_ARGUMENT, "-only");
        assert_done(buffer_adopt(device, memory, 64, use, "x", &adopted));
        buffer_release(adopted);
        clReleaseMemObject(memory);
    }
}

/* Programs */

TEST(every_kernel_source_expands_with_no_include_left)
{
    char *text;

    for (const struct source *source = kernel_sources; source->name; source++) {
        assert_done(source_expand(&test_log, source->name, &text));
        assert_null(strstr(text, "\n#include"));
        free(text);
    }
    assert_fails(&test_log, source_expand(&test_log, "absent.cl", &text), CLSPAI_ERROR_COMPILE, "absent.cl");
}

TEST(a_kernel_that_fails_to_build_gives_its_log_and_leaves_the_device_usable)
{
    const struct program *programs = device->programs;
    struct program *program;

    assert_fails(&test_log, program_find(device, "scan.cl", CLSPAI_FLOAT, &program, "-DITEMS=no_such_constant"),
                 CLSPAI_ERROR_COMPILE, "update the driver");
    assert_non_null(strstr(strstr(test_log.message, "Build log"), "no_such_constant"));
    assert_ptr_equal(device->programs, programs);
    assert_done(selftest(device));
}

/* The cache */

static int cache_enter(void **state)
{
    return folder_enter(state) || setenv("CLSPAI_CACHE_DIR", "cache/below", 1);
}

static int cache_leave(void **state)
{
    return setenv("CLSPAI_CACHE_DIR", "", 1) || folder_leave(state);
}

#define cache_test(name) cmocka_unit_test_setup_teardown(name, cache_enter, cache_leave)

/* With no program in memory, and in single precision alone. */
static void selftest_afresh(void)
{
    bool has_fp64 = device->info.has_fp64;

    programs_destroy(device);
    device->info.has_fp64 = false;
    assert_done(selftest(device));
    device->info.has_fp64 = has_fp64;
}

/* The cache must hold one file. Every store makes a new one, with an inode of its own. */
static ino_t only_entry(char path[256])
{
    struct stat status;
    glob_t found;

    assert_int_equal(glob("cache/below/*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, 256, "%s", found.gl_pathv[0]);
    globfree(&found);
    assert_int_equal(stat(path, &status), 0);
    return status.st_ino;
}

TEST(a_cached_program_is_loaded_and_a_damaged_one_is_built_again)
{
    char path[256];
    ino_t stored;

    selftest_afresh();
    stored = only_entry(path);
    selftest_afresh();
    assert_int_equal(only_entry(path), stored);
    for (int damage = 0; damage < 5; damage++) {
        size_t size;
        char *bytes = file_get(path, &size);
        const size_t flipped[] = {0, 15, size / 2, size, size}, kept[] = {size, size, size, size - 1, 0};

        bytes[flipped[damage]] ^= 0x40;
        file_put(path, bytes, kept[damage]);
        free(bytes);
        selftest_afresh();
        assert_int_not_equal(only_entry(path), stored);
        stored = only_entry(path);
    }
}

/* Permissions do not bind root, so a file stands where a folder must be, and then a folder where the entry must. */
TEST(a_cache_that_cannot_be_written_only_costs_time)
{
    char path[256];

    file_put("cache", "mine", 4);
    selftest_afresh();
    assert_int_equal(folder_count(), 1);
    assert_int_equal(remove("cache"), 0);
    selftest_afresh();
    only_entry(path);
    assert_int_equal(remove(path) || mkdir(path, 0500) || chmod("cache/below", 0500), 0);
    selftest_afresh();
    only_entry(path);
    assert_int_equal(chmod("cache/below", 0700), 0);
}

TEST(processes_that_share_a_cache_leave_one_whole_entry)
{
    char *arguments[] = {this_program, "selftest", NULL}, path[256];
    pid_t children[4];
    ino_t stored;
    int status;

    for (int k = 0; k < COUNT(children); k++)
        assert_int_equal(posix_spawn(&children[k], this_program, NULL, NULL, arguments, environ), 0);
    for (int k = 0; k < COUNT(children); k++) {
        assert_int_equal(waitpid(children[k], &status, 0), children[k]);
        assert_int_equal(status, 0);
    }
    stored = only_entry(path);
    selftest_afresh();
    assert_int_equal(only_entry(path), stored);
}

static struct cache_entry located(struct device_info info, const char *source, const char *options)
{
    struct cache_entry entry;

    cache_locate(&(struct device){.info = info}, source, options, &entry);
    return entry;
}

TEST(the_key_depends_on_source_options_device_and_driver)
{
    const struct device_info info = {.name = "card", .driver = "1"};
    const uint64_t keys[] = {
        located(info, "ab", "c").key,
        located(info, "a", "bc").key,
        located(info, "ab", "d").key,
        located((struct device_info){.name = "cart", .driver = "1"}, "ab", "c").key,
        located((struct device_info){.name = "card", .driver = "2"}, "ab", "c").key,
    };

    assert_int_equal(located(info, "ab", "c").key, keys[0]);
    for (int k = 1; k < COUNT(keys); k++)
        assert_int_not_equal(keys[k], keys[0]);
}

static void assert_folder(bool is_pocl, const char *folder)
{
    struct cache_entry entry = located((struct device_info){.is_pocl = is_pocl}, "", "");
    char *slash = strrchr(entry.path, '/');

    if (slash)
        *slash = '\0';
    assert_string_equal(entry.path, folder);
}

TEST(the_folder_follows_the_environment_and_pocl_gets_one_only_by_name)
{
    assert_folder(true, "cache/below");
    WITH_VARIABLE("CLSPAI_CACHE_DIR", "", assert_folder(false, ""));
    unsetenv("CLSPAI_CACHE_DIR");
    assert_folder(true, "");
    WITH_VARIABLE("XDG_CACHE_HOME", "x", assert_folder(false, "x/clspai"));
    setenv("XDG_CACHE_HOME", "", 1);
    WITH_VARIABLE("HOME", "h", assert_folder(false, "h/.cache/clspai"));
    WITH_VARIABLE("HOME", "", assert_folder(false, ""));
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_the_best_gpu_and_else_a_cpu_with_a_notice),
        cmocka_unit_test(a_choice_is_an_index_a_type_or_part_of_a_name_and_comes_before_the_environment),
        cmocka_unit_test(a_choice_that_matches_nothing_is_named),
        cmocka_unit_test(a_gpu_that_cannot_be_used_ranks_below_a_cpu),
        cmocka_unit_test(the_environment_sets_the_tuning_and_the_work_groups_and_a_wrong_value_is_refused),
        cmocka_unit_test(the_selftest_passes_and_can_fail),
        cmocka_unit_test(a_released_buffer_serves_the_next_of_about_its_size),
        cmocka_unit_test(idle_buffers_make_room_before_memory_is_said_to_have_run_out),
        cmocka_unit_test(an_offered_buffer_makes_room_unless_its_owner_has_taken_it_back),
        cmocka_unit_test(writing_clearing_and_copying_keep_to_their_ranges),
        cmocka_unit_test(values_are_converted_across_chunks),
        cmocka_unit_test(a_callers_buffer_must_be_large_enough_and_of_the_same_context),
        cmocka_unit_test(a_callers_buffer_must_allow_what_the_kernels_do_with_it),
        cmocka_unit_test(every_kernel_source_expands_with_no_include_left),
        cmocka_unit_test(a_kernel_that_fails_to_build_gives_its_log_and_leaves_the_device_usable),
        cache_test(a_cached_program_is_loaded_and_a_damaged_one_is_built_again),
        cache_test(a_cache_that_cannot_be_written_only_costs_time),
        cache_test(processes_that_share_a_cache_leave_one_whole_entry),
        cmocka_unit_test(the_key_depends_on_source_options_device_and_driver),
        cache_test(the_folder_follows_the_environment_and_pocl_gets_one_only_by_name),
    };
    int failures = 0;

    if (!(this_program = realpath(arguments[0], NULL)) || device_open(&test_log, NULL, &device) != CLSPAI_OK) {
        print_error("cannot start: %s\n", test_log.message);
        return 1;
    }
    /* With an argument, this is one of the processes that share a cache. */
    if (count > 1)
        selftest_afresh();
    else
        failures = cmocka_run_group_tests(tests, NULL, NULL);
    device_close(device);
    free(this_program);
    return failures;
}
