/* shipper.h: writes every run's output as JSON lines to where log_output says.
 *
 * A thread of its own does that, from a tap (tap.h), so a destination that is slow or full holds up
 * nothing else. Secrets are hidden as for a viewer. Each function accepts NULL for a shipper. */
#ifndef ADMIN_LOGS_SHIPPER_H
#define ADMIN_LOGS_SHIPPER_H

#include "admin/logs/tap.h"

typedef struct Shipper Shipper;

/* Sets *shipper, to NULL if the setting is empty. Waits for the disk, so call it before the loop
 * runs. */
bool shipper_start(Shipper **shipper, Supervisor *supervisor, const char *setting,
                   AtollError *error);

/* Lets go of a file that has been rotated. That also happens before each write. */
void shipper_renew(Shipper *shipper);

/* Any thread may call. */
TapStatus shipper_status(Shipper *shipper);

/* For a server that is about to exit. Waits for what is queued, while the destination takes it. */
void shipper_stop(Shipper *shipper);

#endif
