#include "admin/routes/download.h"

#include <unistd.h>

enum { PORTION_BYTES = 192 << 10 };

/* While its task is with a worker, the download has a hold on the call. */
typedef struct {
    WorkerTask task;
    ApiCall *call;
    int fd; /* -1 once it is closed. */
    off_t offset;
    bool is_busy;
    ssize_t size; /* Of the portion: 0 at the end, and -1 after an error. */
    char portion[PORTION_BYTES];
} Download;

/* Closing a large file that has no name waits for the disk too. */
static void read_portion(WorkerTask *task)
{
    Download *download = CONTAINER_OF(task, Download, task);
    download->size = atomic_load(&download->call->abandoned)
                         ? 0
                         : pread(download->fd, download->portion, PORTION_BYTES, download->offset);
    if (download->size > 0) {
        download->offset += download->size;
    } else {
        close(download->fd);
        download->fd = -1;
    }
}

static void send_portion(WorkerTask *task);

static void go_on(void *state)
{
    Download *download = state;
    ApiCall *call = download->call;
    if (download->is_busy || download->fd < 0)
        return;
    download->is_busy = true;
    call->holds++;
    download->task = (WorkerTask){.work = read_portion, .done = send_portion};
    workers_submit(call->supervisor->workers, LANE_QUERY, &download->task);
}

static void send_portion(WorkerTask *task)
{
    Download *download = CONTAINER_OF(task, Download, task);
    ApiCall *call = download->call;
    download->is_busy = false;
    if (!call->connection) {
        go_on(download);
    } else if (download->size == 0) {
        reply_body(call, 200, DOWNLOAD_TYPE);
        call_unpark(call);
    } else if (download->size > 0 &&
               evbuffer_add(call->body, download->portion, (size_t)download->size) == 0) {
        call_stream(call, DOWNLOAD_TYPE);
    } else {
        connection_abort(call->connection);
    }
    call_release(call);
}

/* If the client has gone, a worker has yet to close the file. */
static void on_unpark(ApiCall *call)
{
    go_on(call->state);
}

void download_send(ApiCall *call, int fd)
{
    Download *download = call_state(call, sizeof *download, NULL);
    if (!download) {
        close(fd);
        return;
    }
    download->call = call;
    download->fd = fd;
    if (call->connection) {
        call_park(call, on_unpark);
        connection_on_drained(call->connection, go_on, download);
    }
    go_on(download);
}
