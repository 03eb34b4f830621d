#include "profile/remarks.h"

#include <string.h>

#include "profile/scripts.h"

enum { MAX_BINARIES_NAMED = 8 };

const char *remark_share(struct arena *arena, uint64_t part, uint64_t whole)
{
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;

    if (percent < 1 && part)
        return "under 1%";
    return arena_printf(arena, "%.0f%%", percent > 99 && part < whole ? 99 : percent);
}

static bool is_at_least_percent(const struct profile *profile, uint64_t part, unsigned percent)
{
    return part && (double)part * 100 >= (double)profile_sum(profile) * percent;
}

/* --scripts cannot reach a process that runs already. */
static const char *remedy_for_scripts(const struct profile *profile, enum runtime runtime)
{
    bool is_launch = !profile->run.subject;

    if (is_launch && runtime == RUNTIME_OLD_PYTHON)
        return "use --scripts with Python 3.12 or later, as no earlier one can name them";
    if (is_launch && runtime != RUNTIME_NONE && runtime != RUNTIME_DOTNET)
        return "use --scripts";
    return runtime_remedy(runtime);
}

static void note_interpreter(struct arena *arena, struct profile *profile)
{
    uint64_t amount;
    enum runtime runtime = profile_runtime(profile, &amount);

    if ((runtime == RUNTIME_PYTHON || runtime == RUNTIME_OLD_PYTHON) &&
        is_at_least_percent(profile, amount, 20) && !profile_names_scripts(profile))
        VEC_ADD(arena, &profile->run.notes,
                arena_printf(arena, "%s is in Python itself. To see the script's functions, %s.",
                             remark_share(arena, amount, profile_sum(profile)),
                             remedy_for_scripts(profile, runtime)));
}

static const char *remedy_for_unnamed(struct arena *arena, const struct profile *profile,
                                      const struct binary *binary)
{
    uint64_t amount;

    if (binary->kind == BINARY_FILE)
        return arena_printf(arena,
                            "code of %s that has no names; install its debug package, use "
                            "--debuginfod, or do not strip it.",
                            binary->name);
    if (binary->kind == BINARY_JIT)
        return arena_printf(arena, "generated code that has no names; %s.",
                            remedy_for_scripts(profile, profile_runtime(profile, &amount)));
    return NULL;
}

/* A build may delete thousands of programs, so only the first few are named. */
static void warn_of_binary(struct arena *arena, struct profile *profile, size_t *count,
                           const char *warning)
{
    if (++*count <= MAX_BINARIES_NAMED)
        strings_intern(arena, &profile->run.warnings, warning);
}

/* The JITs of all processes share one note, as do a file's several identities. */
static bool shares_note(const struct binary *a, const struct binary *b)
{
    return a->kind == b->kind && (a->kind == BINARY_JIT || strcmp(a->name, b->name) == 0);
}

void remark_on_names(struct arena *arena, struct profile *profile,
                     const binary_coverage_vec *coverage, bool keeps_scripts)
{
    size_t problems = 0;
    uint64_t unnamed = 0;

    for (size_t i = 0; i < coverage->count; i++) {
        const struct binary_coverage *each = &coverage->items[i];
        const struct binary *b = each->binary;

        if (b->name_problem && (each->has_unnamed || b->kind == BINARY_JIT))
            warn_of_binary(arena, profile, &problems,
                           arena_printf(arena, "%s %s: %s", b->name,
                                        b->kind == BINARY_JIT ? "may lack names" : "has no names",
                                        b->name_problem));
        if (b->source_problem)
            warn_of_binary(arena, profile, &problems,
                           arena_printf(arena, "%s lacks lines or inlined functions: %s", b->name,
                                        b->source_problem));
        unnamed += b->name_problem ? 0 : each->unnamed;
        if (i + 1 < coverage->count && shares_note(b, each[1].binary))
            continue;

        const char *remedy = !keeps_scripts && is_at_least_percent(profile, unnamed, 5)
                                 ? remedy_for_unnamed(arena, profile, b)
                                 : NULL;
        if (remedy)
            VEC_ADD(arena, &profile->run.notes,
                    arena_printf(arena, "%s is in %s",
                                 remark_share(arena, unnamed, profile_sum(profile)), remedy));
        unnamed = 0;
    }
    if (!keeps_scripts)
        note_interpreter(arena, profile);
    if (problems > MAX_BINARIES_NAMED)
        VEC_ADD(arena, &profile->run.warnings,
                arena_printf(arena, "%zu more binaries lack names or lines",
                             problems - MAX_BINARIES_NAMED));
}

/* A stack that reaches one of these lacks only the start-up code, if anything. */
static bool is_start_of_thread(const struct function *function)
{
    static const char *const names[] = {"main",
                                        "_start",
                                        "__libc_start_main",
                                        "__libc_start_call_main",
                                        "start_thread",
                                        "clone",
                                        "clone3",
                                        "__clone3",
                                        "_dl_start",
                                        "_dl_start_user",
                                        "_dl_init",
                                        "runtime.goexit",
                                        "runtime.goexit.abi0",
                                        "runtime.mcall",
                                        "runtime.morestack.abi0",
                                        "runtime.morestack"};

    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (strcmp(function->name, names[i]) == 0)
            return true;
    return false;
}

/* Frame pointers end in the C library's start-up code, which has no name without debug symbols. */
static bool reaches_start(const struct profile *profile, const struct call_path *path,
                          enum stack_end end)
{
    enum { START_UP_DEPTH = 4 };

    for (size_t i = 0; i < START_UP_DEPTH && i < path->depth + !path->depth; i++) {
        uint32_t location = path->depth ? path->callers[i] : path->leaves[0].location;
        const struct function *function =
            &profile->functions.items[profile->locations.items[location].function];

        if (is_start_of_thread(function) && (path->depth || path->leaf_count == 1))
            return true;
        if (!i && path->depth && end == END_FRAME_POINTER &&
            strncmp(function->name, "libc.so.6+", 10) == 0)
            return true;
    }
    return false;
}

static const char *cause_of(struct arena *arena, const struct profile *profile, enum stack_end end,
                            uint32_t stack_size)
{
    enum { MAX_STACK_SIZE = 65528 };
    enum call_graph how = profile->call_graph;
    uint64_t amount;

    switch (end) {
    case END_OF_COPY:
        if (!stack_size || stack_size >= MAX_STACK_SIZE)
            return "the stack is larger than can be copied; compile with -fno-omit-frame-pointer";
        return arena_printf(arena,
                            "only %u bytes of a stack were copied; use --call-graph=dwarf,%d, or "
                            "compile with -fno-omit-frame-pointer",
                            stack_size, MAX_STACK_SIZE);
    case END_OF_CHAIN:
        return "the kernel follows only so many frame pointers; use -g, or as root raise "
               "kernel.perf_event_max_stack";
    case END_TOO_DEEP:
        return "only the innermost 1,024 frames are kept";
    case END_NO_TABLE:
        return "some code has neither unwinding tables nor frame pointers; compile it with "
               "-fasynchronous-unwind-tables";
    case END_IN_JIT:
        if (profile_runtime(profile, &amount) == RUNTIME_JAVA)
            return "generated code keeps no frame pointers; start Java with "
                   "-XX:+PreserveFramePointer, as --scripts does";
        return "generated code keeps no frame pointers; have its generator keep them";
    case END_COPY_LOST:
        return "the events came faster than stacks could be copied; raise -c";
    case END_NO_MEMORY:
        if (how == CALLS_EXACT)
            return "memory ran short, so the lightest stacks kept only their innermost frames; "
                   "allow more memory, or record a part with --inside";
        return "memory ran short, so new stacks kept only their innermost frames; allow more "
               "memory, lower -F, or record for less time";
    default:
        if (how != CALLS_BY_FRAME_POINTER)
            return "unwinding tables are used only in 64-bit programs; compile with "
                   "-fno-omit-frame-pointer";
        return "they pass through code without frame pointers; use -g, which does without them";
    }
}

void remark_on_stacks(struct arena *arena, struct profile *profile, const struct stacks *stacks,
                      uint32_t stack_size)
{
    uint64_t weights[STACK_ENDS] = {0};

    profile->has_truncated = true;
    for (size_t i = 0; i < profile->paths.count; i++) {
        struct call_path *path = &profile->paths.items[i];
        enum stack_end end = ((const uint32_t *)stacks->chains.entries.items[i]->key)[CHAIN_END];

        if (end == END_WHOLE || !path->leaf_count || reaches_start(profile, path, end))
            continue;
        weights[end] += path_weight(path);
        /* Where frame pointers end, nothing shows that there were more callers. */
        path->is_truncated = end != END_FRAME_POINTER;
        profile->truncated += path->is_truncated ? path_weight(path) : 0;
    }
    for (enum stack_end end = 0; end < STACK_ENDS; end++) {
        bool is_unsure = end == END_FRAME_POINTER;

        if (is_at_least_percent(profile, weights[end], is_unsure ? 10 : end != END_NO_MEMORY))
            VEC_ADD(
                arena, &profile->run.warnings,
                arena_printf(arena, "%s of the profile is in stacks that %s: %s",
                             remark_share(arena, weights[end], profile_sum(profile)),
                             is_unsure ? "do not reach main or a thread's start" : "were cut short",
                             cause_of(arena, profile, end, stack_size)));
    }
    if (stacks->has_merged_threads)
        VEC_ADD(arena, &profile->run.notes,
                "There were thousands of threads, so the later ones are told apart only by name.");
}
