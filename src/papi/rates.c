/* The rate calls. The first on a thread starts its counters, and each later one reads them. */
#include "lib/own_work.h"
#include "papi/classic.h"
#include "papi/library.h"
#include "papi/thread_state.h"

enum rate_kind { RATE_FLIPS, RATE_FLOPS, RATE_IPC, RATE_EPC };

/* The counts of a rate call, in this order. Only PAPI_ipc() and PAPI_epc() have the cycles. */
enum { RATE_EVENT, RATE_CYCLES, RATE_REFERENCE_CYCLES, RATE_COUNTS };

/* What happened since the previous call. It is all 0 on the first. */
struct rate_interval {
    int64_t counts[RATE_COUNTS];
    long long real_ns, cpu_ns;
};

static int start_rate(struct rate_state *rate, enum rate_kind kind, int code)
{
    const int codes[RATE_COUNTS] = {code, PAPI_TOT_CYC, PAPI_REF_CYC};
    int count = kind < RATE_IPC ? 1 : 2;

    if (kind == RATE_EPC && PAPI_query_event(PAPI_REF_CYC) == PAPI_OK)
        count++;
    *rate = (struct rate_state){.kind = kind, .code = code};

    int rc = classic_start(&rate->set, codes, count);
    rate->first_real_ns = rate->last_real_ns = PAPI_get_real_nsec();
    rate->first_cpu_ns = rate->last_cpu_ns = PAPI_get_virt_nsec();
    return rc;
}

static int take_rate(enum rate_kind kind, int code, struct rate_interval *interval)
{
    struct papi_thread *thread = papi_thread_get();

    *interval = (struct rate_interval){0};
    if (!thread)
        return PAPI_ENOMEM;

    struct rate_state *rate = &thread->rate;
    if (!rate->set)
        return start_rate(rate, kind, code);
    if (rate->kind != (int)kind || rate->code != code)
        return papi_fail(PAPI_EINVAL, "another rate is being counted; call PAPI_rate_stop() first");

    int rc = hwcount_read(rate->set, interval->counts, RATE_COUNTS);
    interval->real_ns = PAPI_get_real_nsec() - rate->last_real_ns;
    interval->cpu_ns = PAPI_get_virt_nsec() - rate->last_cpu_ns;
    rate->last_real_ns += interval->real_ns;
    rate->last_cpu_ns += interval->cpu_ns;
    rate->total += interval->counts[RATE_EVENT];
    return papi_error(papi_code_of(rc));
}

static float seconds_of(long long ns)
{
    return (float)((double)ns / 1e9);
}

/* The arguments of a rate call. The last two are PAPI_epc()'s alone. */
struct rate_call {
    enum rate_kind kind;
    int code;
    bool gives_totals;
    float *real_time, *cpu_time;
    long long *count;
    float *rate; /* It is in millions a second for the first two kinds, and else per cycle. */
    long long *cycles, *reference_cycles;
};

static int answer_rate_call(void *arguments, void *unused_values, size_t unused_number)
{
    const struct rate_call *call = arguments;
    struct rate_interval interval;

    (void)unused_values, (void)unused_number;
    if (!call->real_time || !call->cpu_time || !call->count || !call->rate)
        return papi_error(PAPI_EINVAL);

    int rc = take_rate(call->kind, call->code, &interval);
    if (rc != PAPI_OK)
        return rc;

    const struct rate_state *state = &papi_thread->rate;
    double divisor = call->kind < RATE_IPC ? (double)interval.cpu_ns / 1000
                                           : (double)interval.counts[RATE_CYCLES];
    *call->rate = divisor > 0 ? (float)((double)interval.counts[RATE_EVENT] / divisor) : 0;
    if (call->gives_totals)
        interval = (struct rate_interval){{state->total},
                                          state->last_real_ns - state->first_real_ns,
                                          state->last_cpu_ns - state->first_cpu_ns};
    *call->real_time = seconds_of(interval.real_ns);
    *call->cpu_time = seconds_of(interval.cpu_ns);
    *call->count = interval.counts[RATE_EVENT];
    if (call->kind != RATE_EPC)
        return PAPI_OK;
    *call->cycles = interval.counts[RATE_CYCLES];
    *call->reference_cycles =
        hwcount_size(state->set) == RATE_COUNTS ? interval.counts[RATE_REFERENCE_CYCLES] : -1;
    return PAPI_OK;
}

/* The first call goes on working after it has started the counters, so it is left out too. */
static int run_rate_call(struct rate_call *call)
{
    if (!own_work && papi_is_simulated())
        own_work_track();
    return uncounted(answer_rate_call, call, NULL, 0);
}

static int call_rate(enum rate_kind kind, int code, bool gives_totals, float *real_time,
                     float *cpu_time, long long *count, float *rate)
{
    struct rate_call call = {kind,  code, gives_totals, real_time, cpu_time,
                             count, rate, NULL,         NULL};

    return run_rate_call(&call);
}

int PAPI_flips_rate(int code, float *real_time, float *cpu_time, long long *count, float *millions)
{
    if (code != PAPI_FP_INS && code != PAPI_VEC_SP && code != PAPI_VEC_DP)
        return papi_error(PAPI_ENOEVNT);
    return call_rate(RATE_FLIPS, code, false, real_time, cpu_time, count, millions);
}

int PAPI_flops_rate(int code, float *real_time, float *cpu_time, long long *count, float *millions)
{
    if (code != PAPI_FP_OPS && code != PAPI_SP_OPS && code != PAPI_DP_OPS)
        return papi_error(PAPI_ENOEVNT);
    return call_rate(RATE_FLOPS, code, false, real_time, cpu_time, count, millions);
}

int PAPI_flips(float *real_time, float *cpu_time, long long *count, float *millions)
{
    return call_rate(RATE_FLIPS, PAPI_FP_INS, true, real_time, cpu_time, count, millions);
}

int PAPI_flops(float *real_time, float *cpu_time, long long *count, float *millions)
{
    return call_rate(RATE_FLOPS, PAPI_FP_OPS, true, real_time, cpu_time, count, millions);
}

int PAPI_ipc(float *real_time, float *cpu_time, long long *count, float *per_cycle)
{
    return call_rate(RATE_IPC, PAPI_TOT_INS, false, real_time, cpu_time, count, per_cycle);
}

int PAPI_epc(int code, float *real_time, float *cpu_time, long long *reference_cycles,
             long long *cycles, long long *count, float *per_cycle)
{
    struct rate_call call = {.kind = RATE_EPC,
                             .code = code ? code : PAPI_TOT_INS,
                             .real_time = real_time,
                             .cpu_time = cpu_time,
                             .count = count,
                             .rate = per_cycle,
                             .cycles = cycles,
                             .reference_cycles = reference_cycles};

    if (!reference_cycles || !cycles)
        return papi_error(PAPI_EINVAL);
    return run_rate_call(&call);
}

int PAPI_rate_stop(void)
{
    if (!papi_thread || !papi_thread->rate.set)
        return papi_fail(PAPI_ENOEVNT, "no rate is being counted");
    hwcount_close(papi_thread->rate.set);
    papi_thread->rate.set = NULL;
    return PAPI_OK;
}
