/* commands.h: the diagnostic commands, with the names, arguments and layouts of jcmd's.
 * command_bean.c offers them to Java code. */
#ifndef VM_JDK_MANAGEMENT_COMMANDS_H
#define VM_JDK_MANAGEMENT_COMMANDS_H

#include <stdio.h>

#include "jdk/release.h"
#include "runtime/types.h"

enum { MAX_COMMAND_ARGUMENTS = 3 };

typedef enum { ARGUMENT_BOOLEAN, ARGUMENT_INT, ARGUMENT_STRING } ArgumentType;

typedef struct {
    const char *name; /* An option's starts with a dash. Any other is given by its position. */
    ArgumentType type;
    const char *description;
    bool is_mandatory;
} CommandArgument;

typedef struct {
    const char *class_name; /* NULL if it needs no permission. */
    const char *name;
    const char *action;
} CommandPermission;

/* values has the text of each argument, or NULL if it was left out or is false. May collect, and
 * fail with an exception pending. */
typedef void CommandBody(Thread *t, FILE *out, const char *const *values);

typedef struct {
    const char *name;
    CommandBody *run;
    const char *description;
    const char *impact;
    CommandPermission permission;
    CommandArgument arguments[MAX_COMMAND_ARGUMENTS + 1]; /* Ends with one that has no name. */
    Releases only;                                        /* 0 if all releases have it. */
} DiagnosticCommand;

/* The commands of this release, by name. NULL comes before the first and after the last. */
const DiagnosticCommand *command_after(const DiagnosticCommand *command);

#define EACH_COMMAND(command) \
    for (const DiagnosticCommand *command = NULL; ((command) = command_after(command));)

/* NULL if there is none. */
const DiagnosticCommand *command_find(const char *name);

/* Runs a line as jcmd would send it, cutting it up in place, and returns the output as a String.
 * May collect, and fail with an exception pending. */
Object *command_execute(Thread *t, char *line);

static inline bool argument_is_option(const CommandArgument *argument)
{
    return *argument->name == '-';
}

/* As the help shows them. An argument may have no default, which gives NULL. */
const char *argument_type_name(const CommandArgument *argument);
const char *argument_default(const CommandArgument *argument);

#endif
