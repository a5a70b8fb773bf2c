/* mappings.h: the files that a program has mapped, and the faults in them.
 *
 * Touching a mapping past the end of its file raises SIGBUS. Compiled code then goes on after the
 * access, and gets InternalError at its next poll. C code is cut short, and so may touch a
 * program's buffer only within mappings_attempt. The mapping itself is not changed, so other
 * threads are not affected.
 *
 * Compiled code does not check a buffer's address, and a program can unmap a buffer that it still
 * holds. So unmapped addresses stay reserved for the isolate's later mappings. Touching them
 * meanwhile raises SIGSEGV, which is treated in the same way. */
#ifndef VM_RUNTIME_RESOURCES_MAPPINGS_H
#define VM_RUNTIME_RESOURCES_MAPPINGS_H

#include "runtime/isolate.h"

typedef struct {
    char *start;
    size_t size;    /* In whole pages. */
    bool is_vacant; /* No file is here any more, and every access faults. */
    bool is_writable;
    bool is_private;
} Mapping;

/* NULL past the last. Valid until the next poll. */
const Mapping *mappings_get(const Isolate *isolate, uint32_t index);

/* For the handler of SIGBUS and SIGSEGV, on the thread that made the access. False unless the
 * address is in one of the isolate's mappings. If it is, an access within mappings_attempt is
 * abandoned by longjmp. For other code this returns true, and the handler must skip the access. */
bool mappings_excuse(Thread *t, uintptr_t address);

/* Takes a mapping over, and returns where it has moved to. A private one counts as native memory.
 * NULL, with the mapping still the caller's, past a limit or when out of memory. This and
 * mappings_remove may collect. */
void *mappings_add(Thread *t, void *address, size_t size, bool is_writable, bool is_private);

/* These two lay out a restored isolate's mappings as they were. The first reserves addresses, or
 * gives NULL. The second is as mappings_add, to a place among those that is still vacant. */
void *mappings_add_vacancy(Thread *t, size_t size);
void *mappings_add_at(Thread *t, void *place, Mapping mapping);

/* Unmaps a result of mappings_add, once no other thread is in the middle of a checked access.
 * Returns 0 or an errno. */
int mappings_remove(Thread *t, void *address, size_t size);

/* Whether these bytes lie in one mapping that allows the access. The answer holds until the next
 * poll. */
bool mappings_allow(const Thread *t, uintptr_t address, size_t size, bool is_write);

/* Whether these bytes are reserved for the isolate's mappings, so that an access either reaches one
 * of its files or is excused. Once true, it stays so. */
bool mappings_reserve(const Thread *t, uintptr_t address, size_t size);

typedef void MappedAccess(void *context);
bool mappings_attempt_slow(Thread *t, MappedAccess *access, void *context);

/* Runs an access that may fault. A fault abandons it by longjmp, so it must take no lock and never
 * poll. False, with InternalError pending, if it was cut short. */
static inline bool mappings_attempt(Thread *t, MappedAccess *access, void *context)
{
    if (t->isolate->resources.mappings)
        return mappings_attempt_slow(t, access, context);
    access(context);
    return true;
}

/* memcpy within mappings_attempt. */
bool mappings_copy(Thread *t, void *to, const void *from, size_t size);

void mappings_throw_fault(Thread *t);

/* Throws and returns false if the thread's compiled code has met a fault. */
static inline bool mappings_deliver_fault(Thread *t)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(
            !(atomic_load_explicit(&t->carrier.attention, memory_order_relaxed) & ATTENTION_FAULT)))
        return true;
    mappings_throw_fault(t);
    return false;
}

void mappings_destroy(Mappings *mappings);

#endif
