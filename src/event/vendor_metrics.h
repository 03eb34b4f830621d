/* The vendors' metrics and their groups, as names that -e and -M take. */
#pragma once

#include "event/catalog_entry.h"
#include "event/resolver.h"

/* Takes NAME or KIND_OF_CORE/NAME/. Fails with -ENOTUNIQ if several kinds have such a metric. */
resolver resolve_vendor_metric;

/*
 * Appends a spec for each metric that the name of `set` stands for: the members of a group, the
 * nodes of topdown3 to topdown6, or one metric for each kind of core that has it.
 */
int vendor_expand_set(struct machine *machine, const struct spec *set, struct spec_list *members,
                      struct error *error);

/* Appends the metrics, and their groups unless `groups` is NULL. */
int vendor_metrics_catalog(struct machine *machine, catalog *entries, catalog_set_vec *groups,
                           struct error *error);
