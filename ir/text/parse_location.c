/* Reads loc(...). */
#include "ir/text/parser.h"

static const tuff_attr *parse_inner(tuff_parser *p);

static const tuff_attr *parse_coordinate(tuff_parser *p)
{
    return tuff_int_attr(p->ctx, TUFF_I64, (int64_t)tuff_parse_unsigned(p, UINT32_MAX));
}

/* After "file": comes 1, 1:2, 1:2 to :5 or 1:2 to 3:4. */
static const tuff_attr *parse_place(tuff_parser *p, const tuff_attr *file)
{
    const tuff_attr *items[5] = {file, parse_coordinate(p)};
    items[2] = tuff_accept(p, ":") ? parse_coordinate(p) : tuff_int_attr(p->ctx, TUFF_I64, 0);
    if (!tuff_accept(p, "to"))
        return tuff_location_attr(p->ctx, TUFF_LOCATION_FILE, items, 3);
    items[3] = tuff_sees(p, ":") ? items[1] : parse_coordinate(p);
    tuff_expect(p, ":");
    items[4] = parse_coordinate(p);
    return tuff_location_attr(p->ctx, TUFF_LOCATION_FILE, items, 5);
}

static const tuff_attr *parse_named(tuff_parser *p)
{
    const tuff_attr *items[2] = {tuff_parse_string(p)};
    if (tuff_accept(p, ":"))
        return parse_place(p, items[0]);
    if (!tuff_sees(p, "("))
        return tuff_location_attr(p->ctx, TUFF_LOCATION_NAME, items, 1);
    items[1] = tuff_parse_location(p);
    return tuff_location_attr(p->ctx, TUFF_LOCATION_NAME, items, 2);
}

static const tuff_attr *parse_call_site(tuff_parser *p)
{
    tuff_expect(p, "(");
    const tuff_attr *items[2] = {parse_inner(p)};
    tuff_expect(p, "at");
    items[1] = parse_inner(p);
    tuff_expect(p, ")");
    return tuff_location_attr(p->ctx, TUFF_LOCATION_CALL_SITE, items, 2);
}

static const tuff_attr *parse_fused(tuff_parser *p)
{
    tuff_attr_list items = {0};
    const tuff_attr *metadata = tuff_unit_attr(p->ctx);
    if (tuff_accept(p, "<")) {
        metadata = tuff_parse_attr(p);
        tuff_expect(p, ">");
    }
    TUFF_PUSH(p->arena, &items, metadata);
    tuff_expect(p, "[");
    for (uint32_t i = 0; tuff_list_goes_on(p, i, "]"); i++) {
        const tuff_attr *part = parse_inner(p);
        TUFF_PUSH(p->arena, &items, part);
    }
    return tuff_location_attr(p->ctx, TUFF_LOCATION_FUSED, items.items, items.count);
}

static const tuff_attr *as_location(tuff_parser *p, const tuff_attr *attr, tuff_token name)
{
    if (attr->kind != TUFF_ATTR_LOCATION)
        tuff_error_at(p, name.text, "'%.*s' is not a location", TUFF_SHOW_TOKEN(name));
    return attr;
}

static const tuff_attr *parse_inner(tuff_parser *p)
{
    tuff_token first = p->token;
    const tuff_attr *location;
    tuff_enter_nesting(p);
    if (tuff_sees_sigil(p, '#'))
        location = as_location(p, tuff_parse_alias(p)->attr, first);
    else if (tuff_sees_sigil(p, '"'))
        location = parse_named(p);
    else if (tuff_accept(p, "callsite"))
        location = parse_call_site(p);
    else if (tuff_accept(p, "fused"))
        location = parse_fused(p);
    else if (tuff_accept(p, "unknown"))
        location = tuff_location_attr(p->ctx, TUFF_LOCATION_UNKNOWN, NULL, 0);
    else
        tuff_expected(p, "a location");
    tuff_leave_nesting(p);
    return location;
}

const tuff_attr *tuff_parse_location(tuff_parser *p)
{
    tuff_expect(p, "(");
    const tuff_attr *location = parse_inner(p);
    tuff_expect(p, ")");
    return location;
}

tuff_late_location *tuff_parse_trailing_location(tuff_parser *p)
{
    if (!tuff_accept(p, "loc"))
        return NULL;
    tuff_expect(p, "(");
    tuff_late_location *late = TUFF_NEW(&p->lasting, tuff_late_location, 1);
    late->alias = p->token;
    if (tuff_sees_sigil(p, '#'))
        tuff_advance(p);
    else
        late->attr = parse_inner(p);
    tuff_expect(p, ")");
    TUFF_PUSH(&p->lasting, &p->late_locations, late);
    return late;
}

void tuff_resolve_late_locations(tuff_parser *p)
{
    for (uint32_t i = 0; i < p->late_locations.count; i++) {
        tuff_late_location late = *p->late_locations.items[i];
        if (!late.attr)
            late.attr = tuff_lexeme_of(p, late.alias.text, late.alias.size)->attr;
        if (!late.attr)
            tuff_undefined(p, "undefined alias", late.alias.text, late.alias.size);
        const tuff_attr *location = as_location(p, late.attr, late.alias);
        if (late.origin)
            *late.origin = location;
    }
}
