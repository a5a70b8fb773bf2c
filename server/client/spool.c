#include "server/client/spool.h"

#include <errno.h>
#include <event2/buffer.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MAX_WAITING_BYTES = 256 << 20 };

typedef struct {
    FILE *out;
    pthread_t writer;
    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    struct evbuffer *waiting;
    bool closed;
    int error; /* From out. */
} Spool;

static void *pass_on(void *argument)
{
    Spool *spool = argument;
    char data[1 << 16];
    pthread_mutex_lock(&spool->lock);
    while (!spool->error) {
        int size = evbuffer_remove(spool->waiting, data, sizeof data);
        if (size > 0) {
            pthread_mutex_unlock(&spool->lock);
            bool written = fwrite(data, (size_t)size, 1, spool->out) && fflush(spool->out) == 0;
            int error = written ? 0 : errno;
            pthread_mutex_lock(&spool->lock);
            spool->error = error;
            pthread_cond_signal(&spool->changed);
        } else if (spool->closed) {
            break;
        } else {
            pthread_cond_wait(&spool->changed, &spool->lock);
        }
    }
    pthread_mutex_unlock(&spool->lock);
    return NULL;
}

static ssize_t spool_write(void *cookie, const char *data, size_t size)
{
    Spool *spool = cookie;
    pthread_mutex_lock(&spool->lock);
    while (!spool->error && evbuffer_get_length(spool->waiting) >= MAX_WAITING_BYTES)
        pthread_cond_wait(&spool->changed, &spool->lock);
    int error = spool->error;
    if (!error && evbuffer_add(spool->waiting, data, size) != 0)
        error = ENOMEM;
    pthread_cond_signal(&spool->changed);
    pthread_mutex_unlock(&spool->lock);
    errno = error;
    return error ? 0 : (ssize_t)size;
}

static int spool_close(void *cookie)
{
    Spool *spool = cookie;
    pthread_mutex_lock(&spool->lock);
    spool->closed = true;
    pthread_cond_signal(&spool->changed);
    pthread_mutex_unlock(&spool->lock);
    pthread_join(spool->writer, NULL);
    int error = spool->error;
    evbuffer_free(spool->waiting);
    free(spool);
    errno = error;
    return error ? EOF : 0;
}

FILE *spool_open(FILE *out)
{
    Spool *spool = malloc(sizeof *spool);
    if (!spool)
        return NULL;
    *spool = (Spool){out, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
                     .waiting = evbuffer_new()};
    int error = spool->waiting ? pthread_create(&spool->writer, NULL, pass_on, spool) : ENOMEM;
    if (error) {
        if (spool->waiting)
            evbuffer_free(spool->waiting);
        free(spool);
        errno = error;
        return NULL;
    }
    cookie_io_functions_t functions = {.write = spool_write, .close = spool_close};
    FILE *stream = fopencookie(spool, "w", functions);
    if (!stream) {
        spool_close(spool);
        errno = ENOMEM;
    }
    return stream;
}
