/* What the tests of tuff/program.h share: program.mlir, whose bias[i] is 100 * i. */
#ifndef TUFF_TEST_PROGRAM_FIXTURE_H
#define TUFF_TEST_PROGRAM_FIXTURE_H

#include "test/unit/rig.h"
#include "tuff/compiler.h"
#include "tuff/program.h"

enum { PROGRAM_LENGTH = 4 };

#define PROGRAM_OK(call, error) ck_assert_msg((call) == TUFF_OK, "%s: %s", #call, (error).message)

/* It lasts as long as `*context`. */
tuff_compiled *program_compile(tuff_context **context, const tuff_compile_options *options);

/* With its weights and its callback, and the mock's allocator. */
tuff_status program_open(const tuff_compiled *compiled, tuff_device *device, tuff_program **program,
                         tuff_error *error);

/* Calls `step` on PROGRAM_LENGTH elements. */
tuff_status program_step(tuff_instance *instance, tuff_argument x, float factor,
                         tuff_call_result **result, tuff_error *error);

/* Element i of what `step` gives. */
static inline float program_expected(float x, float factor, int i)
{
    return (2 + factor) * x + 200 * (float)i;
}

#endif
