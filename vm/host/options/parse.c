#include "host/options/parse.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "gc/reservation.h"
#include "host/options/flags.h"
#include "host/options/log_option.h"
#include "host/options/spec_copy.h"
#include "runtime/library.h"

#define SELF_ATTACH_PROPERTY "jdk.attach.allowAttachSelf"

/* Properties that follow from the spec, and from agents. */
enum { IMPLIED_PROPERTIES = 5 };

enum { DEFAULT_TRACE_DEPTH = 1024, DEFAULT_SOFT_MS_PER_FREE_MIB = 1000 };

typedef enum {
    EXACT,  /* The name alone. */
    PREFIX, /* The value follows the name directly. */
    VALUED, /* The value follows an equals sign, or is the next word. */
    SCOPED, /* The name alone, or with a colon and a value. */
} Form;

typedef struct Option Option;
struct Option {
    const char *name;
    Form form;
    bool (*apply)(OptionParser *p, const Option *option,
                  const char *value); /* NULL to ignore it. */
    const char *text;                 /* What these mean is up to apply. */
    size_t offset;
    int number;
    int since; /* Unless 0, the first release that has it, and the last. */
    int until;
};

static bool set_switch(OptionParser *p, const Option *option, const char *value)
{
    (void)value;
    *(bool *)((char *)p->options + option->offset) = option->number;
    return true;
}

static bool set_verify(OptionParser *p, const Option *option, const char *value)
{
    (void)value;
    p->options->verify = option->number;
    return true;
}

static bool set_compile(OptionParser *p, const Option *option, const char *value)
{
    (void)value;
    p->options->compile = option->number;
    return true;
}

static bool set_size(OptionParser *p, const Option *option, const char *value)
{
    return option_read_size(p, value, (uint64_t *)((char *)p->options + option->offset));
}

/* For an alias of an -XX: flag. The flag's setting is option->text followed by value. */
static bool give_flag(OptionParser *p, const Option *option, const char *value)
{
    const char *setting = option_format(p, "%s%s", option->text, value);
    return setting && flags_give(p, setting);
}

static bool set_stack(OptionParser *p, const Option *option, const char *value)
{
    uint64_t size = 0;
    const char *kib = option_read_size(p, value, &size)
                          ? option_format(p, "%" PRIu64, (size + 1023) / 1024)
                          : NULL;
    return kib && give_flag(p, option, kib);
}

/* For an alias of -Xlog. What follows "-Xlog:" is option->text and then value, which is quoted if
 * option->number is set. */
static bool ask_for_log(OptionParser *p, const Option *option, const char *value)
{
    const char *text = option_format(p, option->number ? "%s\"%s\"" : "%s%s", option->text, value);
    return text && log_option_read(p, text);
}

static bool is_module_option(const char *key)
{
    return fnmatch("jdk.module.@(add@(exports|mods|opens|reads)|@(enable|illegal).native.access|"
                   "limitmods|patch|?(upgrade.)path)?(.*)",
                   key, FNM_EXTMATCH) == 0;
}

/* Any property of the management agent's turns it on. */
static bool notice_property(OptionParser *p, const char *key)
{
    return !starts_with(key, "com.sun.management") || flags_give(p, "+ManagementServer");
}

/* As on java, some properties are set only by options of their own. */
static bool define_property(OptionParser *p, const Option *option, const char *value)
{
    (void)option;
    int length = (int)strcspn(value, "=");
    const char *key = option_format(p, "%.*s", length, value);
    if (!key)
        return false;
    if (is_module_option(key))
        return option_warn(p, "it is ignored, since only the module options set it");
    if (strcmp(key, DIRECT_MEMORY_PROPERTY) == 0 ||
        (strcmp(key, "java.class.path") == 0 && p->is_before_own &&
         p->options->spec.classpath.count))
        return true;
    return notice_property(p, key) &&
           option_add_property(p, key, value[length] ? value + length + 1 : "");
}

static bool set_property(OptionParser *p, const Option *option, const char *value)
{
    return option_add_property(p, option->text, value);
}

static bool set_native_access(OptionParser *p, const Option *option, const char *value)
{
    return fnmatch("@(allow|warn|deny)", value, FNM_EXTMATCH) == 0
               ? set_property(p, option, value)
               : option_fail(p, "%s: expected allow, warn or deny", p->word);
}

static bool set_unsafe_access(OptionParser *p, const Option *option, const char *value)
{
    return fnmatch("@(allow|warn|debug|deny)", value, FNM_EXTMATCH) == 0
               ? set_property(p, option, value)
               : option_fail(p, "%s: expected allow, warn, debug or deny", p->word);
}

static bool set_finalization(OptionParser *p, const Option *option, const char *value)
{
    (void)option;
    p->options->no_finalization = strcmp(value, "disabled") == 0;
    return p->options->no_finalization || strcmp(value, "enabled") == 0 ||
           option_fail(p, "%s: expected enabled or disabled", p->word);
}

static bool set_task(OptionParser *p, const Option *option, const char *value)
{
    p->options->task = option->number;
    p->options->described_module = value;
    return !option->text || option_add_property(p, option->text, "true");
}

static bool enable_property(OptionParser *p, const Option *option, const char *value)
{
    (void)value;
    return option_add_property(p, option->text, "true");
}

static bool show_settings(OptionParser *p, const Option *option, const char *value)
{
    (void)option;
    (void)value;
    p->options->show_settings = p->word;
    return true;
}

static bool extend_boot_path(OptionParser *p, const Option *option, const char *value)
{
    const char *old = p->options->boot_path;
    p->options->boot_path = old ? option_format(p, "%s:%s", old, value) : value;
    return option_add_property(p, option->text, p->options->boot_path);
}

static bool add_agent(OptionParser *p, const Option *option, const char *value)
{
    (void)option;
    p->agents[p->options->agents.count++] = value;
    return true;
}

static bool extend_series(OptionParser *p, const Option *option, const char *value)
{
    return option_add_property(
        p, option_format(p, "%s.%u", option->text, p->series_lengths[option->number]++), value);
}

static bool set_assertions(OptionParser *p, const Option *option, const char *value)
{
    static const char ellipsis[] = "...";
    if (!*value) {
        p->options->user_assertions = option->number;
        return true;
    }
    int length = (int)strlen(value);
    int stem = length - (int)strlen(ellipsis);
    bool is_package = stem >= 0 && strcmp(value + stem, ellipsis) == 0;
    const char *name = option_format(p, "%.*s", is_package ? stem : length, value);
    p->rules[p->options->assertion_rule_count++] =
        (AssertionRule){name, is_package, option->number};
    return name != NULL;
}

static bool refuse(OptionParser *p, const Option *option, const char *value)
{
    (void)value;
    return option_fail(p, "%s: %s", p->word, option->text);
}

static bool warn(OptionParser *p, const Option *option, const char *value)
{
    (void)value;
    return option_warn(p, option->text);
}

static bool define_as_empty(OptionParser *p, const Option *option, const char *value)
{
    if (*value && strcmp(value, "\"\"") != 0)
        return option_fail(
            p, "%s: Java no longer has such folders; use the class path or the module path",
            p->word);
    return define_property(p, option, p->word + strlen("-D"));
}

#define SWITCH(name, member, on)                                                     \
    {                                                                                \
        name, EXACT, set_switch, .offset = offsetof(Options, member), .number = (on) \
    }
#define ALIAS(name, form, setting)               \
    {                                            \
        name, form, give_flag, .text = (setting) \
    }
#define SERIES(name, key, series)                                      \
    {                                                                  \
        name, VALUED, extend_series, .text = (key), .number = (series) \
    }
#define IGNORED(name, form)       \
    {                             \
        name, form, .apply = NULL \
    }
#define REFUSED(name, form, reason)          \
    {                                        \
        name, form, refuse, .text = (reason) \
    }

#define NO_DEBUGGER "Atoll has no debugger interface"
#define NOT_HERE "the class path is not a VM option; give it as the classpath"

/* The first that matches applies. */
static const Option table[] = {
    {"-Djava.endorsed.dirs=", PREFIX, .apply = define_as_empty},
    {"-Djava.ext.dirs=", PREFIX, .apply = define_as_empty},
    {"-D", PREFIX, .apply = define_property},
    ALIAS("-Xmx", PREFIX, "MaxHeapSize="),
    ALIAS("-mx", PREFIX, "MaxHeapSize="),
    ALIAS("-Xms", PREFIX, "InitialHeapSize="),
    ALIAS("-ms", PREFIX, "InitialHeapSize="),
    {"-Xss", PREFIX, set_stack, .text = "ThreadStackSize="},
    {"-ss", PREFIX, set_stack, .text = "ThreadStackSize="},
    ALIAS("-Xnoclassgc", EXACT, "-ClassUnloading"),
    ALIAS("-noclassgc", EXACT, "-ClassUnloading"),
    ALIAS("-Xrs", EXACT, "+ReduceSignalUsage"),

    {"-ea", SCOPED, set_assertions, .number = true},
    {"-enableassertions", SCOPED, set_assertions, .number = true},
    {"-da", SCOPED, set_assertions, .number = false},
    {"-disableassertions", SCOPED, set_assertions, .number = false},
    SWITCH("-esa", system_assertions, true),
    SWITCH("-enablesystemassertions", system_assertions, true),
    SWITCH("-dsa", system_assertions, false),
    SWITCH("-disablesystemassertions", system_assertions, false),

    {"-Xverify", EXACT, set_verify, .number = VERIFY_ALL},
    {"-Xverify:all", EXACT, set_verify, .number = VERIFY_ALL},
    {"-Xverify:remote", EXACT, set_verify, .number = VERIFY_REMOTE},
    {"-Xverify:none", EXACT, set_verify, .number = VERIFY_NONE},
    {"-Xfuture", EXACT, set_verify, .number = VERIFY_ALL, .until = 21},
    {"-verify", EXACT, set_verify, .number = VERIFY_ALL},
    {"-verifyremote", EXACT, set_verify, .number = VERIFY_REMOTE},
    {"-noverify", EXACT, set_verify, .number = VERIFY_NONE},
    SWITCH("--enable-preview", enable_preview, true),
    {"--finalization=", PREFIX, set_finalization, .since = 21},
    SWITCH("-verbose", verbose_class, true),
    SWITCH("-verbose:class", verbose_class, true),
    {"-verbose:gc", EXACT, ask_for_log, .text = "gc"},
    {"-verbosegc", EXACT, ask_for_log, .text = "gc"},
    {"-verbose:jni", EXACT, ask_for_log, .text = "jni+resolve"},
    {"-verbose:module", EXACT, ask_for_log, .text = "module+load"},
    {"-Xloggc:", PREFIX, ask_for_log, .text = "gc:", .number = true},
    {"-Xlog", SCOPED, ask_for_log, .text = ""},

    {"-p", VALUED, set_property, .text = "jdk.module.path"},
    {"--module-path", VALUED, set_property, .text = "jdk.module.path"},
    {"--upgrade-module-path", VALUED, set_property, .text = "jdk.module.upgrade.path"},
    {"--limit-modules", VALUED, set_property, .text = "jdk.module.limitmods"},
    {"--source", VALUED, set_property, .text = SOURCE_PROPERTY},
    SERIES("--add-modules", "jdk.module.addmods", ADD_MODULES),
    SERIES("--add-opens", "jdk.module.addopens", ADD_OPENS),
    SERIES("--add-exports", "jdk.module.addexports", ADD_EXPORTS),
    SERIES("--add-reads", "jdk.module.addreads", ADD_READS),
    SERIES("--patch-module", "jdk.module.patch", PATCH),
    SERIES("--enable-native-access", "jdk.module.enable.native.access", NATIVE),
    {"--illegal-native-access=", PREFIX, set_native_access,
     .text = "jdk.module.illegal.native.access", .since = 25},
    {"--sun-misc-unsafe-memory-access=", PREFIX, set_unsafe_access,
     .text = "sun.misc.unsafe.memory.access", .since = 25},
    {"-Xbootclasspath/a:", PREFIX, extend_boot_path, .text = "jdk.boot.class.path.append"},

    {"--dry-run", EXACT, set_task, .number = TASK_DRY_RUN},
    {"--list-modules", EXACT, set_task, .number = TASK_LIST_MODULES},
    {"-d", VALUED, set_task, .number = TASK_DESCRIBE_MODULE},
    {"--describe-module", VALUED, set_task, .number = TASK_DESCRIBE_MODULE},
    {"--validate-modules", EXACT, set_task, .text = "jdk.module.validation", .number = TASK_BOOT},
    {"--show-module-resolution", EXACT, enable_property, .text = "jdk.module.showModuleResolution"},
    {"-XshowSettings", SCOPED, .apply = show_settings},

    {"-Xint", EXACT, set_compile, .number = COMPILE_NEVER},
    {"-Xmixed", EXACT, set_compile, .number = COMPILE_HOT},
    {"-Xcomp", EXACT, set_compile, .number = COMPILE_ALWAYS},
    SWITCH("-Xjit:check", check_compiler, true),
    SWITCH("-Xjit:deopt", stress_deoptimization, true),
    SWITCH("-Xjit:perf-map", perf_map, true),
    SWITCH("-Xgc:stress", stress_collector, true),
    SWITCH("-Xgc:hibernate", stress_hibernation, true),
    SWITCH("-Xgc:snapshot", stress_snapshots, true),
    SWITCH("-Xgc:verify", verify_heap, true),
    {"-Xgc:every=", PREFIX, set_size, .offset = offsetof(Options, collect_every)},
    SWITCH("-Xrecords:off", no_records, true),
    SWITCH("-Xrecords:on", no_records, false),

    REFUSED("-agentlib:jdwp", PREFIX, NO_DEBUGGER),
    REFUSED("-Xrunjdwp", PREFIX, NO_DEBUGGER),
    {"-javaagent:", PREFIX, .apply = add_agent},
    REFUSED("-agentlib:", PREFIX, NO_NATIVE_AGENTS),
    REFUSED("-agentpath:", PREFIX, NO_NATIVE_AGENTS),
    REFUSED("-Xrun", PREFIX, NO_NATIVE_AGENTS),
    REFUSED("-XX:StartFlightRecording", PREFIX, NO_RECORDER),
    REFUSED("-XX:FlightRecorderOptions", PREFIX, NO_RECORDER),
    REFUSED("-Xbootclasspath", PREFIX, "Java can only append, with -Xbootclasspath/a"),
    REFUSED("-XX:VMOptionsFile=", PREFIX, "give the file's options directly"),
    REFUSED("-XX:Flags=", PREFIX, "give the file's options directly"),
    REFUSED("-cp", EXACT, NOT_HERE),
    REFUSED("-classpath", EXACT, NOT_HERE),
    REFUSED("--class-path", PREFIX, NOT_HERE),

    REFUSED("-Xshare:dump", EXACT, NO_ARCHIVES),
    ALIAS("-Xcheck:jni", EXACT, "+CheckJNICalls"),
    {"--illegal-access=", PREFIX, warn, .text = "Java ignores it since 17; use --add-opens"},
    ALIAS("-XX:", PREFIX, ""),

    /* These tune HotSpot, or do nothing there either. */
    ALIAS("-Xmn", PREFIX, "NewSize="),
    ALIAS("-Xbatch", EXACT, "-BackgroundCompilation"),
    IGNORED("-server", EXACT),
    IGNORED("-client", EXACT),
    IGNORED("-Xdebug", EXACT),
    IGNORED("-Xdiag", EXACT),
    IGNORED("-Xmaxf", PREFIX),
    IGNORED("-Xminf", PREFIX),
    {"-Xnoagent", EXACT, .until = 21},
    IGNORED("-Xshare:auto", EXACT),
    IGNORED("-Xshare:off", EXACT),
    IGNORED("-Xshare:on", EXACT),
};

/* The table's entry for word, or NULL. Sets *value to what follows the name and its separator. */
static const Option *find_option(const char *word, const char **value)
{
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        size_t length = strlen(option->name);
        if (strncmp(word, option->name, length) != 0)
            continue;
        const char *rest = word + length;
        bool has_separator =
            (option->form == VALUED && *rest == '=') || (option->form == SCOPED && *rest == ':');
        if (option->form == PREFIX || !*rest || has_separator) {
            *value = rest + has_separator;
            return option;
        }
    }
    return NULL;
}

static bool is_in_release(const Option *option, int release)
{
    return release == ATOLL_ANY_RELEASE ||
           (option->since <= release && (!option->until || release <= option->until));
}

static void look_for_leniency(OptionParser *p, AtollStrings words)
{
    for (size_t i = 0; i < words.count; i++)
        if (fnmatch("-XX:[+-]IgnoreUnrecognizedVMOptions", words.items[i], 0) == 0)
            p->ignores_unknown = strchr(words.items[i], '+') != NULL;
}

static bool read_words(OptionParser *p, AtollStrings words)
{
    for (size_t i = 0; i < words.count; i++) {
        p->word = words.items[i];
        const char *value = NULL;
        const Option *option = find_option(p->word, &value);
        if (option && !is_in_release(option, p->options->spec.release))
            option = NULL;
        if (!option && p->ignores_unknown)
            continue;
        if (!option)
            return option_fail(p, "%s: unrecognized option", p->word);
        if (option->form == VALUED && strcmp(p->word, option->name) == 0 && i + 1 < words.count) {
            value = words.items[++i];
            /* Programs pass the joined form on to the JVMs that they start. */
            const char *name = strcmp(option->name, "-p") == 0 ? "--module-path" : option->name;
            p->word = option_format(p, "%s=%s", name, value);
            if (!p->word)
                return false;
        }
        if (option->form == VALUED && !*value)
            return option_fail(p, "%s: needs a value", option->name);
        p->arguments[p->options->arguments.count++] = p->word;
        if (option->apply && !option->apply(p, option, value))
            return false;
    }
    return true;
}

/* Splits a variable of the environment at white space outside quotes, which are dropped. */
static bool split_variable(const OptionParser *p, const char *name, AtollStrings *words)
{
    const char *text = options_env(p->options, name);
    if (!text)
        return true;
    const char **items = option_allocate(p, (strlen(text) / 2 + 1) * sizeof *items);
    char *out = items ? option_allocate(p, strlen(text)) : NULL;
    for (words->items = items; out && *text; text += *text != 0) {
        if (isspace((unsigned char)*text))
            continue;
        items[words->count++] = out;
        char quote = 0;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? '\0' : *text;
            else
                *out++ = *text;
        }
        if (quote)
            return option_fail(p, "Unmatched quote in %s", name);
        *out++ = 0;
    }
    return out != NULL;
}

static bool add_spec_properties(OptionParser *p, const AtollSpec *spec)
{
    const char *unused = NULL;
    if (spec->source_file &&
        !extend_series(p, find_option("--add-modules", &unused), "ALL-DEFAULT"))
        return false;
    if (p->options->starts_management &&
        !extend_series(p, find_option("--add-modules", &unused), "jdk.management.agent"))
        return false;
    /* Otherwise it is a root module anyway, and naming it would call for another template. */
    if (p->options->agents.count &&
        (spec->module || options_property(p->options, "jdk.module.limitmods")) &&
        !extend_series(p, find_option("--add-modules", &unused), "java.instrument"))
        return false;
    if (spec->module &&
        !option_add_property(
            p, "jdk.module.main",
            option_format(p, "%.*s", (int)strcspn(spec->module, "/"), spec->module)))
        return false;
    /* Libraries that attach to their own JVM otherwise start a process to do it for them. */
    if (p->options->kind == ISOLATE_HOSTED && !spec->allow_exec &&
        !options_property(p->options, SELF_ATTACH_PROPERTY))
        option_add_property(p, SELF_ATTACH_PROPERTY, "true");
    for (size_t i = 0; i < spec->properties.count; i++)
        option_add_property(p, spec->properties.items[i].key, spec->properties.items[i].value);
    return true;
}

/* For -XX:-UseContainerSupport: goes by the machine's processors and memory, not the cgroup's. */
static void measure_machine(OptionParser *p)
{
    Options *options = p->options;
    cpu_set_t allowed;
    if (!options->processors && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        options->processors = CPU_COUNT(&allowed);
    if (!p->sizes.ram_bytes && (options_stand_alone(options) || p->sizes.max_ram_percent > 0))
        p->sizes.ram_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static bool settle_sizes(OptionParser *p)
{
    Options *options = p->options;
    uint64_t heap = options->spec.limits.heap_bytes;
    if (heap && heap < HEAP_MIN_BYTES)
        return option_fail(p, "limits.heap_bytes: a heap needs at least %d MiB",
                           (int)(HEAP_MIN_BYTES >> 20));
    if (options->ignores_container)
        measure_machine(p);
    Sizes sizes = sizing_settle(options_stand_alone(options), options->spec.limits, &p->sizes);
    options->spec.limits = sizes.limits;
    options->default_limits = sizes.defaults;
    options->heap_bytes = sizes.limits.heap_bytes;
    options->direct_bytes = sizes.direct_bytes;
    options->is_direct_by_option =
        p->sizes.has_direct_bytes && sizes.direct_bytes == p->sizes.direct_bytes;
    options->stack_bytes = sizes.thread_stack_bytes;
    return true;
}

static bool make_room(OptionParser *p, size_t words)
{
    Options *options = p->options;
    size_t properties = words + IMPLIED_PROPERTIES + options->spec.properties.count;
    options->arguments.items = p->arguments = option_allocate(p, words * sizeof(char *));
    options->warnings.items = p->warnings = option_allocate(p, words * sizeof(char *));
    options->agents.items = p->agents = option_allocate(p, words * sizeof(char *));
    options->properties.items = p->properties = option_allocate(p, properties * sizeof(AtollPair));
    options->assertion_rules = p->rules = option_allocate(p, words * sizeof(AssertionRule));
    options->flags = p->flags = option_allocate(p, (words + 1) * sizeof(FlagSetting));
    options->gc_logs = p->gc_logs = option_allocate(p, words * sizeof(GcLog));
    return p->arguments && p->warnings && p->agents && p->properties && p->rules && p->flags &&
           p->gc_logs;
}

static bool parse(OptionParser *p)
{
    enum { FIRST, LAUNCHER, OWN, LAST, SOURCE_COUNT };
    Options *options = p->options;
    if (!spec_copy_into(options->space, &options->spec))
        return option_fail(p, "out of memory");
    /* Of a JDK that has no release file, the release is not known until its classes are read. */
    if (!options->spec.release)
        options->spec.release = library_release() ? library_release() : ATOLL_ANY_RELEASE;
    AtollStrings words[SOURCE_COUNT] = {[OWN] = options->spec.vm_options};
    if (!split_variable(p, OPTIONS_FIRST_VARIABLE, &words[FIRST]) ||
        (options->kind == ISOLATE_HOSTED && !options_have_launcher(options) &&
         !split_variable(p, OPTIONS_LAUNCHER_VARIABLE, &words[LAUNCHER])) ||
        !split_variable(p, OPTIONS_LAST_VARIABLE, &words[LAST]) ||
        !make_room(p, words[FIRST].count + words[LAUNCHER].count + words[OWN].count +
                          words[LAST].count))
        return false;
    for (int i = 0; i < SOURCE_COUNT; i++)
        look_for_leniency(p, words[i]);
    for (int i = 0; i < SOURCE_COUNT; i++) {
        p->is_before_own = i == FIRST;
        if (!read_words(p, words[i]))
            return false;
    }
    for (size_t i = 0; i < options->spec.properties.count; i++) {
        p->word = options->spec.properties.items[i].key;
        if (!notice_property(p, p->word))
            return false;
    }
    return flags_settle(p) && add_spec_properties(p, &options->spec) && settle_sizes(p);
}

const Options *options_parse(const AtollSpec *spec, IsolateKind kind, AtollError *error)
{
    Space *space = space_new_private();
    Options *options = space ? (Options *)space_alloc(space, sizeof *options) : NULL;
    OptionParser parser = {.options = options, .error = error};
    if (options) {
        *options = (Options){
            .kind = kind,
            .space = space,
            .spec = *spec,
            .verify = VERIFY_REMOTE,
            .compile = COMPILE_HOT,
            .max_trace_depth = DEFAULT_TRACE_DEPTH,
            .soft_ms_per_free_mib = DEFAULT_SOFT_MS_PER_FREE_MIB,
        };
    }
    if (options ? parse(&parser) : option_fail(&parser, "out of memory"))
        return options;
    space_free(space);
    return NULL;
}

void options_free(const Options *options)
{
    space_free(options->space);
}
