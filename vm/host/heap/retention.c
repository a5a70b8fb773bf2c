#include "host/heap/retention.h"

#include <string.h>

/* A retainer gives way to its parts if those that each hold a fifth of it hold three quarters
 * together. So a service that has two caches shows as the two caches. */
enum { PART_DIVISOR = 5, PARTS_QUARTERS = 3, MAX_DESCENT = 12 };

enum { TYPE_SEEN = 1, TYPE_CLASS = 2, TYPE_ARRAY = 4, TYPE_LIBRARY = 8, TYPE_NESTED = 16 };

typedef struct {
    uint32_t traits;
    uint32_t counted_until; /* See sum_by_class. */
} TypeNotes;

/* Sizes are in words, of which no heap has more than fit in 32 bits. */
typedef struct {
    const HeapGraph *graph;
    DominatorTree tree;
    TypeNotes *types;
    uint32_t *retained; /* By place. */
    uint32_t *work[3];  /* Each step has these to itself. */
} Study;

size_t retention_spare_size(size_t nodes, size_t edges, size_t class_ids)
{
    return class_ids * (sizeof(uint64_t) + sizeof(TypeNotes)) +
           (2 * nodes + dominators_scratch_size(nodes, edges)) * sizeof(uint32_t);
}

static uint32_t class_id_at(const Study *s, uint32_t place)
{
    uint32_t type = s->graph->types[s->tree.nodes[place]];
    return type & GRAPH_STATE ? known.mirror->id : type;
}

static uint32_t traits_at(const Study *s, uint32_t place)
{
    uint32_t id = class_id_at(s, place);
    if (!s->types[id].traits) {
        const Class *cls = class_table[id];
        s->types[id].traits = TYPE_SEEN | (cls == known.mirror ? TYPE_CLASS : 0) |
                              (class_is_array(cls) ? TYPE_ARRAY : 0) |
                              (cls->traits & CLASS_IN_IMAGE ? TYPE_LIBRARY : 0) |
                              (strchr(cls->name, '$') ? TYPE_NESTED : 0);
    }
    return s->types[id].traits;
}

static void sum_retained(const Study *s)
{
    for (uint32_t place = 0; place < s->tree.count; place++)
        s->retained[place] = s->graph->words[s->tree.nodes[place]];
    for (uint32_t place = s->tree.count - 1; place > 0; place--)
        s->retained[s->tree.parents[place]] += s->retained[place];
}

/* Lays the tree out so that each node is followed by all that it dominates. An instance then counts
 * unless it lies in the run of the last one of its class that did. */
static void sum_by_class(const Study *s, uint64_t *class_bytes)
{
    const DominatorTree *tree = &s->tree;
    uint32_t *lengths = s->work[0];
    uint32_t *next_free = s->work[1];
    uint32_t *layout = s->work[2];
    for (uint32_t place = 0; place < tree->count; place++)
        lengths[place] = 1;
    for (uint32_t place = tree->count - 1; place > 0; place--)
        lengths[tree->parents[place]] += lengths[place];
    next_free[0] = 1;
    for (uint32_t place = 1; place < tree->count; place++) {
        uint32_t position = next_free[tree->parents[place]];
        next_free[tree->parents[place]] += lengths[place];
        next_free[place] = position + 1;
        layout[position] = place;
    }
    for (uint32_t position = 1; position < tree->count; position++) {
        uint32_t place = layout[position];
        uint32_t id = class_id_at(s, place);
        if (position >= s->types[id].counted_until) {
            s->types[id].counted_until = position + lengths[place];
            class_bytes[id] += (uint64_t)s->retained[place] * OBJECT_ALIGNMENT;
        }
    }
}

/* Whether a programmer would name the object. A class is named only on the way to its statics. The
 * table and nodes of a map, and the later links of a list, are inner parts of something else. */
static bool is_nameable(const Study *s, uint32_t place)
{
    uint32_t parent = s->tree.parents[place];
    uint32_t own = traits_at(s, place);
    uint32_t above = parent ? traits_at(s, parent) : TYPE_CLASS;
    if ((own | above) & TYPE_CLASS)
        return !(own & TYPE_CLASS);
    bool is_inner = (own & TYPE_ARRAY) || ((own & TYPE_LIBRARY) && (own & TYPE_NESTED));
    return class_id_at(s, place) != class_id_at(s, parent) &&
           !(is_inner && (above & (TYPE_LIBRARY | TYPE_ARRAY)));
}

static void offer(Retention *result, Retainer retainer)
{
    size_t at = result->retainer_count;
    result->retainer_count += at < MAX_RETAINERS;
    for (; at > 0 && result->retainers[at - 1].bytes < retainer.bytes; at--)
        if (at < MAX_RETAINERS)
            result->retainers[at] = result->retainers[at - 1];
    if (at < MAX_RETAINERS)
        result->retainers[at] = retainer;
}

static void choose_retainers(const Study *s, Retention *result)
{
    const DominatorTree *tree = &s->tree;
    uint32_t *named = s->work[0]; /* The place itself, or its nearest nameable dominator. */
    uint32_t *in_parts = s->work[1];
    uint32_t *descents = s->work[2]; /* How many have given way up to here; 0 if this has not. */
    named[0] = in_parts[0] = 0;
    for (uint32_t place = 1; place < tree->count; place++) {
        uint32_t whole = named[tree->parents[place]];
        named[place] = is_nameable(s, place) ? place : whole;
        in_parts[place] = 0;
        if (named[place] == place && s->retained[place] >= s->retained[whole] / PART_DIVISOR)
            in_parts[whole] += s->retained[place];
    }
    descents[0] = 1;
    for (uint32_t place = 1; place < tree->count; place++) {
        uint32_t descent = descents[named[tree->parents[place]]];
        uint64_t words = s->retained[place];
        descents[place] = 0;
        if (named[place] != place || !descent)
            continue;
        if (descent <= MAX_DESCENT && in_parts[place] * UINT64_C(4) >= words * PARTS_QUARTERS)
            descents[place] = descent + 1;
        else
            offer(result, (Retainer){tree->nodes[place], words * OBJECT_ALIGNMENT});
    }
}

/* A breadth-first search. Classes go before the root, so that a static field counts as one step,
 * and is preferred to a local variable. */
static uint32_t *find_referrers(const Study *s)
{
    const Digraph *links = &s->graph->links;
    uint32_t *referrers = memset(s->work[0], 0xff, links->node_count * sizeof *referrers);
    uint32_t *queue = s->work[1];
    uint32_t length = 0;
    for (uint32_t i = 0; i < links->first_edge[1] && s->graph->roots[i].kind == HELD_AS_CLASS;
         i++) {
        referrers[links->targets[i]] = 0;
        queue[length++] = links->targets[i];
    }
    referrers[0] = queue[length++] = 0;
    for (uint32_t head = 0; head < length; head++) {
        uint32_t node = queue[head];
        for (uint32_t i = links->first_edge[node]; i < links->first_edge[node + 1]; i++) {
            if (referrers[links->targets[i]] == UINT32_MAX) {
                referrers[links->targets[i]] = node;
                queue[length++] = links->targets[i];
            }
        }
    }
    return referrers;
}

static bool must_stop(const void *onlooker)
{
    return view_must_stop(onlooker);
}

bool retention_find(const Onlooker *onlooker, const HeapGraph *graph, Retention *result)
{
    size_t nodes = graph->links.node_count;
    *result = (Retention){.class_bytes = graph->spare};
    Study study = {graph, .types = (TypeNotes *)(result->class_bytes + graph->id_limit)};
    study.tree.nodes = (uint32_t *)(study.types + graph->id_limit);
    study.tree.parents = study.tree.nodes + nodes;
    uint32_t *scratch = study.tree.parents + nodes;
    if (!dominators_find(&graph->links, scratch, &study.tree, must_stop, onlooker))
        return false;

    study.retained = scratch;
    for (size_t i = 0; i < COUNT_OF(study.work); i++)
        study.work[i] = scratch + (i + 1) * nodes;
    sum_retained(&study);
    sum_by_class(&study, result->class_bytes);
    choose_retainers(&study, result);
    result->bytes = (uint64_t)study.retained[0] * OBJECT_ALIGNMENT;
    result->referrers = find_referrers(&study);
    return true;
}
