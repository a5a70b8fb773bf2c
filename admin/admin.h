/* admin.h: the server around the VM: its data directory, store, supervisor and HTTP API.
 *
 * All of it is driven by the caller's event loop, and must be called from that loop's thread. */
#ifndef ADMIN_ADMIN_H
#define ADMIN_ADMIN_H

#include "admin/support/task.h"
#include "config/config.h"
#include "vm/atoll.h"

typedef struct Admin Admin;

/* Starts the VM and everything else, and the programs that should run. Waits for the disk, so
 * call it before the loop runs. NULL on failure, after which the process should exit. */
Admin *admin_open(struct event_base *base, const Config *config, ConfigError *error);

/* http://HOST:PORT or unix:PATH. */
const char *admin_url(const Admin *admin);

/* For the caller's own slow work. */
Workers *admin_workers(const Admin *admin);

/* Applies changed tunables and programs. If a program's section has a mistake, nothing changes. */
bool admin_reconfigure(Admin *admin, const Config *config, ConfigError *error);

/* Starts writing a thread dump of every isolate to the log. */
void admin_dump_threads(Admin *admin);

/* Unloads every isolate, and then ends the loop. A second call kills the isolates that are left. */
void admin_shut_down(Admin *admin);

/* After the loop has ended, writes the rest of the history. False if an isolate would not end. */
bool admin_close(Admin *admin);

#endif
