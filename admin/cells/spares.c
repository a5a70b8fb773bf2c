#include "admin/cells/spares.h"

#include "admin/cells/tether.h"
#include "admin/support/clock.h"
#include "base/hash.h"

#define LONGEST_IDLE_NS (30 * 60 * NS_PER_SECOND)

enum { MOST_IDLE = 8, MEMORY_DIVISOR = 4 };

static uint64_t add_text(uint64_t digest, const char *text)
{
    uint64_t more = text ? hash_words(text, strlen(text)) : 0;
    return hash_word(digest, (const char *)&more);
}

/* A sum, since their order does not matter. */
static uint64_t digest_variables(AtollPairs env)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < env.count; i++) {
        if (spawn_fixes_variable(env.items[i].key))
            sum += add_text(add_text(0, env.items[i].key), env.items[i].value);
    }
    return sum;
}

static uint64_t digest_program(const AtollSpec *spec)
{
    uint64_t digest = add_text(add_text(0, spec->main_class), spec->jar);
    digest = add_text(add_text(digest, spec->module), spec->source_file);
    for (size_t i = 0; i < spec->classpath.count; i++)
        digest = add_text(digest, spec->classpath.items[i]);
    return digest;
}

static bool is_idle(const CellHandle *cell)
{
    return cell->spare.idle_since_ns && !cell->is_leaving;
}

static CellHandle *later(CellHandle *a, CellHandle *b)
{
    return a && a->spare.idle_since_ns > b->spare.idle_since_ns ? a : b;
}

static CellHandle *earlier(CellHandle *a, CellHandle *b)
{
    return a && a->spare.idle_since_ns < b->spare.idle_since_ns ? a : b;
}

/* A cell that has run one program twice in a row is left to that program while there is room for
 * more cells. Otherwise a stranger that runs for long would make the program start cold. */
CellHandle *spares_find(Cells *cells, const AtollJdk *jdk, const AtollSpec *spec)
{
    uint64_t variables = digest_variables(spec->env);
    uint64_t program = digest_program(spec);
    CellHandle *own = NULL;
    CellHandle *unclaimed = NULL;
    CellHandle *oldest = NULL;
    int count = 0;
    for (CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing)) {
        count += is_idle(cell);
        if (!is_idle(cell) || cell->jdk != jdk || cell->spare.variables != variables ||
            cell->stopped_ticks)
            continue;
        if (cell->spare.program == program)
            own = later(own, cell);
        else if (!cell->spare.is_claimed)
            unclaimed = later(unclaimed, cell);
        oldest = earlier(oldest, cell);
    }
    return own ? own : unclaimed ? unclaimed : count >= MOST_IDLE ? oldest : NULL;
}

void spares_lend(CellHandle *cell, const AtollSpec *spec)
{
    uint64_t program = digest_program(spec);
    cell->spare = (Spare){.variables = digest_variables(spec->env),
                          .program = program,
                          .is_claimed = cell->spare.program == program};
}

void spares_take_back(CellHandle *cell)
{
    cell->spare.idle_since_ns = clock_now_ns();
    tether_pause(cell, false);
}

/* NULL if none must go. Those that a burst of commands has left go before those that are claimed.
 */
static CellHandle *find_surplus(Cells *cells, AtollMemory memory)
{
    CellHandle *oldest = NULL;
    CellHandle *unclaimed = NULL;
    int count = 0;
    uint64_t bytes = 0;
    for (CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing)) {
        if (!is_idle(cell))
            continue;
        oldest = earlier(oldest, cell);
        unclaimed = cell->spare.is_claimed ? unclaimed : earlier(unclaimed, cell);
        count++;
        bytes += cell->spare.idle_bytes;
    }
    if (oldest && clock_now_ns() - oldest->spare.idle_since_ns > LONGEST_IDLE_NS)
        return oldest;
    if (memory.is_near || count > MOST_IDLE || bytes > cells->limits.memory_bytes / MEMORY_DIVISOR)
        return unclaimed ? unclaimed : oldest;
    return NULL;
}

void spares_tick(Cells *cells, AtollMemory memory)
{
    for (CellHandle *cell; (cell = find_surplus(cells, memory));)
        tether_dismiss(cell);
    for (CellHandle *cell = LIST_FIRST(&cells->all); cell; cell = LIST_NEXT(cell, listing)) {
        if (cell->is_annex && !cell->living && !cell->is_leaving &&
            (memory.is_near || clock_now_ns() - cell->vacated_ns > LONGEST_IDLE_NS))
            tether_dismiss(cell);
    }
}
