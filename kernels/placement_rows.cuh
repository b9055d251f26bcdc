// Rows read from a real placement, whose cells are drawn bit plane by bit plane, only as far as needed.
// A word is 32 nodes, and a position is a word and a depth: which four planes of it.

constexpr u32 DEPTHS = 10, DEPTH_SHIFT = 28, DEEPER = 1u << DEPTH_SHIFT;

// For each depth, four bits of threshold - 1, each filling a word.
__shared__ Words limit_planes[DEPTHS];

// Cells stay alive until they exceed threshold - 1.
__device__ __forceinline__ void compare_planes(Words bits, Words limit, u32& alive, u32& tied) {
  u32 above = bits.w & ~limit.w;
  above = (bits.z & ~limit.z) | (above & ~(bits.z ^ limit.z));
  above = (bits.y & ~limit.y) | (above & ~(bits.y ^ limit.y));
  above = (bits.x & ~limit.x) | (above & ~(bits.x ^ limit.x));
  alive &= ~(tied & above);
  tied &= ~(bits.x ^ limit.x) & ~(bits.y ^ limit.y) & ~(bits.z ^ limit.z) & ~(bits.w ^ limit.w);
}

struct PlacementRows {
  const Job& job;
  u64 trial;
  u32 everyone;  // all 32 nodes, or none if the threshold is 0
  u32 messages[INPUTS], tied[INPUTS], alive, position, words_left;

  // The whole block calls this, and no thread may be in a scan.
  __device__ __forceinline__ void set_threshold(u64 threshold) {
    everyone = threshold ? NONE : 0;
    for (u32 plane = threadIdx.x; plane < 4 * DEPTHS; plane += blockDim.x)
      ((u32*)limit_planes)[plane] = 0u - (u32)((threshold - 1) >> (4 * DEPTHS - 1 - plane) & 1);
    __syncthreads();
  }
  __device__ __forceinline__ u64 wider(u64 threshold) const { return least(threshold + threshold / 8 + 1, job.top); }

  __device__ __forceinline__ u32 length() const { return job.words; }
  __device__ __forceinline__ bool is_exhausted() const { return words_left == 0; }

  __device__ __forceinline__ void open_part(u32 function, u32 word, u32 words) {
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot)
      messages[slot] = job.functions[function * INPUTS + slot], tied[slot] = NONE;
    position = word, words_left = words, alive = everyone;
  }
  // Greedy's scan, from its start or else from the word of a node that the function has lost.
  __device__ __forceinline__ void open(u32 function, u32 lost) {
    u32 first = __umulhi(function * 0x9E3779B9u, job.words), word = lost == NONE ? first : lost / 32;
    open_part(function, word, first - word + (word < first ? 0 : job.words));
  }

  // Scans on a little, and offers what it finds to `take(node, 0)` until that returns true.
  // Every step is the same work, and finds wait for the end of the burst, so a warp stays together.
  template <class Take> __device__ __forceinline__ bool advance(Take take) {
    u32 found, word, steps = job.burst;
    do {
      Words limit = limit_planes[position >> DEPTH_SHIFT];
      u32 any_tied = 0;
#pragma unroll
      for (int slot = 0; slot < INPUTS; ++slot) {
        compare_planes(philox(job, trial, position, messages[slot]), limit, alive, tied[slot]);
        any_tied |= tied[slot];
      }
      const bool is_open = (alive & any_tied) && position < (DEPTHS - 1) * DEEPER;
      word = position % DEEPER, found = is_open ? 0 : alive, words_left -= !is_open;
      position = is_open ? position + DEEPER : word + 1 == job.words ? 0 : word + 1;
      alive = is_open ? alive : everyone;
#pragma unroll
      for (int slot = 0; slot < INPUTS; ++slot) tied[slot] = is_open ? tied[slot] : NONE;
    } while (least(--steps, words_left) && !found);
    for (; found; found &= found - 1) {
      u32 node = 32 * word + __ffs(found) - 1;
      if (node < job.n && take(node, 0)) return true;
    }
    return false;
  }

  __device__ __forceinline__ u32 holders(u32 message, u32 word, u32 among) const {
    u32 held = among & everyone, still_tied = held;
    for (u32 depth = 0; still_tied && depth < DEPTHS; ++depth)
      compare_planes(philox(job, trial, word + depth * DEEPER, message), limit_planes[depth], held, still_tied);
    return held;
  }

  // The largest uniform among the node's cells of the function's messages.
  __device__ __forceinline__ u64 level(u32 node, u32) const {
    u64 uniforms[INPUTS] = {}, largest = 0;
#pragma unroll 1
    for (u32 depth = 0, bit = node % 32; depth < DEPTHS; ++depth) {
#pragma unroll
      for (int slot = 0; slot < INPUTS; ++slot) {
        Words r = philox(job, trial, node / 32 + depth * DEEPER, messages[slot]);
        u32 nibble = (r.x >> bit & 1) << 3 | (r.y >> bit & 1) << 2 | (r.z >> bit & 1) << 1 | (r.w >> bit & 1);
        uniforms[slot] = uniforms[slot] << 4 | nibble;
      }
    }
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot) largest = most(largest, uniforms[slot]);
    return largest;
  }
};
