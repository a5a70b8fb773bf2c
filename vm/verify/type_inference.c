/* Verification by type inference (JVMS 4.10.2): frames flow along every path until none changes.
 *
 * A frame is kept only at a join, where paths can meet, and on both sides of a jsr. Joins are
 * visited in sweeps from first to last, which is the order in which HotSpot loads classes. */
#include "verify/subroutine.h"

typedef struct Join Join;
struct Join {
    unsigned bci;
    bool is_reached;
    TypeFrame frame;
    Subroutines subroutines;
    Join *next_caller; /* At a jsr: the previous jsr with the same target. */
    Join *last_caller; /* At a subroutine: the last jsr to it. */
    Join *ret;         /* At a subroutine: its ret, once that is found. */
};

typedef struct {
    Join **joins;            /* By offset. */
    uint64_t *pending;       /* A bit for each offset whose join has changed since its visit. */
    Subroutines subroutines; /* The subroutines that the current frame is inside. */
    Type *return_locals;     /* Room to mix a subroutine's locals with its caller's. */
} Inference;

static Opcode current_opcode(const Verifier *v)
{
    const uint8_t *code = v->method.code + v->bci;
    return *code == OP_wide ? code[1] : *code == OP_jsr_w ? OP_jsr : *code;
}

static unsigned following(const Verifier *v, unsigned bci)
{
    return bci + opcode_length(v->method.code, v->method.code_length, bci);
}

static Join *make_join(Verifier *v, int64_t bci)
{
    if (!is_instruction(v, bci)) {
        verifier_reject(v, "Illegal target of jump or branch");
        return NULL;
    }
    Join **join = &((Inference *)v->flow)->joins[bci];
    if (!*join)
        *join = verifier_alloc(v, &v->method_memory, 1, sizeof **join);
    if (*join)
        (*join)->bci = (unsigned)bci;
    return *join;
}

static void make_jsr_joins(Verifier *v)
{
    Join *caller = make_join(v, v->bci);
    Join *entry = make_join(v, opcode_branch_target(v->method.code, v->bci));
    if (!caller || !entry)
        return;
    caller->next_caller = entry->last_caller;
    entry->last_caller = caller;
    if (following(v, v->bci) < v->method.code_length)
        make_join(v, following(v, v->bci));
    else
        v->ends_in_jsr = v->method.name;
}

/* Also checks the operands of every instruction, since flow may never reach it. */
static bool find_joins(Verifier *v)
{
    const MethodInfo *method = &v->method;
    v->locals_in_use = v->frame.local_count;
    make_join(v, 0);
    for (; v->bci < method->code_length && verifier_ok(v); v->bci = following(v, v->bci)) {
        Opcode op = current_opcode(v);
        if (!check_operands(v))
            return false;
        LocalAccess access = opcode_local_access(method->code, v->bci);
        if (access.opcode != OP_nop && access.slot + 2U > v->locals_in_use)
            v->locals_in_use = access.slot + 2U;
        if (op == OP_jsr) {
            make_jsr_joins(v);
        } else if (op == OP_ret) {
            make_join(v, v->bci);
        } else if (opcode_info[op].flags & OPF_BRANCH) {
            make_join(v, opcode_branch_target(method->code, v->bci));
        } else if (opcode_info[op].flags & OPF_SWITCH) {
            Switch cases = opcode_switch(method->code, v->bci);
            for (unsigned i = 0; i <= cases.count; i++)
                make_join(v, switch_target(&cases, i));
        }
    }
    v->bci = 0;
    if (method->handler_count && method->max_stack == 0)
        return verifier_reject(v, "Operand stack overflow");
    if (!check_exception_table(v))
        return false;
    for (size_t i = 0; i < method->handler_count; i++)
        make_join(v, v->handlers[i].entry.target);
    return verifier_ok(v);
}

static void schedule(const Verifier *v, const Join *join)
{
    ((Inference *)v->flow)->pending[join->bci / 64] |= UINT64_C(1) << join->bci % 64;
}

/* merge_stack and merge_locals return whether they changed the join. Neither touches a join whose
 * types already accept the incoming ones, since merging would widen an interface to Object. */
static bool merge_stack(Verifier *v, const TypeFrame *from, Join *join)
{
    TypeFrame *to = &join->frame;
    if (from->depth != to->depth)
        return verifier_reject(v, "Inconsistent stack height %u != %u at offset %u", from->depth,
                               to->depth, join->bci);
    unsigned i = to->depth;
    while (i > 0 && type_is_assignable(v, from->stack[i - 1], to->stack[i - 1]))
        i--;
    if (i == 0)
        return false;
    for (i = to->depth; i-- > 0;) {
        to->stack[i] = type_merge(v, to->stack[i], from->stack[i]);
        if (to->stack[i] == TYPE_TOP)
            return verifier_reject(v, "Mismatched stack types at offset %u", join->bci);
    }
    return true;
}

static bool merge_locals(Verifier *v, const TypeFrame *from, TypeFrame *to)
{
    bool shrinks = from->local_count < to->local_count;
    if (shrinks)
        to->local_count = from->local_count;
    unsigned i = 0;
    while (i < to->local_count && (from->locals[i] == to->locals[i] ||
                                   type_is_assignable(v, from->locals[i], to->locals[i])))
        i++;
    if (i == to->local_count)
        return shrinks;
    for (; i < to->local_count; i++)
        to->locals[i] = type_merge(v, from->locals[i], to->locals[i]);
    while (to->local_count && to->locals[to->local_count - 1] == TYPE_TOP)
        to->local_count--;
    return true;
}

static bool merge(Verifier *v, const TypeFrame *frame, const Subroutines *active, int64_t target)
{
    if (target == v->method.code_length)
        return verifier_reject(v, "Falling off the end of the code");
    Join *join = ((Inference *)v->flow)->joins[target];
    if (!join->is_reached) {
        join->is_reached = true;
        schedule(v, join);
        return frame_save(v, frame, &join->frame) &&
               subroutines_copy(v, active, active->depth, &join->subroutines);
    }

    if (!verifier_spend(v, 1 + join->frame.local_count + join->frame.depth))
        return false;
    bool changed = merge_stack(v, frame, join);
    changed |= merge_locals(v, frame, &join->frame);
    changed |= subroutines_merge(v, active, &join->subroutines);
    changed |= (frame->flags & ~join->frame.flags) != 0;
    join->frame.flags |= frame->flags;
    if (changed)
        schedule(v, join);
    return verifier_ok(v);
}

static bool enter_handler(Verifier *v, const TypeFrame *frame, unsigned target)
{
    return merge(v, frame, &((Inference *)v->flow)->subroutines, target);
}

static bool jump(Verifier *v, int64_t target)
{
    return merge(v, &v->frame, &((Inference *)v->flow)->subroutines, target);
}

static void use_local(Verifier *v, unsigned slot)
{
    if (subroutines_use(v, &((Inference *)v->flow)->subroutines, slot))
        v->frame_version++;
}

static void use_accessed_locals(Verifier *v)
{
    LocalAccess access = opcode_local_access(v->method.code, v->bci);
    if (access.opcode == OP_nop)
        return;
    use_local(v, access.slot);
    if (opcode_info[access.opcode].pops == 2 || opcode_info[access.opcode].pushes == 2)
        use_local(v, access.slot + 1U);
}

/* An uninitialised object may not cross a jsr or ret, or the type of one `new` could stand for two
 * objects at once. */
static bool forget_new_objects(Verifier *v)
{
    TypeFrame *frame = &v->frame;
    for (size_t i = 0; i < frame->depth; i++)
        if (type_kind(frame->stack[i]) == KIND_UNINITIALIZED)
            frame->stack[i] = TYPE_TOP;
    for (unsigned slot = 0; slot < frame->local_count; slot++)
        if (type_kind(frame->locals[slot]) == KIND_UNINITIALIZED)
            frame_set_local(v, slot, TYPE_TOP);
    return reach_handlers(v, 0);
}

static bool call_subroutine(Verifier *v)
{
    Inference *flow = v->flow;
    const Join *entry = flow->joins[opcode_branch_target(v->method.code, v->bci)];
    if (subroutines_find(v, &flow->subroutines, entry->bci) < flow->subroutines.depth)
        return verifier_reject(v, "Recursive call to jsr entry");
    if (entry->ret)
        schedule(v, entry->ret);
    return frame_push(v, type_make(KIND_RETURN_ADDRESS, entry->bci)) && forget_new_objects(v) &&
           subroutines_enter(v, &flow->subroutines, entry->bci) && jump(v, entry->bci);
}

static bool return_to_caller(Verifier *v, const Join *caller, unsigned level)
{
    Inference *flow = v->flow;
    if (level == flow->subroutines.depth)
        return verifier_reject(v, "Illegal return from subroutine");

    TypeFrame mixed = v->frame;
    mixed.locals = flow->return_locals;
    if (caller->frame.local_count > mixed.local_count)
        mixed.local_count = caller->frame.local_count;
    for (unsigned slot = 0; slot < mixed.local_count; slot++) {
        bool used = subroutines_used(v, &flow->subroutines, level, slot);
        mixed.locals[slot] = frame_local(used ? &v->frame : &caller->frame, slot);
    }
    Subroutines outer = {.words = flow->subroutines.words, .depth = level};
    return verifier_spend(v, mixed.local_count) &&
           merge(v, &mixed, &outer, following(v, caller->bci));
}

static bool leave_subroutine(Verifier *v)
{
    Inference *flow = v->flow;
    unsigned slot = opcode_local_access(v->method.code, v->bci).slot;
    Type address = frame_local(&v->frame, slot);
    if (type_kind(address) != KIND_RETURN_ADDRESS)
        return verifier_mismatch(v, "Bad local variable type", "locals", slot, address,
                                 "returnAddress");
    Join *entry = flow->joins[type_payload(address)];
    if (entry->ret && entry->ret->bci != v->bci)
        return verifier_reject(v, "Multiple returns to single jsr");
    entry->ret = flow->joins[v->bci];

    if (!flow->return_locals)
        flow->return_locals =
            verifier_alloc(v, &v->method_memory, v->method.max_locals, sizeof(Type));
    if (!flow->return_locals || !forget_new_objects(v))
        return false;
    use_local(v, slot);

    unsigned level = subroutines_find(v, &flow->subroutines, entry->bci);
    for (const Join *caller = entry->last_caller; caller; caller = caller->next_caller) {
        if (following(v, caller->bci) == v->method.code_length)
            return verifier_reject(v, "Falling off the end of the code");
        if (!verifier_spend(v, 1) || (caller->is_reached && !return_to_caller(v, caller, level)))
            return false;
    }
    return true;
}

static bool follow_branches(Verifier *v, unsigned flags)
{
    if (flags & OPF_BRANCH)
        return jump(v, opcode_branch_target(v->method.code, v->bci));
    if (!(flags & OPF_SWITCH))
        return true;
    Switch cases = opcode_switch(v->method.code, v->bci);
    for (unsigned i = cases.count; i-- > 0;)
        if (!jump(v, switch_target(&cases, i)))
            return false;
    return jump(v, switch_target(&cases, cases.count));
}

/* Follows the code from a join to the next, or to where it ends. */
static bool visit(Verifier *v, const Join *join)
{
    Inference *flow = v->flow;
    v->bci = join->bci;
    if (!frame_load(v, &join->frame) ||
        !subroutines_copy(v, &join->subroutines, join->subroutines.depth, &flow->subroutines))
        return false;

    for (;;) {
        Opcode op = current_opcode(v);
        if (op == OP_jsr || op == OP_ret)
            return op == OP_jsr ? call_subroutine(v) : leave_subroutine(v);
        if (!verifier_spend(v, 8) || !apply_instruction(v))
            return false;
        if (flow->subroutines.depth)
            use_accessed_locals(v);

        unsigned flags = opcode_info[op].flags;
        unsigned next = following(v, v->bci);
        bool meets = next == v->method.code_length || flow->joins[next];
        if ((meets && !(flags & OPF_ENDS) && !jump(v, next)) || !follow_branches(v, flags))
            return false;
        if (meets || (flags & OPF_ENDS))
            return true;
        v->bci = next;
    }
}

/* Visits the pending joins in order, and returns whether there were any. */
static bool sweep(Verifier *v, size_t words)
{
    Inference *flow = v->flow;
    bool visited = false;
    for (size_t word = 0; word < words; word++) {
        for (unsigned bit = 0; bit < 64 && flow->pending[word] >> bit; bit++) {
            bit += (unsigned)__builtin_ctzll(flow->pending[word] >> bit);
            flow->pending[word] &= ~(UINT64_C(1) << bit);
            if (!visit(v, flow->joins[word * 64 + bit]))
                return false;
            visited = true;
        }
    }
    return visited;
}

bool infer_types(Verifier *v)
{
    size_t length = v->method.code_length;
    size_t words = (length + 63) / 64;
    Inference *flow = verifier_alloc(v, &v->method_memory, 1, sizeof *flow);
    if (!flow)
        return false;
    flow->joins = verifier_alloc(v, &v->method_memory, length, sizeof *flow->joins);
    flow->pending = verifier_alloc(v, &v->method_memory, words, sizeof *flow->pending);
    v->flow = flow;
    v->enter_handler = enter_handler;
    v->local_initialized = use_local;
    if (!verifier_ok(v) || !find_joins(v) || !jump(v, 0))
        return false;

    while (sweep(v, words) && verifier_spend(v, words))
        continue;
    return verifier_ok(v);
}
