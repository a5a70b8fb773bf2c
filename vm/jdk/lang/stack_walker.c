/* java.lang.StackWalker. A walk's anchor is the address of its Walk, which lives in the
 * C frame of callStackWalk; the class library refuses to use it after that returns. */
#include "jdk/lang/frame_info.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "jdk/virtual/continuations.h"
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

typedef struct {
    FrameIterator it;
    Mount view; /* Of a continuation that is not running. */
} Walk;

static bool check_modes(Thread *t)
{
    static const struct {
        const char *name;
        int32_t value;
        Releases releases;
    } modes[] = {
        {"CLASS_INFO_ONLY", MODE_CLASSES_ONLY, IN_25},
        {"FILL_CLASS_REFS_ONLY", MODE_CLASSES_ONLY, UP_TO_21},
        {"GET_CALLER_CLASS", MODE_CALLER_CLASS, UP_TO_21},
        {"SHOW_HIDDEN_FRAMES", MODE_SHOW_HIDDEN, IN_ALL},
        {"FILL_LIVE_STACK_FRAMES", MODE_LIVE_FRAMES, IN_ALL},
    };
    const Class *factory = native_class(t, "java/lang/StackStreamFactory");
    for (size_t i = 0; factory && i < COUNT_OF(modes); i++)
        if (release_is(modes[i].releases) &&
            *(const int32_t *)native_static(t, factory, modes[i].name) != modes[i].value)
            return false;
    return true;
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
            frame_info_store(t, it, mode & MODE_CLASSES_ONLY, frames, end++);
    }
    return end;
}

static bool is_walker(const Class *cls)
{
    return native_class_is(cls, "java/lang/StackWalker") || native_class_extends(cls, WALKER_CLASS);
}

static void enter_frozen(Thread *t, Walk *walk, const Object *continuation)
{
    handle_set(walk->view.chunk, continuations_chunk(t, continuation));
    walk->it = frames_of_frozen(&walk->view);
}

/* Has the library consume a first batch. Up to 21 that is described by how many frames were asked
 * for, and from then on by how many there are. */
static Object *walk_stack(Thread *t, Handle self, int64_t mode, int32_t skip, Handle scope,
                          Handle continuation, int32_t count, int32_t start, Handle frames)
{
    if (mode & MODE_LIVE_FRAMES) {
        exception_throw(t, UNSUPPORTED, "Atoll does not expose the locals and operands of frames");
        return NULL;
    }
    Walk walk = {frames_until(t, continuations_find(t, handle_get(scope))),
                 {.thread = t, .chunk = handle_new(t, NULL)}};
    frames_next(&walk.it);
    const Method *consume =
        class_declared_method(walk.it.method->holder, "doStackWalk", "(JIIII)Ljava/lang/Object;");
    if (handle_get(continuation))
        enter_frozen(t, &walk, handle_get(continuation));
    for (FrameIterator next = walk.it; frames_next(&next) && is_walker(next.method->holder);)
        walk.it = next;
    for (int32_t i = 0; i < skip; i++)
        frames_next(&walk.it);

    int32_t end = fill_batch(t, &walk.it, mode, count, start, frames);
    if (exception_pending(t))
        return NULL;
    Value args[] = {{.l = handle_get(self)},
                    {.j = (int64_t)&walk},
                    {.i = skip},
                    {.i = release_is(UP_TO_21) ? count : end - start},
                    {.i = start},
                    {.i = end}};
    return call_method(t, consume, args).l;
}

static Object *walk_17(Thread *t, Handle self, int64_t mode, int32_t skip, int32_t count,
                       int32_t start, Handle frames)
{
    Handle none = handle_new(t, NULL);
    return walk_stack(t, self, mode, skip, none, none, count, start, frames);
}

static Object *walk_25(Thread *t, Handle self, int32_t mode, int32_t skip, Handle scope,
                       Handle continuation, int32_t size, int32_t start, Handle frames)
{
    return walk_stack(t, self, mode, skip, scope, continuation, size - start, start, frames);
}

static int32_t fetch_frames(Thread *t, UNUSED Handle self, int64_t mode, Walk *walk, int32_t count,
                            int32_t start, Handle frames)
{
    return fill_batch(t, &walk->it, mode, count, start, frames);
}

static int32_t fetch_25(Thread *t, UNUSED Handle self, int32_t mode, Walk *walk,
                        UNUSED int32_t last_count, int32_t size, int32_t start, Handle frames)
{
    return fill_batch(t, &walk->it, mode, size - start, start, frames) - start;
}

static void set_continuation(Thread *t, UNUSED Handle self, Walk *walk, UNUSED Handle frames,
                             Handle continuation)
{
    enter_frozen(t, walk, handle_get(continuation));
}

static const Native factory_natives[] = {
    NATIVE("checkStackWalkModes()Z", check_modes),
};

static const Native walker_natives[] = {
    NATIVE("callStackWalk(JIIIL)L", walk_17),
    NATIVE("callStackWalk(JILLIIL)L", walk_stack),
    NATIVE("callStackWalk(IILLIIL)L", walk_25),
    NATIVE("fetchStackFrames(JJIIL)I", fetch_frames),
    NATIVE("fetchStackFrames(IJIIIL)I", fetch_25),
    NATIVE("setContinuation(JLL)V", set_continuation),
};

const NativeClass stack_walker_natives[] = {
    NATIVE_CLASS("java/lang/StackStreamFactory", factory_natives),
    NATIVE_CLASS(WALKER_CLASS, walker_natives),
    {0},
};
