/* failure.h: errors that a class must throw again (JVMS 5.4.3 and 5.5).
 *
 * Unless noted, these may collect. Errors are listed in the class's state, each under a key: a pool
 * index, the offset of a call site's constant with FAILURE_OF_CALL_SITE, or FAILURE_OF_INIT. */
#ifndef VM_CLASSES_FAILURE_H
#define VM_CLASSES_FAILURE_H

#include "runtime/handle.h"

enum { FAILURE_OF_INIT = 0, FAILURE_OF_CALL_SITE = 1 << 30 };

/* Lists throwable under key, unless memory has run out. Leaves no exception pending, except the
 * isolate's death. */
void failure_store(Thread *t, const Class *cls, uint32_t key, Handle throwable);

/* The error listed under key, or NULL. Never collects. */
Object *failure_find(const Thread *t, const Class *cls, uint32_t key);

/* Drops all but FAILURE_OF_INIT. The isolate must be paused. Never collects. */
void failure_forget_links(const Thread *t, const Class *cls);

/* Remembers the pending exception if it is a LinkageError, and leaves it pending. If another
 * attempt has failed first, the earlier error is thrown instead. */
void failure_remember(Thread *t, const Class *cls, uint32_t key);

/* Throws a remembered error anew, and says whether there was one. */
bool failure_repeat(Thread *t, const Class *cls, uint32_t key);

#endif
