/* handle.h: references that stay valid while the collector moves objects, and scratch memory.
 *
 * A handle names a root slot owned by one thread. The collector rewrites the slot, so read it again
 * after anything that may collect: whatever allocates, throws, blocks or runs Java code. Every
 * native method runs in a scope of its own; a loop that makes handles needs a scope for each
 * iteration. */
#ifndef VM_RUNTIME_HANDLE_H
#define VM_RUNTIME_HANDLE_H

#include <assert.h>
#include <stdarg.h>

#include "runtime/thread.h"

typedef struct {
    Object **slot;
} Handle;

typedef struct {
    Thread *thread;
    Object **handle_top;
    Scratch *scratch;
} HandleScope;

/* How many handles C code may count on between one call into Java and the next. */
enum { HANDLES_PER_CALL = 2048 };

void scratch_release(Thread *t, const Scratch *keep);

static inline HandleScope handle_scope_open(Thread *t)
{
    return (HandleScope){t, t->stack.handle_top, t->stack.scratch};
}

/* Releases every handle and all scratch memory made since the scope was opened. */
static inline void handle_scope_close(const HandleScope *scope)
{
    scope->thread->stack.handle_top = scope->handle_top;
    if (UNLIKELY(scope->thread->stack.scratch != scope->scratch))
        scratch_release(scope->thread, scope->scratch);
}

/* Opens a scope that closes with the enclosing block, however that is left. */
#define HANDLE_SCOPE(t)                                                                  \
    __attribute__((cleanup(handle_scope_close), unused)) const HandleScope block_scope = \
        handle_scope_open(t)

/* Roots object, which may be NULL. Never collects. */
static inline Handle handle_new(Thread *t, Object *object)
{
    assert(t->stack.handle_top < t->stack.handles_end);
    *t->stack.handle_top = object;
    return (Handle){t->stack.handle_top++};
}

static inline Object *handle_get(Handle handle)
{
    return *handle.slot;
}

static inline void handle_set(Handle handle, Object *object)
{
    *handle.slot = object;
}

/* Uninitialised memory that lasts until the current scope closes; see working_memory.h for what it
 * counts against. Collects only if it fails, when it returns NULL with OutOfMemoryError pending. */
void *scratch_alloc(Thread *t, size_t size);
char *scratch_printf(Thread *t, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *scratch_vprintf(Thread *t, const char *format, va_list args);

/* As scratch_alloc, for work that can be done in pieces: reduces *size if that much is not
 * available. */
void *scratch_alloc_buffer(Thread *t, size_t *size);

#endif
