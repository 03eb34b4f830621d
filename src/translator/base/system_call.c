#include "translator/base/system_call.h"

#include <sys/socket.h>

#include "translator/base/user.h"

enum { MAX_PARTS = 1024 }; /* UIO_MAXIOV */

/* `struct mmsghdr`, which the C library declares only on request. */
struct counted_message {
    struct msghdr message;
    unsigned length;
};

struct walk {
    const struct system_call *call;
    call_visitor *visit;
    uint64_t most; /* the call's result, or no limit before it is made */
};

static void visit_buffer(const struct walk *walk, uint64_t address, uint64_t size)
{
    if (address && size)
        walk->visit(walk->call, address, MIN(size, UINT64_MAX - address));
}

static void visit_items(const struct walk *walk, uint64_t address, uint64_t count, uint64_t size)
{
    /* Many counts are an int, above which a register can hold anything. No call writes more. */
    visit_buffer(walk, address, MIN(count, UINT32_MAX) * size);
}

static void visit_vector(const struct walk *walk, uint64_t list, uint32_t count, uint64_t left)
{
    struct iovec part;

    for (size_t i = 0; i < MIN(count, MAX_PARTS) && left; i++) {
        if (!user_read(&part, list + i * sizeof(part), sizeof(part)))
            return;
        visit_buffer(walk, (uint64_t)part.iov_base, MIN(part.iov_len, left));
        left -= MIN(part.iov_len, left);
    }
}

static void visit_message(const struct walk *walk, uint64_t address, uint64_t bytes)
{
    struct msghdr message;

    if (!user_read(&message, address, sizeof(message)))
        return;
    visit_buffer(walk, address, sizeof(message));
    visit_buffer(walk, (uint64_t)message.msg_name, message.msg_namelen);
    visit_buffer(walk, (uint64_t)message.msg_control, message.msg_controllen);
    visit_vector(walk, (uint64_t)message.msg_iov, (uint32_t)message.msg_iovlen, bytes);
}

static void visit_messages(const struct walk *walk, uint64_t list, uint32_t count)
{
    for (size_t i = 0; i < MIN(MIN(count, walk->most), MAX_PARTS); i++) {
        uint64_t address = list + i * sizeof(struct counted_message);
        uint64_t length_address = address + offsetof(struct counted_message, length);
        unsigned length = UINT32_MAX;

        if (walk->most != UINT64_MAX)
            user_read(&length, length_address, sizeof(length));
        visit_message(walk, address, length);
        visit_buffer(walk, length_address, sizeof(length));
    }
}

static void visit_output(const struct walk *walk, struct call_output output)
{
    uint64_t address = walk->call->arguments[output.address];
    uint64_t count = walk->call->arguments[output.count];
    unsigned length;

    switch (output.kind) {
    case OUTPUT_NONE:
        break;
    case OUTPUT_OBJECT:
        visit_buffer(walk, address, output.size);
        break;
    case OUTPUT_ARRAY:
        visit_items(walk, address, count, output.size);
        break;
    case OUTPUT_FILLED:
        visit_items(walk, address, MIN(count, walk->most), output.size);
        break;
    case OUTPUT_PACKED:
        visit_items(walk, address, count / output.size / sizeof(long) + 1, sizeof(long));
        break;
    case OUTPUT_MEASURED:
        if (count && user_read(&length, count, sizeof(length))) {
            visit_buffer(walk, count, sizeof(length));
            visit_buffer(walk, address, length);
        }
        break;
    case OUTPUT_VECTOR:
        visit_vector(walk, address, (uint32_t)count, walk->most);
        break;
    case OUTPUT_MESSAGE:
        visit_message(walk, address, walk->most);
        break;
    case OUTPUT_MESSAGES:
        visit_messages(walk, address, (uint32_t)count);
        break;
    }
}

void call_visit_outputs(const struct system_call *call, call_visitor *visit)
{
    const struct walk walk = {call, visit, UINT64_MAX};
    const struct call_output *outputs = call->type->outputs;

    if (call->type->traits & CALL_WRITES_ANYWHERE)
        visit(call, 0, UINT64_MAX);
    for (size_t i = 0; i < ARRAY_SIZE(call->type->outputs) && outputs[i].kind; i++)
        visit_output(&walk, outputs[i]);
}

void call_visit_written(const struct system_call *call, call_visitor *visit)
{
    const struct walk walk = {call, visit, (uint64_t)call->result};
    const struct call_output *outputs = call->type->outputs;

    for (size_t i = 0; i < ARRAY_SIZE(call->type->outputs) && !is_error(call->result); i++)
        if (!outputs[i].is_uncertain)
            visit_output(&walk, outputs[i]);
}
