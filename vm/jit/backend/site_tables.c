/* Describing a frame at a call, for the collector and for deoptimisation; see
 * code/compiled_method.h. */
#include "jit/backend/generator.h"

enum { RECENT_SITES = 32 };

static uint32_t constant_index(Generator *gen, uint64_t bits)
{
    SiteTables *tables = &gen->tables;
    for (uint32_t i = 0; i < tables->constants.count; i++)
        if (tables->constants.items[i] == bits)
            return i;
    APPEND(gen->g->arena, tables->constants, bits);
    return tables->constants.count - 1;
}

static void add_location(Generator *gen, uint32_t target, unsigned width, Place place,
                         uint32_t index)
{
    gen->tables.overflows |= index > MAX_LOCATION_INDEX;
    APPEND(gen->g->arena, gen->tables.locations,
           (ValueLocation){target & UINT16_MAX, place, width, index & MAX_LOCATION_INDEX});
}

static void end_list(Generator *gen)
{
    add_location(gen, 0, WIDTH_END, 0, 0);
}

static void add_value(Generator *gen, uint32_t target, Storage storage, const Node *value)
{
    unsigned width = storage_shift(storage);
    if (value->operation == IR_VIRTUAL) {
        uint32_t index = 0;
        for (const ObjectState *each = gen->node->object_states; each->object != value;
             each = each->next)
            index++;
        add_location(gen, target, width, IN_VIRTUAL, index);
    } else if (value->id) {
        Home home = home_of(gen, value);
        add_location(gen, target, width, home.is_in_frame ? IN_FRAME : IN_REGISTER,
                     (uint32_t)home.index);
    } else if (value->value) {
        add_location(gen, target, width, IN_CONSTANTS, constant_index(gen, constant_bits(value)));
    }
}

static void add_state(Generator *gen)
{
    for (const FrameState *state = gen->node->state; state; state = state->parent) {
        for (uint32_t i = 0; i < state->count; i++)
            add_value(gen, state->slots[i],
                      type_is_wide(state->values[i]->type) ? STORAGE_64 : STORAGE_32,
                      state->values[i]);
        end_list(gen);
    }
    for (const ObjectState *each = gen->node->object_states; each; each = each->next) {
        uint64_t shape = ((const Class *)each->object->target)->id | (uint64_t)each->object->value
                                                                         << 32;
        add_location(gen, 0, storage_shift(STORAGE_64), IN_CONSTANTS, constant_index(gen, shape));
        for (uint32_t i = 0; i < each->count; i++)
            add_value(gen, (uint32_t)each->stores[i]->value, each->stores[i]->storage,
                      each->values[i]);
        end_list(gen);
    }
    end_list(gen);
}

/* If the list's last entry, from start on, is also found at old, drops it and sets index to old. */
#define SHARE(list, start, old, index)                                                          \
    do {                                                                                        \
        uint32_t length = (list).count - (start);                                               \
        if (length && (old) + length <= (start) &&                                              \
            !memcmp(&(list).items[old], &(list).items[start], length * sizeof *(list).items)) { \
            (list).count = (start);                                                             \
            (index) = (old);                                                                    \
        }                                                                                       \
    } while (0)

static void share_with_recent(SiteTables *tables, CodeSite *site)
{
    const CodeSite fresh = *site;
    for (uint32_t back = 1; back <= tables->sites.count && back <= RECENT_SITES; back++) {
        const CodeSite *old = &tables->sites.items[tables->sites.count - back];
        SHARE(tables->maps, fresh.map, old->map, site->map);
        if (fresh.locations && old->locations)
            SHARE(tables->locations, fresh.locations, old->locations, site->locations);
    }
}

static CodeSite describe(Generator *gen)
{
    SiteTables *tables = &gen->tables;
    const Node *node = gen->node;
    CodeSite site = {node->position,
                     .map = tables->maps.count,
                     .scope = (uint16_t)node->scope,
                     .trap = node->trap,
                     .catches = node->catches,
                     .allocates = node->operation == IR_NEW || node->operation == IR_NEW_ARRAY,
                     .fact = node->trap == TRAP_FACT ? (uint16_t)node_input(node, 0)->value : 0};
    for (uint32_t i = 0; i <= gen->frame_words / 8; i++)
        APPEND(gen->g->arena, tables->maps, 0);
    EACH_BIT (id, gen->live, gen->words) {
        const Lifetime *value = &gen->lifetimes[id];
        if (value->node->type == TYPE_REF && value->is_spilled)
            tables->maps.items[site.map + value->word / 8] |= 1U << value->word % 8;
        if (value->node->type == TYPE_REF && value->reg != NO_REGISTER)
            site.register_refs |= 1U << value->reg;
    }
    if (node->state) {
        if (!tables->locations.count)
            end_list(gen);
        site.locations = tables->locations.count;
        add_state(gen);
    }
    share_with_recent(tables, &site);
    return site;
}

static void mark(Generator *gen, CodeSite site)
{
    target_mark_site(&gen->as, gen->tables.sites.count & UINT16_MAX);
    APPEND(gen->g->arena, gen->tables.sites, site);
    gen->tables.overflows |= gen->tables.sites.count > UINT16_MAX;
    gen->last_trap = 0;
}

void site_mark(Generator *gen)
{
    if (gen->is_final)
        mark(gen, describe(gen));
}

void site_call_helper(Generator *gen, RuntimeHelper helper)
{
    target_call_helper(&gen->as, helper);
    site_mark(gen);
}

static bool is_same_site(const CodeSite *a, const CodeSite *b)
{
    return a->position == b->position && a->scope == b->scope && a->locations == b->locations &&
           a->map == b->map && a->register_refs == b->register_refs && a->trap == b->trap;
}

Label site_trap(Generator *gen, Label resume)
{
    if (!gen->is_final)
        return resume;
    CodeSite site = describe(gen);
    bool resumes = trap_may_resume(site.trap);
    if (gen->last_trap && !resumes &&
        is_same_site(&site, &gen->tables.sites.items[gen->tables.sites.count - 1]))
        return gen->last_trap;
    Label label = asm_label(&gen->as);
    Section before = asm_switch(&gen->as, SECTION_SLOW);
    asm_bind(&gen->as, label);
    target_call_helper(&gen->as, HELPER_trap);
    mark(gen, site);
    if (resumes)
        target_jump(&gen->as, resume);
    asm_switch(&gen->as, before);
    return gen->last_trap = label;
}
