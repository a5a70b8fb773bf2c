#include "runtime/resources/working_memory.h"

#include "base/vector.h"
#include "runtime/isolate.h"
#include "runtime/resources/ledger.h"

static size_t counted_part(size_t bytes)
{
    return bytes > UNCOUNTED_WORKING_BYTES ? bytes - UNCOUNTED_WORKING_BYTES : 0;
}

bool working_memory_take(Thread *t, size_t size)
{
    size_t counted =
        counted_part(t->stack.working_bytes + size) - counted_part(t->stack.working_bytes);
    if (size > PTRDIFF_MAX || (counted && !ledger_overdraw(t->isolate->resources.ledger, counted)))
        return false;
    t->stack.working_bytes += size;
    return true;
}

void working_memory_give_back(Thread *t, size_t size)
{
    size_t counted =
        counted_part(t->stack.working_bytes) - counted_part(t->stack.working_bytes - size);
    t->stack.working_bytes -= size;
    if (counted)
        ledger_refund(t->isolate->resources.ledger, counted);
}

void *working_memory_calloc(Thread *t, size_t count, size_t size)
{
    if (!working_memory_take(t, count * size))
        return NULL;
    void *memory = calloc(count, size);
    if (!memory)
        working_memory_give_back(t, count * size);
    return memory;
}

bool working_memory_grow(Thread *t, void *items_address, uint32_t *capacity, size_t needed,
                         size_t size)
{
    size_t growth = (vector_capacity_for(needed) - *capacity) * size;
    if (!working_memory_take(t, growth))
        return false;
    bool has_grown = vector_grow(items_address, capacity, needed, size);
    if (!has_grown)
        working_memory_give_back(t, growth);
    return has_grown;
}
