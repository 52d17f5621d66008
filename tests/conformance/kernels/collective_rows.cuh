// Operations of groups of threads. A row is an expression of a thread's value v and rank t, and the
// same for the host. There a group is the list of its threads: `tile(n)` is the thread's tile of n,
// `where(group, f)` keeps those for which f gives what it gives for this thread, and `before` and
// `through` cut a group short at this thread.
#pragma once

/// x -> scale * x + shift. Composing these is associative and does not commute.
struct Affine {
  unsigned scale, shift;
};
struct Compose {
  constexpr Affine operator()(Affine a, Affine b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};
constexpr Affine affine_of(int v) { return {unsigned(v) | 1, unsigned(v)}; }

constexpr int collective_threads = 80;

// clang-format off
// `side` is the mask of the lanes whose v has the same parity.
#define WARP_COLLECTIVES(ROW) \
  ROW(__reduce_add_sync(side, v), sum(alike)) \
  ROW(__reduce_min_sync(side, v), least(alike)) \
  ROW(__reduce_max_sync(side, unsigned(v)), fold(alike, [](unsigned a, unsigned b) { return std::max(a, b); })) \
  ROW(__reduce_xor_sync(side, unsigned(v)), fold(alike, std::bit_xor())) \
  ROW(__match_any_sync(present, v % 5), lanes(where(tile(32), [](int x) { return x % 5; }))) \
  ROW(__match_any_sync(side, 1ll << (v & 63)), lanes(where(tile(32), [](int x) { return x & 63; }))) \
  ROW(__match_all_sync(side, float(v & 1), &flag) == side && flag, 1) \
  ROW(__match_all_sync(present, v, &flag) + flag, 0) \
  ROW(__uni_sync(side, v & 1) + 2 * __uni_sync(present, v & 1), 1) \
  ROW(__shfl_xor(v, 3) + __shfl(v, 2, 4), values[t ^ 3] + values[t / 4 * 4 + 2]) \
  ROW(__shfl_up(v, 2, 8) - __shfl_down(v, 3, 16), values[t % 8 < 2 ? t : t - 2] - values[t % 16 < 13 ? t + 3 : t]) \
  ROW(__any(v > 900) + 2 * __all(v > -900), !std::ranges::none_of(tile(32), [&](int k) { return values[k] > 900; }) + 2 * (least(tile(32)) > -900)) \
  ROW(__reduce_and_sync(side, v | 0xf0f0) + __reduce_or_sync(side, v & 0x101), (fold(alike, std::bit_and()) | 0xf0f0) + (fold(alike, std::bit_or()) & 0x101)) \
  ROW(__ballot(v > 0), ballot(tile(32))) \
  ROW(__syncthreads_count(v > 0), positives(block)) \
  ROW(__syncthreads_and(v > 0) + 2 * __syncthreads_and(5) + 4 * __syncthreads_or(t == 79), 6)

#define GROUP_COLLECTIVES(ROW) \
  ROW(block.thread_rank() + 1000 * block.size(), t + 1000 * collective_threads) \
  ROW(cg::this_grid().thread_rank() + cg::this_grid().size(), t + collective_threads) \
  ROW(sixteen.meta_group_rank() + 10 * sixteen.meta_group_size(), t / 16 + 50) \
  ROW(four.meta_group_rank() + 10 * four.thread_rank(), t % 16 / 4 + 10 * (t % 4)) \
  ROW(four.shfl(v, 6) + four.shfl_xor(v, 1), values[t / 4 * 4 + 2] + values[t ^ 1]) \
  ROW(sixteen.shfl_down(v, 3) - sixteen.shfl_up(v, 5), values[t % 16 < 13 ? t + 3 : t] - values[t % 16 < 5 ? t : t - 5]) \
  ROW(four.ballot(v > 0), ballot(tile(4))) \
  ROW(four.any(v > 0) + four.all(v > 0), (positives(tile(4)) > 0) + (positives(tile(4)) == 4)) \
  ROW(cg::reduce(sixteen, v, cg::plus<int>()), sum(tile(16))) \
  ROW(cg::reduce(four, 1ll * v, cg::less<long long>()), least(tile(4))) \
  ROW(cg::inclusive_scan(sixteen, affine_of(v), Compose()).shift, composed(through(tile(16)))) \
  ROW(cg::exclusive_scan(four, v), sum(before(tile(4)))) \
  ROW(cg::invoke_one_broadcast(four, [&] { return v; }), values[t / 4 * 4]) \
  ROW(eight.size() + 100 * eight.thread_rank() + 1000 * eight.shfl(t, 7), 8 + 100 * (t % 8) + 1000 * (t | 7)) \
  ROW(alike.size() + 100 * alike.thread_rank(), alike.size() + 100 * before(alike).size()) \
  ROW(alike.shfl(v, alike.size() - 1), values[alike.back()]) \
  ROW(alike.ballot(v > 0), ballot(alike)) \
  ROW(cg::reduce(alike, affine_of(v), Compose()).shift, composed(alike)) \
  ROW(cg::inclusive_scan(alike, v), sum(through(alike))) \
  ROW(cg::reduce(cg::labeled_partition(sixteen, v % 3), v, cg::plus<int>()), sum(where(tile(16), [](int x) { return x % 3; }))) \
  ROW(cg::binary_partition(sixteen, v > 0).size(), where(tile(16), [](int x) { return x > 0; }).size()) \
  ROW(sum_through_memory(block, v), sum(block)) \
  ROW(sum_through_memory(eight, v), sum(tile(8)))

// A thread's items are v and 1. `first(n, x)` is x in the first of every n threads, and else 0.
#define CUB_COLLECTIVES(ROW) \
  ROW(first(80, Reduce(shared.reduce).Sum(v)), first(80, sum(block))) \
  ROW(first(80, Reduce(shared.reduce).Sum(items)), first(80, sum(block) + 80)) \
  ROW(first(80, Reduce(shared.reduce).Reduce(v, cub::Min(), 37)), first(80, least(range(0, 37)))) \
  ROW(first(80, AffineReduce().Reduce(affine_of(v), Compose()).shift), first(80, composed(block))) \
  ROW(first(80, PairReduce().Reduce({t, v % 7}, cub::ArgMax()).key), first(80, *std::ranges::max_element(block, {}, [&](int k) { return values[k] % 7; }))) \
  ROW((Scan(shared.scan).InclusiveSum(v, out), out), sum(through(block))) \
  ROW((Scan(shared.scan).ExclusiveSum(v, out, total), out + 3 * total), sum(before(block)) + 3 * sum(block)) \
  ROW((Scan(shared.scan).ExclusiveScan(v, out, -900, cub::Min()), out), t ? std::min(least(before(block)), -900) : -900) \
  ROW((Scan(shared.scan).ExclusiveSum(items, scanned, twice_total), scanned[1]), 2 * (sum(block) + 80) + sum(through(block)) + t) \
  ROW((AffineScan().InclusiveScan(affine_of(v), affine, Compose()), affine.shift), composed(through(block))) \
  ROW(first(16, WarpReduce(shared.warp_reduce).Sum(v)), first(16, sum(tile(16)))) \
  ROW(first(16, WarpReduce(shared.warp_reduce).Sum(v, 5)), first(16, sum(range(t, t + 5)))) \
  ROW(first(4, WarpReduce(shared.warp_reduce).HeadSegmentedSum(v, t % 4 == 0)), first(4, sum(tile(4)))) \
  ROW((WarpScan(shared.warp_scan).ExclusiveSum(v, out, total), out + 3 * total), sum(before(tile(16))) + 3 * sum(tile(16))) \
  ROW((WarpScan(shared.warp_scan).InclusiveScan(v, out, cub::Min()), out), least(through(tile(16)))) \
  ROW(cub::ShuffleDown<16>(v, 2, 9, 0xffffu << (t & 16)), values[t % 16 < 8 ? t + 2 : t]) \
  ROW((cub::LoadDirectStriped<30>(t, values, scanned, 80, -1), scanned[1]), t < 50 ? values[t + 30] : -1) \
  ROW((Load().Load(values, scanned, 51, -1), scanned[1]), 2 * t + 1 < 51 ? values[2 * t + 1] : -1)
// clang-format on
