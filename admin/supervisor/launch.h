/* launch.h: from a normal spec (spec.h) to the VM's. Any thread may call. */
#ifndef ADMIN_SUPERVISOR_LAUNCH_H
#define ADMIN_SUPERVISOR_LAUNCH_H

#include "admin/supervisor/state.h"

#include <jansson.h>

/* Writes the VM's default limits into a spec that the VM accepts. A limit that one of java's
 * options sets, such as -Xmx, stays null, because a limit would override the option. */
bool launch_add_default_limits(json_t *spec, AtollError *error);

/* Asks the VM whether it accepts the options and limits: for the release that the spec names, or
 * else for any on the menu. Does not touch the disk. */
bool launch_check_options(json_t *spec, const JdkMenu *menu, AtollError *error);

/* See atoll_spec_code_paths. */
bool launch_find_code_paths(json_t *spec, AtollCodePaths *paths);

/* Whether launch_check_files has anything to look at. */
bool launch_names_files(const json_t *spec);

/* Checks that the working directory, jars, source file and allowed paths can be read. A deleted
 * artifact passes if the program with that id still has a link to it; program_id is 0 for a new
 * program. Waits for the disk. */
bool launch_check_files(const json_t *spec, const DataDir *dir, int64_t program_id,
                        AtollError *error);

/* Checks that a new run of the spec would get a JDK. Waits for the disk. */
bool launch_check_jdk(const json_t *spec, const Supervisor *supervisor, AtollError *error);

/* The entries of the spec's classpath or else, as in java, of the CLASSPATH in its env, or else
 * the working directory. Release the array. NULL if out of memory. */
json_t *launch_classpath(const json_t *spec);

/* Where a path in the run's spec leads, from the run's working directory. */
Path launch_locate(const json_t *spec, const DataDir *dir, const RunRow *row, const char *path);

/* The jar of an item of vm_options, if that is -javaagent. */
bool launch_find_agent(const json_t *option, Path *jar);

/* Replaces each artifact:NAME in spec by the program's own link. Adds that link and the upload to
 * lent, which may be NULL. False if out of memory. */
bool launch_link_artifacts(json_t *spec, const DataDir *dir, int64_t program_id, json_t *lent);

typedef struct {
    uint64_t fingerprint; /* Of the spec as it is stored; see quarantine.h. */
    json_t *lent;
    json_t *copies; /* From code_copies; or NULL. */
    AtollSnapshotPlan snapshot;
} LaunchExtras;

/* Starts the isolate on the JDK that suits it, in a cell if it needs one. Call after
 * folders_prepare and launch_link_artifacts. Waits for the disk. */
Guest *launch_start(Run *run, json_t *spec, const LaunchExtras *extras, AtollError *error);

#endif
