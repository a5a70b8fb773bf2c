#include "runtime/resources/kernel_buffers.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "base/vector.h"
#include "os/lock.h"
#include "runtime/isolate.h"

/* The sizes are Linux's defaults. */
enum {
    FIRST_COUNTED = 32, /* Lower descriptors are free, to spare small programs the work. */
    PIPE_END_PAGES = 8,
    UNIX_SOCKET_PAGES = 52,
};

void kernel_buffers_init(KernelBuffers *buffers)
{
    *buffers = (KernelBuffers){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void kernel_buffers_destroy(KernelBuffers *buffers)
{
    free(buffers->pages);
}

static uint8_t pages_of(int fd)
{
    int domain = 0;
    socklen_t size = sizeof domain;
    if (getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0)
        return domain == AF_UNIX ? UNIX_SOCKET_PAGES : 0;
    return fcntl(fd, F_GETPIPE_SZ) > 0 ? PIPE_END_PAGES : 0;
}

static bool record(KernelBuffers *buffers, int fd, uint8_t pages)
{
    lock_acquire(&buffers->lock);
    uint32_t known = buffers->capacity;
    bool has_room = VECTOR_RESERVE(buffers->pages, buffers->capacity, (uint32_t)fd + 1);
    if (has_room) {
        memset(buffers->pages + known, 0, buffers->capacity - known);
        buffers->pages[fd] = pages;
    }
    lock_release(&buffers->lock);
    return has_room;
}

bool kernel_buffers_charge(Isolate *isolate, int fd)
{
    KernelBuffers *buffers = &isolate->resources.kernel_buffers;
    if (fd < FIRST_COUNTED || isolate_is_foreground(isolate))
        return true;
    kernel_buffers_refund(isolate, fd);
    uint8_t pages = pages_of(fd);
    if (!pages)
        return true;
    if (!budget_take(isolate, (size_t)pages * PAGE_BYTES)) {
        budget_report_refusal(isolate);
        return false;
    }
    if (record(buffers, fd, pages))
        return true;
    budget_give_back(isolate, (size_t)pages * PAGE_BYTES);
    return false;
}

void kernel_buffers_refund(Isolate *isolate, int fd)
{
    KernelBuffers *buffers = &isolate->resources.kernel_buffers;
    if (fd < FIRST_COUNTED)
        return;
    lock_acquire(&buffers->lock);
    if ((uint32_t)fd < buffers->capacity && buffers->pages[fd]) {
        budget_give_back(isolate, (size_t)buffers->pages[fd] * PAGE_BYTES);
        buffers->pages[fd] = 0;
    }
    lock_release(&buffers->lock);
}
