// Every place in a kernel knows which threads reach it together. A barrier stands only where the
// whole block does, a warp operation only where a known mask of lanes does, and a jump only where
// it cannot split the threads that its loop keeps together. Threads may return anywhere.

#include "tests/differential/generator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tests/differential/expressions.hpp"

namespace crosswarp::differential {
namespace {

using fmt::format;

constexpr Dim3 blocks[] = {1,        7,       31,        32,        32,        33,        48,
                           64,       64,      96,        100,       128,       256,       {4, 8},
                           {8, 8},   {16, 4}, {16, 16},  {32, 3},   {64, 2},   {2, 35},   {1, 40},
                           {10, 10}, {24, 3}, {4, 4, 4}, {8, 2, 3}, {3, 5, 7}, {32, 1, 2}};
constexpr Dim3 grids[] = {1, 2, 3, 5, {2, 2}};

/// Which threads reach a place together.
struct Together {
  Level level = Level::block;
  std::string mask;  ///< Names the lanes that do, with some that have returned; empty if unknown.
};

struct Loop {
  Together together;
  std::string label;
};

struct Place {
  /// The place inside a branch on a value of `level`.
  Place split(Level level) const {
    Place inner = *this;
    inner.together.level = std::max(together.level, level);
    if (level == Level::thread) inner.together.mask.clear();
    ++inner.depth;
    return inner;
  }

  Together together;
  Visible visible;
  std::vector<Loop> loops;  ///< Those that a jump may leave, outermost first.
  bool in_switch = false;
  int depth = 0;
};

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : dice_(seed) {}

  KernelTree kernel(const std::string& name, unsigned size) {
    KernelTree tree{name, dice_.pick(grids), dice_.pick(blocks)};
    // Leaving features out reaches the forms that a target keeps for kernels without them.
    barriers_ = dice_.percent(60);
    returns_ = dice_.percent(35);
    const bool warps = dice_.percent(55);
    const bool ragged = tree.block.volume() % 32 != 0;
    whole_warp_ = ragged && dice_.percent(60) ? "existing" : "0xFFFFFFFFu";
    exact_masks_ = !returns_ && (!ragged || whole_warp_ == "existing");
    budget_ = static_cast<int>(size - dice_.below(size - size / 5));

    const Place top = {{Level::block, warps ? whole_warp_ : ""}};
    while (budget_ > 0) tree.body.children.push_back(statement(top));
    return tree;
  }

 private:
  Node make(std::string pattern, Level level, const Place& place, std::vector<Node> bodies = {},
            std::vector<std::string> simpler = {}) {
    return fill({Sort::statement, std::move(pattern), std::move(bodies), std::move(simpler)}, level,
                place.visible, dice_);
  }

  Level any_level() {
    constexpr Level levels[] = {Level::block, Level::block, Level::warp, Level::thread,
                                Level::thread};
    return dice_.pick(levels);
  }

  /// A variable that threads may set here to a value of `level`.
  const Variable& target(const Place& place, Level level) {
    while (true) {
      const Variable& variable = dice_.pick(variables);
      if (variable.level >= std::max(level, place.together.level)) return variable;
    }
  }

  /// Folds `value` into a variable, so that an error in either stays visible.
  std::string accumulate(const Place& place, Level level, std::string_view value) {
    return format("{0} = {0} * 3u + {1};", target(place, level).name, value);
  }

  Node sequence(const Place& place) {
    Node body;
    do {
      body.children.push_back(statement(place));
    } while (budget_ > 0 && dice_.percent(55));
    return body;
  }

  Node statement(const Place& place) {
    struct Choice {
      int weight;
      bool possible;
      Node (Generator::*make)(const Place&);
    };
    const bool nests = --budget_ > 0 && place.depth < 5;
    const bool loops = nests && place.visible.counters.size() < 4;
    const bool block = barriers_ && place.together.level == Level::block;
    const bool masked = !place.together.mask.empty();
    const Choice choices[] = {
        {20, true, &Generator::assignment},
        {12, true, &Generator::store},
        {16, nests, &Generator::branch},
        {4, nests, &Generator::switch_statement},
        {14, loops, &Generator::loop},
        {5, loops, &Generator::walk},
        {14, !place.loops.empty(), &Generator::jump},
        {5, returns_, &Generator::early_return},
        {4, block, &Generator::barrier},
        {14, block && nests, &Generator::publish_to_block},
        {2, block && loops, &Generator::uneven_loop},
        {14, masked, &Generator::shuffle},
        {7, masked, &Generator::vote},
        {5, masked && nests, &Generator::masked_branch},
        {3, masked && loops, &Generator::masked_loop},
        {4, masked && nests && place.together.level <= Level::warp, &Generator::publish_to_warp}};
    while (true) {
      const Choice& choice = dice_.pick(choices);
      if (choice.possible && dice_.percent(5 * choice.weight)) return (this->*choice.make)(place);
    }
  }

  Node assignment(const Place& place) {
    const Variable& variable = target(place, Level::block);
    constexpr std::string_view forms[] = {"{0} = $u;", "{0} ^= $u;", "{0} = {0} * 5u + $u;",
                                          "{0} = {0} - $w;", "{0} = {0} + #9u;"};
    return make(format(fmt::runtime(dice_.pick(forms)), variable.name), variable.level, place);
  }

  Node store(const Place& place) {
    std::vector<std::string> forms = {"own[$u % 5] += $u;",
                                      "own[#5] = $u;",
                                      "out[id] = out[id] * 7 + $u;",
                                      "out[2 * total - 1 - id] ^= $u;",
                                      "atomicAdd(&cells[$u % 16], $u);",
                                      dice_.percent(50) ? "atomicMax(&cells[16 + #16], $u);"
                                                        : "atomicXor(&cells[32 + t % 16], $u);"};
    if (barriers_ && dice_.percent(40)) forms.emplace_back("atomicAdd(&tally[$u % threads], $u);");
    for (std::size_t i = 0; i < std::size(exchanges); ++i) {
      if (place.visible.published[i] != Level::thread) continue;
      forms.push_back(exchanges[i].element("t") + " ^= $u;");
    }
    return make(dice_.pick(forms), Level::thread, place);
  }

  Node branch(const Place& place) {
    const Level level = any_level();
    const Place inner = place.split(level);
    if (dice_.percent(55)) return make("if ($c) {\n$0}", level, place, {sequence(inner)}, {"$0"});
    return make("if ($c) {\n$0} else {\n$1}", level, place, {sequence(inner), sequence(inner)},
                {"$0", "$1"});
  }

  Node switch_statement(const Place& place) {
    const Level level = any_level();
    Place inner = place.split(level);
    inner.in_switch = true;
    return make(
        "switch ($u % 6) {\ncase 0:\n$0break;\ncase 1:\ncase 4:\n$1[[fallthrough]];\n"
        "case 2:\n$2break;\ncase 5:\nbreak;\ndefault:\nv0 += 11;\n}",
        level, place, {sequence(inner), sequence(inner), sequence(inner)}, {"$0", "$1", "$2"});
  }

  /// A loop's header with @ for its counter, the text that closes it, and the place inside it.
  Node counted_loop(const Place& place, std::string header, std::string_view closer,
                    Level bound_level, Place inner) {
    const std::string counter = format("i{}", place.visible.counters.size());
    const std::string label = format("loop{}", ++labels_);
    inner.visible.counters.push_back(inner.together.level);
    inner.loops.push_back({inner.together, label});
    inner.in_switch = false;
    Node body = sequence(inner);

    const auto used = [&](const std::string& name) {
      return std::ranges::count(jumps_, name) ? "\n" + name + ":;" : "";
    };
    const std::string next = used(label + "_next");
    const std::string done = used(label + "_done");
    for (auto at = header.find('@'); at != std::string::npos; at = header.find('@')) {
      header.replace(at, 1, counter);
    }
    return make(format("{}\n$0{}\n{}{}", header, next, closer, done), bound_level, place,
                {std::move(body)},
                {format("{} = 0;\ndo {{\n$0{}\n}} while (false);{}", counter, next, done)});
  }

  Node loop(const Place& place) {
    constexpr std::string_view headers[] = {
        "for (@ = 0; @ < 2 + #3; ++@) {", "for (@ = 0; @ < $u % 5; ++@) {",
        "for (@ = $u % 4; @ < 7; @ += 2) {", "@ = $u % 5;\nwhile (@ > 0) {\n--@;",
        "for (@ = 0; @ < 4 && ($c || @ == 0); ++@) {"};
    // A loop may keep fewer threads together than its bound does, so that jumps can split them.
    const Level bound_level = any_level();
    const Level level = dice_.percent(25) ? Level::thread : bound_level;
    return counted_loop(place, std::string(dice_.pick(headers)), "}", bound_level,
                        place.split(level));
  }

  /// A loop along a row of the input, long enough for a target to unroll it or to run it scalar.
  Node walk(const Place& place) {
    const Level level = any_level();
    constexpr std::string_view rows[] = {"in + t % 64 * (seed % 16)", "in + (id * 37 & 1023)",
                                         "(const short*)in + lane * 24", "in + (t ^ 8) % 512"};
    constexpr std::string_view ends[] = {"", "", "if (from[at] % 9 == 0) break;\n",
                                         "if (v0 % (at + 2) == 1) {\nv1 += 3;\nbreak;\n}\n"};
    const std::string_view row = dice_.pick(rows);
    const std::string_view end = dice_.pick(ends);
    const std::string use = accumulate(place, Level::thread, "from[at]");
    return make(format("{{\nconst auto* from = {};\nconst int length = $u % 20;\n"
                       "for (int at = 0; at < length; ++at) {{\n{}\n{}}}\n}}",
                       row, use, end),
                level, place);
  }

  Node jump(const Place& place) {
    const std::size_t index =
        dice_.percent(65) ? place.loops.size() - 1 : dice_.below(place.loops.size());
    const auto& [kept, label] = place.loops[index];
    if (place.together.level > kept.level || place.together.mask != kept.mask) {
      return assignment(place);
    }
    const bool leaves = dice_.percent(60);
    std::string text = leaves ? "break" : "continue";
    if (index + 1 < place.loops.size() || (leaves && place.in_switch)) {
      text = "goto " + jumps_.emplace_back(label + (leaves ? "_done" : "_next"));
    }
    const Level level = kept.mask.empty() ? kept.level : std::min(kept.level, Level::warp);
    Node before;
    if (dice_.percent(50)) before.children.push_back(assignment(place.split(level)));
    return make("if ($c) {\n$0" + text + ";\n}", level, place, {std::move(before)});
  }

  Node early_return(const Place& place) {
    const Node record = make("out[id] = out[id] + v0 + v1 + v3 + $u;", Level::thread, place);
    const Level level = dice_.percent(70) ? Level::thread : any_level();
    const bool ragged_edge = level == Level::thread && dice_.percent(30);
    return make(format("if ({}) {{\n$0\nreturn;\n}}",
                       ragged_edge ? "id + #45 >= total" : "($u + #5) % 5 == 0"),
                level, place, {record});
  }

  Node barrier(const Place& place) {
    if (dice_.percent(40)) return make("__syncthreads();", Level::block, place);
    constexpr std::string_view votes[] = {"__syncthreads_count($c)", "(__syncthreads_or($c) != 0)",
                                          "(__syncthreads_and($c) != 0)"};
    return make(accumulate(place, Level::block, dice_.pick(votes)), Level::thread, place);
  }

  /// Between two synchronisations, threads read each other's elements of an exchange.
  Node publish(const Place& place, Level readers, const std::string& synchronise) {
    const std::size_t index = dice_.below(std::size(exchanges));
    if (place.visible.published[index] != Level::thread) return assignment(place);
    const Node write = make(exchanges[index].element("t") + " = $u;", Level::thread, place);
    Place inner = place.split(Level::block);
    inner.visible.published[index] = readers;
    inner.loops.clear();
    return make(format("$0\n{0}\n$1{0}", synchronise), Level::thread, place,
                {write, sequence(inner)}, {"$0"});
  }

  Node publish_to_block(const Place& place) {
    return publish(place, Level::block, "__syncthreads();");
  }

  Node publish_to_warp(const Place& place) {
    return publish(place, Level::warp, format("__syncwarp({});", whole_warp_));
  }

  /// All threads make the first two rounds together, and some go on alone.
  Node uneven_loop(const Place& place) {
    const std::string counter = format("i{}", place.visible.counters.size());
    const auto rounds = [&](Level level) {
      Place inner = place.split(level);
      inner.visible.counters.push_back(level);
      inner.loops.clear();
      return sequence(inner);
    };
    return make(format("for ({0} = 0; {0} < 2 + $u % 3; ++{0}) {{\nif ({0} < 2) {{\n$0}} else {{\n"
                       "$1}}\n}}",
                       counter),
                Level::thread, place, {rounds(Level::block), rounds(Level::thread)},
                {counter + " = 0;\n$0", counter + " = 2;\n$1"});
  }

  /// What comes from a lane that is absent is undefined, and so is left unused.
  Node shuffle(const Place& place) {
    struct Form {
      std::string_view function;
      std::string_view source;
    };
    constexpr Form forms[] = {
        {"__shfl_sync", "lane / width * width + by % width"},
        {"__shfl_up_sync", "lane % width >= by ? lane - by : lane"},
        {"__shfl_down_sync", "lane % width + by < width ? lane + by : lane"},
        {"__shfl_xor_sync", "(lane ^ by) / width <= lane / width ? lane ^ by : lane"}};
    const Form& form = dice_.pick(forms);
    const std::string& mask = place.together.mask;
    const unsigned width = dice_.percent(60) ? 32 : 2u << dice_.below(4);
    constexpr std::string_view distances[] = {"1", "#8", "#32", "$u % 32"};
    const std::string_view distance = dice_.pick(distances);
    const std::string_view value = dice_.percent(20) ? "$w" : "$u";
    std::string use = accumulate(place, Level::thread, "got");
    if (!exact_masks_ || mask != "0xFFFFFFFFu") {
      use = format("if ({} >> ({}) & 1) {}", exact_masks_ ? mask : "__ballot_sync(" + mask + ", 1)",
                   form.source, use);
    }
    return make(format("{{\nconst unsigned by = {}, width = {};\n"
                       "const auto got = {}({}, {}, by, width);\n{}\n}}",
                       distance, width, form.function, mask, value, use),
                Level::thread, place);
  }

  Node vote(const Place& place) {
    const std::string& mask = place.together.mask;
    if (dice_.percent(15)) {
      return make(accumulate(place, Level::thread, format("__match_any_sync({}, $u % 4)", mask)),
                  Level::thread, place);
    }
    constexpr std::string_view votes[] = {"__ballot_sync({}, $c)", "__ballot_sync({}, $c)",
                                          "(__any_sync({}, $c) != 0)", "(__all_sync({}, $c) != 0)"};
    return make(accumulate(place, Level::warp, format(fmt::runtime(dice_.pick(votes)), mask)),
                Level::thread, place);
  }

  static Place with_mask(const Place& place, std::string mask) {
    Place inner = place.split(Level::thread);
    inner.together.mask = std::move(mask);
    return inner;
  }

  Node masked_branch(const Place& place) {
    const std::string taken = format("mask{}", ++labels_);
    const std::string others = format("mask{}", ++labels_);
    return make(format("{{\nconst unsigned {1} = __ballot_sync({0}, $c), {2} = {0} & ~{1};\n"
                       "if ({1} >> lane & 1) {{\n$0}} else {{\n$1}}\n}}",
                       place.together.mask, taken, others),
                Level::thread, place,
                {sequence(with_mask(place, taken)), sequence(with_mask(place, others))});
  }

  Node masked_loop(const Place& place) {
    const std::string staying = format("mask{}", ++labels_);
    const std::string header = format(
        "{{\nunsigned {1} = {0};\nfor (@ = 0;; ++@) {{\n{1} = __ballot_sync({1}, @ < $u % 5);\n"
        "if (!({1} >> lane & 1)) break;",
        place.together.mask, staying);
    return counted_loop(place, header, "}\n}", Level::thread, with_mask(place, staying));
  }

  Dice dice_;
  bool barriers_ = false;
  bool returns_ = false;
  bool exact_masks_ = false;  // Whether every lane that a mask names is present.
  std::string whole_warp_;
  int budget_ = 0;  // Statements yet to be written.
  int labels_ = 0;
  std::vector<std::string> jumps_;
};

}  // namespace

KernelTree generate(std::uint64_t seed, unsigned size) {
  return Generator(seed).kernel(format("seed_{}", seed), size);
}

}  // namespace crosswarp::differential
