/*
 * The models of caches, TLBs and the branch predictor. Caches are set-associative, least recently
 * used and write-allocate, without prefetching. Threads share the last level; all else is each
 * thread's own.
 */
#pragma once

#include "translator/tools/tool.h"

extern const struct tool models_tool;
