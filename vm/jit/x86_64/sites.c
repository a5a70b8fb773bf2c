/* Describing a frame at a call, for the collector and for deoptimisation; see code.h. */
#include "jit/x86_64/emitter.h"

static uint32_t constant_index(Emitter *e, uint64_t bits)
{
    SiteTables *tables = &e->tables;
    for (uint32_t i = 0; i < tables->constants.count; i++)
        if (tables->constants.items[i] == bits)
            return i;
    APPEND(e->g->arena, tables->constants, bits);
    return tables->constants.count - 1;
}

static void add_location(Emitter *e, uint32_t target, Width width, Place place, uint32_t index)
{
    e->tables.overflows |= index > MAX_LOCATION_INDEX;
    APPEND(e->g->arena, e->tables.locations,
           (Location){target & UINT16_MAX, place, width, index & MAX_LOCATION_INDEX});
}

static void add_value(Emitter *e, uint32_t target, Width width, const Node *value)
{
    width = value->type == TYPE_REF ? WIDTH_REF : width;
    if (value->operation == IR_VIRTUAL) {
        uint32_t index = 0;
        for (const Snapshot *each = e->node->snapshots; each->object != value; each = each->next)
            index++;
        add_location(e, target, width, IN_VIRTUAL, index);
    } else if (value->id) {
        Operand home = emitter_home(e, value);
        add_location(e, target, width, home.is_memory ? IN_FRAME : IN_REGISTER,
                     (uint32_t)(home.is_memory ? home.displacement / 8 : home.base));
    } else if (value->value) {
        add_location(e, target, width, IN_CONSTANTS, constant_index(e, constant_bits(value)));
    }
}

static void add_state(Emitter *e)
{
    for (const State *state = e->node->state; state; state = state->parent) {
        for (uint32_t i = 0; i < state->count; i++)
            add_value(e, state->slots[i],
                      type_is_wide(state->values[i]->type) ? WIDTH_64 : WIDTH_32, state->values[i]);
        add_location(e, 0, WIDTH_END, 0, 0);
    }
    for (const Snapshot *each = e->node->snapshots; each; each = each->next) {
        uint64_t shape = ((const Class *)each->object->target)->id | (uint64_t)each->object->value
                                                                         << 32;
        add_location(e, 0, WIDTH_64, IN_CONSTANTS, constant_index(e, shape));
        for (uint32_t i = 0; i < each->count; i++)
            add_value(e, (uint32_t)each->stores[i]->value,
                      WIDTH_8 + storage_shift(each->stores[i]->storage), each->values[i]);
        add_location(e, 0, WIDTH_END, 0, 0);
    }
    add_location(e, 0, WIDTH_END, 0, 0);
}

/* These two tables grow at their ends, and a part that repeats the last site's is taken back. */
#define SHARE_WITH_LAST(list, start, last)                                    \
    do {                                                                      \
        if ((last) < (start) && (start) - (last) >= (list).count - (start) && \
            !memcmp(&(list).items[last], &(list).items[start],                \
                    ((list).count - (start)) * sizeof *(list).items)) {       \
            (list).count = (start);                                           \
            (start) = (last);                                                 \
        }                                                                     \
    } while (0)

static Site describe(Emitter *e)
{
    SiteTables *tables = &e->tables;
    const Node *node = e->node;
    Site last = tables->sites.count ? tables->sites.items[tables->sites.count - 1] : (Site){0};
    Site site = {node->position, .map = tables->maps.count, .scope = (uint16_t)node->scope,
                 .trap = node->trap,
                 .fact = node->trap == TRAP_FACT ? (uint16_t)node_input(node, 0)->value : 0};
    for (uint32_t i = 0; i <= e->frame_words / 8; i++)
        APPEND(e->g->arena, tables->maps, 0);
    EACH_BIT (id, e->live, e->words) {
        const Lifetime *value = &e->lifetimes[id];
        if (value->node->type == TYPE_REF && value->is_spilled)
            tables->maps.items[site.map + value->word / 8] |= 1U << value->word % 8;
        if (value->node->type == TYPE_REF && value->reg != NO_REGISTER)
            site.register_refs |= 1U << value->reg;
    }
    SHARE_WITH_LAST(tables->maps, site.map, last.map);
    if (node->state) {
        if (!tables->locations.count)
            add_location(e, 0, WIDTH_END, 0, 0);
        site.locations = tables->locations.count;
        add_state(e);
        if (last.locations)
            SHARE_WITH_LAST(tables->locations, site.locations, last.locations);
    }
    return site;
}

static void mark(Emitter *e, Site site)
{
    asm_marker(&e->as, e->tables.sites.count & UINT16_MAX);
    APPEND(e->g->arena, e->tables.sites, site);
    e->tables.overflows |= e->tables.sites.count > UINT16_MAX;
    e->last_trap = 0;
}

void emitter_mark_site(Emitter *e)
{
    if (e->is_final)
        mark(e, describe(e));
}

void emitter_call_helper(Emitter *e, Helper helper)
{
    asm_call(&e->as, helper_stubs[helper]);
    emitter_mark_site(e);
}

static bool is_same_site(const Site *a, const Site *b)
{
    return a->position == b->position && a->scope == b->scope && a->locations == b->locations &&
           a->map == b->map && a->register_refs == b->register_refs && a->trap == b->trap;
}

Label emitter_trap(Emitter *e, Label resume)
{
    if (!e->is_final)
        return resume;
    Site site = describe(e);
    bool resumes = site.trap >= TRAP_FACT;
    if (e->last_trap && !resumes &&
        is_same_site(&site, &e->tables.sites.items[e->tables.sites.count - 1]))
        return e->last_trap;
    Label label = asm_label(&e->as);
    Section before = asm_switch(&e->as, SECTION_SLOW);
    asm_bind(&e->as, label);
    asm_call(&e->as, helper_stubs[HELPER_trap]);
    mark(e, site);
    if (resumes)
        asm_jump(&e->as, CC_ALWAYS, resume);
    asm_switch(&e->as, before);
    return e->last_trap = label;
}
