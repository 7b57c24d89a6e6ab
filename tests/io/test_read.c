#include "reading.h"
#include "sparse/properties.h"

TEST(every_ordinary_way_of_saving_gives_the_same_matrix)
{
    static const char *const variants[] = {
        CLEAN,
        GENERAL "2 3 3\n2 2 .125\n1 3 -2E2\n1 1 1.5",
        GENERAL "2 3 4\n1 1 1\n1 3 -200\n2 2 0.125\n1 1 0.5\n\x1a",
        GENERAL "+2 3 3\n+1 01 +1.5\n1 3 -2.D+02\n2 2 125d-3\n",
        GENERAL "\n% a\n\n\t2\t3\t3 \n\n% b\n 1 1\t1.5 % c\n# d\n1 3 -200\n \n2 2 0.125\n\n% e",
        GENERAL "2 3 3\n1.0 1.000e+00 1.5\n1.000 3 -200\n2 000000000000002 0.125\n",
        GENERAL "2,3,3\n1,1,1.5\n1, 3, -200\n2 ,2 ,0.125\n",
        GENERAL "2;3;3\n1;1;1,5\n1; 3; -200\n2;2;0,125\n",
        GENERAL "2 3 3\n1 1 1,500\n1\t3\t-2,0E+02\n2 2 ,125\n",
        GENERAL "2 3 3\n1\xc2\xa0"
                "1 1.5\n1 3 \xe2\x88\x92"
                "200\n2 2 125e\xe2\x88\x92"
                "3\n",
        "%%MatrixMarket,matrix,coordinate,real,general\n\"% a, b\",,,,\n2,3,3,,\n,,,,\n1,1,\"1,5\",,\n"
        "\"1\",\"3\",\"-200\",\"\",\"\"\n2,2,\"0,125\",,\n",
        "\xef\xbb\xbf%%MATRIXMARKET Matrix COORDINATE Real General\r\n2 3 3\r\n1 1 1.5\r\n1 3 -200\r\n2 2 0.125\r\n",
        "%%MatrixMarket matrix coordinate real general saved on Monday\r2 3 3\r1 1 1.5\r1 3 -200\r2 2 0.125\r",
        "Stiffness, run 7\n2024\n\n% caf\xe9\n" CLEAN,
    };

    for (int k = 0; k < COUNT(variants); k++) {
        file_put("a.mtx", variants[k], strlen(variants[k]));
        assert_clean("a.mtx");
    }
}

TEST(utf16_and_utf32_are_read_in_either_byte_order)
{
    for (int form = 0; form < 6; form++) {
        size_t unit = form < 4 ? 2 : 4, first = form < 2, size = 0;
        unsigned char bytes[4 * sizeof CLEAN];

        for (size_t k = first; k < sizeof CLEAN; k++)
            for (size_t byte = 0; byte < unit; byte++)
                bytes[size++] = (unsigned char)((k ? CLEAN[k - 1] : 0xfeff) >> 8 * (form % 2 ? byte : unit - 1 - byte));
        file_put("a.mtx", bytes, size);
        assert_clean("a.mtx");
        file_put("a.mtx", bytes, size - 1);
        assert_refused("a.mtx", "line 5: the file is truncated");
    }
}

TEST(a_triangle_or_an_array_equals_the_general_file)
{
#define COMPLEX BANNER("coordinate complex general")
    static const char *const twins[][2] = {
        {BANNER("coordinate real symmetric") "2 2 2\n1 1 1\n2 1 3\n", GENERAL "2 2 3\n1 1 1\n1 2 3\n2 1 3\n"},
        {BANNER("coordinate integer symmetric") "2 2 2\n1 2 3\n1 1 1\n", GENERAL "2 2 3\n1 1 1\n1 2 3\n2 1 3\n"},
        {BANNER("coordinate pattern symmetric") "2 2 1\n2 1\n", GENERAL "2 2 2\n1 2 1\n2 1 1\n"},
        {BANNER("coordinate real skew-symmetric") "2 2 1\n1 2 3\n", GENERAL "2 2 2\n1 2 3\n2 1 -3\n"},
        {BANNER("coordinate complex hermitian") "2 2 1\n2 1 3 4\n", COMPLEX "2 2 2\n1 2 3 -4\n2 1 3 4\n"},
        {BANNER("coordinate complex symmetric") "2 2 1\n2 1 3,5 4\n", COMPLEX "2 2 2\n1,2,3.5,4\n2 1 3.5 4\n"},
        {BANNER("array real general") "2 2\n1\n0\n% a\n3\n4\n", GENERAL "2 2 4\n1 1 1\n2 1 0\n1 2 3\n2 2 4\n"},
        {BANNER("array real symmetric") "2 2\n1\n2\n3\n", GENERAL "2 2 4\n1 1 1\n2 1 2\n1 2 2\n2 2 3\n"},
        {BANNER("array real skew-symmetric") "3 3\n1\n2\n3\n",
         GENERAL "3 3 6\n2 1 1\n3 1 2\n3 2 3\n1 2 -1\n1 3 -2\n2 3 -3\n"},
        {BANNER("array real general") "0 3\n", GENERAL "0 3 0\n"},
        {GENERAL "1 3 3\n1 1 1.5-100\n1 2 1e-999\n1 3 4.9e-324\n", GENERAL "1 3 3\n1 1 1.5e-100\n1 2 0\n1 3 5e-324\n"},
    };

    for (int k = 0; k < COUNT(twins); k++) {
        struct market first, second;

        assert_ok(&messages, read_string(twins[k][0], false, &first));
        assert_ok(&messages, read_string(twins[k][1], false, &second));
        assert_same_csr(&first.csr, &second.csr);
        csr_free(&first.csr);
        csr_free(&second.csr);
    }
}

TEST(a_broken_or_ambiguous_file_is_refused_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"", "a.mtx: line 1: the file is empty"},
        {"2 2\n1 1\n1 2\n", "line 1: no Matrix Market banner"},
        {"MATLAB 5.0 MAT-file, Platform: GLNXA64", "a MATLAB file"},
        {"title\n 4 1 1 1 0\nRUA      2 2 2 0\n(16I5) (16I5) (5E16.8)\n", "Harwell-Boeing"},
        {BANNER("coordinate real"), "line 1: the banner ends before its symmetry"},
        {BANNER("coordinate real general symmetric") "1 1 0\n", "line 1: the banner has a second"},
        {BANNER("array pattern general") "1 1\n", "line 1: a pattern has no values"},
        {GENERAL "% a\n", "line 2: the file ends before its size line"},
        {GENERAL "2 2\n", "line 2: the size line must give the rows, columns and entries"},
        {GENERAL "1.000 1.000 0\n", "line 2: the number of rows in the size line, \"1.000\", is ambiguous"},
        {GENERAL "2 2 2\n1 1 1\n", "line 3: the file ends after 1 of the 2 entries"},
        {GENERAL "2 2 1\n1 1 1\n\n2 2 1\n2 1 x\n", "line 5: more entries than the 1"},
        {GENERAL "2 2 1\r\n\r\n0 1 1\r\n", "line 4: the row index 0 is out of range 1 to 2: the file looks zero-based"},
        {GENERAL "2 2 1\r\r1 3 1\r", "line 4: the column index 3 is out of range"},
        {GENERAL "2 2 1\n1 18446744073709551617 1\n", "line 3: the column index 18446744073709551617 is out of range"},
        {GENERAL "2 2 1\n1 1.5 1\n", "line 3: the column index \"1.5\" is not a whole number"},
        {GENERAL "2000 2 1\n1.000 1 1\n", "line 3: the row index \"1.000\" is ambiguous"},
        {GENERAL "2 2 1\n1 1 NaN\n", "line 3: the value \"NaN\" is NaN"},
        {GENERAL "2 2 1\n1 1 -inf\n", "line 3: the value \"-inf\" is infinite"},
        {GENERAL "2 2 1\n1 1 1e309\n", "line 3: the value \"1e309\" overflows"},
        {GENERAL "2 2 1\n1 1 1.5e\n", "line 3: the value \"1.5e\" is not a number"},
        {GENERAL "2 2 1\n1 1 0x10\n", "line 3: the value \"0x10\" is not a number"},
        {GENERAL "2 2 1\n1 1 1,234.5\n", "line 3: the value \"1,234.5\" is not a number"},
        {GENERAL "2 2 1\n1 1 1 234\n", "line 3: expected 3 fields (row, column, value) but found 4"},
        {GENERAL "2 2 1\n1 1-2.5\n", "line 3: expected 3 fields"},
        {GENERAL "2 2 1\n1 1,5\n", "line 3: expected 3 fields"},
        {GENERAL "2 2 1\n1,,1,5\n", "line 3: expected 3 fields"},
        {GENERAL "2 2 1\n1,1,1,5\n", "commas are ambiguous"},
        {GENERAL "2 2 2\n1 1 7\n2 2 1,234\n", "line 4: the comma is ambiguous"},
        {GENERAL "2 2 2\n1 1 1.234\n2 2 0,5\n", "line 4: a value has a comma, and one on line 3 has a point"},
        {GENERAL "2 2 2\n1 1 1e308\n1 1 1e308\n", "(1, 1) sum to infinity"},
        {BANNER("coordinate complex general") "2 2 1\n1 1 1,5\n", "line 3: expected 4 fields"},
        {BANNER("coordinate integer general") "2 2 1\n1 1 1.5\n", "line 3: the value has a fraction"},
        {BANNER("coordinate pattern general") "2 2 1\n1 1 1\n", "line 3: expected 2 fields"},
        {BANNER("coordinate real symmetric") "2 3 0\n", "line 2: a matrix with a symmetry must be square"},
        {BANNER("coordinate real symmetric") "2 2 2\n1 2 1\n2 1 1\n", "line 4: entries in both triangles"},
        {BANNER("coordinate real skew-symmetric") "2 2 1\n1 1 1\n", "line 3: a skew-symmetric matrix has a zero"},
        {BANNER("array complex hermitian") "2 2\n1 0\n2 1\n\n3 1\n", "line 6: a Hermitian matrix has a real diagonal"},
        {GENERAL "2147483648 1 1\n", "line 2: the number of rows in the size line, \"2147483648\", is more than the"},
        {GENERAL "9 9 2147483648\n", "line 2: the number of entries"},
        {GENERAL "2147483647 2147483647 2147483647\n1 1 1\n", "line 3: the file ends after 1 of"},
        {GENERAL "1 16777218 1\n1 1 1\n", "line 2: the size is 1 x 16777218 with at most 1 entry, past the limit"},
        {BANNER("array real symmetric") "50000 50000\n", "line 2: a 50000 x 50000 array has more than the limit"},
    };
    struct market market;

    for (int k = 0; k < COUNT(cases); k++)
        assert_fails(&messages, read_string(cases[k][0], false, &market), CLSPAI_ERROR_INPUT, cases[k][1]);
    assert_fails(&messages, market_read(&messages, "none.mtx", false, &market), CLSPAI_ERROR_FILE, "none.mtx: cannot");
    assert_fails(&messages, market_read(&messages, ".", false, &market), CLSPAI_ERROR_FILE, "directory");
}

TEST(a_vector_is_a_column_a_row_or_plain_numbers)
{
    static const char *const variants[] = {
        BANNER("array real general") "3 1\n1.5\n0\n-2\n",
        BANNER("array real general") "1 3\n1.5\n0\n-2\n",
        "7 loads\n" GENERAL "1 3 3\n1 3 -2\n1 2 0\n1 1 1.5\n",
        "%%MatrixMarket vector coordinate real general\n3 3\n1 1.5\n2 0\n3 -2\n",
        "1.5\n0\n-2",
        "\xef\xbb\xbf# loads\r\nb\r\n\r\n1,5\r\n0\r\n-2\r\n",
    };
    static const char *const faulty[][2] = {
        {CLEAN, "a vector has one column or one row, but this is a 2 x 3 matrix"},
        {"3 1.5\n2 0\n", "this is a 2 x 2 matrix"},
        {"nan\n1\n", "line 1: the value \"nan\""},
        {"1\nb\n", "line 2: the value \"b\""},
        {"loads\n", "no column of numbers"},
        {"%%MatrixMarkt vector array real general\n1\n5\n", "no Matrix Market banner"},
    };
    struct csr clean = {3, 1, false, (int32_t[]){0, 1, 2, 3}, (int32_t[]){0, 0, 0}, (double[]){1.5, 0, -2}};
    struct market market;

    for (int k = 0; k < COUNT(variants); k++) {
        assert_ok(&messages, read_string(variants[k], true, &market));
        assert_same_csr(&market.csr, &clean);
        csr_free(&market.csr);
    }
    for (int k = 0; k < COUNT(faulty); k++)
        assert_fails(&messages, read_string(faulty[k][0], true, &market), CLSPAI_ERROR_INPUT, faulty[k][1]);
}

static void assert_figures(const char *path, const char *rows, const char *entries, const char *frobenius)
{
    struct market market;

    assert_ok(&messages, market_read(&messages, path, false, &market));
    assert_int_equal(market.csr.rows, strtol(rows, NULL, 10));
    assert_int_equal(csr_entries(&market.csr), strtol(entries, NULL, 10));
    assert_near(csr_frobenius(&market.csr) / strtod(frobenius, NULL), 1, 1e-12);
    csr_free(&market.csr);
}

static void assert_verdict(const char *path, char **columns)
{
    if (strcmp(columns[1], "read") == 0)
        assert_figures(path, columns[2], columns[4], columns[5]);
    else
        assert_refused(path, ": line ");
}

static void assert_real_matrix(const char *path, char **columns)
{
    assert_figures(path, columns[1], columns[2], columns[3]);
}

TEST(other_readers_test_files_get_their_verdicts)
{
    shared_index_visit("format", assert_verdict);
}

TEST(real_matrices_have_their_published_sizes_and_norms)
{
    shared_index_visit("matrices", assert_real_matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(every_ordinary_way_of_saving_gives_the_same_matrix),
        folder_test(utf16_and_utf32_are_read_in_either_byte_order),
        folder_test(a_triangle_or_an_array_equals_the_general_file),
        folder_test(a_broken_or_ambiguous_file_is_refused_with_its_line_and_cause),
        folder_test(a_vector_is_a_column_a_row_or_plain_numbers),
        folder_test(other_readers_test_files_get_their_verdicts),
        folder_test(real_matrices_have_their_published_sizes_and_norms),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
