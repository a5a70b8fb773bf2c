/* cache.h: shared classes and inflated class files, which isolates keep for one another.
 *
 * An entry stays while it has users. Unused entries are dropped, least recently used first, when
 * together they outgrow the cache's capacity. All functions are thread-safe, and none needs an
 * isolate. */
#ifndef VM_CLASSES_CACHE_H
#define VM_CLASSES_CACHE_H

#include <sys/queue.h>

#include "atoll.h"
#include "base/hash_table.h"
#include "classfile/classfile.h"

typedef struct CacheEntry CacheEntry;

/* The operations on one kind of entry. They may wait for the disk, so none runs under the cache's
 * lock. An entry that cannot be read matches nothing, and is dropped. */
typedef struct {
    bool (*matches)(const CacheEntry *entry, const void *query);
    size_t (*size)(const CacheEntry *entry); /* May grow while the entry is in use. */
    void (*destroy)(CacheEntry *entry);
} CacheKind;

/* Each cached struct has this as its first member. */
struct CacheEntry {
    const CacheKind *kind;
    uint32_t hash;

    uint32_t size; /* cache_add sets it, whether or not it succeeds. */

    /* The members below are private to cache.c. */
    uint32_t users;
    HashLink link;
    TAILQ_ENTRY(CacheEntry) unused;
};

uint32_t cache_hash(uint32_t seed, Bytes bytes);

/* Returns the oldest entry that matches, with the caller as a user. NULL if there is none. */
CacheEntry *cache_take(const CacheKind *kind, uint32_t hash, const void *query);

/* Adds an entry with the caller as its user. False if another entry matches the query, if too many
 * entries that are in use have the same hash, or if out of memory. */
bool cache_add(CacheEntry *entry, const void *query);

/* Adds a user to an entry that has one. */
void cache_retain(CacheEntry *entry);

/* If this was the last user, an entry that is not worth keeping goes at once. */
void cache_release(CacheEntry *entry, bool is_worth_keeping);

/* The first frees nothing, and so never waits for the disk. The second frees what no longer fits.
 */
void cache_set_capacity(size_t bytes);
void cache_trim(void);

/* Drops about `bytes` of unused entries. False if no entry was unused. */
bool cache_shed(size_t bytes);

/* Fills in the members of info that describe the cache. */
void cache_count(AtollInfo *info);

#endif
