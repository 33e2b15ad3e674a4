/* The geometry of strided memory. */
#include "runtime/view.h"

#include "runtime/buffer.h"

#define REASON (INT64_C(1) << 56)

static bool multiply(int64_t a, int64_t b, int64_t *product)
{
    double estimate = (double)a * (double)b;
    if (estimate > (double)REASON || estimate < -(double)REASON)
        return false;
    *product = a * b;
    return true;
}

bool tuff_view_make_dense(tuff_view *view)
{
    int64_t stride = 1;
    for (uint32_t i = view->rank; i-- > 0;) {
        view->strides[i] = stride;
        if (!multiply(stride, view->sizes[i], &stride))
            return false;
    }
    return true;
}

bool tuff_view_measure(tuff_view *view)
{
    view->begin = view->end = 0;
    for (uint32_t i = 0; i < view->rank; i++)
        if (view->sizes[i] == 0)
            return true;
    if (view->offset > REASON || view->offset < -REASON)
        return false;
    int64_t lowest = view->offset, highest = view->offset;
    for (uint32_t i = 0; i < view->rank; i++) {
        int64_t reach;
        if (!multiply(view->sizes[i] - 1, view->strides[i], &reach))
            return false;
        *(reach < 0 ? &lowest : &highest) += reach;
    }
    return multiply(lowest, view->element_bytes, &view->begin) &&
           multiply(highest + 1, view->element_bytes, &view->end);
}

void tuff_view_each_run(const tuff_view *view, void (*visit)(void *user, int64_t at, int64_t bytes),
                        void *user)
{
    if (view->begin == view->end)
        return;
    int64_t run = 1, index[TUFF_MAX_RANK] = {0}, at = view->offset;
    uint32_t outer = view->rank;
    for (; outer > 0 && (view->strides[outer - 1] == run || view->sizes[outer - 1] == 1); outer--)
        run *= view->sizes[outer - 1];
    for (;;) {
        visit(user, at * view->element_bytes, run * view->element_bytes);
        uint32_t axis = outer;
        for (; axis > 0 && index[axis - 1] == view->sizes[axis - 1] - 1; axis--) {
            at -= index[axis - 1] * view->strides[axis - 1];
            index[axis - 1] = 0;
        }
        if (axis == 0)
            return;
        index[axis - 1]++;
        at += view->strides[axis - 1];
    }
}

/* The base's offset in the VkBuffer. */
static int64_t origin(const tuff_view *view)
{
    return (int64_t)view->buffer->offset + view->base;
}

static int64_t shared_begin(const tuff_view *a, const tuff_view *b)
{
    return tuff_max(origin(a) + a->begin, origin(b) + b->begin);
}

static int64_t shared_end(const tuff_view *a, const tuff_view *b)
{
    return tuff_min(origin(a) + a->end, origin(b) + b->end);
}

bool tuff_views_may_overlap(const tuff_view *a, const tuff_view *b)
{
    return a->buffer->handle == b->buffer->handle && shared_begin(a, b) < shared_end(a, b);
}

/* A bit for each byte that two spans share. */
typedef struct byte_map {
    uint8_t *bits;
    int64_t size, shift;
    bool is_marking, was_hit;
} byte_map;

static void visit_bytes(void *user, int64_t at, int64_t bytes)
{
    byte_map *map = user;
    int64_t end = tuff_min(at + map->shift + bytes, map->size);
    for (int64_t i = tuff_max(at + map->shift, 0); i < end; i++) {
        if (map->is_marking)
            map->bits[i / 8] |= (uint8_t)(1 << i % 8);
        else
            map->was_hit |= map->bits[i / 8] >> i % 8 & 1;
    }
}

tuff_status tuff_views_overlap(const tuff_view *a, const tuff_view *b,
                               const tuff_allocator *allocator, bool *overlap)
{
    int64_t begin = shared_begin(a, b);
    byte_map map = {
        .size = shared_end(a, b) - begin, .shift = origin(a) - begin, .is_marking = true};
    map.bits = tuff_rt_allocate(allocator, (size_t)map.size / 8 + 1);
    if (!map.bits)
        return TUFF_NO_MEMORY;
    tuff_view_each_run(a, visit_bytes, &map);
    map.shift = origin(b) - begin;
    map.is_marking = false;
    tuff_view_each_run(b, visit_bytes, &map);
    tuff_rt_free(allocator, map.bits);
    *overlap = map.was_hit;
    return TUFF_OK;
}
