#include "event/spec.h"

#include <string.h>

#include "base/text.h"

#define ALL_MODIFIERS "ukhIGHpPSDWe" REFUSED_MODIFIERS
#define REFUSED_MODIFIERS "bRX"
/* The other letters are also names of masks, so only the event itself can tell what they mean. */
#define UNAMBIGUOUS_MODIFIERS "ukhpGHD"

struct splitter {
    struct arena *arena;
    struct error *error;
    struct spec_list *list;
    struct word text;
    size_t at;
    struct spec *open; /* The event that a qualifier would belong to. */
    bool in_masks;     /* The last piece was mask=X or +X. */
};

void modifiers_merge(struct modifiers *into, struct modifiers more)
{
    into->user |= more.user;
    into->kernel |= more.kernel;
    into->hypervisor |= more.hypervisor;
    into->guest |= more.guest;
    into->host |= more.host;
    into->non_idle |= more.non_idle;
    into->pinned |= more.pinned;
    into->exclusive |= more.exclusive;
    into->weak |= more.weak;
    into->max_precise |= more.max_precise;
    if (more.refused)
        into->refused = more.refused;
    if (more.precise > into->precise)
        into->precise = more.precise;
}

bool modifiers_are_set(struct modifiers m)
{
    return m.user || m.kernel || m.hypervisor || m.guest || m.host || m.non_idle || m.pinned ||
           m.exclusive || m.weak;
}

/* S asks perf to read a group with each sample, which counting does anyway. */
bool modifiers_parse(const char *text, struct modifiers *into)
{
    unsigned precise = 0;

    if (!text_made_of(text, ALL_MODIFIERS))
        return false;
    for (const char *letter = text; *letter; letter++) {
        if (*letter == 'p')
            precise++;
        else if (strchr(letter + 1, *letter))
            return false;
    }
    modifiers_merge(into,
                    (struct modifiers){.user = strchr(text, 'u'),
                                       .kernel = strchr(text, 'k'),
                                       .hypervisor = strchr(text, 'h'),
                                       .guest = strchr(text, 'G'),
                                       .host = strchr(text, 'H'),
                                       .non_idle = strchr(text, 'I'),
                                       .pinned = strchr(text, 'D'),
                                       .exclusive = strchr(text, 'e'),
                                       .weak = strchr(text, 'W'),
                                       .max_precise = strchr(text, 'P'),
                                       .refused = text[strcspn(text, REFUSED_MODIFIERS)],
                                       .precise = precise < MAX_PRECISE ? precise : MAX_PRECISE});
    return true;
}

static struct word before(struct splitter *s, struct word word, const char *end)
{
    return word_slice(s->arena, word, 0, (size_t)(end - word.text));
}

static struct word after(struct splitter *s, struct word word, const char *mark)
{
    return word_slice(s->arena, word, (size_t)(mark + 1 - word.text), strlen(word.text));
}

static struct word character_at(struct splitter *s, size_t at)
{
    return word_slice(s->arena, s->text, at, at + (s->text.text[at] != '\0'));
}

/* Finds `wanted`, or else the end, passing over a quoted value such as that of name='a,b'. */
static const char *find_unquoted(const char *text, char wanted)
{
    for (; *text && *text != wanted; text++)
        if (text[0] == '=' && text[1] == '\'' && strchr(text + 2, '\''))
            text = strchr(text + 2, '\'');
    return text;
}

static bool is_breakpoint(const char *text)
{
    return name_starts_with(text, "mem:") && text[4] != ':';
}

static bool is_call(const char *text)
{
    return name_starts_with(text, "call:") && text[5] != ':';
}

/* Returns the '/' that opens the event's terms, or NULL. A breakpoint has one before its length. */
static const char *find_terms(const char *text)
{
    const char *at = text + strcspn(text, ",{}/");

    while (*at == '/' && is_breakpoint(text) && at[1 + strcspn(at + 1, ",{}/=")] != '=')
        at += 1 + strcspn(at + 1, ",{}/");
    return *at == '/' && !is_call(text) ? at : NULL;
}

/* Cuts `word` from `start` on at each `separator`. No part may be empty. */
static int cut(struct splitter *s, struct word word, size_t start, char separator, const char *what,
               word_vec *parts)
{
    for (;;) {
        size_t end = (size_t)(find_unquoted(word.text + start, separator) - word.text);
        struct word part = word_slice(s->arena, word, start, end);

        if (!*part.text)
            return ERROR_AT(s->error, part, "%s is missing here", what);
        if (!VEC_ADD(s->arena, parts, part))
            return ERROR_NO_MEMORY(s->error);
        if (!word.text[end])
            return 0;
        start = end + 1;
    }
}

/* The modifiers after a '}' or a closing '/', where nothing else can stand. */
static int take_suffix(struct splitter *s, struct word suffix, struct modifiers *into)
{
    if (!*suffix.text || modifiers_parse(suffix.text + (*suffix.text == ':'), into))
        return 0;

    int rc = ERROR_AT(s->error, suffix, "'%s' is not a set of modifiers", suffix.text);
    error_hint(s->error,
               "modifiers are " MODIFIER_LIST ", in that case; a comma starts the next event");
    return rc;
}

static struct word without_modifiers(struct splitter *s, struct word piece, const char *letters,
                                     struct spec *spec)
{
    const char *colon = strrchr(piece.text, ':');

    if (colon && colon > piece.text && colon[-1] != ':' && text_made_of(colon + 1, letters) &&
        modifiers_parse(colon + 1, &spec->modifiers))
        return before(s, piece, colon);
    return piece;
}

static int to_qualifier(struct splitter *s, struct word piece, struct qualifier *qualifier)
{
    const char *equals = strchr(piece.text, '=');

    *qualifier = (struct qualifier){.key = piece};
    if (!equals)
        return 0;
    *qualifier = (struct qualifier){before(s, piece, equals), after(s, piece, equals)};
    if (!*qualifier->value.text)
        return ERROR_AT(s->error, piece, "'%s' needs a value", qualifier->key.text);
    return 0;
}

static int parse_sysfs(struct splitter *s, struct word piece, struct spec *spec)
{
    const char *first = find_terms(piece.text);
    const char *second = find_unquoted(first + 1, '/');
    word_vec terms = {0};

    spec->shape = SHAPE_SYSFS;
    spec->name = before(s, piece, first);
    if (!*spec->name.text)
        return ERROR_AT(s->error, piece, "the name of a PMU must come before the '/'");

    int rc = 0;
    if (second > first + 1)
        rc = cut(s, before(s, piece, second), (size_t)(first + 1 - piece.text), ',',
                 "an event or a term", &terms);
    if (rc < 0)
        return rc;
    VEC_FOR (text, &terms) {
        struct qualifier term;

        if ((rc = to_qualifier(s, *text, &term)) < 0)
            return rc;
        VEC_ADD(s->arena, &spec->terms, term);
    }
    return take_suffix(s, after(s, piece, second), &spec->modifiers);
}

/* A function's name may hold "::", and may look like a modifier, as p does. */
static int parse_call(struct splitter *s, struct word piece, struct spec *spec)
{
    size_t start = strlen("call:");

    spec->shape = SHAPE_CALL;
    spec->name = word_slice(s->arena, piece, 0, start - 1);
    if (strchr(piece.text + start, ':'))
        piece = without_modifiers(s, piece, "uk", spec);
    for (size_t end = start;; end++) {
        const char *at = piece.text + end;

        if (*at && (*at != ':' || at[1] == ':' || at[-1] == ':'))
            continue;

        struct word field = word_slice(s->arena, piece, start, end);
        if (!*field.text)
            return ERROR_AT(s->error, field, "the name of a function is missing here");
        VEC_ADD(s->arena, &spec->fields, field);
        if (!*at)
            return 0;
        start = end + 1;
    }
}

static int parse_name(struct splitter *s, struct word piece, struct spec *spec)
{
    const char *pmu_mark = strstr(piece.text, "::");

    if (is_call(piece.text))
        return parse_call(s, piece, spec);
    if (is_breakpoint(piece.text))
        spec->shape = SHAPE_BREAKPOINT;
    else if (pmu_mark && pmu_mark == strchr(piece.text, ':'))
        spec->shape = SHAPE_NATIVE;

    piece = without_modifiers(s, piece, UNAMBIGUOUS_MODIFIERS, spec);
    size_t end = spec->shape == SHAPE_NATIVE ? strcspn(piece.text, ":") + 2 : 0;
    end += strcspn(piece.text + end, ":");
    spec->name = word_slice(s->arena, piece, 0, end);
    if (!*spec->name.text)
        return ERROR_AT(s->error, piece, "the name of an event must come before the ':'");
    return piece.text[end] ? cut(s, piece, end + 1, ':', "a mask or modifier", &spec->fields) : 0;
}

static int add_event(struct splitter *s, struct word piece, unsigned group)
{
    struct spec spec = {.whole = piece, .group = group};

    if (s->list->specs.count >= MAX_EVENTS)
        return ERROR(s->error, E2BIG, "too many events: the limit is %d", MAX_EVENTS);

    int rc = find_terms(piece.text) ? parse_sysfs(s, piece, &spec) : parse_name(s, piece, &spec);
    if (rc < 0)
        return rc;
    if (strpbrk(spec.name.text, TEXT_SPACES)) {
        rc = ERROR_AT(s->error, spec.name, "an event's name cannot hold a space or a line break");
        error_hint(s->error, "separate events with commas");
        return rc;
    }
    if (!VEC_ADD(s->arena, &s->list->specs, spec))
        return ERROR_NO_MEMORY(s->error);
    s->open = &s->list->specs.items[s->list->specs.count - 1];
    s->in_masks = false;
    return 0;
}

bool spec_is_qualifier(struct arena *arena, const char *text)
{
    struct splitter s = {.arena = arena};
    struct word piece = word_of(text);
    struct spec ignored = {0};
    const char *rest = piece.text + strspn(piece.text, TEXT_IDENTIFIER);

    return *piece.text == '+' || (rest > piece.text && rest[strspn(rest, TEXT_SPACES)] == '=') ||
           name_in_list(without_modifiers(&s, piece, ALL_MODIFIERS, &ignored).text,
                        "usr,os,edge,inv,complement,cascade,precise");
}

static int add_qualifier(struct splitter *s, struct word piece)
{
    struct spec *spec = s->open;
    struct qualifier qualifier;

    if (!spec)
        return ERROR_AT(s->error, piece, "'%s' is a qualifier, and must follow an event",
                        piece.text);
    piece = without_modifiers(s, piece, ALL_MODIFIERS, spec);
    if (*piece.text == '+') {
        if (s->in_masks)
            return cut(s, piece, 1, '+', "a mask", &spec->fields);

        int rc = ERROR_AT(s->error, piece, "'%s' must follow mask= or another +mask", piece.text);
        error_hint(s->error, "write mask=%s", piece.text);
        return rc;
    }

    int rc = to_qualifier(s, piece, &qualifier);
    if (rc < 0)
        return rc;
    const char *value = qualifier.value.text;
    s->in_masks = name_equal(qualifier.key.text, "mask") && value;
    if (s->in_masks)
        return cut(s, qualifier.value, *value == '+', '+', "a mask", &spec->fields);
    if (!name_in_list(qualifier.key.text, "usr,os"))
        return VEC_ADD(s->arena, &spec->qualifiers, qualifier) ? 0 : ERROR_NO_MEMORY(s->error);
    if (value)
        return ERROR_AT(s->error, piece, "'%s' takes no value", qualifier.key.text);
    if (name_equal(qualifier.key.text, "usr"))
        spec->modifiers.user = true;
    else
        spec->modifiers.kernel = true;
    return 0;
}

static char peek(struct splitter *s)
{
    s->at += strspn(s->text.text + s->at, TEXT_SPACES);
    return s->text.text[s->at];
}

/* Reads up to the next comma or brace that is not between slashes. */
static int next_piece(struct splitter *s, struct word *piece)
{
    const char *text = s->text.text;
    size_t start = s->at;
    const char *opening = find_terms(text + start);

    s->at = opening ? (size_t)(opening - text) : start + strcspn(text + start, ",{}");
    if (opening) {
        const char *closing = find_unquoted(opening + 1, '/');

        if (!*closing) {
            int rc = ERROR_AT(s->error, character_at(s, s->at), "this '/' is never closed");
            error_hint(s->error, "write pmu/event/; in a formula, put spaces around a '/'");
            return rc;
        }
        s->at = (size_t)(closing - text) + strcspn(closing, ",{}");
    }
    *piece = word_slice(s->arena, s->text, start, s->at);
    if (!*piece->text)
        return ERROR_AT(s->error, character_at(s, s->at), "an event is missing here");
    return 0;
}

/* The text of an event runs on through its qualifiers, and is cut out once, when they end. */
static void close_event(struct splitter *s, size_t end)
{
    if (s->open)
        s->open->whole = word_slice(s->arena, s->text, s->open->whole.offset - s->text.offset, end);
    s->open = NULL;
}

static int add_piece(struct splitter *s, unsigned group)
{
    size_t comma = s->at ? s->at - 1 : 0;
    struct word piece;

    peek(s);
    int rc = next_piece(s, &piece);
    if (rc < 0)
        return rc;
    if (spec_is_qualifier(s->arena, piece.text))
        return add_qualifier(s, piece);
    close_event(s, comma);
    return add_event(s, piece, group);
}

static int add_group(struct splitter *s)
{
    size_t first = s->list->specs.count;
    size_t brace = s->at;
    struct modifiers modifiers = {0};
    int rc;

    s->list->groups++;
    do {
        size_t start = ++s->at;

        if (peek(s) == '{')
            break;
        s->at = start;
        rc = add_piece(s, s->list->groups);
        if (rc < 0)
            return rc;
    } while (peek(s) == ',');
    if (peek(s) == '{')
        return ERROR_AT(s->error, character_at(s, s->at), "groups cannot be nested");
    if (peek(s) != '}')
        return ERROR_AT(s->error, character_at(s, brace), "this '{' is never closed");

    close_event(s, s->at++);
    size_t end = s->at + strcspn(s->text.text + s->at, ",{}");
    struct word suffix = word_slice(s->arena, s->text, s->at, end);
    rc = take_suffix(s, suffix, &modifiers);
    s->at = end;
    for (size_t i = first; i < s->list->specs.count; i++) {
        modifiers_merge(&s->list->specs.items[i].modifiers, modifiers);
        s->list->specs.items[i].group_modifiers =
            *suffix.text ? suffix.text + (*suffix.text == ':') : NULL;
    }
    return rc;
}

static int refuse_group_name(struct splitter *s)
{
    int rc = ERROR_AT(s->error, character_at(s, s->at), "a comma must come before a group");

    if (s->open)
        error_hint(s->error, "unlike in perf, a group has no name");
    return rc;
}

int spec_split(struct arena *arena, struct word text, struct spec_list *list, struct error *error)
{
    struct splitter s = {.arena = arena, .error = error, .list = list, .text = text};

    for (;; s.at++) {
        size_t start = s.at;
        int rc;

        if (peek(&s) == '{') {
            close_event(&s, start ? start - 1 : 0);
            rc = add_group(&s);
        } else {
            s.at = start;
            rc = add_piece(&s, 0);
        }
        if (arena->failed)
            return ERROR_NO_MEMORY(error);
        if (rc < 0)
            return rc;
        if (peek(&s) == '}')
            return ERROR_AT(error, character_at(&s, s.at), "this '}' closes no group");
        if (peek(&s) == '{')
            return refuse_group_name(&s);
        if (!peek(&s))
            break;
    }
    close_event(&s, s.at);
    return 0;
}
