/* Removal of redundant phis, repeated until none is left. */
#include "jit/passes/passes.h"

/* NULL if there are several. */
static Node *only_choice(const Node *phi)
{
    Node *only = NULL;
    for (uint32_t i = 0; i < phi->inputs.count; i++) {
        Node *input = node_actual(node_input(phi, i));
        if (input != phi && only && input != only)
            return NULL;
        only = input == phi ? only : input;
    }
    return only;
}

void pass_phis(Graph *g)
{
    for (bool changed = true; changed;) {
        changed = false;
        EACH_BLOCK (block, g) {
            EACH_PHI (phi, block) {
                Node *only = only_choice(phi);
                if (only)
                    graph_replace(phi, only);
                changed |= only != NULL;
            }
        }
    }
    graph_forward(g);
}
