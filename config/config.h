/* config.h: all that `atoll serve` is told, from its flags, its environment and its file.
 *
 * A flag overrides a variable, which overrides the file. Loading reads the disk. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/program.h"

typedef struct {
    Settings settings;
    const char *path; /* The file, or NULL. Points into argv or the environment. */
    ConfigPrograms programs;
} Config;

/* argv holds flags only. Free the config whether or not this succeeds. */
bool config_load(Config *config, int argc, char *const *argv, ConfigError *error);

void config_free(Config *config);

#endif
