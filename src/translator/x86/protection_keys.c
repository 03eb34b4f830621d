#include "translator/x86/protection_keys.h"

#include "translator/x86/cpuid.h"

static void set_rights(uint32_t rights)
{
    __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

uint32_t protection_keys_open(void)
{
    uint32_t rights = 0;

    if (cpuid_has_protection_keys())
        __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
    if (rights)
        set_rights(0);
    return rights;
}

void protection_keys_restore(uint32_t rights)
{
    if (rights)
        set_rights(rights);
}
