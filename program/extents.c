/* Sets of extents. */
#include "program/extents.h"

const tuff_extent *tuff_extent_covering(const tuff_extent_set *set, tuff_extent wanted)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (tuff_covers(set->items[i], wanted))
            return &set->items[i];
    return NULL;
}

/* Not positive if they are neighbours or overlap. */
static int64_t gap_between(tuff_extent a, tuff_extent b)
{
    return tuff_max((int64_t)(a.begin - b.end), (int64_t)(b.begin - a.end));
}

/* A member that is near, or the nearest of a full set, grows by at least its own length. */
tuff_extent tuff_extent_to_add(const tuff_extent_set *set, tuff_extent wanted, uint64_t step,
                               uint64_t limit)
{
    int64_t begin = (int64_t)(wanted.begin / step * step);
    int64_t end = (int64_t)tuff_round_up(wanted.end, step);
    tuff_extent old = set->items[0];
    for (uint32_t i = 1; i < set->count; i++)
        if (gap_between(set->items[i], wanted) < gap_between(old, wanted))
            old = set->items[i];
    int64_t length = (int64_t)tuff_length_of(old);
    if (set->count == TUFF_MOST_EXTENTS || (set->count && gap_between(old, wanted) < length)) {
        int64_t old_begin = (int64_t)old.begin, old_end = (int64_t)old.end;
        begin = wanted.begin < old.begin ? tuff_min(begin, old_begin - length) : old_begin;
        end = wanted.end > old.end ? tuff_max(end, old_end + length) : old_end;
    }
    return (tuff_extent){(uint64_t)tuff_max(begin, 0), (uint64_t)tuff_min(end, (int64_t)limit)};
}

void tuff_add_extent(tuff_extent_set *set, tuff_extent extent)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        tuff_extent old = set->items[i];
        if (gap_between(old, extent) > 0)
            set->items[count++] = old;
        else
            extent = (tuff_extent){old.begin < extent.begin ? old.begin : extent.begin,
                                   old.end > extent.end ? old.end : extent.end};
    }
    set->count = count + 1;
    for (; count > 0 && set->items[count - 1].begin > extent.begin; count--)
        set->items[count] = set->items[count - 1];
    set->items[count] = extent;
}
