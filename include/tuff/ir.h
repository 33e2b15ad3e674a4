/* Building, inspecting and rewriting IR, and adding ops and passes. The ops are upstream MLIR's.
 *
 * Ownership. Types and attributes belong to the context, and equal ones have one address. Ops,
 * values, blocks and the builder belong to their module. Strings last as long as the context.
 *
 * Threads. As for the context: one thread at a time.
 *
 * Errors. A function that takes a builder checks its arguments. A failure becomes the module's
 * error, after which all of them do nothing and return NULL, so it is enough to check the status of
 * the tuff_module_ call that follows. That call also verifies each op's types and attributes.
 * A function with no builder only reads. It gives 0 or NULL for NULL, or for a number out of range.
 */
#ifndef TUFF_IR_H
#define TUFF_IR_H

#include "tuff/compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tuff_builder tuff_builder;
typedef struct tuff_attr tuff_attr;
typedef struct tuff_op tuff_op;
typedef struct tuff_block tuff_block;
typedef struct tuff_value tuff_value;
typedef struct tuff_use tuff_use;

/* The builder */

/* The module's one builder. Its cursor starts at the end of the module. */
TUFF_API tuff_builder *tuff_module_builder(tuff_module *module);
TUFF_API tuff_op *tuff_module_root(tuff_module *module);

/* Moving to an op also takes its location. */
TUFF_API void tuff_builder_move_before(tuff_builder *b, tuff_op *op);
TUFF_API void tuff_builder_move_after(tuff_builder *b, tuff_op *op);
TUFF_API void tuff_builder_move_to_end(tuff_builder *b, tuff_block *block);

/* The place in your own source that later ops, and so their diagnostics, have. NULL: none. */
TUFF_API void tuff_builder_set_location(tuff_builder *b, const char *file, uint32_t line,
                                        uint32_t column);

/* A diagnostic of your own at the builder's location. An error becomes the module's. */
TUFF_API void tuff_builder_report(tuff_builder *b, tuff_severity severity, const char *message);

/* Types */

typedef enum tuff_memory {
    TUFF_MEMORY_DEVICE,
    TUFF_MEMORY_WORKGROUP,
    TUFF_MEMORY_PRIVATE
} tuff_memory;

TUFF_API const tuff_type *tuff_type_scalar(tuff_builder *b, tuff_scalar scalar);
TUFF_API const tuff_type *tuff_type_vector(tuff_builder *b, const tuff_type *element,
                                           const int64_t *sizes, size_t rank);
/* Dense and row-major. A size may be TUFF_DYNAMIC. */
TUFF_API const tuff_type *tuff_type_memref(tuff_builder *b, const tuff_type *element,
                                           const int64_t *sizes, size_t rank, tuff_memory memory);
TUFF_API const tuff_type *tuff_type_tensor(tuff_builder *b, const tuff_type *element,
                                           const int64_t *sizes, size_t rank);
TUFF_API const tuff_type *tuff_type_function(tuff_builder *b, const tuff_type *const *inputs,
                                             size_t input_count, const tuff_type *const *results,
                                             size_t result_count);

/* Any type, in MLIR's spelling. */
TUFF_API const tuff_type *tuff_type_parse(tuff_builder *b, const char *text);
TUFF_API const char *tuff_type_print(tuff_builder *b, const tuff_type *type);

typedef enum tuff_form {
    TUFF_FORM_OTHER,
    TUFF_FORM_SCALAR,
    TUFF_FORM_VECTOR,
    TUFF_FORM_MEMREF,
    TUFF_FORM_POINTER, /* these three are the spirv dialect's */
    TUFF_FORM_ARRAY,   /* of rank 1, whose size is TUFF_DYNAMIC for a runtime array */
    TUFF_FORM_STRUCT,
    TUFF_FORM_TENSOR
} tuff_form;

TUFF_API tuff_form tuff_type_form(const tuff_type *type);
TUFF_API bool tuff_type_is(const tuff_type *type, tuff_scalar scalar);
TUFF_API const tuff_type *tuff_type_element(const tuff_type *type); /* or what it points to */
TUFF_API size_t tuff_type_rank(const tuff_type *type);
TUFF_API int64_t tuff_type_size(const tuff_type *type, size_t dimension);

/* Offsets and strides are in bytes, and -1 until they are laid out: see tuff_spirv_parameter. */
TUFF_API size_t tuff_type_member_count(const tuff_type *type);
TUFF_API const tuff_type *tuff_type_member(const tuff_type *type, size_t member);
TUFF_API int64_t tuff_type_member_offset(const tuff_type *type, size_t member);
TUFF_API int64_t tuff_type_array_stride(const tuff_type *type);

/* Attributes */

/* `type` is a scalar, or a vector all of whose lanes get the value. */
TUFF_API const tuff_attr *tuff_attr_int(tuff_builder *b, const tuff_type *type, int64_t value);
TUFF_API const tuff_attr *tuff_attr_float(tuff_builder *b, const tuff_type *type, double value);
/* Where an op wants a symbol or a case of an enumeration, a string of its name will do. */
TUFF_API const tuff_attr *tuff_attr_string(tuff_builder *b, const char *string);
TUFF_API const tuff_attr *tuff_attr_type(tuff_builder *b, const tuff_type *type);
/* array<i32: ...> or array<i64: ...> */
TUFF_API const tuff_attr *tuff_attr_ints(tuff_builder *b, tuff_scalar scalar, const int64_t *values,
                                         size_t count);

/* Any attribute, in MLIR's spelling. */
TUFF_API const tuff_attr *tuff_attr_parse(tuff_builder *b, const char *text);
TUFF_API const char *tuff_attr_print(tuff_builder *b, const tuff_attr *attr);

/* Each gives false or NULL for an attribute of another kind. An enumeration reads as a string. */
TUFF_API bool tuff_attr_as_int(const tuff_attr *attr, int64_t *value);
TUFF_API bool tuff_attr_as_float(const tuff_attr *attr, double *value);
TUFF_API const char *tuff_attr_as_string(const tuff_attr *attr);
TUFF_API const tuff_type *tuff_attr_as_type(const tuff_attr *attr);

/* Building any op. Each tuff_build_ function adds at the cursor. */

typedef struct tuff_op_parts {
    size_t size;
    const char *name; /* such as "vector.shuffle" */
    tuff_value *const *operands;
    size_t operand_count;
    const uint32_t *group_sizes; /* upstream's operandSegmentSizes, for an op that has them */
    size_t group_count;
    const tuff_type *const *result_types;
    size_t result_count;
    size_t region_count; /* 0: as many as the op needs. They start empty */
    tuff_block *const *successors;
    size_t successor_count;
} tuff_op_parts;

/* Give it attributes with tuff_op_set_attr, and blocks with tuff_op_add_block. */
TUFF_API tuff_op *tuff_build_op(tuff_builder *b, const tuff_op_parts *parts);

/* An op whose one result has the type of its first operand: "math.exp", "math.fma". */
TUFF_API tuff_value *tuff_build_apply(tuff_builder *b, const char *name,
                                      tuff_value *const *operands, size_t count);

/* Arithmetic, on scalars and vectors. The type picks the op; integers are signed unless named. */

typedef enum tuff_operator {
    TUFF_ADD,
    TUFF_SUBTRACT,
    TUFF_MULTIPLY,
    TUFF_DIVIDE,
    TUFF_REMAINDER,
    TUFF_MINIMUM, /* a NaN wins */
    TUFF_MAXIMUM,
    TUFF_EQUAL, /* with a NaN, each comparison but TUFF_UNEQUAL is false */
    TUFF_UNEQUAL,
    TUFF_LESS,
    TUFF_LESS_OR_EQUAL,
    TUFF_AND, /* the rest are for integers only */
    TUFF_OR,
    TUFF_XOR,
    TUFF_SHIFT_LEFT,
    TUFF_SHIFT_RIGHT,
    TUFF_UNSIGNED_SHIFT_RIGHT,
    TUFF_UNSIGNED_DIVIDE,
    TUFF_UNSIGNED_REMAINDER,
    TUFF_UNSIGNED_LESS,
    TUFF_UNSIGNED_LESS_OR_EQUAL
} tuff_operator;

TUFF_API tuff_value *tuff_build_int(tuff_builder *b, const tuff_type *type, int64_t value);
TUFF_API tuff_value *tuff_build_float(tuff_builder *b, const tuff_type *type, double value);
TUFF_API tuff_value *tuff_build_binary(tuff_builder *b, tuff_operator how, tuff_value *x,
                                       tuff_value *y);
TUFF_API tuff_value *tuff_build_select(tuff_builder *b, tuff_value *condition, tuff_value *x,
                                       tuff_value *y);
/* Between any two number types of one shape. `is_signed` is about whichever are integers. An
 * index and a float convert by way of i32. */
TUFF_API tuff_value *tuff_build_convert(tuff_builder *b, tuff_value *x, const tuff_type *type,
                                        bool is_signed);

/* Memory */

/* A memref of static shape, in workgroup or private memory. */
TUFF_API tuff_value *tuff_build_variable(tuff_builder *b, const tuff_type *type);
/* A memref, or an empty tensor, with a value for each dynamic size. */
TUFF_API tuff_value *tuff_build_allocation(tuff_builder *b, const tuff_type *type,
                                           tuff_value *const *sizes, size_t count);
TUFF_API tuff_op *tuff_build_deallocation(tuff_builder *b, tuff_value *memref);
/* A tensor or a vector, from its elements in row-major order. They are copied. */
TUFF_API tuff_value *tuff_build_constant(tuff_builder *b, const tuff_type *type,
                                         const void *elements, size_t bytes);
/* Of a memref or a tensor. */
TUFF_API tuff_value *tuff_build_size(tuff_builder *b, tuff_value *memref, size_t dimension);
TUFF_API tuff_value *tuff_build_load(tuff_builder *b, tuff_value *memref,
                                     tuff_value *const *indices, size_t count);
TUFF_API tuff_op *tuff_build_store(tuff_builder *b, tuff_value *value, tuff_value *memref,
                                   tuff_value *const *indices, size_t count);

/* Kernels and control flow. The first three leave the cursor inside the op, until tuff_build_end.
 */

/* Its parameters are its tuff_op_arguments. Outside a gpu.module it goes into one named @kernels.
 */
TUFF_API tuff_op *tuff_build_kernel(tuff_builder *b, const char *name,
                                    const tuff_type *const *parameters, size_t count,
                                    const uint32_t workgroup_size[3]);

/* Its tuff_op_arguments are the counter and then the carried values, which are also its results. */
TUFF_API tuff_op *tuff_build_for(tuff_builder *b, tuff_value *lower, tuff_value *upper,
                                 tuff_value *step, tuff_value *const *initial, size_t count);

/* An if with results needs an else, which is given those of the first branch. */
TUFF_API tuff_op *tuff_build_if(tuff_builder *b, tuff_value *condition,
                                const tuff_type *const *result_types, size_t count);
TUFF_API void tuff_build_else(tuff_builder *b, tuff_op *branch, tuff_value *const *yielded,
                              size_t count);

/* Ends the block at the cursor, which is directly in `op`, and moves to after `op`. */
TUFF_API void tuff_build_end(tuff_builder *b, tuff_op *op, tuff_value *const *yielded,
                             size_t count);

typedef enum tuff_id {
    TUFF_ID_GLOBAL, /* the thread's, in the grid */
    TUFF_ID_THREAD, /* in its workgroup */
    TUFF_ID_WORKGROUP,
    TUFF_ID_WORKGROUP_SIZE,
    TUFF_ID_GRID_SIZE
} tuff_id;

/* An index. The axis is 0, 1 or 2. */
TUFF_API tuff_value *tuff_build_id(tuff_builder *b, tuff_id id, unsigned axis);
TUFF_API tuff_op *tuff_build_barrier(tuff_builder *b);

/* Every thread of the workgroup must reach it, and gets the result. */
TUFF_API tuff_value *tuff_build_workgroup_reduce(tuff_builder *b, tuff_operator how, tuff_value *x);

/* Functions, loops and linalg. Those with a body leave the cursor in it, until tuff_build_end. */

/* A host function, whose parameters are its tuff_op_arguments. A declaration has no body, and is a
 * helper or a callback. */
TUFF_API tuff_op *tuff_build_function(tuff_builder *b, const char *name, const tuff_type *type);
TUFF_API tuff_op *tuff_build_declaration(tuff_builder *b, const char *name, const tuff_type *type);
TUFF_API tuff_op *tuff_build_call(tuff_builder *b, const tuff_op *function,
                                  tuff_value *const *arguments, size_t count);
/* Of what tuff_build_kernel made, on a grid of three indices. */
TUFF_API tuff_op *tuff_build_launch(tuff_builder *b, const tuff_op *kernel,
                                    tuff_value *const grid[3], tuff_value *const *arguments,
                                    size_t count);

/* Build the condition from the loop's tuff_op_arguments, which are the carried values. Then
 * tuff_build_do moves to the body, and returns it: its arguments are those values again. */
TUFF_API tuff_op *tuff_build_while(tuff_builder *b, tuff_value *const *initial, size_t count);
TUFF_API tuff_block *tuff_build_do(tuff_builder *b, tuff_op *loop, tuff_value *condition);

/* Its tuff_op_arguments count from 0 up to the sizes. With initial values, tuff_build_reduce ends
 * it, and its results combine each of those with a value from every iteration. */
TUFF_API tuff_op *tuff_build_parallel(tuff_builder *b, tuff_value *const *sizes, size_t rank,
                                      tuff_value *const *initial, size_t count);
TUFF_API void tuff_build_reduce(tuff_builder *b, tuff_op *loop, const tuff_operator *how,
                                tuff_value *const *values, size_t count);

/* A named op, such as "linalg.matmul", on tensors or on memrefs. Set any strides afterwards. */
TUFF_API tuff_op *tuff_build_linalg(tuff_builder *b, const char *name, tuff_value *const *inputs,
                                    size_t count, tuff_value *output);
/* The operands are the inputs and then the outputs. Each has an affine_map, and an element among
 * the op's tuff_op_arguments. Bit i of `reductions` is set if loop i is one. */
TUFF_API tuff_op *tuff_build_generic(tuff_builder *b, tuff_value *const *operands,
                                     size_t input_count, size_t output_count,
                                     const tuff_attr *const *maps, uint32_t reductions);

/* Inspecting */

TUFF_API const char *tuff_op_name(const tuff_op *op);
TUFF_API size_t tuff_op_operand_count(const tuff_op *op);
TUFF_API tuff_value *tuff_op_operand(const tuff_op *op, size_t i);
TUFF_API size_t tuff_op_result_count(const tuff_op *op);
TUFF_API tuff_value *tuff_op_result(const tuff_op *op, size_t i);
TUFF_API size_t tuff_op_region_count(const tuff_op *op);
TUFF_API tuff_block *tuff_op_block(const tuff_op *op, size_t region); /* its first */
TUFF_API tuff_value *tuff_op_argument(const tuff_op *op, size_t i);   /* of its first block */
TUFF_API tuff_block *tuff_op_successor(const tuff_op *op, size_t i);
TUFF_API const tuff_attr *tuff_op_attr(const tuff_op *op, const char *name);
TUFF_API const char *tuff_op_attr_name(const tuff_op *op, size_t i); /* NULL after the last */
TUFF_API tuff_op *tuff_op_parent(const tuff_op *op);
TUFF_API tuff_op *tuff_op_next(const tuff_op *op); /* in its block */

/* The op after `op` among all that are inside `root`, each before those inside it. Start with
 * `op` = `root`. To erase as you go, get the next one first, and keep it out of what you erase. */
TUFF_API tuff_op *tuff_op_walk(const tuff_op *op, const tuff_op *root);

TUFF_API tuff_op *tuff_block_first_op(const tuff_block *block);
TUFF_API tuff_block *tuff_block_next(const tuff_block *block);
TUFF_API tuff_value *tuff_block_argument(const tuff_block *block, size_t i);

TUFF_API const tuff_type *tuff_value_type(const tuff_value *value);
TUFF_API tuff_op *tuff_value_op(const tuff_value *value); /* NULL for a block's argument */

/* A use lasts until the IR is changed. */
TUFF_API const tuff_use *tuff_value_first_use(const tuff_value *value);
TUFF_API const tuff_use *tuff_use_next(const tuff_use *use);
TUFF_API tuff_op *tuff_use_op(const tuff_use *use);

/* Rewriting */

/* NULL removes it. */
TUFF_API void tuff_op_set_attr(tuff_builder *b, tuff_op *op, const char *name,
                               const tuff_attr *value);
TUFF_API void tuff_op_set_operand(tuff_builder *b, tuff_op *op, size_t i, tuff_value *value);
TUFF_API tuff_block *tuff_op_add_block(tuff_builder *b, tuff_op *op, size_t region,
                                       const tuff_type *const *argument_types, size_t count);

/* Both put an op at the cursor, with all that is inside it. */
TUFF_API tuff_op *tuff_op_clone(tuff_builder *b, const tuff_op *op);
TUFF_API void tuff_op_move(tuff_builder *b, tuff_op *op);

TUFF_API void tuff_value_replace_uses(tuff_builder *b, tuff_value *old, tuff_value *value);

/* Erases an op, once each use of a result has moved to the value given for it. With no values, the
 * results must have no uses. */
TUFF_API void tuff_op_replace(tuff_builder *b, tuff_op *op, tuff_value *const *values,
                              size_t count);

/* Ops and passes of your own. Strings are copied. */

enum tuff_op_flag {
    TUFF_OP_IS_PURE = 1, /* it may be merged, or removed if it is unused */
    TUFF_OP_IS_TERMINATOR = 2
};

typedef struct tuff_op_definition {
    size_t size;
    const char *name; /* "dialect.op"; in text, it is in generic form */
    uint64_t flags;
    /* May be NULL. Returns NULL, or what is wrong: "needs two operands". It must only read. */
    const char *(*verify)(void *user, const tuff_op *op);
    void *user;
} tuff_op_definition;

TUFF_API tuff_status tuff_context_add_op(tuff_context *context,
                                         const tuff_op_definition *definition);

typedef struct tuff_pass_definition {
    size_t size;
    const char *name;
    const char *summary; /* one line, for --help */
    const char *options; /* the names that it takes, with spaces between; or NULL */
    /* `op` is the module's root, or each op that the pipeline nests the pass under. The pass may
     * change its attributes and all that is inside it. It fails by reporting an error, and what it
     * leaves is verified. */
    void (*run)(void *user, tuff_builder *b, tuff_op *op);
    void *user;
} tuff_pass_definition;

TUFF_API tuff_status tuff_context_add_pass(tuff_context *context,
                                           const tuff_pass_definition *definition);

/* In a pass: the value of one of its options, "" for a bare name, or NULL if it is not given. */
TUFF_API const char *tuff_builder_pass_option(tuff_builder *b, const char *name);

#ifdef __cplusplus
}
#endif

#endif
