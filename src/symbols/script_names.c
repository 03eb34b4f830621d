#include "symbols/script_names.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

enum { PREFIX_LENGTH = sizeof("py::") - 1 };

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Python writes py::FUNCTION:PATH. The name loses the folder, which differs between checkouts. */
static struct script_function python_function(struct arena *arena, const char *symbol)
{
    const char *colon = strchr(symbol + PREFIX_LENGTH, ':');

    if (!colon)
        return (struct script_function){0};
    return (struct script_function){
        arena_printf(arena, "%.*s:%s", (int)(colon - symbol), symbol, basename(colon + 1)),
        arena_keep(arena, colon + 1)};
}

/* Returns the length of the text without a colon and a number at its end. */
static size_t length_before_number(const char *text, size_t length)
{
    const char *colon = memrchr(text, ':', length);
    size_t digits = colon ? strspn(colon + 1, TEXT_DIGITS) : 0;

    return digits && colon + 1 + digits == text + length ? (size_t)(colon - text) : length;
}

/* Both a function's name and a path may have spaces, so the usual starts of a path go first. */
static const char *space_before_path(const char *text)
{
    static const char *const starts[] = {" file://", " /"};

    for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
        if (strstr(text, starts[i]))
            return strstr(text, starts[i]);
    return strrchr(text, ' ');
}

/* After the kind of code, V8 writes a sign for the compiler, and then FUNCTION PATH:LINE:COLUMN. */
static struct script_function javascript_function(struct arena *arena, const char *text)
{
    text += strspn(text, "~^+*'");

    const char *space = space_before_path(text);
    if (!space)
        return (struct script_function){arena_printf(arena, "js::%s", text), "[javascript]"};

    const char *place = space + 1;
    size_t with_line = length_before_number(place, strlen(place));
    size_t length = length_before_number(place, with_line);
    const char *path = arena_copy(arena, place, length);
    const char *name = arena_copy(arena, text, (size_t)(space - text));

    if (!*name)
        name = strcmp(place + length, ":1:1") == 0 ? "<module>" : "<anonymous>";
    if (after_prefix(path, "file://"))
        path += strlen("file://");
    return (struct script_function){arena_printf(arena, "js::%s:%s%.*s", name, basename(path),
                                                 (int)(with_line - length), place + length),
                                    *path ? path : "[javascript]"};
}

/*
 * Java writes TYPE CLASS.METHOD(TYPES). The name of a lambda's class has a serial number and an
 * address, which differ from run to run.
 */
static struct script_function java_function(struct arena *arena, const char *symbol)
{
    const char *name = strchr(symbol, ' ') + 1;
    const char *address = strstr(name, "/0x");
    const char *lambda = strstr(name, "$$Lambda");

    if (address && strchr(address, '.')) {
        const char *end = lambda && lambda < address ? lambda + strlen("$$Lambda") : address;

        name = arena_printf(arena, "%.*s%s", (int)(end - name), name, strchr(address, '.'));
    }
    return (struct script_function){arena_keep(arena, name), "[java]"};
}

static bool is_java_method(const char *symbol)
{
    const char *space = strchr(symbol, ' ');

    return space && !strchr(symbol, ':') && fnmatch("*.*(*)", space, 0) == 0 &&
           space[1 + strcspn(space + 1, " (")] == '(';
}

struct script_function script_function_of(struct arena *arena, const char *symbol)
{
    /* All but the first three are those of Node before version 20. */
    static const char *const kinds_of_v8[] = {
        "JS:", "Eval:", "Script:", "Function:", "LazyCompile:", "InterpretedFunction:"};

    if (after_prefix(symbol, "py::"))
        return python_function(arena, symbol);
    for (size_t i = 0; i < ARRAY_SIZE(kinds_of_v8); i++)
        if (after_prefix(symbol, kinds_of_v8[i]))
            return javascript_function(arena, symbol + strlen(kinds_of_v8[i]));
    /* All methods that Java has not compiled yet run in this one piece of code. */
    if (strcmp(symbol, "Interpreter") == 0)
        return (struct script_function){"[interpreted methods]", "[java]"};
    return is_java_method(symbol) ? java_function(arena, symbol) : (struct script_function){0};
}

/* C++ has namespaces of these names too, but no single colon. */
static const char *colon_before_file(const char *name)
{
    const char *colon = after_prefix(name, "py::") || after_prefix(name, "js::")
                            ? strchr(name + PREFIX_LENGTH, ':')
                            : NULL;

    return colon && colon[1] != ':' ? colon : NULL;
}

const char *script_name_bare(struct arena *arena, const char *name)
{
    const char *colon = colon_before_file(name);

    return colon ? arena_copy(arena, name + PREFIX_LENGTH, (size_t)(colon - name) - PREFIX_LENGTH)
                 : NULL;
}

size_t script_name_stable_length(const char *name)
{
    return colon_before_file(name) ? length_before_number(name, strlen(name)) : strlen(name);
}
