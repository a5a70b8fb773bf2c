#include "admin/supervisor/caller.h"

#include <stdlib.h>
#include <unistd.h>

struct Caller {
    int line;
    bool is_confined;
    OutBytes command; /* On the wire. Empty once the isolate has its copy. */
    CallerJdks jdks;
    Wire reading;
};

Caller *caller_new(const AtollSpec *command, CallerJdks jdks)
{
    Wire wire = {0};
    form_spec(&wire, (AtollSpec *)command);
    Caller *caller = wire_has_failed(&wire) ? NULL : malloc(sizeof *caller);
    if (caller) {
        *caller =
            (Caller){command->caller.line, command->files.is_confined, wire.out, .jdks = jdks};
        return caller;
    }
    wire_free(&wire);
    close(command->caller.line);
    return NULL;
}

bool caller_needs_folder(const Caller *caller)
{
    return caller->is_confined;
}

static void take_command(AtollSpec *spec, const AtollSpec *command)
{
    spec->main_class = command->main_class;
    spec->jar = command->jar;
    spec->module = command->module;
    spec->source_file = command->source_file;
    spec->classpath = command->classpath;
    spec->args = command->args;
    spec->vm_options = command->vm_options;
    spec->env = command->env;
    spec->cwd = command->cwd;
    spec->java_home = command->java_home;
    spec->caller = command->caller;
    if (!spec->limits.open_files)
        spec->limits.open_files = command->limits.open_files;
}

/* As with java, the code is read where it lies, and user.home is the user's. */
static void open_files(AtollSpec *spec)
{
    spec->files.copies = (AtollPairs){0};
    if (!spec->files.is_confined)
        spec->files.own_dir = NULL;
    if (atoll_spec_borrows_process(spec))
        spec->files.host_dir = NULL;
}

const JdkMenu *caller_menu(const Caller *caller)
{
    return &caller->jdks.menu;
}

bool caller_fill_spec(Caller *caller, AtollSpec *spec)
{
    caller->reading = wire_reading(caller->command.data, caller->command.size);
    AtollSpec command;
    form_spec(&caller->reading, &command);
    take_command(spec, &command);
    open_files(spec);
    return !wire_has_failed(&caller->reading);
}

void caller_fit_home(const Caller *caller, AtollSpec *spec)
{
    if (spec->release != caller->jdks.home_release)
        spec->java_home = NULL;
}

void caller_forget_command(Caller *caller)
{
    wire_free(&caller->reading);
    out_bytes_free(&caller->command);
}

void caller_release(Caller *caller)
{
    close(caller->line);
    out_bytes_free(&caller->command);
    free(caller);
}
