#include "classes/metaspace.h"

#include "gc/heap.h"
#include "os/lock.h"
#include "runtime/class_state.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/resources/notices.h"
#include "runtime/resources/shortage.h"

enum { OVERDRAFT_BYTES = 256 * 1024, OVERDRAFT_DIVISOR = 16, ID_SHARE_DIVISOR = 24 };

bool metaspace_throw(Thread *t)
{
    exception_throw_out_of_memory(t, "Metaspace");
    return false;
}

static uint64_t limit_of(const Isolate *isolate)
{
    uint64_t limit = isolate->options->spec.limits.metaspace_bytes;
    return limit ? limit : INT64_MAX;
}

static bool add_within(Isolate *isolate, size_t bytes, uint64_t most)
{
    uint64_t seen = isolate->classes.metaspace_bytes;
    do {
        if (bytes && seen + bytes > most)
            return false;
    } while (!atomic_compare_exchange_weak(&isolate->classes.metaspace_bytes, &seen, seen + bytes));
    return true;
}

static bool add_or_refuse(Isolate *isolate, size_t bytes, uint64_t most)
{
    bool fits = add_within(isolate, bytes, most);
    if (!fits)
        notice_met(isolate, MET_METASPACE, NULL);
    return fits;
}

bool metaspace_take(Thread *t, size_t bytes)
{
    Isolate *isolate = t->isolate;
    if (!bytes || (budget_permits(isolate, bytes) && add_within(isolate, bytes, limit_of(isolate))))
        return true;
    heap_collect(t);
    if (!budget_permits(isolate, bytes) && !shortage_await_relief(t))
        return false;
    if (!budget_permits(isolate, bytes)) {
        budget_report_refusal(isolate);
        return metaspace_throw(t);
    }
    return add_or_refuse(isolate, bytes, limit_of(isolate)) || metaspace_throw(t);
}

bool metaspace_overdraw(Isolate *isolate, size_t bytes)
{
    uint64_t limit = limit_of(isolate);
    return add_or_refuse(isolate, bytes, limit + limit / OVERDRAFT_DIVISOR + OVERDRAFT_BYTES);
}

void metaspace_give_back(Isolate *isolate, size_t bytes)
{
    isolate->classes.metaspace_bytes -= bytes;
}

/* Adds bytes that the isolate has taken to the count in the class's state, so that unloading gives
 * them back. If the 32-bit count would overflow, gives them back at once and returns false. */
static bool assign(const Thread *t, const Class *cls, size_t bytes)
{
    _Atomic uint32_t *account = &class_state_peek(t, class_table[cls->owner_id])->metaspace_bytes;
    uint32_t seen = *account;
    while (seen + bytes <= UINT32_MAX)
        if (atomic_compare_exchange_weak(account, &seen, (uint32_t)(seen + bytes)))
            return true;
    metaspace_give_back(t->isolate, bytes);
    return false;
}

bool metaspace_take_for(Thread *t, const Class *cls, size_t bytes)
{
    return !cls->owner_id ||
           (metaspace_take(t, bytes) && (assign(t, cls, bytes) || metaspace_throw(t)));
}

bool metaspace_overdraw_for(const Thread *t, const Class *cls, size_t bytes)
{
    return !cls->owner_id || (metaspace_overdraw(t->isolate, bytes) && assign(t, cls, bytes));
}

/* The first quarter of the class ids go to whoever asks. After that an isolate may hold only a
 * small fraction of the ids that are left. So each greedy isolate gets fewer than the one before,
 * and some always remain for isolates that need few. */
static bool is_within_share(Isolate *isolate)
{
    uint32_t left = class_ids_left();
    if (left > MAX_CLASSES / 4 * 3 || isolate_is_foreground(isolate))
        return true;
    lock_acquire(&isolate->classes.lock);
    uint32_t held = isolate->classes.list.count;
    lock_release(&isolate->classes.lock);
    return held < left / ID_SHARE_DIVISOR;
}

bool metaspace_admit_class(Thread *t)
{
    if (is_within_share(t->isolate))
        return true;
    heap_collect(t);
    if (is_within_share(t->isolate))
        return true;
    notice_met(t->isolate, MET_METASPACE, "it has its share of all that the server can hold");
    return metaspace_throw(t);
}

Space *metaspace_new_space(Isolate *isolate)
{
    return isolate->classes.are_lasting ? space_new_lasting() : space_new_on(shelves_own(isolate));
}
