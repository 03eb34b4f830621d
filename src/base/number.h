/* A count or a ratio. Integers stay exact for as long as they fit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct number {
    bool is_real;
    int64_t integer;
    double real;
};

struct number number_of_count(uint64_t count);
struct number number_of_real(double real);
double number_to_double(struct number number);
/* Turns a real into an integer if it has no fraction and fits. */
struct number number_whole(struct number number);
bool number_is_less(struct number a, struct number b);

/*
 * Computes `a op b` for one of + - * /, or for one of % & | ^, which drop their operands'
 * fractions. Returns false if there is no finite answer.
 */
bool number_apply(char op, struct number a, struct number b, struct number *answer);
