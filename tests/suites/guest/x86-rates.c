/*
 * The model's events. One that is not listed counts its own umask and event code in each million
 * instructions, so that a count shows what was programmed.
 */
#include "x86-model.h"

#define CYCLES (2 * MILLION)

/* Where a core's slots go, in 255ths. Each of the last four is a part of one of the first four. */
struct shares {
    u64 retiring, bad_speculation, frontend, backend;
    u64 heavy, mispredicts, latency, memory;
};

static const struct shares big = {102, 17, 51, 85, 34, 10, 30, 60};
static const struct shares atom = {51, 34, 102, 68, 0, 24, 72, 51};

enum { ATOM_WIDTH = 5, MISPREDICTS = 10000 };

static u64 big_slots(u64 share)
{
    return WIDTH * CYCLES * share / 255;
}

static u64 atom_slots(u64 share)
{
    return ATOM_WIDTH * CYCLES * share / 255;
}

/* A restart of the pipeline costs as much as a mispredicted branch. */
static u64 machine_clears(void)
{
    return MISPREDICTS * (big.bad_speculation - big.mispredicts) / big.mispredicts;
}

u64 topdown_metrics(void)
{
    u64 level_1 = big.retiring | big.bad_speculation << 8 | big.frontend << 16 | big.backend << 24;
    u64 level_2 = big.heavy | big.mispredicts << 8 | big.latency << 16 | big.memory << 24;

    return WIDTH > 5 ? level_1 | level_2 << 32 : level_1;
}

/* With a counter mask of the core's width, it counts the cycles in which every slot was empty. */
static u64 frontend_stalls(u64 counter_mask)
{
    return counter_mask == WIDTH ? big_slots(big.latency) / WIDTH : big_slots(big.frontend);
}

static u64 amd_rate(u64 code, u64 counter_mask)
{
    switch (code) {
    case 0x76:
        return CYCLES;
    case 0xc0:
        return MILLION;
    case 0xc2:
        return 200000; /* branches */
    case 0xc3:
        return MISPREDICTS;
    case 0xc4: /* taken */
    case 0xd1: /* conditional */
        return 150000;
    case 0xf00ff:
        return 0; /* the upper half of a pair */
    case 0xc1:
        return big_slots(big.retiring);
    case 0x100c2:
        return big_slots(big.heavy);
    case 0x7aa: /* dispatched */
        return big_slots(big.retiring + big.bad_speculation);
    case 0x96:
        return machine_clears();
    case 0x101a0:
        return frontend_stalls(counter_mask);
    case 0x11ea0:
        return big_slots(big.backend);
    case 0x160a0:
        return 0; /* slots of the other thread */
    case 0x2d6:   /* cycles without retiring */
        return 10000 * big.backend;
    case 0xa2d6: /* those that wait for a load */
        return 10000 * big.memory;
    default:
        return code;
    }
}

static u64 atom_rate(u64 code)
{
    switch (code) {
    case 0x7ec4:
        return 150000; /* conditional branches */
    case 0xfec4:
        return 100000; /* taken */
    case 0x00c2:
        return atom_slots(atom.retiring);
    case 0x0073:
        return atom_slots(atom.bad_speculation);
    case 0x0473:
        return atom_slots(atom.mispredicts);
    case 0x0373:
        return atom_slots(atom.bad_speculation - atom.mispredicts);
    case 0x0071:
        return atom_slots(atom.frontend);
    case 0x7271:
        return atom_slots(atom.latency);
    case 0x8d71:
        return atom_slots(atom.frontend - atom.latency);
    case 0x0074:
        return atom_slots(atom.backend);
    case 0x0174:
        return atom_slots(atom.backend - atom.memory);
    default:
        return code;
    }
}

/* Skylake, and Ice Lake for level 2, have no metrics register, and derive the shares from these. */
static u64 older_core_rate(u64 code, u64 counter_mask)
{
    const u64 issued = big.retiring + big.bad_speculation / 2;

    switch (code) {
    case 0x02c2:
        return big_slots(big.retiring);
    case 0x010e:
        return big_slots(issued);
    case 0x3079: /* issued from microcode */
        return big_slots(issued) * big.heavy / big.retiring;
    case 0x010d: /* cycles of recovery; with a counter mask, how often it began */
        return counter_mask ? code : big_slots(big.retiring + big.bad_speculation - issued) / WIDTH;
    case 0x01c3:
        return machine_clears();
    case 0x019c:
        return frontend_stalls(counter_mask);
    case 0x04a3: /* stalled cycles */
        return 10000 * big.backend;
    case 0x14a3: /* those that wait for memory */
        return 10000 * big.memory;
    case 0x40a6: /* those that wait for stores */
        return 0;
    default:
        return code;
    }
}

static u64 core_rate(u64 code, u64 counter_mask)
{
    switch (code) {
    case 0x01a4:
    case 0x0400:
        return WIDTH * CYCLES;
    case 0x11c4:
        return 150000; /* conditional branches */
    case 0x01c4:
        return VERSION < 5 ? 150000 : 100000; /* the same; since Ice Lake, taken */
    case 0x10c4:
        return 50000; /* not taken */
    default:
        return WIDTH > 5 ? code : older_core_rate(code, counter_mask);
    }
}

u64 rate_of(u64 select)
{
    u64 code = select & 0xffff;
    u64 counter_mask = select >> 24 & 0xff;

    if (AMD)
        return amd_rate(code | (select >> 16 & 0xf0000), counter_mask);
    switch (code) {
    case 0x003c:
        return CYCLES;
    case 0x00c0:
    case 0x013c:
    case 0x0300:
        return MILLION;
    case 0x00c4:
        return 200000; /* branches */
    case 0x00c5:
        return MISPREDICTS;
    default:
        return HYBRID && this_cpu() ? atom_rate(code) : core_rate(code, counter_mask);
    }
}
