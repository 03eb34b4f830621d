#include "translator/tools/heap/unwind.h"

#include <sys/mman.h>

#include "translator/base/journal.h"
#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/mappings.h"
#include "translator/tools/heap/frequent_stacks.h"
#include "translator/tools/heap/unwind_rules.h"

/* Unwinding gives up after so many frames, and so takes a bounded time however deep the stack. */
enum { MAX_FRAMES = 1024, RECENT_SITES = 1 << 12 };

/* An instruction that has been found on a stack, which is nearly always a call. */
struct site {
    uint64_t address;
    struct unwind_rule rule;
    uint32_t number;
    uint16_t module;
    bool is_code;
};

/* A stack that has been written to the journal. */
struct path {
    struct path *parent;
    const struct site *site;
    uint32_t id;
    bool is_repeat; /* its site is further up too */
};

struct frame {
    struct frame_registers at;
    const struct site *site;
    struct word return_address, frame_pointer; /* of its caller; an address is 0 if none was read */
    struct path *path;
    bool needs_frame_pointer; /* to find its caller, or one further out */
};

static struct site *recent_sites[RECENT_SITES];
static struct table sites;
static uint32_t site_count;
static struct table paths; /* from a path's id and a site's number to the longer path */
static uint64_t readable_page;

/* The last stack, the outermost frame first. Most of the next is the same, and is only checked. */
static struct frame known[MAX_FRAMES];
static unsigned known_count;
/* The frames in which the present stack differs from that, the innermost first. */
static struct frame fresh[MAX_FRAMES];

static struct site *learn_site(uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);
    struct site *site = memory_keep(sizeof(*site));

    site->address = address;
    site->number = ++site_count;
    site->is_code = mapping && mapping->protection & PROT_EXEC;
    site->module = site->is_code ? mapping->module : 0;
    site->rule = unwind_rule_at(site->module, address);
    *table_at(&sites, address) = (uint64_t)site;
    return site;
}

static inline struct site *site_at(uint64_t address, bool may_learn)
{
    struct site **recent = &recent_sites[(address ^ address >> 12) % RECENT_SITES];

    if (*recent && (*recent)->address == address)
        return *recent;
    *recent = pointer(table_get(&sites, address));
    return *recent || !may_learn ? *recent : learn_site(address);
}

void unwind_forget_unmapped(void)
{
    for (size_t i = 0; i < sites.capacity; i++) {
        const struct site *site = pointer(sites.entries[i].value);
        const struct mapping *mapping = site ? mapping_at(site->address) : NULL;

        if (site && site->module != (mapping ? mapping->module : 0))
            sites.entries[i].value = 0;
    }
    memset(recent_sites, 0, sizeof(recent_sites));
    known_count = 0;
    frequent_stacks_clear();
}

/* A guarded read is slow, so it is made only once for each page. */
static inline bool read_word(uint64_t address, struct word *word)
{
    if (address - readable_page <= PAGE - sizeof(address))
        word->value = *(const uint64_t *)pointer(address);
    else if (user_read(&word->value, address, sizeof(address)))
        readable_page = page_down(address);
    else
        return false;
    word->address = address;
    return true;
}

/* Finds the registers of the frame's caller. Its `pc` is within the call. */
static inline bool step_out(struct frame *frame, struct frame_registers *at)
{
    const struct unwind_rule *rule = &frame->site->rule;
    struct word top = {.value =
                           (rule->base == FROM_STACK ? at->stack : at->frame_pointer) + rule->top};

    frame->return_address.address = frame->frame_pointer.address = 0;
    if (rule->base == FROM_SIGNAL)
        return arch_read_signal_frame(at);
    if (rule->base == FROM_SAVED && !read_word(top.value, &top))
        return false;
    if (rule->base >= FROM_NOTHING || top.value <= at->stack ||
        !read_word(top.value + rule->return_address, &frame->return_address))
        return false;
    at->pc = (frame->return_address.value & address_space.pointer_mask) - 1;
    at->stack = top.value;
    if (rule->base != FROM_SAVED && !rule->frame_pointer)
        return true;
    if (!read_word(rule->base == FROM_SAVED ? at->frame_pointer : top.value + rule->frame_pointer,
                   &frame->frame_pointer))
        return false;
    at->frame_pointer = frame->frame_pointer.value;
    return true;
}

/* The dynamic linker's start has no tables, and like any start has a frame pointer of 0. */
static bool is_start(const struct frame *frame)
{
    return frame->site->rule.base == FROM_START ||
           (frame->site->rule.base == FROM_FRAME_POINTER && !frame->at.frame_pointer &&
            frame->site->module);
}

/* A path's function is given by the site in it, and so is its parent's site. */
static struct path *write_path(const struct thread *t, struct path path, bool is_cut)
{
    const struct site *site = path.site, *caller = path.parent ? path.parent->site : NULL;
    struct sim_path record = {journal_serial(), caller ? path.parent->id : 0, .is_folded = is_cut,
                              .site.flags = SIM_SITE_NONE};
    struct path *kept = memory_keep(sizeof(*kept));

    if (caller)
        record.site = (struct sim_call_site){caller->address - module_at(caller->module)->base,
                                             module_serial(caller->module), (uint32_t)t->tid};
    journal_add((struct sim_record){.kind = SIM_PATH,
                                    .pid = (uint32_t)t->process->pid,
                                    .id = module_serial(site->module),
                                    .address = site->address - module_at(site->module)->base},
                &record, sizeof(record), "");
    *kept = path;
    kept->id = record.id;
    return kept;
}

/*
 * Recursion would make a path for each way through it. So a call goes back to an earlier path that
 * has all the same sites on it. Each function keeps its total.
 */
static struct path *add_path(const struct thread *t, struct path *parent, const struct site *site,
                             bool is_cut)
{
    bool is_repeat = false, has_same_sites = true;

    for (struct path *each = parent; each && !is_repeat; each = each->parent) {
        is_repeat = each->site == site;
        if (is_repeat && has_same_sites)
            return each;
        has_same_sites &= each->is_repeat;
    }
    return write_path(t, (struct path){parent, site, .is_repeat = is_repeat}, is_cut);
}

static inline struct path *path_below(const struct thread *t, struct path *parent,
                                      const struct site *site, bool is_cut)
{
    uint64_t key = (uint64_t)(parent ? parent->id : 0) << 32 | site->number << 1 | is_cut;
    struct path *path = pointer(table_get(&paths, key));

    if (!path) {
        path = add_path(t, parent, site, is_cut);
        *table_at(&paths, key) = (uint64_t)path;
    }
    return path;
}

/* Puts `count` fresh frames below the first `kept` known ones, and returns the path of them all. */
static uint32_t remember(const struct thread *t, unsigned kept, unsigned count, bool is_cut)
{
    for (known_count = kept; count--; known_count++) {
        const struct frame *caller = known_count ? &known[known_count - 1] : NULL;
        struct frame *frame = &known[known_count];

        *frame = fresh[count];
        frame->path = path_below(t, caller ? caller->path : NULL, frame->site, is_cut && !caller);
        if (!caller || !caller->needs_frame_pointer)
            frame->frame_pointer.address = 0;
        frame->needs_frame_pointer =
            frame->site->rule.base == FROM_FRAME_POINTER ||
            (caller && caller->needs_frame_pointer && !frame->frame_pointer.address);
    }
    return known[known_count - 1].path->id;
}

/* Returns the first known frame from there outwards that may have another caller now; or -1. */
static inline int first_change(int innermost)
{
    for (int i = innermost; i > 0; i--) {
        const struct frame *frame = &known[i];

        if (frame->site->rule.base > FROM_FRAME_POINTER ||
            !word_is_unchanged(frame->return_address) ||
            (frame->frame_pointer.address && !word_is_unchanged(frame->frame_pointer)))
            return i;
    }
    return is_start(known) ? -1 : 0;
}

static inline __attribute__((always_inline)) uint32_t
unwind(const struct thread *t, struct frame_registers at, bool may_learn)
{
    int match = (int)known_count - 1; /* the innermost known frame that this stack may yet have */
    unsigned count = 0;

    while (count < MAX_FRAMES) {
        while (match >= 0 && known[match].at.stack < at.stack)
            match--;
        if (match >= 0 && known[match].at.stack == at.stack && known[match].at.pc == at.pc &&
            (!known[match].needs_frame_pointer ||
             known[match].at.frame_pointer == at.frame_pointer)) {
            int changed = first_change(match);

            if (changed < 0 && match + count < MAX_FRAMES)
                return remember(t, (unsigned)match + 1, count, false);
            match = changed - 1;
        }

        struct frame *frame = &fresh[count];
        frame->at = at;
        frame->site = site_at(at.pc, may_learn);
        if (!frame->site)
            return 0;
        if (!frame->site->is_code && count)
            break;
        count++;
        if (is_start(frame))
            return remember(t, 0, count, false);
        if (!step_out(frame, &at) || at.pc + 1 <= PAGE)
            break;
    }
    return remember(t, 0, count, true);
}

/* Describes the last stack, if it is whole, short, and follows from plain words alone. */
static void describe_known(struct frequent_stack *stack)
{
    const struct frame *innermost = &known[known_count - 1];
    unsigned count = 0;

    stack->at.stack = 0;
    for (const struct frame *frame = innermost; frame > known; frame--) {
        if (frame->site->rule.base > FROM_FRAME_POINTER || count + 2 > MAX_STACK_WORDS)
            return;
        stack->words[count++] = frame->return_address;
        if (frame->frame_pointer.address)
            stack->words[count++] = frame->frame_pointer;
    }
    if (!is_start(known))
        return;
    stack->at = innermost->at;
    stack->path = innermost->path->id;
    stack->word_count = (uint16_t)count;
    stack->needs_frame_pointer = innermost->needs_frame_pointer;
}

uint32_t unwind_path_id(const struct thread *t, const struct frame_registers *from)
{
    uint32_t path = frequent_stacks_find(from);

    if (path)
        return path;
    readable_page = page_down(arch_stack_pointer(t));
    path = unwind(t, *from, false);

    struct frequent_stack *admitted = path ? frequent_stacks_admit(from) : NULL;
    if (admitted)
        describe_known(admitted);
    return path;
}

uint32_t unwind_learn(const struct thread *t, struct frame_registers from)
{
    readable_page = page_down((uint64_t)&readable_page);
    return unwind(t, from, true);
}
