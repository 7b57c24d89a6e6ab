/* Ranges of M from pieces of A, through the public calls. */
#include "api/handles.h"
#include "reference/cases.h"

static clspai_context *context;

#define assert_works(call) assert_ok(&context->log, call)
#define assert_refuses(call, status, words) assert_fails(&context->log, call, status, words)

enum { N = RANDOM_SIZE };

/* Where a small matrix is put in a larger one, whose indices pass 32 bits. */
static const int64_t FAR = 5000000000;

static int set_up(void **state)
{
    (void)state;
    return clspai_context_create(&context);
}

static int tear_down(void **state)
{
    (void)state;
    clspai_context_destroy(context);
    return 0;
}

struct cut {
    int first, last, levels;
    int64_t offset;
    int without; /* 1 + a row that is left out, or 0 */
};

/* The rows within so many steps of the range, last row first. */
static clspai_piece *piece_of(const struct csr *a, struct cut cut)
{
    int64_t indices[N], starts[N + 1] = {0}, columns[N * N], count = 0;
    double values[2 * N * N];
    int level[N];
    clspai_piece *piece;

    for (int i = 0; i < a->rows; i++)
        level[i] = i >= cut.first && i < cut.last ? 0 : N;
    for (int step = 0; step < cut.levels; step++)
        for (int i = 0; i < a->rows; i++)
            for (int32_t p = a->start[i]; level[i] == step && p < a->start[i + 1]; p++)
                level[a->column[p]] = MIN(level[a->column[p]], step + 1);
    for (int i = a->rows - 1; i >= 0; i--) {
        int64_t q = starts[count];

        if (level[i] > cut.levels || i + 1 == cut.without)
            continue;
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++, q++) {
            columns[q] = cut.offset + a->column[p];
            memcpy(values + q * csr_parts(a), a->value + p * csr_parts(a), csr_parts(a) * sizeof *values);
        }
        indices[count++] = cut.offset + i;
        starts[count] = q;
    }
    assert_works(clspai_piece_create(context, cut.offset + a->rows, cut.offset + cut.first, cut.offset + cut.last,
                                     count, CLSPAI_INT64, indices, starts, columns,
                                     a->is_complex ? CLSPAI_COMPLEX_DOUBLE : CLSPAI_DOUBLE, values, &piece));
    return piece;
}

static clspai_status try_range(const struct csr *a, struct cut cut, struct options options, clspai_range **out)
{
    clspai_piece *piece = piece_of(a, cut);
    clspai_status status = clspai_range_create(context, piece, &(clspai_options){.values = options}, out);

    clspai_piece_destroy(piece);
    return status;
}

static void assert_is_range_of(const clspai_range *range, const struct csr *m, struct cut cut)
{
    int64_t starts[N + 1], columns[N * N];
    double complex values[N * N];
    int32_t begin = m->start[cut.first];

    assert_int_equal(clspai_range_entries(range), m->start[cut.last] - begin);
    assert_works(clspai_range_export(range, CLSPAI_INT64, starts, columns, CLSPAI_COMPLEX_DOUBLE, values));
    for (int i = cut.first; i <= cut.last; i++)
        assert_int_equal(starts[i - cut.first], m->start[i] - begin);
    for (int32_t p = begin; p < m->start[cut.last]; p++) {
        assert_int_equal(columns[p - begin], cut.offset + m->column[p]);
        assert_near(cabs(values[p - begin] - csr_value(m, p)), 0, 1e-10);
    }
}

static void transpose(struct csr *a)
{
    struct csr transposed;

    assert_done(csr_transpose(&test_log, a, &transposed));
    csr_free(a);
    *a = transposed;
}

static int planned_levels(const char *flags)
{
    clspai_report *plan;
    int levels;

    assert_works(clspai_range_plan(context, &(clspai_options){.values = options_from(flags)}, 0, &plan));
    levels = (int)clspai_report_number(plan, "levels");
    clspai_report_destroy(plan);
    return levels;
}

TEST(a_range_from_the_planned_piece_is_that_of_the_reference)
{
    static const char *const flags[] = {"--method spai", "--method spai --side right --power 2 --max-entries 4",
                                        "--method isai --power 2 --threshold 0.1",
                                        "--method fsai --scale diag --power 2"};
    static const int bounds[] = {0, 3, 3, 20, N - 1, N};

    for (int k = 0; k < COUNT(flags); k++) {
        struct options options = options_from(flags[k]);
        struct csr a = random_matrix(k, k == 2, options.method == METHOD_FSAI), m = built(&a, flags[k]);

        if (options.side == SIDE_RIGHT) {
            transpose(&a);
            transpose(&m);
        }
        for (int part = 0; part + 1 < COUNT(bounds); part++) {
            struct cut cut = {bounds[part], bounds[part + 1], planned_levels(flags[k]), .offset = FAR};
            clspai_range *range;

            assert_works(try_range(&a, cut, options, &range));
            assert_is_range_of(range, &m, cut);
            clspai_range_destroy(range);
        }
        csr_free(&a);
        csr_free(&m);
    }
}

TEST(a_refresh_takes_new_values_and_refuses_another_piece)
{
    struct csr a = random_matrix(5, false, true), m = built(&a, "--method fsai");
    struct cut cut = {10, 14, 1, .offset = FAR}, other = {10, 14, 1, .offset = 0};
    clspai_piece *same, *moved = piece_of(&a, other);
    clspai_report *report;
    clspai_range *range;

    assert_works(try_range(&a, cut, options_from("--method fsai"), &range));
    scale_values(&a, -4);
    scale_values(&m, 0.5);
    same = piece_of(&a, cut);
    assert_works(clspai_range_refresh(range, same));
    assert_refuses(clspai_range_refresh(range, moved), CLSPAI_ERROR_UNSUITABLE, "build a new M");
    assert_is_range_of(range, &m, cut);
    assert_works(clspai_range_describe(range, &report));
    assert_near(clspai_report_number(report, "rows"), 4, 0);
    assert_near(clspai_report_number(report, "negative_definite"), 1, 0);
    assert_refuses(clspai_range_export(range, CLSPAI_INT32, NULL, (int32_t[N * N]){0}, CLSPAI_DOUBLE, NULL),
                   CLSPAI_ERROR_ARGUMENT, "64-bit");
    clspai_report_destroy(report);
    clspai_range_destroy(range);
    clspai_piece_destroy(same);
    clspai_piece_destroy(moved);
    csr_free(&a);
    csr_free(&m);
}

TEST(a_piece_that_cannot_give_the_range_is_refused_in_the_rows_of_a)
{
    struct csr a = SPARSE(4, 2, 1, 0, 0, 1, 2, 1, 0, 0, 1, 2, 1, 0, 0, 1, -2), corner = SPARSE(4, 0, 0, 0, 1, [15] = 1);
    struct options patterned = options_from("--method spai");
    clspai_range *range;

    assert_refuses(try_range(&a, (struct cut){0, 1, 1, .offset = FAR}, options_from("--power 2"), &range),
                   CLSPAI_ERROR_INPUT, "lacks the row of index 5000000002");
    assert_refuses(try_range(&a, (struct cut){1, 2, 1, .without = 1}, options_from("--method fsai"), &range),
                   CLSPAI_ERROR_INPUT, "lacks the row of index 0");
    assert_works(try_range(&a, (struct cut){1, 2, 1, .without = 3}, options_from("--method fsai"), &range));
    clspai_range_destroy(range);
    OPTIONS_GIVE(&patterned, OPTION_PATTERN, pattern, &corner);
    assert_refuses(try_range(&a, (struct cut){0, 1, .levels = 2}, patterned, &range), CLSPAI_ERROR_INPUT, "index 3");
    assert_refuses(try_range(&a, (struct cut){0, 1, .levels = 3}, options_from("--scale diag"), &range),
                   CLSPAI_ERROR_UNSUITABLE, "needs the whole matrix");
    assert_refuses(try_range(&a, (struct cut){0, 1, .levels = 3}, (struct options){.method = METHOD_AUTO}, &range),
                   CLSPAI_ERROR_ARGUMENT, "clspai_range_plan");
    assert_refuses(try_range(&a, (struct cut){3, 4, 1, .offset = FAR}, options_from("--method fsai"), &range),
                   CLSPAI_ERROR_UNSUITABLE, "row 5000000004");
    csr_free(&a);
    csr_free(&corner);
}

/* Two rows of a matrix of order 9, for the range [4, 5). */
static clspai_status try_piece(const int32_t indices[2], const int32_t starts[3], const int32_t columns[2])
{
    clspai_piece *piece = NULL;
    clspai_status status =
        clspai_piece_create(context, 9, 4, 5, 2, CLSPAI_INT32, indices, starts, columns, CLSPAI_FLOAT, NULL, &piece);

    clspai_piece_destroy(piece);
    return status;
}

TEST(malformed_pieces_are_refused)
{
    const int32_t good[] = {8, 4}, starts[] = {0, 1, 2};

    assert_works(try_piece(good, starts, good));
    assert_refuses(try_piece((int32_t[]){4, 4}, starts, good), CLSPAI_ERROR_INPUT, "row_indices[1] repeats");
    assert_refuses(try_piece((int32_t[]){3, 5}, starts, good), CLSPAI_ERROR_INPUT, "lacks the row of index 4");
    assert_refuses(try_piece((int32_t[]){4, -1}, starts, good), CLSPAI_ERROR_INPUT, "row_indices[1] is -1");
    assert_refuses(try_piece(good, starts, (int32_t[]){9, 0}), CLSPAI_ERROR_INPUT, "columns[0] is 9");
    assert_refuses(try_piece(good, (int32_t[]){0, 2, 1}, good), CLSPAI_ERROR_INPUT, "must not decrease");
    assert_refuses(try_piece(good, starts, NULL), CLSPAI_ERROR_ARGUMENT, "columns is NULL");
}

TEST(auto_plans_fsai_and_then_spai_with_and_without_matching)
{
    static const char *const expected[][2] = {{"fsai", "none"}, {"spai", "match"}, {"spai", "diag"}};

    for (int choice = 0; choice < COUNT(expected); choice++) {
        clspai_options options = {.values.method = METHOD_AUTO};
        clspai_report *plan;

        assert_refuses(clspai_range_plan(context, &options, COUNT(expected), &plan), CLSPAI_ERROR_ARGUMENT, "choice");
        assert_works(clspai_range_plan(context, &options, choice, &plan));
        assert_near(clspai_report_number(plan, "choices"), COUNT(expected), 0);
        assert_string_equal(clspai_report_text(plan, "scale"), expected[choice][1]);
        assert_string_equal(options_word(&options.values, OPTION_METHOD), expected[choice][0]);
        clspai_report_destroy(plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_from_the_planned_piece_is_that_of_the_reference),
        cmocka_unit_test(a_refresh_takes_new_values_and_refuses_another_piece),
        cmocka_unit_test(a_piece_that_cannot_give_the_range_is_refused_in_the_rows_of_a),
        cmocka_unit_test(malformed_pieces_are_refused),
        cmocka_unit_test(auto_plans_fsai_and_then_spai_with_and_without_matching),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
