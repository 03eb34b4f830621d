#include "symbols/address_spaces.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void address_spaces_open(struct address_spaces *s, struct arena *arena, time_t jit_since)
{
    *s = (struct address_spaces){.arena = arena,
                                 .kernel = {.kind = BINARY_KERNEL, .name = "[kernel]"},
                                 .unknown = {.kind = BINARY_UNKNOWN, .name = "[unknown]"},
                                 .jit_since = jit_since};
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static enum binary_kind kind_of(const struct mapped *m)
{
    /* A 32-bit process has another vDSO than ours. */
    if (strcmp(m->name, "[vdso]") == 0)
        return m->start > UINT32_MAX ? BINARY_VDSO : BINARY_UNKNOWN;
    if (*m->name != '/' || starts_with(m->name, "//anon") || starts_with(m->name, "/memfd:") ||
        starts_with(m->name, "/dev/zero") || starts_with(m->name, "/anon_hugepage"))
        return BINARY_JIT;
    return BINARY_FILE;
}

static void describe(struct address_spaces *s, const struct mapped *m, struct binary *binary)
{
    static const char deleted[] = " (deleted)";
    size_t length = strlen(m->name);

    if (binary->kind == BINARY_JIT) {
        binary->name = arena_printf(s->arena, "[jit %d]", m->pid);
        binary->path = arena_printf(s->arena, "/tmp/perf-%d.map", m->pid);
        binary->seen.tv_sec = s->jit_since;
        return;
    }
    if (length >= sizeof(deleted) &&
        strcmp(m->name + length - (sizeof(deleted) - 1), deleted) == 0) {
        binary->trouble = "it was deleted or rebuilt";
        length -= sizeof(deleted) - 1;
    }
    binary->name = arena_copy(s->arena, m->name, length);
    binary->path = arena_join(s->arena, m->root, "", binary->name);
    binary->identity = m->identity;
    binary->seen = m->when;
}

struct binary *address_spaces_binary(struct address_spaces *s, const struct mapped *m)
{
    enum binary_kind kind = kind_of(m);
    struct {
        struct identity identity;
        uint64_t name;
    } key = {m->identity, map_hash(m->name, strlen(m->name))};

    if (kind == BINARY_UNKNOWN)
        return &s->unknown;

    struct binary *binary = kind == BINARY_JIT
                                ? MAP_GET(s->arena, &s->binaries, m->pid, struct binary)
                                : MAP_GET(s->arena, &s->binaries, key, struct binary);
    if (binary && !binary->name) {
        binary->kind = kind;
        describe(s, m, binary);
    }
    return binary;
}

/* The position of the first mapping that ends after the address. */
static size_t first_after(const mapping_vec *space, uint64_t address)
{
    size_t low = 0;

    for (size_t high = space->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (space->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The kernel does not tell of munmap(), so a new mapping cuts away whatever it overlaps. */
static void insert(struct arena *arena, mapping_vec *space, struct mapping new)
{
    size_t first = first_after(space, new.start);
    size_t end = first;
    struct mapping pieces[3];
    size_t count = 0;

    while (end < space->count && space->items[end].start < new.end)
        end++;
    if (first < end && space->items[first].start < new.start) {
        pieces[count] = space->items[first];
        pieces[count++].end = new.start;
    }
    pieces[count++] = new;
    if (first < end && space->items[end - 1].end > new.end) {
        pieces[count] = space->items[end - 1];
        pieces[count].offset += new.end - pieces[count].start;
        pieces[count++].start = new.end;
    }

    size_t rest = space->count - end;
    for (size_t i = end - first; i < count; i++)
        if (!VEC_ADD(arena, space, new))
            return;
    memmove(&space->items[first + count], &space->items[end], rest * sizeof(new));
    memcpy(&space->items[first], pieces, count * sizeof(new));
    space->count = first + count + rest;
}

void address_spaces_map(struct address_spaces *s, const struct mapped *m)
{
    mapping_vec *space = MAP_GET(s->arena, &s->processes, m->pid, mapping_vec);
    struct binary *binary = address_spaces_binary(s, m);

    if (space && binary && m->start + m->size > m->start)
        insert(s->arena, space,
               (struct mapping){m->start, m->start + m->size,
                                binary->kind <= BINARY_VDSO ? m->offset : m->start, binary});
}

void address_spaces_fork(struct address_spaces *s, pid_t parent, pid_t child)
{
    const mapping_vec *from = address_spaces_of(s, parent);
    mapping_vec *to = parent == child ? NULL : MAP_GET(s->arena, &s->processes, child, mapping_vec);

    if (!to)
        return;
    to->count = 0;
    for (size_t i = 0; from && i < from->count; i++)
        VEC_ADD(s->arena, to, from->items[i]);
}

void address_spaces_exec(struct address_spaces *s, pid_t pid)
{
    mapping_vec *space = map_find(&s->processes, &pid, sizeof(pid));

    if (space)
        space->count = 0;
}

void address_spaces_read_proc(struct address_spaces *s, pid_t pid)
{
    FILE *file = fopen(arena_printf(s->arena, "/proc/%d/maps", pid), "re");
    struct mapped m = {.pid = pid};
    char *line = NULL;
    size_t room = 0;

    if (!file)
        return;
    clock_gettime(CLOCK_REALTIME, &m.when);
    while (getline(&line, &room, file) > 0) {
        char permissions[5];
        uint64_t end;
        int name = 0;

        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &m.start,
                   &end, permissions, &m.offset, &m.identity.inode, &name) < 5 ||
            !strchr(permissions, 'x'))
            continue;
        m.size = end - m.start;
        m.name = line + name;
        m.root = arena_printf(s->arena, "/proc/%d/root", pid);
        address_spaces_map(s, &m);
    }
    free(line);
    fclose(file);

    /* Its own root, which may be a container's, can be reached only while it lives. */
    const mapping_vec *space = address_spaces_of(s, pid);
    for (size_t i = 0; space && i < space->count; i++)
        frame_address(s->arena, (struct frame){space->items[i].binary, 0}, &m.start);
}

const mapping_vec *address_spaces_of(const struct address_spaces *s, pid_t pid)
{
    return map_find(&s->processes, &pid, sizeof(pid));
}

struct frame address_spaces_frame(struct address_spaces *s, const mapping_vec *space,
                                  uint64_t address)
{
    size_t at = space ? first_after(space, address) : 0;

    if (!space || at == space->count || space->items[at].start > address)
        return (struct frame){&s->unknown, address};
    return (struct frame){space->items[at].binary,
                          address - space->items[at].start + space->items[at].offset};
}

void address_spaces_close(struct address_spaces *s)
{
    VEC_FOR (entry, &s->binaries.entries)
        binary_close((*entry)->value);
}
