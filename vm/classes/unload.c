#include "classes/unload.h"

#include <stdlib.h>

#include "classes/constraints.h"
#include "classes/divergence.h"
#include "classes/metaspace.h"
#include "classes/sharing.h"
#include "os/rescue.h"
#include "runtime/class_state.h"
#include "runtime/timing/records.h"
#include "runtime/timing/stacks.h"

typedef struct {
    uint32_t *id;
    bool was_thrown_away;
} Parting;

static void keep_if_owner(void *context)
{
    const Parting *release = context;
    if (class_table[*release->id]->owner_id != *release->id)
        *release->id = 0;
}

static void release_owner(void *context)
{
    const Parting *release = context;
    sharing_release(class_table[*release->id], release->was_thrown_away);
}

/* Releases the listed classes that own their space. Most array classes are freed with their element
 * class, so the owners are picked out before any class is released. A class that cannot be read
 * back from disk is never freed. */
static void release_owners(uint32_t *ids, uint32_t count, bool were_thrown_away)
{
    for (uint32_t i = 0; i < count; i++)
        if (!rescue_attempt(keep_if_owner, &(Parting){&ids[i], were_thrown_away}))
            ids[i] = 0;
    /* Subclasses first. The cache drops entries in the order of their release, so it then keeps a
     * class for at least as long as its subclasses. */
    for (uint32_t i = count; i-- > 0;)
        if (ids[i])
            rescue_attempt(release_owner, &(Parting){&ids[i], were_thrown_away});
}

static bool has_no_state(void *heap_base, const Class *cls)
{
    return !*class_state_slot(heap_base, cls->id);
}

uint64_t unload_dead_classes(Isolate *isolate, char *heap_base,
                             Ref (*survivor)(void *context, Ref ref), void *context)
{
    ClassList *list = &isolate->classes.list;
    uint32_t live = 0;
    uint64_t unloaded = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t id = list->ids[i];
        Ref *slot = class_state_slot(heap_base, id);
        if (survivor(context, *slot)) {
            list->ids[i] = list->ids[live];
            list->ids[live++] = id;
            continue;
        }
        const ClassState *state = (ClassState *)(heap_base + ((size_t)*slot << REF_SHIFT));
        unloaded += class_table[id]->file && !class_table[id]->original &&
                    state->status != STATUS_UNDEFINED;
        divergence_forget(isolate, id);
        metaspace_give_back(isolate, state->metaspace_bytes);
        if (state->record)
            records_retire(isolate->records, state->record);
        *slot = 0;
    }
    if (live < list->count) {
        stacks_settle(isolate);
        constraints_purge(isolate, has_no_state, heap_base);
        release_owners(list->ids + live, list->count - live, true);
        list->count = live;
        isolate->classes.unloaded += unloaded;
    }
    return unloaded;
}

void unload_all(ClassList *classes)
{
    release_owners(classes->ids, classes->count, false);
    free(classes->ids);
    *classes = (ClassList){0};
}
