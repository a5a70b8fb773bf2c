#include "classes/divergence.h"

#include "classes/metaspace.h"
#include "os/rescue.h"

static Variant *table_of(const Isolate *isolate)
{
    return (Variant *)isolate->classes.divergence.range.start;
}

static bool add(Isolate *isolate, const Class *cls)
{
    Divergence *own = &isolate->classes.divergence;
    Variant *variant = &table_of(isolate)[cls->id];
    if (!sparse_commit(&own->range, own->range.start, (cls->id + 1) * sizeof *variant))
        return false;
    if (!cls->shared_links || variant->links)
        return true;
    /* A class's shared links lie just before its methods. */
    size_t size = (size_t)((const char *)cls->methods - (const char *)cls->shared_links);
    if (!metaspace_overdraw(isolate, size))
        return false;
    if ((variant->links = space_alloc(own->space, size)))
        shelves_use(isolate, space_shelf(own->space), size);
    else
        metaspace_give_back(isolate, size);
    return variant->links != NULL;
}

static bool add_all(Isolate *isolate, const ClassList *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (!add(isolate, class_table[list->ids[i]]))
            return false;
    return true;
}

bool divergence_prepare(Isolate *isolate, const ClassList *of_template)
{
    Divergence *own = &isolate->classes.divergence;
    return (own->range.start || sparse_map(&own->range, MAX_CLASSES * sizeof(Variant))) &&
           (own->space || (own->space = space_new_on(shelves_own(isolate)))) &&
           add_all(isolate, of_template) && add_all(isolate, &isolate->classes.list);
}

void divergence_begin(Isolate *isolate)
{
    isolate->classes.divergence.variants = table_of(isolate);
}

bool divergence_admit(Isolate *isolate, const Class *cls)
{
    return !isolate_has_diverged(isolate) || add(isolate, cls);
}

void divergence_forget(const Isolate *isolate, uint32_t class_id)
{
    if (isolate_has_diverged(isolate))
        table_of(isolate)[class_id].methods = NULL;
}

static void free_links(void *space)
{
    space_free(space);
}

void divergence_destroy(Isolate *isolate)
{
    Divergence *own = &isolate->classes.divergence;
    own->variants = NULL;
    if (own->space)
        rescue_attempt(free_links, own->space);
    if (own->range.start)
        sparse_unmap(&own->range);
}
