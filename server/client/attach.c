#include "server/client/attach.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

typedef struct {
    const Client *client;
    const char *id;
    bool stderr_whole;
} Attachment;

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void attach_prepare(void)
{
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void *unload_on_signal(void *argument)
{
    const Attachment *attachment = argument;
    sigset_t signals = stop_signals();
    int signal;
    sigwait(&signals, &signal);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    Resource resource = {.isolate = attachment->id};
    json_decref(client_call(attachment->client, "DELETE", resource, NULL));
    return NULL;
}

static bool follow(const Attachment *attachment, const char *query, FILE *out)
{
    return client_copy(attachment->client, (Resource){attachment->id, "logs", .query = query}, out);
}

static void *follow_stderr(void *argument)
{
    Attachment *attachment = argument;
    attachment->stderr_whole = follow(attachment, "follow=true&stream=stderr", stderr);
    return NULL;
}

static bool start_thread(pthread_t *thread, void *(*run)(void *), Attachment *attachment)
{
    int error = pthread_create(thread, NULL, run, attachment);
    if (error)
        client_fail(attachment->client, "cannot start a thread: %s", strerror(error));
    return !error;
}

static bool follow_both(Attachment *attachment)
{
    pthread_t thread;
    if (!start_thread(&thread, follow_stderr, attachment))
        return false;
    bool stdout_whole = follow(attachment, "follow=true&stream=stdout", stdout);
    pthread_join(thread, NULL);
    return stdout_whole && attachment->stderr_whole;
}

json_t *attach(const Client *client, const char *id, bool with_output)
{
    Attachment attachment = {.client = client, .id = id};
    pthread_t watcher;
    if (!start_thread(&watcher, unload_on_signal, &attachment))
        return NULL;
    json_t *record = NULL;
    if (!with_output || follow_both(&attachment))
        record = client_call(client, "GET", (Resource){id, .part = "wait"}, NULL);
    pthread_cancel(watcher);
    pthread_join(watcher, NULL);
    return record;
}
