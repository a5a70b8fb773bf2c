#include "host/stuck.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/kernel_file.h"
#include "base/process_tree.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/known.h"
#include "runtime/strings.h"
#include "runtime/threads/blocking.h"

#define THREAD_PATIENCE_NS NS_PER_SECOND
#define RELEASE_PATIENCE_NS (10 * NS_PER_SECOND)

enum { DEFAULT_DESCRIPTORS = 1024 };

/* The handler of BLOCKING_SIGNAL, which usually only interrupts a system call. When set_aside
 * queues the signal with a number, the handler also releases the thread's descriptors below that
 * number, and with them its ports and file locks. They are replaced by copies of standard input,
 * not closed, so that the interrupted code cannot find another file under a number that it still
 * uses. */
static void on_signal(__attribute__((unused)) int number, siginfo_t *info,
                      __attribute__((unused)) void *context)
{
    Thread *current = carrier_current();
    if (current)
        current->carrier.attention |= ATTENTION_SIGNALLED;
    if (info->si_code != SI_QUEUE || info->si_pid != getpid())
        return;
    int saved = errno;
    for (int fd = STDERR_FILENO + 1; fd < info->si_value.sival_int; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            dup2(STDIN_FILENO, fd);
    errno = saved;
}

void stuck_init(void)
{
    sigaction(BLOCKING_SIGNAL,
              &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
}

/* Whether the thread is blocked in the kernel, as opposed to running or waiting for a processor. */
static bool is_asleep(const Thread *thread)
{
    char folder[64];
    KernelFile stat;
    snprintf(folder, sizeof folder, "/proc/self/task/%d", thread->carrier.os_id);
    kernel_file_read(&stat, folder, "stat");
    const char *name_end = strrchr(stat.text, ')');
    return name_end && strncmp(name_end, ") R", strlen(") R")) != 0;
}

static void set_aside(const Isolate *isolate, const Thread *thread)
{
    pthread_setschedparam(thread->carrier.os_thread, SCHED_IDLE, &(struct sched_param){0});
    uint32_t limit = isolate->options->spec.limits.open_files;
    int count = limit > DEFAULT_DESCRIPTORS ? (int)limit : DEFAULT_DESCRIPTORS;
    if (isolate->resources.has_own_descriptors)
        pthread_sigqueue(thread->carrier.os_thread, BLOCKING_SIGNAL,
                         (union sigval){.sival_int = count});
}

static void describe(const Isolate *isolate, const Thread *thread, char *text, size_t capacity)
{
    if (!thread) {
        snprintf(text, capacity, "releasing what it held is stuck in the kernel");
        return;
    }
    char name[128] = "";
    if (thread->object && !isolate->pause.holder && !isolate->rest.heap.size &&
        !isolate->life.is_lost)
        string_copy_utf8(thread, library_thread_name(thread), name, sizeof name);
    else
        pthread_getname_np(thread->carrier.os_thread, name, sizeof name);
    snprintf(text, capacity, "thread \"%s\" is stuck in an uninterruptible call", name);
}

/* Such threads end with the process, as on java. */
static bool has_only_native_threads(const Isolate *isolate)
{
    bool has_any = false;
    EACH_THREAD (thread, isolate) {
        if (thread->library.is_in_native_code)
            has_any = true;
        else if (thread->listing.is_launched || thread->listing.is_visitor)
            return false;
    }
    return has_any;
}

static void abandon(Isolate *isolate, bool kills_children)
{
    if (kills_children && isolate->resources.child_group)
        process_kill_group(isolate->resources.child_group);
    rest_end(isolate);
}

/* Does the work of stuck_give_up. The caller holds life.lock and threads.lock. */
static bool give_up(Isolate *isolate)
{
    if (has_only_native_threads(isolate)) {
        abandon(isolate, true);
        return true;
    }
    int64_t dying_for_ns = clock_now() - isolate->threads.alerted_at;
    if (dying_for_ns < THREAD_PATIENCE_NS || !isolate->life.is_booted)
        return false;
    const Thread *culprit = NULL;
    EACH_THREAD (thread, isolate) {
        if (!thread->listing.is_launched || thread->library.is_in_native_code)
            continue;
        if (!thread->carrier.has_os_thread || !is_asleep(thread))
            return false;
        culprit = culprit ? culprit : thread;
    }
    /* While a host thread has the isolate paused, the other threads only look stuck. So wait longer
     * before giving up, as when no thread is left to blame. */
    bool is_visited = isolate->pause.holder && isolate->pause.holder->listing.is_visitor;
    bool awaits_disk = isolate->threads.users == isolate->rest.hibernator_uses;
    if (((!culprit && !awaits_disk) || is_visited) && dying_for_ns < RELEASE_PATIENCE_NS)
        return false;

    EACH_THREAD (thread, isolate)
        if (thread->carrier.has_os_thread)
            set_aside(isolate, thread);
    abandon(isolate, culprit || awaits_disk);
    if (awaits_disk)
        return true;

    char cause[256];
    char *reason = isolate->life.status.reason;
    size_t length = strlen(reason);
    describe(isolate, culprit, cause, sizeof cause);
    snprintf(reason + length, sizeof isolate->life.status.reason - length,
             "%s%s; the isolate's memory is held until that returns", length ? "; " : "", cause);
    return true;
}

bool stuck_give_up(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    bool is_given_up = give_up(isolate);
    lock_release(&isolate->threads.lock);
    return is_given_up;
}
