#include "server/quit_dump.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    AtollIsolate *isolate;
    _Atomic bool has_ended;
} Listener;

static sigset_t quit_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGQUIT);
    return set;
}

static void print_frame(FILE *out, const AtollFrame *frame)
{
    fprintf(out, "\tat %s.%s(", frame->class_name, frame->method);
    if (frame->native || !frame->file)
        fputs(frame->native ? "Native Method)\n" : "Unknown Source)\n", out);
    else if (frame->line < 0)
        fprintf(out, "%s)\n", frame->file);
    else
        fprintf(out, "%s:%d)\n", frame->file, frame->line);
}

static void print_thread(void *out, const AtollThread *thread)
{
    fprintf(out, "\n\"%s\" #%" PRId64 "%s%s\n   java.lang.Thread.State: %s\n", thread->name,
            thread->id, thread->daemon ? " daemon" : "", thread->deadlock ? " deadlocked" : "",
            thread->state);
    for (size_t i = 0; i < thread->frame_count; i++)
        print_frame(out, &thread->frames[i]);
    if (thread->wait_object)
        fprintf(out, "\t- waiting for %s\n", thread->wait_object);
    if (thread->wait_owner_id != ATOLL_NEVER)
        fprintf(out, "\t  held by #%" PRId64 "\n", thread->wait_owner_id);
    for (size_t i = 0; i < thread->monitors.count; i++)
        fprintf(out, "\t- locked %s\n", thread->monitors.items[i]);
}

static void *answer_signals(void *context)
{
    const Listener *listener = context;
    sigset_t set = quit_signal();
    for (int number = 0; sigwait(&set, &number) == 0 && !listener->has_ended;) {
        puts("Full thread dump Atoll (" ATOLL_VERSION "):");
        atoll_isolate_threads(listener->isolate, print_thread, stdout);
        putchar('\n');
        fflush(stdout);
    }
    return NULL;
}

void quit_dump_prepare(void)
{
    sigset_t set = quit_signal();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

void quit_dump_join(AtollIsolate *isolate)
{
    Listener listener = {.isolate = isolate};
    pthread_t thread;
    bool is_listening = atoll_thread_create(&thread, answer_signals, &listener) == 0;
    atoll_isolate_join(isolate);
    listener.has_ended = true;
    if (is_listening && pthread_kill(thread, SIGQUIT) == 0)
        pthread_join(thread, NULL);
}
