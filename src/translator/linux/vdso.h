/*
 * The fixed CPU shows a program no vDSO, so each reading of the clock is a system call. The engine
 * answers those from the vDSO itself, which is several times faster than the kernel.
 */
#pragma once

#include "translator/base/system_call.h"

/* Finds the functions in the vDSO at `address`. */
void vdso_start(uint64_t address);
/* From now on the kernel answers, as it must once reading the time stamp counter faults. */
void vdso_stop(void);
/* The program is about to change what is mapped in the range. */
void vdso_give_way(uint64_t start, uint64_t end);

long vdso_clock_gettime(const struct system_call *call);
long vdso_gettimeofday(const struct system_call *call);
long vdso_time(const struct system_call *call);
long vdso_getcpu(const struct system_call *call);
