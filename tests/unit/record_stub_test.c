#include "runtime/timing/record_stub.h"

#include <criterion/criterion.h>

#include "runtime/timing/records.h"

static void expect_remembered(AtollClassRecord record)
{
    RecordStub stub = record_stub_of(&record);
    AtollClassRecord back = {0};
    cr_assert(!record_stub_is_empty(&stub));
    record_stub_restore(&stub, &back);
    cr_assert_str_eq(back.state, record.state);
    cr_assert(back.id == record.id && back.self_ns == record.self_ns);
    cr_assert(back.link_ns == record.link_ns && back.resolve_ns == record.resolve_ns);
    cr_assert(back.init_wait_ns == record.init_wait_ns);
    record_stub_free(&stub);
    cr_assert(record_stub_is_empty(&stub));
}

Test(record_stub, remembers_any_value_exactly)
{
    static const int64_t values[] = {ATOLL_NEVER,    0,          1 << 26,
                                     UINT32_MAX - 1, UINT32_MAX, INT64_MAX};
    cr_assert(sizeof(RecordStub) == 16);
    for (size_t member = 0; member < 5; member++) {
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            AtollClassRecord r = records_blank();
            r.id = 1;
            r.state = "linked";
            int64_t *members[] = {&r.id, &r.self_ns, &r.link_ns, &r.resolve_ns, &r.init_wait_ns};
            *members[member] = values[i];
            expect_remembered(r);
            r.state = "some other state";
            expect_remembered(r);
        }
    }
}

Test(record_stub, a_usual_class_takes_no_further_memory)
{
    AtollClassRecord record = {.id = 50000, .state = "initialized", .self_ns = 1000000000};
    record.link_ns = record.resolve_ns = record.transform_ns = ATOLL_NEVER;
    RecordStub stub = record_stub_of(&record);
    cr_assert_eq(stub.self_ns, record.self_ns);
}
