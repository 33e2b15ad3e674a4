/* Any file gets a diagnostic or is a module. A module reads back as it was printed, stays valid
 * through every pass, and for each target gets a diagnostic or becomes valid SPIR-V. */
#include "compiler/pipeline.h"
#include "compiler/to_spirv.h"
#include "ir/kernel/kernel.h"
#include "ir/syntax.h"
#include "test/fuzz/fuzz.h"
#include "tuff/validate.h"

#include <stdlib.h>
#include <string.h>

typedef struct setting {
    const char *target;
    tuff_compile_flags flags;
} setting;

static const setting settings[] = {
    {"default"},
    {"vulkan1.0,+shaderInt64,+shaderFloat64,maxPerStageDescriptorStorageBuffers=64",
     {.fast_math = true}},
    {"default,+index64", {.skip_optimizer = true, .debug_info = true}},
};

typedef struct trial {
    tuff_context ctx;
    tuff_module module;
    const setting *setting;
    bool is_watched; /* after each pass, which keeps a gpu.module from being discarded */
    unsigned print_flags;
    char *printed;
    const tuff_op *changed;
} trial;

/* Runs `body` on a module of that text, which must end well or with an error. */
static tuff_status attempt(trial *t, const char *text, size_t size, void (*body)(void *trial))
{
    tuff_context_init(&t->ctx, NULL);
    tuff_module_init(&t->module, &t->ctx);
    t->ctx.allow_unregistered = true;
    t->ctx.heap.exact = true; /* so that the sanitizers see each object in an arena */
    t->module.source = (tuff_source){"input", text, size};
    tuff_status status = tuff_try(&t->module, body, t);
    if (status != TUFF_OK && status != TUFF_INVALID && status != TUFF_UNSUPPORTED)
        fuzz_fail("status %d: %s", status, t->ctx.last_error);
    /* Bytecode has the places of the text that it was made from. */
    if (status != TUFF_OK && t->module.source.text && strncmp(t->ctx.last_error, "input:", 6) != 0)
        fuzz_fail("an error has no place: %s", t->ctx.last_error);
    tuff_module_release(&t->module);
    tuff_context_release(&t->ctx);
    return status;
}

static void read_module(trial *t)
{
    tuff_parse(&t->module);
    tuff_verify(&t->module, t->module.root);
}

static void read_and_print(void *data)
{
    trial *t = data;
    tuff_text text = {.arena = &t->module.arena};
    read_module(t);
    tuff_print_op(&t->module, t->module.root, (tuff_print_options){t->print_flags}, &text);
    t->printed = fuzz_string((const uint8_t *)text.bytes, text.size);
}

/* From malloc; NULL if the text is not a module. */
static char *reprint(const char *text, size_t size, unsigned flags, bool must_succeed)
{
    trial t = {.print_flags = flags};
    if (attempt(&t, text, size, read_and_print) != TUFF_OK && must_succeed)
        fuzz_fail("what was printed cannot be read: %s\n%s", t.ctx.last_error, text);
    return t.printed;
}

/* Through custom form and generic form, and back to the same text. */
static void check_round_trips(const char *generic)
{
    char *custom = reprint(generic, strlen(generic), 0, true);
    char *again = reprint(custom, strlen(custom), TUFF_PRINT_GENERIC, true);
    char *custom_again = reprint(again, strlen(again), 0, true);
    if (strcmp(custom, custom_again) != 0)
        fuzz_fail("the module does not read back as it was printed:\n%s\n%s", custom, custom_again);
    free(custom_again);
    free(again);
    free(custom);
}

/* A line with a vector of 65,536 lanes may rightly become millions of ops, and take minutes under
 * the sanitizers. A tighter limit turns that into the same error as the real one. */
static void before_pass(void *data, const tuff_pass *pass, const tuff_op *op)
{
    enum { MOST_VALUES = 20000 };
    (void)pass;
    (void)op;
    tuff_module *module = &((trial *)data)->module;
    module->value_limit = (uint32_t)tuff_min(module->value_limit, MOST_VALUES);
}

static void verify_changed(void *data)
{
    trial *t = data;
    tuff_verify(&t->module, t->changed);
}

static void after_pass(void *data, const tuff_pass *pass, const tuff_op *op)
{
    trial *t = data;
    t->changed = op;
    if (tuff_guard(&t->ctx.heap, verify_changed, t) == TUFF_INVALID)
        fuzz_fail("--%s for %s left invalid IR: %s", pass->name, t->setting->target,
                  t->ctx.last_error);
}

static void validate(void *data, uint32_t index, const tuff_op *kernel, tuff_binary_module binary)
{
    (void)kernel;
    const char *target = ((const trial *)data)->setting->target;
    tuff_failure failure;
    if (tuff_validate(binary.words, binary.word_count, target, &failure) != TUFF_OK)
        fuzz_fail("invalid SPIR-V of kernel %u for %s: %s", index, target, failure.message);
}

static void compile(void *data)
{
    trial *t = data;
    tuff_module *module = &t->module;
    tuff_failure failure;
    tuff_target *target = TUFF_NEW(&module->arena, tuff_target, 1);
    if (tuff_target_parse(target, t->setting->target, NULL, failure.message,
                          sizeof failure.message) != TUFF_OK)
        fuzz_fail("%s", failure.message);
    module->flags = t->setting->flags;
    module->flags.target = target;
    read_module(t);
    const tuff_pass_hooks hooks = {true, before_pass, after_pass, t};
    const tuff_pass_hooks *watch = t->is_watched ? &hooks : NULL;
    tuff_settle_kernels(module, watch);
    tuff_compile_kernels(module, tuff_kernels(module, &module->arena), watch, validate, t);
}

static void lower_for_interpreter(void *data)
{
    trial *t = data;
    read_module(t);
    tuff_lower_for_machine(&t->module, true);
    after_pass(t, &(tuff_pass){.name = "the interpreter's passes"}, t->module.root);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_string(data, size);
    char *generic = reprint(text, size, TUFF_PRINT_GENERIC, false);
    if (generic) {
        check_round_trips(generic);
        attempt(&(trial){.setting = settings}, text, size, lower_for_interpreter);
        for (const setting *s = settings; s < settings + TUFF_COUNT(settings); s++) {
            tuff_status status =
                attempt(&(trial){.setting = s, .is_watched = true}, text, size, compile);
            if (s == settings && status == TUFF_OK &&
                attempt(&(trial){.setting = s}, text, size, compile) != TUFF_OK)
                fuzz_fail("a module compiles only while its passes are watched");
        }
    }
    free(generic);
    free(text);
    return 0;
}
