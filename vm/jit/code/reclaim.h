/* reclaim.h: freeing a domain's replaced code, and what it keeps for classes that are dead.
 *
 * The caller holds the domain's lock. While a compiler works in the domain, nothing is freed. */
#ifndef VM_JIT_CODE_RECLAIM_H
#define VM_JIT_CODE_RECLAIM_H

#include "jit/code/domain.h"

/* paused is NULL, or an isolate of the domain whose threads are all stopped. If it is the domain's
 * only isolate, its stacks show which replaced code is still running, and the rest is freed.
 * collected_at is when a full collection began that has just marked its heap, and so met all its
 * frozen frames; or 0. */
void reclaim_domain(Domain *domain, const Isolate *paused, int64_t collected_at);

#endif
