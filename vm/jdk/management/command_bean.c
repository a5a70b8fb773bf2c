/* DiagnosticCommandMBean, which describes and runs the commands of commands.h. The class library
 * joins an operation's arguments into one line, as jcmd would send it. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "jdk/lang/build.h"
#include "jdk/management/commands.h"
#include "jdk/management/memory.h"

#define COMMAND_INFO_CLASS "com/sun/management/internal/DiagnosticCommandInfo"
#define ARGUMENT_INFO_CLASS "com/sun/management/internal/DiagnosticCommandArgumentInfo"

/* ---- Describing ---- */

static Handle optional_string(Thread *t, const char *text)
{
    return handle_new(t, text && !exception_pending(t) ? string_new(t, text) : NULL);
}

static Object *get_names(Thread *t)
{
    int64_t count = 0;
    EACH_COMMAND (command)
        count++;
    Handle names = build_array(t, known.string, count);
    size_t i = 0;
    EACH_COMMAND (command)
        build_element(t, names, i++, handle_get(optional_string(t, command->name)));
    return handle_get(names);
}

static Object *new_argument_info(Thread *t, const CommandArgument *argument, int position)
{
    Handle name = optional_string(t, argument->name);
    Handle description = optional_string(t, argument->description);
    Handle type = optional_string(t, argument_type_name(argument));
    Handle standard = optional_string(t, argument_default(argument));
    return call_new(t, ARGUMENT_INFO_CLASS, "(" STRING STRING STRING STRING "ZZZI)V",
                    handle_get(name), handle_get(description), handle_get(type),
                    handle_get(standard), argument->is_mandatory, argument_is_option(argument),
                    false, position);
}

static Object *new_command_info(Thread *t, const DiagnosticCommand *command)
{
    HANDLE_SCOPE(t);
    Handle arguments = handle_new(t, call_new(t, "java/util/ArrayList", "()V"));
    int position = 0;
    for (const CommandArgument *argument = command->arguments; argument->name; argument++) {
        Object *info =
            new_argument_info(t, argument, argument_is_option(argument) ? -1 : position++);
        call_virtual(t, handle_get(arguments), "add", "(Ljava/lang/Object;)Z", info);
    }
    Handle name = optional_string(t, command->name);
    Handle description = optional_string(t, command->description);
    Handle impact = optional_string(t, command->impact);
    if (release_is(IN_25))
        return call_new(t, COMMAND_INFO_CLASS, "(" STRING STRING STRING "ZLjava/util/List;)V",
                        handle_get(name), handle_get(description), handle_get(impact), true,
                        handle_get(arguments));
    Handle permission = optional_string(t, command->permission.class_name);
    Handle target = optional_string(t, command->permission.name);
    Handle action = optional_string(t, command->permission.action);
    return call_new(
        t, COMMAND_INFO_CLASS, "(" STRING STRING STRING STRING STRING STRING "ZLjava/util/List;)V",
        handle_get(name), handle_get(description), handle_get(impact), handle_get(permission),
        handle_get(target), handle_get(action), true, handle_get(arguments));
}

static const DiagnosticCommand *require_command(Thread *t, const char *name)
{
    const DiagnosticCommand *command = name ? command_find(name) : NULL;
    if (!command)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "Unknown diagnostic command");
    return command;
}

static Object *get_infos(Thread *t, UNUSED Handle self, Handle names)
{
    int32_t count = array_length(handle_get(names));
    Handle infos = build_array(t, native_class(t, COMMAND_INFO_CLASS), count);
    for (int32_t i = 0; i < count && !exception_pending(t); i++) {
        const char *name = string_to_utf8(t, array_get(t, handle_get(names), i), NULL);
        const DiagnosticCommand *command = require_command(t, name);
        if (command)
            build_element(t, infos, i, new_command_info(t, command));
    }
    return handle_get(infos);
}

/* ---- Running ---- */

/* Cuts the next word off the line, in place, or returns NULL. Quotes hold spaces in a word. */
static char *next_word(char **line)
{
    char *word = *line + strspn(*line, " \n");
    char *from = word;
    char *to = word;
    for (char quote = 0; *from && (quote || (*from != ' ' && *from != '\n')); from++) {
        if (quote ? *from == quote : *from == '"' || *from == '\'')
            quote = quote ? '\0' : *from;
        else
            *to++ = *from;
    }
    *line = from + (*from != '\0');
    *to = '\0';
    return from > word ? word : NULL;
}

/* text is NULL for an option without an equals sign. */
static const char *read_value(Thread *t, const CommandArgument *argument, const char *text)
{
    char *end = NULL;
    if (argument->type == ARGUMENT_STRING)
        return text;
    if (argument->type == ARGUMENT_BOOLEAN && (!text || !*text || !strcasecmp(text, "true")))
        return "true";
    if (argument->type == ARGUMENT_BOOLEAN && !strcasecmp(text, "false"))
        return NULL;
    if (argument->type == ARGUMENT_INT && text && *text && strtoll(text, &end, 10) >= 0 && !*end)
        return text;
    exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION,
                    "%s parsing error in command argument '%s'. Could not parse: %s.\n",
                    argument->type == ARGUMENT_INT ? "Integer" : "Boolean", argument->name,
                    text ? text : "");
    return NULL;
}

static void take_word(Thread *t, const DiagnosticCommand *command, const char *word,
                      const char **values)
{
    size_t length = strcspn(word, "=");
    for (size_t i = 0; command->arguments[i].name; i++) {
        const CommandArgument *argument = &command->arguments[i];
        if (!argument_is_option(argument) && !values[i]) {
            values[i] = read_value(t, argument, word);
            return;
        }
        if (argument_is_option(argument) && !strncmp(argument->name, word, length) &&
            !argument->name[length]) {
            values[i] = read_value(t, argument, word[length] ? word + length + 1 : NULL);
            return;
        }
    }
    if (command->arguments->name)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION,
                        "Unknown argument '%.*s' in diagnostic command.", (int)length, word);
    else
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION,
                        "The argument list of this diagnostic command should be empty.");
}

static bool read_arguments(Thread *t, const DiagnosticCommand *command, char *line,
                           const char **values)
{
    for (const char *word = NULL; !exception_pending(t) && (word = next_word(&line));)
        take_word(t, command, word, values);
    for (size_t i = 0; command->arguments[i].name; i++)
        if (command->arguments[i].is_mandatory && !values[i])
            exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "The argument '%s' is mandatory.",
                            command->arguments[i].name);
    return !exception_pending(t);
}

Object *command_execute(Thread *t, char *line)
{
    const char *values[MAX_COMMAND_ARGUMENTS] = {0};
    const DiagnosticCommand *command = require_command(t, next_word(&line));
    if (!command || !read_arguments(t, command, line, values))
        return NULL;
    char *output = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&output, &size);
    if (out)
        command->run(t, out, values);
    bool is_whole = out && !ferror(out);
    if ((out && fclose(out) != 0) || !is_whole)
        exception_throw_out_of_memory(t, "C heap space");
    Object *result = exception_pending(t) ? NULL : string_from_utf8(t, output, size);
    free(output);
    return result;
}

static Object *execute(Thread *t, UNUSED Handle self, Handle text)
{
    char *line = string_to_utf8(t, handle_get(text), NULL);
    return line ? command_execute(t, line) : NULL;
}

static const Native natives[] = {
    NATIVE("getDiagnosticCommands()L", get_names),
    NATIVE("getDiagnosticCommandInfo(L)L", get_infos),
    NATIVE("executeDiagnosticCommand(L)L", execute),
    NATIVE_NOTHING("setNotificationEnabled(Z)V"), /* The list of commands never changes. */
};

const NativeClass command_bean_natives[] = {
    NATIVE_CLASS("com/sun/management/internal/DiagnosticCommandImpl", natives),
    {0},
};
