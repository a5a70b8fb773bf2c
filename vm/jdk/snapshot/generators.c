#include "jdk/snapshot/generators.h"

#include "base/text.h"
#include "jdk/native.h"
#include "jdk/snapshot/fields.h"
#include "runtime/class_state.h"

#define RANDOM_CLASS "java/util/Random"
#define PROVIDERS "sun/security/provider/"

/* Those that have no setSeed: SplittableRandom, and the algorithms of RandomGenerator. */
static bool is_splittable_or_jumpable(const char *name)
{
    static const char *const stems[] = {"java/util/SplittableRandom", "jdk/random/L",
                                        "jdk/random/X", "jdk/internal/random/L",
                                        "jdk/internal/random/X"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (starts_with(name, stems[i]))
            return !strchr(name, '$');
    return false;
}

const char *generators_added_field(const char *class_name)
{
    return strcmp(class_name, RANDOM_CLASS) == 0 || is_splittable_or_jumpable(class_name)
               ? "vm:origin"
               : NULL;
}

OriginStep library_origin_step(const Method *method)
{
    const char *name = method_name(method);
    if (!generators_added_field(method->holder->name) ||
        (method->flags & (ACC_STATIC | ACC_BRIDGE)))
        return ORIGIN_NO_STEP;
    if (method->traits & METHOD_CONSTRUCTOR)
        return strcmp(method_descriptor(method), "()V") == 0 ? ORIGIN_BEGIN : ORIGIN_NO_STEP;
    if (strcmp(name, "setSeed") == 0)
        return ORIGIN_HALVE;
    bool makes_another = strcmp(name, "split") == 0 || strcmp(name, "copy") == 0;
    return makes_another && !(method->flags & ACC_SYNCHRONIZED) ? ORIGIN_PASS_ON : ORIGIN_NO_STEP;
}

static int32_t origin_of(const Object *generator, const Class *declaring)
{
    return FIELD(generator, const int32_t, declaring->fields[declaring->field_count].offset);
}

/* For an instance of a subclass, the constructor itself calls setSeed. */
static void transcribe_random(Scribe *scribe, Object *random)
{
    enum { SEED_BYTES = 6 };
    const Class *declaring = object_class(random);
    while (!native_class_is(declaring, RANDOM_CLASS))
        declaring = declaring->super;
    if (origin_of(random, declaring) <
        ORIGIN_UNSEEDED / (object_class(random) == declaring ? 1 : 2))
        return;
    fields_renew(scribe, ref_decode(scribe->view, JDK_FIELD(random, Ref, "seed")), "value",
                 SEED_BYTES, RENEW_RANDOM);
    JDK_FIELD(random, bool, "haveNextNextGaussian") = false;
}

/* Its final numbers are parameters that must be odd, and `p` is an index. The rest is its state. */
static void transcribe_algorithm(Scribe *scribe, Object *generator)
{
    const Class *cls = object_class(generator);
    for (uint32_t i = 0; origin_of(generator, cls) && i < cls->field_count; i++) {
        const Field *field = &cls->fields[i];
        if (field->flags & ACC_STATIC)
            continue;
        if (strcmp(field->descriptor, "[J") == 0)
            fields_randomize(scribe, fields_get(scribe, generator, field->name));
        else if (field->kind != 'L' && !(field->flags & ACC_FINAL) && strcmp(field->name, "p") != 0)
            fields_renew(scribe, generator, field->name,
                         field->kind == 'J' ? sizeof(int64_t) : sizeof(int32_t), RENEW_RANDOM);
    }
}

/* A seed only ever adds to what a SecureRandom has, so it does not matter whether it was given one.
 */
static void transcribe_sha1(Scribe *scribe, Object *generator)
{
    fields_randomize(scribe, fields_get(scribe, generator, "state"));
    *(int32_t *)fields_find(scribe, generator, "remCount") = 0;
}

static void transcribe_drbg(Scribe *scribe, Object *generator)
{
    fields_randomize(scribe, fields_get(scribe, generator, "v"));
}

static void transcribe_device_reader(Scribe *scribe, Object *reader)
{
    fields_randomize(scribe, fields_get(scribe, reader, "nextBuffer"));
}

Transcription *generators_of_instance(const Class *cls)
{
    static const struct {
        const char *name;
        Transcription *transcribe;
    } rows[] = {
        {RANDOM_CLASS, transcribe_random},
        {PROVIDERS "SecureRandom", transcribe_sha1},
        {PROVIDERS "HashDrbg", transcribe_drbg},
        {PROVIDERS "HmacDrbg", transcribe_drbg},
        {PROVIDERS "CtrDrbg", transcribe_drbg},
        {PROVIDERS "NativePRNG$RandomIO", transcribe_device_reader},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strcmp(cls->name, rows[i].name) == 0)
            return rows[i].transcribe;
    return is_splittable_or_jumpable(cls->name) ? transcribe_algorithm : NULL;
}

/* Each class takes the seeds of new generators from a static AtomicLong. */
static void transcribe_seeders(Scribe *scribe, Object *state)
{
    const Class *cls = class_table[((const ClassState *)state)->class_id];
    for (const Field *field = cls->fields; field < cls->fields + cls->field_count; field++)
        if ((field->flags & ACC_STATIC) &&
            strcmp(field->descriptor, "Ljava/util/concurrent/atomic/AtomicLong;") == 0)
            fields_renew(scribe, object_get_ref(scribe->view, state, field->offset), "value",
                         sizeof(int64_t), RENEW_RANDOM);
}

Transcription *generators_of_state(const Class *cls)
{
    return generators_added_field(cls->name) ||
                   strcmp(cls->name, "java/util/concurrent/ThreadLocalRandom") == 0
               ? transcribe_seeders
               : NULL;
}

void generators_transcribe_thread(Scribe *scribe, Object *thread)
{
    if (*(int32_t *)fields_find(scribe, thread, "threadLocalRandomProbe"))
        fields_renew(scribe, thread, "threadLocalRandomSeed", sizeof(int64_t), RENEW_RANDOM);
}
