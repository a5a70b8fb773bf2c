/* What the compiler's passes may do around each memory order, and what code each order needs. */
#include "graphs.h"
#include "jit/backend/backend.h"
#include "jit/passes/pipeline.h"

enum { DATA = 8, FLAG = 12 }; /* The offsets of two fields, which are also their alias classes. */

static const MemoryOrder load_orders[] = {ORDER_PLAIN, ORDER_ACQUIRE_ONCE, ORDER_ACQUIRE,
                                          ORDER_SEQ_CST};
static const MemoryOrder store_orders[] = {ORDER_PLAIN, ORDER_PUBLISH, ORDER_RELEASE,
                                           ORDER_SEQ_CST};
static const MemoryOrder fence_orders[] = {ORDER_ACQUIRE, ORDER_RELEASE, ORDER_SEQ_CST};

#define END_OF(array) ((array) + COUNT_OF(array))

/* Stated apart from the compiler's table, so that a change to that fails these tests. */
static bool is_barrier(MemoryOrder order)
{
    return order == ORDER_ACQUIRE || order == ORDER_RELEASE || order == ORDER_SEQ_CST;
}

/* A method that is being written, with one parameter: an object. */
static Graph *g;
static IrBlock *block;
static Node *object;

static Node *add(IrOperation operation, IrType type, Node *first, Node *second)
{
    return append(g, block, operation, type, first, second);
}

static void begin(void)
{
    g = new_graph();
    block = g->entry;
    object = add(IR_PARAMETER, TYPE_REF, NULL, NULL);
}

static Node *as_access(Node *node, int field, MemoryOrder order)
{
    node->value = node->alias = (uint8_t)field;
    node->storage = STORAGE_32;
    node->order = order;
    return node;
}

static Node *load(int field, MemoryOrder order)
{
    return as_access(add(IR_LOAD, TYPE_INT, object, NULL), field, order);
}

static Node *store(int field, MemoryOrder order)
{
    return as_access(add(IR_STORE, TYPE_VOID, object, graph_constant(g, TYPE_INT, 1)), field,
                     order);
}

static Node *fence(MemoryOrder order)
{
    return as_access(add(IR_FENCE, TYPE_VOID, NULL, NULL), 0, order);
}

static bool compile(void *code)
{
    return pipeline_run(&(Pipeline){g, &(Domain){0}, true}) && backend_generate(g, code);
}

static MachineCode finish(Node *result)
{
    add(IR_RETURN, TYPE_VOID, result, NULL);
    MachineCode code;
    BrokenInvariant broken;
    cr_assert(invariants_attempt(compile, &code, &broken), "%s", broken.condition);
    return code;
}

/* Ends the method with a second load of DATA, and says whether that had to stay. */
static bool loads_again(Node *first)
{
    Node *second = load(DATA, first->order);
    finish(add(IR_ADD, TYPE_INT, first, second));
    return second->block != NULL;
}

Test(memory_order, ordered_loads_are_not_merged)
{
    for (const MemoryOrder *order = load_orders; order < END_OF(load_orders); order++) {
        begin();
        cr_assert_eq(loads_again(load(DATA, *order)), is_barrier(*order));
    }
}

static void check_between_loads(Node *(*access)(int field, MemoryOrder order), MemoryOrder order)
{
    begin();
    Node *first = load(DATA, ORDER_PLAIN);
    access(FLAG, order);
    cr_assert_eq(loads_again(first), is_barrier(order));
}

Test(memory_order, plain_loads_are_not_merged_across_a_barrier)
{
    for (const MemoryOrder *order = load_orders; order < END_OF(load_orders); order++)
        check_between_loads(load, *order);
    for (const MemoryOrder *order = store_orders; order < END_OF(store_orders); order++)
        check_between_loads(store, *order);
    for (const MemoryOrder *order = fence_orders; order < END_OF(fence_orders); order++) {
        begin();
        Node *first = load(DATA, ORDER_PLAIN);
        fence(*order);
        cr_assert(loads_again(first));
    }
}

Test(memory_order, nor_across_an_ordered_access_by_address)
{
    static const IrOperation operations[] = {IR_LOAD_RAW, IR_STORE_RAW, IR_EXCHANGE};
    for (const IrOperation *operation = operations; operation < END_OF(operations); operation++) {
        begin();
        Node *first = load(DATA, ORDER_PLAIN);
        Node *address = graph_constant(g, TYPE_LONG, PAGE_BYTES);
        Node *one = graph_constant(g, TYPE_INT, 1);
        Node *raw = add(*operation, *operation == IR_STORE_RAW ? TYPE_VOID : TYPE_INT, address,
                        *operation == IR_LOAD_RAW ? NULL : one);
        if (*operation == IR_EXCHANGE)
            APPEND(g->arena, raw->inputs, one);
        as_access(raw, 0, ORDER_SEQ_CST);
        cr_assert(loads_again(first));
        cr_assert_not_null(raw->block);
    }
}

Test(memory_order, an_ordered_store_is_not_forwarded)
{
    for (const MemoryOrder *order = store_orders; order < END_OF(store_orders); order++) {
        begin();
        store(DATA, *order);
        Node *after = load(DATA, ORDER_PLAIN);
        finish(after);
        cr_assert_eq(after->block != NULL, is_barrier(*order));
    }
}

Test(memory_order, an_ordered_load_stays_though_it_is_not_used)
{
    for (const MemoryOrder *order = load_orders; order < END_OF(load_orders); order++) {
        begin();
        Node *unused = load(FLAG, *order);
        finish(NULL);
        cr_assert_eq(unused->block != NULL, is_barrier(*order));
    }
}

/* do { data = object.data; } while (object.flag == 0); return data; */
Test(memory_order, nothing_is_hoisted_from_a_loop_that_acquires)
{
    for (const MemoryOrder *order = load_orders; order < END_OF(load_orders); order++) {
        begin();
        IrBlock *header = graph_block(g, 10);
        IrBlock *again = graph_block(g, 9);
        IrBlock *after = graph_block(g, 1);
        add(IR_JUMP, TYPE_VOID, NULL, NULL);
        block_connect(g, block, header);
        block = header;
        Node *data = load(DATA, ORDER_PLAIN);
        Node *flag = load(FLAG, *order);
        add(IR_BRANCH, TYPE_VOID, flag, graph_constant(g, TYPE_INT, 0))->condition = IF_EQ;
        block_connect(g, header, again);
        block_connect(g, header, after);
        append(g, again, IR_JUMP, TYPE_VOID, NULL, NULL);
        block_connect(g, again, header);
        block = after;
        finish(data);
        cr_assert_eq(flag->block, is_barrier(*order) ? header : g->entry);
        cr_assert_eq(data->block, flag->block);
    }
}

Test(memory_order, a_volatile_store_to_a_replaced_object_leaves_a_fence)
{
    static const Class cls = {.instance_size = 16};
    for (const MemoryOrder *order = store_orders; order < END_OF(store_orders); order++) {
        begin();
        object = add(IR_NEW, TYPE_REF, NULL, NULL);
        object->target = &cls;
        store(FLAG, *order);
        Node *poll = add(IR_POLL, TYPE_VOID, NULL, NULL);
        poll->state = &(FrameState){.count = 1, .slots = &(uint16_t){0}, .values = &object};
        finish(NULL);
        cr_assert_eq(object->operation, IR_VIRTUAL);
        cr_assert_eq(block->first->operation, *order == ORDER_SEQ_CST ? IR_FENCE : IR_POLL);
        /* Deoptimisation must still find the field. */
        cr_assert_eq(poll->object_states->stores[0]->value, FLAG);
        cr_assert_eq(poll->object_states->values[0]->value, 1);
    }
}

Test(memory_order, the_checker_wants_a_stored_reference_published)
{
    begin();
    as_access(add(IR_STORE, TYPE_VOID, object, object), DATA, ORDER_PLAIN);
    add(IR_RETURN, TYPE_VOID, NULL, NULL);
    BrokenInvariant broken;
    cr_assert(!invariants_attempt(compile, &(MachineCode){0}, &broken));
    cr_assert_str_eq(broken.condition, "has_fitting_order(node)");
}

#ifdef __x86_64__
static bool has_locked_add(MachineCode code)
{
    static const uint8_t locked_add[] = {0xf0, 0x80, 0x44, 0x24, 0xf8, 0};
    return memmem(code.bytes, code.size, locked_add, sizeof locked_add) != NULL;
}

Test(memory_order, x86_64_needs_an_instruction_only_to_keep_a_store_before_a_load)
{
    for (const MemoryOrder *order = load_orders; order < END_OF(load_orders); order++) {
        begin();
        cr_assert(!has_locked_add(finish(load(FLAG, *order))));
    }
    for (const MemoryOrder *order = store_orders; order < END_OF(store_orders); order++) {
        begin();
        store(FLAG, *order);
        cr_assert_eq(has_locked_add(finish(NULL)), *order == ORDER_SEQ_CST);
    }
    for (const MemoryOrder *order = fence_orders; order < END_OF(fence_orders); order++) {
        begin();
        fence(*order);
        cr_assert_eq(has_locked_add(finish(NULL)), *order == ORDER_SEQ_CST);
    }
}
#endif
