#include "admin/java/admission.h"

#include "admin/supervisor/jdk.h"
#include "admin/supervisor/normalize.h"
#include "admin/support/error.h"
#include "admin/support/json.h"
#include "base/descriptor_limit.h"
#include "base/kernel_file.h"

#include <stdlib.h>
#include <string.h>

/* umask(2) cannot read the mask without changing it for a moment, in every thread. */
static uint32_t read_umask(void)
{
    static const char label[] = "\nUmask:";
    KernelFile status;
    kernel_file_read(&status, "/proc/self", "status");
    const char *line = strstr(status.text, label);
    return line ? (uint32_t)strtoul(line + strlen(label), NULL, 8) : UINT32_MAX;
}

void admission_init(Admission *admission, const Tokens *tokens, const AtollJdks *jdks)
{
    *admission = (Admission){.tokens = tokens,
                             .executable = file_identity("/proc/self", "exe"),
                             .jdks = jdks,
                             .umask = read_umask(),
                             .open_files = descriptor_limit_raise()};
    for (size_t i = 0; i < jdks->count; i++)
        admission->libraries[i] = jdk_identity(jdks->items[i].dir);
    admission->has_standing = standing_read(&admission->standing);
}

/* ---- The client ---- */

/* The socket is not enough: Landlock does not keep a confined isolate's children from it. */
static bool is_admin(const Admission *admission, const char *token)
{
    char authorization[sizeof "Bearer " + sizeof(Token)];
    snprintf(authorization, sizeof authorization, "Bearer %s", token);
    return tokens_role(admission->tokens, authorization) == ROLE_ADMIN;
}

bool admission_check(const Admission *admission, CommandRequest *request, pid_t client,
                     AtollError *error)
{
    if (!is_admin(admission, request->token))
        return error_set(error, "the server needs its admin token");
    const char *difference =
        standing_difference(&admission->standing, &request->standing,
                            request->insists ? STANDING_FIRST_BOUND : STANDING_PARTS);
    if (!admission->has_standing)
        return error_set(error, "the server cannot read its own rights in /proc");
    if (difference)
        return error_set(error, "the server and this process differ in their %s", difference);
    if (!standing_can_inspect(client))
        return error_set(error, "the server is in a sandbox that this process is not in");
    if (!request->insists && !is_same_file(request->executable, admission->executable))
        return error_set(error, "the server runs another build of Atoll");

    AtollSpec *command = &request->command;
    if (request->is_shared || command->limits.open_files >= admission->open_files)
        command->limits.open_files = 0;
    command->caller.pid = client;
    command->caller.has_other_umask = command->caller.umask != admission->umask;
    return true;
}

/* ---- The JDKs ---- */

/* 0 if the server does not have it. */
static int find_release(const Admission *admission, JdkName name)
{
    for (size_t i = 0; i < admission->jdks->count; i++) {
        int release = admission->jdks->items[i].release;
        if (name.release
                ? name.release == release
                : name.library.inode && is_same_file(name.library, admission->libraries[i]))
            return release;
    }
    return 0;
}

bool admission_jdks(const Admission *admission, const CommandRequest *request, CallerJdks *jdks,
                    AtollError *error)
{
    JdkMenu own = menu_of(admission->jdks);
    *jdks = (CallerJdks){.home_release = find_release(admission, (JdkName){0, request->home_jdk})};
    for (size_t i = 0; i < sizeof request->jdks / sizeof *request->jdks; i++) {
        JdkName name = request->jdks[i];
        int release = find_release(admission, name);
        if (release)
            menu_add(&jdks->menu, release);
        else if (!request->release && (name.release || name.library.inode))
            return error_set(error, "the server runs another JDK, %s%s",
                             admission->jdks->items->dir,
                             own.count > 1 ? ", and none of its others is that one" : "");
    }
    for (size_t i = 0; request->takes_any_jdk && i < own.count; i++)
        menu_add(&jdks->menu, own.releases[i]);
    if (request->release && !menu_has(&jdks->menu, request->release))
        return error_set(error, "the server has no JDK %d that this command may use",
                         request->release);
    if (request->release)
        jdks->menu = (JdkMenu){{request->release}, 1};
    return jdks->menu.count || error_set(error, "the command names no JDK");
}

/* ---- The spec ---- */

static json_t *text_list(AtollStrings strings)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < strings.count; i++)
        json_gather(&list, json_text(strings.items[i]));
    return list;
}

static bool add_command(json_t *given, const CommandRequest *request)
{
    const AtollSpec *command = &request->command;
    json_t *own =
        json_pack("{so* so so so so so so so so}", "jdk",
                  request->release ? json_integer(request->release) : NULL, "main_class",
                  json_text(command->main_class), "jar", json_text(command->jar), "module",
                  json_text(command->module), "source_file", json_text(command->source_file),
                  "classpath", text_list(command->classpath), "args", text_list(command->args),
                  "vm_options", text_list(command->vm_options), "cwd", json_text(command->cwd));
    if (own && !request->is_shared &&
        json_object_set_new(own, "allow", json_pack("{sb sb}", "exec", true, "jni", true)) != 0) {
        json_decref(own);
        return false;
    }
    bool ok = own && json_object_update_recursive(given, own) == 0;
    json_decref(own);
    return ok;
}

/* Options in the environment may set a limit too, and a default in the spec would override them. So
 * the defaults are left to the VM. */
static bool keep_given_limits(json_t *spec, const json_t *given)
{
    json_t *limits = json_object_get(spec, "limits");
    for (void *at = json_object_iter(limits); at; at = json_object_iter_next(limits, at)) {
        if (!json_object_get(json_object_get(given, "limits"), json_object_iter_key(at)) &&
            json_object_iter_set_new(limits, at, json_null()) != 0)
            return false;
    }
    return true;
}

/* An option in the environment must be refused now: as a run's reason, it would be shown to those
 * who may not see the environment. */
static bool check_variables(const CommandRequest *request, const json_t *spec, const JdkMenu *menu,
                            AtollError *error)
{
    const json_t *allow = json_object_get(spec, "allow");
    const AtollSpec *command = &request->command;
    return jdk_check_options(
        menu,
        &(AtollSpec){.vm_options = command->vm_options,
                     .env = command->env,
                     .cwd = command->cwd,
                     .allow_exec = json_is_true(json_object_get(allow, "exec")),
                     .allow_jni = json_is_true(json_object_get(allow, "jni")),
                     .caller = command->caller},
        error);
}

json_t *admission_spec(const CommandRequest *request, const JdkMenu *menu, AtollError *error)
{
    SpecError fault = {.cause = {"out of memory"}};
    json_t *given = json_loads(request->fields, 0, NULL);
    json_t *spec = json_is_object(given) && add_command(given, request)
                       ? normalize_spec(given, menu, &fault)
                       : NULL;
    bool ok = spec && keep_given_limits(spec, given);
    json_decref(given);
    if (!ok)
        error_set(error, "%s%s%s", fault.field, *fault.field ? ": " : "", fault.cause.message);
    else if (spec_restart_policy(spec) != RESTART_NEVER)
        ok = error_set(error, "restart: a command ends with its client");
    else if (spec_wants_snapshot(spec))
        ok = error_set(error, "snapshot: a command has its client's streams and surroundings, "
                              "which no snapshot can hold; use 'atoll load'");
    if (ok && check_variables(request, spec, menu, error))
        return spec;
    json_decref(spec);
    return NULL;
}
