/* A protection key can forbid reading a page, but not running it. The engine has to read it. */
#pragma once

#include <stdint.h>

/* Lets the calling thread read pages of every key. Returns what the second needs to undo that. */
uint32_t protection_keys_open(void);
void protection_keys_restore(uint32_t rights);
