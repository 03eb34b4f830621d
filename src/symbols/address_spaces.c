#include "symbols/address_spaces.h"

#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "symbols/jit.h"
#include "symbols/loaded_image.h"

/* A process may have only 65,530 mappings. Binaries beyond these are opened on first need. */
enum { MAX_OPENED_EARLY = 20000, MAX_DEBUG_FOLDERS = 16 };
enum { COMPARED_BYTES = 64 };

static const char deleted_mark[] = " (deleted)";

void address_spaces_open(struct address_spaces *s, struct arena *arena, time_t jit_since)
{
    *s = (struct address_spaces){
        .arena = arena,
        .kernel = {.arena = arena, .kind = BINARY_KERNEL, .name = "[kernel]"},
        .unknown = {.arena = arena, .kind = BINARY_UNKNOWN, .name = "[unknown]"},
        .jit_since = jit_since};
}

static int by_pid(const void *a, const void *b)
{
    pid_t x = ((const struct address_space *)a)->pid;
    pid_t y = ((const struct address_space *)b)->pid;

    return (x > y) - (x < y);
}

struct address_space *address_spaces_find(const struct address_spaces *s, pid_t pid)
{
    struct address_space **found =
        tfind(&(struct address_space){.pid = pid}, &s->processes, by_pid);

    return found ? *found : NULL;
}

static struct address_space *find_or_add(struct address_spaces *s, pid_t pid)
{
    struct address_space *space = address_spaces_find(s, pid);

    if (space)
        return space;
    space = calloc(1, sizeof(*space));
    if (!space)
        return NULL;
    space->pid = pid;
    if (tsearch(space, &s->processes, by_pid))
        return space;
    free(space);
    return NULL;
}

static enum binary_kind kind_of(const struct mapped *m)
{
    /* A 32-bit process has another vDSO than ours. */
    if (strcmp(m->name, "[vdso]") == 0)
        return m->start > UINT32_MAX ? BINARY_VDSO : BINARY_UNKNOWN;
    if (strcmp(m->name, "[vsyscall]") == 0)
        return BINARY_UNKNOWN;
    if (*m->name != '/' || text_starts_with(m->name, "//anon") ||
        text_starts_with(m->name, "/memfd:") || text_starts_with(m->name, "/dev/zero") ||
        text_starts_with(m->name, "/anon_hugepage"))
        return BINARY_JIT;
    return BINARY_FILE;
}

static struct binary *new_binary(struct address_spaces *s, enum binary_kind kind, const char *name)
{
    struct binary *binary = ARENA_NEW(s->arena, struct binary);

    if (!binary || !VEC_ADD(s->arena, &s->binaries, binary))
        return NULL;
    *binary = (struct binary){.arena = s->arena,
                              .kind = kind,
                              .name = name,
                              .has_tried_open = s->opens_nothing,
                              .has_symbols = s->opens_nothing};
    return binary;
}

static struct binary *jit_binary(struct address_spaces *s, const struct mapped *m)
{
    struct address_space *space = find_or_add(s, m->pid);

    if (!space || space->jit)
        return space ? space->jit : NULL;
    space->jit = new_binary(s, BINARY_JIT, arena_printf(s->arena, "[jit %d]", m->pid));
    if (space->jit && !s->opens_nothing)
        space->jit->jit = jit_new(space->jit, m->pid, m->tid, s->jit_since);
    return space->jit;
}

static size_t path_length(const char *name)
{
    size_t length = strlen(name);
    size_t mark = strlen(deleted_mark);

    return length > mark && strcmp(name + length - mark, deleted_mark) == 0 ? length - mark
                                                                            : length;
}

/* Tells whether a new mapping with the same name and identity needs a binary of its own. */
static bool is_outdated(const struct binary *b)
{
    return (b->is_mmapped || !b->identity.build_id_size) && binary_was_overwritten(b);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Debug files are read at the end, when a container may be gone. So its folder is held open. */
static const char *debug_folder_of(struct address_spaces *s, pid_t tid)
{
    char path[64];
    struct stat theirs;
    struct stat known;

    snprintf(path, sizeof(path), "/proc/%d/root" DEBUG_FOLDER, tid);
    if (stat(path, &theirs) < 0 ||
        (stat(DEBUG_FOLDER, &known) == 0 && is_same_file(&theirs, &known)))
        return NULL;
    VEC_FOR (held, &s->debug_folders)
        if (fstat(*held, &known) == 0 && is_same_file(&theirs, &known))
            return arena_printf(s->arena, "/proc/self/fd/%d", *held);

    int fd = s->debug_folders.count < MAX_DEBUG_FOLDERS
                 ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC)
                 : -1;
    if (fd >= 0 && VEC_ADD(s->arena, &s->debug_folders, fd))
        return arena_printf(s->arena, "/proc/self/fd/%d", fd);
    if (fd >= 0)
        close(fd);
    return NULL;
}

static struct binary *file_binary(struct address_spaces *s, const struct mapped *m,
                                  enum binary_kind kind)
{
    size_t length = path_length(m->name);
    struct {
        struct identity identity;
        uint64_t name;
    } key = {m->identity, map_hash(m->name, length)};
    struct binary **known = MAP_GET(s->arena, &s->files, key, struct binary *);

    if (known && (!*known || is_outdated(*known)))
        *known = new_binary(s, kind, arena_copy(s->arena, m->name, length));

    struct binary *b = known ? *known : NULL;
    /* With a build id, a file that could not be had from one process may come from the next. */
    if (!b || b->has_symbols || b->elf || (b->has_tried_open && !m->identity.build_id_size))
        return b;
    b->identity = m->identity;
    b->mapped_at = m->when;
    b->is_deleted = m->name[length];
    if (m->tid && s->binaries.count <= MAX_OPENED_EARLY) {
        binary_open(b, (struct live_mapping){m->tid, m->start, m->start + m->size});
        b->debug_folder = debug_folder_of(s, m->tid);
    }
    return b;
}

struct binary *address_spaces_binary(struct address_spaces *s, const struct mapped *m)
{
    enum binary_kind kind = kind_of(m);

    if (kind == BINARY_UNKNOWN)
        return &s->unknown;
    /* A memfd may hold a packed program, or be a JIT's second view of its code. */
    if (text_starts_with(m->name, "/memfd:")) {
        struct binary *file = file_binary(s, m, BINARY_FILE);

        if (!file || file->elf || m->identity.build_id_size || !m->tid)
            return file;
    }
    return kind == BINARY_JIT ? jit_binary(s, m) : file_binary(s, m, kind);
}

enum code_comparison { CODE_SAME, CODE_DIFFERENT, CODE_UNKNOWN };

/* Compares the start of the mapping, as it is now, with the binary's bytes at `offset`. */
static enum code_comparison compare_code(const struct mapped *m, const struct binary *b,
                                         uint64_t offset)
{
    static const char zeros[COMPARED_BYTES];
    const uint8_t *expected = binary_bytes(b, offset, COMPARED_BYTES);
    char found[COMPARED_BYTES];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct iovec theirs = {(void *)(uintptr_t)m->start, sizeof(found)};

    if (!expected || !m->tid || binary_was_overwritten(b) ||
        process_vm_readv(m->tid, &(struct iovec){found, sizeof(found)}, 1, &theirs, 1, 0) !=
            sizeof(found) ||
        memcmp(found, zeros, sizeof(found)) == 0)
        return CODE_UNKNOWN;
    return memcmp(found, expected, sizeof(found)) == 0 ? CODE_SAME : CODE_DIFFERENT;
}

/*
 * To get huge pages, a program replaces its code with a copy at the same address. The kernel does
 * not report munmap(), so that looks like a JIT that took the place of an unloaded library, and the
 * bytes must decide. Where they cannot be seen, only the program itself is sure to be still there.
 */
static bool is_copy_in_place(const struct address_space *space, const struct mapped *m)
{
    const struct mapping *old = mappings_find(&space->mappings, m->start);

    if (!old || !old->binary->elf || m->size > old->end - m->start)
        return false;

    enum code_comparison code = compare_code(m, old->binary, m->start - old->start + old->offset);
    return code == CODE_SAME || (code == CODE_UNKNOWN && old->binary == space->program);
}

void address_spaces_map(struct address_spaces *s, const struct mapped *m)
{
    struct address_space *space = find_or_add(s, m->pid);
    bool is_dump = jit_is_dump(m->name);
    struct binary *binary = is_dump ? jit_binary(s, m) : address_spaces_binary(s, m);

    if (!space || !binary)
        return;
    if (!binary->elf && is_copy_in_place(space, m))
        return;
    if (!space->mappings.count && binary->kind == BINARY_FILE)
        space->program = binary;
    if (is_dump && binary->jit)
        jit_open_dump(binary->jit, m->tid, m->name);

    bool is_file = binary->kind == BINARY_FILE || binary->kind == BINARY_VDSO;
    mappings_insert(&space->mappings, (struct mapping){m->start, m->start + m->size,
                                                       is_file ? m->offset : m->start, binary});
}

void address_spaces_fork(struct address_spaces *s, pid_t parent, pid_t child)
{
    const struct address_space *from = address_spaces_find(s, parent);

    if (parent == child)
        return;
    address_spaces_forget(s, child);

    struct address_space *to = from ? find_or_add(s, child) : NULL;
    if (!to)
        return;
    mappings_copy(&to->mappings, &from->mappings);
    to->program = from->program;
}

static void free_space(void *space)
{
    mappings_clear(&((struct address_space *)space)->mappings);
    free(space);
}

void address_spaces_forget(struct address_spaces *s, pid_t pid)
{
    struct address_space *space = address_spaces_find(s, pid);

    if (!space)
        return;

    /* Another process may get this id, and write a map of the same name. */
    struct jit *jit = space->jit ? space->jit->jit : NULL;
    if (jit && jit->has_samples)
        jit_finish(jit);
    else if (jit)
        jit_close(jit);
    tdelete(space, &s->processes, by_pid);
    free_space(space);
}

struct proc_reader {
    struct address_spaces *spaces;
    struct mapped mapped;
    struct mapped last_file; /* The last mapping of a file, be it of code or not. */
    char last_name[PATH_MAX];
};

/* In /proc, code that was copied in place is a hole that follows the rest of its file. */
static bool map_as_copy(struct address_spaces *s, struct mapped file, const struct mapped *m)
{
    if (!file.name || file.start + file.size != m->start)
        return false;
    file.offset += file.size;

    const struct binary *binary = address_spaces_binary(s, &file);
    if (!binary || !binary->elf || compare_code(m, binary, file.offset) != CODE_SAME)
        return false;
    file.start = m->start;
    file.size = m->size;
    address_spaces_map(s, &file);
    return true;
}

static void add_proc_mapping(const struct proc_mapping *line, void *context)
{
    struct proc_reader *reader = context;
    struct mapped m = reader->mapped;

    m.start = line->start;
    m.size = line->end - line->start;
    m.offset = line->offset;
    m.name = line->name;
    m.identity = (struct identity){.device = line->device, .inode = line->inode};
    if (line->is_executable &&
        (kind_of(&m) != BINARY_JIT || !map_as_copy(reader->spaces, reader->last_file, &m)))
        address_spaces_map(reader->spaces, &m);
    if (kind_of(&m) != BINARY_FILE)
        return;
    reader->last_file = m;
    reader->last_file.name = reader->last_name;
    snprintf(reader->last_name, sizeof(reader->last_name), "%s", m.name);
}

bool address_spaces_read_proc(struct address_spaces *s, pid_t pid, pid_t tid)
{
    struct proc_reader reader = {s, {.pid = pid, .tid = tid}};

    clock_gettime(CLOCK_REALTIME, &reader.mapped.when);
    return proc_mappings_visit(tid, add_proc_mapping, &reader) > 0;
}

struct frame frame_at(const struct code_context *context, uint64_t address)
{
    const struct mapping *m =
        context->space ? mappings_find(&context->space->mappings, address) : NULL;

    if (!m)
        return (struct frame){&context->spaces->unknown, address};
    if (m->binary->jit)
        return (struct frame){m->binary, jit_offset_of(m->binary->jit, address, context->time)};
    return (struct frame){m->binary, address - m->start + m->offset};
}

void address_spaces_close(struct address_spaces *s)
{
    tdestroy(s->processes, free_space);
    s->processes = NULL;
    VEC_FOR (binary, &s->binaries) {
        if ((*binary)->jit)
            jit_close((*binary)->jit);
        binary_close(*binary);
    }
    binary_close(&s->kernel);
    binary_close(&s->unknown);
    while (s->debug_folders.count)
        close(s->debug_folders.items[--s->debug_folders.count]);
}
