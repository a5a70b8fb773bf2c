/* Which of a template's classes and objects a program writes to on its way to main and in printing
 * a line. The template places those together, so that few pages are copied. These are only
 * hints. */
#include <fnmatch.h>

#include "runtime/class.h"
#include "runtime/library.h"

/* Shell patterns, with the extended forms of FNM_EXTMATCH. */
static bool matches_any(const Class *cls, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, cls->name, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

bool library_statics_change(const Class *cls)
{
    static const char *const patterns[] = {
        "java/io/File",
        "java/lang/@(ClassLoader|Runtime|Shutdown|System|Thread|Thread$*|ThreadLocal)",
        "java/util/@(Locale|jar/JarFile|zip/ZipFile|zip/ZipFile$Source)",
        "jdk/internal/@(access/SharedSecrets|misc/VM|ref/CleanerFactory|util/S*Prop*)",
        "jdk/internal/@(loader/ClassLoaders|loader/URLClassPath$JarLoader|util/jar/JarIndex)",
        "jdk/internal/perf/PerfCounter$CoreCounters",
        "sun/@(launcher/LauncherHelper|security/util/SignatureFileVerifier)",
        "sun/nio/fs/@(AbstractBasicFileAttributeView|DefaultFileSystemProvider|NativeBuffers)",
        "sun/nio/fs/@(UnixFileAttributeViews$Basic|Util)",
        NULL,
    };
    return matches_any(cls, patterns);
}

bool library_instances_change(const Class *cls)
{
    static const char *const patterns[] = {
        "java/@(io|nio|lang/ref)/*",
        "java/lang/@(Object|Thread*)",
        "java/util/@(ArrayList|HashMap*|Properties|concurrent/*)",
        "jdk/internal/@(loader/ClassLoaders$*|perf/*|ref/*)",
        "sun/nio/@(cs/*Encoder|fs/*)",
        NULL,
    };
    return class_is_array(cls) || matches_any(cls, patterns);
}
