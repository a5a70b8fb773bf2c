#include "server/arguments/java_command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum {
    OPTION_FOR_VM,  /* Listed because its value may be the next argument. */
    OPTION_INQUIRY, /* The VM has something to print, with or without a program. */
    OPTION_SOURCE,
    OPTION_CLASSPATH,
    OPTION_MODULE,
    OPTION_JDK,
    OPTION_HOME,
    OPTION_JAR,
    OPTION_VERSION,
    OPTION_FULL_VERSION,
    OPTION_SHOW_VERSION,
    OPTION_HELP,
    OPTION_NO_ARGFILES,
} OptionKind;

typedef struct {
    const char *name;
    OptionKind kind;
    const char *value; /* What its value is called in an error; NULL if it takes none. */
} JavaOption;

static const JavaOption options[] = {
    {"-cp", OPTION_CLASSPATH, "class path specification"},
    {"-classpath", OPTION_CLASSPATH, "class path specification"},
    {"--class-path", OPTION_CLASSPATH, "class path specification"},
    {"-m", OPTION_MODULE, "module name"},
    {"--module", OPTION_MODULE, "module name"},
    {"--source", OPTION_SOURCE, "source version"},
    {"--jdk", OPTION_JDK, "a JDK's folder or release"},
    {LAUNCHER_HOME_OPTION, OPTION_HOME, "a folder"},
    {"-p", OPTION_FOR_VM, "module path specification"},
    {"--module-path", OPTION_FOR_VM, "module path specification"},
    {"--upgrade-module-path", OPTION_FOR_VM, "module path specification"},
    {"--add-modules", OPTION_FOR_VM, "modules to be specified"},
    {"--limit-modules", OPTION_FOR_VM, "modules to be specified"},
    {"--add-exports", OPTION_FOR_VM, "modules to be specified"},
    {"--add-opens", OPTION_FOR_VM, "modules to be specified"},
    {"--add-reads", OPTION_FOR_VM, "modules to be specified"},
    {"--patch-module", OPTION_FOR_VM, "modules to be specified"},
    {"--enable-native-access", OPTION_FOR_VM, "modules to be specified"},
    {"-d", OPTION_INQUIRY, "module name"},
    {"--describe-module", OPTION_INQUIRY, "module name"},
    {"--list-modules", OPTION_INQUIRY, NULL},
    {"--validate-modules", OPTION_INQUIRY, NULL},
    {"-jar", OPTION_JAR, NULL},
    {"-version", OPTION_VERSION, NULL},
    {"--version", OPTION_VERSION, NULL},
    {"-fullversion", OPTION_FULL_VERSION, NULL},
    {"--full-version", OPTION_FULL_VERSION, NULL},
    {"-showversion", OPTION_SHOW_VERSION, NULL},
    {"--show-version", OPTION_SHOW_VERSION, NULL},
    {"-?", OPTION_HELP, NULL},
    {"-h", OPTION_HELP, NULL},
    {"-help", OPTION_HELP, NULL},
    {"--help", OPTION_HELP, NULL},
    {"--disable-@files", OPTION_NO_ARGFILES, NULL},
};

typedef struct {
    JavaCommand *command;
    AtollError *error;
    const JavaOption *pending; /* The option whose value comes next. */
    bool is_preview;
    bool in_env;
    bool no_argfiles;
    bool has_classpath;
} CommandParser;

__attribute__((format(printf, 2, 3))) static bool fail(CommandParser *parser, const char *format,
                                                       ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(parser->error->message, sizeof parser->error->message, format, args);
    va_end(args);
    return false;
}

static bool set_string(CommandParser *parser, char **field, const char *text)
{
    free(*field);
    *field = strdup(text);
    return *field || fail(parser, "out of memory");
}

static void set_classpath(CommandParser *parser, const char *path)
{
    words_free(&parser->command->classpath);
    words_add_split(&parser->command->classpath, path, ':');
    parser->has_classpath = true;
}

/* Finds the option that arg names. A long option may carry its value after an equals sign. */
static const JavaOption *find_option(const char *arg, const char **value)
{
    size_t length = arg[1] == '-' ? strcspn(arg, "=") : strlen(arg);
    *value = arg[length] ? arg + length + 1 : NULL;
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        const JavaOption *option = &options[i];
        if (!strncmp(option->name, arg, length) && !option->name[length] &&
            (option->value || !*value))
            return option;
    }
    return NULL;
}

bool java_option_takes_value(const char *arg)
{
    const char *value;
    const JavaOption *option = find_option(arg, &value);
    return option && option->value && !value;
}

static bool apply_value(CommandParser *parser, const JavaOption *option, const char *value)
{
    JavaCommand *command = parser->command;
    switch (option->kind) {
    case OPTION_CLASSPATH:
        set_classpath(parser, value);
        return true;
    case OPTION_JDK:
        return set_string(parser, &command->jdk, value);
    case OPTION_HOME:
        return set_string(parser, &command->launcher_home, value);
    case OPTION_MODULE:
        command->mode = LAUNCH_MODULE;
        return set_string(parser, &command->target, value);
    default:
        if (option->kind == OPTION_SOURCE)
            command->mode = LAUNCH_SOURCE;
        words_add(&command->vm_options, option->name);
        words_add(&command->vm_options, value);
        return true;
    }
}

static void apply_flag(CommandParser *parser, const JavaOption *option)
{
    JavaCommand *command = parser->command;
    if (option->kind == OPTION_JAR) {
        command->mode = LAUNCH_JAR;
    } else if (option->kind == OPTION_INQUIRY) {
        words_add(&command->vm_options, option->name);
    } else if (option->kind == OPTION_HELP) {
        command->help = true;
    } else if (option->kind == OPTION_NO_ARGFILES) {
        parser->no_argfiles = true;
    } else {
        command->version_stream = option->name[1] == '-' ? stdout : stderr;
        command->stop_at_version |= option->kind != OPTION_SHOW_VERSION;
        command->full_version |= option->kind == OPTION_FULL_VERSION;
    }
}

static bool take_option(CommandParser *parser, const char *arg)
{
    static const char class_path_property[] = "-Djava.class.path=";
    static const char show_settings[] = "-XshowSettings";
    const char *value;
    const JavaOption *option = find_option(arg, &value);
    parser->command->inquires |= option ? option->kind == OPTION_INQUIRY
                                        : !strncmp(arg, show_settings, sizeof show_settings - 1);
    if (!option) {
        if (!strncmp(arg, class_path_property, sizeof class_path_property - 1))
            set_classpath(parser, arg + sizeof class_path_property - 1);
        else
            words_add(&parser->command->vm_options, arg);
        return true;
    }
    if (parser->in_env && (option->kind == OPTION_JAR || option->kind == OPTION_MODULE ||
                           option->kind == OPTION_VERSION || option->kind == OPTION_FULL_VERSION ||
                           option->kind == OPTION_HELP))
        return fail(parser,
                    "Option %s is not allowed in environment variable " JAVA_OPTIONS_VARIABLE, arg);
    if (value && !*value && option->kind != OPTION_CLASSPATH)
        return fail(parser, "%s requires %s", arg, option->value);
    if (value)
        return apply_value(parser, option, value);
    if (option->value)
        parser->pending = option;
    else
        apply_flag(parser, option);
    return true;
}

static bool take_target(CommandParser *parser, const char *arg)
{
    if (parser->in_env)
        return fail(parser,
                    "Cannot specify main class in environment variable " JAVA_OPTIONS_VARIABLE);
    JavaCommand *command = parser->command;
    const char *extension = strrchr(arg, '.');
    if (command->mode == LAUNCH_CLASS && extension && !strcmp(extension, ".java") &&
        access(arg, F_OK) == 0)
        command->mode = LAUNCH_SOURCE;
    return set_string(parser, &command->target, arg);
}

static bool take(CommandParser *parser, const char *arg)
{
    if (parser->command->target) {
        words_add(&parser->command->args, arg);
        return true;
    }
    const JavaOption *pending = parser->pending;
    parser->pending = NULL;
    if (pending)
        return apply_value(parser, pending, arg);
    return arg[0] == '-' ? take_option(parser, arg) : take_target(parser, arg);
}

/* Argument files are expanded up to the program's name, and do not nest. */
static bool take_or_expand(CommandParser *parser, const char *arg)
{
    if (arg[0] != '@' || !arg[1] || parser->no_argfiles || parser->command->target)
        return take(parser, arg);
    if (arg[1] == '@')
        return take(parser, arg + 1);

    struct stat status;
    if (parser->is_preview && stat(arg + 1, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(parser, "`%s' can be read only once", arg + 1);
    FILE *file = fopen(arg + 1, "re");
    if (!file)
        return fail(parser, "could not open `%s'", arg + 1);
    Words words = {0};
    words_add_argfile(&words, file);
    bool ok = true;
    if (ferror(file) || words.out_of_memory)
        ok = fail(parser, "could not read `%s': %s", arg + 1, strerror(errno));
    fclose(file);
    for (size_t i = 0; ok && i < words.count; i++)
        ok = take(parser, words.items[i]);
    words_free(&words);
    return ok;
}

static bool take_env_options(CommandParser *parser, const char *text)
{
    Words words = {0};
    bool ok = words_add_quoted(&words, text) ||
              fail(parser, "Unmatched quote in environment variable " JAVA_OPTIONS_VARIABLE);
    ok = ok && (!words.out_of_memory || fail(parser, "out of memory"));
    parser->in_env = true;
    for (size_t i = 0; ok && i < words.count; i++)
        ok = take_or_expand(parser, words.items[i]);
    parser->in_env = false;
    words_free(&words);
    return ok;
}

static void settle_classpath(CommandParser *parser)
{
    JavaCommand *command = parser->command;
    const char *inherited = getenv("CLASSPATH");
    if (command->mode == LAUNCH_JAR)
        words_free(&command->classpath);
    else if (!parser->has_classpath && inherited)
        set_classpath(parser, inherited);
    else if (!parser->has_classpath && command->mode != LAUNCH_MODULE)
        set_classpath(parser, ".");
}

static bool parse(CommandParser parser, const char *env_options, int argc, char *const *argv)
{
    JavaCommand *command = parser.command;
    *command = (JavaCommand){0};
    if (env_options && !take_env_options(&parser, env_options))
        return false;
    for (int i = 0; i < argc; i++) {
        if (!take_or_expand(&parser, argv[i]))
            return false;
    }
    if (parser.pending)
        return fail(&parser, "%s requires %s", parser.pending->name, parser.pending->value);
    if (command->mode == LAUNCH_JAR && !command->target)
        return fail(&parser, "-jar requires jar file specification");
    settle_classpath(&parser);
    if (command->classpath.out_of_memory || command->vm_options.out_of_memory ||
        command->args.out_of_memory)
        return fail(&parser, "out of memory");
    return true;
}

bool java_command_parse(JavaCommand *command, const char *env_options, int argc, char *const *argv,
                        AtollError *error)
{
    return parse((CommandParser){.command = command, .error = error}, env_options, argc, argv);
}

bool java_command_preview(JavaCommand *command, const char *env_options, int argc,
                          char *const *argv, AtollError *error)
{
    return parse((CommandParser){command, error, .is_preview = true}, env_options, argc, argv);
}

void java_command_free(JavaCommand *command)
{
    free(command->target);
    free(command->jdk);
    free(command->launcher_home);
    words_free(&command->classpath);
    words_free(&command->vm_options);
    words_free(&command->args);
}
