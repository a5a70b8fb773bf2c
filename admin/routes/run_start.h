/* run_start.h: the profile of a run's start and its account, from the VM or the store. */
#ifndef ADMIN_ROUTES_RUN_START_H
#define ADMIN_ROUTES_RUN_START_H

#include "admin/profile/wording.h"
#include "admin/routes/call.h"

typedef struct {
    int64_t id;
    Run *pinned;       /* Set if the VM may have the profile. */
    int64_t waited_ns; /* For a run that has yet to be launched: since its request. Else 0. */

    /* From run_start_read. Times count from the request, and the profile ends with the start. */
    bool
        has_profile; /* Not with -Xrecords:off, before version 0.2.0, or after a crash or a loss. */
    StartEnd end;
    int64_t launch_ns;
    int64_t queued_ns;  /* The part of that in which it waited for the run that it replaces. */
    int64_t resumed_ns; /* As in StartPrelude. */
    int64_t requested_epoch_ns;
    Profile profile;

    /* From run_start_account. */
    StartAccount account;

    char *log;
    bool is_alive;
    uint32_t ready_thread;
    ClassSpans spans;
} RunStart;

/* For the event loop. run is NULL if it is only in the store. Close it there too. */
RunStart run_start_open(Supervisor *supervisor, Run *run, int64_t id);
void run_start_close(RunStart *start);

/* For a worker that has no read under way. On failure these answer the call. keeps_lines is as in
 * ProfileSource. The second needs a profile. */
bool run_start_read(ApiCall *call, RunStart *start, bool keeps_lines);
bool run_start_account(ApiCall *call, RunStart *start);

/* run_start_read, which also answers if there is no profile. */
bool run_start_require(ApiCall *call, RunStart *start, bool keeps_lines);

#endif
