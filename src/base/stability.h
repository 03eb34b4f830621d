/* How much of what varies from run to run is held fixed for a command. */
#pragma once

enum stability {
    STABILITY_OFF,
    STABILITY_SAFE, /* Only what no program relies on. Random bytes for keys stay real. */
    STABILITY_FULL, /* All random bytes too, and nearly the whole environment. */
    STABILITIES
};
