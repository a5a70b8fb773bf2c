#include "admin/cells/remote.h"

#include "admin/cells/burial.h"
#include "admin/cells/health.h"
#include "admin/cells/tether.h"
#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "base/output_ring.h"
#include "base/shared_memory.h"
#include "base/vector.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* After the grace period. The VM itself gives up on a stuck thread sooner. */
#define STOP_ALLOWANCE_NS (15 * NS_PER_SECOND)

static void lock(const Remote *remote)
{
    pthread_mutex_lock(&remote->cell->cells->lock);
}

static void unlock(const Remote *remote)
{
    pthread_mutex_unlock(&remote->cell->cells->lock);
}

/* The caller holds the lock. An order must not be lost, so a cell that cannot get one is ended. */
static void order(Remote *remote, MessageKind kind, int64_t argument)
{
    CellHandle *cell = remote->cell;
    Wire wire = {0};
    if (remote->has_ended)
        return;
    WIRE(&wire, argument);
    if (!link_send(&cell->link, (MessageHead){.kind = kind, .isolate = remote->number}, &wire,
                   NULL))
        health_condemn(cell, "was ended when the server ran out of memory");
}

/* ---- Starting and ending ---- */

static bool find_number(CellHandle *cell, uint32_t *number)
{
    for (*number = 0; *number < cell->remote_count; ++*number) {
        if (!cell->remotes[*number])
            return true;
    }
    if (!VECTOR_RESERVE(cell->remotes, cell->remote_capacity, *number + 1))
        return false;
    cell->remotes[cell->remote_count++] = NULL;
    return true;
}

static bool send_start(const Remote *remote, const AtollSpec *spec, int ring_fd)
{
    CellHandle *cell = remote->cell;
    const Cells *cells = cell->cells;
    CellStart start = {*spec, cells->known_templates, MIN(cells->templates_noted, KNOWN_TEMPLATES)};
    start.spec.files.has_own_temp |= cell->process.needs_own_temp;
    Wire wire = {0};
    form_start(&wire, &start);
    int input = spec->caller.pid ? spec->caller.line : spec->stdin_fd;
    int fds[MESSAGE_MOST_FDS] = {ring_fd, input ? input : -1, -1};
    if (spec->snapshot.fd)
        fds[input ? 2 : 1] = spec->snapshot.fd;
    return link_send(&cell->link, (MessageHead){.kind = ORDER_START, .isolate = remote->number},
                     &wire, fds);
}

Remote *remote_start(CellHandle *cell, const AtollSpec *spec, void *context, AtollError *error)
{
    int ring_fd = -1;
    OutputRing *ring = shared_memory_new("output", sizeof *ring, &ring_fd);
    Remote *remote = ring ? malloc(sizeof *remote) : NULL;
    if (remote)
        *remote = (Remote){.cell = cell,
                           .context = context,
                           .ring = ring,
                           .status = {.started_at_ns = clock_now_ns(), .main_at_ns = ATOLL_NEVER}};
    if (remote && find_number(cell, &remote->number) && send_start(remote, spec, ring_fd)) {
        cell->remotes[remote->number] = remote;
        cell->living++;
        cell->references++;
    } else {
        error_set(error, "cannot hand it to its cell: %s", strerror(errno));
        cell->is_leaving |= !cell->living;
        if (ring)
            munmap(ring, sizeof *ring);
        free(remote);
        remote = NULL;
    }
    if (ring)
        close(ring_fd);
    return remote;
}

void remote_stop(Remote *remote, int64_t grace_ns)
{
    int64_t now = clock_now_ns();
    int64_t due_ns = now + MIN(grace_ns, INT64_MAX - STOP_ALLOWANCE_NS - now) + STOP_ALLOWANCE_NS;
    lock(remote);
    remote->end_due_ns = remote->end_due_ns ? MIN(remote->end_due_ns, due_ns) : due_ns;
    order(remote, ORDER_STOP, grace_ns);
    unlock(remote);
    remote_pause(remote, false);
}

void remote_pause(Remote *remote, bool is_paused)
{
    lock(remote);
    if (remote->cell->is_sole && !remote->has_ended)
        tether_pause(remote->cell, is_paused);
    unlock(remote);
}

void remote_release(Remote *remote)
{
    Cells *cells = remote->cell->cells;
    pthread_mutex_lock(&cells->lock);
    burial_release(remote->cell);
    pthread_mutex_unlock(&cells->lock);
    OutBytes *buffers[] = {&remote->records,          &remote->stacks,      &remote->open_records,
                           &remote->template_records, &remote->last_output, &remote->last_profiles};
    for (size_t i = 0; i < sizeof buffers / sizeof(OutBytes *); i++)
        out_bytes_free(buffers[i]);
    munmap(remote->ring, sizeof *remote->ring);
    free(remote->listeners);
    free(remote->epitaph);
    free(remote);
}

void remote_status(Remote *remote, AtollStatus *status)
{
    lock(remote);
    *status = remote->status;
    unlock(remote);
}

static void lock_and_order(Remote *remote, MessageKind kind, int64_t argument)
{
    lock(remote);
    order(remote, kind, argument);
    unlock(remote);
}

void remote_end_profile(Remote *remote, AtollProfileId id)
{
    lock_and_order(remote, ORDER_END_PROFILE, id);
}

void remote_give_way(Remote *remote, bool gives_way)
{
    lock_and_order(remote, ORDER_GIVE_WAY, gives_way);
}

void remote_direct_ports(Remote *remote, PortOrder what)
{
    lock_and_order(remote, ORDER_PORTS, what);
}

void remote_capture(Remote *remote)
{
    lock_and_order(remote, ORDER_CAPTURE, 0);
}

void remote_signal(Remote *remote, int number)
{
    lock_and_order(remote, ORDER_SIGNAL, number);
}

/* ---- Draining ---- */

/* So that it can be visited outside the lock. */
static OutBytes take(Remote *remote, OutBytes *waiting)
{
    lock(remote);
    OutBytes taken = *waiting;
    *waiting = (OutBytes){0};
    unlock(remote);
    return taken;
}

typedef struct {
    AtollOutputVisitor *visit;
    void *context;
} OutputTaker;

static void take_piece(void *argument, bool is_error, const char *data, size_t size)
{
    const OutputTaker *taker = argument;
    taker->visit(taker->context, is_error ? ATOLL_STDERR : ATOLL_STDOUT, data, size);
}

void remote_drain_output(Remote *remote, AtollOutputVisitor *visit, void *context)
{
    OutputTaker taker = {visit, context};
    lock(remote);
    bool has_ended = remote->has_ended;
    unlock(remote);
    if (output_ring_take(remote->ring, take_piece, &taker)) {
        lock(remote);
        order(remote, ORDER_RESUME, 0);
        unlock(remote);
    }
    if (!has_ended)
        return;
    OutBytes last = take(remote, &remote->last_output);
    for (Wire wire = wire_reading(last.data, last.size); wire_has_more(&wire);) {
        CellPiece piece = {0};
        form_piece(&wire, &piece);
        if (piece.size)
            take_piece(&taker, piece.tag == ATOLL_STDERR, piece.data, piece.size);
    }
    out_bytes_free(&last);
}

bool remote_drain_listeners(Remote *remote, AtollListenerVisitor *visit, void *context)
{
    lock(remote);
    bool have_changed = remote->have_listeners_changed;
    uint32_t kept = 0;
    for (uint32_t i = 0; have_changed && i < remote->listener_count; i++) {
        visit(context, &remote->listeners[i]);
        if (remote->listeners[i].is_open)
            remote->listeners[kept++] = remote->listeners[i];
    }
    remote->listener_count = have_changed ? kept : remote->listener_count;
    remote->have_listeners_changed = false;
    unlock(remote);
    return have_changed;
}

static bool visit_records(OutBytes records, AtollRecordVisitor *visit, void *context)
{
    bool has_any = records.size > 0;
    for (Wire wire = wire_reading(records.data, records.size); wire_has_more(&wire);) {
        AtollClassRecord record;
        form_record(&wire, &record);
        if (!wire_has_failed(&wire) && record.id > 0) /* The store could not write any other. */
            visit(context, &record);
    }
    out_bytes_free(&records);
    return has_any;
}

bool remote_drain_records(Remote *remote, AtollRecordVisitor *visit,
                          AtollStacksVisitor *visit_stacks, void *context)
{
    bool has_any = visit_records(take(remote, &remote->records), visit, context);
    OutBytes stacks = take(remote, &remote->stacks);
    if (stacks.size)
        visit_stacks(context, remote->stacks_position, stacks.data, stacks.size);
    remote->stacks_position += stacks.size;
    out_bytes_free(&stacks);
    return has_any;
}

void remote_open_records(Remote *remote, AtollRecordVisitor *visit, void *context)
{
    visit_records(take(remote, &remote->open_records), visit, context);
}

void remote_template_classes(Remote *remote, AtollRecordVisitor *visit, void *context)
{
    visit_records(take(remote, &remote->template_records), visit, context);
}
