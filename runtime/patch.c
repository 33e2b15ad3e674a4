/* Changes a module as its pipeline is built, in ways that suit only the device at hand. The words
 * are copied in one walk, and what is added goes in where each section of the module ends. */
#include "runtime/patch.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

enum { HEADER_WORDS = 5, VERSION_WORD = 1, BOUND_WORD = 3 };

/* The ids that a patch may add, counted from the module's bound. */
/* clang-format off */
enum {
    WORD, BOOLEAN, ZERO, ONE, LAST, MARK, BLOCK, BLOCK_POINTER, WORD_POINTER, MESSAGES, FLAG_POINTER,
    FLAG, WORKGROUP, KERNEL, ENTRY, FIRST, SECOND, EXISTS, RUN, CALL, RAN,
    HEADER, VALUE, SQUARE, NEXT, GOES_ON, AFTER, WAS_CUT, REPORT, PLACE, END,
    TRIPLE, GRID_POINTER, GRID, SIZES, WIDTH, BITS, MANY, ALWAYS, RUNS, LOW_BYTE, HIGH_BYTES,
    NEW_IDS
};
/* clang-format on */

/* What a change to an access chain must know of an id. */
enum { NEEDS_NOTES = TUFF_HIDE_SUBSCRIPTS | TUFF_MARK_CHOICES };
typedef struct note {
    uint32_t length; /* its id, for an array of descriptors and the types that lead to one */
    uint32_t type;   /* of an integer that a function computes */
    bool is_constant, is_non_uniform;
    bool is_integer_type, is_private_pointer_type;
} note;

typedef struct patcher {
    tuff_spirv_code code;
    const tuff_patch *patch;
    uint32_t *end; /* of the copy */
    uint32_t id[NEW_IDS];
    uint32_t *bound;
    note *notes;                                   /* by id; NULL if none are needed */
    uint32_t floats[3];                            /* the scalar types, by width / 32 */
    uint32_t function, function_type, result_type; /* of the entry point */
    bool is_in_functions;                          /* as the notes are taken */
    bool has_extensions, has_decorations, has_declarations, has_body;
} patcher;

#define PUT(p, code, ...) \
    put(p, code, (const uint32_t[]){__VA_ARGS__}, TUFF_COUNT(((const uint32_t[]){__VA_ARGS__})))

static void put(patcher *p, SpvOp code, const void *operands, size_t count)
{
    *p->end++ = (uint32_t)(count + 1) << SpvWordCountShift | code;
    memcpy(p->end, operands, count * sizeof(uint32_t));
    p->end += count;
}

static bool is_before(const patcher *p, unsigned minor)
{
    return p->code.words[VERSION_WORD] < TUFF_VERSION(1, minor);
}

static bool is_new(const patcher *p, unsigned name)
{
    return p->id[name] >= p->code.words[BOUND_WORD];
}

static bool hides(const patcher *p)
{
    return p->patch->kinds & TUFF_HIDE_ANY;
}

/* No instruction has the id 0, so that note stands for any that is out of range. */
static note *note_on(const patcher *p, uint32_t id)
{
    return &p->notes[id < p->code.words[BOUND_WORD] ? id : 0];
}

static bool marks_choices(const patcher *p)
{
    return p->patch->kinds & TUFF_MARK_CHOICES;
}

static bool chooses_descriptor(const patcher *p, tuff_spirv_instruction in)
{
    return in.op == SpvOpAccessChain && in.count > 4 && note_on(p, in.words[3])->length &&
           !note_on(p, in.words[4])->is_constant;
}

static void add_extensions(patcher *p)
{
    static const char floats[24] = "SPV_KHR_float_controls";
    static const char indexing[28] = "SPV_EXT_descriptor_indexing";
    if (p->patch->preserved_widths)
        PUT(p, SpvOpCapability, SpvCapabilitySignedZeroInfNanPreserve);
    if (marks_choices(p))
        PUT(p, SpvOpCapability, SpvCapabilityShaderNonUniform);
    if (p->patch->preserved_widths && is_before(p, 4))
        put(p, SpvOpExtension, floats, sizeof floats / sizeof(uint32_t));
    if (marks_choices(p) && is_before(p, 5))
        put(p, SpvOpExtension, indexing, sizeof indexing / sizeof(uint32_t));
}

/* `copy` is the entry point, which is the last instruction so far. */
static void extend_entry_point(patcher *p, uint32_t *copy)
{
    if (hides(p) && is_new(p, GRID)) {
        *copy += 1 << SpvWordCountShift;
        *p->end++ = p->id[GRID];
    }
    if (p->patch->checks_loops && !is_before(p, 4)) {
        *copy += 2 << SpvWordCountShift;
        *p->end++ = p->id[MESSAGES];
        *p->end++ = p->id[FLAG];
    }
    for (uint32_t width = 16; width <= 64; width *= 2)
        if (p->patch->preserved_widths & width)
            PUT(p, SpvOpExecutionMode, p->function, SpvExecutionModeSignedZeroInfNanPreserve,
                width);
}

/* readsIdleLanes. The driver takes a uniform index from the first lane, even if that lane has not
 * come this way. So every index into descriptors that is no constant is called non-uniform. */
static void mark_choices(patcher *p)
{
    tuff_spirv_instruction in;
    for (size_t at = HEADER_WORDS; at < p->code.count; at += in.count) {
        in = tuff_instruction_at(p->code, at);
        if (chooses_descriptor(p, in) && !note_on(p, in.words[2])->is_non_uniform)
            PUT(p, SpvOpDecorate, in.words[2], SpvDecorationNonUniform);
    }
}

/* It then reads a descriptor for each lane, so an idle one's index must be in range too. */
static void put_choice(patcher *p, tuff_spirv_instruction in)
{
    uint32_t index = in.words[4], is_inside = (*p->bound)++, safe = (*p->bound)++;
    PUT(p, SpvOpULessThan, p->id[BOOLEAN], is_inside, index, note_on(p, in.words[3])->length);
    PUT(p, SpvOpSelect, p->id[WORD], safe, is_inside, index, p->id[ZERO]);
    uint32_t *copy = p->end;
    put(p, in.op, in.words + 1, in.count - 1);
    copy[4] = safe;
}

static void add_decorations(patcher *p)
{
    const uint32_t *id = p->id;
    if (marks_choices(p))
        mark_choices(p);
    if (hides(p) && is_new(p, GRID))
        PUT(p, SpvOpDecorate, id[GRID], SpvDecorationBuiltIn, SpvBuiltInNumWorkgroups);
    if (!p->patch->checks_loops)
        return;
    PUT(p, SpvOpDecorate, id[BLOCK],
        is_before(p, 3) ? SpvDecorationBufferBlock : SpvDecorationBlock);
    PUT(p, SpvOpMemberDecorate, id[BLOCK], 0, SpvDecorationOffset,
        TUFF_ASSERTION_WORD * sizeof(uint32_t));
    PUT(p, SpvOpDecorate, id[MESSAGES], SpvDecorationDescriptorSet, 0);
    PUT(p, SpvOpDecorate, id[MESSAGES], SpvDecorationBinding, p->patch->messages_binding);
}

static void add_declarations(patcher *p)
{
    const uint32_t *id = p->id;
    if (!p->patch->checks_loops && !p->patch->drops_fences && !p->patch->kinds)
        return;
    if (is_new(p, WORD))
        PUT(p, SpvOpTypeInt, id[WORD], 32, 0);
    if (is_new(p, BOOLEAN))
        PUT(p, SpvOpTypeBool, id[BOOLEAN]);
    PUT(p, SpvOpConstant, id[WORD], id[ZERO], 0);
    if (hides(p))
        PUT(p, SpvOpConstant, id[WORD], id[MANY], 64);
    if (p->patch->kinds & TUFF_SPLIT_CONVERSIONS) {
        PUT(p, SpvOpConstant, id[WORD], id[LOW_BYTE], UINT8_MAX);
        PUT(p, SpvOpConstant, id[WORD], id[HIGH_BYTES], UINT32_MAX - UINT8_MAX);
    }
    if (hides(p) && is_new(p, GRID)) {
        if (is_new(p, TRIPLE))
            PUT(p, SpvOpTypeVector, id[TRIPLE], id[WORD], 3);
        PUT(p, SpvOpTypePointer, id[GRID_POINTER], SpvStorageClassInput, id[TRIPLE]);
        PUT(p, SpvOpVariable, id[GRID_POINTER], id[GRID], SpvStorageClassInput);
    }
    if (!p->patch->checks_loops)
        return;
    uint32_t storage = is_before(p, 3) ? SpvStorageClassUniform : SpvStorageClassStorageBuffer;
    PUT(p, SpvOpConstant, id[WORD], id[ONE], 1);
    PUT(p, SpvOpConstant, id[WORD], id[LAST], 26);
    PUT(p, SpvOpConstant, id[WORD], id[MARK], TUFF_LOOPS_WERE_CUT);
    PUT(p, SpvOpTypeStruct, id[BLOCK], id[WORD]);
    PUT(p, SpvOpTypePointer, id[BLOCK_POINTER], storage, id[BLOCK]);
    PUT(p, SpvOpTypePointer, id[WORD_POINTER], storage, id[WORD]);
    PUT(p, SpvOpVariable, id[BLOCK_POINTER], id[MESSAGES], storage);
    PUT(p, SpvOpConstant, id[WORD], id[WORKGROUP], SpvScopeWorkgroup);
    PUT(p, SpvOpTypePointer, id[FLAG_POINTER], SpvStorageClassWorkgroup, id[WORD]);
    PUT(p, SpvOpVariable, id[FLAG_POINTER], id[FLAG], SpvStorageClassWorkgroup);
}

/* endsLongLoops. The driver has one count for all of a kernel's loops, and once that is spent each
 * ends after a turn. So the entry point calls the kernel, and then tries a loop that no compiler
 * unrolls. The lanes that pad a short subgroup must not enter the kernel, where they could spend
 * the count in a loop that they never leave; atomics give those 0.
 *
 *     atomicOr(flag, 1); if (atomicOr(flag, 1)) kernel();
 *     x = 1; do x = x * x + 1; while (x < 26);
 *     if (x != 26) messages[1] = TUFF_LOOPS_WERE_CUT; */
static void add_loop_check(patcher *p)
{
    const uint32_t *id = p->id;
    PUT(p, SpvOpFunction, p->result_type, p->function, SpvFunctionControlMaskNone,
        p->function_type);
    PUT(p, SpvOpLabel, id[ENTRY]);
    PUT(p, SpvOpAtomicOr, id[WORD], id[FIRST], id[FLAG], id[WORKGROUP], id[ZERO], id[ONE]);
    PUT(p, SpvOpAtomicOr, id[WORD], id[SECOND], id[FLAG], id[WORKGROUP], id[ZERO], id[ONE]);
    PUT(p, SpvOpINotEqual, id[BOOLEAN], id[EXISTS], id[SECOND], id[ZERO]);
    PUT(p, SpvOpSelectionMerge, id[RAN], SpvSelectionControlMaskNone);
    PUT(p, SpvOpBranchConditional, id[EXISTS], id[RUN], id[RAN]);
    PUT(p, SpvOpLabel, id[RUN]);
    PUT(p, SpvOpFunctionCall, p->result_type, id[CALL], id[KERNEL]);
    PUT(p, SpvOpBranch, id[RAN]);
    PUT(p, SpvOpLabel, id[RAN]);
    PUT(p, SpvOpBranch, id[HEADER]);
    PUT(p, SpvOpLabel, id[HEADER]);
    PUT(p, SpvOpPhi, id[WORD], id[VALUE], id[ONE], id[RAN], id[NEXT], id[HEADER]);
    PUT(p, SpvOpIMul, id[WORD], id[SQUARE], id[VALUE], id[VALUE]);
    PUT(p, SpvOpIAdd, id[WORD], id[NEXT], id[SQUARE], id[ONE]);
    PUT(p, SpvOpULessThan, id[BOOLEAN], id[GOES_ON], id[NEXT], id[LAST]);
    PUT(p, SpvOpLoopMerge, id[AFTER], id[HEADER], SpvLoopControlDontUnrollMask);
    PUT(p, SpvOpBranchConditional, id[GOES_ON], id[HEADER], id[AFTER]);
    PUT(p, SpvOpLabel, id[AFTER]);
    PUT(p, SpvOpINotEqual, id[BOOLEAN], id[WAS_CUT], id[NEXT], id[LAST]);
    PUT(p, SpvOpSelectionMerge, id[END], SpvSelectionControlMaskNone);
    PUT(p, SpvOpBranchConditional, id[WAS_CUT], id[REPORT], id[END]);
    PUT(p, SpvOpLabel, id[REPORT]);
    PUT(p, SpvOpAccessChain, id[WORD_POINTER], id[PLACE], id[MESSAGES], id[ZERO]);
    PUT(p, SpvOpStore, id[PLACE], id[MARK]);
    PUT(p, SpvOpBranch, id[END]);
    PUT(p, SpvOpLabel, id[END]);
    put(p, SpvOpReturn, id, 0);
    put(p, SpvOpFunctionEnd, id, 0);
}

static bool is_workgroup_scope(const patcher *p, uint32_t id)
{
    tuff_spirv_instruction in = {0};
    for (size_t at = HEADER_WORDS; at < p->code.count && in.op != SpvOpFunction; at += in.count) {
        in = tuff_instruction_at(p->code, at);
        if (in.op == SpvOpConstant && tuff_word(in, 2) == id)
            return tuff_word(in, 3) == SpvScopeWorkgroup;
    }
    return true;
}

/* takesFencesForBarriers. The driver's lanes run in step, and its atomics are a CPU's, which order
 * all memory unasked. `copy` is the last instruction so far. */
static void drop_fence(patcher *p, tuff_spirv_instruction in, uint32_t *copy)
{
    if (in.op == SpvOpMemoryBarrier ||
        (in.op == SpvOpControlBarrier && !is_workgroup_scope(p, tuff_word(in, 1))))
        p->end = copy;
    uint32_t scope = tuff_atomic_scope_word(in);
    uint32_t orders = scope == 0 ? 0 : in.op == SpvOpAtomicCompareExchange ? 2 : 1;
    for (uint32_t i = scope + 1; i <= scope + orders && i < in.count; i++)
        copy[i] = p->id[ZERO];
}

/* Whether this is the first time that `is_reached` holds. */
static bool reaches(bool *has_reached, bool is_reached)
{
    bool is_first = is_reached && !*has_reached;
    *has_reached |= is_reached;
    return is_first;
}

static uint32_t kind_of(tuff_spirv_instruction in)
{
    uint32_t glsl = in.op == SpvOpExtInst ? tuff_word(in, 4) : GLSLstd450Bad;
    if (glsl == GLSLstd450SMin || glsl == GLSLstd450SMax || glsl == GLSLstd450UMin ||
        glsl == GLSLstd450UMax)
        return TUFF_HIDE_EXTREMA;
    if (glsl == GLSLstd450Fma)
        return TUFF_HIDE_TERMS | TUFF_HIDE_FACTORS;
    if (in.op == SpvOpFAdd || in.op == SpvOpFSub || in.op == SpvOpFMul || in.op == SpvOpSelect)
        return TUFF_HIDE_TERMS;
    if (in.op >= SpvOpGroupNonUniformShuffle && in.op <= SpvOpGroupNonUniformShuffleDown)
        return TUFF_HIDE_LANES;
    if (in.op == SpvOpConvertUToF)
        return TUFF_SPLIT_CONVERSIONS;
    if (in.op == SpvOpAccessChain)
        return TUFF_HIDE_SUBSCRIPTS | TUFF_MARK_CHOICES;
    return in.op == SpvOpFDiv ? TUFF_HIDE_QUOTIENTS : 0;
}

uint32_t tuff_kinds_in(tuff_spirv_code code)
{
    uint32_t kinds = 0;
    for (size_t at = HEADER_WORDS; at < code.count; at += tuff_instruction_at(code, at).count)
        kinds |= kind_of(tuff_instruction_at(code, at));
    return kinds;
}

/* A quotient, which the driver cannot prove to be a number. It takes the product of two numbers,
 * such as 0 and infinity, for a third. */
static uint32_t put_unknown_float(patcher *p, uint32_t type)
{
    uint32_t width = (*p->bound)++, quotient = (*p->bound)++;
    PUT(p, SpvOpConvertUToF, type, width, p->id[WIDTH]);
    PUT(p, SpvOpFDiv, type, quotient, width, width);
    return quotient;
}

/* foldsZeros, foldsZeroTerms and misfoldsExtrema. A driver finds constants that tuff does not, as
 * when it unrolls a loop, so each operand x becomes
 *
 *     bitCount(grid.x) < 64 ? x : grid.x
 *
 * That is opaque to the part of the driver that has the fault, and LLVM then removes it.
 * foldsFactors and crashesOnFarShuffles are LLVM's own, so there one operand tests grid.x != 0. */
static void put_hiding(patcher *p, tuff_spirv_instruction in, uint32_t kind)
{
    enum { MOST_WORDS = 8, SECOND_FACTOR = 6 };
    bool from_llvm = kind & (TUFF_HIDE_FACTORS | TUFF_HIDE_LANES);
    uint32_t words[MOST_WORDS], type = kind == TUFF_HIDE_LANES ? p->id[WORD] : tuff_word(in, 1);
    bool is_float = type == p->floats[0] || type == p->floats[1] || type == p->floats[2];
    if (in.count > MOST_WORDS || in.count < 5 ||
        (kind & (TUFF_HIDE_EXTREMA | TUFF_HIDE_LANES) ? type != p->id[WORD] : !is_float)) {
        put(p, in.op, in.words + 1, in.count - 1);
        return;
    }
    uint32_t other = is_float ? put_unknown_float(p, type) : p->id[WIDTH];
    memcpy(words, in.words, in.count * sizeof *words);
    /* Only a select's last operand: the driver would undo it for both. */
    uint32_t first = in.op == SpvOpExtInst || in.op == SpvOpSelect || from_llvm ? 5 : 3;
    for (uint32_t i = first; i < in.count; i++) {
        if (kind == TUFF_HIDE_FACTORS && i != SECOND_FACTOR)
            continue;
        words[i] = (*p->bound)++;
        PUT(p, SpvOpSelect, type, words[i], p->id[from_llvm ? RUNS : ALWAYS], in.words[i], other);
    }
    put(p, in.op, words + 1, in.count - 1);
}

/* overwritesSubscripts. The driver reads a subscript again at each access, from a register that a
 * loop may have given its next value. One that is hidden has a register of its own. */
static void put_subscripts(patcher *p, tuff_spirv_instruction in)
{
    enum { FIRST_SUBSCRIPT = 4 };
    uint32_t next = *p->bound;
    uint32_t end = note_on(p, tuff_word(in, 1))->is_private_pointer_type ? in.count : 0;
    for (uint32_t i = FIRST_SUBSCRIPT; i < end; i++) {
        uint32_t type = note_on(p, in.words[i])->type;
        if (type == 0)
            continue;
        uint32_t hidden = (*p->bound)++, other = (*p->bound)++;
        PUT(p, SpvOpNot, type, other, in.words[i]);
        PUT(p, SpvOpSelect, type, hidden, p->id[ALWAYS], in.words[i], other);
    }
    uint32_t *copy = p->end;
    put(p, in.op, in.words + 1, in.count - 1);
    for (uint32_t i = FIRST_SUBSCRIPT; i < end; i++) {
        if (note_on(p, in.words[i])->type == 0)
            continue;
        copy[i] = next;
        next += 2;
    }
}

/* misroundsUnsigned. Both parts of the word convert exactly, so only their sum rounds. The driver
 * has no other integers. */
static void put_conversion(patcher *p, tuff_spirv_instruction in)
{
    uint32_t type = tuff_word(in, 1), parts[2];
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t bits = (*p->bound)++;
        parts[i] = (*p->bound)++;
        PUT(p, SpvOpBitwiseAnd, p->id[WORD], bits, in.words[3], p->id[i ? LOW_BYTE : HIGH_BYTES]);
        PUT(p, SpvOpConvertUToF, type, parts[i], bits);
    }
    PUT(p, SpvOpFAdd, type, tuff_word(in, 2), parts[0], parts[1]);
}

static void add_opaque_values(patcher *p)
{
    const uint32_t *id = p->id;
    PUT(p, SpvOpLoad, id[TRIPLE], id[SIZES], id[GRID]);
    PUT(p, SpvOpCompositeExtract, id[WORD], id[WIDTH], id[SIZES], 0);
    PUT(p, SpvOpBitCount, id[WORD], id[BITS], id[WIDTH]);
    PUT(p, SpvOpULessThan, id[BOOLEAN], id[ALWAYS], id[BITS], id[MANY]);
    PUT(p, SpvOpINotEqual, id[BOOLEAN], id[RUNS], id[WIDTH], id[ZERO]);
}

static void take_notes(patcher *p, tuff_spirv_instruction in)
{
    uint32_t first = tuff_word(in, 1), second = tuff_word(in, 2), third = tuff_word(in, 3);
    bool holds_descriptors = third == SpvStorageClassStorageBuffer ||
                             third == SpvStorageClassUniform ||
                             third == SpvStorageClassUniformConstant;
    p->is_in_functions |= in.op == SpvOpFunction;
    if (p->is_in_functions && note_on(p, first)->is_integer_type)
        note_on(p, second)->type = first;
    if (in.op == SpvOpTypeInt)
        note_on(p, first)->is_integer_type = true;
    if (in.op == SpvOpTypeArray)
        note_on(p, first)->length = third;
    if (in.op == SpvOpTypePointer) {
        note_on(p, first)->length = note_on(p, third)->length;
        note_on(p, first)->is_private_pointer_type =
            second == SpvStorageClassFunction || second == SpvStorageClassPrivate;
    }
    if (in.op == SpvOpVariable && holds_descriptors)
        note_on(p, second)->length = note_on(p, first)->length;
    if (in.op == SpvOpConstant)
        note_on(p, second)->is_constant = true;
    if (in.op == SpvOpDecorate && second == SpvDecorationNonUniform)
        note_on(p, first)->is_non_uniform = true;
}

/* What the module already has must not be declared again. */
static void note_declaration(patcher *p, tuff_spirv_instruction in)
{
    uint32_t id = tuff_word(in, 1), first = tuff_word(in, 2), second = tuff_word(in, 3);
    if (in.op == SpvOpTypeInt && first == 32 && second == 0)
        p->id[WORD] = id;
    if (in.op == SpvOpTypeBool)
        p->id[BOOLEAN] = id;
    if (in.op == SpvOpTypeFloat && in.count == 3 && first <= 64)
        p->floats[first / 32] = id;
    if (in.op == SpvOpTypeVector && first == p->id[WORD] && second == 3)
        p->id[TRIPLE] = id;
    if (in.op == SpvOpDecorate && first == SpvDecorationBuiltIn &&
        second == SpvBuiltInNumWorkgroups)
        p->id[GRID] = id;
    if (p->notes)
        take_notes(p, in);
}

static void copy_instruction(patcher *p, tuff_spirv_instruction in)
{
    if (reaches(&p->has_extensions, in.op != SpvOpCapability))
        add_extensions(p);
    if (reaches(&p->has_decorations, in.op >= SpvOpTypeVoid && in.op <= SpvOpTypeFunction))
        add_decorations(p);
    if (reaches(&p->has_declarations, in.op == SpvOpFunction))
        add_declarations(p);
    bool opens = in.op == SpvOpFunction || in.op == SpvOpLabel || in.op == SpvOpVariable ||
                 in.op == SpvOpLine;
    if (reaches(&p->has_body, hides(p) && p->has_declarations && !opens))
        add_opaque_values(p);
    uint32_t *copy = p->end, kind = kind_of(in) & p->patch->kinds;
    if (kind & TUFF_HIDE_SUBSCRIPTS)
        put_subscripts(p, in);
    else if (kind & TUFF_HIDE_ANY)
        put_hiding(p, in, kind);
    else if (kind == TUFF_SPLIT_CONVERSIONS && in.count == 4 && in.words[1] == p->floats[1])
        put_conversion(p, in);
    else if (marks_choices(p) && chooses_descriptor(p, in))
        put_choice(p, in);
    else
        put(p, in.op, in.words + 1, in.count - 1);
    if (in.op == SpvOpEntryPoint && p->patch->entry_point == in.words) {
        p->function = tuff_word(in, 2);
        extend_entry_point(p, copy);
    }
    if (p->patch->checks_loops && in.op == SpvOpFunction && in.count > 4 &&
        copy[2] == p->function) {
        p->result_type = copy[1];
        p->function_type = copy[4];
        copy[2] = p->id[KERNEL];
    }
    if (p->patch->drops_fences)
        drop_fence(p, in, copy);
}

static size_t most_words(tuff_spirv_code code, const tuff_patch *patch)
{
    return code.count * (patch->kinds & TUFF_HIDE_SUBSCRIPTS ? 11 : patch->kinds ? 6 : 1) + 360;
}

/* The notes lie after the copy. */
size_t tuff_patched_size(tuff_spirv_code code, const tuff_patch *patch)
{
    size_t notes = patch->kinds & NEEDS_NOTES ? code.words[BOUND_WORD] : 0;
    return most_words(code, patch) + notes * sizeof(note) / sizeof(uint32_t);
}

tuff_spirv_code tuff_patch_module(tuff_spirv_code code, const tuff_patch *patch, uint32_t *words)
{
    patcher p = {code, patch, words + HEADER_WORDS, .bound = words + BOUND_WORD};
    memcpy(words, code.words, HEADER_WORDS * sizeof *words);
    if (patch->kinds & NEEDS_NOTES)
        p.notes = memset(words + most_words(code, patch), 0, words[BOUND_WORD] * sizeof(note));
    for (uint32_t i = 0; i < NEW_IDS; i++)
        p.id[i] = words[BOUND_WORD]++;
    for (size_t at = HEADER_WORDS; at < code.count; at += tuff_instruction_at(code, at).count)
        note_declaration(&p, tuff_instruction_at(code, at));
    for (size_t at = HEADER_WORDS; at < code.count; at += tuff_instruction_at(code, at).count)
        copy_instruction(&p, tuff_instruction_at(code, at));
    if (patch->checks_loops)
        add_loop_check(&p);
    return (tuff_spirv_code){words, (size_t)(p.end - words)};
}
