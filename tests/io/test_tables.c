/* Files as other programs save them. */
#include "reading.h"
#include "sparse/arrays.h"

#define ARRAY BANNER("array real general")
#define TRIPLETS "1 1 4\n1 2 -1\n2 1 -2\n2 2 5\n3 2 0.5\n3 3 6\n"

static char notice[sizeof messages.message];

static void keep_notice(void *data, const char *text)
{
    snprintf(data, sizeof notice, "%s", text);
}

/* As a matrix if `rows` is negative. */
static clspai_status read_table(const char *text, int64_t rows, struct market *out)
{
    messages.notice = keep_notice;
    messages.notice_data = notice;
    notice[0] = '\0';
    file_put("a.mtx", text, strlen(text));
    return rows < 0 ? market_read(&messages, "a.mtx", false, out) : market_read_table(&messages, "a.mtx", rows, out);
}

/* A file and the words of its notice, which NULL forbids. */
struct sample {
    const char *text, *notice;
};

/* Each sample holds these values, column after column. */
static void assert_hold(const struct sample *samples, int count, int64_t expected_rows, int rows, int cols,
                        const double complex *values)
{
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        struct market market;
        double complex dense[16];

        if (read_table(sample->text, expected_rows, &market) != CLSPAI_OK)
            fail_msg("%s: %s", sample->text, messages.message);
        if (market.csr.rows != rows || market.csr.cols != cols)
            fail_msg("%s: read as %d x %d", sample->text, market.csr.rows, market.csr.cols);
        csr_to_dense(&market.csr, CLSPAI_COMPLEX_DOUBLE, dense);
        for (int k = 0; k < rows * cols; k++)
            if (dense[k] != values[k])
                fail_msg("%s: value %d is %g%+gi", sample->text, k, creal(dense[k]), cimag(dense[k]));
        if (sample->notice ? !strstr(notice, sample->notice) : notice[0] != '\0')
            fail_msg("%s: the notice is \"%s\"", sample->text, notice);
        market_free(&market);
    }
}

#define HOLD(samples, expected_rows, rows, cols, ...)                                                                  \
    assert_hold(samples, COUNT(samples), expected_rows, rows, cols, (double complex[]){__VA_ARGS__})

static void assert_all_refused(const struct sample *samples, int count, int64_t rows)
{
    for (const struct sample *sample = samples; sample < samples + count; sample++) {
        struct market market;

        if (read_table(sample->text, rows, &market) != CLSPAI_ERROR_INPUT)
            fail_msg("%s: not refused", sample->text);
        if (!strstr(messages.message, sample->notice))
            fail_msg("%s: %s", sample->text, messages.message);
    }
}

TEST(one_column_is_found_below_a_heading_and_beside_an_index)
{
    static const struct sample samples[] = {
        {"1.5\n0\n-2\n", NULL},
        {"# load\n1.500000e+00\n0.000000e+00\n-2.000000e+00\n", NULL},
        {"Load case 1, in kN\n\nload (kN)\n1.5\n0\n-2\n", NULL},
        {"1.5,0,-2\n", NULL},
        {"1.5,\n0,\n-2\n", NULL},
        {",load\n,1.5\n,0\n,-2\n", NULL},
        {"# Created by Octave 8.4.0\n# name: b\n# type: matrix\n# rows: 3\n# columns: 1\n 1.5\n 0\n -2\n\n\n", NULL},
        {"b\n1,5\n0,0\n-2,0\n", "decimal marks"},
        {"1,5;\n0,0;\n-2,0;\n", NULL},
        {"1,50\n0,00\n-2,00\n", "decimal marks"},
        {"\"1,5\"\n\"0,0\"\n\"-2,0\"\n", NULL},
        {"0\n1.5\n0.0\n-2.0\n", "heading that numbers"},
        {"3\n1.5\n0\n-2\n", "line 1 is taken as the size"},
        {"3 1\n1.5\n0\n-2\n", "line 1 is taken as the size"},
        {",0\n0,1.5\n1,0.0\n2,-2.0\n", "an index"},
        {"\"\",\"0\"\n\"0\",\"1.5\"\n\"1\",\"0.0\"\n\"2\",\"-2.0\"\n", "an index"},
        {"\t0\n0\t1.5\n1\t0.0\n2\t-2.0\n", "an index"},
        {" 0\n0 1.5\n1 0.0\n2 -2.0\n", "an index"},
        {";b\r\n0;1,5\r\n1;0\r\n2;-2\r\n", "an index"},
        {",0,1,2\n0,1.5,0.0,-2.0\n", "an index"},
        {",b\nleft,1.5\nmiddle,0\nright,-2\n", "an index"},
        {",Unnamed: 0,node,b\n0,0,1,1.5\n1,1,2,0\n2,2,3,-2\n", "an index"},
        {"load,node\n1.5,1\n0,2\n-2,3\n", "an index"},
        {"load,node\n1.5,101\n0,102\n-2,107\n", "an index"},
        {"b,\n1.5,0\n0.0,1\n-2.0,2\n", "an index"},
        {"0,\r\n1.5,0\r\n0.0,4\r\n-2.0,9\r\n", "an index"},
        {"\"b\";\"\";;\n1,5;0;;\n0;1;;\n-2;2;;\n", "an index"},
        {"0\t\n1.5\t0\n0.0\t1\n-2.0\t2\n", "an index"},
        {"b \n1.5 0\n0.0 1\n-2.0 2\n", "an index"},
        {"0,1,2,\n1.5,0.0,-2.0,0\n", "an index"},
        {"0,1.5\n1,0.0\n2,-2.0\n", "an index"},
        {"\"\",\"x\"\n\"1\",1.5\n\"2\",0\n\"3\",-2\n", "an index"},
        {"\"x\"\n\"1\" 1.5\n\"2\" 0\n\"3\" -2\n", "an index"},
        {"Loads,\n,\nKnoten,Last\n1,1.5\n2,0\n3,-2\n,\n", "an index"},
        {"Node no.\tLoad in kN\n101\t1,5\n102\t0\n107\t-2\n", "an index"},
        {"# node load\n1.0e+00 1.5\n2.0e+00 0.0\n3.0e+00 -2.0\n", "an index"},
        {ARRAY "3\n1.5\n0\n-2\n", "gives no columns"},
        {ARRAY "3 1 3\n1.5\n0\n-2\n", "a third number"},
        {GENERAL "3 1\n1.5\n0\n-2\n", "have no indices"},
        {GENERAL "3 1 3\n1,5\n0\n-2\n", "have no indices"},
        {GENERAL "%%AMGX rhs\n3 3 6\n" TRIPLETS "1.5\n0\n-2\n", "AMGX"},
    };

    HOLD(samples, 3, 3, 1, 1.5, 0, -2);
}

TEST(several_columns_stay_columns_though_the_first_counts)
{
    static const struct sample samples[] = {
        {ARRAY "3 2\n1\n2\n3\n5\n0\n7\n", NULL},
        {GENERAL "3 2 5\n1 1 1\n2 1 2\n3 1 3\n1 2 5\n3 2 7\n", NULL},
        {"1.0e+00 5.0e+00\n2.0e+00 0.0e+00\n3.0e+00 7.0e+00\n", "taken as values"},
        {"b1,b2\n1,5\n2,0\n3,7\n", "taken as values"},
        {"u;v\n1,0;5,0\n2,0;0,0\n3,0;7,0\n", "taken as values"},
        {"0,1\n1.0,5.0\n2.0,0.0\n3.0,7.0\n", "heading that numbers"},
        {",0,1\n0,1,5\n1,2,0\n2,3,7\n", "an index"},
        {"0,1,\n1,5,0\n2,0,1\n3,7,2\n", "an index"},
        {",0,1\n \n,,\n0,1,5\n1,2,0\n2,3,7\n", "an index"},
        {"u,,v\n1,0,5\n2,3,0\n3,4,7\n", "an index"},
        {"Loads,,\nb1,b2,\n1,5,\n2,0,\n3,7,\n", "taken as values"},
        {"node,u,v\n1,1,5\n2,2,0\n3,3,7\n", "an index"},
    };
    static const struct sample of_any_length[] = {
        {"x,y\n4,5\n2,0\n3,7\n", NULL},
        {"4 5\n2 0\n3 7\n", NULL},
        {"4, 5\n2, 0\n3, 7\n", NULL},
        {"4,0 5,0\n2,0 0,0\n3,0 7,0\n", NULL},
        {"0,1\n4.0,5.0\n2.0,0.0\n3.0,7.0\n", "heading that numbers"},
    };
    static const struct sample wide[] = {{"a,b,c,d,e,\n1,2,3,4,5,0\n6,7,8,9,0,1\n", "an index"}};
    static const struct sample below_a_title[] = {{"Mesh,\n4,5.5\n2,0\n3,7\n", NULL}};

    HOLD(wide, 2, 2, 5, 1, 6, 2, 7, 3, 8, 4, 9, 5, 0);
    HOLD(below_a_title, 0, 3, 2, 4, 2, 3, 5.5, 0, 7);
    HOLD(samples, 3, 3, 2, 1, 2, 3, 5, 0, 7);
    HOLD(of_any_length, 0, 3, 2, 4, 2, 3, 5, 0, 7);
}

TEST(complex_cells_are_read_as_numpy_pandas_and_octave_write_them)
{
    static const struct sample samples[] = {
        {" (1.0e+00+2.0e+00j)\n (0.0e+00-1.0e+01j)\n (3.0e+00+0.0e+00j)\n", NULL},
        {",0\n0,(1+2j)\n1,-10j\n2,(3+0j)\n", "an index"},
        {"1+2i\n0+-1e+1i\n3\n", NULL},
        {" (1,2)\n (0,-10)\n (3,0)\n", NULL},
        {"real,imag\n1,2\n0,-10\n3,0\n", "imaginary parts"},
    };

    HOLD(samples, 3, 3, 1, 1 + 2 * I, -10 * I, 3);
}

TEST(a_table_with_a_gap_or_two_readings_is_refused)
{
    static const struct sample samples[] = {
        {"1,0\n0,1\n0,0\n", "two columns, or one column with decimal commas"},
        {"u,v\n1,5\n2\n3,5\n", "two columns, or one column with decimal commas"},
        {"1 5\n2 0\n3 7\n", "it is an index or it holds values"},
        {"node,load\n1,5\n3,0\n2,7\n", "line 4: the column with the heading \"node\" is an index, but does not ascend"},
        {"b,\n1.5,2\n0,0\n-2,1\n", "line 3: the column with the heading \"\" is an index, but does not ascend"},
        {"b,\n1.5,0.1\n0,0.2\n-2,0.3\n", "line 1: column 2 has no heading and ascends"},
        {"0\n1\n5\n7\n", "line 1 holds values or is a heading"},
        {"b\nn/a\n2\n3\n4\n", "line 2: the value \"n/a\" is not a number"},
        {"b\n1\n#DIV/0!\n3\n4\n", "line 3: the value \"#DIV/0!\" is not a number"},
        {"b\nunknown\n2\n3\n", "line 2, \"unknown\", is no number"},
        {",load\n0,\n1,\n2,\n", "line 2: this row ends in an empty cell"},
        {"node\tload\n1\t\n2\t\n3\t\n", "line 2: this row ends in an empty cell"},
        {",load\n0,\n1,2.5\n2,3\n", "line 2: this row ends in an empty cell"},
        {"7,10\n2,\n3,5\n", "line 2: this row"},
        {"u,v\n,1.5\n2,3\n4,5\n", "line 2: this row begins with an empty cell"},
        {"1.5,2,3\n4,,6\n7,8,9\n", "line 2: the value \"\" is an empty field"},
        {"1.5 2\n3 4\n5\n", "line 3: this row has 1 value"},
        {"b\n1,234\n2,345\n3,456\n", "the comma is ambiguous"},
        {"1.5\n2\n", "it has 2 values, but the matrix has 3 rows"},
        {"1.5 2 3\n4 5 6\n", "transpose it"},
        {"0 2\n0 1.5\n1 0\n2 -2\n", "hypre's IJ format"},
        {"# Created by Octave\n# name: b\n# type: double_range\n# base, limit, increment\n1 3 1\n", "an Octave file"},
        {"# name: a\n1\n2\n# name: b\n3\n", "line 4: the file holds a second of Octave's variables"},
    };

    assert_all_refused(samples, COUNT(samples), 3);
}

TEST(a_matrix_may_lack_its_banner_or_come_from_amgx)
{
    static const struct sample samples[] = {
        {BANNER("coordinate general") "3 3 6\n" TRIPLETS, "names no field"},
        {"% stiffness\n3 3 6\n" TRIPLETS, "a size line, then 6 lines"},
        {TRIPLETS, "3 x 3 matrix: 6 lines of row, column and value, counted from 1"},
        {"3 3 0\n" TRIPLETS, "7 lines"},
        {"row,col,value\n0,0,4\n0,1,-1\n1,0,-2\n1,1,5\n2,1,0.5\n2,2,6\n", "counted from 0"},
        {"data,col,row\n4,0,0\n-1,1,0\n-2,0,1\n5,1,1\n0.5,1,2\n6,2,2\n", "counted from 0"},
        {",i,j,v\n0,1,1,4\n1,1,2,-1\n2,2,1,-2\n3,2,2,5\n4,3,2,0.5\n5,3,3,6\n", "an index"},
        {"i,j,v,\n1,1,4,0\n1,2,-1,1\n2,1,-2,2\n2,2,5,3\n3,2,0.5,4\n3,3,6,5\n", "an index"},
        {"3 3 6\n1 1 4 0\n1 2 -1 0\n2 1 -2 0\n2 2 5 0\n3 2 0.5 0\n3 3 6 0\n", "complex value"},
        {"4,-1,0\n-2,5,0\n0,0.5,6\n", "dense 3 x 3"},
        {GENERAL "%%NVAMG 1 1 sorted\n3 3 6\n" TRIPLETS, NULL},
        {GENERAL "%%NVAMG 1 1 rhs solution\n3 3 6\n" TRIPLETS "3\n7\n8\n9\n3\n0\n0\n0\n", "AMGX"},
        {GENERAL "%%AMGX rhs solution\n3 3 6\n" TRIPLETS "% b\n3\n7\n8\n9\n0\n", "AMGX"},
        {GENERAL "%%AMGX base0 diagonal\n3 3 3\n0 1 -1\n\n1 0 -2\n2 1 0.5\n4\n5\n6\n", "from 0"},
        {GENERAL "%%NVAMG 3 3 diagonal rhs\n3 3 0\n4 -1 0 -2 5 0 0 0.5 6\n3\n7\n8\n9\n", "diagonal"},
    };
    static const struct sample small[] = {{"2 2 2\n1 1 4\n2 2 5\n", "a size line"}, {"1 1 4\n2 2 5\n", "2 lines"}};
    static const struct sample faulty[] = {
        {"3 3 7\n" TRIPLETS, "either a size line, whose count differs"},
        {"3 3 3\n1 1 4\n2 1 1\n2 2 5\n", "either a size line or the entry (3, 3)"},
        {TRIPLETS "3 1.5 2\n", "line 7: no Matrix Market banner"},
        {"MatrixMarket matrix coordinate real symmetric\n3 3 6\n" TRIPLETS, "no Matrix Market banner"},
        {"1 1 4\n99999999 99999999 1\n", "past the limit"},
        {"0 1 0 1\n0 0 4.0e+00\n1 1 5.0e+00\n", "hypre's IJ format; convert"},
        {GENERAL "%%NVAMG rhs\n3 3 6\n" TRIPLETS "7\n8\n", "has 2 numbers after its entries"},
        {GENERAL "%%NVAMG rhs\n3 3 6\n" TRIPLETS "3\n7\n8\n9\n1\n", "line 14: more numbers"},
        {GENERAL "2 2\n1\n2\n3\n4\n", "the size line must give"},
    };
    struct market market;
    double b[3];

    HOLD(samples, -1, 3, 3, 4, -2, 0, -1, 5, 0.5, 0, 0, 6);
    HOLD(small, -1, 2, 2, 4, 0, 0, 5);
    assert_all_refused(faulty, COUNT(faulty), -1);
    for (int k = 0; k < COUNT(samples); k++) {
        assert_ok(&messages, read_table(samples[k].text, -1, &market));
        assert_int_equal(market.rhs.rows, strstr(samples[k].text, "rhs") ? 3 : 0);
        if (market.rhs.start) {
            csr_to_dense(&market.rhs, CLSPAI_DOUBLE, b);
            assert_memory_equal(b, ((double[]){7, 8, 9}), sizeof b);
        }
        market_free(&market);
    }
}

TEST(a_mirrored_array_may_list_more_than_its_triangle)
{
#define SKEW BANNER("array real skew-symmetric") "3 3\n"
#define HERMITIAN BANNER("array complex hermitian") "2 2\n"
    static const struct sample symmetric[] = {{BANNER("array real symmetric") "2 2\n5\n7\n7\n9\n", "both triangles"}};
    static const struct sample hermitian[] = {{HERMITIAN "5 0\n7 1\n7 -1\n9 0\n", "both triangles"}};
    static const struct sample skew[] = {{SKEW "0\n1\n2\n0\n3\n0\n", "zero diagonal"},
                                         {SKEW "0\n1\n2\n-1\n0\n3\n-2\n-3\n0\n", "both triangles"}};
    static const struct sample faulty[] = {
        {BANNER("array real symmetric") "2 2\n5\n7\n8\n9\n", "entry (2, 1) contradicts the banner's \"symmetric\""},
        {HERMITIAN "5 0\n7 1\n7 1\n9 0\n", "entry (2, 1) contradicts"},
        {HERMITIAN "5 0\n7 1\n7 -1\n9 1\n", "the diagonal must be real"},
        {SKEW "0\n1\n2\n4\n3\n0\n", "entry (2, 2) contradicts the banner's \"skew-symmetric\": the diagonal must be"},
        {SKEW "0\n1\n2\n0\n", "the file has 4 and not the 9"},
        {SKEW "0\n1\n2\n-1\n0\n3\n-2\n-3\n0\n0\n", "line 12: more entries"},
    };

    HOLD(symmetric, -1, 2, 2, 5, 7, 7, 9);
    HOLD(hermitian, -1, 2, 2, 5, 7 + I, 7 - I, 9);
    HOLD(skew, -1, 3, 3, 0, 1, 2, -1, 0, 3, -2, -3, 0);
    assert_all_refused(faulty, COUNT(faulty), -1);
}

TEST(a_table_and_the_tail_of_a_system_may_span_blocks)
{
    enum { ROWS = 300000 };
    FILE *table = fopen("b.csv", "w"), *system = fopen("a.mtx", "w");
    struct market first, second;

    assert_true(table && system);
    fputs(",0\r\n", table);
    fprintf(system, "%s%%%%AMGX rhs\n%d %d %d\n", GENERAL, ROWS, ROWS, ROWS);
    for (int i = 0; i < ROWS; i++) {
        fprintf(table, "%d,%d.2500000\r\n", i, i);
        fprintf(system, "%d %d 1.000\n", i + 1, i + 1);
    }
    for (int i = 0; i < ROWS; i++)
        fprintf(system, "%d.25\n", i);
    assert_true(fclose(table) == 0 && fclose(system) == 0);
    assert_ok(&messages, market_read_table(&messages, "b.csv", ROWS, &first));
    assert_ok(&messages, market_read(&messages, "a.mtx", false, &second));
    assert_same_csr(&first.csr, &second.rhs);
    assert_true(first.csr.value[ROWS - 1] == ROWS - 0.75 && csr_entries(&second.csr) == ROWS);
    market_free(&first);
    market_free(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(one_column_is_found_below_a_heading_and_beside_an_index),
        folder_test(several_columns_stay_columns_though_the_first_counts),
        folder_test(complex_cells_are_read_as_numpy_pandas_and_octave_write_them),
        folder_test(a_table_with_a_gap_or_two_readings_is_refused),
        folder_test(a_matrix_may_lack_its_banner_or_come_from_amgx),
        folder_test(a_mirrored_array_may_list_more_than_its_triangle),
        folder_test(a_table_and_the_tail_of_a_system_may_span_blocks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
