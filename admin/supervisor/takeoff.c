#include "admin/supervisor/takeoff.h"

#include "admin/supervisor/artifacts.h"
#include "admin/supervisor/class_path.h"
#include "admin/supervisor/code.h"
#include "admin/supervisor/folders.h"
#include "admin/supervisor/launch.h"
#include "admin/supervisor/quarantine.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool takeoff_keeps_code(const Run *run)
{
    return (run->row.name || run->policy != RESTART_NEVER || run->capture.key) && !run->caller;
}

static json_t *record_class_path(Run *run, json_t *spec)
{
    return class_path_resolve(run->supervisor->store, spec, run->supervisor->dir, &run->row,
                              &run->papers.class_path_rows);
}

/* A folder is read from its copy only where another version must not show through. Other programs
 * may be meant to see new classes there. */
static bool prepare_code(Run *run, json_t *spec, LaunchExtras *extras)
{
    const DataDir *dir = run->supervisor->dir;
    LaunchPapers *papers = &run->papers;
    if (papers->pinned_code && !code_restore(dir, &run->row, papers->pinned_code, spec))
        return false;
    json_t *found = record_class_path(run, spec);
    Path lender = snapshot_folder_of_code(dir, run->capture.offer);
    if (found && !papers->pinned_code)
        papers->code =
            code_keep(dir, &run->row, found, *run->capture.offer.text ? lender.text : NULL);
    json_decref(found);
    extras->copies =
        code_copies(dir, &run->row, papers->pinned_code ? papers->pinned_code : papers->code,
                    papers->pinned_code || spec_starts_first(spec));
    return true;
}

static Guest *start(Run *run, json_t *spec, LaunchExtras extras, AtollError *error)
{
    const DataDir *dir = run->supervisor->dir;
    const RunCapture *capture = &run->capture;
    Path artifacts = artifacts_kept_folder(dir, run->row.program_id);
    int fd = *capture->offer.text ? snapshot_folder_open(dir, capture->offer) : 0;
    run->papers.snapshot_error = fd < 0 ? errno : 0;
    if (capture->key)
        extras.snapshot = (AtollSnapshotPlan){true, fd < 0 ? 0 : fd,
                                              json_array_size(extras.lent) ? artifacts.text : NULL};
    Guest *guest = launch_start(run, spec, &extras, error);
    if (fd > 0)
        close(fd);
    return guest;
}

/* A run whose code is not kept starts first, and has its class path recorded meanwhile. */
static void launch(WorkerTask *task)
{
    Run *run = CONTAINER_OF(task, Run, launch);
    const DataDir *dir = run->supervisor->dir;
    LaunchPapers *papers = &run->papers;
    AtollError error = {"out of memory"};
    json_t *spec = spec_parse(run->row.spec);
    LaunchExtras extras = {spec ? quarantine_fingerprint(spec) : 0, .lent = json_array()};
    if (spec && extras.lent && launch_link_artifacts(spec, dir, run->row.program_id, extras.lent) &&
        (!papers->keeps_code || prepare_code(run, spec, &extras)))
        run->guest = start(run, spec, extras, &error);
    if (!run->guest)
        papers->refusal = strdup(error.message);
    else if (!papers->keeps_code)
        json_decref(record_class_path(run, spec));
    else
        code_prune(dir, &run->row, papers->pinned_code ? papers->pinned_code : papers->code,
                   papers->code_in_use);
    json_decref(extras.lent);
    json_decref(extras.copies);
    json_decref(spec);
}

/* Pinned code has its own copies of the artifacts, whose uploads may be gone. */
static void prepare(WorkerTask *task)
{
    Run *run = CONTAINER_OF(task, Run, launch);
    Supervisor *supervisor = run->supervisor;
    AtollError error = {"out of memory"};
    json_t *spec = spec_parse(run->row.spec);
    bool ok = spec && folders_prepare(supervisor->dir, &run->row, spec, &error) &&
              (artifacts_keep(supervisor->dir, run->row.program_id, spec,
                              run->papers.incumbent_spec, &error) ||
               run->papers.pinned_code);
    json_decref(spec);
    *task = (WorkerTask){.work = launch, .done = run->papers.done};
    if (ok) {
        workers_submit(supervisor->workers, LANE_LAUNCH, task);
    } else {
        run->papers.refusal = strdup(error.message);
        workers_post(supervisor->workers, task);
    }
}

void takeoff_begin(Run *run, void (*done)(WorkerTask *task))
{
    run->papers.done = done;
    run->papers.keeps_code = takeoff_keeps_code(run);
    bool prepares = !run->caller || caller_needs_folder(run->caller);
    run->launch =
        prepares ? (WorkerTask){.work = prepare} : (WorkerTask){.work = launch, .done = done};
    workers_submit(run->supervisor->workers, prepares ? LANE_FOLDERS : LANE_LAUNCH, &run->launch);
}
