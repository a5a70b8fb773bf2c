/* config.h: all that `atoll serve` is told, from its flags, its environment and its file.
 *
 * A flag overrides a variable, which overrides the file. Loading reads the disk, and only one
 * thread at a time may do it, because inih's options are global. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/settings.h"

#include <jansson.h>

/* A [program NAME] section. Its values have the right types; what they mean is not checked. */
typedef struct {
    json_t *spec;  /* As the HTTP API takes it. */
    json_t *lines; /* The line that set each field, by the field's path, as in limits.threads. */
    int line;      /* The section's own. */
} ConfigProgram;

typedef struct {
    Settings settings;
    const char *path; /* The file, or NULL. Points into argv or the environment. */
    ConfigProgram *programs;
    size_t program_count;
} Config;

/* argv holds flags only. Free the config whether or not this succeeds. */
bool config_load(Config *config, int argc, char *const *argv, ConfigError *error);

/* Applies one file to config. An error starts with the file, line and key. */
bool config_read_file(Config *config, const char *path, ConfigError *error);

/* The line to blame for a field of a program's spec. */
int config_program_line(const ConfigProgram *program, const char *field);

void config_free(Config *config);

#endif
