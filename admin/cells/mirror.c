#include "admin/cells/mirror.h"

#include "admin/cells/spares.h"
#include "admin/cells/tether.h"
#include "admin/support/clock.h"
#include "base/vector.h"

#include <string.h>
#include <sys/param.h>

enum {
    MOST_CLOSED_LISTENERS = 64,
    /* The event loop drains several times a second, so only a cell that has gone wrong gets here.
     */
    MOST_WAITING_BYTES = MESSAGE_MOST_BYTES,
};

static void notify(const Remote *remote)
{
    remote->cell->cells->notify(remote->context);
}

/* ---- Ends ---- */

static void conclude(Remote *remote)
{
    CellHandle *cell = remote->cell;
    remote->has_ended = true;
    for (uint32_t i = 0; i < remote->listener_count; i++) {
        remote->have_listeners_changed |= remote->listeners[i].is_open;
        remote->listeners[i].is_open = false;
    }
    cell->remotes[remote->number] = NULL;
    bool is_vacant = --cell->living == 0 && !cell->is_buried;
    if (is_vacant && cell->is_spare && !cell->is_leaving)
        spares_take_back(cell);
    else if (is_vacant && cell->is_annex && !cell->is_leaving)
        cell->vacated_ns = clock_now_ns();
    else if (is_vacant)
        tether_dismiss(cell);
    notify(remote);
}

void mirror_end(Remote *remote, const AtollStatus *outcome, const char *epitaph)
{
    AtollStatus *status = &remote->status;
    status->state = outcome->state;
    status->has_exit_code = outcome->has_exit_code;
    status->exit_code = outcome->exit_code;
    memcpy(status->reason, outcome->reason, sizeof status->reason);
    status->threads = status->daemon_threads = status->deadlocked_threads = 0;
    status->heap_used_bytes = status->heap_committed_bytes = status->resident_bytes = 0;
    status->is_hibernated = false;
    remote->epitaph = epitaph ? strdup(epitaph) : NULL;
    conclude(remote);
}

static void answer(Reckoning *reckoning, const char *body, size_t size)
{
    out_bytes_add(&reckoning->reply, body, size);
    reckoning->is_answered = true;
    LIST_REMOVE(reckoning, link);
}

void mirror_fail_errands(CellHandle *cell)
{
    while (!LIST_EMPTY(&cell->reckonings))
        answer(LIST_FIRST(&cell->reckonings), "", 0);
    pthread_cond_broadcast(&cell->cells->heard);
}

/* ---- News of an isolate ---- */

static bool hear_status(Remote *remote, Wire *wire)
{
    CellHandle *cell = remote->cell;
    AtollStatus status;
    form_status(wire, &status);
    if (wire_has_failed(wire) || (unsigned)status.state > ATOLL_STOPPED)
        return false;
    bool has_ended = status.state != ATOLL_STARTING && status.state != ATOLL_RUNNING;
    cell->has_spoken = true;
    bool takes_cell = cell->is_sole && !(cell->is_spare && status.has_freed_process);
    if (has_ended && takes_cell) {
        cell->final_status = status;
        cell->has_final_status = cell->is_leaving = true;
        status.state = remote->status.state;
    }
    remote->status = status;
    if (has_ended && !takes_cell)
        conclude(remote);
    else if (!has_ended)
        notify(remote);
    return true;
}

static int by_opening(const void *a, const void *b)
{
    int64_t first = ((const AtollListener *)a)->opened_at_ns;
    int64_t second = ((const AtollListener *)b)->opened_at_ns;
    return (first > second) - (first < second);
}

/* The message has all that are open, but a closed one comes only once. */
static bool hear_listeners(Remote *remote, Wire *wire)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < remote->listener_count; i++) {
        if (!remote->listeners[i].is_open && kept < MOST_CLOSED_LISTENERS)
            remote->listeners[kept++] = remote->listeners[i];
    }
    while (wire_has_more(wire) &&
           VECTOR_RESERVE(remote->listeners, remote->listener_capacity, kept + 1))
        form_listener(wire, &remote->listeners[kept++]);
    if (kept)
        qsort(remote->listeners, kept, sizeof *remote->listeners, by_opening);
    remote->listener_count = kept;
    remote->have_listeners_changed = true;
    notify(remote);
    return !wire_has_failed(wire);
}

static bool keep(OutBytes *waiting, const Wire *wire)
{
    if (waiting->size + wire->left > MOST_WAITING_BYTES)
        return false;
    out_bytes_add(waiting, wire->next, wire->left);
    return true;
}

static bool hear_of_isolate(Remote *remote, MessageKind kind, Wire *wire)
{
    switch (kind) {
    case NEWS_STATUS:
        return hear_status(remote, wire);
    case NEWS_LISTENERS:
        return hear_listeners(remote, wire);
    case NEWS_RECORDS:
        out_bytes_free(&remote->open_records);
        notify(remote);
        return keep(&remote->records, wire);
    case NEWS_STACKS:
        notify(remote);
        return keep(&remote->stacks, wire);
    case NEWS_OPEN_RECORDS:
        out_bytes_free(&remote->open_records);
        return keep(&remote->open_records, wire);
    case NEWS_TEMPLATE:
        return keep(&remote->template_records, wire);
    case NEWS_LAST_OUTPUT:
        return keep(&remote->last_output, wire);
    case NEWS_LAST_PROFILE:
        return keep(&remote->last_profiles, wire);
    default:
        return false;
    }
}

/* ---- Answers ---- */

static bool hear_figures(CellHandle *cell, Wire *wire)
{
    form_figures(wire, &cell->figures);
    return !wire_has_failed(wire);
}

static bool hear_pong(CellHandle *cell, uint32_t number, Wire *wire)
{
    uint64_t unasked_bytes;
    WIRE(wire, unasked_bytes);
    if (unasked_bytes && cell->is_sole && cell->living) {
        const AtollStatus *status = &cell->remotes[0]->status;
        uint64_t limited_bytes = status->native_bytes + status->metaspace_bytes;
        cell->foreign_bytes =
            (int64_t)(MAX(unasked_bytes, limited_bytes) - limited_bytes) & INT64_MAX;
    }
    if (unasked_bytes && !cell->living)
        cell->spare.idle_bytes = unasked_bytes;
    cell->answered = number;
    cell->silent_since_ns = clock_now_ns();
    cell->silent_ticks = cell->stopped_ticks = 0;
    return true;
}

static bool hear_reply(CellHandle *cell, uint32_t number, const Wire *wire)
{
    Reckoning *reckoning = LIST_FIRST(&cell->reckonings);
    while (reckoning && reckoning->number != number)
        reckoning = LIST_NEXT(reckoning, link);
    if (reckoning)
        answer(reckoning, wire->next, wire->left);
    return true;
}

bool mirror_hear(CellHandle *cell, MessageHead head, const char *body)
{
    Wire wire = wire_reading(body, head.size);
    if (head.kind == NEWS_FIGURES)
        return hear_figures(cell, &wire);
    if (head.kind == NEWS_PONG)
        return hear_pong(cell, head.number, &wire);
    if (head.kind == NEWS_REPLY)
        return hear_reply(cell, head.number, &wire);
    Remote *remote = head.isolate < cell->remote_count ? cell->remotes[head.isolate] : NULL;
    return remote && hear_of_isolate(remote, head.kind, &wire);
}
