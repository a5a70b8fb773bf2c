/* program.h: turns the keys of a [program NAME] section into a spec. Private to config/. */
#ifndef CONFIG_PROGRAM_H
#define CONFIG_PROGRAM_H

#include "config/config.h"

/* Applies one line. value has no comment but may have quotes, and is changed in place. */
bool program_set(ConfigProgram *program, int line, const char *key, char *value,
                 ConfigError *error);

/* Makes cwd absolute or, if there is none, the program's own paths. False if out of memory. */
bool program_resolve_paths(ConfigProgram *program, const char *directory);

/* Strips one pair of quotes that encloses all of value. */
char *config_unquote(char *value);

#endif
