#include "os/own_threads.h"

#include <stdatomic.h>
#include <time.h>

#include "base/kernel_file.h"
#include "os/clock.h"

enum { PATIENCE_MS = 50 };

static _Atomic int64_t entered = 1;
static _Atomic int64_t left;

void own_threads_enter(void)
{
    entered++;
}

void own_threads_leave(void)
{
    left++;
}

/* A thread that had entered before the kernel's count, and had not left after it, is in it. */
static bool is_count_explained(void)
{
    int64_t entered_before = entered;
    KernelFile status;
    kernel_file_read(&status, "/proc/self", "status");
    return kernel_file_number(&status, "\nThreads:") == entered_before - left;
}

bool own_threads_are_all(void)
{
    for (int waited_ms = 0; waited_ms < PATIENCE_MS; waited_ms++) {
        if (is_count_explained())
            return true;
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    }
    return false;
}
