#include "gc/history.h"

#include "gc/layout.h"
#include "os/clock.h"
#include "runtime/threads/blocking.h"

const char *history_cause_name(CollectionCause cause)
{
    return cause == CAUSE_REQUEST    ? "System.gc()"
           : cause == CAUSE_IDLENESS ? "Periodic Collection"
                                     : "Allocation Failure";
}

Generations history_now(Heap *heap)
{
    HeapUsage usage = heap_usage(heap);
    uint64_t young =
        usage.young_used_bytes < usage.used_bytes ? usage.young_used_bytes : usage.used_bytes;
    return (Generations){young, usage.used_bytes - young};
}

static Generations higher(Generations a, Generations b)
{
    return (Generations){a.young_bytes > b.young_bytes ? a.young_bytes : b.young_bytes,
                         a.old_bytes > b.old_bytes ? a.old_bytes : b.old_bytes};
}

static void enqueue(Heap *heap, CollectionQueue *queue, bool is_full, CollectionRecord record)
{
    QueuedCollection entry = {queue->serial++, is_full, heap_usage(heap).committed_bytes, record};
    if (queue->added - queue->taken < QUEUE_DEPTH) {
        queue->entries[queue->added % QUEUE_DEPTH] = entry;
        queue->added++;
    }
    if (queue->reader)
        thread_wake(queue->reader);
}

/* The bytes in use fall only in a collection. So the peak is either the use just before some
 * collection, which is noted here, or the current use. */
void history_add(Heap *heap, bool is_full, CollectionRecord record)
{
    History *history = &heap->history;
    record.number = is_full ? heap->totals.full_collections : heap->totals.young_collections;
    record.ended_at = clock_now();
    record.after = history_now(heap);
    history->records[is_full][record.number % HISTORY_DEPTH] = record;
    history->peak = higher(history->peak, record.before);
    if (history->watcher)
        thread_wake(history->watcher);
    if (history->queue)
        enqueue(heap, history->queue, is_full, record);
}

Generations history_peak(Heap *heap)
{
    return higher(heap->history.peak, history_now(heap));
}

void history_reset_peak(Heap *heap, bool of_old)
{
    *(of_old ? &heap->history.peak.old_bytes : &heap->history.peak.young_bytes) = 0;
}

CollectionRecord history_find(const Heap *heap, bool is_full, uint64_t number)
{
    CollectionRecord record = heap->history.records[is_full][number % HISTORY_DEPTH];
    return record.number == number ? record : (CollectionRecord){0};
}

void history_watch(Heap *heap, Thread *watcher)
{
    heap->history.watcher = watcher;
}

void history_set_queue(Heap *heap, CollectionQueue *queue)
{
    heap->history.queue = queue;
}

CollectionQueue *history_queue(const Heap *heap)
{
    return heap->history.queue;
}
