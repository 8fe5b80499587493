#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/host/inspection.h"
#include "tools/view/room_link.h"

namespace posewire::view {

// A copy of a room's solids, fetched a page at a time. It must outlive the link's calls back.
class SolidsCopy {
 public:
  static constexpr std::uint64_t kMostPieces = 200'000;

  // Call it for as long as they are wanted.
  void refresh(RoomLink& link, Instant now);
  // The next server may count its revisions alike.
  void forget_revision() { revision_.reset(); }

  std::uint64_t version() const { return version_; }
  // Why some or all are missing; usually empty.
  const std::string& remark() const { return remark_; }
  // Little-endian: f64 x y z of an origin, and then f32 x y z from there of each triangle's
  // corners.
  const std::string& triangles() const { return triangles_; }

 private:
  void take(const host::SolidsPage& page);

  std::optional<std::uint64_t> revision_;
  std::uint64_t pieces_ = 0;  // Of that revision, so far.
  bool is_whole_ = false;
  std::vector<glm::dvec3> corners_;
  bool is_awaited_ = false;
  Instant next_ask_;

  std::uint64_t version_ = 0;
  std::string remark_;
  std::string triangles_;
};

}  // namespace posewire::view
