/*
 * An edge of the call graph is a way from one instruction of a function into another function. All
 * threads share the edges, which hold no counts, and so can be read without a lock.
 */
#pragma once

#include "translator/base/runtime.h"

/* Without EDGE_JUMP, it is a call. */
enum edge_kind {
    EDGE_JUMP = 1 << 0,     /* a tail call, or a jump to a part of a function that is kept apart */
    EDGE_INDIRECT = 1 << 1, /* a jump whose target can differ from run to run */
    EDGE_RESOLVER = 1 << 2, /* it leads from a stub to the dynamic linker */
    EDGE_ROOT = 1 << 3,     /* it begins a stack, and has no site */
};

struct code_address {
    uint64_t pc : 48, module : 16;
};

/*
 * `caller`, `callee`, `pair` and `file` are marks: small numbers that each stand for one function,
 * for a caller together with a callee, or for the callee's file.
 */
struct call_edge {
    struct code_address site, target;
    uint32_t caller, callee, pair, file;
    uint64_t caller_start,
        callee_start; /* of the functions; without bounds, where they were entered */
    uint16_t caller_module;
    uint8_t kind;
    bool has_bounds; /* hwcount knows where the callee lies, as it does not for generated code */
    bool is_entry;   /* the target is where a call of the callee begins */
    bool is_stub;    /* the callee only passes the call on, as in the PLT */
    bool is_site_astray; /* the site lies outside the caller, as when a return is used to jump */
    bool is_recursive;   /* it has been seen twice on one stack */
};

/* Edge 0 stands for none. */
extern struct call_edge *call_edges;
/* It guards the making of edges, and whatever else of the call graph threads share. */
extern struct lock callgraph_lock;
/* It rises when a file that edges lead into is unmapped, so that addresses change their meaning. */
extern uint64_t call_edges_generation;

void call_edges_start(void);
/* Every edge and every mark so far is below these. */
uint32_t call_edge_count(void);
uint32_t call_mark_count(void);

/* Returns the edge from `site`, in the callee of the edge `from`, to the address `target`. */
uint32_t call_edge_find(uint32_t from, struct code_address site, uint64_t target, unsigned kind);
void call_edges_note_unmapped(uint64_t start, uint64_t end);

/* The instruction that hwcount is to show as the call. */
static inline struct code_address call_edge_site(const struct call_edge *edge)
{
    return edge->is_site_astray ? (struct code_address){edge->caller_start, edge->caller_module}
                                : edge->site;
}
