/* Decides what each instruction of a block counts as. */
#pragma once

#include <pub_tool_basics.h>
#include <pub_tool_tooliface.h>

/* The block must be one straight run of the program's code: not chased, and not unrolled. */
IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word);
