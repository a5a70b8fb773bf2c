#include "admin/support/task.h"

#include "vm/atoll.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MAX_LANE_THREADS = 3 };

static const struct {
    const char *name;
    int threads;
} lane_table[LANE_COUNT] = {
    [LANE_LAUNCH] = {"atoll-launch", 2},   [LANE_QUERY] = {"atoll-query", 3},
    [LANE_REPORT] = {"atoll-report", 2},   [LANE_STATS] = {"atoll-stats", 2},
    [LANE_INSPECT] = {"atoll-inspect", 3}, [LANE_FILES] = {"atoll-files", 2},
    [LANE_EXPORT] = {"atoll-export", 2},   [LANE_FOLDERS] = {"atoll-folders", 1},
    [LANE_TRASH] = {"atoll-trash", 2},     [LANE_HIBERNATE] = {"atoll-put-away", 2},
    [LANE_MEMORY] = {"atoll-memory", 1},   [LANE_HEAP] = {"atoll-heap", 1},
    [LANE_CELLS] = {"atoll-ask-cells", 3}, [LANE_SNAPSHOTS] = {"atoll-snapshots", 1},
};

typedef STAILQ_HEAD(TaskQueue, WorkerTask) TaskQueue;

typedef struct {
    Workers *workers;
    TaskQueue waiting;
    pthread_cond_t ready;
    pthread_t threads[MAX_LANE_THREADS];
    int thread_count;
} Pool;

struct Workers {
    pthread_mutex_t lock;
    pthread_cond_t idle;
    Pool pools[LANE_COUNT];
    size_t unfinished; /* Tasks submitted whose work has not returned. */
    TaskQueue finished;
    int wake_fd;
    struct event *wake;
    bool stopping;
};

static WorkerTask *pop(TaskQueue *queue)
{
    WorkerTask *task = STAILQ_FIRST(queue);
    if (task)
        STAILQ_REMOVE_HEAD(queue, link);
    return task;
}

void workers_post(Workers *workers, WorkerTask *task)
{
    pthread_mutex_lock(&workers->lock);
    bool first = STAILQ_EMPTY(&workers->finished);
    STAILQ_INSERT_TAIL(&workers->finished, task, link);
    pthread_mutex_unlock(&workers->lock);
    if (first)
        eventfd_write(workers->wake_fd, 1);
}

void workers_submit(Workers *workers, Lane lane, WorkerTask *task)
{
    pthread_mutex_lock(&workers->lock);
    STAILQ_INSERT_TAIL(&workers->pools[lane].waiting, task, link);
    workers->unfinished++;
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->pools[lane].ready);
}

static void *run_pool(void *argument)
{
    Pool *pool = argument;
    Workers *workers = pool->workers;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        WorkerTask *task = pop(&pool->waiting);
        if (!task) {
            pthread_cond_wait(&pool->ready, &workers->lock);
            continue;
        }
        pthread_mutex_unlock(&workers->lock);
        bool returns = task->done != NULL;
        task->work(task);
        if (returns)
            workers_post(workers, task);
        pthread_mutex_lock(&workers->lock);
        if (--workers->unfinished == 0)
            pthread_cond_signal(&workers->idle);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

/* Tasks posted meanwhile wait for the next turn, so that they cannot starve the sockets. */
static bool finish_tasks(Workers *workers)
{
    TaskQueue batch = STAILQ_HEAD_INITIALIZER(batch);
    pthread_mutex_lock(&workers->lock);
    STAILQ_CONCAT(&batch, &workers->finished);
    pthread_mutex_unlock(&workers->lock);
    bool any = !STAILQ_EMPTY(&batch);
    for (WorkerTask *task; (task = pop(&batch));)
        task->done(task);
    return any;
}

static void on_wake(evutil_socket_t fd, short what, void *workers)
{
    (void)what;
    eventfd_t count;
    eventfd_read(fd, &count);
    finish_tasks(workers);
}

static bool start_pool(Workers *workers, Lane lane)
{
    Pool *pool = &workers->pools[lane];
    pool->workers = workers;
    STAILQ_INIT(&pool->waiting);
    pthread_cond_init(&pool->ready, NULL);
    for (; pool->thread_count < lane_table[lane].threads; pool->thread_count++) {
        pthread_t *thread = &pool->threads[pool->thread_count];
        if (atoll_thread_create(thread, run_pool, pool) != 0)
            return false;
        pthread_setname_np(*thread, lane_table[lane].name);
    }
    return true;
}

Workers *workers_start(struct event_base *base)
{
    Workers *workers = calloc(1, sizeof *workers);
    if (!workers)
        return NULL;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->idle, NULL);
    STAILQ_INIT(&workers->finished);
    workers->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    workers->wake = event_new(base, workers->wake_fd, EV_READ | EV_PERSIST, on_wake, workers);
    bool ok = workers->wake_fd >= 0 && workers->wake && event_add(workers->wake, NULL) == 0;
    for (Lane lane = 0; ok && lane < LANE_COUNT; lane++)
        ok = start_pool(workers, lane);
    if (ok)
        return workers;
    workers_stop(workers);
    return NULL;
}

void workers_drain(Workers *workers)
{
    do {
        pthread_mutex_lock(&workers->lock);
        while (workers->unfinished > 0)
            pthread_cond_wait(&workers->idle, &workers->lock);
        pthread_mutex_unlock(&workers->lock);
    } while (finish_tasks(workers));
}

void workers_stop(Workers *workers)
{
    workers_drain(workers);
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_mutex_unlock(&workers->lock);
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        Pool *pool = &workers->pools[lane];
        if (pool->thread_count > 0)
            pthread_cond_broadcast(&pool->ready);
        for (int i = 0; i < pool->thread_count; i++)
            pthread_join(pool->threads[i], NULL);
    }
    if (workers->wake)
        event_free(workers->wake);
    if (workers->wake_fd >= 0)
        close(workers->wake_fd);
    free(workers);
}
