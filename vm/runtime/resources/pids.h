/* pids.h: the process id that a program takes for its own.
 *
 * An isolate that owns the process has its id, and one that has a caller has the caller's. Any
 * other has a number above any that Linux gives out, so that a signal sent to it reaches nobody.
 * The numbers count on from a random place, which keeps them apart from those of other servers,
 * earlier ones too. Any thread may call these. */
#ifndef VM_RUNTIME_RESOURCES_PIDS_H
#define VM_RUNTIME_RESOURCES_PIDS_H

#include <sys/types.h>

#include "runtime/options.h"
#include "runtime/types.h"

typedef struct {
    pid_t number;
    pid_t host;            /* Of the process in which it runs. */
    uint32_t place;        /* In the commons; or 0. */
    int64_t since_boot_ns; /* When it started, by the clock of /proc. */
} Pid;

/* The id is alive between these two calls. */
void pid_open(Pid *pid, const Options *options);
void pid_close(Pid *pid);

/* For a restored isolate, whose program may remember the id that it had. Takes that one instead,
 * unless another isolate has it. */
void pid_inherit(Pid *pid, pid_t number);

/* Whether no real process can have this id. */
bool pid_is_virtual(int64_t number);

/* since_boot_ns of the live isolate that has this id, in the server or a cell, or -1 if there is
 * none. */
int64_t pid_started_at(int64_t number);

#endif
