#include "runtime/resources/ledger.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/isolate.h"
#include "runtime/resources/notices.h"

typedef struct {
    void *address; /* NULL in an empty slot. */
    size_t size;
    LedgerRelease *release;
} Entry;

/* The entries are a hash table with linear probing, at most half full. */
struct Ledger {
    pthread_mutex_t lock;
    Entry *entries;
    size_t capacity; /* Zero or a power of two. */
    size_t count;
    Isolate *isolate;
    uint64_t limit_bytes;
    _Atomic uint64_t allocated_bytes;
};

enum { FIRST_CAPACITY = 8, OVERDRAFT_BYTES = 8 << 20 };

static size_t home_slot(const Ledger *ledger, const void *address)
{
    return (((uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (ledger->capacity - 1);
}

static size_t next_slot(const Ledger *ledger, size_t slot)
{
    return (slot + 1) & (ledger->capacity - 1);
}

static Entry *find(const Ledger *ledger, const void *address, LedgerRelease *release)
{
    if (!ledger->count)
        return NULL;
    for (size_t i = home_slot(ledger, address); ledger->entries[i].address;
         i = next_slot(ledger, i)) {
        if (ledger->entries[i].address == address && ledger->entries[i].release == release)
            return &ledger->entries[i];
    }
    return NULL;
}

static void insert(Ledger *ledger, Entry entry)
{
    size_t i = home_slot(ledger, entry.address);
    while (ledger->entries[i].address)
        i = next_slot(ledger, i);
    ledger->entries[i] = entry;
    ledger->count++;
}

/* Moves later entries back into the hole, so that no search stops short of them. */
static void erase(Ledger *ledger, const Entry *entry)
{
    size_t mask = ledger->capacity - 1;
    size_t hole = entry - ledger->entries;
    for (size_t i = next_slot(ledger, hole); ledger->entries[i].address; i = next_slot(ledger, i)) {
        size_t home = home_slot(ledger, ledger->entries[i].address);
        if (((i - home) & mask) >= ((i - hole) & mask)) {
            ledger->entries[hole] = ledger->entries[i];
            hole = i;
        }
    }
    ledger->entries[hole].address = NULL;
    ledger->count--;
}

static bool make_room(Ledger *ledger)
{
    if (2 * ledger->count < ledger->capacity)
        return true;
    Entry *old = ledger->entries;
    size_t old_capacity = ledger->capacity;
    size_t capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
    Entry *entries = calloc(capacity, sizeof *entries);
    if (!entries)
        return false;

    ledger->entries = entries;
    ledger->capacity = capacity;
    ledger->count = 0;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].address)
            insert(ledger, old[i]);
    }
    free(old);
    return true;
}

Ledger *ledger_new(Isolate *isolate)
{
    uint64_t limit_bytes = isolate->options->spec.limits.native_bytes;
    Ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger)
        return NULL;
    pthread_mutex_init(&ledger->lock, NULL);
    ledger->isolate = isolate;
    ledger->limit_bytes = limit_bytes ? limit_bytes : PTRDIFF_MAX;
    return ledger;
}

void ledger_destroy(Ledger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = 0; i < ledger->capacity; i++) {
        const Entry *entry = &ledger->entries[i];
        if (entry->address)
            entry->release(entry->address, entry->size);
    }
    pthread_mutex_destroy(&ledger->lock);
    free(ledger->entries);
    free(ledger);
}

uint64_t ledger_allocated_bytes(Ledger *ledger)
{
    return ledger->allocated_bytes;
}

static bool charge_within(Ledger *ledger, size_t size, uint64_t most)
{
    uint64_t seen = ledger->allocated_bytes;
    do {
        if (size > (seen < most ? most - seen : 0)) {
            notice_met(ledger->isolate, MET_NATIVE, NULL);
            return false;
        }
    } while (!atomic_compare_exchange_weak(&ledger->allocated_bytes, &seen, seen + size));
    if (budget_take(ledger->isolate, size))
        return true;
    ledger->allocated_bytes -= size;
    budget_report_refusal(ledger->isolate);
    return false;
}

bool ledger_charge(Ledger *ledger, size_t size)
{
    return charge_within(ledger, size, ledger->limit_bytes);
}

bool ledger_overdraw(Ledger *ledger, size_t size)
{
    return charge_within(ledger, size, ledger->limit_bytes + OVERDRAFT_BYTES);
}

void ledger_refund(Ledger *ledger, size_t size)
{
    ledger->allocated_bytes -= size;
    budget_give_back(ledger->isolate, size);
}

bool ledger_add(Ledger *ledger, void *address, size_t size, LedgerRelease *release)
{
    pthread_mutex_lock(&ledger->lock);
    bool has_room = make_room(ledger);
    if (has_room)
        insert(ledger, (Entry){address, size, release});
    pthread_mutex_unlock(&ledger->lock);
    return has_room;
}

static bool take(Ledger *ledger, const void *address, LedgerRelease *release, size_t *size)
{
    pthread_mutex_lock(&ledger->lock);
    const Entry *entry = find(ledger, address, release);
    if (entry) {
        *size = entry->size;
        erase(ledger, entry);
    }
    pthread_mutex_unlock(&ledger->lock);
    return entry != NULL;
}

bool ledger_remove(Ledger *ledger, void *address, LedgerRelease *release)
{
    size_t size;
    return take(ledger, address, release, &size);
}

bool ledger_contains(Ledger *ledger, void *address, LedgerRelease *release)
{
    pthread_mutex_lock(&ledger->lock);
    bool found = find(ledger, address, release) != NULL;
    pthread_mutex_unlock(&ledger->lock);
    return found;
}

static void release_memory(void *address, size_t size)
{
    (void)size;
    free(address);
}

static void *resize(Ledger *ledger, void *address, size_t size)
{
    const Entry *old = address ? find(ledger, address, release_memory) : NULL;
    if (address ? !old : !make_room(ledger))
        return NULL;
    size_t old_size = old ? old->size : 0;
    size_t growth = size > old_size ? size - old_size : 0;
    if (!ledger_charge(ledger, growth))
        return NULL;
    void *memory = realloc(address, size ? size : 1);
    ledger_refund(ledger, memory ? old_size + growth - size : growth);
    if (!memory)
        return NULL;

    if (old)
        erase(ledger, old);
    insert(ledger, (Entry){memory, size, release_memory});
    return memory;
}

void *ledger_realloc(Ledger *ledger, void *address, size_t size)
{
    pthread_mutex_lock(&ledger->lock);
    void *memory = resize(ledger, address, size);
    pthread_mutex_unlock(&ledger->lock);
    return memory;
}

void *ledger_malloc(Ledger *ledger, size_t size)
{
    return ledger_realloc(ledger, NULL, size);
}

bool ledger_free(Ledger *ledger, void *address)
{
    size_t size;
    if (!take(ledger, address, release_memory, &size))
        return false;
    free(address);
    ledger_refund(ledger, size);
    return true;
}
