/* A message has two halves: what the instruction could not do, and the expression that was null.
 * The expression is rebuilt from the bytecode, by tracing each stack slot to the instruction that
 * pushed it. Programs and people match on these messages, so they follow HotSpot's to the letter.
 *
 * The trace starts from every exception handler, but verification by type inference never checks a
 * handler that cannot be reached. So nothing here relies on the stack being consistent, or on the
 * code not running off its end. */
#include "interp/null_message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classfile/attribute.h"
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "classfile/opcode.h"
#include "runtime/class.h"

enum {
    NO_SOURCE = UINT16_MAX, /* Different paths push the slot at different instructions. */
    MAX_DETAIL = 5,         /* Fields and elements followed outwards from the null. */
    MAX_TERMS = 256,
    MAX_STEPS = 1 << 22,
    TRACKED_LOCALS = 64,
};

/* The state before an instruction. */
typedef struct {
    uint16_t *sources; /* For each stack slot, the instruction that pushed it. NULL if unreached. */
    unsigned depth;
    uint64_t written; /* The locals that may no longer hold their arguments. */
} State;

typedef struct {
    const ClassFile *file;
    const MethodInfo *method;
    State *states; /* By offset. */
    State current;
    size_t steps;
    bool reached_more;
    unsigned terms;
    FILE *out;
} Trace;

static MemberRef member_at(const Trace *trace, unsigned bci)
{
    return constant_member(trace->file, read_u16(trace->method->code + bci + 1));
}

static bool is_invocation(Opcode op)
{
    return op >= OP_invokevirtual && op <= OP_invokedynamic;
}

static unsigned slots_popped(const Trace *trace, unsigned bci)
{
    const uint8_t *code = trace->method->code + bci;
    if (is_invocation(*code))
        return descriptor_arg_slots(member_at(trace, bci).descriptor) +
               (*code != OP_invokestatic && *code != OP_invokedynamic);
    if (*code == OP_putfield || *code == OP_putstatic)
        return kind_slots(*member_at(trace, bci).descriptor) + (*code == OP_putfield);
    if (*code == OP_multianewarray)
        return code[3];
    return (uint8_t)opcode_info[code[*code == OP_wide]].pops;
}

static unsigned slots_pushed(const Trace *trace, unsigned bci)
{
    const uint8_t *code = trace->method->code + bci;
    if (is_invocation(*code))
        return kind_slots(*descriptor_return(member_at(trace, bci).descriptor));
    if (*code == OP_getfield || *code == OP_getstatic)
        return kind_slots(*member_at(trace, bci).descriptor);
    return (uint8_t)opcode_info[code[*code == OP_wide]].pushes;
}

static void flow_to(Trace *trace, int64_t bci)
{
    State *current = &trace->current;
    State *state = &trace->states[bci];
    trace->steps += 1 + current->depth;
    if (trace->steps > MAX_STEPS || bci >= trace->method->code_length)
        return;
    if (state->sources) {
        if (state->depth != current->depth)
            return;
        for (size_t i = 0; i < current->depth; i++)
            if (current->sources[i] != state->sources[i])
                current->sources[i] = NO_SOURCE;
        current->written |= state->written;
    } else {
        state->sources = calloc(current->depth + 1, sizeof *state->sources);
        if (!state->sources)
            return;
        trace->reached_more = true;
    }
    memcpy(state->sources, current->sources, current->depth * sizeof *state->sources);
    state->depth = current->depth;
    state->written = current->written;
}

/* False if the stack does not fit the instruction. */
static bool simulate(Trace *trace, unsigned bci)
{
    const uint8_t *code = trace->method->code;
    const State *before = &trace->states[bci];
    State *after = &trace->current;
    unsigned popped = slots_popped(trace, bci);
    unsigned pushed = slots_pushed(trace, bci);
    unsigned base = before->depth - popped;
    if (popped > before->depth || base + pushed > trace->method->max_stack)
        return false;
    memcpy(after->sources, before->sources, before->depth * sizeof *after->sources);
    after->depth = base + pushed;
    after->written = before->written;

    for (unsigned i = 0; i < pushed && code[bci] != OP_checkcast; i++)
        after->sources[base + i] = code[bci] >= OP_pop && code[bci] <= OP_swap
                                       ? before->sources[base + opcode_shuffle_source(code[bci], i)]
                                       : (uint16_t)bci;
    LocalAccess access = opcode_local_access(code, bci);
    if (access.opcode >= OP_istore && access.opcode <= OP_astore && access.slot < TRACKED_LOCALS)
        after->written |= (popped == 2 ? UINT64_C(3) : UINT64_C(1)) << access.slot;
    return true;
}

static void flow_onwards(Trace *trace, unsigned bci, unsigned next)
{
    const uint8_t *code = trace->method->code;
    unsigned flags = opcode_info[code[bci + (code[bci] == OP_wide)]].flags;
    if (!(flags & OPF_ENDS))
        flow_to(trace, next);
    if (flags & OPF_BRANCH)
        flow_to(trace, opcode_branch_target(code, bci));
    if (flags & OPF_SWITCH) {
        Switch cases = opcode_switch(code, bci);
        flow_to(trace, switch_target(&cases, cases.count));
        for (unsigned i = 0; i < cases.count; i++)
            flow_to(trace, switch_target(&cases, i));
    }
}

/* Goes through the code until it first comes to the goal. There is no need for a fixed point. */
static void trace_sources(Trace *trace, unsigned goal)
{
    const MethodInfo *method = trace->method;
    flow_to(trace, 0);
    for (size_t i = 0; i < method->handler_count; i++) {
        trace->current.depth = 1;
        trace->current.sources[0] = NO_SOURCE;
        flow_to(trace, method_info_handler(method, i).target);
    }
    while (trace->reached_more && trace->steps < MAX_STEPS) {
        trace->reached_more = false;
        trace->steps += method->code_length;
        for (unsigned bci = 0, next; bci < method->code_length; bci = next) {
            next = bci + opcode_length(method->code, method->code_length, bci);
            if (!trace->states[bci].sources)
                continue;
            if (bci == goal)
                return;
            if (simulate(trace, bci))
                flow_onwards(trace, bci, next);
        }
    }
}

/* As on HotSpot, Object and String are printed without their package. Among parameters, so is any
 * class whose name starts with either of theirs, such as StringBuilder. */
static void print_class(FILE *out, const char *name, size_t length, bool is_parameter)
{
    static const char *const common[] = {JDK_OBJECT, JDK_STRING};
    size_t start = 0;
    for (size_t i = 0; i < sizeof common / sizeof *common; i++)
        if (strncmp(name, common[i], strlen(common[i])) == 0 &&
            (is_parameter || length == strlen(common[i])))
            start = (size_t)(strrchr(common[i], '/') + 1 - common[i]);
    for (size_t i = start; i < length; i++)
        fputc(name[i] == '/' ? '.' : name[i], out);
}

static void print_parameter(FILE *out, const char *type)
{
    size_t dimensions = strspn(type, "[");
    type += dimensions;
    if (*type == 'L')
        print_class(out, type + 1, strcspn(type + 1, ";"), true);
    else
        fputs(kind_name(*type), out);
    while (dimensions--)
        fputs("[]", out);
}

static void print_member(const Trace *trace, unsigned bci)
{
    MemberRef member = member_at(trace, bci);
    const char *owner = constant_text(trace->file, member.owner);
    print_class(trace->out, owner, strlen(owner), false);
    fprintf(trace->out, ".%s", member.name);
    if (*member.descriptor != '(')
        return;
    fputc('(', trace->out);
    for (const char *p = member.descriptor + 1; *p != ')'; p = descriptor_next(p)) {
        fputs(p == member.descriptor + 1 ? "" : ", ", trace->out);
        print_parameter(trace->out, p);
    }
    fputc(')', trace->out);
}

static void print_local(const Trace *trace, unsigned bci, unsigned slot, uint64_t written)
{
    const MethodInfo *method = trace->method;
    const char *name = attribute_local_name(trace->file, method, slot, bci);
    bool is_argument = slot < method->arg_slots && slot < TRACKED_LOCALS && !(written >> slot & 1);
    unsigned end = !(method->flags & ACC_STATIC);
    if (name || (is_argument && slot < end)) {
        fputs(name ? name : "this", trace->out);
    } else if (is_argument) {
        unsigned number = 0;
        for (const char *p = method->descriptor + 1; end <= slot; p = descriptor_next(p), number++)
            end += kind_slots(*p);
        fprintf(trace->out, "<parameter%u>", number);
    } else {
        fprintf(trace->out, "<local%u>", slot);
    }
}

static unsigned source_of(const Trace *trace, unsigned bci, unsigned depth)
{
    const State *state = &trace->states[bci];
    return depth < state->depth ? state->sources[state->depth - 1 - depth] : NO_SOURCE;
}

/* Prints the value at a depth of the stack before bci. False if it has no simple expression. */
static bool print_operand(Trace *trace, unsigned bci, unsigned depth, unsigned detail)
{
    unsigned source = source_of(trace, bci, depth);
    if (source == NO_SOURCE || detail == 0 || ++trace->terms > MAX_TERMS)
        return false;
    const uint8_t *code = trace->method->code + source;
    LocalAccess access = opcode_local_access(trace->method->code, source);
    FILE *out = trace->out;

    switch (access.opcode == OP_nop ? *code : access.opcode) {
    case OP_iload:
    case OP_aload:
        print_local(trace, source, access.slot, trace->states[bci].written);
        return true;
    case OP_aconst_null:
        fputs("null", out);
        return true;
    case OP_iconst_m1 ... OP_iconst_5:
        fprintf(out, "%d", *code - OP_iconst_0);
        return true;
    case OP_bipush:
    case OP_sipush:
        fprintf(out, "%d", *code == OP_bipush ? (int8_t)code[1] : read_u16(code + 1));
        return true;
    case OP_iaload:
    case OP_aaload:
        fputs(print_operand(trace, source, 1, detail - 1) ? "[" : "<array>[", out);
        fputs(print_operand(trace, source, 0, detail) ? "]" : "...]", out);
        return true;
    case OP_getfield:
        fputs(print_operand(trace, source, 0, detail - 1) ? "." : "", out);
        fputs(member_at(trace, source).name, out);
        return true;
    case OP_getstatic:
    case OP_invokevirtual ... OP_invokeinterface:
        print_member(trace, source);
        return true;
    default:
        return false;
    }
}

static void print_cause(Trace *trace, unsigned bci)
{
    /* Every instruction that can fail has its reference under its other operands. */
    unsigned depth = slots_popped(trace, bci) - 1;
    unsigned source = source_of(trace, bci, depth);
    if (source == NO_SOURCE)
        return;
    Opcode op = trace->method->code[source];
    bool is_result = is_invocation(op) && op != OP_invokedynamic;
    fputs(is_result ? " because the return value of \"" : " because \"", trace->out);
    if (print_operand(trace, bci, depth, MAX_DETAIL))
        fputs("\" is null", trace->out);
}

/* False if the instruction does not use a reference. */
static bool print_action(const Trace *trace, unsigned bci)
{
    static const char *const elements[] = {"int",    "long",         "float", "double",
                                           "object", "byte/boolean", "char",  "short"};
    FILE *out = trace->out;
    Opcode op = trace->method->code[bci];
    switch (op) {
    case OP_iaload ... OP_saload:
        fprintf(out, "Cannot load from %s array", elements[op - OP_iaload]);
        return true;
    case OP_iastore ... OP_sastore:
        fprintf(out, "Cannot store to %s array", elements[op - OP_iastore]);
        return true;
    case OP_arraylength:
    case OP_athrow:
        fputs(op == OP_athrow ? "Cannot throw exception" : "Cannot read the array length", out);
        return true;
    case OP_monitorenter:
    case OP_monitorexit:
        fprintf(out, "Cannot %s synchronized block", op == OP_monitorenter ? "enter" : "exit");
        return true;
    case OP_getfield:
    case OP_putfield:
        fprintf(out, "Cannot %s field \"%s\"", op == OP_getfield ? "read" : "assign",
                member_at(trace, bci).name);
        return true;
    case OP_invokevirtual:
    case OP_invokespecial:
    case OP_invokeinterface:
        /* At <init>, the program made the exception itself. */
        if (*member_at(trace, bci).name == '<')
            return false;
        fputs("Cannot invoke \"", out);
        print_member(trace, bci);
        fputc('"', out);
        return true;
    default:
        return false;
    }
}

static bool print_message(Trace *trace, unsigned bci)
{
    if (!print_action(trace, bci))
        return false;
    size_t length = trace->method->code_length;
    trace->states = calloc(length, sizeof *trace->states);
    trace->current.sources = calloc(trace->method->max_stack + 1U, sizeof(uint16_t));
    if (trace->states && trace->current.sources) {
        trace_sources(trace, bci);
        print_cause(trace, bci);
    }
    for (size_t i = 0; trace->states && i < length; i++)
        free(trace->states[i].sources);
    free(trace->states);
    free(trace->current.sources);
    return true;
}

char *null_message(const Method *method, unsigned bci)
{
    MethodInfo info = method_info(method);
    if (bci >= info.code_length)
        return NULL;
    char *text = NULL;
    size_t length = 0;
    Trace trace = {.file = method->holder->file, .method = &info};
    trace.out = open_memstream(&text, &length);
    if (!trace.out)
        return NULL;
    bool printed = print_message(&trace, bci) && !ferror(trace.out);
    if (fclose(trace.out) == 0 && printed)
        return text;
    free(text);
    return NULL;
}
