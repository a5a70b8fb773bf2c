#include "config/config.h"

#include "config/config_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Applies the flags in order. --config only sets config->path. */
static bool apply_flags(Config *config, int argc, char *const *argv, ConfigError *error)
{
    for (int i = 0; i < argc; i++) {
        const char *flag = argv[i];
        if (strncmp(flag, "--", 2) != 0)
            return config_fail(error, "unexpected argument '%s'", flag);
        int length = (int)strcspn(flag, "=");
        const Setting *setting = setting_find(flag + 2, (size_t)length - 2);
        if (!setting && !setting_key_matches("config", flag + 2, (size_t)length - 2))
            return config_fail(error, "unknown option %.*s", length, flag);
        if (!flag[length] && i + 1 == argc)
            return config_fail(error, "%s needs a value", flag);

        const char *value = flag[length] ? flag + length + 1 : argv[++i];
        ConfigError cause;
        if (!setting)
            config->path = value;
        else if (!setting_assign(setting, &config->settings, value, &cause))
            return config_fail(error, "%.*s: %s", length, flag, cause.message);
    }
    return true;
}

static bool apply_environment(Settings *settings, ConfigError *error)
{
    for (size_t i = 0; i < setting_count; i++) {
        char name[64];
        snprintf(name, sizeof name, "ATOLL_%s", setting_table[i].key);
        for (char *c = name; *c; c++)
            *c = (char)toupper(*c);
        const char *value = getenv(name);
        ConfigError cause;
        if (value && *value && !setting_assign(&setting_table[i], settings, value, &cause))
            return config_fail(error, "%s: %s", name, cause.message);
    }
    return true;
}

bool config_load(Config *config, int argc, char *const *argv, ConfigError *error)
{
    *config = (Config){.path = getenv("ATOLL_CONFIG")};
    settings_set_defaults(&config->settings);

    /* The flags are applied first to find the config file, and again last so that they override the
     * file. */
    if (!apply_flags(config, argc, argv, error))
        return false;
    if (config->path && *config->path &&
        !config_file_read(config->path, &config->settings, &config->programs, error))
        return false;
    return apply_environment(&config->settings, error) && apply_flags(config, argc, argv, error);
}

void config_free(Config *config)
{
    config_programs_free(&config->programs);
}
