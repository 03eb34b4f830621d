#include "translator/base/journal.h"

#include <signal.h>
#include <sys/mman.h>

#include "translator/base/layout.h"

struct sim_settings settings;

static struct lock guard;
static struct sim_journal *header; /* a mapping of its own, which never moves */
static uint8_t *bytes;
static size_t mapped = MIB;

bool journal_map(int fd)
{
    enum { PROTECTION = PROT_READ | PROT_WRITE };
    long first = SYSCALL(mmap, JOURNAL_BASE - MIB, sizeof(*header), PROTECTION, MAP_SHARED, fd);
    long whole = SYSCALL(mmap, JOURNAL_BASE, mapped, PROTECTION, MAP_SHARED, fd);

    if (is_error(first) || is_error(whole))
        return false;
    header = pointer((uint64_t)first);
    bytes = pointer((uint64_t)whole);
    settings = header->settings;
    return true;
}

struct sim_journal *journal_header(void)
{
    return header;
}

uint32_t journal_serial(void)
{
    return (uint32_t)__atomic_add_fetch(&header->serial, 1, __ATOMIC_RELAXED);
}

void journal_lock(void)
{
    lock(&guard);
}

void journal_unlock(void)
{
    unlock(&guard);
}

static bool reach(uint64_t end)
{
    if (end > header->size)
        return false;
    if (end <= mapped)
        return true;

    size_t size = page_up(end + end / 4);
    long address = SYSCALL(mremap, bytes, mapped, size, MREMAP_MAYMOVE);
    if (is_error(address))
        return false;
    bytes = pointer((uint64_t)address);
    mapped = size;
    return true;
}

uint64_t journal_add(struct sim_record record, const void *payload, size_t size, const char *text)
{
    size_t length = strlen(text);

    record.size = (uint32_t)(sizeof(record) + size + ((length + 8) & -(size_t)8));
    lock(&guard);

    /* Room that is taken and not filled reads as damage, so no record is lost unnoticed. */
    uint64_t offset = __atomic_fetch_add(&header->used, record.size, __ATOMIC_RELAXED);
    if (reach(offset + record.size)) {
        memcpy(bytes + offset + sizeof(record), payload, size);
        memcpy(bytes + offset + sizeof(record) + size, text, length + 1);
        *(struct sim_record *)(bytes + offset) = record;
    } else {
        offset = 0;
    }
    unlock(&guard);
    return offset;
}

uint64_t journal_tell(enum sim_record_kind kind, uint32_t id, const char *text)
{
    struct sim_record head = {.kind = kind, .pid = (uint32_t)SYSCALL(getpid), .id = id};

    return journal_add(head, NULL, 0, text);
}

void journal_retract(uint64_t offset)
{
    lock(&guard);
    if (offset)
        ((struct sim_record *)(bytes + offset))->kind = SIM_VOID;
    unlock(&guard);
}

bool journal_read(uint64_t offset, void *to, size_t size)
{
    lock(&guard);

    bool is_there = offset + size >= offset && reach(offset + size);
    if (is_there)
        memcpy(to, bytes + offset, size);
    unlock(&guard);
    return is_there;
}

void journal_abort(enum sim_record_kind kind, uint64_t address, const char *text)
{
    guard.state = 0; /* this thread may hold it */
    if (header)
        journal_add((struct sim_record){.kind = kind, .address = address}, NULL, 0, text);

    long pid = SYSCALL(getpid, 0);
    SYSCALL(kill, pid, SIGKILL);
    for (;;)
        SYSCALL(exit_group, 125);
}

void journal_assertion_failed(const char *file, unsigned line, const char *condition)
{
    char text[1024], *end = put_text(put_text(text, base_name(file)), ":");

    put_text(put_text(put_number(end, line), " asserts "), condition);
    journal_abort(SIM_ENGINE_FAULT, (uint64_t)__builtin_return_address(0), text);
}
