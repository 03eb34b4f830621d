/*
 * An MPI and OpenMP program in which rank 2 has four times the work of the others.
 *
 *   mpicc -fopenmp ranks.c $(pkg-config --cflags --libs hwcount) -o ranks
 *   mpirun -n 4 hwcount --regions -e page-faults --json -o out.%r ./ranks
 *   hwcount report out.*
 */
#include <hwcount.h>
#include <mpi.h>
#include <stddef.h>
#include <sys/mman.h>

static void touch_pages(const char *region, size_t count)
{
    size_t size = count << 16;
    char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED)
        return;
    madvise(memory, size, MADV_NOHUGEPAGE);
    hwcount_region_begin(region);
    for (size_t at = 0; at < size; at += 1 << 16)
        memory[at] = 1;
    hwcount_region_end(region);
    munmap(memory, size);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* A region counts the thread that marks it, so the markers go inside the parallel section. */
#pragma omp parallel
    {
        hwcount_region_begin("step");
        touch_pages("prepare", 500);
        touch_pages("fill", rank == 2 ? 4000 : 1000);
        hwcount_region_end("step");
    }
    return MPI_Finalize();
}
