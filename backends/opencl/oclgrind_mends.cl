// Oclgrind ignores -w, and counts its warnings on standard error.
#pragma clang diagnostic ignored "-Weverything"

// It multiplies by pi before it removes the whole turns.
#define cw_part_of_turn(x)           \
  ({                                 \
    __auto_type cw_x = (x);          \
    fmod(cw_x, (__typeof__(cw_x))2); \
  })
#define sinpi(x) sinpi(cw_part_of_turn(x))
#define cospi(x) cospi(cw_part_of_turn(x))
