/* java.lang.StackWalker. A walk's anchor is the address of its FrameIterator, which lives in the
 * C frame of callStackWalk; the class library refuses to use it after that returns. */
#include "jdk/invoke/member_name.h"
#include "jdk/lang/backtrace.h"
#include "jdk/native.h"
#include "runtime/describe.h"
#include "runtime/isolate.h"

#define WALKER_CLASS "java/lang/StackStreamFactory$AbstractStackWalker"
#define UNSUPPORTED "java/lang/UnsupportedOperationException"

enum {
    MODE_CLASSES_ONLY = 0x2,
    MODE_CALLER_CLASS = 0x4,
    MODE_SHOW_HIDDEN = 0x20,
    MODE_LIVE_FRAMES = 0x100,
};

static bool check_modes(Thread *t)
{
    static const struct {
        const char *name;
        int32_t value;
    } modes[] = {
        {"FILL_CLASS_REFS_ONLY", MODE_CLASSES_ONLY},
        {"GET_CALLER_CLASS", MODE_CALLER_CLASS},
        {"SHOW_HIDDEN_FRAMES", MODE_SHOW_HIDDEN},
        {"FILL_LIVE_STACK_FRAMES", MODE_LIVE_FRAMES},
    };
    const Class *factory = native_class(t, "java/lang/StackStreamFactory");
    for (size_t i = 0; factory && i < COUNT_OF(modes); i++)
        if (*(const int32_t *)native_static(t, factory, modes[i].name) != modes[i].value)
            return false;
    return true;
}

static void store_frame(Thread *t, const FrameIterator *it, int64_t mode, Handle frames,
                        int32_t index)
{
    HANDLE_SCOPE(t);
    if (mode & MODE_CLASSES_ONLY) {
        Object *mirror = class_mirror(t, it->method->holder);
        if (mirror)
            array_set(t, handle_get(frames), index, mirror);
        return;
    }
    Object *info = array_get(t, handle_get(frames), index);
    JDK_FIELD(info, int32_t, "bci") = frames_bci(it) < 0 ? 0 : frames_bci(it);
    Handle member = handle_new(t, JDK_GET_REF(t, info, "memberName"));
    /* The library never reads this field, which on HotSpot keeps the method alive too. */
    if (member_name_init_method(t, member, it->method) && it->method->holder->original)
        JDK_SET_REF(t, handle_get(member), "method", site_keeper(t, it->method));
}

/* Returns the index after the last frame that it stored. */
static int32_t fill_batch(Thread *t, FrameIterator *it, int64_t mode, int32_t count, int32_t start,
                          Handle frames)
{
    bool shows_hidden = t->isolate->options->show_hidden_frames ||
                        (mode & (MODE_SHOW_HIDDEN | MODE_CALLER_CLASS)) == MODE_SHOW_HIDDEN;
    if (array_length(handle_get(frames)) - start < count)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "not enough space in buffers");
    int32_t end = start;
    while (end - start < count && !exception_pending(t) && frames_next(it)) {
        uint16_t traits = it->method->traits;
        if (!shows_hidden && (traits & METHOD_HIDDEN))
            continue;
        if ((mode & MODE_CALLER_CLASS) && end == start && (traits & METHOD_CALLER_SENSITIVE))
            exception_throw(t, UNSUPPORTED,
                            "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
                            describe_method(t, it->method));
        else
            store_frame(t, it, mode, frames, end++);
    }
    return end;
}

static bool is_walker(const Class *cls)
{
    return native_class_is(cls, "java/lang/StackWalker") || native_class_extends(cls, WALKER_CLASS);
}

static Object *call_stack_walk(Thread *t, Handle self, int64_t mode, int32_t skip, int32_t count,
                               int32_t start, Handle frames)
{
    if (mode & MODE_LIVE_FRAMES) {
        exception_throw(t, UNSUPPORTED, "Atoll does not expose the locals and operands of frames");
        return NULL;
    }
    FrameIterator it = frames_of(t);
    frames_next(&it);
    const Method *consume =
        class_declared_method(it.method->holder, "doStackWalk", "(JIIII)Ljava/lang/Object;");
    for (FrameIterator next = it; frames_next(&next) && is_walker(next.method->holder);)
        it = next;
    for (int32_t i = 0; i < skip; i++)
        frames_next(&it);
    int32_t end = fill_batch(t, &it, mode, count, start, frames);
    if (exception_pending(t))
        return NULL;
    Value args[] = {{.l = handle_get(self)},
                    {.j = (int64_t)&it},
                    {.i = skip},
                    {.i = count},
                    {.i = start},
                    {.i = end}};
    return call_method(t, consume, args).l;
}

static int32_t fetch_frames(Thread *t, UNUSED Handle self, int64_t mode, int64_t anchor,
                            int32_t count, int32_t start, Handle frames)
{
    return fill_batch(t, (FrameIterator *)anchor, mode, count, start, frames);
}

static void init_element(Thread *t, Handle element, Handle frame)
{
    const Object *info = handle_get(frame);
    const Object *member = JDK_GET_REF(t, info, "memberName");
    const Method *method = member_name_method(member);
    backtrace_describe(t, element, method, JDK_FIELD(info, const int32_t, "bci"));
}

static const Native factory_natives[] = {
    NATIVE("checkStackWalkModes()Z", check_modes),
};

static const Native walker_natives[] = {
    NATIVE("callStackWalk(JIIIL)L", call_stack_walk),
    NATIVE("fetchStackFrames(JJIIL)I", fetch_frames),
};

static const Native element_natives[] = {
    NATIVE("initStackTraceElement(LL)V", init_element),
};

const NativeClass stack_walker_natives[] = {
    NATIVE_CLASS("java/lang/StackStreamFactory", factory_natives),
    NATIVE_CLASS(WALKER_CLASS, walker_natives),
    NATIVE_CLASS(STACK_TRACE_ELEMENT_CLASS, element_natives),
    {0},
};
