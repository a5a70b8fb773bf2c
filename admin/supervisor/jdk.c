#include "admin/supervisor/jdk.h"

#include "admin/support/error.h"

bool jdk_check_options(const JdkMenu *menu, const AtollSpec *spec, AtollError *error)
{
    AtollSpec tried = *spec;
    for (size_t i = 0; i < menu->count; i++) {
        AtollError unused;
        tried.release = menu->releases[i];
        if (atoll_spec_check(&tried, i ? &unused : error))
            return true;
    }
    return false;
}

/* A caller's environment must not show in a run's reason. */
static bool check_chosen(const AtollSpec *spec, AtollError *error)
{
    AtollError cause;
    if (atoll_spec_check(spec, &cause))
        return true;
    AtollSpec bare = *spec;
    bare.env.count = 0;
    if (spec->caller.pid && atoll_spec_check(&bare, &cause))
        error_set(&cause, "an option in the environment is not accepted");
    return error_set(error, "on Java %d: %s", spec->release, cause.message);
}

bool jdk_choose(const JdkMenu *menu, int named, AtollSpec *spec, AtollError *error)
{
    if (named && !menu_has(menu, named))
        return error_set(error,
                         "jdk: the server has no JDK %d, but only %s; add one to its setting jdk",
                         named, menu_text(menu).text);
    ProgramNeeds needs = needs_find(spec);
    const char *holder = named              ? "the spec's jdk is"
                         : spec->caller.pid ? "the command may use only"
                                            : "the server has only";
    spec->release = choose_release(named ? &(JdkMenu){{named}, 1} : menu, &needs, holder, error);
    /* With no choice, the options have been checked for this release already. */
    return spec->release && (named || menu->count == 1 || check_chosen(spec, error));
}
