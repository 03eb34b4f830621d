/*
 * Where things lie in the address space.
 *
 * Libraries, the code cache and a position-independent program lie within 2 GiB, so that a copied
 * instruction still reaches its data. All is inside the range that the sanitizers leave to
 * programs.
 */
#pragma once

#include "translator/base/runtime.h"

/* With fewer than 47 bits, all lies below 256 GiB, where Go's heap begins. */
#define BY_ADDRESS_BITS(many, few) (address_space.bits >= 47 ? UINT64_C(many) : UINT64_C(few))

/* The first is where an x86-64 kernel puts a program, without randomisation. */
#define PROGRAM_BASE BY_ADDRESS_BITS(0x555555554000, 0x1555554000)
#define CODE_BASE BY_ADDRESS_BITS(0x555540000000, 0x1540000000) /* until the program wants it */
#define CODE_SIZE (128 * MIB)
#define LIBRARIES_END CODE_BASE
#define LIBRARIES_BASE (LIBRARIES_END - 1536 * MIB)
#define DATA_BASE BY_ADDRESS_BITS(0x560000000000, 0x1800000000)
#define THREADS_BASE (DATA_BASE + 65536 * MIB)
#define JOURNAL_BASE (THREADS_BASE - 16384 * MIB)
#define TURNS_BASE (JOURNAL_BASE - 8 * MIB)
#define FILE_PAGE (TURNS_BASE - 2 * MIB) /* a mapping of the program's file; see exe_link.c */

/* Where the code cache moves to. The second is always free, but too far for most data. */
#define SECOND_CODE_BASE (CODE_BASE - 1024 * MIB)
#define LAST_CODE_BASE (JOURNAL_BASE - 256 * MIB)
