#include "jdk/template_natives.h"

#include <fnmatch.h>

#include "runtime/types.h"

/* Shell patterns, with the extended forms of FNM_EXTMATCH. */
static const struct {
    const char *classes;
    const char *methods;
} allowed[] = {
    /* These touch only the heap and the classes. */
    {"*", "@(registerNatives|initIDs)"},
    {"java/lang/@(Class|Module|String|StringUTF16|Float|Double|StrictMath|Throwable)", "*"},
    {"java/lang/@(StackTraceElement|NullPointerException|reflect/*|ref/*|invoke/*)", "*"},
    {"java/lang/ClassLoader", "@(defineClass*|find*Class*|retrieveDirectives)"},
    {"java/lang/Object", "!(wait*)"},
    {"java/lang/System", "@(arraycopy|identityHashCode|set*0)"},
    {"java/security/AccessController", "*"},
    {"java/util/concurrent/atomic/AtomicLong", "*"},
    {"jdk/internal/loader/BootLoader", "*"},
    {"jdk/internal/misc/CDS", "*"},
    {"jdk/internal/vm/*Support", "isSupported0"},
    {"jdk/internal/misc/Unsafe", "!(*allocateMemory0|freeMemory0|getLoadAverage0|park|unpark)"},
    {"jdk/internal/misc/VM", "@(initialize|latestUserDefinedLoader0)"},
    {"jdk/internal/perf/Perf", "createLong"},
    {"jdk/internal/reflect/*", "*"},

    /* The JDK's own libraries are built in, and loading one only notes its name. */
    {"java/lang/System", "mapLibraryName"},
    {"jdk/internal/loader/NativeLibraries", "@(findBuiltinLib|load)"},
    {"sun/nio/fs/UnixNativeDispatcher", "init"},

    /* The boot needs these. Each isolate replaces what they gave; see core/fix_up.h. */
    {"java/io/FileDescriptor", "@(getAppend|getHandle)"},
    {"java/lang/Runtime", "maxMemory"},
    {"java/lang/Thread", "@(current*Thread|holdsLock|isAlive|setPriority0|start0)"},
    {"java/lang/Thread", "@(getNextThreadIdOffset|ensureMaterializedForStackWalk)"},
    {"jdk/internal/misc/Signal", "@(findSignal0|handle0)"},
    {"jdk/internal/util/SystemProps$Raw", "*"},

    /* This is part of the template's key. */
    {"jdk/internal/misc/PreviewFeatures", "isPreviewEnabled"},

    /* Isolates can share these results, which decide only a path in the JDK, the number of stripes
     * in a ConcurrentHashMap, and the iteration order of Set.of. */
    {"java/io/UnixFileSystem", "canonicalize0"},
    {"java/lang/Runtime", "availableProcessors"},
    {"java/lang/System", "nanoTime"},
};

bool native_suits_template(const char *class_name, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        if (fnmatch(allowed[i].methods, name, FNM_EXTMATCH) == 0 &&
            fnmatch(allowed[i].classes, class_name, FNM_EXTMATCH) == 0)
            return true;
    return false;
}
