/* A binding ties one loader's view of a name into a ring of those that must agree. */
#include "classes/constraints.h"

#include <stdlib.h>
#include <string.h>

#include "classes/loader.h"
#include "classes/metaspace.h"
#include "classfile/descriptor.h"
#include "os/hash.h"
#include "runtime/class_state.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

typedef struct Binding Binding;
struct Binding {
    Binding *next_in_bucket;
    Binding *next;
    Binding *previous;
    const Class *witness; /* A class of the loader's; the binding goes when that does. */
    const Class *agreed;  /* The same for the whole ring; NULL until one of them loads it. */
    char name[];
};

struct Constraints {
    Binding **buckets;
    size_t capacity;
    size_t count;
};

static Binding **bucket(const Constraints *table, uint32_t loader_key, const char *name)
{
    return &table->buckets[hash_text(hash_step(HASH_START, loader_key), name) % table->capacity];
}

static Binding *find(const Constraints *table, uint32_t loader_key, const char *name)
{
    Binding *binding = table && table->capacity ? *bucket(table, loader_key, name) : NULL;
    while (binding &&
           (binding->witness->loader_key != loader_key || strcmp(binding->name, name) != 0))
        binding = binding->next_in_bucket;
    return binding;
}

static void insert(Constraints *table, Binding *binding)
{
    Binding **head = bucket(table, binding->witness->loader_key, binding->name);
    binding->next_in_bucket = *head;
    *head = binding;
    table->count++;
}

static bool make_room(Isolate *isolate)
{
    if (!isolate->constraints && !(isolate->constraints = calloc(1, sizeof(Constraints))))
        return false;
    Constraints *table = isolate->constraints;
    if (table->count < table->capacity)
        return true;
    Constraints grown = {.capacity = 2 * table->capacity + 61};
    if (!(grown.buckets = calloc(grown.capacity, sizeof(Binding *))))
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        for (Binding *binding = table->buckets[i], *next = NULL; binding; binding = next) {
            next = binding->next_in_bucket;
            insert(&grown, binding);
        }
    }
    free(table->buckets);
    *table = grown;
    return true;
}

/* With its part of the table, which has up to two buckets for each. */
static size_t counted_bytes(const char *name)
{
    return sizeof(Binding) + strlen(name) + 1 + 2 * sizeof(Binding *);
}

static Binding *bind(Thread *t, const Class *witness, const char *name)
{
    Binding *binding = find(t->isolate->constraints, witness->loader_key, name);
    if (binding && (binding->witness->traits & CLASS_HIDDEN))
        binding->witness = witness;
    if (binding)
        return binding;
    size_t size = strlen(name) + 1;
    if (!metaspace_overdraw(t->isolate, counted_bytes(name)))
        return NULL;
    if (!make_room(t->isolate) || !(binding = malloc(sizeof *binding + size))) {
        metaspace_give_back(t->isolate, counted_bytes(name));
        return NULL;
    }
    *binding = (Binding){NULL, binding, binding, witness,
                         loader_find_loaded(t, class_loader(t, witness), name)};
    memcpy(binding->name, name, size);
    insert(t->isolate->constraints, binding);
    return binding;
}

static void agree(Binding *ring, const Class *cls)
{
    for (Binding *each = ring; each->agreed != cls; each = each->next)
        each->agreed = cls;
}

/* Walks both rings at once, so that the cost follows the smaller. */
static bool in_same_ring(const Binding *a, const Binding *b)
{
    const Binding *x = a;
    const Binding *y = b;
    do {
        x = x->next;
        y = y->next;
        if (x == b || y == a)
            return true;
    } while (x != a && y != b);
    return false;
}

static bool join(Binding *a, Binding *b)
{
    if (a->agreed && b->agreed)
        return a->agreed == b->agreed;
    if (in_same_ring(a, b))
        return true;
    agree(a->agreed ? b : a, a->agreed ? a->agreed : b->agreed);
    Binding *after_a = a->next;
    a->next = b->next;
    a->next->previous = a;
    b->next = after_a;
    after_a->previous = b;
    return true;
}

/* The array type in descriptor whose element type starts at element. */
static const char *array_type_at(Thread *t, const char *descriptor, const char *element)
{
    const char *type = element;
    while (type > descriptor && type[-1] == '[')
        type--;
    return scratch_printf(t, "%.*s", (int)(descriptor_next(type) - type), type);
}

const char *constraints_impose(Thread *t, const Class *a, const Class *b, const char *descriptor)
{
    /* The built-in loaders delegate by package, and so cannot disagree. */
    if (a->loader_key == b->loader_key || ((a->traits | b->traits) & CLASS_UNCHECKED) ||
        (a->loader_key < LOADER_FIRST_CUSTOM && b->loader_key < LOADER_FIRST_CUSTOM))
        return NULL;
    for (const char *p = descriptor; (p = strchr(p, 'L')); p = descriptor_next(p)) {
        if (library_is_reserved_name(p + 1))
            continue;
        const char *name = scratch_printf(t, "%.*s", (int)strcspn(p + 1, ";"), p + 1);
        if (!name)
            return NULL;
        pthread_mutex_lock(&t->isolate->class_lock);
        Binding *first = bind(t, a, name);
        Binding *second = first ? bind(t, b, name) : NULL;
        bool agrees = !second || join(first, second);
        pthread_mutex_unlock(&t->isolate->class_lock);
        if (!second)
            metaspace_throw(t);
        if (!second)
            return NULL;
        if (!agrees)
            return p > descriptor && p[-1] == '[' ? array_type_at(t, descriptor, p) : name;
    }
    return NULL;
}

const Class *constraints_admit(Isolate *isolate, uint32_t loader_key, const Class *cls)
{
    Binding *binding = find(isolate->constraints, loader_key, cls->name);
    if (binding && !binding->agreed)
        agree(binding, cls);
    return binding && binding->agreed != cls ? binding->agreed : NULL;
}

void constraints_purge(Isolate *isolate, bool (*is_dead)(void *context, const Class *cls),
                       void *context)
{
    Constraints *table = isolate->constraints;
    for (size_t i = 0; table && i < table->capacity; i++) {
        for (Binding **link = &table->buckets[i]; *link;) {
            Binding *binding = *link;
            if (binding->agreed && is_dead(context, binding->agreed))
                binding->agreed = NULL;
            if (!is_dead(context, binding->witness)) {
                link = &binding->next_in_bucket;
                continue;
            }
            *link = binding->next_in_bucket;
            binding->previous->next = binding->next;
            binding->next->previous = binding->previous;
            table->count--;
            metaspace_give_back(isolate, counted_bytes(binding->name));
            free(binding);
        }
    }
}

void constraints_destroy(Isolate *isolate)
{
    Constraints *table = isolate->constraints;
    for (size_t i = 0; table && i < table->capacity; i++) {
        for (Binding *binding = table->buckets[i], *next = NULL; binding; binding = next) {
            next = binding->next_in_bucket;
            free(binding);
        }
    }
    if (table)
        free(table->buckets);
    free(table);
    isolate->constraints = NULL;
}
