/*
 * Both formats have this grammar, with the operators of the table below:
 *
 *   choice  = binary [ "if" binary "else" choice ]
 *   binary  = operand { OPERATOR operand }
 *   operand = NUMBER | NAME | "-" operand | "(" choice ")" | FUNCTION "(" ARGUMENTS ")"
 */
#include "event/vendor_formula.h"

#include <string.h>

#include "base/number.h"
#include "base/string_buffer.h"
#include "event/vendor_json.h"
#include "event/vendor_operands.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" TEXT_LOWER TEXT_DIGITS "_.:@?#"

/* Intel's longest formula has 27 KB, and nests its parentheses some 40 deep. */
enum { MAX_DEPTH = 200, MAX_BYTES_WRITTEN = 4 << 20 };

struct translator {
    struct machine *machine;
    struct arena *arena;
    const vendor_metric_vec *all;
    const struct vendor_metric *metric;
    const struct vendor_formula *formula;
    const char *at;
    const char *fault; /* What is wrong at `at`, or NULL. */
    unsigned depth;
    size_t bytes_written;
};

static struct translation parse_choice(struct translator *t);
static struct translation translate_metric(struct translator outer, struct vendor_metric *metric);

static struct translation fail(struct translator *t, const char *fault)
{
    if (!t->fault)
        t->fault = fault;
    return (struct translation){"", BINDS_ALONE};
}

/* Steps over `symbols`, which may have spaces between them, as Intel's "> =" has. */
static bool take(struct translator *t, const char *symbols)
{
    const char *at = t->at;

    for (; *symbols; symbols++)
        if (t->fault || *(at += strspn(at, TEXT_SPACES)) != *symbols || !at++)
            return false;
    t->at = at;
    return true;
}

/* Takes a name or a number, which is empty if there is none. perf escapes - , and = in names. */
static const char *take_word(struct translator *t)
{
    struct string_buffer word = {0};
    const char *at = t->at + strspn(t->at, TEXT_SPACES);
    bool is_number = strspn(at, TEXT_DIGITS ".") && !name_starts_with(at, "0x");

    for (;;) {
        size_t length = strspn(at, NAME_CHARACTERS);

        string_buffer_add(t->arena, &word, at, length);
        at += length;
        if (*at == '\\' && at[1])
            at++;
        else if (!is_number || !length || name_fold(at[-1]) != 'e' || (*at != '-' && *at != '+'))
            break;
        string_buffer_add(t->arena, &word, at++, 1);
    }
    t->at = at;
    return string_buffer_text(&word);
}

static bool take_keyword(struct translator *t, const char *keyword)
{
    const char *at = t->at + strspn(t->at, TEXT_SPACES);

    if (t->fault || strspn(at, NAME_CHARACTERS) != strlen(keyword) ||
        !name_starts_with(at, keyword))
        return false;
    t->at = at + strlen(keyword);
    return true;
}

/* Returns the part's text, in parentheses unless it binds at least as tightly as `binding`. */
static const char *bound(struct translator *t, struct translation part, int binding)
{
    t->bytes_written += strlen(part.text);
    if (t->bytes_written > MAX_BYTES_WRITTEN)
        return fail(t, "it is too long once it is written out").text;
    return part.binding >= binding ? part.text : arena_printf(t->arena, "(%s)", part.text);
}

static struct translation of_two(const char *text, int binding, struct translation a,
                                 struct translation b)
{
    return (struct translation){text, binding, a.is_constant && b.is_constant,
                                .missing = a.missing.cause ? a.missing : b.missing};
}

static struct translation apply(struct translator *t, struct translation a, char symbol,
                                int binding, struct translation b)
{
    const char *left = bound(t, a, binding + (binding == BINDS_COMPARISON));
    struct translation result = of_two(
        arena_printf(t->arena, "%s %c %s", left, symbol, bound(t, b, binding + 1)), binding, a, b);
    struct number number;

    if (binding == BINDS_COMPARISON) {
        result.constant = symbol == '<' ? a.constant < b.constant : a.constant > b.constant;
    } else {
        result.is_constant &=
            number_apply(symbol, number_of_real(a.constant), number_of_real(b.constant), &number);
        result.constant = number_to_double(number);
    }
    return result;
}

static struct translation choose(struct translator *t, struct translation then,
                                 struct translation condition, struct translation otherwise)
{
    if (condition.is_constant)
        return condition.constant != 0 ? then : otherwise;

    const char *text = arena_printf(t->arena, "%s if %s else %s", bound(t, then, BINDS_OR),
                                    bound(t, condition, BINDS_OR), bound(t, otherwise, BINDS_IF));
    return of_two(text, BINDS_IF, condition, then.missing.cause ? then : otherwise);
}

static struct translation scaled(struct translator *t, struct translation value, const char *scale)
{
    if (!scale || strcmp(scale, "1") == 0)
        return value;
    return apply(t, value, '*', BINDS_PRODUCT, vendor_constant(t->machine, NULL, scale));
}

static struct translation fraction_of(struct translator *t, struct translation percent)
{
    return apply(t, percent, '/', BINDS_PRODUCT, translation_of_integer(t->arena, 100));
}

static struct translation call_with_two(struct translator *t, const char *function)
{
    struct translation a = parse_choice(t);
    struct translation b = take(t, ",") ? parse_choice(t) : fail(t, "a comma is missing");

    if (name_equal(function, "d_ratio"))
        return choose(t, apply(t, a, '/', BINDS_PRODUCT, b), b,
                      translation_of_integer(t->arena, 0));

    struct translation result = of_two(arena_printf(t->arena, "%s(%s, %s)", function,
                                                    bound(t, a, BINDS_IF), bound(t, b, BINDS_IF)),
                                       BINDS_ALONE, a, b);
    result.constant =
        (a.constant < b.constant) == name_equal(function, "min") ? a.constant : b.constant;
    return result;
}

/* perf asks whether this is the Arm core with that MIDR register, or a later revision of it. */
static bool is_cpu(struct translator *t, const char *name)
{
    const struct cpu_id *id = machine_cpu_id(t->machine);
    uint64_t midr, implementer;

    if (text_to_u64(name, &midr) < 0 || text_to_u64(id->vendor, &implementer) < 0)
        return false;
    return midr >> 24 == implementer && (midr >> 4 & 0xfff) == id->model &&
           id->stepping >= ((midr >> 16 & 0xf0) | (midr & 0xf));
}

static struct translation call(struct translator *t, const char *function)
{
    if (name_in_list(function, "min,max,d_ratio"))
        return call_with_two(t, function);
    if (!name_in_list(function, "has_event,source_count,strcmp_cpuid_str"))
        return fail(t,
                    arena_printf(t->arena, "hwcount does not know the function %.60s", function));

    const char *name = take_word(t);
    if (name_equal(function, "strcmp_cpuid_str"))
        return translation_of_integer(t->arena, is_cpu(t, name));

    size_t sources = vendor_event_sources(t->machine, t->metric, name);
    if (name_equal(function, "has_event"))
        return translation_of_integer(t->arena, sources > 0);
    return sources ? translation_of_integer(t->arena, sources)
                   : vendor_event_operand(t->machine, t->metric, name);
}

/* A metric of a hybrid CPU refers to those of its own kind of core. */
static struct vendor_metric *find_metric(const struct translator *t, const char *name)
{
    VEC_FOR (each, t->all) {
        struct vendor_metric *metric = *each;
        const char *own_name = metric->is_intels ? metric->legacy_name : metric->name;

        if (own_name && name_equal(own_name, name) &&
            (!metric->pmu || !t->metric->pmu || name_equal(metric->pmu, t->metric->pmu)))
            return metric;
    }
    return NULL;
}

static struct translation other_metric(struct translator *t, const char *name)
{
    struct vendor_metric *metric = find_metric(t, name);

    return metric ? translate_metric(*t, metric)
                  : translation_missing(name, "the vendor's files have no such metric", NULL);
}

static struct translation intels_name(struct translator *t, const char *name)
{
    VEC_FOR (each, &t->formula->aliases) {
        if (strcmp(each->alias, name) != 0)
            continue;
        if (each->kind == ALIAS_METRIC)
            return other_metric(t, each->name);
        return (each->kind == ALIAS_EVENT ? vendor_event_operand
                                          : vendor_constant)(t->machine, t->metric, each->name);
    }
    if (!name_starts_with(name, "metric_"))
        return vendor_constant(t->machine, t->metric, name);
    /* The E-cores' thresholds have no aliases, and compare percentages with fractions. */
    if (take(t, "(%)"))
        return fraction_of(t, other_metric(t, arena_join(t->arena, name, "", "(%)")));
    return other_metric(t, name);
}

/* A few of perf's metrics have the name of an event that they are computed from. */
static struct translation perfs_name(struct translator *t, const char *name)
{
    const struct vendor_metric *metric = find_metric(t, name);

    if (*name == '#')
        return vendor_constant(t->machine, t->metric, name);
    if (metric &&
        !(metric->is_being_translated && vendor_event_sources(t->machine, t->metric, name)))
        return other_metric(t, name);
    return vendor_event_operand(t->machine, t->metric, name);
}

static struct translation closed(struct translator *t, struct translation inside)
{
    return take(t, ")") ? inside : fail(t, "an operator or a ')' is missing");
}

static struct translation parse_operand(struct translator *t)
{
    bool is_negated = false;
    struct translation operand;
    uint64_t integer;
    double real;

    while (take(t, "-"))
        is_negated = !is_negated;

    const char *word = t->fault ? "" : take_word(t);
    if (!name_starts_with(word, "metric_") && take(t, "("))
        operand = closed(t, *word ? call(t, word) : parse_choice(t));
    else if (!*word)
        operand = fail(t, "a name or a number is missing");
    else if (name_starts_with(word, "0x") && text_to_u64(word, &integer) == 0)
        operand = translation_of_integer(t->arena, integer);
    else if (text_to_double(word, &real) == 0)
        operand = (struct translation){word, BINDS_ALONE, true, real};
    else
        operand = t->metric->is_intels ? intels_name(t, word) : perfs_name(t, word);
    return is_negated ? apply(t, translation_of_integer(t->arena, 0), '-', BINDS_SUM, operand)
                      : operand;
}

static struct translation parse_binary(struct translator *t, int binding)
{
    static const struct {
        char text[3], symbol, binding;
        bool is_negated; /* hwcount has no <=, so that becomes 1 - (a > b). */
    } operators[] = {{"||", '|', BINDS_OR},
                     {"|", '|', BINDS_OR},
                     {"^", '^', BINDS_XOR},
                     {"&&", '&', BINDS_AND},
                     {"&", '&', BINDS_AND},
                     {"<=", '>', BINDS_COMPARISON, true},
                     {">=", '<', BINDS_COMPARISON, true},
                     {"<", '<', BINDS_COMPARISON},
                     {">", '>', BINDS_COMPARISON},
                     {"+", '+', BINDS_SUM},
                     {"-", '-', BINDS_SUM},
                     {"*", '*', BINDS_PRODUCT},
                     {"/", '/', BINDS_PRODUCT},
                     {"%", '%', BINDS_PRODUCT}};
    struct translation left = parse_operand(t);

    for (size_t i = 0; i < ARRAY_SIZE(operators);) {
        if (operators[i].binding < binding || !take(t, operators[i].text)) {
            i++;
            continue;
        }
        left = apply(t, left, operators[i].symbol, operators[i].binding,
                     parse_binary(t, operators[i].binding + 1));
        if (operators[i].is_negated)
            left = apply(t, translation_of_integer(t->arena, 1), '-', BINDS_SUM, left);
        i = 0;
    }
    return left;
}

static struct translation parse_choice(struct translator *t)
{
    if (t->depth == MAX_DEPTH)
        return fail(t, "it nests too deeply");
    t->depth++;

    struct translation result = parse_binary(t, BINDS_OR);
    if (take_keyword(t, "if")) {
        struct translation condition = parse_binary(t, BINDS_OR);

        result =
            choose(t, result, condition,
                   take_keyword(t, "else") ? parse_choice(t) : fail(t, "an 'else' is missing"));
    }
    t->depth--;
    return result;
}

static struct translation translate(struct translator t, const struct vendor_metric *metric,
                                    const struct vendor_formula *formula)
{
    const char *text = formula->text ? formula->text : "";

    t = (struct translator){t.machine, t.arena, t.all, metric, formula, text, .depth = t.depth};

    struct translation result = parse_choice(&t);
    if (t.at[strspn(t.at, TEXT_SPACES)])
        fail(&t, "an operator is missing");
    if (!t.fault)
        return result;
    return (struct translation){
        metric->name, BINDS_ALONE,
        .missing.cause =
            arena_printf(t.arena, "%s: hwcount cannot read the formula of %s at character %zu: %s",
                         vendor_json_position(t.arena, metric->path, metric->name), metric->name,
                         (size_t)(t.at - text) + 1, t.fault)};
}

static struct translation translate_metric(struct translator outer, struct vendor_metric *metric)
{
    if (metric->is_being_translated)
        return (struct translation){
            metric->name, BINDS_ALONE,
            .missing.cause = arena_printf(
                outer.arena, "%s: the formula of %s depends on itself",
                vendor_json_position(outer.arena, metric->path, metric->name), metric->name)};
    if (!metric->translated.text) {
        metric->is_being_translated = true;
        metric->translated = translate(outer, metric, &metric->formula);
        metric->is_being_translated = false;
    }
    return metric->translated;
}

struct translation vendor_translate_value(struct machine *machine, const vendor_metric_vec *all,
                                          struct vendor_metric *metric)
{
    struct translator t = {machine, machine->arena, all};
    struct translation value = translate_metric(t, metric);

    if (metric->is_node && metric->scale && strcmp(metric->scale, "100") == 0)
        return value;
    value = scaled(&t, value, metric->scale);
    value = metric->is_node ? fraction_of(&t, value) : value;
    return t.fault ? translation_missing(metric->name, t.fault, NULL) : value;
}

struct translation vendor_translate_threshold(struct machine *machine, const vendor_metric_vec *all,
                                              struct vendor_metric *metric)
{
    return translate((struct translator){machine, machine->arena, all}, metric, &metric->threshold);
}
