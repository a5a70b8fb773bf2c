#include "server/client/attach.h"

#include "server/client/exchange.h"
#include "server/client/feeder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Client *client;
    FILE *frames;
    char kind[32]; /* These three are the latest frame. */
    char *data;
    size_t size;
    const char *id;
    Feeder *feeder;
    bool has_gap;
    bool has_lost_reader;
} Attachment;

/* ---- Signals ---- */

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

static void *unload_on_signal(void *argument)
{
    const Attachment *attachment = argument;
    sigset_t signals = stop_signals();
    int signal;
    sigwait(&signals, &signal);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    Resource resource = {.isolate = attachment->id, .query = "latest=true"};
    json_decref(client_call(attachment->client, "DELETE", resource, NULL));
    /* This thread stays alive, with the signals unblocked, so that a second one ends the process
     * even if our output is blocked. */
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    for (;;)
        pause();
    return NULL;
}

/* ---- Frames ---- */

static bool is_kind(const Attachment *attachment, const char *kind)
{
    return !strcmp(attachment->kind, kind);
}

static bool read_frame(Attachment *attachment)
{
    char *line = fgets(attachment->kind, sizeof attachment->kind, attachment->frames);
    char *space = line ? strchr(line, ' ') : NULL;
    if (space) {
        *space = '\0';
        size_t size = attachment->size = strtoull(space + 1, NULL, 10);
        free(attachment->data);
        if (!(attachment->data = malloc(size + 1)))
            return client_fail(attachment->client, "out of memory");
        if (fread(attachment->data, 1, size, attachment->frames) == size)
            return true;
    }
    return client_fail(attachment->client, EXCHANGE_CUT_OFF);
}

static json_t *record_in_frame(const Attachment *attachment)
{
    json_t *record = is_kind(attachment, "isolate")
                         ? json_loadb(attachment->data, attachment->size, JSON_ALLOW_NUL, NULL)
                         : NULL;
    if (json_is_string(json_object_get(record, "id")))
        return record;
    json_decref(record);
    client_fail(attachment->client, "the answer is not from this version of Atoll's API");
    return NULL;
}

/* Another process may have made the descriptor non-blocking. */
static bool copy_frame(Attachment *attachment, int fd)
{
    for (size_t done = 0; done < attachment->size;) {
        ssize_t count = write(fd, attachment->data + done, attachment->size - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1);
        } else if (errno != EINTR) {
            attachment->has_lost_reader = true;
            return client_fail(attachment->client, "cannot write the output: %s", strerror(errno));
        }
    }
    return true;
}

static bool act_on_frame(Attachment *attachment)
{
    if (is_kind(attachment, "stdin") && !attachment->feeder)
        return (attachment->feeder = feeder_start(attachment->client, attachment->id)) != NULL;
    if (is_kind(attachment, "stdout"))
        return copy_frame(attachment, STDOUT_FILENO);
    attachment->has_gap |= is_kind(attachment, "gap");
    if (is_kind(attachment, "stderr") || is_kind(attachment, "gap"))
        return copy_frame(attachment, STDERR_FILENO);
    return true;
}

static json_t *follow_to_end(Attachment *attachment)
{
    while (read_frame(attachment) && act_on_frame(attachment)) {
        if (is_kind(attachment, "isolate"))
            return record_in_frame(attachment);
    }
    return NULL;
}

static json_t *stay(Attachment *attachment)
{
    pthread_t watcher;
    int error = pthread_create(&watcher, NULL, unload_on_signal, attachment);
    if (error) {
        client_fail(attachment->client, "cannot start a thread: %s", strerror(error));
        return NULL;
    }
    json_t *record = follow_to_end(attachment);
    pthread_cancel(watcher);
    pthread_join(watcher, NULL);
    return record;
}

/* Keeps a socket from taking the number of a closed standard stream. The filler reads as empty, and
 * cannot be written. */
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
}

json_t *attach(const Client *client, const json_t *spec, AttachOptions options, bool *is_whole)
{
    fill_closed_streams();
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL); /* Until there is an isolate to unload. */
    if (options.is_disposable)
        signal(SIGPIPE, SIG_IGN);

    char query[64];
    snprintf(query, sizeof query, "attach=true%s%s", options.with_input ? "&input=true" : "",
             options.with_output ? "" : "&output=false");
    Resource resource = {options.replaces, .query = query};
    Attachment attachment = {
        client, .frames = client_stream(client, options.replaces ? "PUT" : "POST", resource, spec)};
    if (!attachment.frames)
        return NULL;
    json_t *first = read_frame(&attachment) ? record_in_frame(&attachment) : NULL;
    attachment.id = json_string_value(json_object_get(first, "id"));
    json_t *last = first ? stay(&attachment) : NULL;

    fclose(attachment.frames);
    if (attachment.has_lost_reader && options.is_disposable) {
        pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
        Resource program = {.isolate = attachment.id, .query = "latest=true"};
        json_decref(client_call(client, "DELETE", program, NULL));
    }
    *is_whole = (!attachment.feeder || feeder_stop(attachment.feeder)) && !attachment.has_gap;
    free(attachment.data);
    json_decref(first);
    return last;
}
