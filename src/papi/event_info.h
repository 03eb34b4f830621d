/* Lists the events, and describes each. */
#pragma once

/* Each counts the events that PAPI_enum_event() gives as available. */
int event_count_presets(void);
int event_count_natives(void);
