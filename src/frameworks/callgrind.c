/* Programs that mark their benchmarks with Callgrind's client requests, as CodSpeed's builds do. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "frameworks/framework.h"
#include "frameworks/node.h"
#include "process/environment.h"

/* A request's code is stored within so many bytes before the instructions that send it. */
enum { REACH = 256 };

/* The halves of a variable that CodSpeed's crates read. */
#define ROOT_START "CODSPEED_CARGO_"
#define ROOT_END "WORKSPACE_ROOT"

enum { FIRST_REQUEST = 0, DUMP_AT = 3, START = 4 };

#ifdef __aarch64__
/* These are the two rotations of x12 with which a request begins. */
static const char marker[] = "\x8c\x0d\xcc\x93\x8c\x35\xcc\x93";

/* The request's code is moved to a register in two halves, or in one if the lower is 0. */
static bool holds_code(const char *code, size_t size, int request)
{
    enum {
        MOVE_ZERO = 0x52800000,
        MOVE_KEEP = 0x72800000,
        UPPER = 1 << 21 | ('C' << 8 | 'T') << 5
    };
    uint32_t with_lower_half = 0, word;

    for (size_t at = size % sizeof(word); at < size; at += sizeof(word)) {
        memcpy(&word, code + at, sizeof(word));

        uint32_t operation = word & 0x7fffffe0, destination = 1U << word % 32;

        if (operation == (MOVE_ZERO | (uint32_t)request << 5))
            with_lower_half |= destination;
        if (request ? operation == (MOVE_KEEP | UPPER) && with_lower_half & destination
                    : operation == (MOVE_ZERO | UPPER))
            return true;
    }
    return false;
}
#else
/* These are the two rotations of %rdi with which a request begins. */
static const char marker[] = "\x48\xc1\xc7\x03\x48\xc1\xc7\x0d";

static bool holds_code(const char *code, size_t size, int request)
{
    return memmem(code, size, (char[]){(char)request, 0, 'T', 'C'}, 4) != NULL;
}
#endif

/* Does the file send one of Callgrind's requests from `first` to `last`? */
static bool sends_request(const char *path, int first, int last)
{
    struct file_bytes file = file_bytes_map(path);
    bool sends = false;

    if (!file.bytes)
        return false;

    const char *end = file.bytes + file.size;
    for (const char *at = file.bytes;
         !sends && (at = memmem(at, (size_t)(end - at), marker, strlen(marker))); at++) {
        size_t reach = MIN((size_t)(at - file.bytes), REACH);

        for (int request = first; request <= last; request++)
            sends |= holds_code(at - reach, reach, request);
    }
    file_bytes_unmap(file);
    return sends;
}

/* CodSpeed's libraries send every request from one function, far from its code. */
static bool is_built_for_codspeed(const char *path)
{
    return file_holds(path, ROOT_START, ROOT_END) ||
           file_holds(path, "instrument_hooks_", "start_benchmark");
}

static bool recognises(const struct invocation *command)
{
    return sends_request(command->program, FIRST_REQUEST, START) ||
           is_built_for_codspeed(command->program);
}

static void set_unless_given(struct invocation *command, const char *name, const char *value)
{
    if (!environment_value(command->environment, name))
        invocation_set(command, name, value);
}

static int prepare(struct invocation *command, struct error *error)
{
    char here[PATH_MAX] = "";

    if (!getcwd(here, sizeof(here)))
        return ERROR(error, errno, "cannot find the working folder: %m");
    command->shows_output = true;
    command->options = SIM_SECTION_OPEN;
    /* A program changes its work when it is told yes, so one that only starts or toggles is not. */
    if (sends_request(command->program, DUMP_AT, DUMP_AT) ||
        !sends_request(command->program, FIRST_REQUEST, START))
        command->options |= SIM_AS_VALGRIND;
    set_unless_given(command, "CODSPEED_ENV", "hwcount");
    set_unless_given(command, "CODSPEED_RUNNER_MODE", "instrumentation");
    set_unless_given(command, arena_join(command->arena, ROOT_START, "", ROOT_END),
                     arena_keep(command->arena, here));
    node_add_flags(command);
    return 0;
}

/* Callgrind dumps once more at the end, and a program that sends no dump relies on that. */
static int gather(struct findings *f, struct error *error)
{
    int rc = findings_gather_dumps(f, error);

    if (rc < 0 || f->benchmarks.count)
        return rc;
    VEC_FOR (segment, &f->segments.list)
        if (segment->mark == SIM_NO_MARK)
            segment_give(segment, f->benchmarks.count ? 0 : findings_add(f, "section", 1), 1);
    return 0;
}

const struct framework callgrind_framework = {
    .name = "callgrind",
    .recognises = recognises,
    .prepare = prepare,
    .gather = gather,
    .remedy = "the program sent none of Callgrind's requests",
};
