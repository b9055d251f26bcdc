// Types and small helpers. NVRTC has no standard library.

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

constexpr u32 NONE = 0xffffffffu;
constexpr u32 ALL_BITS = 0xffffffffu;
constexpr u32 WHOLE_WARP = 0xffffffffu;

#define INLINE __device__ __forceinline__

// Four words, which a thread loads or stores with one instruction.
struct alignas(16) Words {
  u32 x, y, z, w;
};

INLINE u32 word_of(Words words, int index) {
  return index == 0 ? words.x : index == 1 ? words.y : index == 2 ? words.z : words.w;
}

template <class Number> INLINE Number min_of(Number a, Number b) { return a < b ? a : b; }
template <class Number> INLINE Number max_of(Number a, Number b) { return a < b ? b : a; }

// How many bits a number needs.
INLINE u32 bits_of(u32 number) { return 32 - __clz(number); }

// A word with its lowest `count` bits set, or all of them. `count` is at least 1.
INLINE u32 low_bits(u32 count) { return ALL_BITS >> (32 - min_of(32u, count)); }

// Adds one to a counter, and returns its old value. The compiler turns atomicAdd into a sum over the warp,
// which costs more than it saves when few threads count at once.
INLINE u32 count_up(u32& counter) { return atomicInc(&counter, NONE - 1); }

// Reads what another thread may be changing.
template <class Number> INLINE Number volatile_load(const Number& place) { return *(const volatile Number*)&place; }
