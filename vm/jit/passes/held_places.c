/* The front end numbers each constant object that it meets, from 1, in IR_HELD nodes and in
 * expectations. Places are scarce, so only the objects whose nodes have survived get one, and the
 * place then replaces that number. Places and facts are numbered from the same count. */
#include "jit/passes/passes.h"
#include "runtime/class_state.h"

bool pass_held_places(Graph *g, Domain *domain)
{
    uint32_t *places = NEW(g->arena, uint32_t, g->witnessed_count + 1);
    EACH_BLOCK (block, g)
        EACH_NODE (node, block)
            if (node->operation == IR_HELD && !places[node->value])
                places[node->value] = ++g->held_count;
    uint32_t before = atomic_fetch_add(&domain->fact_count, g->held_count);
    if (before + g->held_count >= MAX_FACTS)
        return false;
    g->first_held = before + 1;
    for (uint32_t i = 1; i <= g->witnessed_count; i++)
        places[i] += places[i] ? before : 0;

    EACH_BLOCK (block, g)
        EACH_NODE (node, block)
            if (node->operation == IR_HELD)
                node->value = places[node->value];
    for (uint32_t i = 0; i < g->facts.count; i++) {
        Expectation *all = g->facts.items[i]->expectations.items;
        for (uint32_t k = 0; k < g->facts.items[i]->expectations.count; k++)
            all[k].place = places[all[k].place];
    }
    return true;
}
