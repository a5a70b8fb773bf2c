#include "jdk/core/boot_patch.h"

#include <string.h>

#include "classes/define.h"
#include "classes/loader.h"
#include "jdk/core/boot_path.h"
#include "jdk/native.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

#define MODULE_REFERENCE "Ljava/lang/module/ModuleReference;"
#define MODULE_READER "Ljava/lang/module/ModuleReader;"
#define TO_ARRAY "toArray", "()[Ljava/lang/Object;"
#define CLASS_SUFFIX ".class"

/* The argument of the --patch-module option that set this property, or NULL for any other
 * property. */
static const char *patch_of(AtollPair property)
{
    static const char prefix[] = "jdk.module.patch.";
    return strncmp(property.key, prefix, sizeof prefix - 1) == 0 ? property.value : NULL;
}

static const char *patched_module(Thread *t, const char *patch)
{
    return scratch_printf(t, "%.*s", (int)strcspn(patch, "="), patch);
}

static const char *find_patch(const Thread *t, const char *module_name)
{
    AtollPairs given = t->isolate->options->properties;
    size_t length = strlen(module_name);
    for (size_t i = 0; i < given.count; i++) {
        const char *patch = patch_of(given.items[i]);
        if (patch && strncmp(patch, module_name, length) == 0 && patch[length] == '=')
            return patch;
    }
    return NULL;
}

static void check_resources(Thread *t, const char *module_name, Object *finder)
{
    HANDLE_SCOPE(t);
    Object *stream = call_virtual(t, finder, "list", "()Ljava/util/stream/Stream;").l;
    if (exception_is(t, "java/nio/file/NoSuchFileException")) {
        exception_catch(t); /* A missing folder counts as empty. */
        return;
    }
    const Object *names = call_virtual(t, stream, TO_ARRAY).l;
    for (size_t i = 0; !exception_pending(t) && i < (size_t)array_length(names); i++) {
        HANDLE_SCOPE(t);
        char *name = string_to_modified_utf8(t, array_get(t, names, i));
        char *suffix = name ? strrchr(name, '.') : NULL;
        if (!suffix || strcmp(suffix, CLASS_SUFFIX) != 0)
            continue;
        *suffix = '\0';
        if (strcmp(name, "module-info") != 0 && image_find_class(module_name, name).bytes.data)
            exception_throw(t, "java/lang/UnsupportedOperationException",
                            "--patch-module: Atoll can add classes to %s, but cannot replace %s",
                            module_name, name);
    }
}

static Object *find_module(Thread *t, Handle loader, const char *name)
{
    Object *text = name && !exception_pending(t) ? string_new(t, name) : NULL;
    return call_virtual(t, handle_get(loader), "findModule",
                        "(Ljava/lang/String;)" MODULE_REFERENCE, text)
        .l;
}

static void check_module(Thread *t, const char *patch)
{
    HANDLE_SCOPE(t);
    Handle loader = boot_path_reader(t);
    const char *name = patched_module(t, patch);
    Object *module = find_module(t, loader, name);
    Object *reader = module ? call_virtual(t, module, "open", "()" MODULE_READER).l : NULL;
    if (!reader)
        return;
    Handle opened = handle_new(t, reader);
    Handle finders = handle_new(t, call_virtual(t, JDK_GET_REF(t, reader, "finders"), TO_ARRAY).l);
    for (int32_t i = 0; !exception_pending(t) && i < array_length(handle_get(finders)); i++)
        check_resources(t, name, array_get(t, handle_get(finders), (size_t)i));
    call_virtual(t, handle_get(opened), "close", "()V");
}

void boot_patch_check(Thread *t)
{
    AtollPairs given = t->isolate->options->properties;
    for (size_t i = 0; i < given.count && !exception_pending(t); i++)
        if (patch_of(given.items[i]))
            check_module(t, patch_of(given.items[i]));
}

/* Asks the patch alone. The module's reader would go on to open the image, which needs method
 * handles, and those may be what is looking for the class. */
static Bytes read_class(Thread *t, const char *patch, const char *name)
{
    Handle loader = boot_path_reader(t);
    Object *module = find_module(t, loader, patched_module(t, patch));
    if (!module)
        return (Bytes){0};
    Handle reader = handle_new(t, call_virtual(t, handle_get(loader), "moduleReaderFor",
                                               "(" MODULE_REFERENCE ")" MODULE_READER, module)
                                      .l);
    const char *path = handle_get(reader) ? scratch_printf(t, "%s" CLASS_SUFFIX, name) : NULL;
    Object *text = path ? string_new(t, path) : NULL;
    Object *resource = call_virtual(t, handle_get(reader), "findResourceInPatch",
                                    "(Ljava/lang/String;)Ljdk/internal/loader/Resource;", text)
                           .l;
    if (!resource)
        return (Bytes){0};
    Handle array = handle_new(t, call_virtual(t, resource, "getBytes", "()[B").l);
    return exception_pending(t) ? (Bytes){0}
                                : native_copy_bytes(t, array, 0, array_length(handle_get(array)));
}

const Class *library_load_from_patch(Thread *t, const char *module_name, const char *name)
{
    const char *patch = find_patch(t, module_name);
    if (!patch)
        return NULL;
    HANDLE_SCOPE(t);
    /* The code that needs the class may lack permission to read the patch, so the security manager
     * is told to ignore the frames that are already on the stack. */
    uint32_t excused = t->library.excused_frames;
    t->library.excused_frames = frames_mark(frames_of(t)).depth;
    Definition definition = {.loader = handle_new(t, NULL),
                             .name = name,
                             .bytes = read_class(t, patch, name),
                             .source = strchr(patch, '=') + 1};
    t->library.excused_frames = excused;
    if (definition.bytes.data)
        define_class(t, &definition);
    return boot_path_defined(t, name);
}
