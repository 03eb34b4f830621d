/*
 * Which traces came from each page, and how the engine learns that writable code has changed.
 *
 * A trace from a writable page checks its bytes each time that it runs. Once a page is hot it is
 * guarded, which is to say write-protected, and its traces need no check. All needs engine_lock.
 */
#pragma once

#include "translator/cache/mappings.h"
#include "translator/thread/thread.h"

/* Whether the bytes at `address`, which is in `mapping`, can change without the engine's notice. */
bool page_can_change(const struct mapping *mapping, uint64_t address);
/* For the pages of one more trace. */
bool pages_make_room(void);
void page_add_trace(uint64_t address, uint32_t trace);
/*
 * The same for the page in which a trace starts. Returns NULL, or a word that the trace must test:
 * it leaves by EXIT_SUSPENDED unless that is 0. See snapshots.h.
 */
const void *page_start_trace(const struct mapping *mapping, uint64_t address, uint32_t trace);
/* After that exit. Returns false if the page cannot be run as it was. */
bool page_resume(uint64_t address);
/* A trace that checks this page's bytes has been found running. */
void page_is_busy(uint64_t address);
/* Such a trace has found that they have changed. */
void page_is_stale(uint64_t address);
/*
 * Whether the page is hot, and can change only through another mapping. Its traces then go on past
 * a store. A CPU promises to notice such a change only at a serializing instruction.
 */
bool page_is_settled(const struct mapping *mapping, uint64_t address);

/* Each of these changes the list of mappings, and drops the traces of the code in the range. */
void pages_map(struct mapping mapping);
void pages_unmap(uint64_t start, uint64_t end);
void pages_protect(uint64_t start, uint64_t end, int protection);

/* Drops the range's traces. For use once its mapping or protection has been replaced. */
void pages_forget(uint64_t start, uint64_t end);
/* Lets the range be written again. Returns whether any of it was guarded. */
bool pages_unguard(uint64_t start, uint64_t end);
/* After a write fault: whether the program itself may write there. If so, it now can. */
bool page_allow_write(uint64_t address);
/* Forgets every trace, as the cache is emptied. */
void pages_clear(void);

/* The rest take engine_lock themselves, and only if they meet a guarded page. */

/*
 * Keeps guards out of a range until the second call, while the kernel writes there or changes the
 * mapping. It could not write to a guarded page.
 */
void pages_open_for_kernel(struct thread *thread, uint64_t start, uint64_t end);
void pages_close_for_kernel(struct thread *thread);
/* For a program that has the kernel write to it at any time, as through io_uring. */
void pages_stop_guarding(void);
/* Writes to the program's memory. */
bool user_write(uint64_t to, const void *from, size_t size);
