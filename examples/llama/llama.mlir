// A Llama with Hugging Face's tensor names: 128 tokens, 32 channels, 2 layers, 4 heads of 8 channels
// that share 2 heads of keys and values, 64 hidden channels, and room for 64 positions.
!words = tensor<128x32xf32>
!scale = tensor<32xf32>
!square = tensor<32x32xf32>
!narrowing = tensor<16x32xf32>
!widening = tensor<64x32xf32>
!returning = tensor<32x64xf32>
!cache = tensor<64x16xf32>
!rows = tensor<?x32xf32>
!matrix = tensor<?x?xf32>
!heads = tensor<?x2x2x8xf32>
!scores = tensor<2x2x?x?xf32>

#both = affine_map<(t, c) -> (t, c)>
#row = affine_map<(t, c) -> (t)>
#column = affine_map<(t, c) -> (c)>

ml_program.global private @model.embed_tokens.weight(#ml_program.extern<!words>) : !words
ml_program.global private @model.layers.0.input_layernorm.weight(#ml_program.extern<!scale>) : !scale
ml_program.global private @model.layers.0.self_attn.q_proj.weight(#ml_program.extern<!square>) : !square
ml_program.global private @model.layers.0.self_attn.k_proj.weight(#ml_program.extern<!narrowing>) : !narrowing
ml_program.global private @model.layers.0.self_attn.v_proj.weight(#ml_program.extern<!narrowing>) : !narrowing
ml_program.global private @model.layers.0.self_attn.o_proj.weight(#ml_program.extern<!square>) : !square
ml_program.global private @model.layers.0.post_attention_layernorm.weight(#ml_program.extern<!scale>) : !scale
ml_program.global private @model.layers.0.mlp.gate_proj.weight(#ml_program.extern<!widening>) : !widening
ml_program.global private @model.layers.0.mlp.up_proj.weight(#ml_program.extern<!widening>) : !widening
ml_program.global private @model.layers.0.mlp.down_proj.weight(#ml_program.extern<!returning>) : !returning
ml_program.global private @model.layers.1.input_layernorm.weight(#ml_program.extern<!scale>) : !scale
ml_program.global private @model.layers.1.self_attn.q_proj.weight(#ml_program.extern<!square>) : !square
ml_program.global private @model.layers.1.self_attn.k_proj.weight(#ml_program.extern<!narrowing>) : !narrowing
ml_program.global private @model.layers.1.self_attn.v_proj.weight(#ml_program.extern<!narrowing>) : !narrowing
ml_program.global private @model.layers.1.self_attn.o_proj.weight(#ml_program.extern<!square>) : !square
ml_program.global private @model.layers.1.post_attention_layernorm.weight(#ml_program.extern<!scale>) : !scale
ml_program.global private @model.layers.1.mlp.gate_proj.weight(#ml_program.extern<!widening>) : !widening
ml_program.global private @model.layers.1.mlp.up_proj.weight(#ml_program.extern<!widening>) : !widening
ml_program.global private @model.layers.1.mlp.down_proj.weight(#ml_program.extern<!returning>) : !returning
ml_program.global private @model.norm.weight(#ml_program.extern<!scale>) : !scale
ml_program.global private @lm_head.weight(#ml_program.extern<!words>) : !words
ml_program.global private mutable @keys0(dense<0.0> : !cache) : !cache
ml_program.global private mutable @values0(dense<0.0> : !cache) : !cache
ml_program.global private mutable @keys1(dense<0.0> : !cache) : !cache
ml_program.global private mutable @values1(dense<0.0> : !cache) : !cache

// x times the transpose of w.
func.func private @linear(%x: !rows, %w: !rows) -> !matrix {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %count = tensor.dim %x, %c0 : !rows
  %width = tensor.dim %w, %c0 : !rows
  %empty = tensor.empty(%count, %width) : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %y = linalg.contract indexing_maps = [affine_map<(t, o, i) -> (t, i)>, affine_map<(t, o, i) -> (o, i)>, affine_map<(t, o, i) -> (t, o)>]
      ins(%x, %w : !rows, !rows) outs(%zeros : !matrix) -> !matrix
  return %y : !matrix
}

// %base plus x times the transpose of w.
func.func private @add_linear(%base: !rows, %x: !matrix, %w: tensor<32x?xf32>) -> !rows {
  %y = linalg.contract indexing_maps = [affine_map<(t, o, i) -> (t, i)>, affine_map<(t, o, i) -> (o, i)>, affine_map<(t, o, i) -> (t, o)>]
      ins(%x, %w : !matrix, tensor<32x?xf32>) outs(%base : !rows) -> !rows
  return %y : !rows
}

func.func private @rms_norm(%x: !rows, %scale: !scale) -> !rows {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %channels = arith.constant 32.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %count = tensor.dim %x, %c0 : !rows
  %empty = tensor.empty(%count) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %squares = arith.mulf %x, %x : !rows
  %sums = linalg.reduce { arith.addf } ins(%squares : !rows) outs(%zeros : tensor<?xf32>) dimensions = [1]
  %y = linalg.generic {indexing_maps = [#row, #column, #both], iterator_types = ["parallel", "parallel"]}
      ins(%sums, %scale : tensor<?xf32>, !scale) outs(%x : !rows) {
  ^bb0(%sum: f32, %weight: f32, %value: f32):
    %mean = arith.divf %sum, %channels : f32
    %safe = arith.addf %mean, %epsilon : f32
    %factor = math.rsqrt %safe : f32
    %unit = arith.mulf %value, %factor : f32
    %scaled = arith.mulf %unit, %weight : f32
    linalg.yield %scaled : f32
  } -> !rows
  return %y : !rows
}

// Rotary embedding: turns channels d and d + 4 of each head by the position times 10000^(-d / 4).
func.func private @rotate(%x: !matrix, %start: index) -> !matrix {
  %c4 = arith.constant 4 : index
  %tenth = arith.constant 0.1 : f32
  %y = linalg.generic {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]} outs(%x : !matrix) {
  ^bb0(%value: f32):
    %t = linalg.index 0 : index
    %c = linalg.index 1 : index
    %partner = arith.xori %c, %c4 : index
    %other = tensor.extract %x[%t, %partner] : !matrix
    %negated = arith.negf %other : f32
    %is_first = arith.cmpi ult, %c, %partner : index
    %turned = arith.select %is_first, %negated, %other : f32
    %d = arith.remui %c, %c4 : index
    %d_word = arith.index_cast %d : index to i32
    %frequency = math.fpowi %tenth, %d_word : f32, i32
    %place = arith.addi %start, %t : index
    %place_word = arith.index_cast %place : index to i32
    %position = arith.sitofp %place_word : i32 to f32
    %angle = arith.mulf %position, %frequency : f32
    %sine, %cosine = math.sincos %angle : f32
    %along = arith.mulf %value, %cosine : f32
    %across = arith.mulf %turned, %sine : f32
    %sum = arith.addf %along, %across : f32
    linalg.yield %sum : f32
  } -> !matrix
  return %y : !matrix
}

// Puts the rows in the cache from %start. Gives the cache, and the part of it that is now in use.
func.func private @append(%cache: !cache, %new: !matrix, %start: index) -> (!cache, tensor<?x2x8xf32>) {
  %c0 = arith.constant 0 : index
  %count = tensor.dim %new, %c0 : !matrix
  %length = arith.addi %start, %count : index
  %rows = tensor.cast %new : !matrix to tensor<?x16xf32>
  %updated = tensor.insert_slice %rows into %cache[%start, 0] [%count, 16] [1, 1] : tensor<?x16xf32> into !cache
  %used = tensor.extract_slice %updated[0, 0] [%length, 16] [1, 1] : !cache to tensor<?x16xf32>
  %heads = tensor.expand_shape %used [[0], [1, 2]] output_shape [%length, 2, 8] : tensor<?x16xf32> into tensor<?x2x8xf32>
  return %updated, %heads : !cache, tensor<?x2x8xf32>
}

// Token t looks at positions s, in head g of those that share the keys and values of head h.
func.func private @attend(%queries: !matrix, %keys: tensor<?x2x8xf32>, %values: tensor<?x2x8xf32>, %start: index) -> !matrix {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.35355339 : f32
  %hidden = arith.constant -1.0e30 : f32
  %count = tensor.dim %queries, %c0 : !matrix
  %length = tensor.dim %keys, %c0 : tensor<?x2x8xf32>
  %rows = tensor.cast %queries : !matrix to !rows
  %q = tensor.expand_shape %rows [[0], [1, 2, 3]] output_shape [%count, 2, 2, 8] : !rows into !heads
  %empty = tensor.empty(%count, %length) : !scores
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !scores) -> !scores
  %products = linalg.contract indexing_maps = [affine_map<(h, g, t, s, d) -> (t, h, g, d)>, affine_map<(h, g, t, s, d) -> (s, h, d)>, affine_map<(h, g, t, s, d) -> (h, g, t, s)>]
      ins(%q, %keys : !heads, tensor<?x2x8xf32>) outs(%zeros : !scores) -> !scores
  %masked = linalg.generic {indexing_maps = [affine_map<(h, g, t, s) -> (h, g, t, s)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%products : !scores) {
  ^bb0(%product: f32):
    %t = linalg.index 2 : index
    %s = linalg.index 3 : index
    %place = arith.addi %start, %t : index
    %is_seen = arith.cmpi ule, %s, %place : index
    %scaled = arith.mulf %product, %scale : f32
    %score = arith.select %is_seen, %scaled, %hidden : f32
    linalg.yield %score : f32
  } -> !scores
  %shares = linalg.softmax dimension(3) ins(%masked : !scores) outs(%empty : !scores) -> !scores
  %blank = linalg.fill ins(%zero : f32) outs(%q : !heads) -> !heads
  %mixed = linalg.contract indexing_maps = [affine_map<(t, h, g, d, s) -> (h, g, t, s)>, affine_map<(t, h, g, d, s) -> (s, h, d)>, affine_map<(t, h, g, d, s) -> (t, h, g, d)>]
      ins(%shares, %values : !scores, tensor<?x2x8xf32>) outs(%blank : !heads) -> !heads
  %flat = tensor.collapse_shape %mixed [[0], [1, 2, 3]] : !heads into !rows
  %y = tensor.cast %flat : !rows to !matrix
  return %y : !matrix
}

func.func private @layer(%x: !rows, %start: index, %keys: !cache, %values: !cache,
    %norm: !scale, %q: !square, %k: !narrowing, %v: !narrowing, %o: !square,
    %mlp_norm: !scale, %gate: !widening, %up: !widening, %down: !returning) -> (!rows, !cache, !cache) {
  %wq = tensor.cast %q : !square to !rows
  %wk = tensor.cast %k : !narrowing to !rows
  %wv = tensor.cast %v : !narrowing to !rows
  %wo = tensor.cast %o : !square to tensor<32x?xf32>
  %wgate = tensor.cast %gate : !widening to !rows
  %wup = tensor.cast %up : !widening to !rows
  %wdown = tensor.cast %down : !returning to tensor<32x?xf32>

  %a = call @rms_norm(%x, %norm) : (!rows, !scale) -> !rows
  %new_queries = call @linear(%a, %wq) : (!rows, !rows) -> !matrix
  %new_keys = call @linear(%a, %wk) : (!rows, !rows) -> !matrix
  %new_values = call @linear(%a, %wv) : (!rows, !rows) -> !matrix
  %queries = call @rotate(%new_queries, %start) : (!matrix, index) -> !matrix
  %turned_keys = call @rotate(%new_keys, %start) : (!matrix, index) -> !matrix
  %all_keys:2 = call @append(%keys, %turned_keys, %start) : (!cache, !matrix, index) -> (!cache, tensor<?x2x8xf32>)
  %all_values:2 = call @append(%values, %new_values, %start) : (!cache, !matrix, index) -> (!cache, tensor<?x2x8xf32>)
  %mixed = call @attend(%queries, %all_keys#1, %all_values#1, %start) : (!matrix, tensor<?x2x8xf32>, tensor<?x2x8xf32>, index) -> !matrix
  %y = call @add_linear(%x, %mixed, %wo) : (!rows, !matrix, tensor<32x?xf32>) -> !rows

  %b = call @rms_norm(%y, %mlp_norm) : (!rows, !scale) -> !rows
  %gates = call @linear(%b, %wgate) : (!rows, !rows) -> !matrix
  %ups = call @linear(%b, %wup) : (!rows, !rows) -> !matrix
  %hidden = linalg.generic {indexing_maps = [#both, #both], iterator_types = ["parallel", "parallel"]}
      ins(%gates : !matrix) outs(%ups : !matrix) {
  ^bb0(%g: f32, %u: f32):
    %one = arith.constant 1.0 : f32
    %negated = arith.negf %g : f32
    %exponential = math.exp %negated : f32
    %divisor = arith.addf %one, %exponential : f32
    %silu = arith.divf %g, %divisor : f32
    %gated = arith.mulf %silu, %u : f32
    linalg.yield %gated : f32
  } -> !matrix
  %z = call @add_linear(%y, %hidden, %wdown) : (!rows, !matrix, tensor<32x?xf32>) -> !rows
  return %z, %all_keys#0, %all_values#0 : !rows, !cache, !cache
}

// Takes any number of tokens, which follow %start others, and gives the logits of the next.
func.func @forward(%tokens: tensor<?xi32>, %start: index) -> tensor<1x128xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = tensor.dim %tokens, %c0 : tensor<?xi32>
  %words = ml_program.global_load_const @model.embed_tokens.weight : !words
  %x0 = tensor.generate %count {
  ^bb0(%t: index, %c: index):
    %token = tensor.extract %tokens[%t] : tensor<?xi32>
    %word = arith.index_cast %token : i32 to index
    %value = tensor.extract %words[%word, %c] : !words
    tensor.yield %value : f32
  } : !rows

  %norm0 = ml_program.global_load_const @model.layers.0.input_layernorm.weight : !scale
  %q0 = ml_program.global_load_const @model.layers.0.self_attn.q_proj.weight : !square
  %k0 = ml_program.global_load_const @model.layers.0.self_attn.k_proj.weight : !narrowing
  %v0 = ml_program.global_load_const @model.layers.0.self_attn.v_proj.weight : !narrowing
  %o0 = ml_program.global_load_const @model.layers.0.self_attn.o_proj.weight : !square
  %mlp_norm0 = ml_program.global_load_const @model.layers.0.post_attention_layernorm.weight : !scale
  %gate0 = ml_program.global_load_const @model.layers.0.mlp.gate_proj.weight : !widening
  %up0 = ml_program.global_load_const @model.layers.0.mlp.up_proj.weight : !widening
  %down0 = ml_program.global_load_const @model.layers.0.mlp.down_proj.weight : !returning
  %keys0 = ml_program.global_load @keys0 : !cache
  %values0 = ml_program.global_load @values0 : !cache
  %x1, %more_keys0, %more_values0 = call @layer(%x0, %start, %keys0, %values0, %norm0, %q0, %k0, %v0, %o0, %mlp_norm0, %gate0, %up0, %down0)
      : (!rows, index, !cache, !cache, !scale, !square, !narrowing, !narrowing, !square, !scale, !widening, !widening, !returning) -> (!rows, !cache, !cache)
  ml_program.global_store @keys0 = %more_keys0 : !cache
  ml_program.global_store @values0 = %more_values0 : !cache

  %norm1 = ml_program.global_load_const @model.layers.1.input_layernorm.weight : !scale
  %q1 = ml_program.global_load_const @model.layers.1.self_attn.q_proj.weight : !square
  %k1 = ml_program.global_load_const @model.layers.1.self_attn.k_proj.weight : !narrowing
  %v1 = ml_program.global_load_const @model.layers.1.self_attn.v_proj.weight : !narrowing
  %o1 = ml_program.global_load_const @model.layers.1.self_attn.o_proj.weight : !square
  %mlp_norm1 = ml_program.global_load_const @model.layers.1.post_attention_layernorm.weight : !scale
  %gate1 = ml_program.global_load_const @model.layers.1.mlp.gate_proj.weight : !widening
  %up1 = ml_program.global_load_const @model.layers.1.mlp.up_proj.weight : !widening
  %down1 = ml_program.global_load_const @model.layers.1.mlp.down_proj.weight : !returning
  %keys1 = ml_program.global_load @keys1 : !cache
  %values1 = ml_program.global_load @values1 : !cache
  %x2, %more_keys1, %more_values1 = call @layer(%x1, %start, %keys1, %values1, %norm1, %q1, %k1, %v1, %o1, %mlp_norm1, %gate1, %up1, %down1)
      : (!rows, index, !cache, !cache, !scale, !square, !narrowing, !narrowing, !square, !scale, !widening, !widening, !returning) -> (!rows, !cache, !cache)
  ml_program.global_store @keys1 = %more_keys1 : !cache
  ml_program.global_store @values1 = %more_values1 : !cache

  %norm = ml_program.global_load_const @model.norm.weight : !scale
  %head = ml_program.global_load_const @lm_head.weight : !words
  %t = arith.subi %count, %c1 : index
  %y = call @rms_norm(%x2, %norm) : (!rows, !scale) -> !rows
  %row = tensor.extract_slice %y[%t, 0] [1, 32] [1, 1] : !rows to tensor<1x32xf32>
  %last = tensor.cast %row : tensor<1x32xf32> to !rows
  %w = tensor.cast %head : !words to !rows
  %products = call @linear(%last, %w) : (!rows, !rows) -> !matrix
  %logits = tensor.cast %products : !matrix to tensor<1x128xf32>
  return %logits : tensor<1x128xf32>
}
