/* The interpreter's loop: one label for each operation in code.h, joined by computed gotos.
 *
 * A call from Java to Java pushes a Frame and stays in the loop. The loop's state is in the local
 * variables frame, ip, slots and links. Anything that may look at the stack or collect is wrapped
 * in CALL, which saves that state first and reloads `links` afterwards. An instruction that finds
 * its link empty has the link filled and then runs again, so it must change nothing before it
 * checks the link. */
#include "interp/interpreter.h"

#include "classes/array_class.h"
#include "classes/dispatch.h"
#include "classes/link.h"
#include "classes/resolve.h"
#include "classes/state.h"
#include "classfile/descriptor.h"
#include "gc/heap.h"
#include "interp/arithmetic.h"
#include "interp/compiled.h"
#include "interp/leaf_entry.h"
#include "interp/slow_paths.h"
#include "interp/translate.h"
#include "os/processor.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/stack_meter.h"
#include "runtime/variants.h"

/* Slots past the operand stack, for a call site's appendix, the temporary of a swap, or a native
 * method's result. */
enum { SPARE_SLOTS = 2 };

KEPT static const Instruction *first_entry;

/* The code of the frame that stands for a C caller. That frame appears to be at a call, so the
 * callee returns its result to slot 0 and goes on to DO_exit. */
static const Instruction c_caller[] = {{.operation = DO_invoke_static}, {.operation = DO_exit}};

/* The same where compiled code has called the interpreter. The C code between the two only passes
 * the result on, so a continuation can do without it. */
static const Instruction passage[] = {{.operation = DO_invoke_static}, {.operation = DO_exit}};

bool interpreter_init(void)
{
    Instruction translate = {.operation = DO_translate};
    first_entry = space_copy(space_method_area(), &translate, sizeof translate);
    return first_entry != NULL;
}

const Instruction *interpreter_first_entry(void)
{
    return first_entry;
}

uint32_t interpreter_frame_slots(const MethodInfo *method)
{
    return code_stack_base(method) + method->max_stack + SPARE_SLOTS;
}

#define AT(ref) ((Object *)(base + ((size_t)(ref) << REF_SHIFT)))
#define STATE_OF(id) ((ClassState *)AT(*class_state_slot(base, id)))

static inline const Link *links_of(char *base, const Method *method)
{
    const void *state = STATE_OF(method->holder_id);
    const char *origin = method->links_offset < 0 ? method : state;
    return (const Link *)(origin + method->links_offset);
}

static inline const Link *own_links_of(const Thread *t, const Method *method)
{
    return method->links_offset < 0 ? variant_links(t->isolate, method->holder)
                                    : links_of(t->heap_base, method);
}

void interpreter_relink(Thread *t)
{
    for (Frame *frame = t->stack.frame; frame < t->stack.frames_end; frame++)
        if (frame->method)
            frame->links = own_links_of(t, frame->method);
}

static inline bool is_initialized(char *base, uint32_t id)
{
    return *class_state_slot(base, id) && STATE_OF(id)->status == STATUS_INITIALIZED;
}

static inline const Method *member_target(char *base, Ref member)
{
    return method_by_id(FIELD(AT(member), const uint64_t, known.member_name_target));
}

/* NULL if slow_select must decide. */
static inline const Method *select_by_itable(const Class *receiver, Link link)
{
    InterfaceLink parts = {link.bits};
    const InterfaceEntry *entry = dispatch_find_interface(receiver, parts.holder_id);
    if (UNLIKELY(!entry || (parts.named_id != parts.holder_id &&
                            !dispatch_find_interface(receiver, parts.named_id))))
        return NULL;
    return receiver->itable[entry->itable_start + parts.index];
}

static inline const Instruction *find_case(const Instruction *cases, uint32_t count, int32_t key)
{
    for (uint32_t low = 0, high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (cases[middle].imm == key)
            return &cases[middle];
        if (cases[middle].imm < key)
            low = middle + 1;
        else
            high = middle;
    }
    return &cases[count];
}

/* Slots are only aligned for 32 bits. */
typedef int64_t WideInteger __attribute__((aligned(4)));
typedef double WideFloat __attribute__((aligned(4)));

#define R(operand) (slots[ip->operand])
#define I(operand) (*(int32_t *)&R(operand))
#define J(operand) (*(WideInteger *)&R(operand))
#define F(operand) (*(float *)&R(operand))
#define D(operand) (*(WideFloat *)&R(operand))

#define DISPATCH()                   \
    do {                             \
        goto *labels[ip->operation]; \
    } while (0)
#define GO_TO(target)  \
    do {               \
        ip = (target); \
        DISPATCH();    \
    } while (0)
#define NEXT() GO_TO(ip + 1)
#define TARGET_OF(branch) ((const Instruction *)((const char *)(branch) + (branch)->k))

#define SAVE() (frame->ip = ip, t->stack.frame = frame)

/* Runs an action that may collect. The action must give false or NULL if it leaves an exception. */
#define CALL(action)             \
    do {                         \
        SAVE();                  \
        if (UNLIKELY(!(action))) \
            goto unwind;         \
        links = frame->links;    \
    } while (0)
#define FAIL(action) \
    do {             \
        SAVE();      \
        action;      \
        goto unwind; \
    } while (0)
#define UNLESS(condition, label)    \
    do {                            \
        if (UNLIKELY(!(condition))) \
            goto label;             \
    } while (0)

#define NEED_LINK() UNLESS((link = links[ip->k]).bits, unlinked)
#define NEED_OBJECT(ref) UNLESS(ref, null_pointer)
#define NEED_INITIALIZED(id, trigger)                                 \
    do {                                                              \
        if (UNLIKELY(!is_initialized(base, id)))                      \
            CALL(class_initialize_slow(t, class_table[id], trigger)); \
    } while (0)
#define POLL() UNLESS(!atomic_load_explicit(&t->carrier.attention, memory_order_relaxed), attend)

#define COMPUTE(name, result, expression) \
    do_##name : result(a) = (expression); \
    NEXT()

/* Dividing the smallest value by -1 would trap. */
#define DIVIDE(name, as, operator, by_minus_one)                 \
    do_##name : UNLESS(as(c), division_by_zero);                 \
    as(a) = as(c) == -1 ? (by_minus_one) : as(b) operator as(c); \
    NEXT()

#define CELL profile_cell(frame->data, ip)
#define PROFILE(action) \
    if (frame->data)    \
    action
#define PROFILE_OBJECT(ref) \
    if (frame->data)        \
    (ref) ? profile_receiver(CELL, AT(ref)->class_id) : (void)(CELL->saw_null = true)
#define COUNT_BACK_EDGE() \
    UNLESS(--*(frame->data ? &frame->data->loops_left : &t->tiering.ticks_left) >= 0, loop_tick)

#define BRANCH(name, condition) \
    do_##name : if (condition)  \
    {                           \
        PROFILE(CELL->taken++); \
        GO_TO(TARGET_OF(ip));   \
    }                           \
    PROFILE(CELL->skipped++);   \
    NEXT()
#define BRANCHES(relation, operator)                  \
    BRANCH(if_##relation, I(a) operator I(b));        \
    BRANCH(if_##relation##_k, I(a) operator ip->imm); \
    BRANCH(if_l##relation, J(a) operator J(b))

#define ELEMENT(type) ARRAY_DATA(AT(R(b)), type)[R(c)]
#define NEED_ELEMENT() \
    NEED_OBJECT(R(b)); \
    UNLESS(R(c) < (uint32_t)array_length(AT(R(b))), bad_index)

/* Every load of a linked field acquires and every store releases, so a volatile field needs only a
 * fence after a store. Other stores of references release too, which publishes new objects whole.
 */
#define STATIC_ID ((uint32_t)(link.bits >> 32))
#define LINKED(object, type) FIELD(object, volatile type, (uint32_t)link.bits & ~LINK_VOLATILE)
#define FENCE_IF_VOLATILE()                  \
    if (UNLIKELY(link.bits & LINK_VOLATILE)) \
    atomic_thread_fence(memory_order_seq_cst)

#define LOADS(storage, type, as)                                             \
    do_load_##storage : NEED_ELEMENT();                                      \
    as(a) = +ELEMENT(type);                                                  \
    NEXT();                                                                  \
    do_get_##storage : NEED_LINK();                                          \
    NEED_OBJECT(R(b));                                                       \
    as(a) = +FIELD(AT(R(b)), volatile type, link.bits);                      \
    processor_acquire();                                                     \
    NEXT();                                                                  \
    do_get_static_##storage : NEED_LINK();                                   \
    NEED_INITIALIZED(STATIC_ID, TRIGGER_GETSTATIC);                          \
    as(a) = +FIELD(STATE_OF(STATIC_ID), volatile type, (uint32_t)link.bits); \
    processor_acquire();                                                     \
    NEXT()

#define PUT(storage, type, value, object)                  \
    processor_release();                                   \
    LINKED(object, type) = (type)(value);                  \
    if (DO_put_##storage == DO_put_ref)                    \
        ref_stored(t, (const Ref *)&LINKED(object, type)); \
    FENCE_IF_VOLATILE();                                   \
    NEXT()
#define PUTS(storage, type, value)                  \
    do_put_##storage : NEED_LINK();                 \
    NEED_OBJECT(R(b));                              \
    object = AT(R(b));                              \
    PUT(storage, type, value, object);              \
    do_put_static_##storage : NEED_LINK();          \
    NEED_INITIALIZED(STATIC_ID, TRIGGER_PUTSTATIC); \
    object = &STATE_OF(STATIC_ID)->header;          \
    PUT(storage, type, value, object)

#define STORE(storage, type, value)      \
    do_store_##storage : NEED_ELEMENT(); \
    ELEMENT(type) = (type)(value);       \
    NEXT()

/* Between two SAVEs only a crash report reads t->stack.frame, which is why it is stored here. */
#define LEAVE_FRAME() \
    (t->stack.frame = ++frame, ip = frame->ip, slots = frame->slots, links = frame->links)
#define RETURN(name, type, as, value) \
    do_##name:                        \
    {                                 \
        type result = (value);        \
        LEAVE_FRAME();                \
        as(a) = result;               \
        NEXT();                       \
    }

#define HAS_ROOM(gap) ((uintptr_t)(args + callee->frame_slots) + (gap) < (uintptr_t)(frame - 1))

/* Calls callee on args, for which the stack has room. */
#define ENTER(its_links)                                                                        \
    frame->ip = ip;                                                                             \
    data = profile_find(t, callee);                                                             \
    if (!(data && (data->code || data->calls_left == CALLS_UNCOUNTED)) &&                       \
        UNLIKELY(--*(data ? &data->calls_left : &t->tiering.ticks_left) < 0))                   \
        data = compiled_tick_call(t, callee);                                                   \
    if (data && (code = data->code) && (char *)args + COMPILED_RESERVE_BYTES < (char *)frame) { \
        t->stack.frame = frame;                                                                 \
        compiled_run(t, code, args);                                                            \
        goto go_on;                                                                             \
    }                                                                                           \
    t->stack.frame = --frame;                                                                   \
    frame->method = callee;                                                                     \
    frame->slots = slots = args;                                                                \
    frame->links = links = (its_links);                                                         \
    frame->data = data;                                                                         \
    GO_TO(callee->entry)

/* Calls callee from the innermost frame or, if callee is NULL, resumes that frame. Returns when
 * control, or an uncaught exception, reaches the frame of the C caller. */
RACES static void run(Thread *t, const Method *callee)
{
#define AS_LABEL(name, ...) &&do_##name,
    static const void *const labels[] = {OPERATIONS(AS_LABEL)};
#undef AS_LABEL
    char *const base = t->heap_base;
    Frame *frame = NULL;
    const Instruction *ip = NULL;
    Slot *slots = NULL;
    const Link *links = NULL;

    Link link;
    Object *object = NULL;
    const Class *cls = NULL;
    MethodData *data = NULL;
    const Compiled *code = NULL;
    Slot *args = NULL;

    if (callee) {
        frame = t->stack.frame;
        ip = frame->ip;
        args = frame->slots;
        goto enter;
    }
go_on:
    UNLESS(!exception_pending(t), unwind);
resume:
    frame = t->stack.frame;
    slots = frame->slots;
    links = frame->links;
    GO_TO(frame->ip);

    /* clang-format off */
    COMPUTE(move, R, R(b));
    COMPUTE(move_wide, J, J(b));
    COMPUTE(constant, I, ip->imm);
    COMPUTE(constant_wide, J, *(const WideInteger *)&ip->imm);
do_move2:
    R(a) = R(b);
    (&R(a))[1] = R(c);
    NEXT();
do_move3:
    R(a) = R(b);
    (&R(a))[1] = R(c);
    (&R(a))[2] = R(d);
    NEXT();
do_move4:
    R(a) = R(b);
    (&R(a))[1] = R(c);
    (&R(a))[2] = R(d);
    (&R(a))[3] = R(e);
    NEXT();

do_load_constant: {
    Ref constant = FIELD(STATE_OF(frame->method->holder_id), const Ref, ip->k);
    UNLESS(constant, unlinked);
    R(a) = constant;
    NEXT();
}
do_load_dynamic:
    CALL(slow_load_dynamic(t));
    NEXT();
do_load_mirror:
    NEED_LINK();
    if (UNLIKELY(!*class_state_slot(base, link.cls->id) || !STATE_OF(link.cls->id)->mirror))
        CALL(class_mirror(t, link.cls));
    R(a) = STATE_OF(link.cls->id)->mirror;
    NEXT();

    COMPUTE(iadd, R, R(b) + R(c));
    COMPUTE(isub, R, R(b) - R(c));
    COMPUTE(imul, R, R(b) * R(c));
    DIVIDE(idiv, I, /, -I(b));
    DIVIDE(irem, I, %, 0);
    COMPUTE(iand, R, R(b) & R(c));
    COMPUTE(ior, R, R(b) | R(c));
    COMPUTE(ixor, R, R(b) ^ R(c));
    COMPUTE(ishl, R, R(b) << (R(c) & 31));
    COMPUTE(ishr, I, I(b) >> (R(c) & 31));
    COMPUTE(iushr, R, R(b) >> (R(c) & 31));
    COMPUTE(iadd_k, I, I(b) + ip->k);
    COMPUTE(imul_k, I, I(b) * ip->k);
    COMPUTE(iand_k, I, I(b) & ip->k);
    COMPUTE(ior_k, I, I(b) | ip->k);
    COMPUTE(ixor_k, I, I(b) ^ ip->k);
    COMPUTE(ishl_k, R, R(b) << (ip->k & 31));
    COMPUTE(ishr_k, I, I(b) >> (ip->k & 31));
    COMPUTE(iushr_k, R, R(b) >> (ip->k & 31));

    COMPUTE(ladd, J, J(b) + J(c));
    COMPUTE(lsub, J, J(b) - J(c));
    COMPUTE(lmul, J, J(b) * J(c));
    DIVIDE(ldiv, J, /, -J(b));
    DIVIDE(lrem, J, %, 0);
    COMPUTE(land, J, J(b) & J(c));
    COMPUTE(lor, J, J(b) | J(c));
    COMPUTE(lxor, J, J(b) ^ J(c));
    COMPUTE(lshl, J, (int64_t)((uint64_t)J(b) << (R(c) & 63)));
    COMPUTE(lshr, J, J(b) >> (R(c) & 63));
    COMPUTE(lushr, J, (int64_t)((uint64_t)J(b) >> (R(c) & 63)));
    COMPUTE(ladd_k, J, J(b) + ip->k);
    COMPUTE(land_k, J, J(b) & ip->k);
    COMPUTE(lshl_k, J, (int64_t)((uint64_t)J(b) << (ip->k & 63)));
    COMPUTE(lshr_k, J, J(b) >> (ip->k & 63));
    COMPUTE(lushr_k, J, (int64_t)((uint64_t)J(b) >> (ip->k & 63)));

    COMPUTE(fadd, F, F(b) + F(c));
    COMPUTE(fsub, F, F(b) - F(c));
    COMPUTE(fmul, F, F(b) * F(c));
    COMPUTE(fdiv, F, F(b) / F(c));
    COMPUTE(frem, F, fmodf(F(b), F(c)));
    COMPUTE(dadd, D, D(b) + D(c));
    COMPUTE(dsub, D, D(b) - D(c));
    COMPUTE(dmul, D, D(b) * D(c));
    COMPUTE(ddiv, D, D(b) / D(c));
    COMPUTE(drem, D, fmod(D(b), D(c)));

    COMPUTE(ineg, I, -I(b));
    COMPUTE(lneg, J, -J(b));
    COMPUTE(fneg, F, -F(b));
    COMPUTE(dneg, D, -D(b));
    COMPUTE(i2l, J, I(b));
    COMPUTE(i2f, F, (float)I(b));
    COMPUTE(i2d, D, I(b));
    COMPUTE(l2i, I, (int32_t)J(b));
    COMPUTE(l2f, F, (float)J(b));
    COMPUTE(l2d, D, (double)J(b));
    COMPUTE(f2i, I, saturate_to_int(F(b)));
    COMPUTE(f2l, J, saturate_to_long(F(b)));
    COMPUTE(f2d, D, F(b));
    COMPUTE(d2i, I, saturate_to_int(D(b)));
    COMPUTE(d2l, J, saturate_to_long(D(b)));
    COMPUTE(d2f, F, (float)D(b));
    COMPUTE(i2b, I, +(int8_t)I(b));
    COMPUTE(i2c, I, (uint16_t)I(b));
    COMPUTE(i2s, I, (int16_t)I(b));

    COMPUTE(lcmp, I, (J(b) > J(c)) - (J(b) < J(c)));
    COMPUTE(fcmpl, I, compare_floating(F(b), F(c), -1));
    COMPUTE(fcmpg, I, compare_floating(F(b), F(c), 1));
    COMPUTE(dcmpl, I, compare_floating(D(b), D(c), -1));
    COMPUTE(dcmpg, I, compare_floating(D(b), D(c), 1));

    BRANCHES(eq, ==);
    BRANCHES(ne, !=);
    BRANCHES(lt, <);
    BRANCHES(ge, >=);
    BRANCHES(gt, >);
    BRANCHES(le, <=);
do_jump:
    GO_TO(TARGET_OF(ip));
do_loop:
    POLL();
    COUNT_BACK_EDGE();
    GO_TO(TARGET_OF(ip));
do_poll:
    POLL();
    COUNT_BACK_EDGE();
    NEXT();
loop_tick:
    SAVE();
    code = compiled_tick_loop(t);
    if (!code || (char *)slots + COMPILED_RESERVE_BYTES >= (char *)frame)
        GO_TO(ip->operation == DO_loop ? TARGET_OF(ip) : ip + 1);
    t->stack.frame = frame + 1;
    compiled_run(t, code, slots);
    goto go_on;
do_table_switch: {
    uint32_t index = R(a) - (uint32_t)ip[1].imm;
    ip += 1 + (index < (uint32_t)ip->k ? index : (uint32_t)ip->k);
    PROFILE(CELL->taken++);
    GO_TO(TARGET_OF(ip));
}
do_lookup_switch:
    ip = find_case(ip + 1, (uint32_t)ip->k, I(a));
    PROFILE(CELL->taken++);
    GO_TO(TARGET_OF(ip));

    LOADS(s8, int8_t, I);
    LOADS(u16, uint16_t, I);
    LOADS(s16, int16_t, I);
    LOADS(32, int32_t, I);
    LOADS(64, int64_t, J);
    PUTS(8, uint8_t, R(a) & ip->c);
    PUTS(16, uint16_t, R(a));
    PUTS(32, uint32_t, R(a));
    PUTS(64, int64_t, J(a));
    PUTS(ref, Ref, R(a));
    STORE(8, uint8_t, AT(R(b))->class_id == known.boolean_array_id ? R(a) & 1 : R(a));
    STORE(16, uint16_t, R(a));
    STORE(32, uint32_t, R(a));
    STORE(64, int64_t, J(a));
do_store_ref:
    NEED_ELEMENT();
    PROFILE_OBJECT(R(b));
    if (R(a) && !class_is_subtype(object_class(AT(R(a))), object_class(AT(R(b)))->component))
        FAIL(slow_throw_array_store(t, object_class(AT(R(a)))));
    processor_release();
    ELEMENT(Ref) = R(a);
    ref_stored(t, &ELEMENT(Ref));
    NEXT();
do_array_length:
    NEED_OBJECT(R(b));
    I(a) = array_length(AT(R(b)));
    NEXT();
do_get_origin:
do_get_own_32:
    NEED_OBJECT(R(b));
    R(a) = FIELD(AT(R(b)), volatile uint32_t, ip->k);
    processor_acquire();
    NEXT();
do_get_own_64:
    NEED_OBJECT(R(b));
    J(a) = FIELD(AT(R(b)), volatile int64_t, ip->k);
    processor_acquire();
    NEXT();
do_put_origin:
do_put_own_32:
    NEED_OBJECT(R(b));
    FIELD(AT(R(b)), uint32_t, ip->k) = R(a);
    NEXT();
do_put_own_ref: {
    NEED_OBJECT(R(b));
    Ref *field = &FIELD(AT(R(b)), Ref, ip->k);
    processor_release();
    *field = R(a);
    ref_stored(t, field);
    NEXT();
}

do_invoke_static:
    NEED_LINK();
    callee = link.method;
    NEED_INITIALIZED(callee->holder_id, TRIGGER_INVOKESTATIC);
    R(b) = R(c);
    goto call;
do_invoke_special:
    NEED_LINK();
    NEED_OBJECT(R(b) = R(c));
    callee = link.method;
    goto call;
do_invoke_virtual:
    NEED_LINK();
    NEED_OBJECT(R(b) = R(c));
    if (link.bits & LINK_VTABLE) {
        PROFILE_OBJECT(R(c));
        callee = object_class(AT(R(c)))->vtable[link.bits >> LINK_TAG_BITS];
        goto call;
    }
    UNLESS(!(link.bits & LINK_INTERFACE), do_invoke_interface);
    callee = link.method;
    goto call;
do_invoke_interface:
    NEED_LINK();
    NEED_OBJECT(R(b) = R(c));
    PROFILE_OBJECT(R(c));
    if (UNLIKELY(!(callee = select_by_itable(object_class(AT(R(c))), link))))
        CALL(callee = slow_select(t, object_class(AT(R(c))), link)); /* Collects only if it fails. */
    goto call;
do_invoke_basic:
    R(b) = R(c);
invoke_form:
    NEED_OBJECT(R(b));
    object = AT(FIELD(AT(R(b)), const Ref, known.method_handle_form));
    callee = member_target(base, FIELD(object, const Ref, known.lambda_form_entry));
    goto call;
do_invoke_site_on:
    if (UNLIKELY(!R(b)) && FIELD(STATE_OF(frame->method->holder_id), const Ref, ip->k))
        goto null_pointer;
do_invoke_site: {
    Ref adapter = FIELD(STATE_OF(frame->method->holder_id), const Ref, ip->k);
    UNLESS(adapter, unlinked);
    R(c) = ARRAY_DATA(AT(adapter), const Ref)[ADAPTER_APPENDIX];
    callee = member_target(base, ARRAY_DATA(AT(adapter), const Ref)[ADAPTER_MEMBER]);
    goto call;
}
do_invoke_member_selecting:
    NEED_OBJECT(R(b));
    CALL(callee = dispatch_select(t, object_class(AT(R(b))), member_target(base, R(c))));
    goto invoke_target;
do_invoke_member:
    callee = member_target(base, R(c));
    if (!(callee->flags & ACC_STATIC))
        NEED_OBJECT(R(b));
invoke_target:
    if (UNLIKELY(callee->traits & METHOD_POLYMORPHIC)) {
        if (callee->flags & ACC_STATIC)
            FAIL(slow_throw_linker(t, callee));
        goto invoke_form;
    }
call:
    POLL();
    args = &R(b);
enter:
    UNLESS(HAS_ROOM(atomic_load_explicit(&t->stack.slots_gap, memory_order_relaxed)), enter_slowly);
    ENTER(links_of(base, callee));
do_invoke_foreign:
    CALL(slow_call_foreign(t));
    NEXT();
do_construct_root:
    if (UNLIKELY(object_class(AT(R(a)))->traits & CLASS_FINALIZABLE))
        CALL((library_register_finalizer(t, AT(R(a))), !exception_pending(t)));
    NEXT();

do_translate:
    callee = frame->method;
    if (!(callee->flags & ACC_ABSTRACT) && translate_method(t, callee))
        GO_TO(callee->entry);
    t->stack.frame = frame + 1;
    slow_throw_unrunnable(t, callee, slots);
    goto unwind;
do_try_leaf: {
    int64_t result = leaf_entry_call(t, (const LeafEntry *)ip, slots);
    if (result == LEAF_DECLINED && ((const LeafEntry *)ip)->may_decline)
        GO_TO(frame->method->code->instructions);
    J(a) = result;
    NEXT();
}
do_call_native: {
    SAVE();
    Value result = library_call_native(t, frame->method, slots);
    UNLESS(!exception_pending(t), unwind);
    J(a) = ip->b == 'L' ? ref_encode(t, result.l) : result.j;
    NEXT();
}

    RETURN(return_32, Slot, R, R(a))
    RETURN(return_64, int64_t, J, J(a))
    RETURN(return_boolean, Slot, R, R(a) & 1)
do_return_void:
    LEAVE_FRAME();
    NEXT();
do_exit:
    t->stack.frame = frame;
    return;

do_new_object:
    NEED_LINK();
    cls = link.cls;
    object = is_initialized(base, cls->id) && !(cls->flags & ACC_ABSTRACT)
                 ? heap_try_alloc(t, cls->id, cls->instance_size)
                 : NULL;
    if (UNLIKELY(!object))
        CALL(object = slow_new_object(t, cls));
    goto give_object;
do_new_primitives:
    CALL(object = heap_alloc_primitives(t, (char)ip->k, I(b)));
    goto give_object;
do_new_references:
    NEED_LINK();
    CALL(object = heap_alloc_refs(t, link.cls, I(b)));
    goto give_object;
do_new_nested:
    NEED_LINK();
    CALL(object = heap_alloc_nested(t, link.cls, &I(b), ip->c));
give_object:
    R(a) = (Ref)(((char *)object - base) >> REF_SHIFT);
    NEXT();

do_check_receiver:
    if (R(a) && UNLIKELY(!object_is_instance(AT(R(a)), class_identity(frame->method->holder))))
        FAIL(slow_throw_receiver(t, object_class(AT(R(a))), frame->method->holder));
    NEXT();
do_check_range: {
    int64_t length = library_range_length(t, frame->method, (uint64_t)J(b), J(a));
    if (length == RANGE_REFUSED)
        FAIL(library_refuse_range(t, (uint64_t)J(b), J(a)));
    J(a) = length;
    NEXT();
}
do_check_cast:
    PROFILE_OBJECT(R(a));
    if (R(a)) {
        NEED_LINK();
        if (UNLIKELY(!object_is_instance(AT(R(a)), link.cls)))
            FAIL(slow_throw_cast(t, object_class(AT(R(a))), link.cls));
    }
    NEXT();
do_instance_of:
    PROFILE_OBJECT(R(b));
    if (R(b))
        NEED_LINK();
    R(a) = R(b) && object_is_instance(AT(R(b)), links[ip->k].cls);
    NEXT();
do_throw:
    NEED_OBJECT(R(a));
    FAIL(exception_raise(t, AT(R(a))));

do_begin_locking:
    R(a) = t->stack.lock_count;
    if ((frame->method->flags & ACC_SYNCHRONIZED) &&
        ((frame->method->flags & ACC_STATIC) || !monitor_try_enter(t, AT(slots[0]), slots[0])))
        CALL(slow_begin_locking(t));
    NEXT();
do_end_locking:
    if (frame->method->flags & ACC_SYNCHRONIZED
            ? t->stack.lock_count != R(a) + 1 ||
                  !monitor_try_exit(t, AT(t->stack.locks[R(a)].object), t->stack.locks[R(a)].object)
            : t->stack.lock_count != R(a))
        CALL(slow_end_locking(t));
    NEXT();
do_monitor_enter:
    NEED_OBJECT(R(a));
    if (!monitor_try_enter(t, AT(R(a)), R(a)))
        CALL(monitor_enter_for_code(t, AT(R(a))));
    NEXT();
do_monitor_exit:
    NEED_OBJECT(R(a));
    if (t->stack.lock_count <= R(b) || !monitor_try_exit(t, AT(R(a)), R(a)))
        CALL(slow_monitor_exit(t));
    NEXT();
    /* clang-format on */

unlinked:
    CALL(slow_link(t));
    DISPATCH();
attend:
    CALL(slow_attend(t));
    DISPATCH();
null_pointer:
    FAIL(exception_throw_plain(t, JDK_NULL_POINTER_EXCEPTION));
bad_index:
    FAIL(slow_throw_index(t, AT(R(b)), I(c)));
division_by_zero:
    FAIL(exception_throw(t, JDK_ARITHMETIC_EXCEPTION, "/ by zero"));
enter_slowly: /* The stack is short, or the isolate has diverged; see STACK_DIVERTED. */
    callee = variant_method(t->isolate, callee);
    if (!HAS_ROOM(stack_meter_gap(t)) &&
        !stack_meter_extend_slots(t, args + callee->frame_slots, frame - 1))
        FAIL(exception_throw_stack_overflow(t));
    ENTER(own_links_of(t, callee));
unwind:
    if (slow_unwind(t))
        goto resume;
}

static void pass_arguments(const Thread *t, const Method *method, const Value *args, Slot *slots)
{
    if (!(method->flags & ACC_STATIC))
        *slots++ = ref_encode(t, args++->l);
    for (const char *p = method_descriptor(method) + 1; *p != ')'; p = descriptor_next(p), args++) {
        char kind = descriptor_kind(p);
        *(WideInteger *)slots = kind == 'L' ? ref_encode(t, args->l) : args->j;
        slots += kind_slots(kind);
    }
}

void interpreter_push_caller(Thread *t, Slot *slots)
{
    *--t->stack.frame = (Frame){.ip = c_caller, .slots = slots};
}

void interpreter_mark_passage(Thread *t)
{
    t->stack.frame->ip = passage;
}

bool interpreter_is_c_caller(const Frame *frame)
{
    return frame->ip == c_caller && !frame->compiled;
}

void interpreter_push_frame(Thread *t, const Method *method, MethodData *data, uint32_t position,
                            Slot *slots)
{
    *--t->stack.frame = (Frame){method,
                                method->code->instructions + position,
                                slots,
                                {own_links_of(t, method)},
                                {data && data->cells ? data : NULL}};
}

Slot *interpreter_open_call(Thread *t, const Method *method)
{
    assert(!exception_pending(t) && !t->carrier.is_safe);
    Frame *caller = t->stack.frame;
    Slot *slots = frame_slots_end(t);
    const Slot *end = slots + method->frame_slots;
    if ((const char *)end + stack_meter_gap(t) >= (char *)(caller - 2) &&
        !stack_meter_extend_slots(t, end, caller - 2))
        exception_throw_stack_overflow(t);
    if (exception_pending(t) || !exception_check_c_stack(t))
        return NULL;
    interpreter_push_caller(t, slots);
    return slots;
}

/* All that the loop would do for a native method that takes no lock and has no leaf. */
static uint64_t call_native(Thread *t, const Method *method, const Instruction *entry,
                            Frame *caller)
{
    Slot *slots = t->stack.frame->slots;
    *--t->stack.frame = (Frame){.method = method, .ip = entry, .slots = slots};
    Value result = library_call_native(t, method, slots);
    t->stack.frame = caller;
    return entry->b == 'L' && !exception_pending(t) ? ref_encode(t, result.l) : (uint64_t)result.j;
}

uint64_t interpreter_close_call(Thread *t, const Method *method, Frame *caller)
{
    const Instruction *entry = method ? method->entry : NULL;
    if (entry && entry->operation == DO_call_native && variant_method(t->isolate, method) == method)
        return call_native(t, method, entry, caller);
    run(t, method);
    t->stack.frame = caller;
    return (uint64_t) * (WideInteger *)caller[-1].slots;
}

Value interpreter_call(Thread *t, const Method *method, const Value *args)
{
    Frame *caller = t->stack.frame;
    Slot *slots = interpreter_open_call(t, method);
    if (!slots)
        return (Value){0};
    pass_arguments(t, method, args, slots);
    uint64_t result = interpreter_close_call(t, method, caller);

    char kind = descriptor_kind(descriptor_return(method_descriptor(method)));
    return interpreter_result(t, kind, result);
}

Value interpreter_result(const Thread *t, char kind, uint64_t result)
{
    if (exception_pending(t) || kind == 'V')
        return (Value){0};
    if (kind == 'L')
        return (Value){.l = ref_decode(t, (Ref)result)};
    return (Value){.j = kind_slots(kind) == 2 ? (int64_t)result : (int32_t)result};
}
