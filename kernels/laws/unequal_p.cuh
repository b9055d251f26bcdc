// Bernoulli's bit planes, compared with a threshold of each message's own. Nothing is stored.

#include "../rows/by_word.cuh"
#include "bernoulli.cuh"

struct UnequalP : RowSource {
  INLINE void set_threshold(u64) { __syncthreads(); }

  INLINE u32 holders(u32 message, u32 word, u32 among) const {
    const u64 threshold = arguments.message_thresholds[message];
    u32 held = threshold ? among : 0;
    u32 tied = held;
    for (u32 depth = 0; tied && depth < DEPTHS; ++depth) {
      const Words limit = {limit_plane(threshold, 4 * depth), limit_plane(threshold, 4 * depth + 1),
                           limit_plane(threshold, 4 * depth + 2), limit_plane(threshold, 4 * depth + 3)};
      compare_planes(philox(arguments, trial, word + depth * DEPTH_STEP, message), limit, held, tied);
    }
    return held;
  }
};

using Rows = RowsByWord<UnequalP>;
