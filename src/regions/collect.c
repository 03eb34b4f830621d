/* The program could have written anything to the board, so all is copied out and checked. */
#include "regions/collect.h"

#include <fcntl.h>
#include <hwcount.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "result/evaluate.h"

int regions_open(struct regions *r, struct arena *arena, const struct plan *plan,
                 struct run_options *options, struct error *error)
{
    *r = (struct regions){ARENA_NEW(arena, struct board), -1};
    if (!r->head)
        return ERROR_NO_MEMORY(error);
    if (!board_describe(r->head, plan))
        return ERROR(error, E2BIG, "too many events for --regions: the limit is %d counters",
                     BOARD_COUNTERS);
    if (plan->turns > 1)
        return ERROR(error, EINVAL,
                     "these events must take turns on this CPU, which regions cannot; count fewer");
    r->fd = memfd_create("hwcount-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (r->fd < 0 || fchmod(r->fd, S_IRUSR | S_IWUSR) < 0 ||
        ftruncate(r->fd, (off_t)board_size(r->head->columns)) < 0 ||
        write(r->fd, r->head, sizeof(*r->head)) != sizeof(*r->head) ||
        fcntl(r->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) < 0)
        return ERROR(error, errno, "cannot make the memory that --regions shares: %m");

    const char *path = proc_descriptor_path(arena, r->fd);
    if (!path)
        return ERROR(error, ENOENT, "--regions needs a /proc that shows hwcount; mount one");
    /* Slashes pad it to one length, since simulated counts depend on the environment's size. */
    VEC_ADD(arena, &options->environment,
            arena_printf(arena, BOARD_VARIABLE "=%s%s",
                         &"////////////////////////"[MIN(strlen(path), 24)], path));
    return 0;
}

struct region {
    VEC(struct card *) cards;
    uint64_t calls, open, mismatches;
};

struct collector {
    struct arena *arena;
    const struct plan *plan;
    struct result *result;
    struct board *board;
    size_t columns;
    struct map regions;
    const char *refusal; /* of every region */
};

static bool is_sound(struct card *card, size_t columns)
{
    const struct card_side *side = card_side(card, columns, card->side);

    card->thread[sizeof(card->thread) - 1] = '\0';
    return card->tid <= INT32_MAX && card->open <= HWCOUNT_REGION_DEPTH_MAX &&
           !card->name[BOARD_NAME - 1] && side->check == card_check(card, side, columns);
}

/* False if the board is damaged. */
static bool gather(struct collector *c, const struct regions *r)
{
    size_t size = card_size(c->columns);

    if (pread(r->fd, c->board, sizeof(*c->board), 0) != sizeof(*c->board) ||
        memcmp(c->board, r->head, offsetof(struct board, cards)) != 0)
        return false;

    size_t count = MIN(c->board->cards, BOARD_CARDS);
    char *cards = arena_array(c->arena, count, size);
    if (!cards || pread(r->fd, cards, count * size, sizeof(*c->board)) != (ssize_t)(count * size))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct card *card = (struct card *)(cards + i * size);

        /* Its thread ended as it was being made. */
        if (!card->tid && !card->side)
            continue;
        if (!is_sound(card, c->columns))
            return false;

        struct region *region = map_value(
            map_entry(c->arena, &c->regions, card->name, strlen(card->name), sizeof(*region)));
        uint64_t calls = card_side(card, c->columns, card->side)->calls;
        if (!region || (calls && !VEC_ADD(c->arena, &region->cards, card)))
            return false;
        region->calls += calls;
        region->open += card->open;
        region->mismatches += card->mismatches;
    }
    return true;
}

static const char *why_missing(struct collector *c, size_t column)
{
    const char *told = c->board->refusals[column];

    if (!c->board->counters[column].source)
        return "it cannot be counted for a thread; see the total";
    if (*told)
        return arena_printf(c->arena, "a thread could not count it beside the total: %.*s",
                            BOARD_REFUSAL, told);
    return "a thread could not read it; keep the program from closing descriptors that are not its "
           "own";
}

static void fill_row(struct collector *c, struct reading_table *readings, size_t row,
                     struct card *card)
{
    const struct card_side *side = card_side(card, c->columns, card->side);

    for (size_t i = 0; i < c->columns; i++) {
        struct card_cell cell = side->cells[i];

        *reading_table_cell(readings, row, i) = (struct reading){
            cell.count, cell.enabled, cell.running, true, side->timed_apart >> i & 1};
        if (!readings->refusals[i] && (c->refusal || side->missing >> i & 1))
            readings->refusals[i] = c->refusal ? c->refusal : why_missing(c, i);
    }
}

static void add_region(struct collector *c, const char *name, const struct region *region)
{
    struct counts *all = &c->result->counts;
    struct counts counts;
    struct reading_table readings;
    task_or_cpu_vec targets = {0};

    VEC_FOR (card, &region->cards)
        VEC_ADD(c->arena, &targets, (struct task_or_cpu){(pid_t)(*card)->tid, -1, (*card)->thread});
    if (!reading_table_create(c->arena, c->plan, targets, &readings) || c->arena->failed)
        return;
    for (size_t row = 0; row < targets.count; row++)
        fill_row(c, &readings, row, region->cards.items[row]);
    evaluate_counts(&(struct evaluation){.arena = c->arena,
                                         .plan = c->plan,
                                         .readings = &readings,
                                         .is_region = true,
                                         .per_thread = all->has_threads},
                    &counts);
    for (size_t row = 0; row < counts.rows.count; row++)
        counts.rows.items[row].calls =
            card_side(region->cards.items[row], c->columns, region->cards.items[row]->side)->calls;
    VEC_ADD(
        c->arena, &all->regions,
        (struct row){-1, name, counts.values, region->calls, counts.rows.items, counts.rows.count});
}

static void warn(struct collector *c, bool holds, const char *warning)
{
    enum { MAX_WARNINGS = 20 };

    if (holds && c->result->warnings.count < MAX_WARNINGS)
        VEC_ADD(c->arena, &c->result->warnings, warning);
}

int regions_collect(struct regions *r, struct arena *arena, const struct plan *plan,
                    struct result *result, struct error *error)
{
    struct collector c = {arena, plan, result, ARENA_NEW(arena, struct board),
                          .columns = r->head->columns};

    result->counts.has_regions = true;
    if (!c.board || !gather(&c, r)) {
        warn(&c, true,
             "the program overwrote the counts of its regions, so none are reported; look for a "
             "stray pointer");
        return arena->failed ? ERROR_NO_MEMORY(error) : 0;
    }
    if (c.board->troubles & TROUBLE_NO_ROOM)
        c.refusal = arena_printf(arena,
                                 "some calls were lost, for lack of memory or past the limit of %d "
                                 "pairs of a thread and a region; use fewer",
                                 BOARD_CARDS);
    warn(&c, c.refusal, c.refusal);
    warn(&c, c.board->troubles & TROUBLE_LONG_NAME,
         arena_printf(arena, "a region with a name of over %d bytes was left out",
                      HWCOUNT_REGION_NAME_MAX));
    warn(
        &c, c.board->troubles & TROUBLE_TOO_DEEP,
        arena_printf(arena, "regions nested over %d deep were left out", HWCOUNT_REGION_DEPTH_MAX));
    warn(&c, !c.regions.entries.count && !c.board->troubles,
         "the command marked no region; call hwcount_region_begin(), and keep " BOARD_VARIABLE
         " in the environment");
    VEC_FOR (entry, &c.regions.entries) {
        const struct region *region = (*entry)->value;
        const char *name = (*entry)->key;

        if (region->calls)
            add_region(&c, name, region);
        if (region->open)
            warn(&c, true,
                 arena_printf(arena,
                              "region '%s' was left unclosed %" PRIu64
                              " time(s); those calls are not counted",
                              name, region->open));
        if (region->mismatches)
            warn(&c, true,
                 arena_printf(arena,
                              "region '%s' had %" PRIu64
                              " mismatched end(s); end the innermost region first, on the thread "
                              "that began it",
                              name, region->mismatches));
    }
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

void regions_close(struct regions *r)
{
    if (r->head && r->fd >= 0)
        close(r->fd);
}
