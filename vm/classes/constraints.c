/* A Binding stands for one class name as one loader sees it. Bindings that must give the same class
 * are linked in a ring. */
#include "classes/constraints.h"

#include <stdlib.h>
#include <string.h>

#include "base/container.h"
#include "base/hash.h"
#include "base/hash_table.h"
#include "classes/loader.h"
#include "classes/metaspace.h"
#include "classfile/descriptor.h"
#include "os/lock.h"
#include "runtime/class_state.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

typedef struct Binding Binding;
struct Binding {
    HashLink link;
    Binding *next;
    Binding *previous;
    /* A class that the loader defined. The binding is dropped when this class is unloaded. */
    const Class *witness;
    /* The class that the whole ring must give; NULL until one of the ring's loaders loads it. */
    const Class *agreed;
    char name[];
};

struct Constraints {
    HashTable bindings;
};

static uint32_t hash_key(uint32_t loader_key, const char *name)
{
    return hash_text(hash_step(HASH_START, loader_key), name);
}

static uint32_t hash_binding(const HashLink *link)
{
    const Binding *binding = CONTAINER_OF(link, const Binding, link);
    return hash_key(binding->witness->loader_key, binding->name);
}

static Binding *find(const Constraints *table, uint32_t loader_key, const char *name)
{
    HashLink *link = table ? hash_table_chain(&table->bindings, hash_key(loader_key, name)) : NULL;
    for (; link; link = link->next) {
        Binding *binding = CONTAINER_OF(link, Binding, link);
        if (binding->witness->loader_key == loader_key && strcmp(binding->name, name) == 0)
            return binding;
    }
    return NULL;
}

static bool make_room(Isolate *isolate)
{
    if (!isolate->classes.constraints &&
        !(isolate->classes.constraints = calloc(1, sizeof(Constraints))))
        return false;
    return hash_table_make_room(&isolate->classes.constraints->bindings, hash_binding);
}

/* What a binding counts as metaspace. That includes its share of the hash table, which has up to
 * two chains for each binding. */
static size_t counted_bytes(const char *name)
{
    return sizeof(Binding) + strlen(name) + 1 + 2 * sizeof(Binding *);
}

static Binding *add(Isolate *isolate, const Class *witness, const Class *agreed, const char *name)
{
    size_t size = strlen(name) + 1;
    Binding *binding = make_room(isolate) ? malloc(sizeof *binding + size) : NULL;
    if (!binding)
        return NULL;
    *binding = (Binding){{NULL}, binding, binding, witness, agreed};
    memcpy(binding->name, name, size);
    hash_table_add(&isolate->classes.constraints->bindings, &binding->link,
                   hash_binding(&binding->link));
    return binding;
}

static Binding *bind(Thread *t, const Class *witness, const char *name)
{
    Binding *binding = find(t->isolate->classes.constraints, witness->loader_key, name);
    if (binding && (binding->witness->traits & CLASS_HIDDEN))
        binding->witness = witness;
    if (binding)
        return binding;
    if (!metaspace_overdraw(t->isolate, counted_bytes(name)))
        return NULL;
    binding = add(t->isolate, witness, loader_find_loaded(t, class_loader(t, witness), name), name);
    if (!binding)
        metaspace_give_back(t->isolate, counted_bytes(name));
    return binding;
}

static void agree(Binding *ring, const Class *cls)
{
    for (Binding *each = ring; each->agreed != cls; each = each->next)
        each->agreed = cls;
}

/* Walks both rings at once, so that the time taken is that for the smaller ring. */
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

static void splice(Binding *a, Binding *b)
{
    Binding *after_a = a->next;
    a->next = b->next;
    a->next->previous = a;
    b->next = after_a;
    after_a->previous = b;
}

static bool join(Binding *a, Binding *b)
{
    if (a->agreed && b->agreed)
        return a->agreed == b->agreed;
    if (in_same_ring(a, b))
        return true;
    agree(a->agreed ? b : a, a->agreed ? a->agreed : b->agreed);
    splice(a, b);
    return true;
}

/* A restored program that loads no class never pays for them. Its metaspace counts them already. */
static void enter_saved(Isolate *isolate)
{
    const SavedConstraints *saved = isolate->classes.saved_constraints;
    if (LIKELY(!saved))
        return;
    isolate->classes.saved_constraints = NULL;
    for (InBytes in = saved->rings; in_bytes_remain(&in);) {
        const char *name = in_bytes_text(&in);
        const Class *agreed = saved->numbered.classes[in_bytes_number(&in)];
        Binding *ring = NULL;
        for (uint64_t witness = 0; (witness = in_bytes_number(&in));) {
            Binding *binding = add(isolate, saved->numbered.classes[witness], agreed, name);
            isolate->classes.has_lost_constraints |= !binding;
            if (binding && ring)
                splice(ring, binding);
            ring = ring ? ring : binding;
        }
    }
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
        lock_acquire(&t->isolate->classes.lock);
        enter_saved(t->isolate);
        Binding *first = t->isolate->classes.has_lost_constraints ? NULL : bind(t, a, name);
        Binding *second = first ? bind(t, b, name) : NULL;
        bool agrees = !second || join(first, second);
        lock_release(&t->isolate->classes.lock);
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
    enter_saved(isolate);
    Binding *binding = find(isolate->classes.constraints, loader_key, cls->name);
    if (binding && !binding->agreed)
        agree(binding, cls);
    return binding && binding->agreed != cls ? binding->agreed : NULL;
}

typedef struct {
    Isolate *isolate;
    bool (*is_dead)(void *context, const Class *cls);
    void *context;
} BindingPurge;

static bool drop_if_dead(HashLink *link, void *context)
{
    const BindingPurge *purge = context;
    Binding *binding = CONTAINER_OF(link, Binding, link);
    if (binding->agreed && purge->is_dead(purge->context, binding->agreed))
        binding->agreed = NULL;
    if (!purge->is_dead(purge->context, binding->witness))
        return false;
    binding->previous->next = binding->next;
    binding->next->previous = binding->previous;
    metaspace_give_back(purge->isolate, counted_bytes(binding->name));
    free(binding);
    return true;
}

void constraints_purge(Isolate *isolate, bool (*is_dead)(void *context, const Class *cls),
                       void *context)
{
    enter_saved(isolate);
    if (isolate->classes.constraints)
        hash_table_sweep(&isolate->classes.constraints->bindings, drop_if_dead,
                         &(BindingPurge){isolate, is_dead, context});
}

static bool drop(HashLink *link, void *context)
{
    (void)context;
    free(CONTAINER_OF(link, Binding, link));
    return true;
}

void constraints_destroy(Isolate *isolate)
{
    Constraints *table = isolate->classes.constraints;
    if (!table)
        return;
    hash_table_sweep(&table->bindings, drop, NULL);
    hash_table_free(&table->bindings);
    free(table);
    isolate->classes.constraints = NULL;
}

typedef struct {
    Manifest *manifest;
    OutBytes *out;
} RingWriter;

/* A ring is written when its member with the lowest address is met. */
static bool save_ring(HashLink *link, void *context)
{
    const RingWriter *writer = context;
    const Binding *first = CONTAINER_OF(link, Binding, link);
    for (const Binding *each = first->next; each != first; each = each->next)
        if ((uintptr_t)each < (uintptr_t)first)
            return false;
    out_bytes_text(writer->out, first->name);
    out_bytes_number(writer->out,
                     first->agreed ? manifest_number(writer->manifest, first->agreed) : 0);
    const Binding *each = first;
    do
        out_bytes_number(writer->out, manifest_number(writer->manifest, each->witness));
    while ((each = each->next) != first);
    out_bytes_number(writer->out, 0);
    return false;
}

void constraints_save(Isolate *isolate, Manifest *manifest, OutBytes *out)
{
    enter_saved(isolate);
    if (isolate->classes.constraints)
        hash_table_sweep(&isolate->classes.constraints->bindings, save_ring,
                         &(RingWriter){manifest, out});
}
