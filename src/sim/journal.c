#include "sim/journal.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_vki.h>

/* Moves a descriptor out of the program's sight and reach. The core keeps this to itself. */
extern Int VG_(safe_fd)(Int fd);

static Int journal = -1;
static UChar buffer[1 << 16];
static UInt used;

void journal_open(const HChar *path)
{
    Int fd = VG_(fd_open)(path, VKI_O_WRONLY | VKI_O_APPEND, 0);

    journal = fd < 0 ? -1 : VG_(safe_fd)(fd);
}

/* One write is one append, so the records of different processes never mingle. */
void journal_flush(void)
{
    if (used && VG_(write)(journal, buffer, (Int)used) != (Int)used)
        journal = -1;
    used = 0;
}

void journal_add(struct sim_record record, const ULong *counts, const HChar *text)
{
    SizeT numbers = (SizeT)__builtin_popcountll(record.quantities) * sizeof(ULong);
    SizeT length = VG_(strnlen)(text, VKI_PATH_MAX);

    record.pid = (UInt)VG_(getpid)();
    record.size = (UInt)(sizeof(record) + numbers + VG_ROUNDUP(length + 1, 8));
    if (used + record.size > sizeof(buffer))
        journal_flush();

    UChar *at = VG_(memset)(buffer + used, 0, record.size);
    VG_(memcpy)(at, &record, sizeof(record));
    VG_(memcpy)(at + sizeof(record), counts, numbers);
    VG_(memcpy)(at + sizeof(record) + numbers, text, length);
    used += record.size;
}

void journal_tell(enum sim_record_kind kind, ULong address, const HChar *text)
{
    journal_add((struct sim_record){.kind = kind, .address = address}, NULL, text);
    journal_flush();
}
