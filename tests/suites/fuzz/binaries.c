/*
 * Names and unwinds in a damaged binary. The input is a list of changes to /bin/true, and a stack.
 */
#include <stdio.h>
#include <string.h>

#include "fuzz.h"
#include "symbols/debug_info.h"
#include "symbols/names.h"
#include "symbols/unwind.h"

enum { MAX_SIZE = 1 << 17, BASE = 0x100000, CHANGE_SIZE = 4 };

static size_t read_changed(const struct input *in, char *image)
{
    FILE *file = fopen("/bin/true", "re");
    size_t size = file ? fread(image, 1, MAX_SIZE, file) : 0;

    if (!size)
        abort();
    fclose(file);
    for (size_t at = 0; at + CHANGE_SIZE <= in->size; at += CHANGE_SIZE) {
        uint32_t change;

        memcpy(&change, in->bytes + at, sizeof(change));
        image[(change >> 8) % size] = (char)change;
    }
    return size;
}

void fuzz(struct input *in)
{
    static struct call_stack stack;
    static char changed[MAX_SIZE];
    struct source_place places[MAX_INLINE_DEPTH];
    struct address_spaces spaces;
    size_t size = read_changed(in, changed);
    char *image = malloc(size);

    if (!image)
        return;
    address_spaces_open(&spaces, &in->cli.arena, 0);
    address_spaces_map(&spaces, &(struct mapped){1, BASE, size, .name = "/nonexistent/true"});

    const struct code_context context = {&spaces, address_spaces_find(&spaces, 1), 0};
    struct binary *binary = frame_at(&context, BASE).binary;
    bool is_elf = binary_adopt_image(binary, memcpy(image, changed, size), size);
    for (uint64_t offset = in->size % 509; is_elf && offset < size; offset += 509) {
        /* Every other walk lacks the frame pointer, as that of a blocked thread does. */
        struct user_state state = {.stack = in->bytes, .stack_size = in->size};

        state.registers.known = offset % 2 ? UINT64_MAX : ~(UINT64_C(1) << REGISTER_FP);
        state.registers.values[REGISTER_PC] = BASE + offset;
        stack.depth = 0;
        unwind(&context, &state, &stack);
        symbol_name(stack.frames[0].binary, frame_function(stack.frames[0]));
        debug_info_places(binary, offset, places);
    }
    address_spaces_close(&spaces);
}
