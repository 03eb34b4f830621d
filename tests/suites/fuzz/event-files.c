/* A vendor's event file, and the mapfile.csv that names it. */
#include <string.h>

#include "event/vendor_json.h"
#include "event/vendor_text.h"
#include "fuzz.h"

#define NAME "uops_issued.any"

static size_t count_named(const vendor_event_vec *events)
{
    size_t count = 0;

    VEC_FOR (event, events)
        count += strcasecmp(event->name, NAME) == 0;
    return count;
}

void fuzz(struct input *in)
{
    struct cli *cli = &in->cli;
    const struct vendor_file file = {"file.json", NULL};
    struct vendor_files files = {0};
    vendor_event_vec all = {0};
    vendor_event_vec found = {0};
    char *text = arena_array(&cli->arena, in->size + 1, 1);

    if (!text)
        return;
    memcpy(text, in->bytes, in->size);
    size_t length = vendor_text_keep_only(&cli->arena, text, NAME);

    vendor_files_from_map(&cli->machine, "/nonexistent", in->bytes, &files, &cli->error);

    int shortened = vendor_json_parse(&cli->arena, file, text, length, NULL, &found, &cli->error);
    if (vendor_json_parse(&cli->arena, file, in->bytes, in->size, NULL, &all, &cli->error) < 0) {
        if (strncmp(cli->error.message, "file.json:", strlen("file.json:")) != 0)
            abort();
        return;
    }
    /* Shortening a sound file loses no event of that name, unless an escape hides the name. */
    if (shortened == 0 && !strstr(in->bytes, "\\u") && count_named(&found) != count_named(&all))
        abort();
}
