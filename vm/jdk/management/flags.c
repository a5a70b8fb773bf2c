/* Also the flags of HotSpotDiagnosticMXBean. */
#include "jdk/management/flags.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "host/options/flag_table.h"
#include "jdk/lang/build.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/resources/ledger.h"

#define FLAG_CLASS "com/sun/management/internal/Flag"
#define ORIGIN_CLASS "com/sun/management/VMOption$Origin"

/* On the ledger, one for each flag that has been set. */
struct ChangedFlag {
    ChangedFlag *next;
    char name[FLAG_TEXT_BYTES];
    char text[PATH_MAX];
};

/* ---- Reading ---- */

/* Needs library.lock. */
static ChangedFlag *find_change(const IsolateLibraryState *library, const char *name)
{
    ChangedFlag *change = library->changed_flags;
    while (change && strcmp(change->name, name) != 0)
        change = change->next;
    return change;
}

typedef struct {
    IsolateLibraryState *library;
    FlagVisitor *visit;
    void *context;
} FlagTour;

static bool visit_live(void *context, const Flag *flag, const char *value, FlagOrigin origin)
{
    const FlagTour *tour = context;
    if (!flag->family->is_writable)
        return tour->visit(tour->context, flag, value, origin);
    char text[PATH_MAX];
    lock_acquire(&tour->library->lock);
    const ChangedFlag *change = find_change(tour->library, flag->name);
    if (change)
        stpcpy(text, change->text);
    lock_release(&tour->library->lock);
    return tour->visit(tour->context, flag, change ? text : value,
                       change ? FLAG_BY_MANAGEMENT : origin);
}

void live_flags_visit(const Thread *t, FlagVisitor *visit, void *context)
{
    flags_visit(t->isolate->options, visit_live, &(FlagTour){&t->isolate->library, visit, context});
}

typedef struct {
    const char *name;
    LiveFlag *result;
    bool is_found;
} FlagSearch;

static bool take_if_named(void *context, const Flag *flag, const char *value, FlagOrigin origin)
{
    FlagSearch *search = context;
    if (strcmp(flag->name, search->name) != 0)
        return true;
    search->result->flag = *flag;
    search->result->origin = origin;
    snprintf(search->result->text, sizeof search->result->text, "%s", value);
    search->is_found = true;
    return false;
}

bool live_flag_find(const Thread *t, const char *name, LiveFlag *result)
{
    FlagSearch search = {name, result, false};
    live_flags_visit(t, take_if_named, &search);
    return search.is_found;
}

/* ---- Changing ---- */

/* Puts the value in live->text, in the form in which it is reported. */
static const char *read_value(Thread *t, LiveFlag *live, const char *text)
{
    char *end = NULL;
    if (live->flag.type == FLAG_SWITCH) {
        bool is_on = !strcasecmp(text, "true") || !strcmp(text, "1");
        if (!is_on && strcasecmp(text, "false") != 0 && strcmp(text, "0") != 0)
            return "flag value must be a boolean (1/0 or true/false)";
        stpcpy(live->text, is_on ? "true" : "false");
    } else if (live->flag.type == FLAG_INTEGER) {
        long long number = strtoll(text, &end, 10);
        if (end == text || *end)
            return "flag value must be an integer";
        if (number < 0 || number > live->flag.family->number)
            return scratch_printf(t, "must have value in range [0...%" PRId64 "]",
                                  live->flag.family->number);
        snprintf(live->text, sizeof live->text, "%lld", number);
    } else if (snprintf(live->text, sizeof live->text, "%s", text) >= (int)sizeof live->text) {
        return "flag value is too long";
    }
    return NULL;
}

static bool store_change(Isolate *isolate, const LiveFlag *live)
{
    IsolateLibraryState *library = &isolate->library;
    ChangedFlag *fresh = ledger_malloc(isolate->resources.ledger, sizeof *fresh);
    lock_acquire(&library->lock);
    ChangedFlag *change = find_change(library, live->flag.name);
    if (!change && fresh) {
        fresh->next = library->changed_flags;
        stpcpy(fresh->name, live->flag.name);
        change = library->changed_flags = fresh;
    }
    if (change)
        stpcpy(change->text, live->text);
    lock_release(&library->lock);
    if (fresh && fresh != change)
        ledger_free(isolate->resources.ledger, fresh);
    return change != NULL;
}

const char *live_flag_set(Thread *t, const char *name, const char *text)
{
    LiveFlag live;
    if (!live_flag_find(t, name, &live) || !live.flag.family->is_writable)
        return "only 'writeable' flags can be set";
    const char *fault = text ? read_value(t, &live, text) : "flag value is missing";
    if (!fault && !exception_pending(t) && !store_change(t->isolate, &live))
        exception_throw_out_of_memory(t, "C heap space");
    return fault;
}

/* ---- The bean ---- */

static bool count_flag(void *count, UNUSED const Flag *flag, UNUSED const char *value,
                       UNUSED FlagOrigin origin)
{
    ++*(int32_t *)count;
    return true;
}

static int32_t flag_count(Thread *t)
{
    int32_t count = 0;
    flags_visit(t->isolate->options, count_flag, &count);
    return count;
}

/* The class library uses only the text of a value, unless it sets the flag. */
static Object *new_value(Thread *t, const Flag *flag, const char *text)
{
    if (!flag->family->is_writable || flag->type == FLAG_TEXT)
        return string_new(t, text);
    return flag->type == FLAG_SWITCH ? library_box(t, 'Z', (Value){.i = !strcmp(text, "true")})
                                     : library_box(t, 'J', (Value){.j = strtoll(text, NULL, 10)});
}

static Object *new_flag(Thread *t, const Flag *flag, const char *text, FlagOrigin origin)
{
    static const char *const origin_names[] = {[FLAG_BY_DEFAULT] = "DEFAULT",
                                               [FLAG_BY_OPTION] = "VM_CREATION",
                                               [FLAG_BY_MANAGEMENT] = "MANAGEMENT"};
    HANDLE_SCOPE(t);
    const Class *origins = native_class(t, ORIGIN_CLASS);
    Handle name = handle_new(t, origins ? string_new(t, flag->name) : NULL);
    Object *value = handle_get(name) ? new_value(t, flag, text) : NULL;
    if (!value)
        return NULL;
    const Ref *constant = native_static(t, origins, origin_names[origin]);
    bool is_writable = flag->family->is_writable;
    return call_new(t, FLAG_CLASS, "(Ljava/lang/String;Ljava/lang/Object;ZZL" ORIGIN_CLASS ";)V",
                    handle_get(name), value, is_writable, is_writable, ref_decode(t, *constant));
}

typedef struct {
    Thread *thread;
    const char *wanted; /* NULL for all. */
    Handle result;
    int32_t count;
    int32_t capacity;
} FlagQuery;

static bool add_flag(void *context, const Flag *flag, const char *value, FlagOrigin origin)
{
    FlagQuery *query = context;
    Thread *t = query->thread;
    if (query->count >= query->capacity || exception_pending(t))
        return false;
    if (!query->wanted || strcmp(query->wanted, flag->name) == 0)
        build_element(t, query->result, query->count++, new_flag(t, flag, value, origin));
    return true;
}

/* The class library asks for one flag by name, or for all with no names. */
static int32_t get_flags(Thread *t, Handle names, Handle result, int32_t capacity)
{
    const char *wanted =
        handle_get(names) ? string_to_utf8(t, array_get(t, handle_get(names), 0), NULL) : NULL;
    FlagQuery query = {t, wanted, result, 0, capacity};
    live_flags_visit(t, add_flag, &query);
    return query.count;
}

static void set_from_text(Thread *t, Handle name, const char *text)
{
    const char *flag = text ? string_to_utf8(t, handle_get(name), NULL) : NULL;
    const char *fault = flag ? live_flag_set(t, flag, text) : NULL;
    if (fault)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "%s error: %s", flag, fault);
}

static void set_boolean(Thread *t, Handle name, bool value)
{
    set_from_text(t, name, value ? "true" : "false");
}

static void set_long(Thread *t, Handle name, int64_t value)
{
    set_from_text(t, name, scratch_printf(t, "%" PRId64, value));
}

static void set_string(Thread *t, Handle name, Handle value)
{
    set_from_text(t, name, string_to_utf8(t, handle_get(value), NULL));
}

static const Native natives[] = {
    NATIVE_NOTHING("initialize()V"),       NATIVE("getInternalFlagCount()I", flag_count),
    NATIVE("getFlags(LLI)I", get_flags),   NATIVE("setBooleanValue(LZ)V", set_boolean),
    NATIVE("setLongValue(LJ)V", set_long), NATIVE("setStringValue(LL)V", set_string),
};

const NativeClass flag_natives[] = {
    NATIVE_CLASS(FLAG_CLASS, natives),
    {0},
};
