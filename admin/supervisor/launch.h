/* launch.h: from a normal spec (spec.h) to the VM's. Any thread may call. */
#ifndef ADMIN_SUPERVISOR_LAUNCH_H
#define ADMIN_SUPERVISOR_LAUNCH_H

#include "admin/support/data_dir.h"

#include <jansson.h>

/* Asks the VM whether it accepts the options and limits. Does not touch the disk. */
bool launch_check_options(json_t *spec, AtollError *error);

/* Whether launch_check_files has anything to look at. */
bool launch_names_files(const json_t *spec);

/* Checks that the working directory, jars and source file can be read. Waits for the disk. */
bool launch_check_files(const json_t *spec, const DataDir *dir, AtollError *error);

/* The default working directory of an isolate. */
Path launch_work_dir(const DataDir *dir, int64_t id);

/* Where a path in that isolate's spec leads: to an artifact, or from its working directory. */
Path launch_locate(const json_t *spec, const DataDir *dir, int64_t id, const char *path);

/* Makes that directory if the spec has no other, replaces artifact:NAME in spec by its path, and
 * starts the isolate. Waits for the disk. */
AtollIsolate *launch_start(json_t *spec, const DataDir *dir, int64_t id, void *context,
                           AtollError *error);

#endif
