/* metrics.h: Prometheus's text format. The jvm_ names are those of its Java client, so that
 * existing dashboards work with one more label, isolate. */
#ifndef ADMIN_ROUTES_METRICS_H
#define ADMIN_ROUTES_METRICS_H

#include "admin/routes/call.h"

CallStep route_metrics;

#endif
