#include "interp/flow.h"

#include <stdlib.h>
#include <string.h>

#include "classfile/descriptor.h"
#include "classfile/opcode.h"
#include "interp/code.h"
#include "interp/interpreter.h"
#include "runtime/resources/working_memory.h"

enum { MAX_CONTEXTS = UINT16_MAX - SLOT_RETURN, BUDGET_BYTES = 256 << 20 };

static void *take(Flow *flow, size_t count, size_t size)
{
    void *memory =
        count * size <= flow->budget ? working_memory_calloc(flow->thread, count, size) : NULL;
    if (memory)
        flow->budget -= count * size;
    else
        flow->has_failed = true;
    return memory;
}

static void push_kind(FlowState *state, char kind)
{
    if (kind_slots(kind) == 2) {
        state->types[state->top++] = SLOT_LOWER;
        state->types[state->top++] = SLOT_UPPER;
    } else if (kind_slots(kind)) {
        state->types[state->top++] = kind == 'L' ? SLOT_REFERENCE : SLOT_OTHER;
    }
}

void flow_entry_state(const MethodInfo *method, FlowState *state)
{
    state->top = 0;
    if (!(method->flags & ACC_STATIC))
        push_kind(state, 'L');
    for (const char *p = method->descriptor + 1; *p != ')'; p = descriptor_next(p))
        push_kind(state, descriptor_kind(p));
    while (state->top < code_stack_base(method))
        push_kind(state, 'I');
}

/* Copies the top count slots to below the skip slots under them. */
static void duplicate(FlowState *state, unsigned count, unsigned skip)
{
    SlotType *base = state->types + state->top - count - skip;
    memmove(base + count, base, (count + skip) * sizeof *base);
    memcpy(base, base + count + skip, count * sizeof *base);
    state->top += count;
}

static void step_local(LocalAccess access, FlowState *state)
{
    const OpcodeInfo *info = &opcode_info[access.opcode];
    for (int i = 0; i < info->pushes; i++)
        state->types[state->top++] = state->types[access.slot + i];
    for (int i = (uint8_t)info->pops; i > 0; i--)
        state->types[access.slot + i - 1] = state->types[--state->top];
}

static char constant_kind(const ClassFile *file, unsigned index)
{
    switch (file->tags[index]) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
        return 'I';
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        return 'J';
    case CONSTANT_DYNAMIC:
        return descriptor_kind(constant_member(file, index).descriptor);
    default:
        return 'L';
    }
}

static void step_member(const ClassFile *file, const uint8_t *at, FlowState *state)
{
    const char *descriptor = constant_member(file, read_u16(at + 1)).descriptor;
    if (*at >= OP_invokevirtual) {
        state->top -= descriptor_arg_slots(descriptor);
        state->top -= *at != OP_invokestatic && *at != OP_invokedynamic;
        push_kind(state, descriptor_kind(descriptor_return(descriptor)));
        return;
    }
    state->top -= *at == OP_getfield || *at == OP_putfield;
    if (*at == OP_getfield || *at == OP_getstatic)
        push_kind(state, descriptor_kind(descriptor));
    else
        state->top -= kind_slots(*descriptor);
}

void flow_step(const Flow *flow, unsigned bci, FlowState *state)
{
    const uint8_t *at = flow->method->code + bci;
    LocalAccess access = opcode_local_access(flow->method->code, bci);
    SlotType *top = state->types + state->top;
    if (access.opcode != OP_nop) {
        step_local(access, state);
    } else if (*at >= OP_dup && *at <= OP_dup2_x2) {
        duplicate(state, 1 + (*at - OP_dup) / 3U, (*at - OP_dup) % 3U);
    } else if (*at == OP_swap) {
        SlotType upper = top[-1];
        top[-1] = top[-2];
        top[-2] = upper;
    } else if (*at >= OP_ldc && *at <= OP_ldc2_w) {
        push_kind(state, constant_kind(flow->file, *at == OP_ldc ? at[1] : read_u16(at + 1)));
    } else if (*at >= OP_getstatic && *at <= OP_invokedynamic) {
        step_member(flow->file, at, state);
    } else {
        bool gives_reference = *at == OP_aconst_null || *at == OP_aaload || *at == OP_checkcast ||
                               (*at >= OP_new && *at <= OP_anewarray) || *at == OP_multianewarray;
        state->top -= *at == OP_multianewarray ? at[3] : (unsigned)opcode_info[*at].pops;
        if (opcode_info[*at].pushes > 0)
            push_kind(state, gives_reference ? 'L' : opcode_info[*at].pushes == 2 ? 'J' : 'I');
    }
}

static bool is_subroutine_jump(const uint8_t *code, unsigned bci)
{
    return code[bci] == OP_jsr || code[bci] == OP_jsr_w || code[bci] == OP_ret ||
           (code[bci] == OP_wide && code[bci + 1] == OP_ret);
}

/* The ends of protected ranges start blocks too, so a handler covers all of a block or none of
 * it. */
static void find_leaders(Flow *flow)
{
    const MethodInfo *method = flow->method;
    uint16_t *leads = flow->block_index;
    leads[0] = 1;
    for (unsigned bci = 0, next = 0; bci < method->code_length; bci = next) {
        next = bci + opcode_length(method->code, method->code_length, bci);
        unsigned opcode = method->code[bci];
        unsigned flags = opcode_info[opcode].flags;
        flow->uses_monitors |= opcode == OP_monitorenter || opcode == OP_monitorexit;
        if (flags & OPF_BRANCH)
            leads[opcode_branch_target(method->code, bci)] = 1;
        if (flags & OPF_SWITCH) {
            Switch cases = opcode_switch(method->code, bci);
            for (unsigned i = 0; i <= cases.count; i++)
                leads[switch_target(&cases, i)] = 1;
        }
        if ((flags & (OPF_BRANCH | OPF_SWITCH | OPF_ENDS)) || is_subroutine_jump(method->code, bci))
            leads[next] = 1;
    }
    for (unsigned i = 0; i < method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(method, i);
        leads[handler.start] = leads[handler.end] = leads[handler.target] = 1;
    }
    for (unsigned bci = 0; bci < method->code_length; bci++)
        if (leads[bci])
            leads[bci] = (uint16_t)++flow->block_count;
}

static bool add_context(Flow *flow, Context context)
{
    if (flow->context_count == MAX_CONTEXTS ||
        !WORKING_RESERVE(flow->thread, flow->contexts, flow->context_capacity,
                         flow->context_count + 1) ||
        !(context.blocks = take(flow, flow->block_count, sizeof(FlowBlock)))) {
        flow->has_failed = true;
        return false;
    }
    FlowBlock *block = context.blocks + flow->block_count;
    for (uint32_t end = flow->method->code_length, bci = end; bci-- > 0;) {
        if (flow->block_index[bci]) {
            *--block = (FlowBlock){.start = bci, .end = end, .context = flow->context_count};
            end = bci;
        }
    }
    flow->contexts[flow->context_count++] = context;
    return true;
}

FlowBlock *flow_transfer(Flow *flow, const FlowBlock *block, unsigned bci, FlowState *state)
{
    const uint8_t *code = flow->method->code;
    LocalAccess access = opcode_local_access(code, bci);
    if (access.opcode == OP_ret) {
        SlotType address = state->types[access.slot];
        const Context *left =
            address >= SLOT_RETURN ? &flow->contexts[address - SLOT_RETURN] : NULL;
        flow->has_failed |= !left || left->return_bci >= flow->method->code_length;
        return flow->has_failed ? NULL : flow_block(flow, left->parent, left->return_bci);
    }

    /* Subroutines do not recurse. So if the target is already in the chain, its earlier call was
     * left without a ret, and this call takes that call's place. */
    Context wanted = {NULL, block->context, (uint32_t)opcode_branch_target(code, bci), block->end};
    for (uint32_t each = block->context; each; each = flow->contexts[each].parent)
        if (flow->contexts[each].subroutine == wanted.subroutine)
            wanted.parent = flow->contexts[each].parent;
    uint32_t index = 1;
    while (index < flow->context_count && (flow->contexts[index].parent != wanted.parent ||
                                           flow->contexts[index].return_bci != wanted.return_bci))
        index++;
    if (index == flow->context_count && !add_context(flow, wanted))
        return NULL;
    state->types[state->top++] = (SlotType)(SLOT_RETURN + index);
    return flow_block(flow, index, wanted.subroutine);
}

static void merge(Flow *flow, FlowBlock *block, const FlowState *state)
{
    if (!block)
        return;
    bool changed = !block->entry.types;
    if (changed) {
        if (!(block->entry.types = take(flow, state->top, sizeof(SlotType))))
            return;
        memcpy(block->entry.types, state->types, state->top * sizeof(SlotType));
        block->entry.top = state->top;
    }
    for (unsigned i = 0; i < state->top; i++) {
        if (block->entry.types[i] != state->types[i] && block->entry.types[i] != SLOT_OTHER) {
            block->entry.types[i] = SLOT_OTHER;
            changed = true;
        }
    }
    if (changed && !block->is_queued) {
        block->is_queued = true;
        block->next_queued = flow->queue;
        flow->queue = block;
    }
}

static void merge_handlers(Flow *flow, const FlowBlock *block, const FlowState *state)
{
    unsigned base = code_stack_base(flow->method);
    SlotType bottom = state->types[base];
    state->types[base] = SLOT_REFERENCE;
    for (unsigned i = 0; i < flow->method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(flow->method, i);
        if (block->start >= handler.start && block->start < handler.end)
            merge(flow, flow_block(flow, block->context, handler.target),
                  &(FlowState){state->types, base + 1});
    }
    state->types[base] = bottom;
}

static void run_block(Flow *flow, const FlowBlock *block, FlowState *state)
{
    const MethodInfo *method = flow->method;
    const uint8_t *code = method->code;
    state->top = block->entry.top;
    memcpy(state->types, block->entry.types, state->top * sizeof(SlotType));

    unsigned last = block->start;
    for (unsigned bci = last; bci < block->end;
         bci += opcode_length(code, method->code_length, bci)) {
        if (method->handler_count &&
            (bci == last || opcode_info[opcode_local_access(code, last).opcode].pops))
            merge_handlers(flow, block, state);
        if (is_subroutine_jump(code, bci)) {
            merge(flow, flow_transfer(flow, block, bci, state), state);
            return;
        }
        flow_step(flow, last = bci, state);
    }

    unsigned flags = opcode_info[code[last]].flags;
    if (flags & OPF_BRANCH)
        merge(flow, flow_block(flow, block->context, opcode_branch_target(code, last)), state);
    if (flags & OPF_SWITCH) {
        Switch cases = opcode_switch(code, last);
        for (unsigned i = 0; i <= cases.count; i++)
            merge(flow, flow_block(flow, block->context, switch_target(&cases, i)), state);
    }
    if (!(flags & OPF_ENDS))
        merge(flow, flow_block(flow, block->context, block->end), state);
}

bool flow_analyze(Thread *t, Flow *flow, const ClassFile *file, const MethodInfo *method)
{
    *flow = (Flow){.thread = t,
                   .file = file,
                   .method = method,
                   .slot_count = interpreter_frame_slots(method),
                   .budget = BUDGET_BYTES};
    flow->block_index = take(flow, method->code_length + 1U, sizeof *flow->block_index);
    FlowState state = {take(flow, flow->slot_count, sizeof(SlotType)), 0};
    if (!flow->has_failed)
        find_leaders(flow);
    if (!flow->has_failed && add_context(flow, (Context){.subroutine = UINT32_MAX})) {
        flow_entry_state(method, &state);
        merge(flow, flow->contexts[0].blocks, &state);
    }
    while (flow->queue && !flow->has_failed) {
        FlowBlock *block = flow->queue;
        flow->queue = block->next_queued;
        block->is_queued = false;
        run_block(flow, block, &state);
    }
    free(state.types);
    return !flow->has_failed;
}

void flow_destroy(Flow *flow)
{
    for (uint32_t c = 0; c < flow->context_count; c++) {
        for (uint32_t i = 0; i < flow->block_count; i++)
            free(flow->contexts[c].blocks[i].entry.types);
        free(flow->contexts[c].blocks);
    }
    free(flow->contexts);
    free(flow->block_index);
}

static void flag_wide(const FlowState *state, bool *is_wide)
{
    for (unsigned i = 0; i + 1 < state->top; i++)
        is_wide[i] |= state->types[i] == SLOT_LOWER && state->types[i + 1] == SLOT_UPPER;
}

static void flag_wide_at(const Flow *flow, unsigned bci, FlowState *state, bool *is_wide)
{
    const MethodInfo *method = flow->method;
    unsigned start = bci;
    while (!flow->block_index[start])
        start--;
    for (uint32_t context = 0; context < flow->context_count; context++) {
        const FlowState *entry = &flow_block(flow, context, start)->entry;
        if (!entry->types)
            continue;
        memcpy(state->types, entry->types, (state->top = entry->top) * sizeof(SlotType));
        for (unsigned at = start; at < bci;
             at += opcode_length(method->code, method->code_length, at))
            flow_step(flow, at, state);
        flag_wide(state, is_wide);
    }
}

bool flow_find_wide(Thread *t, const Method *method, unsigned bci, bool *is_wide)
{
    size_t working_bytes = t->stack.working_bytes;
    MethodInfo info = method_info(method);
    Flow flow = {0};
    FlowState state = {working_memory_calloc(t, method->frame_slots, sizeof(SlotType)), 0};
    bool ok = state.types != NULL;
    if (ok && (info.flags & ACC_NATIVE)) {
        flow_entry_state(&info, &state);
        flag_wide(&state, is_wide);
    } else if ((ok = ok && flow_analyze(t, &flow, method->holder->file, &info))) {
        flag_wide_at(&flow, bci, &state, is_wide);
    }
    flow_destroy(&flow);
    free(state.types);
    working_memory_give_back(t, t->stack.working_bytes - working_bytes);
    return ok;
}
