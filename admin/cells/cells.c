#include "admin/cells/cells.h"

#include "admin/cells/burial.h"
#include "admin/cells/health.h"
#include "admin/cells/mirror.h"
#include "admin/cells/primer.h"
#include "admin/cells/spares.h"
#include "admin/support/error.h"
#include "base/commons.h"
#include "cell/figures.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EVENTS_AT_ONCE = 64, MOST_LAST_PIECES = 64, LAST_WAIT_MS = 1000 };

/* ---- The watcher ---- */

/* False if nothing has come. */
static bool hear(CellHandle *cell)
{
    if (!link_receive(&cell->link))
        return false;
    MessageHead head;
    const char *body;
    pthread_mutex_lock(&cell->cells->lock);
    for (LinkFind find; (find = link_take(&cell->link, &head, &body)) != LINK_EMPTY;) {
        if (find == LINK_GARBLED || !mirror_hear(cell, head, body))
            health_condemn(cell, "has sent the server a message that makes no sense");
    }
    pthread_mutex_unlock(&cell->cells->lock);
    return true;
}

/* A copy that native code has forked could go on talking. If a debugger holds the process, the
 * poller tells of it again when that lets go. */
static void hear_out_and_bury(CellHandle *cell)
{
    for (int i = 0; i < MOST_LAST_PIECES && hear(cell); i++)
        continue;
    if (burial_perform(cell))
        return;
    pthread_mutex_lock(&cell->cells->lock);
    cell->is_leaving = true;
    pthread_mutex_unlock(&cell->cells->lock);
}

/* Burials come last, since one may free a cell that a later event names. */
static bool take_events(Cells *cells)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    CellHandle *ended[EVENTS_AT_ONCE];
    int ended_count = 0;
    bool goes_on = true;
    int count = epoll_wait(cells->poller, events, EVENTS_AT_ONCE, -1);
    cells->watcher_steps++;
    for (int i = 0; i < count; i++) {
        const CellSource *source = events[i].data.ptr;
        if (!source) {
            goes_on = false;
            continue;
        }
        pthread_mutex_lock(&cells->lock); /* Also outwaits the thread that is starting the cell. */
        if (events[i].events & EPOLLOUT)
            link_flush(&source->cell->link);
        pthread_mutex_unlock(&cells->lock);
        if (source->is_exit)
            ended[ended_count++] = source->cell;
        else
            hear(source->cell);
    }
    pthread_cond_broadcast(&cells->heard);
    while (ended_count > 0)
        hear_out_and_bury(ended[--ended_count]);
    cells->watcher_steps++;
    return goes_on;
}

static void *watch(void *cells)
{
    pthread_setname_np(pthread_self(), "atoll-cells");
    while (take_events(cells))
        continue;
    return NULL;
}

static void free_cells(Cells *cells)
{
    close(cells->poller);
    close(cells->stop_fd);
    free(cells);
}

Cells *cells_open(const DataDir *dir, int commons_fd, void (*notify)(void *), AtollError *error)
{
    Cells *cells = malloc(sizeof *cells);
    if (!cells) {
        error_set(error, "out of memory");
        return NULL;
    }
    *cells = (Cells){
        .dir = dir,
        .notify = notify,
        .commons_fd = commons_fd,
        .poller = epoll_create1(EPOLL_CLOEXEC),
        .stop_fd = eventfd(0, EFD_CLOEXEC),
        .naming_lock = PTHREAD_MUTEX_INITIALIZER,
        .priming_lock = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .heard = PTHREAD_COND_INITIALIZER,
    };
    signal(SIGCHLD, SIG_DFL); /* If it is ignored, the kernel forgets how a child has ended. */
    struct epoll_event stop = {EPOLLIN, {NULL}};
    int failure = epoll_ctl(cells->poller, EPOLL_CTL_ADD, cells->stop_fd, &stop) == 0
                      ? atoll_thread_create(&cells->watcher, watch, cells)
                      : EMFILE;
    if (!failure)
        return cells;
    error_set(error, "cannot start the thread that watches cells: %s", strerror(failure));
    free_cells(cells);
    return NULL;
}

void cells_close(Cells *cells)
{
    eventfd_write(cells->stop_fd, 1);
    pthread_join(cells->watcher, NULL);
    for (CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing))
        kill(cell->process.pid, SIGKILL);
    for (CellHandle *cell = LIST_FIRST(&cells->all), *next; cell; cell = next) {
        next = LIST_NEXT(cell, listing);
        poll(&(struct pollfd){cell->process.exit, POLLIN, 0}, 1, LAST_WAIT_MS);
        burial_perform(cell);
    }
    free_cells(cells);
}

/* ---- Starting cells ---- */

static bool send_setup(CellHandle *cell)
{
    const DataDir *dir = cell->cells->dir;
    AtollInfo info = atoll_info();
    Path paging_dir = data_dir_path(dir, CELL_PAGING_FOLDER);
    Path cache_dir = data_dir_path(dir, CACHE_FOLDER);
    Wire wire = {0};
    form_setup(&wire, &(CellSetup){
                          .jdk_dir = cell->jdk->dir,
                          .secret_file = cell->is_spare ? NULL : info.secret_file,
                          .paging_dir = cell->process.has_paging_dir ? paging_dir.text : NULL,
                          .cache_dir = cache_dir.text,
                          .limits = cell->cells->limits,
                          .seat = cell->seat,
                          .is_sole = cell->is_sole,
                      });
    return link_send(&cell->link, (MessageHead){.kind = ORDER_SETUP}, &wire, NULL);
}

/* The caller holds the lock. If this fails, the watcher has seen nothing of the cell. */
static bool adopt(CellHandle *cell)
{
    Cells *cells = cell->cells;
    cell->sources[0] = (CellSource){cell, false};
    cell->sources[1] = (CellSource){cell, true};
    if (epoll_ctl(cells->poller, EPOLL_CTL_ADD, cell->process.exit,
                  &(struct epoll_event){EPOLLIN | EPOLLET, {&cell->sources[1]}}) != 0)
        return false;
    LIST_INSERT_HEAD(&cells->all, cell, listing);
    cells->count++;
    cell->asked = cell->answered = cells->last_number;
    if (!link_open(&cell->link, cell->process.line, cells->poller, &cell->sources[0]) ||
        !send_setup(cell))
        health_condemn(cell, "could not be set up: %s", strerror(errno));
    return true;
}

static bool start(CellHandle *cell, const AtollSpec *sole, AtollError *error)
{
    Cells *cells = cell->cells;
    SpawnOrder order = {cells->dir,
                        cell->name,
                        .sole = cell->is_spare ? NULL : sole,
                        .borrower = cell->is_spare ? sole : NULL,
                        .commons_fd = cells->commons_fd,
                        .memory = &cells->spawning};
    if (!spawn_cell(&cell->process, &order, error))
        return false;
    pthread_mutex_lock(&cells->lock);
    cell->seat = commons_take_seat();
    if (cell->seat && adopt(cell))
        return true;
    error_set(error, "cannot watch its cell: %s", cell->seat ? strerror(errno) : "too many cells");
    if (cell->seat)
        commons_vacate(cell->seat);
    pthread_mutex_unlock(&cells->lock);
    kill(cell->process.pid, SIGKILL);
    waitpid(cell->process.pid, NULL, 0);
    spawn_close(&cell->process);
    return false;
}

static CellHandle *enter_new(Cells *cells, Lodging lodging, const AtollSpec *sole,
                             AtollError *error)
{
    CellHandle *cell = malloc(sizeof *cell);
    char *copy = strdup(lodging.cell);
    error_set(error, "out of memory");
    if (cell && copy) {
        *cell = (CellHandle){.cells = cells,
                             .name = copy,
                             .jdk = lodging.jdk,
                             .is_annex = lodging.is_annex,
                             .is_sole = sole != NULL,
                             .is_spare = sole && atoll_spec_borrows_process(sole),
                             .references = 1};
        if (start(cell, sole, error))
            return cell;
    }
    free(copy);
    free(cell);
    return NULL;
}

static CellHandle *enter_named(Cells *cells, Lodging lodging)
{
    pthread_mutex_lock(&cells->lock);
    for (CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing)) {
        if (!cell->is_sole && !cell->is_leaving && cell->jdk == lodging.jdk &&
            !strcmp(cell->name, lodging.cell))
            return cell;
    }
    pthread_mutex_unlock(&cells->lock);
    return NULL;
}

static CellHandle *enter_spare(Cells *cells, const AtollJdk *jdk, const AtollSpec *spec,
                               AtollError *error)
{
    pthread_mutex_lock(&cells->lock);
    CellHandle *cell = spares_find(cells, jdk, spec);
    if (!cell) {
        pthread_mutex_unlock(&cells->lock);
        char name[sizeof "java/4294967295"];
        snprintf(name, sizeof name, "java/%u", ++cells->spares_started);
        cell = enter_new(cells, (Lodging){name, jdk, false}, spec, error);
    }
    if (cell)
        spares_lend(cell, spec);
    return cell;
}

/* Once for each state of the JDK's image, since an update makes the file useless. The server has
 * written the file of its own JDK. A launch that comes meanwhile does without, and keeps no worker
 * waiting. */
static void prime(Cells *cells, const AtollJdk *jdk)
{
    if (!strcmp(jdk->dir, atoll_info().jdk_dir) || pthread_mutex_trylock(&cells->priming_lock) != 0)
        return;
    char image[PATH_MAX + sizeof "/lib/modules"];
    snprintf(image, sizeof image, "%s/lib/modules", jdk->dir);
    struct stat status;
    time_t *primed_for = &cells->primed_for[jdk->release % PRIMED_RELEASES];
    if (stat(image, &status) == 0 && status.st_ctime != *primed_for) {
        primer_run(cells->dir, jdk->dir);
        *primed_for = status.st_ctime;
    }
    pthread_mutex_unlock(&cells->priming_lock);
}

CellHandle *cells_enter(Cells *cells, Lodging lodging, const AtollSpec *sole, AtollError *error)
{
    prime(cells, lodging.jdk);
    if (sole && atoll_spec_borrows_process(sole))
        return enter_spare(cells, lodging.jdk, sole, error);
    if (sole)
        return enter_new(cells, lodging, sole, error);
    pthread_mutex_lock(&cells->naming_lock);
    CellHandle *cell = enter_named(cells, lodging);
    if (!cell)
        cell = enter_new(cells, lodging, NULL, error);
    pthread_mutex_unlock(&cells->naming_lock);
    return cell;
}

/* ---- All cells ---- */

void cells_limit(Cells *cells, CellLimits limits)
{
    pthread_mutex_lock(&cells->lock);
    cells->limits = limits;
    for (CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing))
        health_ping(cell);
    pthread_mutex_unlock(&cells->lock);
}

void cells_tick(Cells *cells, AtollMemory memory)
{
    pthread_mutex_lock(&cells->lock);
    spares_tick(cells, memory);
    health_tick(cells, memory);
    pthread_mutex_unlock(&cells->lock);
}

uint32_t cells_count(const Cells *cells)
{
    return cells->count;
}

void cells_sync(Cells *cells)
{
    pthread_mutex_lock(&cells->lock);
    health_sync(cells, NULL, EVERY_ISOLATE);
    pthread_mutex_unlock(&cells->lock);
}

CellFigures cells_figures(Cells *cells)
{
    CellFigures sum = figures_of_process();
    pthread_mutex_lock(&cells->lock);
    for (const CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing)) {
        figures_add_counts(&sum, &cell->figures);
        figures_add_holdings(&sum, &cell->figures);
    }
    figures_add_counts(&sum, &cells->past);
    pthread_mutex_unlock(&cells->lock);
    return sum;
}

Footprint cells_footprint(Cells *cells)
{
    size_t count = 0;
    pthread_mutex_lock(&cells->lock);
    pid_t *ids = calloc(cells->count + 1, sizeof *ids);
    for (const CellHandle *cell = LIST_FIRST(&cells->all); ids && cell;
         cell = LIST_NEXT(cell, listing))
        ids[count++] = cell->process.pid;
    pthread_mutex_unlock(&cells->lock);
    Footprint sum = machine_footprint(getpid());
    while (count > 0) {
        Footprint more = machine_footprint(ids[--count]);
        sum.shared_bytes += more.shared_bytes;
        sum.private_bytes += more.private_bytes;
    }
    free(ids);
    return sum;
}
