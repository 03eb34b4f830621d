#include "symbols/jit.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "sys/clock.h"
#include "sys/files.h"

#define DUMP_MAGIC 0x4a695444
/* Functions from a dump get offsets from here up, where no process has addresses. */
#define FIRST_CODE_OFFSET (UINT64_C(1) << 62)

enum { CODE_LOAD = 0, CODE_MOVE = 1, USES_CPU_COUNTER = 1, MAX_NAME = 1024, MAX_CODE = 1 << 30 };

struct dump_header {
    uint32_t magic, version, size, machine, padding, pid;
    uint64_t time, flags;
};

struct dump_record {
    uint32_t kind, size;
    uint64_t time;
    uint32_t pid, tid;
    uint64_t address;
    union {
        struct {
            uint64_t address, size, index;
            char name[MAX_NAME];
        } load;
        struct {
            uint64_t from, to, size;
        } move;
    };
};

/* The last id on the line NStgid is the one that the process itself sees. */
static pid_t own_pid_of(pid_t tid, pid_t otherwise)
{
    struct arena scratch = {0};
    const char *status = file_text(&scratch, arena_printf(&scratch, "/proc/%d/status", tid));
    const char *ids = file_field(&scratch, status, "NStgid");
    const char *last = ids ? strrchr(ids, '\t') : NULL;
    pid_t pid = last ? (pid_t)strtol(last, NULL, 10) : otherwise;

    arena_free(&scratch);
    return pid;
}

static int open_foreign_tmp(pid_t tid)
{
    char path[32];
    struct stat theirs;
    struct stat ours;

    snprintf(path, sizeof(path), "/proc/%d/root/tmp", tid);
    if (stat(path, &theirs) < 0 ||
        (stat("/tmp", &ours) == 0 && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino))
        return -1;
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* Returns when the process started, by the wall clock and rounded down; or 0. */
static time_t start_of(pid_t pid)
{
    enum { FIELDS_TO_START_TIME = 20 };
    struct arena scratch = {0};
    const char *text = file_text(&scratch, arena_printf(&scratch, "/proc/%d/stat", pid));
    const char *at = text ? strrchr(text, ')') : NULL;
    struct timespec uptime;

    for (int i = 0; at && i < FIELDS_TO_START_TIME; i++)
        at = strchr(at + 1, ' ');
    clock_gettime(CLOCK_BOOTTIME, &uptime);

    time_t start = at ? time(NULL) - uptime.tv_sec + atoll(at) / sysconf(_SC_CLK_TCK) - 2 : 0;
    arena_free(&scratch);
    return start;
}

struct jit *jit_new(struct binary *binary, pid_t pid, pid_t tid, time_t not_before)
{
    struct jit *jit = ARENA_NEW(binary->arena, struct jit);

    if (jit)
        *jit = (struct jit){.binary = binary,
                            .own_pid = tid ? own_pid_of(tid, pid) : pid,
                            .tmp_fd = tid ? open_foreign_tmp(tid) : -1,
                            .not_before = tid && !not_before ? start_of(pid) : not_before,
                            .dump_fd = -1};
    return jit;
}

/* Anyone can make a file in /tmp, so another user's is not trusted. Root may profile any user. */
static int open_trusted(int folder, const char *path, time_t not_before)
{
    struct stat status;
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

    if (fd < 0)
        return -1;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_mtime >= not_before &&
        (!geteuid() || !status.st_uid || status.st_uid == geteuid()))
        return fd;
    close(fd);
    return -1;
}

int jit_open_map(const char *path)
{
    return open_trusted(AT_FDCWD, path, 0);
}

bool jit_is_dump(const char *path)
{
    return fnmatch("jit-*.dump", basename(path), 0) == 0;
}

void jit_open_dump(struct jit *jit, pid_t tid, const char *path)
{
    char in_its_root[PATH_MAX + 32];

    snprintf(in_its_root, sizeof(in_its_root), "/proc/%d/root%s", tid, path);
    if (jit->dump_fd < 0 && !jit->dump_offset)
        jit->dump_fd = open_trusted(AT_FDCWD, in_its_root, 0);
    if (jit->dump_fd < 0 && !jit->dump_offset)
        jit->dump_fd = open_trusted(AT_FDCWD, path, 0);
}

static void close_dump(struct jit *jit)
{
    if (jit->dump_fd >= 0)
        close(jit->dump_fd);
    jit->dump_fd = -1;
}

static bool give_up_dump(struct jit *jit)
{
    jit->binary->name_problem = "its jitdump file is damaged";
    close_dump(jit);
    return false;
}

/* Each function has two symbols: at its own offset, and at its address for earlier samples. */
static void add_function(struct jit *jit, uint64_t address, uint64_t size, const char *name)
{
    struct binary *b = jit->binary;
    uint64_t offset = FIRST_CODE_OFFSET + jit->code_size;

    if (!size || size > MAX_CODE || address >= FIRST_CODE_OFFSET || !*name)
        return;
    name = arena_keep(&b->tables, name);
    jit->code_size += size;
    mappings_insert(&jit->code, (struct mapping){address, address + size, offset, b});
    VEC_ADD(&b->tables, &b->symbols, (struct symbol){address, size, name, b->symbols.count});
    VEC_ADD(&b->tables, &b->symbols, (struct symbol){offset, size, name, 0});
}

static void move_function(struct jit *jit, const struct dump_record *record)
{
    const struct mapping *old = mappings_find(&jit->code, record->move.from);
    struct binary *b = jit->binary;

    if (!old)
        return;

    struct mapping moved = {record->move.to, record->move.to + old->end - old->start, old->offset,
                            b};
    const struct symbol *symbol = b->symbols.items + b->symbols.count;

    while (symbol > b->symbols.items && (--symbol)->start != moved.offset)
        continue;
    if (symbol->start == moved.offset && moved.start < FIRST_CODE_OFFSET) {
        struct symbol copy = {moved.start, symbol->size, symbol->name, b->symbols.count};

        VEC_ADD(&b->tables, &b->symbols, copy);
    }
    mappings_insert(&jit->code, moved);
}

static bool read_header(struct jit *jit)
{
    struct dump_header header;

    if (pread(jit->dump_fd, &header, sizeof(header), 0) != sizeof(header))
        return false;
    if (header.magic != DUMP_MAGIC || header.size < sizeof(header))
        return give_up_dump(jit);
    jit->dump_offset = header.size;
    jit->has_usable_times = !(header.flags & USES_CPU_COUNTER);
    return true;
}

/* Applies the next record, if all of it has been written and it is not later than `time`. */
static bool read_record(struct jit *jit, uint64_t time)
{
    enum { PREFIX = offsetof(struct dump_record, pid) };
    struct dump_record record = {0};

    if (jit->dump_fd < 0 || (!jit->dump_offset && !read_header(jit)))
        return false;

    ssize_t length = pread(jit->dump_fd, &record, sizeof(record) - 1, (off_t)jit->dump_offset);
    if (length < PREFIX || (size_t)length < MIN(record.size, sizeof(record) - 1))
        return false;
    if (record.size < (record.kind <= CODE_MOVE ? offsetof(struct dump_record, load.name) : PREFIX))
        return give_up_dump(jit);
    /* A time that is far ahead is on some other clock. */
    if (jit->has_usable_times && record.time > time && record.time - time < 10 * SECOND)
        return false;
    if (record.size < sizeof(record))
        ((char *)&record)[record.size] = '\0';
    if (record.kind == CODE_LOAD)
        add_function(jit, record.load.address, record.load.size, record.load.name);
    else if (record.kind == CODE_MOVE)
        move_function(jit, &record);
    jit->dump_offset += record.size;
    return true;
}

uint64_t jit_offset_of(struct jit *jit, uint64_t address, uint64_t time)
{
    jit->has_samples = true;
    while (time != jit->last_time && read_record(jit, time))
        continue;
    jit->last_time = time;

    const struct mapping *code = mappings_find(&jit->code, address);
    return code ? address - code->start + code->offset : address;
}

void jit_finish(struct jit *jit)
{
    struct binary *b = jit->binary;
    char path[32];

    if (b->has_symbols)
        return;
    while (read_record(jit, UINT64_MAX))
        continue;
    if (jit->dump_fd >= 0 && (uint64_t)lseek(jit->dump_fd, 0, SEEK_END) != jit->dump_offset)
        b->name_problem = "its jitdump file is damaged or cut short";
    snprintf(path, sizeof(path), "%sperf-%d.map", jit->tmp_fd < 0 ? "/tmp/" : "", jit->own_pid);

    int fd = open_trusted(jit->tmp_fd, path, jit->not_before);
    size_t bad_lines = symbols_add_perf_map(&b->tables, &b->symbols, fd);
    if (bad_lines)
        b->name_problem = arena_printf(b->arena, "%zu line(s) of /tmp/perf-%d.map are damaged",
                                       bad_lines, jit->own_pid);
    symbols_sort(&b->symbols);
    b->has_symbols = true;
    jit_close(jit);
}

void jit_close(struct jit *jit)
{
    close_dump(jit);
    if (jit->tmp_fd >= 0)
        close(jit->tmp_fd);
    jit->tmp_fd = -1;
    mappings_clear(&jit->code);
}
