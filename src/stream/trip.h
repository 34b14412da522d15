// One call's hold on a station.
#pragma once

#include "stream/progress.h"
#include "stream/station.h"

namespace ferryblas::stream {

class Trip {
 public:
  // `bytes` is about how many the call moves in all.
  Trip(Station& station, Index bytes) : Trip(station, bytes, station.berth_for(bytes)) {}
  ~Trip() { berth_.last_used = std::chrono::steady_clock::now(); }
  Trip(const Trip&) = delete;
  Trip& operator=(const Trip&) = delete;

  device::Device& device() { return station_.device(); }
  const Tuning& tuning() const { return station_.tuning(); }
  Ferry& ferry() { return *berth_.ferry; }
  Workspace& workspace() { return *berth_.workspace; }
  Progress& progress() { return progress_; }

  // The most that one transfer should move. A short call takes short chunks, so that the link
  // starts soon after the copy.
  Index chunk_bytes() const { return chunk_bytes_; }

  // Calls `record`, which reserves its workspace and then records steps on the ferry, and carries
  // them out. While the device's memory is short, `record` is called again with a smaller budget.
  // Whether this returns or throws, the ferry is at rest and progress() says what was delivered.
  template <class Record>
  void perform(Record&& record) {
    progress_ = {};
    while (true) {
      try {
        record();
        return ferry().finish();
      } catch (const OutOfDeviceMemory&) {
        if (workspace().has_room()) continue;
        workspace().release();
        throw;
      } catch (...) {
        ferry().abandon();
        throw;
      }
    }
  }

 private:
  Trip(Station& station, Index bytes, std::pair<Berth&, std::unique_lock<std::mutex>> held)
      : station_(station), berth_(held.first), lock_(std::move(held.second)) {
    constexpr Index shortest = Index{512} * 1024;
    chunk_bytes_ = std::min(
        {round_up(bytes / 32 + 1, shortest), tuning().chunk_kib * 1024, ferry().largest_chunk()});
  }

  Station& station_;
  Berth& berth_;
  std::unique_lock<std::mutex> lock_;
  Index chunk_bytes_;
  Progress progress_;
};

}  // namespace ferryblas::stream
