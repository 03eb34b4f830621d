/*
 * Fixes the stack pointer with which a native program starts. The kernel puts the program's path,
 * its arguments and its environment above it, so a longer PATH would change the alignment of every
 * buffer on the stack, and with it the work of functions such as strlen().
 */
#pragma once

#include "process/child.h"

/*
 * Brings what lies above the stack pointer to a round size, if `fixes_stack` is set. The safe
 * level adds a variable for that. The full level promises an exact environment, so there the path
 * of an ELF file gets more slashes instead.
 */
void stack_pad(struct arena *arena, struct child_options *options);
