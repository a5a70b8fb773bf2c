/* command.h: the subcommands of the atoll executable, which main.c lists in one table.
 *
 * A command gets the arguments that follow its name, with argv[0] being that name, and returns
 * the process's exit status. It handles its own --help. */
#ifndef SERVER_COMMAND_H
#define SERVER_COMMAND_H

enum { EXIT_USAGE = 2 };

int command_serve(int argc, char **argv);
int command_run(int argc, char **argv);

/* Clients of the API. */
int command_load(int argc, char **argv);
int command_ps(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_logs(int argc, char **argv);
int command_classes(int argc, char **argv);
int command_gc(int argc, char **argv);
int command_restart(int argc, char **argv);
int command_unload(int argc, char **argv);
int command_backup(int argc, char **argv);

#endif
