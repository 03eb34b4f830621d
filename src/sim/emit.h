/* The code that is added to a block: additions to counts, and calls of the models. */
#pragma once

#include <pub_tool_basics.h>
#include <pub_tool_tooliface.h>

#include "sim/cache.h"

struct emitter {
    IRSB *block;
    Int shadow;                        /* the offset of the shadow registers */
    ULong *site;                       /* the cells of the current instruction, in a profile */
    ULong pending[SIM_FIRST_MODELLED]; /* for a straight run, all added at once at its end */
    ULong fetched[SIM_CACHES];         /* the block of code that was last looked up, inverted */
};

/* Evaluates an expression whose operands are constants or temporaries. */
IRExpr *emit_value(struct emitter *e, IRExpr *expression);
IRDirty *emit_call(struct emitter *e, void *function, IRExpr **arguments);

/* Adds 1 where `condition` holds. */
void emit_count_if(struct emitter *e, enum sim_quantity quantity, IRExpr *condition);
void emit_pending(struct emitter *e);

/* What follows is charged to the instruction there. */
void emit_site(struct emitter *e, Addr instruction);
void emit_fetch(struct emitter *e, Addr instruction, UInt length);
/* `condition` may be NULL. */
void emit_access(struct emitter *e, enum access access, IRExpr *address, Int size,
                 IRExpr *condition);
