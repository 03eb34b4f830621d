#include "format/escape.h"

#include <ctype.h>
#include <iconv.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"

enum { NOT_UTF8 = -1 };

/* Returns the length of the first character. */
static size_t decode(const char *text, long *character)
{
    static iconv_t decoder;
    char *in = (char *)text;
    size_t in_left = strnlen(text, 4);
    unsigned char wide[4];
    char *out = (char *)wide;
    size_t out_left = sizeof(wide);

    *character = (unsigned char)*text;
    if (*character < 0x80)
        return 1;
    if (!decoder)
        decoder = iconv_open("UCS-4", "UTF-8");
    iconv(decoder, &in, &in_left, &out, &out_left);
    *character = out_left ? NOT_UTF8 : (long)wide[0] << 24 | wide[1] << 16 | wide[2] << 8 | wide[3];
    if (*character > 0x10ffff)
        *character = NOT_UTF8;
    return *character == NOT_UTF8 ? 1 : (size_t)(in - text);
}

/* C0 and C1 controls, the marks that reorder or break a line, and two that XML forbids. */
static bool is_control(long c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

static const char *rewrite(struct arena *arena, const char *text, bool for_terminal)
{
    char *copy = NULL;
    char *end = NULL;

    for (const char *at = text; *at;) {
        long character;
        size_t length = decode(at, &character);
        bool is_kept = for_terminal ? !is_control(character) : character != NOT_UTF8;

        if (!is_kept && !copy) {
            copy = arena_array(arena, strlen(text) + 1, 4);
            if (!copy)
                return "";
            end = mempcpy(copy, text, (size_t)(at - text));
        }
        if (!is_kept && !for_terminal)
            end = stpcpy(end, "\xef\xbf\xbd");
        for (size_t i = 0; !is_kept && for_terminal && i < length; i++)
            end += snprintf(end, sizeof("\\xff"), "\\x%02x", (unsigned char)at[i]);
        if (is_kept && copy)
            end = mempcpy(end, at, length);
        at += length;
    }
    return copy ? copy : text;
}

const char *escape_for_terminal(struct arena *arena, const char *text)
{
    return rewrite(arena, text, true);
}

const char *escape_to_utf8(struct arena *arena, const char *text)
{
    return rewrite(arena, text, false);
}

static const char *put_backslash_before(struct arena *arena, const char *characters,
                                        const char *text)
{
    char *copy = arena_array(arena, strlen(text) + 1, 2);
    char *end = copy;

    if (!copy)
        return "";
    for (; *text; text++) {
        if (strchr(characters, *text))
            *end++ = '\\';
        *end++ = *text;
    }
    return copy;
}

const char *escape_for_markdown(struct arena *arena, const char *text)
{
    return put_backslash_before(arena, "\\`*_[]<>|&~#$@!", text);
}

const char *escape_reversibly(struct arena *arena, const char *text)
{
    return escape_for_terminal(arena, put_backslash_before(arena, "\\", text));
}

const char *escape_undo(struct arena *arena, const char *text)
{
    char *copy = arena_array(arena, strlen(text) + 1, 1);

    for (char *end = copy; end && *text; text++) {
        if (text[0] == '\\' && text[1] == 'x' && isxdigit((unsigned char)text[2]) &&
            isxdigit((unsigned char)text[3])) {
            *end++ = (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
            text += 3;
        } else {
            text += text[0] == '\\' && text[1] == '\\';
            *end++ = *text;
        }
    }
    return copy ? copy : "";
}

static char *put_quoted(struct arena *arena, char *end, const char *word)
{
    if (text_made_of(word, TEXT_IDENTIFIER "./,:=+@%"))
        return stpcpy(end, word);

    /* Only $'...' can spell a control character. */
    bool is_spelled = escape_for_terminal(arena, word) != word;
    end = stpcpy(end, is_spelled ? "$'" : "'");
    for (; *word; word++) {
        if (is_spelled && strchr("\\'", *word))
            *end++ = '\\';
        else if (*word == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *word;
    }
    return stpcpy(end, "'");
}

const char *escape_command(struct arena *arena, const string_vec *words)
{
    size_t size = 1;

    VEC_FOR (word, words)
        size += 4 * strlen(*word) + sizeof("$''");

    char *line = arena_array(arena, size, 1);
    char *end = line;
    if (!line)
        return "";
    VEC_FOR (word, words)
        end = put_quoted(arena, end == line ? end : stpcpy(end, " "), *word);
    return escape_for_terminal(arena, line);
}

/* Returns the length of the first character, and adds the columns that it takes. */
static size_t measure(const char *text, size_t *width)
{
    static locale_t unicode;
    long character;
    size_t length = decode(text, &character);
    int columns = 1;

    if (character >= 0x300 && (unicode || (unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))) {
        locale_t own = uselocale(unicode);

        columns = wcwidth((wchar_t)character);
        uselocale(own);
    }
    *width += columns < 0 ? 1 : (size_t)columns;
    return length;
}

size_t escape_width(const char *text)
{
    size_t width = 0;

    while (*text)
        text += measure(text, &width);
    return width;
}

const char *escape_shorten(struct arena *arena, const char *text, size_t width)
{
    size_t length = 0;
    size_t used = 0;

    if (escape_width(text) <= width)
        return text;
    for (size_t next; next = measure(text + length, &used), used < width;)
        length += next;
    return arena_printf(arena, "%.*s…", (int)length, text);
}
