/*
 * Where things lie in the address space.
 *
 * Libraries, the code cache and a position-independent program lie within 2 GiB, so that a copied
 * instruction still reaches its data. All is inside the range that the sanitizers leave to
 * programs.
 */
#pragma once

#include "translator/base/runtime.h"

#define PROGRAM_BASE UINT64_C(0x555555554000) /* as the kernel has it, without randomisation */
#define CODE_BASE UINT64_C(0x555540000000)    /* until the program wants those addresses */
#define CODE_SIZE (128 * MIB)
#define LIBRARIES_END CODE_BASE
#define LIBRARIES_BASE (LIBRARIES_END - 1536 * MIB)
#define DATA_BASE UINT64_C(0x560000000000)
#define THREADS_BASE UINT64_C(0x561000000000)
#define JOURNAL_BASE (THREADS_BASE - 16384 * MIB)
#define TURNS_BASE (JOURNAL_BASE - 8 * MIB)
#define FILE_PAGE (TURNS_BASE - 2 * MIB) /* a mapping of the program's file; see exe_link.c */

/* Where the code cache moves to. The second is always free, but too far for most data. */
#define SECOND_CODE_BASE (CODE_BASE - 1024 * MIB)
#define LAST_CODE_BASE (JOURNAL_BASE - 256 * MIB)
