/* Identities between the preconditioners of related matrices. */
#include "inverse/building.h"

static struct csr copy_of(const struct csr *a)
{
    struct csr copy;

    assert_done(csr_copy(&test_log, a, &copy));
    return copy;
}

/* The rows of `a` that rows [first, last) of `m` read; the others are empty. */
static struct csr piece_for(const struct csr *a, const struct csr *m, struct row_range range)
{
    struct csr piece = copy_of(a);
    int32_t entries = 0;

    for (int32_t j = 0; j < a->rows; j++) {
        bool needed = false;

        for (int32_t i = range.first; i < range.last; i++)
            needed = needed || csr_find(m, i, j) >= 0;
        for (int32_t p = a->start[j]; needed && p < a->start[j + 1]; p++) {
            piece.column[entries] = a->column[p];
            piece.value[entries++] = a->value[p];
        }
        piece.start[j + 1] = entries;
    }
    return piece;
}

TEST(a_range_of_rows_from_a_piece_of_a_is_that_range_of_m)
{
    const struct row_range ranges[] = {{0, 3}, {20, 24}, {RANDOM_SIZE - 1, RANDOM_SIZE}, {7, 7}};

    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++)
        for (int k = 0; k < 2 * COUNT(ranges); k++) {
            struct options options = options_of_method((enum method)method, CLSPAI_DOUBLE, k % 2 ? "--power 2" : "");
            struct options reach = options_from(k % 2 ? "--power 2" : "");
            struct row_range range = ranges[k / 2];
            struct csr a = random_matrix(9, false, method == METHOD_FSAI), whole = m_of(&a, options);
            struct csr pattern = m_of(&a, reach), piece = piece_for(&a, &pattern, range), m;
            struct inverse *part;

            assert_done(try_build(&piece, &options, &range, &part));
            m = downloaded(&part->m);
            assert_int_equal(part->base.rows.zero, 0);
            assert_int_equal(m.start[range.last] - m.start[range.first],
                             whole.start[range.last] - whole.start[range.first]);
            for (int32_t i = 0; i < m.rows; i++)
                for (int32_t p = m.start[i]; p < m.start[i + 1]; p++)
                    assert_near(m.value[p],
                                i >= range.first && i < range.last ? whole.value[csr_find(&whole, i, m.column[p])] : 0,
                                1e-12);
            inverse_destroy(part);
            csr_free(&m);
            csr_free(&piece);
            csr_free(&pattern);
            csr_free(&whole);
            csr_free(&a);
        }
}

enum { SEEDS = 6 };

TEST(a_larger_pattern_never_raises_the_residual_of_spai)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct csr a = random_matrix(seed, false, false);
        const char *side = sided_flags[seed % 2];
        struct options options = options_from(side);
        double before = INFINITY;

        for (int power = 0; power <= 4; power++) {
            OPTIONS_GIVE(&options, OPTION_POWER, power, power);
            struct csr m = m_of(&a, options);
            double residual = residual_of(&a, &m, side);

            assert_true(residual <= before + 1e-12);
            before = residual;
            csr_free(&m);
        }
        csr_free(&a);
    }
}

/* Multiplies entry (i, j) by factor[i]^by_row factor[j]^by_column. */
static void scale_lines(struct csr *a, const double *factor, int by_row, int by_column)
{
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            a->value[p] *= pow(factor[i], by_row) * pow(factor[a->column[p]], by_column);
}

TEST(left_spai_commutes_with_row_scaling_and_fsai_with_symmetric_scaling)
{
    for (uint64_t trial = 0, seed = 1; trial < SEEDS; trial++) {
        bool fsai = trial % 2;
        struct options options = options_from(fsai ? "--method fsai --power 2" : "--method spai --power 2");
        struct csr a = random_matrix(trial, false, fsai), m = m_of(&a, options), scaled;
        double factor[RANDOM_SIZE];

        for (int i = 0; i < RANDOM_SIZE; i++)
            factor[i] = pow(10, 100 * random_unit(&seed) - 50);
        scale_lines(&a, factor, 1, fsai);
        scaled = m_of(&a, options);
        scale_lines(&scaled, factor, 0, 1);
        assert_close_and_free(scaled, m, 1e-11);
        csr_free(&a);
    }
}

/* Frees `a`. Entry (i, j) moves to (place[i], place[j]). */
static struct csr permuted(struct csr a, const int *place)
{
    struct csr b = copy_of(&a);
    int row_at[RANDOM_SIZE], entries = 0;

    for (int i = 0; i < RANDOM_SIZE; i++)
        row_at[place[i]] = i;
    for (int i = 0; i < RANDOM_SIZE; i++) {
        for (int j = 0, p; j < RANDOM_SIZE; j++)
            if ((p = csr_find(&a, row_at[i], row_at[j])) >= 0) {
                b.column[entries] = j;
                b.value[entries++] = a.value[p];
            }
        b.start[i + 1] = entries;
    }
    csr_free(&a);
    return b;
}

TEST(spai_and_isai_commute_with_symmetric_permutation)
{
    for (uint64_t trial = 0, seed = 1; trial < SEEDS; trial++) {
        struct options options = options_from(sided_flags[trial % COUNT(sided_flags)]);
        struct csr a = random_matrix(trial, false, false), m = m_of(&a, options);
        int place[RANDOM_SIZE] = {0};

        for (int i = 0; i < RANDOM_SIZE; i++) {
            int other = random_below(&seed, i + 1);

            place[i] = place[other];
            place[other] = i;
        }
        a = permuted(a, place);
        assert_close_and_free(m_of(&a, options), permuted(m, place), 1e-11);
        csr_free(&a);
    }
}

TEST(left_on_the_transpose_is_the_transpose_of_right)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const char *const *flags = &sided_flags[seed % 2 * 2];
        struct csr a = random_matrix(seed, seed % 2, false), right = m_of(&a, options_from(flags[1])), b, expected;

        assert_done(csr_transpose(&test_log, &a, &b));
        assert_done(csr_transpose(&test_log, &right, &expected));
        assert_close_and_free(m_of(&b, options_from(flags[0])), expected, 0);
        csr_free(&b);
        csr_free(&right);
        csr_free(&a);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(a_range_of_rows_from_a_piece_of_a_is_that_range_of_m),
        device_test(a_larger_pattern_never_raises_the_residual_of_spai),
        device_test(left_spai_commutes_with_row_scaling_and_fsai_with_symmetric_scaling),
        device_test(spai_and_isai_commute_with_symmetric_permutation),
        device_test(left_on_the_transpose_is_the_transpose_of_right),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
