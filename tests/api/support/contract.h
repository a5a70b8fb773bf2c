/* contract.h: holds answers to admin/openapi.json. */
#ifndef TESTS_API_CONTRACT_H
#define TESTS_API_CONTRACT_H

#include "tests/api/support/client.h"

json_t *contract_document(void);

/* What is wrong with a value, or NULL. Fails on a keyword of JSON Schema that it does not know. */
const char *contract_fault(const json_t *schema, const json_t *value, const char *where);

/* Fails unless the operation lists the reply's status and content type, and the body fits. A
 * request that names no operation must have got a problem. */
void contract_check(const Request *request, const Reply *reply);

#endif
