/* task.h: moves work off the event loop, and its result back.
 *
 * A task is embedded in whatever it works on, so queueing one cannot fail. It is in one queue at
 * a time. Any thread that shares the server's descriptors may post or submit. */
#ifndef ADMIN_SUPPORT_TASK_H
#define ADMIN_SUPPORT_TASK_H

#include <event2/event.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct WorkerTask WorkerTask;
struct WorkerTask {
    STAILQ_ENTRY(WorkerTask) link;
    void (*work)(WorkerTask *task); /* On a worker. */
    void (*done)(WorkerTask *task); /* Then on the event loop. If NULL, work may free the task. */
};

/* Each lane has threads of its own, so that slow work of one kind delays no other kind. */
typedef enum {
    LANE_LAUNCH,  /* Checking a spec's paths and starting its isolate. */
    LANE_QUERY,   /* Reading one record, a page of them, or a log. */
    LANE_EXPORT,  /* Reading all of one run's history. */
    LANE_REPORT,  /* Lists of isolates, and metrics. */
    LANE_STATS,   /* Reading the history of all runs. */
    LANE_INSPECT, /* Waiting for an isolate to pause. */
    LANE_HEAP,    /* Studying or dumping a heap, which takes much memory or disk: one at a time. */
    LANE_HIBERNATE, /* Hibernating an isolate on request. */
    LANE_SNAPSHOTS, /* Saving snapshots: one at a time, so that each sees what room is left. */
    LANE_MEMORY,    /* Waiting for the VM to free memory, and trimming malloc. */
    LANE_CELLS,     /* Waiting a moment for the latest news of cells. */
    LANE_FILES,     /* Writing artifacts and marks, reading the config file. */
    LANE_FOLDERS,   /* Making isolates' folders and moving them away, strictly in turn. */
    LANE_TRASH,     /* Removing the moved folders, a little of each at a time. */
    LANE_COUNT,
} Lane;

typedef struct Workers Workers;

/* Starts all threads now. NULL if the system refuses. */
Workers *workers_start(struct event_base *base);

/* Runs task->work on a thread of lane, then task->done on the loop. */
void workers_submit(Workers *workers, Lane lane, WorkerTask *task);

/* Runs task->done on the loop. */
void workers_post(Workers *workers, WorkerTask *task);

/* Finishes every task, acting as the loop. Call on the loop's thread, outside its callbacks. */
void workers_drain(Workers *workers);

/* Drains, ends the threads and frees workers. */
void workers_stop(Workers *workers);

#endif
