/*
 * PAPI's source interface, on top of libhwcount. hwcount(3) says where the two differ.
 *
 * Each PAPI_x here is linked as hwcount_papi_x, so that nothing can clash with a real libpapi. A
 * program must be compiled against this header: it is not binary compatible with PAPI.
 */
#ifndef HWCOUNT_PAPI_H
#define HWCOUNT_PAPI_H

/* Programs rely on papi.h to include these. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

#include <hwcount.h>

#include "papi_constants.h"
#include "papi_presets.h"
#include "papi_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HWCOUNT_PAPI(type, name, parameters)                                                       \
    HWCOUNT_API type PAPI_##name parameters __asm__("hwcount_papi_" #name)

/* clang-format off */

/* The library, and its errors. */
HWCOUNT_PAPI(int, library_init, (int version));
HWCOUNT_PAPI(int, is_initialized, (void));
HWCOUNT_PAPI(void, shutdown, (void));
HWCOUNT_PAPI(char *, strerror, (int code));
HWCOUNT_PAPI(void, perror, (const char *prefix));
HWCOUNT_PAPI(int, set_debug, (int level));

/* Events. */
HWCOUNT_PAPI(int, query_event, (int code));
HWCOUNT_PAPI(int, query_named_event, (const char *name));
HWCOUNT_PAPI(int, event_code_to_name, (int code, char *name));
HWCOUNT_PAPI(int, event_name_to_code, (const char *name, int *code));
HWCOUNT_PAPI(int, get_event_info, (int code, PAPI_event_info_t *info));
HWCOUNT_PAPI(int, get_event_component, (int code));
HWCOUNT_PAPI(int, enum_event, (int *code, int modifier));
HWCOUNT_PAPI(int, enum_cmp_event, (int *code, int modifier, int component));

/* Making an event set. */
HWCOUNT_PAPI(int, create_eventset, (int *set));
HWCOUNT_PAPI(int, cleanup_eventset, (int set));
HWCOUNT_PAPI(int, destroy_eventset, (int *set));
HWCOUNT_PAPI(int, add_event, (int set, int code));
HWCOUNT_PAPI(int, add_events, (int set, int *codes, int count));
HWCOUNT_PAPI(int, add_named_event, (int set, const char *name));
HWCOUNT_PAPI(int, remove_event, (int set, int code));
HWCOUNT_PAPI(int, remove_events, (int set, int *codes, int count));
HWCOUNT_PAPI(int, remove_named_event, (int set, const char *name));
HWCOUNT_PAPI(int, list_events, (int set, int *codes, int *count));
HWCOUNT_PAPI(int, num_events, (int set));
HWCOUNT_PAPI(int, assign_eventset_component, (int set, int component));
HWCOUNT_PAPI(int, get_eventset_component, (int set));

/* Counting with it. */
HWCOUNT_PAPI(int, start, (int set));
HWCOUNT_PAPI(int, read, (int set, long long *values));
HWCOUNT_PAPI(int, read_ts, (int set, long long *values, long long *cycles));
HWCOUNT_PAPI(int, accum, (int set, long long *values));
HWCOUNT_PAPI(int, reset, (int set));
HWCOUNT_PAPI(int, write, (int set, long long *values));
HWCOUNT_PAPI(int, stop, (int set, long long *values));
HWCOUNT_PAPI(int, state, (int set, int *state));

/* Options. */
HWCOUNT_PAPI(int, get_opt, (int option, PAPI_option_t *value));
HWCOUNT_PAPI(int, get_cmp_opt, (int option, PAPI_option_t *value, int component));
HWCOUNT_PAPI(int, set_opt, (int option, PAPI_option_t *value));
HWCOUNT_PAPI(int, set_domain, (int domain));
HWCOUNT_PAPI(int, set_cmp_domain, (int domain, int component));
HWCOUNT_PAPI(int, set_granularity, (int granularity));
HWCOUNT_PAPI(int, set_cmp_granularity, (int granularity, int component));
HWCOUNT_PAPI(int, multiplex_init, (void));
HWCOUNT_PAPI(int, set_multiplex, (int set));
HWCOUNT_PAPI(int, get_multiplex, (int set));
HWCOUNT_PAPI(int, attach, (int set, unsigned long tid));
HWCOUNT_PAPI(int, detach, (int set));

/* Overflow, and histograms of where it happens. */
HWCOUNT_PAPI(int, overflow, (int set, int code, int threshold, int flags,
                             PAPI_overflow_handler_t handler));
HWCOUNT_PAPI(int, get_overflow_event_index, (int set, long long vector, int *indexes, int *count));
HWCOUNT_PAPI(int, profil, (void *buckets, unsigned size, vptr_t start, unsigned scale, int set,
                           int code, int threshold, int flags));
HWCOUNT_PAPI(int, sprofil, (PAPI_sprofil_t *histograms, int count, int set, int code,
                            int threshold, int flags));

/* Threads. */
HWCOUNT_PAPI(int, thread_init, (unsigned long (*get_id)(void)));
HWCOUNT_PAPI(unsigned long, thread_id, (void));
HWCOUNT_PAPI(int, register_thread, (void));
HWCOUNT_PAPI(int, unregister_thread, (void));
HWCOUNT_PAPI(int, list_threads, (PAPI_thread_id_t *ids, int *count));
HWCOUNT_PAPI(int, get_thr_specific, (int tag, void **pointer));
HWCOUNT_PAPI(int, set_thr_specific, (int tag, void *pointer));
HWCOUNT_PAPI(int, lock, (int lock));
HWCOUNT_PAPI(int, unlock, (int lock));

/* The one component, the machine and the program. */
HWCOUNT_PAPI(int, num_components, (void));
HWCOUNT_PAPI(int, get_component_index, (const char *name));
HWCOUNT_PAPI(const PAPI_component_info_t *, get_component_info, (int component));
HWCOUNT_PAPI(int, disable_component, (int component));
HWCOUNT_PAPI(int, disable_component_by_name, (const char *name));
HWCOUNT_PAPI(int, num_hwctrs, (void));
HWCOUNT_PAPI(int, num_cmp_hwctrs, (int component));
HWCOUNT_PAPI(const PAPI_hw_info_t *, get_hardware_info, (void));
HWCOUNT_PAPI(const PAPI_exe_info_t *, get_executable_info, (void));
HWCOUNT_PAPI(const PAPI_shlib_info_t *, get_shared_lib_info, (void));
HWCOUNT_PAPI(int, get_dmem_info, (PAPI_dmem_info_t *info));

/* Timers. The virtual ones advance only while the calling thread runs. */
HWCOUNT_PAPI(long long, get_real_cyc, (void));
HWCOUNT_PAPI(long long, get_real_nsec, (void));
HWCOUNT_PAPI(long long, get_real_usec, (void));
HWCOUNT_PAPI(long long, get_virt_cyc, (void));
HWCOUNT_PAPI(long long, get_virt_nsec, (void));
HWCOUNT_PAPI(long long, get_virt_usec, (void));

/* Rates. The first two are PAPI 5's, and give totals since their first call. */
HWCOUNT_PAPI(int, flips, (float *real_time, float *cpu_time, long long *count, float *millions));
HWCOUNT_PAPI(int, flops, (float *real_time, float *cpu_time, long long *count, float *millions));
HWCOUNT_PAPI(int, flips_rate, (int code, float *real_time, float *cpu_time, long long *count,
                               float *millions));
HWCOUNT_PAPI(int, flops_rate, (int code, float *real_time, float *cpu_time, long long *count,
                               float *millions));
HWCOUNT_PAPI(int, ipc, (float *real_time, float *cpu_time, long long *count, float *per_cycle));
HWCOUNT_PAPI(int, epc, (int code, float *real_time, float *cpu_time, long long *reference_cycles,
                        long long *cycles, long long *count, float *per_cycle));
HWCOUNT_PAPI(int, rate_stop, (void));

/* Regions. */
HWCOUNT_PAPI(int, hl_region_begin, (const char *name));
HWCOUNT_PAPI(int, hl_read, (const char *name));
HWCOUNT_PAPI(int, hl_region_end, (const char *name));
HWCOUNT_PAPI(int, hl_stop, (void));

/* The classic calls, which PAPI 6 removed. */
HWCOUNT_PAPI(int, num_counters, (void));
HWCOUNT_PAPI(int, start_counters, (int *codes, int count));
HWCOUNT_PAPI(int, read_counters, (long long *values, int count));
HWCOUNT_PAPI(int, accum_counters, (long long *values, int count));
HWCOUNT_PAPI(int, stop_counters, (long long *values, int count));

/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
