#include "simulate/range_server.h"

#include <fnmatch.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "simulate/allocators.h"
#include "simulate/script_lines.h"
#include "simulate/variables.h"
#include "symbols/go_table.h"

struct answer {
    struct served_file file;
    size_t function_count;
    sim_range_vec ranges;
};

static void read_answer(struct range_server *s, const char *path, struct answer *answer)
{
    struct range_cache *cache = s->cache;
    struct arena scratch = {0};
    struct binary binary = binary_at_path(&scratch, path);

    if (binary_is_readable(&binary) && s->lists_functions)
        range_table_add_functions(&cache->arena, &binary, &answer->ranges);
    answer->function_count = answer->ranges.count;
    if (binary.elf && s->hooks)
        range_table_add_hooks(&cache->arena, &binary, s->hooks, &answer->ranges,
                              &answer->file.names);
    else if (binary.elf && !s->is_of_scripts)
        range_table_add_inside(&cache->arena, &binary, s->inside, &cache->meanings,
                               &answer->ranges);

    size_t inside_end = answer->ranges.count;
    if (binary.elf && s->heap_options)
        answer->file.has_malloc = allocators_add_ranges(&cache->arena, &binary, &answer->ranges);
    if (binary.elf && s->heap_options & SIM_BY_DATA)
        variables_add_ranges(&cache->arena, &binary, &answer->ranges);
    if (binary.elf && s->heap_options)
        variables_add_unwind_table(&cache->arena, &binary, &answer->ranges);
    if (binary.elf)
        answer->file.called =
            called_add_ranges(&cache->arena, &binary, &s->called, &answer->ranges);
    answer->file.is_go = binary.elf && s->heap_options && go_table_of(&binary);
    answer->file.path = arena_keep(&cache->arena, path);
    answer->file.problem = arena_keep(&cache->arena, binary.name_problem ? binary.name_problem
                                                                         : binary.source_problem);
    binary_close(&binary);
    cache->arena.failed |= scratch.failed;
    arena_free(&scratch);
    for (size_t i = answer->function_count; i < inside_end && !s->hooks && !cache->arena.failed;
         i++)
        answer->file.names |= cache->meanings.items[answer->ranges.items[i].name].names;
}

static const struct answer *find_answer(struct range_server *s, const char *path)
{
    struct stat file = {0};

    stat(path, &file);

    const char *key =
        arena_printf(&s->arena, "%d %d %p %u %ju %jd.%ld %s", s->lists_functions, s->is_of_scripts,
                     (const void *)s->hooks, s->heap_options, (uintmax_t)file.st_ino,
                     (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec, path);
    VEC_FOR (name, s->inside)
        key = arena_join(&s->arena, key, "\n", *name);
    VEC_FOR (counter, &s->called)
        key = arena_printf(&s->arena, "%s\n%d %s", key, (int)(*counter)->encoding.config,
                           (*counter)->name);

    struct answer *answer = map_value(
        map_entry(&s->cache->arena, &s->cache->answers, key, strlen(key), sizeof(*answer)));
    if (answer && !answer->file.path)
        read_answer(s, path, answer);
    return answer;
}

/* Room that is taken and not filled reads as damage, so a failure here makes the counts null. */
static uint64_t write_answer(struct range_server *s, const struct answer *answer)
{
    static char zeros[sizeof(uint64_t)];
    size_t length = strlen(answer->file.path);
    struct sim_record head = {.kind = SIM_RANGES,
                              .id = (uint32_t)answer->function_count,
                              .address = answer->ranges.count};
    struct iovec parts[] = {{&head, sizeof(head)},
                            {answer->ranges.items, answer->ranges.count * sizeof(struct sim_range)},
                            {(char *)answer->file.path, length},
                            {zeros, sizeof(zeros) - length % sizeof(zeros)}};
    struct stat file;

    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        head.size += (uint32_t)parts[i].iov_len;

    uint64_t offset = __atomic_fetch_add(&s->journal->used, head.size, __ATOMIC_RELAXED);
    if (fstat(s->fd, &file) < 0 || offset > (uint64_t)file.st_size ||
        head.size > (uint64_t)file.st_size - offset || offset + head.size > s->journal->size)
        return 0;
    return pwritev(s->fd, parts, ARRAY_SIZE(parts), (off_t)offset) == head.size ? offset : 0;
}

/* A map grows while the program runs, so the simulator asks about it again and again. */
static uint64_t answer_for_map(struct range_server *s, const char *path, uint64_t from)
{
    struct arena scratch = {0};
    script_line_vec lines = script_lines_read(&scratch, path, from, s->inside);
    struct answer answer = {.file.path = path};

    VEC_FOR (line, &lines) {
        struct sim_range range = {.start = line->start, .end = line->end, .entry = line->unset};

        if (line->names) {
            range.kind = line->unset ? SIM_RANGE_SLOT : SIM_RANGE_INSIDE;
            range.name = range_meaning_index(&s->cache->arena, &s->cache->meanings,
                                             (struct entry_meaning){line->names, ROLE_FUNCTION});
        }
        if (line->problem)
            s->script_problem = arena_keep(&s->arena, line->problem);
        if (line->bare_name)
            VEC_ADD(&s->arena, &s->script_functions, arena_keep(&s->arena, line->bare_name));
        VEC_ADD(&scratch, &answer.ranges, range);
    }

    uint64_t offset = write_answer(s, &answer);
    s->arena.failed |= scratch.failed;
    arena_free(&scratch);
    return offset;
}

static uint64_t answer_for(struct range_server *s, const struct sim_mailbox *mailbox)
{
    char path[sizeof(mailbox->path) + 1] = "";

    memcpy(path, mailbox->path, sizeof(mailbox->path));
    if (s->is_of_scripts && fnmatch("/tmp/perf-*.map", path, FNM_PATHNAME) == 0)
        return answer_for_map(s, path, mailbox->answer);

    const struct answer *answer = find_answer(s, path);
    uint64_t *offset = answer ? MAP_GET(&s->arena, &s->offsets, answer, uint64_t) : NULL;
    if (offset && !*offset) {
        *offset = write_answer(s, answer);
        VEC_ADD(&s->arena, &s->files, answer->file);
    }
    return offset ? *offset : 0;
}

static void set_state(struct sim_mailbox *mailbox, uint32_t state)
{
    __atomic_store_n(&mailbox->state, state, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &mailbox->state, FUTEX_WAKE, INT32_MAX, NULL);
}

static void *serve(void *argument)
{
    /* The kernel reads these when the thread ends, even by SIGKILL, and then marks the mailbox. */
    static struct robust_list_head list;
    static struct robust_list member;
    const struct timespec patience = {.tv_sec = 1};
    struct range_server *s = argument;
    struct sim_mailbox *mailbox = &s->journal->mailbox;

    member.next = &list.list;
    list = (struct robust_list_head){
        {&member}, (long)((uintptr_t)&mailbox->server - (uintptr_t)&member), NULL};
    mailbox->server = (uint32_t)syscall(SYS_gettid);
    syscall(SYS_set_robust_list, &list, sizeof(list));
    for (;;) {
        uint32_t state = __atomic_load_n(&mailbox->state, __ATOMIC_SEQ_CST);

        if (__atomic_load_n(&s->must_stop, __ATOMIC_SEQ_CST))
            return NULL;
        if (state == SIM_MAILBOX_ASKED) {
            mailbox->answer = answer_for(s, mailbox);
            set_state(mailbox, SIM_MAILBOX_DONE);
        } else {
            syscall(SYS_futex, &mailbox->state, FUTEX_WAIT, state, &patience);
        }
    }
}

int range_server_start(struct range_server *s, struct error *error)
{
    int failure = pthread_create(&s->thread, NULL, serve, s);

    s->is_running = !failure;
    if (failure)
        return ERROR(error, failure, "cannot start a thread to read symbols: %s",
                     strerror(failure));
    return 0;
}

bool range_server_stop(struct range_server *s)
{
    enum { CLOSED = SIM_MAILBOX_DONE + 1 };

    if (!s->is_running)
        return true;
    __atomic_store_n(&s->must_stop, true, __ATOMIC_SEQ_CST);
    set_state(&s->journal->mailbox, CLOSED);
    pthread_join(s->thread, NULL);
    __atomic_store_n(&s->journal->mailbox.server, FUTEX_OWNER_DIED, __ATOMIC_RELEASE);
    s->is_running = false;
    return !s->arena.failed && !s->cache->arena.failed;
}

enum runtime range_server_runtime(const struct range_server *s)
{
    enum runtime runtime = RUNTIME_NONE;

    VEC_FOR (file, &s->files)
        runtime = runtime_of(file->path) ? runtime_of(file->path) : runtime;
    return runtime;
}
