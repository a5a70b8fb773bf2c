/* jdk.internal.loader.NativeLibraries: System.loadLibrary. */
#include "jdk/native.h"

#include <string.h>

/* The JDK's libraries whose natives are part of the VM. */
static const char *const built_in[] = {
    "libjava.so",   "libnet.so",    "libnio.so",        "libzip.so",
    "libjimage.so", "libextnet.so", "libmanagement.so", "libmanagement_ext.so",
    "libprefs.so",
};

static Object *find_built_in(Thread *t, Handle file_name)
{
    if (!exception_require(t, file_name))
        return NULL;
    const char *name = string_to_utf8(t, handle_get(file_name), NULL);
    for (size_t i = 0; name && i < COUNT_OF(built_in); i++)
        if (strcmp(name, built_in[i]) == 0)
            return string_from_utf8(t, name + strlen("lib"), strlen(name) - strlen("lib.so"));
    return NULL;
}

static bool load(Thread *t, Handle library, UNUSED Handle name, bool is_built_in)
{
    if (!is_built_in)
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR, "JNI libraries cannot be loaded");
    else
        JDK_FIELD(handle_get(library), int64_t, "handle") = -1;
    return is_built_in;
}

static const Native loading_natives[] = {
    NATIVE("findBuiltinLib(L)L", find_built_in),
    NATIVE("load(LLZZZ)Z", load),
};

const NativeClass library_natives[] = {
    NATIVE_CLASS("jdk/internal/loader/NativeLibraries", loading_natives),
    {0},
};
