/* known-program NAME: runs one program of the self-test in counted(), and prints its rounds. */
#include <inttypes.h>
#include <stdio.h>

#include "inspect/known_programs.h"

uint64_t counted(const struct known_program *program, char *memory);

__attribute__((noinline)) uint64_t counted(const struct known_program *program, char *memory)
{
    return program->run(memory);
}

int main(int argc, char **argv)
{
    const struct known_program *program = argc == 2 ? known_program_named(argv[1]) : NULL;
    char *memory = program ? known_program_prepare(program) : NULL;

    return !memory || printf("%" PRIu64 "\n", counted(program, memory)) < 0;
}
