#include "server/client/feeder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 20, STATUS_OK = 200, STATUS_ENDED = 409, STATUS_TOO_LARGE = 413 };

struct Feeder {
    const Client *client;
    const char *id;
    pthread_t thread;
    /* Halved each time the server refuses a body as larger than its max_body_bytes. */
    size_t body_limit;
    bool has_ended;
    int error; /* From reading. */
    char piece[PIECE_BYTES];
};

/* Waits for some input, and then takes all that is there, since each piece costs a request. */
static size_t read_piece(Feeder *feeder)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    size_t size = 0;
    while (!feeder->has_ended && size < PIECE_BYTES && poll(&input, 1, size > 0 ? 0 : -1) != 0) {
        ssize_t count = read(STDIN_FILENO, feeder->piece + size, PIECE_BYTES - size);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            feeder->error = errno;
        size += (size_t)MAX(count, 0);
        feeder->has_ended = count == 0 || feeder->error;
    }
    return size;
}

/* False if the isolate takes no more. */
static bool send_piece(Feeder *feeder, const char *data, size_t size)
{
    for (;;) {
        size_t part = MIN(size, feeder->body_limit);
        Resource resource = {feeder->id, "stdin",
                             .query = feeder->has_ended && part == size ? "end=true" : NULL};
        AtollError error;
        int status = client_send(feeder->client, resource, data, part, &error);
        if (status == STATUS_TOO_LARGE && part > 1) {
            feeder->body_limit = part / 2;
        } else if (status == STATUS_OK && part < size) {
            data += part;
            size -= part;
        } else if (status == STATUS_OK || status == STATUS_ENDED) {
            return status == STATUS_OK;
        } else {
            /* The program would wait for its input for ever. Exiting makes the server end that
             * input. */
            client_fail(feeder->client, "cannot send standard input: %s", error.message);
            _exit(EXIT_FAILURE);
        }
    }
}

/* Only the wait for input can be cancelled. A send need not be: the server answers it once the
 * isolate's input has ended. */
static void *feed(void *argument)
{
    Feeder *feeder = argument;
    /* nohup says that there is no input by making it unreadable. */
    feeder->has_ended = (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY;
    bool is_open;
    do {
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
        size_t size = read_piece(feeder);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
        is_open = send_piece(feeder, feeder->piece, size);
    } while (is_open && !feeder->has_ended);
    return NULL;
}

Feeder *feeder_start(const Client *client, const char *id)
{
    Feeder *feeder = calloc(1, sizeof *feeder);
    int error = ENOMEM;
    if (feeder) {
        feeder->client = client;
        feeder->id = id;
        feeder->body_limit = PIECE_BYTES;
        error = pthread_create(&feeder->thread, NULL, feed, feeder);
    }
    if (!error)
        return feeder;
    client_fail(client, "cannot start a thread: %s", strerror(error));
    free(feeder);
    return NULL;
}

bool feeder_stop(Feeder *feeder)
{
    pthread_cancel(feeder->thread);
    pthread_join(feeder->thread, NULL);
    bool ok = !feeder->error || client_fail(feeder->client, "cannot read standard input: %s",
                                            strerror(feeder->error));
    free(feeder);
    return ok;
}
