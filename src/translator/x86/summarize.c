#include "translator/x86/summarize.h"

enum { PREFIX_LOCK = 0xf0, VECTOR_REGISTERS = 32, MASK_REGISTERS = 8 };

/* Operands this near %rsp are taken to hit, and need no address. The bounds are in bytes. */
enum { RED_ZONE = 128, NEAR_STACK_SIZE = 1024 };

enum {
    FIRST_GENERAL = FIRST_CPU_PLACE,
    FIRST_VECTOR = FIRST_GENERAL + NO_REG,
    FIRST_MASK = FIRST_VECTOR + VECTOR_REGISTERS,
    FIRST_STACK_SLOT = FIRST_MASK + MASK_REGISTERS,
};

_Static_assert(FIRST_STACK_SLOT + NEAR_STACK_SIZE / 8 <= PLACES, "a place must fit in a byte");

/* A core follows %rsp as it decodes, so nothing waits for that. */
static unsigned general(unsigned reg)
{
    return reg == NO_REG || reg == RSP ? NO_PLACE : FIRST_GENERAL + reg;
}

/* The number in a field, with the fifth bit that EVEX gives it. A VEX prefix ends with vvvv. */
static unsigned number_in(const struct instruction *in, enum field field)
{
    const uint8_t *opcode = &in->bytes[in->modrm_at - 1];

    if (field == FIELD_REG)
        return in->reg | (in->is_evex && !(opcode[-3] & 0x10) ? 16 : 0);
    if (field == FIELD_RM)
        return in->rm | (in->is_evex && in->rex & REX_X ? 16 : 0);
    return (~opcode[in->is_evex ? -2 : -1] >> 3 & 15) | (in->has_high_index ? 16 : 0);
}

static unsigned place_in(const struct instruction *in, enum field field, unsigned role)
{
    unsigned number = number_in(in, field);

    if (role & ROLE_VECTOR)
        return FIRST_VECTOR + number;
    if (role & ROLE_X87)
        return FIRST_STACKED_PLACE + number % STACKED_PLACES;
    if (role & ROLE_MASK)
        return FIRST_MASK + number % MASK_REGISTERS;
    /* Without a REX prefix, the bytes 4 to 7 are %ah to %bh. */
    if (role & ROLE_BYTE && !in->rex && in->bytes[0] != 0x40)
        return general(number % 4);
    return general(number % NO_REG);
}

/* The last register of the stack is the one that a push brings to the top. */
static void add_x87(unsigned use, struct instruction_summary *s)
{
    unsigned new_top = FIRST_STACKED_PLACE + (use & X87_PUSHES ? STACKED_PLACES - 1 : 0);

    places_add(&s->sources, use & X87_READS_TOP ? FIRST_STACKED_PLACE : NO_PLACE);
    places_add(&s->sources, use & X87_READS_SECOND ? FIRST_STACKED_PLACE + 1 : NO_PLACE);
    places_add(&s->results, use & X87_WRITES_TOP ? new_top : NO_PLACE);
    places_add(&s->results,
               use & X87_WRITES_SECOND ? FIRST_STACKED_PLACE + !(use & X87_PUSHES) : NO_PLACE);
    s->pushes = !!(use & X87_PUSHES);
    s->pops = !!(use & X87_POPS) + !!(use & X87_POPS_AGAIN);
    s->exchanges = use & X87_EXCHANGES;
}

static void add_registers(const struct instruction *in, const struct dataflow *flow,
                          struct instruction_summary *s)
{
    for (enum field field = 0; field < FIELDS; field++) {
        unsigned role = flow->roles[field];

        if (role & ROLE_READ)
            places_add(&s->sources, place_in(in, field, role));
        if (role & ROLE_WRITTEN)
            places_add(&s->results, place_in(in, field, role));
    }
    if (flow->effects & EFFECT_CLEARS_IF_SAME && s->sources.count == 2 &&
        s->sources.items[0] == s->sources.items[1]) {
        s->class = CLASS_NOTHING;
        s->sources.count = 0;
    }
    for (unsigned left = flow->implied_reads; left; left &= left - 1)
        places_add(&s->sources, general((unsigned)__builtin_ctz(left)));
    for (unsigned left = flow->implied_writes; left; left &= left - 1)
        places_add(&s->results, general((unsigned)__builtin_ctz(left)));
    s->uses_vectors = flow->roles[FIELD_REG] & ROLE_VECTOR || flow->x87;
    s->reads_flags = flow->effects & EFFECT_READS_FLAGS;
    s->writes_flags = flow->effects & EFFECT_WRITES_FLAGS;
    if (flow->x87)
        add_x87(flow->x87, s);
}

static void use_place(struct instruction_summary *s, unsigned place, bool reads, bool writes)
{
    if (reads) {
        s->load = OPERAND_IN_PLACE;
        places_add(&s->sources, place);
    }
    if (writes) {
        s->store = OPERAND_IN_PLACE;
        places_add(&s->results, place);
    }
}

/* No place follows %rsp, so nothing says when an address that comes from it has changed. */
static uint8_t form_of(const struct address *address)
{
    if (address->base == RSP || address->is_short)
        return 0;
    return (uint8_t)(1 + 2 * address->shift + (address->segment != 0));
}

static void add_operand(const struct instruction *in, const struct dataflow *flow,
                        struct instruction_summary *s)
{
    const struct address *address = &in->address;
    bool reads = in->traits & TRAIT_READS_OPERAND, writes = in->traits & TRAIT_WRITES_OPERAND;
    uint64_t height = (uint64_t)address->displacement + RED_ZONE;

    s->address = (struct address_summary){general(address->base), general(address->index),
                                          form_of(address), address->displacement};
    if (flow->effects & EFFECT_COMPUTES_ADDRESS) {
        s->class = address->shift && s->address.index ? CLASS_ADDRESS : CLASS_INTEGER;
        places_add(&s->sources, s->address.base);
        places_add(&s->sources, s->address.index);
    } else if (in->traits & TRAIT_VECTOR_INDEX) {
        places_add(&s->sources, FIRST_VECTOR + address->index);
    } else if (flow->effects & EFFECT_PREFETCHES) {
        s->load = OPERAND_LOGGED;
        s->is_prefetch = true;
    } else if (address->base == RSP && address->index == NO_REG && height < NEAR_STACK_SIZE) {
        use_place(s, FIRST_STACK_SLOT + (unsigned)height / 8, reads, writes);
    } else {
        s->load = reads ? OPERAND_LOGGED : OPERAND_NONE;
        s->store = writes ? OPERAND_LOGGED : OPERAND_NONE;
    }
}

/* These mostly save and restore a register, so a pop must not cut the chain that runs through it.
 */
static void push_or_pop(struct instruction_summary *s, bool is_push)
{
    s->load = is_push ? OPERAND_NONE : OPERAND_IN_PLACE;
    s->store = is_push ? OPERAND_IN_PLACE : OPERAND_NONE;
    s->sources.count = s->results.count = 0;
    s->restores = !is_push;
}

static bool has_lock_prefix(const struct instruction *in)
{
    for (unsigned i = 0; i + 1 < in->modrm_at && in->bytes[i] != 0x0f; i++)
        if (in->bytes[i] == PREFIX_LOCK)
            return true;
    return false;
}

bool instruction_is_atomic(const struct instruction *in)
{
    return in->traits & TRAIT_READS_OPERAND && in->traits & TRAIT_WRITES_OPERAND && !in->is_evex &&
           (forms[in->form].dataflow.class == CLASS_ATOMIC || has_lock_prefix(in));
}

static bool goes_back(const struct instruction *in)
{
    enum kind kind = forms[in->form].kind;

    return kind >= KIND_CONDITIONAL && kind <= KIND_JUMP && branch_target(in) <= in->pc;
}

static bool names_stack_pointer_as_result(const struct instruction *in)
{
    const uint8_t *roles = forms[in->form].dataflow.roles;
    const unsigned tested = ROLE_WRITTEN | ROLE_VECTOR | ROLE_MASK | ROLE_BYTE | ROLE_X87;

    return ((roles[FIELD_REG] & tested) == ROLE_WRITTEN && in->reg == RSP) ||
           ((roles[FIELD_RM] & tested) == ROLE_WRITTEN && in->rm == RSP);
}

static void describe_stack_change(const struct instruction *in, struct step_access *access)
{
    enum { OP_IMMEDIATE = 0x81, OP_SHORT_IMMEDIATE = 0x83, ADD = 0, SUBTRACT = 5, OP_LEAVE = 0xc9 };
    struct implied_access implied = forms[in->form].implied[0];

    if (implied.size && implied.base == RSP) {
        access->stack_change = (int16_t)(implied.is_store ? -implied.size : implied.size);
    } else if (names_stack_pointer_as_result(in)) {
        bool is_known = (in->opcode == OP_IMMEDIATE || in->opcode == OP_SHORT_IMMEDIATE) &&
                        (in->reg % 8 == ADD || in->reg % 8 == SUBTRACT) &&
                        in->immediate > INT16_MIN && in->immediate <= INT16_MAX;

        access->stack_change = (int16_t)(in->reg % 8 == ADD ? in->immediate : -in->immediate);
        access->loses_stack = !is_known;
    } else {
        access->loses_stack = in->length == 1 && in->opcode == OP_LEAVE;
    }
}

static void describe_access(const struct instruction *in, struct instruction_summary *s)
{
    struct step_access *access = &s->access;

    access->loads = s->load;
    access->stores = s->store;
    access->is_call = s->is_branch && s->store;
    describe_stack_change(in, access);
    if (s->is_branch || s->is_prefetch || !(s->load || s->store))
        return;
    if (in->has_address) {
        access->size = forms[in->form].operand_size;
        access->stack_offset = (int16_t)in->address.displacement;
    } else {
        access->size = forms[in->form].implied[0].size;
        access->stack_offset = (int16_t)MIN(access->stack_change, 0);
    }
}

struct instruction_summary summarize(const struct instruction *in)
{
    const struct form *form = &forms[in->form];
    struct instruction_summary s = {form->dataflow.class, .goes_back = goes_back(in),
                                    .is_branch = form->kind >= KIND_CONDITIONAL &&
                                                 form->kind <= KIND_RETURN};
    struct implied_access implied = form->implied[0];

    add_registers(in, &form->dataflow, &s);
    if (in->has_address)
        add_operand(in, &form->dataflow, &s);
    if (in->is_repeated)
        s.class = CLASS_STRING;
    else if (instruction_is_atomic(in))
        s.class = CLASS_ATOMIC;

    /* The address that a call stores to shows how far the stack grows. */
    if (in->kind == KIND_CALL || in->kind == KIND_INDIRECT_CALL)
        s.store = OPERAND_LOGGED;
    else if (implied.size && implied.base == RSP && !in->has_address && !s.is_branch)
        push_or_pop(&s, implied.is_store);
    else if (in->rm == RSP && s.class == CLASS_INTEGER && !s.sources.count && !s.results.count)
        s.writes_flags = false;
    describe_access(in, &s);
    return s;
}
