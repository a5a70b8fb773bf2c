#include "admin/store/queue.h"

#include <sys/param.h>

static int64_t footprint(const Batch *batch)
{
    return (int64_t)(sizeof *batch + batch->capacity);
}

QueueId queue_for(TableId table)
{
    return table == TABLE_ISOLATES ? QUEUE_ISOLATES
           : table == TABLE_LOGS   ? QUEUE_LOGS
                                   : QUEUE_TIMINGS;
}

void queue_add(Queue *queue, Batch *batch)
{
    batch->queued_ns = clock_now_ns();
    *(queue->first ? &queue->last->next : &queue->first) = batch;
    queue->last = batch;
    queue->count++;
    queue->bytes += footprint(batch);
}

void queue_remove(Queue *queue, size_t count)
{
    queue->count -= count;
    queue->flushed_count -= MIN(count, queue->flushed_count);
    for (; count > 0; count--) {
        Batch *batch = queue->first;
        queue->first = batch->next;
        queue->bytes -= footprint(batch);
        batch_release(batch);
    }
}

bool queues_flush(Queue *queues)
{
    bool has_news = false;
    for (Queue *queue = queues; queue < queues + QUEUE_COUNT; queue++) {
        has_news |= queue->flushed_count < queue->count;
        queue->flushed_count = queue->count;
    }
    return has_news;
}

int64_t queues_bytes(const Queue *queues)
{
    int64_t bytes = 0;
    for (QueueId id = 0; id < QUEUE_COUNT; id++)
        bytes += queues[id].bytes;
    return bytes;
}

int64_t queues_age_ns(const Queue *queues)
{
    int64_t now_ns = clock_now_ns();
    int64_t oldest_ns = now_ns;
    for (QueueId id = 0; id < QUEUE_COUNT; id++) {
        if (queues[id].first)
            oldest_ns = MIN(oldest_ns, queues[id].first->queued_ns);
    }
    return now_ns - oldest_ns;
}
