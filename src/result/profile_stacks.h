/* Turns a profile's paths of instructions into stacks of names, as graphs and tables show them. */
#pragma once

#include <string.h>

#include "result/profile.h"

struct named_frame {
    const char *name, *file;
    enum { FRAME_FUNCTION, FRAME_INLINED, FRAME_ROOT } kind;
};

/* The frame that stands for the callers which an exact graph has left out of a thin path. */
#define FOLDED_NAME "[folded]"

static inline bool frame_is_fold(const struct named_frame *frame)
{
    return strcmp(frame->file, FOLDED_NAME) == 0;
}

struct named_stack {
    const uint32_t *frames; /* The outermost comes first. */
    size_t depth;
    uint64_t weight, samples, longest; /* As in struct path_leaf. */
};

struct named_stacks {
    VEC(struct named_frame) frames; /* The profile's functions come first, in their order. */
    VEC(struct named_stack) stacks; /* Each is distinct. They are in order of first appearance. */
    /* For each call site: the caller, the code inlined in it around the call, and the callee. */
    VEC(struct named_stack) calls;
};

/* Zeroed, it gives stacks of the profile's functions alone. */
struct stack_naming {
    bool has_inlined;
    bool marks_truncated; /* A stack that was cut short starts with the frame "[truncated]". */
    enum { ROOT_NONE, ROOT_PROGRAM, ROOT_PROCESS, ROOT_THREAD } root;
    bool has_calls;
};

/* Returns the naming for pictures. Each of several programs is a root if `shows_programs`. */
struct stack_naming stack_naming_of(const struct profile *profile, const struct profile_view *view,
                                    bool shows_programs);

struct named_stacks profile_named_stacks(struct arena *arena, const struct profile *profile,
                                         struct stack_naming naming);
