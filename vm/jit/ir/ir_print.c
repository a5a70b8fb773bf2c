#include "jit/ir/ir_print.h"

#include <inttypes.h>

static void print_value(const Node *value, FILE *out)
{
    if (!node_is_constant(value))
        fprintf(out, "v%u", value->id);
    else if (value->type == TYPE_REF && !value->value)
        fputs("null", out);
    else
        fprintf(out, "%" PRId64, value->value);
}

/* Each frame, from the innermost, as its position and the values of its slots. */
static void print_state(const FrameState *state, FILE *out)
{
    for (; state; state = state->parent) {
        fprintf(out, "  [at %u:", state->position);
        for (uint32_t i = 0; i < state->count; i++) {
            fprintf(out, " s%u=", state->slots[i]);
            print_value(state->values[i], out);
        }
        fputc(']', out);
    }
}

static void print_node(const Node *node, FILE *out)
{
    fputs("  ", out);
    if (node->type != TYPE_VOID)
        fprintf(out, "v%u = ", node->id);
    fputs(ir_names[node->operation], out);
    if (node->condition != IF_NONE)
        fprintf(out, " %s", condition_info[node->condition].name);
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        fputs(i ? ", " : " ", out);
        print_value(node_input(node, i), out);
    }
    if (node->operation == IR_PARAMETER || (node->value && node->operation != IR_PHI))
        fprintf(out, " #%" PRId64, node->value);
    if (node->order != ORDER_PLAIN)
        fprintf(out, " (%s)", order_info[node->order].name);
    for (uint32_t i = 0; !node->next && i < node->block->successors.count; i++)
        fprintf(out, "%s b%u", i ? "," : " ->", node->block->successors.items[i]->index);
    print_state(node->state, out);
    fputc('\n', out);
}

void ir_print(const Graph *g, FILE *out)
{
    EACH_BLOCK (block, g) {
        fprintf(out, "b%u:\n", block->index);
        EACH_NODE (node, block)
            print_node(node, out);
    }
}
