/* Lengauer and Tarjan's algorithm with path compression, from "A Fast Algorithm for Finding
 * Dominators in a Flowgraph" (1979). A place is a node's number in a depth-first search. */
#include "host/heap/dominators.h"

#include <string.h>

enum { ARRAYS = 6, UNSEEN = UINT32_MAX, PLACES_PER_ASKING = 1 << 16 };

/* All but `places` are indexed by place. */
typedef struct {
    const Digraph *graph;
    DominatorTree *tree;
    StopTest *must_stop;
    const void *context;
    uint32_t *places;    /* Once the sources are listed, this is the stack of evaluate. */
    uint32_t *ancestors; /* At first, the parent in the search. */
    uint32_t *semis;
    uint32_t *labels;  /* During the search, the next edge to follow. */
    uint32_t *buckets; /* Lists by semidominator, which are linked through tree->parents. */
    uint32_t *first_source;
    uint32_t *sources;
} DominatorSearch;

size_t dominators_scratch_size(size_t node_count, size_t edge_count)
{
    return ARRAYS * (node_count + 1) + edge_count;
}

static bool stops_at(const DominatorSearch *s, uint32_t place)
{
    return place % PLACES_PER_ASKING == 0 && s->must_stop(s->context);
}

static uint32_t enter(const DominatorSearch *s, uint32_t node, uint32_t parent)
{
    uint32_t place = s->tree->count++;
    s->tree->nodes[place] = node;
    s->places[node] = place;
    s->ancestors[place] = parent;
    s->labels[place] = s->graph->first_edge[node];
    return place;
}

static bool number_nodes(const DominatorSearch *s)
{
    const Digraph *graph = s->graph;
    memset(s->places, 0xff, graph->node_count * sizeof *s->places);
    s->tree->count = 0;
    for (uint32_t at = enter(s, 0, UNSEEN); at != UNSEEN;) {
        if (s->labels[at] == graph->first_edge[s->tree->nodes[at] + 1]) {
            at = s->ancestors[at];
            continue;
        }
        uint32_t target = graph->targets[s->labels[at]++];
        if (s->places[target] != UNSEEN)
            continue;
        at = enter(s, target, at);
        if (stops_at(s, at))
            return false;
    }
    return true;
}

/* Turns the edges round, by a counting sort. */
static void list_sources(const DominatorSearch *s)
{
    const Digraph *graph = s->graph;
    uint32_t count = s->tree->count;
    memset(s->first_source, 0, (count + 1) * sizeof *s->first_source);
    for (uint32_t place = 0; place < count; place++) {
        const uint32_t *edges = &graph->first_edge[s->tree->nodes[place]];
        for (uint32_t i = edges[0]; i < edges[1]; i++)
            if (graph->targets[i])
                s->first_source[s->places[graph->targets[i]]]++;
    }
    for (uint32_t place = 0; place < count; place++)
        s->first_source[place + 1] += s->first_source[place];
    for (uint32_t place = 0; place < count; place++) {
        const uint32_t *edges = &graph->first_edge[s->tree->nodes[place]];
        for (uint32_t i = edges[0]; i < edges[1]; i++)
            if (graph->targets[i])
                s->sources[--s->first_source[s->places[graph->targets[i]]]] = place;
    }
}

/* Of `place` and its ancestors that come after `current`, the one with the least semidominator. */
static uint32_t evaluate(const DominatorSearch *s, uint32_t place, uint32_t current)
{
    uint32_t *stack = s->places;
    size_t depth = 0;
    for (uint32_t at = place; at > current && s->ancestors[at] > current; at = s->ancestors[at])
        stack[depth++] = at;
    while (depth) {
        uint32_t at = stack[--depth];
        uint32_t above = s->ancestors[at];
        if (s->semis[s->labels[above]] < s->semis[s->labels[at]])
            s->labels[at] = s->labels[above];
        s->ancestors[at] = s->ancestors[above];
    }
    return s->labels[place];
}

/* Gives each node of the bucket its nearest dominator, or else a node that has the same one. */
static void empty_bucket(const DominatorSearch *s, uint32_t current)
{
    for (uint32_t place = s->buckets[current]; place;) {
        uint32_t next = s->tree->parents[place];
        uint32_t least = evaluate(s, place, current);
        s->tree->parents[place] = s->semis[least] < current ? least : current;
        place = next;
    }
}

static bool find_parents(const DominatorSearch *s)
{
    uint32_t count = s->tree->count;
    uint32_t *parents = s->tree->parents;
    for (uint32_t place = 0; place < count; place++) {
        s->semis[place] = s->labels[place] = place;
        s->buckets[place] = 0;
    }
    for (uint32_t place = count - 1; place > 0; place--) {
        if (stops_at(s, place))
            return false;
        empty_bucket(s, place);
        for (uint32_t i = s->first_source[place]; i < s->first_source[place + 1]; i++) {
            uint32_t semi = s->semis[evaluate(s, s->sources[i], place)];
            if (semi < s->semis[place])
                s->semis[place] = semi;
        }
        parents[place] = s->buckets[s->semis[place]];
        s->buckets[s->semis[place]] = place;
    }
    empty_bucket(s, 0);
    parents[0] = 0;
    for (uint32_t place = 1; place < count; place++)
        if (parents[place] != s->semis[place])
            parents[place] = parents[parents[place]];
    return true;
}

bool dominators_find(const Digraph *graph, uint32_t *scratch, DominatorTree *tree,
                     StopTest *must_stop, const void *context)
{
    DominatorSearch search = {graph, tree, must_stop, .context = context};
    uint32_t **arrays[ARRAYS] = {&search.places, &search.ancestors, &search.semis,
                                 &search.labels, &search.buckets,   &search.first_source};
    for (size_t i = 0; i < ARRAYS; i++, scratch += (size_t)graph->node_count + 1)
        *arrays[i] = scratch;
    search.sources = scratch;
    if (!number_nodes(&search))
        return false;
    list_sources(&search);
    return find_parents(&search);
}
