#include "profile/stacks.h"

#include <string.h>
#include <sys/param.h>

#include "symbols/unwind.h"
#include "sys/clock.h"

enum { MAX_FRAMES = 256, STACK_COPY = 16384, TRAILER = 2 /* words of ids and time */ };

void stacks_request(const struct stacks *s, struct perf_event_attr *attr)
{
    attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    /* With a fixed period, asking for it would make a software event fire every time. */
    if (!s->period)
        attr->sample_type |= PERF_SAMPLE_PERIOD;
    if (s->call_graph)
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    if (s->call_graph == CALLS_BY_TABLES) {
        attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr->sample_regs_user = unwind_registers();
        attr->sample_stack_user = STACK_COPY;
        attr->exclude_callchain_user = 1;
    }
    attr->mmap = attr->mmap2 = attr->build_id = attr->comm = attr->comm_exec = attr->task = 1;
    attr->sample_id_all = attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

static struct perf_event_header header_of(const uint64_t *record)
{
    struct perf_event_header header;

    memcpy(&header, record, sizeof(header));
    return header;
}

uint64_t stacks_time_of(const uint64_t *record, size_t count)
{
    return count < 4 ? 0 : record[header_of(record).type == PERF_RECORD_SAMPLE ? 3 : count - 1];
}

void stacks_add(struct stacks *s, const struct frame *frames, size_t depth, uint64_t weight)
{
    if (weight > INT64_MAX - s->weight) {
        s->lost++;
        return;
    }

    uint64_t *sum = map_value(
        map_entry(s->spaces.arena, &s->weights, frames, depth * sizeof(*frames), sizeof(*sum)));
    if (sum)
        *sum += weight;
    s->weight += weight;
}

/* The words that are left of a record. Past its end, they read as none. */
struct reader {
    const uint64_t *at;
    size_t left;
};

static const uint64_t *take(struct reader *r, uint64_t count)
{
    const uint64_t *words = count <= r->left ? r->at : NULL;

    count = MIN(count, r->left);
    r->at += count;
    r->left -= count;
    return words;
}

static uint64_t take_word(struct reader *r)
{
    const uint64_t *word = take(r, 1);

    return word ? *word : 0;
}

/* One of the two 32-bit numbers in a word. */
static pid_t pid_in(uint64_t word, size_t which)
{
    int32_t pair[2];

    memcpy(pair, &word, sizeof(pair));
    return pair[which];
}

static size_t read_chain(struct stacks *s, const mapping_vec *space, struct reader *r,
                         struct frame *frames)
{
    uint64_t length = take_word(r);
    const uint64_t *chain = take(r, length);
    uint64_t context = 0;
    bool is_return = false;
    size_t depth = 0;

    for (size_t i = 0; chain && i < length && depth < MAX_FRAMES; i++) {
        if (chain[i] >= PERF_CONTEXT_MAX) {
            context = chain[i];
            is_return = false;
            continue;
        }

        uint64_t address = chain[i] - is_return;
        struct frame frame = context == PERF_CONTEXT_KERNEL
                                 ? (struct frame){&s->spaces.kernel, address}
                                 : address_spaces_frame(&s->spaces, space, address);
        /* Code without frame pointers leads the kernel astray. */
        if (is_return && frame.binary->kind == BINARY_UNKNOWN)
            break;
        frames[depth++] = frame;
        is_return = true;
    }
    return depth;
}

static size_t read_user_stack(struct stacks *s, const mapping_vec *space, struct reader *r,
                              struct frame *frames, size_t room)
{
    uint64_t abi = take_word(r);
    struct user_stack stack = {
        .registers = take(r, abi ? (uint64_t)__builtin_popcountll(unwind_registers()) : 0)};
    uint64_t words = take_word(r) / sizeof(uint64_t);

    stack.bytes = (const char *)take(r, words);

    uint64_t filled = words ? take_word(r) : 0;
    stack.size = MIN(filled, words * sizeof(uint64_t));
    if (abi != PERF_SAMPLE_REGS_ABI_64 || !stack.registers || !stack.bytes)
        return 0;
    return unwind(&s->spaces, space, stack, frames, room);
}

static void take_sample(struct stacks *s, struct reader *r, unsigned mode)
{
    struct frame frames[MAX_FRAMES];
    uint64_t address = take_word(r);
    const mapping_vec *space = address_spaces_of(&s->spaces, pid_in(take_word(r), 0));

    take_word(r);

    uint64_t weight = s->period ? s->period : take_word(r);
    size_t depth = s->call_graph ? read_chain(s, space, r, frames) : 0;
    if (s->call_graph == CALLS_BY_TABLES && (depth || mode == PERF_RECORD_MISC_USER))
        depth += read_user_stack(s, space, r, frames + depth, MAX_FRAMES - depth);
    /* The sample's own address is the one that precise events correct. */
    frames[0] = mode == PERF_RECORD_MISC_KERNEL
                    ? (struct frame){&s->spaces.kernel, address}
                    : address_spaces_frame(&s->spaces, mode == PERF_RECORD_MISC_USER ? space : NULL,
                                           address);
    s->samples++;
    stacks_add(s, frames, MAX(depth, 1), weight);
}

static void take_mapping(struct stacks *s, struct reader *r, bool has_build_id, uint64_t time)
{
    const uint64_t *head = take(r, 8);
    uint64_t when = time + (uint64_t)s->clock_offset;

    if (!head || r->left <= TRAILER || !memchr(r->at, 0, (r->left - TRAILER) * sizeof(uint64_t)))
        return;

    const uint8_t *identity = (const uint8_t *)&head[4];
    struct mapped mapped = {pid_in(head[0], 0),
                            head[1],
                            head[2],
                            head[3],
                            (const char *)r->at,
                            .when = {(time_t)(when / SECOND), (long)(when % SECOND)}};
    if (has_build_id) {
        mapped.identity.build_id_size = MIN(*identity, sizeof(mapped.identity.build_id));
        memcpy(mapped.identity.build_id, identity + 4, mapped.identity.build_id_size);
    } else {
        mapped.identity.inode = head[5];
    }
    address_spaces_map(&s->spaces, &mapped);
}

void stacks_take(struct stacks *s, const uint64_t *record, size_t count)
{
    if (count < 4)
        return;

    struct perf_event_header header = header_of(record);
    struct reader r = {record + 1, count - 1};
    if (header.type == PERF_RECORD_SAMPLE)
        take_sample(s, &r, header.misc & PERF_RECORD_MISC_CPUMODE_MASK);
    else if (header.type == PERF_RECORD_MMAP2)
        take_mapping(s, &r, header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID, record[count - 1]);
    else if (header.type == PERF_RECORD_FORK)
        address_spaces_fork(&s->spaces, pid_in(record[1], 1), pid_in(record[1], 0));
    else if (header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC)
        address_spaces_exec(&s->spaces, pid_in(record[1], 0));
    else if (header.type == PERF_RECORD_LOST)
        s->lost += record[2];
    else if (header.type == PERF_RECORD_THROTTLE)
        s->throttles++;
}
