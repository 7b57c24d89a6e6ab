/* Building programs, and the cache of compiled kernels. */
#include "base/report.h"
#include "device/cache.h"
#include "device/program.h"
#include "support/device.h"
#include "support/environment.h"
#include "support/folder.h"

#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static char *this_program;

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
    assert_done(selftest(test_device));
    test_device->info.is_little_endian ^= true;
    assert_fails(&test_log, selftest(test_device), CLSPAI_ERROR_DEVICE, "self-test of byte_order");
    test_device->info.is_little_endian ^= true;
}

TEST(a_kernel_that_fails_to_build_gives_its_log_and_leaves_the_device_usable)
{
    struct program *program;

    assert_fails(&test_log,
                 program_find(test_device, "linalg/scan.cl", CLSPAI_FLOAT, &program, "-DITEMS=no_such_constant"),
                 CLSPAI_ERROR_COMPILE, "update the driver");
    assert_non_null(strstr(strstr(test_log.message, "Build log"), "no_such_constant"));
    assert_done(selftest(test_device));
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
    bool has_fp64 = test_device->info.has_fp64;

    programs_destroy(test_device);
    test_device->info.has_fp64 = false;
    assert_done(selftest(test_device));
    test_device->info.has_fp64 = has_fp64;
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
        cmocka_unit_test(the_selftest_passes_and_can_fail),
        cmocka_unit_test(a_kernel_that_fails_to_build_gives_its_log_and_leaves_the_device_usable),
        cache_test(a_cached_program_is_loaded_and_a_damaged_one_is_built_again),
        cache_test(a_cache_that_cannot_be_written_only_costs_time),
        cache_test(processes_that_share_a_cache_leave_one_whole_entry),
        cmocka_unit_test(the_key_depends_on_source_options_device_and_driver),
        cache_test(the_folder_follows_the_environment_and_pocl_gets_one_only_by_name),
    };
    int failures = 0;

    if (!(this_program = realpath(arguments[0], NULL)) || device_open(&test_log, NULL, &test_device) != CLSPAI_OK) {
        print_error("cannot start: %s\n", test_log.message);
        return 1;
    }
    /* With an argument, this is one of the processes that share a cache. */
    if (count > 1)
        selftest_afresh();
    else
        failures = cmocka_run_group_tests(tests, NULL, NULL);
    device_close(test_device);
    free(this_program);
    return failures;
}
