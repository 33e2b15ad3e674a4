#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_atomic_float : require
// A fixed grid strides over the input; each subgroup adds its sum to the total.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { vec4 x[]; };
layout(binding = 1) buffer Y { float total; };
layout(push_constant) uniform P { uint n; };
void main() {
  vec4 sum = vec4(0);
  for (uint i = gl_GlobalInvocationID.x; i < n / 4; i += gl_NumWorkGroups.x * 256) sum += x[i];
  float all = subgroupAdd(sum.x + sum.y + sum.z + sum.w);
  if (subgroupElect()) atomicAdd(total, all);
}
