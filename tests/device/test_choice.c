/* Choosing and opening a device. */
#include "support/device.h"
#include "support/environment.h"

#include <stdio.h>

static char notice[4096];

static void keep_notice(void *data, const char *text)
{
    (void)data;
    snprintf(notice, sizeof notice, "%s", text);
}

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
    test_log.notice = keep_notice;
    assert_done(device_choose(&test_log, machine, count, choice, 0, &index));
    return index;
}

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

TEST(equal_devices_are_dealt_out_in_turn)
{
    const struct device_info node[] = {machine[0], machine[3], machine[2], machine[3], machine[3]};
    const int turns[] = {0, 1, 2, 3, INT32_MAX}, dealt[] = {1, 3, 4, 1, 3};
    int index;

    for (int k = 0; k < COUNT(turns); k++) {
        assert_done(device_choose(&test_log, node, COUNT(node), "gpu", turns[k], &index));
        assert_int_equal(index, dealt[k]);
    }
}

TEST(a_gpu_that_cannot_be_used_ranks_below_a_cpu)
{
    struct device_info pair[] = {machine[3], machine[0]};
    int index;

    pair[0].obstacle = "is too old";
    assert_done(device_choose(&test_log, pair, COUNT(pair), "r", 0, &index));
    assert_int_equal(index, 1);
}

TEST(a_choice_that_matches_nothing_is_named)
{
    int index;

    assert_fails(&test_log, device_choose(&test_log, machine, 5, "5", 0, &index), CLSPAI_ERROR_NO_DEVICE,
                 "matches '5'");
    assert_fails(&test_log, device_choose(&test_log, machine, 1, "gpu", 0, &index), CLSPAI_ERROR_NO_DEVICE, "'gpu'");
    assert_fails(&test_log, device_choose(&test_log, machine, 0, "gpu", 0, &index), CLSPAI_ERROR_NO_DEVICE, "PoCL");
}

TEST(the_environment_sets_the_tuning_and_the_work_groups_and_a_wrong_value_is_refused)
{
    struct device *other = NULL;

    WITH_VARIABLE("CLSPAI_TUNING", "fast",
                  assert_fails(&test_log, device_open(&test_log, NULL, &other), CLSPAI_ERROR_ARGUMENT, "cpu or gpu"));
    WITH_VARIABLE("CLSPAI_GROUP", "0",
                  assert_fails(&test_log, device_open(&test_log, NULL, &other), CLSPAI_ERROR_ARGUMENT, "CLSPAI_GROUP"));
    assert_null(other);
    WITH_VARIABLE("CLSPAI_TUNING", test_device->serial ? "gpu" : "cpu",
                  assert_done(device_open(&test_log, NULL, &other)));
    assert_int_not_equal(other->serial, test_device->serial);
    device_close(other);
    WITH_VARIABLE("CLSPAI_GROUP", "48", assert_done(device_open(&test_log, NULL, &other)));
    assert_in_range(other->group, 1, 48);
    device_close(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_the_best_gpu_and_else_a_cpu_with_a_notice),
        cmocka_unit_test(a_choice_is_an_index_a_type_or_part_of_a_name_and_comes_before_the_environment),
        cmocka_unit_test(equal_devices_are_dealt_out_in_turn),
        cmocka_unit_test(a_gpu_that_cannot_be_used_ranks_below_a_cpu),
        cmocka_unit_test(a_choice_that_matches_nothing_is_named),
        cmocka_unit_test(the_environment_sets_the_tuning_and_the_work_groups_and_a_wrong_value_is_refused),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
