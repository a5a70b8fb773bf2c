/* quarantine.h: keeps a program that has crashed the server out of the server's process.
 *
 * A program is known by what it runs: its code, arguments and directory, under any name. The dying
 * server leaves a mark (mark.h) with that fingerprint, which stays until the operator removes it.
 * Any thread may call. */
#ifndef ADMIN_SUPERVISOR_QUARANTINE_H
#define ADMIN_SUPERVISOR_QUARANTINE_H

#include "admin/support/data_dir.h"

#include <jansson.h>

/* Of a normal spec; 0 if out of memory. */
uint64_t quarantine_fingerprint(const json_t *spec);

/* Allocates nothing and takes no lock, for AtollOptions.blame. Waits for the disk. */
void quarantine_impose(const DataDir *dir, uint64_t fingerprint);

/* Waits for the disk. */
bool quarantine_holds(const DataDir *dir, uint64_t fingerprint);

#endif
