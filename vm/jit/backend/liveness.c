/* Which values are live where, and the sharing of frame words that follows from it. */
#include "jit/backend/generator.h"

/* A loop usually runs a block if it does so in this share of its trips. */
#define USUAL_SHARE 0.4F

static void forget_id(__attribute__((unused)) void *context, Node **value)
{
    if (!(*value)->block)
        (*value)->id = 0;
}

static void number_nodes(Generator *gen)
{
    Graph *g = gen->g;
    uint32_t count = 1;
    EACH_BLOCK (block, g) {
        BlockPlan *plan = plan_of(gen, block);
        *plan = (BlockPlan){.start = count, .first_call = NEVER};
        EACH_NODE (node, block) {
            node->id = count++;
            for (uint32_t i = 0; i < node->inputs.count; i++)
                forget_id(NULL, &node->inputs.items[i]);
            node_visit_state(node, forget_id, NULL);
            if (node_is(node, IR_CALLS) && plan->first_call == NEVER)
                plan->first_call = node->id;
        }
        plan->end = count;
        for (const IrBlock *loop = block->loop; loop; loop = loop->outer_loop) {
            BlockPlan *header = plan_of(gen, loop);
            header->loop_end = count;
            if (header->first_call == NEVER && block->frequency >= USUAL_SHARE * loop->frequency)
                header->first_call = plan->first_call;
        }
    }
    gen->value_count = count;
    gen->words = bits_words(count);
    gen->lifetimes = NEW(g->arena, Lifetime, count);
}

static void note_call(Generator *gen, const Node *call)
{
    uint32_t in_registers = call_register_count(call);
    for (uint32_t i = 0; i < call->inputs.count && i < in_registers; i++) {
        Lifetime *argument = lifetime_of(gen, node_input(call, i));
        if (argument->uses.count == 1)
            argument->hint = (int16_t)call_register(call, i);
    }
    if (call->inputs.count > in_registers + gen->outgoing_words)
        gen->outgoing_words = call->inputs.count - in_registers;
}

static void find_uses(Generator *gen)
{
    for (uint32_t i = 0; i < gen->value_count; i++)
        gen->lifetimes[i].hint = NO_REGISTER;
    EACH_BLOCK (block, gen->g) {
        EACH_NODE (node, block) {
            lifetime_of(gen, node)->node = node;
            for (uint32_t i = 0; node->operation != IR_PHI && i < node->inputs.count; i++)
                APPEND(gen->g->arena, lifetime_of(gen, node_input(node, i))->uses, node->id);
            if (node_is(node, IR_CALLS))
                note_call(gen, node);
        }
        const IrBlock *next = block->last->operation == IR_JUMP ? block->successors.items[0] : NULL;
        uint32_t edge = next ? block_predecessor_index(next, block) : 0;
        for (const Node *phi = next ? next->first : NULL; phi && phi->operation == IR_PHI;
             phi = phi->next) {
            Lifetime *input = lifetime_of(gen, node_input(phi, edge));
            APPEND(gen->g->arena, input->uses, block->last->id);
            input->phi = phi;
        }
    }
}

static void live_at_end(const Generator *gen, const IrBlock *block)
{
    memset(gen->live, 0, gen->words * sizeof(Bits));
    for (uint32_t i = 0; i < block->successors.count; i++) {
        const IrBlock *next = block->successors.items[i];
        bits_add_all(gen->live, plan_of(gen, next)->live_in, gen->words);
        uint32_t edge = next->first->operation == IR_PHI ? block_predecessor_index(next, block) : 0;
        EACH_PHI (phi, next)
            bits_add(gen->live, node_input(phi, edge)->id);
    }
    bits_remove(gen->live, 0);
}

static void revive(void *context, Node **value)
{
    Generator *gen = context;
    if (!(*value)->id || bits_has(gen->live, (*value)->id))
        return;
    bits_add(gen->live, (*value)->id);
    if (gen->node)
        APPEND(gen->g->arena, lifetime_of(gen, gen->node)->deaths, *value);
}

static void walk_back(Generator *gen, const IrBlock *block, bool notes_deaths)
{
    live_at_end(gen, block);
    for (Node *node = block->last; node; node = node->previous) {
        Lifetime *lifetime = lifetime_of(gen, node);
        gen->node = notes_deaths ? node : NULL;
        lifetime->is_unused = !bits_has(gen->live, node->id);
        bits_remove(gen->live, node->id);
        node_visit_state(node, revive, gen);
        lifetime->state_deaths = lifetime->deaths.count;
        for (uint32_t i = 0; node->operation != IR_PHI && i < node->inputs.count; i++)
            revive(gen, &node->inputs.items[i]);
    }
    bits_add_all(plan_of(gen, block)->live_in, gen->live, gen->words);
}

/* One backward walk finds liveness along forward edges. In SSA form, a value that is live into a
 * loop is live throughout it, so adding those completes it without iteration. A last walk notes
 * deaths. */
void liveness_analyze(Generator *gen)
{
    Graph *g = gen->g;
    gen->plans = NEW(g->arena, BlockPlan, g->blocks.count);
    number_nodes(gen);
    find_uses(gen);
    gen->live = NEW(g->arena, Bits, gen->words);
    EACH_BLOCK (block, g)
        plan_of(gen, block)->live_in = NEW(g->arena, Bits, gen->words);
    for (uint32_t i = g->blocks.count; i--;)
        walk_back(gen, g->blocks.items[i], false);
    EACH_BLOCK (block, g) {
        const IrBlock *loop = block_is_header(block) ? block->outer_loop : block->loop;
        if (loop)
            bits_add_all(plan_of(gen, block)->live_in, plan_of(gen, loop)->live_in, gen->words);
    }
    EACH_BLOCK (block, g)
        walk_back(gen, block, true);
}

/* Gives each value the lowest word that no live value has. Definitions come in dominance order, so
 * no value that is defined later can conflict unnoticed. */
void liveness_assign_words(Generator *gen)
{
    size_t words = bits_words(gen->outgoing_words + gen->value_count);
    Bits *taken = NEW(gen->g->arena, Bits, words);
    gen->frame_words = gen->outgoing_words;
    EACH_BLOCK (block, gen->g) {
        memset(taken, 0, bits_words(gen->frame_words) * sizeof(Bits));
        EACH_BIT (id, plan_of(gen, block)->live_in, gen->words)
            if (gen->lifetimes[id].is_spilled)
                bits_add(taken, gen->lifetimes[id].word);
        EACH_NODE (node, block) {
            Lifetime *lifetime = lifetime_of(gen, node);
            if (lifetime->is_spilled) {
                for (lifetime->word = gen->outgoing_words; bits_has(taken, lifetime->word);)
                    lifetime->word++;
                bits_add(taken, lifetime->word);
                gen->frame_words =
                    lifetime->word < gen->frame_words ? gen->frame_words : lifetime->word + 1;
            }
            for (uint32_t i = 0; i < lifetime->deaths.count; i++)
                if (lifetime_of(gen, lifetime->deaths.items[i])->is_spilled)
                    bits_remove(taken, lifetime_of(gen, lifetime->deaths.items[i])->word);
        }
    }
    gen->frame_words = target_frame_words(gen->frame_words);
}
