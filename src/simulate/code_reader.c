#include "simulate/code_reader.h"

static struct binary *binary_named(struct code_reader *r, const char *name)
{
    /* An address that high says that the process has 64 bits. */
    const struct mapped mapped = {
        .pid = (pid_t)r->entry.head.pid, .start = UINT64_MAX, .name = name, .when = r->began};

    return address_spaces_binary(r->spaces, &mapped);
}

static void note_file(struct code_reader *r)
{
    struct binary **binary =
        MAP_GET(r->spaces->arena, &r->files, r->entry.head.id, struct binary *);

    if (binary)
        *binary = binary_named(r, r->entry.text);
}

/* A process writes its threads' records before those of its code. */
static void note_thread(struct code_reader *r)
{
    const struct sim_record *head = &r->entry.head;
    const char **program = MAP_GET(r->spaces->arena, &r->programs, head->pid, const char *);

    if (program && *r->entry.text && (head->id == head->pid || !*program))
        *program = r->entry.text;
}

bool code_reader_next(struct code_reader *r, enum sim_record_kind kind)
{
    const struct sim_record *head = &r->entry.head;

    while (journal_next(r->journal, &r->offset, &r->entry)) {
        if (head->kind == SIM_FILE)
            note_file(r);
        else if (head->kind == SIM_THREAD)
            note_thread(r);
        if (head->kind != kind)
            continue;

        struct binary **file = map_find(&r->files, &head->id, sizeof(head->id));
        const char **program = map_find(&r->programs, &head->pid, sizeof(head->pid));
        r->frame = (struct frame){file ? *file : binary_named(r, ""), head->address};
        r->program = program ? *program : NULL;
        if (r->frame.binary)
            return true;
    }
    return false;
}
