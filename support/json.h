/* Reads JSON a value at a time. After a mistake every call does nothing, so check once, last. */
#ifndef TUFF_SUPPORT_JSON_H
#define TUFF_SUPPORT_JSON_H

#include "support/containers.h"

typedef struct tuff_json {
    tuff_arena *arena; /* for strings */
    const char *next, *end;
    bool is_malformed;
} tuff_json;

/* A loop over an object's members, or an array's elements; `count` starts at 0. The body must read
 * each value. The first returns a member's name, and NULL after the last. */
const char *tuff_json_member(tuff_json *json, uint32_t *count);
bool tuff_json_element(tuff_json *json, uint32_t *count);

/* The first character of the next value; 0 if there is none. */
char tuff_json_peek(tuff_json *json);
const char *tuff_json_string(tuff_json *json);
int64_t tuff_json_size(tuff_json *json); /* an integer that is not negative */
void tuff_json_skip(tuff_json *json);

#endif
