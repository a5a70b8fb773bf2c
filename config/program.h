/* program.h: turns the keys of a [program NAME] section into a spec. */
#ifndef CONFIG_PROGRAM_H
#define CONFIG_PROGRAM_H

#include "config/settings.h"

#include <jansson.h>

/* A [program NAME] section. Its values have the right types; what they mean is not checked. */
typedef struct {
    json_t *spec;  /* As the HTTP API takes it. */
    json_t *lines; /* The line that set each field, by the field's path, as in limits.threads. */
    int line;      /* The line of the section's heading. */
} ConfigProgram;

typedef struct {
    ConfigProgram *items;
    size_t count;
} ConfigPrograms;

/* Leaves the list empty. */
void config_programs_free(ConfigPrograms *programs);

/* The line to blame for a field of a program's spec. */
int config_program_line(const ConfigProgram *program, const char *field);

/* Applies one line. value has no comment but may have quotes, and is changed in place. */
bool config_program_set(ConfigProgram *program, int line, const char *key, char *value,
                        ConfigError *error);

/* Makes cwd absolute, starting from directory. Without a cwd, does so for the jar, source file,
 * class path and allowed paths. False if out of memory. */
bool config_program_resolve_paths(ConfigProgram *program, const char *directory);

/* Strips one pair of quotes that encloses all of value. */
char *config_unquote(char *value);

#endif
