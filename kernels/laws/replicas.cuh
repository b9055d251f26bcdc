// Each message is on exactly r nodes: its first r distinct darts. A thread draws a message.
// The host defines AS_LISTS, which picks the form in which a trial's placement is kept, and UNEQUAL_REPLICAS:
// each message has its own r, the step from its entry of `copies_before` to the next. Otherwise r is the threshold.

#include "../rows/by_list.cuh"
#include "../rows/by_word.cuh"
#include "darts.cuh"

INLINE Choice replicas_of(const KernelArguments& arguments, u32 message, u32 threshold) {
  const u64* const before = arguments.copies_before + message;
  return {message, arguments.nodes_before_failures, UNEQUAL_REPLICAS ? (u32)(before[1] - before[0]) : threshold};
}

#if AS_LISTS

struct ReplicaLists : RowSource {
  u32* nodes;

  INLINE void prepare(Workspace work) {
    nodes = (u32*)work.scratch;
    for (u32 message = threadIdx.x; message < arguments.m; message += blockDim.x)
      choose_into_list(arguments, trial, replicas_of(arguments, message, arguments.threshold), list_of(message));
    __syncthreads();
  }
  INLINE SortedList nodes_of(u32 message) const {
    return {list_of(message), replicas_of(arguments, message, arguments.threshold).count};
  }
  INLINE bool has_failed(u32 node) const { return node >= arguments.n; }

 private:
  INLINE u32* list_of(u32 message) const {
    return nodes + (UNEQUAL_REPLICAS ? arguments.copies_before[message] : (u64)message * (u32)arguments.threshold);
  }
};

using Rows = RowsByList<ReplicaLists>;

#else

struct ReplicaBitmaps : StoredBitmaps {
  INLINE void prepare(Workspace work) {
    bitmaps = (u32*)work.scratch;
    for (u32 message = threadIdx.x; message < arguments.m; message += blockDim.x) {
      const Choice choice = replicas_of(arguments, message, threshold);
      choose_into_bitmap(arguments, trial, choice, bitmap_of(message), arguments.words);
    }
    __syncthreads();
  }
};

using Rows = RowsByWord<ReplicaBitmaps>;

#endif
