#include "runtime/resources/mappings.h"

#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/vector.h"
#include "runtime/exception.h"
#include "runtime/resources/ledger.h"
#include "runtime/resources/notices.h"
#include "runtime/resources/rations.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/safepoint.h"

enum {
    MAPPINGS_PER_FILE = 4, /* Mappings allowed for each file in limits.open_files. */
    MAPPINGS_AHEAD = 16,
};

/* In order of address. The list changes only during a pause, so running threads read it freely. */
struct Mappings {
    Mapping *items;
    uint32_t count;
    uint32_t capacity;
    uint32_t file_count;
    size_t address_bytes;
};

static _Thread_local sigjmp_buf *volatile escape;

/* How many mappings start at or before address. */
static uint32_t rank(const Mappings *mappings, uintptr_t address)
{
    uint32_t low = 0;
    for (uint32_t high = mappings->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)mappings->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Mapping *find(const Mappings *mappings, uintptr_t address)
{
    uint32_t before = mappings ? rank(mappings, address) : 0;
    Mapping *mapping = before ? &mappings->items[before - 1] : NULL;
    return mapping && address - (uintptr_t)mapping->start < mapping->size ? mapping : NULL;
}

const Mapping *mappings_get(const Isolate *isolate, uint32_t index)
{
    const Mappings *mappings = isolate->resources.mappings;
    return mappings && index < mappings->count ? &mappings->items[index] : NULL;
}

static size_t bytes_from(const Mapping *mapping, uintptr_t address)
{
    return (uintptr_t)mapping->start + mapping->size - address;
}

bool mappings_excuse(Thread *t, uintptr_t address)
{
    if (t->carrier.is_safe || !find(t->isolate->resources.mappings, address))
        return false;
    if (escape)
        siglongjmp(*escape, 1);
    t->carrier.attention |= ATTENTION_FAULT;
    return true;
}

void mappings_throw_fault(Thread *t)
{
    t->carrier.attention &= ~(uint32_t)ATTENTION_FAULT;
    exception_throw(t, JDK_INTERNAL_ERROR,
                    "a fault occurred in a recent unsafe memory access operation");
}

/* The fault handler does not change the signal mask, so sigsetjmp need not save it. */
bool mappings_attempt_slow(Thread *t, MappedAccess *access, void *context)
{
    sigjmp_buf here;
    if (sigsetjmp(here, false)) {
        escape = NULL;
        mappings_throw_fault(t);
        return false;
    }
    escape = &here;
    access(context);
    escape = NULL;
    return true;
}

typedef struct {
    void *to;
    const void *from;
    size_t size;
} Copy;

static void copy(void *context)
{
    const Copy *job = context;
    memcpy(job->to, job->from, job->size);
}

bool mappings_copy(Thread *t, void *to, const void *from, size_t size)
{
    return mappings_attempt(t, copy, &(Copy){to, from, size});
}

static void *map_nothing(void *place, size_t size, int flags)
{
    return mmap(place, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

/* The caller has reserved room in the list. */
static Mapping *insert(Mappings *mappings, Mapping mapping)
{
    uint32_t index = rank(mappings, (uintptr_t)mapping.start);
    Mapping *place = &mappings->items[index];
    memmove(place + 1, place, (mappings->count++ - index) * sizeof *place);
    *place = mapping;
    rations_count_mappings(1, 0);
    return place;
}

static bool are_one_vacancy(const Mapping *first, const Mapping *second)
{
    return first->is_vacant && second->is_vacant && first->start + first->size == second->start;
}

static void join_with_next(Mappings *mappings, Mapping *mapping)
{
    if (mapping + 1 == mappings->items + mappings->count || !are_one_vacancy(mapping, mapping + 1))
        return;
    mapping->size += mapping[1].size;
    rations_count_mappings(-1, 0);
    const Mapping *last = &mappings->items[--mappings->count];
    memmove(mapping + 1, mapping + 2, (size_t)(last - mapping - 1) * sizeof *mapping);
}

static Mapping *reserve(Isolate *isolate, size_t size)
{
    Mappings *mappings = isolate->resources.mappings;
    if (!rations_allow_addresses(isolate, mappings->address_bytes, size))
        return NULL;
    char *start = map_nothing(NULL, size, 0);
    if (start == MAP_FAILED)
        return NULL;
    mappings->address_bytes += size;
    rations_count_mappings(0, (int64_t)size);
    return insert(mappings, (Mapping){start, size, .is_vacant = true});
}

/* Reserves addresses for at least wanted bytes. The size is a power of two, so that a file that is
 * mapped anew as it grows does not need new addresses each time. An isolate with many files gets
 * room for several more at once, since each vacant remainder also counts as a mapping in the
 * kernel. */
static Mapping *add_vacancy(Isolate *isolate, size_t wanted)
{
    const Mappings *mappings = isolate->resources.mappings;
    size_t size = wanted * MIN(MAPPINGS_AHEAD, 1 + mappings->file_count / MAPPINGS_AHEAD);
    size = MIN(size, wanted + mappings->address_bytes);
    return reserve(isolate, (size_t)1 << (64 - __builtin_clzll(size - 1)));
}

static Mapping *find_vacancy(Isolate *isolate, size_t size)
{
    const Mappings *mappings = isolate->resources.mappings;
    Mapping *best = NULL;
    for (Mapping *each = mappings->items; each < mappings->items + mappings->count; each++)
        if (each->is_vacant && each->size >= size && (!best || each->size < best->size))
            best = each;
    return best ? best : add_vacancy(isolate, size);
}

/* The part of a vacancy from `place` on. */
static Mapping *split_vacancy(Mappings *mappings, char *place)
{
    Mapping *vacancy = find(mappings, (uintptr_t)place);
    size_t size = bytes_from(vacancy, (uintptr_t)place);
    if (size == vacancy->size)
        return vacancy;
    vacancy->size -= size;
    return insert(mappings, (Mapping){place, size, .is_vacant = true});
}

/* Moves the mapping into addresses that the isolate has reserved: to `place`, unless that is NULL.
 * Returns its new address, or NULL if it could not be moved. */
static void *move_in(Isolate *isolate, char *place, Mapping mapping)
{
    Mappings *mappings = isolate->resources.mappings;
    Mapping *vacancy = place ? split_vacancy(mappings, place) : find_vacancy(isolate, mapping.size);
    if (!vacancy)
        return NULL;
    Mapping rest = {vacancy->start + mapping.size, vacancy->size - mapping.size, .is_vacant = true};
    mapping.start = mremap(mapping.start, mapping.size, mapping.size, MREMAP_MAYMOVE | MREMAP_FIXED,
                           vacancy->start);
    if (mapping.start == MAP_FAILED) {
        /* The kernel may have unmapped the place before it failed. */
        map_nothing(vacancy->start, mapping.size, MAP_FIXED_NOREPLACE);
        return NULL;
    }
    *vacancy = mapping;
    if (rest.size)
        insert(mappings, rest);
    mappings->file_count++;
    return mapping.start;
}

static bool has_room(Isolate *isolate)
{
    const Mappings *mappings = isolate->resources.mappings;
    uint64_t limit = (uint64_t)MAPPINGS_PER_FILE * isolate->options->spec.limits.open_files;
    if (limit && mappings->file_count >= limit) {
        notice_met(isolate, MET_OPEN_FILES, "it has four times as many mappings");
        return false;
    }
    return rations_allow_mapping(isolate, mappings->count);
}

/* Makes room in the list for two more. */
static bool prepare_list(Isolate *isolate)
{
    if (!isolate->resources.mappings)
        isolate->resources.mappings = calloc(1, sizeof *isolate->resources.mappings);
    Mappings *mappings = isolate->resources.mappings;
    return mappings && VECTOR_RESERVE(mappings->items, mappings->capacity, mappings->count + 2);
}

static void *admit(Isolate *isolate, char *place, Mapping mapping)
{
    if (!prepare_list(isolate) || !has_room(isolate) ||
        (mapping.is_private && !ledger_charge(isolate->resources.ledger, mapping.size)))
        return NULL;
    void *address = move_in(isolate, place, mapping);
    if (!address && mapping.is_private)
        ledger_refund(isolate->resources.ledger, mapping.size);
    return address;
}

void *mappings_add_at(Thread *t, void *place, Mapping mapping)
{
    safepoint_begin(t);
    void *address = admit(t->isolate, place, mapping);
    safepoint_end(t);
    return address;
}

void *mappings_add(Thread *t, void *address, size_t size, bool is_writable, bool is_private)
{
    return mappings_add_at(
        t, NULL, (Mapping){address, align_up(size, PAGE_BYTES), false, is_writable, is_private});
}

void *mappings_add_vacancy(Thread *t, size_t size)
{
    safepoint_begin(t);
    const Mapping *vacancy = prepare_list(t->isolate) ? reserve(t->isolate, size) : NULL;
    void *start = vacancy ? vacancy->start : NULL;
    safepoint_end(t);
    return start;
}

static bool vacate(Isolate *isolate, Mapping *mapping)
{
    Mappings *mappings = isolate->resources.mappings;
    if (map_nothing(mapping->start, mapping->size, MAP_FIXED) == MAP_FAILED)
        return false;
    if (mapping->is_private)
        ledger_refund(isolate->resources.ledger, mapping->size);
    mappings->file_count--;
    *mapping = (Mapping){mapping->start, mapping->size, .is_vacant = true};
    join_with_next(mappings, mapping);
    if (mapping != mappings->items)
        join_with_next(mappings, mapping - 1);
    return true;
}

int mappings_remove(Thread *t, void *address, size_t size)
{
    safepoint_begin(t);
    Mapping *mapping = find(t->isolate->resources.mappings, (uintptr_t)address);
    bool is_listed = mapping && !mapping->is_vacant && mapping->start == address &&
                     mapping->size == align_up(size, PAGE_BYTES);
    int error = !is_listed ? EINVAL : vacate(t->isolate, mapping) ? 0 : errno;
    safepoint_end(t);
    return error;
}

bool mappings_allow(const Thread *t, uintptr_t address, size_t size, bool is_write)
{
    const Mapping *mapping = find(t->isolate->resources.mappings, address);
    return mapping && !mapping->is_vacant && size <= bytes_from(mapping, address) &&
           (mapping->is_writable || !is_write);
}

bool mappings_reserve(const Thread *t, uintptr_t address, size_t size)
{
    for (const Mapping *mapping; (mapping = find(t->isolate->resources.mappings, address));) {
        size_t part = bytes_from(mapping, address);
        if (size <= part)
            return true;
        address += part;
        size -= part;
    }
    return false;
}

void mappings_destroy(Mappings *mappings)
{
    if (!mappings)
        return;
    for (uint32_t i = 0; i < mappings->count; i++)
        munmap(mappings->items[i].start, mappings->items[i].size);
    rations_count_mappings(-(int64_t)mappings->count, -(int64_t)mappings->address_bytes);
    free(mappings->items);
    free(mappings);
}
