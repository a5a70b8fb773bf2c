/* wishes.h: the options of `atoll java` that are not java's. */
#ifndef SERVER_JAVA_WISHES_H
#define SERVER_JAVA_WISHES_H

#include <stdbool.h>
#include <stdint.h>

/* Holds options, which come before those of the command line. The program does not inherit it. */
#define WISHES_VARIABLE "ATOLL_JAVA_OPTIONS"

typedef struct {
    char *data_dir;    /* Or NULL. */
    bool needs_server; /* It was asked for, or there are options that only a server can honour. */
    int64_t patience_ns;
    bool is_shared;
    bool replaces;
    char *fields; /* Of the spec, as JSON; or NULL. */
} Wishes;

/* Reads the variable, and such options as the arguments start with. Returns how many arguments
 * those are; or reports the mistake and returns -1. */
int wishes_read(Wishes *wishes, int argc, char **argv);
void wishes_free(Wishes *wishes);

void wishes_print_help(void);

#endif
