/* reclaim.h: freeing a domain's replaced code, and what it keeps for classes that are dead.
 *
 * The caller holds the domain's lock. While a compiler works in the domain, nothing is freed. */
#ifndef VM_JIT_CODE_RECLAIM_H
#define VM_JIT_CODE_RECLAIM_H

#include "jit/code/domain.h"

/* paused is NULL, or an isolate of the domain whose threads all stand still. If it is the only one,
 * its stacks tell which code is still running. */
void reclaim_domain(Domain *domain, const Isolate *paused);

#endif
