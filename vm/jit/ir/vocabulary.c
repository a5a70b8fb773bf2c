#include "jit/ir/vocabulary.h"

#define AS_TRAITS(name, traits) traits,
const uint16_t ir_traits[] = {IR_OPERATIONS(AS_TRAITS)};
#undef AS_TRAITS

#define AS_NAME(name, traits) #name,
const char *const ir_names[] = {IR_OPERATIONS(AS_NAME)};
#undef AS_NAME

#define AS_INFO(name, compares, opposite, mirror, is_negative) \
    [IF_##name] = {#name, COMPARES_##compares, IF_##opposite, IF_##mirror, is_negative},
const ConditionInfo condition_info[] = {IR_CONDITIONS(AS_INFO)};
#undef AS_INFO

#define AS_INFO(name, is_barrier) [ORDER_##name] = {#name, is_barrier},
const OrderInfo order_info[] = {MEMORY_ORDERS(AS_INFO)};
#undef AS_INFO

IrType type_of_kind(char kind)
{
    static const uint8_t types[128] = {
        ['Z'] = TYPE_INT, ['B'] = TYPE_INT,  ['C'] = TYPE_INT,   ['S'] = TYPE_INT,
        ['I'] = TYPE_INT, ['J'] = TYPE_LONG, ['F'] = TYPE_FLOAT, ['D'] = TYPE_DOUBLE,
        ['L'] = TYPE_REF, ['['] = TYPE_REF,
    };
    return types[(uint8_t)kind];
}

Storage storage_of_kind(char kind)
{
    switch (kind) {
    case 'Z':
    case 'B':
        return STORAGE_S8;
    case 'C':
        return STORAGE_U16;
    case 'S':
        return STORAGE_S16;
    default:
        return type_is_wide(type_of_kind(kind)) ? STORAGE_64 : STORAGE_32;
    }
}

unsigned storage_shift(Storage storage)
{
    static const uint8_t shifts[] = {[STORAGE_S8] = 0,  [STORAGE_U8] = 0, [STORAGE_S16] = 1,
                                     [STORAGE_U16] = 1, [STORAGE_32] = 2, [STORAGE_64] = 3};
    return shifts[storage];
}
