/* The host's collections of a running isolate, and its view of that isolate's loaders. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "classes/registry.h"
#include "gc/heap.h"
#include "host/template.h"
#include "os/clock.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library_objects.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/threads.h"
#include "runtime/threads/visitors.h"
#include "runtime/timing/phases.h"

static void collect(Thread *t, intptr_t result)
{
    Collection done = heap_collect_and_resume(t);
    *(AtollCollection *)result = (AtollCollection){done.before_bytes, done.after_bytes,
                                                   done.pause_ns, done.classes_unloaded};
}

bool atoll_isolate_collect(AtollIsolate *isolate, int64_t patience_ns, AtollCollection *result)
{
    return threads_inspect(isolate, clock_after(patience_ns, 1), collect, (intptr_t)result);
}

/* One class's share of a loader's figures; with no class, only says that the loader exists. */
typedef struct {
    Ref loader;
    uint32_t classes;
    uint32_t template_classes;
    uint64_t metaspace_bytes;
} LoaderShare;

typedef struct {
    LoaderShare *items;
    uint32_t count;
    uint32_t capacity;
} LoaderShares;

static bool add_share(LoaderShares *shares, LoaderShare share)
{
    if (shares->count && shares->items[shares->count - 1].loader == share.loader) {
        LoaderShare *last = &shares->items[shares->count - 1];
        last->classes += share.classes;
        last->template_classes += share.template_classes;
        last->metaspace_bytes += share.metaspace_bytes;
    } else if (VECTOR_RESERVE(shares->items, shares->capacity, shares->count + 1)) {
        shares->items[shares->count++] = share;
    } else {
        return false;
    }
    return true;
}

static bool add_classes(const Thread *t, LoaderShares *shares, const ClassList *classes)
{
    bool is_templates = classes == &t->isolate->template->classes;
    for (uint32_t i = 0; i < classes->count; i++) {
        const Class *cls = class_table[classes->ids[i]];
        const ClassState *state = class_state_peek(t, cls);
        if (cls->file && state->status != STATUS_UNDEFINED &&
            !add_share(shares,
                       (LoaderShare){state->loader, 1, is_templates, state->metaspace_bytes}))
            return false;
    }
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void keep_key(void *key)
{
    (void)key;
}

/* Adds each ancestor once, however many loaders lead to it. */
static bool add_parents(const Thread *t, LoaderShares *shares)
{
    void *added = NULL;
    bool ok = true;
    for (uint32_t i = 0; ok && i < shares->count; i++) {
        const Object *loader = ref_decode(t, shares->items[i].loader);
        Ref parent = loader ? ref_encode(t, library_loader_parent(t, loader)) : 0;
        const void *key = (void *)(uintptr_t)parent;
        if (loader && !tfind(key, &added, compare_keys))
            ok = tsearch(key, &added, compare_keys) &&
                 add_share(shares, (LoaderShare){.loader = parent});
    }
    tdestroy(added, keep_key);
    return ok;
}

static int compare_shares(const void *a, const void *b)
{
    Ref first = ((const LoaderShare *)a)->loader;
    Ref second = ((const LoaderShare *)b)->loader;
    return (first > second) - (first < second);
}

static void report_loaders(Thread *t, const LoaderShares *shares, AtollLoaderVisitor *visit,
                           void *context)
{
    for (uint32_t i = 0; i < shares->count;) {
        IdentityTexts texts;
        Ref ref = shares->items[i].loader;
        Object *loader = ref_decode(t, ref);
        AtollLoader report = {.label =
                                  registry_label(t, loader, texts.loader, sizeof texts.loader)};
        if (loader) {
            report.parent = registry_label(t, library_loader_parent(t, loader), texts.parent,
                                           sizeof texts.parent);
            describe_class_into(object_class(loader), texts.name, sizeof texts.name);
            report.class_name = texts.name;
        }
        for (; i < shares->count && shares->items[i].loader == ref; i++) {
            report.classes += shares->items[i].classes;
            report.template_classes += shares->items[i].template_classes;
            report.metaspace_bytes += shares->items[i].metaspace_bytes;
        }
        visit(context, &report);
    }
}

typedef struct {
    AtollLoaderVisitor *visit;
    void *context;
    LoaderShares shares;
    bool is_whole;
} LoaderCensus;

static void count_loaders(Thread *t, intptr_t argument)
{
    LoaderCensus *census = (LoaderCensus *)argument;
    LoaderShares *shares = &census->shares;
    census->is_whole = add_classes(t, shares, &t->isolate->template->classes) &&
                       add_classes(t, shares, &t->isolate->classes.list) && add_parents(t, shares);
    safepoint_end(t);
    if (census->is_whole && shares->count) {
        qsort(shares->items, shares->count, sizeof *shares->items, compare_shares);
        report_loaders(t, shares, census->visit, census->context);
    }
}

bool atoll_isolate_loaders(AtollIsolate *isolate, int64_t patience_ns, AtollLoaderVisitor *visit,
                           void *context)
{
    LoaderCensus census = {.visit = visit, .context = context};
    bool is_running =
        threads_inspect(isolate, clock_after(patience_ns, 1), count_loaders, (intptr_t)&census);
    free(census.shares.items);
    return is_running && census.is_whole;
}
