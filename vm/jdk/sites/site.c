#include "jdk/sites/site.h"

#include "classes/access.h"
#include "classes/link.h"
#include "classes/loader.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "jdk/invoke/member_name.h"
#include "jdk/lang/build.h"
#include "runtime/isolate.h"

#define INVOKE "java/lang/invoke/"
#define TYPE "L" INVOKE "MethodType;"
#define BOOTSTRAP(arguments) \
    "(L" INVOKE "MethodHandles$Lookup;L" JDK_STRING ";" TYPE arguments ")L" INVOKE "CallSite;"

typedef struct {
    const char *owner;
    const char *name;
    const char *descriptor;
    Object *(*link)(Thread *t, const Site *site, ClassWriter *w);
} Bootstrap;

static const Bootstrap bootstraps[] = {
    {INVOKE "LambdaMetafactory", "metafactory", BOOTSTRAP(TYPE "L" JDK_METHOD_HANDLE ";" TYPE),
     site_link_lambda},
    {INVOKE "StringConcatFactory", "makeConcatWithConstants",
     BOOTSTRAP("L" JDK_STRING ";[L" JDK_OBJECT ";"), site_link_concatenation},
};

static const Class *load_type(Thread *t, const Class *from, const char *type)
{
    const Class *cls = loader_load_type(t, from, type);
    return cls && access_check_class(t, from, cls) ? cls : NULL;
}

bool site_load_signature(Thread *t, const Class *from, const char *descriptor, Signature *signature)
{
    unsigned slots = descriptor_arg_slots(descriptor);
    *signature = (Signature){0};
    if (slots > SITE_MAX_SLOTS || !(signature->parameters = scratch_alloc(t, slots * sizeof from)))
        return false;
    const char *p = descriptor + 1;
    for (; *p != ')'; p = descriptor_next(p))
        if (!(signature->parameters[signature->count++] = load_type(t, from, p)))
            return false;
    signature->result = load_type(t, from, p + 1);
    return signature->result != NULL;
}

unsigned site_argument(const Site *site, unsigned position, ConstantTag tag)
{
    unsigned index =
        position < site->argument_count ? read_u16(site->arguments + 2UL * position) : 0;
    return site->from->file->tags[index] == tag ? index : 0;
}

/* As the class library does when it cannot define the class of a lambda. */
static void wrap_failure(Thread *t)
{
    if (exception_is_death(t) || exception_is(t, JDK_VIRTUAL_MACHINE_ERROR))
        return;
    exception_raise(t,
                    call_new(t, JDK_INTERNAL_ERROR, "(L" JDK_THROWABLE ";)V", exception_catch(t)));
}

Object *site_link(Thread *t, ClassWriter *w, Definition definition, bool with_instance)
{
    definition.is_hidden = definition.is_generated = true;
    definition.bytes = writer_finish(w, ACC_SUPER | ACC_FINAL | ACC_SYNTHETIC);
    if (!definition.bytes.data || exception_pending(t))
        return NULL;
    Handle mirror = handle_new(t, define_class(t, &definition));
    const Class *cls = handle_get(mirror) ? mirror_class(handle_get(mirror)) : NULL;
    if (!cls || !class_initialize(t, cls, TRIGGER_REFLECTION)) {
        wrap_failure(t);
        return NULL;
    }
    Handle member = build_object(t, JDK_LOAD(t, INVOKE "MemberName"));
    if (!handle_get(member) ||
        !member_name_init_method(t, member, &cls->methods[cls->method_count - 1]))
        return NULL;
    Handle adapter = build_array(t, known.object, ADAPTER_LENGTH);
    if (!handle_get(adapter) || !build_element(t, adapter, ADAPTER_MEMBER, handle_get(member)) ||
        (with_instance && !build_element(t, adapter, ADAPTER_APPENDIX, heap_alloc(t, cls))))
        return NULL;
    return handle_get(adapter);
}

static const Bootstrap *find_bootstrap(const ClassFile *file, Constant handle)
{
    if (handle.first != REF_INVOKE_STATIC || file->tags[handle.second] != CONSTANT_METHODREF)
        return NULL;
    MemberRef method = constant_member(file, handle.second);
    for (const Bootstrap *each = bootstraps; each < bootstraps + COUNT_OF(bootstraps); each++)
        if (strcmp(method.name, each->name) == 0 &&
            strcmp(constant_text(file, method.owner), each->owner) == 0 &&
            strcmp(method.descriptor, each->descriptor) == 0)
            return each;
    return NULL;
}

/* The VM's generated classes cannot pass verification, and these two properties affect only the
 * classes that the class library generates. */
static bool leaves_all_to_library(const Options *options)
{
    return options->verify == VERIFY_ALL ||
           options_property(options, "jdk.internal.lambda.dumpProxyClasses") ||
           options_property(options, "jdk.internal.lambda.disableEagerInitialization");
}

Object *library_link_known_site(Thread *t, const Class *from, unsigned index, unsigned number)
{
    const ClassFile *file = from->file;
    MemberRef ref = constant_member(file, index);
    const uint8_t *specifier = file->bootstrap_methods[ref.owner];
    Constant handle = file->constants[read_u16(specifier)];
    const Bootstrap *bootstrap = find_bootstrap(file, handle);
    if (!bootstrap || leaves_all_to_library(t->isolate->options))
        return NULL;

    HANDLE_SCOPE(t);
    Site site = {
        from, number, ref.name, ref.descriptor, {0}, specifier + 4, read_u16(specifier + 2)};
    const Class *owner = resolve_class(t, from, constant_member(file, handle.second).owner);
    if (!owner || !native_class_is(owner, bootstrap->owner) ||
        !site_load_signature(t, from, ref.descriptor, &site.type))
        return NULL;
    ClassWriter writer = {0};
    Object *adapter = bootstrap->link(t, &site, &writer);
    writer_destroy(&writer);
    return adapter;
}
