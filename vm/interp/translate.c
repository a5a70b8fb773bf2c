#include "interp/translate.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "classes/metaspace.h"
#include "classes/slots.h"
#include "classfile/descriptor.h"
#include "classfile/opcode.h"
#include "interp/emitter.h"
#include "interp/leaf_entry.h"
#include "os/lock.h"
#include "runtime/library.h"
#include "runtime/library_snapshots.h"
#include "runtime/resources/working_memory.h"

typedef struct {
    Thread *thread;
    const Method *method;
    MethodInfo info;
    const Class *cls;
    const uint8_t *code;
    Flow flow;
    Emitter e;
    const FlowBlock *block;
    uint32_t *call_sites; /* By bci: the offset of the call site's constant in the ClassState. */
    bool takes_locks;
    OriginStep origin_step;
    Handler *handlers;
    uint32_t handler_count;
    uint32_t handler_capacity;
} Translator;

/* Bytecodes that pop one or two values and push one. opcode_info gives the result's width. */
typedef struct {
    uint8_t operation;
    uint8_t with_constant; /* For a constant right operand; 0 if there is no such form. */
    uint8_t right_width;   /* 0 if there is only one operand. */
} Simple;

#define UNARY(name) [OP_##name] = {DO_##name, 0, 0}
#define BINARY(name, width) [OP_##name] = {DO_##name, 0, width}
#define BINARY_K(name, width) [OP_##name] = {DO_##name, DO_##name##_k, width}
#define LOAD(name, storage) [OP_##name] = {DO_load_##storage, 0, 1}

/* clang-format off */
static const Simple simple_bytecodes[256] = {
    BINARY_K(iadd, 1), BINARY_K(imul, 1), BINARY_K(iand, 1), BINARY_K(ior, 1), BINARY_K(ixor, 1),
    BINARY_K(ishl, 1), BINARY_K(ishr, 1), BINARY_K(iushr, 1), BINARY(idiv, 1), BINARY(irem, 1),
    [OP_isub] = {DO_isub, DO_iadd_k, 1},
    BINARY_K(ladd, 2), BINARY_K(land, 2), BINARY_K(lshl, 1), BINARY_K(lshr, 1), BINARY_K(lushr, 1),
    BINARY(lsub, 2), BINARY(lmul, 2), BINARY(ldiv, 2), BINARY(lrem, 2), BINARY(lor, 2),
    BINARY(lxor, 2), BINARY(lcmp, 2),
    BINARY(fadd, 1), BINARY(fsub, 1), BINARY(fmul, 1), BINARY(fdiv, 1), BINARY(frem, 1),
    BINARY(dadd, 2), BINARY(dsub, 2), BINARY(dmul, 2), BINARY(ddiv, 2), BINARY(drem, 2),
    BINARY(fcmpl, 1), BINARY(fcmpg, 1), BINARY(dcmpl, 2), BINARY(dcmpg, 2),
    UNARY(ineg), UNARY(lneg), UNARY(fneg), UNARY(dneg), UNARY(i2b), UNARY(i2c), UNARY(i2s),
    UNARY(i2l), UNARY(i2f), UNARY(i2d), UNARY(l2i), UNARY(l2f), UNARY(l2d),
    UNARY(f2i), UNARY(f2l), UNARY(f2d), UNARY(d2i), UNARY(d2l), UNARY(d2f),
    LOAD(iaload, 32), LOAD(laload, 64), LOAD(faload, 32), LOAD(daload, 64), LOAD(aaload, 32),
    LOAD(baload, s8), LOAD(caload, u16), LOAD(saload, s16),
    [OP_arraylength] = {DO_array_length, 0, 0},
};
/* clang-format on */

/* The kinds of value in the order of the array bytecodes, and of newarray's operand from 4 on. */
static const char array_kinds[] = "IJFDLBCS";
static const char newarray_kinds[] = "ZCFDBSIJ";

/* The operations that move a value of one kind to or from the heap. */
typedef struct {
    uint8_t get;
    uint8_t get_static;
    uint8_t put;
    uint8_t put_static;
    uint8_t store_element;
} HeapMoves;

#define HEAP_MOVES(load, store)                                                     \
    (HeapMoves)                                                                     \
    {                                                                               \
        DO_get_##load, DO_get_static_##load, DO_put_##store, DO_put_static_##store, \
            DO_store_##store                                                        \
    }

static HeapMoves heap_moves(char kind)
{
    switch (kind) {
    case 'Z':
    case 'B':
        return HEAP_MOVES(s8, 8);
    case 'C':
        return HEAP_MOVES(u16, 16);
    case 'S':
        return HEAP_MOVES(s16, 16);
    case 'J':
    case 'D':
        return HEAP_MOVES(64, 64);
    case 'L':
        return HEAP_MOVES(32, ref);
    default:
        return HEAP_MOVES(32, 32);
    }
}

/* The branches that test one relation: of two ints, of an int and a constant, and of two longs. */
typedef struct {
    uint8_t on_ints;
    uint8_t on_constant;
    uint8_t on_longs;
} Branches;

#define BRANCHES(relation)                                        \
    {                                                             \
        DO_if_##relation, DO_if_##relation##_k, DO_if_l##relation \
    }

/* In the order of the bytecodes from ifeq on. */
static const Branches branches[] = {BRANCHES(eq), BRANCHES(ne), BRANCHES(lt),
                                    BRANCHES(ge), BRANCHES(gt), BRANCHES(le)};

static void translate_simple(Emitter *e, unsigned opcode)
{
    Simple simple = simple_bytecodes[opcode];
    Instruction out = {.operation = simple.operation};
    if (simple.with_constant && emitter_pop_constant(e, simple.right_width, &out.k)) {
        out.operation = simple.with_constant;
        out.k = opcode == OP_isub ? -out.k : out.k;
    } else if (simple.right_width) {
        out.c = emitter_pop(e, simple.right_width);
    }
    out.b = emitter_pop(e, (unsigned)opcode_info[opcode].pops - simple.right_width);
    emit_producing(e, out, (unsigned)opcode_info[opcode].pushes);
}

static void translate_local(Translator *tr, LocalAccess access, const uint8_t *at)
{
    Emitter *e = &tr->e;
    const OpcodeInfo *info = &opcode_info[access.opcode];
    if (access.opcode == OP_iinc) {
        emitter_release_locals(e, access.slot, 1);
        emit(e, (Instruction){DO_iadd_k, access.slot, .b = access.slot,
                              .k = *at == OP_wide ? (int16_t)read_u16(at + 4) : (int8_t)at[2]});
    } else if (info->pushes) {
        emitter_push_slot(e, access.slot, (unsigned)info->pushes);
    } else {
        emitter_store(e, access.slot, (unsigned)info->pops);
    }
}

static int32_t link_of(const Translator *tr, const uint8_t *at)
{
    unsigned index = *at == OP_ldc ? at[1] : read_u16(at + 1);
    return (int32_t)slots_link(tr->cls, index, slots_use_of(tr->info.name, *at));
}

static void translate_ldc(Translator *tr, const uint8_t *at)
{
    const ClassFile *file = tr->cls->file;
    uint16_t index = *at == OP_ldc ? at[1] : read_u16(at + 1);
    unsigned width = *at == OP_ldc2_w ? 2 : 1;
    Instruction out = {DO_load_constant, 0, .b = index};
    switch (file->tags[index]) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
        emitter_push_constant(&tr->e, constant_number(file, index), 1);
        return;
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        emitter_push_constant(&tr->e, constant_number(file, index), 2);
        return;
    case CONSTANT_CLASS:
        out = (Instruction){DO_load_mirror, .k = link_of(tr, at)};
        break;
    case CONSTANT_DYNAMIC:
        out.operation = DO_load_dynamic;
        out.c = (uint16_t)descriptor_kind(constant_member(file, index).descriptor);
        break;
    default:
        out.k = (int32_t)slots_constant(tr->cls, index);
    }
    emit_producing(&tr->e, out, width);
}

static void translate_literal(Emitter *e, const uint8_t *at)
{
    Value value = {0};
    if (*at == OP_bipush)
        value.i = (int8_t)at[1] + 0;
    else if (*at == OP_sipush)
        value.i = (int16_t)read_u16(at + 1);
    else if (*at >= OP_dconst_0)
        value.d = *at - OP_dconst_0;
    else if (*at >= OP_fconst_0)
        value.f = (float)(*at - OP_fconst_0);
    else if (*at >= OP_lconst_0)
        value.j = *at - OP_lconst_0;
    else if (*at != OP_aconst_null)
        value.i = *at - OP_iconst_0;
    emitter_push_constant(e, (uint64_t)value.j, (unsigned)opcode_info[*at].pushes);
}

/* The instance field that ref names, if the method's own class declares it and the access needs no
 * link: it cannot fail to resolve, and is not a store that needs a fence or a check for final.
 * Otherwise NULL. */
static const Field *own_field(const Translator *tr, MemberRef ref, bool is_store)
{
    const Field *field = ref.owner == tr->cls->file->this_index
                             ? class_declared_field(tr->cls, ref.name, ref.descriptor)
                             : NULL;
    unsigned forbidden = ACC_STATIC;
    if (is_store)
        forbidden |= ACC_VOLATILE | (tr->method->traits & METHOD_CONSTRUCTOR ? 0 : ACC_FINAL);
    return field && !(field->flags & forbidden) ? field : NULL;
}

static void translate_field(Translator *tr, const uint8_t *at)
{
    Emitter *e = &tr->e;
    MemberRef ref = constant_member(tr->cls->file, read_u16(at + 1));
    char kind = descriptor_kind(ref.descriptor);
    bool is_static = *at == OP_getstatic || *at == OP_putstatic;
    bool is_store = *at == OP_putfield || *at == OP_putstatic;
    HeapMoves moves = heap_moves(kind);
    Instruction out = {.k = link_of(tr, at)};
    if (is_store) {
        out.operation = is_static ? moves.put_static : moves.put;
        out.c = kind == 'Z' ? 1 : UINT8_MAX; /* The mask for a one-byte store. */
        out.a = emitter_pop(e, kind_slots(kind));
    } else {
        out.operation = is_static ? moves.get_static : moves.get;
    }
    if (!is_static)
        out.b = emitter_pop(e, 1);

    Operation direct = out.operation == DO_get_32    ? DO_get_own_32
                       : out.operation == DO_get_64  ? DO_get_own_64
                       : out.operation == DO_put_32  ? DO_put_own_32
                       : out.operation == DO_put_ref ? DO_put_own_ref
                                                     : DO_translate;
    const Field *field = direct != DO_translate ? own_field(tr, ref, is_store) : NULL;
    if (field) {
        out.operation = direct;
        out.k = (int32_t)field->offset;
    }
    if (is_store)
        emit(e, out);
    else
        emit_producing(e, out, kind_slots(kind));
}

static Operation invoke_operation(const Translator *tr, const uint8_t *at, MemberRef ref)
{
    const ClassFile *file = tr->cls->file;
    if (slots_is_call_site(file, at))
        return *at == OP_invokedynamic ? DO_invoke_site : DO_invoke_site_on;
    const char *owner = constant_text(file, ref.owner);
    if (*at == OP_invokespecial && tr->cls->depth == 1 && strcmp(ref.name, "<init>") == 0 &&
        strcmp(ref.descriptor, "()V") == 0 && strcmp(owner, tr->cls->super->name) == 0)
        return DO_construct_root;
    /* Only trusted code may use these signature polymorphic methods. In other code they are
     * ordinary calls, which access control will refuse. */
    switch (tr->cls->traits & CLASS_TRUSTED ? library_polymorphic_kind(owner, ref.name)
                                            : POLYMORPHIC_NONE) {
    case POLYMORPHIC_BASIC:
        return DO_invoke_basic;
    case POLYMORPHIC_DIRECT:
        return DO_invoke_member;
    case POLYMORPHIC_SELECTING:
        return DO_invoke_member_selecting;
    case POLYMORPHIC_FOREIGN:
        return DO_invoke_foreign;
    default:
        return *at == OP_invokestatic    ? DO_invoke_static
               : *at == OP_invokespecial ? DO_invoke_special
               : *at == OP_invokevirtual ? DO_invoke_virtual
                                         : DO_invoke_interface;
    }
}

/* The verifier lets any object pass for an instance of an interface, so invokespecial in an
 * interface must check its receiver at run time. */
static void emit_receiver_check(Emitter *e, MemberRef ref)
{
    const Operand *receiver = &e->operands[e->top - descriptor_arg_slots(ref.descriptor) - 1];
    if (!receiver->is_constant)
        emit(e, (Instruction){DO_check_receiver, .a = (uint16_t)receiver->value});
}

static void translate_invoke(Translator *tr, const uint8_t *at)
{
    Emitter *e = &tr->e;
    MemberRef ref = constant_member(tr->cls->file, read_u16(at + 1));
    Instruction out = {.operation = invoke_operation(tr, at, ref)};
    if (out.operation == DO_construct_root) {
        out.a = emitter_pop(e, 1);
        emit(e, out);
        return;
    }
    if (*at == OP_invokespecial && (tr->cls->flags & ACC_INTERFACE) && ref.name[0] != '<')
        emit_receiver_check(e, ref);
    unsigned end = e->top;
    e->top -=
        descriptor_arg_slots(ref.descriptor) + (*at != OP_invokestatic && *at != OP_invokedynamic);
    out.b = out.c = (uint16_t)e->top;

    const Operand *first = &e->operands[e->top];
    bool starts_wide = *at == OP_invokestatic && kind_slots(ref.descriptor[1]) == 2;
    bool copies_first = (operation_info[out.operation].traits & OT_COPIES) && e->top < end &&
                        !first->is_constant && !starts_wide;
    if (copies_first)
        out.c = (uint16_t)first->value;
    emitter_settle(e, e->top + copies_first, end);
    if (out.operation == DO_invoke_site || out.operation == DO_invoke_site_on) {
        out.c = (uint16_t)end;
        out.k = (int32_t)tr->call_sites[e->bci];
    } else if (out.operation == DO_invoke_member || out.operation == DO_invoke_member_selecting ||
               out.operation == DO_invoke_foreign) {
        out.c = (uint16_t)(end - 1);
    } else {
        out.k = link_of(tr, at);
    }
    emit_producing(e, out, kind_slots(*descriptor_return(ref.descriptor)));
}

static void emit_branch(Translator *tr, Instruction branch, const FlowBlock *target)
{
    emitter_settle(&tr->e, tr->e.stack_base, tr->e.top);
    emit(&tr->e, branch)->target = target;
}

static const FlowBlock *block_at(const Translator *tr, int64_t bci)
{
    return flow_block(&tr->flow, tr->block->context, bci);
}

/* is_long says that the branch at bci follows an lcmp, and that the two become one instruction. */
static void translate_if(Translator *tr, unsigned bci, bool is_long)
{
    Emitter *e = &tr->e;
    unsigned opcode = tr->code[bci];
    int64_t target = opcode_branch_target(tr->code, bci);
    if (target <= bci)
        emit(e, (Instruction){.operation = DO_poll});

    bool is_unary = opcode <= OP_ifle || opcode >= OP_ifnull;
    Branches forms = branches[opcode >= OP_ifnull ? opcode - OP_ifnull
                                                  : (opcode - OP_ifeq) % COUNT_OF(branches)];
    Instruction out = {.operation = forms.on_constant};
    if (is_long || (!is_unary && !emitter_pop_constant(e, 1, &out.imm))) {
        out = (Instruction){.operation = is_long ? forms.on_longs : forms.on_ints};
        out.b = emitter_pop(e, 1 + is_long);
    }
    out.a = emitter_pop(e, 1 + is_long);
    emit_branch(tr, out, block_at(tr, target));
}

static void translate_switch(Translator *tr, unsigned bci)
{
    Emitter *e = &tr->e;
    Switch cases = opcode_switch(tr->code, bci);
    bool goes_back = false;
    for (unsigned i = 0; i <= cases.count; i++)
        goes_back |= switch_target(&cases, i) <= bci;
    if (goes_back)
        emit(e, (Instruction){.operation = DO_poll});
    Instruction out = {cases.is_table ? DO_table_switch : DO_lookup_switch, emitter_pop(e, 1),
                       .k = (int32_t)cases.count};
    emit_branch(tr, out, NULL);
    for (unsigned i = 0; i <= cases.count; i++)
        emit(e, (Instruction){DO_jump, .imm = i < cases.count ? switch_key(&cases, i) : 0})
            ->target = block_at(tr, switch_target(&cases, i));
}

static void translate_subroutine_jump(Translator *tr, unsigned bci)
{
    /* The return address is never read: each context has its own copy of the code. */
    emit_branch(tr, (Instruction){.operation = DO_poll}, NULL);
    const FlowBlock *target = flow_transfer(&tr->flow, tr->block, bci, &tr->e.state);
    emit(&tr->e, (Instruction){.operation = DO_jump})->target = target;
}

static void emit_locking(Translator *tr, Operation operation)
{
    if (tr->takes_locks)
        emit(&tr->e, (Instruction){.operation = operation, .a = code_lock_slot(&tr->info)});
}

static void emit_origin(Translator *tr, Operation operation, unsigned slot, uint16_t object)
{
    uint32_t offset = tr->cls->fields[tr->cls->field_count].offset;
    emit(&tr->e, (Instruction){operation, (uint16_t)slot, .b = object, .k = (int32_t)offset});
}

/* An origin that is passed on waits in the slot for locks, since such a method takes none. */
static void emit_origin_step(Translator *tr)
{
    uint16_t spare = (uint16_t)tr->e.stack_base;
    if (tr->origin_step == ORIGIN_PASS_ON) {
        emit_origin(tr, DO_get_origin, code_lock_slot(&tr->info), 0);
    } else if (tr->origin_step == ORIGIN_BEGIN) {
        emit(&tr->e, (Instruction){DO_constant, spare, .imm = ORIGIN_UNSEEDED});
        emit_origin(tr, DO_put_origin, spare, 0);
    } else if (tr->origin_step == ORIGIN_HALVE) {
        emit_origin(tr, DO_get_origin, spare, 0);
        emit(&tr->e, (Instruction){DO_iushr_k, spare, .b = spare, .k = 1});
        emit_origin(tr, DO_put_origin, spare, 0);
    }
}

static void translate_return(Translator *tr)
{
    Emitter *e = &tr->e;
    char kind = descriptor_kind(descriptor_return(tr->info.descriptor));
    emit_locking(tr, DO_end_locking);
    if (kind == 'B' || kind == 'C' || kind == 'S')
        translate_simple(e, kind == 'B' ? OP_i2b : kind == 'C' ? OP_i2c : OP_i2s);
    Instruction out = {.operation =
                           kind == 'Z' ? DO_return_boolean : operation_returning(kind_slots(kind))};
    if (kind != 'V')
        out.a = emitter_pop(e, kind_slots(kind));
    if (tr->origin_step == ORIGIN_PASS_ON)
        emit_origin(tr, DO_put_origin, code_lock_slot(&tr->info), out.a);
    emit(e, out);
}

static void translate_allocation(Translator *tr, const uint8_t *at)
{
    Emitter *e = &tr->e;
    Instruction out = {.k = *at == OP_newarray ? newarray_kinds[at[1] - 4] : link_of(tr, at)};
    if (*at == OP_new) {
        out.operation = DO_new_object;
    } else if (*at == OP_multianewarray) {
        emitter_settle(e, e->top - at[3], e->top);
        out.operation = DO_new_nested;
        out.c = at[3];
        out.b = (uint16_t)(e->top -= at[3]);
    } else {
        out.operation = *at == OP_newarray ? DO_new_primitives : DO_new_references;
        out.b = emitter_pop(e, 1);
    }
    emit_producing(e, out, 1);
}

static void translate_array_store(Emitter *e, unsigned opcode)
{
    char kind = array_kinds[opcode - OP_iastore];
    Instruction out = {
        heap_moves(kind).store_element, emitter_pop(e, kind_slots(kind)), {{0}}, {{0}}};
    out.c = emitter_pop(e, 1);
    out.b = emitter_pop(e, 1);
    emit(e, out);
}

static void translate_other(Translator *tr, const uint8_t *at)
{
    Emitter *e = &tr->e;
    Instruction out = {.b = code_lock_slot(&tr->info)};
    switch (*at) {
    case OP_pop:
    case OP_pop2:
        e->top -= (unsigned)opcode_info[*at].pops;
        e->producer = 0;
        break;
    case OP_swap:
        emitter_swap(e);
        break;
    case OP_goto:
    case OP_goto_w: {
        int64_t target = opcode_branch_target(tr->code, e->bci);
        out.operation = target <= e->bci ? DO_loop : DO_jump;
        emit_branch(tr, out, block_at(tr, target));
        break;
    }
    case OP_checkcast:
        out = (Instruction){DO_check_cast, emitter_pop(e, 1), .k = link_of(tr, at)};
        e->top++;
        emit(e, out);
        break;
    case OP_instanceof:
        out = (Instruction){DO_instance_of, .b = emitter_pop(e, 1), .k = link_of(tr, at)};
        emit_producing(e, out, 1);
        break;
    case OP_athrow:
    case OP_monitorenter:
    case OP_monitorexit:
        out.operation = *at == OP_athrow         ? DO_throw
                        : *at == OP_monitorenter ? DO_monitor_enter
                                                 : DO_monitor_exit;
        out.a = emitter_pop(e, 1);
        emit(e, out);
        break;
    default: /* nop */
        break;
    }
}

/* Returns false for jsr and ret, whose effect on the flow state it has applied itself. */
static bool translate_bytecode(Translator *tr, unsigned bci)
{
    const uint8_t *at = tr->code + bci;
    LocalAccess access = opcode_local_access(tr->code, bci);
    if (access.opcode == OP_ret || *at == OP_jsr || *at == OP_jsr_w) {
        translate_subroutine_jump(tr, bci);
        return false;
    }
    if (access.opcode != OP_nop)
        translate_local(tr, access, at);
    else if (simple_bytecodes[*at].operation)
        translate_simple(&tr->e, *at);
    else if (*at >= OP_aconst_null && *at <= OP_sipush)
        translate_literal(&tr->e, at);
    else if (*at >= OP_ldc && *at <= OP_ldc2_w)
        translate_ldc(tr, at);
    else if (*at >= OP_iastore && *at <= OP_sastore)
        translate_array_store(&tr->e, *at);
    else if (*at >= OP_dup && *at <= OP_dup2_x2)
        emitter_duplicate(&tr->e, 1 + (*at - OP_dup) / 3U, (*at - OP_dup) % 3U);
    else if ((*at >= OP_ifeq && *at <= OP_if_acmpne) || *at == OP_ifnull || *at == OP_ifnonnull)
        translate_if(tr, bci, false);
    else if (opcode_info[*at].flags & OPF_SWITCH)
        translate_switch(tr, bci);
    else if (*at >= OP_ireturn && *at <= OP_return)
        translate_return(tr);
    else if (*at >= OP_getstatic && *at <= OP_putfield)
        translate_field(tr, at);
    else if (*at >= OP_invokevirtual && *at <= OP_invokedynamic)
        translate_invoke(tr, at);
    else if ((*at >= OP_new && *at <= OP_anewarray) || *at == OP_multianewarray)
        translate_allocation(tr, at);
    else
        translate_other(tr, at);
    return true;
}

static void translate_block(Translator *tr, const FlowBlock *block)
{
    Emitter *e = &tr->e;
    tr->block = block;
    e->state.top = block->entry.top;
    memcpy(e->state.types, block->entry.types, block->entry.top * sizeof(SlotType));
    emitter_begin_block(e);

    unsigned last = block->start;
    for (unsigned bci = last; bci < block->end;
         bci += opcode_length(tr->code, tr->info.code_length, bci)) {
        e->bci = last = bci;
        if (tr->code[bci] == OP_lcmp && bci + 1 < block->end && tr->code[bci + 1] >= OP_ifeq &&
            tr->code[bci + 1] <= OP_ifle) {
            translate_if(tr, bci + 1, true);
            return;
        }
        if (!translate_bytecode(tr, bci))
            return;
        flow_step(&tr->flow, bci, &e->state);
    }
    if (!(opcode_info[tr->code[last]].flags & OPF_ENDS))
        emitter_settle(e, e->stack_base, e->top);
}

static bool add_handlers(Translator *tr, uint32_t context)
{
    const MethodInfo *info = &tr->info;
    for (unsigned i = 0; i < info->handler_count; i++) {
        ExceptionHandler from = method_info_handler(info, i);
        Handler handler = {
            flow_block(&tr->flow, context, from.start)->first_instruction,
            from.end < info->code_length
                ? flow_block(&tr->flow, context, from.end)->first_instruction
                : tr->e.count,
            flow_block(&tr->flow, context, from.target)->first_instruction,
            from.catch_type,
            slots_link(tr->cls, from.catch_type, USE_CLASS),
        };
        if (handler.first == handler.end)
            continue;
        if (!WORKING_RESERVE(tr->thread, tr->handlers, tr->handler_capacity, tr->handler_count + 1))
            return false;
        tr->handlers[tr->handler_count++] = handler;
    }
    return true;
}

static bool number_call_sites(Translator *tr)
{
    const MethodInfo *info = &tr->info;
    uint32_t offset = slots_first_call_site(tr->method);
    for (unsigned bci = 0; bci < info->code_length;
         bci += opcode_length(tr->code, info->code_length, bci)) {
        if (!slots_is_call_site(tr->cls->file, tr->code + bci))
            continue;
        if (!tr->call_sites && !(tr->call_sites = working_memory_calloc(
                                     tr->thread, info->code_length, sizeof(uint32_t))))
            return false;
        tr->call_sites[bci] = offset;
        offset += sizeof(Ref);
    }
    return true;
}

static bool translate_body(Translator *tr)
{
    const MethodInfo *info = &tr->info;
    Emitter *e = &tr->e;
    bool is_native = (info->flags & ACC_NATIVE) != 0;
    if (!is_native &&
        (!flow_analyze(tr->thread, &tr->flow, tr->cls->file, info) || !number_call_sites(tr)))
        return false;
    tr->takes_locks = tr->flow.uses_monitors || (info->flags & ACC_SYNCHRONIZED);
    flow_entry_state(info, &e->state);
    emitter_begin_block(e);
    tr->origin_step = tr->cls->injected_count ? library_origin_step(tr->method) : ORIGIN_NO_STEP;
    emit_locking(tr, DO_begin_locking);
    emit_origin_step(tr);
    if (tr->method->traits & METHOD_TAKES_RANGE)
        emit(e, (Instruction){DO_check_range, .a = 2, .b = 0});
    if (is_native) {
        char kind = descriptor_kind(descriptor_return(info->descriptor));
        emit_producing(e, (Instruction){DO_call_native, .b = (uint16_t)kind}, kind_slots(kind));
        translate_return(tr);
    }
    for (uint32_t context = 0; context < tr->flow.context_count; context++) {
        FlowBlock *blocks = tr->flow.contexts[context].blocks;
        for (FlowBlock *block = blocks; block < blocks + tr->flow.block_count; block++) {
            block->first_instruction = e->count;
            if (block->entry.types)
                translate_block(tr, block);
        }
        if (!add_handlers(tr, context))
            return false;
    }
    return !e->has_failed && !tr->flow.has_failed;
}

static const Code *allocate_code(const Translator *tr)
{
    const Emitter *e = &tr->e;
    Code header = {.instruction_count = e->count,
                   .handler_count = tr->handler_count,
                   .lock_slot = (uint16_t)code_lock_slot(&tr->info),
                   .map_bytes = (uint16_t)((e->slot_count + 7) / 8)};
    size_t offsets_size = code_map_offset_count(&header) * sizeof(uint32_t);
    size_t size =
        offsetof(Code, instructions) + tr->handler_count * sizeof(Handler) +
        e->count * (sizeof(Instruction) + sizeof(uint16_t)) +
        (offsets_size ? offsets_size + e->maps_size : (size_t)e->count * header.map_bytes);
    if (!metaspace_overdraw_for(tr->thread, tr->cls, size))
        return NULL;
    const Code *code = tr->method == tr->cls->initializer ? space_alloc_cold(tr->cls->space, size)
                                                          : space_alloc(tr->cls->space, size);
    if (code)
        *WRITABLE(code) = header;
    return code;
}

static void write_maps(Code *code, const Emitter *e)
{
    uint8_t *maps = (uint8_t *)code_maps(code);
    if (code_map_offset_count(code)) {
        memcpy(maps, e->maps, e->maps_size);
        for (uint32_t i = 0; i < e->count; i++)
            ((uint32_t *)code_map_offsets(code))[i] = e->emitted[i].map_offset;
        return;
    }
    for (uint32_t i = 0; i < e->count; i++)
        for (unsigned k = 0; k < code->map_bytes; k++)
            *maps++ = e->maps[e->emitted[i].map_offset + k];
}

static const Code *assemble(const Translator *tr)
{
    const Code *code = allocate_code(tr);
    if (!code)
        return NULL;
    const Emitter *e = &tr->e;
    Code *out = WRITABLE(code);
    if (tr->handler_count)
        memcpy((Handler *)code_handlers(out), tr->handlers, tr->handler_count * sizeof(Handler));
    if (e->maps_size)
        write_maps(out, e);
    uint16_t *bcis = (uint16_t *)code_bcis(out);
    for (uint32_t i = 0; i < e->count; i++) {
        const Emitted *from = &e->emitted[i];
        out->instructions[i] = from->instruction;
        if (from->target)
            out->instructions[i].k =
                (int32_t)((from->target->first_instruction - i) * sizeof(Instruction));
        bcis[i] = from->bci;
    }
    return code;
}

bool translate_method(Thread *t, const Method *method)
{
    /* The lock only keeps racing threads from each leaving a copy in an append-only space. */
    static pthread_mutex_t publishing = PTHREAD_MUTEX_INITIALIZER;
    size_t working_bytes = t->stack.working_bytes;
    Translator tr = {
        .thread = t, .method = method, .info = method_info(method), .cls = method->holder};
    tr.code = tr.info.code;
    bool ok = emitter_init(t, &tr.e, &tr.info) && translate_body(&tr);

    lock_acquire(&publishing);
    const Code *code = ok && !method->code ? assemble(&tr) : NULL;
    if (code) {
        WRITABLE(method)->code = code;
        WRITABLE(method)->entry = leaf_entry_make(method);
    }
    ok = method->code != NULL;
    lock_release(&publishing);

    emitter_destroy(&tr.e);
    flow_destroy(&tr.flow);
    free(tr.call_sites);
    free(tr.handlers);
    working_memory_give_back(t, t->stack.working_bytes - working_bytes);
    return ok;
}
