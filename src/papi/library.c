#include "papi/library.h"

#include <stdio.h>
#include <string.h>

#include "papi/thread_state.h"
#include "sys/simulator.h"

static int init_level;
static struct papi_defaults defaults = {PAPI_DOM_USER, PAPI_GRN_THR, PAPI_QUIET};

bool papi_is_ready(void)
{
    return PAPI_is_initialized();
}

void papi_add_init_level(int level)
{
    __atomic_fetch_or(&init_level, level, __ATOMIC_RELAXED);
}

int PAPI_is_initialized(void)
{
    return __atomic_load_n(&init_level, __ATOMIC_RELAXED);
}

void papi_reset_library(void)
{
    papi_set_default_domain(PAPI_DOM_USER);
    papi_set_default_granularity(PAPI_GRN_THR);
    __atomic_store_n(&init_level, PAPI_NOT_INITED, __ATOMIC_RELAXED);
}

struct papi_defaults papi_defaults(void)
{
    return (struct papi_defaults){__atomic_load_n(&defaults.domain, __ATOMIC_RELAXED),
                                  __atomic_load_n(&defaults.granularity, __ATOMIC_RELAXED),
                                  __atomic_load_n(&defaults.debug_level, __ATOMIC_RELAXED)};
}

void papi_set_default_domain(int domain)
{
    __atomic_store_n(&defaults.domain, domain, __ATOMIC_RELAXED);
}

void papi_set_default_granularity(int granularity)
{
    __atomic_store_n(&defaults.granularity, granularity, __ATOMIC_RELAXED);
}

int PAPI_set_debug(int level)
{
    if (level < PAPI_QUIET || level > PAPI_VERB_ESTOP)
        return PAPI_EINVAL;
    __atomic_store_n(&defaults.debug_level, level, __ATOMIC_RELAXED);
    return PAPI_OK;
}

bool papi_is_simulated(void)
{
    return simulator_ask(SIM_WATCH, 0, 0);
}

void papi_copy_text(char *array, size_t size, const char *text)
{
    size_t length = text ? strnlen(text, size - 1) : 0;

    if (length)
        memcpy(array, text, length);
    array[length] = '\0';
}

int papi_code_of(int rc)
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
    case EDOM:
    case EOPNOTSUPP:
        return PAPI_ENOEVNT;
    case ENODATA:
        return PAPI_ECLOST;
    case EPERM:
        return PAPI_EPERM;
    default:
        errno = -rc;
        return PAPI_ESYS;
    }
}

void papi_note_error(int code)
{
    if (!papi_thread)
        return;
    papi_thread->last_error = code;
    *papi_thread->error_detail = '\0';
}

int papi_fail(int code, const char *detail)
{
    int saved = errno;
    struct papi_thread *thread = papi_thread_get();

    if (thread) {
        thread->last_error = code;
        COPY_TEXT(thread->error_detail, detail);
    }
    errno = saved;
    return code;
}

int papi_fail_aloud(int code, const char *detail)
{
    if (papi_defaults().debug_level != PAPI_QUIET)
        fprintf(stderr, "hwcount-papi: %s\n", detail);
    return papi_fail(code, detail);
}

static const char *const error_texts[PAPI_NUM_ERRORS] = {
    [PAPI_OK] = "success",
    [-PAPI_EINVAL] = "an argument is invalid",
    [-PAPI_ENOMEM] = "out of memory",
    [-PAPI_ESYS] = "a system call failed",
    [-PAPI_ECMP] = "that is not supported",
    [-PAPI_ECLOST] = "an event was not counted: it got no counter, or its descriptor was closed",
    [-PAPI_EBUG] = "an internal error",
    [-PAPI_ENOEVNT] = ("the event cannot be counted here; 'hwcount explain' says why, and whether "
                       "to run the program under 'hwcount --simulate'"),
    [-PAPI_ECNFLCT] = "the events cannot be counted together",
    [-PAPI_ENOTRUN] = "the counters are not running",
    [-PAPI_EISRUN] = "the counters are already running",
    [-PAPI_ENOEVST] = "there is no such event set",
    [-PAPI_ENOTPRESET] = "the event is not a preset",
    [-PAPI_ENOCNTR] = "there are no hardware counters",
    [-PAPI_EMISC] = "an unknown error",
    [-PAPI_EPERM] = "the counters belong to another thread or process",
    [-PAPI_ENOINIT] = "the library is not initialised",
    [-PAPI_ENOCMP] = "there is no such component, or the event set is bound to none",
    [-PAPI_ENOSUPP] = "hwcount does not support that; see hwcount(3)",
    [-PAPI_ENOIMPL] = "that is not implemented",
    [-PAPI_EBUF] = "a buffer is too small",
    [-PAPI_EINVAL_DOM] = "the domain cannot be counted",
    [-PAPI_EATTR] = "an attribute of the event is invalid or missing",
    [-PAPI_ECOUNT] = "there are too many events",
    [-PAPI_ECOMBO] = "those features cannot be combined",
    [-PAPI_ECMP_DISABLED] = "the component is disabled",
    [-PAPI_EDELAY_INIT] = "the component is not initialised yet",
    [-PAPI_EMULPASS] = "the event needs several passes",
};

char *PAPI_strerror(int code)
{
    struct papi_thread *thread = papi_thread;

    if (code > PAPI_OK || code <= -PAPI_NUM_ERRORS)
        return NULL;
    if (thread && code == thread->last_error && *thread->error_detail)
        return thread->error_detail;
    return (char *)error_texts[-code];
}

void PAPI_perror(const char *prefix)
{
    const char *text = PAPI_strerror(papi_thread ? papi_thread->last_error : PAPI_OK);

    if (prefix && *prefix)
        fprintf(stderr, "%s: %s\n", prefix, text);
    else
        fprintf(stderr, "%s\n", text);
}
