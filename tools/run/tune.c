/* --tune: compiles and runs the program once for each place in the lists of candidates, so every
 * kernel tries one of its own in each trial. A trial counts only if its results are the first's. */
#include "passes/schedule/tuning.h"
#include "support/floats.h"
#include "tools/run/run.h"

#include <math.h>
#include <stdio.h>

enum { TRIAL_NS = 100000000, FEWEST_CALLS = 4, LEAST_GAIN_PERCENT = 2 };

/* Sums in another order, rounded to f16 at every layer of a model, stay well within this. */
#define TOLERANCE 1e-2

typedef struct tuner {
    tuff_session *session;
    const char *entry;
    tuff_array *expected; /* each result of the first trial */
    struct timed {
        const char *label;
        uint64_t least;
    } * launches;
} tuner;

static void record(void *user, const tuff_timing *timing)
{
    const tuner *t = ((tuff_session *)user)->tuner;
    const tuff_linked_launch *launch = timing->tag;
    if (!launch || timing->kind != TUFF_WORK_LAUNCH || timing->continues)
        return;
    struct timed *timed = &t->launches[launch->number];
    uint64_t taken = timing->end_ns - timing->start_ns + 1;
    if (!timed->label || taken < timed->least)
        *timed = (struct timed){launch->place.label, taken};
}

static double element_of(const tuff_array *array, tuff_scalar format, uint64_t i)
{
    uint64_t bits = 0;
    memcpy(&bits, array->data + i * tuff_scalar_bytes(format), tuff_scalar_bytes(format));
    return tuff_float_from_bits(format, bits);
}

static bool is_close(const tuff_array *x, const tuff_array *y, const tuff_type *element)
{
    uint64_t bytes = tuff_array_bytes(x);
    tuff_scalar format;
    if (bytes != tuff_array_bytes(y))
        return false;
    if (element->kind != TUFF_TYPE_FLOAT || !tuff_scalar_of(element, &format))
        return memcmp(x->data, y->data, bytes) == 0;
    double error = 0, norm = 0;
    for (uint64_t i = 0; i < bytes / tuff_scalar_bytes(format); i++) {
        double want = element_of(x, format, i), got = element_of(y, format, i);
        if (want != got && !(isnan(want) && isnan(got)))
            error += (got - want) * (got - want);
        norm += isfinite(want) ? want * want : 0;
    }
    return error <= TOLERANCE * TOLERANCE * norm;
}

static bool has_right_results(tuner *t, bool is_first)
{
    tuff_session *session = t->session;
    size_t count = session->entry->description.result_count;
    if (count == 0)
        tuff_refuse_entry(session, "--tune checks the results of '%s', which has none", t->entry);
    if (is_first)
        t->expected = TUFF_NEW(&session->ctx.arena, tuff_array, count);
    bool is_right = true;
    for (size_t i = 0; i < count; i++) {
        tuff_array got =
            tuff_read_result(session, session->results[i],
                             is_first ? &session->ctx.arena : &session->module.scratch);
        const tuff_type *type = session->results[i]->value.type;
        if (is_first)
            t->expected[i] = got;
        else
            is_right &= is_close(&t->expected[i], &got, type->element ? type->element : type);
    }
    return is_right;
}

/* A group's second kernel has more after its key. */
static void credit(tuff_tuning *tuning, const struct timed *timed)
{
    const char *hash = timed->label ? strrchr(timed->label, '@') : NULL;
    size_t size = hash ? (size_t)(hash - timed->label) + strcspn(hash, ",") : 0;
    tuff_tuned *entry = hash ? tuff_find_tuned(tuning, timed->label, size, false) : NULL;
    if (entry && tuning->trial <= entry->candidates.count)
        entry->candidates.items[tuning->trial - 1].nanoseconds += timed->least;
}

static void run_trial(tuner *t)
{
    tuff_session *session = t->session;
    tuff_load(session, t->entry);
    if (!session->device)
        tuff_refuse_entry(session, "'%s' launches no kernel, so there is nothing to tune",
                          t->entry);
    uint32_t count = session->program->code->launches.count;
    t->launches = TUFF_NEW(&session->module.arena, struct timed, count + 1);
    tuff_read_inputs(session);
    tuff_start_instance(session, record);
    session->instance->options.never_replay = true;
    tuff_move_inputs_to_device(session);
    tuff_call_entry(session);
    bool is_right = has_right_results(t, session->tuning->trial == 1);
    memset(t->launches, 0, count * sizeof *t->launches); /* the initializers' do not count */
    uint64_t start = tuff_system_clock();
    for (int i = 0; is_right && (i < FEWEST_CALLS || tuff_system_clock() - start < TRIAL_NS); i++) {
        tuff_call_entry(session);
        tuff_require_ok(session, tuff_instance_wait(session->instance, NULL));
    }
    uint64_t total = 0;
    for (uint32_t i = 0; i < count && is_right; i++) {
        credit(session->tuning, &t->launches[i]);
        total += t->launches[i].least;
    }
    if (is_right)
        (void)fprintf(stderr, "%.1f us in kernels\n", (double)total / 1e3);
    else
        (void)fputs("its results differ, so it does not count\n", stderr);
    tuff_unload(session);
}

static void choose_winner(tuff_tuned *entry)
{
    const tuff_candidate *first = entry->candidates.items, *best = first;
    for (const tuff_candidate *tried = first; tried < first + entry->candidates.count; tried++)
        if (tried->nanoseconds && tried->nanoseconds < best->nanoseconds &&
            100 * tried->nanoseconds < (100 - LEAST_GAIN_PERCENT) * first->nanoseconds)
            best = tried;
    entry->schedule = best->schedule;
}

void tuff_tune(tuff_session *session, const char *entry)
{
    tuff_tuning *tuning = session->tuning;
    tuner t = {session, entry};
    session->tuner = &t;
    session->is_quiet = true;
    uint32_t trials = 1;
    for (tuning->trial = 1; tuning->trial <= trials; tuning->trial++) {
        (void)fprintf(stderr, "tuning: trial %u: ", tuning->trial);
        run_trial(&t);
        for (uint32_t i = 0; i < tuning->entries.count; i++)
            trials = (uint32_t)tuff_max(trials, tuning->entries.items[i]->candidates.count);
    }
    tuning->trial = 0;
    session->is_quiet = false;
    for (uint32_t i = 0; i < tuning->entries.count; i++)
        if (tuning->entries.items[i]->candidates.count)
            choose_winner(tuning->entries.items[i]);
    tuff_text file = {&session->ctx.arena};
    tuff_write_tuning(tuning, tuff_device_name(session->device), &file);
    tuff_save_file(session, session->settings.tuning, &file);
}
