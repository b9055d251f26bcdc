// The messages that no node holds. The row source supplies the tables `functions` and `first_uses`.

#include "workspace.cuh"

// Adds them to their trials' counts. Each is counted by the first function that needs it, which is isolated
// if the message is missing.
template <class Rows> INLINE void count_missing(Rows& rows, Workspace work, u32 isolated) {
  const KernelArguments& arguments = rows.arguments;
  for (u32 item = threadIdx.x; item < isolated * INPUTS; item += blockDim.x) {
    const u32 block_function = work.entries[work.functions - 1 - item / INPUTS].function;
    const u32 function = rows.turn_to(block_function);
    const u32 slot = item % INPUTS;
    const bool is_first_use = (arguments.first_uses[function] >> slot) & 1;
    if (is_first_use && !rows.is_held(arguments.functions[function * INPUTS + slot]))
      count_up(counts_of(block_function).missing);
  }
}
