#include "runtime/class_state.h"

#include "runtime/isolate.h"
#include "runtime/known.h"

Object *class_loader(const Thread *t, const Class *cls)
{
    if (cls->loader_key == LOADER_BOOT)
        return NULL;
    return ref_decode(t, class_state_peek(t, class_element(cls))->loader);
}

Object *class_module(const Thread *t, const Class *cls)
{
    const ClassState *state = class_state_peek(t, class_element(cls));
    return state && state->module ? ref_decode(t, state->module)
                                  : isolate_root(t, ROOT_BASE_MODULE);
}

const Class *mirror_class(const Object *mirror)
{
    return class_table[FIELD(mirror, const uint32_t, known.mirror_id)];
}
