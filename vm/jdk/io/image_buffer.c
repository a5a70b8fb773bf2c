/* image_buffer.c: lets the class library read resources from the VM's own mapping of the image. */
#include <string.h>

#include "classes/image.h"
#include "jdk/io/system.h"
#include "jdk/lang/build.h"
#include "os/pathname.h"

static bool is_image_of(const char *path, const char *jdk_dir)
{
    const char *rest = jdk_dir ? pathname_after(path, jdk_dir) : NULL;
    return rest && strcmp(rest, "/lib/modules") == 0;
}

/* Null for any image but the VM's own. The caller then maps that file itself. */
static Object *image_native_map(Thread *t, Handle name)
{
    const char *path = string_to_utf8(t, handle_get(name), NULL);
    if (!path ||
        !(is_image_of(path, image_jdk_dir()) || is_image_of(path, isolate_spec(t)->java_home)))
        return NULL;
    Bytes image = image_bytes();
    return build_direct_buffer(t, image.data, image.length);
}

static const Native natives[] = {
    NATIVE("getNativeMap(L)L", image_native_map),
};

const NativeClass image_buffer_natives[] = {
    NATIVE_CLASS("jdk/internal/jimage/NativeImageBuffer", natives),
    {0},
};
