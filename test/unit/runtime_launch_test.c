/* vulkanLaunch: what reaches a kernel, and what is refused. */
#include "test/unit/rig.h"

enum { FLAG = 8, NUMBER, FIRST_BOUND, PROBED };

#define PROBE(head, in, rest)                                             \
    head " x=1 y=1 z=1 words=8 fast=0; i32 memref binding=0 access=1 " in \
         "; i32 memref binding=1 access=2 rank=1 sizes=11 strides=1;" rest

static tuff_argument view_of(tuff_buffer *buffer, void *host, uint64_t byte_offset,
                             const int64_t *size)
{
    return tuff_argument_memref(
        (tuff_memref){buffer, host, byte_offset, TUFF_I32, .rank = 1, .sizes = size});
}

static tuff_status add(rig r, tuff_kernel *kernel, int64_t count, tuff_argument from,
                       tuff_argument to)
{
    const tuff_argument arguments[] = {from, to, tuff_argument_int(TUFF_I32, 100)};
    return vulkanLaunch(r.stream, kernel, count, 1, 1, arguments, 3);
}

/* Launches `probe` with `seen` as its second argument. */
static tuff_status probe(rig r, const char *signature, tuff_argument *arguments, size_t count,
                         uint32_t seen[PROBED])
{
    tuff_kernel *kernel = rig_kernel(r, "probe", signature);
    arguments[1] = tuff_argument_host(seen, PROBED * sizeof *seen);
    tuff_status status = vulkanLaunch(r.stream, kernel, 8, 1, 1, arguments, count);
    tuff_kernel_destroy(kernel);
    return status;
}

START_TEST(runs_on_buffers_at_any_offset)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *kernel = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *from = rig_counting_buffer(r, 0, 80), *to = rig_counting_buffer(r, 1000, 80);
    const int64_t size = 3;
    RIG_OK(r,
           add(r, kernel, size, view_of(from, NULL, 4 * 67, &size), view_of(to, NULL, 4, &size)));
    tuff_buffer_destroy(from); /* while it is in use */
    tuff_kernel_destroy(kernel);
    const uint32_t expected[] = {1000, 167, 168, 169, 1004};
    for (size_t i = 0; i < TUFF_COUNT(expected); i++)
        ck_assert_uint_eq(rig_word(r, to, i), expected[i]);
    tuff_buffer_destroy(to);
    rig_close(r);
}
END_TEST

START_TEST(copies_host_memory_only_as_needed)
{
    rig r = rig_open(RIG_DISCRETE, NULL);
    tuff_kernel *kernel = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    uint32_t from[] = {1, 2, 3}, to[] = {7, 8, 9};
    const int64_t size = 3;
    tuff_argument result = view_of(NULL, to, 0, &size);
    RIG_OK(r, add(r, kernel, 2, tuff_argument_host(from, sizeof from), result));
    RIG_SAME(to, ((uint32_t[]){101, 102, 9}), sizeof to);
    ck_assert_int_eq(mock.copies, 3);
    result.as.memref.discard = true;
    RIG_OK(r, add(r, kernel, 3, tuff_argument_host(from, sizeof from), result));
    ck_assert_uint_eq(to[2], 103);
    ck_assert_int_eq(mock.copies, 3 + 2);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

START_TEST(overlapping_host_memory_shares_one_copy)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *kernel = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    uint32_t words[] = {0, 1, 2, 3, 4, 5};
    RIG_OK(r,
           add(r, kernel, 2, tuff_argument_host(words + 1, 16), tuff_argument_host(words + 3, 12)));
    RIG_SAME(words, ((uint32_t[]){0, 1, 2, 101, 102, 5}), sizeof words);
    ck_assert_int_eq(mock.copies, _i == RIG_AS_IT_IS ? 0 : 2);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

START_TEST(leaves_the_gaps_of_a_host_view_alone)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *kernel = rig_kernel(
        r, "copy",
        "parameters=2 x=1 y=1 z=1; i32 memref binding=0 access=1 rank=1 sizes=5 strides=1;"
        " i32 memref binding=1 access=2 rank=2 sizes=2,2 strides=3,1;");
    uint32_t from[] = {1, 2, 3, 4, 5}, to[5] = {0};
    const tuff_memref corners = {.host = to,
                                 .scalar = TUFF_I32,
                                 .rank = 2,
                                 .sizes = (int64_t[]){2, 2},
                                 .strides = (int64_t[]){3, 1}};
    const tuff_argument arguments[] = {tuff_argument_host(from, sizeof from),
                                       tuff_argument_memref(corners)};
    RIG_OK(r, vulkanLaunch(r.stream, kernel, 5, 1, 1, arguments, 2));
    RIG_SAME(to, ((uint32_t[]){1, 2, 0, 4, 5}), sizeof to);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

START_TEST(encodes_scalars_and_shapes)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    uint32_t memory[64] = {0}, seen[PROBED];
    const tuff_memref matrix = {.host = memory,
                                .scalar = TUFF_I32,
                                .rank = 2,
                                .offset = 30,
                                .sizes = (int64_t[]){3, 2},
                                .strides = (int64_t[]){-10, 1}};
    tuff_argument arguments[] = {tuff_argument_memref(matrix),
                                 {0},
                                 tuff_argument_int(TUFF_I8, -1),
                                 tuff_argument_f64(1),
                                 tuff_argument_host((int16_t[]){-2, 7}, 4)};
    RIG_OK(r, probe(r,
                    PROBE("parameters=5",
                          "rank=2 sizes=?,2 strides=?,1 offset=? word=0 specialization=1",
                          " i8 scalar word=3; f64 scalar word=4; i16 scalar lanes=2 word=6;"),
                    arguments, 5, seen));
    RIG_SAME(seen, ((uint32_t[]){30, 3, (uint32_t)-10, 0xff, 0, 0x3ff00000, 0xfffe, 7}), 32);
    rig_close(r);
}
END_TEST

START_TEST(takes_a_misaligned_base_into_a_dynamic_offset)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_buffer *buffer = rig_counting_buffer(r, 0, 200);
    uint32_t seen[PROBED];
    tuff_argument arguments[2] = {view_of(buffer, NULL, 4 * 131, &(int64_t){2})};
    RIG_OK(r, probe(r, PROBE("parameters=2", "rank=1 sizes=2 strides=1 offset=? word=0", ""),
                    arguments, 2, seen));
    ck_assert_uint_eq(seen[FIRST_BOUND] + seen[0], 131);
    ck_assert_uint_ne(seen[0], 0);
    RIG_FAILS(r,
              probe(r, PROBE("parameters=2", "rank=1 sizes=2 strides=1", ""), arguments, 2, seen),
              TUFF_UNSUPPORTED, "argument 0: it must start at a multiple of");
    tuff_buffer_destroy(buffer);
    rig_close(r);
}
END_TEST

START_TEST(picks_the_fast_variant_when_its_assumptions_hold)
{
    static const struct {
        uint64_t byte_offset;
        uint32_t is_fast;
    } cases[] = {{64, 1}, {68, 0}, {32, 0}, {48, 1}};
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_kernel *kernel = rig_kernel(
        r, "probe",
        PROBE("parameters=2",
              "rank=1 sizes=4 strides=1 specialization=1 fast-distinct=1 fast-alignment=16", ""));
    tuff_buffer *buffer = rig_counting_buffer(r, 0, 64);
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) {
        const tuff_argument arguments[] = {
            view_of(buffer, NULL, cases[i].byte_offset, &(int64_t){4}),
            view_of(buffer, NULL, 0, &(int64_t){PROBED})};
        RIG_OK(r, vulkanLaunch(r.stream, kernel, 8, 1, 1, arguments, 2));
        ck_assert_uint_eq(rig_word(r, buffer, FLAG), cases[i].is_fast);
    }
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

START_TEST(checks_a_promise_of_distinct_memory_exactly)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_kernel *kernel =
        rig_kernel(r, "copy",
                   "parameters=2 x=1 y=1 z=1 words=1; i32 memref binding=0 access=1 rank=2 "
                   "sizes=4,2 strides=4,1 offset=? word=0 distinct=1;"
                   " i32 memref binding=1 access=2 rank=2 sizes=4,2 strides=4,1;");
    tuff_buffer *buffer = rig_counting_buffer(r, 0, 16);
    tuff_argument left = tuff_argument_memref((tuff_memref){buffer, .scalar = TUFF_I32, .rank = 2,
                                                            .sizes = (int64_t[]){4, 2},
                                                            .strides = (int64_t[]){4, 1}});
    tuff_argument halves[] = {left, left};
    halves[0].as.memref.offset = 2;
    RIG_OK(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, halves, 2));
    halves[0].as.memref.offset = 1;
    RIG_FAILS(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, halves, 2), TUFF_INVALID,
              "kernel 'copy', argument 0: it overlaps argument 1");
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

START_TEST(specializes_and_checks_launch_time_sizes)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    const char *signature =
        PROBE("parameters=3", "rank=1 sizes=1 strides=1", " index shared-bytes specialization=1;");
    uint32_t word = 0, seen[PROBED];
    tuff_argument arguments[] = {
        tuff_argument_host(&word, 4), {0}, tuff_argument_int(TUFF_INDEX, 96)};
    for (int i = 0; i < 3; i++)
        RIG_OK(r, probe(r, signature, arguments, 3, seen));
    ck_assert_uint_eq(seen[NUMBER], 96);
    ck_assert_int_eq(mock.pipelines, 1); /* though the kernel was loaded three times */
    arguments[2] = tuff_argument_int(TUFF_INDEX, 1 << 30);
    RIG_FAILS(r, probe(r, signature, arguments, 3, seen), TUFF_UNSUPPORTED,
              "maxComputeSharedMemorySize");
    RIG_FAILS(r,
              probe(r,
                    PROBE("parameters=3", "rank=1 sizes=1 strides=1",
                          " index workgroup-size specialization=1 axis=1;"),
                    arguments, 3, seen),
              TUFF_UNSUPPORTED, "maxComputeWorkGroupSize[1]");
    rig_close(r);
}
END_TEST

START_TEST(spills_constants_to_a_buffer)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *kernel =
        rig_kernel(r, "copy",
                   "parameters=2 x=1 y=1 z=1 words=300 constants-binding=0; i32 scalar lanes=300 "
                   "word=0; i32 memref binding=1 access=2 rank=1 sizes=300 strides=1;");
    uint32_t lanes[300], seen[300];
    for (uint32_t i = 0; i < 300; i++)
        lanes[i] = i * i;
    const tuff_argument arguments[] = {tuff_argument_host(lanes, sizeof lanes),
                                       tuff_argument_host(seen, sizeof seen)};
    RIG_OK(r, vulkanLaunch(r.stream, kernel, 300, 1, 1, arguments, 2));
    RIG_SAME(seen, lanes, sizeof seen);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

START_TEST(splits_a_grid_past_the_limit)
{
    mock.grid_limit = 7;
    rig r = rig_open(_i, NULL);
    tuff_kernel *kernel = rig_kernel(r, "add", RIG_ADD_SIGNATURE),
                *foreign = rig_kernel(r, "copy", NULL);
    tuff_buffer *buffer = rig_counting_buffer(r, 0, 22);
    RIG_OK(r, rig_add(r.stream, kernel, buffer, buffer, 100));
    for (uint32_t i = 0; i < 22; i++)
        ck_assert_uint_eq(rig_word(r, buffer, i), 100 + i);
    const tuff_argument arguments[] = {tuff_argument_buffer(buffer), tuff_argument_buffer(buffer)};
    RIG_FAILS(r, vulkanLaunch(r.stream, foreign, 8, 1, 1, arguments, 2), TUFF_UNSUPPORTED,
              "maxComputeWorkGroupCount of 7");
    tuff_buffer_destroy(buffer);
    tuff_kernel_destroy(kernel);
    tuff_kernel_destroy(foreign);
    rig_close(r);
}
END_TEST

START_TEST(takes_empty_grids_and_buffers)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *kernel = rig_kernel(r, "add", RIG_ADD_SIGNATURE);
    tuff_buffer *empty = rig_counting_buffer(r, 0, 0);
    RIG_OK(r, rig_add(r.stream, kernel, empty, empty, 1));
    ck_assert_int_eq(mock.pipelines, 0);
    uint32_t seen[PROBED];
    const tuff_argument nothings[] = {tuff_argument_buffer(empty), tuff_argument_host(NULL, 0),
                                      view_of(empty, NULL, 512, &(int64_t){0})};
    for (size_t i = 0; i < TUFF_COUNT(nothings); i++) {
        tuff_argument arguments[2] = {nothings[i]};
        seen[0] = 1;
        RIG_OK(r, probe(r, PROBE("parameters=2", "rank=1 sizes=? strides=1 word=0", ""), arguments,
                        2, seen));
        ck_assert_uint_eq(seen[0], 0);
    }
    tuff_buffer_destroy(empty);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

START_TEST(names_what_is_wrong_with_an_argument)
{
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_buffer *buffer = rig_counting_buffer(r, 0, 16);
    const int64_t *square = (int64_t[]){4, 4};
    const struct {
        tuff_argument argument;
        const char *message;
    } cases[] = {
        {tuff_argument_f32(1), "kernel 'probe', argument 0: expected a memref, but got f32"},
        {tuff_argument_buffer(NULL), "its memory is NULL"},
        {tuff_argument_host(&r, 7), "expected a multiple of 16 bytes, but got 7"},
        {view_of(buffer, NULL, 0, square), "rank 2, but got rank 1"},
        {tuff_argument_memref(
             (tuff_memref){buffer, .scalar = TUFF_F32, .rank = 2, .sizes = square}),
         "elements of i32, but got f32"},
        {tuff_argument_memref(
             (tuff_memref){buffer, .scalar = TUFF_I32, .rank = 2, .sizes = (int64_t[]){2, 3}}),
         "size 4 in dimension 1, but got 3"},
        {tuff_argument_memref((tuff_memref){buffer, .scalar = TUFF_I32, .rank = 2, .sizes = square,
                                            .strides = (int64_t[]){1, 4}}),
         "stride 4 in dimension 0, but got 1"},
        {tuff_argument_memref(
             (tuff_memref){buffer, .scalar = TUFF_I32, .rank = 2, .sizes = square, .offset = 1}),
         "bytes 4 to 68 of a buffer of 64"},
        {tuff_argument_memref(
             (tuff_memref){buffer, .scalar = TUFF_I32, .rank = 2, .sizes = (int64_t[]){-1, 4}}),
         "negative"},
        {tuff_argument_memref((tuff_memref){buffer, .scalar = TUFF_I32, .rank = 2,
                                            .sizes = (int64_t[]){INT64_MAX, 4}}),
         "beyond any memory"},
    };
    uint32_t seen[PROBED];
    const char *signature =
        PROBE("parameters=3", "rank=2 sizes=?,4 strides=4,1 word=0", " index scalar word=1;");
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) {
        tuff_argument arguments[] = {cases[i].argument, {0}, tuff_argument_int(TUFF_INDEX, 0)};
        RIG_FAILS(r, probe(r, signature, arguments, 3, seen), TUFF_INVALID, cases[i].message);
    }
    tuff_argument arguments[] = {
        tuff_argument_buffer(buffer), {0}, tuff_argument_int(TUFF_INDEX, INT64_C(1) << 31)};
    RIG_FAILS(r, probe(r, signature, arguments, 2, seen), TUFF_INVALID,
              "takes 3 arguments, but got 2");
    RIG_FAILS(r, probe(r, signature, arguments, 3, seen), TUFF_UNSUPPORTED,
              "argument 2: the value 2147483648 does not fit");
    arguments[2] = tuff_argument_int(TUFF_INDEX, -5);
    RIG_OK(r, probe(r, signature, arguments, 3, seen));
    RIG_SAME(seen, ((int32_t[]){4, -5}), 8);
    tuff_buffer_destroy(buffer);
    rig_close(r);
}
END_TEST

START_TEST(reaches_far_into_a_buffer_past_the_binding_range)
{
    enum { RANGE = 1 << 16 };
    mock.binding_range = RANGE;
    rig r = rig_open(RIG_AS_IT_IS, NULL);
    tuff_buffer *buffer = rig_counting_buffer(r, 0, RANGE);
    const char *signature = PROBE("parameters=2", "rank=1 sizes=? strides=1 offset=? word=0", "");
    uint32_t seen[PROBED];
    tuff_argument arguments[2] = {tuff_argument_buffer(buffer)};
    RIG_FAILS(
        r, probe(r, signature, arguments, 2, seen), TUFF_UNSUPPORTED,
        "argument 0: it spans 262144 bytes, which is above the device's maxStorageBufferRange");
    arguments[0] = view_of(buffer, NULL, 0, &(int64_t){10});
    arguments[0].as.memref.offset = 50001;
    RIG_OK(r, probe(r, signature, arguments, 2, seen));
    ck_assert_uint_eq(seen[FIRST_BOUND] + seen[0], 50001);
    signature =
        PROBE("parameters=2", "rank=1 sizes=? strides=1 offset=? word=0 whole-buffer=1", "");
    RIG_FAILS(r, probe(r, signature, arguments, 2, seen), TUFF_UNSUPPORTED,
              "argument 0: the kernel reinterprets it, and its buffer of 262144 bytes");
    tuff_buffer_destroy(buffer);
    rig_close(r);
}
END_TEST

START_TEST(runs_another_compilers_kernel)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *kernel = rig_kernel(r, "add", NULL);
    ck_assert_uint_eq(tuff_kernel_argument_count(kernel), 3);
    ck_assert(tuff_kernel_reads(kernel, 0) && !tuff_kernel_writes(kernel, 0) &&
              tuff_kernel_writes(kernel, 1));
    uint32_t from[] = {1, 2, 3}, to[3] = {0}, push[] = {40, 1};
    const tuff_argument arguments[] = {tuff_argument_host(from, sizeof from),
                                       tuff_argument_host(to, sizeof to),
                                       tuff_argument_host(push, sizeof push)};
    RIG_OK(r, vulkanLaunch(r.stream, kernel, 2, 1, 1, arguments, 3));
    RIG_SAME(to, ((uint32_t[]){0, 42, 43}), sizeof to);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

static void gather_text(void *user, const char *text, size_t length)
{
    strncat(user, text, length);
}

/* `copy` puts the given words in its message buffer, as a kernel's own code would. */
static void send_messages(rig r, uint32_t *words, size_t count)
{
    tuff_kernel *kernel =
        rig_kernel(r, "copy",
                   "parameters=1 x=1 y=1 z=1 words=1 messages-binding=1 messages=2;"
                   " i32 memref binding=0 access=1 rank=1 sizes=? strides=1 word=0;"
                   " \"%d %5.1f|\" \"\" arguments=2 i8 f32; \"too ~CCbig~CC\" \"a.mlir\" "
                   "assertion=1 line=3 column=9;");
    const tuff_argument argument = tuff_argument_host(words, count * sizeof *words);
    RIG_OK(r, vulkanLaunch(r.stream, kernel, (int64_t)count, 1, 1, &argument, 1));
    tuff_kernel_destroy(kernel);
}

START_TEST(delivers_messages_in_order)
{
    char text[256] = "";
    rig r = rig_open(_i, &(tuff_stream_options){sizeof(tuff_stream_options), .print = gather_text,
                                                .user = text});
    send_messages(r, (uint32_t[]){6, 0, 0, 0xff, 0x3fc00000, 0, 2, 0}, 8);
    send_messages(r, (uint32_t[]){3, 2, 0, 3, 0x40000000}, 5);
    RIG_FAILS(r, tuff_stream_synchronize(r.stream), TUFF_PROGRAM_FAULT,
              "a.mlir:3:9: assertion failed in kernel 'copy': too \"big\"");
    ck_assert_str_eq(text, "-1   1.5|2   0.0|3   2.0|");
    RIG_OK(r, tuff_stream_synchronize(r.stream));

    text[0] = '\0';
    tuff_recording *recording;
    RIG_OK(r, tuff_stream_begin_recording(r.stream));
    send_messages(r, (uint32_t[]){3, 0, 0, 7, 0}, 5);
    RIG_OK(r, tuff_stream_end_recording(r.stream, &recording));
    RIG_OK(r, tuff_stream_replay(r.stream, recording));
    RIG_OK(r, tuff_stream_replay(r.stream, recording));
    ck_assert_str_eq(text, "7   0.0|7   0.0|");
    tuff_recording_destroy(recording);
    rig_close(r);
}
END_TEST

static tuff_image *make_image(rig r, tuff_image_format format, uint32_t side, uint32_t levels)
{
    tuff_image *image;
    RIG_OK(r, tuff_image_create(
                  r.stream,
                  &(tuff_image_options){sizeof(tuff_image_options), format, side, side, levels},
                  &image));
    return image;
}

START_TEST(samples_an_array_of_images)
{
    rig r = rig_open(_i, NULL);
    tuff_kernel *kernel = rig_kernel(r, "sample", NULL);
    tuff_image *first = make_image(r, TUFF_FORMAT_R8, 2, 1),
               *second = make_image(r, TUFF_FORMAT_RGBA8, 2, 2);
    tuff_image *result = make_image(r, TUFF_FORMAT_RGBA32F, 2, 1);
    tuff_sampler *sampler;
    ck_assert_int_eq(
        tuff_sampler_create(r.device,
                            &(tuff_sampler_options){sizeof(tuff_sampler_options), .linear = true},
                            &sampler, NULL),
        TUFF_OK);
    RIG_OK(r, tuff_stream_upload_image(r.stream, first, 0, (uint8_t[]){0, 255, 0, 255}, 4));
    RIG_OK(r, tuff_stream_upload_image(r.stream, second, 1, (uint8_t[]){255, 0, 255, 0}, 4));
    RIG_FAILS(r, tuff_stream_upload_image(r.stream, second, 0, "", 4), TUFF_INVALID,
              "16 bytes, not 4");

    const tuff_argument pair[] = {tuff_argument_image(first, NULL),
                                  tuff_argument_image(second, NULL)};
    tuff_argument arguments[] = {tuff_argument_array(pair, 2), tuff_argument_image(NULL, sampler),
                                 tuff_argument_image(result, NULL)};
    RIG_OK(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, arguments, 3));
    float texels[16];
    const float expected[16] = {1.5f, 0, 1, 1};
    RIG_OK(r, tuff_stream_download_image(r.stream, texels, result, 0, sizeof texels));
    RIG_OK(r, tuff_stream_synchronize(r.stream));
    for (int i = 0; i < 16; i++)
        ck_assert_float_eq_tol(texels[i], expected[i], 0.01);

    arguments[2] = pair[1];
    RIG_FAILS(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, arguments, 3), TUFF_INVALID,
              "argument 2: the image is RGBA8, and the kernel declares another format");
    arguments[0].as.array.count = 1;
    RIG_FAILS(r, vulkanLaunch(r.stream, kernel, 1, 1, 1, arguments, 3), TUFF_INVALID,
              "an array of 2, but got 1");
    tuff_image_destroy(first);
    tuff_image_destroy(second);
    tuff_image_destroy(result);
    tuff_sampler_destroy(sampler);
    tuff_kernel_destroy(kernel);
    rig_close(r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, runs_on_buffers_at_any_offset, 0, RIG_KINDS);
    tcase_add_test(tests, copies_host_memory_only_as_needed);
    tcase_add_loop_test(tests, overlapping_host_memory_shares_one_copy, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, leaves_the_gaps_of_a_host_view_alone, 0, RIG_VULKAN_1_0);
    tcase_add_test(tests, encodes_scalars_and_shapes);
    tcase_add_test(tests, takes_a_misaligned_base_into_a_dynamic_offset);
    tcase_add_test(tests, picks_the_fast_variant_when_its_assumptions_hold);
    tcase_add_test(tests, checks_a_promise_of_distinct_memory_exactly);
    tcase_add_test(tests, specializes_and_checks_launch_time_sizes);
    tcase_add_loop_test(tests, spills_constants_to_a_buffer, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, splits_a_grid_past_the_limit, RIG_DISCRETE, RIG_KINDS);
    tcase_add_loop_test(tests, takes_empty_grids_and_buffers, 0, RIG_VULKAN_1_0);
    tcase_add_test(tests, names_what_is_wrong_with_an_argument);
    tcase_add_test(tests, reaches_far_into_a_buffer_past_the_binding_range);
    tcase_add_loop_test(tests, runs_another_compilers_kernel, 0, RIG_KINDS);
    tcase_add_loop_test(tests, delivers_messages_in_order, 0, RIG_VULKAN_1_0);
    tcase_add_loop_test(tests, samples_an_array_of_images, 0, RIG_KINDS);
}
