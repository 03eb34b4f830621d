#include "event/db.h"

#include <stdlib.h>

#include "base/text.h"

static int by_name(const void *name, const void *row)
{
    return name_compare(name, db_pool + ((const struct db_name *)row)->name);
}

const struct db_event *db_find(const char *name)
{
    const struct db_name *row = bsearch(name, db_names, db_all_names.count, sizeof(*row), by_name);

    return row ? &db_events[row->event] : NULL;
}

const struct db_event *db_find_encoding(uint32_t type, uint64_t config)
{
    DB_FOR (event, db_events, db_all_events) {
        const struct db_layout *layout = db_layout_of(event);

        if (layout && layout->cpu == DB_NONE && layout->type == type && event->config == config)
            return event;
    }
    return NULL;
}
