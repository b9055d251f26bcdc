// A row source for tests: a function's "messages" are the nodes that cover it.

#include "../../kernels/rows/interface.cuh"

struct ListedRows : RowSource {
  const u32* nodes;

  INLINE void set_threshold(u64) { __syncthreads(); }
  INLINE u32 length() const { return 1; }
  INLINE bool is_exhausted() const { return true; }
  INLINE void open_part(u32 function, u32, u32) { nodes = arguments.functions + function * INPUTS; }
  INLINE void open(u32 function, u32) { open_part(function, 0, 1); }
  INLINE bool is_held(u32) const { return true; }

  template <class Take> INLINE bool advance(Take take) {
    for (int slot = 0; slot < INPUTS; ++slot)
      if (take(nodes[slot], 0)) return true;
    return false;
  }
};

using Rows = ListedRows;
