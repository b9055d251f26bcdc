// Enough of CUDA for g++ to run kernels/ on the CPU. Each CUDA thread is a fiber. A seeded scheduler switches
// fibers at random around atomics and lets any of them run far ahead between barriers, so a kernel that
// depends on the order of its threads gives wrong answers here too. Blocks run one by one, in random order.
#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#define __device__
#define __global__
// One section holds all the shared variables, so that the launcher can fill them with garbage.
#define __shared__ __attribute__((section("shim_shared")))
#define __forceinline__ inline
#define __launch_bounds__(...)

struct Index { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;

namespace shim {

constexpr size_t STACK_BYTES = 1 << 16;
struct Fiber {
  jmp_buf place;
  bool has_started;
  int barrier;
  unsigned last_votes;
};
std::vector<Fiber> fibers;
std::vector<char> stacks;
std::minstd_rand generator;
jmp_buf scheduler;
unsigned switch_odds;
void (*body)();

// What a fiber tells the scheduler: still running, ended, or else the source line of the barrier it waits at.
constexpr int RUNNING = 0;
constexpr int ENDED = -1;

inline void pause(int barrier) {
  fibers[threadIdx.x].barrier = barrier;
  if (!_setjmp(fibers[threadIdx.x].place)) _longjmp(scheduler, 1);
}
inline void maybe_switch() {
  if (generator() % switch_odds == 0) pause(RUNNING);
}

void run_fiber() {
  body();
  pause(ENDED);
}

__attribute__((noinline)) void resume(unsigned thread) {
  threadIdx.x = thread;
  if (_setjmp(scheduler)) return;
  if (fibers[thread].has_started) _longjmp(fibers[thread].place, 1);
  fibers[thread].has_started = true;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {&stacks[thread * STACK_BYTES], 0, STACK_BYTES};
  makecontext(&context, run_fiber, 0);
  setcontext(&context);
}

// Returns false if the threads ever wait at different barriers, some wait for others that have ended,
// or some have missed a vote.
bool run_block() {
  fibers.assign(blockDim.x, {});
  stacks.resize(std::max(stacks.size(), blockDim.x * STACK_BYTES));
  do {
    std::vector<unsigned> running(blockDim.x);
    std::iota(running.begin(), running.end(), 0);
    switch_odds = 1 << (generator() % 3 * 2);
    while (!running.empty()) {
      unsigned& chosen = running[generator() % running.size()];
      resume(chosen);
      if (fibers[chosen].barrier != RUNNING) {
        chosen = running.back();
        running.pop_back();
      }
    }
    for (const Fiber& fiber : fibers)
      if (fiber.barrier != fibers[0].barrier || fiber.last_votes != fibers[0].last_votes) return false;
  } while (fibers[0].barrier != ENDED);
  return true;
}

template <class Number, class Change> Number atomically(Number* place, Change change) {
  maybe_switch();
  const Number old = *place;
  *place = change(old);
  maybe_switch();
  return old;
}

}  // namespace shim

#define __syncthreads() shim::pause(__LINE__)
inline void __threadfence_block() {}
inline void __syncwarp() {}
// Only for loops in which a thread idles once it has voted no. Here it leaves at once, and none waits.
inline bool __any_sync(unsigned, bool vote) {
  shim::fibers[threadIdx.x].last_votes += !vote;
  return vote;
}
inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __clz(unsigned bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __clzll(unsigned long long bits) { return bits ? __builtin_clzll(bits) : 64; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (uint64_t)a * b >> 32; }

#define SHIM_ATOMIC(name, result) \
  template <class Number> Number name(Number* place, Number value) { \
    return shim::atomically(place, [=]([[maybe_unused]] Number old) { return result; }); \
  }
SHIM_ATOMIC(atomicAdd, old + value)
SHIM_ATOMIC(atomicSub, old - value)
SHIM_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
SHIM_ATOMIC(atomicOr, old | value)
SHIM_ATOMIC(atomicMin, std::min(old, value))
SHIM_ATOMIC(atomicMax, std::max(old, value))
SHIM_ATOMIC(atomicExch, value)
inline unsigned atomicCAS(unsigned* place, unsigned expected, unsigned value) {
  return shim::atomically(place, [=](unsigned old) { return old == expected ? value : old; });
}
inline void __threadfence() {}
