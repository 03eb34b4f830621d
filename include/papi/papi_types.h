/* The types of PAPI's interface. Include papi.h instead. A member that is not known here is 0. */
#ifndef HWCOUNT_PAPI_TYPES_H
#define HWCOUNT_PAPI_TYPES_H

#include "papi_constants.h"

#define long_long long long
#define u_long_long unsigned long long

typedef void *vptr_t;
typedef unsigned long PAPI_thread_id_t;
typedef int (*PAPI_debug_handler_t)(int code);

/* `vector` has the bit of the event's position in the set. `context` points to a ucontext_t. */
typedef void (*PAPI_overflow_handler_t)(int set, void *address, long long vector, void *context);

typedef struct {
    unsigned event_code;
    char symbol[PAPI_HUGE_STR_LEN], units[PAPI_MIN_STR_LEN];
    char short_descr[PAPI_MIN_STR_LEN], long_descr[PAPI_HUGE_STR_LEN];
    char note[PAPI_HUGE_STR_LEN]; /* It says how the event is counted here, or why it cannot be. */
    int component_index, location, data_type, value_type, timescope, update_type, update_freq;
    unsigned event_type;

    /* A preset that is available here is made of `count` native events. */
    unsigned count;
    unsigned code[PAPI_MAX_INFO_TERMS];
    char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
    char derived[PAPI_MIN_STR_LEN], postfix[PAPI_2MAX_STR_LEN];
} PAPI_event_info_t;

typedef struct {
    int CmpIdx, initialized, disabled, component_type;
    char name[PAPI_MAX_STR_LEN], short_name[PAPI_MIN_STR_LEN], description[PAPI_MAX_STR_LEN];
    char version[PAPI_MIN_STR_LEN], support_version[PAPI_MIN_STR_LEN];
    char kernel_version[PAPI_MIN_STR_LEN], disabled_reason[PAPI_HUGE_STR_LEN];
    char *pmu_names[PAPI_PMU_MAX];
    int num_cntrs, num_mpx_cntrs, num_preset_events, num_native_events;
    int default_domain, available_domains, default_granularity, available_granularities;
    int hardware_intr_sig;

    /* Each of these is 1 if the feature is there. */
    int hardware_intr, precise_intr, kernel_profile, kernel_multiplex, cntr_umasks;
    int fast_counter_read, fast_real_timer, fast_virtual_timer, posix1b_timers;
    int attach, attach_must_ptrace, cpu, inherit;
} PAPI_component_info_t;

typedef struct {
    int type, size, line_size, num_lines, associativity;
} PAPI_mh_cache_info_t;

typedef struct {
    int type, num_entries, page_size, associativity;
} PAPI_mh_tlb_info_t;

typedef struct {
    PAPI_mh_cache_info_t cache[PAPI_MH_MAX_LEVELS];
    PAPI_mh_tlb_info_t tlb[PAPI_MH_MAX_LEVELS];
} PAPI_mh_level_t;

typedef struct {
    int levels;
    PAPI_mh_level_t level[PAPI_MAX_MEM_HIERARCHY_LEVELS];
} PAPI_mh_info_t;

typedef struct {
    int totalcpus, nnodes, sockets;
    int ncpu, cores, threads; /* These are per NUMA node, per socket and per core. */
    int vendor, model, cpuid_family, cpuid_model, cpuid_stepping;
    char vendor_string[PAPI_MAX_STR_LEN], model_string[PAPI_MAX_STR_LEN];
    float revision, mhz;
    int cpu_min_mhz, cpu_max_mhz, clock_mhz;
    int virtualized;
    char virtual_vendor_string[PAPI_MAX_STR_LEN], virtual_vendor_version[PAPI_MAX_STR_LEN];
    PAPI_mh_info_t mem_hierarchy;
} PAPI_hw_info_t;

typedef struct {
    char name[PAPI_HUGE_STR_LEN];
    vptr_t text_start, text_end, data_start, data_end, bss_start, bss_end;
} PAPI_address_map_t;

typedef struct {
    char fullname[PAPI_HUGE_STR_LEN];
    PAPI_address_map_t address_info;
} PAPI_exe_info_t;

typedef struct {
    PAPI_address_map_t *map;
    int count;
} PAPI_shlib_info_t;

/* The page size is in bytes, and the rest in KiB. */
typedef struct {
    long long size, peak, resident, high_water_mark, shared, locked;
    long long text, library, heap, stack, pte, pagesize;
} PAPI_dmem_info_t;

/* A histogram of `pr_size` bytes. An address has bucket (address - pr_off) * pr_scale / 131072. */
typedef struct {
    void *pr_base;
    unsigned pr_size;
    vptr_t pr_off;
    unsigned pr_scale;
} PAPI_sprofil_t;

typedef struct {
    int num;
    PAPI_thread_id_t *id;
    void **data;
} PAPI_all_thr_spec_t;

typedef struct {
    int def_cidx, eventset, domain;
} PAPI_domain_option_t;

typedef struct {
    int def_cidx, eventset, granularity;
} PAPI_granularity_option_t;

typedef struct {
    int eventset, inherit;
} PAPI_inherit_option_t;

typedef struct {
    int eventset;
    unsigned long tid;
} PAPI_attach_option_t;

typedef struct {
    int eventset;
    unsigned cpu_num;
} PAPI_cpu_option_t;

typedef struct {
    int eventset, ns, flags;
} PAPI_multiplex_option_t;

typedef struct {
    int itimer_num, itimer_sig, ns, flags;
} PAPI_itimer_option_t;

typedef struct {
    int eventset;
    vptr_t start, end;
    int start_off, end_off;
} PAPI_addr_range_option_t;

typedef struct {
    int level;
    PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

typedef struct {
    char lib_preload_env[PAPI_MAX_STR_LEN], lib_preload_sep;
    char lib_dir_env[PAPI_MAX_STR_LEN], lib_dir_sep;
} PAPI_preload_info_t;

/* The option's number says which member is meant. */
typedef union {
    PAPI_domain_option_t domain, defdomain;
    PAPI_granularity_option_t granularity, defgranularity;
    PAPI_inherit_option_t inherit;
    PAPI_attach_option_t attach;
    PAPI_cpu_option_t cpu;
    PAPI_multiplex_option_t multiplex;
    PAPI_itimer_option_t itimer;
    PAPI_addr_range_option_t addr;
    PAPI_debug_option_t debug;
    PAPI_preload_info_t preload;
    PAPI_component_info_t *cmp_info;
    PAPI_hw_info_t *hw_info;
    PAPI_exe_info_t *exe_info;
    PAPI_shlib_info_t *shlib_info;
    char *events_file;
} PAPI_option_t;

#endif
