#include "classes/cache.h"

#include <sys/param.h>

#include "base/container.h"
#include "base/hash.h"
#include "os/lock.h"
#include "os/rescue.h"

/* Bounds the time of a search, whatever bytes a program defines. */
enum { MAX_WITH_ONE_HASH = 64 };

static struct {
    pthread_mutex_t lock;
    HashTable entries;
    TAILQ_HEAD(, CacheEntry) unused; /* From the least recently used on. */
    size_t capacity;
    size_t bytes;
    size_t unused_bytes;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER, .unused = TAILQ_HEAD_INITIALIZER(cache.unused)};

uint32_t cache_hash(uint32_t seed, Bytes bytes)
{
    return (uint32_t)(hash_long(seed, (const char *)bytes.data, bytes.length) >> 32);
}

static CacheEntry *entry_of(const HashLink *link)
{
    return link ? CONTAINER_OF(link, CacheEntry, link) : NULL;
}

static uint32_t hash_entry(const HashLink *link)
{
    return CONTAINER_OF(link, const CacheEntry, link)->hash;
}

static void destroy(void *entry)
{
    ((CacheEntry *)entry)->kind->destroy(entry);
}

/* A question to an entry that the caller is a user of. */
typedef struct {
    const CacheEntry *entry;
    const void *query; /* If NULL, only its size is asked for. */
    bool matches;
    size_t size;
} Inquiry;

static void inquire(void *context)
{
    Inquiry *inquiry = context;
    const CacheKind *kind = inquiry->entry->kind;
    if (inquiry->query)
        inquiry->matches = kind->matches(inquiry->entry, inquiry->query);
    else
        inquiry->size = MIN(kind->size(inquiry->entry), UINT32_MAX);
}

/* 0 if the entry cannot be read. */
static uint32_t size_of(const CacheEntry *entry)
{
    Inquiry inquiry = {.entry = entry};
    rescue_attempt(inquire, &inquiry);
    return (uint32_t)inquiry.size;
}

/* The functions from here to search need the lock. */

static void leave_unused(CacheEntry *entry)
{
    TAILQ_REMOVE(&cache.unused, entry, unused);
    cache.unused_bytes -= entry->size;
}

/* Takes an entry out of the cache, and returns it as the new head of the list `evicted`. The
 * entries of that list are destroyed after the lock is released. */
static CacheEntry *evict(CacheEntry *entry, CacheEntry *evicted)
{
    hash_table_remove(&cache.entries, &entry->link, entry->hash);
    cache.bytes -= entry->size;
    entry->link.next = evicted ? &evicted->link : NULL;
    return entry;
}

/* The oldest unused entry with the same hash, if there is one. */
static CacheEntry *unused_namesake(const CacheEntry *entry)
{
    CacheEntry *other = entry_of(hash_table_chain(&cache.entries, entry->hash));
    while (other && (other->users || other->hash != entry->hash || other->kind != entry->kind))
        other = entry_of(other->link.next);
    return other;
}

static void unlock_and_keep(size_t unused_bytes, CacheEntry *evicted)
{
    while (cache.unused_bytes > unused_bytes) {
        CacheEntry *oldest = TAILQ_FIRST(&cache.unused);
        leave_unused(oldest);
        evicted = evict(oldest, evicted);
    }
    lock_release(&cache.lock);
    for (CacheEntry *next = NULL; evicted; evicted = next) {
        next = entry_of(evicted->link.next);
        rescue_attempt(destroy, evicted);
    }
}

static void unlock_and_trim(CacheEntry *evicted)
{
    unlock_and_keep(cache.capacity, evicted);
}

/* Returns the list of evicted entries. */
static CacheEntry *drop_user(CacheEntry *entry, bool is_worth_keeping, CacheEntry *evicted)
{
    if (--entry->users)
        return evicted;
    if (!is_worth_keeping)
        return evict(entry, evicted);
    TAILQ_INSERT_TAIL(&cache.unused, entry, unused);
    cache.unused_bytes += entry->size;
    return evicted;
}

typedef struct {
    CacheEntry *found; /* The caller is a user of it. */
    CacheEntry *evicted;
    unsigned misses;
} Search;

/* Lets go of the lock for each comparison. New entries join a chain at its end, so if nothing is
 * found, nothing matches for as long as the caller now keeps the lock. */
static Search search(const CacheKind *kind, uint32_t hash, const void *query)
{
    Search result = {0};
    CacheEntry *next = NULL;
    for (CacheEntry *each = entry_of(hash_table_chain(&cache.entries, hash)); each; each = next) {
        next = entry_of(each->link.next);
        if (each->hash != hash || each->kind != kind)
            continue;
        if (!each->users++)
            leave_unused(each);
        lock_release(&cache.lock);
        Inquiry inquiry = {.entry = each, .query = query};
        bool is_readable = rescue_attempt(inquire, &inquiry);
        lock_acquire(&cache.lock);
        if (inquiry.matches) {
            result.found = each;
            break;
        }
        next = entry_of(each->link.next);
        result.evicted = drop_user(each, is_readable, result.evicted);
        result.misses++;
    }
    return result;
}

CacheEntry *cache_take(const CacheKind *kind, uint32_t hash, const void *query)
{
    lock_acquire(&cache.lock);
    Search result = search(kind, hash, query);
    unlock_and_trim(result.evicted);
    return result.found;
}

bool cache_add(CacheEntry *entry, const void *query)
{
    entry->users = 1;
    entry->size = size_of(entry);
    lock_acquire(&cache.lock);
    Search result = search(entry->kind, entry->hash, query);
    bool is_added = !result.found && hash_table_make_room(&cache.entries, hash_entry);
    if (is_added && result.misses >= MAX_WITH_ONE_HASH) {
        CacheEntry *namesake = unused_namesake(entry);
        is_added = namesake != NULL;
        if (namesake) {
            leave_unused(namesake);
            result.evicted = evict(namesake, result.evicted);
        }
    }
    if (is_added) {
        cache.bytes += entry->size;
        hash_table_add(&cache.entries, &entry->link, entry->hash);
    }
    unlock_and_trim(result.found ? drop_user(result.found, true, result.evicted) : result.evicted);
    return is_added;
}

void cache_retain(CacheEntry *entry)
{
    lock_acquire(&cache.lock);
    entry->users++;
    lock_release(&cache.lock);
}

void cache_release(CacheEntry *entry, bool is_worth_keeping)
{
    uint32_t size = size_of(entry);
    lock_acquire(&cache.lock);
    if (size > entry->size) {
        cache.bytes += size - entry->size;
        entry->size = size;
    }
    unlock_and_trim(drop_user(entry, is_worth_keeping && size, NULL));
}

void cache_set_capacity(size_t bytes)
{
    lock_acquire(&cache.lock);
    cache.capacity = bytes;
    lock_release(&cache.lock);
}

void cache_trim(void)
{
    lock_acquire(&cache.lock);
    unlock_and_trim(NULL);
}

bool cache_shed(size_t bytes)
{
    lock_acquire(&cache.lock);
    size_t unused = cache.unused_bytes;
    unlock_and_keep(unused > bytes ? unused - bytes : 0, NULL);
    return unused > 0;
}

void cache_count(AtollInfo *info)
{
    lock_acquire(&cache.lock);
    info->class_cache_bytes = cache.bytes;
    info->class_cache_unused_bytes = cache.unused_bytes;
    lock_release(&cache.lock);
}
