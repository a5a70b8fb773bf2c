#include "jdk/core/boot_path.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classes/define.h"
#include "classes/loader.h"
#include "jdk/io/jar_index.h"
#include "jdk/io/path.h"
#include "jdk/lang/build.h"
#include "runtime/library.h"

#define LOADERS_CLASS "jdk/internal/loader/ClassLoaders"
#define CLASS_PATH_CLASS "jdk/internal/loader/URLClassPath"

/* ROOT_BOOT_PATH is a chain of Object[]s with these elements. A folder has no index. */
enum { ENTRY_NEXT, ENTRY_PATH, ENTRY_INDEX, ENTRY_LENGTH };

Handle boot_path_reader(Thread *t)
{
    const Class *loaders = exception_pending(t) ? NULL : JDK_LOAD(t, LOADERS_CLASS);
    return handle_new(t, loaders ? ref_decode(t, *(Ref *)native_static(t, loaders, "BOOT_LOADER"))
                                 : NULL);
}

static void add_resources(Thread *t, const char *path)
{
    Handle loader = boot_path_reader(t);
    Object *text = exception_pending(t) ? NULL : string_new(t, path);
    if (text && JDK_GET_REF(t, handle_get(loader), "ucp")) {
        call_virtual(t, handle_get(loader), "appendClassPath", "(Ljava/lang/String;)V", text);
        return;
    }
    Object *first = call_new(t, CLASS_PATH_CLASS, "(Ljava/lang/String;Z)V", text, true);
    call_virtual(t, handle_get(loader), "setClassPath", "(L" CLASS_PATH_CLASS ";)V", first);
}

bool boot_path_append(Thread *t, const char *path, bool has_resources)
{
    HANDLE_SCOPE(t);
    if (has_resources)
        add_resources(t, path);
    Handle entry = build_array(t, exception_pending(t) ? NULL : known.object, ENTRY_LENGTH);
    if (!handle_get(entry) || !build_element(t, entry, ENTRY_PATH, bytes_from_text(t, path)))
        return false;
    int fd = path_open(t, AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0)
        return false;
    struct stat file = {0};
    if (SYSTEM_CALL(t, fstat(fd, &file)) == 0 && S_ISDIR(file.st_mode))
        close(fd);
    else if (!build_element(t, entry, ENTRY_INDEX, jar_index_make(t, fd)) ||
             !array_get(t, handle_get(entry), ENTRY_INDEX))
        return false;
    build_chain(t, ROOT_BOOT_PATH, handle_get(entry));
    return !exception_pending(t);
}

void boot_path_install(Thread *t)
{
    for (const char *rest = t->isolate->options->boot_path;
         rest && *rest && !exception_pending(t);) {
        HANDLE_SCOPE(t);
        int length = (int)strcspn(rest, ":");
        const char *path = scratch_printf(t, "%.*s", length, rest);
        if (path && length)
            boot_path_append(t, path, true);
        rest += length + (rest[length] != '\0');
    }
}

static Bytes read_from_folder(Thread *t, const char *folder, const char *file)
{
    const char *path = scratch_printf(t, "%s/%s", folder, file);
    int fd = path ? path_open(t, AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0) : -1;
    if (fd < 0)
        return (Bytes){0};
    int64_t size = descriptor_size(t, fd);
    uint8_t *bytes = size >= 0 && size <= INT32_MAX ? scratch_alloc(t, (size_t)size) : NULL;
    bool is_whole = bytes && SYSTEM_CALL(t, read(fd, bytes, (size_t)size)) == size;
    close(fd);
    return (Bytes){is_whole ? bytes : NULL, (uint32_t)size};
}

/* Fills in the definition's bytes and source. */
static bool read_class(Thread *t, Definition *definition)
{
    const char *file = scratch_printf(t, "%s.class", definition->name);
    Handle entry = handle_new(t, isolate_root(t, ROOT_BOOT_PATH));
    Handle index = handle_new(t, NULL);
    Handle path = handle_new(t, NULL);
    while (handle_get(entry) && !definition->bytes.data && !exception_pending(t)) {
        handle_set(index, array_get(t, handle_get(entry), ENTRY_INDEX));
        handle_set(path, array_get(t, handle_get(entry), ENTRY_PATH));
        handle_set(entry, array_get(t, handle_get(entry), ENTRY_NEXT));
        if ((definition->source = bytes_to_text(t, path)))
            definition->bytes = handle_get(index) ? jar_index_read(t, index, file)
                                                  : read_from_folder(t, definition->source, file);
    }
    return definition->bytes.data && !exception_pending(t);
}

const char *boot_path_locate(Thread *t, const char *name)
{
    Definition definition = {.name = name};
    return read_class(t, &definition) ? definition.source : NULL;
}

const Class *boot_path_defined(Thread *t, const char *name)
{
    const Class *cls = exception_is_death(t) ? NULL : loader_find_loaded(t, NULL, name);
    if (cls)
        exception_catch(t);
    return cls;
}

const Class *library_load_from_boot_path(Thread *t, const char *name)
{
    HANDLE_SCOPE(t);
    Definition definition = {.loader = handle_new(t, NULL), .name = name};
    if (read_class(t, &definition))
        define_class(t, &definition);
    return boot_path_defined(t, name);
}
