#include "host/heap/graph.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "gc/survey.h"
#include "os/rescue.h"
#include "runtime/isolate.h"
#include "runtime/strings.h"

enum { BITS = 64, MIB_SHIFT = 20 };

/* The heap is walked twice: first to measure, with no graph, and then to copy. */
typedef struct {
    const Thread *t;
    HeapGraph *graph;
    size_t nodes;
    size_t edges;
    size_t roots;
    size_t threads;
    Ref last;
    char (*thread_names)[GRAPH_NAME_BYTES];
} GraphWalk;

static void add_edge(GraphWalk *walk, Ref target)
{
    if (walk->graph)
        walk->graph->links.targets[walk->edges] = target;
    walk->edges++;
}

static void add_root(void *context, const HeapRoot *root)
{
    GraphWalk *walk = context;
    walk->threads += root->kind == HELD_AS_THREAD;
    if (walk->graph) {
        char *name = root->thread ? walk->thread_names[walk->threads - 1] : NULL;
        const Object *string =
            name && root->kind == HELD_AS_THREAD ? library_carrier_name(root->thread) : NULL;
        if (string)
            string_copy_utf8(walk->t, string, name, GRAPH_NAME_BYTES);
        walk->graph->roots[walk->roots] = (GraphRoot){root->kind, root->method, name};
    }
    walk->roots++;
    add_edge(walk, root->ref);
}

static void add_edges(GraphWalk *walk, const Object *object)
{
    const Class *cls = object_class(object);
    if (cls->layout == LAYOUT_REFERENCE_ARRAY) {
        for (int32_t i = 0; i < array_length(object); i++)
            if (ARRAY_DATA(object, const Ref)[i])
                add_edge(walk, ARRAY_DATA(object, const Ref)[i]);
    } else if (cls->layout == LAYOUT_CLASS_STATE) {
        for (uint32_t i = 0; i < ((const ClassState *)object)->ref_count; i++)
            add_edge(walk,
                     FIELD(object, const Ref, offsetof(ClassState, mirror) + i * sizeof(Ref)));
    } else {
        for (uint32_t i = 0; i < cls->ref_count; i++)
            add_edge(walk, FIELD(object, const Ref, cls->ref_offsets[i]));
    }
    if (cls->owner_id && !view_is_permanent(walk->t, cls))
        add_edge(walk, *class_state_slot(walk->t->heap_base, cls->owner_id));
}

static void add_object(void *context, const Object *object)
{
    GraphWalk *walk = context;
    HeapGraph *graph = walk->graph;
    walk->last = ref_encode(walk->t, object);
    if (graph) {
        const Class *described = view_is_state(object) ? view_class_of(walk->t, object) : NULL;
        graph->starts[walk->last / BITS] |= UINT64_C(1) << walk->last % BITS;
        graph->types[walk->nodes] = described               ? GRAPH_STATE | described->id
                                    : view_is_state(object) ? GRAPH_STATE
                                                            : object->class_id;
        graph->words[walk->nodes] = (uint32_t)(heap_object_size(object) / OBJECT_ALIGNMENT);
        graph->links.first_edge[walk->nodes] = (uint32_t)walk->edges;
    }
    walk->nodes++;
    add_edges(walk, object);
}

static void walk_heap(GraphWalk *walk)
{
    view_visit_roots(walk->t, add_root, walk);
    walk->nodes = 1;
    survey_objects(walk->t, add_object, walk);
}

/* The next part of the graph's memory, or NULL while that is only being measured. */
static void *carve(const HeapGraph *graph, size_t *used, size_t count, size_t size)
{
    void *part = graph->memory.start ? graph->memory.start + *used : NULL;
    *used += align_up(count * size, sizeof(uint64_t));
    return part;
}

static size_t lay_out(HeapGraph *graph, const GraphWalk *sizes, size_t spare_bytes, GraphWalk *walk)
{
    size_t used = 0;
    graph->links.node_count = (uint32_t)sizes->nodes;
    graph->start_words = sizes->last / BITS + 1;
    graph->links.first_edge = carve(graph, &used, sizes->nodes + 1, sizeof(uint32_t));
    graph->links.targets = carve(graph, &used, sizes->edges, sizeof(uint32_t));
    graph->types = carve(graph, &used, sizes->nodes, sizeof(uint32_t));
    graph->words = carve(graph, &used, sizes->nodes, sizeof(uint32_t));
    graph->roots = carve(graph, &used, sizes->roots, sizeof(GraphRoot));
    graph->starts = carve(graph, &used, graph->start_words, sizeof(uint64_t));
    graph->ranks = carve(graph, &used, graph->start_words, sizeof(uint32_t));
    graph->pinned = carve(graph, &used, sizes->t->isolate->classes.list.count, sizeof(uint32_t));
    graph->spare = carve(graph, &used, spare_bytes, 1);
    walk->thread_names = carve(graph, &used, sizes->threads, GRAPH_NAME_BYTES);
    return align_up(used, PAGE_BYTES);
}

static bool refuse(AtollError *error, size_t bytes, const char *cause)
{
    snprintf(error->message, sizeof error->message, "retained sizes need %zu MiB of memory: %s",
             (bytes >> MIB_SHIFT) + 1, cause);
    return false;
}

/* Takes only what is spare, so that no program is refused memory because someone has looked. */
static bool reserve(Isolate *isolate, HeapGraph *graph, size_t bytes, AtollError *error)
{
    if (!budget_take_spare(isolate, bytes))
        return refuse(error, bytes, "that would bring the server near max_memory_bytes");
    if (sparse_map(&graph->memory, bytes) &&
        sparse_commit(&graph->memory, graph->memory.start, bytes))
        return true;
    int cause = errno;
    graph_drop(graph);
    budget_give_back(isolate, bytes);
    return refuse(error, bytes, strerror(cause));
}

/* The template's classes outlast the isolate. */
static void pin_classes(const Isolate *isolate, HeapGraph *graph)
{
    const ClassList *list = &isolate->classes.list;
    for (uint32_t i = 0; i < list->count; i++) {
        const Class *cls = class_table[list->ids[i]];
        if (cls->owner_id == cls->id) {
            class_pin(cls);
            graph->pinned[graph->pinned_count++] = cls->id;
        }
    }
}

bool graph_copy(Thread *t, HeapGraph *graph, SpareSize *spare_size, AtollError *error)
{
    GraphWalk sizes = {.t = t};
    GraphWalk walk = {.t = t, .graph = graph};
    walk_heap(&sizes);
    *graph = (HeapGraph){.id_limit = class_id_limit()};
    size_t spare_bytes = spare_size(sizes.nodes, sizes.edges, graph->id_limit);
    size_t bytes = lay_out(graph, &sizes, spare_bytes, &walk);
    if (sizes.edges >= UINT32_MAX)
        return refuse(error, bytes, "the heap has too many references");
    if (!reserve(t->isolate, graph, bytes, error))
        return false;
    lay_out(graph, &sizes, spare_bytes, &walk);
    walk_heap(&walk);
    graph->links.first_edge[walk.nodes] = (uint32_t)walk.edges;
    pin_classes(t->isolate, graph);
    return true;
}

/* Nodes are numbered from 1 in the order of their addresses, so a Ref's node is the count of the
 * objects up to it. That makes null the root. */
void graph_link(HeapGraph *graph)
{
    for (size_t i = 1; i < graph->start_words; i++)
        graph->ranks[i] =
            graph->ranks[i - 1] + (uint32_t)__builtin_popcountll(graph->starts[i - 1]);
    uint32_t *targets = graph->links.targets;
    for (uint32_t i = 0; i < graph->links.first_edge[graph->links.node_count]; i++) {
        uint64_t up_to = graph->starts[targets[i] / BITS] << (BITS - 1 - targets[i] % BITS);
        targets[i] = graph->ranks[targets[i] / BITS] + (uint32_t)__builtin_popcountll(up_to);
    }
}

void graph_close(Thread *t, HeapGraph *graph)
{
    budget_give_back(t->isolate, graph->memory.size);
    graph_drop(graph);
}

static void unpin(void *id)
{
    class_unpin(class_table[*(const uint32_t *)id]);
}

/* A class that cannot be read back from the disk must not keep the others pinned. */
void graph_drop(HeapGraph *graph)
{
    for (uint32_t i = 0; i < graph->pinned_count; i++)
        rescue_attempt(unpin, &graph->pinned[i]);
    if (graph->memory.start)
        sparse_unmap(&graph->memory);
    *graph = (HeapGraph){0};
}
