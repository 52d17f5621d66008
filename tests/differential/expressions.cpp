// Draws expressions from tables of patterns.
#include "tests/differential/expressions.hpp"

#include <fmt/core.h>

#include <charconv>
#include <span>
#include <utility>

namespace crosswarp::differential {
namespace {

using Patterns = std::span<const std::string_view>;

constexpr std::string_view block_leaves[] = {
    "#8u", "#40u", "#4294967296u", "seed", "block", "blockIdx.x", "blockDim.x", "in[block + #99]"};
constexpr std::string_view warp_leaves[] = {"warp", "in[warp + #99]", "(t >> 5)"};
constexpr std::string_view thread_leaves[] = {"t",
                                              "id",
                                              "lane",
                                              "threadIdx.x",
                                              "threadIdx.y",
                                              "threadIdx.z",
                                              "own[#5]",
                                              "in[id + #70]",
                                              "in[2 * id + #3]",
                                              "in[total - id]",
                                              "in[threadIdx.y * #50 + threadIdx.x]",
                                              "in[threadIdx.x * #50 + threadIdx.z]",
                                              "in[(unsigned char)(t + #256)]",
                                              "(in + 128)[(signed char)(id + #256)]",
                                              "(in + 64)[int(top + t)]",
                                              "in[top + t + 20]",
                                              "in[(top + id) % 1000]",
                                              "in[(t + #64) & 63]",
                                              "unsigned(((const unsigned char*)in)[id + #9])",
                                              "unsigned(((const short*)in)[t + #9])",
                                              "((const uint4*)in)[t].z"};

constexpr std::string_view word_operations[] = {
    "($u + $u)",
    "($u - $u)",
    "($u * $u)",
    "($u + #300u)",
    "($u * #9u)",
    "($u ^ $u)",
    "($u & $u)",
    "($u | $u)",
    "(~$u)",
    "($u << ($u & 31))",
    "($u >> ($u & 31))",
    "($u >> #8)",
    "unsigned(int($u) >> ($u & 31))",
    "($u / ($u | 1))",
    "($u % (#40u + 1))",
    "unsigned(int($u) / int($u % 100 + 1))",
    "unsigned(int($u) % (-2 - #30))",
    "unsigned((short)$u * (signed char)$u)",
    "unsigned((unsigned char)$u - (unsigned short)$u)",
    "min($u, $u)",
    "unsigned(max(int($u), int($u)))",
    "__umulhi($u, $u)",
    "unsigned(__popc($u))",
    "unsigned(__clz(int($u)))",
    "__brev($u)",
    "unsigned(float($u & 1023) * 0.5f + float($u & 255))",
    "($c ? $u : $u)",
    "($c ? $u : $u)",
    "unsigned($c)",
    "unsigned($w)",
    "unsigned($w >> #64)",
    "in[$u & 1023]"};
constexpr std::string_view thread_operations[] = {"own[$u % 5]", "in[($u & 1023) + t]",
                                                  "in[($u + t) & 1023]"};
constexpr std::string_view wide_operations[] = {"(unsigned long long)$u",
                                                "(unsigned long long)int($u)",
                                                "($w + $w)",
                                                "($w * $u)",
                                                "($w * #18446744073709551615ull)",
                                                "($w << ($u & 63))",
                                                "(unsigned long long)((long long)$w >> ($u & 63))",
                                                "($w / ($u | 1))",
                                                "($c ? $w : $w)",
                                                "((const unsigned long long*)in)[$u & 255]"};
constexpr std::string_view conditions[] = {"($u % 2 == #2)",
                                           "($u % 3 != #3)",
                                           "(($u & 7) < #8)",
                                           "(($u >> #6 & 1) != 0)",
                                           "($u % 64 < #64)",
                                           "($u < $u)",
                                           "(int($u) >= int($u))",
                                           "((signed char)$u < 0)",
                                           "((long long)$w < (long long)$w)",
                                           "($c && $c)",
                                           "($c || $c)",
                                           "(!$c)"};
constexpr std::string_view thread_conditions[] = {"(t < #70)", "(lane >= #32)",
                                                  "(threadIdx.x != #4)", "(threadIdx.y == #2)",
                                                  "(id + #50 < total)"};

std::string published_element(const Exchange& exchange, Level readers, Level level, Dice& dice) {
  if (readers == Level::thread) return exchange.element("t");
  if (readers == Level::warp) return exchange.element("min(t - lane + $u % 32, threads - 1)");
  if (level != Level::thread || dice.percent(50)) return exchange.element("($u % threads)");
  return exchange.element("((t + #40) % threads)");
}

/// The words that depend on the place: variables, counters and the exchanges' elements.
std::vector<std::string> named_words(Level level, const Visible& visible, Dice& dice) {
  std::vector<std::string> names;
  for (const Variable& variable : variables) {
    if (variable.level == level) names.emplace_back(variable.name);
  }
  for (std::size_t i = 0; i < 4; ++i) {
    // After its loop, a counter holds whatever each thread left in it.
    const bool in_loop = i < visible.counters.size();
    if (in_loop ? visible.counters[i] <= level : level == Level::thread && i < 2) {
      names.insert(names.end(), in_loop ? 2 : 1, fmt::format("i{}", i));
    }
  }
  for (std::size_t i = 0; i < std::size(exchanges); ++i) {
    const Level readers = visible.published[i];
    if (readers != Level::block && level != Level::thread) continue;
    if (readers == Level::thread && !dice.percent(15)) continue;
    names.insert(names.end(), readers == Level::thread ? 1 : 6,
                 published_element(exchanges[i], readers, level, dice));
  }
  return names;
}

std::string word_leaf(Level level, const Visible& visible, Dice& dice) {
  if (dice.percent(60)) return "unsigned(" + dice.pick(named_words(level, visible, dice)) + ")";
  const Patterns by_level[] = {block_leaves, warp_leaves, thread_leaves};
  return std::string(dice.pick(by_level[static_cast<int>(level)]));
}

std::string choose_pattern(Sort sort, Level level, const Visible& visible, Dice& dice, int depth) {
  const bool by_thread = level == Level::thread;
  if (sort == Sort::condition) {
    if (by_thread && dice.percent(20)) return std::string(dice.pick(thread_conditions));
    return std::string(
        dice.pick(Patterns(conditions).first(depth > 0 ? std::size(conditions) : 5)));
  }
  if (sort == Sort::wide) {
    if (by_thread && dice.percent(25)) return "v5";
    return std::string(
        dice.pick(Patterns(wide_operations).first(depth > 0 ? std::size(wide_operations) : 2)));
  }
  if (depth <= 0 || dice.percent(35)) return word_leaf(level, visible, dice);
  return std::string(by_thread && dice.percent(10) ? dice.pick(thread_operations)
                                                   : dice.pick(word_operations));
}

Node expression(Sort sort, Level level, const Visible& visible, Dice& dice, int depth) {
  if (sort != Sort::condition && dice.percent(20)) {
    level = static_cast<Level>(dice.below(static_cast<int>(level) + 1));
  }
  // Without this, an element's index could be another element for ever.
  if (sort == Sort::word && depth < -2) return {sort, "seed"};
  return fill({sort, choose_pattern(sort, level, visible, dice, depth)}, level, visible, dice,
              depth);
}

}  // namespace

std::string Exchange::element(std::string_view thread) const {
  return fmt::format("{}{}{}", before_thread, thread, after_thread);
}

Node fill(Node node, Level level, const Visible& visible, Dice& dice, int depth) {
  const std::string pattern = std::exchange(node.pattern, {});
  for (const char* at = pattern.c_str(); *at != '\0';) {
    const std::size_t hole = *at == '$' ? std::string_view("uwc").find(at[1]) : std::string::npos;
    if (hole != std::string::npos) {
      node.pattern += fmt::format("${}", node.children.size());
      node.children.push_back(expression(static_cast<Sort>(hole), level, visible, dice, depth - 1));
      at += 2;
    } else if (*at == '#') {
      std::uint64_t bound = 1;
      at = std::from_chars(at + 1, pattern.c_str() + pattern.size(), bound).ptr;
      node.pattern += std::to_string(dice.below(bound));
    } else {
      node.pattern += *at++;
    }
  }
  return node;
}

}  // namespace crosswarp::differential
