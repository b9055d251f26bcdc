// The rows of any law that can say which nodes of a word hold a message. A piece of a row is a word of 32 nodes.
// `Law` is a RowSource with `set_threshold` and `holders`. Nodes from `arguments.n` on have failed.

#include "interface.cuh"

template <class Law> struct RowsByWord : Law {
  using Law::arguments;
  u32 messages[INPUTS];
  u32 word;
  u32 words_left;

  INLINE u32 length() const { return arguments.words; }
  INLINE bool is_exhausted() const { return words_left == 0; }

  INLINE void open_part(u32 function, u32 first_word, u32 words) {
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot) messages[slot] = arguments.functions[function * INPUTS + slot];
    word = first_word;
    words_left = words;
  }

  INLINE void open(u32 function, u32 lost) {
    const WordSpan span = greedy_span(function, lost, arguments.words);
    open_part(function, span.first, span.count);
  }

  template <class Take> INLINE bool advance(Take take) {
    u32 found;
    u32 first_node;
    u32 steps = arguments.steps_per_scan;
    do {
      first_node = 32 * word;
      found = first_node < arguments.n ? low_bits(arguments.n - first_node) : 0;
#pragma unroll
      for (int slot = 0; slot < INPUTS; ++slot) found = this->holders(messages[slot], word, found);
      word = word + 1 == arguments.words ? 0 : word + 1;
    } while (min_of(--steps, --words_left) && !found);
    for (; found; found &= found - 1)
      if (take(first_node + __ffs(found) - 1, 0)) return true;
    return false;
  }

  INLINE bool is_held(u32 message) const { return is_held_in_some_word(*this, message); }
};

// The part of a law that keeps each trial's placement in the scratch, as a bitmap of the nodes for each message.
struct StoredBitmaps : RowSource {
  u32 threshold;
  u32* bitmaps;

  INLINE void set_threshold(u64 to) {
    threshold = to;
    __syncthreads();
  }
  INLINE u32* bitmap_of(u32 message) const { return bitmaps + (u64)message * arguments.words; }
  INLINE u32 holders(u32 message, u32 word, u32 among) const { return bitmap_of(message)[word] & among; }
};
