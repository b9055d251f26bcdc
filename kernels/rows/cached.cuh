// Wraps a row source whose scans are long, for trials whose search reads most rows several times.
// It scans every row once before greedy, and keeps the nodes in greedy's order. A row that is too long
// for its place in the cache is left to the source each time.

#include "interface.cuh"

// A cached row ends at the first NONE. This is the first word of a row that is not cached.
constexpr u32 TOO_LONG = NONE - 1;

template <class Source> struct CachedRows : Source {
  using Source::arguments;
  u32* cache;
  const Words* next;  // null while the source does the scan
  bool has_ended;

  INLINE void prepare(Workspace work) {
    Source::prepare(work);
    cache = work.row_cache;
    for (u32 function = threadIdx.x; function < arguments.K; function += blockDim.x) fill_row(function);
    __syncthreads();
  }

  INLINE u32 length() const { return 1; }
  INLINE bool is_exhausted() const { return next ? has_ended : Source::is_exhausted(); }
  INLINE void open_part(u32 function, u32, u32) { open(function, NONE); }

  // A function that has lost a node starts over: lower functions have all the nodes that it tried before.
  INLINE void open(u32 function, u32) {
    const u32* const row = row_of(function);
    next = row[0] == TOO_LONG ? nullptr : (const Words*)row;
    if (!next) Source::open(function, NONE);
  }

  template <class Take> INLINE bool advance(Take take) {
    if (!next) return Source::advance(take);
    const Words nodes = *next++;
    has_ended = true;
#pragma unroll
    for (int index = 0; index < 4; ++index) {
      if (word_of(nodes, index) == NONE) return false;
      if (take(word_of(nodes, index), 0)) return true;
    }
    has_ended = false;
    return false;
  }

 private:
  INLINE u32* row_of(u32 function) const { return cache + (u64)function * arguments.cached_row_words; }

  INLINE void fill_row(u32 function) {
    u32* const row = row_of(function);
    u32 size = 0;
    auto keep = [&](u32 node, u32) {
      row[size++] = node;
      return size == arguments.cached_row_words;
    };
    Source::open(function, NONE);
    while (!Source::advance(keep) && !Source::is_exhausted()) {}
    if (size < arguments.cached_row_words) {
      row[size] = NONE;
    } else {
      row[0] = TOO_LONG;
    }
  }
};
