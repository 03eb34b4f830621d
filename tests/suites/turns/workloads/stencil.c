/* OpenMP, with a barrier after each sweep. Arguments: the work, and idle steps. */
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 20000 };

static double grids[2][SIZE] = {{[SIZE / 2] = 1}};

int main(int argc, char **argv)
{
    long work = argc > 2 ? strtol(argv[1], NULL, 10) : 0;

    for (volatile long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 0; steps > 0;)
        steps--;
    for (long sweep = 0; sweep < work; sweep++) {
        const double *from = grids[sweep % 2];
        double *to = grids[!(sweep % 2)];

#pragma omp parallel for schedule(dynamic, 500)
        for (int i = 1; i < SIZE - 1; i++)
            to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3;
    }
    printf("%g\n", grids[work % 2][SIZE / 2]);
    return 0;
}
