/* The records come in HotSpot's order, which readers rely on: texts, classes, stacks, the heap. */
#include "host/heap/hprof.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "classfile/descriptor.h"
#include "gc/survey.h"
#include "host/heap/hprof_file.h"
#include "host/heap/view.h"
#include "os/clock.h"
#include "os/rescue.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/threads/loss.h"
#include "runtime/threads/visitors.h"

enum { RECORD_TEXT = 0x01, RECORD_CLASS = 0x02, RECORD_FRAME = 0x04, RECORD_TRACE = 0x05 };

enum {
    ITEM_JNI_GLOBAL = 0x01,
    ITEM_JAVA_FRAME = 0x03,
    ITEM_NATIVE_STACK = 0x04,
    ITEM_STICKY_CLASS = 0x05,
    ITEM_MONITOR = 0x07,
    ITEM_THREAD = 0x08,
    ITEM_CLASS = 0x20,
    ITEM_INSTANCE = 0x21,
    ITEM_OBJECT_ARRAY = 0x22,
    ITEM_PRIMITIVE_ARRAY = 0x23,
    ITEM_UNKNOWN_ROOT = 0xff,
};

enum { ID = HPROF_ID_BYTES, U2 = 2, U4 = 4 };

enum {
    EMPTY_TRACE = 1, /* For where an object was made. A thread's trace is its serial plus this. */
    CONSTANTS_NAME = 1,
    FRAME_TEXTS = 3,
    LINE_NATIVE = -3,
};

/* Analysers guess the size of a reference from the distances between objects, so an object's
 * identifier is its offset in the heap from this on. Those of classes lie below. */
#define HEAP_START (UINT64_C(1) << 32)

typedef struct {
    uint32_t first_text;  /* That of its name; 0 if it is not dumped. Its fields' follow. */
    uint32_t value_bytes; /* Of an instance, with what it inherits. */
} DumpedClass;

typedef struct {
    Thread *t;
    DumpRequest request;
    HprofFile file;
    DumpedClass *classes; /* By id. */
    uint32_t id_limit;
    uint32_t text_count;
    uint32_t first_frame_text;
    uint32_t frame_count;
    int error;
} HeapDump;

/* ---- Values ---- */

static uint64_t class_identifier(const Class *cls)
{
    return cls ? (uint64_t)cls->id * OBJECT_ALIGNMENT : 0;
}

static uint64_t address_of(const HeapDump *dump, const void *object)
{
    return HEAP_START + (uint64_t)ref_encode(dump->t, object) * OBJECT_ALIGNMENT;
}

/* The state of a version or a primitive type stands for its mirror. A primitive type's is dumped as
 * an instance. */
static uint64_t identifier_of(const HeapDump *dump, const Object *object)
{
    if (!object)
        return 0;
    const Class *cls = view_class_of(dump->t, object);
    if (cls)
        return class_identifier(cls);
    if (view_is_state(object))
        return identifier_of(dump, ref_decode(dump->t, ((const ClassState *)object)->mirror));
    return address_of(dump, object);
}

static bool is_reference(char kind)
{
    return kind == 'L' || kind == '[';
}

static size_t value_size(char kind)
{
    return is_reference(kind) ? ID : kind_size(kind);
}

static void put_type(HeapDump *dump, char kind)
{
    static const char by_code[] = "..L.ZCFDBSIJ";
    hprof_number(&dump->file, (uint64_t)(strchr(by_code, kind == '[' ? 'L' : kind) - by_code), 1);
}

static void put_value(HeapDump *dump, char kind, const void *at)
{
    size_t size = value_size(kind);
    uint64_t value = is_reference(kind) ? identifier_of(dump, ref_decode(dump->t, *(const Ref *)at))
                     : size == 1        ? *(const uint8_t *)at
                     : size == U2       ? *(const uint16_t *)at
                     : size == U4       ? *(const uint32_t *)at
                                        : *(const uint64_t *)at;
    hprof_number(&dump->file, value, size);
}

/* ---- Fields ---- */

#define EACH_FIELD(field, cls)                                                            \
    for (const Field *field = (cls)->fields;                                              \
         (field) && (field) < (cls)->fields + (cls)->field_count + (cls)->injected_count; \
         (field)++)

/* The VM's own numbers would mean nothing to a reader. */
static bool is_instance_field(const Field *field)
{
    return !(field->flags & ACC_STATIC) && (!field_is_injected(field) || is_reference(field->kind));
}

static uint32_t field_text(const HeapDump *dump, const Field *field)
{
    const Class *holder = field->holder;
    return dump->classes[holder->id].first_text + 1 + (uint32_t)(field - holder->fields);
}

/* ---- Texts, and the list of classes ---- */

static void put_text(HeapDump *dump, const char *before, const char *text, const char *after)
{
    hprof_record(&dump->file, RECORD_TEXT, ID + strlen(before) + strlen(text) + strlen(after));
    hprof_id(&dump->file, ++dump->text_count);
    hprof_bytes(&dump->file, before, strlen(before));
    hprof_bytes(&dump->file, text, strlen(text));
    hprof_bytes(&dump->file, after, strlen(after));
}

/* The VM's own fields have names such as vm:record. */
static void put_field_name(HeapDump *dump, const Field *field, bool in_brackets)
{
    const char *name = field_is_injected(field) ? strchr(field->name, ':') + 1 : field->name;
    put_text(dump, in_brackets ? "<" : "", name, in_brackets ? ">" : "");
}

static void add_class(void *context, const Class *cls)
{
    HeapDump *dump = context;
    if (class_is_primitive(cls))
        return;
    for (; cls && !dump->classes[cls->id].first_text; cls = cls->super) {
        DumpedClass *dumped = &dump->classes[cls->id];
        put_text(dump, "", cls->name, "");
        dumped->first_text = dump->text_count;
        EACH_FIELD (field, cls)
            put_field_name(dump, field, field_is_injected(field));
        for (const Class *holder = cls; holder; holder = holder->super)
            EACH_FIELD (field, holder)
                dumped->value_bytes += is_instance_field(field) ? value_size(field->kind) : 0;
    }
}

/* An array class need not have a state. */
static void add_class_of(void *dump, const Object *object)
{
    if (!view_is_state(object))
        add_class(dump, object_class(object));
}

/* The names of a mirror's fields as statics directly follow CONSTANTS_NAME. */
static void add_classes(HeapDump *dump)
{
    put_text(dump, "<", "resolved_references", ">");
    EACH_FIELD (field, known.mirror)
        put_field_name(dump, field, true);
    view_visit_classes(dump->t, add_class, dump);
    add_class(dump, known.object_array);
    for (const char *kind = "ZCFDBSIJ"; *kind; kind++)
        add_class(dump, primitive_class(*kind)->array_class);
    survey_objects(dump->t, add_class_of, dump);
}

static void each_class(HeapDump *dump, void (*put)(HeapDump *dump, const Class *cls))
{
    for (uint32_t id = 0; id < dump->id_limit; id++)
        if (dump->classes[id].first_text)
            put(dump, class_table[id]);
}

static void put_class_record(HeapDump *dump, const Class *cls)
{
    hprof_record(&dump->file, RECORD_CLASS, 2 * U4 + 2 * ID);
    hprof_u4(&dump->file, cls->id);
    hprof_id(&dump->file, class_identifier(cls));
    hprof_u4(&dump->file, EMPTY_TRACE);
    hprof_id(&dump->file, dump->classes[cls->id].first_text);
}

/* ---- Stacks ---- */

typedef void FramePutter(HeapDump *dump, const Method *method, int line);

static bool has_top_frame(const HeapDump *dump, const Thread *thread)
{
    return thread == dump->t && dump->request.top_frame;
}

static void each_frame(HeapDump *dump, const Thread *thread, FramePutter *put)
{
    if (has_top_frame(dump, thread))
        put(dump, dump->request.top_frame, method_line_number(dump->request.top_frame, 0));
    for (FrameIterator it = frames_until(thread, NULL); frames_next(&it);) {
        int bci = frames_bci(&it);
        put(dump, it.method, bci < 0 ? LINE_NATIVE : method_line_number(it.method, bci));
    }
}

static void put_frame_texts(HeapDump *dump, const Method *method, int line)
{
    (void)line;
    const char *source = method->holder->file->source_file;
    put_text(dump, "", method_name(method), "");
    put_text(dump, "", method_descriptor(method), "");
    put_text(dump, "", source ? source : "Unknown Source", "");
}

static void put_frame(HeapDump *dump, const Method *method, int line)
{
    uint32_t first_text = dump->first_frame_text + FRAME_TEXTS * dump->frame_count;
    hprof_record(&dump->file, RECORD_FRAME, (1 + FRAME_TEXTS) * ID + 2 * U4);
    hprof_id(&dump->file, ++dump->frame_count);
    for (uint32_t i = 0; i < FRAME_TEXTS; i++)
        hprof_id(&dump->file, first_text + i);
    hprof_u4(&dump->file, class_identity(method->holder)->id);
    hprof_u4(&dump->file, (uint32_t)line);
}

/* Lists the frames that have been written after that one. */
static void put_trace(HeapDump *dump, uint32_t thread_serial, uint32_t last_frame)
{
    uint32_t count = dump->frame_count - last_frame;
    hprof_record(&dump->file, RECORD_TRACE, (size_t)count * ID + (size_t)3 * U4);
    hprof_u4(&dump->file, thread_serial + EMPTY_TRACE);
    hprof_u4(&dump->file, thread_serial);
    hprof_u4(&dump->file, count);
    while (last_frame < dump->frame_count)
        hprof_id(&dump->file, ++last_frame);
}

static void put_stack_texts(HeapDump *dump)
{
    dump->first_frame_text = dump->text_count + 1;
    EACH_THREAD (thread, dump->t->isolate)
        if (thread->object)
            each_frame(dump, thread, put_frame_texts);
}

static void put_stacks(HeapDump *dump)
{
    put_trace(dump, 0, 0);
    EACH_THREAD (thread, dump->t->isolate) {
        uint32_t last_frame = dump->frame_count;
        if (thread->object) {
            each_frame(dump, thread, put_frame);
            put_trace(dump, thread->serial, last_frame);
        }
    }
}

/* ---- Classes in the heap ---- */

static void begin_object(HeapDump *dump, uint8_t tag, uint64_t identifier, size_t rest)
{
    hprof_item(&dump->file, tag, ID + U4 + rest);
    hprof_id(&dump->file, identifier);
    hprof_u4(&dump->file, EMPTY_TRACE);
}

/* What a state holds but for its mirror, loader and statics. Returns how many there are. */
static uint32_t each_constant(HeapDump *dump, const Class *cls, const ClassState *state, bool puts)
{
    uint32_t count = 0;
    size_t end = offsetof(ClassState, mirror) + state->ref_count * sizeof(Ref);
    for (size_t offset = offsetof(ClassState, element); offset < end; offset += sizeof(Ref)) {
        bool is_static = offset >= sizeof(ClassState) && offset < cls->constants_offset;
        if (is_static || !FIELD(state, const Ref, offset))
            continue;
        count++;
        if (puts)
            put_value(dump, 'L', &FIELD(state, const Ref, offset));
    }
    return count;
}

/* They become an array, at the state's own address. */
static void put_constants(HeapDump *dump, const Class *cls, const ClassState *state)
{
    uint32_t count = each_constant(dump, cls, state, false);
    if (!count)
        return;
    begin_object(dump, ITEM_OBJECT_ARRAY, address_of(dump, state), U4 + (count + 1UL) * ID);
    hprof_u4(&dump->file, count);
    hprof_id(&dump->file, class_identifier(known.object_array));
    each_constant(dump, cls, state, true);
}

/* The statics are gone over twice, first only to measure them. */
typedef struct {
    bool puts;
    uint32_t count;
    size_t bytes;
} Statics;

/* Returns whether the value is to be put. The format has no room for more than UINT16_MAX. */
static bool begin_static(HeapDump *dump, Statics *statics, uint32_t text, char kind)
{
    if (statics->count == UINT16_MAX)
        return false;
    statics->count++;
    statics->bytes += ID + 1 + value_size(kind);
    if (statics->puts) {
        hprof_id(&dump->file, text);
        put_type(dump, kind);
    }
    return statics->puts;
}

static void each_mirror_field(HeapDump *dump, const ClassState *state, Statics *statics)
{
    const Object *mirror = ref_decode(dump->t, state->mirror);
    EACH_FIELD (field, known.mirror) {
        if (!mirror || !is_instance_field(field) || !is_reference(field->kind))
            continue;
        const Ref *slot = &FIELD(mirror, const Ref, field->offset);
        uint32_t text = CONSTANTS_NAME + 1 + (uint32_t)(field - known.mirror->fields);
        if (*slot && *slot != state->loader && field->offset != known.mirror_state &&
            begin_static(dump, statics, text, 'L'))
            put_value(dump, 'L', slot);
    }
}

static Statics each_static(HeapDump *dump, const Class *cls, bool puts)
{
    Statics statics = {.puts = puts};
    const ClassState *state = class_state_peek(dump->t, cls);
    if (!state)
        return statics;
    EACH_FIELD (field, cls)
        if ((field->flags & ACC_STATIC) &&
            begin_static(dump, &statics, field_text(dump, field), field->kind))
            put_value(dump, field->kind, (const char *)state + field->offset);
    each_mirror_field(dump, state, &statics);
    if (each_constant(dump, cls, state, false) && begin_static(dump, &statics, CONSTANTS_NAME, 'L'))
        hprof_id(&dump->file, address_of(dump, state));
    return statics;
}

static void put_class(HeapDump *dump, const Class *cls)
{
    enum { UNUSED_IDS = 4 }; /* Signers and protection domain, which are statics here, and two. */
    HprofFile *file = &dump->file;
    Statics statics = each_static(dump, cls, false);
    size_t field_count = 0;
    EACH_FIELD (field, cls)
        field_count += is_instance_field(field);

    begin_object(dump, ITEM_CLASS, class_identifier(cls),
                 (2 + UNUSED_IDS) * ID + U4 + 3 * U2 + statics.bytes + field_count * (ID + 1));
    hprof_id(file, class_identifier(cls->super));
    hprof_id(file, identifier_of(dump, class_loader(dump->t, cls)));
    for (int i = 0; i < UNUSED_IDS; i++)
        hprof_id(file, 0);
    hprof_u4(file, dump->classes[cls->id].value_bytes);
    hprof_number(file, 0, U2); /* Entries of the constant pool. */
    hprof_number(file, statics.count, U2);
    each_static(dump, cls, true);
    hprof_number(file, field_count, U2);
    EACH_FIELD (field, cls) {
        if (is_instance_field(field)) {
            hprof_id(file, field_text(dump, field));
            put_type(dump, field->kind);
        }
    }
}

/* ---- Objects and roots ---- */

static void put_instance(HeapDump *dump, const Object *object, const Class *cls)
{
    uint32_t size = dump->classes[cls->id].value_bytes;
    begin_object(dump, ITEM_INSTANCE, address_of(dump, object), (size_t)ID + U4 + size);
    hprof_id(&dump->file, class_identifier(cls));
    hprof_u4(&dump->file, size);
    for (; cls; cls = cls->super)
        EACH_FIELD (field, cls)
            if (is_instance_field(field))
                put_value(dump, field->kind, (const char *)object + field->offset);
}

/* As in HotSpot, an array is cut to the 4 GiB that a record can hold. */
static void put_array(HeapDump *dump, const Object *array, const Class *cls)
{
    enum { MOST_HEAD_BYTES = 1 + 2 * ID + 2 * U4 };
    char kind = cls->component->kind;
    size_t size = value_size(kind);
    size_t length = MIN((size_t)array_length(array), (UINT32_MAX - MOST_HEAD_BYTES) / size);
    begin_object(dump, kind == 'L' ? ITEM_OBJECT_ARRAY : ITEM_PRIMITIVE_ARRAY,
                 address_of(dump, array), U4 + (kind == 'L' ? ID : 1) + length * size);
    hprof_u4(&dump->file, (uint32_t)length);
    if (kind == 'L')
        hprof_id(&dump->file, class_identifier(cls));
    else
        put_type(dump, kind);
    const char *data = ARRAY_DATA(array, const char);
    if (size == 1)
        hprof_bytes(&dump->file, data, length);
    for (size_t i = 0; size > 1 && i < length && !dump->file.error; i++)
        put_value(dump, kind, data + (i << cls->element_shift));
}

static void put_object(void *context, const Object *object)
{
    HeapDump *dump = context;
    if (dump->file.error)
        return;
    const Class *cls = object_class(object);
    const Class *described = view_class_of(dump->t, object);
    if (class_is_array(cls))
        put_array(dump, object, cls);
    else if (!described && !view_is_state(object))
        put_instance(dump, object, cls);
    else if (described && view_is_state(object))
        put_constants(dump, described, (const ClassState *)object);
}

static void put_root(void *context, const HeapRoot *root)
{
    static const struct {
        uint8_t tag;
        uint8_t numbers; /* How many of the two below follow the object. */
    } forms[] = {
        [HELD_AS_CLASS] = {ITEM_STICKY_CLASS, 0},  [HELD_AS_THREAD] = {ITEM_THREAD, 2},
        [HELD_BY_FRAME] = {ITEM_JAVA_FRAME, 2},    [HELD_AS_MONITOR] = {ITEM_MONITOR, 0},
        [HELD_BY_HANDLE] = {ITEM_NATIVE_STACK, 1}, [HELD_BY_JNI] = {ITEM_JNI_GLOBAL, 2},
        [HELD_BY_VM] = {ITEM_UNKNOWN_ROOT, 0},
    };
    HeapDump *dump = context;
    uint64_t identifier = identifier_of(dump, ref_decode(dump->t, root->ref));
    bool is_primitive_type = root->kind == HELD_AS_CLASS && identifier >= HEAP_START;
    RootKind kind = is_primitive_type ? HELD_BY_VM : root->kind;
    /* For a JNI reference these make up its own identifier, which is 0. */
    uint32_t serial = root->thread ? root->thread->serial : 0;
    uint32_t numbers[] = {serial, kind == HELD_AS_THREAD
                                      ? serial + EMPTY_TRACE
                                      : root->depth + has_top_frame(dump, root->thread)};
    if (!identifier)
        return;
    hprof_item(&dump->file, forms[kind].tag, ID + forms[kind].numbers * U4);
    hprof_id(&dump->file, identifier);
    for (size_t i = 0; i < COUNT_OF(numbers) && i < forms[kind].numbers; i++)
        hprof_u4(&dump->file, numbers[i]);
}

/* The roots of the collector name only the classes that have a state. */
static void put_stateless_root(HeapDump *dump, const Class *cls)
{
    if (!class_state_peek(dump->t, cls) && view_is_permanent(dump->t, cls)) {
        hprof_item(&dump->file, ITEM_STICKY_CLASS, ID);
        hprof_id(&dump->file, class_identifier(cls));
    }
}

static void put_all(void *context)
{
    HeapDump *dump = context;
    add_classes(dump);
    put_stack_texts(dump);
    each_class(dump, put_class_record);
    put_stacks(dump);
    each_class(dump, put_class);
    survey_objects(dump->t, put_object, dump);
    view_visit_roots(dump->t, put_root, dump);
    each_class(dump, put_stateless_root);
}

/* If a page cannot be read back, the file and the buffers are let go before the loss is passed on.
 */
static void write_dump(Thread *t, void *context)
{
    HeapDump *dump = context;
    dump->id_limit = class_id_limit();
    if (!(dump->classes = calloc(dump->id_limit, sizeof *dump->classes))) {
        dump->error = ENOMEM;
        return;
    }
    const DumpRequest *request = &dump->request;
    hprof_open(&dump->file, (Onlooker){t, request->is_abandoned}, request->fd,
               request->max_bytes ? request->max_bytes : UINT64_MAX, request->gzip_level);
    bool is_lost = !dump->file.error && !rescue_attempt(put_all, dump);
    if (is_lost)
        dump->file.error = EIO;
    dump->error = hprof_close(&dump->file);
    free(dump->classes);
    if (is_lost)
        loss_escape(t);
}

int hprof_dump_and_resume(Thread *t, DumpRequest request)
{
    HeapDump dump = {.t = t, .request = request};
    survey_and_resume(t, request.collects, write_dump, &dump);
    return dump.error;
}

/* ---- For the host ---- */

typedef struct {
    DumpRequest request;
    int error;
} HostDump;

static void dump_for_host(Thread *t, intptr_t argument)
{
    HostDump *dump = (HostDump *)argument;
    dump->error = hprof_dump_and_resume(t, dump->request);
}

bool atoll_isolate_dump_heap(AtollIsolate *isolate, int64_t patience_ns, int fd, uint64_t max_bytes,
                             const _Atomic bool *is_abandoned, int *error)
{
    HostDump dump = {{fd, .collects = true, .max_bytes = max_bytes, .is_abandoned = is_abandoned},
                     0};
    bool is_paused =
        threads_inspect(isolate, clock_after(patience_ns, 1), dump_for_host, (intptr_t)&dump);
    *error = dump.error;
    return is_paused;
}
