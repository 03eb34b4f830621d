/* Writing to the journal, which is mapped, so that the engine holds none of the descriptors. */
#pragma once

#include "sys/sim_protocol.h"
#include "translator/base/runtime.h"

/* A copy of the journal's, which the program could overwrite. Requests add to its quantities. */
extern struct sim_settings settings;

static inline bool wants(enum sim_quantity first, enum sim_quantity last)
{
    return settings.quantities & (SIM_BIT(last + 1) - SIM_BIT(first));
}

/* While threads take turns, the vDSO would tell the wrong time. */
static inline bool has_vdso(void)
{
    return settings.options & SIM_NATIVE_CPU && !settings.turns.length;
}

/* The descriptor can be closed afterwards. */
bool journal_map(int fd);
struct sim_journal *journal_header(void);
uint32_t journal_serial(void);
/* Stops and resumes writing by other threads, around a fork. */
void journal_lock(void);
void journal_unlock(void);

/* `payload` goes between the record and its text. Returns the record's offset, or 0. */
uint64_t journal_add(struct sim_record record, const void *payload, size_t size, const char *text);
uint64_t journal_tell(enum sim_record_kind kind, uint32_t id, const char *text);
void journal_retract(uint64_t offset);
/* Copies from the journal. */
bool journal_read(uint64_t offset, void *to, size_t size);
/* Writes the refusal, and kills the process. */
_Noreturn void journal_abort(enum sim_record_kind kind, uint64_t address, const char *text);

static inline void journal_note(enum sim_variation variation)
{
    uint64_t *variations = &journal_header()->variations;

    if (!(*variations & SIM_BIT(variation)))
        __atomic_fetch_or(variations, SIM_BIT(variation), __ATOMIC_RELAXED);
}

/*
 * States an invariant. In a debug build or a build with tests, one that does not hold is reported
 * as a fault of the engine's, and the process is killed.
 */
#define ASSERT(condition)                                                                          \
    do {                                                                                           \
        if (CHECKS_ASSERTIONS && !(condition))                                                     \
            journal_assertion_failed(__FILE__, __LINE__, #condition);                              \
    } while (0)
#ifndef CHECKS_ASSERTIONS
#define CHECKS_ASSERTIONS 0
#endif
_Noreturn void journal_assertion_failed(const char *file, unsigned line, const char *condition);
