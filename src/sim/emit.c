#include "sim/emit.h"

#include "sim/tally.h"

IRExpr *emit_value(struct emitter *e, IRExpr *expression)
{
    IRTemp temporary = newIRTemp(e->block->tyenv, typeOfIRExpr(e->block->tyenv, expression));

    addStmtToIRSB(e->block, IRStmt_WrTmp(temporary, expression));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *with_constant(struct emitter *e, IROp op, IRExpr *left, ULong right)
{
    Bool is_shift = op == Iop_Shl64 || op == Iop_Shr64;

    return emit_value(
        e, IRExpr_Binop(op, left,
                        is_shift ? IRExpr_Const(IRConst_U8((UChar)right)) : mkIRExpr_HWord(right)));
}

static IRExpr *load(struct emitter *e, IRExpr *address)
{
    return emit_value(e, IRExpr_Load(Iend_LE, Ity_I64, address));
}

IRDirty *emit_call(struct emitter *e, void *function, IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "model", function, arguments);

    addStmtToIRSB(e->block, IRStmt_Dirty(call));
    return call;
}

static void add(struct emitter *e, enum sim_quantity quantity, IRExpr *amount)
{
    Int offset = e->shadow + (Int)(quantity * sizeof(ULong));
    IRExpr *cell = e->site ? mkIRExpr_HWord((HWord)&e->site[tally.slots[quantity]]) : NULL;
    IRExpr *old = cell ? load(e, cell) : emit_value(e, IRExpr_Get(offset, Ity_I64));
    IRExpr *sum = emit_value(e, IRExpr_Binop(Iop_Add64, old, amount));

    addStmtToIRSB(e->block, cell ? IRStmt_Store(Iend_LE, cell, sum) : IRStmt_Put(offset, sum));
}

void emit_count_if(struct emitter *e, enum sim_quantity quantity, IRExpr *condition)
{
    if (tally_wants(quantity, quantity))
        add(e, quantity, emit_value(e, IRExpr_Unop(Iop_1Uto64, condition)));
}

void emit_pending(struct emitter *e)
{
    for (UInt i = 0; i < SIM_FIRST_MODELLED; i++) {
        if (e->pending[i] && tally_wants(i, i))
            add(e, i, mkIRExpr_HWord(e->pending[i]));
        e->pending[i] = 0;
    }
}

void emit_site(struct emitter *e, Addr instruction)
{
    emit_pending(e);
    e->site = tally_site(instruction);
    if (tally_wants(SIM_FIRST_MODELLED, SIM_QUANTITIES - 1))
        addStmtToIRSB(e->block, IRStmt_Store(Iend_LE, mkIRExpr_HWord((HWord)&tally.cells),
                                             mkIRExpr_HWord((HWord)e->site)));
}

static IRDirty *call_cache(struct emitter *e, enum sim_cache which, IRExpr *address, UWord how)
{
    return emit_call(e, which >= SIM_ITLB ? cache_translate : cache_access,
                     mkIRExprVec_2(address, mkIRExpr_HWord(how)));
}

static void fetch_from(struct emitter *e, enum sim_cache which, Addr first, Addr last)
{
    const struct cache *cache = &caches[which];

    for (ULong block = first >> cache->shift; cache->newest && block <= last >> cache->shift;
         block++) {
        if (e->fetched[which] == ~block)
            continue;
        e->fetched[which] = ~block;

        HWord newest = (HWord)&cache->newest[block & (cache->shape.sets - 1)];
        IRExpr *is_other = with_constant(e, Iop_CmpNE64, load(e, mkIRExpr_HWord(newest)), ~block);
        call_cache(e, which, mkIRExpr_HWord(block << cache->shift), ACCESSES + ACCESS_FETCH)
            ->guard = is_other;
    }
}

void emit_fetch(struct emitter *e, Addr instruction, UInt length)
{
    fetch_from(e, SIM_L1I, instruction, instruction + length - 1);
    fetch_from(e, SIM_ITLB, instruction, instruction + length - 1);
}

/* The last byte's block is the newest in the first byte's set only if both are the same block. */
static IRExpr *may_miss(struct emitter *e, const struct cache *cache, IRExpr *address, Int size)
{
    IRExpr *first = with_constant(e, Iop_Shr64, address, cache->shift);
    IRExpr *last = size == 1 ? first
                             : with_constant(e, Iop_Shr64,
                                             with_constant(e, Iop_Add64, address, (ULong)size - 1),
                                             cache->shift);
    IRExpr *set = with_constant(e, Iop_And64, first, cache->shape.sets - 1);
    IRExpr *place = emit_value(e, IRExpr_Binop(Iop_Add64, mkIRExpr_HWord((HWord)cache->newest),
                                               with_constant(e, Iop_Shl64, set, 3)));
    IRExpr *tag = emit_value(e, IRExpr_Unop(Iop_Not64, last));

    return emit_value(e, IRExpr_Binop(Iop_CmpNE64, tag, load(e, place)));
}

void emit_access(struct emitter *e, enum access access, IRExpr *address, Int size,
                 IRExpr *condition)
{
    static const enum sim_cache levels[] = {SIM_L1D, SIM_DTLB};

    for (UInt i = 0; i < 2; i++) {
        const struct cache *cache = &caches[levels[i]];
        IRExpr *guard = condition;

        if (!cache->newest)
            continue;
        if (!guard && cache->shape.sets > 1 && (UInt)size <= cache->shape.block)
            guard = may_miss(e, cache, address, size);

        IRDirty *call = call_cache(e, levels[i], address, (UWord)size * ACCESSES + access);
        call->guard = guard ? guard : call->guard;
    }
}
