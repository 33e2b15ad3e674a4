/* Finds the op that a name stands for, or says why there is none and what to do about it. */
#include "ir/text/parser.h"
#include "support/spelling.h"

/* Upstream's ops that tuff leaves to upstream, by the start of their names. */
static const struct {
    const char *prefix, *advice;
} left_to_upstream[] = {
    {"linalg.winograd_", "run mlir-opt's Winograd decomposition, or keep the convolution"},
    {"ml_program.func", "use func.func"},
    {"ml_program.subgraph", "use func.func, which orders its ops"},
    {"sparse_tensor.", "tensors are dense"},
    {"tosa.", "run mlir-opt --tosa-to-mlprogram --tosa-to-scf --tosa-to-linalg-pipeline "
              "--tosa-to-arith=include-apply-rescale --tosa-to-tensor --canonicalize"},
    {"llvm.", "give tuff the module as it was before its conversion to the llvm dialect"},
    {"nvvm.", "give tuff the module as it was before --convert-gpu-to-nvvm"},
    {"rocdl.", "give tuff the module as it was before --convert-gpu-to-rocdl"},
    {"spirv.module", "give tuff the module as it was before --convert-gpu-to-spirv"},
    {"gpu.binary", "give tuff the module as it was before --gpu-module-to-binary"},
    {"gpu.cluster_", "Vulkan has no clusters of workgroups"},
    {"gpu.warp_execute_on_lane_0", "distribute its vectors over the lanes first"},
    {"arith.scaling_", "it is for floats of 8 bits and fewer; widen them first"},
    {"async.", "order launches with the gpu dialect's async tokens"},
    {"memref.dma_", "use memref.copy"},
    {"affine.dma_", "use memref.copy"},
    {"vector.vscale", "vectors have a fixed length"},
    {"vector.scalable.", "vectors have a fixed length"},
};

static bool is_known_dialect(const char *name)
{
    size_t size = strcspn(name, ".") + 1;
    for (size_t i = TUFF_FOREIGN + 1; i < TUFF_OPCODE_COUNT; i++)
        if (strncmp(tuff_rows[i]->name, name, size) == 0)
            return true;
    return false;
}

/* Of a name without a dialect, the op that has just that after its dot is the best guess. */
static const char *closest_name(const char *name)
{
    tuff_spelling spelling = {.typed = name, .length = strlen(name)};
    for (size_t i = TUFF_FOREIGN + 1; i < TUFF_OPCODE_COUNT; i++) {
        if (strcmp(strchr(tuff_rows[i]->name, '.') + 1, name) == 0)
            return tuff_rows[i]->name;
        tuff_spelling_offer(&spelling, tuff_rows[i]->name);
    }
    return spelling.best;
}

static _Noreturn void reject_unknown(tuff_parser *p, const char *name)
{
    const char *at = p->token.text;
    for (size_t i = 0; i < TUFF_COUNT(left_to_upstream); i++)
        if (strncmp(name, left_to_upstream[i].prefix, strlen(left_to_upstream[i].prefix)) == 0)
            tuff_unsupported_at(p, at, "the op '%.80s' is not supported: %s", name,
                                left_to_upstream[i].advice);
    const char *closest = closest_name(name);
    if (closest)
        tuff_error_at(p, at, "unknown op '%.80s'; did you mean '%s'?", name, closest);
    if (is_known_dialect(name) || !strchr(name, '.'))
        tuff_error_at(p, at, "unknown op '%.80s'", name);
    tuff_unsupported_at(
        p, at,
        "the op '%.80s' is from a dialect that tuff does not know; in generic form, "
        "--allow-unregistered-dialect lets it pass",
        name);
}

static const tuff_op_info *find_in_dialect(tuff_parser *p, const char *dialect, tuff_token name)
{
    tuff_text full = {.arena = p->arena};
    tuff_append(&full, dialect);
    tuff_append(&full, ".");
    tuff_append_bytes(&full, name.text, name.size);
    return tuff_find_op(p->ctx, full.bytes, full.size);
}

static const tuff_op_info *find_custom(tuff_parser *p)
{
    tuff_token name = p->token;
    const tuff_op_info *info = memchr(name.text, '.', name.size)
                                   ? tuff_find_op(p->ctx, name.text, name.size)
                                   : find_in_dialect(p, "func", name);
    if (!info)
        info = find_in_dialect(p, "builtin", name);
    if (!info)
        reject_unknown(p, tuff_duplicate(p->arena, name.text, name.size));
    if (!info->shape->syntax && !info->shape->parse)
        tuff_error_at(p, name.text, "'%s' can only be written in generic form", info->name);
    return info;
}

const tuff_op_info *tuff_generic_op_named(tuff_parser *p, const tuff_attr *name)
{
    const tuff_op_info *info = tuff_find_op(p->ctx, name->text, name->count);
    if (info)
        return info;
    if (!p->ctx->allow_unregistered || is_known_dialect(name->text))
        reject_unknown(p, name->text);
    return tuff_add_foreign_op(p->ctx, &(tuff_op_info){.name = name->text});
}

static const tuff_op_info *find_generic(tuff_parser *p)
{
    const char *at = p->token.text;
    const tuff_attr *name = tuff_parse_key(p);
    tuff_lex_from(p, at);
    return tuff_generic_op_named(p, name);
}

const tuff_lexeme *tuff_parse_op_name(tuff_parser *p)
{
    bool is_generic = p->token.kind == TUFF_TOKEN_STRING;
    if (!is_generic && p->token.kind != TUFF_TOKEN_WORD) {
        if (p->token.kind != TUFF_TOKEN_END)
            p->previous_end = p->token.text;
        tuff_expected(p, p->level > 1 ? "an op or '}'" : "an op");
    }
    tuff_lexeme *name = tuff_lexeme_of(p, p->token.text, p->token.size);
    if (!name->info) {
        name->info = is_generic ? find_generic(p) : find_custom(p);
        name->group_count = tuff_group_count(name->info->shape);
    }
    tuff_advance(p);
    return name;
}

const tuff_op_info *tuff_parse_op_info(tuff_parser *p)
{
    return tuff_parse_op_name(p)->info;
}
