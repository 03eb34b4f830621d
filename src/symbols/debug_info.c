/* .debug_aranges is not used, because clang and Go do not write it. */
#include "symbols/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/go_table.h"
#include "sys/memory_limits.h"

enum { MAX_NESTING = 256, MAX_ORIGIN_LINKS = 8, EXPANSION = 8 };

/* Ranges of addresses. The `rank` of each is the position of the item that it belongs to. */
typedef symbol_vec range_index;

struct unit {
    Dwarf_Die die;   /* It has the line table. */
    Dwarf_Die split; /* It has the functions. It is `die` unless they are in a .dwo file. */
    bool is_indexed;
    VEC(Dwarf_Die) functions;
    range_index function_ranges;
};

struct debug_info {
    const struct elfutils *dw;
    struct binary *binary;
    Dwarf *dwarf;
    Dwarf_Addr bias;
    VEC(struct unit) units;
    range_index unit_ranges;
    struct map strings;    /* From elfutils' pointer to a name or a path, to our copy. */
    struct map qualifiers; /* From a function's entry to the namespaces around it. */
};

/* Code that the linker dropped keeps its entries, with an address of 0 or 1. */
static bool add_ranges(struct debug_info *d, range_index *index, Dwarf_Die *die, size_t position)
{
    size_t before = index->count;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;

    for (ptrdiff_t at = 0; (at = d->dw->dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start > 1 && end > start)
            VEC_ADD(&d->binary->tables, index, (struct symbol){start, end - start, NULL, position});
    return index->count > before;
}

static void index_units(struct debug_info *d)
{
    Dwarf_CU *cu = NULL;
    Dwarf_Die die;
    uint8_t type;
    int rc;

    while ((rc = d->dw->dwarf_get_units(d->dwarf, cu, &cu, NULL, &type, &die, NULL)) == 0)
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(d, &d->unit_ranges, &die, d->units.count))
            VEC_ADD(&d->binary->tables, &d->units, (struct unit){.die = die, .split = die});
    if (rc < 0 || !d->units.count)
        d->binary->source_problem = "its debug data is damaged";
    symbols_sort(&d->unit_ranges);
}

/* elfutils ends the process when it runs out of memory, and decompresses every section at once. */
static bool has_room_for_dwarf(const struct elfutils *dw, struct binary *b)
{
    const char *debug_path = NULL;
    struct stat status;
    GElf_Shdr header;

    dw->dwfl_module_getsymtab(b->module);
    dw->dwfl_module_info(b->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_path);
    if (debug_path && stat(debug_path, &status) == 0)
        return memory_has_room(EXPANSION * (uint64_t)status.st_size);
    return !binary_section(b, ".debug_info", &header) || header.sh_size > b->size ||
           memory_has_room(header.sh_size * 2 * EXPANSION);
}

static void explain_missing_dwarf(const struct elfutils *dw, struct binary *b)
{
    enum { COMPRESSED_BY_ZSTD = 2 };
    const char *message = dw->dwfl_errmsg(-1);
    const char *debug_path = NULL;
    GElf_Shdr header;
    GElf_Chdr compression;
    Elf_Scn *section = binary_section(b, ".debug_info", &header);

    dw->dwfl_module_info(b->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_path);
    if (section && dw->gelf_getchdr(section, &compression) &&
        compression.ch_type == COMPRESSED_BY_ZSTD)
        b->source_problem = "its debug data is compressed with zstd, which this elfutils cannot "
                            "read; use -gz=zlib, or elfutils 0.189";
    else if (section)
        b->source_problem = arena_printf(b->arena, "its debug data is damaged (%s)", message);
    else if (debug_path && strcmp(debug_path, b->path ? b->path : b->name) != 0)
        b->source_problem = arena_printf(b->arena,
                                         "%s is damaged, has no debug data, or is compressed with "
                                         "zstd, which takes elfutils 0.189",
                                         debug_path);
}

Dwarf *debug_info_open(struct binary *b)
{
    if (b->debug_info || !binary_module(b))
        return b->debug_info ? b->debug_info->dwarf : NULL;

    struct debug_info *d = b->debug_info = ARENA_NEW(&b->tables, struct debug_info);
    if (!d)
        return NULL;
    *d = (struct debug_info){.dw = elfutils_load(), .binary = b};
    if (!has_room_for_dwarf(d->dw, b)) {
        b->source_problem = "there was too little memory to read its debug data";
        return NULL;
    }
    d->dwarf = d->dw->dwfl_module_getdwarf(b->module, &d->bias);
    if (d->dwarf)
        index_units(d);
    else
        explain_missing_dwarf(d->dw, b);
    return d->dwarf;
}

static const char *text_of(const struct debug_info *d, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return d->dw->dwarf_formstring(d->dw->dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(const struct debug_info *d, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return d->dw->dwarf_formudata(d->dw->dwarf_attr(die, name, &attribute), &number) == 0 ? number
                                                                                          : 0;
}

/* The namespaces and classes around an entry, the innermost first. */
struct scope {
    Dwarf_Die *die;
    struct scope *outer;
    const char *qualifier; /* Such as "ns::type::". It is worked out on first need. */
};

static const char *qualifier_of(struct debug_info *d, struct scope *scope)
{
    if (!scope)
        return "";
    if (!scope->qualifier) {
        const char *outer = qualifier_of(d, scope->outer);
        const char *name = text_of(d, scope->die, DW_AT_name);

        scope->qualifier = name ? arena_printf(&d->binary->tables, "%s%s::", outer, name) : outer;
    }
    return scope->qualifier;
}

/* gcc gives a C++ function no mangled name if it has internal linkage, so its scope is noted. */
static void note_qualifier(struct debug_info *d, Dwarf_Die *function, struct scope *scope)
{
    Dwarf_Attribute attribute;

    if (!scope || d->dw->dwarf_attr(function, DW_AT_linkage_name, &attribute) ||
        !d->dw->dwarf_attr(function, DW_AT_name, &attribute))
        return;

    const char **slot = MAP_GET(&d->binary->tables, &d->qualifiers, function->addr, const char *);
    if (slot)
        *slot = qualifier_of(d, scope);
}

/* A function may be defined in a namespace, a class or another function. */
static void index_functions(struct debug_info *d, struct unit *unit, Dwarf_Die *parent,
                            struct scope *scope, size_t depth)
{
    Dwarf_Die die;

    for (int rc = d->dw->dwarf_child(parent, &die); rc == 0 && depth < MAX_NESTING;
         rc = d->dw->dwarf_siblingof(&die, &die)) {
        int tag = d->dw->dwarf_tag(&die);

        if (tag == DW_TAG_subprogram) {
            note_qualifier(d, &die, scope);
            if (add_ranges(d, &unit->function_ranges, &die, unit->functions.count))
                VEC_ADD(&d->binary->tables, &unit->functions, die);
        }
        if (tag == DW_TAG_lexical_block)
            index_functions(d, unit, &die, scope, depth + 1);
        else if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
                 tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                 tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type)
            index_functions(d, unit, &die, &(struct scope){&die, scope, NULL}, depth + 1);
    }
}

static void index_unit(struct debug_info *d, struct unit *unit)
{
    Dwarf_Die split = {0};
    uint8_t type = 0;

    if (unit->is_indexed)
        return;
    unit->is_indexed = true;
    d->dw->dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && split.addr)
        unit->split = split;
    else if (type == DW_UT_skeleton)
        d->binary->source_problem = "a .dwo file of its split debug data is missing or cannot be "
                                    "read; a .dwp file takes elfutils 0.191";
    index_functions(d, unit, &unit->split, NULL, 0);
    symbols_sort(&unit->function_ranges);
}

static const char *qualified_name(struct debug_info *d, Dwarf_Die die, const char *name)
{
    Dwarf_Attribute link;

    for (size_t i = 0; i < MAX_ORIGIN_LINKS; i++) {
        const char **qualifier = map_find(&d->qualifiers, &die.addr, sizeof(die.addr));

        if (qualifier)
            return arena_printf(d->binary->arena, "%s%s", *qualifier, name);
        if ((!d->dw->dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
             !d->dw->dwarf_attr(&die, DW_AT_specification, &link)) ||
            !d->dw->dwarf_formref_die(&link, &die))
            break;
    }
    return arena_keep(d->binary->arena, name);
}

static const char *inlined_name(struct debug_info *d, Dwarf_Die *call)
{
    const char *symbol = text_of(d, call, DW_AT_linkage_name);
    Dwarf_Attribute link;
    Dwarf_Die origin;

    if (!symbol)
        symbol = text_of(d, call, DW_AT_MIPS_linkage_name);

    const char *name = symbol ? symbol : text_of(d, call, DW_AT_name);
    if (!name ||
        !d->dw->dwarf_formref_die(d->dw->dwarf_attr(call, DW_AT_abstract_origin, &link), &origin))
        return "[inlined]";

    const char **copy = MAP_GET(&d->binary->tables, &d->strings, origin.addr, const char *);
    if (copy && !*copy)
        *copy = symbol ? demangle(d->binary->arena, symbol) : qualified_name(d, origin, name);
    return copy ? *copy : "";
}

/* A relative path is relative to the folder in which the unit was compiled. */
static const char *source_path(struct binary *b, struct unit *unit, const char *file)
{
    struct debug_info *d = b->debug_info;
    const char **copy = file && d ? MAP_GET(&b->tables, &d->strings, file, const char *) : NULL;

    if (!copy || *copy)
        return copy ? *copy : NULL;

    const char *folder = unit && *file != '/' ? text_of(d, &unit->die, DW_AT_comp_dir) : NULL;
    *copy = folder && *folder == '/' ? arena_printf(b->arena, "%s/%s", folder, file)
                                     : arena_keep(b->arena, file);
    return *copy;
}

static void set_call_site(struct debug_info *d, struct unit *unit, Dwarf_Die *call,
                          struct source_place *place)
{
    Dwarf_Files *files;
    size_t count;

    place->line = (unsigned)number_of(d, call, DW_AT_call_line);
    if (place->line && d->dw->dwarf_getsrcfiles(&unit->die, &files, &count) == 0)
        place->file = source_path(
            d->binary, unit,
            d->dw->dwarf_filesrc(files, number_of(d, call, DW_AT_call_file), NULL, NULL));
}

/* Finds the inlined call around the address among the scope's children and their blocks. */
static bool find_call(struct debug_info *d, Dwarf_Die *scope, uint64_t address, Dwarf_Die *call,
                      size_t depth)
{
    Dwarf_Die die;

    for (int rc = d->dw->dwarf_child(scope, &die); rc == 0 && depth < MAX_NESTING;
         rc = d->dw->dwarf_siblingof(&die, &die)) {
        int tag = d->dw->dwarf_tag(&die);

        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
            d->dw->dwarf_haspc(&die, address) <= 0)
            continue;
        if (tag == DW_TAG_inlined_subroutine) {
            *call = die;
            return true;
        }
        if (find_call(d, &die, address, call, depth + 1))
            return true;
    }
    return false;
}

static Dwarf_Die *function_in_unit(struct debug_info *d, struct unit *unit, uint64_t address)
{
    index_unit(d, unit);

    const struct symbol *range = symbols_find(&unit->function_ranges, address);
    return range && range->rank < unit->functions.count ? &unit->functions.items[range->rank]
                                                        : NULL;
}

static struct unit *unit_at(struct binary *b, uint64_t address)
{
    struct debug_info *d = debug_info_open(b) ? b->debug_info : NULL;
    const struct symbol *range = d ? symbols_find(&d->unit_ranges, address - d->bias) : NULL;

    return range && range->rank < d->units.count ? &d->units.items[range->rank] : NULL;
}

bool debug_info_function_at(struct binary *b, uint64_t address, Dwarf_Die *function, uint64_t *bias)
{
    struct unit *unit = unit_at(b, address);
    const Dwarf_Die *found =
        unit ? function_in_unit(b->debug_info, unit, address - b->debug_info->bias) : NULL;

    if (found) {
        *function = *found;
        *bias = b->debug_info->bias;
    }
    return found;
}

static size_t dwarf_places(struct debug_info *d, struct unit *unit, uint64_t address,
                           struct source_place *places)
{
    size_t count = 1;
    int number = 0;
    const Dwarf_Die *function = function_in_unit(d, unit, address);

    if (function) {
        Dwarf_Die scope = *function;

        while (count < MAX_INLINE_DEPTH && find_call(d, &scope, address, &scope, 0)) {
            set_call_site(d, unit, &scope, &places[count - 1]);
            places[count++] = (struct source_place){.function = inlined_name(d, &scope)};
        }
    }

    Dwarf_Line *line = d->dw->dwarf_getsrc_die(&unit->die, address);
    Dwarf_Files *files;
    if (line && d->dw->dwarf_lineno(line, &number) == 0 && number > 0) {
        places[count - 1].file =
            source_path(d->binary, unit, d->dw->dwarf_linesrc(line, NULL, NULL));
        places[count - 1].line = (unsigned)number;
    } else if (!line && d->dw->dwarf_getsrcfiles(&unit->die, &files, NULL) != 0) {
        d->binary->source_problem = "its table of lines is damaged";
    }
    return count;
}

/* Go's table leads outwards from the innermost function, so the places are filled from the end. */
static size_t go_places(struct binary *b, uint64_t address, struct source_place *places)
{
    size_t count = 0;
    struct source_place *place;

    do {
        place = &places[MAX_INLINE_DEPTH - ++count];
        *place = (struct source_place){0};
        place->file = source_path(b, NULL, go_table_line(b->go_table, address, &place->line));

        const char *name =
            count < MAX_INLINE_DEPTH ? go_table_inlined(b->go_table, &address) : NULL;
        place->function = name ? arena_keep(b->arena, name) : NULL;
    } while (place->function);
    memmove(places, place, count * sizeof(*places));
    return count;
}

size_t debug_info_places(struct binary *b, uint64_t address,
                         struct source_place places[MAX_INLINE_DEPTH])
{
    struct unit *unit = unit_at(b, address);

    places[0] = (struct source_place){0};
    if (unit)
        return dwarf_places(b->debug_info, unit, address - b->debug_info->bias, places);
    return go_table_of(b) ? go_places(b, address, places) : 1;
}

bool debug_info_has_lines(struct frame frame)
{
    struct binary *b = frame.binary;
    uint64_t address;

    return (debug_info_open(b) && binary_address_of(b, frame.offset, &address) &&
            unit_at(b, address)) ||
           go_table_of(b);
}

struct inlined_visitor {
    struct debug_info *debug_info;
    void (*visit)(const struct inlined_range *, void *context);
    void *context;
};

static void visit_ranges(const struct inlined_visitor *v, Dwarf_Die *call)
{
    struct debug_info *d = v->debug_info;
    struct inlined_range range = {.function = inlined_name(d, call), .is_first = true};
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;

    for (ptrdiff_t at = 0; (at = d->dw->dwarf_ranges(call, at, &base, &start, &end)) > 0;) {
        if (end <= start)
            continue;
        range.start = start + d->bias;
        range.end = end + d->bias;
        v->visit(&range, v->context);
        range.is_first = false;
    }
}

static void visit_scope(const struct inlined_visitor *v, Dwarf_Die *scope, size_t depth)
{
    const struct elfutils *dw = v->debug_info->dw;
    Dwarf_Die die;

    for (int rc = dw->dwarf_child(scope, &die); rc == 0 && depth < MAX_NESTING;
         rc = dw->dwarf_siblingof(&die, &die)) {
        int tag = dw->dwarf_tag(&die);

        if (tag == DW_TAG_inlined_subroutine)
            visit_ranges(v, &die);
        if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block)
            visit_scope(v, &die, depth + 1);
    }
}

void debug_info_visit_inlined(struct binary *b,
                              void (*visit)(const struct inlined_range *, void *context),
                              void *context)
{
    if (!debug_info_open(b))
        return;

    const struct inlined_visitor visitor = {b->debug_info, visit, context};
    VEC_FOR (unit, &b->debug_info->units) {
        index_unit(b->debug_info, unit);
        VEC_FOR (function, &unit->functions)
            visit_scope(&visitor, function, 0);
    }
}
