/* The stack traces of throwables.
 *
 * Throwable.backtrace is a long[] of TraceSites. If any of their classes could be unloaded, it is
 * an Object[] instead, holding that long[] and then the mirrors of those classes, to keep them
 * loaded. */
#include "jdk/lang/backtrace.h"

#include "classes/link.h"
#include "classes/loader.h"
#include "interp/null_message.h"
#include "jdk/lang/build.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/notices.h"

#include <stdlib.h>
#include <string.h>

enum { NATIVE_METHOD_LINE = -2 };

static_assert(sizeof(TraceSite) == sizeof(int64_t), "Sites are kept in a long[]");

TraceSite site_of(const FrameIterator *it)
{
    return (TraceSite){.class_id = it->method->holder_id,
                       .method_index = (uint16_t)method_index(it->method),
                       .bci = (uint16_t)frames_bci(it)};
}

const Method *site_method(TraceSite site)
{
    return &class_table[site.class_id]->methods[site.method_index];
}

Object *site_keeper(const Thread *t, const Method *method)
{
    const Class *holder = method->holder;
    ClassState *state = holder->owner_id ? class_state_peek(t, holder) : NULL;
    /* A version's mirror is its original's. */
    return !state ? NULL : holder->original ? &state->header : ref_load(t, &state->mirror);
}

/* Moves past the throwable's own methods of this name. */
static void skip_own_frames(FrameIterator *it, const Class *thrown, const char *name)
{
    for (FrameIterator next = *it; frames_next(&next); *it = next)
        if (!class_is_subtype(thrown, class_identity(next.method->holder)) ||
            strcmp(method_name(next.method), name) != 0)
            break;
}

static bool next_shown(FrameIterator *it, uint16_t hiding, bool *skipped)
{
    *skipped = false;
    for (; frames_next(it); *skipped = true)
        if (!(it->method->traits & hiding))
            return true;
    return false;
}

static Object *with_keepers(Thread *t, Object *sites, int32_t keeper_count)
{
    HANDLE_SCOPE(t);
    Handle kept = handle_new(t, sites);
    Object *backtrace = heap_alloc_array(t, known.object_array, keeper_count + 1);
    if (!backtrace)
        return NULL;
    sites = handle_get(kept);
    array_set(t, backtrace, 0, sites);
    const Class *previous = NULL;
    for (int32_t i = 0, count = 0; i < array_length(sites); i++) {
        const Method *method = site_method(ARRAY_DATA(sites, TraceSite)[i]);
        if (method->holder->owner_id && method->holder != previous)
            array_set(t, backtrace, ++count, site_keeper(t, method));
        previous = method->holder;
    }
    return backtrace;
}

int32_t backtrace_max_depth(const Thread *t)
{
    int32_t depth = t->isolate->options->max_trace_depth;
    return depth ? depth : INT32_MAX;
}

void library_fill_in_stack_trace(Thread *t, Handle throwable)
{
    if (t->isolate->options->no_stack_traces)
        return;
    uint16_t hiding = t->isolate->options->show_hidden_frames ? 0 : METHOD_HIDDEN;
    FrameIterator start = frames_of(t);
    skip_own_frames(&start, object_class(handle_get(throwable)), "fillInStackTrace");
    skip_own_frames(&start, object_class(handle_get(throwable)), "<init>");

    int32_t max_depth = backtrace_max_depth(t);
    int32_t depth = 0;
    int32_t keeper_count = 0;
    bool skipped = false;
    const Class *previous = NULL;
    for (FrameIterator it = start; depth < max_depth && next_shown(&it, hiding, &skipped);
         depth++) {
        keeper_count += it.method->holder->owner_id && it.method->holder != previous;
        previous = it.method->holder;
    }

    Object *backtrace = heap_alloc_primitives(t, 'J', depth);
    for (int32_t i = 0; backtrace && i < depth && next_shown(&start, hiding, &skipped); i++) {
        TraceSite site = site_of(&start);
        site.follows_hidden = skipped;
        ARRAY_DATA(backtrace, TraceSite)[i] = site;
    }
    if (backtrace && keeper_count)
        backtrace = with_keepers(t, backtrace, keeper_count);
    if (!backtrace) /* The throwable matters more than its trace. */
        exception_catch(t);
    JDK_SET_REF(t, handle_get(throwable), "backtrace", backtrace);
    JDK_FIELD(handle_get(throwable), int32_t, "depth") = backtrace ? depth : 0;
}

/* The class library, not the VM, enforces the limit on direct buffers. So an OutOfMemoryError made
 * in java.nio.Bits is the only sign that the limit was hit. */
static void notice_direct_limit(Thread *t, const Class *thrown)
{
    if (LIKELY(strcmp(thrown->name, JDK_OUT_OF_MEMORY_ERROR) != 0))
        return;
    FrameIterator it = frames_of(t);
    skip_own_frames(&it, thrown, "fillInStackTrace");
    skip_own_frames(&it, thrown, "<init>");
    if (frames_next(&it) && strcmp(it.method->holder->name, "java/nio/Bits") == 0)
        notice_met(t->isolate, t->isolate->options->is_direct_by_option ? MET_DIRECT : MET_NATIVE,
                   NULL);
}

static Object *fill_in_stack_trace(Thread *t, Handle self, UNUSED int32_t dummy)
{
    notice_direct_limit(t, object_class(handle_get(self)));
    library_fill_in_stack_trace(t, self);
    return handle_get(self);
}

/* The long[] of a throwable's TraceSites, or NULL. */
static Object *sites_of(const Thread *t, const Object *backtrace)
{
    if (backtrace && object_class(backtrace) == known.object_array)
        return array_get(t, backtrace, 0);
    return (Object *)backtrace;
}

Object *backtrace_sites(const Thread *t, const Object *throwable)
{
    return sites_of(t, JDK_GET_REF(t, throwable, "backtrace"));
}

static Object *field_or_null(const Thread *t, const Object *object, uint32_t offset)
{
    return object ? object_get_ref(t, object, offset) : NULL;
}

bool backtrace_describe(Thread *t, Handle element, const Method *method, unsigned bci)
{
    const Class *holder = method->holder;
    const char *source = holder->file->source_file;
    BUILD_SET(t, element, "declaringClassObject", class_mirror(t, holder));
    BUILD_SET(t, element, "declaringClass", build_class_name(t, holder));
    BUILD_SET(t, element, "methodName", intern_utf8(t, method_name(method)));
    BUILD_SET(t, element, "fileName", source ? intern_utf8(t, source) : NULL);
    BUILD_SET(t, element, "classLoaderName",
              field_or_null(t, class_loader(t, holder), jdk.loader_name));
    BUILD_SET(t, element, "moduleName", field_or_null(t, class_module(t, holder), jdk.module_name));
    BUILD_SET(t, element, "moduleVersion",
              field_or_null(t, class_module(t, holder), jdk.module_version));
    if (exception_pending(t))
        return false;
    JDK_FIELD(handle_get(element), int32_t, "lineNumber") =
        method->flags & ACC_NATIVE ? NATIVE_METHOD_LINE : method_line_number(method, (int)bci);
    return true;
}

static void describe_all(Thread *t, Handle elements, Handle backtrace)
{
    if (!exception_require(t, elements))
        return;
    Handle sites = handle_new(t, sites_of(t, handle_get(backtrace)));
    Handle element = handle_new(t, NULL);
    int32_t depth = handle_get(sites) ? array_length(handle_get(sites)) : 0;
    if (depth != array_length(handle_get(elements)))
        exception_throw_plain(t, "java/lang/IndexOutOfBoundsException");
    for (int32_t i = 0; i < depth && !exception_pending(t); i++) {
        TraceSite site = ARRAY_DATA(handle_get(sites), TraceSite)[i];
        handle_set(element, array_get(t, handle_get(elements), i));
        if (exception_require(t, element))
            backtrace_describe(t, element, site_method(site), site.bci);
    }
}

static void describe_throwable(Thread *t, Handle elements, Handle throwable)
{
    if (exception_require(t, throwable))
        describe_all(t, elements,
                     handle_new(t, JDK_GET_REF(t, handle_get(throwable), "backtrace")));
}

static Object *get_null_message(Thread *t, Handle self)
{
    const Object *sites = backtrace_sites(t, handle_get(self));
    if (t->isolate->options->plain_null_messages || !sites || array_length(sites) == 0)
        return NULL;
    TraceSite top = ARRAY_DATA(sites, const TraceSite)[0];
    const Method *method = site_method(top);
    if (top.follows_hidden || (method->flags & ACC_NATIVE))
        return NULL;
    char *text = null_message(method, top.bci);
    Object *message = text ? string_new(t, text) : NULL;
    free(text);
    return message;
}

Object *library_new_bare_error(Thread *t, const char *class_name, const char *message)
{
    HANDLE_SCOPE(t);
    const Class *cls = loader_load_boot(t, class_name);
    Handle error = build_object(t, cls && class_link(t, cls) ? cls : NULL);
    BUILD_SET(t, error, "detailMessage", message ? string_new(t, message) : NULL);
    return exception_pending(t) ? NULL : handle_get(error);
}

static const char *text_or(Thread *t, const Object *string, const char *otherwise)
{
    const char *text = string ? string_to_modified_utf8(t, string) : NULL;
    return text ? text : otherwise;
}

/* The record of a failed class initialisation. It copies only the text and the stack trace, so that
 * it keeps neither the throwable nor what the throwable refers to alive. */
Object *library_initialization_failure(Thread *t, Handle thrown)
{
    HANDLE_SCOPE(t);
    const char *detail = text_or(t, library_throwable_message(t, handle_get(thrown)), NULL);
    const char *thread = text_or(t, t->object ? library_thread_name(t) : NULL, "");
    const char *name = describe_class(t, object_class(handle_get(thrown)));
    const char *text = scratch_printf(t, "Exception %s%s%s [in thread \"%s\"]", name,
                                      detail ? ": " : "", detail ? detail : "", thread);
    Object *message = exception_pending(t) ? NULL : string_new(t, text);
    Handle error =
        handle_new(t, call_new(t, JDK_INITIALIZER_ERROR, "(Ljava/lang/String;)V", message));
    BUILD_SET(
        t, error, "stackTrace",
        call_virtual(t, handle_get(thrown), "getStackTrace", "()[Ljava/lang/StackTraceElement;").l);
    if (exception_pending(t))
        return NULL;
    JDK_SET_REF(t, handle_get(error), "backtrace", NULL);
    return handle_get(error);
}

static const Native throwable_natives[] = {
    NATIVE("fillInStackTrace(I)L", fill_in_stack_trace),
};

static const Native element_natives[] = {
    NATIVE("initStackTraceElements(LL)V", describe_throwable),
    NATIVE("initStackTraceElements(LLI)V", describe_all),
};

static const Native null_natives[] = {
    NATIVE("getExtendedNPEMessage()L", get_null_message),
};

const NativeClass backtrace_natives[] = {
    NATIVE_CLASS(JDK_THROWABLE, throwable_natives),
    NATIVE_CLASS(STACK_TRACE_ELEMENT_CLASS, element_natives),
    NATIVE_CLASS(JDK_NULL_POINTER_EXCEPTION, null_natives),
    {0},
};
