// A row source for tests: a function's "messages" are the nodes that cover it.
struct ListedRows : PlacementRows {
  __device__ u32 length() const { return 1; }
  __device__ void open(u32 function, u32) { open_part(function, 0, 1); }
  template <class Take> __device__ bool advance(Take take) {
    words_left = 0;
    for (u32 node : messages)
      if (take(node, 0)) return true;
    return false;
  }
};

__device__ void offer_functions(ListedRows& rows, Workspace work, u32 first, u32 end, Leftovers& left) {
  propose(rows, work, end - first, [&](u32 item) { return first + item; }, left);
}
