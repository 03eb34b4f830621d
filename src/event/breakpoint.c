/* Hardware breakpoints, written as mem:ADDRESS[/LENGTH][:ACCESS]. */
#include <inttypes.h>
#include <linux/hw_breakpoint.h>
#include <string.h>

#include "event/resolver.h"
#include "sys/kernel.h"

static int read_access(struct word word, uint32_t *access, struct error *error)
{
    if (name_in_list(word.text, "r,w,rw,wr,x")) {
        *access = (strpbrk(word.text, "rR") ? HW_BREAKPOINT_R : 0) |
                  (strpbrk(word.text, "wW") ? HW_BREAKPOINT_W : 0) |
                  (strpbrk(word.text, "xX") ? HW_BREAKPOINT_X : 0);
        return 0;
    }

    int rc = ERROR_AT(error, word, "a breakpoint's access is r, w, rw or x, not '%s'", word.text);
    error_hint(error, "modifiers come in a field of their own, as in mem:0x404018/8:w:u");
    return rc;
}

static int read_place(struct arena *arena, struct word place, struct encoding *encoding,
                      struct error *error)
{
    size_t slash = strcspn(place.text, "/");
    struct word address = word_slice(arena, place, 0, slash);

    /* nm prints addresses so, and C's rules would read them as octal. */
    if (address.text[0] == '0' && address.text[1] && name_fold(address.text[1]) != 'x') {
        int rc = ERROR_AT(error, address, "an address with leading zeros is ambiguous");
        error_hint(error, "write 0x%s", address.text);
        return rc;
    }

    int rc = read_number(address, "an address", UINT64_MAX, &encoding->config1, error);
    if (rc < 0)
        error_hint(error, "write it as in mem:0x404018/8:w");
    if (rc < 0 || !place.text[slash])
        return rc;

    struct word length = word_slice(arena, place, slash + 1, strlen(place.text));
    if (text_to_u64(length.text, &encoding->config2) < 0 || encoding->config2 > 8 ||
        __builtin_popcountll(encoding->config2) != 1)
        return ERROR_AT(error, length, "a breakpoint covers 1, 2, 4 or 8 bytes, not '%s'",
                        length.text);
    return 0;
}

int resolve_breakpoint(struct machine *machine, const struct spec *spec, struct event_def *def,
                       struct error *error)
{
    struct encoding *encoding = &def->encoding;
    int rc;

    *encoding = (struct encoding){.type = PERF_TYPE_BREAKPOINT, .bp_type = HW_BREAKPOINT_RW};
    if (!spec->fields.count)
        return ERROR_AT(error, spec->whole, "a breakpoint needs an address");
    if ((rc = refuse_extras(spec, 2, error)) < 0)
        return rc;
    if (spec->fields.count > 1 &&
        (rc = read_access(spec->fields.items[1], &encoding->bp_type, error)) < 0)
        return rc;
    encoding->config2 = encoding->bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
    rc = read_place(machine->arena, spec->fields.items[0], encoding, error);
    def->name =
        arena_printf(machine->arena, "mem:0x%" PRIx64 "/%" PRIu64 ":%s%s%s", encoding->config1,
                     encoding->config2, encoding->bp_type & HW_BREAKPOINT_R ? "r" : "",
                     encoding->bp_type & HW_BREAKPOINT_W ? "w" : "",
                     encoding->bp_type & HW_BREAKPOINT_X ? "x" : "");
    def->family = "breakpoint";
    def->description = "Accesses to an address, counted by a debug register";
    def->has_encoding = true;
    return rc;
}
