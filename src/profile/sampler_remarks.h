/* Says what the samples did not see: what was lost, and where the rest of the run's time went. */
#pragma once

#include "profile/sampler.h"

/* The profile must have its run's times, and its counts of samples. */
void remark_on_sampling(struct arena *arena, struct profile *profile,
                        const struct sampler *sampler);
