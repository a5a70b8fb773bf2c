/* traefik.h: targets as a configuration for Traefik's HTTP provider. */
#ifndef ADMIN_DISCOVERY_TRAEFIK_H
#define ADMIN_DISCOVERY_TRAEFIK_H

#include "admin/discovery/target.h"

bool traefik_check_labels(json_t *labels, AtollError *error);

/* A target that cannot be routed is left out whole, and named under `problems`, which Traefik
 * ignores. Of two that conflict, the earlier stays. NULL if out of memory. */
json_t *traefik_configuration(const DiscoveryTarget *targets, size_t count,
                              const DiscoveryQuery *query);

#endif
