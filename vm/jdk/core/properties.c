#include "jdk/core/properties.h"

#include <argz.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "classes/image.h"
#include "jdk/core/class_path.h"
#include "jdk/core/locale.h"
#include "jdk/lang/build.h"
#include "jdk/leaves/leaves.h"
#include "jdk/release.h"
#include "os/allowance.h"
#include "os/processor.h"
#include "runtime/isolate.h"
#include "runtime/library.h"

/* Properties that tell a template what it cannot work out for itself. Java code never sees them. */
#define STAGE_KEY "atoll.boot"
#define ENCODING_KEY "atoll.encoding"

#define NATIVE_ACCESS_KEY "jdk.module.enable.native.access."
#define ILLEGAL_ACCESS_KEY "jdk.module.illegal.native.access"

#define LIBRARY_PATH                                                                    \
    "/usr/java/packages/lib:/usr/lib/" PROCESSOR_TRIPLET "/jni:/lib/" PROCESSOR_TRIPLET \
    ":/usr/lib/" PROCESSOR_TRIPLET ":/usr/lib/jni:/lib:/usr/lib"
#define PUT_DESCRIPTOR "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"

enum { MIN_WARM_HEAP_BYTES = 16 << 20 };

static bool starts_with_any(const char *key, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (starts_with(key, *prefixes))
            return true;
    return false;
}

/* Whether classes that are initialised in a template read and keep this property. Each value of
 * such a property needs a template of its own. */
static bool shapes_template(const char *key)
{
    static const char *const prefixes[] = {"file.encoding",
                                           "sun.stdout.encoding",
                                           "stdin.encoding",
                                           "stdout.encoding",
                                           "stderr.encoding",
                                           "jdk.reflect.",
                                           "jdk.invoke.",
                                           "jdk.traceVirtualThreadLocals",
                                           "jdk.io.useMonitors",
                                           "jdk.net.url.delayParsing",
                                           NATIVE_ACCESS_KEY,
                                           ILLEGAL_ACCESS_KEY,
                                           "sun.stderr.encoding",
                                           "line.separator",
                                           "file.separator",
                                           "path.separator",
                                           "java.home",
                                           "java.lang.",
                                           "sun.io.use",
                                           "sun.misc.URLClassPath.",
                                           "jdk.net.URLClassPath.",
                                           "sun.reflect.",
                                           "jdk.internal.lambda.",
                                           "jdk.disableSerialConstructorChecks",
                                           "java.security.debug",
                                           "java.security.auth.debug",
                                           "java.locale.useOldISOCodes",
                                           "sun.nio.PageAlignDirectMemory",
                                           "jdk.nio.zipfs",
                                           "jdk.util.jar.",
                                           "jdk.jar.",
                                           "jdk.util.zip.",
                                           "java.util.Arrays.useLegacyMergeSort",
                                           "sun.boot.library.path",
                                           "jdk.includeInExceptions",
                                           "java.protocol.handler.pkgs",
                                           "org.openjdk.java.util.stream.tripwire",
                                           NULL};
    return starts_with_any(key, prefixes);
}

/* The properties that java sets whatever its options say. */
static bool is_read_only(const char *key)
{
    static const char *const keys[] = {
        "java.class.version",
        "java.runtime.name",
        "java.runtime.version",
        "java.specification.name",
        "java.specification.vendor",
        "java.specification.version",
        "java.vendor",
        "java.vendor.url",
        "java.vendor.url.bug",
        "java.version",
        "java.version.date",
        "java.vm.compressedOopsMode",
        "java.vm.info",
        "java.vm.name",
        "java.vm.specification.name",
        "java.vm.specification.vendor",
        "java.vm.specification.version",
        "java.vm.vendor",
        "java.vm.version",
        "jdk.debug",
        "native.encoding",
        "sun.java.launcher",
        "sun.jnu.encoding",
        "sun.management.compiler",
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

BootStage properties_boot_stage(const Options *options)
{
    static const char *const module_options[] = {"jdk.module.", NULL};
    static const char *const added_later[] = {"jdk.module.addopens.", "jdk.module.addexports.",
                                              "jdk.module.addreads.", NULL};
    const char *chosen = options_property(options, STAGE_KEY);
    if (chosen && options->spec.main_class && !*options->spec.main_class)
        return (BootStage)(*chosen - '0');
    for (size_t i = 0; i < options->properties.count; i++) {
        const char *key = options->properties.items[i].key;
        bool names_no_module = starts_with(key, ILLEGAL_ACCESS_KEY) ||
                               (starts_with(key, NATIVE_ACCESS_KEY) &&
                                strcmp(options->properties.items[i].value, "ALL-UNNAMED") == 0);
        if (starts_with_any(key, module_options) && !starts_with_any(key, added_later) &&
            !names_no_module)
            return BOOT_BEFORE_MODULES;
    }
    /* A warm template has already read the default library path, and would take up too much of a
     * small heap. It has also loaded classes that an agent expects to see loading. */
    bool is_unusual = options_property(options, "java.library.path") ||
                      options_env(options, "LD_LIBRARY_PATH") ||
                      options->heap_bytes < MIN_WARM_HEAP_BYTES || options->agents.count;
    return options->kind == ISOLATE_FOREGROUND || is_unusual ? BOOT_COLD : BOOT_WARM;
}

__attribute__((format(printf, 3, 4))) static bool add_option(char **key, size_t *size,
                                                             const char *format, ...)
{
    char *option = NULL;
    va_list args;
    va_start(args, format);
    bool ok = vasprintf(&option, format, args) >= 0;
    va_end(args);
    if (ok) {
        ok = argz_add(key, size, option) == 0;
        free(option);
    }
    return ok;
}

/* The key is read as options, and -D cannot set the properties of the module system. */
static bool add_property(char **key, size_t *size, AtollPair pair)
{
    if (starts_with(pair.key, NATIVE_ACCESS_KEY))
        return add_option(key, size, "--enable-native-access=%s", pair.value);
    if (starts_with(pair.key, ILLEGAL_ACCESS_KEY))
        return add_option(key, size, "--illegal-native-access=%s", pair.value);
    return add_option(key, size, "-D%s=%s", pair.key, pair.value);
}

static bool is_encoding(const char *key)
{
    return shapes_template(key) && ends_with(key, ".encoding");
}

static bool make_key(const Options *options, bool is_plain, char **key, size_t *size)
{
    static const char *const jdk_packages[] = {"java", "jdk", "sun", NULL};
    Locale locale = locale_of(options);
    bool ok = add_option(key, size, "-D" STAGE_KEY "=%d", (int)properties_boot_stage(options)) &&
              add_option(key, size, "-D" ENCODING_KEY "=%s", locale.encoding) &&
              (is_plain || !options->system_assertions || add_option(key, size, "-esa"));
    /* From 21 on, the library asks whether previews are enabled, and keeps the answer. */
    if (ok && !is_plain && options->enable_preview && release_is(FROM_21))
        ok = add_option(key, size, "--enable-preview");

    /* A terminal is written in the locale's encoding, whatever file.encoding says. From 21 on,
     * every stream is. */
    for (int fd = STDOUT_FILENO; ok && release_is(IN_17) && fd <= STDERR_FILENO; fd++)
        if (options->kind == ISOLATE_FOREGROUND ? isatty(fd)
                                                : options->spec.caller.terminals & 1 << fd)
            ok = add_option(key, size, "-Dsun.std%s.encoding=%s",
                            fd == STDOUT_FILENO ? "out" : "err", locale.encoding);

    /* Many programs are told the encoding that they would have anyway. */
    const char *encoding = options_property(options, "file.encoding");
    bool says_default =
        encoding && strcmp(encoding, release_is(IN_17) ? locale.encoding : "UTF-8") == 0;
    for (size_t i = 0; ok && i < options->properties.count; i++) {
        AtollPair pair = options->properties.items[i];
        bool is_default = says_default && strcmp(pair.key, "file.encoding") == 0;
        if (!is_default && (is_plain ? is_encoding(pair.key) : shapes_template(pair.key)))
            ok = add_property(key, size, pair);
    }
    for (size_t i = 0; ok && !is_plain && i < options->assertion_rule_count; i++) {
        AssertionRule rule = options->assertion_rules[i];
        if (starts_with_any(rule.name, jdk_packages))
            ok = add_option(key, size, "-%ca:%s%s", rule.enabled ? 'e' : 'd', rule.name,
                            rule.is_package ? "..." : "");
    }
    if (!ok) {
        free(*key);
        *key = NULL;
    }
    return ok;
}

bool library_template_key(const Options *options, char **key, size_t *size)
{
    return make_key(options, false, key, size);
}

bool library_plain_template_key(const Options *options, char **key, size_t *size)
{
    return make_key(options, true, key, size);
}

typedef struct {
    struct utsname system;
    const char *user_name;
    const char *user_home;
    char strings[4096];
} Surroundings;

static void look_around(Surroundings *found)
{
    struct passwd entry;
    struct passwd *user = NULL;
    uname(&found->system);
    getpwuid_r(getuid(), &entry, found->strings, sizeof found->strings, &user);
    found->user_name = user ? user->pw_name : "?";
    found->user_home = user ? user->pw_dir : "?";
}

/* template_natives.c lists all that a template can learn. */
void library_describe_surroundings(FILE *out)
{
    Surroundings found;
    look_around(&found);
    fprintf(out, "%s %s\n%s %s\n%d processors, leaves %" PRIx64 "\n", found.system.sysname,
            found.system.release, found.user_name, found.user_home, allowance_processors(),
            leaves_supported());
}

/* System.setProperties(null) starts over from the properties that the isolate began with. */
static Object *saved_properties(Thread *t)
{
    const Class *vm = JDK_LOAD(t, "jdk/internal/misc/VM");
    Handle saved = handle_new(t, ref_decode(t, *(Ref *)native_static(t, vm, "savedProps")));
    Object *set = call_virtual(t, handle_get(saved), "keySet", "()Ljava/util/Set;").l;
    Handle keys = handle_new(t, call_virtual(t, set, "toArray", "()[Ljava/lang/Object;").l);
    size_t count = handle_get(keys) ? (size_t)array_length(handle_get(keys)) : 0;
    Handle pairs = build_array(t, exception_pending(t) ? NULL : known.string, (int64_t)(2 * count));
    for (size_t i = 0; i < count && !exception_pending(t); i++) {
        Object *key = array_get(t, handle_get(keys), i);
        array_set(t, handle_get(pairs), 2 * i, key);
        build_element(
            t, pairs, 2 * i + 1,
            call_virtual(t, handle_get(saved), "get", "(Ljava/lang/Object;)Ljava/lang/Object;", key)
                .l);
    }
    return handle_get(pairs);
}

static Object *vm_properties(Thread *t)
{
    if (!isolate_is_template(t->isolate))
        return saved_properties(t);
    Surroundings found;
    look_around(&found);
    const AtollPair fixed[] = {
        {"java.home", image_jdk_dir()},
        {"sun.boot.library.path", scratch_printf(t, "%s/lib", image_jdk_dir())},
        {"java.library.path", LIBRARY_PATH},
        {"java.class.path", ""},
        {"java.io.tmpdir", "/tmp"},
        /* Java libraries choose code paths by these properties, and recognise only OpenJDK's
         * wording. */
        {"java.vm.name", "OpenJDK 64-Bit Server VM (Atoll)"},
        {"java.vm.version", scratch_printf(t, "%s+0-Atoll-" ATOLL_VERSION, library_version())},
        {"java.vm.compressedOopsMode", "Non-zero based"},
        {"java.vm.vendor", "Atoll"},
        {"java.vm.info", "mixed mode"},
        {"java.vm.specification.name", "Java Virtual Machine Specification"},
        {"java.vm.specification.vendor", "Oracle Corporation"},
        {"java.vm.specification.version", scratch_printf(t, "%d", library_release())},
        {"jdk.debug", "release"},
        {"sun.java.launcher", "SUN_STANDARD"},
        {"sun.management.compiler", "Atoll"},
        {"os.name", found.system.sysname},
        {"os.version", found.system.release},
        {"os.arch", PROCESSOR_JAVA_NAME},
        {"sun.arch.data.model", "64"},
        {"sun.cpu.endian", "little"},
        {"sun.io.unicode.encoding", "UnicodeLittle"},
        {"file.separator", "/"},
        {"path.separator", ":"},
        {"line.separator", "\n"},
        {"user.dir", "/"},
        {"user.name", found.user_name},
        {"user.home", found.user_home},
        {"user.language", LOCALE_DEFAULT_LANGUAGE},
    };
    AtollPairs given = t->isolate->options->properties;
    size_t count = COUNT_OF(fixed) + given.count;
    Handle pairs = build_array(t, exception_pending(t) ? NULL : known.string, (int64_t)(2 * count));
    for (size_t i = 0, at = 0; i < count && !exception_pending(t); i++) {
        AtollPair pair = i < COUNT_OF(fixed) ? fixed[i] : given.items[i - COUNT_OF(fixed)];
        if ((i < COUNT_OF(fixed) || shapes_template(pair.key)) &&
            build_element(t, pairs, at++, string_new(t, pair.key)))
            build_element(t, pairs, at++, string_new(t, pair.value));
    }
    return handle_get(pairs);
}

/* Gives only the locale's encoding. vm_properties supplies all the other platform properties. */
static Object *platform_properties(Thread *t)
{
    static const struct {
        const char *name;
        Releases releases;
    } indexes[] = {{"_sun_jnu_encoding_NDX", IN_ALL}, {"_native_encoding_NDX", IN_25}};

    const Class *raw = JDK_LOAD(t, "jdk/internal/util/SystemProps$Raw");
    if (!raw)
        return NULL;
    Handle values = build_array(t, known.string, *(int32_t *)native_static(t, raw, "FIXED_LENGTH"));
    Locale own = locale_of(t->isolate->options);
    const char *encoding = isolate_is_template(t->isolate)
                               ? options_property(t->isolate->options, ENCODING_KEY)
                               : own.encoding;
    for (size_t i = 0; i < COUNT_OF(indexes) && !exception_pending(t); i++) {
        if (!release_is(indexes[i].releases))
            continue;
        int32_t index = *(int32_t *)native_static(t, raw, indexes[i].name);
        build_element(t, values, (size_t)index, string_new(t, encoding));
    }
    return handle_get(values);
}

static Object *system_properties(const Thread *t)
{
    return ref_decode(t, *(Ref *)native_static(t, jdk.system, "props"));
}

Object *properties_get(Thread *t, const char *key)
{
    Object *string = exception_pending(t) ? NULL : string_new(t, key);
    return call_virtual(t, system_properties(t), "getProperty",
                        "(Ljava/lang/String;)Ljava/lang/String;", string)
        .l;
}

/* The class library keeps two copies of the properties: System.props, and VM.savedProps, which the
 * program cannot change. */
static void put(Thread *t, const char *key, const char *value)
{
    static const char *const saved_only[] = {DIRECT_MEMORY_PROPERTY, "sun.java.launcher.diag",
                                             "jdk.boot.class.path.append", NULL};
    if (!value || exception_pending(t))
        return;
    HANDLE_SCOPE(t);
    const Class *vm = JDK_LOAD(t, "jdk/internal/misc/VM");
    Handle name = handle_new(t, string_new(t, key));
    Handle text = handle_new(t, handle_get(name) ? string_new(t, value) : NULL);
    call_virtual(t, ref_decode(t, *(Ref *)native_static(t, vm, "savedProps")), "put",
                 PUT_DESCRIPTOR, handle_get(name), handle_get(text));
    if (!starts_with_any(key, saved_only))
        call_virtual(t, system_properties(t), "put", PUT_DESCRIPTOR, handle_get(name),
                     handle_get(text));
}

static void put_locale_part(Thread *t, const char *key, const char *display, const char *format)
{
    if (options_property(t->isolate->options, key))
        return;
    if (*display && strcmp(display, LOCALE_DEFAULT_LANGUAGE) != 0)
        put(t, key, display);
    const char *format_key = scratch_printf(t, "%s.format", key);
    if (*format && strcmp(display, format) != 0)
        put(t, format_key, format);
}

static const char *command_line(Thread *t, const AtollSpec *spec)
{
    const char *first = spec->main_class ? spec->main_class
                        : spec->jar      ? spec->jar
                        : spec->module   ? spec->module
                                         : spec->source_file;
    if (!first)
        return NULL;
    size_t size = strlen(first) + 1;
    for (size_t i = 0; i < spec->args.count; i++)
        size += strlen(spec->args.items[i]) + 1;
    char *line = scratch_alloc(t, size);
    char *end = line ? stpcpy(line, first) : NULL;
    for (size_t i = 0; line && i < spec->args.count; i++)
        end = stpcpy(stpcpy(end, " "), spec->args.items[i]);
    return line;
}

bool properties_install(Thread *t)
{
    HANDLE_SCOPE(t);
    const Options *options = t->isolate->options;
    Locale locale = locale_of(options);
    put_locale_part(t, "user.language", locale.display.language, locale.format.language);
    put_locale_part(t, "user.country", locale.display.country, locale.format.country);
    put_locale_part(t, "user.script", locale.display.script, locale.format.script);
    put_locale_part(t, "user.variant", locale.display.variant, locale.format.variant);
    if (options->compile != COMPILE_HOT)
        put(t, "java.vm.info",
            options->compile == COMPILE_NEVER ? "interpreted mode" : "compiled mode");

    const char *libraries = options_env(options, "LD_LIBRARY_PATH");
    if (libraries)
        put(t, "java.library.path", scratch_printf(t, "%s:" LIBRARY_PATH, libraries));
    if (!options_property(options, "java.home"))
        put(t, "java.home", options->spec.java_home);
    put(t, "user.dir", options->spec.cwd);
    if (options->spec.files.own_dir)
        put(t, "user.home", options->spec.files.own_dir);
    if (options->spec.files.has_own_temp && options->spec.files.own_dir)
        put(t, "java.io.tmpdir", options->spec.files.own_dir);
    put(t, "sun.java.command", command_line(t, &options->spec));
    for (size_t i = 0; i < options->properties.count; i++)
        if (!shapes_template(options->properties.items[i].key) &&
            !is_read_only(options->properties.items[i].key))
            put(t, options->properties.items[i].key, options->properties.items[i].value);
    if (options->spec.jar || !options_property(options, "java.class.path"))
        put(t, "java.class.path", class_path_expand(t, &options->spec));
    return !exception_pending(t);
}

static const Native natives[] = {
    NATIVE("vmProperties()L", vm_properties),
    NATIVE("platformProperties()L", platform_properties),
};

const NativeClass property_natives[] = {
    NATIVE_CLASS("jdk/internal/util/SystemProps$Raw", natives),
    {0},
};
