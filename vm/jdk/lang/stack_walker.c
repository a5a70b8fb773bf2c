/* java.lang.StackWalker. A walk's anchor is the address of its Walk, which lives in the
 * C frame of callStackWalk; the class library refuses to use it after that returns. */
#include <sys/param.h>

#include "jdk/lang/build.h"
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

    /* Which locks the frame holds, if that is wanted. Each continuation numbers its own, and `base`
     * is where those begin in the thread's list. */
    bool has_locks;
    int64_t base;
    uint32_t first_lock;
    uint32_t end_lock;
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

static bool walk_next(Walk *walk)
{
    const Mount *mount = walk->it.mount;
    if (!frames_next(&walk->it))
        return false;
    if (!walk->has_locks)
        return true;
    for (; mount != walk->it.mount; mount = mount->outer) {
        walk->base -= mount->outer_lock_count;
        walk->first_lock = mount->outer_lock_count;
    }
    walk->end_lock = walk->first_lock;
    walk->first_lock = MIN(walk->end_lock, frames_lock_count(&walk->it));
    return true;
}

static Object *frozen_locks(const Thread *t, const Walk *walk)
{
    const Object *chunk = handle_get(walk->view.chunk);
    return chunk ? object_get_ref(t, chunk, known.chunk_locks) : NULL;
}

/* A LiveStackFrame gets no locals or operands, since compiled code does not keep them all. */
static void store_monitors(Thread *t, const Walk *walk, Handle frames, int32_t index)
{
    HANDLE_SCOPE(t);
    Handle monitors = build_array(t, known.object, walk->end_lock - walk->first_lock);
    if (!handle_get(monitors))
        return;
    const Object *frozen = frozen_locks(t, walk);
    const HeldLock *locks =
        frozen ? ARRAY_DATA(frozen, const HeldLock) : t->stack.locks + walk->base;
    for (uint32_t i = walk->first_lock; i < walk->end_lock; i++)
        array_set(t, handle_get(monitors), i - walk->first_lock, ref_decode(t, locks[i].object));
    JDK_SET_REF(t, array_get(t, handle_get(frames), (size_t)index), "monitors",
                handle_get(monitors));
}

/* Returns the index after the last frame that it stored. */
static int32_t fill_batch(Thread *t, Walk *walk, int64_t mode, int32_t count, int32_t start,
                          Handle frames)
{
    const FrameIterator *it = &walk->it;
    bool shows_hidden = t->isolate->options->show_hidden_frames ||
                        (mode & (MODE_SHOW_HIDDEN | MODE_CALLER_CLASS)) == MODE_SHOW_HIDDEN;
    if (array_length(handle_get(frames)) - start < count)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "not enough space in buffers");
    int32_t end = start;
    while (end - start < count && !exception_pending(t) && walk_next(walk)) {
        uint16_t traits = it->method->traits;
        if ((traits & METHOD_HIDDEN) && (!shows_hidden || continuations_is_entry(it->method)))
            continue;
        if ((mode & MODE_CALLER_CLASS) && end == start && (traits & METHOD_CALLER_SENSITIVE))
            exception_throw(t, UNSUPPORTED,
                            "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
                            describe_method(t, it->method));
        else
            frame_info_store(t, it, mode & MODE_CLASSES_ONLY, frames, end++);
        if (walk->has_locks && !exception_pending(t))
            store_monitors(t, walk, frames, end - 1);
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
    const Object *locks = frozen_locks(t, walk);
    walk->first_lock = locks ? (uint32_t)array_length(locks) / REFS_PER_LOCK : 0;
}

/* Has the library consume a first batch. Up to 21 that is described by how many frames were asked
 * for, and from then on by how many there are. */
static Object *walk_stack(Thread *t, Handle self, int64_t mode, int32_t skip, Handle scope,
                          Handle continuation, int32_t count, int32_t start, Handle frames)
{
    Walk walk = {.it = frames_until(t, continuations_find(t, handle_get(scope))),
                 .view = {.thread = t, .chunk = handle_new(t, NULL)},
                 .has_locks = mode & MODE_LIVE_FRAMES,
                 .first_lock = t->stack.lock_count};
    frames_next(&walk.it);
    const Method *consume =
        class_declared_method(walk.it.method->holder, "doStackWalk", "(JIIII)Ljava/lang/Object;");
    if (handle_get(continuation))
        enter_frozen(t, &walk, handle_get(continuation));
    for (FrameIterator next = walk.it; frames_next(&next) && is_walker(next.method->holder);)
        walk_next(&walk);
    for (int32_t i = 0; i < skip; i++)
        walk_next(&walk);

    int32_t end = fill_batch(t, &walk, mode, count, start, frames);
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
    return fill_batch(t, walk, mode, count, start, frames);
}

static int32_t fetch_25(Thread *t, UNUSED Handle self, int32_t mode, Walk *walk,
                        UNUSED int32_t last_count, int32_t size, int32_t start, Handle frames)
{
    return fill_batch(t, walk, mode, size - start, start, frames) - start;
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
