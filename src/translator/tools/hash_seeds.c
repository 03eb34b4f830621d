#include "translator/tools/hash_seeds.h"

#include "translator/base/journal.h"
#include "translator/cache/exports.h"

/* v8::base::RandomNumberGenerator::NextInt64, and v8::internal::HashSeed::InitializeRoots. */
#define DRAW "_ZN2v84base21RandomNumberGenerator9NextInt64Ev"
#define SEEDER "_ZN2v88internal8HashSeed15InitializeRootsEPNS0_7IsolateE"

/* A file with less code than this holds no V8, and is not looked at. */
enum { LEAST_CODE = 8 << 20 };

static struct exported draw, seeder;

static void look_for_v8(uint64_t pc)
{
    static uint64_t last_start;
    const struct mapping *code = mapping_at(pc);

    if (!code || !code->has_file || code->end - code->start < LEAST_CODE ||
        code->start == last_start)
        return;
    last_start = code->start;
    seeder = export_find(code, SEEDER);
    if (seeder.address)
        draw = export_find(code, DRAW);
}

bool hash_seeds_is_hook(uint64_t pc)
{
    if ((settings.options & (SIM_SEEDED_HASHES | SIM_SEEDED)) != SIM_SEEDED_HASHES)
        return false;
    if (!draw.address)
        look_for_v8(pc);
    return draw.address && pc == draw.address;
}

void hash_seeds_pass_hook(struct thread *t)
{
    static uint64_t generator[8];

    if (arch_return_address(t) - seeder.address >= seeder.size)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(generator); i++)
        generator[i] = (i + 1) * UINT64_C(0x9e3779b97f4a7c15);
    arch_set_first_argument(t, (uint64_t)generator);
}
