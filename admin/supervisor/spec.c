#include "admin/supervisor/spec.h"

#include "admin/support/error.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

const char *const restart_policy_names[] = {
    [RESTART_NEVER] = "never",
    [RESTART_ON_FAILURE] = "on-failure",
    [RESTART_ALWAYS] = "always",
};

json_t *spec_parse(const char *text)
{
    return json_loads(text, JSON_ALLOW_NUL, NULL);
}

int restart_policy_named(const char *name)
{
    for (int i = 0; name && i <= RESTART_ALWAYS; i++) {
        if (!strcmp(name, restart_policy_names[i]))
            return i;
    }
    return -1;
}

RestartPolicy spec_restart_policy(const json_t *spec)
{
    int policy = restart_policy_named(spec_text(spec, "restart"));
    return policy < 0 ? RESTART_NEVER : (RestartPolicy)policy;
}

bool spec_starts_first(const json_t *spec)
{
    const char *update = spec_text(spec, "update");
    return update && !strcmp(update, START_FIRST);
}

bool spec_wants_snapshot(const json_t *spec)
{
    return json_is_true(json_object_get(spec, "snapshot"));
}

int spec_jdk(const json_t *spec)
{
    return (int)json_integer_value(json_object_get(spec, "jdk"));
}

bool looks_like_id(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

bool name_check(const char *text, AtollError *error)
{
    if (!*text || strlen(text) > NAME_MAX)
        return error_set(error, "must be 1 to %d bytes long", NAME_MAX);
    if (*text == '.')
        return error_set(error, "must not start with a dot");
    for (; *text; text++) {
        if (*text == '/' || iscntrl((unsigned char)*text))
            return error_set(error, "must not hold a slash or a control character");
    }
    return true;
}

const json_t *spec_allowed_paths(const json_t *spec, const char *name)
{
    const json_t *paths = json_object_get(json_object_get(spec, "allow"), name);
    return json_is_array(paths) ? paths : NULL;
}

bool spec_is_confined(const json_t *spec)
{
    return spec_allowed_paths(spec, "read") || spec_allowed_paths(spec, "write");
}

bool spec_needs_folder(const json_t *spec)
{
    return !spec_text(spec, "cwd") || spec_is_confined(spec);
}
