/*
 * A JVMTI agent that tells the simulator where the methods of --inside begin, before they can run.
 *
 * HotSpot's own reports of compiled code come late, from another thread, and all interpreted
 * methods share one entry. But each method has two pointers through which it is called. The agent
 * points the interpreter's to a stub of the method's own, and has the simulator watch the one to
 * its compiled code. HotSpot exports their offsets, in a table for debuggers.
 */
#include "sys/java_protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* An environment of JNI or JVMTI points to a table of functions, whose positions are fixed. */
typedef void (*const *const *environment)(void);
enum { JNI_GET_ENV = 6, JNI_NEW_GLOBAL_REF = 21 };
enum {
    SET_EVENT_NOTIFICATION_MODE = 1,
    DEALLOCATE = 46,
    GET_CLASS_SIGNATURE = 47,
    GET_CLASS_METHODS = 51,
    GET_METHOD_NAME = 63,
    GET_VERSION_NUMBER = 87,
    SET_EVENT_CALLBACKS = 121,
};
enum { FIRST_EVENT = 50, EVENT_VM_DEATH = 51, EVENT_CLASS_PREPARE = 56 };
enum { JVMTI_VERSION_1 = 0x30010000, FIRST_JAVA = 17, LAST_JAVA = 25 };

#define CALL(env, position, ...) ((int (*)(environment, ...))(*(env))[position])(env, __VA_ARGS__)

enum { MAX_NAMES = 64, STUB_SIZE = 48, STUBS_SIZE = 4 << 20 };

/* Up to LAST_JAVA, a method's id points to HotSpot's pointer to the method. */
typedef char *const *method_id;

struct watched {
    struct watched *next;
    method_id id;
    const char *method;
};

static struct {
    const char *class, *method, *types;
} patterns[MAX_NAMES];

static struct {
    uint64_t interpreter_entry, from_interpreter, from_compiled_code;
} offsets;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char map_path[32];
static uint8_t *next_stub, *stubs_end;
static struct watched *watched;

/* The simulator reads the map whenever it meets generated code that it has not seen. */
static void report_problem(const char *text)
{
    enum { RETURN = 0xc3 };
    int map = open(map_path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    uint8_t *code =
        mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    dprintf(map, "1 1 " JAVA_PROBLEM "%s\n", text);
    close(map);
    if (code == MAP_FAILED)
        return;
    *code = RETURN;
    ((void (*)(void))code)();
}

static uint64_t exported_word(const char *name)
{
    const uint64_t *word = dlsym(RTLD_DEFAULT, name);

    return word ? *word : 0;
}

/* Returns 0 if the table lacks it. */
static uint64_t offset_in_method(const char *field)
{
    const char *const *table = dlsym(RTLD_DEFAULT, "gHotSpotVMStructs");
    uint64_t stride = exported_word("gHotSpotVMStructEntryArrayStride");
    uint64_t type_at = exported_word("gHotSpotVMStructEntryTypeNameOffset");
    uint64_t field_at = exported_word("gHotSpotVMStructEntryFieldNameOffset");
    uint64_t offset_at = exported_word("gHotSpotVMStructEntryOffsetOffset");

    for (const char *row = table ? *table : NULL; row && stride; row += stride) {
        const char *type = *(const char *const *)(row + type_at);

        if (!type)
            break;
        if (strcmp(type, "Method") == 0 &&
            strcmp(*(const char *const *)(row + field_at), field) == 0)
            return *(const uint64_t *)(row + offset_at);
    }
    return 0;
}

/* A stub ends in a direct jump, which reaches 2 GiB. */
static bool make_room_for_stub(uintptr_t target)
{
    enum { STEP = 16 << 20, REACH = 1 << 30 };

    for (intptr_t distance = -REACH; !stubs_end && distance < REACH; distance += STEP) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        uint8_t *wanted = (uint8_t *)((target & -(uintptr_t)STEP) + (uintptr_t)distance);
        uint8_t *got = mmap(wanted, STUBS_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

        if (got != MAP_FAILED && (uintptr_t)got - target + REACH <= 2UL * REACH) {
            next_stub = got;
            stubs_end = got + STUBS_SIZE;
        } else if (got != MAP_FAILED) {
            munmap(got, STUBS_SIZE);
        }
    }
    return stubs_end - next_stub >= STUB_SIZE;
}

/*
 * The simulator takes a call to last while the stack pointer is not above where it was at the
 * entry. A loop that gets compiled goes on as if it had been called from the caller's stack
 * pointer, which is in %r13, rounded down to 16. So the stub passes its entry with the stack of
 * that call, and then puts all back. Returns the address of the entry.
 */
static const uint8_t *write_stub(uint8_t *stub, uintptr_t interpreter)
{
    static const uint8_t before[] = {
        0x48, 0x8b, 0x04, 0x24, /* mov (%rsp), %rax */
        0x4d, 0x8d, 0x5d, 0xf0, /* lea -16(%r13), %r11 */
        0x49, 0x83, 0xcb, 0x08, /* or $8, %r11 */
        0x4d, 0x8b, 0x13,       /* mov (%r11), %r10 */
        0x49, 0x89, 0x03,       /* mov %rax, (%r11) */
        0x4c, 0x87, 0xdc,       /* xchg %r11, %rsp */
    };
    static const uint8_t after[] = {
        0x4c, 0x89, 0x14, 0x24, /* mov %r10, (%rsp) */
        0x4c, 0x87, 0xdc,       /* xchg %r11, %rsp */
        0xe9,                   /* jmp */
    };
    uint8_t *entry = mempcpy(stub, before, sizeof(before));
    uint8_t *operand = mempcpy(entry, after, sizeof(after));
    int32_t distance = (int32_t)(interpreter - (uintptr_t)(operand + sizeof(distance)));

    memcpy(operand, &distance, sizeof(distance));
    return entry;
}

static bool watch(method_id id, uint64_t names)
{
    uintptr_t *interpreter_entry = (uintptr_t *)(*id + offsets.interpreter_entry);
    uintptr_t *from_interpreter = (uintptr_t *)(*id + offsets.from_interpreter);
    const uintptr_t *from_compiled_code = (uintptr_t *)(*id + offsets.from_compiled_code);
    struct watched *added = make_room_for_stub(*interpreter_entry) ? malloc(sizeof(*added)) : NULL;

    if (!added)
        return false;
    *added = (struct watched){watched, id, *id};
    watched = added;

    int map = open(map_path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    int written =
        dprintf(map, "%p 1 " JAVA_ENTRY "%" PRIx64 "\n%p 8 " JAVA_SLOT "%" PRIx64 " %" PRIxPTR "\n",
                write_stub(next_stub, *interpreter_entry), names, from_compiled_code, names,
                *from_compiled_code);

    close(map);
    *interpreter_entry = *from_interpreter = (uintptr_t)next_stub;
    next_stub += STUB_SIZE;
    return written > 0;
}

/* Writes the type that `code` begins with as Java's source has it, and returns the rest. */
static const char *put_type(FILE *out, const char *code)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const names[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    size_t dimensions = strspn(code, "[");

    code += dimensions;
    if (strchr(letters, *code))
        fputs(names[strchr(letters, *code) - letters], out);
    else
        while (*++code != ';')
            fputc(*code == '/' ? '.' : *code, out);
    while (dimensions--)
        fputs("[]", out);
    return code + 1;
}

static bool has_types(const char *signature, const char *types)
{
    char text[1024] = "(";
    FILE *out = *types == '*' ? NULL : fmemopen(text + 1, sizeof(text) - 2, "w");

    if (!out)
        return *types == '*';
    for (const char *code = signature + 1; *code != ')'; fputs(*code == ')' ? "" : ",", out))
        code = put_type(out, code);
    fputc(')', out);
    fclose(out);
    return strcmp(text, types) == 0;
}

/* A class is also meant by its name without its package, or without its outer class. */
static uint64_t names_of_class(const char *class)
{
    uint64_t names = 0;

    for (const char *rest = class; rest; rest = strpbrk(rest, ".$")) {
        rest += rest > class || *rest == '$';
        for (size_t i = 0; i < MAX_NAMES; i++)
            if (patterns[i].types && fnmatch(patterns[i].class, rest, 0) == 0)
                names |= UINT64_C(1) << i;
    }
    return names;
}

static uint64_t names_of_method(environment jvmti, method_id id, uint64_t of_class)
{
    char *name, *signature;
    uint64_t names = 0;

    if (CALL(jvmti, GET_METHOD_NAME, id, &name, &signature, NULL) != 0)
        return 0;
    for (size_t i = 0; i < MAX_NAMES && of_class >> i; i++)
        if (of_class >> i & 1 && fnmatch(patterns[i].method, name, 0) == 0 &&
            has_types(signature, patterns[i].types))
            names |= UINT64_C(1) << i;
    CALL(jvmti, DEALLOCATE, name);
    CALL(jvmti, DEALLOCATE, signature);
    return names;
}

static void watch_methods(environment jvmti, environment jni, void *class, uint64_t of_class)
{
    method_id *ids;
    int count;

    if (CALL(jvmti, GET_CLASS_METHODS, class, &count, &ids) != 0)
        return;
    for (int i = 0; i < count; i++) {
        uint64_t names = names_of_method(jvmti, ids[i], of_class);

        if (!names)
            continue;
        /* The class must not be unloaded while the simulator reads its methods. */
        CALL(jni, JNI_NEW_GLOBAL_REF, class);
        pthread_mutex_lock(&lock);
        if (!watch(ids[i], names))
            report_problem("there was no room to follow all the methods that match");
        pthread_mutex_unlock(&lock);
    }
    CALL(jvmti, DEALLOCATE, ids);
}

/* The JVM puts code of its own in the place of many methods of these, so calls would be missed. */
static bool is_of_jdk(const char *class)
{
    static const char *const packages[] = {JAVA_OWN_PACKAGES};

    for (size_t i = 0; i < sizeof(packages) / sizeof(*packages); i++)
        if (strncmp(class, packages[i], strlen(packages[i])) == 0)
            return true;
    return false;
}

/* No method of the class has run yet. */
static void on_class_prepare(environment jvmti, environment jni, void *thread, void *class)
{
    char *signature;

    (void)thread;
    if (CALL(jvmti, GET_CLASS_SIGNATURE, class, &signature, NULL) != 0)
        return;

    char *name = signature + 1;
    name[strcspn(name, ";")] = '\0';
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';

    uint64_t names = is_of_jdk(name) ? 0 : names_of_class(name);
    if (names)
        watch_methods(jvmti, jni, class, names);
    if (strcmp(name, "java.lang.VirtualThread$VThreadContinuation") == 0)
        report_problem("the program has virtual threads, whose calls move from stack to stack");
    CALL(jvmti, DEALLOCATE, signature);
}

static void on_death(environment jvmti, environment jni)
{
    (void)jvmti, (void)jni;
    pthread_mutex_lock(&lock);
    for (const struct watched *each = watched; each; each = each->next)
        if (*each->id != each->method)
            report_problem("another agent has redefined the method's class");
    pthread_mutex_unlock(&lock);
}

static void read_patterns(char *text)
{
    for (size_t i = 0; i < MAX_NAMES && text; i++) {
        char *line = strsep(&text, "\n");

        patterns[i].class = strsep(&line, " ");
        patterns[i].method = strsep(&line, " ");
        patterns[i].types = line;
    }
}

static bool knows_this_jvm(environment jvmti)
{
    int version = 0;

    CALL(jvmti, GET_VERSION_NUMBER, &version);
    version = version >> 16 & 0xfff;
    offsets.interpreter_entry = offset_in_method("_i2i_entry");
    offsets.from_interpreter = offset_in_method("_from_interpreted_entry");
    offsets.from_compiled_code = offset_in_method("_from_compiled_entry");
    return version >= FIRST_JAVA && version <= LAST_JAVA && offsets.interpreter_entry &&
           offsets.from_interpreter && offsets.from_compiled_code;
}

int Agent_OnLoad(environment vm, char *options, void *reserved);

/* The program is to run whatever happens, so this never fails. */
int Agent_OnLoad(environment vm, char *options, void *reserved)
{
    const struct {
        void (*before_death[EVENT_VM_DEATH - FIRST_EVENT])(void);
        __typeof__(on_death) *death;
        void (*before_prepare[EVENT_CLASS_PREPARE - EVENT_VM_DEATH - 1])(void);
        __typeof__(on_class_prepare) *prepare;
    } callbacks = {.death = on_death, .prepare = on_class_prepare};
    const char *methods = getenv(JAVA_METHODS_VARIABLE);
    environment jvmti;

    (void)options, (void)reserved;
    if (!methods || CALL(vm, JNI_GET_ENV, &jvmti, JVMTI_VERSION_1) != 0)
        return 0;
    snprintf(map_path, sizeof(map_path), "/tmp/perf-%d.map", getpid());
    unlink(map_path);
    close(open(map_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
    if (!knows_this_jvm(jvmti)) {
        report_problem("its methods can be followed only in HotSpot, from Java 17 to 25");
        return 0;
    }
    read_patterns(strdup(methods));
    CALL(jvmti, SET_EVENT_CALLBACKS, &callbacks, (int)sizeof(callbacks));
    CALL(jvmti, SET_EVENT_NOTIFICATION_MODE, true, EVENT_CLASS_PREPARE, NULL);
    CALL(jvmti, SET_EVENT_NOTIFICATION_MODE, true, EVENT_VM_DEATH, NULL);
    return 0;
}
