#include "runtime/resources/ledger.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/container.h"
#include "base/hash.h"
#include "base/hash_table.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/resources/notices.h"

typedef struct {
    HashLink link;
    void *address;
    size_t size;
    LedgerRelease *release;
} Holding;

struct Ledger {
    pthread_mutex_t lock;
    HashTable holdings; /* By address. */
    Isolate *isolate;
    uint64_t limit_bytes;
    _Atomic uint64_t allocated_bytes;
};

enum { OVERDRAFT_BYTES = 8 << 20 };

static uint32_t hash_address(const void *address)
{
    return ((uintptr_t)address * HASH_SPREAD) >> 32;
}

static uint32_t hash_holding(const HashLink *link)
{
    return hash_address(CONTAINER_OF(link, Holding, link)->address);
}

/* These three need the lock. */

static Holding *find(const Ledger *ledger, const void *address, LedgerRelease *release)
{
    for (HashLink *link = hash_table_chain(&ledger->holdings, hash_address(address)); link;
         link = link->next) {
        Holding *holding = CONTAINER_OF(link, Holding, link);
        if (holding->address == address && holding->release == release)
            return holding;
    }
    return NULL;
}

static void list(Ledger *ledger, Holding *holding)
{
    hash_table_make_room(&ledger->holdings, hash_holding);
    hash_table_add(&ledger->holdings, &holding->link, hash_address(holding->address));
}

static Holding *unlist(Ledger *ledger, const void *address, LedgerRelease *release)
{
    Holding *holding = find(ledger, address, release);
    if (holding)
        hash_table_remove(&ledger->holdings, &holding->link, hash_address(address));
    return holding;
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

static bool release_holding(HashLink *link, __attribute__((unused)) void *context)
{
    Holding *holding = CONTAINER_OF(link, Holding, link);
    holding->release(holding->address, holding->size);
    free(holding);
    return true;
}

void ledger_destroy(Ledger *ledger)
{
    if (!ledger)
        return;
    hash_table_sweep(&ledger->holdings, release_holding, NULL);
    pthread_mutex_destroy(&ledger->lock);
    hash_table_free(&ledger->holdings);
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
    Holding *holding = malloc(sizeof *holding);
    if (!holding)
        return false;
    *holding = (Holding){.address = address, .size = size, .release = release};
    lock_acquire(&ledger->lock);
    list(ledger, holding);
    lock_release(&ledger->lock);
    return true;
}

static bool take(Ledger *ledger, const void *address, LedgerRelease *release, size_t *size)
{
    lock_acquire(&ledger->lock);
    Holding *holding = unlist(ledger, address, release);
    lock_release(&ledger->lock);
    if (!holding)
        return false;
    *size = holding->size;
    free(holding);
    return true;
}

bool ledger_remove(Ledger *ledger, void *address, LedgerRelease *release)
{
    size_t size;
    return take(ledger, address, release, &size);
}

bool ledger_contains(Ledger *ledger, void *address, LedgerRelease *release)
{
    lock_acquire(&ledger->lock);
    bool found = find(ledger, address, release) != NULL;
    lock_release(&ledger->lock);
    return found;
}

static void release_memory(void *address, size_t size)
{
    (void)size;
    free(address);
}

/* False, with the memory as it was, if the limit or the system refuses. */
static bool resize(Ledger *ledger, Holding *holding, size_t size)
{
    size_t growth = size > holding->size ? size - holding->size : 0;
    if (!ledger_charge(ledger, growth))
        return false;
    void *memory = realloc(holding->address, size ? size : 1);
    ledger_refund(ledger, memory ? holding->size + growth - size : growth);
    if (memory)
        *holding = (Holding){.address = memory, .size = size, .release = release_memory};
    return memory != NULL;
}

/* If malloc gives out an address that is listed, a native library has freed it. Needs the lock. */
static void forget_freed(Ledger *ledger, const void *address)
{
    Holding *stale = unlist(ledger, address, release_memory);
    if (stale)
        ledger_refund(ledger, stale->size);
    free(stale);
}

void *ledger_realloc(Ledger *ledger, void *address, size_t size)
{
    lock_acquire(&ledger->lock);
    Holding *holding =
        address ? unlist(ledger, address, release_memory) : calloc(1, sizeof *holding);
    void *memory = holding && resize(ledger, holding, size) ? holding->address : NULL;
    if (memory)
        forget_freed(ledger, memory);
    if (holding && holding->address)
        list(ledger, holding);
    else
        free(holding);
    lock_release(&ledger->lock);
    return memory;
}

void *ledger_malloc(Ledger *ledger, size_t size)
{
    void *memory = ledger_realloc(ledger, NULL, size);
    /* A snapshot would take what malloc has left there, half overwritten, for an address. */
    if (memory && ledger->isolate->options->spec.snapshot.is_wanted)
        memset(memory, 0, size);
    return memory;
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

void ledger_forget(void *address, size_t size)
{
    (void)address;
    (void)size;
}

typedef struct {
    void (*visit)(void *context, void *address, size_t size);
    void *context;
    bool is_all_memory;
} MemoryVisit;

static bool visit_holding(HashLink *link, void *context)
{
    MemoryVisit *visit = context;
    const Holding *holding = CONTAINER_OF(link, Holding, link);
    if (holding->release == release_memory)
        visit->visit(visit->context, holding->address, holding->size);
    else if (holding->release != ledger_forget)
        visit->is_all_memory = false;
    return false;
}

bool ledger_visit_memory(Ledger *ledger, void (*visit)(void *context, void *address, size_t size),
                         void *context)
{
    MemoryVisit all = {visit, context, true};
    lock_acquire(&ledger->lock);
    hash_table_sweep(&ledger->holdings, visit_holding, &all);
    lock_release(&ledger->lock);
    return all.is_all_memory;
}
