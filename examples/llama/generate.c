/* generate WEIGHTS PROMPT: continues the prompt with a small Llama, whose tokens are ASCII. The
 * instance holds the cache of keys and values, so each call after the first takes one token. */
#include "llama.h"

#include <stdio.h>

enum { VOCABULARY = 128, LONGEST = 64 };

/* Gives the model the tokens that follow `position` others, and takes its likeliest next one. */
static tuff_status predict(tuff_instance *model, int32_t *tokens, size_t count, size_t position,
                           int32_t *next, tuff_error *error)
{
    float logits[VOCABULARY];
    tuff_call_result *result;
    tuff_status status = forward_call(model, tuff_argument_host(tokens, count * sizeof *tokens),
                                      (int64_t)position, &result, error);
    if (status == TUFF_OK)
        status = tuff_result_read(result, logits, sizeof logits, error);
    tuff_result_destroy(result);
    *next = 0;
    for (int32_t token = 1; status == TUFF_OK && token < VOCABULARY; token++)
        *next = logits[token] > logits[*next] ? token : *next;
    return status;
}

static tuff_status generate(tuff_instance *model, const char *prompt, tuff_error *error)
{
    int32_t tokens[LONGEST + 1];
    size_t count = 0;
    for (; prompt[count]; count++)
        tokens[count] = (unsigned char)prompt[count] % VOCABULARY;
    printf("%s", prompt);
    for (size_t seen = 0; count <= LONGEST; seen = count++) {
        tuff_status status =
            predict(model, tokens + seen, count - seen, seen, tokens + count, error);
        if (status != TUFF_OK)
            return status;
        if (putchar(tokens[count]) == '\n')
            break;
    }
    return TUFF_OK;
}

int main(int argc, char **argv)
{
    if (argc != 3 || !*argv[2] || strlen(argv[2]) > LONGEST) {
        (void)fprintf(stderr, "usage: generate WEIGHTS PROMPT, of 1 to %d letters\n", LONGEST);
        return 2;
    }
    const tuff_program_options options = {
        .size = sizeof options, .weight_files = (const char **)argv + 1, .weight_file_count = 1};
    tuff_program *program;
    tuff_instance *model = NULL;
    tuff_error error;
    bool failed = llama_program_create(&options, &program, &error) ||
                  tuff_instance_create(program, NULL, &model, &error) ||
                  generate(model, argv[2], &error);
    if (failed)
        (void)fprintf(stderr, "generate: %s\n", error.message);
    tuff_instance_destroy(model);
    tuff_program_destroy(program);
    return failed;
}
