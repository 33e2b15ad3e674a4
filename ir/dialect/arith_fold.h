/* The identities of the arith dialect: each is the `fold` of some rows. */
#ifndef TUFF_IR_DIALECT_ARITH_FOLD_H
#define TUFF_IR_DIALECT_ARITH_FOLD_H

#include "ir/builder.h"

typedef tuff_value *tuff_fold_fn(tuff_builder *b, tuff_op *op);

tuff_fold_fn tuff_fold_addi, tuff_fold_subi, tuff_fold_muli, tuff_fold_xori, tuff_fold_lattice;
tuff_fold_fn tuff_fold_quotient, tuff_fold_remainder, tuff_fold_shift, tuff_fold_cmpi;
tuff_fold_fn tuff_fold_addf, tuff_fold_subf, tuff_fold_mulf, tuff_fold_divf, tuff_fold_negf;
tuff_fold_fn tuff_fold_extremum, tuff_fold_cmpf, tuff_fold_select;
tuff_fold_fn tuff_fold_extension, tuff_fold_trunci, tuff_fold_truncf, tuff_fold_index_cast;
tuff_fold_fn tuff_fold_bitcast, tuff_fold_ori;

#endif
