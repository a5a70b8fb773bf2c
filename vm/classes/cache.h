/* cache.h: what isolates have worked out from an application's bytes, kept for one another.
 *
 * An entry stays while it has users. Those without any are dropped, least recently used first,
 * when together they outgrow the cache's capacity. All functions are thread-safe, and none needs an
 * isolate. */
#ifndef VM_CLASSES_CACHE_H
#define VM_CLASSES_CACHE_H

#include <sys/queue.h>

#include "atoll.h"
#include "base/hash_table.h"
#include "classfile/classfile.h"

typedef struct CacheEntry CacheEntry;

/* The first two run under the cache's lock. */
typedef struct {
    bool (*matches)(const CacheEntry *entry, const void *query);
    size_t (*size)(const CacheEntry *entry); /* It may grow while the entry is in use. */
    void (*destroy)(CacheEntry *entry);
} CacheKind;

/* The first member of what is cached. */
struct CacheEntry {
    const CacheKind *kind;
    uint32_t hash;

    /* The cache's own. */
    uint32_t users;
    size_t size;
    HashLink link;
    TAILQ_ENTRY(CacheEntry) unused;
};

uint32_t cache_hash(uint32_t seed, Bytes bytes);

/* Becomes a user of the oldest entry that matches. NULL if there is none. */
CacheEntry *cache_take(const CacheKind *kind, uint32_t hash, const void *query);

/* Adds an entry with the caller as its user. Refuses if another matches the query, or if many in
 * use have its hash. */
bool cache_add(CacheEntry *entry, const void *query);

/* If this was the last user, an entry that is not worth keeping goes at once. */
void cache_release(CacheEntry *entry, bool is_worth_keeping);

void cache_set_capacity(size_t bytes);

/* Drops unused entries of about this size in all. False if there were none. */
bool cache_shed(size_t bytes);

/* Fills in the members of info that describe the cache. */
void cache_count(AtollInfo *info);

#endif
