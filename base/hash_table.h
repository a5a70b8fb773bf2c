/* hash_table.h: a hash table of structures that embed its links.
 *
 * The table knows nothing of keys. Its user computes the hashes, and searches by walking a chain,
 * so an item costs one pointer and several may have the same key. A zeroed table is empty. It owns
 * no items, never shrinks, and does no locking. */
#ifndef BASE_HASH_TABLE_H
#define BASE_HASH_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct HashLink {
    struct HashLink *next;
} HashLink;

typedef struct {
    HashLink **chains;
    HashLink *only_chain; /* Used while chains is NULL. */
    size_t capacity;      /* Zero or a power of two. */
    size_t count;
} HashTable;

/* The hash with which an item was added. */
typedef uint32_t HashOfItem(const HashLink *link);

/* The chain that holds every item with this hash, among others. Those with one hash are in the
 * order in which they were added. */
HashLink *hash_table_chain(const HashTable *table, uint32_t hash);

/* Call before adding. Doubles a table that has as many items as chains. False if out of memory; an
 * item can be added even then, and only makes searches slower. */
bool hash_table_make_room(HashTable *table, HashOfItem *hash_of);

void hash_table_add(HashTable *table, HashLink *link, uint32_t hash);

/* The item must be in the table. Afterwards its link is the caller's to use. */
void hash_table_remove(HashTable *table, HashLink *link, uint32_t hash);

/* Visits each item once, and removes those for which drop returns true. drop may free those, and
 * must not use the table. */
void hash_table_sweep(HashTable *table, bool (*drop)(HashLink *link, void *context), void *context);

/* Leaves the table empty, and does not touch its items. */
void hash_table_free(HashTable *table);

#endif
