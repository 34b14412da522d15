#include "lapack/stacks/pipeline.h"

#include <numeric>

#include "device/driver_use.h"

namespace ferryblas::lapack {
namespace {

using runtime::Mark;

constexpr Index most_turns = 4;

// A team is slow, so it takes hundreds of members to keep the device busy.
Index members_in_a_piece(Job& job, const std::vector<Cargo>& cargo) {
  constexpr Index enough_bytes = Index{32} << 20, enough_members = 256;
  const Index all = std::transform_reduce(cargo.begin(), cargo.end(), Index{0}, std::plus(),
                                          std::mem_fn(&Cargo::bytes_each));
  const Index largest = std::ranges::max_element(cargo, {}, &Cargo::bytes_each)->bytes_each;
  const Index room =
      std::min(job.pool().budget() / (most_turns * all), job.pool().largest_buffer() / largest);
  if (room == 0 || largest > job.scheduler().largest_chunk())
    throw device::Unavailable("a member of the stack does not fit", "device full");
  return std::min(std::max(enough_bytes / all, enough_members), room);
}

// Calls send(chunk) for each of the transfers that move an operand's part of a piece.
void for_each_chunk(Job& job, Index bytes_each, const Cargo::Copier& copier, device::Memory buffer,
                    Range piece, auto send) {
  if (!copier) return;
  for_each_piece(piece, std::max<Index>(job.chunk_bytes() / bytes_each, 1), [&](Range members) {
    const Range place = members.shifted(-piece.begin);
    send(runtime::Chunk{{buffer, {place.begin * bytes_each, place.end * bytes_each}},
                        copier(members)});
  });
}

// From the first member that has not been delivered.
void record_pieces(Job& job, Index count, const std::vector<Cargo>& cargo,
                   const PieceLaunch& launch, Delivery& delivery) {
  const Range left{delivery.count, count};
  if (left.empty()) return;
  const Index length = std::min(members_in_a_piece(job, cargo), left.size());
  const Index turns = std::min(ceil_div(left.size(), length), most_turns);
  std::vector<Index> sizes;
  for (Index turn = 0; turn < turns; ++turn) {
    for (const Cargo& operand : cargo) sizes.push_back(length * operand.bytes_each);
  }
  const std::vector<device::Memory> all_buffers = job.pool().reserve(sizes);

  runtime::Scheduler& scheduler = job.scheduler();
  std::array<Mark, most_turns> latest;  // step on each turn's buffers
  for_each_piece(left, length, [&](Range piece) {
    const Index turn = (piece.begin - left.begin) / length % turns;
    const device::Memory* buffers = &all_buffers[turn * cargo.size()];
    Mark ready = latest[turn];
    for (std::size_t i = 0; i < cargo.size(); ++i) {
      for_each_chunk(job, cargo[i].bytes_each, cargo[i].up, buffers[i], piece, [&](auto chunk) {
        ready |= scheduler.upload(std::move(chunk), latest[turn]);
      });
    }
    const Mark computed =
        scheduler.launch(runtime::compute_lane(turn), launch(buffers, piece.size()), ready);

    // The doubts come last, with a byte for each member.
    for (std::size_t i = 0; i < cargo.size(); ++i) {
      for_each_chunk(job, cargo[i].bytes_each, cargo[i].down, buffers[i], piece, [&](auto chunk) {
        const Index completed = i + 1 == cargo.size() ? chunk.region.bytes() : 0;
        latest[turn] = scheduler.download(std::move(chunk), computed,
                                          [&delivery, completed] { delivery.count += completed; });
      });
    }
  });
}

}  // namespace

void pass_through(Job& job, Index count, std::vector<Cargo> cargo, const PieceLaunch& launch,
                  Delivery& delivery) {
  delivery = {0, std::vector<unsigned char>(count)};
  cargo.push_back({1, {}, copier_to(delivery.is_doubtful.data())});
  job.run_to_fit([&] { record_pieces(job, count, cargo, launch, delivery); });
}

}  // namespace ferryblas::lapack
