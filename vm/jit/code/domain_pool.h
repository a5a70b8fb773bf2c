/* domain_pool.h: all the domains of the process: which one an isolate joins, and how long each
 * lasts.
 *
 * A few domains are kept after their last isolate has gone, for the next run of the same program,
 * unless the code cache is crowded. Any thread may call these. */
#ifndef VM_JIT_CODE_DOMAIN_POOL_H
#define VM_JIT_CODE_DOMAIN_POOL_H

#include "jit/code/domain.h"

/* Puts the isolate in its program's domain, and returns that. If there is none, creates one only if
 * may_create is set or the program has run often, and otherwise returns NULL. */
Domain *domain_pool_join(Isolate *isolate, bool may_create);

/* For a paused isolate that has a domain, and is about to diverge. The first makes it a private
 * domain, or returns NULL. The second moves it there. The former domain goes on counting it until
 * the third is called, since some of its frames may still be in that domain's code. */
Domain *domain_pool_create_private(const Isolate *isolate);
void domain_pool_move(Isolate *isolate, Domain *own);
void domain_pool_leave_former(Isolate *isolate);

/* For an isolate that has no threads left, and has released its classes. */
void domain_pool_leave(Isolate *isolate);

/* Keep a domain, and all that is in it, from being freed during a compilation. At the beginning,
 * some isolate must be in the domain. */
void domain_pool_begin_compiling(Domain *domain);
void domain_pool_end_compiling(Domain *domain);

#endif
