/* A vendor's file of events and metrics, and the mapfile.csv that names it. */
#include <string.h>

#include "event/formula.h"
#include "event/vendor_formula.h"
#include "event/vendor_json.h"
#include "fuzz.h"

void fuzz(struct input *in)
{
    struct cli *cli = &in->cli;
    const struct vendor_file file = {.path = "file.json"};
    struct vendor_files files = {0};
    struct vendor_records records = {0};

    vendor_files_from_map(&cli->machine, "/nonexistent", in->bytes, &files, &cli->error);
    if (vendor_json_parse(&cli->arena, file, in->bytes, in->size, &records, &cli->error) < 0 &&
        strncmp(cli->error.message, "file.json:", strlen("file.json:")) != 0)
        abort();
    VEC_FOR (metric, &records.metrics) {
        struct translation value = vendor_translate_value(&cli->machine, &records.metrics, *metric);
        struct formula formula;

        formula_parse(&cli->arena, word_of(value.text), &formula, &cli->error);
        vendor_translate_threshold(&cli->machine, &records.metrics, *metric);
    }
}
