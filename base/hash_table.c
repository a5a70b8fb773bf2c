#include "base/hash_table.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

/* The upper half is mixed in, because the low bits of a simple hash are its weakest. */
static size_t index_of(const HashTable *table, uint32_t hash)
{
    return (hash ^ hash >> 16) & (table->capacity - 1);
}

/* The pointer that leads to link in the hash's chain. For NULL that is the chain's end. */
static HashLink **place_of(HashTable *table, const HashLink *link, uint32_t hash)
{
    HashLink **place = table->chains ? &table->chains[index_of(table, hash)] : &table->only_chain;
    while (*place && *place != link)
        place = &(*place)->next;
    return place;
}

HashLink *hash_table_chain(const HashTable *table, uint32_t hash)
{
    return table->chains ? table->chains[index_of(table, hash)] : table->only_chain;
}

void hash_table_add(HashTable *table, HashLink *link, uint32_t hash)
{
    link->next = NULL;
    *place_of(table, NULL, hash) = link;
    table->count++;
}

void hash_table_remove(HashTable *table, HashLink *link, uint32_t hash)
{
    *place_of(table, link, hash) = link->next;
    table->count--;
}

static void move_chain(HashTable *to, HashLink *link, HashOfItem *hash_of)
{
    for (HashLink *next = NULL; link; link = next) {
        next = link->next;
        hash_table_add(to, link, hash_of(link));
    }
}

bool hash_table_make_room(HashTable *table, HashOfItem *hash_of)
{
    if (table->count < table->capacity)
        return true;
    HashTable larger = {.capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY};
    larger.chains = calloc(larger.capacity, sizeof(HashLink *));
    if (!larger.chains)
        return false;
    move_chain(&larger, table->only_chain, hash_of);
    for (size_t i = 0; i < table->capacity; i++)
        move_chain(&larger, table->chains[i], hash_of);
    free(table->chains);
    *table = larger;
    return true;
}

void hash_table_sweep(HashTable *table, bool (*drop)(HashLink *link, void *context), void *context)
{
    HashLink **chains = table->chains ? table->chains : &table->only_chain;
    size_t chain_count = table->chains ? table->capacity : 1;
    for (size_t i = 0; i < chain_count; i++) {
        for (HashLink **place = &chains[i]; *place;) {
            HashLink *next = (*place)->next;
            if (drop(*place, context)) {
                *place = next;
                table->count--;
            } else {
                place = &(*place)->next;
            }
        }
    }
}

void hash_table_free(HashTable *table)
{
    free(table->chains);
    *table = (HashTable){0};
}
