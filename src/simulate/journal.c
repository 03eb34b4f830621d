#include "simulate/journal.h"

#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "sys/simulator.h"

static size_t counts_size(const struct sim_record *head)
{
    return (size_t)__builtin_popcountll(head->quantities) * sizeof(uint64_t);
}

static size_t payload_size(const struct sim_record *head)
{
    if (head->kind == SIM_PATH)
        return sizeof(struct sim_path);
    if (head->kind == SIM_CALL)
        return sizeof(struct sim_call);
    if (head->kind == SIM_TOUCH)
        return sizeof(struct sim_touch);
    if (head->kind == SIM_HEAP)
        return sizeof(struct sim_heap);
    return counts_size(head);
}

bool journal_next(struct journal journal, size_t *offset, struct journal_entry *entry)
{
    const struct sim_record *head = &entry->head;
    size_t left = journal.size - *offset;

    if (left < sizeof(*head))
        return false;

    const char *at = journal.bytes + *offset, *payload = at + sizeof(*head);
    memcpy(&entry->head, at, sizeof(*head));
    if (head->kind >= SIM_RECORD_KINDS || head->quantities >> SIM_QUANTITIES ||
        payload_size(head) < counts_size(head) || head->size > left ||
        head->size <= sizeof(*head) + payload_size(head) || at[head->size - 1])
        return false;
    entry->text = payload + payload_size(head);
    entry->payload = payload;
    *offset += head->size;
    if (head->kind == SIM_PATH) {
        memcpy(&entry->path, payload, sizeof(entry->path));
        return true;
    }
    if (head->kind == SIM_CALL) {
        memcpy(&entry->call, payload, sizeof(entry->call));
        return true;
    }
    memset(entry->counts, 0, sizeof(entry->counts));
    for (uint64_t rest = head->quantities; rest; rest &= rest - 1, payload += sizeof(uint64_t))
        memcpy(&entry->counts[__builtin_ctzll(rest)], payload, sizeof(uint64_t));
    return true;
}

/* In a cause, %A stands for the record's address, and a later %T for its text. */
static const struct {
    const char *cause, *remedy;
} refusals[SIM_RECORD_KINDS] = {
#ifdef __aarch64__
    [SIM_UNKNOWN] =
        {"the simulator cannot run the instruction at %A (%T), such as one of SVE or SME",
         "build the program without it, as with -mcpu=neoverse-n1"},
#else
    [SIM_UNKNOWN] =
        {"the simulator cannot run the instruction at %A (%T), such as one of APX, a far "
         "branch or a 32-bit system call",
         "build the program without it, as with -march=x86-64-v3"},
#endif
    [SIM_USES_GS] = {"the program uses the %gs register, at %A (%T), which the simulator keeps for "
                     "itself",
                     "count it on a machine with a PMU"},
    [SIM_PRIVILEGED] = {"%T is setuid or otherwise privileged, and cannot be simulated",
                        "use a copy without the privilege"},
    [SIM_FOREIGN] =
        {"%T is a 32-bit or foreign program, and the simulator runs " SIMULATED_ARCHITECTURE
         " only",
         "build it for that"},
    [SIM_UNREACHABLE] = {"%T could not be followed, as the program that ran it had no /proc, or no "
                         "descriptors left",
                         "mount /proc in its root, or raise 'ulimit -n'"},
    [SIM_NESTED] = {"the command runs the simulator itself", "simulate only the inner command"},
    [SIM_FILTERED] = {"a seccomp filter or a security policy forbids what the simulator has to do",
                      "turn the program's sandbox off"},
    [SIM_DEBUGGED] = {"a process asked to be traced or single-stepped, which needs its own code",
                      "simulate it without the debugger"},
    [SIM_NO_MEMORY] = {"the simulator found no room for itself in the program's address space",
                       "raise 'ulimit -v', or allow memory that is writable and executable"},
    [SIM_WILD_BRANCH] = {"the program branched to %A, which is no address",
                         "look for a damaged stack or function pointer"},
    [SIM_ENGINE_FAULT] = {"hwcount's simulator, not the program, faulted at %A (%T)",
                          "please report this as a bug in hwcount"},
};

struct reason journal_refusal(struct arena *arena, enum sim_record_kind kind, uint64_t address,
                              const char *text)
{
    const char *cause = "", *rest = refusals[kind].cause;

    if (!rest)
        return NO_REASON;
    for (const char *mark; (mark = strstr(rest, "%A")) || (mark = strstr(rest, "%T"));
         rest = mark + 2)
        cause = arena_printf(arena, "%s%.*s%s", cause, (int)(mark - rest), rest,
                             mark[1] == 'T' ? text : arena_printf(arena, "%#" PRIx64, address));
    return reason_of(arena_printf(arena, "%s%s", cause, rest), refusals[kind].remedy);
}

struct process {
    const char *program;
    bool has_ended;
};

struct reason journal_verify(struct arena *arena, struct journal journal, bool may_lose_processes)
{
    struct map processes = {0};
    struct journal_entry entry;
    size_t offset = 0;

    while (journal_next(journal, &offset, &entry)) {
        enum sim_record_kind kind = entry.head.kind;

        if (kind >= SIM_FIRST_REFUSAL)
            return journal_refusal(arena, kind, entry.head.address, entry.text);
        if (kind != SIM_BEGAN && kind != SIM_EXECS && kind != SIM_ENDED)
            continue;

        struct process *process = MAP_GET(arena, &processes, entry.head.id, struct process);
        if (process)
            *process = (struct process){entry.text, kind == SIM_ENDED};
    }
    VEC_FOR (each, &processes.entries) {
        const struct process *process = (*each)->value;

        if (!process->has_ended && !may_lose_processes)
            return reason_of(arena_printf(arena,
                                          "the counts of %s were lost: SIGKILL ended it, or it "
                                          "outlived the command",
                                          process->program),
                             "let every process exit, and wait for it");
    }
    if (offset < journal.size)
        return reason_of("the simulator's records are damaged",
                         "keep the program from writing to memory that is not its own");
    if (!offset)
        return reason_of("the simulator ended before the program began",
                         "'hwcount doctor' checks it");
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
            size_t *known = MAP_GET(arena, &rows, entry.head.id, size_t);

            if (!known || (!*known && !reading_table_extend(
                                          arena, readings,
                                          (struct task_or_cpu){(pid_t)entry.head.id, -1, NULL})))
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
