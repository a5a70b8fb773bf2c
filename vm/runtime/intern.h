/* intern.h: an isolate's interned strings, which it holds weakly. */
#ifndef VM_RUNTIME_INTERN_H
#define VM_RUNTIME_INTERN_H

#include <pthread.h>

#include "os/space.h"
#include "runtime/types.h"

typedef struct {
    uint32_t hash;
    Ref string;
} InternEntry;

typedef struct InternTable InternTable;
struct InternTable {
    const InternTable *inherited; /* The template's, whose strings never move or die. */
    pthread_mutex_t lock;
    InternEntry *entries;
    Shelf *shelf; /* Where they are. May be NULL. */
    uint32_t capacity;
    uint32_t used; /* Entries of dead strings count too. */
    bool has_young;
};

/* NULL means an exception is pending. intern_string collects only if it fails. */
Object *intern_string(Thread *t, Object *string);
Object *intern_utf8(Thread *t, const char *utf8);

/* For the collector: replaces each reference with update's answer, where 0 drops the string. */
void intern_table_sweep(InternTable *table, Ref (*update)(void *context, Ref ref), void *context);

/* For a restored isolate, with the entries of the one that was captured. False when out of memory.
 */
bool intern_table_restore(Isolate *isolate, const InternEntry *entries, uint32_t capacity,
                          uint32_t used);

void intern_table_destroy(InternTable *table);

#endif
