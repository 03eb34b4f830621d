#include "run/java_methods.h"

#include <string.h>

#include "base/string_buffer.h"
#include "sys/installed.h"
#include "sys/java_protocol.h"

struct method_pattern {
    const char *class, *method, *types;
};

/* The JVM would refuse these in its options, or take them for separators. */
static bool is_plain(const char *text)
{
    return *text && !strpbrk(text, " \t\n\"'\\/:;,<>[]()?#");
}

/* Splits [CLASS.]METHOD[(TYPES)]. Returns false if it has another form. */
static bool parse_name(struct arena *arena, const char *name, struct method_pattern *pattern)
{
    size_t length = strcspn(name, "(");
    const char *dot = memrchr(name, '.', length);
    const char *method = dot ? dot + 1 : name;
    struct string_buffer types = {0};

    for (const char *at = name + length; *at; at++)
        if (!strchr(" \t\n", *at))
            string_buffer_put(arena, &types, arena_copy(arena, at, 1));
    *pattern = (struct method_pattern){dot ? arena_copy(arena, name, (size_t)(dot - name)) : "*",
                                       arena_copy(arena, method, (size_t)(name + length - method)),
                                       types.length ? string_buffer_text(&types) : "*"};
    return is_plain(pattern->class) &&
           (is_plain(pattern->method) || name_in_list(pattern->method, "<init>,<clinit>"));
}

/* The JVM takes a wildcard only at either end, so what follows one in the middle is given up. */
static const char *jvm_pattern(struct arena *arena, const char *pattern, bool has_any_start)
{
    size_t stars = strspn(pattern, "*");
    size_t length = strcspn(pattern + stars, "*");

    if (!length)
        return "*";
    return arena_printf(arena, "%s%.*s%s", stars || has_any_start ? "*" : "", (int)length,
                        pattern + stars, pattern[stars + length] ? "*" : "");
}

struct java_request java_methods_request(struct arena *arena, const string_vec *names)
{
    static const char *const own_packages[] = {JAVA_OWN_PACKAGES};
    const char *agent = installed_file_find(arena, "run", "hwcount-java.so");
    const char *lines = "";

    if (!agent)
        return (struct java_request){0};

    const char *flags = arena_printf(arena, "\"-agentpath:%s\" -XX:CompileCommand=quiet", agent);
    VEC_FOR (name, names) {
        struct method_pattern p;

        if (!parse_name(arena, *name, &p)) {
            lines = arena_printf(arena, "%s\n", lines);
            continue;
        }
        lines = arena_printf(arena, "%s%s %s %s\n", lines, p.class, p.method, p.types);
        flags =
            arena_printf(arena, "%s -XX:CompileCommand=dontinline,%s::%s", flags,
                         jvm_pattern(arena, p.class, true), jvm_pattern(arena, p.method, false));
    }
    /* The last rule that matches holds. */
    for (size_t i = 0; i < ARRAY_SIZE(own_packages); i++)
        flags = arena_printf(arena, "%s -XX:CompileCommand=dontinline,%s*::*,false", flags,
                             own_packages[i]);
    return (struct java_request){flags, arena_printf(arena, JAVA_METHODS_VARIABLE "=%s", lines)};
}
