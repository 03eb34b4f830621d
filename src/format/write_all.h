/* Writes all of a text to a descriptor, whatever kind it is. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Returns 0 or a negative errno. */
int write_all(int fd, const char *text, size_t length);

/* Gives up after `patience_ns`, and returns how much was written by then, or a negative errno. */
ssize_t write_for_a_while(int fd, const char *text, size_t length, int64_t patience_ns);

/*
 * Replaces what an open regular file holds. If there is no room for the new text, it fails before
 * any of the old is lost.
 */
int overwrite_in_place(int fd, const char *text, size_t length);
