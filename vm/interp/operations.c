#include "interp/operations.h"

#define AS_INFO(name, family, reads, from, to, computes, traits) \
    [DO_##name] = {FAMILY_##family, reads, from, to, OPERATOR_##computes, traits},
const OperationInfo operation_info[] = {OPERATIONS(AS_INFO)};
