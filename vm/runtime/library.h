/* library.h: what the VM asks of the class library. vm/jdk/ implements it for one JDK.
 *
 * Unless noted, those that take a Thread run Java code, may collect, and fail with an exception
 * pending. */
#ifndef VM_RUNTIME_LIBRARY_H
#define VM_RUNTIME_LIBRARY_H

#include "classfile/classfile.h"
#include "runtime/handle.h"
#include "runtime/library_objects.h"
#include "runtime/options.h"

/* ---- The JDK. The first three are called once, in this order, as the VM starts. ---- */

/* Tells what JDK a folder holds, unless it is plainly of no use. */
bool library_identify(const char *dir, AtollJdk *jdk, AtollError *error);

/* Opens its image. */
bool library_open(const AtollJdk *jdk, AtollError *error);

/* Checks that the VM supports it. What this and the next find comes with a cache file too. */
bool library_check(AtollError *error);

/* Fills in known.h from the method area. Returns NULL, or the name of what the JDK lacks. */
const char *library_find_known(void);

/* 17, "17.0.9", and the same with its build. */
int library_release(void);
const char *library_version(void);
const char *library_full_version(void);

/* ---- Classes. None of the first ten collects. ---- */

/* Fields to add to a class of the bootstrap loader: stores up to capacity and returns the count. */
size_t library_injected_fields(const char *class_name, FieldInfo *fields, size_t capacity);

/* Sets the traits that a class gets from what it is or extends, and its layout and strength. */
void library_classify(Class *cls);
bool library_is_referent(const Field *field);

/* Whether the attributes of a class, or of one of its fields, ask for cache lines of its own. The
 * first is a quick test that must come before. */
bool library_may_be_contended(const Class *cls);
bool library_is_contended(const Class *cls, AttributeTable attributes);
/* Whether compiled code must load the field on every read, even in a loop: the library relies on
 * seeing it change, though it is not volatile. */
bool library_is_read_afresh(const Field *field);
uint16_t library_method_traits(const Class *holder, const MethodInfo *method);

/* Whether only the JDK's own loaders may define a class whose name starts like this. */
bool library_is_reserved_name(const char *name);

/* Whether a hidden class of this name was made for a lambda. The name then ends in a count. */
bool library_is_lambda_name(const char *name);

/* The loader's key if it is one of the JDK's two built-in loaders, or else LOADER_FIRST_CUSTOM. */
uint32_t library_loader_key(const Object *loader);

/* The loader through which the classes of this loader resolve names. That is the loader itself,
 * unless it is one that the library made for a reflection accessor. */
Object *library_resolving_loader(const Thread *t, Object *loader);

Object *library_load_class(Thread *t, Handle loader, const char *name);

/* For -Xbootclasspath/a and --patch-module. NULL with nothing pending if the class is not there.
 * module_name may lie in the heap: it is not read after a collection. */
const Class *library_load_from_boot_path(Thread *t, const char *name);
const Class *library_load_from_patch(Thread *t, const char *module_name, const char *name);

/* With a security manager, checks that code of class `from` may use the package of cls. */
bool library_check_package_access(Thread *t, const Class *from, const Class *cls);

/* Called when the initialiser of one of the bootstrap loader's classes has returned. */
void library_class_initialized(Thread *t, const Class *cls);

bool library_module_reads(Thread *t, Object *reader, Object *module);
bool library_module_exports(Thread *t, Handle module, const char *package, Handle to);

/* ---- Native methods ---- */

/* Binds a native method and runs it on the arguments in its frame. */
Value library_call_native(Thread *t, const Method *method, const Slot *args);

/* For the collector: the references that native code holds. The first visits the strong ones, and
 * the second replaces each weak one with update's answer. */
void library_visit_native_roots(Isolate *isolate, void (*visit)(void *context, Ref *slot),
                                void *context);
void library_sweep_native_weak(Isolate *isolate, Ref (*update)(void *context, Ref ref),
                               void *context);

/* Frees what native code has left with a thread that is no longer in its isolate's list. */
void library_release_thread(Thread *t);

/* ---- The foreign API ---- */

/* Makes a downcall. Each argument but the entry point has a word, in which a reference is a Ref.
 * The upper half of a result of 32 bits is undefined. May collect and throw, and the entry point
 * must stay reachable meanwhile. */
uint64_t library_call_foreign(Thread *t, Ref entry_point, const uint64_t *arguments);

/* A static method with METHOD_TAKES_RANGE makes a memory segment from its first two parameters, an
 * address and a length. Before it runs, the length must be replaced with this one, which never
 * collects. If that is RANGE_REFUSED, library_refuse_range throws instead. */
enum { RANGE_REFUSED = -1 };
int64_t library_range_length(const Thread *t, const Method *method, uint64_t address,
                             int64_t length);
void library_refuse_range(Thread *t, uint64_t address, int64_t length);

/* ---- Method handles and invokedynamic ---- */

typedef enum {
    POLYMORPHIC_NONE,
    POLYMORPHIC_ADAPTED,   /* Linked by library_link_polymorphic. */
    POLYMORPHIC_BASIC,     /* Calls its receiver's lambda form. */
    POLYMORPHIC_DIRECT,    /* Calls the member that is its last argument. */
    POLYMORPHIC_SELECTING, /* The same, as a virtual or interface call. */
    POLYMORPHIC_FOREIGN,   /* Calls C, by the entry point that is its last argument. */
} PolymorphicKind;

/* Never collects. */
PolymorphicKind library_polymorphic_kind(const char *class_name, const char *name);

typedef struct {
    ReferenceKind kind;
    const Class *named;
    const char *name;
    const char *descriptor;
} HandleRef;

/* The MethodType of a method descriptor, or the mirror of a field descriptor. */
Object *library_descriptor_type(Thread *t, const Class *from, const char *descriptor);
Object *library_method_handle(Thread *t, const Class *from, HandleRef ref);
Object *library_box(Thread *t, char kind, Value value);
Value library_unbox(char kind, const Object *box); /* Never collects. */

typedef struct {
    const Class *from;
    unsigned pool_index;
    Handle bootstrap;
    Handle arguments; /* An Object[]. */
    const char *name;
    Handle type;
} BootstrapCall;

Object *library_dynamic_constant(Thread *t, const BootstrapCall *call);

/* These give an adapter: an Object[] of the member to call and its extra last argument. */
enum { ADAPTER_MEMBER, ADAPTER_APPENDIX, ADAPTER_LENGTH };
Object *library_link_call_site(Thread *t, const BootstrapCall *call);
Object *library_link_polymorphic(Thread *t, const Class *from, HandleRef ref);

/* The adapter for a call site that the VM can link without its bootstrap method, or else NULL with
 * nothing pending. number distinguishes the site from the others of its class. */
Object *library_link_known_site(Thread *t, const Class *from, unsigned index, unsigned number);

/* ---- Exceptions ---- */

/* Records the current stack in a throwable, without running Java code. */
void library_fill_in_stack_trace(Thread *t, Handle throwable);

/* An error made without running its constructor, for when there is no stack or heap to spare. */
Object *library_new_bare_error(Thread *t, const char *class_name, const char *message);

/* Does what the options ask for before an OutOfMemoryError is thrown. It may leave death pending,
 * but never a Java exception. */
void library_out_of_memory(Thread *t, const char *message);

/* Makes the cause for later NoClassDefFoundErrors of a class whose initialiser threw `thrown`. */
Object *library_initialization_failure(Thread *t, Handle thrown);

/* A throwable's class and message and those of its causes, as scratch memory, without running Java
 * code. The handle may be null. */
const char *library_describe_throwable(Thread *t, Handle throwable);

/* ---- Threads and references ---- */

/* Gives a thread that the VM started its java.lang.Thread, in the system or the main group. */
bool library_attach_thread(Thread *t, const char *name, bool in_main_group);

/* The body of a thread that has its object: runs it, and reports what it throws. */
void library_run_thread(Thread *t, intptr_t unused);

/* Reports a pending exception as uncaught, and parts the thread from its java.lang.Thread. */
void library_detach_thread(Thread *t);

/* The java.lang.Thread that holds the lock on which a thread is parked, or NULL. Never collects. */
Object *library_lock_owner(const Thread *t, const Object *blocker);

/* If blocker is a Condition of one of the JDK's locks, and t has been signalled and so waits to
 * take that lock again: its owner. Otherwise NULL. The isolate must be paused. */
Object *library_condition_owner(const Thread *t, const Object *blocker);

/* Whether a thread that is parked on blocker waits for a lock. Never collects. */
bool library_is_lock(const Object *blocker);

void library_register_finalizer(Thread *t, Object *object);

/* Called after a collection that has made references pending. Never collects. */
void library_references_pending(Thread *t, unsigned strengths);

/* ---- Virtual threads that wait for monitors ---- */

/* Whether they give up their carrier meanwhile. If not, the rest is never called. */
bool library_monitors_unmount(void);

/* For a thread that has listed the object among its locks, but could not take it. Returns true if
 * it has taken the lock after all. Otherwise it is pinned or, with death pending, may have been
 * unmounted; see interp/continuation.h. */
bool library_block_virtual(Thread *t, Handle object);

/* These two need the lock of the monitor table, and never collect. The first wakes one that wants
 * the object's lock, and says whether others still do; it may set sleeper, as from thread_rouse.
 * The second makes one or all that are in Object.wait want the lock, and says whether there was
 * any. */
bool library_unblock_virtual(Thread *t, Object *object, _Atomic uint32_t **sleeper);
bool library_notify_virtual(Thread *t, Object *object, bool all);

/* ---- The life of an isolate ---- */

/* Boots the class library in a template, as far as is the same for every program. */
bool library_boot(Thread *t);

/* For placing the template's objects that isolates write to side by side. The first says whether
 * most isolates write to the ClassState of cls. The second says whether they may write to instances
 * of cls that are reachable from such a state. Neither collects. */
bool library_statics_change(const Class *cls);
bool library_instances_change(const Class *cls);

/* Completes the boot in an isolate, and runs its program until all but daemons have ended. */
void library_run_program(Thread *t);

/* For an isolate with native code that exits: runs the libraries' exit handlers and destructors,
 * and flushes C's streams. In the foreground that ends the process. May leave death pending. */
void library_end_native_code(Thread *t, int exit_code);

/* Does what java does on that signal, on a thread of its own. */
void library_take_signal(Thread *t, intptr_t number);

/* Runs the shutdown hooks, on a thread of its own, and then halts. */
void library_request_exit(Thread *t, intptr_t status);

/* The options that the boot bakes in, as an argz vector of options for building a template. The
 * caller frees it. Needs no isolate. False if out of memory. */
bool library_template_key(const Options *options, char **key, size_t *size);

/* The same with only the stage of the boot and the encodings, and so nothing that is particular to
 * a program. */
bool library_plain_template_key(const Options *options, char **key, size_t *size);

/* Prints what else a template or the method area may take from the machine and the user. */
void library_describe_surroundings(FILE *out);

#endif
