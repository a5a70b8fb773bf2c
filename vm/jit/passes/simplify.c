/* Constant folding, value numbering, load elimination and the removal of tests, in one walk in
 * reverse postorder.
 *
 * A table holds the values and outcomes that are known. Each entry is valid in the blocks that its
 * own block dominates. Each alias class has a version, which is part of a load's key. Whatever may
 * change that memory starts a new version, so that earlier loads no longer match. */
#include "jit/ir/fold.h"
#include "jit/passes/passes.h"

/* Compared with memcmp, so it has no padding. With the operation IR_TEST, it finds the outcome of a
 * test. With IR_CONSTANT, it finds the constant that left is known to equal. */
typedef struct {
    const Node *left;
    const Node *right;
    int64_t value;
    uint32_t version;
    uint8_t operation;
    uint8_t type;
    uint8_t storage;
    uint8_t condition;
    const void *field;
} Key;

typedef struct KnownValue KnownValue;
struct KnownValue {
    Key key;
    Node *value;
    const IrBlock *block;
    KnownValue *next;
};

typedef struct {
    uint32_t of[ALIAS_COUNT + 1];
} Versions;

typedef struct {
    Graph *g;
    KnownValue **table;
    uint32_t mask;
    IrBlock *block;
    Versions versions;
    uint32_t last_version;
    const Versions **at_end; /* By block; NULL for one that is no longer reached. */
    const uint64_t *loop_kills;
} Simplifier;

static KnownValue **bucket_of(const Simplifier *s, const Key *key)
{
    uint64_t hash = (key->left ? key->left->id : 0) * UINT64_C(0x9e3779b1) +
                    (key->right ? key->right->id : 0) * UINT64_C(0x85ebca6b) +
                    (uint64_t)key->value * 31 + key->version * UINT64_C(127) + key->operation;
    return &s->table[(hash ^ hash >> 15) & s->mask];
}

static Node *recall(const Simplifier *s, Key key)
{
    for (const KnownValue *each = *bucket_of(s, &key); each; each = each->next)
        if (memcmp(&each->key, &key, sizeof key) == 0 && block_dominates(each->block, s->block))
            return each->value;
    return NULL;
}

static void remember(Simplifier *s, Key key, Node *value)
{
    KnownValue **bucket = bucket_of(s, &key);
    KnownValue *entry = NEW(s->g->arena, KnownValue, 1);
    *entry = (KnownValue){key, value, s->block, *bucket};
    *bucket = entry;
}

/* The key of the test or of its opposite, whichever is canonical. */
static Key test_key(Test test, bool *is_negated)
{
    *is_negated = condition_info[test.condition].is_negative;
    test = *is_negated ? test_negate(test) : test;
    if (test.condition == IF_GT)
        test = test_mirror(test);
    return (Key){node_actual(test.left), node_actual(test.right), test.if_unordered,
                 .operation = IR_TEST,   .type = TYPE_VOID,       .condition = test.condition};
}

static void learn(Simplifier *s, Test test)
{
    bool is_negated = false;
    Key key = test_key(test, &is_negated);
    remember(s, key, graph_constant(s->g, TYPE_INT, !is_negated));
    if (test.condition == IF_EQ && node_is_constant(test.right) &&
        !type_is_floating(test.left->type))
        remember(s, (Key){test.left, .operation = IR_CONSTANT}, test.right);
}

static Truth recall_test(const Simplifier *s, Test test)
{
    bool is_negated = false;
    const Node *outcome = recall(s, test_key(test, &is_negated));
    return outcome ? outcome->value != is_negated : TRUTH_UNKNOWN;
}

static bool is_known(const Simplifier *s, Condition condition, Node *left, Node *right)
{
    return recall_test(s, (Test){condition, left, right, false}) == TRUTH_TRUE;
}

static Truth decide(Simplifier *s, Node *node)
{
    Test test = node_test(node);
    Truth truth = fold_test(s->g, &test);
    node_set_test(s->g, node, test);
    test = node_test(node);
    if (truth == TRUTH_UNKNOWN)
        truth = recall_test(s, test);
    if (truth != TRUTH_UNKNOWN || test.condition == IF_FACT)
        return truth;

    Node *equal = recall(s, (Key){test.left, .operation = IR_CONSTANT});
    if (equal)
        return fold_test(s->g, &(Test){test.condition, equal, test.right, false});
    Node *zero = graph_constant(s->g, test.left->type, 0);
    if (test.condition == IF_BELOW && is_known(s, IF_LT, test.left, test.right) &&
        (fold_is_non_negative(test.left) || is_known(s, IF_GE, test.left, zero)))
        return TRUTH_TRUE;
    return TRUTH_UNKNOWN;
}

static void simplify_branch(Simplifier *s, Node *node)
{
    Truth truth = decide(s, node);
    if (truth == TRUTH_UNKNOWN)
        return;
    block_disconnect(s->block, s->block->successors.items[truth]);
    s->block->successors.items[0]->frequency = s->block->frequency;
    node->operation = IR_JUMP;
    node->condition = IF_NONE;
    node->inputs.count = 0;
}

/* A guard that cannot pass becomes a trap. The code after it may be ill-typed, so it is removed
 * before another pass can see it. */
static void simplify_guard(Simplifier *s, Node *node)
{
    Truth truth = decide(s, node);
    if (truth == TRUTH_UNKNOWN) {
        learn(s, node_test(node));
    } else if (truth == TRUTH_TRUE) {
        block_remove(node);
    } else {
        while (node->next)
            block_remove(node->next);
        while (s->block->successors.count)
            block_disconnect(s->block, s->block->successors.items[0]);
        node->operation = IR_TRAP;
        node->order = ORDER_PLAIN;
        node->condition = IF_NONE;
        node->inputs.count = 0;
    }
}

static Key access_key(const Simplifier *s, const Node *node, IrType type, bool has_index)
{
    return (Key){node_input(node, 0),
                 has_index ? node_input(node, 1) : NULL,
                 node->value,
                 s->versions.of[node->alias],
                 IR_LOAD,
                 type,
                 node->storage,
                 node->alias,
                 node->target};
}

static void number_value(Simplifier *s, Node *node)
{
    Node *same = fold_node(s->g, node);
    Truth truth = same == node && node->operation == IR_TEST ? decide(s, node) : TRUTH_UNKNOWN;
    if (truth != TRUTH_UNKNOWN)
        same = graph_constant(s->g, TYPE_INT, truth);
    uint32_t count = node->inputs.count;
    Key key = node->operation == IR_LOAD ? access_key(s, node, node->type, count > 1)
                                         : (Key){count ? node_input(node, 0) : NULL,
                                                 count > 1 ? node_input(node, 1) : NULL,
                                                 node->value,
                                                 node->if_unordered,
                                                 node->operation,
                                                 node->type,
                                                 node->storage,
                                                 node->condition,
                                                 NULL};
    if (same == node && !(same = recall(s, key)))
        remember(s, key, node);
    else
        graph_replace(node, same);
}

static void kill(Simplifier *s, uint64_t aliases)
{
    s->last_version++;
    for (; aliases; aliases &= aliases - 1)
        s->versions.of[__builtin_ctzll(aliases)] = s->last_version;
}

static void simplify_node(Simplifier *s, Node *node)
{
    for (uint32_t i = 0; i < node->inputs.count; i++)
        node->inputs.items[i] = node_actual(node_input(node, i));
    kill(s, node_kills(node));
    bool is_plain = !node_is_ordered(node);
    if (node_is(node, IR_PURE) || (node->operation == IR_LOAD && is_plain)) {
        number_value(s, node);
    } else if (node->operation == IR_STORE && is_plain && node->alias != ALIAS_REFERENCE_ELEMENTS) {
        /* Stores to arrays of references are not forwarded. The front end may know the loaded
         * value's class from a test of the array, and only the load itself depends on that test. */
        Node *value = node_last_input(node);
        remember(s, access_key(s, node, value->type, node->inputs.count > 2), value);
    } else if (node->operation == IR_BRANCH) {
        simplify_branch(s, node);
    } else if (node->operation == IR_GUARD) {
        simplify_guard(s, node);
    }
}

/* False if nothing leads to the block any more. */
static bool enter_block(Simplifier *s, IrBlock *block)
{
    s->block = block;
    bool is_reached = block == s->g->entry;
    uint64_t differing = s->loop_kills[block->index];
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Versions *other = s->at_end[block->predecessors.items[i]->index];
        if (other && !is_reached)
            s->versions = *other;
        for (unsigned alias = 0; other && is_reached && alias < ALIAS_COUNT; alias++)
            differing |= (uint64_t)(other->of[alias] != s->versions.of[alias]) << alias;
        is_reached |= other != NULL;
    }
    kill(s, differing);
    const IrBlock *from =
        is_reached && block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
    if (from && from->last->operation == IR_BRANCH) {
        Test test = node_test(from->last);
        learn(s, from->successors.items[0] == block ? test : test_negate(test));
    }
    return is_reached;
}

LooseEnds pass_simplify(Graph *g)
{
    uint32_t buckets = UINT32_C(1) << (32 - __builtin_clz(g->node_count | 16));
    Simplifier s = {g, NEW(g->arena, KnownValue *, buckets), buckets - 1,
                    .at_end = NEW(g->arena, const Versions *, g->blocks.count),
                    .loop_kills = pass_loop_kills(g)};
    EACH_BLOCK (block, g) {
        if (!enter_block(&s, block))
            continue;
        EACH_NODE (node, block)
            if (node->block)
                simplify_node(&s, node);
        s.at_end[block->index] = arena_copy(g->arena, &s.versions, sizeof s.versions);
    }
    return LEFT_NEW_EDGES;
}
