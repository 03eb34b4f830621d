/* Reads the input as a JIT's map, as the records of a jitdump, and as a name to take apart. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "symbols/demangle.h"
#include "symbols/jit.h"
#include "symbols/names.h"

static int file_of(const struct input *in, const void *header, size_t size)
{
    int fd = memfd_create("jit", MFD_CLOEXEC);

    if (write(fd, header, size) < 0 || write(fd, in->bytes, in->size) < 0)
        abort();
    lseek(fd, 0, SEEK_SET);
    return fd;
}

void fuzz(struct input *in)
{
    static const uint32_t header[10] = {0x4a695444, 1, sizeof(header)};
    struct binary binary = {.arena = &in->cli.arena, .kind = BINARY_JIT, .name = "[jit]"};

    binary.jit = jit_new(&binary, -1, 0, 0);
    if (!binary.jit)
        return;
    binary.jit->dump_fd = file_of(in, header, sizeof(header));
    symbols_add_perf_map(&binary.tables, &binary.symbols, file_of(in, "", 0));
    symbol_name(&binary, frame_function(
                             (struct frame){&binary, jit_offset_of(binary.jit, 0x1000, in->size)}));
    binary_close(&binary);
    name_matches_pattern(in->bytes, "a*b");
}
