/* discovery.h: where the ready programs are, for Prometheus and for Traefik. */
#ifndef ADMIN_ROUTES_DISCOVERY_H
#define ADMIN_ROUTES_DISCOVERY_H

#include "admin/routes/call.h"

CallStep route_prometheus_targets;
CallStep route_traefik_targets;

#endif
