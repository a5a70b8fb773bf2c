/* settings.h: the server's settings, each of which is a key, a flag and a variable.
 *
 * The setting max_isolates is the key of that name in the config file's [server] section, the
 * flag --max-isolates and the variable ATOLL_MAX_ISOLATES. Settings is plain data. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "config/units.h"

#include <limits.h>
#include <stddef.h>
#include <stdio.h>

typedef struct {
    char message[1024];
} ConfigError;

/* Fills in error and returns false. */
__attribute__((format(printf, 2, 3))) bool config_fail(ConfigError *error, const char *format, ...);

enum { SETTING_UNSET = -1 };

/* Settings that a reload changes. */
typedef struct {
    int64_t max_isolates;
    int64_t max_memory_bytes;   /* Zero for a share of what the kernel allows. */
    int64_t hibernation_bytes;  /* SETTING_UNSET for a share of the disk. */
    int64_t max_snapshot_bytes; /* Likewise. */
    int64_t stop_grace_ns;
    int64_t trial_time_ns;
    int64_t drain_time_ns;
    int64_t max_starting; /* Zero for the number of processors. */
    int64_t class_cache_bytes;
    int64_t max_body_bytes;
    int64_t max_artifact_bytes;
    int64_t max_header_bytes;
    int64_t idle_timeout_ns;
    int64_t log_bytes;
    int64_t max_class_records;
    int64_t max_pending_bytes;
    int64_t retention_age_ns; /* Zero for no limit, as for retention_bytes. */
    int64_t retention_bytes;
} Tunables;

typedef struct {
    char listen[PATH_MAX];
    char data_dir[PATH_MAX];       /* Empty if there is no home directory to put the default in. */
    char jdk[PATH_MAX];            /* Empty for JAVA_HOME and those that are installed. */
    char log_output[PATH_MAX];     /* Empty for none. */
    char advertise_host[PATH_MAX]; /* Empty for the address at which the server is asked. */
    Tunables tunables;
} Settings;

typedef enum {
    SETTING_TEXT,
    SETTING_HOST,
    SETTING_PATH,
    SETTING_JDKS,   /* Paths and releases, separated by colons. */
    SETTING_OUTPUT, /* A path, unless setting_means_stdout. */
    SETTING_NUMBER,
} SettingType;

typedef struct {
    const char *key;
    SettingType type;
    Unit unit;
    size_t offset;
    const char *placeholder;
    const char *initial; /* NULL if there is none, or it depends on the environment. */
    const char *minimum;
    const char *help;
} Setting;

extern const Setting setting_table[];
extern const size_t setting_count;

void settings_set_defaults(Settings *settings);

/* Whether text spells key, in any letter case and with '-' or ' ' for '_'. */
bool setting_key_matches(const char *key, const char *text, size_t length);

const Setting *setting_find(const char *text, size_t length);

/* Parses value into settings. The error says what was expected but not where. */
bool setting_assign(const Setting *setting, Settings *settings, const char *value,
                    ConfigError *error);

/* Whether text has the form of a host's name or address, without brackets or a port. */
bool setting_is_host(const char *text);

/* For a SETTING_OUTPUT. */
bool setting_means_stdout(const char *value);

/* Whether that value of the setting names a file or folder. */
bool setting_is_path(const Setting *setting, const char *value);

/* Lists the flags, for --help. */
void settings_print_flags(FILE *out);

#endif
