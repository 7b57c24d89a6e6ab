#include "api/handles.h"
#include "io/output.h"
#include "sparse/model.h"
#include "support/folder.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static clspai_context context;
static struct log *const messages = &context.log;

static int sync_error;
static off_t synced_size;

/* Takes the place of the C library's. */
int fsync(int fd)
{
    synced_size = lseek(fd, 0, SEEK_CUR);
    errno = sync_error;
    return sync_error ? -1 : 0;
}

static void assert_holds(const char *path, const char *expected)
{
    char *text = file_get(path, NULL);

    assert_string_equal(text, expected);
    free(text);
}

static clspai_matrix *write_and_read(const clspai_matrix *matrix)
{
    clspai_matrix *copy;

    assert_ok(messages, clspai_matrix_write(&context, matrix, "a.mtx"));
    assert_ok(messages, clspai_matrix_read(&context, "a.mtx", &copy));
    assert_same_csr(&copy->csr, &matrix->csr);
    return copy;
}

TEST(values_of_every_magnitude_read_back_exactly)
{
    clspai_matrix *matrix;
    uint64_t seed = 1;

    assert_ok(messages, clspai_matrix_read(&context, "gen:grid27:23", &matrix));
    for (int32_t p = 0; p < csr_entries(&matrix->csr); p++)
        matrix->csr.value[p] = ldexp(random_unit(&seed) - 0.5, random_below(&seed, 2100) - 1075);
    clspai_matrix_destroy(write_and_read(matrix));
    clspai_matrix_destroy(matrix);
}

TEST(a_saved_factor_says_what_it_is_and_remembers_its_settings)
{
    clspai_matrix *matrix, *copy;

    assert_ok(messages, clspai_matrix_create(&context, 3, 3, CLSPAI_INT32, 0, (int32_t[]){0, 0, 1, 1}, (int32_t[]){0},
                                             CLSPAI_COMPLEX_DOUBLE, (double[]){0.1, -2}, &matrix));
    snprintf(matrix->settings, sizeof matrix->settings, "--method fsai --power 2");
    for (int k = 0; k < 3; k++) {
        matrix->is_factor = k > 0;
        matrix->is_negative = k > 1;
        copy = write_and_read(matrix);
        assert_string_equal(copy->settings, matrix->settings);
        assert_true(copy->is_factor == matrix->is_factor && copy->is_negative == matrix->is_negative);
        clspai_matrix_destroy(copy);
    }
    assert_holds("a.mtx", "%%MatrixMarket matrix coordinate complex general\n% clspai: --method fsai --power 2\n"
                          "% This file holds the factor G, not M: the preconditioner is M = -G^H G\n"
                          "3 3 1\n2 1 0.1 -2\n");
    clspai_matrix_destroy(matrix);
}

TEST(a_pattern_stays_a_pattern_and_an_empty_matrix_stays_empty)
{
    static const char *const texts[] = {"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n2 1\n",
                                        "%%MatrixMarket matrix coordinate real general\n0 0 0\n"};

    for (int k = 0; k < COUNT(texts); k++) {
        clspai_matrix *matrix;

        file_put("a.mtx", texts[k], strlen(texts[k]));
        assert_ok(messages, clspai_matrix_read(&context, "a.mtx", &matrix));
        assert_ok(messages, clspai_matrix_write(&context, matrix, "b.mtx"));
        assert_holds("b.mtx", texts[k]);
        clspai_matrix_destroy(matrix);
    }
}

TEST(a_matrix_with_parts_is_one_zip_archive)
{
    static const char *const names[] = {"level0.A", "level0.smoother"};
    clspai_matrix *whole, *copy, *part;

    assert_ok(messages,
              clspai_matrix_create(&context, 0, 0, CLSPAI_INT32, 0, (int32_t[]){0}, NULL, CLSPAI_DOUBLE, NULL, &whole));
    for (int k = 0; k < COUNT(names); k++) {
        assert_ok(messages, matrix_add_part(messages, whole, names[k], &part));
        assert_ok(messages, model_create(messages, k ? "gen:grid7:3" : "gen:grid27:4:0.3", &part->csr));
    }
    part->is_factor = true;
    strcpy(part->settings, "--method fsai");
    assert_fails(messages, clspai_matrix_write(&context, whole, "M.mtx.gz"), CLSPAI_ERROR_ARGUMENT, "must end in .zip");
    assert_int_equal(folder_count(), 0);
    assert_ok(messages, clspai_matrix_write(&context, whole, "M.zip"));
    assert_int_equal(clspai_file_contents("M.zip"), CLSPAI_CONTENTS_MATRIX);
    assert_ok(messages, clspai_matrix_read(&context, "M.zip", &copy));
    assert_int_equal(copy->part_count, COUNT(names));
    for (int k = 0; k < COUNT(names); k++) {
        assert_string_equal(copy->parts[k]->name, names[k]);
        assert_string_equal(copy->parts[k]->settings, whole->parts[k]->settings);
        assert_int_equal(copy->parts[k]->is_factor, k);
        assert_same_csr(&copy->parts[k]->csr, &whole->parts[k]->csr);
    }
    assert_fails(messages, clspai_matrix_export(&context, copy, CLSPAI_INT32, 0, NULL, NULL, CLSPAI_DOUBLE, NULL),
                 CLSPAI_ERROR_UNSUITABLE, "made of 2 matrices");
    clspai_matrix_destroy(copy);
    /* One matrix stays one, though its name is that of a part. */
    assert_ok(messages, clspai_matrix_write(&context, part, "M.clspai.mtx.zip"));
    assert_ok(messages, clspai_matrix_read(&context, "M.clspai.mtx.zip", &copy));
    assert_same_csr(&copy->csr, &part->csr);
    clspai_matrix_destroy(copy);
    clspai_matrix_destroy(whole);
}

TEST(a_vector_reads_back_and_nan_is_never_written)
{
    static const char sparse[] = "%%MatrixMarket matrix coordinate real general\n2 1 1\n2 1 3\n";
    const float complex values[] = {0.1F, -2 * I};
    float complex copy[2];
    clspai_matrix *column;

    assert_ok(messages, clspai_vector_write(&context, 2, CLSPAI_COMPLEX_FLOAT, values, "x.mtx"));
    assert_fails(messages, clspai_vector_write(&context, 2, CLSPAI_DOUBLE, (double[]){1, NAN}, "x.mtx"),
                 CLSPAI_ERROR_INPUT, "values[1] is NaN");
    assert_ok(messages, clspai_vector_read(&context, "x.mtx", &column));
    assert_ok(messages, clspai_vector_export(&context, column, CLSPAI_COMPLEX_FLOAT, copy));
    assert_true(copy[0] == values[0] && copy[1] == values[1]);
    clspai_matrix_destroy(column);

    file_put("x.mtx", sparse, strlen(sparse));
    assert_ok(messages, clspai_vector_read(&context, "x.mtx", &column));
    assert_ok(messages, clspai_vector_export(&context, column, CLSPAI_COMPLEX_FLOAT, copy));
    assert_true(copy[0] == 0 && copy[1] == 3);
    clspai_matrix_destroy(column);
}

TEST(a_replaced_file_keeps_its_mode_and_a_link_stays_a_link)
{
    struct stat status;

    assert_int_equal(mkdir("links", 0777), 0);
    assert_int_equal(symlink("../target", "links/link"), 0);
    assert_ok(messages, clspai_file_write(&context, 3, "old", "links/link"));
    assert_int_equal(chmod("target", 0626), 0);
    assert_ok(messages, clspai_file_write(&context, 3, "new", "links/link"));
    assert_holds("target", "new");
    assert_true(stat("target", &status) == 0 && (status.st_mode & 0777) == 0626);
    assert_true(lstat("links/link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_int_equal(folder_count(), 2);
}

TEST(pipes_devices_and_open_descriptors_are_written_in_place)
{
    char path[32], text[8] = "";
    int descriptor;

    assert_int_equal(mkfifo("pipe", 0600), 0);
    descriptor = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_ok(messages, clspai_file_write(&context, 5, "piped", "pipe"));
    assert_int_equal(read(descriptor, text, sizeof text), 5);
    assert_string_equal(text, "piped");
    close(descriptor);

    file_put("log", "first ", 6);
    descriptor = open("log", O_WRONLY | O_APPEND);
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    assert_ok(messages, clspai_file_write(&context, 6, "second", path));
    assert_holds("log", "first second");
    close(descriptor);
}

TEST(a_path_that_cannot_be_written_is_named_with_the_cause)
{
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_fails(messages, clspai_file_write(&context, 0, "", "no/a"), CLSPAI_ERROR_FILE,
                 "no/a: cannot write: No such");
    assert_fails(messages, clspai_file_write(&context, 0, "", "."), CLSPAI_ERROR_FILE, "Is a directory");
    assert_fails(messages, clspai_file_write(&context, 0, "", "loop"), CLSPAI_ERROR_FILE, "loop: cannot write");
    assert_fails(messages, clspai_file_write(&context, 0, "", ""), CLSPAI_ERROR_FILE, "cannot write");
    assert_int_equal(folder_count(), 1);
}

TEST(running_out_of_space_leaves_the_old_file_and_nothing_else)
{
    static const char *const names[] = {"a.mtx", "a.mtx.gz", "a.mtx.zip"};
    struct rlimit usual;
    clspai_matrix *matrix;

    assert_ok(messages, clspai_matrix_read(&context, "gen:grid7:10", &matrix));
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (int k = 0; k < COUNT(names); k++) {
        clspai_status status;

        file_put(names[k], "old", 3);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
        status = clspai_matrix_write(&context, matrix, names[k]);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_fails(messages, status, CLSPAI_ERROR_FILE, "File too large");
        assert_holds(names[k], "old");
        assert_int_equal(folder_count(), k + 1);
    }
    clspai_matrix_destroy(matrix);
}

TEST(a_file_is_whole_on_the_disk_before_it_replaces_the_old_one)
{
    clspai_status status;

    file_put("a.mtx", "old", 3);
    sync_error = EIO;
    status = clspai_file_write(&context, 5, "newer", "a.mtx");
    sync_error = 0;
    assert_fails(messages, status, CLSPAI_ERROR_FILE, strerror(EIO));
    assert_int_equal(synced_size, 5);
    assert_holds("a.mtx", "old");
    assert_int_equal(folder_count(), 1);
}

TEST(an_interrupt_leaves_the_old_file_and_nothing_else)
{
    struct output *output = NULL;
    int ending;
    pid_t child;

    file_put("a.mtx", "old", 3);
    if ((child = fork()) == 0) {
        signal(SIGINT, SIG_DFL);
        if (output_open(messages, "a.mtx", &output) == CLSPAI_OK && output_write(output, "half", 4) == CLSPAI_OK &&
            raise(SIGINT) == 0 && output_write(output, "rest", 4) == CLSPAI_OK)
            output_commit(output);
        output_close(output);
        _exit(0);
    }
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGINT);
    assert_holds("a.mtx", "old");
    assert_int_equal(folder_count(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(values_of_every_magnitude_read_back_exactly),
        folder_test(a_saved_factor_says_what_it_is_and_remembers_its_settings),
        folder_test(a_pattern_stays_a_pattern_and_an_empty_matrix_stays_empty),
        folder_test(a_matrix_with_parts_is_one_zip_archive),
        folder_test(a_vector_reads_back_and_nan_is_never_written),
        folder_test(a_replaced_file_keeps_its_mode_and_a_link_stays_a_link),
        folder_test(pipes_devices_and_open_descriptors_are_written_in_place),
        folder_test(a_path_that_cannot_be_written_is_named_with_the_cause),
        folder_test(running_out_of_space_leaves_the_old_file_and_nothing_else),
        folder_test(a_file_is_whole_on_the_disk_before_it_replaces_the_old_one),
        folder_test(an_interrupt_leaves_the_old_file_and_nothing_else),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
