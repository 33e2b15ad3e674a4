/* Reads the ops of bytecode. A region says how many values it defines, which then have the next
 * numbers; an isolated op starts again from zero. */
#include "ir/bytecode/reader.h"

#include <stdlib.h>

enum {
    HAS_ATTRS = 1 << 0,
    HAS_RESULTS = 1 << 1,
    HAS_OPERANDS = 1 << 2,
    HAS_SUCCESSORS = 1 << 3,
    HAS_REGIONS = 1 << 4,
    HAS_USE_ORDERS = 1 << 5,
    HAS_PROPERTIES = 1 << 6
};

/* The region that is being read. */
typedef struct scope {
    tuff_value_list *values; /* each is NULL, a placeholder or defined */
    uint32_t base;           /* of the value whose number is 0 */
    uint32_t next, end;      /* of those that it defines */
    tuff_block_list blocks;
    uint32_t depth;
} scope;

static void define(const tuff_byte_range *in, scope *s, tuff_values values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        if (s->next == s->end)
            tuff_damaged(in, "a region has more values than it declares");
        tuff_value **place = &s->values->items[s->next++];
        if (*place)
            tuff_replace_uses(*place, values.items[i]);
        *place = values.items[i];
    }
}

static tuff_value *take_operand(tuff_byte_range *in, const scope *s)
{
    uint32_t number = tuff_checked_index(in, tuff_take_number(in), s->end - s->base);
    tuff_value **place = &s->values->items[s->base + number];
    tuff_parser *p = in->file->p;
    if (!*place)
        *place = tuff_new_placeholder(p->module, tuff_scalar_type(p->ctx, TUFF_INDEX));
    return *place;
}

/* Nothing in tuff depends on the order of a value's uses. */
static void skip_use_orders(tuff_byte_range *in, uint32_t value_count)
{
    for (uint32_t count = value_count > 1 ? tuff_take_count(in) : 1; count > 0; count--) {
        if (value_count > 1)
            tuff_take_number(in);
        for (uint64_t numbers = tuff_take_number(in) >> 1; numbers > 0; numbers--)
            tuff_take_number(in);
    }
}

/* Properties are an op's own attributes in the order of their names. They carry no names, so an
 * op's slots must be upstream's, or else the op is in `irregular`. */

typedef enum property_form { OPTIONAL, REQUIRED, FLAG, SEGMENTS } property_form;

typedef struct property {
    const char *name;
    property_form form;
} property;

enum { MAX_PROPERTIES = TUFF_MAX_SLOTS + 2 }; /* with the segments and the end */

static const struct {
    tuff_opcode code;
    property properties[MAX_PROPERTIES];
} irregular[] = {
    {TUFF_AFFINE_LINEARIZE_INDEX,
     {{"operandSegmentSizes", SEGMENTS}, {"static_basis", REQUIRED}, {"disjoint", FLAG}}},
    {TUFF_LINALG_CONTRACT,
     {{"cast"}, {"indexing_maps", REQUIRED}, {"operandSegmentSizes", SEGMENTS}}},
    {TUFF_SPIRV_GLOBAL_VARIABLE,
     {{"binding"},
      {"builtin"},
      {"descriptor_set"},
      {"initializer"},
      {"linkage_attributes"},
      {"location"},
      {"sym_name", REQUIRED},
      {"type", REQUIRED}}},
    {TUFF_SPIRV_IMAGE_SAMPLE_EXPLICIT_LOD, {{"image_operands", REQUIRED}}},
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const property *)a)->name, ((const property *)b)->name);
}

/* Ends with one that has no name. `room` is zeroed. */
static const property *properties_of(const tuff_op_info *info, property room[MAX_PROPERTIES])
{
    for (size_t i = 0; i < TUFF_COUNT(irregular); i++)
        if (info == tuff_rows[irregular[i].code])
            return irregular[i].properties;
    const tuff_slot_shape *slots = info->shape->attrs;
    size_t count = 0;
    for (uint32_t i = 0; i < TUFF_MAX_SLOTS && slots[i].key; i++)
        if (!slots[i].is_discardable)
            room[count++] = (property){tuff_key_names[slots[i].key],
                                       slots[i].presence == TUFF_REQUIRED ? REQUIRED : OPTIONAL};
    if (info->shape->segmented)
        room[count++] = (property){"operandSegmentSizes", SEGMENTS};
    qsort(room, count, sizeof *room, compare_names);
    return room;
}

/* All of them up to the last that is not zero, or else pairs of a place and a size. */
static const tuff_attr *take_segment_sizes(tuff_byte_range *in, uint32_t group_count)
{
    int64_t sizes[TUFF_MAX_GROUPS] = {0};
    bool is_sparse;
    uint32_t count = tuff_checked_index(in, tuff_take_flagged(in, &is_sparse), group_count + 1);
    uint32_t place_bits =
        is_sparse && count > 0 ? tuff_checked_index(in, tuff_take_number(in), 9) : 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t number = tuff_take_number(in);
        uint64_t place = is_sparse ? number & ((1U << place_bits) - 1) : i;
        sizes[tuff_checked_index(in, place, group_count)] = (int32_t)(number >> place_bits);
    }
    return tuff_ints_attr(in->file->p->ctx, TUFF_I32, sizes, group_count);
}

static const tuff_attr *take_property(tuff_byte_range *in, property_form form)
{
    if (form == FLAG)
        return tuff_take_byte(in) ? tuff_unit_attr(in->file->p->ctx) : NULL;
    if (form == REQUIRED)
        return tuff_take_attr(in);
    bool is_present;
    uint64_t index = tuff_take_flagged(in, &is_present);
    return is_present ? tuff_attr_at(in, index) : NULL;
}

static void take_properties(tuff_byte_range in, tuff_parse_frame *frame)
{
    tuff_parser *p = in.file->p;
    bool has_segments_last = in.file->version >= TUFF_WITH_NATIVE_SEGMENTS;
    property room[MAX_PROPERTIES] = {0};
    for (const property *each = properties_of(frame->op.info, room); each->name; each++) {
        const tuff_attr *value = each->form == SEGMENTS ? NULL : take_property(&in, each->form);
        if (value)
            tuff_parsed_set_named(p, &frame->op, tuff_string_attr(p->ctx, each->name), value);
        if (each->form == SEGMENTS && !has_segments_last)
            frame->segment_sizes = tuff_take_attr(&in);
    }
    if (frame->op.info->shape->segmented && has_segments_last)
        frame->segment_sizes = take_segment_sizes(&in, frame->group_count);
    if (tuff_bytes_left(&in) > 0)
        tuff_parsed_op_error(p, &frame->op,
                             "has other properties than in MLIR 22; give tuff the text");
}

/* Up to its operands, into the parser's frame. Returns which parts it has. */
static uint8_t take_head(tuff_byte_range *in, tuff_parse_frame *frame)
{
    tuff_bytecode *file = in->file;
    tuff_parser *p = file->p;
    tuff_bytecode_op_name *name =
        &file->op_names.items[tuff_checked_index(in, tuff_take_number(in), file->op_names.count)];
    uint8_t parts = tuff_take_byte(in);
    p->elsewhere.origin = tuff_take_attr_of_kind(in, TUFF_ATTR_LOCATION);
    if (!name->info)
        name->info = tuff_generic_op_named(p, tuff_string_attr(p->ctx, name->name));
    frame->op = (tuff_parsed_op){name->info, p->elsewhere};
    frame->group_count = tuff_group_count(name->info->shape);
    frame->properties = frame->segment_sizes = NULL;
    if (parts & HAS_ATTRS)
        tuff_parsed_add_all(p, &frame->op, tuff_take_attr_of_kind(in, TUFF_ATTR_DICTIONARY));
    if (parts & HAS_PROPERTIES) {
        tuff_byte_range properties =
            file->properties
                .items[tuff_checked_index(in, tuff_take_number(in), file->properties.count)];
        if (name->was_registered)
            take_properties(properties, frame);
        else
            tuff_parsed_add_properties(p, frame,
                                       tuff_take_attr_of_kind(&properties, TUFF_ATTR_DICTIONARY));
    }
    for (uint32_t count = parts & HAS_RESULTS ? tuff_take_count(in) : 0; count > 0; count--)
        TUFF_PUSH(p->arena, &frame->op.results, tuff_take_type(in));
    return parts;
}

/* The op, with regions that are still empty. */
static tuff_op *take_op(tuff_byte_range *in, const scope *s, bool *is_isolated)
{
    tuff_parser *p = in->file->p;
    tuff_parsed_op *parsed = &p->frame->op;
    tuff_arena_mark mark = tuff_arena_save(p->arena);
    uint8_t parts = take_head(in, p->frame);
    tuff_value_list operands = {0};
    for (uint32_t count = parts & HAS_OPERANDS ? tuff_take_count(in) : 0; count > 0; count--)
        TUFF_PUSH(p->arena, &operands, take_operand(in, s));
    for (uint32_t count = parts & HAS_SUCCESSORS ? tuff_take_count(in) : 0; count > 0; count--)
        TUFF_PUSH(p->arena, &parsed->successors,
                  s->blocks.items[tuff_checked_index(in, tuff_take_number(in), s->blocks.count)]);
    if (parts & HAS_USE_ORDERS)
        skip_use_orders(in, parsed->results.count);
    uint64_t regions = parts & HAS_REGIONS ? tuff_take_flagged(in, is_isolated) : 0;
    for (uint32_t count = tuff_checked_count(in, regions); count > 0; count--)
        tuff_add_empty_region(p, parsed);
    tuff_op *op = tuff_finish_generic_op(p, p->frame, TUFF_VALUES_IN(operands));
    tuff_arena_restore(p->arena, mark);
    return op;
}

static void take_arguments(tuff_byte_range *in, scope *s, tuff_block *block)
{
    uint64_t version = in->file->version;
    for (uint32_t count = tuff_take_count(in); count > 0; count--) {
        bool has_location = true;
        uint64_t type = version >= TUFF_WITH_OPTIONAL_LOCATIONS
                            ? tuff_take_flagged(in, &has_location)
                            : tuff_take_number(in);
        tuff_value *argument =
            tuff_add_argument(in->file->p->module, block, tuff_type_at(in, type));
        argument->origin = has_location ? tuff_take_attr_of_kind(in, TUFF_ATTR_LOCATION) : NULL;
    }
    define(in, s, tuff_arguments(block));
    if (version >= TUFF_WITH_USE_ORDERS && tuff_take_byte(in) != 0)
        skip_use_orders(in, block->argument_count);
}

static void take_regions(tuff_byte_range *in, const scope *outer, tuff_op *op, bool is_isolated);

static void take_block(tuff_byte_range *in, scope *s, tuff_block *block)
{
    bool has_arguments;
    uint64_t count = tuff_take_flagged(in, &has_arguments);
    if (has_arguments)
        take_arguments(in, s, block);
    for (; count > 0; count--) {
        bool is_isolated = false;
        tuff_op *op = take_op(in, s, &is_isolated);
        tuff_place_op(in->file->p->module, op, block, NULL);
        define(in, s, tuff_results(op));
        if (is_isolated && in->file->version >= TUFF_WITH_REGION_SECTIONS) {
            tuff_byte_range section = tuff_take_section(in, &(tuff_bytecode_section){0});
            take_regions(&section, s, op, true);
            tuff_expect_end(&section);
        } else {
            take_regions(in, s, op, is_isolated);
        }
    }
}

static void take_regions(tuff_byte_range *in, const scope *outer, tuff_op *op, bool is_isolated)
{
    tuff_parser *p = in->file->p;
    for (uint32_t i = 0; i < op->region_count; i++) {
        uint32_t block_count = tuff_take_count(in),
                 value_count = block_count ? tuff_take_count(in) : 0;
        if (outer->depth > TUFF_MAX_NESTING)
            tuff_unsupported_at(p, p->start, "regions nest more than %d deep", TUFF_MAX_NESTING);
        /* Each block and value takes a byte or more, which bounds the memory. */
        if ((in->file->promised += block_count + value_count) >
            (size_t)(in->file->end - in->file->start))
            tuff_damaged(in, "a count is too large");
        scope s = {outer->values, is_isolated ? outer->end : outer->base, outer->end,
                   outer->end + value_count, .depth = outer->depth + 1};
        for (s.values->count = s.next; s.values->count < s.end;)
            TUFF_PUSH(&p->lasting, s.values, NULL);
        while (s.blocks.count < block_count)
            TUFF_PUSH(&p->lasting, &s.blocks,
                      tuff_new_block(p->module, &op->regions[i], TUFF_NO_TYPES));
        TUFF_EACH_BLOCK (block, &op->regions[i])
            take_block(in, &s, block);
        if (s.next != s.end)
            tuff_damaged(in, "a region lacks some of its values");
    }
}

void tuff_take_ops(tuff_byte_range *in, tuff_block *top)
{
    in->file->p->frame = tuff_new_frame(in->file->p);
    take_block(in, &(scope){&(tuff_value_list){0}}, top);
    tuff_expect_end(in);
}
