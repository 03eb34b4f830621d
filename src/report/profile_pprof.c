/* Writes a profile as pprof's profile.proto, in gzip. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/string_buffer.h"
#include "format/escape.h"
#include "report/profile.h"
#include "symbols/demangle.h"
#include "sys/loading.h"

/* These are the numbers of the fields in profile.proto. */
enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    DURATION = 10,
    PERIOD_TYPE,
    PERIOD,
    COMMENT
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum {
    MAPPING_ID = 1,
    MAPPING_START,
    MAPPING_END,
    MAPPING_OFFSET,
    MAPPING_PATH,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_FILES,
    MAPPING_HAS_LINES,
    MAPPING_HAS_INLINED
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE };
enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

/*
 * Protocol buffers let repeated fields come in any order, so each is written when it is first used.
 */
struct encoder {
    struct arena *arena;
    const struct profile *profile;
    bool hides_inlined;
    struct map strings, functions; /* Their values are positions in the map, plus 1. */
    struct string_buffer file, message, part;
};

static void put_varint(struct encoder *e, struct string_buffer *to, uint64_t value)
{
    char bytes[10];
    size_t length = 0;

    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (char)(value | 0x80);
    bytes[length++] = (char)value;
    string_buffer_add(e->arena, to, bytes, length);
}

static void put_number(struct encoder *e, struct string_buffer *to, unsigned field, uint64_t value)
{
    put_varint(e, to, field << 3 | WIRE_VARINT);
    put_varint(e, to, value);
}

static void put_bytes(struct encoder *e, struct string_buffer *to, unsigned field,
                      const char *bytes, size_t length)
{
    put_varint(e, to, field << 3 | WIRE_BYTES);
    put_varint(e, to, length);
    string_buffer_add(e->arena, to, bytes, length);
}

/* Moves a finished message into the one around it. */
static void put_message(struct encoder *e, struct string_buffer *to, unsigned field,
                        struct string_buffer *message)
{
    put_bytes(e, to, field, string_buffer_text(message), message->length);
    message->length = 0;
}

static uint64_t string_id(struct encoder *e, const char *text)
{
    text = text ? text : "";

    uint64_t *id = map_value(map_entry(e->arena, &e->strings, text, strlen(text), sizeof(*id)));
    if (id && !*id) {
        const char *valid = escape_to_utf8(e->arena, text);

        *id = e->strings.entries.count;
        put_bytes(e, &e->file, STRING, valid, strlen(valid));
    }
    return id ? *id - 1 : 0;
}

static uint64_t function_id(struct encoder *e, const char *name, uint32_t source)
{
    const uint64_t key[] = {
        string_id(e, name),
        string_id(e, source == NO_INDEX ? "" : e->profile->sources.items[source])};
    uint64_t *id = MAP_GET(e->arena, &e->functions, key, uint64_t);

    if (id && !*id) {
        uint64_t abbreviated = string_id(e, name_abbreviated_if_long(e->arena, name));

        *id = e->functions.entries.count;
        put_number(e, &e->part, FUNCTION_ID, *id);
        put_number(e, &e->part, FUNCTION_NAME, abbreviated);
        put_number(e, &e->part, FUNCTION_SYMBOL, key[0]);
        put_number(e, &e->part, FUNCTION_FILE, key[1]);
        put_message(e, &e->file, FUNCTION, &e->part);
    }
    return id ? *id : 0;
}

static void put_type(struct encoder *e, unsigned field, const char *name, const char *unit)
{
    put_number(e, &e->message, TYPE_NAME, string_id(e, name));
    put_number(e, &e->message, TYPE_UNIT, string_id(e, unit));
    put_message(e, &e->file, field, &e->message);
}

/* The flags keep pprof from looking for the binary to name its code again. */
static void put_mapping(struct encoder *e, uint64_t id, const struct profile_binary *binary)
{
    put_number(e, &e->message, MAPPING_ID, id);
    put_number(e, &e->message, MAPPING_START, binary->start);
    put_number(e, &e->message, MAPPING_END, binary->end);
    put_number(e, &e->message, MAPPING_OFFSET, binary->offset);
    put_number(e, &e->message, MAPPING_PATH, string_id(e, binary->path));
    put_number(e, &e->message, MAPPING_BUILD_ID, string_id(e, binary->build_id));
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINED; flag++)
        put_number(e, &e->message, flag, true);
    put_message(e, &e->file, MAPPING, &e->message);
}

static void put_line(struct encoder *e, const char *name, const struct place *place)
{
    uint64_t function = function_id(e, name, place->source);

    put_number(e, &e->part, LINE_FUNCTION, function);
    put_number(e, &e->part, LINE_NUMBER, place->line);
    put_message(e, &e->message, LOCATION_LINE, &e->part);
}

static void put_location(struct encoder *e, uint64_t id, const struct location *location)
{
    const struct profile *profile = e->profile;

    put_number(e, &e->message, LOCATION_ID, id);
    put_number(e, &e->message, LOCATION_MAPPING,
               (location->binary == NO_INDEX ? profile->binaries.count : location->binary) + 1);
    put_number(e, &e->message, LOCATION_ADDRESS, location->address);
    for (size_t i = location->place_count - 1; i && !e->hides_inlined; i--)
        put_line(e, profile->inlined_functions.items[location->places[i].inlined],
                 &location->places[i]);
    put_line(e, profile->functions.items[location->function].name, &location->places[0]);
    put_message(e, &e->file, LOCATION, &e->message);
}

static void put_label(struct encoder *e, const char *key, const char *text, long number)
{
    if (!text && !number)
        return;
    put_number(e, &e->part, LABEL_KEY, string_id(e, key));
    if (text)
        put_number(e, &e->part, LABEL_TEXT, string_id(e, text));
    else
        put_number(e, &e->part, LABEL_NUMBER, (uint64_t)number);
    put_message(e, &e->message, SAMPLE_LABEL, &e->part);
}

/* The location after the profile's last marks a stack that was cut short. */
static void put_sample(struct encoder *e, const struct call_path *path,
                       const struct path_leaf *leaf)
{
    const struct profile_thread *thread = &e->profile->threads.items[path->thread];

    put_varint(e, &e->part, leaf->location + 1UL);
    for (size_t i = path->depth; i-- > 0;)
        put_varint(e, &e->part, path->callers[i] + 1UL);
    if (path->is_truncated)
        put_varint(e, &e->part, e->profile->locations.count + 1);
    put_message(e, &e->message, SAMPLE_LOCATIONS, &e->part);
    if (e->profile->call_graph == CALLS_EXACT)
        put_varint(e, &e->part, leaf->calls);
    put_varint(e, &e->part, leaf->weight);
    put_message(e, &e->message, SAMPLE_VALUES, &e->part);
    put_label(e, "program", thread->program, 0);
    put_label(e, "thread", thread->name, 0);
    put_label(e, "pid", NULL, thread->pid);
    put_label(e, "tid", NULL, thread->tid);
    put_message(e, &e->file, SAMPLE, &e->message);
}

static void put_head(struct encoder *e)
{
    const struct profile *profile = e->profile;
    const char *unit = unit_is_time(profile->event.unit) ? "nanoseconds" : "count";
    string_vec remarks = profile_remarks(e->arena, profile);

    string_id(e, "");
    if (profile->call_graph == CALLS_EXACT)
        put_type(e, SAMPLE_TYPE, "calls", "count");
    put_type(e, SAMPLE_TYPE, profile->event.name, unit);
    put_type(e, PERIOD_TYPE, profile->event.name, unit);
    put_number(e, &e->file, PERIOD, profile->period);
    put_number(e, &e->file, DURATION, (uint64_t)profile->run.times[TIME_ELAPSED]);
    VEC_FOR (remark, &remarks)
        put_number(e, &e->file, COMMENT, string_id(e, escape_for_terminal(e->arena, *remark)));
}

/* zlib's stream is gzip's, but for the first 2 bytes and the last 4. Returns false without zlib. */
static bool write_gzip(FILE *stream, const char *bytes, size_t length)
{
    static const uint8_t header[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};
    int (*compress)(void *, unsigned long *, const void *, unsigned long);
    unsigned long (*crc32)(unsigned long, const void *, size_t);
    void *zlib = dlopen("libz.so.1", RTLD_LAZY | RTLD_LOCAL);
    unsigned long size = length + length / 100 + 64;
    char *packed = malloc(size);
    bool is_packed = zlib && packed && load_function(zlib, &compress, "compress") &&
                     load_function(zlib, &crc32, "crc32_z") &&
                     compress(packed, &size, bytes, length) == 0;

    if (is_packed) {
        const uint32_t trailer[] = {htole32((uint32_t)crc32(0, bytes, length)),
                                    htole32((uint32_t)length)};

        fwrite(header, sizeof(header), 1, stream);
        fwrite(packed + 2, size - 6, 1, stream);
        fwrite(trailer, sizeof(trailer), 1, stream);
    }
    free(packed);
    return is_packed;
}

void profile_pprof(struct report_buffer *out, const struct profile_report *report)
{
    const struct profile *profile = report->profile;
    struct encoder e = {out->arena, profile, .hides_inlined = report->view.hides_inlined};

    put_head(&e);
    for (size_t i = 0; i < profile->binaries.count; i++)
        put_mapping(&e, i + 1, &profile->binaries.items[i]);
    /* One more mapping holds the code that is in no file. */
    put_mapping(&e, profile->binaries.count + 1, &(struct profile_binary){.path = "[no file]"});
    for (size_t i = 0; i < profile->locations.count; i++)
        put_location(&e, i + 1, &profile->locations.items[i]);
    put_number(&e, &e.message, LOCATION_ID, profile->locations.count + 1);
    put_number(&e, &e.message, LOCATION_MAPPING, profile->binaries.count + 1);
    put_line(&e, "[truncated]", &(struct place){NO_INDEX, NO_INDEX, 0});
    put_message(&e, &e.file, LOCATION, &e.message);
    VEC_FOR (path, &profile->paths)
        for (size_t i = 0; i < path->leaf_count; i++)
            put_sample(&e, path, &path->leaves[i]);
    /* pprof also reads a file that is not compressed. */
    if (!write_gzip(out->stream, string_buffer_text(&e.file), e.file.length))
        fwrite(string_buffer_text(&e.file), 1, e.file.length, out->stream);
}
