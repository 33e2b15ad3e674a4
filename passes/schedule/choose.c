/* Proposes schedules from the target alone: tiles from a table, ranked by an estimate of their
 * time, and for other groups a rule and its near neighbours. */
#include "passes/schedule/schedule.h"

enum {
    USUAL_CORES = 16,
    THREADS = 256,
    BUSY_THREADS = 1024, /* in a core, to hide the latency of memory */
    SECTOR_BYTES = 32,   /* the least that memory moves */
    WIDEST = 8,
    SHORT_ROW = 32,           /* columns that one thread takes alone */
    HELD = 32,                /* elements that a thread keeps between passes */
    UNROLLED = 512,           /* terms in a thread that has a window */
    IN_FLIGHT = 4,            /* loads in one round of a loop */
    LONG_WALK = 32,           /* steps beyond which few rows are worth a second kernel */
    FEW_ROWS = 64,            /* of a product, which one tile holds */
    STREAMED_BYTES = 2 << 20, /* of weights; a model has too many such for them to stay cached */
    STREAMED_DEPTH = 512,     /* below which deep tiles would be partly empty */
    MAX_PARTS = 1024
};

static int64_t cores_of(const tuff_target *target)
{
    return target->shaderCoreCount ? target->shaderCoreCount : USUAL_CORES;
}

static int64_t floor_power(int64_t n)
{
    int64_t power = 1;
    while (power <= n / 2)
        power *= 2;
    return power;
}

static int64_t ceil_power(int64_t n)
{
    return floor_power(2 * n - 1);
}

static int64_t most_threads(const tuff_target *target)
{
    return floor_power(
        tuff_min(target->maxComputeWorkGroupInvocations, target->maxComputeWorkGroupSize[0]));
}

static int64_t widest_vector(int64_t element_bytes)
{
    return tuff_min(TUFF_VECTOR_BYTES / element_bytes, WIDEST);
}

/* The widest vector of such elements that divides the extent. */
static int64_t vector_in(const tuff_expr *extent, int64_t element_bytes)
{
    int64_t width = widest_vector(element_bytes);
    while (!tuff_expr_is_multiple(extent, width))
        width /= 2;
    return width;
}

static const tuff_expr *minor_extent(const tuff_axes *axes)
{
    return axes->count ? axes->extents[axes->count - 1] : axes->total;
}

/* Loops. */

typedef struct shape {
    const tuff_survey *survey;
    tuff_loop_axes axes;
    int64_t rows, columns, busy;
} shape;

static void choose_transposition(const shape *w, tuff_schedule *s)
{
    enum { CACHE_LINE = 8 }; /* in vectors */
    const tuff_survey *survey = w->survey;
    s->x = vector_in(w->axes.x.total, survey->written.element_bytes);
    s->y = vector_in(minor_extent(&w->axes.y), survey->read.element_bytes);
    int64_t vectors = tuff_expr_estimate(w->axes.x.total) / s->x;
    s->run = tuff_min(ceil_power(vectors), CACHE_LINE);
    if (s->x == widest_vector(survey->written.element_bytes) || vectors <= CACHE_LINE ||
        (w->rows < WIDEST * w->busy && w->axes.all.total->count == 0) || survey->target->cpuDevice)
        return;
    /* Runs in rows that are not aligned end inside sectors, so they are made few and long. A row
     * of unknown size may be short. */
    int64_t longest = w->axes.x.total->count > 0 ? SHORT_ROW : THREADS;
    int64_t length = tuff_divide_up(vectors, tuff_divide_up(vectors, longest));
    s->run = tuff_divide_up(length, CACHE_LINE) * CACHE_LINE;
    if (tuff_expr_estimate(w->axes.y.total) >= WIDEST)
        s->y = widest_vector(survey->read.element_bytes);
}

static void choose_elementwise(const shape *w, tuff_schedule *s)
{
    const tuff_survey *survey = w->survey;
    int64_t bytes = tuff_min(survey->read.element_bytes, survey->written.element_bytes);
    bool is_large = w->rows >= w->busy / 4 || w->axes.all.total->count > 0;
    s->x = is_large && !survey->target->cpuDevice ? widest_vector(bytes)
                                                  : vector_in(w->axes.all.total, bytes);
    /* With one vector a thread, a tensor that is reached by its address loses a tenth. */
    if (survey->written.bytes > survey->target->maxStorageBufferRange && s->x > 1)
        s->x *= 2;
    while (s->x > 2 && !is_large && w->rows / s->x < w->busy / 16)
        s->x /= 2;
}

/* Each thread takes all the columns of its rows. Neighbouring windows share their loads. */
static void choose_serial(const shape *w, tuff_schedule *s)
{
    const tuff_survey *survey = w->survey;
    const tuff_expr *columns = w->axes.columns.total;
    bool has_window = tuff_has_window(survey->group->domain->root, 0);
    if (has_window || !w->axes.reads_along_columns)
        s->x = vector_in(w->axes.x.total, survey->read.element_bytes);
    else
        s->width = vector_in(columns, survey->read.element_bytes);
    while (s->x > 1 && w->rows / s->x < w->busy / 4)
        s->x /= 2;
    if (columns->count > 0 || s->x * w->columns > UNROLLED)
        return;
    s->unroll = tuff_max(w->columns / s->width, 1);
    for (int64_t y = 4; y > 1 && s->y == 1 && has_window; y--)
        if (tuff_expr_is_multiple(minor_extent(&w->axes.y), y) &&
            s->x * y * w->columns <= UNROLLED / 3 && w->rows / (s->x * y) >= w->busy)
            s->y = y;
}

/* The threads of a row are neighbours. */
static void choose_rows(const shape *w, tuff_schedule *s)
{
    const tuff_survey *survey = w->survey;
    const tuff_axes *all = &w->axes.all;
    s->width = vector_in(w->axes.columns.total, survey->read.element_bytes);
    int64_t runs = w->columns / s->width, most = most_threads(survey->target);
    if (survey->passes > 1 || survey->has_wide_member) {
        s->lanes = ceil_power(tuff_divide_up(w->columns, HELD / 2));
        s->lanes = s->lanes > 32 ? s->lanes / 2 : s->lanes;
        int64_t sector = SECTOR_BYTES / (s->width * survey->read.element_bytes);
        s->lanes = tuff_max(s->lanes, tuff_min(tuff_min(sector, WIDEST), floor_power(runs / 2)));
    } else {
        bool shares_reads = all->count && survey->read.slopes[all->loops[all->count - 1]] == 0;
        if (shares_reads && minor_extent(all)->count == 0 && minor_extent(all)->constant <= WIDEST)
            s->x = minor_extent(all)->constant;
        while (s->x % 2 == 0 && w->rows / s->x * runs < w->busy / 4)
            s->x /= 2;
        s->lanes =
            tuff_min(floor_power(runs / IN_FLIGHT), w->rows / s->x >= w->busy / 8 ? 32 : THREADS);
        s->lanes = tuff_max(s->lanes, tuff_min(floor_power(runs), 8));
    }
    while (2 * s->lanes <= tuff_min(runs, THREADS) && w->rows / s->x * s->lanes < w->busy / 2)
        s->lanes *= 2;
    s->lanes = tuff_min(s->lanes, most);
    /* Products of any width get one size of workgroup, so that they can share a launch. */
    bool is_product = survey->group->domain->root->contraction.factors[0];
    s->threads = tuff_max(tuff_min(is_product ? THREADS : THREADS / 2, most), s->lanes);
}

/* The threads of neighbouring rows are. */
static void choose_columns(const tuff_target *target, const tuff_expr *extent, int64_t columns,
                           int64_t element_bytes, tuff_schedule *s)
{
    int64_t rows = tuff_expr_estimate(extent), busy = cores_of(target) * BUSY_THREADS;
    s->x = vector_in(extent, element_bytes);
    while (2 * s->lanes <= columns && rows / s->x * s->lanes < busy &&
           (s->threads / s->lanes > 8 || s->threads / s->lanes >= 2 * tuff_divide_up(rows, s->x)) &&
           s->lanes < s->threads)
        s->lanes *= 2;
    while (s->x > 2 && rows / s->x * s->lanes < busy / 4 && columns / s->lanes <= LONG_WALK)
        s->x /= 2;
    s->stride = s->threads / s->lanes;
}

/* A few rows that read the same elements, as a small batch does its weights, go to one thread. */
static void choose_strided(const shape *w, tuff_schedule *s)
{
    const tuff_axes *y = &w->axes.y;
    bool shares_reads = y->count == 1 && w->survey->read.slopes[y->loops[0]] == 0;
    if (shares_reads && y->total->count == 0 && y->total->constant <= WIDEST)
        s->y = y->total->constant;
    choose_columns(w->survey->target, (s->y > 1 ? &w->axes.x : &w->axes.all)->total, w->columns,
                   w->survey->read.element_bytes, s);
}

static void choose_walk(const shape *w, tuff_schedule *s)
{
    int64_t steps = tuff_divide_up(w->columns, s->width * s->lanes);
    int64_t threads = tuff_max(w->rows / (s->x * s->y) * s->lanes, s->threads);
    bool is_static = w->axes.columns.total->count == 0;
    /* A size that is not known yet may be huge, and a long serial sum loses precision. */
    if (threads < w->busy &&
        (is_static ? steps > LONG_WALK : w->axes.all.total->count == 0 && w->rows < 8))
        s->parts = tuff_min(tuff_min(2 * w->busy / threads, MAX_PARTS),
                            is_static ? steps / (LONG_WALK / 2) : MAX_PARTS);
    if (s->parts > 1 && tuff_schedule_objection(w->survey, s))
        s->parts = 1;
    steps = tuff_divide_up(steps, s->parts);
    int64_t each = s->x * s->width;
    s->unroll = is_static && steps * each <= 2 * HELD
                    ? steps
                    : tuff_max(tuff_min(2 * HELD / each, 2 * IN_FLIGHT) / 2, 1);
    /* SwiftShader takes minutes to compile many loads that each have a branch. */
    s->unroll = !is_static && w->survey->target->cpuDevice ? 1 : tuff_max(s->unroll, 1);
}

static tuff_schedule choose_loops(const tuff_survey *survey)
{
    shape w = {survey, tuff_loop_axes_of(survey), .busy = cores_of(survey->target) * BUSY_THREADS};
    w.rows = tuff_expr_estimate(w.axes.all.total);
    w.columns = tuff_expr_estimate(w.axes.columns.total);
    tuff_schedule s = tuff_plain_schedule(TUFF_LOOPS);
    s.threads = tuff_min(THREADS, most_threads(survey->target));
    bool is_short = w.columns <= SHORT_ROW && (!w.axes.reads_along_columns || w.columns <= WIDEST);
    bool has_window = tuff_has_window(survey->group->domain->root, 0) &&
                      (w.columns <= 2 * SHORT_ROW || w.rows >= w.busy);
    if (survey->passes == 0) {
        (w.axes.transposes ? choose_transposition : choose_elementwise)(&w, &s);
    } else if (survey->is_in_order || is_short || has_window) {
        choose_serial(&w, &s);
    } else {
        if (w.axes.reads_along_columns)
            choose_rows(&w, &s);
        else
            choose_strided(&w, &s);
        while (s.x * s.y > 1 && tuff_schedule_objection(survey, &s))
            *(s.x > 1 ? &s.x : &s.y) /= 2;
        choose_walk(&w, &s);
    }
    /* Costly elements are not unrolled far, which would only slow the driver down. */
    int64_t most_ops = survey->target->cpuDevice ? 128 : 8192;
    while (s.x * s.y * s.width * s.unroll * survey->cost > most_ops && s.x * s.y * s.unroll > 1)
        *(s.y > 1 ? &s.y : s.unroll > 1 && (s.lanes > 1 || s.x == 1) ? &s.unroll : &s.x) /= 2;
    return s;
}

tuff_schedule tuff_schedule_for_partials(const tuff_target *target, const tuff_axes *rows,
                                         int64_t parts, int64_t accumulator_bytes)
{
    tuff_schedule s = tuff_plain_schedule(TUFF_LOOPS);
    s.threads = tuff_min(THREADS, most_threads(target));
    while (s.threads * accumulator_bytes > target->maxComputeSharedMemorySize)
        s.threads /= 2;
    choose_columns(target, rows->total, parts / IN_FLIGHT, 4, &s);
    while (s.x * s.threads * accumulator_bytes > target->maxComputeSharedMemorySize)
        s.x /= 2;
    s.unroll = target->cpuDevice ? 1 : 2 * IN_FLIGHT;
    return s;
}

/* Tiles. */

typedef struct tile_row {
    tuff_family family;
    int16_t m, n, k, rows, columns, stages;
    int16_t speed; /* in percent of its family's best, on a busy core */
    bool is_sliced;
} tile_row;

/* Each may also be turned on its side. Speeds follow timings on an NVIDIA H100. */
static const tile_row tiles[] = {
    {TUFF_UNITS, 128, 128, 64, 64, 64, 1, 100},
    {TUFF_UNITS, 128, 256, 32, 64, 64, 1, 112},
    {TUFF_UNITS, 128, 256, 64, 64, 64, 1, 108, true},
    {TUFF_UNITS, 192, 128, 64, 48, 64, 1, 93},
    {TUFF_UNITS, 192, 96, 64, 48, 48, 1, 80},
    {TUFF_UNITS, 128, 96, 64, 64, 48, 1, 84},
    {TUFF_UNITS, 128, 128, 32, 64, 64, 1, 105},
    {TUFF_UNITS, 128, 128, 64, 64, 32, 1, 78},
    {TUFF_UNITS, 128, 64, 64, 64, 32, 1, 66},
    {TUFF_UNITS, 128, 64, 32, 64, 32, 1, 78},
    {TUFF_UNITS, 64, 64, 64, 32, 32, 1, 60},
    {TUFF_UNITS, 64, 64, 128, 32, 32, 1, 59},
    {TUFF_UNITS, 64, 64, 32, 32, 32, 1, 52},
    {TUFF_UNITS, 128, 32, 64, 32, 32, 1, 50},
    {TUFF_UNITS, 64, 32, 64, 32, 16, 1, 42},
    {TUFF_UNITS, 128, 16, 64, 32, 16, 1, 30},
    {TUFF_UNITS, 64, 16, 128, 16, 16, 1, 25},
    {TUFF_UNITS, 32, 32, 64, 16, 16, 1, 28},
    {TUFF_UNITS, 16, 16, 32, 16, 16, 1, 10},

    {TUFF_PRODUCT, 128, 128, 8, 16, 8, 2, 100},
    {TUFF_PRODUCT, 128, 128, 16, 8, 8, 1, 95},
    {TUFF_PRODUCT, 128, 64, 8, 8, 8, 1, 97},
    {TUFF_PRODUCT, 128, 64, 16, 8, 8, 2, 97},
    {TUFF_PRODUCT, 64, 64, 8, 8, 8, 1, 90},
    {TUFF_PRODUCT, 64, 64, 16, 8, 4, 2, 80},
    {TUFF_PRODUCT, 128, 32, 16, 8, 4, 1, 70},
    {TUFF_PRODUCT, 64, 64, 8, 8, 4, 2, 78},
    {TUFF_PRODUCT, 64, 32, 16, 4, 4, 2, 60},
    {TUFF_PRODUCT, 128, 16, 16, 4, 4, 1, 42},
    {TUFF_PRODUCT, 32, 32, 16, 4, 2, 2, 40},
    {TUFF_PRODUCT, 32, 32, 64, 4, 2, 1, 36},
    {TUFF_PRODUCT, 16, 16, 16, 2, 2, 2, 20},
    {TUFF_PRODUCT, 16, 32, 64, 2, 2, 1, 19},

    {TUFF_ATTENTION, 128, 16, 1, 32, 1, 1, 100},
    {TUFF_ATTENTION, 64, 32, 1, 32, 1, 1, 96},
    {TUFF_ATTENTION, 64, 32, 1, 16, 1, 1, 95},
    {TUFF_ATTENTION, 128, 32, 1, 32, 1, 1, 91},
    {TUFF_ATTENTION, 128, 32, 1, 16, 1, 1, 89},
    {TUFF_ATTENTION, 32, 32, 1, 16, 1, 1, 70},
    {TUFF_ATTENTION, 32, 16, 1, 8, 1, 1, 30},
    {TUFF_ATTENTION, 16, 16, 1, 16, 1, 1, 20},
    {TUFF_ATTENTION, 16, 32, 1, 16, 1, 1, 45},
    {TUFF_ATTENTION, 32, 32, 1, 32, 1, 1, 10}, /* these two fit long heads in 64 and 16 lanes */
    {TUFF_ATTENTION, 32, 32, 1, 8, 1, 1, 10},

    /* Without units, the columns are the lanes that share a query. */
    {TUFF_ATTENTION, 64, 32, 1, 4, 8, 1, 93},
    {TUFF_ATTENTION, 64, 32, 1, 8, 8, 1, 91},
    {TUFF_ATTENTION, 64, 16, 1, 4, 4, 1, 100},
    {TUFF_ATTENTION, 128, 32, 1, 8, 8, 1, 90},
    {TUFF_ATTENTION, 32, 32, 1, 4, 8, 1, 85},
    {TUFF_ATTENTION, 32, 16, 1, 4, 8, 1, 80},
    {TUFF_ATTENTION, 32, 8, 1, 2, 8, 1, 58},
    {TUFF_ATTENTION, 32, 8, 1, 2, 4, 1, 55},
    {TUFF_ATTENTION, 16, 8, 1, 1, 4, 1, 37},
};

static const tile_row cpu_tiles[] = {
    {TUFF_UNITS, 32, 32, 8, 8, 8, 1, 100},    {TUFF_UNITS, 16, 16, 8, 8, 8, 1, 80},
    {TUFF_PRODUCT, 32, 32, 4, 4, 4, 1, 100},  {TUFF_PRODUCT, 16, 16, 4, 2, 2, 1, 50},
    {TUFF_ATTENTION, 32, 8, 1, 8, 1, 1, 100}, {TUFF_ATTENTION, 32, 8, 1, 2, 4, 1, 100},
};

typedef struct work {
    double batch, m, n, k, cores;
    bool is_depth_minor[2];
    bool is_streamed; /* large weights, times a few rows */
} work;

static double ceiling(double x, double y)
{
    return (double)tuff_divide_up((int64_t)x, (int64_t)y);
}

/* In the time that a core takes for one multiply-add at the family's best speed. */
static double estimate(const work *w, const tuff_schedule *s, double speed, int64_t threads)
{
    bool has_units = s->family != TUFF_PRODUCT;
    double rate = has_units ? 1.28e6 : 1.75e5; /* multiply-adds in a microsecond */
    /* A shallow tile takes half a cache line from each line of an operand that lies along the sum.
     */
    double halved = (double)(s->m * w->is_depth_minor[0] + s->n * w->is_depth_minor[1]);
    if (has_units && s->k <= 32)
        speed *= 1 - 0.2 * halved / (double)(s->m + s->n);
    /* What is read once comes from memory, which wants longer pieces still. */
    if (has_units && s->k < 128 && w->is_streamed)
        speed *= 0.65;
    double groups =
        w->batch * ceiling(w->m, (double)s->m) * ceiling(w->n, (double)s->n) * (double)s->parts;
    double depth = ceiling(w->k, (double)(s->k * s->parts)) * (double)s->k;
    double each = (double)(s->m * s->n) * (depth + (has_units ? 180 : 24)) / speed;
    double waves = ceiling(groups, w->cores);
    /* A core with few threads waits for memory, and no round is shorter than that takes. */
    double busy = waves * (double)threads / 256;
    double time = waves * each / (busy < 1 ? 0.4 + 0.6 * busy : 1);
    double latency = depth / (double)s->k * 0.45 * rate;
    time = time > latency ? time : latency;
    double bytes = 8 * w->batch * w->m * w->n * (double)s->parts;
    return s->parts > 1 ? time + (6.5 + bytes / (2e4 * w->cores)) * rate : time;
}

typedef struct ranked {
    tuff_schedule schedule;
    double time;
} ranked;

typedef TUFF_LIST(ranked) ranking;

static void rank(tuff_arena *arena, ranking *all, ranked entry)
{
    TUFF_PUSH(arena, all, entry);
    for (uint32_t i = all->count - 1; i > 0 && all->items[i - 1].time > entry.time; i--) {
        all->items[i] = all->items[i - 1];
        all->items[i - 1] = entry;
    }
}

static work work_of(const tuff_survey *survey)
{
    const tuff_attention *attention = survey->group->attention;
    const tuff_nest *nest = (attention ? attention->domain : survey->group->domain)->root;
    tuff_product_axes axes = attention ? tuff_product_axes_of(survey->shapes, nest, survey->scoring,
                                                              NULL, (int)attention->query_side)
                                       : tuff_product_axes_of(survey->shapes, nest, survey->factors,
                                                              &survey->written, -1);
    work w = {(double)tuff_expr_estimate(axes.batch.total),
              (double)tuff_expr_estimate(axes.sides[0].total),
              (double)tuff_expr_estimate(axes.sides[1].total),
              (double)tuff_expr_estimate(axes.depth.total),
              (double)cores_of(survey->target),
              {axes.is_depth_minor[0], axes.is_depth_minor[1]}};
    const tuff_pattern *larger =
        &survey->factors[survey->factors[1].bytes > survey->factors[0].bytes];
    w.is_streamed = larger->bytes > STREAMED_BYTES && w.k >= STREAMED_DEPTH &&
                    (w.m <= FEW_ROWS || w.n <= FEW_ROWS) && !attention && !tuff_has_window(nest, 0);
    return w;
}

static bool can_take_parts(const tuff_survey *survey, tuff_schedule s, int64_t parts, double steps)
{
    s.parts = parts;
    return 2 * (double)parts <= steps && !tuff_schedule_objection(survey, &s);
}

/* Parts give idle cores work, as long as each has a few blocks of keys. */
static ranked rank_attention(const tuff_survey *survey, const work *w, tuff_schedule s,
                             double speed)
{
    enum { IDLE = 2, BUSY = 6, FULL = 12 }; /* subgroups in a core */
    enum { LAUNCH = 4 };                    /* the blocks that take as long as a second kernel */
    double groups = w->batch * ceiling(w->m, (double)s.m);
    int64_t size = survey->target->subgroupSize;
    int64_t subgroups = tuff_divide_up(s.m / s.rows * (s.columns > 1 ? s.columns : size), size);
    double load = groups * (double)subgroups / w->cores, blocks = w->n / (double)s.n;
    while (load < IDLE && blocks > LAUNCH && load * (double)s.parts < BUSY &&
           can_take_parts(survey, s, 2 * s.parts, blocks))
        s.parts *= 2;
    if (survey->group->attention->units && load < FULL)
        speed *= 0.7 + 0.3 * load / FULL;
    return (ranked){s, ceiling(groups, w->cores) * (double)s.m / speed};
}

static ranked rank_product(const tuff_survey *survey, const work *w, tuff_schedule s, double speed)
{
    int64_t threads = s.m / s.rows * s.n / s.columns *
                      (s.family == TUFF_UNITS ? survey->target->subgroupSize : 1);
    double steps = w->k / (double)s.k;
    ranked best = {s, estimate(w, &s, speed, threads)};
    for (s.parts = 2; s.parts <= MAX_PARTS / 4; s.parts += s.parts < 4 ? 1 : s.parts / 2 & -2) {
        double time = estimate(w, &s, speed, threads);
        if (time < 0.95 * best.time && can_take_parts(survey, s, s.parts, steps))
            best = (ranked){s, time};
    }
    /* Weights stream at full speed only if each core has several tiles in flight, and each of those
     * has a few rounds. */
    double tiles_in_all = w->batch * ceiling(w->m, (double)s.m) * ceiling(w->n, (double)s.n);
    int64_t parts = w->is_streamed ? (int64_t)(IN_FLIGHT * w->cores / tiles_in_all) : 1;
    while ((double)(IN_FLIGHT * parts) > steps)
        parts /= 2;
    if (s.family == TUFF_UNITS && parts > best.schedule.parts &&
        can_take_parts(survey, s, parts, steps))
        best.schedule.parts = parts;
    return best;
}

static void propose_tiles(const tuff_survey *survey, tuff_family family, tuff_schedule_list *list)
{
    work w = work_of(survey);
    ranking all = {0};
    size_t small = survey->target->cpuDevice ? TUFF_COUNT(cpu_tiles) : 0;
    for (size_t i = 0; i < small + TUFF_COUNT(tiles) && !(i == small && all.count > 0); i++) {
        const tile_row *row = i < small ? &cpu_tiles[i] : &tiles[i - small];
        if (row->family != family)
            continue;
        tuff_schedule s = tuff_plain_schedule(family);
        bool has_bytes = family == TUFF_UNITS &&
                         tuff_narrow_factor(survey->group->domain->root, 0)->type->width == 8;
        int64_t scale = has_bytes && i < small ? 2 : 1;
        s.k = has_bytes ? 2 * row->k : row->k;
        s.stages = row->stages;
        s.slices = row->is_sliced ? 2 : 1;
        for (int turned = 0; turned < (family != TUFF_ATTENTION && row->m != row->n ? 2 : 1);
             turned++) {
            s.m = scale * (turned ? row->n : row->m);
            s.n = scale * (turned ? row->m : row->n);
            s.rows = scale * (turned ? row->columns : row->rows);
            s.columns = scale * (turned ? row->rows : row->columns);
            if (tuff_schedule_objection(survey, &s))
                continue;
            double speed = row->speed / 100.0;
            rank(survey->shapes->algebra.arena, &all,
                 family == TUFF_ATTENTION ? rank_attention(survey, &w, s, speed)
                                          : rank_product(survey, &w, s, speed));
        }
    }
    for (uint32_t i = 0; i < all.count; i++)
        TUFF_PUSH(survey->shapes->algebra.arena, list, all.items[i].schedule);
}

static void propose(const tuff_survey *survey, tuff_schedule s, tuff_schedule_list *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (memcmp(&list->items[i].parts, &s.parts, sizeof s - offsetof(tuff_schedule, parts)) == 0)
            return;
    if (!tuff_schedule_objection(survey, &s))
        TUFF_PUSH(survey->shapes->algebra.arena, list, s);
}

/* Each number in turn is doubled and halved. */
static void propose_neighbours(const tuff_survey *survey, tuff_schedule base,
                               tuff_schedule_list *list)
{
    tuff_schedule s;
    int64_t *const numbers[] = {&s.parts, &s.lanes, &s.x, &s.y, &s.threads, &s.unroll};
    for (size_t i = 0; i < 2 * (base.family == TUFF_LOOPS ? TUFF_COUNT(numbers) : 1); i++) {
        s = base;
        *numbers[i / 2] = i % 2 ? tuff_max(*numbers[i / 2] / 2, 1) : 2 * *numbers[i / 2];
        if (base.family == TUFF_LOOPS) {
            s.threads = tuff_max(s.threads, s.lanes);
            s.stride = base.stride > 1 ? s.threads / s.lanes : 1;
            s.unroll = s.lanes < base.lanes ? 2 * s.unroll : s.unroll;
        }
        propose(survey, s, list);
    }
}

tuff_schedule_list tuff_candidates(const tuff_survey *survey, uint32_t most)
{
    tuff_schedule_list list = {0};
    if (survey->group->attention) {
        propose_tiles(survey, TUFF_ATTENTION, &list);
    } else if (tuff_is_matrix_product(survey->group->domain->root)) {
        propose_tiles(survey, TUFF_UNITS, &list);
        if (list.count == 0)
            propose_tiles(survey, TUFF_PRODUCT, &list);
    }
    list.count = (uint32_t)tuff_min(list.count, most > 2 ? most - 2 : most);
    if (list.count == 0)
        propose(survey, choose_loops(survey), &list);
    if (list.count == 0)
        propose(survey, tuff_plain_schedule(TUFF_LOOPS), &list);
    if (list.count > 0 && most > 1)
        propose_neighbours(survey, list.items[0], &list);
    list.count = (uint32_t)tuff_min(list.count, most);
    return list;
}
