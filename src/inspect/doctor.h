/* What `doctor` finds. Every finding comes from a probe, and none changes anything. */
#pragma once

#include "inspect/self_test.h"

enum health { HEALTH_INFO, HEALTH_OK, HEALTH_LIMITED, HEALTH_MISSING };

struct finding {
    const char *name, *value;
    enum health health;
    struct reason reason; /* What is wrong, if anything. */
};

struct pmu_finding {
    const struct pmu *pmu;
    long counters; /* How many events ran at once; -1 if there is no limit, or no event to try. */
};

struct doctor_findings {
    VEC(struct finding) findings;
    VEC(struct pmu_finding) pmus;
    self_test_vec self_test; /* It is empty unless that was asked for. */
};

void doctor_run(struct machine *machine, bool runs_self_test, struct doctor_findings *findings);
