/* Loop-invariant code motion, from the innermost loops out.
 *
 * A guard that moves out takes the frame state of the loop's entry. It may then fail where the loop
 * would never have reached it, and the method is compiled again with no guards moved out of that
 * loop.
 *
 * An IR_CHECKED node, such as a load, is safe only after the tests of its inputs. So when a test
 * stays in the loop, its values are marked, and checked nodes that use a marked value stay too.
 *
 * A range check on the loop's counter becomes guards before the loop, on the counter's first and
 * last values. */
#include "jit/ir/fold.h"
#include "jit/passes/passes.h"

/* A block is left alone unless it runs in this share of the trips. */
#define MIN_SHARE 0.25F
#define MIN_TRIPS_FOR_RANGES 3.0F
enum { MAX_STEP = 1 << 20 };

/* A test that holds on every trip, in the blocks that this block dominates. */
typedef struct {
    Test test;
    const IrBlock *block;
} Bound;

typedef struct {
    Graph *g;
    IrBlock *header;
    Node *entry; /* The jump into it. */
    uint64_t kills;
    LIST_OF(Node *) marked;
    LIST_OF(Bound) bounds;
    bool facts_stay; /* A fact's guard has stayed, and any checked node may depend on it. */
} Loop;

static bool is_invariant(const Loop *loop, const Node *node)
{
    return !block_is_in_loop(node->block, loop->header);
}

static bool has_invariant_inputs(const Loop *loop, const Node *node)
{
    for (uint32_t i = 0; i < node->inputs.count; i++)
        if (!is_invariant(loop, node_input(node, i)))
            return false;
    return true;
}

/* Marks a tested value. The test may also protect uses of what the value was computed from. */
static void mark(Loop *loop, Node *node)
{
    for (; !node->is_marked; node = node_input(node, 0)) {
        node->is_marked = true;
        APPEND(loop->g->arena, loop->marked, node);
        if (!node_is(node, IR_PURE) || !node->inputs.count)
            break;
    }
}

/* Whether a value would be invariant if every pure node had been moved. */
static bool is_fixed(const Loop *loop, const Node *node, unsigned depth)
{
    if (is_invariant(loop, node) || !depth)
        return true;
    for (uint32_t i = 0; node_is(node, IR_PURE) && i < node->inputs.count; i++)
        if (!is_fixed(loop, node_input(node, i), depth - 1))
            return false;
    return node_is(node, IR_PURE);
}

/* Notes a test that stays in the loop. */
static void leave_test(Loop *loop, const Node *node)
{
    enum { DEPTH = 4 };
    Test test = node_test(node);
    if (test.condition == IF_FACT) {
        loop->facts_stay = true;
    } else if (is_fixed(loop, test.left, DEPTH) && is_fixed(loop, test.right, DEPTH)) {
        mark(loop, test.left);
        if (condition_is(test.condition, COMPARES_UNSIGNED) || !node_is_constant(test.right))
            mark(loop, test.right);
    }
}

/* Whether a test that stays in the loop may be what makes a use of this value safe. The test need
 * not name the value: a new array's length is its input, an element's class may follow from its
 * array's, and a test of a TEST or COMPARE has been folded into a test of that node's inputs. */
static bool is_tested(const Node *value)
{
    while (!value->is_marked && (value->operation == IR_NEW_ARRAY || value->operation == IR_LOAD ||
                                 value->operation == IR_CLASS_ID))
        value = node_input(value, 0);
    return value->is_marked || value->operation == IR_TEST || value->operation == IR_COMPARE;
}

static bool is_checked_inside(const Loop *loop, const Node *node)
{
    bool is_marked = loop->facts_stay;
    for (uint32_t i = 0; i < node->inputs.count; i++)
        is_marked |= is_tested(node_input(node, i));
    return is_marked;
}

static bool runs_every_trip(const Loop *loop, const IrBlock *block)
{
    for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
        if (!block_dominates(block, loop->header->predecessors.items[i]))
            return false;
    return true;
}

static void place_guard(const Loop *loop, Node *guard)
{
    guard->state = loop->entry->state;
    guard->object_states = loop->entry->object_states;
    guard->scope = loop->entry->scope;
    guard->position = loop->entry->position;
    guard->trap = guard->trap == TRAP_FACT ? TRAP_FACT : TRAP_HOISTED;
    block_insert(loop->entry->block, guard, loop->entry);
}

static Node *before_loop(const Loop *loop, Node *node)
{
    Node *folded = fold_node(loop->g, node);
    if (folded == node)
        block_insert(loop->entry->block, node, loop->entry);
    return folded;
}

/* Compares left + offset with right, in longs so that it cannot overflow. */
static Test offset_test(const Loop *loop, Condition condition, Node *left, int64_t offset,
                        Node *right)
{
    Graph *g = loop->g;
    if (offset) {
        left = before_loop(loop, graph_node(g, IR_CONVERT, TYPE_LONG, left, NULL));
        left = before_loop(
            loop, graph_node(g, IR_ADD, TYPE_LONG, left, graph_constant(g, TYPE_LONG, offset)));
        right = before_loop(loop, graph_node(g, IR_CONVERT, TYPE_LONG, right, NULL));
    }
    return (Test){condition, left, right, false};
}

/* If sum is base plus a small constant, that constant; otherwise 0. */
static int64_t added_to(const Node *sum, const Node *base)
{
    const Node *step =
        sum->operation == IR_ADD && node_input(sum, 0) == base ? node_input(sum, 1) : NULL;
    return step && node_is_constant(step) && step->value > -MAX_STEP && step->value < MAX_STEP
               ? step->value
               : 0;
}

/* What every trip adds to a counter; 0 if the node is not one. */
static int64_t step_of(const Loop *loop, const Node *phi)
{
    if (phi->operation != IR_PHI || phi->block != loop->header)
        return 0;
    int64_t step = added_to(node_input(phi, 1), phi);
    for (uint32_t i = 2; i < phi->inputs.count; i++)
        step = added_to(node_input(phi, i), phi) == step ? step : 0;
    return step;
}

/* Finds an invariant limit that the counter has been tested against before the check. The counter's
 * last value is then at most limit + beyond or, if it falls, at least that. */
static Node *find_limit(const Loop *loop, const Node *check, const Node *counter, bool rises,
                        int64_t *beyond)
{
    for (uint32_t i = 0; i < loop->bounds.count; i++) {
        Test test = loop->bounds.items[i].test;
        if (condition_is_relation(test.condition) && test.right == counter)
            test = test_mirror(test);
        bool is_strict = test.condition == (rises ? IF_LT : IF_GT);
        if (test.left == counter && (is_strict || test.condition == (rises ? IF_LE : IF_GE)) &&
            is_invariant(loop, test.right) &&
            block_dominates(loop->bounds.items[i].block, check->block)) {
            *beyond = !is_strict ? 0 : rises ? -1 : 1;
            return test.right;
        }
    }
    return NULL;
}

static bool remove_range_check(Loop *loop, Node *check, bool may_guard)
{
    Graph *g = loop->g;
    Node *index = node_input(check, 0);
    Node *length = node_input(check, 1);
    int64_t offset = index->operation == IR_ADD ? added_to(index, node_input(index, 0)) : 0;
    const Node *counter = offset ? node_input(index, 0) : index;
    int64_t step = step_of(loop, counter);
    int64_t beyond = 0;
    Node *limit = step && index->type == TYPE_INT && is_invariant(loop, length)
                      ? find_limit(loop, check, counter, step > 0, &beyond)
                      : NULL;
    if (!limit)
        return false;

    Node *first = node_input(counter, 0);
    Node *zero = graph_constant(g, TYPE_INT, 0);
    /* The first index is in range, so is the last, and the counter does not overflow. */
    Test tests[3] = {
        step > 0 ? offset_test(loop, IF_GE, first, offset, zero)
                 : offset_test(loop, IF_LE, first, offset + 1, length),
        step > 0 ? offset_test(loop, IF_LE, limit, beyond + offset + 1, length)
                 : offset_test(loop, IF_GE, limit, beyond + offset, zero),
        offset_test(loop, IF_LE, limit, step > 0 ? beyond + step : 0,
                    graph_constant(g, TYPE_INT, INT32_MAX)),
    };
    unsigned needed = 0;
    for (unsigned i = 0; i < (step > 0 && beyond + step > 0 ? 3U : 2U); i++)
        if (fold_test(g, &tests[i]) != TRUTH_TRUE)
            tests[needed++] = tests[i];
    if (needed && (!may_guard ||
                   loop->header->frequency < MIN_TRIPS_FOR_RANGES * loop->entry->block->frequency))
        return false;
    for (unsigned i = 0; i < needed; i++) {
        Node *guard = graph_node(g, IR_GUARD, TYPE_VOID, NULL, NULL);
        node_set_test(g, guard, tests[i]);
        place_guard(loop, guard);
    }
    block_remove(check);
    return true;
}

static void hoist_guard(Loop *loop, Node *guard, bool is_common, bool is_certain)
{
    if (guard->trap == TRAP_STRESS)
        return;
    bool may_move = loop->entry->state && is_common && (guard->trap != TRAP_FACT || is_certain);
    if (may_move && has_invariant_inputs(loop, guard) &&
        (guard->trap == TRAP_FACT || !is_checked_inside(loop, guard))) {
        block_remove(guard);
        place_guard(loop, guard);
    } else if (guard->condition != IF_BELOW || !remove_range_check(loop, guard, may_move)) {
        leave_test(loop, guard);
        if (is_certain)
            APPEND(loop->g->arena, loop->bounds, (Bound){node_test(guard), guard->block});
    }
}

static bool may_hoist(const Loop *loop, const Node *node)
{
    bool is_unchanged = node->operation == IR_LOAD && !node_is_ordered(node) &&
                        (node->alias == ALIAS_CONSTANT || !(loop->kills >> node->alias & 1));
    return (node_is(node, IR_PURE) || is_unchanged) && has_invariant_inputs(loop, node) &&
           !(node_is(node, IR_CHECKED) && is_checked_inside(loop, node));
}

static void hoist_from(Loop *loop, IrBlock *block)
{
    bool is_own = block->loop == loop->header;
    bool is_certain = is_own && runs_every_trip(loop, block);
    bool is_common =
        is_certain || (is_own && block->frequency >= MIN_SHARE * loop->header->frequency);
    const IrBlock *from = block->predecessors.items[0];
    if (is_certain && block != loop->header && from->last->operation == IR_BRANCH) {
        Test test = node_test(from->last);
        APPEND(loop->g->arena, loop->bounds,
               (Bound){from->successors.items[0] == block ? test : test_negate(test), block});
    }
    EACH_NODE (node, block) {
        if (node->operation == IR_GUARD) {
            hoist_guard(loop, node, is_common, is_certain);
        } else if (node->operation == IR_BRANCH) {
            leave_test(loop, node);
        } else if (is_common && may_hoist(loop, node)) {
            block_remove(node);
            block_insert(loop->entry->block, node, loop->entry);
        }
    }
}

LooseEnds pass_hoist(Graph *g)
{
    const uint64_t *kills = pass_loop_kills(g);
    for (uint32_t index = g->blocks.count; index--;) {
        IrBlock *header = g->blocks.items[index];
        if (!block_is_header(header))
            continue;
        Loop loop = {g, header, header->predecessors.items[0]->last, .kills = kills[index]};
        for (uint32_t i = index; i < g->blocks.count; i++)
            if (block_is_in_loop(g->blocks.items[i], header))
                hoist_from(&loop, g->blocks.items[i]);
        for (uint32_t i = 0; i < loop.marked.count; i++)
            loop.marked.items[i]->is_marked = false;
    }
    EACH_BLOCK (block, g) {
        if (block->last->operation == IR_JUMP) {
            block->last->state = NULL;
            block->last->object_states = NULL;
        }
    }
    return LEFT_NOTHING;
}
