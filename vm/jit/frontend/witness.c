/* What the builder reads from the isolate that it looks at, and the facts that result.
 *
 * A witness is an expectation (see code/facts.h), together with the object that meets it in this
 * isolate. Witnesses form trees. Each root is a class, and each child a field of its parent's
 * object. So a witness is also a path by which any other isolate can find its own object. */
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "classfile/opcode.h"
#include "jit/frontend/builder.h"
#include "runtime/class_state.h"
#include "runtime/intrinsic.h"
#include "runtime/known.h"
#include "runtime/variants.h"

enum { MAX_DEPTH = 48 };

typedef struct {
    const FactDraft *fact;
    uint16_t index;
} Membership;

struct Witness {
    Witness *parent;
    Witness *children;
    Witness *next;
    Expectation expected;
    const Object *object;
    Membership in_entry;
    Membership in_place;
    unsigned depth;
    unsigned stability;
    bool holds;
    bool is_from_template; /* Its root holds in every isolate. */
};

void witness_close_fact(Builder *b)
{
    b->open_block = NULL;
}

Node *witness_fact_guard(Builder *b, FactDraft **fact)
{
    Graph *g = b->g;
    *fact = NEW(g->arena, FactDraft, 1);
    b->has_failed |=
        !((*fact)->number = domain_new_fact(b->domain)) || g->facts.count == UINT16_MAX;
    builder_guard(
        b,
        (Test){IF_FACT, int_constant(b, g->facts.count), int_constant(b, (*fact)->number), false},
        TRAP_FACT);
    APPEND(g->arena, g->facts, *fact);
    return b->block->last;
}

/* Adds a witness to a fact, after its ancestors, and returns its index there. */
static uint16_t enter(Builder *b, FactDraft *fact, Witness *w)
{
    Membership *member = fact == b->entry_fact ? &w->in_entry : &w->in_place;
    if (member->fact != fact) {
        Expectation expected = w->expected;
        expected.parent = w->parent ? enter(b, fact, w->parent) : 0;
        *member = (Membership){fact, (uint16_t)fact->expectations.count};
        APPEND(b->g->arena, fact->expectations, expected);
    }
    return member->index;
}

static bool has_room(const FactDraft *fact)
{
    return fact->expectations.count + MAX_DEPTH < MAX_EXPECTATIONS;
}

/* Sees to it that some guard before this point checks the witness: the one on entry if it can, or
 * else one in this block. */
static void rely_on(Builder *b, Witness *w)
{
    if (!b->block || w->in_entry.fact || (w->is_from_template && !w->parent))
        return;
    if (w->holds && (b->caution == CAUTION_NONE || w->is_from_template) &&
        has_room(b->entry_fact)) {
        enter(b, b->entry_fact, w);
        return;
    }
    if (b->open_block != b->block || !has_room(b->open_fact) || !w->holds)
        witness_fact_guard(b, &b->open_fact);
    b->open_block = w->holds ? b->block : NULL;
    enter(b, b->open_fact, w);
}

static Witness *intern(Builder *b, Witness *parent, Expectation expected)
{
    Witness **list = parent ? &parent->children : &b->witnesses;
    for (Witness *each = *list; each; each = each->next)
        if (each->expected.kind == expected.kind && each->expected.cls == expected.cls &&
            each->expected.offset == expected.offset && each->expected.value == expected.value)
            return each;
    Witness *w = NEW(b->g->arena, Witness, 1);
    *w = (Witness){parent,
                   .next = *list,
                   .expected = expected,
                   .holds = true,
                   .depth = parent ? parent->depth + 1 : 0,
                   .is_from_template = parent && parent->is_from_template};
    if (expected.cls)
        builder_pin(b, expected.cls);
    return *list = w;
}

static Witness *class_witness(Builder *b, const Class *cls, ExpectationKind kind)
{
    Witness *w = intern(b, NULL, (Expectation){cls, .kind = kind});
    const ClassState *state = class_state_peek(b->t, cls);
    w->object = (const Object *)state;
    w->holds =
        state && state->status >= (kind == EXPECT_LOADED ? STATUS_LOADED : STATUS_INITIALIZED);
    w->is_from_template = w->holds && ref_encode(b->t, state) < b->image_end &&
                          (kind == EXPECT_LOADED || state->initializer == INITIALIZED_BY_TEMPLATE);
    return w;
}

static Node *witnessed(Builder *b, Node *value, const Witness *w)
{
    Node *refined = graph_node(b->g, IR_REFINE, TYPE_REF, NULL, NULL);
    refined->replacement = value;
    refined->known = (Knowledge){w->parent ? w->expected.cls : NULL, w->holds ? w : NULL,
                                 .is_exact = w->parent != NULL, .is_non_null = true};
    return refined;
}

Node *witness_state(Builder *b, const Class *cls, ExpectationKind kind)
{
    Witness *w = class_witness(b, cls, kind);
    rely_on(b, w);
    Ref ref = ref_encode(b->t, w->object);
    return witnessed(b,
                     ref && ref < b->image_end ? graph_constant(b->g, TYPE_REF, ref)
                                               : builder_node(b, IR_CLASS_STATE, TYPE_REF,
                                                              int_constant(b, cls->id), NULL),
                     w);
}

static int64_t extend(uint64_t bits, char kind)
{
    return kind == 'Z' || kind == 'B' ? (int8_t)bits : kind == 'S' ? (int16_t)bits : (int64_t)bits;
}

Node *witness_field(Builder *b, Node *object, uint32_t offset, char kind, unsigned stability)
{
    Witness *parent = (Witness *)object->known.witness;
    if (!parent || parent->depth + 1 >= MAX_DEPTH || b->caution == CAUTION_NO_VALUES ||
        (!parent->parent && domain_is_unstable(b->domain, parent->expected.cls, offset)))
        return NULL;
    Expectation expected = {
        .offset = offset, .kind = EXPECT_BITS, .size = (uint8_t)kind_size(kind)};
    expected.value = fact_read_field(parent->object, &expected);
    if (!expected.value && stability != FINAL)
        return NULL;
    if (kind != 'L' || !expected.value) {
        rely_on(b, intern(b, parent, expected));
        return graph_constant(b->g, type_of_kind(kind), extend(expected.value, kind));
    }
    const Object *found = ref_decode(b->t, (Ref)expected.value);
    expected.kind = EXPECT_OBJECT;
    expected.cls = object_class(found);
    expected.value = expected.value < b->image_end ? expected.value : 0;
    Witness *w = intern(b, parent, expected);
    w->object = found;
    w->stability = stability;
    w->is_from_template &= expected.value || stability == FINAL;
    if (!expected.value && !w->expected.place)
        w->expected.place = ++b->g->witnessed_count;
    rely_on(b, w);
    if (expected.value)
        return witnessed(b, graph_constant(b->g, TYPE_REF, (int64_t)expected.value), w);
    Node *held = builder_node_with(b, IR_HELD, TYPE_REF, NULL, w->expected.place);
    held->known.is_non_null = true;
    return witnessed(b, held, w);
}

Node *witness_element(Builder *b, Node *array, int64_t index, char kind)
{
    const Witness *w = array->known.witness;
    if (!w || w->stability <= STABLE || (uint64_t)index >= (uint64_t)array_length(w->object) ||
        !witness_field(b, array, ARRAY_LENGTH_OFFSET, 'I', FINAL))
        return NULL;
    return witness_field(b, array, ARRAY_DATA_OFFSET + (uint32_t)index * kind_size(kind), kind,
                         w->stability - 1);
}

const Object *witness_object(const Node *value)
{
    return value->known.witness ? value->known.witness->object : NULL;
}

Truth witness_compare(Test test)
{
    const Object *left = witness_object(test.left);
    const Object *right = witness_object(test.right);
    return left && right ? (left == right) == (test.condition == IF_EQ) : TRUTH_UNKNOWN;
}

const Class *witness_mirrored(Builder *b, Node *mirror)
{
    const Node *id = mirror->known.cls == known.mirror
                         ? witness_field(b, mirror, known.mirror_id, 'I', FINAL)
                         : NULL;
    if (id)
        builder_pin(b, class_table[id->value]);
    return id ? class_table[id->value] : NULL;
}

/* Whether a link will be the same in any isolate that has loaded the named class. Among the JDK's
 * own loaders, a name can mean only one class. */
static bool is_predictable(const Class *from, const Class *named)
{
    return from->loader_key < LOADER_FIRST_CUSTOM && named->loader_key < LOADER_FIRST_CUSTOM &&
           (!named->module || named->module == from->module || library_is_exported(named));
}

Link witness_link(Builder *b)
{
    const Class *from = current_class(b);
    uint32_t index = (uint32_t)current_instruction(b)->k;
    uint32_t offset = from->links_offset + index * (uint32_t)sizeof(Link);
    const Link *place = from->shared_links
                            ? &variant_links(b->t->isolate, from)[index]
                            : &FIELD(class_state_peek(b->t, from), const Link, offset);
    Link link = {__atomic_load_n(&place->bits, __ATOMIC_ACQUIRE)};
    if (!link.bits)
        builder_trap(b, TRAP_SPECULATION);
    if (!link.bits || from->shared_links)
        return link;

    unsigned opcode = *shape_bytecode(b->a->shape, b->a->position);
    const Class *named =
        opcode >= OP_getstatic && opcode <= OP_invokeinterface
            ? resolve_class_if_known(b->t, from, shape_member(b->a->shape, b->a->position).owner)
            : link.cls;
    builder_pin(b, named);
    if (class_is_deep_array(named))
        rely_on(b, class_witness(b, named, EXPECT_LOADED));
    named = class_element(named);
    if (named == class_identity(from) || class_is_primitive(named))
        return link;
    if (is_predictable(from, named))
        rely_on(b, class_witness(b, named, EXPECT_LOADED));
    else
        rely_on(b, intern(b, class_witness(b, from, EXPECT_LOADED),
                          (Expectation){NULL, link.bits, offset, .kind = EXPECT_BITS,
                                        .size = sizeof link}));
    return link;
}
