/* The slow path of profile_receiver; see compiled.h. */
#include "interp/compiled.h"

/* cell->receivers keeps the two commonest classes, and cell->others counts all other classes
 * together. When the second class falls far behind that count, the class at hand replaces it. */
RACES void profile_other_receiver(Cell *cell, uint32_t class_id)
{
    enum { HEAD_START = 16 };
    Receiver first = cell->receivers[0];
    Receiver second = cell->receivers[1];
    unsigned others = cell->others;
    if (first.count == RECEIVER_MAX_COUNT || second.count == RECEIVER_MAX_COUNT ||
        others >= 4 * RECEIVER_MAX_COUNT) {
        first.count = (first.count + 1) / 2;
        second.count = (second.count + 1) / 2;
        others = (others + 1) / 2;
    }
    if (first.class_id == class_id || !first.class_id) {
        first = (Receiver){class_id, first.count + 1};
    } else if (second.class_id == class_id || !second.class_id) {
        second = (Receiver){class_id, second.count + 1};
    } else if (++others % HEAD_START == 0 && others > 8U * second.count) {
        others += second.count;
        second = (Receiver){class_id, 1};
    }
    cell->receivers[0] = second.count > first.count ? second : first;
    cell->receivers[1] = second.count > first.count ? first : second;
    cell->others = (uint16_t)others;
}
