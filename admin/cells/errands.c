#include "admin/cells/errands.h"

#include "admin/cells/health.h"
#include "admin/support/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LOOK_PERIOD_NS (50 * NS_PER_MS)
#define LONGEST_SILENCE_NS (3 * NS_PER_SECOND)

typedef struct {
    MessageKind kind;
    CellErrand body;
    const int *fds;
    const _Atomic bool *is_abandoned;

    /* Set by perform. */
    OutBytes reply;
    Wire results;
} Request;

/* A cell that is silent keeps a worker no longer than an isolate that will not pause. */
static void await_reply(CellHandle *cell, Reckoning *reckoning, const Request *request)
{
    Cells *cells = cell->cells;
    int64_t patient_until = clock_now_ns() + request->body.patience_ns;
    for (bool has_abandoned = false; !reckoning->is_answered;) {
        int64_t now = clock_now_ns();
        bool gives_up = now >= patient_until && health_silence_ns(cell) >= LONGEST_SILENCE_NS;
        if (!has_abandoned && (gives_up || (request->is_abandoned && *request->is_abandoned))) {
            MessageHead head = {0, ORDER_ABANDON, EVERY_ISOLATE, reckoning->number};
            has_abandoned = link_send(&cell->link, head, &(Wire){0}, NULL);
        }
        if (gives_up) {
            LIST_REMOVE(reckoning, link);
            return;
        }
        int64_t until = now + LOOK_PERIOD_NS;
        pthread_cond_clockwait(&cells->heard, &cells->lock, CLOCK_MONOTONIC,
                               &(struct timespec){until / NS_PER_SECOND, until % NS_PER_SECOND});
    }
}

/* Whether the function has succeeded. Finish the request in either case. */
static bool perform(Remote *remote, Request *request)
{
    CellHandle *cell = remote->cell;
    Cells *cells = cell->cells;
    Wire wire = {0};
    WIRE(&wire, request->body);
    pthread_mutex_lock(&cells->lock);
    Reckoning reckoning = {.number = ++cells->last_number};
    MessageHead head = {0, request->kind, remote->number, reckoning.number};
    if (!remote->has_ended && link_send(&cell->link, head, &wire, request->fds)) {
        LIST_INSERT_HEAD(&cell->reckonings, &reckoning, link);
        await_reply(cell, &reckoning, request);
    }
    pthread_mutex_unlock(&cells->lock);
    wire_free(&wire);
    request->reply = reckoning.reply;
    request->results = wire_reading(reckoning.reply.data, reckoning.reply.size);
    char mark;
    WIRE(&request->results, mark);
    return !wire_has_failed(&request->results);
}

/* Whether it has succeeded, and all that was read of its results was whole. */
static bool finish(Request *request)
{
    bool is_whole = !wire_has_failed(&request->results);
    wire_free(&request->results);
    out_bytes_free(&request->reply);
    return is_whole;
}

bool errand_collect(Remote *remote, int64_t patience_ns, AtollCollection *result)
{
    Request request = {ERRAND_COLLECT, .body = {patience_ns, 0}};
    perform(remote, &request);
    WIRE(&request.results, *result);
    return finish(&request);
}

AtollHibernation errand_hibernate(Remote *remote, int64_t patience_ns, AtollError *error)
{
    Request request = {ERRAND_HIBERNATE, .body = {patience_ns, 0}};
    CellHibernation result;
    perform(remote, &request);
    form_hibernation(&request.results, &result);
    *error = result.error;
    return finish(&request) ? result.outcome : ATOLL_NOT_PAUSED;
}

bool errand_threads(Remote *remote, int64_t patience_ns, AtollThreadVisitor *visit, void *context)
{
    Request request = {ERRAND_THREADS, .body = {patience_ns, 0}};
    perform(remote, &request);
    while (wire_has_more(&request.results)) {
        AtollThread thread;
        form_thread(&request.results, &thread);
        if (!wire_has_failed(&request.results))
            visit(context, &thread);
    }
    return finish(&request);
}

bool errand_print_threads(Remote *remote, int64_t patience_ns, FILE *out)
{
    Request request = {ERRAND_PRINT_THREADS, .body = {patience_ns, 0}};
    if (perform(remote, &request))
        fwrite(request.results.next, 1, request.results.left, out);
    return finish(&request);
}

bool errand_loaders(Remote *remote, int64_t patience_ns, AtollLoaderVisitor *visit, void *context)
{
    Request request = {ERRAND_LOADERS, .body = {patience_ns, 0}};
    perform(remote, &request);
    while (wire_has_more(&request.results)) {
        AtollLoader loader;
        form_loader(&request.results, &loader);
        if (!wire_has_failed(&request.results))
            visit(context, &loader);
    }
    return finish(&request);
}

bool errand_heap(Remote *remote, int64_t patience_ns, bool finds_retainers,
                 const _Atomic bool *is_abandoned, AtollHeapVisitor *visit, void *context)
{
    Request request = {ERRAND_HEAP, {patience_ns, finds_retainers}, .is_abandoned = is_abandoned};
    if (perform(remote, &request) && wire_has_more(&request.results)) {
        AtollHeap heap;
        form_heap(&request.results, &heap);
        if (!wire_has_failed(&request.results))
            visit(context, &heap);
    }
    return finish(&request);
}

bool errand_dump_heap(Remote *remote, int64_t patience_ns, int fd, uint64_t max_bytes,
                      const _Atomic bool *is_abandoned, int *error)
{
    Request request = {
        ERRAND_DUMP_HEAP, {patience_ns, max_bytes}, (int[]){fd, -1}, .is_abandoned = is_abandoned};
    perform(remote, &request);
    WIRE(&request.results, *error);
    return finish(&request);
}

int errand_save_snapshot(Remote *remote, int fd, uint64_t max_bytes)
{
    Request request = {ERRAND_SAVE_SNAPSHOT, {0, max_bytes}, .fds = (int[]){fd, -1}};
    int error;
    perform(remote, &request);
    WIRE(&request.results, error);
    return finish(&request) ? error : ESRCH;
}

void errand_name_stacks(Remote *remote)
{
    Request request = {.kind = ERRAND_NAME_STACKS};
    perform(remote, &request);
    finish(&request);
}

AtollProfileId errand_begin_profile(Remote *remote)
{
    Request request = {.kind = ERRAND_BEGIN_PROFILE};
    AtollProfileId id;
    perform(remote, &request);
    WIRE(&request.results, id);
    finish(&request);
    return id;
}

static char *copy_log(const char *data, size_t size, size_t *copied)
{
    char *copy = size ? malloc(size) : NULL;
    *copied = copy ? size : 0;
    return copy ? memcpy(copy, data, size) : NULL;
}

static char *read_last_profile(Remote *remote, AtollProfileId id, size_t *size)
{
    Cells *cells = remote->cell->cells;
    CellPiece piece = {0};
    pthread_mutex_lock(&cells->lock);
    Wire wire = wire_reading(remote->last_profiles.data, remote->last_profiles.size);
    while (wire_has_more(&wire) && piece.tag != id)
        form_piece(&wire, &piece);
    char *log = copy_log(piece.data, piece.tag == id ? piece.size : 0, size);
    pthread_mutex_unlock(&cells->lock);
    return log;
}

char *errand_read_profile(Remote *remote, AtollProfileId id, int64_t patience_ns, size_t *size)
{
    Request request = {ERRAND_READ_PROFILE, .body = {patience_ns, id}};
    char *log = perform(remote, &request)
                    ? copy_log(request.results.next, request.results.left, size)
                    : read_last_profile(remote, id, size);
    finish(&request);
    return log;
}
