/* The spellings that parser and printer share. */
#include "ir/text/words.h"

#include "ir/syntax.h"

#include <spirv/unified1/spirv.h>

#define WITHIN(c, first, last) ((c) >= (first) && (c) <= (last))
#define IS_DIGIT(c) WITHIN(c, '0', '9')
#define IS_LETTER(c) (WITHIN((c) | 32, 'a', 'z') || (c) == '_')
#define IS_WORD(c) (IS_DIGIT(c) || IS_LETTER(c) || (c) == '$' || (c) == '.')
#define IS_ALONE(c)                                                                          \
    (WITHIN(c, '(', ',') || WITHIN(c, '<', '?') || (c) == ':' || (c) == '[' || (c) == ']' || \
     WITHIN(c, '|', '}'))
#define CLASS(c)                                                                 \
    (IS_DIGIT(c) * TUFF_CHAR_DIGIT | IS_LETTER(c) * TUFF_CHAR_LETTER |           \
     IS_WORD(c) * TUFF_CHAR_WORD | (IS_WORD(c) || (c) == '-') * TUFF_CHAR_NAME | \
     ((c) == ' ' || WITHIN(c, '\t', '\r')) * TUFF_CHAR_SPACE |                   \
     (IS_DIGIT(c) || WITHIN((c) | 32, 'a', 'f')) * TUFF_CHAR_HEX | IS_ALONE(c) * TUFF_CHAR_ALONE)
#define CLASSES_4(c) CLASS(c), CLASS((c) + 1), CLASS((c) + 2), CLASS((c) + 3)
#define CLASSES_16(c) CLASSES_4(c), CLASSES_4((c) + 4), CLASSES_4((c) + 8), CLASSES_4((c) + 12)

const uint8_t tuff_char_classes[256] = {CLASSES_16(0),  CLASSES_16(16), CLASSES_16(32),
                                        CLASSES_16(48), CLASSES_16(64), CLASSES_16(80),
                                        CLASSES_16(96), CLASSES_16(112)};

const char *const tuff_affine_operators[] = {[TUFF_AFFINE_EXPR_ADD] = "+",
                                             [TUFF_AFFINE_EXPR_MUL] = "*",
                                             [TUFF_AFFINE_EXPR_MOD] = "mod",
                                             [TUFF_AFFINE_EXPR_FLOORDIV] = "floordiv",
                                             [TUFF_AFFINE_EXPR_CEILDIV] = "ceildiv"};

/* clang-format off */
#define CASES(...) {.cases = (const tuff_enum_case[]){__VA_ARGS__, {0}}}
#define SPV(prefix, name) {#name, Spv##prefix##name}
#define FORMAT(name) SPV(ImageFormat, name)

const tuff_enum tuff_mma_use_enum = CASES({"AOp", 0}, {"BOp", 1}, {"COp", 2});
const tuff_enum tuff_matrix_use_enum = CASES({"MatrixA", 0}, {"MatrixB", 1}, {"MatrixAcc", 2});
const tuff_enum tuff_block_kind_enum =
    CASES({"Block", TUFF_BLOCK}, {"BufferBlock", TUFF_BUFFER_BLOCK});
const tuff_enum tuff_member_decoration_enum = CASES(
    SPV(Decoration, RelaxedPrecision), SPV(Decoration, RowMajor), SPV(Decoration, ColMajor),
    SPV(Decoration, Restrict), SPV(Decoration, Aliased), SPV(Decoration, Volatile),
    SPV(Decoration, Coherent), SPV(Decoration, NonWritable), SPV(Decoration, NonReadable));

static const tuff_enum dimension = CASES(
    {"Dim1D", SpvDim1D}, {"Dim2D", SpvDim2D}, {"Dim3D", SpvDim3D}, SPV(Dim, Cube), SPV(Dim, Rect),
    SPV(Dim, Buffer), SPV(Dim, SubpassData));
static const tuff_enum depth = CASES({"NoDepth", 0}, {"IsDepth", 1}, {"DepthUnknown", 2});
static const tuff_enum arrayed = CASES({"NonArrayed", 0}, {"Arrayed", 1});
static const tuff_enum multisampled = CASES({"SingleSampled", 0}, {"MultiSampled", 1});
static const tuff_enum sampled = CASES({"SamplerUnknown", 0}, {"NeedSampler", 1}, {"NoSampler", 2});
static const tuff_enum format = CASES(
    FORMAT(Unknown), FORMAT(Rgba32f), FORMAT(Rgba16f), FORMAT(R32f), FORMAT(Rgba8),
    FORMAT(Rgba8Snorm), FORMAT(Rg32f), FORMAT(Rg16f), FORMAT(R11fG11fB10f), FORMAT(R16f),
    FORMAT(Rgba16), FORMAT(Rgb10A2), FORMAT(Rg16), FORMAT(Rg8), FORMAT(R16), FORMAT(R8),
    FORMAT(Rgba16Snorm), FORMAT(Rg16Snorm), FORMAT(Rg8Snorm), FORMAT(R16Snorm), FORMAT(R8Snorm),
    FORMAT(Rgba32i), FORMAT(Rgba16i), FORMAT(Rgba8i), FORMAT(R32i), FORMAT(Rg32i), FORMAT(Rg16i),
    FORMAT(Rg8i), FORMAT(R16i), FORMAT(R8i), FORMAT(Rgba32ui), FORMAT(Rgba16ui), FORMAT(Rgba8ui),
    FORMAT(R32ui), FORMAT(Rgb10a2ui), FORMAT(Rg32ui), FORMAT(Rg16ui), FORMAT(Rg8ui), FORMAT(R16ui),
    FORMAT(R8ui), FORMAT(R64ui), FORMAT(R64i));

#define FIELD(name) {&(name), offsetof(tuff_image_traits, name)}
/* clang-format on */

const tuff_image_field tuff_image_fields[] = {FIELD(dimension),    FIELD(depth),   FIELD(arrayed),
                                              FIELD(multisampled), FIELD(sampled), FIELD(format)};

const tuff_step *tuff_skip_optional_steps(const tuff_step *step)
{
    int open = 0;
    do {
        open += step->kind == TUFF_STEP_IF_GROUP || step->kind == TUFF_STEP_IF_ATTR;
        open -= step->kind == TUFF_STEP_END_IF;
        step++;
    } while (open > 0);
    return step;
}
