/* artifacts.h: uploaded jars, each a file in the data directory. */
#ifndef ADMIN_ROUTES_ARTIFACTS_H
#define ADMIN_ROUTES_ARTIFACTS_H

#include "admin/routes/call.h"

CallStep route_list_artifacts, route_put_artifact, route_delete_artifact;

#endif
