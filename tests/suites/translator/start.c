/* start places|recurse KIB: shows what a program is given as it starts. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns whether the C library finds the stack that the caller is on. */
static int is_stack_known(const char *local)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    if (pthread_getattr_np(pthread_self(), &attributes) == 0)
        pthread_attr_getstack(&attributes, &low, &size);
    return (uintptr_t)local - (uintptr_t)low < size;
}

static int use_stack(long kib)
{
    volatile char *room = __builtin_alloca((size_t)kib * 1024);

    for (long i = kib * 1024 - 1; i >= 0; i -= 1024)
        room[i] = 1;
    return is_stack_known((const char *)room);
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "recurse") == 0)
        return !use_stack(strtol(argv[2], NULL, 10));
    if (argc < 3)
        return 2;
    printf("stack %p argument %p variable %d\n", (void *)argv, (void *)argv[2],
           (int)(((uintptr_t)getenv("DATA") - strlen("DATA=")) % 64));
    return 0;
}
