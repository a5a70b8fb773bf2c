/* Which values are live where, and the sharing of frame words that follows from it. */
#include "jit/x86_64/emitter.h"

/* A loop's block is usual if it runs in this share of the trips. */
#define USUAL_SHARE 0.4F

static void forget_id(__attribute__((unused)) void *context, Node **value)
{
    if (!(*value)->block)
        (*value)->id = 0;
}

static void number_nodes(Emitter *e)
{
    Graph *g = e->g;
    uint32_t count = 1;
    EACH_BLOCK (block, g) {
        BlockPlan *plan = plan_of(e, block);
        *plan = (BlockPlan){.start = count, .first_call = NEVER};
        EACH_NODE (node, block) {
            node->id = count++;
            for (uint32_t i = 0; i < node->inputs.count; i++)
                forget_id(NULL, &node->inputs.items[i]);
            node_visit_state(node, forget_id, NULL);
            if (node_is_call(node) && plan->first_call == NEVER)
                plan->first_call = node->id;
        }
        plan->end = count;
        for (const Block *loop = block->loop; loop; loop = loop->outer_loop) {
            BlockPlan *header = plan_of(e, loop);
            header->loop_end = count;
            if (header->first_call == NEVER && block->frequency >= USUAL_SHARE * loop->frequency)
                header->first_call = plan->first_call;
        }
    }
    e->value_count = count;
    e->words = bits_words(count);
    e->lifetimes = NEW(g->arena, Lifetime, count);
}

static void note_call(Emitter *e, const Node *call)
{
    uint32_t in_registers = REGISTER_ARGUMENTS - (call->operation == IR_CALL_LEAF);
    for (uint32_t i = 0; i < call->inputs.count && i < in_registers; i++) {
        Lifetime *argument = lifetime_of(e, node_input(call, i));
        if (argument->uses.count == 1)
            argument->hint = (int16_t)argument_register(i);
    }
    if (call->inputs.count > in_registers + e->outgoing_words)
        e->outgoing_words = call->inputs.count - in_registers;
}

static void find_uses(Emitter *e)
{
    for (uint32_t i = 0; i < e->value_count; i++)
        e->lifetimes[i].hint = NO_REGISTER;
    EACH_BLOCK (block, e->g) {
        EACH_NODE (node, block) {
            lifetime_of(e, node)->node = node;
            for (uint32_t i = 0; node->operation != IR_PHI && i < node->inputs.count; i++)
                APPEND(e->g->arena, lifetime_of(e, node_input(node, i))->uses, node->id);
            if (node_is_call(node))
                note_call(e, node);
        }
        const Block *next = block->last->operation == IR_JUMP ? block->successors.items[0] : NULL;
        uint32_t edge = next ? block_predecessor_index(next, block) : 0;
        for (const Node *phi = next ? next->first : NULL; phi && phi->operation == IR_PHI;
             phi = phi->next) {
            Lifetime *input = lifetime_of(e, node_input(phi, edge));
            APPEND(e->g->arena, input->uses, block->last->id);
            input->phi = phi;
        }
    }
}

static void live_at_end(const Emitter *e, const Block *block)
{
    memset(e->live, 0, e->words * sizeof(Bits));
    for (uint32_t i = 0; i < block->successors.count; i++) {
        const Block *next = block->successors.items[i];
        bits_add_all(e->live, plan_of(e, next)->live_in, e->words);
        uint32_t edge = next->first->operation == IR_PHI ? block_predecessor_index(next, block) : 0;
        EACH_PHI (phi, next)
            bits_add(e->live, node_input(phi, edge)->id);
    }
    bits_remove(e->live, 0);
}

static void revive(void *context, Node **value)
{
    Emitter *e = context;
    if (!(*value)->id || bits_has(e->live, (*value)->id))
        return;
    bits_add(e->live, (*value)->id);
    if (e->node)
        APPEND(e->g->arena, lifetime_of(e, e->node)->deaths, *value);
}

static void walk_back(Emitter *e, const Block *block, bool notes_deaths)
{
    live_at_end(e, block);
    for (Node *node = block->last; node; node = node->previous) {
        Lifetime *lifetime = lifetime_of(e, node);
        e->node = notes_deaths ? node : NULL;
        lifetime->is_unused = !bits_has(e->live, node->id);
        bits_remove(e->live, node->id);
        node_visit_state(node, revive, e);
        lifetime->state_deaths = lifetime->deaths.count;
        for (uint32_t i = 0; node->operation != IR_PHI && i < node->inputs.count; i++)
            revive(e, &node->inputs.items[i]);
    }
    bits_add_all(plan_of(e, block)->live_in, e->live, e->words);
}

/* In SSA form, what is live into a loop is live throughout it, so no iteration is needed. */
void liveness_analyze(Emitter *e)
{
    Graph *g = e->g;
    e->plans = NEW(g->arena, BlockPlan, g->blocks.count);
    number_nodes(e);
    find_uses(e);
    e->live = NEW(g->arena, Bits, e->words);
    EACH_BLOCK (block, g)
        plan_of(e, block)->live_in = NEW(g->arena, Bits, e->words);
    for (uint32_t i = g->blocks.count; i--;)
        walk_back(e, g->blocks.items[i], false);
    EACH_BLOCK (block, g) {
        const Block *loop = block_is_header(block) ? block->outer_loop : block->loop;
        if (loop)
            bits_add_all(plan_of(e, block)->live_in, plan_of(e, loop)->live_in, e->words);
    }
    EACH_BLOCK (block, g)
        walk_back(e, block, true);
}

/* Definitions come in dominance order, so a word that no live value has stays free long enough. */
void liveness_assign_words(Emitter *e)
{
    size_t words = bits_words(e->outgoing_words + e->value_count);
    Bits *taken = NEW(e->g->arena, Bits, words);
    e->frame_words = e->outgoing_words;
    EACH_BLOCK (block, e->g) {
        memset(taken, 0, bits_words(e->frame_words) * sizeof(Bits));
        EACH_BIT (id, plan_of(e, block)->live_in, e->words)
            if (e->lifetimes[id].is_spilled)
                bits_add(taken, e->lifetimes[id].word);
        EACH_NODE (node, block) {
            Lifetime *lifetime = lifetime_of(e, node);
            if (lifetime->is_spilled) {
                for (lifetime->word = e->outgoing_words; bits_has(taken, lifetime->word);)
                    lifetime->word++;
                bits_add(taken, lifetime->word);
                e->frame_words =
                    lifetime->word < e->frame_words ? e->frame_words : lifetime->word + 1;
            }
            for (uint32_t i = 0; i < lifetime->deaths.count; i++)
                if (lifetime_of(e, lifetime->deaths.items[i])->is_spilled)
                    bits_remove(taken, lifetime_of(e, lifetime->deaths.items[i])->word);
        }
    }
    e->frame_words |= 1; /* With the return address, that aligns the stack. */
}
