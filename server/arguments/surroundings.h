/* surroundings.h: this process's environment and directory, as a spec takes them. */
#ifndef SERVER_ARGUMENTS_SURROUNDINGS_H
#define SERVER_ARGUMENTS_SURROUNDINGS_H

#include "server/arguments/java_command.h"

typedef struct {
    Words keys;
    AtollPair *env;
    char *cwd;
} LaunchSurroundings;

/* Leaves out the variable `omitted`, which may be NULL. False with errno set. Free them whether or
 * not this succeeds. */
bool surroundings_read(LaunchSurroundings *surroundings, const char *omitted);
void surroundings_free(LaunchSurroundings *surroundings);

/* A spec for the command in those surroundings. It borrows from both. */
AtollSpec surroundings_spec(const LaunchSurroundings *surroundings, const JavaCommand *command);

#endif
