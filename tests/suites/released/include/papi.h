/*
 * The classic high-level calls that PAPI 6 removed, on top of libhwcount. See hwcount(3). They are
 * all static, so that nothing here can clash with a real libpapi.
 */
#ifndef HWCOUNT_PAPI_H
#define HWCOUNT_PAPI_H

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <hwcount.h>

#include "papi_presets.h"

#define PAPI_VERSION_NUMBER(major, minor, revision, increment)                                     \
    ((major) << 24 | (minor) << 16 | (revision) << 8 | (increment))
#define PAPI_VERSION_MAJOR(version) ((version) >> 24 & 0xff)
#define PAPI_VERSION_MINOR(version) ((version) >> 16 & 0xff)
#define PAPI_VERSION_REVISION(version) ((version) >> 8 & 0xff)
#define PAPI_VERSION PAPI_VERSION_NUMBER(5, 7, 0, 0)
#define PAPI_VER_CURRENT PAPI_VERSION

#define PAPI_OK 0
#define PAPI_EINVAL (-1)
#define PAPI_ENOMEM (-2)
#define PAPI_ESYS (-3)
#define PAPI_ECMP (-4)
#define PAPI_ESBSTR PAPI_ECMP
#define PAPI_ECLOST (-5)
#define PAPI_EBUG (-6)
#define PAPI_ENOEVNT (-7)
#define PAPI_ECNFLCT (-8)
#define PAPI_ENOTRUN (-9)
#define PAPI_EISRUN (-10)
#define PAPI_ENOEVST (-11)
#define PAPI_ENOTPRESET (-12)
#define PAPI_ENOCNTR (-13)
#define PAPI_EMISC (-14)
#define PAPI_EPERM (-15)
#define PAPI_ENOINIT (-16)

#define PAPI_NULL (-1)
#define PAPI_MIN_STR_LEN 64
#define PAPI_MAX_STR_LEN 128
#define long_long long long

enum { HWCOUNT_PAPI_MOST_EVENTS = 64 };

/* Weak, so that all of a program's files share it. */
extern __thread struct hwcount_set *hwcount_papi_set;
__attribute__((weak)) __thread struct hwcount_set *hwcount_papi_set;

static inline const char *hwcount_papi_name(int code)
{
    static const char *const names[] = {HWCOUNT_PAPI_PRESETS};
    unsigned index = (unsigned)code - (unsigned)PAPI_PRESET_MASK;

    return index < sizeof(names) / sizeof(names[0]) ? names[index] : NULL;
}

static inline int hwcount_papi_code(int rc)
{
    switch (-rc) {
    case 0:
        return PAPI_OK;
    case EINVAL:
    case ERANGE:
        return PAPI_EINVAL;
    case ENOMEM:
        return PAPI_ENOMEM;
    case ENOENT:
    case EOPNOTSUPP:
        return PAPI_ENOEVNT;
    case ENODATA:
        return PAPI_ECLOST;
    case EPERM:
        return PAPI_EPERM;
    default:
        return PAPI_ESYS;
    }
}

static inline int PAPI_library_init(int version)
{
    return version == PAPI_VER_CURRENT ? PAPI_VER_CURRENT : PAPI_EINVAL;
}

static inline void PAPI_shutdown(void)
{
    hwcount_close(hwcount_papi_set);
    hwcount_papi_set = NULL;
}

static inline int PAPI_num_counters(void)
{
    return hwcount_counters();
}

static inline int PAPI_event_code_to_name(int code, char *name)
{
    if (!name || !hwcount_papi_name(code))
        return name ? PAPI_ENOEVNT : PAPI_EINVAL;
    snprintf(name, PAPI_MIN_STR_LEN, "%s", hwcount_papi_name(code));
    return PAPI_OK;
}

static inline int PAPI_event_name_to_code(const char *name, int *code)
{
    int each = PAPI_PRESET_MASK;

    if (!name || !code)
        return PAPI_EINVAL;
    while (hwcount_papi_name(each) && strcmp(hwcount_papi_name(each), name) != 0)
        each++;
    if (!hwcount_papi_name(each))
        return PAPI_ENOEVNT;
    *code = each;
    return PAPI_OK;
}

/* In user mode, which is PAPI's default domain. */
static inline int hwcount_papi_open(struct hwcount_set **set, const int *events, int count)
{
    char list[HWCOUNT_PAPI_MOST_EVENTS * sizeof(",PAPI_TOT_INS:u")];
    size_t used = 0;
    int i;

    if (!events || count <= 0 || count > HWCOUNT_PAPI_MOST_EVENTS)
        return PAPI_EINVAL;
    for (i = 0; i < count; i++) {
        const char *name = hwcount_papi_name(events[i]);

        if (!name)
            return PAPI_ENOEVNT;
        used += (size_t)snprintf(list + used, sizeof(list) - used, ",%s:u", name);
    }
    return hwcount_papi_code(hwcount_open(set, list + 1, 0, NULL));
}

static inline int PAPI_query_event(int code)
{
    struct hwcount_set *set = NULL;
    int rc = hwcount_papi_open(&set, &code, 1);

    hwcount_close(set);
    return rc;
}

static inline int PAPI_start_counters(int *events, int count)
{
    int rc = hwcount_papi_set ? PAPI_EISRUN : hwcount_papi_open(&hwcount_papi_set, events, count);

    return rc == PAPI_OK ? hwcount_papi_code(hwcount_start(hwcount_papi_set)) : rc;
}

/* long long is not int64_t, so the values take a detour. */
static inline int hwcount_papi_take(long long *values, int count, int adds)
{
    int64_t taken[HWCOUNT_PAPI_MOST_EVENTS];
    int rc;
    int i;

    if (!hwcount_papi_set)
        return PAPI_ENOTRUN;
    if (!values || count < 0)
        return PAPI_EINVAL;
    rc = hwcount_papi_code(hwcount_read(hwcount_papi_set, taken, (size_t)count));
    for (i = rc == PAPI_OK ? hwcount_size(hwcount_papi_set) : 0; i-- > 0;)
        values[i] = taken[i] + (adds ? values[i] : 0);
    return rc;
}

static inline int PAPI_read_counters(long long *values, int count)
{
    return hwcount_papi_take(values, count, 0);
}

static inline int PAPI_accum_counters(long long *values, int count)
{
    return hwcount_papi_take(values, count, 1);
}

static inline int PAPI_stop_counters(long long *values, int count)
{
    int rc = values || !hwcount_papi_set ? hwcount_papi_take(values, count, 0) : PAPI_OK;

    if (rc != PAPI_EINVAL)
        PAPI_shutdown();
    return rc;
}

static inline char *PAPI_strerror(int code)
{
    static char texts[][72] = {"success",
                               "an argument is invalid",
                               "out of memory",
                               "a system call failed",
                               "that is not supported",
                               "the counters were taken by something else",
                               "an internal error",
                               "the event cannot be counted here; 'hwcount explain' says why",
                               "the events cannot be counted together",
                               "the counters are not running",
                               "the counters are already running",
                               "there is no such event set",
                               "the event is not a preset",
                               "there are no hardware counters",
                               "an unknown error",
                               "the counters belong to another thread or process",
                               "the library is not initialised"};

    return code <= PAPI_OK && code >= PAPI_ENOINIT ? texts[-code] : NULL;
}

#endif
