/* kernel_buffers.h: puts what an isolate's pipes and Unix sockets can hold on its account with
 * runtime/resources/budget.h.
 *
 * The kernel charges unread data in pipes and Unix sockets to the process's cgroup, and at the
 * limit it kills the process instead of refusing the write. Network sockets are left out, since the
 * kernel shrinks their buffers when memory is short. All functions are thread-safe, and none
 * collects or throws. */
#ifndef VM_RUNTIME_RESOURCES_KERNEL_BUFFERS_H
#define VM_RUNTIME_RESOURCES_KERNEL_BUFFERS_H

#include <pthread.h>

#include "runtime/types.h"

typedef struct {
    pthread_mutex_t lock;
    uint8_t *pages; /* What each descriptor has been charged, by its number. */
    uint32_t capacity;
} KernelBuffers;

void kernel_buffers_init(KernelBuffers *buffers);
void kernel_buffers_destroy(KernelBuffers *buffers);

/* For a new descriptor of any kind. False if the budget refuses it. */
bool kernel_buffers_charge(Isolate *isolate, int fd);

/* Call before closing fd. If a caller does not, the charge is refunded when the number is
 * reused. */
void kernel_buffers_refund(Isolate *isolate, int fd);

#endif
