#include "translator/arm64/fixed_cpu.h"

#include <elf.h>

#include "translator/arm64/cpu.h"
#include "translator/base/user.h"
#include "translator/tools/probes.h"

/* The 16 bits by which mrs names a register. */
enum system_register {
    MIDR = 0xc000,
    REVIDR = 0xc006,
    PFR0 = 0xc020,
    PFR1 = 0xc021,
    ZFR0 = 0xc024,
    SMFR0 = 0xc025,
    ISAR0 = 0xc030,
    ISAR1 = 0xc031,
    ISAR2 = 0xc032,
    MMFR1 = 0xc039,
    MMFR2 = 0xc03a,
    CTR = 0xd801,
    DCZID = 0xd807,
    CNTFRQ = 0xdf00,
    CNTVCT = 0xdf02,
    CNTVCTSS = 0xdf06,
};

enum { AUX_HWCAP3 = 29, AUX_HWCAP4 = 30 };
enum { BLOCKS_OF_64_BYTES = 4, ZEROING_IS_FORBIDDEN = 0x10 };

#define FIELD_AT(bit) (UINT64_C(15) << (bit))
#define READ(name)                                                                                 \
    ({                                                                                             \
        uint64_t content;                                                                          \
        __asm__("mrs %0, " name : "=r"(content));                                                  \
        content;                                                                                   \
    })

/* Linux answers these for a program. */
static uint64_t ask_host(enum system_register name)
{
    switch (name) {
    case PFR0:
        return READ("id_aa64pfr0_el1");
    case PFR1:
        return READ("id_aa64pfr1_el1");
    case ISAR0:
        return READ("id_aa64isar0_el1");
    case ISAR1:
        return READ("id_aa64isar1_el1");
    case ISAR2:
        return READ("s3_0_c0_c6_2");
    default:
        return 0;
    }
}

/* Each four bits give the level of a feature. The program runs on the host, so that sets a limit.
 */
static uint64_t fit_to_host(enum system_register name, uint64_t levels)
{
    uint64_t host = ask_host(name), fitted = 0;

    for (unsigned bit = 0; bit < 64; bit += 4)
        fitted |= MIN(levels & FIELD_AT(bit), host & FIELD_AT(bit));
    return fitted;
}

static bool read_fixed(enum system_register name, uint64_t *value)
{
    static const struct {
        uint16_t name;
        uint64_t value;
    } answers[] = {
        {MIDR, 0x414fd0c1}, {REVIDR, 0},  {CTR, 0x8444c004},
        {PFR0, 0x110011},   {PFR1, 0x20}, {ISAR0, 0x100010211120},
        {ISAR1, 0x100001},  {ISAR2, 0},   {MMFR1, 0},
        {MMFR2, 0},
    };

    /* The size that dc zva clears cannot be changed. */
    if (name == DCZID) {
        bool is_usable = READ("dczid_el0") == BLOCKS_OF_64_BYTES;

        *value = BLOCKS_OF_64_BYTES | (is_usable ? 0 : ZEROING_IS_FORBIDDEN);
        return true;
    }
    for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
        if (answers[i].name == name) {
            *value =
                name >= PFR0 && name < CTR ? fit_to_host(name, answers[i].value) : answers[i].value;
            return true;
        }
    }
    return false;
}

static uint64_t hidden_fields(enum system_register name)
{
    switch (name) {
    case PFR0:
        return FIELD_AT(32); /* SVE */
    case PFR1:
        return FIELD_AT(8) | FIELD_AT(24) | FIELD_AT(44); /* MTE, SME and shadow stacks */
    case ISAR0:
        /* Programs then take their random bytes from the kernel, where they are seeded. */
        return settings.options & SIM_SEEDED ? FIELD_AT(60) : 0;
    case ISAR2:
        return FIELD_AT(16); /* MOPS */
    default:
        return name == ZFR0 || name == SMFR0 ? UINT64_MAX : 0;
    }
}

static enum system_register register_of(uint32_t word)
{
    return bits_of(word, 5, 16);
}

bool fixed_cpu_read(uint32_t word, uint64_t *value)
{
    enum system_register name = register_of(word);

    /* The engine's clock counts nanoseconds. */
    if (name == CNTFRQ) {
        *value = 1000000000;
        return probes.counts_work;
    }
    if (!(settings.options & SIM_NATIVE_CPU) && read_fixed(name, value))
        return true;
    if (!hidden_fields(name))
        return false;
    *value = ask_host(name) & ~hidden_fields(name);
    return true;
}

bool fixed_cpu_is_time_stamp(uint32_t word)
{
    return register_of(word) == CNTVCT || register_of(word) == CNTVCTSS;
}

void arch_set_time_stamp(struct thread *t, const struct step *step, uint64_t nanoseconds)
{
    uint32_t word;

    if (user_read(&word, step->pc, sizeof(word)) && field_of(word, FIELD_D) != ZR)
        cpu_of(t)->regs[field_of(word, FIELD_D)] = nanoseconds;
}

bool fixed_cpu_hides_scalable(void)
{
    return ask_host(PFR0) & FIELD_AT(32) || ask_host(PFR1) & FIELD_AT(24);
}

uint64_t arch_auxiliary_value(uint64_t type, uint64_t value)
{
    /* From fp up to asimdrdm; and lrcpc, dcpop, asimddp and ssbs. */
    const uint64_t of_fixed = 0x1fff | 1 << 15 | 1 << 16 | 1 << 20 | 1 << 28;
    const uint64_t of_native = UINT32_MAX & ~(1U << 22); /* all but sve */
    /* dcpodp, flagm2, frint, i8mm, bf16, dgh, bti, ecv, afp, rpres, wfxt, ebf16, cssc and hbc. */
    const uint64_t more_of_native = UINT64_C(0x1005803ae181), random = 1 << 16;

    if (type == AT_HWCAP)
        return value & (settings.options & SIM_NATIVE_CPU ? of_native : of_fixed);
    if (type == AT_HWCAP2)
        return value & (more_of_native | (settings.options & SIM_SEEDED ? 0 : random));
    return type == AUX_HWCAP3 || type == AUX_HWCAP4 ? 0 : value;
}
