/*
 * Generates four functions, and names them as its argument says. entry() jumps to loop(), which
 * makes 1,000 additions, calls leaf() for 10, and goes by a short jump to tail() for 100.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 4096, ROOM = 32, LOOP = 256, TAIL = LOOP + ROOM, LEAF = 512 };

static const struct function {
    const char *name;
    size_t offset;
} functions[] = {{"entry", 0}, {"loop", LOOP}, {"tail", TAIL}, {"leaf", LEAF}, {0}};

/* mov $count, %ecx; 1: addsd %xmm0, %xmm0; dec %ecx; jnz 1b */
static uint8_t *put_work(uint8_t *at, uint32_t count)
{
    *at++ = 0xb9;
    return mempcpy(mempcpy(at, &count, 4), "\xf2\x0f\x58\xc0\xff\xc9\x75\xf8", 8);
}

static uint8_t *put_branch(uint8_t *at, uint8_t opcode, const uint8_t *target, size_t size)
{
    int32_t distance = (int32_t)(target - (at + 1 + size));

    *at++ = opcode;
    return mempcpy(at, &distance, size);
}

static void generate(uint8_t *code)
{
    put_branch(code, 0xe9, code + LOOP, 4);
    put_branch(put_branch(put_work(code + LOOP, 1000), 0xe8, code + LEAF, 4), 0xeb, code + TAIL, 1);
    *put_work(code + TAIL, 100) = 0xc3;
    *put_work(code + LEAF, 10) = 0xc3;
}

static void write_map(const uint8_t *code)
{
    char path[64];

    sprintf(path, "/tmp/perf-%d.map", getpid());
    puts(path);
    fflush(stdout);

    FILE *map = fopen(path, "w");
    for (const struct function *each = functions; each->name; each++)
        fprintf(map, "%lx %x %s\n", (long)code + each->offset, ROOM, each->name);
    fclose(map);
}

static void write_dump(const uint8_t *code)
{
    const uint32_t header[10] = {0x4a695444, 1, sizeof(header), 62, 0, getpid()};
    char path[64];

    sprintf(path, "jit-%d.dump", getpid());

    FILE *dump = fopen(path, "w+");
    fwrite(header, sizeof(header), 1, dump);
    for (const struct function *each = functions; each->name; each++) {
        uint64_t address = (uint64_t)code + each->offset;
        struct {
            uint32_t kind, size;
            uint64_t time, ids, addresses[2], length, index;
            char name[8], code[ROOM];
        } load = {0, sizeof(load), .addresses = {address, address}, ROOM};

        snprintf(load.name, sizeof(load.name), "%s", each->name);
        fwrite(&load, sizeof(load), 1, dump);
    }
    fflush(dump);
    if (mmap(NULL, SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
        _exit(1);
    fclose(dump);
}

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    int fd = strcmp(way, "memfd") == 0 ? memfd_create("code", 0) : -1;
    int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;

    if (fd >= 0 && ftruncate(fd, SIZE) < 0)
        return 1;

    uint8_t *code = mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, flags, fd, 0);
    generate(code);
    if (strcmp(way, "dump") == 0)
        write_dump(code);
    else
        write_map(code);
    if (strcmp(way, "child") == 0 && fork())
        return wait(NULL) < 0;
    for (volatile int i = 0; i < 3; i++)
        ((void (*)(void))code)();
    return 0;
}
