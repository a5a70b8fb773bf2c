#include "jdk/snapshot/api.h"

#include "base/embed.h"
#include "classes/define.h"
#include "classes/loader.h"
#include "host/snapshot/capture.h"
#include "jdk/core/boot_path.h"
#include "jdk/native.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/library_snapshots.h"
#include "runtime/strings.h"

#include <string.h>

#define API_PACKAGE "jdk/crac/"
#define CORE_CLASS API_PACKAGE "Core"

#define API_CLASSES(X) \
    X(CheckpointException) X(Context) X(Core) X(GlobalContext) X(Resource) X(RestoreException)

#define AS_BYTES(name) EMBED(api_##name, API_DIR "/" API_PACKAGE #name ".class");
API_CLASSES(AS_BYTES)
#undef AS_BYTES

const Class *library_load_snapshot_api(Thread *t, const char *name)
{
#define AS_ROW(name) {API_PACKAGE #name, api_##name, api_##name##_end},
    static const struct {
        const char *name;
        const char *start;
        const char *end;
    } files[] = {API_CLASSES(AS_ROW)};
#undef AS_ROW
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(files[i].name, name) != 0)
            continue;
        HANDLE_SCOPE(t);
        Bytes bytes = {(const uint8_t *)files[i].start,
                       (uint32_t)((uintptr_t)files[i].end - (uintptr_t)files[i].start)};
        define_class(t, &(Definition){handle_new(t, NULL), name, bytes, .source = "atoll"});
        return boot_path_defined(t, name);
    }
    return NULL;
}

bool api_has_natives(const Class *cls)
{
    return cls->loader_key == LOADER_BOOT && strcmp(cls->name, CORE_CLASS) == 0;
}

bool api_is_capture(const Method *method)
{
    return api_has_natives(method->holder) && strcmp(method_name(method), "capture") == 0;
}

bool api_is_loaded(Thread *t)
{
    return loader_find_loaded(t, NULL, CORE_CLASS) != NULL;
}

bool library_capture_through_api(Thread *t)
{
    if (!api_is_loaded(t))
        return false;
    t->library.role = ROLE_NONE;
    if (!library_attach_thread(t, "Checkpoint", true)) {
        exception_catch(t);
        capture_give_up(t->isolate, "its heap is full");
        return true;
    }
    t->library.role = ROLE_RUN;
    call_static(t, CORE_CLASS, "run", "()V");
    library_detach_thread(t);
    return true;
}

static bool begin(Thread *t, bool is_chosen)
{
    t->isolate->snapshot.has_chosen |= is_chosen;
    return is_chosen || !t->isolate->snapshot.has_chosen;
}

static Object *capture(Thread *t)
{
    Obstacle obstacle;
    return capture_now(t, &obstacle) || exception_pending(t) ? NULL : string_new(t, obstacle.text);
}

static void refuse(Thread *t, Handle reason)
{
    Obstacle obstacle;
    string_copy_utf8(t, handle_get(reason), obstacle.text, sizeof obstacle.text);
    capture_give_up(t->isolate, obstacle.text);
}

static void end(Thread *t)
{
    gate_open(t->isolate);
}

static const Native natives[] = {
    NATIVE("begin(Z)Z", begin),
    NATIVE("capture()L", capture),
    NATIVE("refuse(L)V", refuse),
    NATIVE("end()V", end),
};

const NativeClass snapshot_api_natives[] = {
    NATIVE_CLASS(CORE_CLASS, natives),
    {0},
};
