/* signals.c: jdk.internal.misc.Signal.
 *
 * Only an isolate that owns the process receives its signals. One that has a caller receives those
 * that the caller catches for it. Any other merely has its choices
 * recorded, and its handlers run when it raises a signal itself. */
#include <semaphore.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "jdk/instrument/attach_listener.h"
#include "jdk/io/system.h"
#include "jdk/management/commands.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/caller.h"
#include "runtime/threads/threads.h"

/* A C signal handler can safely do very little, so it only counts the signal, and the relay thread
 * passes it on to Java. There is one relay, since the process has one set of handlers. */
static struct {
    pthread_mutex_t lock;
    bool is_running;
    Isolate *receiver;
    sem_t arrivals;
    _Atomic uint32_t pending[NSIG];
} relay = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void print_threads(Thread *t)
{
    HANDLE_SCOPE(t);
    const Object *dump = command_execute(t, (char[]){"Thread.print"});
    const char *text = dump ? string_to_utf8(t, dump, NULL) : NULL;
    for (ssize_t count = 0; text && *text && count >= 0; text += MAX(count, 0))
        count = stdio_write(t, STDOUT_FILENO, text, strlen(text));
}

void library_take_signal(Thread *t, intptr_t number)
{
    if ((number == SIGQUIT && attach_listener_answer_call(t)) ||
        !library_attach_thread(t, "Signal Dispatcher", false))
        return;
    if (number == SIGQUIT)
        print_threads(t);
    else
        call_static(t, "jdk/internal/misc/Signal", "dispatch", "(I)V", (int)number);
    library_detach_thread(t);
}

static ThreadPlan dispatch_plan(int number)
{
    return (ThreadPlan){.body = library_take_signal, .argument = number, .is_daemon = true};
}

static void count_signal(int number)
{
    int saved = errno;
    relay.pending[number]++;
    sem_post(&relay.arrivals);
    errno = saved;
}

static void *relay_signals(UNUSED void *unused)
{
    while (sem_wait(&relay.arrivals) == 0 || errno == EINTR) {
        lock_acquire(&relay.lock);
        for (int number = 1; number < NSIG; number++) {
            for (; relay.pending[number] > 0; relay.pending[number]--) {
                if (relay.receiver)
                    threads_request(relay.receiver, dispatch_plan(number));
            }
        }
        lock_release(&relay.lock);
    }
    return NULL;
}

static void forget_receiver(UNUSED void *isolate, UNUSED size_t size)
{
    lock_acquire(&relay.lock);
    relay.receiver = NULL;
    lock_release(&relay.lock);
}

static bool become_receiver(Isolate *isolate)
{
    lock_acquire(&relay.lock);
    if (!relay.is_running) {
        pthread_t thread;
        sem_init(&relay.arrivals, 0, 0);
        relay.is_running = atoll_thread_create(&thread, relay_signals, NULL) == 0;
        if (relay.is_running)
            pthread_detach(thread);
    }
    if (relay.is_running && !relay.receiver &&
        ledger_add(isolate->resources.ledger, isolate, 0, forget_receiver))
        relay.receiver = isolate;
    bool is_receiver = relay.receiver == isolate;
    lock_release(&relay.lock);
    return is_receiver;
}

static bool asks_to_end(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

static int64_t install(Isolate *isolate, int number, int64_t handler)
{
    struct sigaction old;
    if (sigaction(number, NULL, &old) < 0 || !become_receiver(isolate))
        return HANDLER_REFUSED;

    /* A signal that nohup or a shell has set to be ignored stays ignored. */
    if (old.sa_handler == SIG_IGN && asks_to_end(number))
        return HANDLER_IGNORE;

    struct sigaction action = {.sa_flags = SA_RESTART};
    action.sa_handler = handler == HANDLER_JAVA     ? count_signal
                        : handler == HANDLER_IGNORE ? SIG_IGN
                                                    : SIG_DFL;
    if (sigaction(number, &action, NULL) < 0)
        return HANDLER_REFUSED;
    return old.sa_handler == count_signal ? HANDLER_JAVA
           : old.sa_handler == SIG_IGN    ? HANDLER_IGNORE
                                          : HANDLER_DEFAULT;
}

static int64_t signal_handle(Thread *t, int32_t number, int64_t handler)
{
    static const int reserved[] = {SIGBUS, SIGFPE, SIGILL, SIGKILL, SIGQUIT, SIGSEGV, SIGSTOP};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (number == reserved[i])
            return HANDLER_REFUSED;
    }
    Isolate *isolate = t->isolate;
    if (isolate->options->reduces_signals && asks_to_end(number))
        return HANDLER_REFUSED;
    if (number <= 0 || (size_t)number >= COUNT_OF(isolate->library.signal_handlers))
        return HANDLER_REFUSED;
    if (isolate_owns_process(isolate))
        return install(isolate, number, handler);
    if (options_have_caller(isolate->options))
        return caller_ask(t, (CallerRequest){CALLER_HANDLE, number, (int32_t)handler});

    /* Needs no lock here: Signal.handle is static synchronized. */
    int64_t old = isolate->library.signal_handlers[number];
    isolate->library.signal_handlers[number] = (uint8_t)handler;
    return old;
}

/* The caller has checked that the signal has a handler in Java. */
static void signal_raise(Thread *t, int32_t number)
{
    if (threads_start(t->isolate, dispatch_plan(number)) != 0)
        exception_throw_out_of_memory(t, "unable to create native thread");
}

static int32_t signal_find(Thread *t, Handle name)
{
    static const struct {
        const char *name;
        int number;
    } aliases[] = {{"CLD", SIGCHLD}, {"IO", SIGIO}};

    char text[16];
    string_copy_utf8(t, handle_get(name), text, sizeof text);
    for (int number = 1; number < NSIG; number++) {
        const char *abbreviation = sigabbrev_np(number);
        if (abbreviation && strcmp(text, abbreviation) == 0)
            return number;
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (strcmp(text, aliases[i].name) == 0)
            return aliases[i].number;
    }
    return -1;
}

static const Native natives[] = {
    NATIVE("findSignal0(L)I", signal_find),
    NATIVE("handle0(IJ)J", signal_handle),
    NATIVE("raise0(I)V", signal_raise),
};

const NativeClass signal_natives[] = {
    NATIVE_CLASS("jdk/internal/misc/Signal", natives),
    {0},
};
