/* The lives of classes. */
#include <criterion/criterion.h>

#include "runtime/class.h"

/* The caller is its only user. */
static const Class *new_interface(const Class *root, const Class *extended)
{
    Space *space = space_new_private();
    Class shape = {.space = space,
                   .super = root,
                   .interfaces = space_copy(space, &extended, sizeof(const Class *)),
                   .interface_count = extended != NULL};
    const Class *cls = space_copy(space, &shape, sizeof shape);
    cr_assert(class_id_acquire(cls));
    return cls;
}

Test(class, a_chain_of_interfaces_is_freed_without_recursion)
{
    enum { LENGTH = 300000 };
    static const Class root;
    uint32_t left = class_ids_left();
    const Class *last = new_interface(&root, NULL);
    for (int i = 1; i < LENGTH; i++) {
        const Class *next = new_interface(&root, last);
        class_release(last);
        last = next;
    }
    cr_assert_eq(class_ids_left(), left - LENGTH);
    class_release(last);
    cr_assert_eq(class_ids_left(), left);
}
