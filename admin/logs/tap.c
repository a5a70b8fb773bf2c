#include "admin/logs/tap.h"

#include "admin/supervisor/output.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

/* Weights, which are about the memory taken. */
enum {
    ITEM_BYTES = 8 << 10,
    FAIR_SHARE = 256 << 10, /* A run with less than this queued is modest. */
    WAIT_LEVEL = 8 << 20,   /* From here on, the others wait. */
    DROP_LEVEL = 16 << 20,  /* From here on, their output is dropped. */
    FULL_LEVEL = 32 << 20,  /* From here on, everyone's is. */
};

#define PATIENCE_NS (2 * NS_PER_SECOND)

typedef struct TapRun TapRun;

/* A piece of output, or the end of a run. */
typedef struct TapItem {
    STAILQ_ENTRY(TapItem) link;
    TapRun *run;
    int64_t queued_ns;
    int64_t weight;
    int64_t lost_bytes; /* Dropped just before it. */
    LogPiece piece;
} TapItem;

/* A run that has written since the tap was opened. It is freed with its last item. */
struct TapRun {
    MapNode node; /* In the map while the run is alive. */
    LIST_ENTRY(TapRun) link;
    int64_t id;
    char id_text[24];
    char *name;
    char *spec;
    int64_t weight; /* Of its items. */
    int64_t lost_bytes;
    TapItem end;
};

struct Tap {
    OutputListener listener;
    Supervisor *supervisor;
    TapOptions options;
    Map by_id; /* These two are the loop's. */
    LIST_HEAD(, TapRun) alive;

    pthread_mutex_t lock; /* Guards the rest, and the weights of runs. */
    STAILQ_HEAD(, TapItem) items;
    TapStatus status;
    int64_t lost_bytes; /* Of runs that the tap had no room to remember, and not yet told. */
    int64_t lost_ns;
};

/* ---- On the loop ---- */

static TapRun *find_run(const Tap *tap, const Run *run)
{
    MapNode *node = map_find(&tap->by_id, run->id_text);
    return node ? CONTAINER_OF(node, TapRun, node) : NULL;
}

static void free_run(TapRun *run)
{
    free(run->name);
    free(run->spec);
    free(run);
}

/* NULL if out of memory. */
static TapRun *add_run(Tap *tap, const Run *run)
{
    const RunRow *row = &run->row;
    TapRun *added = calloc(1, sizeof *added);
    if (!added)
        return NULL;
    if ((row->name && !(added->name = strdup(row->name))) || !(added->spec = strdup(row->spec))) {
        free_run(added);
        return NULL;
    }
    added->id = row->id;
    memcpy(added->id_text, run->id_text, sizeof added->id_text);
    map_add(&tap->by_id, &added->node, added->id_text);
    LIST_INSERT_HEAD(&tap->alive, added, link);
    return added;
}

static void enqueue(Tap *tap, TapRun *run, TapItem *item, size_t weight, LogPiece piece)
{
    *item = (TapItem){{0}, run, clock_now_ns(), (int64_t)weight, run->lost_bytes, piece};
    run->lost_bytes = 0;
    run->weight += item->weight;
    tap->status.pending_bytes += item->weight;
    STAILQ_INSERT_TAIL(&tap->items, item, link);
}

/* Queues as much of the piece as there is room for, and says how much that is. */
static size_t enqueue_output(Tap *tap, TapRun *run, LogPiece piece)
{
    size_t done = 0;
    while (done < piece.bytes.size &&
           tap->status.pending_bytes < (run->weight < FAIR_SHARE ? FULL_LEVEL : DROP_LEVEL)) {
        size_t size = MIN(piece.bytes.size - done, ITEM_BYTES);
        TapItem *item = malloc(sizeof *item + size);
        if (!item)
            break;
        LogPiece part = piece;
        part.position += (int64_t)done;
        part.bytes = (Slice){memcpy(item + 1, piece.bytes.data + done, size), size};
        enqueue(tap, run, item, sizeof *item + size, part);
        done += size;
    }
    return done;
}

static void hear(OutputListener *listener, const Run *run, LogPiece piece)
{
    Tap *tap = CONTAINER_OF(listener, Tap, listener);
    if (!selection_has_run(&tap->options.selection, &run->row))
        return;
    TapRun *known = find_run(tap, run);
    pthread_mutex_lock(&tap->lock);
    bool was_empty = STAILQ_EMPTY(&tap->items);
    if (!known && tap->status.pending_bytes < FULL_LEVEL)
        known = add_run(tap, run);
    int64_t lost = (int64_t)(piece.bytes.size - (known ? enqueue_output(tap, known, piece) : 0));
    tap->status.dropped_bytes += lost;
    if (known) {
        known->lost_bytes += lost;
    } else {
        tap->lost_bytes += lost;
        tap->lost_ns = piece.time_ns;
    }
    pthread_mutex_unlock(&tap->lock);
    if (was_empty)
        tap->options.wake(tap->options.context);
}

static void end_run(Tap *tap, TapRun *run)
{
    map_remove(&tap->by_id, &run->node);
    LIST_REMOVE(run, link);
    LogPiece nothing = {.time_ns = outflow_time(tap->supervisor)};
    pthread_mutex_lock(&tap->lock);
    enqueue(tap, run, &run->end, sizeof *run + strlen(run->spec), nothing);
    pthread_mutex_unlock(&tap->lock);
}

/* A run that has not written since the tap was opened may have left the reader half a line. */
static void hear_end(OutputListener *listener, const Run *run)
{
    Tap *tap = CONTAINER_OF(listener, Tap, listener);
    if (!selection_has_run(&tap->options.selection, &run->row))
        return;
    TapRun *known = find_run(tap, run);
    if (!known && run->output.log.written > 0 && tap_status(tap).pending_bytes < FULL_LEVEL)
        known = add_run(tap, run);
    if (known)
        end_run(tap, known);
    tap->options.wake(tap->options.context);
}

static bool lags(OutputListener *listener, const Run *run)
{
    Tap *tap = CONTAINER_OF(listener, Tap, listener);
    const TapRun *known = find_run(tap, run);
    if (!known)
        return false;
    pthread_mutex_lock(&tap->lock);
    bool should_wait = tap->status.pending_bytes >= WAIT_LEVEL && known->weight >= FAIR_SHARE &&
                       clock_now_ns() - STAILQ_FIRST(&tap->items)->queued_ns < PATIENCE_NS;
    pthread_mutex_unlock(&tap->lock);
    return should_wait;
}

Tap *tap_open(Supervisor *supervisor, TapOptions options)
{
    Tap *tap = malloc(sizeof *tap);
    if (!tap)
        return NULL;
    *tap = (Tap){{.hear = hear, .hear_end = hear_end, .lags = lags},
                 supervisor,
                 options,
                 .lock = PTHREAD_MUTEX_INITIALIZER};
    STAILQ_INIT(&tap->items);
    outflow_add_listener(supervisor, &tap->listener);
    return tap;
}

void tap_shut(Tap *tap)
{
    if (!tap->supervisor)
        return;
    outflow_remove_listener(&tap->listener);
    while (!LIST_EMPTY(&tap->alive))
        end_run(tap, LIST_FIRST(&tap->alive));
    tap->supervisor = NULL;
}

/* ---- For the reader ---- */

static TapItem *dequeue(Tap *tap)
{
    pthread_mutex_lock(&tap->lock);
    TapItem *item = STAILQ_FIRST(&tap->items);
    if (item) {
        STAILQ_REMOVE_HEAD(&tap->items, link);
        item->run->weight -= item->weight;
        tap->status.pending_bytes -= item->weight;
    }
    pthread_mutex_unlock(&tap->lock);
    return item;
}

static bool is_end(const TapItem *item)
{
    return item == &item->run->end;
}

static void free_item(TapItem *item)
{
    if (is_end(item))
        free_run(item->run);
    else
        free(item);
}

static void pour_item(const Tap *tap, const TapItem *item, Lines *lines)
{
    const TapRun *run = item->run;
    LineSource *source = lines_find(lines, run->id);
    if (!source && (!is_end(item) || item->lost_bytes > 0))
        source = lines_open(lines, run->id, run->name, run->spec);
    if (!source)
        return;
    if (item->lost_bytes > 0)
        lines_mark_gap(lines, source, item->piece.time_ns, item->lost_bytes, tap->options.cause);
    if (is_end(item))
        lines_close(lines, source);
    else
        lines_take(lines, source, item->piece);
}

/* Tells of output that was dropped without a record of its run, once all before it has gone. */
static void pour_loss(Tap *tap, Lines *lines)
{
    pthread_mutex_lock(&tap->lock);
    const TapItem *next = STAILQ_FIRST(&tap->items);
    int64_t time_ns = tap->lost_ns;
    int64_t bytes = !next || next->piece.time_ns > time_ns ? tap->lost_bytes : 0;
    tap->lost_bytes -= bytes;
    pthread_mutex_unlock(&tap->lock);
    if (bytes > 0)
        lines_mark_gap(lines, NULL, time_ns, bytes, tap->options.cause);
}

void tap_pour(Tap *tap, Lines *lines, size_t size)
{
    for (TapItem *item; evbuffer_get_length(lines_out(lines)) < size && (item = dequeue(tap));) {
        pour_item(tap, item, lines);
        free_item(item);
        pour_loss(tap, lines);
    }
}

bool tap_is_empty(Tap *tap)
{
    return tap_status(tap).pending_bytes == 0;
}

TapStatus tap_status(Tap *tap)
{
    pthread_mutex_lock(&tap->lock);
    TapStatus status = tap->status;
    pthread_mutex_unlock(&tap->lock);
    return status;
}

void tap_free(Tap *tap)
{
    if (!tap)
        return;
    for (TapItem *item; (item = dequeue(tap));)
        free_item(item);
    map_free(&tap->by_id);
    free(tap);
}
