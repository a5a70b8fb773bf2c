/* stats.h: statistics across runs. Each run gives one sample for each class, package or source in
 * it. */
#ifndef ADMIN_ROUTES_STATS_H
#define ADMIN_ROUTES_STATS_H

#include "admin/routes/call.h"

CallStep route_class_stats;

/* Reads the query parameter `field`, which names the duration to use. Fails as the functions of
 * query.h do. */
bool query_time_field(ApiCall *call, const char **field);

#endif
