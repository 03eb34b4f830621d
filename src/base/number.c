#include "base/number.h"

#include <math.h>
#include <string.h>

struct number number_of_count(uint64_t count)
{
    return count > INT64_MAX ? number_of_real((double)count)
                             : (struct number){.integer = (int64_t)count};
}

struct number number_of_real(double real)
{
    return (struct number){.is_real = true, .real = real};
}

double number_to_double(struct number number)
{
    return number.is_real ? number.real : (double)number.integer;
}

struct number number_whole(struct number number)
{
    if (number.is_real && fabs(number.real) < 0x1p63 && number.real == (double)(int64_t)number.real)
        return (struct number){.integer = (int64_t)number.real};
    return number;
}

bool number_is_less(struct number a, struct number b)
{
    return a.is_real || b.is_real ? number_to_double(a) < number_to_double(b)
                                  : a.integer < b.integer;
}

static bool apply_exactly(char op, int64_t a, int64_t b, int64_t *answer)
{
    switch (op) {
    case '+':
        return !__builtin_add_overflow(a, b, answer);
    case '-':
        return !__builtin_sub_overflow(a, b, answer);
    case '*':
        return !__builtin_mul_overflow(a, b, answer);
    default:
        return false;
    }
}

static bool whole_part(struct number number, int64_t *whole)
{
    if (number.is_real && !(fabs(number.real) < 0x1p63))
        return false;
    *whole = number.is_real ? (int64_t)number.real : number.integer;
    return true;
}

static bool apply_to_whole_parts(char op, struct number a, struct number b, int64_t *answer)
{
    int64_t x, y;

    if (!whole_part(a, &x) || !whole_part(b, &y) || (op == '%' && !y))
        return false;
    if (op == '%')
        *answer = y == -1 ? 0 : x % y;
    else if (op == '^')
        *answer = x ^ y;
    else
        *answer = op == '&' ? x & y : x | y;
    return true;
}

bool number_apply(char op, struct number a, struct number b, struct number *answer)
{
    double x = number_to_double(a);
    double y = number_to_double(b);

    *answer = (struct number){0};
    if (!a.is_real && !b.is_real && apply_exactly(op, a.integer, b.integer, &answer->integer))
        return true;
    if (strchr("%&|^", op))
        return apply_to_whole_parts(op, a, b, &answer->integer);
    if (op == '+' || op == '-')
        *answer = number_of_real(op == '+' ? x + y : x - y);
    else
        *answer = number_of_real(op == '*' ? x * y : x / y);
    return isfinite(answer->real);
}
