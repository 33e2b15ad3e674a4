/* What the tests of the public compiler API start from. */
#ifndef TUFF_TEST_API_FIXTURE_H
#define TUFF_TEST_API_FIXTURE_H

#include "test/unit/unit.h"
#include "tuff/ir.h"

#include <string.h>

#define assert_contains(text, part) \
    ck_assert_msg(strstr(text, part), "'%s' is not in:\n%s", part, text)

/* A context with an empty module. */
typedef struct api_fixture {
    tuff_context *context;
    tuff_module *module;
    tuff_builder *b;
} api_fixture;

api_fixture api_fixture_create(void);

/* The module must be valid. */
const char *api_print(api_fixture f);

/* Builds a kernel `sum` (memref<?xf32>, f32, memref<f32>) with each of the typed helpers. */
void api_build_sum(tuff_builder *b);

#endif
