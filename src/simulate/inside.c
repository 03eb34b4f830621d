#include "simulate/inside.h"

#include <string.h>
#include <sys/param.h>

#include "symbols/demangle.h"
#include "symbols/names.h"

/* How often the simulator passed the entries of one name's ranges. */
struct entries {
    uint64_t by_role[ROLES];
    const char *twin; /* A function that shares code which ran. */
};

static void count_entries(struct journal journal, const entry_meaning_vec *meanings,
                          struct entries *entries, size_t count)
{
    struct journal_entry entry;

    for (size_t offset = 0; journal_next(journal, &offset, &entry);) {
        if (entry.head.kind != SIM_CALLS_INSIDE || entry.head.id >= meanings->count)
            continue;

        struct entry_meaning meaning = meanings->items[entry.head.id];
        for (size_t i = 0; i < count; i++) {
            if (!(meaning.names >> i & 1))
                continue;
            entries[i].by_role[meaning.role] += entry.head.address;
            entries[i].twin = meaning.twin && entry.head.address ? meaning.twin : entries[i].twin;
        }
    }
}

/* Branches back to an entry are taken off, and in an inlined copy they can outnumber the calls. */
static uint64_t passes(const struct entries *entries, enum range_role role)
{
    return entries->by_role[role] > INT64_MAX ? 1 : entries->by_role[role];
}

static uint64_t calls_of(const struct entries *entries)
{
    uint64_t whole = passes(entries, ROLE_FUNCTION) + passes(entries, ROLE_INLINED);
    uint64_t calls = MAX(whole, passes(entries, ROLE_PART));

    return calls ? calls : passes(entries, ROLE_INLINED_REST) > 0;
}

static const char *why_approximate(struct arena *arena, const char *name,
                                   const struct entries *entries)
{
    if (entries->twin)
        return arena_printf(arena,
                            "%s and %s are the same code, so the calls of both are counted; if the "
                            "build folded them, link with --icf=none and compile with -fno-ipa-icf",
                            name, arena_keep(arena, entries->twin));
    if (passes(entries, ROLE_INLINED) || passes(entries, ROLE_INLINED_REST))
        return arena_printf(arena,
                            "%s was inlined, so it is counted by its debug data, which is "
                            "approximate; mark it noinline for an exact count",
                            name);
    if (passes(entries, ROLE_PART) > passes(entries, ROLE_FUNCTION))
        return arena_printf(arena,
                            "the start of %s was inlined and is not counted; build it with -g, or "
                            "mark it noinline",
                            name);
    return NULL;
}

/* Offers the functions that have the name in some namespace, class or package. */
static void suggest_qualified(struct arena *arena, struct binary *binary, const char *name,
                              struct suggestions *qualified)
{
    static const char *const prefixes[] = {"*::", "*."};

    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
        function_range_vec found =
            function_ranges_find(binary, arena_printf(arena, "%s%s", prefixes[i], name), NULL);

        VEC_FOR (range, &found) {
            if (range->role != ROLE_FUNCTION)
                continue;

            struct symbol symbol = frame_function((struct frame){binary, range->start});
            const char *whole = name_without_parameters(arena, symbol_name(binary, symbol));
            suggest_consider(qualified, arena_keep(arena, whole));
        }
    }
}

static bool suggest_near_names(struct arena *arena, const struct range_server *server,
                               const char *name, struct error *error)
{
    struct suggestions near = {.typed = name}, qualified = near;

    VEC_FOR (file, &server->files) {
        struct binary binary = binary_at_path(arena, file->path);

        function_ranges_find(&binary, name, &near);
        suggest_qualified(arena, &binary, name, &qualified);
        binary_close(&binary);
    }
    return suggest_hint(&qualified, error) || suggest_hint(&near, error);
}

static void hint_at_script_functions(const struct range_server *server, const char *name,
                                     struct error *error)
{
    enum runtime runtime = range_server_runtime(server);
    struct suggestions near = {.typed = name};

    VEC_FOR (function, &server->script_functions)
        suggest_consider(&near, *function);
    if (runtime == RUNTIME_JAVA)
        error_hint(
            error,
            "on x86-64, write a method of the program's own as [CLASS.]METHOD[(TYPES)], such as "
            "'Reader.parse(int, java.lang.String)'; those of the JDK cannot be counted");
    else if (!runtime)
        error_hint(
            error,
            "with --scripts it means a function of Python, JavaScript or Java, and none ran");
    else if (!server->script_functions.count)
        error_hint(error, "no functions of a script were found; %s", runtime_remedy(runtime));
    else if (!suggest_hint(&near, error))
        error_hint(error, "'hwcount record --scripts --simulate' lists the functions that run");
}

static int refuse_name(struct arena *arena, const struct range_server *server, size_t index,
                       struct exit_info exit, struct error *error)
{
    const char *name = server->inside->items[index];
    const struct served_file *owner = NULL;
    const struct served_file *unreadable = NULL;
    const char *failure = "";

    VEC_FOR (file, &server->files) {
        owner = !owner && file->names >> index & 1 ? file : owner;
        unreadable = !unreadable && file->problem ? file : unreadable;
    }
    if (exit_status_of(exit))
        failure =
            arena_printf(arena, ", and the command ended with status %d", exit_status_of(exit));

    int rc = owner ? ERROR(error, ENOENT, "--inside: '%s' is in %s, but it never ran%s", name,
                           owner->path, failure)
                   : ERROR(error, ENOENT, "--inside: no function named '%s' ran%s", name, failure);
    enum runtime runtime = range_server_runtime(server);

    if (server->is_of_scripts) {
        hint_at_script_functions(server, name, error);
        return rc;
    }
    if (!owner && runtime >= RUNTIME_OLD_PYTHON && runtime <= RUNTIME_JAVA) {
        error_hint(error, "if it is a function of the script, add --scripts");
        return rc;
    }

    const char *near = !owner && suggest_near_names(arena, server, name, error)
                           ? arena_printf(arena, "%s ", error->hint)
                           : "";

    if (!owner && !*near && unreadable)
        error_hint(error, "%s could not be searched: %s", unreadable->path, unreadable->problem);
    else
        error_hint(error,
                   "%s%cf it was inlined%s, build it with -g; 'hwcount record --simulate' lists "
                   "the functions that run",
                   near, *near ? 'I' : 'i', owner ? "" : " or stripped");
    return rc;
}

int inside_collect(struct arena *arena, struct journal journal, const struct range_server *server,
                   struct run_info *run, const char **approximation, struct error *error)
{
    const string_vec *names = server->inside;
    struct entries *entries = arena_array(arena, names->count, sizeof(*entries));
    const char *list = NULL;

    *approximation = NULL;
    if (!entries)
        return ERROR_NO_MEMORY(error);
    if (server->script_problem) {
        int rc = ERROR(error, ENOTSUP, "--inside cannot count exactly in this JVM: %s",
                       server->script_problem);

        error_hint(error,
                   "'hwcount record --scripts --simulate' gives each compiled method's total");
        return rc;
    }
    count_entries(journal, &server->cache->meanings, entries, names->count);
    for (size_t i = 0; i < names->count; i++) {
        const char *why = why_approximate(arena, names->items[i], &entries[i]);

        if (!calls_of(&entries[i]))
            return refuse_name(arena, server, i, run->exit, error);
        VEC_ADD(arena, &run->inside,
                (struct inside_function){names->items[i], calls_of(&entries[i]), why != NULL});
        if (why && !*approximation)
            *approximation = why;
        list = arena_join(arena, list, ", ", names->items[i]);
    }
    VEC_ADD(arena, &run->notes, arena_printf(arena, "Counted only inside %s.", list));
    VEC_FOR (file, &server->files)
        if (file->names && file->problem)
            VEC_ADD(arena, &run->warnings,
                    arena_printf(arena, "inlined calls in %s may be missing from the counts: %s",
                                 file->path, file->problem));
    return 0;
}
