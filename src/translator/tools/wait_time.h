/* Asks for the probes that turns/ needs, and counts sim-wait-time. */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool wait_time_tool;
