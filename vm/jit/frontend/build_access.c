/* Constants, fields and array elements. */
#include <stddef.h>

#include "base/hash.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "classfile/opcode.h"
#include "jit/frontend/builder.h"
#include "runtime/class_state.h"
#include "runtime/intrinsic.h"
#include "runtime/known.h"
#include "runtime/library.h"

/* An index below this becomes part of the offset. */
enum { MAX_FOLDED_INDEX = 1 << 20 };

static Node *access_node(Builder *b, IrOperation operation, Node *object, uint32_t offset,
                         char kind, unsigned alias)
{
    Node *node = graph_node(b->g, operation, operation == IR_LOAD ? type_of_kind(kind) : TYPE_VOID,
                            object, NULL);
    node->value = offset;
    node->storage = storage_of_kind(kind);
    node->alias = (uint8_t)alias;
    node->order = alias == ALIAS_ONCE ? ORDER_ACQUIRE_ONCE : ORDER_PLAIN;
    return node;
}

Node *builder_load(Builder *b, Node *object, uint32_t offset, char kind, unsigned alias)
{
    return builder_add(b, access_node(b, IR_LOAD, object, offset, kind, alias));
}

Node *builder_store(Builder *b, Node *store, Node *value)
{
    if (store->order == ORDER_PLAIN && value->type == TYPE_REF)
        store->order = ORDER_PUBLISH;
    APPEND(b->g->arena, store->inputs, node_actual(value));
    return builder_add(b, store);
}

Node *builder_load_once_set(Builder *b, Node *object, uint32_t offset)
{
    Node *value = witness_field(b, object, offset, 'L', STABLE);
    return value ? value
                 : builder_non_null(b, builder_load(b, object, offset, 'L', ALIAS_ONCE),
                                    TRAP_EXPECTED);
}

Node *builder_mirror(Builder *b, const Class *cls)
{
    Node *mirror = builder_load_once_set(b, witness_state(b, cls, EXPECT_LOADED),
                                         offsetof(ClassState, mirror));
    return builder_refine(b, mirror, (Knowledge){.cls = known.mirror});
}

/* A dynamic constant's slot holds its object, or a box for a primitive. For null it holds the
 * class's state, since zero means unresolved. */
static Node *load_dynamic(Builder *b, const Instruction *at, Node *state)
{
    uint32_t offset = slots_constant(current_class(b), at->b);
    const Object *now =
        object_get_ref(b->t, &class_state_peek(b->t, current_class(b))->header, offset);
    if (!now) {
        builder_trap(b, TRAP_SPECULATION);
        return NULL;
    }
    Node *constant = builder_load_once_set(b, state, offset);
    if (at->c != 'L') {
        const Field *value = library_boxed_field(object_class(now));
        Node *folded = witness_field(b, constant, value->offset, value->kind, FINAL);
        return folded ? folded
                      : builder_load(b, constant, value->offset, value->kind, ALIAS_CONSTANT);
    }
    Test is_null = builder_is_exactly(b, constant, known.class_state);
    bool was_null = object_class(now) == known.class_state;
    builder_guard(b, was_null ? is_null : test_negate(is_null), TRAP_EXPECTED);
    return was_null ? null_constant(b) : constant;
}

static Node *load_constant(Builder *b, const Instruction *at)
{
    if (at->operation == DO_load_mirror) {
        Link link = witness_link(b);
        return link.bits ? builder_mirror(b, link.cls) : NULL;
    }
    Node *state = witness_state(b, current_class(b), EXPECT_LOADED);
    if (at->operation == DO_load_dynamic)
        return load_dynamic(b, at, state);
    const Object *own = &class_state_peek(b->t, current_class(b))->header;
    Ref now = ref_encode(b->t, object_get_ref(b->t, own, at->k));
    if (current_class(b)->file->tags[at->b] != CONSTANT_STRING || (now && now < b->image_end))
        return builder_load_once_set(b, state, (uint32_t)at->k);
    /* A string is loaded and tested for null, with no fact. A fact would add nothing, and would
     * fail in an isolate that never resolves this string. */
    Node *string = builder_non_null(b, builder_load(b, state, (uint32_t)at->k, 'L', ALIAS_ONCE),
                                    TRAP_EXPECTED);
    return builder_refine(b, string, (Knowledge){.cls = known.string});
}

static const Field *linked_field(Builder *b, const Instruction *at)
{
    const Class *from = current_class(b);
    if (at->operation == DO_get_origin || at->operation == DO_put_origin)
        return &from->fields[from->field_count];
    MemberRef ref = shape_member(b->a->shape, b->a->position);
    if (instruction_info(at)->traits & OT_OWN)
        return class_declared_field(from, ref.name, ref.descriptor);
    if (!witness_link(b).bits)
        return NULL;
    return resolve_lookup_field(resolve_class_if_known(b->t, from, ref.owner), ref.name,
                                ref.descriptor);
}

static MemoryOrder field_order(const Field *field, bool is_load)
{
    if (field->flags & ACC_VOLATILE)
        return ORDER_SEQ_CST;
    if (library_is_read_afresh(field))
        return is_load ? ORDER_ACQUIRE : ORDER_RELEASE;
    return ORDER_PLAIN;
}

static Node *access_field(Builder *b, const Instruction *at)
{
    const Field *field = linked_field(b, at);
    if (!field)
        return NULL;
    Node *object = field->flags & ACC_STATIC
                       ? witness_state(b, field->holder, EXPECT_INITIALIZED)
                       : builder_non_null(b, builder_read(b, at->b, TYPE_REF), TRAP_EXPECTED);
    unsigned alias = library_is_scope_state(field)
                         ? ALIAS_POLLED
                         : hash_text(HASH_START, field->name) % ALIAS_FIELDS;
    bool is_load = b->a->shape->instructions[b->a->position].result;
    Node *node =
        access_node(b, is_load ? IR_LOAD : IR_STORE, object, field->offset, field->kind, alias);
    node->target = field;
    node->order = field_order(field, is_load);
    if (is_load) {
        Constancy constancy =
            object->known.witness ? library_field_constancy(field) : CONSTANCY_NONE;
        /* Only the declared dimensions count: a field of type E may hold a program's own array. */
        unsigned stability = constancy == CONSTANCY_STABLE
                                 ? STABLE + (unsigned)strspn(field->descriptor, "[")
                                 : FINAL;
        Node *value =
            constancy ? witness_field(b, object, field->offset, field->kind, stability) : NULL;
        return value ? value : builder_add(b, node);
    }
    Node *value = builder_narrow(b, builder_read(b, at->a, type_of_kind(field->kind)), field->kind);
    builder_store(b, node, value);
    return NULL;
}

Node *builder_length(Builder *b, Node *array)
{
    Node *length = witness_field(b, array, ARRAY_LENGTH_OFFSET, 'I', FINAL);
    return length ? length : builder_node(b, IR_LENGTH, TYPE_INT, array, NULL);
}

unsigned builder_array_alias(char kind)
{
    static const char kinds[] = "LIJFDBCS";
    return ALIAS_REFERENCE_ELEMENTS + (unsigned)(strchr(kinds, kind) - kinds);
}

static void check_storable(Builder *b, Node *array, Node *value)
{
    if (node_is_constant(value) && !value->value)
        return;
    Receivers seen = array->known.is_exact ? (Receivers){0} : builder_receivers(b);
    if (seen.count == 1 && seen.is_complete && class_is_array(seen.classes[0])) {
        builder_guard(b, builder_is_exactly(b, array, seen.classes[0]), TRAP_SPECULATION);
        array = builder_refine(b, array, (Knowledge){.cls = seen.classes[0], .is_exact = true});
    }
    const Class *component = array->known.is_exact ? array->known.cls->component : NULL;
    if (component && value->known.cls && class_is_subtype(value->known.cls, component))
        return;
    Node *id = value->known.is_non_null ? builder_class_id(b, value)
                                        : builder_node_with(b, IR_CLASS_ID_OR, TYPE_INT, value,
                                                            component ? component->id : 0);
    builder_guard(b, (Test){IF_STORABLE, id, builder_class_id(b, array), false}, TRAP_EXPECTED);
}

/* bastore keeps one bit in an array of booleans. */
static Node *narrow_element(Builder *b, Node *array, Node *value, char kind)
{
    if (kind == 'B' && value->operation != IR_TEST &&
        !(node_is_constant(value) && !(value->value & ~1))) {
        Node *id = builder_class_id(b, array);
        Node *is_bytes =
            builder_test(b, (Test){IF_NE, id, int_constant(b, known.boolean_array_id), false});
        Node *mask =
            builder_node(b, IR_OR, TYPE_INT, builder_node(b, IR_NEG, TYPE_INT, is_bytes, NULL),
                         int_constant(b, 1));
        value = builder_node(b, IR_AND, TYPE_INT, value, mask);
    }
    return builder_narrow(b, value, kind);
}

static Node *access_element(Builder *b, const Instruction *at)
{
    char kind = shape_element_kind(b->a->shape, b->a->position);
    bool is_load = instruction_info(at)->to != 'V';
    Node *array = builder_non_null(b, builder_read(b, at->b, TYPE_REF), TRAP_EXPECTED);
    Node *index = builder_read(b, at->c, TYPE_INT);
    builder_guard(b, (Test){IF_BELOW, index, builder_length(b, array), false}, TRAP_EXPECTED);
    Node *value =
        is_load && node_is_constant(index) ? witness_element(b, array, index->value, kind) : NULL;
    if (value)
        return value;

    Node *node = access_node(b, is_load ? IR_LOAD : IR_STORE, array, ARRAY_DATA_OFFSET, kind,
                             builder_array_alias(kind));
    if (node_is_constant(index) && (uint64_t)index->value < MAX_FOLDED_INDEX)
        node->value += index->value * kind_size(kind);
    else
        APPEND(b->g->arena, node->inputs, node_actual(index));
    if (is_load) {
        const Class *component =
            kind == 'L' && array->known.cls ? array->known.cls->component : NULL;
        builder_add(b, node);
        return component ? builder_refine(b, node, (Knowledge){.cls = component}) : node;
    }
    value = builder_read(b, at->a, type_of_kind(kind));
    if (kind == 'L')
        check_storable(b, array, value);
    builder_store(b, node, narrow_element(b, array, value, kind));
    return NULL;
}

bool build_access(Builder *b)
{
    const Instruction *at = current_instruction(b);
    Node *value = NULL;
    switch (instruction_info(at)->family) {
    case FAMILY_CONSTANT:
        value = load_constant(b, at);
        break;
    case FAMILY_ELEMENT:
        value = access_element(b, at);
        break;
    case FAMILY_LENGTH:
        value =
            builder_length(b, builder_non_null(b, builder_read(b, at->b, TYPE_REF), TRAP_EXPECTED));
        break;
    case FAMILY_FIELD:
        value = access_field(b, at);
        break;
    default:
        return false;
    }
    if (value)
        builder_write(b, at->a, value);
    return true;
}
