/* java_command.h: splits a command line written for `java` into the parts of a spec.
 *
 * Only what picks the program is interpreted here: the class path, -jar, -m, @argfiles and the
 * options that end the launch early. Every other option is kept, in order, for the VM. */
#ifndef SERVER_ARGUMENTS_JAVA_COMMAND_H
#define SERVER_ARGUMENTS_JAVA_COMMAND_H

#include "server/arguments/words.h"

#define JAVA_OPTIONS_VARIABLE "JDK_JAVA_OPTIONS"
#define JAVA_OPTIONS_NOTE "NOTE: Picked up " JAVA_OPTIONS_VARIABLE ": %s\n"

/* With this, bin/java tells `atoll run` its folder. */
#define LAUNCHER_HOME_OPTION "--launcher-home"

typedef enum { LAUNCH_CLASS, LAUNCH_JAR, LAUNCH_MODULE, LAUNCH_SOURCE } LaunchMode;

typedef struct {
    LaunchMode mode;
    char *target;    /* The class, jar, module or source file; NULL if none was named. */
    Words classpath; /* From -cp, else CLASSPATH, else "." where java would use that. */
    Words vm_options;
    Words args;
    char *jdk;           /* --jdk, which is Atoll's own; NULL if absent. */
    char *launcher_home; /* Likewise, from LAUNCHER_HOME_OPTION. */
    /* Where -version or a similar option asks for the version to go, or NULL. */
    FILE *version_stream;
    bool stop_at_version;
    bool full_version; /* --full-version, which is answered whatever else is given. */
    bool inquires;     /* An option such as --list-modules needs the VM, but no program. */
    bool help;
} JavaCommand;

/* Parses the arguments that would follow `java`, preceded by those in env_options (the value of
 * JDK_JAVA_OPTIONS, or NULL). Free the command whether or not this succeeds. */
bool java_command_parse(JavaCommand *command, const char *env_options, int argc, char *const *argv,
                        AtollError *error);

/* The same for arguments that may have to be parsed again. Fails at an @argfile that can be read
 * only once, such as a pipe. */
bool java_command_preview(JavaCommand *command, const char *env_options, int argc,
                          char *const *argv, AtollError *error);

void java_command_free(JavaCommand *command);

/* Whether the argument after this option is its value. */
bool java_option_takes_value(const char *arg);

#endif
