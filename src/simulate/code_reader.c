#include "simulate/code_reader.h"

#include <sys/param.h>

#include "symbols/debug_info.h"
#include "symbols/jit.h"
#include "symbols/names.h"

/* Only a damaged journal, or a pid that was used again, could make the search for a name endless.
 */
enum { MAX_ANCESTORS = 16 };

static struct binary *binary_named(struct code_reader *r, uint32_t pid, const char *name)
{
    /* An address that high says that the process has 64 bits. */
    const struct mapped mapped = {
        .pid = (pid_t)pid, .start = UINT64_MAX, .name = name, .when = r->began};

    return address_spaces_binary(r->spaces, &mapped);
}

static void note_file(struct code_reader *r)
{
    struct binary **binary =
        MAP_GET(r->spaces->arena, &r->files, r->entry.head.id, struct binary *);

    if (binary)
        *binary = binary_named(r, r->entry.head.pid, r->entry.text);
}

/* A process has a name for each program that it has run. */
struct process_names {
    VEC(const char *) names;
    size_t passed;   /* How many of their records have been read. */
    bool has_execed; /* Since the last of those. */
};

static void note_thread(struct code_reader *r, bool is_ahead)
{
    const struct sim_record *head = &r->entry.head;
    struct arena *arena = r->spaces->arena;
    struct process_names *process = MAP_GET(arena, &r->programs, head->pid, struct process_names);
    const char **name = MAP_GET(arena, &r->threads, head->id, const char *);

    if (!process || !name || !*r->entry.text)
        return;
    *name = r->entry.text;
    if (head->id == head->pid && is_ahead)
        VEC_ADD(arena, &process->names, r->entry.text);
    else if (head->id == head->pid)
        process->passed++;
    process->has_execed &= head->id != head->pid;
}

static void note_exec(struct code_reader *r)
{
    struct process_names *process =
        map_find(&r->programs, &r->entry.head.pid, sizeof(r->entry.head.pid));

    if (process)
        process->has_execed = true;
}

/* A thread's records follow its name, but one that ends early comes before its process's name. */
static const char *program_of(const struct code_reader *r, uint32_t pid, bool is_first_thread)
{
    const struct process_names *process = map_find(&r->programs, &pid, sizeof(pid));

    if (!process || !process->names.count)
        return NULL;

    size_t position =
        process->passed - (is_first_thread && process->passed && !process->has_execed);
    return process->names.items[MIN(position, process->names.count - 1)];
}

static void note_dump(struct code_reader *r)
{
    const struct binary *generated = binary_named(r, r->entry.head.pid, "");

    if (generated && generated->jit && jit_is_dump(r->entry.text))
        jit_open_dump(generated->jit, 0, r->entry.text);
}

static void note_fork(struct code_reader *r)
{
    uint32_t *parent = MAP_GET(r->spaces->arena, &r->parents, r->entry.head.pid, uint32_t);

    if (parent)
        *parent = r->entry.head.id;
}

/* A child of fork runs code that its parent generated, and that only the parent has named. */
static struct frame generated_frame(struct code_reader *r, uint64_t address)
{
    uint32_t pid = r->entry.head.pid;
    struct frame own = {binary_named(r, pid, ""), address};
    const uint32_t *parent = map_find(&r->parents, &pid, sizeof(pid));

    if (!parent || !own.binary || frame_function(own).name)
        return own;
    for (int i = 0; parent && i < MAX_ANCESTORS; i++) {
        struct frame inherited = {binary_named(r, *parent, ""), address};

        if (inherited.binary && frame_function(inherited).name)
            return inherited;
        parent = map_find(&r->parents, parent, sizeof(*parent));
    }
    return own;
}

struct frame code_reader_frame(struct code_reader *r, uint32_t file, uint64_t address)
{
    struct binary **binary = map_find(&r->files, &file, sizeof(file));

    return binary ? (struct frame){*binary, address} : generated_frame(r, address);
}

static const struct sim_call_site *site_of(const struct journal_entry *entry)
{
    if (entry->head.kind == SIM_PATH)
        return &entry->path.site;
    return entry->head.kind == SIM_CALL ? &entry->call.site : NULL;
}

bool code_reader_keeps_addresses(const struct code_reader *r, struct frame frame)
{
    return frame.binary->kind != BINARY_JIT && (!r->skips_addresses || debug_info_has_lines(frame));
}

struct frame code_reader_site(const struct code_reader *r, struct frame caller)
{
    if (!code_reader_keeps_addresses(r, caller))
        return caller;
    if (site_of(&r->entry)->flags & (SIM_SITE_UNKNOWN | SIM_SITE_NONE) ||
        r->site.binary != caller.binary)
        return frame_without_line(caller);
    return r->site;
}

const char *code_reader_thread_name(const struct code_reader *r, uint32_t tid)
{
    const char **name = map_find(&r->threads, &tid, sizeof(tid));

    return name ? *name : NULL;
}

static bool place_record(struct code_reader *r)
{
    const struct sim_record *head = &r->entry.head;
    const struct sim_call_site *site = site_of(&r->entry);

    r->program = program_of(r, head->pid, !site || site->thread == head->pid);
    r->site = r->frame = code_reader_frame(r, head->id, head->address);
    if (site && !(site->flags & SIM_SITE_NONE))
        r->site = code_reader_frame(r, site->file, site->address);
    return r->frame.binary && r->site.binary;
}

/* A jitdump is read when the first name is needed, so it must be known before any record is. */
static void look_ahead(struct code_reader *r)
{
    const struct sim_record *head = &r->entry.head;

    for (size_t offset = 0; journal_next(r->journal, &offset, &r->entry);) {
        if (head->kind == SIM_JIT_DUMP)
            note_dump(r);
        else if (head->kind == SIM_FORKED)
            note_fork(r);
        else if (head->kind == SIM_THREAD)
            note_thread(r, true);
    }
}

bool code_reader_next_of(struct code_reader *r, uint64_t kinds)
{
    const struct sim_record *head = &r->entry.head;

    if (!r->offset)
        look_ahead(r);
    while (journal_next(r->journal, &r->offset, &r->entry)) {
        if (head->kind == SIM_FILE)
            note_file(r);
        else if (head->kind == SIM_THREAD)
            note_thread(r, false);
        else if (head->kind == SIM_EXECS)
            note_exec(r);
        if (kinds & SIM_BIT(head->kind) && place_record(r))
            return true;
    }
    return false;
}

bool code_reader_next(struct code_reader *r, enum sim_record_kind kind)
{
    return code_reader_next_of(r, SIM_BIT(kind));
}
