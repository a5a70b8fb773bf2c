#include "jdk/jni/libjvm.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classes/image.h"
#include "host/faults.h"
#include "jdk/jni/env.h"
#include "os/alias_library.h"
#include "os/clock.h"
#include "os/elf_file.h"
#include "os/trampolines.h"

#define LIBJVM "libjvm.so"
#define SYMBOL_VERSION "SUNWprivate_1.1"

/* What JNI_GetDefaultJavaVMInitArgs takes for version 1.1, as far as it is filled in. */
typedef struct {
    jint version;
    char **properties;
    jint check_source;
    jint native_stack_size;
    jint java_stack_size;
} OldInitArgs;

enum { DEFAULT_STACK_BYTES = 1 << 20 };

static jint get_created_vms(JavaVM **vms, jsize capacity, jsize *count)
{
    JniVm *vm = jni_created_vm();
    if (count)
        *count = vm != NULL;
    if (vm && capacity > 0)
        *vms = &vm->functions;
    return JNI_OK;
}

static jint get_default_init_args(OldInitArgs *args)
{
    if (args->version != JNI_VERSION_1_1)
        return jni_supports_version(args->version) ? JNI_OK : JNI_ERR;
    args->version = JNI_VERSION_1_2;
    args->java_stack_size = DEFAULT_STACK_BYTES;
    return JNI_ERR;
}

static jint create_vm(void)
{
    return JNI_EEXIST;
}

/* Unlike vsnprintf, gives -1 for text that does not fit. */
__attribute__((format(printf, 3, 0))) static int format_list(char *text, size_t capacity,
                                                             const char *format, va_list args)
{
    int length = (ssize_t)capacity > 0 ? vsnprintf(text, capacity, format, args) : -1;
    return (size_t)length < capacity ? length : -1;
}

__attribute__((format(printf, 3, 4))) static int format_text(char *text, size_t capacity,
                                                             const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = format_list(text, capacity, format, args);
    va_end(args);
    return length;
}

static jlong current_time_millis(void)
{
    return clock_read(CLOCK_REALTIME) / NS_PER_MS;
}

/* How a library's handler offers a signal to the VM. */
static int handle_signal(int number, siginfo_t *info, void *context, int must_recognize)
{
    bool is_recognized =
        number == SIGPIPE || number == SIGXFSZ || (info && faults_excuse(number, info, context));
    if (!is_recognized && must_recognize)
        abort();
    return is_recognized;
}

#define ALIAS(name, function)             \
    {                                     \
        name, (void (*)(void))(function), \
    }

static const Alias served[] = {
    ALIAS("JNI_GetCreatedJavaVMs", get_created_vms),
    ALIAS("JNI_GetDefaultJavaVMInitArgs", get_default_init_args),
    ALIAS("JNI_CreateJavaVM", create_vm),
    ALIAS("jio_printf", printf),
    ALIAS("jio_fprintf", fprintf),
    ALIAS("jio_vfprintf", vfprintf),
    ALIAS("jio_snprintf", format_text),
    ALIAS("jio_vsnprintf", format_list),
    ALIAS("JVM_CurrentTimeMillis", current_time_millis),
    ALIAS("JVM_NanoTime", clock_now),
    ALIAS("JVM_handle_linux_signal", handle_signal),
    ALIAS("JVM_FindLibraryEntry", dlsym),
    ALIAS("JVM_IsStaticallyLinked", native_nothing),
    ALIAS("JVM_IsSupportedJNIVersion", jni_supports_version),
};

/* The served functions, and then the others. The names of those differ between updates of the JDK,
 * so they are read from its libjvm.so. */
static Alias aliases[TRAMPOLINE_COUNT];
static size_t alias_count;

static void refuse(unsigned number)
{
    char message[NAME_MAX];
    snprintf(message, sizeof message, "Atoll does not support HotSpot's function %s",
             aliases[number].name);
    jni_fail(message);
}

static bool needs_refusal(const ElfFile *file, const Elf64_Sym *symbol)
{
    const char *name = file->names + symbol->st_name;
    for (size_t i = 0; i < COUNT_OF(served); i++)
        if (strcmp(name, served[i].name) == 0)
            return false;
    return symbol->st_shndx != SHN_UNDEF && strncmp(name, "JVM_", strlen("JVM_")) == 0;
}

static void add_refusals(const ElfFile *file)
{
    for (size_t i = 0; i < file->symbol_count && alias_count < TRAMPOLINE_COUNT; i++) {
        const Elf64_Sym *symbol = &file->symbols[i];
        char *name = needs_refusal(file, symbol) ? strdup(file->names + symbol->st_name) : NULL;
        if (name) {
            aliases[alias_count] = (Alias){name, trampoline_numbered(alias_count, refuse)};
            alias_count++;
        }
    }
}

/* A library may use what HotSpot brings into the process, such as libstdc++, and not say so. */
static void load_dependencies(const ElfFile *file)
{
    for (const Elf64_Dyn *entry = file->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED)
            dlopen(file->names + entry->d_un.d_val, RTLD_LAZY | RTLD_GLOBAL);
}

/* Without the JDK's file, a library that needs more than the served functions fails to link, and
 * the error names what it lacks. */
static void imitate_hotspot(void)
{
    char path[PATH_MAX];
    ElfFile file;
    snprintf(path, sizeof path, "%s/lib/server/" LIBJVM, image_jdk_dir());
    if (!elf_file_open(&file, path))
        return;
    add_refusals(&file);
    load_dependencies(&file);
    elf_file_close(&file);
}

/* The dynamic linker finds the stand-in by its name. A path would lead it to HotSpot. */
static const char *shun_hotspot(const char *path)
{
    char real[PATH_MAX];
    bool is_hotspot = path && strchr(path, '/') && realpath(path, real) &&
                      strcmp(strrchr(real, '/'), "/" LIBJVM) == 0;
    return is_hotspot ? LIBJVM : path;
}

const char *libjvm_load(void)
{
    static bool is_loaded;
    if (is_loaded)
        return NULL;
    if (!alias_count) {
        memcpy(aliases, served, sizeof served);
        alias_count = COUNT_OF(served);
        imitate_hotspot();
        trampoline_redirect_dlopen(shun_hotspot);
    }
    const char *error = alias_library_load(LIBJVM, SYMBOL_VERSION, aliases, alias_count);
    is_loaded = !error;
    return error;
}
