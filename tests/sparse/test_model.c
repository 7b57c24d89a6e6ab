#include "sparse/model.h"
#include "sparse/properties.h"
#include "support/folder.h"
#include "support/test.h"

#include <stdlib.h>

static struct log messages;

/* FNV-1a over the columns and the values' bits. */
static uint64_t fingerprint(const struct csr *a)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (int32_t p = 0; p < csr_entries(a); p++) {
        union {
            double value;
            uint64_t bits;
        } entry = {a->value[p]};

        hash = (hash ^ (uint64_t)a->column[p]) * 0x100000001b3;
        hash = (hash ^ entry.bits) * 0x100000001b3;
    }
    return hash;
}

/* The figures come from the generator that the other libraries' benchmarks use. */
TEST(model_problems_have_the_defined_bits)
{
    static const struct {
        const char *name;
        int entries;
        double frobenius;
        uint64_t fingerprint;
    } cases[] = {
        {"gen:grid7:8:0.3", 3200, 147.823457648, 0x9c1065983c9c3735},
        {"gen:grid27:8:0.3", 10648, 600.111597172, 0x68a1de5bc2b4b253},
        {"gen:ragged:8:0.3", 8732, 458.093129289, 0x66e524002b36ad75},
        {"gen:block81:8:0.3", 95832, 3155.44546263, 0xe050a495761f913c},
    };

    for (int k = 0; k < COUNT(cases); k++) {
        struct csr a;

        assert_ok(&messages, model_create(&messages, cases[k].name, &a));
        assert_int_equal(csr_entries(&a), cases[k].entries);
        assert_near(csr_frobenius(&a), cases[k].frobenius, 1e-8);
        assert_int_equal(fingerprint(&a), cases[k].fingerprint);
        assert_false(csr_is_symmetric(&a, false));
        csr_free(&a);
    }
}

TEST(without_skew_a_model_is_symmetric_on_any_number_of_threads)
{
    struct csr alone, shared;

    setenv("CLSPAI_THREADS", "1", 1);
    assert_ok(&messages, model_create(&messages, "gen:ragged:24", &alone));
    setenv("CLSPAI_THREADS", "5", 1);
    assert_ok(&messages, model_create(&messages, "gen:ragged:24:0", &shared));
    assert_same_csr(&alone, &shared);
    assert_true(csr_is_symmetric(&shared, false));
    csr_free(&alone);
    csr_free(&shared);
}

TEST(a_malformed_name_is_a_wrong_argument)
{
    static const char *const cases[][2] = {
        {"gen:", "KIND in"},         {"gen:grid:4", "KIND in"},      {"gen:grid77:4", "KIND in"},
        {"gen:grid7", "N in"},       {"gen:grid7:", "N in"},         {"gen:grid7:0", "N in"},
        {"gen:grid7:-3", "N in"},    {"gen:grid7:2.5", "N in"},      {"gen:grid7:4x", "N in"},
        {"gen:grid7:4:", "SKEW in"}, {"gen:grid7:4:nan", "SKEW in"}, {"gen:grid7:4:0.3:1", "SKEW in"}};
    struct csr a;

    for (int k = 0; k < COUNT(cases); k++)
        assert_fails(&messages, model_create(&messages, cases[k][0], &a), CLSPAI_ERROR_ARGUMENT, cases[k][1]);
}

TEST(the_first_size_past_the_limit_is_refused_by_its_name_alone)
{
    static const char *const names[] = {"gen:grid7:675", "gen:grid27:431", "gen:ragged:438", "gen:block81:208",
                                        "gen:grid7:99999999999999999999999"};
    struct csr a;

    for (int k = 0; k < COUNT(names); k++)
        assert_fails(&messages, model_create(&messages, names[k], &a), CLSPAI_ERROR_INPUT, "choose a smaller N");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(model_problems_have_the_defined_bits),
        cmocka_unit_test(without_skew_a_model_is_symmetric_on_any_number_of_threads),
        cmocka_unit_test(a_malformed_name_is_a_wrong_argument),
        cmocka_unit_test(the_first_size_past_the_limit_is_refused_by_its_name_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
