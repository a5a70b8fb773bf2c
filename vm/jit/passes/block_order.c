/* Reverse postorder, with likelier successors first and loops in one piece; then dominators, by the
 * method of Cooper, Harvey and Kennedy, which needs one sweep in a reducible graph. */
#include "jit/passes/passes.h"

static bool comes_before(const IrBlock *from, const IrBlock *a, const IrBlock *b)
{
    bool a_stays = !from->loop || block_is_in_loop(a, from->loop);
    bool b_stays = !from->loop || block_is_in_loop(b, from->loop);
    return a_stays != b_stays ? a_stays : a->frequency >= b->frequency;
}

/* The successor that is visited last comes first in reverse postorder. */
static IrBlock *next_to_visit(const Graph *g, const IrBlock *from)
{
    IrBlock *last = NULL;
    for (uint32_t i = 0; i < from->successors.count; i++) {
        IrBlock *each = from->successors.items[i];
        if (each->visit != g->visit && (!last || comes_before(from, last, each)))
            last = each;
    }
    return last;
}

static void sort_blocks(Graph *g)
{
    IrBlock **stack = NEW(g->arena, IrBlock *, g->block_count);
    IrBlock **order = NEW(g->arena, IrBlock *, g->block_count);
    uint32_t depth = 0;
    uint32_t first = g->block_count;
    stack[depth++] = g->entry;
    g->entry->visit = ++g->visit;
    while (depth) {
        IrBlock *next = next_to_visit(g, stack[depth - 1]);
        if (next) {
            next->visit = g->visit;
            stack[depth++] = next;
        } else {
            order[--first] = stack[--depth];
        }
    }
    g->blocks.items = order + first;
    g->blocks.count = g->blocks.capacity = g->block_count - first;
}

static IrBlock *common_dominator(IrBlock *a, IrBlock *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static void find_dominators(Graph *g)
{
    EACH_BLOCK (block, g) {
        block->dominator = NULL;
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            IrBlock *from = block->predecessors.items[i];
            if (from->index < block->index)
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, from) : from;
        }
    }
    for (uint32_t i = g->blocks.count; --i;)
        g->blocks.items[i]->dominator->tree_size += g->blocks.items[i]->tree_size;
    uint32_t *next_start = NEW(g->arena, uint32_t, g->blocks.count);
    EACH_BLOCK (block, g) {
        block->tree_start = block->dominator ? next_start[block->dominator->index] : 0;
        if (block->dominator)
            next_start[block->dominator->index] += block->tree_size;
        next_start[block->index] = block->tree_start + 1;
    }
}

static IrBlock *outermost(IrBlock *block)
{
    IrBlock *loop = block->loop;
    while (loop && loop->outer_loop)
        loop = loop->outer_loop;
    return loop ? loop : block;
}

/* Finds a loop's blocks by walking back from its back edges. Inner loops have been found already,
 * and are stepped over. */
static void find_loop(IrBlock *header, IrBlock **stack)
{
    uint32_t depth = 0;
    stack[depth++] = header;
    while (depth) {
        const IrBlock *block = stack[--depth];
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            if (block->predecessors.items[i]->index < header->index)
                continue;
            header->loop = header;
            IrBlock *from = outermost(block->predecessors.items[i]);
            if (from == header)
                continue;
            *(from->loop ? &from->outer_loop : &from->loop) = header;
            stack[depth++] = from;
        }
    }
}

void pass_block_order(Graph *g)
{
    sort_blocks(g);
    uint32_t index = 0;
    EACH_BLOCK (block, g) {
        for (uint32_t i = block->predecessors.count; i--;)
            if (block->predecessors.items[i]->visit != g->visit)
                block_disconnect(block->predecessors.items[i], block);
        block->index = index++;
        block->tree_size = 1;
        block->loop = block->outer_loop = NULL;
    }
    find_dominators(g);
    IrBlock **stack = NEW(g->arena, IrBlock *, g->blocks.count);
    while (index--)
        find_loop(g->blocks.items[index], stack);
}

uint64_t *pass_loop_kills(Graph *g)
{
    uint64_t *kills = NEW(g->arena, uint64_t, g->blocks.count);
    EACH_BLOCK (block, g) {
        uint64_t own = 0;
        for (const Node *node = block->loop ? block->first : NULL; node; node = node->next)
            own |= node_kills(node);
        for (const IrBlock *loop = block->loop; loop; loop = loop->outer_loop)
            kills[loop->index] |= own;
    }
    return kills;
}
