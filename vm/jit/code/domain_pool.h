/* domain_pool.h: which domain an isolate belongs to, and how long domains last.
 *
 * A few domains are kept after their last isolate, for the next run of the same program, unless the
 * code cache is full. Any thread may call these. */
#ifndef VM_JIT_CODE_DOMAIN_POOL_H
#define VM_JIT_CODE_DOMAIN_POOL_H

#include "jit/code/domain.h"

/* Sets the isolate's domain, if its program has one, has run often, or may_create is set.
 * Returns it, or NULL. */
Domain *domain_pool_join(Isolate *isolate, bool may_create);

/* For an isolate that has no threads left, and has released its classes. */
void domain_pool_leave(Isolate *isolate);

/* A compiler's use of a domain. It begins while an isolate is sure to be in it. */
void domain_pool_begin_compiling(Domain *domain);
void domain_pool_end_compiling(Domain *domain);

#endif
