/* queue.h: batches that wait to be written. Private to admin/store/. Store.lock guards every
 * queue. */
#ifndef ADMIN_STORE_QUEUE_H
#define ADMIN_STORE_QUEUE_H

#include "admin/store/batch.h"

/* Each kind of row has its own queue, so that a backlog of one kind holds up no other. */
typedef enum { QUEUE_ISOLATES, QUEUE_LOGS, QUEUE_TIMINGS, QUEUE_COUNT } QueueId;

/* A zeroed queue is empty. */
typedef struct {
    Batch *first; /* A batch leaves only after it is committed. */
    Batch *last;
    size_t count;
    size_t flushed_count; /* How many from the front the writer may take. */
    int64_t bytes;
} Queue;

QueueId queue_for(TableId table);

/* Takes the batch. */
void queue_add(Queue *queue, Batch *batch);

/* Releases the first count batches. */
void queue_remove(Queue *queue, size_t count);

/* These three are for all QUEUE_COUNT queues together. */

/* Lets the writer take all that the queues hold. False if nothing was added since the last
 * flush. */
bool queues_flush(Queue *queues);

int64_t queues_bytes(const Queue *queues);

/* How long the oldest batch has waited; 0 if there is none. */
int64_t queues_age_ns(const Queue *queues);

#endif
