/* tenant.h: an isolate in this cell, and what the server has been told of it. For the courier's
 * thread only, except where noted. */
#ifndef CELL_TENANT_H
#define CELL_TENANT_H

#include "cell/line.h"
#include "vm/atoll.h"

#include <sys/queue.h>

typedef struct Tenant {
    uint32_t number;
    AtollIsolate *isolate; /* Any thread may use it, while it is given a hold. */
    int holds;             /* One until it has ended, and one for each errand. */
    bool has_ended;
    bool has_records; /* There may be some to drain, of which the VM will not notify. */
    bool is_terminated;
    int saves;              /* How many errands are saving its snapshot. */
    time_t end_withheld_at; /* Or 0. */

    struct OutputRing *ring;
    int input_fd; /* Or the line to its caller. */
    AtollStatus told;
    uint64_t *known_templates; /* The server needs no records of these. */
    size_t known_template_count;
    AtollProfileId *profiles; /* Once for each time that one has been begun and not ended. */
    uint32_t profile_count;
    uint32_t profile_capacity;

    /* The courier's, under the lock of its mail. */
    TAILQ_ENTRY(Tenant) link;
    bool is_notified;
} Tenant;

/* Carries out an ORDER_START, with the tenant as the VM's context. If that fails, tells the server
 * and returns NULL. */
Tenant *tenant_start(Order *order);

/* Sends the status and listeners. After an end, also sends all else that is left, and sets
 * has_ended; the caller then gives up the first hold. A quiet report leaves out a status that has
 * not changed. While a snapshot waits or is being saved, an end is not told, for some seconds. */
void tenant_report(Tenant *tenant, bool is_quiet);

void tenant_send_records(Tenant *tenant);
void tenant_send_open_records(const Tenant *tenant);

/* Stops it because the cell has been told to end. */
void tenant_terminate(Tenant *tenant, int64_t grace_ns);

/* Call once a profile has been begun. If this fails, the profile has been ended. */
bool tenant_keep_profile(Tenant *tenant, AtollProfileId id);
void tenant_end_profile(Tenant *tenant, AtollProfileId id);

/* After the last hold and atoll_isolate_release. */
void tenant_free(Tenant *tenant);

#endif
