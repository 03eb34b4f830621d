/*
 * Keeps the traces of a page that the program makes writable, to add code, and executable again.
 *
 * Such a page has a snapshot of its bytes, and a word that its traces test as they are entered. A
 * change of protection only sets that word. The first trace that then runs has the page compared
 * with the snapshot, and only traces whose own bytes differ are dropped. All needs engine_lock.
 */
#pragma once

#include "translator/cache/mappings.h"

/* Lists a trace that starts in the page. Returns the word that it must test, or NULL for none. */
const void *snapshot_add_trace(const struct mapping *mapping, uint64_t address, uint32_t trace);
void snapshot_suspend(uint64_t address);
/* For a page that can be run and not written. Returns false if it stays suspended. */
bool snapshot_resume(const struct mapping *mapping, uint64_t address);
/* Drops the page's traces. */
void snapshot_forget(uint64_t address);
/* As the cache is emptied. */
void snapshots_clear(void);
