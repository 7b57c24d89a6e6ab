#include "api/handles.h"
#include "reading.h"

#include <archive.h>
#include <archive_entry.h>

#define OTHER BANNER("array real general") "1 1\n7\n"

static const char *const packed_names[] = {"a.mtx.gz", "a.mtx.bz2", "a.mtx.xz", "a.mtx.zst", "a.mtx.zip"};

static void put_packed(const char *path, const void *bytes, size_t size)
{
    clspai_context context = {0};

    assert_ok(&context.log, clspai_file_write(&context, (int64_t)size, bytes, path));
}

/* `members` holds a name and a text for each, then NULL. */
static void put_archive(const char *path, const char *const *members)
{
    struct archive *archive = archive_write_new();

    assert_int_equal(archive_write_set_format_filter_by_ext(archive, path), ARCHIVE_OK);
    assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
    for (; *members; members += 2) {
        struct archive_entry *entry = archive_entry_new();

        archive_entry_set_pathname(entry, members[0]);
        archive_entry_set_mode(entry, (members[1][0] ? AE_IFREG : AE_IFDIR) | 0755);
        archive_entry_set_size(entry, (la_int64_t)strlen(members[1]));
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        archive_write_data(archive, members[1], strlen(members[1]));
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
}

TEST(compression_is_chosen_by_the_name_and_recognised_without_it)
{
    static const char *const signatures[] = {"\x1f\x8b", "BZh", "\3757zXZ", "\x28\xb5\x2f\xfd", "PK"};

    for (int k = 0; k < COUNT(packed_names); k++) {
        char *bytes;

        put_packed(packed_names[k], CLEAN, strlen(CLEAN));
        bytes = file_get(packed_names[k], NULL);
        assert_memory_equal(bytes, signatures[k], strlen(signatures[k]));
        assert_int_equal(rename(packed_names[k], "nameless"), 0);
        assert_clean("nameless");
        free(bytes);
    }
}

TEST(streams_that_were_joined_read_as_one)
{
    for (int k = 0; k < COUNT(packed_names) - 1; k++) {
        char joined[1024];
        size_t size = 0, part;

        for (size_t half = 0; half < 2; half++, size += part) {
            char *bytes;

            put_packed(packed_names[k], &CLEAN[half * 60], half ? strlen(CLEAN) - 60 : 60);
            bytes = file_get(packed_names[k], &part);
            memcpy(joined + size, bytes, part);
            free(bytes);
        }
        file_put("joined", joined, size);
        assert_clean("joined");
    }
}

/* Only the end of a zip file, which repeats what came before, can be missing without harm. The checksum of zstd is
 * optional, and not every libarchive writes it. */
TEST(a_file_cut_short_or_with_a_changed_byte_is_never_misread)
{
    for (int k = 0; k < COUNT(packed_names); k++) {
        struct market market;
        size_t size;
        char *bytes;

        put_packed(packed_names[k], CLEAN, strlen(CLEAN));
        bytes = file_get(packed_names[k], &size);
        for (size_t at = 0; at < (strstr(packed_names[k], ".zst") ? size : 2 * size); at++) {
            bool is_cut = at < size;
            clspai_status status;

            bytes[at % size] ^= 1;
            status = read_bytes(bytes, is_cut ? at : size, false, &market);
            bytes[at % size] ^= 1;
            if (status == CLSPAI_OK) {
                assert_true(!is_cut || strstr(packed_names[k], ".zip"));
                csr_free(&market.csr);
                assert_clean("a.mtx");
            } else {
                assert_fails(&messages, status, CLSPAI_ERROR_INPUT, is_cut && at > 10 ? "truncated" : "a.mtx");
            }
        }
        free(bytes);
    }
}

TEST(an_archive_gives_its_main_matrix_wherever_it_lies)
{
    const char *const *const archives[] = {
        (const char *[]){"A/", "", "A/A_b.mtx", OTHER, "A/A_coord.mtx", OTHER, "A/A.mtx", CLEAN, "A/A_x.mtx", OTHER, 0},
        (const char *[]){"lp_x/lp_x.mtx", CLEAN, "lp_x/other.mtx", OTHER, 0},
        (const char *[]){"README", "words", "LICENSE", "words", "__MACOSX/._A.mtx", "junk", "A.MTX", CLEAN, 0},
        (const char *[]){"A_coord.mtx", OTHER, "load_b.mtx", OTHER, "A.mtx", CLEAN, 0},
        (const char *[]){"matrix.txt", CLEAN, 0},
        (const char *[]){"README.txt", "words", "matrix.txt", CLEAN, "notes.txt", "words", 0},
    };
    static const char *const names[] = {"a.tar", "a.tar.gz", "a.tar.xz", "a.zip"};

    for (int k = 0; k < COUNT(archives); k++)
        for (int name = 0; name < COUNT(names); name++) {
            put_archive(names[name], archives[k]);
            assert_clean(names[name]);
        }
}

TEST(an_archive_with_no_one_sound_main_matrix_is_refused)
{
    put_archive("a.zip", (const char *[]){"A.mtx", CLEAN, "B.mtx", OTHER, 0});
    assert_refused("a.zip", "holds both A.mtx and B.mtx");
    put_archive("a.zip", (const char *[]){"A.txt", CLEAN, "B.txt", OTHER, 0});
    assert_refused("a.zip", "holds both A.txt and B.txt");
    put_archive("a.tar.gz", (const char *[]){"A/A_b.mtx", OTHER, "A/A.mtx", GENERAL "1 1 1\n", 0});
    assert_refused("a.tar.gz", "a.tar.gz: A/A.mtx: line 2: the file ends");
    put_archive("a.tar", (const char *[]){"A/", "", 0});
    assert_refused("a.tar", "holds no file");
}

TEST(packing_nests_four_deep_and_no_deeper)
{
    file_put("nested", CLEAN, strlen(CLEAN));
    for (int k = 0; k < 5; k++) {
        const char *name = k % 2 ? "a.mtx.zip" : "a.mtx.gz";
        size_t size;
        char *bytes = file_get("nested", &size);

        assert_clean("nested");
        put_packed(name, bytes, size);
        assert_int_equal(rename(name, "nested"), 0);
        free(bytes);
    }
    assert_refused("nested", "limit of 4 times");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(compression_is_chosen_by_the_name_and_recognised_without_it),
        folder_test(streams_that_were_joined_read_as_one),
        folder_test(a_file_cut_short_or_with_a_changed_byte_is_never_misread),
        folder_test(an_archive_gives_its_main_matrix_wherever_it_lies),
        folder_test(an_archive_with_no_one_sound_main_matrix_is_refused),
        folder_test(packing_nests_four_deep_and_no_deeper),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
