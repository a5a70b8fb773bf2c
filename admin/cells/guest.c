#include "admin/cells/guest.h"

#include "admin/cells/errands.h"
#include "admin/cells/health.h"
#include "admin/cells/remote.h"
#include "admin/support/error.h"

#include <stdlib.h>
#include <unistd.h>

struct Guest {
    Cells *cells;
    const AtollJdk *jdk;
    AtollIsolate *local; /* One of these two is NULL. */
    Remote *remote;
};

static Remote *start_remote(Cells *cells, Lodging lodging, const AtollSpec *spec, void *context,
                            AtollError *error)
{
    CellHandle *cell = cells_enter(cells, lodging, spec->allow_jni ? spec : NULL, error);
    if (!cell)
        return NULL;
    Remote *remote = remote_start(cell, spec, context, error);
    pthread_mutex_unlock(&cells->lock);
    return remote;
}

Guest *guest_start(Cells *cells, Lodging lodging, const AtollSpec *spec, void *context,
                   AtollError *error)
{
    Guest *guest = calloc(1, sizeof *guest);
    if (!guest) {
        error_set(error, "out of memory");
        return NULL;
    }
    guest->cells = cells;
    guest->jdk = lodging.jdk;
    if (lodging.cell)
        guest->remote = start_remote(cells, lodging, spec, context, error);
    else
        guest->local = atoll_isolate_start(spec, context, error);
    if (guest->local || guest->remote)
        return guest;
    free(guest);
    return NULL;
}

void guest_release(Guest *guest)
{
    if (guest->local)
        atoll_isolate_release(guest->local);
    else
        remote_release(guest->remote);
    free(guest);
}

pid_t guest_pid(const Guest *guest)
{
    return guest->local ? getpid() : guest->remote->cell->process.pid;
}

const char *guest_cell(const Guest *guest)
{
    return guest->local ? NULL : guest->remote->cell->name;
}

const AtollJdk *guest_jdk(const Guest *guest)
{
    return guest->jdk;
}

const char *guest_reason(const Guest *guest, const AtollStatus *status)
{
    return guest->remote && guest->remote->epitaph ? guest->remote->epitaph : status->reason;
}

void guest_sync(Guest *guest)
{
    const Remote *remote = guest->remote;
    pthread_mutex_lock(&guest->cells->lock);
    if (remote && !remote->has_ended)
        health_sync(guest->cells, remote->cell, remote->number);
    pthread_mutex_unlock(&guest->cells->lock);
}

void guest_template_classes(Guest *guest, uint64_t template_id, AtollRecordVisitor *visit,
                            void *context)
{
    Cells *cells = guest->cells;
    if (guest->local)
        atoll_isolate_template_classes(guest->local, visit, context);
    else
        remote_template_classes(guest->remote, visit, context);
    pthread_mutex_lock(&cells->lock);
    cells->known_templates[cells->templates_noted++ % KNOWN_TEMPLATES] = template_id;
    pthread_mutex_unlock(&cells->lock);
}

void guest_stop(Guest *guest, int64_t grace_ns)
{
    if (guest->local)
        atoll_isolate_stop(guest->local, grace_ns);
    else
        remote_stop(guest->remote, grace_ns);
}

void guest_signal(Guest *guest, int number)
{
    if (guest->local)
        atoll_isolate_signal(guest->local, number);
    else
        remote_signal(guest->remote, number);
}

void guest_pause(Guest *guest, bool is_paused)
{
    if (guest->remote)
        remote_pause(guest->remote, is_paused);
}

void guest_give_way(Guest *guest, bool gives_way)
{
    if (guest->local)
        atoll_isolate_give_way(guest->local, gives_way);
    else
        remote_give_way(guest->remote, gives_way);
}

void guest_direct_ports(Guest *guest, PortOrder order)
{
    if (guest->local)
        atoll_isolate_direct_ports(guest->local, order);
    else
        remote_direct_ports(guest->remote, order);
}

void guest_capture(Guest *guest)
{
    if (guest->local)
        atoll_isolate_capture(guest->local);
    else
        remote_capture(guest->remote);
}

void guest_status(Guest *guest, AtollStatus *status)
{
    if (guest->local)
        atoll_isolate_status(guest->local, status);
    else
        remote_status(guest->remote, status);
}

void guest_drain_output(Guest *guest, AtollOutputVisitor *visit, void *context)
{
    if (guest->local)
        atoll_isolate_drain_output(guest->local, visit, context);
    else
        remote_drain_output(guest->remote, visit, context);
}

bool guest_drain_listeners(Guest *guest, AtollListenerVisitor *visit, void *context)
{
    return guest->local ? atoll_isolate_drain_listeners(guest->local, visit, context)
                        : remote_drain_listeners(guest->remote, visit, context);
}

bool guest_drain_records(Guest *guest, AtollRecordVisitor *visit, AtollStacksVisitor *visit_stacks,
                         void *context)
{
    return guest->local ? atoll_isolate_drain_records(guest->local, visit, visit_stacks, context)
                        : remote_drain_records(guest->remote, visit, visit_stacks, context);
}

void guest_open_records(Guest *guest, AtollRecordVisitor *visit, void *context)
{
    if (guest->local)
        atoll_isolate_open_records(guest->local, visit, context);
    else
        remote_open_records(guest->remote, visit, context);
}

void guest_name_stacks(Guest *guest)
{
    if (guest->local)
        atoll_isolate_name_stacks(guest->local);
    else
        errand_name_stacks(guest->remote);
}

AtollProfileId guest_profile_begin(Guest *guest)
{
    return guest->local ? atoll_profile_begin(guest->local) : errand_begin_profile(guest->remote);
}

char *guest_profile_read(Guest *guest, AtollProfileId id, int64_t patience_ns, size_t *size)
{
    return guest->local ? atoll_profile_read(guest->local, id, patience_ns, size)
                        : errand_read_profile(guest->remote, id, patience_ns, size);
}

void guest_profile_end(Guest *guest, AtollProfileId id)
{
    if (guest->local)
        atoll_profile_end(guest->local, id);
    else
        remote_end_profile(guest->remote, id);
}

int guest_save_snapshot(Guest *guest, int fd, uint64_t max_bytes)
{
    return guest->local ? atoll_isolate_save_snapshot(guest->local, fd, max_bytes)
                        : errand_save_snapshot(guest->remote, fd, max_bytes);
}

AtollHibernation guest_hibernate(Guest *guest, int64_t patience_ns, AtollError *error)
{
    return guest->local ? atoll_isolate_hibernate(guest->local, patience_ns, error)
                        : errand_hibernate(guest->remote, patience_ns, error);
}

bool guest_collect(Guest *guest, int64_t patience_ns, AtollCollection *result)
{
    return guest->local ? atoll_isolate_collect(guest->local, patience_ns, result)
                        : errand_collect(guest->remote, patience_ns, result);
}

bool guest_threads(Guest *guest, int64_t patience_ns, AtollThreadVisitor *visit, void *context)
{
    return guest->local ? atoll_isolate_threads(guest->local, patience_ns, visit, context)
                        : errand_threads(guest->remote, patience_ns, visit, context);
}

bool guest_print_threads(Guest *guest, int64_t patience_ns, FILE *out)
{
    return guest->local ? atoll_isolate_print_threads(guest->local, patience_ns, out)
                        : errand_print_threads(guest->remote, patience_ns, out);
}

bool guest_loaders(Guest *guest, int64_t patience_ns, AtollLoaderVisitor *visit, void *context)
{
    return guest->local ? atoll_isolate_loaders(guest->local, patience_ns, visit, context)
                        : errand_loaders(guest->remote, patience_ns, visit, context);
}

bool guest_heap(Guest *guest, int64_t patience_ns, bool finds_retainers,
                const _Atomic bool *is_abandoned, AtollHeapVisitor *visit, void *context)
{
    return guest->local ? atoll_isolate_heap(guest->local, patience_ns, finds_retainers,
                                             is_abandoned, visit, context)
                        : errand_heap(guest->remote, patience_ns, finds_retainers, is_abandoned,
                                      visit, context);
}

bool guest_dump_heap(Guest *guest, int64_t patience_ns, int fd, uint64_t max_bytes,
                     const _Atomic bool *is_abandoned, int *error)
{
    return guest->local
               ? atoll_isolate_dump_heap(guest->local, patience_ns, fd, max_bytes, is_abandoned,
                                         error)
               : errand_dump_heap(guest->remote, patience_ns, fd, max_bytes, is_abandoned, error);
}
