#include "admin/compare/notes.h"

#include "admin/support/json.h"
#include "config/units.h"

#include <inttypes.h>
#include <stdarg.h>

static const double least_noted_pace = 1.3;

/* Lesser times are not worth a sentence: those below this part of the start. */
enum { NOTED_PART = 20, LEAST_NOTED_PARSED = 100 };

/* Leaves NULL in *notes if out of memory. */
__attribute__((format(printf, 2, 3))) static void add_note(json_t **notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_gather(notes, json_vsprintf(format, arguments));
    va_end(arguments);
}

static const char *classes(int64_t count)
{
    return count == 1 ? "class" : "classes";
}

static void note_outcome(json_t **notes, const Comparison *comparison, RunSide side)
{
    const ComparedRun *run = &comparison->runs[side];
    StartOutcome other = comparison->runs[other_side(side)].outcome;
    const char *kinds = side == RUN_B ? "dropped or faster" : "added or slower";
    if (run->outcome == OUTCOME_STARTING)
        add_note(notes, "Run %" PRId64 " is still starting, so nothing counts as %s yet.", run->id,
                 kinds);
    else if ((run->outcome != OUTCOME_READY && other == OUTCOME_READY) ||
             (run->outcome == OUTCOME_STOPPED && other == OUTCOME_FINISHED))
        add_note(notes,
                 "Run %" PRId64 " did not get as far as the other, so what seems %s may only not"
                 " have been reached.",
                 run->id, kinds);
    if (run->is_restored)
        add_note(notes,
                 "Run %" PRId64
                 " was restored from a snapshot, and has no records of the classes in"
                 " that. So none counts as %s.",
                 run->id, side == RUN_B ? "dropped" : "added");
    if (run->records_dropped > 0)
        add_note(notes, "Run %" PRId64 " has lost class records, and those classes may seem %s.",
                 run->id, side == RUN_B ? "dropped" : "added");
}

/* Whether that many more nanoseconds than the other run had are worth a sentence. */
static bool is_notable(const ComparedRun *run, int64_t more_ns)
{
    return more_ns > NS_PER_MS && more_ns > run->start_ns / NOTED_PART;
}

static void note_noise(json_t **notes, const Comparison *comparison, RunSide side)
{
    const Noise *noise = &comparison->noise;
    const ComparedRun *run = &comparison->runs[side];
    const ComparedRun *other = &comparison->runs[other_side(side)];
    size_t earlier_notes = json_array_size(*notes);
    int64_t parsed = noise->parsed_alone[side];
    if (parsed >= LEAST_NOTED_PARSED || is_notable(run, noise->parsing_ns[side]))
        add_note(notes,
                 "Run %" PRId64 " had to parse %" PRId64 " %s that the other found in the server,"
                 " along with any compiled code. A first run is slower for that, with no change to"
                 " the program.",
                 run->id, parsed, classes(parsed));
    int64_t queued_ns = run->queued_ns - other->queued_ns;
    int64_t launch_ns = run->launch_ns - other->launch_ns - queued_ns;
    if (is_notable(run, queued_ns))
        add_note(notes,
                 "Run %" PRId64 " waited %" PRId64 " ms for the run that it replaced to stop.",
                 run->id, run->queued_ns / NS_PER_MS);
    if (other->is_sampled && is_notable(run, launch_ns))
        add_note(notes, "Run %" PRId64 " waited %" PRId64 " ms longer for the server to launch it.",
                 run->id, launch_ns / NS_PER_MS);
    if (other->is_sampled && is_notable(run, run->stalled_ns - other->stalled_ns))
        add_note(notes,
                 "Run %" PRId64 " lost %" PRId64 " ms more to collections and to waiting for a"
                 " processor, as on a busy machine.",
                 run->id, (run->stalled_ns - other->stalled_ns) / NS_PER_MS);
    if (other->is_sampled && is_notable(run, run->disk_ns - other->disk_ns))
        add_note(notes, "Run %" PRId64 " waited %" PRId64 " ms longer for the disk.", run->id,
                 (run->disk_ns - other->disk_ns) / NS_PER_MS);
    if (noise->pace[side] >= least_noted_pace && json_array_size(*notes) == earlier_notes)
        add_note(notes,
                 "The same classes took longer to load all through run %" PRId64 ", as they do on a"
                 " busy machine or behind a slower loader.",
                 run->id);
}

json_t *comparison_notes(const Comparison *comparison)
{
    json_t *notes = json_array();
    for (RunSide side = RUN_A; side < RUN_COUNT; side++)
        note_outcome(&notes, comparison, side);
    for (RunSide side = RUN_A; side < RUN_COUNT; side++)
        note_noise(&notes, comparison, side);
    int64_t late = comparison->late_classes;
    int64_t strays = comparison->stray_classes;
    if (late > 0)
        add_note(&notes, "Left out: %" PRId64 " %s that only one run loaded, after it was ready.",
                 late, classes(late));
    if (strays > 0)
        add_note(&notes,
                 "Left out: %" PRId64 " %s, generated or of the JDK, that only one run loaded."
                 " A few of those come and go.",
                 strays, classes(strays));
    return notes;
}
