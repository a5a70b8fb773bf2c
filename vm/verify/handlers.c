/* A method's exception table, and the flow of frames to its handlers (JVMS 4.10.1.6). */
#include "verify/verifier.h"

static bool check_handler(Verifier *v, CatchSite *site)
{
    ExceptionHandler entry = site->entry;
    v->bci = entry.target;
    if (!is_instruction(v, entry.start))
        return verifier_fail(v, VERIFY_MALFORMED, "Illegal exception table start_pc %u",
                             entry.start);
    if (entry.end != v->method.code_length && !is_instruction(v, entry.end))
        return verifier_fail(v, VERIFY_MALFORMED, "Illegal exception table end_pc %u", entry.end);
    if (!is_instruction(v, entry.target) || (v->inferring && entry.target == 0))
        return verifier_fail(v, VERIFY_MALFORMED, "Illegal exception table handler_pc %u",
                             entry.target);
    v->marks[entry.start] |= MARK_TRY;

    site->catch_type = entry.catch_type ? type_of_class_entry(v, entry.catch_type) : TYPE_THROWABLE;
    return type_is_assignable(v, site->catch_type, TYPE_THROWABLE) ||
           verifier_reject(v, "Catch type is not a subclass of Throwable in exception handler %u",
                           entry.target);
}

bool check_exception_table(Verifier *v)
{
    const MethodInfo *method = &v->method;
    v->handlers = verifier_alloc(v, &v->method_memory, method->handler_count, sizeof *v->handlers);
    if (!v->handlers)
        return false;
    for (size_t i = 0; i < method->handler_count; i++) {
        v->handlers[i].entry = method_info_handler(method, i);
        if (!check_handler(v, &v->handlers[i]))
            return false;
    }
    v->bci = 0;
    return true;
}

/* Most instructions leave the locals alone, so a handler is told only of frames that are new to
 * it, and the table is searched only when the frame changes or a range begins. */
bool reach_handlers(Verifier *v, unsigned flags)
{
    size_t count = v->method.handler_count;
    if (flags & ~v->frame.flags)
        v->frame_version++;
    if (!count || (v->handlers_version == v->frame_version && !(v->marks[v->bci] & MARK_TRY)))
        return true;
    v->handlers_version = v->frame_version;

    for (size_t i = 0; i < count; i++) {
        CatchSite *site = &v->handlers[i];
        if (v->bci < site->entry.start || v->bci >= site->entry.end ||
            site->frame_version == v->frame_version)
            continue;
        if (v->method.max_stack == 0)
            return verifier_reject(v, "Operand stack overflow");
        site->frame_version = v->frame_version;
        TypeFrame caught = v->frame;
        caught.stack = &site->catch_type;
        caught.depth = 1;
        caught.flags |= flags;
        if (!v->enter_handler(v, &caught, site->entry.target))
            return false;
    }
    return verifier_spend(v, count);
}
