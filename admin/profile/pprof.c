/* profile_write_pprof: a gzipped Profile message, as pprof's profile.proto defines it.
 *
 * A frame's number serves as the id of its location, and a method's as that of its function. The
 * leaves that stand for activities come after them. Repeated fields may be written in any order, so
 * each string is added where it is first needed. */
#include "admin/profile/formats.h"

#include "admin/support/json.h"
#include "base/out_bytes.h"

#include <string.h>
#include <zlib.h>

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, WIRE_BITS = 3 };

enum {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE = 2,
    PPROF_MAPPING = 3,
    PPROF_LOCATION = 4,
    PPROF_FUNCTION = 5,
    PPROF_STRING = 6,
    PPROF_TIME = 9,
    PPROF_DURATION = 10,
    PPROF_PERIOD_TYPE = 11,
    PPROF_PERIOD = 12,
};
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES, MAPPING_HAS_LINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

/* It says that the names are there already, so that a reader looks for no binary. */
enum { ONLY_MAPPING = 1 };

typedef struct {
    const Profile *profile;
    OutBytes out;
    OutBytes message; /* A field of the Profile, while it is written. */
    OutBytes inner;   /* A field of that. */
    uint64_t strings;
    uint64_t thread_key;
    uint64_t activity_key;
    uint64_t first_activity; /* These two begin runs of strings. */
    uint64_t first_thread;
} PprofWriter;

static void put_number(OutBytes *out, unsigned field, uint64_t number)
{
    out_bytes_number(out, field << WIRE_BITS | WIRE_NUMBER);
    out_bytes_number(out, number);
}

static void put_bytes(OutBytes *out, unsigned field, const char *data, size_t size)
{
    out_bytes_number(out, field << WIRE_BITS | WIRE_BYTES);
    out_bytes_number(out, size);
    out_bytes_add(out, data, size);
}

/* Empties part. */
static void put_part(OutBytes *out, unsigned field, OutBytes *part)
{
    put_bytes(out, field, part->data, part->size);
    out->has_failed |= part->has_failed;
    part->size = 0;
}

/* A string must be UTF-8, which json_text sees to. */
static uint64_t add_string(PprofWriter *writer, const char *text)
{
    json_t *clean = json_text(text);
    writer->out.has_failed |= !clean;
    put_bytes(&writer->out, PPROF_STRING, json_string_value(clean), json_string_length(clean));
    json_decref(clean);
    return writer->strings++;
}

static void add_value_type(PprofWriter *writer, unsigned field, ProfileMode mode)
{
    put_number(&writer->message, VALUE_TYPE,
               add_string(writer, mode == PROFILE_BY_CPU ? "cpu" : "wall"));
    put_number(&writer->message, VALUE_UNIT, add_string(writer, "nanoseconds"));
    put_part(&writer->out, field, &writer->message);
}

static void add_function(PprofWriter *writer, uint64_t id, const char *name, const char *file)
{
    put_number(&writer->message, FUNCTION_ID, id);
    put_number(&writer->message, FUNCTION_NAME, add_string(writer, name));
    put_number(&writer->message, FUNCTION_FILE, *file ? add_string(writer, file) : 0);
    put_part(&writer->out, PPROF_FUNCTION, &writer->message);
}

static void add_location(PprofWriter *writer, uint64_t id, uint64_t function, int32_t line)
{
    put_number(&writer->message, LOCATION_ID, id);
    put_number(&writer->message, LOCATION_MAPPING, ONLY_MAPPING);
    put_number(&writer->inner, LINE_FUNCTION, function);
    put_number(&writer->inner, LINE_NUMBER, line < 0 ? 0 : (uint64_t)line);
    put_part(&writer->message, LOCATION_LINE, &writer->inner);
    put_part(&writer->out, PPROF_LOCATION, &writer->message);
}

static void add_code(PprofWriter *writer)
{
    const Profile *profile = writer->profile;
    put_number(&writer->message, MAPPING_ID, ONLY_MAPPING);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
        put_number(&writer->message, field, true);
    put_part(&writer->out, PPROF_MAPPING, &writer->message);
    for (uint32_t i = 1; i < profile->method_count; i++)
        add_function(writer, i, profile_method_name(profile, i).text, profile->methods[i].file);
    for (uint32_t i = 1; i < profile->frame_count; i++)
        add_location(writer, i, profile->frames[i].method, profile->frames[i].line);
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
        add_function(writer, profile->method_count + activity,
                     profile_leaf(&(ProfileSample){.activity = activity}), "");
        add_location(writer, profile->frame_count + activity, profile->method_count + activity, -1);
    }
}

static void add_label_texts(PprofWriter *writer)
{
    writer->thread_key = add_string(writer, "thread");
    writer->activity_key = add_string(writer, "activity");
    writer->first_activity = writer->strings;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        add_string(writer, activity_names[activity]);
    writer->first_thread = writer->strings;
    for (uint32_t i = 0; i < writer->profile->thread_count; i++)
        add_string(writer, writer->profile->threads[i].name);
}

static void add_label(PprofWriter *writer, uint64_t key, uint64_t text)
{
    put_number(&writer->inner, LABEL_KEY, key);
    put_number(&writer->inner, LABEL_TEXT, text);
    put_part(&writer->message, SAMPLE_LABEL, &writer->inner);
}

static void add_sample(PprofWriter *writer, const ProfileSample *sample, int64_t ns)
{
    const Profile *profile = writer->profile;
    if (profile_leaf(sample))
        out_bytes_number(&writer->inner, profile->frame_count + sample->activity);
    for (uint32_t frame = sample->stack; frame; frame = profile->frames[frame].caller)
        out_bytes_number(&writer->inner, frame);
    put_part(&writer->message, SAMPLE_LOCATIONS, &writer->inner);
    put_number(&writer->message, SAMPLE_VALUE, (uint64_t)ns);
    add_label(writer, writer->thread_key, writer->first_thread + sample->thread);
    add_label(writer, writer->activity_key, writer->first_activity + sample->activity);
    put_part(&writer->out, PPROF_SAMPLE, &writer->message);
}

static bool gzip(const OutBytes *bytes, struct evbuffer *out)
{
    enum { WITH_GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)bytes->data, .avail_in = (uInt)bytes->size};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_WRAPPER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    struct evbuffer_iovec room = {0};
    stream.avail_out = (uInt)deflateBound(&stream, bytes->size);
    bool ok = evbuffer_reserve_space(out, stream.avail_out, &room, 1) == 1;
    stream.next_out = room.iov_base;
    ok = ok && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    room.iov_len = stream.total_out;
    deflateEnd(&stream);
    return ok && evbuffer_commit_space(out, &room, 1) == 0;
}

bool profile_write_pprof(const Profile *profile, ProfileMode mode, int64_t began_ns,
                         struct evbuffer *out)
{
    PprofWriter writer = {.profile = profile};
    add_string(&writer, "");
    add_value_type(&writer, PPROF_SAMPLE_TYPE, mode);
    add_value_type(&writer, PPROF_PERIOD_TYPE, mode);
    put_number(&writer.out, PPROF_PERIOD, (uint64_t)profile->period_ns);
    put_number(&writer.out, PPROF_TIME, (uint64_t)began_ns);
    put_number(&writer.out, PPROF_DURATION, (uint64_t)(profile->end_ns - profile->start_ns));
    add_code(&writer);
    add_label_texts(&writer);
    for (size_t i = 0; i < profile->sample_count; i++) {
        const ProfileSample *sample = &profile->samples[i];
        int64_t ns = profile_time(sample, mode);
        if (ns > 0)
            add_sample(&writer, sample, ns);
    }
    bool ok = !writer.out.has_failed && gzip(&writer.out, out);
    out_bytes_free(&writer.out);
    out_bytes_free(&writer.message);
    out_bytes_free(&writer.inner);
    return ok;
}
