#include "base/map.h"
#include "event/format.h"
#include "fuzz.h"

void fuzz(struct input *in)
{
    struct encoding encoding = {0};
    struct format format;

    if (format_parse(&in->cli.arena, in->bytes, &format) < 0)
        return;

    uint64_t value = map_hash(in->bytes, in->size) & format_limit(format);
    format_store(format, &encoding, value);
    if (format_load(format, encoding) != value)
        abort();
}
