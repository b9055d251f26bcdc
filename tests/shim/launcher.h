// Follows the kernels' text, and launches them for fake_cupy.py.

constexpr size_t SHARED_BYTES = 1 << 18;
constexpr size_t GUARD_BYTES = 4096;
constexpr int GARBAGE = 0xa5;
__shared__ Words shared_memory[(SHARED_BYTES + GUARD_BYTES) / sizeof(Words)];
// The linker marks the ends of the section of shared variables.
extern "C" __attribute__((visibility("hidden"))) u8 __start_shim_shared[], __stop_shim_shared[];

// Returns null, or what the kernel did wrong.
extern "C" const char* launch(void (*kernel)(KernelArguments), const KernelArguments* arguments,
                              size_t argument_bytes, unsigned blocks, unsigned threads, size_t shared_bytes) {
  static void (*launched)(KernelArguments);
  static KernelArguments copy;
  if (argument_bytes != sizeof(KernelArguments)) return "the host's KernelArguments has another size";
  launched = kernel;
  copy = *arguments;
  gridDim.x = blocks;
  blockDim.x = threads;
  shim::body = [] { launched(copy); };
  shim::generator.seed(arguments->round_keys[0] + arguments->first_trial + threads);
  std::vector<unsigned> order(blocks);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), shim::generator);
  for (unsigned block : order) {
    blockIdx.x = block;
    memset(__start_shim_shared, GARBAGE, __stop_shim_shared - __start_shim_shared);
    if (!shim::run_block()) return "threads of a block parted at a barrier or a vote";
    const u8* const guard = (u8*)shared_memory + shared_bytes;
    if (std::any_of(guard, guard + GUARD_BYTES, [](u8 byte) { return byte != GARBAGE; }))
      return "a block wrote past its shared memory";
  }
  return nullptr;
}
