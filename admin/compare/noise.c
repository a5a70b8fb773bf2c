#include "admin/compare/noise.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define MS 1e6

/* With fewer classes in common, nothing is learnt of the pace or the spread. */
enum { LEAST_CLASSES = 30 };

/* Long times scatter less than the microseconds of most classes do. */
static const double widest_spread = 0.2;

/* Apart from stalls, a machine's speed varies no more than this. Beyond it, loading has changed. */
static const double fastest_sampled_pace = 1.5;

/* A class adds no more than this to the pace, so that one slow load does not pass for a slow run.
 */
static const double most_counted_ns = 25 * MS;

/* A stall can be well above those that were seen. Nearly all classes are open to one as they load,
 * and few loads really change, so the margin there is wider than for code. */
static const double least_code_change_ns = 10 * MS;
static const double code_stalls = 1.5;
static const double least_setup_change_ns = 40 * MS;
static const double setup_stalls = 4;

/* At most how many times as long it takes to parse a class as to find it shared. */
static const double parsing_factor = 10;

/* Code that runs for the first time takes up to this many times as long. But hot code is soon
 * compiled, so the loss has a bound, which grows with the time that the run spent parsing. */
static const double first_run_factor = 4;
static const double least_warm_up_ns = 10 * MS;
static const double warm_up_of_one = 0.1;
static const double warm_up_of_all = 1.5;

/* The same reads and syncs can take this many times as long in one run as in the next. */
static const double disk_factor = 4;

static const double sampling_deviations = 3;

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The lower one of an even count. Sorts the values. */
static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(count - 1) / 2];
}

static bool is_timed_in_both(const Pair *pair)
{
    return pair->costs[RUN_A].setup_ns > 0 && pair->costs[RUN_B].setup_ns > 0;
}

static bool is_parsed_alone(const Pair *pair, RunSide side)
{
    return pair->costs[side].parsed && !pair->costs[other_side(side)].parsed;
}

/* How much longer work_ns may take at that pace. */
static double stretch_ns(const Noise *noise, double pace, int64_t work_ns)
{
    return (double)work_ns * (pace * (1 + noise->spread) - 1);
}

static double setup_excess_ns(const Noise *noise, const Pair *pair, RunSide slower)
{
    const Cost *slow = &pair->costs[slower];
    int64_t fast_ns = pair->costs[other_side(slower)].setup_ns;
    double pace = fmax(noise->pace[slower], is_parsed_alone(pair, slower) ? parsing_factor : 1);
    return (double)(slow->setup_ns - slow->stalled_ns - fast_ns) - stretch_ns(noise, pace, fast_ns);
}

/* Only time on the processor follows the pace. A sleep takes as long on any machine. */
static double code_excess_ns(const Noise *noise, const Pair *pair, RunSide slower, double warm_up)
{
    const Cost *slow = &pair->costs[slower];
    const Cost *fast = &pair->costs[other_side(slower)];
    int64_t fast_ns = fast->code_ns - (fast->knows_stalls ? fast->stalled_ns : 0);
    int64_t work_ns = MIN(MAX(slow->busy_ns, fast->busy_ns), fast_ns);
    double explained_ns =
        (double)slow->stalled_ns + stretch_ns(noise, noise->pace[slower], work_ns);
    if (slow->disk_ns > fast->disk_ns)
        explained_ns += fmin((double)(slow->disk_ns - fast->disk_ns),
                             (disk_factor - 1) * (double)fast->disk_ns);
    if (noise->parsed_alone[slower] > 0)
        explained_ns += fmin((first_run_factor - 1) * (double)work_ns,
                             least_warm_up_ns + warm_up * (double)noise->parsing_ns[slower]);
    return (double)(slow->code_ns - fast_ns) - explained_ns;
}

/* The second longest, since the longest may be a real change. */
static int64_t find_stall_ns(const Noise *noise, const Pairs *classes, RunSide side)
{
    double longest = 0;
    double second = 0;
    for (const Pair *pair = classes->first; pair; pair = pair->next) {
        double excess = is_timed_in_both(pair) ? setup_excess_ns(noise, pair, side) : 0;
        second = fmax(second, fmin(longest, excess));
        longest = fmax(longest, excess);
    }
    return (int64_t)second;
}

static double counted_ns(const Cost *cost)
{
    return fmin((double)MAX(cost->setup_ns - cost->stalled_ns, 0), most_counted_ns);
}

static void find_parsing(Noise *noise, const Pair *pair, RunSide side)
{
    if (!is_parsed_alone(pair, side))
        return;
    double more_ns = counted_ns(&pair->costs[side]) - counted_ns(&pair->costs[other_side(side)]);
    noise->parsed_alone[side]++;
    noise->parsing_ns[side] += (int64_t)fmax(more_ns, 0);
}

bool noise_estimate(Noise *noise, const Pairs *classes, bool is_sampled)
{
    *noise = (Noise){.pace = {1, 1}, .spread = widest_spread};
    double *ratios = calloc(classes->by_name.table.count + 1, sizeof *ratios);
    if (!ratios)
        return false;
    size_t count = 0;
    double sums[RUN_COUNT] = {1, 1};
    for (const Pair *pair = classes->first; pair; pair = pair->next) {
        if (!is_timed_in_both(pair))
            continue;
        const Cost *costs = pair->costs;
        bool is_alike = costs[RUN_A].parsed == costs[RUN_B].parsed;
        if (is_alike)
            ratios[count++] = log((double)costs[RUN_B].setup_ns / (double)costs[RUN_A].setup_ns);
        for (RunSide side = RUN_A; side < RUN_COUNT; side++) {
            sums[side] += is_alike ? counted_ns(&costs[side]) : 0;
            find_parsing(noise, pair, side);
        }
    }
    if (count >= LEAST_CLASSES) {
        double usual = median(ratios, count);
        for (size_t i = 0; i < count; i++)
            ratios[i] = fabs(ratios[i] - usual);
        noise->spread = fmin(expm1(median(ratios, count)), widest_spread);
    }
    free(ratios);
    for (RunSide side = RUN_A; side < RUN_COUNT; side++) {
        double pace = count >= LEAST_CLASSES ? sums[side] / sums[other_side(side)] : 1;
        noise->pace[side] = fmax(1, is_sampled ? fmin(pace, fastest_sampled_pace) : pace);
        noise->stall_ns[side] = find_stall_ns(noise, classes, side);
    }
    return true;
}

int64_t noise_floor_ns(const Noise *noise, RunSide slower)
{
    return (int64_t)(least_code_change_ns + code_stalls * (double)noise->stall_ns[slower]);
}

/* How far its code's time usually moves from one of the earlier runs to the next. */
static double usual_step_ns(const Pair *pair)
{
    const int64_t *earlier = pair->earlier_ns;
    double steps[EARLIER_RUNS];
    size_t count = 0;
    for (; count + 1 < EARLIER_RUNS && earlier[count] && earlier[count + 1]; count++)
        steps[count] = fabs((double)(earlier[count] - earlier[count + 1]));
    return count >= 2 ? median(steps, count) : 0;
}

bool noise_is_exceeded(const Noise *noise, const Pair *pair, RunSide slower, int64_t period_ns)
{
    double setup_margin = least_setup_change_ns + setup_stalls * (double)noise->stall_ns[slower];
    if (setup_excess_ns(noise, pair, slower) > setup_margin)
        return true;
    /* A stretch of samples is off by about a period, however long it is. A wait is timed exactly.
     */
    double stretches = (double)(pair->costs[RUN_A].stretches + pair->costs[RUN_B].stretches);
    double sampling = sampling_deviations * sqrt(stretches) * (double)period_ns;
    /* Earlier runs may differ because someone was tuning this very code, so they can only double
     * the margin. */
    double margin = (double)noise_floor_ns(noise, slower);
    margin += fmin(margin, 2 * usual_step_ns(pair));
    return code_excess_ns(noise, pair, slower, warm_up_of_one) > margin + sampling;
}

bool noise_is_exceeded_by_start(const Noise *noise, const Pair *start, RunSide slower)
{
    return code_excess_ns(noise, start, slower, warm_up_of_all) >
           (double)(noise->parsing_ns[slower] + noise_floor_ns(noise, slower));
}
