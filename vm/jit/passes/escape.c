/* Scalar replacement. An object that is only loaded from, stored to and named in frame states is
 * never allocated. Its fields become SSA values, and each node whose frame state names it gets an
 * ObjectState, from which deoptimisation can make it. An object that is stored only in such objects
 * is found when the pass runs again. */
#include "jit/passes/passes.h"
#include "runtime/object.h"

enum { MAX_FIELDS = 24, MAX_ALL_FIELDS = 384, MAX_ARRAY_LENGTH = 8 };

typedef struct {
    Node *object;
    const IrBlock *block;
    LIST_OF(Node *) stores; /* One for each field. */
    uint32_t first;         /* The index of its first field in Escape.fields. */
    bool escapes;
} Candidate;

typedef struct {
    Graph *g;
    Candidate **by_id;
    uint32_t id_limit;
    LIST_OF(Candidate *) chosen;
    uint32_t field_count;
    Node **fields;  /* The current value of each field of each chosen object. */
    Node ***at_end; /* The same at the end of each block. */
    Node ***phis;   /* For each loop's header, those made for it. */
    Node *node;
} Escape;

static Candidate *candidate_of(const Escape *e, const Node *node)
{
    Candidate *candidate = node->id < e->id_limit ? e->by_id[node->id] : NULL;
    return candidate && !candidate->escapes ? candidate : NULL;
}

/* Which field an access is to. If nothing ever stores there, the number of fields. */
static uint32_t field_index(const Candidate *candidate, const Node *access)
{
    uint32_t i = 0;
    while (i < candidate->stores.count && candidate->stores.items[i]->value != access->value)
        i++;
    return i;
}

/* A Reference has to exist, or the collector could never clear it. */
static bool is_replaceable(const Node *node)
{
    const Node *length = node->operation == IR_NEW_ARRAY ? node_input(node, 0) : NULL;
    const Class *cls = node->operation == IR_NEW ? node->target : NULL;
    return length ? node_is_constant(length) && (uint64_t)length->value <= MAX_ARRAY_LENGTH
                  : cls && cls->instance_size <= UINT16_MAX && cls->layout != LAYOUT_REFERENCE;
}

/* If the length has only just become a constant, an access past the end may still be in the graph,
 * behind a range check that has not been folded yet. */
static bool is_past_end(const Node *object, const Node *access)
{
    return object->operation == IR_NEW_ARRAY && (access->value - ARRAY_DATA_OFFSET) >>
                                                    storage_shift(access->storage) >=
                                                    node_input(object, 0)->value;
}

static void note_uses(Escape *e, Node *node)
{
    bool is_store = node->operation == IR_STORE;
    bool is_field_access = (is_store || node->operation == IR_LOAD) &&
                           node->inputs.count == 1U + is_store && node->value <= UINT16_MAX;
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        Candidate *used = candidate_of(e, node_input(node, i));
        if (!used)
            continue;
        used->escapes = i || !is_field_access || is_past_end(used->object, node) ||
                        used->stores.count == MAX_FIELDS;
        if (is_store && !i && field_index(used, node) == used->stores.count)
            APPEND(e->g->arena, used->stores, node);
    }
}

static void choose(Escape *e)
{
    Graph *g = e->g;
    LIST_OF(Candidate *) all = {0};
    EACH_BLOCK (block, g) {
        EACH_NODE (node, block) {
            if (!is_replaceable(node))
                continue;
            APPEND(g->arena, all, e->by_id[node->id] = NEW(g->arena, Candidate, 1));
            *e->by_id[node->id] = (Candidate){.object = node, .block = block};
        }
    }
    for (uint32_t i = 0; all.count && i < g->blocks.count; i++)
        EACH_NODE (node, g->blocks.items[i])
            note_uses(e, node);
    for (uint32_t i = 0; i < all.count; i++) {
        Candidate *each = all.items[i];
        if ((each->escapes |= e->field_count + each->stores.count > MAX_ALL_FIELDS))
            continue;
        each->first = e->field_count;
        e->field_count += each->stores.count;
        APPEND(g->arena, e->chosen, each);
    }
}

static void merge_field(Escape *e, IrBlock *block, uint32_t field)
{
    bool is_loop = block_is_header(block);
    bool differs = is_loop;
    for (uint32_t i = 1; !differs && i < block->predecessors.count; i++)
        differs = e->at_end[block->predecessors.items[i]->index][field] != e->fields[field];
    if (!differs)
        return;
    Node *phi = graph_node(e->g, IR_PHI, e->fields[field]->type, e->fields[field], NULL);
    for (uint32_t i = 1; !is_loop && i < block->predecessors.count; i++)
        APPEND(e->g->arena, phi->inputs, e->at_end[block->predecessors.items[i]->index][field]);
    block_insert(block, phi, block->first);
    e->fields[field] = phi;
}

static void enter_block(Escape *e, IrBlock *block)
{
    size_t size = e->field_count * sizeof(Node *);
    e->fields = block->predecessors.count
                    ? arena_copy(e->g->arena, e->at_end[block->predecessors.items[0]->index], size)
                    : arena_alloc(e->g->arena, size);
    for (uint32_t i = 0; block->predecessors.count > 1 && i < e->chosen.count; i++) {
        const Candidate *each = e->chosen.items[i];
        bool exists = each->block != block && block_dominates(each->block, block);
        for (uint32_t field = each->first; field < each->first + each->stores.count; field++) {
            if (exists)
                merge_field(e, block, field);
            else
                e->fields[field] = NULL;
        }
    }
    if (block_is_header(block))
        e->phis[block->index] = arena_copy(e->g->arena, e->fields, size);
}

static void record_object_state(void *context, Node **value)
{
    Escape *e = context;
    const Candidate *candidate = candidate_of(e, node_actual(*value));
    if (!candidate)
        return;
    for (const ObjectState *each = e->node->object_states; each; each = each->next)
        if (each->object == candidate->object)
            return;
    uint32_t count = candidate->stores.count;
    ObjectState *recorded = NEW(e->g->arena, ObjectState, 1);
    *recorded = (ObjectState){
        e->node->object_states, candidate->object, count, candidate->stores.items,
        arena_copy(e->g->arena, e->fields + candidate->first, count * sizeof(Node *))};
    e->node->object_states = recorded;
}

/* No other thread can see the object, but a volatile store still orders this thread's other
 * accesses, as it does in the interpreter. */
static void remove_store(Graph *g, Node *store)
{
    if (store->order == ORDER_SEQ_CST) {
        Node *fence = graph_node(g, IR_FENCE, TYPE_VOID, NULL, NULL);
        fence->order = ORDER_SEQ_CST;
        block_insert(store->block, fence, store);
    }
    block_remove(store);
}

static void replace_in(Escape *e, Node *node)
{
    const Candidate *made = candidate_of(e, node);
    bool is_access = node->operation == IR_LOAD || node->operation == IR_STORE;
    const Candidate *accessed = is_access ? candidate_of(e, node_input(node, 0)) : NULL;
    if (made) {
        for (uint32_t i = 0; i < made->stores.count; i++)
            e->fields[made->first + i] =
                graph_constant(e->g, node_last_input(made->stores.items[i])->type, 0);
        node->value = node->inputs.count ? node_input(node, 0)->value : 0;
        node->operation = IR_VIRTUAL;
        block_remove(node);
    } else if (!accessed) {
        e->node = node;
        node_visit_state(node, record_object_state, e);
    } else if (node->operation == IR_STORE) {
        e->fields[accessed->first + field_index(accessed, node)] =
            node_actual(node_last_input(node));
        remove_store(e->g, node);
    } else {
        uint32_t index = field_index(accessed, node);
        graph_replace(node, index < accessed->stores.count ? e->fields[accessed->first + index]
                                                           : graph_constant(e->g, node->type, 0));
    }
}

LooseEnds pass_escape(Graph *g)
{
    Escape e = {g, NEW(g->arena, Candidate *, g->node_count), g->node_count,
                .at_end = NEW(g->arena, Node **, g->blocks.count),
                .phis = NEW(g->arena, Node **, g->blocks.count)};
    choose(&e);
    if (!e.chosen.count)
        return LEFT_NOTHING;
    EACH_BLOCK (block, g) {
        enter_block(&e, block);
        EACH_NODE (node, block)
            replace_in(&e, node);
        e.at_end[block->index] = e.fields;
    }
    EACH_BLOCK (block, g) {
        Node **phis = e.phis[block->index];
        for (uint32_t field = 0; phis && field < e.field_count; field++)
            for (uint32_t i = 1; phis[field] && i < block->predecessors.count; i++)
                APPEND(g->arena, phis[field]->inputs,
                       e.at_end[block->predecessors.items[i]->index][field]);
    }
    return LEFT_REPLACEMENTS;
}
