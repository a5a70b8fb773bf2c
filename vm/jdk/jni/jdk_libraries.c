#include "jdk/jni/jdk_libraries.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "classes/image.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/resources/notices.h"

static const char *const built_in[] = {
    "libjava.so",           "libnet.so",    "libnio.so",   "libzip.so",
    "libjimage.so",         "libextnet.so", "libprefs.so", "libmanagement.so",
    "libmanagement_ext.so", "libjaas.so",   "librmi.so",   NULL,
};

/* These work only with HotSpot. The VM has their natives or refuses them; see unsupported.h. */
static const char *const bound_to_hotspot[] = {
    "libattach.so", "libinstrument.so", "libmanagement_agent.so",
    "libsaproc.so", "libsctp.so",       NULL,
};

static const struct {
    const char *module;
    const char *facility;
} facilities[] = {
    {"java.desktop", "drawing, fonts, JPEG, colour profiles and sound"},
    {"java.security.jgss", "native GSS-API and Kerberos"},
    {"java.smartcardio", "smart cards"},
    {"jdk.crypto.cryptoki", "PKCS#11"},
    {"jdk.internal.le", "line editing"},
};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

bool jdk_library_is_built_in(const char *file_name)
{
    return is_among(file_name, built_in);
}

bool jdk_library_is_skipped(const Thread *t, const char *path)
{
    char folder[PATH_MAX];
    size_t length = realpath(image_jdk_dir(), folder) ? strlen(folder) : 0;
    if (!length || strncmp(path, folder, length) != 0 ||
        strncmp(path + length, "/lib/", strlen("/lib/")) != 0)
        return false;
    return !t->isolate->options->spec.allow_jni ||
           is_among(path + length + strlen("/lib/"), bound_to_hotspot);
}

const char *jdk_library_facility(const char *module)
{
    for (size_t i = 0; i < COUNT_OF(facilities); i++)
        if (strcmp(module, facilities[i].module) == 0)
            return facilities[i].facility;
    return NULL;
}

bool jdk_library_refuse(Thread *t, const Method *method)
{
    const Class *holder = method->holder;
    const char *facility =
        holder->traits & CLASS_IN_IMAGE ? jdk_library_facility(holder->module) : NULL;
    if (facility && strcmp(method_name(method), "initIDs") != 0 &&
        strcmp(method_name(method), "initNative") != 0) {
        notice_met(t->isolate, MET_JNI, holder->module);
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR,
                        "'%s' needs allow.jni in the isolate's spec, for the JDK's libraries of %s",
                        describe_method(t, method), facility);
    }
    return facility != NULL;
}
