/* invocation.h: what the client commands share: their options, their help and their client.
 *
 * A command is a table and a function. Every command also takes --data-dir and --help. */
#ifndef SERVER_CLIENT_INVOCATION_H
#define SERVER_CLIENT_INVOCATION_H

#include "server/client/client.h"

#include "config/units.h"

#include <limits.h>

/* Lists of these end with one that has no name. */
typedef struct {
    const char *name;
    char letter;             /* Zero if it has none. */
    const char *placeholder; /* NULL if it takes no value. */
    const char *help;
    const char *parameter; /* The query parameter that it sets, or NULL. */
    const char *initial;   /* That parameter's value without the option, or NULL. */
} ClientOption;

#define JSON_OPTION                                      \
    {                                                    \
        "json", .help = "Print the API's answer as JSON" \
    }

typedef struct {
    const ClientOption *option;
    const char *value; /* "true" if it takes none. */
} GivenOption;

typedef struct {
    Client client;
    GivenOption *given; /* In the order of the command line. */
    size_t given_count;
    char *query; /* From the options that have a parameter. */
    char **operands;
    int operand_count;
} Invocation;

typedef struct {
    const char *operands; /* As the usage line shows them. */
    int min_operands;
    int max_operands;
    const char *description;
    const ClientOption *options;
    const char *examples;
    int (*run)(const Invocation *invocation); /* Returns the exit status. */
    bool needs_no_server;                     /* If set, the client is not opened. */
} ClientCommand;

/* Parses argv, finds the server and runs the command. Returns the exit status. */
int invoke(const ClientCommand *command, int argc, char **argv);

/* The option that a word such as --name or --name=shop spells in full, or NULL. */
const ClientOption *command_option(const ClientCommand *command, const char *word);

/* The last value given for an option, or NULL. */
const char *option_value(const Invocation *invocation, const char *name);

/* Leaves result alone if the option was not given. Reports a value that is not of the unit. */
bool option_number(const Invocation *invocation, const char *name, Unit unit, int64_t *result);

/* Prints answer as JSON if --json was given, and otherwise through print. Takes answer, which is
 * NULL after a failed call. Returns the exit status. */
int show_answer(const Invocation *invocation, json_t *answer,
                void (*print)(const Invocation *invocation, json_t *answer));

/* Calls `part` (see Resource) of each isolate among the operands, and shows the answers. After a
 * failure it goes on with the remaining isolates. Returns the exit status. */
int for_each_isolate(const Invocation *invocation, const char *method, const char *part,
                     void (*print)(const Invocation *invocation, json_t *answer));

/* For show_answer: an isolate's id on a line, which is what a script wants to keep. */
void print_isolate_id(const Invocation *invocation, json_t *isolate);

#endif
