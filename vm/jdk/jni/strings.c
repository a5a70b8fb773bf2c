/* The JNI functions for strings, whose characters are always copied. */
#include "jdk/jni/env.h"

static jstring new_string(JNIEnv *env, const jchar *chars, jsize length)
{
    JNI_ENTRY(t, env);
    return jni_local(t, string_from_utf16(t, chars, length));
}

static jstring new_utf_string(JNIEnv *env, const char *text)
{
    JNI_ENTRY(t, env);
    return text ? jni_local(t, string_new(t, text)) : NULL;
}

static const StringChars no_chars = {"", 0, true};

/* Empty if an exception is pending. */
static StringChars chars_of(Thread *t, jstring reference)
{
    Handle string = jni_handle(t, reference);
    return exception_require(t, string) ? library_string_chars(t, handle_get(string)) : no_chars;
}

static StringChars region_of(Thread *t, jstring reference, jsize start, jsize count)
{
    StringChars chars = chars_of(t, reference);
    if (start < 0 || count < 0 || (size_t)start + count > chars.length)
        exception_throw_plain(t, "java/lang/StringIndexOutOfBoundsException");
    if (exception_pending(t))
        return no_chars;
    chars.data = (const char *)chars.data + ((size_t)start << !chars.is_latin1);
    chars.length = count;
    return chars;
}

static void copy_utf16(StringChars chars, jchar *to)
{
    for (size_t i = 0; i < chars.length; i++)
        to[i] = string_char_at(chars, i);
}

/* Modified UTF-8 (JVMS 4.4.7). */
static size_t encoded_size(uint16_t c)
{
    return c >= 0x800 ? 3 : c >= 0x80 || c == 0 ? 2 : 1;
}

static size_t utf_size(StringChars chars)
{
    size_t size = 0;
    for (size_t i = 0; i < chars.length; i++)
        size += encoded_size(string_char_at(chars, i));
    return size;
}

static void copy_utf(StringChars chars, char *to)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0};
    for (size_t i = 0; i < chars.length; i++) {
        uint16_t c = string_char_at(chars, i);
        size_t rest = encoded_size(c) - 1;
        *to++ = (char)(leads[rest] | c >> 6 * rest);
        while (rest-- > 0)
            *to++ = (char)(0x80 | (c >> 6 * rest & 0x3f));
    }
    *to = '\0';
}

static jsize get_length(JNIEnv *env, jstring reference)
{
    JNI_ENTRY(t, env);
    return (jsize)chars_of(t, reference).length;
}

/* Counts only the whole characters that fit in the result. */
static jsize get_utf_length(JNIEnv *env, jstring reference)
{
    JNI_ENTRY(t, env);
    StringChars chars = chars_of(t, reference);
    size_t size = utf_size(chars);
    while (size >= INT32_MAX)
        size -= encoded_size(string_char_at(chars, --chars.length));
    return (jsize)size;
}

static jlong get_long_utf_length(JNIEnv *env, jstring reference)
{
    JNI_ENTRY(t, env);
    return (jlong)utf_size(chars_of(t, reference));
}

static const jchar *get_chars(JNIEnv *env, jstring reference, jboolean *is_copy)
{
    JNI_ENTRY(t, env);
    StringChars chars = chars_of(t, reference);
    jchar *copy = jni_copy_new(t, (chars.length + 1) * sizeof *copy, is_copy);
    if (copy) {
        copy_utf16(chars, copy);
        copy[chars.length] = 0;
    }
    return copy;
}

static const char *get_utf_chars(JNIEnv *env, jstring reference, jboolean *is_copy)
{
    JNI_ENTRY(t, env);
    StringChars chars = chars_of(t, reference);
    char *copy = jni_copy_new(t, utf_size(chars) + 1, is_copy);
    if (copy)
        copy_utf(chars, copy);
    return copy;
}

static void release_chars(JNIEnv *env, UNUSED jstring reference, const jchar *copy)
{
    jni_copy_free(env, copy);
}

static void release_utf_chars(JNIEnv *env, UNUSED jstring reference, const char *copy)
{
    jni_copy_free(env, copy);
}

static void get_region(JNIEnv *env, jstring reference, jsize start, jsize count, jchar *to)
{
    JNI_ENTRY(t, env);
    copy_utf16(region_of(t, reference, start, count), to);
}

static void get_utf_region(JNIEnv *env, jstring reference, jsize start, jsize count, char *to)
{
    JNI_ENTRY(t, env);
    StringChars chars = region_of(t, reference, start, count);
    if (to && !exception_pending(t))
        copy_utf(chars, to);
}

void jni_add_strings(JniTable *table)
{
    table->NewString = new_string;
    table->NewStringUTF = new_utf_string;
    table->GetStringLength = get_length;
    table->GetStringUTFLength = get_utf_length;
    JNI_SET_SLOT(table, JNI_SLOT_UTF_LENGTH_AS_LONG, get_long_utf_length);
    table->GetStringChars = table->GetStringCritical = get_chars;
    table->ReleaseStringChars = table->ReleaseStringCritical = release_chars;
    table->GetStringUTFChars = get_utf_chars;
    table->ReleaseStringUTFChars = release_utf_chars;
    table->GetStringRegion = get_region;
    table->GetStringUTFRegion = get_utf_region;
}
