#include "simulate/journal.h"

#include <string.h>

#include "base/map.h"

bool journal_next(struct journal journal, size_t *offset, struct journal_entry *entry)
{
    const struct sim_record *head = &entry->head;
    size_t left = journal.size - *offset;

    if (left < sizeof(*head))
        return false;

    const char *at = journal.bytes + *offset;
    memcpy(&entry->head, at, sizeof(*head));
    if (head->kind >= SIM_RECORD_KINDS || head->quantities >> SIM_QUANTITIES || head->size > left ||
        head->size <= sizeof(*head) + (size_t)__builtin_popcountll(head->quantities) * 8 ||
        at[head->size - 1])
        return false;
    at += sizeof(*head);
    for (unsigned i = 0; i < SIM_QUANTITIES; i++) {
        entry->counts[i] = 0;
        if (head->quantities & SIM_BIT(i)) {
            memcpy(&entry->counts[i], at, sizeof(uint64_t));
            at += sizeof(uint64_t);
        }
    }
    entry->text = at;
    *offset += head->size;
    return true;
}

struct reason journal_refusal(struct arena *arena, enum sim_record_kind kind, const char *text)
{
    if (kind == SIM_UNKNOWN)
        return reason_of(
            arena_printf(arena, "the simulator met an instruction that Valgrind cannot run (%s%s)",
                         strncmp(text, "62", 2) == 0 ? "AVX-512: " : "", text),
            "build the program without it, as with -march=x86-64-v3");
    if (kind == SIM_PRIVILEGED)
        return reason_of(
            arena_printf(arena, "%s is setuid or otherwise privileged, and cannot be simulated",
                         text),
            "use a copy without the privilege");
    if (kind == SIM_FOREIGN)
        return reason_of(
            arena_printf(arena,
                         "%s is a 32-bit or foreign program, and the simulator runs x86-64 only",
                         text),
            "build it for that");
    return NO_REASON;
}

struct process {
    const char *program;
    long open; /* above 1 only where pid namespaces share a number */
    bool execs;
};

static void follow(struct process *process, const struct journal_entry *entry)
{
    if (entry->head.kind == SIM_ENDED) {
        process->open--;
        return;
    }
    process->open += entry->head.kind == SIM_BEGAN && !process->execs;
    process->execs = entry->head.kind == SIM_EXECS;
    process->program = entry->text;
}

struct reason journal_verify(struct arena *arena, struct journal journal, uint64_t *faults)
{
    struct map processes = {0};
    struct journal_entry entry;
    size_t offset = 0;

    while (journal_next(journal, &offset, &entry)) {
        struct reason reason = journal_refusal(arena, entry.head.kind, entry.text);

        if (reason.cause)
            return reason;
        if (entry.head.kind > SIM_ENDED)
            continue;

        struct process *process = MAP_GET(arena, &processes, entry.head.pid, struct process);
        if (process)
            follow(process, &entry);
        *faults += entry.head.address;
    }
    if (offset < journal.size)
        return reason_of("the simulator's records are damaged",
                         "keep the program from writing to hwcount's descriptors");
    if (!offset)
        return reason_of("the simulator ended before the program began",
                         "'hwcount doctor' checks it");
    VEC_FOR (each, &processes.entries) {
        const struct process *process = (*each)->value;

        const char *program = process->program ? process->program : "a process";

        if (process->open && process->execs)
            return reason_of(
                arena_printf(arena, "the counts of %s were lost as it started", program),
                "a program that changes its user, root or pid namespace and then runs another "
                "cannot be followed");
        if (process->open)
            return reason_of(
                arena_printf(arena,
                             "the counts of %s were lost: SIGKILL ended it, it outlived the "
                             "command, or it had over 500 threads at once",
                             program),
                "let every process exit, and wait for it");
    }
    return NO_REASON;
}

bool journal_fill(struct arena *arena, struct journal journal, const struct plan *plan,
                  bool by_thread, struct reading_table *readings)
{
    struct map rows = {0};
    struct journal_entry entry;

    for (size_t offset = 0; journal_next(journal, &offset, &entry);) {
        size_t row = 0;

        if (entry.head.kind != SIM_THREAD)
            continue;
        if (by_thread) {
            size_t *known = MAP_GET(arena, &rows, entry.head.tid, size_t);

            if (!known || (!*known && !reading_table_extend(
                                          arena, readings,
                                          (struct task_or_cpu){(pid_t)entry.head.tid, -1, NULL})))
                return false;
            row = *known = *known ? *known : readings->targets.count - 1;
            if (*entry.text)
                readings->targets.items[row].name = arena_printf(arena, "%s", entry.text);
        }
        VEC_FOR (counter, &plan->counters)
            if (source_is_simulator((*counter)->source))
                reading_add(reading_table_cell(readings, row, (*counter)->index),
                            (struct reading){.count = entry.counts[(*counter)->encoding.config],
                                             .is_present = true});
    }
    return true;
}
