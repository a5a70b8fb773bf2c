#include "runtime/intern.h"

#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/resources/ledger.h"
#include "runtime/strings.h"

/* This is not a HashTable, because the collector sweeps it in every pause and needs the references
 * side by side. It uses open addressing. An entry with a hash but no string is dead; no hash is
 * ever 0. */

static uint32_t hash_of(StringChars chars)
{
    return hash_bytes(HASH_START, chars.data, chars.length << !chars.is_latin1) | 1U << 31;
}

static Object *find(const Thread *t, const InternTable *table, StringChars chars, uint32_t hash)
{
    if (!table || !table->capacity)
        return NULL;
    for (uint32_t i = hash;; i++) {
        InternEntry entry = table->entries[i & (table->capacity - 1)];
        if (!entry.hash)
            return NULL;
        if (entry.hash != hash || !entry.string)
            continue;
        StringChars other = library_string_chars(t, ref_decode(t, entry.string));
        if (other.length == chars.length && other.is_latin1 == chars.is_latin1 &&
            memcmp(other.data, chars.data, chars.length << !chars.is_latin1) == 0)
            return ref_decode(t, entry.string);
    }
}

static void place(InternTable *table, InternEntry entry)
{
    uint32_t i = entry.hash;
    while (table->entries[i & (table->capacity - 1)].hash)
        i++;
    table->entries[i & (table->capacity - 1)] = entry;
    table->used++;
}

/* What a table counts against limits.native_bytes. A table of the size that an ordinary small
 * program needs is not counted. */
static size_t counted_bytes(uint32_t capacity)
{
    enum { UNCOUNTED_CAPACITY = 8 * 1024 };
    return capacity > UNCOUNTED_CAPACITY ? capacity * sizeof(InternEntry) : 0;
}

typedef bool Charge(Ledger *ledger, size_t size);

static void free_entries(Shelf *shelf, InternEntry *entries, uint32_t capacity)
{
    shelf_free(shelf, entries, capacity * sizeof *entries);
    shelf_release(shelf);
}

/* The table goes on the isolate's own shelf if classes have already given that a mapping. */
static bool make_room(Isolate *isolate, Charge *charge)
{
    InternTable *table = &isolate->strings;
    Ledger *ledger = isolate->resources.ledger;
    if (table->used < table->capacity / 4 * 3)
        return true;
    uint32_t live = 0;
    for (uint32_t i = 0; i < table->capacity; i++)
        live += table->entries[i].string != 0;
    uint32_t capacity = 64;
    while (capacity / 2 <= live)
        capacity *= 2;
    size_t before = counted_bytes(table->capacity);
    size_t most = MAX(before, counted_bytes(capacity));
    if (most > before && !charge(ledger, most - before))
        return false;
    Shelf *shelf = isolate->resources.shelves.own;
    shelf = shelf_is_mapped(shelf) ? shelf : NULL;
    InternEntry *entries = shelf_alloc(shelf, SIDE_WARM, capacity * sizeof *entries);
    ledger_refund(ledger, most - (entries ? counted_bytes(capacity) : before));
    if (!entries)
        return false;

    InternEntry *old = table->entries;
    uint32_t old_capacity = table->capacity;
    Shelf *old_shelf = table->shelf;
    table->entries = entries;
    table->shelf = shelf_retain(shelf);
    table->capacity = capacity;
    table->used = 0;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].string)
            place(table, old[i]);
    free_entries(old_shelf, old, old_capacity);
    return true;
}

static Object *intern(Thread *t, Object *string, Charge *charge)
{
    InternTable *table = &t->isolate->strings;
    StringChars chars = library_string_chars(t, string);
    uint32_t hash = hash_of(chars);
    Object *found = find(t, table->inherited, chars, hash);
    if (found)
        return found;

    lock_acquire(&table->lock);
    found = find(t, table, chars, hash);
    if (!found && make_room(t->isolate, charge)) {
        place(table, (InternEntry){hash, ref_encode(t, string)});
        table->has_young = true;
        found = string;
    }
    lock_release(&table->lock);
    if (!found)
        exception_throw_out_of_memory(t, "C heap space");
    return found;
}

Object *intern_string(Thread *t, Object *string)
{
    return intern(t, string, ledger_charge);
}

/* May overdraw the limit, since a program that has used it up still needs its string constants. */
Object *intern_utf8(Thread *t, const char *utf8)
{
    Object *string = string_new(t, utf8);
    return string ? intern(t, string, ledger_overdraw) : NULL;
}

void intern_table_sweep(InternTable *table, Ref (*update)(void *context, Ref ref), void *context)
{
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->entries[i].string)
            table->entries[i].string = update(context, table->entries[i].string);
}

bool intern_table_restore(Isolate *isolate, const InternEntry *entries, uint32_t capacity,
                          uint32_t used)
{
    InternTable *table = &isolate->strings;
    if (!capacity)
        return true;
    if (!ledger_overdraw(isolate->resources.ledger, counted_bytes(capacity)) ||
        !(table->entries = shelf_alloc(NULL, SIDE_WARM, capacity * sizeof *entries)))
        return false;
    memcpy(table->entries, entries, capacity * sizeof *entries);
    table->capacity = capacity;
    table->used = used;
    return true;
}

void intern_table_destroy(InternTable *table)
{
    free_entries(table->shelf, table->entries, table->capacity);
    table->shelf = NULL;
    table->entries = NULL;
    table->capacity = 0;
}
