// Rows drawn without a placement: each is layers of darts, a Poisson number to a layer, at uniform nodes.
// A position is a layer and a block of four words. A layer's first word, the high half of a uniform,
// decides how many darts it has, and the other words are the darts.

constexpr u32 BLOCK_BITS = 5, LAST_BLOCK = (1u << BLOCK_BITS) - 1, TABLE_LENGTH = 4 << BLOCK_BITS;
constexpr u32 ARRIVALS = 0x80000000u;
constexpr u64 LAYER = 1ull << 32;

struct DirectRows {
  const Job& job;
  u64 trial;
  u64 threshold;
  u32 function, position, high_half;

  __device__ __forceinline__ void set_threshold(u64 to) { threshold = to, __syncthreads(); }
  __device__ __forceinline__ u64 wider(u64 from) const { return least(from + LAYER, job.top); }

  __device__ __forceinline__ u32 length() const { return 1; }
  __device__ __forceinline__ bool is_exhausted() const {
    if constexpr (CRITICAL || MIXED) return layer_start() >= threshold;
    return position >> BLOCK_BITS >= (u32)(threshold >> 32);
  }

  __device__ __forceinline__ void open_part(u32 k, u32, u32) {
    function = k, position = 0;
    if constexpr (MIXED) threshold = job.thresholds[k];
  }
  // A function that has lost a node starts over: lower functions have all the nodes that it tried before.
  __device__ __forceinline__ void open(u32 k, u32) { open_part(k, 0, 1); }

  // Whether every row has all of its first layer, so that `opening` applies.
  __device__ __forceinline__ bool opens_whole() const { return !MIXED && threshold >= LAYER; }

  // What is certain from a row's first block alone. `limits` is the start of the layer table.
  struct Opening { u32 nodes[3]; bool is_empty; };
  __device__ __forceinline__ Opening opening(u32 k, Words limits) const {
    const Words block = philox(job, trial, 0, k);
    Opening known = {{}, block.x < (threshold == LAYER ? limits.x : 0)};
#pragma unroll
    for (int dart = 0; dart < 3; ++dart) {
      const u64 product = (u64)word_of(block, dart + 1) * job.n;
      known.nodes[dart] = block.x > word_of(limits, dart) && (u32)product >= job.uneven ? product >> 32 : NONE;
    }
    return known;
  }

  // Offers the darts of one block to `take(node, dart)` until that returns true.
  template <class Take> __device__ __forceinline__ bool advance(Take take) {
    const Words block = philox(job, trial, position, function);
    const u32 first_word = 4 * (position & LAST_BLOCK), used = words_used(first_word, block.x);
    // Only a layer that the threshold cuts needs its darts' arrivals.
    const bool is_cut = (CRITICAL || MIXED) && threshold - layer_start() < LAYER;
    const Words times = is_cut ? arrivals(position) : Words{};
#pragma unroll
    for (int index = 0; index < 4; ++index) {
      const u64 product = (u64)word_of(block, index) * job.n;
      const bool lands = index < used && (index || first_word) && (u32)product >= job.uneven;
      if (!lands || (is_cut && word_of(times, index) >= (u32)threshold)) continue;
      if (take((u32)(product >> 32), index)) return true;
    }
    position = (used > 4 ? position : position | LAST_BLOCK) + 1;
    return false;
  }

  // Of the dart that is on offer.
  __device__ __forceinline__ u64 level(u32, u32 dart) const { return layer_start() + word_of(arrivals(position), dart); }

 private:
  // How many of the five words from `first_word` on the layer uses. The first is known to be used.
  __device__ __forceinline__ u32 words_used(u32 first_word, u32 drawn) {
    if (first_word == 0) high_half = drawn;
    const Words limits = *(const Words*)(job.layer_table + first_word);
    u32 used = 1 + (high_half > limits.x) + (high_half > limits.y) + (high_half > limits.z) + (high_half > limits.w);
    if (high_half == limits.x || high_half == limits.y || high_half == limits.z || high_half == limits.w) {
      // Once in a billion layers the uniform's low half matters.
      const u32 low_half = arrivals(position & ~LAST_BLOCK).x;
#pragma unroll 1
      for (u32 entry = first_word; entry < first_word + 4; ++entry)
        used += high_half == job.layer_table[entry] && low_half > job.layer_table[TABLE_LENGTH + entry];
    }
    return used;
  }
  __device__ __forceinline__ Words arrivals(u32 at) const { return philox(job, trial, at, function | ARRIVALS); }
  __device__ __forceinline__ u64 layer_start() const { return (position >> BLOCK_BITS) * LAYER; }
  __device__ __forceinline__ static u32 word_of(Words words, int index) {
    return index == 0 ? words.x : index == 1 ? words.y : index == 2 ? words.z : words.w;
  }
};
