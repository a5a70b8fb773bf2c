/* outcome.h: waits for what comes of a load, and answers with it. */
#ifndef ADMIN_ROUTES_OUTCOME_H
#define ADMIN_ROUTES_OUTCOME_H

#include "admin/routes/call.h"

/* The route's state begins with this. */
typedef struct {
    int64_t wait_ns;  /* For the run's end; 0 not to wait for that. */
    int64_t ready_ns; /* For it to be ready; FOREVER to wait only for its trial, if it has one. */
    CallStep *answer; /* Runs last, unless the run has been rolled back. */

    /* Private to outcome.c. */
    bool was_on_trial;
    char failed_id[sizeof(((Run *)0)->id_text)];
    AtollError cause;
} LoadWait;

/* Reads the two times from the query. False if the call has been answered. */
bool outcome_read_query(ApiCall *call, LoadWait *wait);

/* For call->run, which has just been loaded or found. */
void outcome_await(ApiCall *call);

#endif
