// The rows of any law that lists each message's nodes. It suits few copies on many nodes, since no scan grows with n.
// `Law` is a RowSource with `SortedList nodes_of(message)` and `bool has_failed(node)`.

#include "../sorted_lists.cuh"
#include "interface.cuh"

template <class Law> struct RowsByList : Law {
  using Law::arguments;
  SortedList lists[INPUTS];  // the first is the shortest, and its nodes are looked up in the others
  u32 index;
  u32 nodes_left;

  // Lists never serve critical trials, so their threshold is the launch's.
  INLINE void set_threshold(u64) { __syncthreads(); }

  INLINE u32 length() const { return 1; }
  INLINE bool is_exhausted() const { return nodes_left == 0; }

  INLINE void open_part(u32 function, u32, u32) {
#pragma unroll
    for (int slot = 0; slot < INPUTS; ++slot) {
      const SortedList list = this->nodes_of(arguments.functions[function * INPUTS + slot]);
      const bool is_shortest = slot && list.size < lists[0].size;
      lists[slot] = is_shortest ? lists[0] : list;
      if (is_shortest) lists[0] = list;
    }
    index = 0;
    nodes_left = lists[0].size;
  }

  // A function that has lost a node starts over: lower functions have all the nodes that it tried before.
  INLINE void open(u32 function, u32) {
    open_part(function, 0, 1);
    index = lists[0].count_below(32 * greedy_span(function, NONE, arguments.words).first);
  }

  template <class Take> INLINE bool advance(Take take) {
    if (nodes_left == 0) return false;
    if (index == lists[0].size) index = 0;
    const u32 node = lists[0].numbers[index++];
    --nodes_left;
    bool covers = !this->has_failed(node);
#pragma unroll
    for (int slot = 1; slot < INPUTS; ++slot) covers = covers && lists[slot].contains(node);
    return covers && take(node, 0);
  }

  INLINE bool is_held(u32 message) const {
    const SortedList list = this->nodes_of(message);
    for (u32 place = 0; place < list.size; ++place)
      if (!this->has_failed(list.numbers[place])) return true;
    return false;
  }
};
