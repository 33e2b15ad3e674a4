/* classify PROGRAM [WEIGHTS...] < NUMBERS: runs a compiled network, and prints the best class. */
#include <stdio.h>
#include <tuff/program.h>

int main(int argc, char **argv)
{
    static float image[1 << 20], scores[1 << 16];
    size_t count = 0, best = 0;
    while (count < sizeof image / sizeof *image && scanf("%f", &image[count]) == 1)
        count++;
    const tuff_program_options options = {.size = sizeof options,
                                          .weight_files = (const char **)argv + 2,
                                          .weight_file_count = argc > 2 ? (size_t)argc - 2 : 0};
    const tuff_argument input = tuff_argument_host(image, count * sizeof *image);
    tuff_program *program = NULL;
    tuff_instance *instance = NULL;
    tuff_call_result *result = NULL;
    tuff_error error;
    bool failed = tuff_program_load(argv[1], &options, &program, &error) ||
                  tuff_instance_create(program, NULL, &instance, &error) ||
                  tuff_call(instance, "forward", &input, 1, &result, 1, &error);
    size_t bytes = tuff_result_bytes(result);
    failed = failed || tuff_result_read(result, scores, bytes < sizeof scores ? bytes : 0, &error);
    for (size_t i = 0; !failed && i < bytes / sizeof *scores; i++)
        best = scores[i] > scores[best] ? i : best;
    if (failed)
        (void)fprintf(stderr, "classify: %s\n", error.message);
    else
        printf("class %zu, with a score of %g\n", best, scores[best]);
    tuff_result_destroy(result);
    tuff_instance_destroy(instance);
    tuff_program_destroy(program);
    return failed;
}
