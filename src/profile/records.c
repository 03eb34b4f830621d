#include "profile/records.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

/* Linux 4.18's header lacks these two. */
#define FLAG_BUILD_ID (UINT64_C(1) << 34)
enum { MISC_BUILD_ID = 1 << 14 };

/* Each record but a sample ends with a word for the thread, one for the time, and any id. */
static size_t trailer_words(const struct sample_format *format)
{
    return 2 + format->has_id;
}

static void request_trailer(struct perf_event_attr *attr)
{
    attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attr->sample_id_all = attr->use_clockid = 1;
    attr->clockid = CLOCK_MONOTONIC;
}

void records_request_samples(const struct sample_format *format, struct perf_event_attr *attr)
{
    attr->sample_type = PERF_SAMPLE_IP;
    /* With a fixed period, asking for it would make a software event fire every time. */
    if (!format->period)
        attr->sample_type |= PERF_SAMPLE_PERIOD;
    if (format->has_id)
        attr->sample_type |= PERF_SAMPLE_ID;
    if (format->woken_offset)
        attr->sample_type |= PERF_SAMPLE_RAW;
    if (format->has_chain)
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
    if (format->registers)
        attr->sample_type |= PERF_SAMPLE_REGS_USER;
    if (format->stack_size)
        attr->sample_type |= PERF_SAMPLE_STACK_USER;
    attr->exclude_callchain_kernel = attr->exclude_kernel;
    attr->sample_regs_user = format->registers;
    attr->sample_stack_user = format->stack_size;
    request_trailer(attr);
}

void records_request_tasks(struct perf_event_attr *attr, bool with_build_ids)
{
    char *flags_at = (char *)&attr->read_format + sizeof(attr->read_format);
    uint64_t flags;

    attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
    request_trailer(attr);
    memcpy(&flags, flags_at, sizeof(flags));
    flags = with_build_ids ? flags | FLAG_BUILD_ID : flags & ~FLAG_BUILD_ID;
    memcpy(flags_at, &flags, sizeof(flags));
}

/* The words that are left of a record. */
struct reader {
    const uint64_t *at;
    size_t left;
};

/* Returns NULL if there are not that many. */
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

static void take_pair(struct reader *r, pid_t *first, pid_t *second)
{
    uint64_t word = take_word(r);
    int32_t pair[2];

    memcpy(pair, &word, sizeof(pair));
    *first = pair[0];
    *second = pair[1];
}

/* Returns the text that fills the rest, or NULL if it has no end. */
static const char *take_text(const struct reader *r)
{
    return memchr(r->at, 0, r->left * sizeof(uint64_t)) ? (const char *)r->at : NULL;
}

/* A marker comes before the kernel's part of the chain, and another before the user's. */
static void take_chain(struct reader *r, struct sample *sample)
{
    uint64_t length = take_word(r);
    const uint64_t *chain = take(r, length);

    for (size_t start = 0, end; chain && start < length; start = end) {
        for (end = start + 1; end < length && chain[end] < PERF_CONTEXT_MAX;)
            end++;
        if (chain[start] == PERF_CONTEXT_KERNEL) {
            sample->kernel_chain = chain + start + 1;
            sample->kernel_chain_length = end - start - 1;
        } else if (chain[start] == PERF_CONTEXT_USER) {
            sample->user.chain = chain + start + 1;
            sample->user.chain_length = end - start - 1;
        }
    }
}

static void take_registers(struct reader *r, uint64_t mask, struct sample *sample)
{
    struct registers *registers = &sample->user.registers;
    uint64_t abi = take_word(r);
    const uint64_t *values = abi ? take(r, (uint64_t)__builtin_popcountll(mask)) : NULL;

    sample->is_user_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
    if (values && mask == unwind_sampled_registers()) {
        *registers = unwind_registers_of(values);
    } else if (values && sample->user.chain_length) {
        registers->values[REGISTER_SP] = values[0];
        registers->values[REGISTER_PC] = sample->user.chain[0];
        registers->known = UINT64_C(1) << REGISTER_SP | UINT64_C(1) << REGISTER_PC;
    }
}

static void take_stack(struct reader *r, struct user_state *user)
{
    uint64_t words = take_word(r) / sizeof(uint64_t);

    user->stack = (const char *)take(r, words);

    uint64_t filled = words ? take_word(r) : 0;
    user->stack_size = user->stack ? MIN(filled, words * sizeof(uint64_t)) : 0;
}

/* The sample's own thread is the one that does the waking. The data follows 4 bytes of size. */
static void take_woken_thread(const struct reader *r, size_t offset, struct record *record)
{
    offset += sizeof(uint32_t);
    record->kind = RECORD_IGNORED;
    if (offset + sizeof(record->tid) > r->left * sizeof(uint64_t))
        return;
    record->kind = RECORD_WOKEN;
    memcpy(&record->tid, (const char *)r->at + offset, sizeof(record->tid));
}

static void decode_sample(const struct sample_format *format, struct reader *r, unsigned mode,
                          struct record *record)
{
    struct sample *sample = &record->sample;

    record->kind = RECORD_SAMPLE;
    sample->address = take_word(r);
    take_pair(r, &record->pid, &record->tid);
    take_word(r);
    sample->event_id = format->has_id ? take_word(r) : 0;
    sample->weight = format->period ? format->period : take_word(r);
    if (mode == PERF_RECORD_MISC_USER)
        sample->mode = MODE_USER;
    else if (mode == PERF_RECORD_MISC_KERNEL)
        sample->mode = MODE_KERNEL;
    if (format->woken_offset)
        take_woken_thread(r, format->woken_offset, record);
    if (format->has_chain)
        take_chain(r, sample);
    if (format->registers)
        take_registers(r, format->registers, sample);
    if (format->stack_size)
        take_stack(r, &sample->user);
}

static void decode_mapping(struct reader *r, bool has_build_id, struct record *record)
{
    struct mapped *mapped = &record->mapped;

    take_pair(r, &mapped->pid, &mapped->tid);

    const uint64_t *fields = take(r, 7);
    mapped->name = take_text(r);
    if (!fields || !mapped->name)
        return;
    record->kind = RECORD_MAPPING;
    mapped->start = fields[0];
    mapped->size = fields[1];
    mapped->offset = fields[2];
    if (has_build_id) {
        const uint8_t *id = (const uint8_t *)&fields[3];

        mapped->identity.build_id_size = MIN(id[0], sizeof(mapped->identity.build_id));
        memcpy(mapped->identity.build_id, id + 4, mapped->identity.build_id_size);
    } else {
        mapped->identity.device = fields[3];
        mapped->identity.inode = fields[4];
    }
}

static void decode_other(struct perf_event_header header, struct reader *r, struct record *record)
{
    switch (header.type) {
    case PERF_RECORD_MMAP2:
        decode_mapping(r, header.misc & MISC_BUILD_ID, record);
        break;
    case PERF_RECORD_COMM:
        take_pair(r, &record->pid, &record->tid);
        record->name = take_text(r);
        if (record->name)
            record->kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_EXEC : RECORD_NAME;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->kind = header.type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
        take_pair(r, &record->pid, &record->parent.pid);
        take_pair(r, &record->tid, &record->parent.tid);
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        record->kind = RECORD_RESUMED;
        if (header.misc & PERF_RECORD_MISC_SWITCH_OUT)
            record->kind = header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? RECORD_PREEMPTED
                                                                             : RECORD_BLOCKED;
        break;
    case PERF_RECORD_LOST:
        record->kind = RECORD_LOST;
        take_word(r);
        record->lost = take_word(r);
        break;
    case PERF_RECORD_THROTTLE:
        record->kind = RECORD_THROTTLE;
        break;
    default:
        break;
    }
}

static struct perf_event_header header_of(const uint64_t *words)
{
    struct perf_event_header header;

    memcpy(&header, words, sizeof(header));
    return header;
}

uint64_t record_time(const struct sample_format *format, const uint64_t *words, size_t count)
{
    if (count <= trailer_words(format))
        return 0;
    return header_of(words).type == PERF_RECORD_SAMPLE && count > 3
               ? words[3]
               : words[count - trailer_words(format) + 1];
}

void record_decode(const struct sample_format *format, const uint64_t *words, size_t count,
                   struct record *record)
{
    memset(record, 0, sizeof(*record));
    record->time = record_time(format, words, count);
    if (count <= trailer_words(format))
        return;

    struct perf_event_header header = header_of(words);
    struct reader body = {words + 1, count - 1};
    if (header.type == PERF_RECORD_SAMPLE) {
        decode_sample(format, &body, header.misc & PERF_RECORD_MISC_CPUMODE_MASK, record);
        return;
    }
    body.left -= trailer_words(format);
    take_pair(&(struct reader){words + count - trailer_words(format), 1}, &record->pid,
              &record->tid);
    decode_other(header, &body, record);
}
