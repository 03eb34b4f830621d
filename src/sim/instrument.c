#include "sim/instrument.h"

#include <libvex_guest_amd64.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_vki.h>

#include "sim/decode.h"
#include "sim/emit.h"
#include "sim/journal.h"
#include "sim/predictor.h"
#include "sim/tally.h"

/* The instruction that the walk through a block has come to. */
struct current {
    Addr address, end;
    struct instruction is;
    Bool has_loaded, has_stored, has_retired;
    IRExpr *loaded_from;
};

static Bool predicts(void)
{
    return tally_wants(SIM_MISSED_TAKEN, SIM_MISSED_RETURNS);
}

static const UChar *bytes_at(Addr address)
{
    return (const UChar *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void weigh_arithmetic(ULong *counts, const struct instruction *is)
{
    if (is->is_x87) {
        counts[SIM_X87]++;
    } else if (is->operations) {
        counts[(is->is_packed ? SIM_PACKED_SINGLE : SIM_SCALAR_SINGLE) + is->is_double]++;
        counts[SIM_SINGLE_OPS + is->is_double] += is->operations;
        counts[SIM_FMA] += is->is_fma;
    }
}

static void retire(struct emitter *e, struct current *c)
{
    static const enum sim_quantity kinds[] = {[BRANCH_CONDITIONAL] = SIM_CONDITIONAL,
                                              [BRANCH_JUMP] = SIM_JUMPS,
                                              [BRANCH_CALL] = SIM_CALLS,
                                              [BRANCH_RETURN] = SIM_RETURNS};

    c->has_retired = True;
    e->pending[SIM_INSTRUCTIONS]++;
    if (c->is.branch) {
        e->pending[SIM_BRANCHES]++;
        e->pending[kinds[c->is.branch]]++;
        e->pending[SIM_INDIRECT] += c->is.is_indirect;
    }
    if (!c->has_loaded && (c->has_stored ? c->is.modifies_memory : c->is.has_memory_operand))
        e->pending[SIM_LOADS]++;
    weigh_arithmetic(e->pending, &c->is);
}

static void predict(struct emitter *e, const struct current *c, IRExpr *is_taken)
{
    if (predicts())
        emit_call(e, predict_conditional,
                  mkIRExprVec_2(mkIRExpr_HWord(c->address),
                                emit_value(e, IRExpr_Unop(Iop_1Uto64, is_taken))));
}

static IRExpr *negation(struct emitter *e, IRExpr *condition)
{
    return emit_value(e, IRExpr_Unop(Iop_Not1, condition));
}

/* For a conditional branch whose exit Valgrind has folded away. */
static void settle(struct emitter *e, const struct current *c, IRExpr *is_taken)
{
    emit_count_if(e, SIM_TAKEN, is_taken);
    emit_count_if(e, SIM_NOT_TAKEN, negation(e, is_taken));
    predict(e, c, is_taken);
}

static void on_mark(struct emitter *e, struct current *c, Addr address, UInt length)
{
    if (!c->has_retired) {
        retire(e, c);
        if (c->is.branch == BRANCH_CONDITIONAL)
            settle(e, c, IRExpr_Const(IRConst_U1(False)));
    }
    *c = (struct current){address, address + length, .is = decode(bytes_at(address), length)};
    if (tally.by_site)
        emit_site(e, address);
    if (length)
        emit_fetch(e, address, length);
}

static void on_exit(struct emitter *e, struct current *c, IRStmt *exit)
{
    IRExpr *guard = exit->Ist.Exit.guard;
    Addr target = exit->Ist.Exit.dst->Ico.U64;

    if (c->is.branch != BRANCH_CONDITIONAL) {
        /* An exit to the instruction itself is a fault, a retry, or the next round of a rep. */
        if (target != c->address)
            emit_count_if(e, SIM_INSTRUCTIONS, guard);
        emit_pending(e);
        addStmtToIRSB(e->block, exit);
        return;
    }

    /* Where both ways lead to the same place: Valgrind tests only Jcc's even conditions. */
    Bool exit_is_taken = c->is.displacement
                             ? target != c->end
                             : c->is.condition % 2 == 0 || c->is.condition >= CONDITION_LOOPNE;
    enum sim_quantity if_left = exit_is_taken ? SIM_TAKEN : SIM_NOT_TAKEN;
    enum sim_quantity if_passed = exit_is_taken ? SIM_NOT_TAKEN : SIM_TAKEN;

    retire(e, c);
    /* Counting the exit, and taking that back if it is passed, is faster than adding its guard. */
    e->pending[if_left]++;
    emit_pending(e);
    predict(e, c, exit_is_taken ? guard : negation(e, guard));
    addStmtToIRSB(e->block, exit);
    e->pending[if_left]--;
    e->pending[if_passed]++;
}

/* An instruction is at most one load and one store, however Valgrind splits it. */
static void on_access(struct emitter *e, struct current *c, enum access access, IRExpr *address,
                      Int size, IRExpr *condition)
{
    Bool *has_done = access == ACCESS_LOAD ? &c->has_loaded : &c->has_stored;

    e->pending[access == ACCESS_LOAD ? SIM_LOADS : SIM_STORES] += !*has_done;
    *has_done = True;
    /* Writing back what it has just read is sure to hit. */
    if (access == ACCESS_LOAD || !c->loaded_from || !eqIRAtom(c->loaded_from, address))
        emit_access(e, access, address, size, condition);
    if (access == ACCESS_LOAD && !condition)
        c->loaded_from = address;
}

static Int size_of(const struct emitter *e, const IRExpr *data)
{
    return sizeofIRType(typeOfIRExpr(e->block->tyenv, data));
}

static void find_accesses(struct emitter *e, struct current *c, const IRStmt *s)
{
    if (s->tag == Ist_WrTmp && s->Ist.WrTmp.data->tag == Iex_Load) {
        const IRExpr *load = s->Ist.WrTmp.data;

        on_access(e, c, ACCESS_LOAD, load->Iex.Load.addr, size_of(e, load), NULL);
    } else if (s->tag == Ist_Store) {
        on_access(e, c, ACCESS_STORE, s->Ist.Store.addr, size_of(e, s->Ist.Store.data), NULL);
    } else if (s->tag == Ist_LoadG) {
        const IRLoadG *load = s->Ist.LoadG.details;

        on_access(e, c, ACCESS_LOAD, load->addr, size_of(e, load->alt), load->guard);
    } else if (s->tag == Ist_StoreG) {
        const IRStoreG *store = s->Ist.StoreG.details;

        on_access(e, c, ACCESS_STORE, store->addr, size_of(e, store->data), store->guard);
    } else if (s->tag == Ist_CAS) {
        const IRCAS *swap = s->Ist.CAS.details;
        Int size = size_of(e, swap->dataLo) * (swap->dataHi ? 2 : 1);

        on_access(e, c, ACCESS_LOAD, swap->addr, size, NULL);
        on_access(e, c, ACCESS_STORE, swap->addr, size, NULL);
    } else if (s->tag == Ist_Dirty) {
        const IRDirty *call = s->Ist.Dirty.details;

        if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
            on_access(e, c, ACCESS_LOAD, call->mAddr, call->mSize, call->guard);
        if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
            on_access(e, c, ACCESS_STORE, call->mAddr, call->mSize, call->guard);
    }
}

static UWord test_condition(const VexGuestAMD64State *state, UWord condition, UWord counts_in_ecx)
{
    return decode_is_taken((UInt)condition, LibVEX_GuestAMD64_get_rflags(state),
                           counts_in_ecx ? (UInt)state->guest_RCX : state->guest_RCX);
}

/* Only the registers can tell the outcome of a folded branch to the very next instruction. */
static IRExpr *outcome_at_end(struct emitter *e, const struct current *c, IRExpr *next)
{
    if (c->is.displacement)
        return emit_value(e, IRExpr_Binop(Iop_CmpNE64, next, mkIRExpr_HWord(c->end)));

    IRDirty *call = emit_call(e, test_condition,
                              mkIRExprVec_3(IRExpr_GSPTR(), mkIRExpr_HWord(c->is.condition),
                                            mkIRExpr_HWord(c->is.counts_in_ecx)));
    call->tmp = newIRTemp(e->block->tyenv, Ity_I64);
    call->nFxState = 1;
    call->fxState[0].fx = Ifx_Read;
    call->fxState[0].offset = offsetof(VexGuestAMD64State, guest_RAX);
    call->fxState[0].size = offsetof(VexGuestAMD64State, guest_FS_CONST) - call->fxState[0].offset;
    call->fxState[0].nRepeats = call->fxState[0].repeatLen = 0;
    return emit_value(e, IRExpr_Binop(Iop_CmpNE64, IRExpr_RdTmp(call->tmp), mkIRExpr_HWord(0)));
}

static void give_up(Addr address)
{
    enum { SHOWN = 6 };
    HChar text[3 * SHOWN + 1] = "";
    HChar *end = text;

    for (Addr at = address;
         at < address + SHOWN && VG_(am_is_valid_for_client)(at, 1, VKI_PROT_READ); at++)
        end += VG_(sprintf)(end, at > address ? " %02x" : "%02x", *bytes_at(at));
    journal_tell(SIM_UNKNOWN, address, text);
}

static void on_end(struct emitter *e, struct current *c, IRExpr *next, IRJumpKind kind)
{
    Bool stays = next->tag == Iex_Const && next->Iex.Const.con->Ico.U64 == c->address;

    if (!c->has_retired && (c->is.branch || !stays)) {
        retire(e, c);
        if (c->is.branch == BRANCH_CONDITIONAL)
            settle(e, c, outcome_at_end(e, c, next));
    }
    emit_pending(e);
    if (kind == Ijk_NoDecode && !decode_is_trap(bytes_at(c->address)))
        emit_call(e, give_up, mkIRExprVec_1(mkIRExpr_HWord(c->address)));
    if (!predicts())
        return;
    if (c->is.is_indirect)
        emit_call(e, predict_indirect, mkIRExprVec_2(mkIRExpr_HWord(c->address), next));
    if (c->is.branch == BRANCH_CALL)
        emit_call(e, predict_call, mkIRExprVec_1(mkIRExpr_HWord(c->end)));
    if (c->is.branch == BRANCH_RETURN)
        emit_call(e, predict_return, mkIRExprVec_1(next));
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word)
{
    struct emitter e = {.block = deepCopyIRSBExceptStmts(in), .shadow = layout->total_sizeB};
    struct current c = {.has_retired = True};

    (void)closure, (void)extents, (void)host, (void)guest_word, (void)host_word;
    for (Int i = 0; i < in->stmts_used; i++) {
        IRStmt *s = in->stmts[i];

        /* Before the first instruction come Valgrind's own checks for code that has changed. */
        if (s->tag == Ist_Exit && c.address) {
            on_exit(&e, &c, s);
            continue;
        }
        if (c.address)
            find_accesses(&e, &c, s);
        addStmtToIRSB(e.block, s);
        if (s->tag == Ist_IMark)
            on_mark(&e, &c, s->Ist.IMark.addr, s->Ist.IMark.len);
    }
    on_end(&e, &c, in->next, in->jumpkind);
    return e.block;
}
