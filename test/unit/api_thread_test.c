/* The public API: contexts on different threads never meet, and give the same bytes. */
#include "test/unit/api_fixture.h"

#include <pthread.h>
#include <xxhash.h>

enum { THREADS = 8, ROUNDS = 20 };

static uint64_t hash_of_one_compilation(void)
{
    tuff_context *context;
    tuff_module *module;
    tuff_spirv *spirv;
    tuff_context_create(NULL, &context);
    tuff_module_create(context, &module);
    api_build_sum(tuff_module_builder(module));
    tuff_module_compile(module, NULL, &spirv);
    const tuff_spirv_kernel *kernel = tuff_spirv_kernel_at(spirv, 0);
    uint64_t hash = kernel ? XXH64(kernel->words, 4 * kernel->word_count, 0) : 0;
    tuff_context_destroy(context);
    return hash;
}

static void *compile_repeatedly(void *hashes)
{
    for (int i = 0; i < ROUNDS; i++)
        ((uint64_t *)hashes)[i] = hash_of_one_compilation();
    return NULL;
}

START_TEST(threads_compile_alike)
{
    pthread_t threads[THREADS];
    uint64_t hashes[THREADS][ROUNDS], expected = hash_of_one_compilation();
    ck_assert_uint_ne(expected, 0);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, compile_repeatedly, hashes[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
        for (int round = 0; round < ROUNDS; round++)
            ck_assert_uint_eq(hashes[i][round], expected);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_compile_alike);
}
