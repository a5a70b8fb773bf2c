#include "classes/cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <zlib.h>

/* Bounds the time of a search, whatever bytes a program defines. */
enum { MAX_WITH_ONE_HASH = 64, FIRST_BUCKET_COUNT = 256 };

static struct {
    pthread_mutex_t lock;
    CacheEntry **buckets; /* Each lists its entries from the oldest on. */
    size_t bucket_count;
    size_t entry_count;
    TAILQ_HEAD(, CacheEntry) unused; /* From the least recently used on. */
    size_t capacity;
    size_t bytes;
    size_t unused_bytes;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER, .unused = TAILQ_HEAD_INITIALIZER(cache.unused)};

uint32_t cache_hash(uint32_t seed, Bytes bytes)
{
    return (uint32_t)crc32(seed, bytes.data, bytes.length);
}

/* The functions up to unlock_and_trim need the lock. */

/* The link in the hash's bucket that leads to entry, which is NULL for the bucket's end. */
static CacheEntry **link_to(uint32_t hash, const CacheEntry *entry)
{
    CacheEntry **link = &cache.buckets[hash % cache.bucket_count];
    while (*link && *link != entry)
        link = &(*link)->next_in_bucket;
    return link;
}

static void append(CacheEntry *entry)
{
    entry->next_in_bucket = NULL;
    *link_to(entry->hash, NULL) = entry;
}

static bool make_room(void)
{
    size_t old_count = cache.bucket_count;
    if (cache.entry_count < old_count)
        return true;
    size_t count = old_count ? 2 * old_count : FIRST_BUCKET_COUNT;
    CacheEntry **old = cache.buckets;
    CacheEntry **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    cache.buckets = buckets;
    cache.bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (CacheEntry *entry = old[i], *next = NULL; entry; entry = next) {
            next = entry->next_in_bucket;
            append(entry);
        }
    }
    free(old);
    return true;
}

static CacheEntry *find(const CacheKind *kind, uint32_t hash, const void *query, unsigned *misses)
{
    CacheEntry *entry = cache.bucket_count ? cache.buckets[hash % cache.bucket_count] : NULL;
    for (; entry; entry = entry->next_in_bucket) {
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

/* Takes an entry out of the cache, and puts it at the head of a list of such. */
static CacheEntry *evict(CacheEntry *entry, CacheEntry *evicted)
{
    *link_to(entry->hash, entry) = entry->next_in_bucket;
    cache.entry_count--;
    cache.bytes -= entry->size;
    entry->next_in_bucket = evicted;
    return entry;
}

/* Evicts the oldest unused entry with the same hash, if there is one. */
static CacheEntry *evict_namesake(const CacheEntry *entry)
{
    CacheEntry *other = cache.buckets[entry->hash % cache.bucket_count];
    while (other && (other->users || other->hash != entry->hash || other->kind != entry->kind))
        other = other->next_in_bucket;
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
        next = evicted->next_in_bucket;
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
    bool is_added = !find(entry->kind, entry->hash, query, &misses) && make_room() &&
                    (misses < MAX_WITH_ONE_HASH || (evicted = evict_namesake(entry)));
    if (is_added) {
        entry->users = 1;
        entry->size = 0;
        measure(entry);
        append(entry);
        cache.entry_count++;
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
