/* The isolates are not paused together. First every method is made to forget its code, so that no
 * new call reaches that without restoring it. Then each isolate's stacks show what still runs. What
 * has been neither seen nor restored can leave; replaced code is freed on the same evidence. */
#include "jit/code/shelved_code.h"

#include "jit/code/code_cache.h"
#include "jit/code/helpers.h"
#include "jit/code/machine_frame.h"
#include "os/clock.h"
#include "os/lock.h"
#include "os/rescue.h"
#include "runtime/isolate.h"
#include "runtime/threads/visitors.h"

/* The work that a dormant domain may do, in ticks. A tick takes about 10 microseconds. */
enum { DORMANT_TICKS = 8 * 1024, DORMANT_TICKS_PER_SECOND = 128 };

bool shelved_code_stays(Domain *domain, const Isolate *isolate)
{
    int64_t since = domain->dormant_since;
    if (!since)
        return false;
    int64_t seconds = (clock_now() - since) / NS_PER_SECOND;
    if (!isolate->rest.is_hibernated ||
        ++domain->dormant_ticks > DORMANT_TICKS + seconds * DORMANT_TICKS_PER_SECOND)
        domain->dormant_since = 0;
    return domain->dormant_since != 0;
}

void shelved_code_restore(Domain *domain, MethodData *data)
{
    lock_acquire(&domain->lock);
    Compiled *code = data->shelved;
    if (code && !code->entry && code_cache_add(code, code->copy))
        domain->code_bytes += code->code_bytes;
    if (code && code->entry) {
        code->is_leaving = false;
        data->shelved = NULL;
        data->code = code;
        data->entry = code->entry;
    }
    lock_release(&domain->lock);
}

RACES static void retract(void *context)
{
    const Domain *domain = context;
    for (Compiled *code = domain->codes; code; code = code->next) {
        MethodData *data = code->data;
        if (data->code == code) {
            data->shelved = code;
            data->calls_left = 0;
            data->code = NULL;
            data->entry = (const void *)helper_stubs[HELPER_interpret];
        }
        if (code->entry)
            code->is_leaving = code->is_replaced || data->shelved == code;
    }
}

static void keep_running_code(Thread *t, __attribute__((unused)) intptr_t unused)
{
    Domain *domain = t->isolate->tiering.domain;
    lock_acquire(&domain->lock);
    EACH_THREAD (thread, t->isolate) {
        thread->tiering.profiles = NULL;
        thread->tiering.ticks_left = 0;
        for (FrameIterator it = frames_until(thread, NULL); frames_next(&it);)
            if (it.compiled)
                frame_code(it.compiled)->is_leaving = false;
    }
    lock_release(&domain->lock);
    safepoint_end(t);
}

static void shelve(Domain *domain, Compiled *code)
{
    uint8_t *copy = code->copy ? NULL : shelf_alloc(domain->shelf, SIDE_WARM, code->code_bytes);
    if (copy)
        code->copy = memcpy(copy, code->entry, code->code_bytes);
    if (!code->copy)
        return;
    domain->code_bytes -= code->code_bytes;
    code_cache_remove(code);
    code->entry = NULL;
}

/* A compiler may be looking at replaced code. */
static void remove_leaving(void *context)
{
    Domain *domain = context;
    for (Compiled **place = &domain->codes, *code = NULL; (code = *place);) {
        code->is_leaving = code->is_leaving && !code->was_frozen;
        if (code->is_leaving && code->is_replaced && !domain->compilers) {
            *place = code->next;
            domain_free_code(domain, code);
            continue;
        }
        if (code->is_leaving && code->entry && !code->is_replaced)
            shelve(domain, code);
        place = &code->next;
    }
}

/* Does the work if the domain has no other isolates than those counted. */
static bool attempt_locked(Domain *domain, size_t count, RescuedWork *work)
{
    lock_acquire(&domain->lock);
    bool may_work = domain->isolates == count && !domain->is_damaged;
    if (may_work && !rescue_attempt(work, domain))
        domain->is_damaged = true;
    lock_release(&domain->lock);
    return may_work;
}

void compiled_put_away(Isolate *const *isolates, size_t count, int64_t patience_ns)
{
    Domain *domain = isolates[0]->tiering.domain;
    shelf_wake(domain->shelf);
    if (!attempt_locked(domain, count, retract))
        return;
    domain->dormant_ticks = 0;
    domain->dormant_since = clock_now();
    for (size_t i = 0; i < count; i++)
        if (!threads_inspect(isolates[i], clock_after(patience_ns, 1), keep_running_code, 0) ||
            isolates[i]->tiering.domain != domain) /* It has woken, and diverged. */
            return;
    if (attempt_locked(domain, count, remove_leaving))
        code_cache_give_back_pages();
}
