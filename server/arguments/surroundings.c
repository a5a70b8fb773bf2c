#include "server/arguments/surroundings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_named(const char *variable, size_t length, const char *name)
{
    return name && !strncmp(variable, name, length) && !name[length];
}

bool surroundings_read(LaunchSurroundings *surroundings, const char *omitted)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    *surroundings = (LaunchSurroundings){.env = calloc(count + 1, sizeof(AtollPair))};
    Words *keys = &surroundings->keys;
    for (size_t i = 0; surroundings->env && i < count; i++) {
        const char *equals = strchr(environ[i], '=');
        if (!equals || is_named(environ[i], (size_t)(equals - environ[i]), omitted))
            continue;
        words_add_part(keys, environ[i], (size_t)(equals - environ[i]));
        if (keys->out_of_memory) {
            errno = ENOMEM;
            return false;
        }
        surroundings->env[keys->count - 1] = (AtollPair){keys->items[keys->count - 1], equals + 1};
    }
    return surroundings->env && (surroundings->cwd = getcwd(NULL, 0));
}

void surroundings_free(LaunchSurroundings *surroundings)
{
    free(surroundings->cwd);
    free(surroundings->env);
    words_free(&surroundings->keys);
}

AtollSpec surroundings_spec(const LaunchSurroundings *surroundings, const JavaCommand *command)
{
    const char *target = command->stop_at_version ? NULL : command->target;
    return (AtollSpec){
        .main_class = command->mode == LAUNCH_CLASS ? target : NULL,
        .jar = command->mode == LAUNCH_JAR ? target : NULL,
        .module = command->mode == LAUNCH_MODULE ? target : NULL,
        .source_file = command->mode == LAUNCH_SOURCE ? target : NULL,
        .classpath = words_view(&command->classpath),
        .args = words_view(&command->args),
        .vm_options = words_view(&command->vm_options),
        .env = {surroundings->env, surroundings->keys.count},
        .cwd = surroundings->cwd,
    };
}
