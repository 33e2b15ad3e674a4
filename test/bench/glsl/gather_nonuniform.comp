#version 450
#extension GL_EXT_nonuniform_qualifier : require
// The same work as @gather_nonuniform in gather.mlir.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer T { float values[]; } tables[32];
layout(binding = 1) readonly buffer W { uint which[]; };
layout(binding = 2) writeonly buffer Y { float sums[]; };
void main() {
  uint i = gl_GlobalInvocationID.x, t = which[i];
  float sum = 0;
  for (uint k = 0; k < 128; k++) sum += tables[nonuniformEXT(t)].values[(i + k * 2048) % 262144];
  sums[i] = sum;
}
