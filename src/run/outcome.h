/* How an attempt to measure something ended. */
#pragma once

enum outcome {
    OUTCOME_COUNTED,
    OUTCOME_ERROR,      /* hwcount itself failed. The error says why. */
    OUTCOME_REFUSED,    /* Nothing was run. The values say why. */
    OUTCOME_NOT_FOUND,  /* The command does not exist. The error says so. */
    OUTCOME_CANNOT_RUN, /* The command could not be executed. The error says why. */
    OUTCOME_FAILED,     /* A run of a series failed, or a signal stopped it. */
};

/* `rc` is 0 or a negative errno. */
static inline enum outcome outcome_of(int rc)
{
    return rc < 0 ? OUTCOME_ERROR : OUTCOME_COUNTED;
}
