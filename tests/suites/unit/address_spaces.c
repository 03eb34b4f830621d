#include "unit.h"

#include "symbols/address_spaces.h"

static struct address_spaces spaces;

static int open_spaces(void **state)
{
    open_arena(state);
    address_spaces_open(&spaces, *state, 0);
    spaces.opens_nothing = true;
    return 0;
}

static int close_spaces(void **state)
{
    address_spaces_close(&spaces);
    return close_arena(state);
}

static void map(pid_t pid, uint64_t start, uint64_t end, uint64_t offset, const char *name)
{
    address_spaces_map(&spaces, &(struct mapped){pid, start, end - start, offset, .name = name});
}

static struct frame look_up(pid_t pid, uint64_t address)
{
    return frame_at(&(struct code_context){&spaces, address_spaces_find(&spaces, pid), 0}, address);
}

#define assert_frame(pid, address, file, file_offset)                                              \
    do {                                                                                           \
        assert_string_equal(look_up(pid, address).binary->name, file);                             \
        assert_int_equal(look_up(pid, address).offset, file_offset);                               \
    } while (0)

static void an_address_becomes_an_offset_in_its_file(void **state)
{
    (void)state;
    map(1, 0x5000, 0x7000, 0x1000, "/a");
    assert_frame(1, 0x5000, "/a", 0x1000);
    assert_frame(1, 0x6fff, "/a", 0x2fff);
    assert_frame(1, 0x4fff, "[unknown]", 0x4fff);
    assert_frame(1, 0x7000, "[unknown]", 0x7000);
    assert_frame(2, 0x5000, "[unknown]", 0x5000);
}

static void a_mapping_inside_another_splits_it(void **state)
{
    (void)state;
    map(1, 0x1000, 0x9000, 0, "/a");
    map(1, 0x3000, 0x4000, 0x100, "/b");
    assert_frame(1, 0x2fff, "/a", 0x1fff);
    assert_frame(1, 0x3000, "/b", 0x100);
    assert_frame(1, 0x4000, "/a", 0x3000);
}

/* The reference is an array that says for each address what was last mapped there. */
static void overlapping_mappings_agree_with_a_plain_array(void **state)
{
    enum { SIZE = 64 };
    static const char *const names[] = {"/a", "/b", "/c"};
    const char *name_at[SIZE] = {0};
    uint64_t offset_at[SIZE] = {0};
    uint32_t random = 1;

    (void)state;
    for (uint64_t round = 0; round < 2000; round++) {
        random = random * 1103515245 + 12345;

        uint64_t start = (random >> 8) % (SIZE - 16);
        uint64_t end = start + (random >> 20) % 16;
        map(1, start, end, round * 100, names[round % 3]);
        for (uint64_t at = start; at < end; at++) {
            name_at[at] = names[round % 3];
            offset_at[at] = round * 100 + at - start;
        }
        for (uint64_t at = 0; at < SIZE; at++)
            assert_frame(1, at, name_at[at] ? name_at[at] : "[unknown]",
                         name_at[at] ? offset_at[at] : at);
    }
}

static void a_child_has_a_copy_that_outlives_its_parent(void **state)
{
    (void)state;
    map(2, 0x8000, 0x9000, 0, "/of-an-earlier-process");
    map(1, 0x1000, 0x2000, 0, "/a");
    address_spaces_fork(&spaces, 1, 2);
    map(1, 0x1000, 0x2000, 0, "/b");
    address_spaces_forget(&spaces, 1);
    assert_null(address_spaces_find(&spaces, 1));
    assert_frame(2, 0x1000, "/a", 0);
    assert_frame(2, 0x8000, "[unknown]", 0x8000);
}

static void processes_share_a_file_but_not_generated_code(void **state)
{
    (void)state;
    for (pid_t pid = 1; pid <= 2; pid++) {
        map(pid, 0x1000, 0x2000, 0, "/a");
        map(pid, 0x3000, 0x4000, 0, "//anon");
    }
    assert_ptr_equal(look_up(1, 0x1000).binary, look_up(2, 0x1000).binary);
    assert_frame(1, 0x3010, "[jit 1]", 0x3010);
    assert_frame(2, 0x3010, "[jit 2]", 0x3010);
}

static void two_builds_at_one_path_are_two_binaries(void **state)
{
    struct mapped mapped = {1, 0x1000, 0x1000, 0, "/a (deleted)", .identity.inode = 7};
    const struct binary *first = address_spaces_binary(&spaces, &mapped);

    (void)state;
    assert_string_equal(first->name, "/a");
    mapped.identity.inode++;
    assert_ptr_not_equal(address_spaces_binary(&spaces, &mapped), first);
}

#define SPACES_TEST(function) cmocka_unit_test_setup_teardown(function, open_spaces, close_spaces)

TEST_GROUP(test_address_spaces)
{
    const struct CMUnitTest tests[] = {
        SPACES_TEST(an_address_becomes_an_offset_in_its_file),
        SPACES_TEST(a_mapping_inside_another_splits_it),
        SPACES_TEST(overlapping_mappings_agree_with_a_plain_array),
        SPACES_TEST(a_child_has_a_copy_that_outlives_its_parent),
        SPACES_TEST(processes_share_a_file_but_not_generated_code),
        SPACES_TEST(two_builds_at_one_path_are_two_binaries),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
