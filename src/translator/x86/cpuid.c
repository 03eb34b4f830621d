#include "translator/x86/cpuid.h"

#include <cpuid.h>
#include <elf.h>

#include "translator/base/journal.h"

struct leaf {
    uint32_t leaf, subleaf;
    uint32_t eax, ebx, ecx, edx;
};

enum { ANY = UINT8_MAX, LEAF_FEATURES = 1, LEAF_MORE_FEATURES = 7, LEAF_XSAVE = 13 };
enum { AVX_STATE = 7 }; /* the x87, SSE and AVX bits of XCR0 */

/*
 * A Core i7-4910MQ (Haswell) without its transactions. Valgrind shows the same, so libraries take
 * the paths that baselines saved under it hold. Leaves that are not here are all zeros.
 */
static const struct leaf fixed[] = {
    {0, ANY, 0x0000000d, 0x756e6547, 0x6c65746e, 0x49656e69},
    {1, ANY, 0x000306c3, 0x02100800, 0x7ffafbff, 0xbfebfbff},
    {2, ANY, 0x76036301, 0x00f0b6ff, 0x00000000, 0x00c10000},
    {4, 0, 0x1c004121, 0x01c0003f, 0x0000003f, 0x00000000},
    {4, 1, 0x1c004122, 0x01c0003f, 0x0000003f, 0x00000000},
    {4, 2, 0x1c004143, 0x01c0003f, 0x000001ff, 0x00000000},
    {4, 3, 0x1c03c163, 0x03c0003f, 0x00001fff, 0x00000006},
    {5, ANY, 0x00000040, 0x00000040, 0x00000003, 0x00042120},
    {6, ANY, 0x00000077, 0x00000002, 0x00000009, 0x00000000},
    {7, 0, 0x00000000, 0x000427aa, 0x00000000, 0x00000000},
    {10, ANY, 0x07300803, 0x00000000, 0x00000000, 0x00000603},
    {11, 0, 0x00000001, 0x00000002, 0x00000100, 0x00000002},
    {11, 1, 0x00000004, 0x00000008, 0x00000201, 0x00000002},
    {13, 0, AVX_STATE, 0x00000340, 0x00000340, 0x00000000},
    {13, 2, 0x00000100, 0x00000240, 0x00000000, 0x00000000},
    {0x80000000, ANY, 0x80000008, 0x00000000, 0x00000000, 0x00000000},
    {0x80000001, ANY, 0x00000000, 0x00000000, 0x00000021, 0x2c100800},
    {0x80000002, ANY, 0x65746e49, 0x2952286c, 0x726f4320, 0x4d542865},
    {0x80000003, ANY, 0x37692029, 0x3139342d, 0x20514d30, 0x20555043},
    {0x80000004, ANY, 0x2e322040, 0x48473039, 0x0000007a, 0x00000000},
    {0x80000006, ANY, 0x00000000, 0x00000000, 0x01006040, 0x00000000},
    {0x80000007, ANY, 0x00000000, 0x00000000, 0x00000000, 0x00000100},
    {0x80000008, ANY, 0x00003027, 0x00000000, 0x00000000, 0x00000000},
};

static struct leaf ask_host(uint32_t leaf, uint32_t subleaf)
{
    struct leaf answer = {0};

    __cpuid_count(leaf, subleaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
    return answer;
}

/* In a virtual machine each question costs microseconds, and programs ask these many times. */
static struct leaf ask_host_once(uint32_t leaf)
{
    static struct leaf answers[LEAF_XSAVE + 1];
    static bool is_known[LEAF_XSAVE + 1];

    if (!__atomic_load_n(&is_known[leaf], __ATOMIC_ACQUIRE)) {
        if (!leaf || leaf <= ask_host_once(0).eax)
            answers[leaf] = ask_host(leaf, 0);
        __atomic_store_n(&is_known[leaf], true, __ATOMIC_RELEASE);
    }
    return answers[leaf];
}

/*
 * The program really runs on the host, so it must not be promised an instruction that is missing.
 */
static void fit_to_host(struct leaf *answer)
{
    const uint32_t instructions = bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_PCLMUL |
                                  bit_AES | bit_FMA | bit_MOVBE | bit_XSAVE | bit_OSXSAVE |
                                  bit_AVX | bit_F16C | bit_RDRND;
    const uint32_t more_instructions = bit_BMI | bit_AVX2 | bit_BMI2 | bit_RDSEED;

    if (answer->leaf == LEAF_FEATURES)
        answer->ecx &= ask_host_once(LEAF_FEATURES).ecx | ~instructions;
    if (answer->leaf == LEAF_MORE_FEATURES)
        answer->ebx &= ask_host_once(LEAF_MORE_FEATURES).ebx | ~more_instructions;
    /* xsave writes the host's whole state, whatever the program has been told of it. */
    if (answer->leaf == LEAF_XSAVE && !answer->subleaf)
        answer->ebx = answer->ecx = MAX(answer->ebx, ask_host_once(LEAF_XSAVE).ebx);
}

static struct leaf ask_fixed(uint32_t leaf, uint32_t subleaf)
{
    for (size_t i = 0; i < ARRAY_SIZE(fixed); i++) {
        struct leaf answer = fixed[i];

        if (answer.leaf == leaf && (answer.subleaf == ANY || answer.subleaf == subleaf)) {
            fit_to_host(&answer);
            return answer;
        }
    }
    return (struct leaf){0};
}

void cpuid_emulate(struct cpu *cpu)
{
    uint32_t leaf = (uint32_t)cpu->regs[RAX], subleaf = (uint32_t)cpu->regs[RCX];
    struct leaf answer =
        settings.options & SIM_NATIVE_CPU ? ask_host(leaf, subleaf) : ask_fixed(leaf, subleaf);

    /* Programs then take their random bytes from the kernel, where they are seeded. */
    if (settings.options & SIM_SEEDED && leaf == LEAF_FEATURES)
        answer.ecx &= ~(uint32_t)bit_RDRND;
    if (settings.options & SIM_SEEDED && leaf == LEAF_MORE_FEATURES && !subleaf)
        answer.ebx &= ~(uint32_t)bit_RDSEED;
    /* The engine cannot run transactions. */
    if (leaf == LEAF_MORE_FEATURES && !subleaf)
        answer.ebx &= ~(uint32_t)bit_RTM;
    cpu->regs[RAX] = answer.eax;
    cpu->regs[RBX] = answer.ebx;
    cpu->regs[RCX] = answer.ecx;
    cpu->regs[RDX] = answer.edx;
}

/* The trace has run the real instruction, and so has raised any fault. */
void cpuid_emulate_xgetbv(struct cpu *cpu)
{
    if (settings.options & SIM_NATIVE_CPU)
        return;
    cpu->regs[RAX] &= AVX_STATE;
    cpu->regs[RDX] = 0;
}

uint64_t arch_auxiliary_value(uint64_t type, uint64_t value)
{
    return type == AT_HWCAP && !(settings.options & SIM_NATIVE_CPU) ? fixed[LEAF_FEATURES].edx
                                                                    : value;
}

bool cpuid_has_fast_loop(void)
{
    return ask_host_once(0).ebx == signature_AMD_ebx;
}

bool cpuid_has_protection_keys(void)
{
    return ask_host_once(LEAF_MORE_FEATURES).ecx & bit_OSPKE;
}
