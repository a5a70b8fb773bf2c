#include "server/quit_dump.h"

#include "server/jdk_tools.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    AtollIsolate *isolate;
    _Atomic bool has_ended;
} QuitListener;

static sigset_t quit_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGQUIT);
    return set;
}

static void print_dump(AtollIsolate *isolate)
{
    puts("Full thread dump Atoll (" ATOLL_VERSION "):");
    atoll_isolate_print_threads(isolate, INT64_MAX, stdout);
    fflush(stdout);
}

static void *answer_signals(void *context)
{
    const QuitListener *listener = context;
    sigset_t set = quit_signal();
    for (int number = 0; sigwait(&set, &number) == 0 && !listener->has_ended;) {
        if (!jdk_tools_are_asking() || !atoll_isolate_listen_for_tools(listener->isolate))
            print_dump(listener->isolate);
    }
    return NULL;
}

void quit_dump_prepare(void)
{
    sigset_t set = quit_signal();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    jdk_tools_invite();
}

void quit_dump_join(AtollIsolate *isolate)
{
    QuitListener listener = {.isolate = isolate};
    pthread_t thread;
    bool is_listening = atoll_thread_create(&thread, answer_signals, &listener) == 0;
    atoll_isolate_join(isolate);
    listener.has_ended = true;
    if (is_listening && pthread_kill(thread, SIGQUIT) == 0)
        pthread_join(thread, NULL);
}
