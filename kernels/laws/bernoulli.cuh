// Each node holds each message independently: when the cell's 40-bit uniform is below the threshold.
// The uniforms are drawn in bit planes, top bit first, and only until the comparison is settled.
// One Philox call gives four planes of one word of 32 nodes. Its position is the word and the depth.

#include "../philox.cuh"

constexpr u32 DEPTHS = 10;
constexpr u32 DEPTH_SHIFT = 28;
constexpr u32 DEPTH_STEP = 1u << DEPTH_SHIFT;

// Four of `limit_plane` for each depth, where all messages have one threshold.
__shared__ Words limit_planes[DEPTHS];

// Compares four more planes. A cell is `alive` until it exceeds the limit, and `tied` while it equals it.
INLINE void compare_planes(Words bits, Words limit, u32& alive, u32& tied) {
  u32 above = bits.w & ~limit.w;
  above = (bits.z & ~limit.z) | (above & ~(bits.z ^ limit.z));
  above = (bits.y & ~limit.y) | (above & ~(bits.y ^ limit.y));
  above = (bits.x & ~limit.x) | (above & ~(bits.x ^ limit.x));
  alive &= ~(tied & above);
  tied &= ~(bits.x ^ limit.x) & ~(bits.y ^ limit.y) & ~(bits.z ^ limit.z) & ~(bits.w ^ limit.w);
}

// One bit of the largest uniform that is held, in every place of a word.
INLINE u32 limit_plane(u64 threshold, u32 plane) {
  return (((threshold - 1) >> (4 * DEPTHS - 1 - plane)) & 1) ? ALL_BITS : 0;
}

// The whole block calls this. It ends in a barrier.
INLINE void set_limit_planes(u64 threshold) {
  for (u32 plane = threadIdx.x; plane < 4 * DEPTHS; plane += blockDim.x)
    ((u32*)limit_planes)[plane] = limit_plane(threshold, plane);
  __syncthreads();
}

// Which of the nodes `among`, in one word, hold the message.
INLINE u32 bernoulli_holders(const KernelArguments& arguments, u64 trial, u32 message, u32 word, u32 among) {
  u32 held = among;
  u32 tied = among;
  for (u32 depth = 0; tied && depth < DEPTHS; ++depth)
    compare_planes(philox(arguments, trial, word + depth * DEPTH_STEP, message), limit_planes[depth], held, tied);
  return held;
}

// The four bits that some planes give to one node of their word.
INLINE u32 nibble_of(Words planes, u32 bit) {
  return (((planes.x >> bit) & 1) << 3) | (((planes.y >> bit) & 1) << 2) | (((planes.z >> bit) & 1) << 1) |
         ((planes.w >> bit) & 1);
}

// The largest uniform among one node's cells of some messages.
template <int COUNT>
INLINE u64 largest_uniform(const KernelArguments& arguments, u64 trial, const u32 (&messages)[COUNT], u32 node) {
  u64 uniforms[COUNT] = {};
#pragma unroll 1
  for (u32 depth = 0; depth < DEPTHS; ++depth) {
#pragma unroll
    for (int slot = 0; slot < COUNT; ++slot) {
      const Words planes = philox(arguments, trial, node / 32 + depth * DEPTH_STEP, messages[slot]);
      uniforms[slot] = (uniforms[slot] << 4) | nibble_of(planes, node % 32);
    }
  }
  u64 largest = 0;
#pragma unroll
  for (int slot = 0; slot < COUNT; ++slot) largest = max_of(largest, uniforms[slot]);
  return largest;
}
