#include "admin/routes/metrics.h"

#include "admin/supervisor/census.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The figures of one isolate. Members that end in _ns are shown in seconds. */
typedef struct {
    char *label;
    bool alive;
    uint64_t up;
    uint64_t supervised;
    uint64_t restarts;
    uint64_t startup_ns;
    uint64_t ready;
    uint64_t ready_ns;
    uint64_t crash_loop;
    uint64_t deadlocked_threads;
    uint64_t hibernated;
    uint64_t threads;
    uint64_t daemon_threads;
    uint64_t peak_threads;
    uint64_t classes_current;
    AtollStatus vm;
} Sample;

typedef struct {
    const char *family; /* NULL if the series belongs to the family of the row above. */
    const char *type;
    const char *help;
    const char *suffix;
    const char *labels;
    size_t offset;
    bool is_ns;
    bool also_ended;
} MetricSeries;

#define FIELD(name) .offset = offsetof(Sample, name)
#define SECONDS(name) FIELD(name##_ns), .is_ns = true
#define HEAP .labels = ",area=\"heap\""
#define NONHEAP .labels = ",area=\"nonheap\""
#define YOUNG .labels = ",gc=\"young\""
#define FULL .labels = ",gc=\"full\""

static const MetricSeries isolate_series[] = {
    {"atoll_isolate_up", "gauge", "Whether the isolate is running.", FIELD(up), .also_ended = true},
    {"atoll_isolate_supervised", "gauge", "Whether a restart policy wants the isolate to run.",
     FIELD(supervised), .also_ended = true},
    {"atoll_isolate_restarts_total", "counter", "Restarts that led to this isolate.",
     FIELD(restarts), .also_ended = true},
    {"atoll_isolate_crash_loop", "gauge", "Whether the program keeps crashing and being restarted.",
     FIELD(crash_loop), .also_ended = true},
    {"atoll_isolate_last_startup_seconds", "gauge",
     "Time that this run took to reach main; 0 until it has.", SECONDS(startup),
     .also_ended = true},
    {"atoll_isolate_ready", "gauge", "Whether the isolate is ready.", FIELD(ready),
     .also_ended = true},
    {"atoll_isolate_last_ready_seconds", "gauge",
     "Time that this run took to be ready; 0 until it has been.", SECONDS(ready),
     .also_ended = true},
    {"atoll_isolate_cpu_seconds_total", "counter", "CPU time of the isolate's threads.",
     SECONDS(vm.cpu)},
    {"atoll_isolate_native_bytes", "gauge", "Native memory that the isolate holds.",
     FIELD(vm.native_bytes)},
    {"atoll_isolate_hibernated", "gauge", "Whether the isolate's memory is on disk.",
     FIELD(hibernated)},
    {"atoll_isolate_resident_bytes", "gauge", "Memory that the isolate alone holds.",
     FIELD(vm.resident_bytes)},
    {"atoll_isolate_wakes_total", "counter", "How often the isolate has woken.", FIELD(vm.wakes)},
    {"jvm_memory_used_bytes", "gauge", "Memory in use.", HEAP, FIELD(vm.heap_used_bytes)},
    {NONHEAP, FIELD(vm.metaspace_bytes)},
    {"jvm_memory_committed_bytes", "gauge", "Memory taken from the system.", HEAP,
     FIELD(vm.heap_committed_bytes)},
    {NONHEAP, FIELD(vm.metaspace_bytes)},
    {"jvm_memory_max_bytes", "gauge", "The limit on memory.", HEAP, FIELD(vm.heap_max_bytes)},
    {"jvm_gc_collection_seconds", "summary", "Time for which collections paused the isolate.",
     "_count", YOUNG, FIELD(vm.young_collections)},
    {.suffix = "_sum", YOUNG, SECONDS(vm.young_pause)},
    {.suffix = "_count", FULL, FIELD(vm.full_collections)},
    {.suffix = "_sum", FULL, SECONDS(vm.full_pause)},
    {"jvm_threads_current", "gauge", "Live threads.", FIELD(threads)},
    {"jvm_threads_daemon", "gauge", "Live daemon threads.", FIELD(daemon_threads)},
    {"jvm_threads_peak", "gauge", "Most threads alive at once.", FIELD(peak_threads)},
    {"jvm_threads_deadlocked", "gauge", "Threads that wait for one another in a circle.",
     FIELD(deadlocked_threads)},
    {"jvm_threads_started_total", "counter", "Threads started.", FIELD(vm.threads_started)},
    {"jvm_classes_currently_loaded", "gauge", "Classes loaded now, beyond the template's.",
     FIELD(classes_current)},
    {"jvm_classes_loaded_total", "counter", "Classes loaded, beyond the template's.",
     FIELD(vm.classes_loaded)},
    {"jvm_classes_unloaded_total", "counter", "Classes unloaded.", FIELD(vm.classes_unloaded)},
};

typedef struct {
    Census *census;
    uint64_t responses[6];
    int64_t memory_budget;
    int64_t paging_budget;
    SnapshotFigures snapshots;
} Scrape;

static void write_family(struct evbuffer *out, const char *name, const char *type, const char *help)
{
    evbuffer_add_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static double seconds(int64_t ns)
{
    return (double)ns / NS_PER_SECOND;
}

static void write_single(struct evbuffer *out, const char *name, const char *help, double value)
{
    write_family(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    evbuffer_add_printf(out, "%s %.15g\n", name, value);
}

/* A name has no control characters, so only quotes and backslashes need escaping. */
static char *escape_label(const char *text)
{
    char *escaped = malloc(2 * strlen(text) + 1);
    char *out = escaped;
    for (; out && *text; text++) {
        if (*text == '"' || *text == '\\')
            *out++ = '\\';
        *out++ = *text;
    }
    if (out)
        *out = '\0';
    return escaped;
}

static void take_sample(Sample *sample, const CensusEntry *entry)
{
    const Run *run = entry->run;
    sample->label = escape_label(run_label(run));
    sample->up = entry->state == STATE_RUNNING;
    sample->supervised = entry->supervised;
    sample->restarts = (uint64_t)run->row.restarts;
    sample->startup_ns = entry->startup_ns > 0 ? (uint64_t)entry->startup_ns : 0;
    sample->ready = entry->is_ready;
    sample->ready_ns = entry->ready_ns > 0 ? (uint64_t)entry->ready_ns : 0;
    sample->crash_loop = entry->is_in_crash_loop;
    sample->alive = entry->guest != NULL;
    if (!entry->guest)
        return;
    guest_status(entry->guest, &sample->vm);
    sample->hibernated = sample->vm.is_hibernated;
    sample->threads = sample->vm.threads;
    sample->daemon_threads = sample->vm.daemon_threads;
    sample->deadlocked_threads = sample->vm.deadlocked_threads;
    sample->peak_threads = sample->vm.peak_threads;
    sample->classes_current = sample->vm.classes_loaded - sample->vm.classes_unloaded;
}

static void write_series(struct evbuffer *out, const char *family, const MetricSeries *series,
                         const Sample *sample)
{
    uint64_t value;
    memcpy(&value, (const char *)sample + series->offset, sizeof value);
    const char *suffix = series->suffix ? series->suffix : "";
    const char *labels = series->labels ? series->labels : "";
    if (series->is_ns)
        evbuffer_add_printf(out, "%s%s{isolate=\"%s\"%s} %" PRIu64 ".%09" PRIu64 "\n", family,
                            suffix, sample->label, labels, value / NS_PER_SECOND,
                            value % NS_PER_SECOND);
    else
        evbuffer_add_printf(out, "%s%s{isolate=\"%s\"%s} %" PRIu64 "\n", family, suffix,
                            sample->label, labels, value);
}

/* An isolate that is being replaced has the same name as its successor, so it is left out. */
static bool write_isolates(struct evbuffer *out, const Census *census)
{
    Sample *samples = calloc(census->count + 1, sizeof *samples);
    if (!samples)
        return false;
    for (size_t i = 0; i < census->count; i++) {
        if (census->entries[i].current)
            take_sample(&samples[i], &census->entries[i]);
    }
    const char *family = NULL;
    for (size_t i = 0; i < sizeof isolate_series / sizeof *isolate_series; i++) {
        const MetricSeries *series = &isolate_series[i];
        if (series->family) {
            family = series->family;
            write_family(out, family, series->type, series->help);
        }
        for (const Sample *sample = samples; sample < samples + census->count; sample++) {
            if (sample->label && (sample->alive || series->also_ended))
                write_series(out, family, series, sample);
        }
    }
    for (size_t i = 0; i < census->count; i++)
        free(samples[i].label);
    free(samples);
    return true;
}

typedef struct {
    const int64_t *bounds_ns;
    int bound_count;
    const uint64_t *counts; /* Not cumulative. One more than the bounds, for all above them. */
    int64_t sum_ns;
} Buckets;

static Buckets buckets_of(const Histogram *histogram)
{
    return (Buckets){histogram_bounds_ns, HISTOGRAM_BOUNDS, histogram->counts, histogram->sum_ns};
}

/* label is empty, or one pair such as phase="load". */
static void write_histogram(struct evbuffer *out, const char *name, const char *label,
                            Buckets buckets)
{
    const char *comma = *label ? "," : "";
    uint64_t count = 0;
    for (int i = 0; i < buckets.bound_count; i++) {
        count += buckets.counts[i];
        evbuffer_add_printf(out, "%s_bucket{%s%sle=\"%g\"} %" PRIu64 "\n", name, label, comma,
                            seconds(buckets.bounds_ns[i]), count);
    }
    count += buckets.counts[buckets.bound_count];
    evbuffer_add_printf(out, "%s_bucket{%s%sle=\"+Inf\"} %" PRIu64 "\n", name, label, comma, count);
    const char *open = *label ? "{" : "";
    const char *close = *label ? "}" : "";
    evbuffer_add_printf(out, "%s_sum%s%s%s %.9f\n", name, open, label, close,
                        seconds(buckets.sum_ns));
    evbuffer_add_printf(out, "%s_count%s%s%s %" PRIu64 "\n", name, open, label, close, count);
}

static void write_totals(struct evbuffer *out, const Census *census)
{
    static const char *const phases[PHASE_COUNT] = {"phase=\"load\"", "phase=\"verify\"",
                                                    "phase=\"prepare\"", "phase=\"init\""};
    const Totals *totals = &census->totals;
    write_family(out, "atoll_isolates", "gauge",
                 "Isolates that are alive, hold a name or await a restart.");
    for (RunState state = 0; state < STATE_UNLOADED; state++)
        evbuffer_add_printf(out, "atoll_isolates{state=\"%s\"} %" PRId64 "\n", state_names[state],
                            census->state_counts[state]);
    write_single(out, "atoll_isolates_created_total", "Isolates created.", (double)totals->created);
    write_single(out, "atoll_restarts_total", "Restarts made by a policy.",
                 (double)totals->restarted);
    write_single(out, "atoll_rollbacks_total", "New versions that failed and were taken back.",
                 (double)totals->rolled_back);
    write_family(out, "atoll_isolates_ended_total", "counter", "Isolates that have ended, by how.");
    for (RunState state = STATE_EXITED; state < STATE_COUNT; state++)
        evbuffer_add_printf(out, "atoll_isolates_ended_total{state=\"%s\"} %" PRIu64 "\n",
                            state_names[state], totals->ended[state]);

    write_family(out, "atoll_isolate_startup_seconds", "histogram",
                 "Time from the request to the first bytecode of main.");
    write_histogram(out, "atoll_isolate_startup_seconds", "", buckets_of(&totals->startup));
    write_family(out, "atoll_isolate_ready_seconds", "histogram",
                 "Time from the request until the isolate was first ready.");
    write_histogram(out, "atoll_isolate_ready_seconds", "", buckets_of(&totals->ready));
    write_family(out, "atoll_class_phase_seconds", "histogram",
                 "Self time of one class in one phase.");
    for (ClassPhase phase = 0; phase < PHASE_COUNT; phase++)
        write_histogram(out, "atoll_class_phase_seconds", phases[phase],
                        buckets_of(&totals->phases[phase]));
}

static void write_hibernation(struct evbuffer *out, AtollPaging paging, int64_t budget)
{
    write_single(out, "atoll_isolates_hibernated", "Running isolates whose memory is on disk.",
                 (double)paging.hibernated);
    write_single(out, "atoll_hibernations_total", "How often an isolate has hibernated.",
                 (double)paging.hibernations);
    write_single(out, "atoll_hibernation_failures_total",
                 "Attempts that the disk or hibernation_bytes has refused.",
                 (double)paging.failures);
    write_single(out, "atoll_hibernation_disk_bytes", "Disk space that hibernation takes.",
                 (double)paging.disk_bytes);
    write_single(out, "atoll_hibernation_disk_max_bytes",
                 "The setting hibernation_bytes, or its default.", (double)budget);
    write_single(out, "atoll_wakes_total", "How often an isolate has woken.", (double)paging.wakes);

    int64_t bounds_ns[ATOLL_WAKE_BUCKETS - 1];
    for (int i = 0; i < ATOLL_WAKE_BUCKETS - 1; i++)
        bounds_ns[i] = (int64_t)ATOLL_FIRST_WAKE_BUCKET_NS << i;
    write_family(out, "atoll_wake_seconds", "histogram", "Time taken to read an isolate back.");
    write_histogram(
        out, "atoll_wake_seconds", "",
        (Buckets){bounds_ns, ATOLL_WAKE_BUCKETS - 1, paging.wake_buckets, (int64_t)paging.wake_ns});
}

static void write_snapshots(struct evbuffer *out, const SnapshotFigures *figures)
{
    write_single(out, "atoll_snapshots", "Snapshots on the disk.", (double)figures->count);
    write_single(out, "atoll_snapshot_disk_bytes", "Disk space that snapshots take.",
                 (double)figures->bytes);
    write_single(out, "atoll_snapshot_disk_max_bytes",
                 "The setting max_snapshot_bytes, or its default.", (double)figures->budget);
    write_single(out, "atoll_snapshot_saves_total", "Snapshots taken and saved.",
                 (double)figures->saves);
    write_single(out, "atoll_snapshot_failures_total",
                 "Snapshots that could not be taken or saved.", (double)figures->failures);
    write_single(out, "atoll_snapshot_restores_total", "Isolates that have resumed a snapshot.",
                 (double)figures->restores);
    write_single(out, "atoll_snapshot_refusals_total",
                 "Isolates whose snapshot was stale, damaged or gone.", (double)figures->refusals);
    write_single(out, "atoll_snapshot_evictions_total",
                 "Snapshots removed to keep within max_snapshot_bytes.",
                 (double)figures->evictions);
}

static double resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file)
        fclose(file);
    return second ? strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE) : 0;
}

static void write_server(struct evbuffer *out, const ApiCall *call, const CellFigures *figures)
{
    const Scrape *scrape = call->state;
    AtollInfo info = figures->info;
    StoreStatus store = store_status(call->supervisor->store);
    TapStatus shipping = shipper_status(call->api->shipper);
    AtollMemory memory = atoll_memory();
    const struct {
        const char *name;
        const char *help;
        double value;
    } singles[] = {
        {"atoll_isolates_max", "The setting max_isolates.", (double)call->tunables.max_isolates},
        {"atoll_cells", "Processes that host isolates, besides the server's.",
         (double)cells_count(call->supervisor->cells)},
        {"atoll_memory_used_bytes",
         "Private memory and page tables, which max_memory_bytes limits.",
         (double)memory.used_bytes},
        {"atoll_memory_max_bytes", "The setting max_memory_bytes, or its default.",
         (double)scrape->memory_budget},
        {"atoll_memory_refusals_total", "How often an isolate was refused memory near that.",
         (double)memory.refusals},
        {"atoll_method_area_classes", "Classes in the bootstrap method area.",
         (double)info.method_area_classes},
        {"atoll_method_area_used_bytes", "Size of the bootstrap method area.",
         (double)info.method_area_used_bytes},
        {"atoll_method_area_reserved_bytes", "Its limit.", (double)info.method_area_reserved_bytes},
        {"atoll_class_cache_bytes", "Application classes that isolates share.",
         (double)info.class_cache_bytes},
        {"atoll_class_cache_unused_bytes", "Those of them that are only kept for a later run.",
         (double)info.class_cache_unused_bytes},
        {"atoll_templates", "Heap images from which isolates start.", (double)info.templates},
        {"atoll_compilations_total", "Methods and loops compiled, or tried.",
         (double)info.compilations},
        {"atoll_compilation_failures_total", "Those of them that stay interpreted.",
         (double)info.failed_compilations},
        {"atoll_compilation_seconds_total", "Time spent compiling.",
         seconds((int64_t)info.compile_ns)},
        {"atoll_code_bytes", "Machine code in the code cache.", (double)info.code_bytes},
        {"atoll_store_up", "Whether the last write to the database succeeded.", !*store.problem},
        {"atoll_store_size_bytes", "Size of the history.", (double)store.size_bytes},
        {"atoll_store_pending_bytes", "History that waits to be written.",
         (double)store.pending_bytes},
        {"atoll_store_dropped_records_total", "Class records dropped because too much waited.",
         (double)store.dropped_records},
        {"atoll_store_dropped_log_chunks_total",
         "Pieces of output dropped because too much waited.", (double)store.dropped_log_chunks},
        {"atoll_log_output_pending_bytes", "Output that waits for log_output.",
         (double)shipping.pending_bytes},
        {"atoll_log_output_dropped_bytes_total", "Output that log_output was too slow for.",
         (double)shipping.dropped_bytes},
        {"process_cpu_seconds_total", "CPU time of the server and all isolates.",
         seconds(figures->cpu_ns)},
        {"process_resident_memory_bytes",
         "Resident memory. A page that isolates share counts once for each.", resident_bytes()},
        {"process_start_time_seconds", "When the server started, since 1970.",
         seconds(call->api->started_epoch_ns)},
    };
    for (size_t i = 0; i < sizeof singles / sizeof *singles; i++)
        write_single(out, singles[i].name, singles[i].help, singles[i].value);

    Footprint footprint = cells_footprint(call->supervisor->cells);
    write_family(out, "atoll_memory_pss_bytes", "gauge",
                 "Proportional set size. Shared are files, the method area and heap images.");
    evbuffer_add_printf(out,
                        "atoll_memory_pss_bytes{kind=\"shared\"} %" PRId64 "\n"
                        "atoll_memory_pss_bytes{kind=\"private\"} %" PRId64 "\n",
                        footprint.shared_bytes, footprint.private_bytes);

    write_family(out, "atoll_build_info", "gauge",
                 "The versions of Atoll and of the class library.");
    evbuffer_add_printf(out,
                        "atoll_build_info{version=\"" ATOLL_VERSION "\",java_version=\"%s\"} 1\n",
                        info.java_version);
    write_family(out, "atoll_jdk_info", "gauge", "Each JDK that programs can be given.");
    const AtollJdks *jdks = call->supervisor->jdks;
    for (size_t i = 0; i < jdks->count; i++)
        evbuffer_add_printf(out,
                            "atoll_jdk_info{release=\"%d\",java_version=\"%s\",default=\"%s\"} 1\n",
                            jdks->items[i].release, jdks->items[i].version, i ? "false" : "true");
    write_family(out, "atoll_http_responses_total", "counter",
                 "Answers to API requests, by class of status.");
    static const int classes[] = {2, 4, 5};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        evbuffer_add_printf(out, "atoll_http_responses_total{code=\"%dxx\"} %" PRIu64 "\n",
                            classes[i], scrape->responses[classes[i]]);
}

static void write_metrics(ApiCall *call)
{
    const Scrape *scrape = call->state;
    CellFigures figures = cells_figures(call->supervisor->cells);
    write_server(call->body, call, &figures);
    write_totals(call->body, scrape->census);
    write_hibernation(call->body, figures.paging, scrape->paging_budget);
    write_snapshots(call->body, &scrape->snapshots);
    if (write_isolates(call->body, scrape->census))
        reply_body(call, 200, "text/plain; version=0.0.4; charset=utf-8");
    else
        reply_json(call, 503, NULL);
}

static void free_scrape(void *state)
{
    census_free(((Scrape *)state)->census);
}

void route_metrics(ApiCall *call)
{
    Scrape *scrape = call_state(call, sizeof *scrape, free_scrape);
    if (!scrape)
        return;
    memcpy(scrape->responses, call->api->responses, sizeof scrape->responses);
    scrape->memory_budget = memory_budget(&call->supervisor->memory, &call->tunables);
    scrape->paging_budget = call->supervisor->paging.budget;
    scrape->snapshots = call->supervisor->captures.catalog.figures;
    scrape->census = census_take(call->supervisor);
    if (scrape->census)
        call_work(call, LANE_REPORT, write_metrics, NULL);
    else
        reply_json(call, 503, NULL);
}
