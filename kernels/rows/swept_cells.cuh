// A swept placement, one cell at a time. A cell says whether one node holds one message. docs/swept.md explains
// why a cell can be worked out without running the sweep, and docs/streams.md gives the random words.
// The host defines INPUTS, the most messages of a function, and LOCAL_FRAMES, the depth of a thread's own stack.

#include "../philox.cuh"

// A source is its number of inputs less one, a bit that marks a function, and the message's or function's number.
constexpr u32 LENGTH_SHIFT = 29;
constexpr u32 NUMBER_MASK = (1u << 28) - 1;

// A position is a part and then a tile or a node. Parts 0 to 3 are a tile's words.
constexpr u32 PART_SHIFT = 28;
constexpr u32 REDRAW_PART = 4;

// The tile table has a row for each number of inputs. Its entry 0 is the tile's shift, and word i > 0 of a tile is a
// dart if the tile's uniform is below entry i. The redraw's two limits end the row.
constexpr u32 TILE_TABLE_ROW = 20;
constexpr u32 FIRST_REDRAW = 18;
constexpr u32 FREE_REDRAW = 19;

struct Landed {
  u32 lowest;  // NONE if there is no dart
  u32 count;
};

struct SweptCells {
  const KernelArguments& arguments;
  u64 trial;

  INLINE u32 tile_shift(u32 source) const { return table_row(source >> LENGTH_SHIFT)[0]; }
  INLINE u32 input_of(u32 function, u32 slot) const { return arguments.functions[function * INPUTS + slot]; }

  // The source's darts at nodes `low` to `high` - 1, which lie in one tile.
  INLINE Landed darts_within(u32 source, u32 low, u32 high) const {
    const u32* limits = table_row(source >> LENGTH_SHIFT);
    const u32 shift = limits[0];
    const u32 in_tile = (1u << shift) - 1;
    Landed landed = {NONE, 0};
    u32 position = low >> shift;
    u32 uniform = 0;
    auto note = [&](u32 word, u32 limit) {
      const u32 node = (low & ~in_tile) | (word & in_tile);
      if (uniform >= limit || node - low >= high - low) return;
      landed.lowest = min_of(landed.lowest, node);
      ++landed.count;
    };
#pragma unroll 1
    do {
      const Words words = philox(arguments, trial, position, source);
      const Words limit = *(const Words*)limits;
      const bool is_first_part = position >> PART_SHIFT == 0;
      if (is_first_part) uniform = words.x >> 1;
      note(words.x, is_first_part ? 0 : limit.x);
      note(words.y, limit.y);
      note(words.z, limit.z);
      note(words.w, limit.w);
      position += 1u << PART_SHIFT;
      limits += 4;
    } while (uniform < limits[0]);
    return landed;
  }

  // At the end of the sweep. A recursion that outgrows the thread's stack starts again on the card's one spare
  // stack, which has a frame for every function. So no result depends on LOCAL_FRAMES.
  INLINE bool is_held(u32 message, u32 node) const {
    u32* const lock = const_cast<u32*>(arguments.spare_stack);
    Frame own_stack[LOCAL_FRAMES];
    bool has_lock = false;
    while (true) {
      Frame* const stack = has_lock ? (Frame*)lock + 1 : own_stack;
      const Answer answer = ask(message, node, stack, has_lock ? arguments.K : LOCAL_FRAMES);
      if (has_lock) {
        __threadfence();
        atomicExch(lock, 0u);
      }
      if (answer != Answer::TOO_DEEP) return answer == Answer::HELD;
      // A thread that does not get the lock goes round again and never waits, so its warp cannot deadlock.
      has_lock = atomicCAS(lock, 0u, 1u) == 0;
    }
  }

  INLINE bool holds_all(u32 function, u32 node) const {
#pragma unroll 1
    for (u32 slot = 0; slot < INPUTS; ++slot)
      if (!is_held(input_of(function, slot), node)) return false;
    return true;
  }

 private:
  enum class Answer { NOT_HELD, HELD, TOO_DEEP };

  // A question under way: is the message still held after its steps from `place` to `end` - 1?
  struct alignas(16) Frame {
    u32 message;
    u32 place;  // in `arguments.sources`; 0 once the answer is no
    u32 end;
    u32 slot;  // the next input to ask about, of the step at `place`
  };

  INLINE const u32* table_row(u32 last_slot) const { return arguments.tile_table + last_slot * TILE_TABLE_ROW; }

  // A cell is held if a source hit it, and no step since the last hit has dropped it. A step can drop it only if the
  // step's other inputs were held just then, which is the same question about an earlier time.
  INLINE Answer ask(u32 message, u32 node, Frame* stack, u32 frames) const {
    Frame question = {};
    u32 depth = 0;
    u32 before = NONE;
    bool is_new_question = true;
    while (true) {
      if (is_new_question) question = steps_since_last_hit(message, node, before);
      is_new_question = false;
      if (question.place == 0 || question.place == question.end) {
        const bool was_held = question.place != 0;
        if (depth == 0) return was_held ? Answer::HELD : Answer::NOT_HELD;
        question = stack[--depth];
        if (was_held) continue;
        // The step found an input missing, and left the cell alone.
        ++question.place;
        question.slot = 0;
        continue;
      }
      const u32 step = arguments.sources[question.place];
      if (question.slot > step >> LENGTH_SHIFT) {
        // All the step's other inputs were held.
        question.place = redraw_keeps(step, node, question.message) ? question.place + 1 : 0;
        question.slot = 0;
        continue;
      }
      message = input_of(step & NUMBER_MASK, question.slot++);
      if (message == question.message) continue;
      if (depth == frames) return Answer::TOO_DEEP;
      stack[depth++] = question;
      before = step;
      is_new_question = true;
    }
  }

  INLINE Frame steps_since_last_hit(u32 message, u32 node, u32 before) const {
    const u32 begin = arguments.first_source[message];
    u32 end = arguments.first_source[message + 1];
    while (arguments.sources[end - 1] >= before) --end;
    u32 place = end;
    while (place > begin && !darts_within(arguments.sources[place - 1], node, node + 1).count) --place;
    return {message, place > begin ? place : 0, end, 0};
  }

  // Whether the node still holds the message after a step that found all its inputs held.
  INLINE bool redraw_keeps(u32 step, u32 node, u32 message) const {
    bool all_held_so_far = true;
#pragma unroll 1
    for (u32 slot = 0;; ++slot) {
      const Words words = philox(arguments, trial, ((REDRAW_PART + slot / 4) << PART_SHIFT) | node, step);
      const u32 limit = table_row((step >> LENGTH_SHIFT) - slot)[all_held_so_far ? FIRST_REDRAW : FREE_REDRAW];
      const bool is_kept = word_of(words, slot % 4) >> 1 < limit;
      if (input_of(step & NUMBER_MASK, slot) == message) return is_kept;
      all_held_so_far &= is_kept;
    }
  }
};
