/* Schedules that were found by timing, and the text file that keeps them. */
#ifndef TUFF_PASSES_SCHEDULE_TUNING_H
#define TUFF_PASSES_SCHEDULE_TUNING_H

#include "passes/schedule/schedule.h"

enum { TUFF_TUNING_VERSION = 1, TUFF_MOST_CANDIDATES = 12 };

typedef struct tuff_candidate {
    const char *schedule;
    uint64_t nanoseconds; /* 0 until it has been timed, and has given the right result */
} tuff_candidate;

/* For all the groups with one key. */
typedef struct tuff_tuned {
    const char *key, *schedule;
    TUFF_LIST(tuff_candidate) candidates; /* once a trial has met such a group */
} tuff_tuned;

/* Starts as {arena}. */
typedef struct tuff_tuning {
    tuff_arena *arena;
    TUFF_LIST(tuff_tuned *) entries;
    tuff_table by_key;
    /* If not 0, each group gets that candidate, counted from 1, and has its key as its label. */
    uint32_t trial;
} tuff_tuning;

/* The group's label, and a hash of how it uses memory. */
const char *tuff_tuning_key(const tuff_survey *survey);
/* `key` is `size` bytes. NULL if there is no such entry and `adds` is false. */
tuff_tuned *tuff_find_tuned(tuff_tuning *tuning, const char *key, size_t size, bool adds);

/* Returns NULL, or what is wrong with line `*line`. */
const char *tuff_read_tuning(tuff_tuning *tuning, const char *text, size_t size, uint32_t *line);
void tuff_write_tuning(const tuff_tuning *tuning, const char *device, tuff_text *file);

#endif
