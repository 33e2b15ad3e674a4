/* Syntax and rules that ops with loops, regions or branches have in common. */
#ifndef TUFF_IR_DIALECT_STRUCTURED_H
#define TUFF_IR_DIALECT_STRUCTURED_H

#include "ir/syntax.h"

/* Of scf.yield and affine.yield. */
extern const tuff_step tuff_yield_syntax[];

/* (%i, %j), all of type index. */
tuff_declared_list tuff_parse_counters(tuff_parser *p);

/* The rest of an scf.for or affine.for after its bounds: iter_args(%a = %x) -> (t), if it is there.
 * The values join `group`, and the arguments are added to `arguments`. */
void tuff_parse_iter_args(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                          tuff_declared_list *arguments);
void tuff_print_iter_args(tuff_printer *p, const tuff_op *op, tuff_span initial);

/* Gives these types to the operands of `group` and to the last of `arguments`. */
void tuff_type_assignments(tuff_parser *p, tuff_parsed_op *op, uint32_t group,
                           tuff_declared_list *arguments, tuff_types types);

/* The dictionary of indexing maps and iterator types, which custom form writes with strings. */
void tuff_parse_loop_traits(tuff_parser *p, tuff_parsed_op *op, const tuff_enum *iterator_types);
const tuff_attr *tuff_cases_as_strings(tuff_printer *p, const tuff_attr *list);

/* {...} else {...} */
void tuff_parse_arms(tuff_parser *p, tuff_parsed_op *op, tuff_opcode terminator);
void tuff_print_arms(tuff_printer *p, const tuff_op *op);

/* " -> t", or nothing. */
void tuff_print_result_types(tuff_printer *p, const tuff_op *op);
/* A space, and a region whose arguments have been shown. */
void tuff_print_body(tuff_printer *p, const tuff_op *op, uint32_t region);

/* The operands in `passed` must have the types of `receivers`, which belong to `receiver`. */
void tuff_verify_passed(tuff_module *module, const tuff_op *op, tuff_span passed,
                        tuff_values receivers, const char *receiver);

/* A terminator must end a region of one of these ops. */
#define TUFF_PARENTS(...) ((const tuff_opcode[]){__VA_ARGS__, TUFF_FOREIGN})
void tuff_verify_ends_region_of(tuff_module *module, const tuff_op *op, const tuff_opcode *parents);

/* The region must be one block, with that many arguments and that terminator, which is returned. */
const tuff_op *tuff_verify_body(tuff_module *module, const tuff_op *op, uint32_t region,
                                uint32_t argument_count, tuff_opcode terminator);
/* The same, and the terminator must pass the op's results. */
void tuff_verify_yielding_body(tuff_module *module, const tuff_op *op, uint32_t region,
                               uint32_t argument_count, tuff_opcode terminator);
void tuff_verify_arms(tuff_module *module, const tuff_op *op, tuff_opcode terminator);
/* A body that takes a counter and then the carried values. */
void tuff_verify_counted_loop(tuff_module *module, const tuff_op *op, tuff_span initial,
                              const tuff_type *counter, tuff_opcode terminator);
void tuff_verify_step(tuff_module *module, const tuff_op *op, int64_t step);
/* Every argument of the op's body, but for shared_outs, must be an index. */
void tuff_verify_counters(tuff_module *module, const tuff_op *op);

#endif
