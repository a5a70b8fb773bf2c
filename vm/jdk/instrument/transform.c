#include "jdk/instrument/transform.h"

#include <string.h>

#include "classes/registry.h"
#include "jdk/instrument/agents.h"
#include "jdk/native.h"
#include "runtime/isolate.h"
#include "runtime/library_agents.h"

#define TRANSFORM_DESCRIPTOR                                       \
    "(L" JDK_MODULE ";L" JDK_LOADER ";L" JDK_STRING ";L" JDK_CLASS \
    ";Ljava/security/ProtectionDomain;[BZ)[B"

enum { MAX_PREFIX_BYTES = 1024 };

/* What this thread must not enter twice: an agent, whose transformers are not shown what they
 * themselves load, or a module that is being made to read the agents. */
struct Transforming {
    const Transforming *outer;
    Handle entered;
};

/* The arguments that are the same for every agent. */
typedef struct {
    Transformation *transformation;
    Handle module; /* Null for an unnamed one. */
    Handle name;
    Handle mirror;
} Subject;

static bool is_inside(const Thread *t, const Object *object)
{
    const Transforming *each = t->library.transforming;
    while (each && handle_get(each->entered) != object)
        each = each->outer;
    return each != NULL;
}

static Object *named_module(const Thread *t, const Transformation *x)
{
    if (!x->name)
        return NULL;
    return registry_find_package(t, handle_get(x->loader), x->name, class_package_length(x->name))
        .module;
}

/* The agent's byte[], or NULL if it leaves the class alone. */
static Object *ask(Thread *t, const Subject *subject, Handle agent, bool can_retransform)
{
    const Transformation *x = subject->transformation;
    Object *bytes = heap_alloc_bytes(t, x->bytes.data, x->bytes.length);
    Transforming inside = {t->library.transforming, agent};
    t->library.transforming = &inside;
    Object *result =
        call_virtual(t, array_get(t, handle_get(agent), AGENT_INSTRUMENTATION), "transform",
                     TRANSFORM_DESCRIPTOR, handle_get(subject->module), handle_get(x->loader),
                     handle_get(subject->name), handle_get(subject->mirror),
                     x->domain.slot ? handle_get(x->domain) : NULL, bytes, can_retransform)
            .l;
    t->library.transforming = inside.outer;
    if (bytes)
        exception_catch(t);
    return result;
}

static void ask_all(Thread *t, const Subject *subject, bool can_retransform)
{
    Transformation *x = subject->transformation;
    Handle result = handle_new(t, NULL);
    for (Handle agent = handle_new(t, isolate_root(t, ROOT_AGENTS));
         handle_get(agent) && !exception_pending(t);
         handle_set(agent, array_get(t, handle_get(agent), AGENT_NEXT))) {
        if (!array_get(t, handle_get(agent), AGENT_IS_ACTIVE + can_retransform) ||
            is_inside(t, handle_get(agent)))
            continue;
        handle_set(result, ask(t, subject, agent, can_retransform));
        if (!handle_get(result))
            continue;
        if (can_retransform && !x->basis.data)
            x->basis = x->bytes;
        x->bytes = native_copy_bytes(t, result, 0, array_length(handle_get(result)));
        x->is_changed = true;
    }
}

/* Agents inject calls to their own classes, which lie in the unnamed modules. Adding the edges
 * may load classes of java.base, which the agents may change in turn. */
static void let_read_agents(Thread *t, Handle module)
{
    if (is_inside(t, handle_get(module)))
        return;
    Transforming inside = {t->library.transforming, module};
    t->library.transforming = &inside;
    call_static(t, "jdk/internal/module/Modules", "transformedByAgent", "(L" JDK_MODULE ";)V",
                handle_get(module));
    t->library.transforming = inside.outer;
}

bool library_transform(Thread *t, Transformation *x)
{
    if (!t->object)
        return true;
    Subject subject = {x, .module = handle_new(t, named_module(t, x))};
    subject.name = handle_new(t, x->name ? string_new(t, x->name) : NULL);
    subject.mirror = handle_new(t, x->redefined ? class_mirror(t, x->redefined) : NULL);
    Moment start = timeline_now(t);
    if (!x->is_retransformation)
        ask_all(t, &subject, false);
    ask_all(t, &subject, true);
    Moment end = timeline_now(t);
    x->spent_ns = end.at - start.at - (end.counted - start.counted);
    if (x->is_changed && handle_get(subject.module))
        let_read_agents(t, subject.module);
    return !exception_pending(t);
}

/* ---- Prefixes ---- */

static const char *strip_prefixes(const Thread *t, const Object *prefixes, const char *name)
{
    for (int32_t i = prefixes ? array_length(prefixes) : 0; i-- > 0;) {
        const Object *prefix = array_get(t, prefixes, (size_t)i);
        char text[MAX_PREFIX_BYTES] = "";
        if (prefix)
            string_copy_utf8(t, prefix, text, sizeof text);
        if (strncmp(name, text, strlen(text)) == 0)
            name += strlen(text);
    }
    return name;
}

/* The last transformer's prefix is the outermost. */
const char *transform_unprefixed_name(const Thread *t, const Method *native)
{
    int64_t count = 0;
    for (const Object *agent = isolate_root(t, ROOT_AGENTS); agent;
         agent = array_get(t, agent, AGENT_NEXT))
        count++;
    const char *name = method_name(native);
    while (count--)
        for (unsigned kind = 2; kind--;)
            name = strip_prefixes(
                t, array_get(t, agents_find(t, count << 1), AGENT_PREFIXES + kind), name);
    const Method *wrapper = class_declared_method(native->holder, name, method_descriptor(native));
    return wrapper && !(wrapper->flags & ACC_NATIVE) ? name : NULL;
}
