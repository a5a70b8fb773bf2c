#include "admin/cells/burial.h"

#include "admin/cells/epitaph.h"
#include "admin/cells/mirror.h"
#include "admin/support/clock.h"
#include "admin/support/mark.h"
#include "base/child.h"
#include "base/commons.h"
#include "base/process_tree.h"
#include "base/text.h"
#include "cell/figures.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPORT_BYTES = 80 * 1024, PIECE_BYTES = 4096, MOST_PIECES = 256 };

void burial_release(CellHandle *cell)
{
    if (--cell->references > 0)
        return;
    free((void *)cell->remotes);
    free(cell->name);
    free(cell);
}

/* Until the process is reaped, its id names no other session or group. What a command has started
 * lives on, as after java. */
static void kill_leftovers(const CellHandle *cell, bool was_orderly)
{
    if (cell->is_spare)
        return;
    if (!was_orderly)
        process_kill_session(cell->process.pid);
    kill(-cell->process.pid, SIGKILL);
}

/* An isolate with native code has its cell's id, and may end without being taken apart. */
static void remove_tool_socket(const CellHandle *cell)
{
    char path[sizeof ATOLL_TOOL_SOCKET_STEM "-2147483648"];
    snprintf(path, sizeof path, ATOLL_TOOL_SOCKET_STEM "%d", cell->process.pid);
    unlink(path);
}

/* What native code wrote last, such as a failed assertion, may not have reached the ring. */
static void salvage_output(const CellHandle *cell, Remote *remote)
{
    Wire wire = {.out = remote->last_output};
    char piece[PIECE_BYTES];
    for (int i = 0; i < 2; i++) {
        ssize_t size;
        for (int count = 0;
             count < MOST_PIECES && (size = read(cell->process.output[i], piece, sizeof piece)) > 0;
             count++)
            form_piece(&wire, &(CellPiece){ATOLL_STDOUT + i, piece, (size_t)size});
    }
    remote->last_output = wire.out;
}

/* If the VM has said nothing of an exit, native code has called for it. */
static bool find_own_end(const CellHandle *cell, const siginfo_t *end, const char *report,
                         AtollStatus *outcome)
{
    if (cell->has_final_status)
        *outcome = cell->final_status;
    else if (cell->is_sole && cell->has_spoken && end->si_code == CLD_EXITED && !*report &&
             !*cell->verdict)
        *outcome = (AtollStatus){ATOLL_EXITED, .has_exit_code = true, .exit_code = end->si_status};
    else
        return false;
    return true;
}

/* What a shell would see of java, which aborts when it has crashed. */
static int status_of_death(const siginfo_t *end, const char *report)
{
    return starts_with(report, ATOLL_CRASH_HEADLINE) ? 128 + SIGABRT : child_status(end);
}

static void end_isolates(CellHandle *cell, const siginfo_t *end, const char *report)
{
    AtollStatus outcome = {.state = ATOLL_FAILED, .reason = "its cell has ended"};
    char *epitaph = NULL;
    if (!find_own_end(cell, end, report, &outcome))
        epitaph = epitaph_compose(end, report, cell->verdict);
    if (epitaph && cell->is_spare && end->si_code != CLD_EXITED) {
        outcome.has_exit_code = true;
        outcome.exit_code = status_of_death(end, report);
    }
    if (cell->is_sole && cell->living)
        salvage_output(cell, cell->remotes[0]);
    for (uint32_t i = 0; i < cell->remote_count; i++) {
        if (cell->remotes[i])
            mirror_end(cell->remotes[i], &outcome, epitaph);
    }
    free(epitaph);
}

static bool was_orderly(const CellHandle *cell, const siginfo_t *end)
{
    pthread_mutex_lock(&cell->cells->lock);
    bool has_finished = cell->has_final_status || !cell->living;
    pthread_mutex_unlock(&cell->cells->lock);
    return has_finished && end->si_code == CLD_EXITED && end->si_status == EXIT_SUCCESS;
}

/* In one piece, so that no other line of the log comes between. */
static void log_report(const CellHandle *cell, char *report)
{
    for (char *at = report; *at; at++) {
        if (iscntrl((unsigned char)*at) && *at != '\n' && *at != '\t')
            *at = ' ';
    }
    fprintf(stderr, "%s cell %s, process %d, has ended, and said:\n%s%s", timestamp_ago(0).text,
            cell->name, cell->process.pid, report, ends_with(report, "\n") ? "" : "\n");
}

/* Strangers share an annex as they share the server's process, so a program that has crashed one is
 * kept apart in the same way. */
static void mark_culprit(const CellHandle *cell)
{
    int64_t culprit = 0;
    if (pread(cell->process.report, &culprit, sizeof culprit, CELL_CULPRIT_OFFSET) > 0 &&
        culprit > 0)
        mark_set(cell->cells->dir, MARK_CRASHED, culprit);
}

bool burial_perform(CellHandle *cell)
{
    Cells *cells = cell->cells;
    siginfo_t end = {0};
    waitid(P_PID, (id_t)cell->process.pid, &end, WEXITED | WNOHANG | WNOWAIT);
    if (!end.si_pid)
        return false;
    kill_leftovers(cell, was_orderly(cell, &end));
    if (cell->is_sole)
        remove_tool_socket(cell);
    char report[REPORT_BYTES];
    ssize_t size = pread(cell->process.report, report, sizeof report - 1, 0);
    report[size < 0 ? 0 : size] = '\0';
    if (*report)
        log_report(cell, report);
    if (cell->is_annex)
        mark_culprit(cell);

    pthread_mutex_lock(&cells->lock);
    waitpid(cell->process.pid, NULL, WNOHANG);
    cell->is_buried = cell->is_leaving = true;
    LIST_REMOVE(cell, listing);
    cells->count--;
    commons_vacate(cell->seat);
    figures_add_counts(&cells->past, &cell->figures);
    end_isolates(cell, &end, report);
    mirror_fail_errands(cell);
    link_free(&cell->link);
    epoll_ctl(cells->poller, EPOLL_CTL_DEL, cell->process.exit, NULL);
    spawn_close(&cell->process);
    burial_release(cell);
    pthread_mutex_unlock(&cells->lock);
    return true;
}
