#include "analyze/merge_remarks.h"

#include <string.h>

#include "analyze/conditions.h"

/* A warning that names a pid differs in each of thousands of ranks. */
enum { MAX_DISTINCT = 50 };

static void count_in(struct occurrence *occurrence, const char *file)
{
    if (!occurrence->count++)
        occurrence->first_file = file;
}

static void add_text(struct arena *arena, struct merge_remarks *remarks, struct map *texts,
                     const char *file, const char *text)
{
    struct occurrence *occurrence = map_find(texts, text, strlen(text));

    if (!occurrence && texts->entries.count < MAX_DISTINCT)
        occurrence = map_value(map_entry(arena, texts, text, strlen(text), sizeof(*occurrence)));
    if (occurrence)
        count_in(occurrence, file);
    else
        remarks->left_out++;
}

static uint64_t command_hash(const struct run_info *run)
{
    uint64_t hash = run->subject != NULL;

    VEC_FOR (word, &run->command) {
        const uint64_t pair[] = {hash, map_hash(*word, strlen(*word))};

        hash = map_hash(pair, sizeof(pair));
    }
    return hash;
}

/* A single result shows these in its heading, which a merged one does not have. */
static void note_settings(struct arena *arena, struct arena *scratch, struct merge_remarks *remarks,
                          const char *file, const struct result *result)
{
    const char *inside = inside_text(scratch, &result->run);
    struct map *notes = &remarks->notes;

    if (inside)
        add_text(arena, remarks, notes, file,
                 arena_printf(scratch, "Counted only inside %s.", inside));
    if (result->runs > 1)
        add_text(arena, remarks, notes, file, "Each value is a mean of several runs.");
    if (result->delay_ns)
        add_text(arena, remarks, notes, file, "Counting began after a delay.");
    if (result->no_inherit)
        add_text(arena, remarks, notes, file, "Later threads and children were not counted.");
}

void remarks_add(struct arena *arena, struct merge_remarks *remarks, const char *file,
                 const struct result *result)
{
    const struct run_info *run = &result->run;
    struct arena scratch = {0};
    uint64_t command = command_hash(run);
    bool *has_rank = run->rank < 0 ? NULL : MAP_GET(arena, &remarks->ranks, run->rank, bool);

    if (!remarks->results++) {
        remarks->first_file = file;
        remarks->command = command;
    }
    if (command != remarks->command)
        count_in(&remarks->other_commands, file);
    if (has_rank && *has_rank)
        count_in(&remarks->repeated_ranks, file);
    if (has_rank)
        *has_rank = true;
    if (result_status(result))
        count_in(&remarks->failures, file);
    VEC_FOR (warning, &run->warnings)
        add_text(arena, remarks, &remarks->warnings, file, *warning);
    VEC_FOR (note, &run->notes)
        add_text(arena, remarks, &remarks->notes, file, *note);
    note_settings(arena, &scratch, remarks, file, result);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}

static const char *text_with_files(struct arena *arena, const struct map_entry *entry)
{
    const struct occurrence *occurrence = entry->value;

    if (occurrence->count == 1)
        return arena_printf(arena, "in %s: %s", occurrence->first_file, (const char *)entry->key);
    return arena_printf(arena, "in %s and %zu more: %s", occurrence->first_file,
                        occurrence->count - 1, (const char *)entry->key);
}

static void warn_of_differences(struct arena *arena, const struct merge_remarks *remarks,
                                string_vec *warnings)
{
    if (remarks->failures.count)
        VEC_ADD(arena, warnings,
                arena_printf(arena, "%zu of the runs failed, the first in %s",
                             remarks->failures.count, remarks->failures.first_file));
    if (remarks->repeated_ranks.count)
        VEC_ADD(
            arena, warnings,
            arena_printf(arena,
                         "%zu of the results repeat a rank, the first in %s; are they of one job?",
                         remarks->repeated_ranks.count, remarks->repeated_ranks.first_file));
    if (remarks->other_commands.count)
        VEC_ADD(arena, warnings,
                arena_printf(arena,
                             "these sums are of different commands: %zu of the results ran another "
                             "than %s did, the first in %s; to compare two, use 'report --diff'",
                             remarks->other_commands.count, remarks->first_file,
                             remarks->other_commands.first_file));
}

void remarks_finish(struct arena *arena, const struct merge_remarks *remarks, string_vec *warnings,
                    string_vec *notes)
{
    VEC_FOR (entry, &remarks->warnings.entries)
        VEC_ADD(arena, warnings, text_with_files(arena, *entry));
    VEC_FOR (entry, &remarks->notes.entries) {
        const struct occurrence *occurrence = (*entry)->value;
        const char *text = (*entry)->key;

        VEC_ADD(arena, notes,
                occurrence->count < remarks->results ? text_with_files(arena, *entry) : text);
    }
    if (remarks->left_out)
        VEC_ADD(
            arena, warnings,
            arena_printf(arena,
                         "%zu more warnings and notes are left out; 'hwcount report FILE' shows "
                         "those of one result",
                         remarks->left_out));
    warn_of_differences(arena, remarks, warnings);
}
