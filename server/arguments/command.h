/* command.h: the form of a subcommand of the atoll executable.
 *
 * A command gets the arguments that follow its name, with argv[0] being that name, and returns
 * the process's exit status. It handles its own --help. */
#ifndef SERVER_ARGUMENTS_COMMAND_H
#define SERVER_ARGUMENTS_COMMAND_H

enum { EXIT_USAGE = 2 };

typedef int CommandMain(int argc, char **argv);

#endif
