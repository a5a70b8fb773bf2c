/* prometheus.h: targets in the format of Prometheus's HTTP service discovery. */
#ifndef ADMIN_DISCOVERY_PROMETHEUS_H
#define ADMIN_DISCOVERY_PROMETHEUS_H

#include "admin/discovery/target.h"

/* Checks the labels that start with prometheus.io/. */
bool prometheus_check_labels(json_t *labels, AtollError *error);

/* A group for each target. One that cannot be reached has no address, and a label that says why.
 * NULL if out of memory. */
json_t *prometheus_groups(const DiscoveryTarget *targets, size_t count,
                          const DiscoveryQuery *query);

#endif
