/* Works out where in a thread's tree a jump between functions leads. */
#pragma once

#include "translator/tools/call_tree.h"

struct call_jump {
    uint32_t from; /* the node that jumps */
    struct code_address site;
    uint64_t target;
    bool is_indirect;
    bool has_pushed; /* the stack pointer is below the return address */
    uint32_t hash;   /* of the move that will be remembered for it, or 0 if none will */
};

/* Sets the move's `node` and `calls`. */
struct call_move call_jump_follow(struct call_tree *tree, struct call_jump jump);
