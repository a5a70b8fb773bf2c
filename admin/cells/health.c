#include "admin/cells/health.h"

#include "admin/cells/mirror.h"
#include "admin/support/clock.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>

#define SYNC_PATIENCE_NS (250 * NS_PER_MS)

enum {
    TICKS_PER_SECOND = 4,
    PING_TICKS = TICKS_PER_SECOND,
    STOPPED_TICKS = TICKS_PER_SECOND,
    SILENT_SECONDS = 20,
    GREEDY_DIVISOR = 8,
    REPORT_TICKS = TICKS_PER_SECOND, /* From SIGABRT to SIGKILL. */
    LEAVING_TICKS = 5 * TICKS_PER_SECOND,
    LOST_TICKS = 2 * LEAVING_TICKS, /* A process that waits in the kernel can outlast SIGKILL. */
};

static bool is_silent(const CellHandle *cell)
{
    return cell->asked != cell->answered;
}

int64_t health_silence_ns(const CellHandle *cell)
{
    return is_silent(cell) ? clock_now_ns() - cell->silent_since_ns : 0;
}

static void ping(CellHandle *cell, uint32_t number, uint32_t isolate, bool wants_records)
{
    Wire wire = {0};
    CellPing body = {cell->cells->limits, wants_records};
    WIRE(&wire, body);
    if (!link_send(&cell->link, (MessageHead){0, ORDER_PING, isolate, number}, &wire, NULL))
        return;
    if (!is_silent(cell))
        cell->silent_since_ns = clock_now_ns();
    cell->asked = number;
}

void health_ping(CellHandle *cell)
{
    cell->quiet_ticks = 0;
    ping(cell, ++cell->cells->last_number, EVERY_ISOLATE, false);
}

/* ---- Syncing ---- */

static bool is_awaited(const CellHandle *cell, uint32_t number)
{
    return !cell->is_buried && (int32_t)(cell->asked - number) >= 0 &&
           (int32_t)(cell->answered - number) < 0;
}

static bool is_any_awaited(const Cells *cells, uint32_t number)
{
    const CellHandle *cell = LIST_FIRST(&cells->all);
    while (cell && !is_awaited(cell, number))
        cell = LIST_NEXT(cell, listing);
    return cell != NULL;
}

void health_sync(Cells *cells, CellHandle *cell, uint32_t isolate)
{
    uint32_t number = ++cells->last_number;
    for (CellHandle *each = cell ? cell : LIST_FIRST(&cells->all); each;
         each = cell ? NULL : LIST_NEXT(each, listing)) {
        if (!each->is_leaving && !each->is_paused && health_silence_ns(each) < SYNC_PATIENCE_NS)
            ping(each, number, isolate, true);
    }
    int64_t until = clock_now_ns() + SYNC_PATIENCE_NS;
    struct timespec deadline = {until / NS_PER_SECOND, until % NS_PER_SECOND};
    while ((cell ? is_awaited(cell, number) : is_any_awaited(cells, number)) &&
           pthread_cond_clockwait(&cells->heard, &cells->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
}

/* ---- Ending ---- */

void health_condemn(CellHandle *cell, const char *format, ...)
{
    if (*cell->verdict)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell->verdict, sizeof cell->verdict, format, arguments);
    va_end(arguments);
    cell->is_leaving = true;
    cell->leaving_ticks = LEAVING_TICKS - REPORT_TICKS;
    kill(cell->process.pid, SIGABRT);
    kill(cell->process.pid, SIGCONT);
}

static void abandon_isolates(CellHandle *cell)
{
    AtollStatus outcome = {.state = ATOLL_FAILED};
    snprintf(outcome.reason, sizeof outcome.reason,
             "its cell %s; the kernel or a debugger still holds the process",
             *cell->verdict ? cell->verdict : "has been killed");
    for (uint32_t i = 0; i < cell->remote_count; i++) {
        if (cell->remotes[i])
            mirror_end(cell->remotes[i], &outcome, NULL);
    }
    mirror_fail_errands(cell);
}

static void hasten(CellHandle *cell)
{
    if (cell->leaving_ticks > LOST_TICKS)
        return;
    if (++cell->leaving_ticks == LEAVING_TICKS)
        kill(cell->process.pid, SIGKILL);
    else if (cell->leaving_ticks == LOST_TICKS)
        abandon_isolates(cell);
}

/* ---- Watching ---- */

static void judge_silence(CellHandle *cell)
{
    siginfo_t stop = {0};
    waitid(P_PID, (id_t)cell->process.pid, &stop, WSTOPPED | WNOHANG | WNOWAIT);
    cell->stopped_ticks = stop.si_pid ? cell->stopped_ticks + 1 : 0;
    if (cell->stopped_ticks == STOPPED_TICKS)
        health_condemn(cell, "was stopped by SIG%s", sigabbrev_np(stop.si_status));
    else if (++cell->silent_ticks == SILENT_SECONDS * TICKS_PER_SECOND)
        health_condemn(cell, "has hung: it did not answer for %d s", SILENT_SECONDS);
    link_flush(&cell->link);
}

/* Native code can hold a lock that the VM needs to end the isolate, and leave the courier free. */
static bool outstays_stop(const CellHandle *cell)
{
    const Remote *remote = cell->is_sole && cell->living ? cell->remotes[0] : NULL;
    return remote && remote->end_due_ns && clock_now_ns() >= remote->end_due_ns;
}

static void tend(CellHandle *cell, bool is_memory_short)
{
    if (cell->is_paused && !cell->is_leaving)
        return;
    cell->quiet_ticks++;
    if (cell->is_leaving) {
        hasten(cell);
    } else if (outstays_stop(cell)) {
        health_condemn(cell, "has hung: it did not end when it was told to");
    } else if (is_silent(cell)) {
        judge_silence(cell);
    } else if (cell->quiet_ticks >= PING_TICKS || is_memory_short) {
        health_ping(cell);
    }
}

static int64_t foreign_growth(const CellHandle *cell)
{
    return cell->foreign_bytes - cell->foreign_bytes_before;
}

/* What native code takes from malloc cannot be refused. So if that has filled the server since
 * memory became short, the cell goes, and not its neighbours. One goes at a time. */
static void check_greed(Cells *cells, AtollMemory memory)
{
    CellHandle *worst = NULL;
    for (CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing)) {
        if (!memory.is_near || foreign_growth(cell) < 0)
            cell->foreign_bytes_before = cell->foreign_bytes;
        if (!worst || foreign_growth(cell) > foreign_growth(worst))
            worst = cell;
    }
    if (worst && memory.is_full &&
        (uint64_t)foreign_growth(worst) > cells->limits.memory_bytes / GREEDY_DIVISOR)
        health_condemn(worst, "has filled max_memory_bytes: native code held %lld MiB",
                       (long long)worst->foreign_bytes >> 20);
}

/* No cell is to blame for its silence while the watcher is held up. */
void health_tick(Cells *cells, AtollMemory memory)
{
    uint32_t steps = cells->watcher_steps;
    bool is_held_up = steps % 2 && steps == cells->watcher_steps_at_tick;
    cells->watcher_steps_at_tick = steps;
    if (is_held_up)
        return;
    check_greed(cells, memory);
    for (CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing))
        tend(cell, memory.is_near);
}
