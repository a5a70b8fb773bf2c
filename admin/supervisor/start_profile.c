#include "admin/supervisor/start_profile.h"

#include <stdlib.h>

/* Without a pause, the profile only lacks the waits that are not over. */
#define PATIENCE_NS NS_PER_SECOND

ProfileRow start_profile_read(const Run *run)
{
    AtollStatus status;
    guest_status(run->guest, &status);
    ProfileRow row = {.isolate_id = run->row.id,
                      .launch_ns = status.started_at_ns - run->requested_ns,
                      .queued_ns = run->queued_ns,
                      .has_ended = status.state != ATOLL_STARTING && status.state != ATOLL_RUNNING};
    row.data.data =
        guest_profile_read(run->guest, ATOLL_PROFILE_OF_START, PATIENCE_NS, &row.data.size);
    return row;
}

/* The row is queued before the VM drops the profile, so a reader finds one or the other. */
static void move_to_store(Run *run)
{
    if (atomic_exchange(&run->start_profile.is_claimed, true))
        return;
    ProfileRow row = start_profile_read(run);
    Batch *batch = NULL;
    if (row.data.data && batch_add(&batch, TABLE_PROFILES, &row))
        store_add(run->supervisor->store, batch);
    else
        batch_release(batch);
    free((char *)row.data.data);
    atomic_store(&run->start_profile.is_stored, true);
    guest_profile_end(run->guest, ATOLL_PROFILE_OF_START);
}

static void move_on_worker(WorkerTask *task)
{
    Run *run = CONTAINER_OF(task, Run, start_profile.task);
    move_to_store(run);
    guest_name_stacks(run->guest);
}

static void unpin(WorkerTask *task)
{
    run_unpin(CONTAINER_OF(task, Run, start_profile.task));
}

void start_profile_end(Run *run)
{
    WorkerTask *task = &run->start_profile.task;
    if (task->work)
        return;
    *task = (WorkerTask){.work = move_on_worker, .done = unpin};
    run_pin(run);
    workers_submit(run->supervisor->workers, LANE_INSPECT, task);
}

/* Only a thread that is stuck could keep the loop waiting. */
void start_profile_end_with_run(Run *run, const AtollStatus *status)
{
    if (status->threads)
        start_profile_end(run);
    else
        move_to_store(run);
}

bool start_profile_is_in_vm(const Run *run)
{
    return run->stage >= STAGE_ALIVE && run->guest && !atomic_load(&run->start_profile.is_stored);
}
