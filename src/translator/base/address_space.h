/*
 * What differs between kernels: the size of a page, and how many bits an address has. On x86-64
 * both are constants. An arm64 kernel has pages of 4, 16 or 64 KiB, and 39 to 48 bits.
 */
#pragma once

#include <stdint.h>

#ifdef __aarch64__
/* The CPU's folder sets this before the engine starts. */
extern struct address_space {
    uint64_t page;
    uint64_t pointer_mask; /* it clears the signature of a return address */
    unsigned bits;
} address_space;
#else
static const struct {
    uint64_t page, pointer_mask;
    unsigned bits;
} address_space = {4096, UINT64_MAX, 47};
#endif
