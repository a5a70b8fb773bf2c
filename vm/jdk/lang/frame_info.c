/* Up to 21, a buffer has Classes, or StackFrameInfos with a MemberName. In 25 it has
 * ClassFrameInfos, each with flags and a Class or, in a StackFrameInfo, a ResolvedMethodName. */
#include "jdk/lang/frame_info.h"

#include "classes/state.h"
#include "jdk/invoke/member_name.h"
#include "jdk/lang/backtrace.h"
#include "jdk/lang/build.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "jdk/shape.h"
#include "runtime/exception.h"
#include "runtime/intern.h"

/* ClassFrameInfo.flags, above the method's modifiers. */
enum { IS_CALLER_SENSITIVE = 1 << 20, IS_HIDDEN = 1 << 22, MEMBER_FLAGS = (1 << 24) - 1 };

static void store_member(Thread *t, const Method *method, Handle info)
{
    Handle member = handle_new(t, JDK_GET_REF(t, handle_get(info), "memberName"));
    /* The library never reads this field, which on HotSpot keeps the method alive too. */
    if (member_name_init_method(t, member, method) && method->holder->original)
        JDK_SET_REF(t, handle_get(member), "method", site_keeper(t, method));
}

static Object *new_resolved_method(Thread *t, const Method *method)
{
    Handle resolved = build_object(t, JDK_LOAD(t, JDK_RESOLVED_METHOD));
    BUILD_SET(t, resolved, "vmholder", class_mirror(t, method->holder));
    if (exception_pending(t))
        return NULL;
    FIELD(handle_get(resolved), uint64_t, jdk.resolved_method_target) = method_id(method);
    object_set_ref(t, handle_get(resolved), jdk.resolved_method_keeper, site_keeper(t, method));
    return handle_get(resolved);
}

static void store_resolved(Thread *t, const Method *method, bool is_class_only, Handle info)
{
    int32_t *flags = &JDK_FIELD(handle_get(info), int32_t, "flags");
    *flags = (*flags & ~MEMBER_FLAGS) | method->flags |
             (method->traits & METHOD_CALLER_SENSITIVE ? IS_CALLER_SENSITIVE : 0) |
             (method->traits & METHOD_HIDDEN ? IS_HIDDEN : 0);
    BUILD_SET(t, info, "classOrMemberName",
              is_class_only ? class_mirror(t, method->holder) : new_resolved_method(t, method));
}

void frame_info_store(Thread *t, const FrameIterator *it, bool is_class_only, Handle frames,
                      int32_t index)
{
    HANDLE_SCOPE(t);
    Handle info = handle_new(t, array_get(t, handle_get(frames), (size_t)index));
    if (!is_class_only)
        JDK_FIELD(handle_get(info), int32_t, "bci") = frames_bci(it) < 0 ? 0 : frames_bci(it);
    if (release_is(IN_25))
        store_resolved(t, it->method, is_class_only, info);
    else if (is_class_only)
        build_element(t, frames, (size_t)index, class_mirror(t, it->method->holder));
    else
        store_member(t, it->method, info);
}

static const Method *method_of(const Thread *t, const Object *info)
{
    if (release_is(UP_TO_21))
        return member_name_method(JDK_GET_REF(t, info, "memberName"));
    const Object *resolved = JDK_GET_REF(t, info, "classOrMemberName");
    return method_by_id(FIELD(resolved, const uint64_t, jdk.resolved_method_target));
}

static void init_element(Thread *t, Handle element, Handle info)
{
    backtrace_describe(t, element, method_of(t, handle_get(info)),
                       JDK_FIELD(handle_get(info), const int32_t, "bci"));
}

static void expand(Thread *t, Handle info)
{
    const Method *method = method_of(t, handle_get(info));
    BUILD_SET(t, info, "name", intern_utf8(t, method_name(method)));
    if (!JDK_GET_REF(t, handle_get(info), "type"))
        BUILD_SET(t, info, "type", intern_utf8(t, method_descriptor(method)));
}

static const Native element_natives[] = {
    NATIVE("initStackTraceElement(LL)V", init_element),
};

static const Native info_natives[] = {
    NATIVE("expandStackFrameInfo()V", expand),
};

const NativeClass frame_info_natives[] = {
    NATIVE_CLASS(STACK_TRACE_ELEMENT_CLASS, element_natives),
    NATIVE_CLASS("java/lang/StackFrameInfo", info_natives),
    {0},
};
