#include "host/heap/path_text.h"

#include <stdio.h>
#include <string.h>

#include "runtime/describe.h"

enum { FIRST_STEPS = 4, LAST_STEPS = 8, NAME_BYTES = 512, STEP_BYTES = 3 * NAME_BYTES };

typedef struct {
    char text[NAME_BYTES];
} ClassName;

static ClassName name_of(const Class *cls)
{
    ClassName name;
    describe_class_into(cls, name.text, sizeof name.text);
    return name;
}

/* The reference field at an offset of an instance of cls or, if is_static, of its state. */
static const Field *field_at(const Class *cls, size_t offset, bool is_static)
{
    for (; cls; cls = is_static ? NULL : cls->super)
        for (uint32_t i = 0; i < cls->field_count + cls->injected_count; i++)
            if (cls->fields[i].offset == offset &&
                ((cls->fields[i].flags & ACC_STATIC) != 0) == is_static)
                return &cls->fields[i];
    return NULL;
}

static void describe_root(const GraphRoot *root, char step[STEP_BYTES])
{
    static const char *const phrases[] = {[HELD_AS_THREAD] = "thread",
                                          [HELD_AS_MONITOR] = "lock of thread",
                                          [HELD_BY_HANDLE] = "native method of thread",
                                          [HELD_BY_JNI] = "JNI reference",
                                          [HELD_BY_VM] = "the VM's own data"};
    if (root->kind == HELD_BY_FRAME)
        snprintf(step, STEP_BYTES, "local variable in %s.%.*s of thread \"%s\"",
                 name_of(root->method->holder).text, NAME_BYTES, method_name(root->method),
                 root->thread_name);
    else if (root->thread_name)
        snprintf(step, STEP_BYTES, "%s \"%s\"", phrases[root->kind], root->thread_name);
    else if (root->kind != HELD_AS_CLASS)
        snprintf(step, STEP_BYTES, "%s", phrases[root->kind]);
}

static void describe_field(const Field *field, char step[STEP_BYTES])
{
    snprintf(step, STEP_BYTES, "%sfield %s.%.*s", field->flags & ACC_STATIC ? "static " : "",
             name_of(field->holder).text, NAME_BYTES, field->name);
}

static void describe_state_slot(const Class *cls, uint32_t slot, char step[STEP_BYTES])
{
    size_t offset = offsetof(ClassState, mirror) + slot * sizeof(Ref);
    const Field *field = field_at(cls, offset, true);
    const char *part = offset == offsetof(ClassState, loader)   ? "loader of "
                       : offset == offsetof(ClassState, module) ? "module of "
                       : offset >= sizeof(ClassState)           ? "constant of "
                                                                : "";
    if (field)
        describe_field(field, step);
    else
        snprintf(step, STEP_BYTES, "%sclass %s", part, name_of(cls).text);
}

/* Leaves step empty for a reference to a class, since the next step names that. */
static void describe_step(const HeapGraph *graph, uint32_t from, uint32_t to, char step[STEP_BYTES])
{
    const uint32_t *targets = graph->links.targets + graph->links.first_edge[from];
    const Class *cls = class_table[graph->types[from] & ~GRAPH_STATE];
    uint32_t edge = 0;
    while (targets[edge] != to)
        edge++;
    *step = '\0';
    if (from == 0)
        describe_root(&graph->roots[edge], step);
    else if (!cls || (graph->types[to] & GRAPH_STATE))
        return;
    else if (graph->types[from] & GRAPH_STATE)
        describe_state_slot(cls, edge, step);
    else if (cls == known.chunk)
        snprintf(step, STEP_BYTES, "local variables of a parked virtual thread");
    else if (class_is_array(cls))
        snprintf(step, STEP_BYTES, "array element");
    else
        describe_field(field_at(cls, cls->ref_offsets[edge], false), step);
}

bool path_text_describe(const HeapGraph *graph, const uint32_t *referrers, uint32_t node,
                        Space *space, AtollStrings *steps)
{
    enum { ROOM = FIRST_STEPS + 1 + LAST_STEPS };
    const char **texts = (const char **)space_alloc(space, ROOM * sizeof *texts);
    if (!texts)
        return false;
    uint32_t length = 0;
    for (uint32_t at = node; at; at = referrers[at])
        length++;
    size_t count = 0;
    for (uint32_t at = node, back = 0; at; at = referrers[at], back++) {
        char step[STEP_BYTES];
        if (length <= ROOM || back < LAST_STEPS || back >= length - FIRST_STEPS)
            describe_step(graph, referrers[at], at, step);
        else if (back == LAST_STEPS)
            snprintf(step, sizeof step, "%u more references", length - FIRST_STEPS - LAST_STEPS);
        else
            continue;
        if (*step && !(texts[ROOM - ++count] = space_copy(space, step, strlen(step) + 1)))
            return false;
    }
    *steps = (AtollStrings){texts + ROOM - count, count};
    return true;
}
