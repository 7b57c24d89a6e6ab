/* Files that span several blocks of text, and the limits on them. */
#include "io/text.h"
#include "reading.h"
#include "sparse/model.h"

/* `head`, then `size` bytes of `filler` repeated, then `tail`. */
static void put_padded(const char *head, const char *filler, size_t size, const char *tail)
{
    size_t before = strlen(head), period = strlen(filler);
    char *text = malloc(before + size + strlen(tail) + period + 1);

    assert_non_null(text);
    memcpy(text, head, before + 1);
    for (size_t k = 0; k < size; k += period)
        memcpy(text + before + k, filler, period + 1);
    memcpy(text + before + size, tail, strlen(tail) + 1);
    file_put("a.mtx", text, before + size + strlen(tail));
    free(text);
}

/* The lower triangle with its rows out of order, comments among them, and CRLF. Returns the number of lines. */
static int put_scattered(const struct csr *a, const char *tail)
{
    FILE *file = fopen("a.mtx", "w");
    int lines = 2;

    assert_non_null(file);
    fprintf(file, "%s%d %d %d\r\n", BANNER("coordinate real symmetric"), a->rows, a->cols,
            (csr_entries(a) + a->rows) / 2);
    for (int64_t k = 0; k < a->rows; k++) {
        int32_t i = (int32_t)(k * 7919 % a->rows);

        for (int32_t p = csr_find(a, i, i); p >= a->start[i]; p--, lines++)
            fprintf(file, "%d %d %+.16e\r\n", i + 1, a->column[p] + 1, a->value[p]);
        lines += i % 100 == 0 && fputs("% a comment\r\n", file) >= 0;
    }
    fputs(tail, file);
    assert_int_equal(fclose(file), 0);
    return lines;
}

TEST(the_matrix_and_the_first_fault_do_not_depend_on_the_threads)
{
    static const char *const threads[] = {"1", "3", "16"};
    struct csr a;
    char words[64];

    assert_ok(&messages, model_create(&messages, "gen:grid27:27", &a));
    put_scattered(&a, "");
    for (int k = 0; k < COUNT(threads); k++) {
        struct market market;

        setenv("CLSPAI_THREADS", threads[k], 1);
        assert_ok(&messages, market_read(&messages, "a.mtx", false, &market));
        assert_same_csr(&market.csr, &a);
        csr_free(&market.csr);
    }
    snprintf(words, sizeof words, "line %d: more entries", put_scattered(&a, "1 1 1\r\n1 1 x\r\n") + 1);
    for (int k = 0; k < COUNT(threads); k++) {
        setenv("CLSPAI_THREADS", threads[k], 1);
        assert_refused("a.mtx", words);
    }
    csr_free(&a);
}

TEST(a_crlf_that_straddles_two_blocks_is_one_line_end)
{
    for (size_t size = TEXT_BLOCK_SIZE; size < TEXT_BLOCK_SIZE + 4; size += 2) {
        char words[64];

        put_padded(size % 4 ? GENERAL "1 1 1\n" : GENERAL "1 1 1 \n", "\r\n", size, "x\r\n");
        snprintf(words, sizeof words, "line %zu: expected", size / 2 + 3);
        assert_refused("a.mtx", words);
    }
}

TEST(wide_characters_may_straddle_blocks)
{
    static const char clean[] = CLEAN;
    static const uint16_t comment[] = {'%', 0x20ac, 0xd83d, 0xde00, '\n'};
    FILE *file = fopen("a.mtx", "w");

    assert_non_null(file);
    fwrite(&(uint16_t){0xfeff}, 2, 1, file);
    for (size_t k = 0; clean[k]; k++) {
        fwrite(&(uint16_t){(uint16_t)clean[k]}, 2, 1, file);
        for (int line = 0; clean[k] == '\n' && line < TEXT_BLOCK_SIZE / 12; line++)
            fwrite(comment, sizeof comment, 1, file);
    }
    assert_int_equal(fclose(file), 0);
    assert_clean("a.mtx");
    file_put("a.mtx", (uint16_t[]){0xfeff, '%', 0xd83d, '\n'}, 8);
    assert_refused("a.mtx", "line 1: the file is damaged");
}

TEST(a_line_may_have_one_mebibyte_and_no_more)
{
    put_padded("%", "x", LONGEST_LINE - 1, "\r\n" CLEAN);
    assert_clean("a.mtx");
    put_padded(CLEAN "%", "x", LONGEST_LINE - 1, "\n");
    assert_clean("a.mtx");
    put_padded(GENERAL "%", "x", LONGEST_LINE, "\n1 1 0\n");
    assert_refused("a.mtx", "line 2: the line is longer than the limit");
    put_padded(GENERAL "1 1 1\n1 1 0.", "0", LONGEST_LINE, "\n");
    assert_refused("a.mtx", "line 3: the line is longer than the limit");
    put_padded(CLEAN, " ", 3 * (size_t)TEXT_BLOCK_SIZE, "");
    assert_refused("a.mtx", "line 6: the line is longer than the limit");
}

TEST(sixty_four_mebibytes_may_pass_with_no_entry_and_no_more)
{
    static const char comment[] = "% thirty-two bytes of a comment\n";

    put_padded(GENERAL "2 3 3\n1 1 1.5\n", comment, LONGEST_GAP, "1 3 -200\n2 2 0.125\n");
    assert_clean("a.mtx");
    put_padded(GENERAL "2 3 3\n1 1 1.5\n\n", comment, LONGEST_GAP, "1 3 -200\n2 2 0.125\n");
    assert_refused("a.mtx", "64 MiB in a row with no entry");
    put_padded(GENERAL, comment, LONGEST_GAP, "1 1 0\n");
    assert_refused("a.mtx", "64 MiB in a row with no entry");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(the_matrix_and_the_first_fault_do_not_depend_on_the_threads),
        folder_test(a_crlf_that_straddles_two_blocks_is_one_line_end),
        folder_test(wide_characters_may_straddle_blocks),
        folder_test(a_line_may_have_one_mebibyte_and_no_more),
        folder_test(sixty_four_mebibytes_may_pass_with_no_entry_and_no_more),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
