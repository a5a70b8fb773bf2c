/* What the rest of the VM asks of the compiler at its start, at a collection and at an isolate's
 * end; see interp/compiled.h. */
#include <errno.h>

#include "jit/code/code_cache.h"
#include "jit/code/domain_pool.h"
#include "jit/code/facts.h"
#include "jit/code/reclaim.h"
#include "jit/compile.h"
#include "jit/queue.h"
#include "os/lock.h"
#include "runtime/isolate.h"

int compiled_init(void)
{
    return code_cache_init() ? queue_start() : errno;
}

void compiled_count(AtollInfo *info)
{
    compile_count(info);
}

void compiled_final_replaced(const Thread *t)
{
    if (t->isolate->tiering.domain)
        facts_forget(t->heap_base);
}

void compiled_classes_unloaded(Isolate *isolate, char *heap_base, int64_t collected_at)
{
    Domain *domain = isolate->tiering.domain;
    if (!domain)
        return;
    facts_forget(heap_base);
    compiled_leave_former_domain(isolate);
    lock_acquire(&domain->lock);
    reclaim_domain(domain, isolate, collected_at);
    lock_release(&domain->lock);
}

void compiled_isolate_ended(Isolate *isolate)
{
    if (!isolate->tiering.domain)
        return;
    queue_forget(isolate);
    domain_pool_leave(isolate);
}
