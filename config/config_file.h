/* config_file.h: reads the config file. Waits for the disk.
 *
 * A line is a [section], a comment, or a key and its value with = or : between them. The reader is
 * our own because the file needs what inih lacks: comments that respect quotes, long
 * section names, sections without keys, and every kind of line end. */
#ifndef CONFIG_CONFIG_FILE_H
#define CONFIG_CONFIG_FILE_H

#include "config/program.h"

/* Overrides settings, and adds to programs, which the caller frees whether or not this succeeds.
 * An error starts with the file, line and key. */
bool config_file_read(const char *path, Settings *settings, ConfigPrograms *programs,
                      ConfigError *error);

#endif
