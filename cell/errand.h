/* errand.h: a request of the server that has to wait for an isolate, and so gets a thread. */
#ifndef CELL_ERRAND_H
#define CELL_ERRAND_H

#include "cell/forms.h"
#include "cell/tenant.h"

typedef struct Errand {
    MessageHead head;
    CellErrand request;
    int fd; /* Or -1. */
    Tenant *tenant;
    _Atomic bool is_abandoned;

    bool has_succeeded;
    Wire reply;
    AtollProfileId begun_profile;

    /* The courier's. */
    LIST_ENTRY(Errand) link;
    _Atomic bool is_done;
} Errand;

/* Fills in the reply. Any thread may call. Waits. */
void errand_run(Errand *errand);

#endif
