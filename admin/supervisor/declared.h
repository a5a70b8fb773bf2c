/* declared.h: keeps the programs of the config file running. Event loop only. */
#ifndef ADMIN_SUPERVISOR_DECLARED_H
#define ADMIN_SUPERVISOR_DECLARED_H

#include "admin/supervisor/state.h"
#include "config/config.h"

/* Returns the config's normal specs by name, or NULL with the file, line and key of a mistake. */
json_t *declared_specs(const Config *config, const JdkMenu *menu, ConfigError *error);

/* Starts the new programs, replaces those whose spec or code has changed, and unloads those no
 * longer declared. */
void declared_apply(Supervisor *supervisor, json_t *specs);

#endif
