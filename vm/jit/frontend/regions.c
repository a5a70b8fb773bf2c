/* The regions of a shape: which are reached, in what order, and which head loops. */
#include "jit/frontend/method_shape.h"

/* A branch must have run this often for an edge that it never took to be left out. */
enum { MATURE_COUNT = 12, MAX_TRIPS = 1000, UNPROFILED_TRIPS = 8 };

uint64_t shape_total_count(const Shape *shape, uint32_t position)
{
    uint64_t total = 0;
    for (uint32_t i = shape_successor_count(shape, position); i--;)
        total += shape_edge_count(shape, position, i);
    return total;
}

bool shape_is_pruned(const Shape *shape, uint32_t position, uint32_t index, uint64_t total)
{
    return shape_successor_count(shape, position) > 1 && total >= MATURE_COUNT &&
           !shape_edge_count(shape, position, index);
}

/* The copy that an edge leads to. A back edge of a loop around the entry leads into that loop's
 * copy, unless it already starts in the copy of a loop further out. */
static uint32_t copy_for(const Shape *shape, const ShapeRegion *from, uint32_t target)
{
    uint32_t copy = from->copy;
    for (uint32_t i = copy + 1; target < from->end && i < shape->copy_count; i++)
        if (target <= shape->copy_starts[i])
            copy = i;
    return copy;
}

ShapeRegion *shape_region(const Shape *shape, const ShapeRegion *from, uint32_t target)
{
    return shape->regions_at[copy_for(shape, from, target)][target];
}

static void plan_copies(Arena *arena, Shape *shape)
{
    shape->copy_count = 1;
    bool *starts_loop = shape->entry == METHOD_ENTRY ? NULL : NEW(arena, bool, shape->length + 1);
    for (uint32_t position = (uint32_t)shape->entry; starts_loop && position < shape->length;
         position++)
        for (uint32_t i = shape_successor_count(shape, position); i--;)
            starts_loop[shape_successor(shape, position, i)] = true;
    for (int32_t position = shape->entry; starts_loop && position >= 0; position--)
        if (starts_loop[position] && shape->copy_count < MAX_COPIES)
            shape->copy_starts[shape->copy_count++] = (uint32_t)position;
    for (uint32_t i = 0; i < shape->copy_count; i++)
        shape->regions_at[i] = NEW(arena, ShapeRegion *, shape->length);
}

static ShapeRegion *add_region(Arena *arena, Shape *shape, uint32_t copy, uint32_t start)
{
    ShapeRegion *region = NEW(arena, ShapeRegion, 1);
    *region = (ShapeRegion){.start = start, .end = start + 1, .copy = copy};
    while (!shape->instructions[region->end].is_leader)
        region->end++;
    shape->reached += region->end - start;
    APPEND(arena, shape->regions, region);
    return shape->regions_at[copy][start] = region;
}

static void connect_regions(Arena *arena, Shape *shape)
{
    add_region(arena, shape, 0, shape->entry == METHOD_ENTRY ? 0 : (uint32_t)shape->entry);
    for (uint32_t r = 0; r < shape->regions.count; r++) {
        ShapeRegion *from = shape->regions.items[r];
        uint32_t last = from->end - 1;
        uint64_t total = shape_total_count(shape, last);
        for (uint32_t i = 0; i < shape_successor_count(shape, last); i++) {
            if (shape_is_pruned(shape, last, i, total))
                continue;
            uint32_t target = shape_successor(shape, last, i);
            ShapeRegion *to = shape_region(shape, from, target);
            to = to ? to : add_region(arena, shape, copy_for(shape, from, target), target);
            APPEND(arena, from->successors, to);
            APPEND(arena, to->predecessors, from);
        }
    }
}

/* While it runs, a region's order counts the successors that have been tried. */
static void sort_regions(Arena *arena, Shape *shape)
{
    ShapeRegion **stack = NEW(arena, ShapeRegion *, shape->regions.count);
    uint32_t depth = 0;
    uint32_t unplaced = shape->regions.count;
    stack[depth++] = shape->regions.items[0];
    stack[0]->visit = 1;
    while (depth) {
        ShapeRegion *top = stack[depth - 1];
        if (top->order == top->successors.count) {
            shape->regions.items[top->order = --unplaced] = top;
            depth--;
            continue;
        }
        ShapeRegion *next = top->successors.items[top->order++];
        if (!next->visit) {
            next->visit = 1;
            stack[depth++] = next;
        }
    }
}

static void add_assigned(const Shape *shape, const ShapeRegion *region, Bits *assigned)
{
    for (uint32_t position = region->start; position < region->end; position++) {
        uint16_t sources[4];
        unsigned count = shape_move_sources(&shape->code[position], sources);
        for (unsigned i = count ? count : shape->instructions[position].result != TYPE_VOID; i--;)
            bits_add(assigned, shape->code[position].a + i);
    }
}

/* Finds a loop by walking back from its back edges. False if that leads out of the loop other than
 * through the header, which means that it has a second entry. */
static bool find_loop(Arena *arena, const Shape *shape, ShapeRegion *header, ShapeRegion **stack)
{
    uint32_t visit = header->order + 2;
    uint32_t depth = 0;
    stack[depth++] = header;
    header->visit = visit;
    while (depth) {
        ShapeRegion *region = stack[--depth];
        for (uint32_t i = 0; i < region->predecessors.count; i++) {
            ShapeRegion *from = region->predecessors.items[i];
            if (from->order < header->order) {
                if (region != header)
                    return false;
                continue;
            }
            if (!header->assigned) {
                header->assigned = NEW(arena, Bits, shape->words);
                add_assigned(shape, header, header->assigned);
            }
            if (from->visit != visit) {
                from->visit = visit;
                add_assigned(shape, from, header->assigned);
                stack[depth++] = from;
            }
        }
    }
    return true;
}

/* Estimates each loop's trips. In the first half, count sums a region's forward edges and trips its
 * back edges. */
static void count_trips(const Shape *shape, const MethodData *data)
{
    shape->regions.items[0]->count = (float)data->calls;
    for (uint32_t r = 0; r < shape->regions.count; r++) {
        const ShapeRegion *from = shape->regions.items[r];
        uint32_t last = from->end - 1;
        uint32_t edges = shape_successor_count(shape, last);
        for (uint32_t i = 0; i < edges; i++) {
            ShapeRegion *to = shape_region(shape, from, shape_successor(shape, last, i));
            if (to)
                *(to->order > r ? &to->count : &to->trips) +=
                    edges == 1 ? from->count : (float)shape_edge_count(shape, last, i);
        }
    }
    for (uint32_t r = 0; r < shape->regions.count; r++) {
        ShapeRegion *region = shape->regions.items[r];
        float trips = 1 + region->trips / (region->count < 1 ? 1 : region->count);
        region->trips = !region->trips ? UNPROFILED_TRIPS : trips < MAX_TRIPS ? trips : MAX_TRIPS;
    }
}

bool shape_find_regions(Arena *arena, Shape *shape, const MethodData *data)
{
    plan_copies(arena, shape);
    connect_regions(arena, shape);
    sort_regions(arena, shape);
    ShapeRegion **stack = NEW(arena, ShapeRegion *, shape->regions.count);
    for (uint32_t r = 0; r < shape->regions.count; r++)
        if (!find_loop(arena, shape, shape->regions.items[r], stack))
            return false;
    count_trips(shape, data);
    return true;
}
