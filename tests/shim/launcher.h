// Follows the kernels' text, and launches them for fake_cupy.py.

constexpr size_t SHARED_BYTES = 1 << 18;
constexpr int GARBAGE = 0xa5;
Words shared_memory[SHARED_BYTES / sizeof(Words)];

// Returns null, or what the kernel did wrong.
extern "C" const char* launch(void (*kernel)(Job), const Job* job, size_t job_bytes, unsigned blocks,
                              unsigned threads, size_t shared_bytes) {
  static void (*launched)(Job);
  static Job argument;
  if (job_bytes != sizeof(Job)) return "the host's Job has another size";
  launched = kernel, argument = *job, gridDim.x = blocks, blockDim.x = threads;
  shim::body = [] { launched(argument); };
  shim::generator.seed(job->round_keys[0] + job->first_trial + threads);
  std::vector<unsigned> order(blocks);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), shim::generator);
  for (unsigned block : order) {
    blockIdx.x = block;
    u8* const shared = (u8*)shared_memory;
    u8* const guard_end = shared + std::min(shared_bytes + 4096, SHARED_BYTES);
    std::fill(shared, guard_end, GARBAGE);
    memset((void*)&tally, GARBAGE, sizeof tally);
    memset(limit_planes, GARBAGE, sizeof limit_planes);
    if (!shim::run_block()) return "threads of a block parted at a barrier or a vote";
    if (std::any_of(shared + shared_bytes, guard_end, [](u8 byte) { return byte != GARBAGE; }))
      return "a block wrote past its shared memory";
  }
  return nullptr;
}
