/* Has a JVM tell the simulator where the methods of --inside begin; see java_agent.c. */
#pragma once

#include "base/text.h"

struct java_request {
    const char *flags;   /* For JAVA_TOOL_OPTIONS. NULL if the agent is not installed. */
    const char *setting; /* For the environment. */
};

struct java_request java_methods_request(struct arena *arena, const string_vec *names);
