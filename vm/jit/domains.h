/* domains.h: which domain an isolate belongs to, and how long domains last.
 *
 * A few domains are kept after their last isolate, for the next run of the same program, unless the
 * code cache is full. Any thread may call these. */
#ifndef VM_JIT_DOMAINS_H
#define VM_JIT_DOMAINS_H

#include "jit/domain.h"

/* Sets the isolate's domain, if its program has one, has run often, or may_create is set.
 * Returns it, or NULL. */
Domain *domains_join(Isolate *isolate, bool may_create);

/* For an isolate that has no threads left, and has released its classes. */
void domains_leave(Isolate *isolate);

/* A compiler's use of a domain. It begins while an isolate is sure to be in it. */
void domains_begin_compiling(Domain *domain);
void domains_end_compiling(Domain *domain);

#endif
