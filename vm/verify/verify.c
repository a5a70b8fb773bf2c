#include "verify/verify.h"

#include <stdio.h>
#include <string.h>

#include "classfile/manners.h"
#include "verify/verifier.h"

enum { FIRST_MAJOR_WITH_STACK_MAPS = 50 };

/* The steps that a class may take. Real classes need a few for each byte, but frames, locals and
 * handlers multiply, so a small file could otherwise hold a thread for hours. */
enum { BASE_FUEL = 1 << 28, FUEL_PER_BYTE = 256 };

static bool mark_instructions(Verifier *v)
{
    const MethodInfo *method = &v->method;
    v->marks = verifier_alloc(v, &v->method_memory, method->code_length, 1);
    if (!v->marks)
        return false;
    for (v->bci = 0; v->bci < method->code_length;) {
        unsigned length = opcode_length(method->code, method->code_length, v->bci);
        if (!length)
            return verifier_reject(v, "Bad instruction");
        v->marks[v->bci] = MARK_INSTRUCTION;
        v->bci += length;
    }
    v->bci = 0;
    return true;
}

/* JVMS 4.10.1.6. The parser has seen to it that the arguments fit. */
static bool set_first_frame(Verifier *v)
{
    const MethodType *type = type_of_method(v, v->method.descriptor);
    if (!type)
        return false;
    v->result = type->result;

    TypeFrame *frame = &v->frame;
    frame->local_count = frame->depth = frame->flags = 0;
    if (!(v->method.flags & ACC_STATIC)) {
        bool constructs = v->super_type != TYPE_TOP && strcmp(v->method.name, "<init>") == 0;
        frame->locals[frame->local_count++] = constructs ? TYPE_UNINITIALIZED_THIS : v->this_type;
        frame->flags = constructs ? FRAME_THIS_UNINITIALIZED : 0;
    }
    memcpy(frame->locals + frame->local_count, type->parameters, type->slots * sizeof(Type));
    frame->local_count += type->slots;
    v->frame_version++;
    return true;
}

static bool verify_methods(Verifier *v, bool inferring)
{
    v->inferring = inferring;
    for (size_t i = 0; i < v->file->method_count && verifier_ok(v); i++) {
        v->method = classfile_method(v->file, i);
        v->bci = 0;
        if (v->method.code && mark_instructions(v) && set_first_frame(v))
            (inferring ? infer_types : check_types)(v);
        chunks_free(&v->method_memory);
    }
    return verifier_ok(v);
}

/* One working frame serves every method. */
static bool make_frame(Verifier *v)
{
    size_t locals = 0;
    size_t stack = 0;
    for (size_t i = 0; i < v->file->method_count; i++) {
        MethodInfo method = classfile_method(v->file, i);
        locals = method.max_locals > locals ? method.max_locals : locals;
        stack = method.max_stack > stack ? method.max_stack : stack;
    }
    v->frame.locals = verifier_alloc(v, &v->class_memory, locals, sizeof(Type));
    v->frame.stack = verifier_alloc(v, &v->class_memory, stack, sizeof(Type));
    return verifier_ok(v);
}

/* A class of version 50 may lack stack maps, so it falls back to type inference (JVMS 4.10). If
 * inference refuses the class too, HotSpot reports inference's kind of error with the type
 * checker's message. */
static void fail_over(Verifier *v)
{
    if (v->is_final || (v->verdict != VERIFY_REJECTED && v->verdict != VERIFY_MALFORMED))
        return;
    VerifyMessage first = *v->message;
    v->verdict = VERIFY_OK;
    if (!verify_methods(v, true) && !v->is_final)
        *v->message = first;
}

/* The JVMS lets a method end in a jsr that never returns. HotSpot verifies such a method, but then
 * fails to link its class. */
static void refuse_last_jsr(Verifier *v)
{
    v->verdict = VERIFY_UNLINKABLE;
    snprintf(v->message->text, sizeof v->message->text,
             "Illegal class file encountered. Try running with -Xverify:all in method %s",
             v->ends_in_jsr);
}

Verdict verify_class(const ClassFile *file, Hierarchy *hierarchy, VerifyMessage *message)
{
    Verifier v = {
        .file = file,
        .hierarchy = hierarchy,
        .message = message,
        .fuel = BASE_FUEL + (int64_t)file->size * FUEL_PER_BYTE,
    };
    if (types_start(&v) && make_frame(&v) &&
        !verify_methods(&v, file->major < FIRST_MAJOR_WITH_STACK_MAPS) &&
        file->major == FIRST_MAJOR_WITH_STACK_MAPS)
        fail_over(&v);
    if (v.verdict == VERIFY_OK && v.ends_in_jsr && !java_manners[LINKS_LAST_JSR])
        refuse_last_jsr(&v);
    chunks_free(&v.class_memory);
    return v.verdict;
}
