#include "jdk/instrument/agents.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "jdk/core/boot_path.h"
#include "jdk/io/system.h"
#include "jdk/lang/build.h"
#include "jdk/management/flags.h"
#include "jdk/release.h"

#define STRING "L" JDK_STRING ";"

/* What a jar's manifest says of its agent. Texts are scratch memory, or NULL. */
typedef struct {
    const char *jar;
    const char *options;
    const char *class_name;
    const char *boot_path;
    bool can_redefine;
    bool can_retransform;
    bool can_set_prefix;
    bool warns;
} AgentJar;

Object *agents_find(const Thread *t, int64_t token)
{
    Object *agent = isolate_root(t, ROOT_AGENTS);
    for (int64_t position = token >> 1; agent && position > 0; position--)
        agent = array_get(t, agent, AGENT_NEXT);
    return agent;
}

__attribute__((format(printf, 2, 3))) static void complain(Thread *t, const char *format, ...)
{
    HANDLE_SCOPE(t);
    va_list args;
    va_start(args, format);
    const char *line = exception_is_death(t) ? NULL : scratch_vprintf(t, format, args);
    va_end(args);
    if (line)
        stdio_write(t, STDERR_FILENO, line, strlen(line));
    exception_catch(t);
}

/* ---- The manifest ---- */

static Object *optional_string(Thread *t, const char *text)
{
    return text && !exception_pending(t) ? string_new(t, text) : NULL;
}

static const char *read_attribute(Thread *t, Handle attributes, const char *name)
{
    Object *key = optional_string(t, name);
    Object *value =
        call_virtual(t, handle_get(attributes), "getValue", "(" STRING ")" STRING, key).l;
    if (value)
        value = call_virtual(t, value, "strip", "()" STRING).l;
    const char *text = value ? string_to_utf8(t, value, NULL) : NULL;
    return text && *text ? text : NULL;
}

static bool read_switch(Thread *t, Handle attributes, const char *name)
{
    const char *value = read_attribute(t, attributes, name);
    return value && strcasecmp(value, "true") == 0;
}

/* Says why, if the jar has no such agent. */
static bool read_manifest(Thread *t, AgentJar *agent, const char *class_attribute)
{
    Handle file = handle_new(t, call_new(t, "java/util/jar/JarFile", "(" STRING "Z)V",
                                         optional_string(t, agent->jar), false));
    Handle manifest = handle_new(
        t, call_virtual(t, handle_get(file), "getManifest", "()Ljava/util/jar/Manifest;").l);
    call_virtual(t, handle_get(file), "close", "()V");
    Handle attributes = handle_new(t, call_virtual(t, handle_get(manifest), "getMainAttributes",
                                                   "()Ljava/util/jar/Attributes;")
                                          .l);
    agent->class_name = read_attribute(t, attributes, class_attribute);
    agent->boot_path = read_attribute(t, attributes, "Boot-Class-Path");
    agent->can_redefine = read_switch(t, attributes, "Can-Redefine-Classes");
    agent->can_retransform = read_switch(t, attributes, "Can-Retransform-Classes");
    agent->can_set_prefix = read_switch(t, attributes, "Can-Set-Native-Method-Prefix");
    if (exception_catch(t) || exception_pending(t))
        complain(t, "Error opening zip file or JAR manifest missing : %s\n", agent->jar);
    else if (!agent->class_name)
        complain(t, "Failed to find %s manifest attribute in %s\n", class_attribute, agent->jar);
    else
        return true;
    return false;
}

static bool read_argument(Thread *t, AgentJar *agent, const char *argument,
                          const char *class_attribute)
{
    const char *equals = strchrnul(argument, '=');
    *agent = (AgentJar){scratch_printf(t, "%.*s", (int)(equals - argument), argument),
                        .options = *equals ? equals + 1 : NULL};
    return read_manifest(t, agent, class_attribute);
}

/* The path of a URI, without its query and its escapes. */
static char *decode_path(Thread *t, const char *uri, size_t length)
{
    char *path = scratch_printf(t, "%.*s", (int)length, uri);
    char *to = path;
    for (const char *from = path; path && *from && *from != '?'; from++) {
        bool is_escape = *from == '%' && isxdigit((uint8_t)from[1]) && isxdigit((uint8_t)from[2]);
        *to++ = (char)(is_escape ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += is_escape ? 2 : 0;
    }
    if (to)
        *to = '\0';
    return path;
}

static const char *real_folder_of(Thread *t, const char *path)
{
    Object *file = call_new(t, "java/io/File", "(" STRING ")V", optional_string(t, path));
    file = call_virtual(t, file, "getCanonicalFile", "()Ljava/io/File;").l;
    const Object *folder = call_virtual(t, file, "getParent", "()" STRING).l;
    return folder ? string_to_utf8(t, folder, NULL) : "";
}

/* A relative entry starts from the jar's folder. One that cannot be read is passed over. */
static void extend_boot_path(Thread *t, const AgentJar *agent, bool is_at_start)
{
    const char *rest = agent->boot_path ? agent->boot_path : "";
    while (*(rest += strspn(rest, " ")) && !exception_pending(t)) {
        HANDLE_SCOPE(t);
        size_t length = strcspn(rest, " ");
        const char *path = decode_path(t, rest, length);
        const char *folder = path && *path != '/' ? real_folder_of(t, agent->jar) : NULL;
        if (folder)
            path = scratch_printf(t, "%s/%s", folder, path);
        if (!exception_pending(t) && !boot_path_append(t, path, is_at_start) && !is_at_start &&
            !exception_pending(t))
            complain(t,
                     "WARNING: %.*s not added to bootstrap class loader search: Illegal argument "
                     "or not JAR file\n",
                     (int)length, rest);
        rest += length;
    }
}

/* ---- Starting ---- */

void agents_extend_class_path(Thread *t, Handle path)
{
    Object *loader = call_static(t, JDK_LOADER, "getSystemClassLoader", "()L" JDK_LOADER ";").l;
    call_virtual(t, loader, "appendToClassPathForInstrumentation", "(" STRING ")V",
                 handle_get(path));
    if (exception_is(t, JDK_NO_SUCH_METHOD_ERROR)) {
        exception_catch(t);
        exception_throw(t, JDK_UNSUPPORTED_OPERATION_EXCEPTION, "Not supported");
    }
}

static bool add_to_class_path(Thread *t, const AgentJar *agent)
{
    agents_extend_class_path(t, handle_new(t, optional_string(t, agent->jar)));
    if (!exception_catch(t) && !exception_pending(t))
        return true;
    complain(t,
             "Unable to add %s to system class path - the system class loader does not define the "
             "appendToClassPathForInstrumentation method or the method failed\n",
             agent->jar);
    return false;
}

/* After 17, the class library warns of an agent that comes late, unless an option has allowed that
 * or the jar has been loaded before. */
static bool deserves_warning(Thread *t, const char *jar)
{
    LiveFlag flag;
    if (live_flag_find(t, "EnableDynamicAgentLoading", &flag) && flag.origin != FLAG_BY_DEFAULT)
        return false;
    for (Object *agent = isolate_root(t, ROOT_AGENTS); agent;
         agent = array_get(t, agent, AGENT_NEXT)) {
        char path[PATH_MAX];
        string_copy_utf8(t, array_get(t, agent, AGENT_JAR), path, sizeof path);
        if (strcmp(path, jar) == 0)
            return false;
    }
    return true;
}

static Object *new_instrumentation(Thread *t, const AgentJar *agent, int64_t token)
{
    if (release_is(IN_17))
        return call_new(t, INSTRUMENTATION_CLASS, "(JZZ)V", token, agent->can_redefine,
                        agent->can_set_prefix);
    return call_new(t, INSTRUMENTATION_CLASS, "(JZZZ)V", token, agent->can_redefine,
                    agent->can_set_prefix, agent->warns);
}

static void call_agent(Thread *t, const AgentJar *agent, const char *starter)
{
    Handle node = build_array(t, exception_pending(t) ? NULL : known.object, AGENT_LENGTH);
    if (!build_element(t, node, AGENT_JAR, optional_string(t, agent->jar)))
        return;
    int64_t token = build_chain(t, ROOT_AGENTS, handle_get(node)) << 1 | agent->can_retransform;
    Handle instrumentation = handle_new(t, new_instrumentation(t, agent, token));
    build_element(t, node, AGENT_INSTRUMENTATION, handle_get(instrumentation));
    Handle name = handle_new(t, optional_string(t, agent->class_name));
    Object *options = optional_string(t, agent->options);
    call_virtual(t, handle_get(instrumentation), starter, "(" STRING STRING ")V", handle_get(name),
                 options);
}

/* Prints the pending exception as an uncaught one, if there is any. */
static bool has_thrown(Thread *t)
{
    Handle thrown = handle_new(t, exception_catch(t));
    if (!handle_get(thrown))
        return exception_pending(t);
    complain(t, "Exception in thread \"%s\" ", string_to_utf8(t, library_thread_name(t), NULL));
    call_virtual(t, handle_get(thrown), "printStackTrace", "()V");
    exception_catch(t);
    return true;
}

/* As on java, every jar is checked, and the boot class path is whole, before any agent runs. */
bool agents_start(Thread *t)
{
    AtollStrings given = t->isolate->options->agents;
    if (!given.count)
        return true;
    HANDLE_SCOPE(t);
    AgentJar *agents = scratch_alloc(t, given.count * sizeof *agents);
    for (size_t i = 0; i < given.count; i++) {
        if (!agents || !read_argument(t, &agents[i], given.items[i], "Premain-Class")) {
            complain(t, "Error occurred during initialization of VM\n"
                        "agent library failed to init: instrument\n");
            return false;
        }
        extend_boot_path(t, &agents[i], true);
    }
    for (size_t i = 0; i < given.count; i++) {
        HANDLE_SCOPE(t);
        bool is_added = add_to_class_path(t, &agents[i]);
        if (is_added)
            call_agent(t, &agents[i], "loadClassAndCallPremain");
        if (!is_added || has_thrown(t)) {
            complain(t, "Error: processing of -javaagent:%s failed\n", agents[i].jar);
            return false;
        }
    }
    return true;
}

AgentOutcome agents_attach(Thread *t, const char *argument)
{
    HANDLE_SCOPE(t);
    AgentJar agent;
    if (!read_argument(t, &agent, argument, "Agent-Class"))
        return AGENT_HAS_BAD_JAR;
    if (!add_to_class_path(t, &agent))
        return AGENT_IS_NOT_ON_CLASS_PATH;
    agent.warns = deserves_warning(t, agent.jar);
    extend_boot_path(t, &agent, false);
    call_static(t, "jdk/internal/module/Modules", "loadModule", "(" STRING ")L" JDK_MODULE ";",
                optional_string(t, "java.instrument"));
    call_agent(t, &agent, "loadClassAndCallAgentmain");
    if (!has_thrown(t))
        return AGENT_STARTED;
    complain(t, "Agent failed to start!\n");
    return AGENT_HAS_FAILED;
}

void agents_start_from_launcher(Thread *t, const char *jar)
{
    AgentJar agent = {.jar = jar, .options = ""};
    bool is_read = read_manifest(t, &agent, "Launcher-Agent-Class");
    if (is_read) {
        extend_boot_path(t, &agent, false);
        call_agent(t, &agent, "loadClassAndCallAgentmain");
    }
    if (!is_read || has_thrown(t))
        exception_throw(t, JDK_INTERNAL_ERROR, "agent load/agentmain failed");
}
