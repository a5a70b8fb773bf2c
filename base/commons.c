#include "base/commons.h"

#include "base/shared_memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* A cell's native code can write anywhere, so no figure counts for more than this, and sums cannot
 * overflow. */
#define LARGEST_FIGURE (INT64_C(1) << 46)

typedef struct {
    _Atomic uint64_t counts[COMMON_EVENTS];
    _Atomic uint32_t last_seat; /* None after it is taken. */
    _Atomic uint32_t number;
    _Atomic uint32_t last_place; /* Likewise, ever. */
} Tally;

typedef struct {
    _Atomic int64_t figures[COMMON_KINDS];
} Seat;

typedef struct {
    _Atomic uint32_t holder; /* One more than the seat; 0 if it is free. */
    _Atomic int32_t id;
    _Atomic int64_t since;
} Entry;

enum { SHARED_PLACES = 1 << 17, LONE_PLACES = 1 << 10 };

typedef struct {
    Tally tally;
    Seat seats[COMMONS_SEATS];
    Entry places[SHARED_PLACES];
} Shared;

static Tally lone_tally;
static Seat lone_seat;
static Entry lone_places[LONE_PLACES];

static struct {
    Tally *tally;
    Seat *seats;
    Entry *places; /* The first is never used. */
    uint32_t place_count;
    uint32_t own;
    pid_t server; /* 0 unless this is a cell. */
} commons = {
    .tally = &lone_tally, .seats = &lone_seat, .places = lone_places, .place_count = LONE_PLACES};

static struct {
    bool is_taken[COMMONS_SEATS];
    uint32_t last;
} seating;

static bool adopt(Shared *shared, uint32_t seat)
{
    if (!shared)
        return false;
    commons.tally = &shared->tally;
    commons.seats = shared->seats;
    commons.places = shared->places;
    commons.place_count = SHARED_PLACES;
    commons.own = seat;
    return true;
}

int commons_found(void)
{
    int fd;
    adopt(shared_memory_new("commons", sizeof(Shared), &fd), 0);
    return fd;
}

bool commons_join(int fd, uint32_t seat)
{
    commons.server = getppid();
    return adopt(shared_memory_map(fd, sizeof(Shared)), seat);
}

static void clear(uint32_t seat)
{
    for (CommonKind kind = 0; kind < COMMON_KINDS; kind++)
        commons.seats[seat].figures[kind] = 0;
}

uint32_t commons_take_seat(void)
{
    uint32_t seat = 1;
    while (seat < COMMONS_SEATS && seating.is_taken[seat])
        seat++;
    if (seat == COMMONS_SEATS)
        return 0;
    clear(seat);
    seating.is_taken[seat] = true;
    seating.last = MAX(seating.last, seat);
    commons.tally->last_seat = seating.last;
    return seat;
}

static uint32_t last_place(void)
{
    return commons.tally->last_place % commons.place_count;
}

void commons_vacate(uint32_t seat)
{
    for (uint32_t place = last_place(); place > 0; place--) {
        if (commons.places[place].holder == seat + 1)
            commons_strike(place);
    }
    seating.is_taken[seat] = false;
    /* A cell that has crashed may have written to other seats than its own. */
    for (uint32_t other = 1; other <= seating.last; other++) {
        if (!seating.is_taken[other])
            clear(other);
    }
    while (seating.last && !seating.is_taken[seating.last])
        seating.last--;
    commons.tally->last_seat = seating.last;
}

pid_t commons_server(void)
{
    return commons.server ? commons.server : getpid();
}

bool commons_has_others(void)
{
    return commons.tally->last_seat != 0;
}

void commons_publish(CommonKind kind, int64_t figure)
{
    atomic_store_explicit(&commons.seats[commons.own].figures[kind], figure, memory_order_relaxed);
}

static int64_t figure_of_other(uint32_t seat, CommonKind kind)
{
    int64_t figure = atomic_load_explicit(&commons.seats[seat].figures[kind], memory_order_relaxed);
    return seat == commons.own || figure < 0 ? 0 : MIN(figure, LARGEST_FIGURE);
}

int64_t commons_sum(CommonKind kind)
{
    int64_t sum = 0;
    for (uint32_t seat = commons.tally->last_seat % COMMONS_SEATS + 1; seat-- > 0;)
        sum += figure_of_other(seat, kind);
    return sum;
}

int64_t commons_most(CommonKind kind)
{
    int64_t most = 0;
    for (uint32_t seat = commons.tally->last_seat % COMMONS_SEATS + 1; seat-- > 0;) {
        int64_t figure = figure_of_other(seat, kind);
        most = MAX(most, figure);
    }
    return most;
}

uint32_t commons_next_number(void)
{
    if (!commons.tally->number)
        atomic_compare_exchange_strong(&commons.tally->number, &(uint32_t){0}, arc4random());
    return ++commons.tally->number;
}

uint32_t commons_enlist(int32_t id, int64_t since)
{
    for (uint32_t place = 1; place < commons.place_count; place++) {
        Entry *entry = &commons.places[place];
        if (entry->holder ||
            !atomic_compare_exchange_strong(&entry->holder, &(uint32_t){0}, commons.own + 1))
            continue;
        for (uint32_t last = commons.tally->last_place; last < place;)
            atomic_compare_exchange_weak(&commons.tally->last_place, &last, place);
        entry->since = since;
        entry->id = id;
        return place;
    }
    return 0;
}

void commons_strike(uint32_t place)
{
    commons.places[place].id = 0;
    commons.places[place].holder = 0;
}

bool commons_is_alone(uint32_t place)
{
    for (uint32_t other = last_place(); other > 0; other--) {
        if (other != place && commons.places[other].id == commons.places[place].id)
            return false;
    }
    return true;
}

int64_t commons_alive_since(int32_t id)
{
    for (uint32_t place = last_place(); place > 0; place--) {
        if (commons.places[place].id == id)
            return commons.places[place].since;
    }
    return -1;
}

uint64_t commons_count(CommonEvent event)
{
    return ++commons.tally->counts[event];
}

uint64_t commons_counted(CommonEvent event)
{
    return commons.tally->counts[event];
}
