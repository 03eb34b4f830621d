#include "symbols/call_sites.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/debug_info.h"
#include "symbols/names.h"

enum { MAX_NESTING = 256, MAX_FUNCTIONS_SEARCHED = 200 };

#define AMBIGUOUS UINT64_MAX

struct call {
    uint64_t address; /* One within the instruction. */
    bool is_tail;
    const char *target_name; /* NULL for an indirect call. */
    uint64_t target;         /* 0 if the DWARF data only declares it. */
};

struct caller {
    struct binary *binary; /* NULL until the calls have been read. */
    uint64_t start;
    VEC(struct call) calls;
};

static uint64_t start_of(Dwarf_Die *function, uint64_t bias)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;

    /* Code that the linker dropped keeps its entry, with an address of 0 or 1. */
    return elfutils_load()->dwarf_ranges(function, 0, &base, &start, &end) > 0 && start > 1
               ? start + bias
               : 0;
}

/* Before DWARF 5, gcc wrote the same under other names. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned other, Dwarf_Attribute *room)
{
    const struct elfutils *dw = elfutils_load();

    return dw->dwarf_attr(die, name, room) ? room : dw->dwarf_attr(die, other, room);
}

static struct call read_call(Dwarf_Die *site, uint64_t bias)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const struct elfutils *dw = elfutils_load();
    Dwarf_Attribute room;
    Dwarf_Addr address;
    Dwarf_Die target;
    struct call call = {.is_tail = either(site, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &room)};

    if (dw->dwarf_formaddr(either(site, DW_AT_call_return_pc, DW_AT_low_pc, &room), &address) == 0)
        call.address = address - 1 + bias;
    else if (dw->dwarf_formaddr(dw->dwarf_attr(site, DW_AT_call_pc, &room), &address) == 0)
        call.address = address + bias;
    if (!dw->dwarf_formref_die(either(site, DW_AT_call_origin, DW_AT_abstract_origin, &room),
                               &target) ||
        dw->dwarf_tag(&target) != DW_TAG_subprogram)
        return call;
    call.target = start_of(&target, bias);
    for (size_t i = 0; i < ARRAY_SIZE(names) && !call.target_name; i++)
        call.target_name = dw->dwarf_formstring(dw->dwarf_attr_integrate(&target, names[i], &room));
    return call;
}

static void read_calls(struct arena *arena, struct caller *caller, Dwarf_Die *scope, uint64_t bias,
                       size_t depth)
{
    const struct elfutils *dw = elfutils_load();
    Dwarf_Die die;

    for (int rc = dw->dwarf_child(scope, &die); rc == 0 && depth < MAX_NESTING;
         rc = dw->dwarf_siblingof(&die, &die)) {
        int tag = dw->dwarf_tag(&die);

        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            VEC_ADD(arena, &caller->calls, read_call(&die, bias));
        else if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block)
            read_calls(arena, caller, &die, bias, depth + 1);
    }
}

/* Returns the function around the address, or NULL if it has no DWARF data. */
static const struct caller *function_at(struct call_sites *s, struct binary *binary,
                                        uint64_t address)
{
    Dwarf_Die die;
    uint64_t bias;
    struct caller *function = address && debug_info_function_at(binary, address, &die, &bias)
                                  ? MAP_GET(&s->arena, &s->functions, die.addr, struct caller)
                                  : NULL;

    if (function && !function->binary) {
        *function = (struct caller){binary, start_of(&die, bias)};
        read_calls(&s->arena, function, &die, bias, 0);
    }
    return function;
}

/* Returns 0 unless just one function of the binary has that name. A version after it is ignored. */
static uint64_t address_of_name(struct call_sites *s, struct binary *binary, const char *name)
{
    struct map *addresses = MAP_GET(&s->arena, &s->names, binary, struct map);

    if (addresses && !addresses->entries.count)
        VEC_FOR (symbol, binary_symbols(binary)) {
            uint64_t *known =
                strstr(symbol->name, "@plt")
                    ? NULL
                    : map_value(map_entry(&s->arena, addresses, symbol->name,
                                          strcspn(symbol->name, "@"), sizeof(*known)));

            if (known)
                *known = !*known || *known == symbol->start ? symbol->start : AMBIGUOUS;
        }

    const uint64_t *address = addresses ? map_find(addresses, name, strlen(name)) : NULL;
    return address && *address != AMBIGUOUS ? *address : 0;
}

/* The state of a search for the ways from a call to the function that was seen to run. */
struct search {
    struct call_sites *sites;
    struct binary *binary; /* These three describe that function. */
    const char *name;
    const struct caller *function;

    struct frame way[MAX_TAIL_CALLS];
    const struct caller *on_way[MAX_TAIL_CALLS];
    size_t searched, ways;
    struct frame *shared; /* What all the ways so far begin with. */
    size_t shared_count;
};

static struct frame frame_at_address(struct binary *binary, uint64_t address)
{
    struct frame frame = {binary, 0};

    binary_offset_of(binary, address, &frame.offset);
    return frame;
}

/* Where two ways part, the function is certain but the line is not, so its start stands for it. */
static void add_way(struct search *s, size_t length)
{
    size_t same = 0;

    if (!s->ways++) {
        memcpy(s->shared, s->way, length * sizeof(*s->way));
        s->shared_count = length;
        return;
    }
    while (same < length && same < s->shared_count && s->shared[same].offset == s->way[same].offset)
        same++;
    if (same < length && same < s->shared_count) {
        s->shared[same] = frame_at_address(s->on_way[same]->binary, s->on_way[same]->start);
        same++;
    }
    s->shared_count = same;
}

static bool is_named(const char *symbol, const char *name)
{
    return symbol && strcspn(symbol, "@") == strlen(name) &&
           strncmp(symbol, name, strlen(name)) == 0;
}

static const struct caller *target_of(struct search *s, struct binary *binary,
                                      const struct call *call)
{
    uint64_t address =
        call->target ? call->target : address_of_name(s->sites, binary, call->target_name);

    if (address)
        return function_at(s->sites, binary, address);
    return function_at(s->sites, s->binary,
                       address_of_name(s->sites, s->binary, call->target_name));
}

/* `depth` tail calls lead up to this call. An indirect one may lead anywhere. */
static void follow(struct search *s, struct binary *binary, const struct call *call, size_t depth)
{
    bool has_arrived = !call->target_name || is_named(s->name, call->target_name);
    const struct caller *target = has_arrived ? NULL : target_of(s, binary, call);

    for (size_t i = 0; i < depth; i++)
        if (s->on_way[i] == target)
            return;
    if (has_arrived || (target && (target == s->function || depth == MAX_TAIL_CALLS ||
                                   ++s->searched > MAX_FUNCTIONS_SEARCHED))) {
        add_way(s, depth);
        return;
    }
    if (!target)
        return;
    s->on_way[depth] = target;
    VEC_FOR (next, &target->calls) {
        if (!next->is_tail)
            continue;
        s->way[depth] =
            frame_at_address(target->binary, next->address ? next->address : target->start);
        follow(s, target->binary, next, depth + 1);
    }
}

size_t call_sites_between(struct call_sites *sites, struct frame caller, struct frame callee,
                          struct frame found[MAX_TAIL_CALLS])
{
    struct search search = {sites, callee.binary, .shared = found};
    uint64_t from;
    uint64_t to;

    if (!binary_is_readable(caller.binary) || !binary_is_readable(callee.binary) ||
        !binary_address_of(caller.binary, caller.offset, &from) ||
        !binary_address_of(callee.binary, callee.offset, &to))
        return 0;

    const struct caller *function = function_at(sites, caller.binary, from);
    for (size_t i = 0; function && i < function->calls.count; i++) {
        if (function->calls.items[i].address != from)
            continue;
        search.name = frame_function(callee).name;
        search.function = function_at(sites, callee.binary, to);
        follow(&search, caller.binary, &function->calls.items[i], 0);
        break;
    }
    return search.shared_count;
}
