#include "base/clock.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/report.h"
#include "base/scalar.h"
#include "support/test.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static struct log test_log;

TEST(a_message_may_quote_the_one_before_and_a_long_one_is_cut)
{
    log_failure(&test_log, "inner %d", 1);
    assert_fails(&test_log, failure(&test_log, CLSPAI_ERROR_FILE, "outer: %s", test_log.message), CLSPAI_ERROR_FILE,
                 "outer: inner 1");
    log_failure(&test_log, "%9000d", 1);
    assert_in_range(strlen(test_log.message), 1, sizeof test_log.message - 1);
}

static void keep_notice(void *data, const char *text)
{
    snprintf(data, 32, "%s", text);
}

TEST(a_notice_goes_to_the_handler_and_leaves_the_message)
{
    char notice[32] = "";
    struct log log = {.message = "kept", .notice_data = notice};

    log_notice(&log, "dropped");
    assert_string_equal(notice, "");
    log.notice = keep_notice;
    log_notice(&log, "%d rows", 3);
    assert_string_equal(notice, "3 rows");
    assert_string_equal(log.message, "kept");
}

TEST(allocation_zeroes_takes_a_count_of_0_and_refuses_a_size_that_overflows)
{
    double *values, *kept;

    assert_fails(&test_log, allocate(&test_log, &values, SIZE_MAX / 8 + 2), CLSPAI_ERROR_MEMORY, "out of host memory");
    assert_fails(&test_log, allocate(&test_log, &values, -1), CLSPAI_ERROR_MEMORY, "out of host memory");
    assert_done(allocate(&test_log, &values, 0));
    free(values);
    assert_done(allocate(&test_log, &values, 2));
    values[0] = 7;
    assert_done(reallocate(&test_log, &values, 2 << 20));
    kept = values;
    assert_fails(&test_log, reallocate(&test_log, &values, SIZE_MAX / 8 + 2), CLSPAI_ERROR_MEMORY,
                 "out of host memory");
    assert_ptr_equal(values, kept);
    assert_true(values[0] == 7 && values[1] == 0);
    free(values);
}

TEST(a_report_keeps_its_order_and_sets_a_name_again_in_place)
{
    clspai_report *filling, *report;

    assert_done(report_create(&test_log, &filling));
    report_text(filling, "first", "list.%d.name", 0);
    report_text(filling, "replaced", "count");
    report_boolean(filling, true, "passed");
    report_real(filling, 0.25, "seconds.%s", "setup");
    report_integer(filling, (int64_t)1 << 40, "count");
    assert_done(report_publish(&test_log, &filling, &report));
    assert_null(filling);

    assert_int_equal(clspai_report_count(report), 4);
    assert_string_equal(clspai_report_name(report, 1), "count");
    assert_int_equal(clspai_report_kind(report, 1), CLSPAI_INTEGER);
    assert_int_equal(clspai_report_kind(report, 2), CLSPAI_BOOLEAN);
    assert_true(clspai_report_number(report, "count") == 0x1p40);
    assert_true(clspai_report_number(report, "seconds.setup") == 0.25);
    assert_string_equal(clspai_report_text(report, "list.0.name"), "first");
    assert_null(clspai_report_text(report, "count"));
    assert_true(isnan(clspai_report_number(report, "list.0.name")) && isnan(clspai_report_number(report, "absent")));
    assert_true(!clspai_report_name(report, 4) && !clspai_report_name(report, -1) && !clspai_report_name(NULL, 0));
    clspai_report_destroy(report);
}

TEST(conversion_between_any_two_scalar_types_keeps_what_both_can_hold)
{
    const double given[] = {1.5, -2, 0.25, 8};

    for (int from = CLSPAI_DOUBLE; from <= CLSPAI_COMPLEX_FLOAT; from++)
        for (int to = CLSPAI_DOUBLE; to <= CLSPAI_COMPLEX_FLOAT; to++) {
            void *source = malloc(2 * scalar_size(from)), *target = malloc(2 * scalar_size(to));
            double back[4];

            scalar_convert(2, CLSPAI_COMPLEX_DOUBLE, given, from, source);
            scalar_convert(2, from, source, to, target);
            scalar_convert(2, to, target, CLSPAI_COMPLEX_DOUBLE, back);
            for (int k = 0; k < 4; k++)
                assert_true(back[k] ==
                            (k % 2 == 0 || (scalar_is_complex(from) && scalar_is_complex(to)) ? given[k] : 0));
            free(target);
            free(source);
        }
}

TEST(the_median_of_an_even_count_is_the_mean_of_the_middle_two)
{
    assert_true(clock_median((double[]){5}, 1) == 5);
    assert_true(clock_median((double[]){9, 1, 2}, 3) == 2);
    assert_true(clock_median((double[]){9, 1, 4, 2}, 4) == 3);
}

TEST(the_environment_sets_the_threads_within_bounds)
{
    setenv("CLSPAI_THREADS", "1000", 1);
    assert_int_equal(parallel_threads(), 64);
    setenv("CLSPAI_THREADS", "many", 1);
    assert_in_range(parallel_threads(), 1, 64);
    setenv("CLSPAI_THREADS", "5", 1);
    assert_int_equal(parallel_threads(), 5);
}

enum { ITEMS = 1000 };

struct visits {
    atomic_int count[ITEMS];
    pthread_t ran_first;
};

static void visit_task(void *data, int k)
{
    struct visits *visits = data;

    visits->count[k]++;
    if (k == 0)
        visits->ran_first = pthread_self();
}

/* Items 311, 622 and 933 are at fault. */
static int64_t visit_range(void *data, int64_t first, int64_t last)
{
    int64_t fault = -1;

    for (int64_t k = last - 1; k >= first; k--) {
        visit_task(data, (int)k);
        fault = k > 0 && k % 311 == 0 ? k : fault;
    }
    return fault;
}

TEST(each_task_runs_once_and_the_first_on_the_calling_thread)
{
    struct visits visits = {0};

    setenv("CLSPAI_THREADS", "5", 1);
    parallel_tasks(0, visit_task, &visits);
    parallel_tasks(ITEMS, visit_task, &visits);
    for (int k = 0; k < ITEMS; k++)
        assert_int_equal(visits.count[k], 1);
    assert_true(pthread_equal(visits.ran_first, pthread_self()));
}

TEST(ranges_cover_every_item_once_and_give_the_lowest_fault)
{
    struct visits visits = {0};

    setenv("CLSPAI_THREADS", "5", 1);
    assert_int_equal(parallel_ranges(0, 7, visit_range, &visits), -1);
    assert_int_equal(parallel_ranges(311, 7, visit_range, &visits), -1);
    assert_int_equal(parallel_ranges(ITEMS, 7, visit_range, &visits), 311);
    for (int k = 0; k < ITEMS; k++)
        assert_int_equal(visits.count[k], 1 + (k < 311));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_may_quote_the_one_before_and_a_long_one_is_cut),
        cmocka_unit_test(a_notice_goes_to_the_handler_and_leaves_the_message),
        cmocka_unit_test(allocation_zeroes_takes_a_count_of_0_and_refuses_a_size_that_overflows),
        cmocka_unit_test(a_report_keeps_its_order_and_sets_a_name_again_in_place),
        cmocka_unit_test(conversion_between_any_two_scalar_types_keeps_what_both_can_hold),
        cmocka_unit_test(the_median_of_an_even_count_is_the_mean_of_the_middle_two),
        cmocka_unit_test(the_environment_sets_the_threads_within_bounds),
        cmocka_unit_test(each_task_runs_once_and_the_first_on_the_calling_thread),
        cmocka_unit_test(ranges_cover_every_item_once_and_give_the_lowest_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
