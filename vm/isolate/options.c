#include "isolate/options.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gc/reservation.h"
#include "isolate/spec_copy.h"

#define STACK_MAX_BYTES ((uint64_t)1 << 30)

/* Properties that follow from the spec's module or source file. */
enum { IMPLIED_PROPERTIES = 2 };

enum { MAX_PROCESSORS = 1 << 16, DEFAULT_TRACE_DEPTH = 1024 };

/* Options that may be repeated, each time setting the next of a numbered series of properties. */
typedef enum { ADD_MODULES, ADD_OPENS, ADD_EXPORTS, ADD_READS, PATCH, NATIVE, SERIES_COUNT } Series;

typedef struct {
    Options *options;
    AtollError *error;
    const char *word; /* The option being read, as it was given. */
    /* These have room for an entry from every option. */
    const char **arguments;
    AtollPair *properties;
    AssertionRule *rules;
    unsigned series_lengths[SERIES_COUNT];
    SizeOptions sizes;
} Parser;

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
    bool (*apply)(Parser *p, const Option *option, const char *value); /* NULL to ignore it. */
    const char *text; /* What these mean is up to apply. */
    size_t offset;
    int number;
};

__attribute__((format(printf, 2, 3))) static bool fail(const Parser *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(p->error->message, sizeof p->error->message, format, args);
    va_end(args);
    return false;
}

/* These two return NULL, with the error set, when out of memory. */
static void *allocate(const Parser *p, size_t size)
{
    const void *memory = space_alloc(p->options->space, size + 1);
    if (!memory)
        fail(p, "out of memory");
    return memory ? space_writable(memory) : NULL;
}

__attribute__((format(printf, 2, 3))) static char *format_text(const Parser *p, const char *format,
                                                               ...)
{
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *text = allocate(p, length);
    if (text) {
        va_start(args, format);
        (void)vsnprintf(text, length + 1, format, args);
        va_end(args);
    }
    return text;
}

/* Passes on the failure that made either text NULL. */
static bool add_property(Parser *p, const char *key, const char *value)
{
    p->properties[p->options->properties.count++] = (AtollPair){key, value};
    return key && value;
}

static bool read_size(const Parser *p, const char *text, uint64_t *size)
{
    static const char units[] = "kmgt";
    char *end = NULL;
    errno = 0;
    *size = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    const char *unit = *end && !end[1] ? strchr(units, tolower((unsigned char)*end)) : NULL;
    uint64_t scale = unit ? UINT64_C(1) << 10 * (unit - units + 1) : 1;
    if (!isdigit((unsigned char)*text) || errno || (*end && !unit) ||
        __builtin_mul_overflow(*size, scale, size))
        return fail(p, "%s: expected a size, such as 512k, 64m or 2g", p->word);
    return true;
}

static bool set_flag(Parser *p, const Option *option, const char *value)
{
    (void)value;
    *(bool *)((char *)p->options + option->offset) = option->number;
    return true;
}

static bool set_verify(Parser *p, const Option *option, const char *value)
{
    (void)value;
    p->options->verify = option->number;
    return true;
}

static bool set_compile(Parser *p, const Option *option, const char *value)
{
    (void)value;
    p->options->compile = option->number;
    return true;
}

static bool set_size(Parser *p, const Option *option, const char *value)
{
    return read_size(p, value, (uint64_t *)((char *)p->options + option->offset));
}

static bool check_size(Parser *p, const Option *option, const char *value)
{
    (void)option;
    uint64_t size = 0;
    return read_size(p, value, &size);
}

static bool set_memory_size(Parser *p, const Option *option, const char *value)
{
    return read_size(p, value, (uint64_t *)((char *)&p->sizes + option->offset));
}

static bool set_heap(Parser *p, const Option *option, const char *value)
{
    (void)option;
    return read_size(p, value, &p->sizes.heap_bytes) &&
           (p->sizes.heap_bytes >= HEAP_MIN_BYTES ||
            fail(p, "%s: a heap needs at least %d MiB", p->word, (int)(HEAP_MIN_BYTES >> 20)));
}

/* The option's number is its unit. */
static bool set_stack(Parser *p, const Option *option, const char *value)
{
    uint64_t size = 0;
    if (!read_size(p, value, &size))
        return false;
    if (size > STACK_MAX_BYTES / option->number)
        return fail(p, "%s: a stack can have at most 1 GiB", p->word);
    p->sizes.thread_stack_bytes = size * option->number;
    return true;
}

/* The option's number is the greatest. Anything below 0 reads as 0. */
static bool set_count(Parser *p, const Option *option, const char *value)
{
    char *end = NULL;
    long count = strtol(value, &end, 10);
    if (end == value || *end || count > option->number)
        return fail(p, "%s: expected a number up to %d", p->word, option->number);
    *(int32_t *)((char *)p->options + option->offset) = count > 0 ? (int32_t)count : 0;
    return true;
}

/* A share of nothing still sets the heap, to the least that java would give it. */
static bool keep_ram_percent(Parser *p, const Option *option, double percent)
{
    *(double *)((char *)&p->sizes + option->offset) = percent > 0 ? percent : DBL_MIN;
    return true;
}

static bool set_ram_percent(Parser *p, const Option *option, const char *value)
{
    char *end = NULL;
    double percent = strtod(value, &end);
    return end != value && !*end && percent >= 0 && percent <= 100
               ? keep_ram_percent(p, option, percent)
               : fail(p, "%s: expected a number from 0 to 100", p->word);
}

static bool set_ram_fraction(Parser *p, const Option *option, const char *value)
{
    uint64_t parts = 0;
    return read_size(p, value, &parts) && parts ? keep_ram_percent(p, option, 100 / (double)parts)
                                                : fail(p, "%s: expected a number above 0", p->word);
}

static bool define_property(Parser *p, const Option *option, const char *value)
{
    (void)option;
    int length = (int)strcspn(value, "=");
    const char *key = format_text(p, "%.*s", length, value);
    if (key && strcmp(key, DIRECT_MEMORY_PROPERTY) == 0)
        return true; /* As on java, only the -XX option sets it. */
    return add_property(p, key, value[length] ? value + length + 1 : "");
}

static bool set_property(Parser *p, const Option *option, const char *value)
{
    return add_property(p, option->text, value);
}

static bool set_task(Parser *p, const Option *option, const char *value)
{
    p->options->task = option->number;
    p->options->described_module = value;
    return !option->text || add_property(p, option->text, "true");
}

static bool enable_property(Parser *p, const Option *option, const char *value)
{
    (void)value;
    return add_property(p, option->text, "true");
}

static bool show_settings(Parser *p, const Option *option, const char *value)
{
    (void)option;
    (void)value;
    p->options->show_settings = p->word;
    return true;
}

static bool extend_boot_path(Parser *p, const Option *option, const char *value)
{
    const char *old = p->options->boot_path;
    p->options->boot_path = old ? format_text(p, "%s:%s", old, value) : value;
    return add_property(p, option->text, p->options->boot_path);
}

static bool set_size_property(Parser *p, const Option *option, const char *value)
{
    uint64_t size = 0;
    return read_size(p, value, &size) &&
           add_property(p, option->text, format_text(p, "%llu", (unsigned long long)size));
}

static bool set_direct_memory(Parser *p, const Option *option, const char *value)
{
    p->sizes.has_direct_bytes = true;
    return read_size(p, value, &p->sizes.direct_bytes) && set_size_property(p, option, value);
}

static bool extend_series(Parser *p, const Option *option, const char *value)
{
    return add_property(
        p, format_text(p, "%s.%u", option->text, p->series_lengths[option->number]++), value);
}

static bool set_assertions(Parser *p, const Option *option, const char *value)
{
    static const char ellipsis[] = "...";
    if (!*value) {
        p->options->user_assertions = option->number;
        return true;
    }
    int length = (int)strlen(value);
    int stem = length - (int)strlen(ellipsis);
    bool is_package = stem >= 0 && strcmp(value + stem, ellipsis) == 0;
    const char *name = format_text(p, "%.*s", is_package ? stem : length, value);
    p->rules[p->options->assertion_rule_count++] =
        (AssertionRule){name, is_package, option->number};
    return name != NULL;
}

static bool refuse(Parser *p, const Option *option, const char *value)
{
    (void)value;
    return fail(p, "%s: %s", p->word, option->text);
}

static bool define_as_empty(Parser *p, const Option *option, const char *value)
{
    if (*value && strcmp(value, "\"\"") != 0)
        return fail(p, "%s: Java 17 has no such folders; use the class path or the module path",
                    p->word);
    return define_property(p, option, p->word + strlen("-D"));
}

#define FLAG(name, member, on)                                                     \
    {                                                                              \
        name, EXACT, set_flag, .offset = offsetof(Options, member), .number = (on) \
    }
#define SIZING(name, apply, member)                                  \
    {                                                                \
        name, PREFIX, apply, .offset = offsetof(SizeOptions, member) \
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

#define NO_AGENTS "Atoll does not run agents"
#define NO_DEBUGGER "Atoll has no debugger interface"
#define NO_RECORDER "Atoll has no flight recorder"
#define NOT_HERE "the class path is not a VM option; give it as the classpath"

/* The first that matches applies. */
static const Option table[] = {
    {"-Djava.endorsed.dirs=", PREFIX, .apply = define_as_empty},
    {"-Djava.ext.dirs=", PREFIX, .apply = define_as_empty},
    {"-D", PREFIX, .apply = define_property},
    {"-Xmx", PREFIX, .apply = set_heap},
    {"-mx", PREFIX, .apply = set_heap},
    {"-XX:MaxHeapSize=", PREFIX, .apply = set_heap},
    {"-Xss", PREFIX, set_stack, .number = 1},
    {"-ss", PREFIX, set_stack, .number = 1},
    {"-XX:ThreadStackSize=", PREFIX, set_stack, .number = 1024},
    SIZING("-Xms", set_memory_size, initial_heap_bytes),
    SIZING("-ms", set_memory_size, initial_heap_bytes),
    SIZING("-XX:InitialHeapSize=", set_memory_size, initial_heap_bytes),
    SIZING("-XX:MaxRAM=", set_memory_size, ram_bytes),
    SIZING("-XX:MaxRAMPercentage=", set_ram_percent, max_ram_percent),
    SIZING("-XX:MinRAMPercentage=", set_ram_percent, min_ram_percent),
    SIZING("-XX:MaxRAMFraction=", set_ram_fraction, max_ram_percent),
    SIZING("-XX:MinRAMFraction=", set_ram_fraction, min_ram_percent),
    SIZING("-XX:MaxMetaspaceSize=", set_memory_size, metaspace_bytes),
    {"-XX:ActiveProcessorCount=", PREFIX, set_count, .offset = offsetof(Options, processors),
     .number = MAX_PROCESSORS},
    {"-XX:MaxJavaStackTraceDepth=", PREFIX, set_count, .offset = offsetof(Options, max_trace_depth),
     .number = INT32_MAX},
    FLAG("-XX:+ExitOnOutOfMemoryError", exit_on_out_of_memory, true),
    FLAG("-XX:-ExitOnOutOfMemoryError", exit_on_out_of_memory, false),
    {"-XX:MaxDirectMemorySize=", PREFIX, set_direct_memory, .text = DIRECT_MEMORY_PROPERTY},
    {"-XX:AutoBoxCacheMax=", PREFIX, set_size_property,
     .text = "java.lang.Integer.IntegerCache.high"},

    {"-ea", SCOPED, set_assertions, .number = true},
    {"-enableassertions", SCOPED, set_assertions, .number = true},
    {"-da", SCOPED, set_assertions, .number = false},
    {"-disableassertions", SCOPED, set_assertions, .number = false},
    FLAG("-esa", system_assertions, true),
    FLAG("-enablesystemassertions", system_assertions, true),
    FLAG("-dsa", system_assertions, false),
    FLAG("-disablesystemassertions", system_assertions, false),

    {"-Xverify", EXACT, set_verify, .number = VERIFY_ALL},
    {"-Xverify:all", EXACT, set_verify, .number = VERIFY_ALL},
    {"-Xverify:remote", EXACT, set_verify, .number = VERIFY_REMOTE},
    {"-Xverify:none", EXACT, set_verify, .number = VERIFY_NONE},
    {"-verify", EXACT, set_verify, .number = VERIFY_ALL},
    {"-noverify", EXACT, set_verify, .number = VERIFY_NONE},
    FLAG("--enable-preview", enable_preview, true),
    FLAG("-verbose", verbose_class, true),
    FLAG("-verbose:class", verbose_class, true),
    FLAG("-verbose:gc", verbose_gc, true),
    FLAG("-XX:+ShowCodeDetailsInExceptionMessages", plain_null_messages, false),
    FLAG("-XX:-ShowCodeDetailsInExceptionMessages", plain_null_messages, true),
    FLAG("-XX:+ShowHiddenFrames", show_hidden_frames, true),
    FLAG("-XX:-ShowHiddenFrames", show_hidden_frames, false),

    {"-p", VALUED, set_property, .text = "jdk.module.path"},
    {"--module-path", VALUED, set_property, .text = "jdk.module.path"},
    {"--upgrade-module-path", VALUED, set_property, .text = "jdk.module.upgrade.path"},
    {"--limit-modules", VALUED, set_property, .text = "jdk.module.limitmods"},
    {"--source", VALUED, set_property, .text = "jdk.internal.javac.source"},
    SERIES("--add-modules", "jdk.module.addmods", ADD_MODULES),
    SERIES("--add-opens", "jdk.module.addopens", ADD_OPENS),
    SERIES("--add-exports", "jdk.module.addexports", ADD_EXPORTS),
    SERIES("--add-reads", "jdk.module.addreads", ADD_READS),
    SERIES("--patch-module", "jdk.module.patch", PATCH),
    SERIES("--enable-native-access", "jdk.module.enable.native.access", NATIVE),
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
    FLAG("-Xjit:deopt", stress_deoptimization, true),
    FLAG("-Xjit:perf-map", perf_map, true),
    FLAG("-Xgc:stress", stress_collector, true),
    FLAG("-Xgc:verify", verify_heap, true),
    {"-Xgc:every=", PREFIX, set_size, .offset = offsetof(Options, collect_every)},
    FLAG("-Xrecords:off", no_records, true),
    FLAG("-Xrecords:on", no_records, false),

    REFUSED("-agentlib:jdwp", PREFIX, NO_DEBUGGER),
    REFUSED("-Xrunjdwp", PREFIX, NO_DEBUGGER),
    REFUSED("-javaagent:", PREFIX, NO_AGENTS),
    REFUSED("-agentlib:", PREFIX, NO_AGENTS),
    REFUSED("-agentpath:", PREFIX, NO_AGENTS),
    REFUSED("-Xrun", PREFIX, NO_AGENTS),
    REFUSED("-XX:StartFlightRecording", PREFIX, NO_RECORDER),
    REFUSED("-XX:FlightRecorderOptions", PREFIX, NO_RECORDER),
    REFUSED("-Xbootclasspath", PREFIX, "Java 17 can only append, with -Xbootclasspath/a"),
    REFUSED("-XX:VMOptionsFile=", PREFIX, "give the file's options directly"),
    REFUSED("-cp", EXACT, NOT_HERE),
    REFUSED("-classpath", EXACT, NOT_HERE),
    REFUSED("--class-path", PREFIX, NOT_HERE),

    /* These tune or trace HotSpot. */
    {"-Xmn", PREFIX, .apply = check_size},
    IGNORED("-XX:", PREFIX),
    IGNORED("-server", EXACT),
    IGNORED("-client", EXACT),
    IGNORED("-Xbatch", EXACT),
    IGNORED("-Xcheck:jni", EXACT),
    IGNORED("-Xdebug", EXACT),
    IGNORED("-Xdiag", EXACT),
    IGNORED("-Xlog", SCOPED),
    IGNORED("-Xloggc:", PREFIX),
    IGNORED("-Xnoclassgc", EXACT),
    IGNORED("-Xrs", EXACT),
    IGNORED("-Xshare:", PREFIX),
    IGNORED("-verbose:jni", EXACT),
    IGNORED("-verbose:module", EXACT),
    IGNORED("--illegal-access=", PREFIX),
};

/* Also finds what follows the name and its separator. */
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

static bool read_words(Parser *p, AtollStrings words)
{
    for (size_t i = 0; i < words.count; i++) {
        p->word = words.items[i];
        const char *value = NULL;
        const Option *option = find_option(p->word, &value);
        if (!option)
            return fail(p, "%s: unrecognized option", p->word);
        if (option->form == VALUED && strcmp(p->word, option->name) == 0 && i + 1 < words.count) {
            value = words.items[++i];
            p->word = format_text(p, "%s=%s", option->name, value);
            if (!p->word)
                return false;
        }
        if (option->form == VALUED && !*value)
            return fail(p, "%s: needs a value", option->name);
        p->arguments[p->options->arguments.count++] = p->word;
        if (option->apply && !option->apply(p, option, value))
            return false;
    }
    return true;
}

/* Splits a variable of the environment at white space outside quotes, which are dropped. */
static bool split_variable(const Parser *p, const char *name, AtollStrings *words)
{
    const char *text = options_env(p->options, name);
    if (!text)
        return true;
    const char **items = allocate(p, (strlen(text) / 2 + 1) * sizeof *items);
    char *out = items ? allocate(p, strlen(text)) : NULL;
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
            return fail(p, "Unmatched quote in %s", name);
        *out++ = 0;
    }
    return out != NULL;
}

static bool add_spec_properties(Parser *p, const AtollSpec *spec)
{
    const char *unused = NULL;
    if (spec->source_file &&
        !extend_series(p, find_option("--add-modules", &unused), "ALL-DEFAULT"))
        return false;
    if (spec->module &&
        !add_property(p, "jdk.module.main",
                      format_text(p, "%.*s", (int)strcspn(spec->module, "/"), spec->module)))
        return false;
    for (size_t i = 0; i < spec->properties.count; i++)
        add_property(p, spec->properties.items[i].key, spec->properties.items[i].value);
    return true;
}

static bool settle_sizes(const Parser *p)
{
    Options *options = p->options;
    uint64_t heap = options->spec.limits.heap_bytes;
    if (heap && heap < HEAP_MIN_BYTES)
        return fail(p, "limits.heap_bytes: a heap needs at least %d MiB",
                    (int)(HEAP_MIN_BYTES >> 20));
    Sizes sizes = sizing_settle(&options->spec, &p->sizes);
    options->spec.limits = sizes.limits;
    options->default_limits = sizes.defaults;
    options->heap_bytes = sizes.limits.heap_bytes;
    options->direct_bytes = sizes.direct_bytes;
    options->is_direct_by_option =
        p->sizes.has_direct_bytes && sizes.direct_bytes == p->sizes.direct_bytes;
    options->stack_bytes = sizes.thread_stack_bytes;
    return true;
}

static bool parse(Parser *p)
{
    Options *options = p->options;
    if (!options->space || !spec_copy_into(options->space, &options->spec))
        return fail(p, "out of memory");
    AtollStrings first = {0};
    AtollStrings last = {0};
    if (!split_variable(p, OPTIONS_FIRST_VARIABLE, &first) ||
        !split_variable(p, OPTIONS_LAST_VARIABLE, &last))
        return false;
    size_t words = first.count + options->spec.vm_options.count + last.count;
    size_t properties = words + IMPLIED_PROPERTIES + options->spec.properties.count;
    options->arguments.items = p->arguments = allocate(p, words * sizeof(char *));
    options->properties.items = p->properties = allocate(p, properties * sizeof(AtollPair));
    options->assertion_rules = p->rules = allocate(p, words * sizeof(AssertionRule));
    return p->arguments && p->properties && p->rules && read_words(p, first) &&
           read_words(p, options->spec.vm_options) && read_words(p, last) &&
           add_spec_properties(p, &options->spec) && settle_sizes(p);
}

bool options_parse(Options *options, const AtollSpec *spec, AtollError *error)
{
    *options = (Options){
        .space = space_new_private(),
        .spec = *spec,
        .verify = VERIFY_REMOTE,
        .compile = COMPILE_HOT,
        .max_trace_depth = DEFAULT_TRACE_DEPTH,
    };
    if (parse(&(Parser){.options = options, .error = error}))
        return true;
    options_destroy(options);
    return false;
}

void options_destroy(Options *options)
{
    if (options->space)
        space_free(options->space);
    *options = (Options){0};
}

static const char *last_value(AtollPairs pairs, const char *key)
{
    for (size_t i = pairs.count; i-- > 0;)
        if (strcmp(pairs.items[i].key, key) == 0)
            return pairs.items[i].value;
    return NULL;
}

const char *options_property(const Options *options, const char *key)
{
    return last_value(options->properties, key);
}

const char *options_env(const Options *options, const char *name)
{
    return last_value(options->spec.env, name);
}
