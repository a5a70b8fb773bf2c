#include "classes/cache.h"

#include <pthread.h>
#include <zlib.h>

#include "base/container.h"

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
    return (uint32_t)crc32(seed, bytes.data, bytes.length);
}

static CacheEntry *entry_of(const HashLink *link)
{
    return link ? CONTAINER_OF(link, CacheEntry, link) : NULL;
}

static uint32_t hash_entry(const HashLink *link)
{
    return CONTAINER_OF(link, const CacheEntry, link)->hash;
}

/* The functions from here to unlock_and_trim need the lock. */

static CacheEntry *find(const CacheKind *kind, uint32_t hash, const void *query, unsigned *misses)
{
    CacheEntry *entry = entry_of(hash_table_chain(&cache.entries, hash));
    for (; entry; entry = entry_of(entry->link.next)) {
        if (entry->hash != hash || entry->kind != kind)
            continue;
        if (kind->matches(entry, query))
            break;
        ++*misses;
    }
    return entry;
}

static void measure(CacheEntry *entry)
{
    cache.bytes -= entry->size;
    entry->size = entry->kind->size(entry);
    cache.bytes += entry->size;
}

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

/* Evicts the oldest unused entry with the same hash, if there is one. */
static CacheEntry *evict_namesake(const CacheEntry *entry)
{
    CacheEntry *other = entry_of(hash_table_chain(&cache.entries, entry->hash));
    while (other && (other->users || other->hash != entry->hash || other->kind != entry->kind))
        other = entry_of(other->link.next);
    if (!other)
        return NULL;
    leave_unused(other);
    return evict(other, NULL);
}

static void unlock_and_keep(size_t unused_bytes, CacheEntry *evicted)
{
    while (cache.unused_bytes > unused_bytes) {
        CacheEntry *oldest = TAILQ_FIRST(&cache.unused);
        leave_unused(oldest);
        evicted = evict(oldest, evicted);
    }
    pthread_mutex_unlock(&cache.lock);
    for (CacheEntry *next = NULL; evicted; evicted = next) {
        next = entry_of(evicted->link.next);
        evicted->kind->destroy(evicted);
    }
}

static void unlock_and_trim(CacheEntry *evicted)
{
    unlock_and_keep(cache.capacity, evicted);
}

CacheEntry *cache_take(const CacheKind *kind, uint32_t hash, const void *query)
{
    unsigned misses = 0;
    pthread_mutex_lock(&cache.lock);
    CacheEntry *entry = find(kind, hash, query, &misses);
    if (entry && !entry->users++)
        leave_unused(entry);
    pthread_mutex_unlock(&cache.lock);
    return entry;
}

bool cache_add(CacheEntry *entry, const void *query)
{
    unsigned misses = 0;
    CacheEntry *evicted = NULL;
    pthread_mutex_lock(&cache.lock);
    bool is_added = !find(entry->kind, entry->hash, query, &misses) &&
                    hash_table_make_room(&cache.entries, hash_entry) &&
                    (misses < MAX_WITH_ONE_HASH || (evicted = evict_namesake(entry)));
    if (is_added) {
        entry->users = 1;
        entry->size = 0;
        measure(entry);
        hash_table_add(&cache.entries, &entry->link, entry->hash);
    }
    unlock_and_trim(evicted);
    return is_added;
}

void cache_release(CacheEntry *entry, bool is_worth_keeping)
{
    pthread_mutex_lock(&cache.lock);
    measure(entry);
    bool is_unused = !--entry->users;
    if (is_unused && is_worth_keeping) {
        TAILQ_INSERT_TAIL(&cache.unused, entry, unused);
        cache.unused_bytes += entry->size;
    }
    unlock_and_trim(is_unused && !is_worth_keeping ? evict(entry, NULL) : NULL);
}

void cache_set_capacity(size_t bytes)
{
    pthread_mutex_lock(&cache.lock);
    cache.capacity = bytes;
    unlock_and_trim(NULL);
}

bool cache_shed(size_t bytes)
{
    pthread_mutex_lock(&cache.lock);
    size_t unused = cache.unused_bytes;
    unlock_and_keep(unused > bytes ? unused - bytes : 0, NULL);
    return unused > 0;
}

void cache_count(AtollInfo *info)
{
    pthread_mutex_lock(&cache.lock);
    info->class_cache_bytes = cache.bytes;
    info->class_cache_unused_bytes = cache.unused_bytes;
    pthread_mutex_unlock(&cache.lock);
}
