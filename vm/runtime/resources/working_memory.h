/* working_memory.h: what the VM holds on malloc for one thread, in amounts that the program
 * chooses: copies in natives, the verifier's and the translator's tables, and the list of monitors.
 *
 * Past a thread's first few pages it counts against limits.native_bytes, which it may overdraw so
 * that a program that has used up its native memory can go on running. None of these functions
 * collects or throws. */
#ifndef VM_RUNTIME_RESOURCES_WORKING_MEMORY_H
#define VM_RUNTIME_RESOURCES_WORKING_MEMORY_H

#include "runtime/thread.h"

enum { UNCOUNTED_WORKING_BYTES = 32 * 1024 };

/* working_memory_take adds size to t->stack.working_bytes, and is false if there is no room.
 * working_memory_give_back subtracts it again. */
bool working_memory_take(Thread *t, size_t size);
void working_memory_give_back(Thread *t, size_t size);

/* As calloc and VECTOR_RESERVE. After freeing the memory, call working_memory_give_back. */
void *working_memory_calloc(Thread *t, size_t count, size_t size);
#define WORKING_RESERVE(t, items, capacity, needed) \
    ((needed) <= (capacity) ||                      \
     working_memory_grow(t, &(items), &(capacity), needed, sizeof *(items)))
bool working_memory_grow(Thread *t, void *items_address, uint32_t *capacity, size_t needed,
                         size_t size);

#endif
