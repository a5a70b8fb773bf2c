/* ROOT_LOBBY is a hash table, by the object's identity hash, of the first ticket of each line. A
 * line is a circular list. */
#include "jdk/virtual/lobby.h"

#include "gc/heap.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library_objects.h"
#include "runtime/object.h"

/* A ticket is an Object[]. NEXT is null while it stands in no line, and LINE is null, the ticket or
 * the thread, in the order of Line. CHAIN leads from a first ticket to the next in its bucket. */
enum { THREAD, OBJECT, LINE, NEXT, PREVIOUS, CHAIN, TICKET_LENGTH };

enum { FIRST_BUCKETS = 16 };

Object *ticket_thread(const Thread *t, const Object *ticket)
{
    return array_get(t, ticket, THREAD);
}

Object *ticket_object(const Thread *t, const Object *ticket)
{
    return array_get(t, ticket, OBJECT);
}

Line ticket_line(const Thread *t, const Object *ticket)
{
    const Object *mark = array_get(t, ticket, LINE);
    return !mark ? LINE_WAITING : mark == ticket ? LINE_ENTERING : LINE_PARKED;
}

/* The slot that has the line's first ticket, or the null one that would. */
static Ref *find(Thread *t, Object *table, Object *object, Line line)
{
    Ref *slot =
        &ARRAY_DATA(table, Ref)[object_identity_hash(t, object) & (array_length(table) - 1)];
    for (Object *first = NULL; (first = ref_load(t, slot)); slot = &ARRAY_DATA(first, Ref)[CHAIN])
        if (ticket_object(t, first) == object && ticket_line(t, first) == line)
            break;
    return slot;
}

static Ref *find_own(Thread *t, Object *table, const Object *ticket)
{
    return find(t, table, ticket_object(t, ticket), ticket_line(t, ticket));
}

static int32_t bucket_count(const Thread *t)
{
    const Object *table = isolate_root(t, ROOT_LOBBY);
    return table ? array_length(table) : 0;
}

static void move_to(Thread *t, Object *table)
{
    for (int32_t i = 0; i < bucket_count(t); i++) {
        Object *first = array_get(t, isolate_root(t, ROOT_LOBBY), (size_t)i);
        for (Object *next = NULL; first; first = next) {
            next = array_get(t, first, CHAIN);
            array_set(t, first, CHAIN, NULL);
            ref_store(t, find_own(t, table, first), first);
        }
    }
    isolate_set_root(t, ROOT_LOBBY, table);
}

static bool make_room(Thread *t)
{
    MonitorTable *monitors = &t->isolate->monitors;
    lock_acquire(&monitors->lock);
    int32_t buckets = bucket_count(t);
    bool has_room = t->isolate->library.lobby_lines < (uint32_t)buckets;
    lock_release(&monitors->lock);
    if (has_room)
        return true;

    Object *table = heap_alloc_array(t, known.object_array, buckets ? 2 * buckets : FIRST_BUCKETS);
    lock_acquire(&monitors->lock);
    if (table && array_length(table) > bucket_count(t)) {
        move_to(t, table);
        monitors->has_virtual = true;
    }
    lock_release(&monitors->lock);
    return table != NULL;
}

Object *lobby_new_ticket(Thread *t, Handle thread, Handle object)
{
    Object *ticket = make_room(t) ? heap_alloc_array(t, known.object_array, TICKET_LENGTH) : NULL;
    if (ticket) {
        array_set(t, ticket, THREAD, handle_get(thread));
        array_set(t, ticket, OBJECT, handle_get(object));
    }
    return ticket;
}

static void link_tickets(const Thread *t, Object *earlier, Object *later)
{
    assert(earlier && later);
    array_set(t, earlier, NEXT, later);
    array_set(t, later, PREVIOUS, earlier);
}

void lobby_join(Thread *t, Object *ticket, Line line)
{
    const Object *marks[] = {NULL, ticket, ticket_thread(t, ticket)};
    array_set(t, ticket, LINE, marks[line]);
    if (line != LINE_WAITING)
        deadlock_note_virtual(t->isolate, true);
    Ref *slot = find_own(t, isolate_root(t, ROOT_LOBBY), ticket);
    Object *first = ref_load(t, slot);
    if (first) {
        link_tickets(t, array_get(t, first, PREVIOUS), ticket);
    } else {
        ref_store(t, slot, ticket);
        t->isolate->library.lobby_lines++;
    }
    link_tickets(t, ticket, first ? first : ticket);
}

void lobby_leave(Thread *t, Object *ticket)
{
    Object *next = array_get(t, ticket, NEXT);
    if (!next)
        return;
    if (ticket_line(t, ticket) != LINE_WAITING)
        deadlock_note_virtual(t->isolate, false);
    Ref *slot = find_own(t, isolate_root(t, ROOT_LOBBY), ticket);
    if (next == ticket) {
        ref_store(t, slot, array_get(t, ticket, CHAIN));
        t->isolate->library.lobby_lines--;
    } else if (ref_load(t, slot) == ticket) {
        array_set(t, next, CHAIN, array_get(t, ticket, CHAIN));
        ref_store(t, slot, next);
    }
    link_tickets(t, array_get(t, ticket, PREVIOUS), next);
    for (size_t i = NEXT; i < TICKET_LENGTH; i++)
        array_set(t, ticket, i, NULL);
}

Object *lobby_first(Thread *t, Object *object, Line line)
{
    return ref_load(t, find(t, isolate_root(t, ROOT_LOBBY), object, line));
}

void library_visit_locked_out(const Thread *t, void (*visit)(void *context, Object *thread),
                              void *context)
{
    for (int32_t i = 0; i < bucket_count(t); i++) {
        for (Object *first = array_get(t, isolate_root(t, ROOT_LOBBY), (size_t)i); first;
             first = array_get(t, first, CHAIN)) {
            for (Object *each = ticket_line(t, first) != LINE_WAITING ? first : NULL; each;) {
                visit(context, ticket_thread(t, each));
                each = array_get(t, each, NEXT) == first ? NULL : array_get(t, each, NEXT);
            }
        }
    }
}
