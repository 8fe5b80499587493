#include "tools/view/solids_copy.h"

#include <fmt/format.h>

#include <array>

namespace posewire::view {
namespace {

void add_triangles(const SolidBox& box, std::vector<glm::dvec3>& corners) {
  // Bits 0, 1 and 2 of each corner are its side along x, y and z.
  constexpr std::array<unsigned, 36> kCorners{0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                              2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
  const glm::quat rotation = glm::normalize(to_glm(box.rotation));
  for (const unsigned corner : kCorners) {
    const glm::vec3 side = glm::vec3(corner & 1, corner >> 1 & 1, corner >> 2) - 0.5F;
    corners.push_back(to_glm(box.center) + glm::dvec3(rotation * (side * to_glm(box.size))));
  }
}

std::string pack_corners(std::span<const glm::dvec3> corners) {
  const glm::dvec3 origin = corners.empty() ? glm::dvec3(0) : corners.front();
  std::string bytes;
  append_plain(bytes, to_plain(origin));
  for (const glm::dvec3& corner : corners)
    append_plain(bytes, to_plain(glm::vec3(corner - origin)));
  return bytes;
}

}  // namespace

// Once it has them all, it asks now and then for the page after the last, to learn the revision.
void SolidsCopy::refresh(RoomLink& link, Instant now) {
  constexpr Duration kFreshFor = std::chrono::milliseconds(500);
  if (is_awaited_ || now < next_ask_ || !link.is_connected()) return;
  is_awaited_ = true;
  const std::uint64_t first = is_whole_ ? UINT32_MAX : pieces_;
  link.ask(wire::Query::Kind::kSolids, std::to_string(first),
           [this, now, kFreshFor](const Answer& answer, ByteView bytes) {
             is_awaited_ = false;
             const Result<host::SolidsPage> page =
                 answer.refusal ? *answer.refusal : host::decode_solids(bytes);
             // A level that keeps changing starts the copy again, which must not keep the room
             // busy.
             const bool restarts = page && pieces_ > 0 && page->revision != revision_;
             if (restarts && !is_whole_)
               remark_ = "The solids changed while they were being copied.";
             if (page)
               take(*page);
             else
               remark_ = "The solids cannot be shown: " + page.error().message + ".";
             if (!page || is_whole_ || restarts) next_ask_ = now + kFreshFor;
           });
}

void SolidsCopy::take(const host::SolidsPage& page) {
  if (std::exchange(revision_, page.revision) != page.revision) {
    const bool was_first_page = !is_whole_ && pieces_ == 0;
    pieces_ = 0;
    is_whole_ = false;
    corners_.clear();
    if (!was_first_page) return;
  }
  if (is_whole_) return;
  for (const SolidBox& box : page.boxes) add_triangles(box, corners_);
  for (const Position& corner : page.corners) corners_.push_back(to_glm(corner));
  pieces_ += host::SolidsPage::kMostPieces;
  if (pieces_ < std::min(page.pieces, kMostPieces)) return;

  is_whole_ = true;
  triangles_ = pack_corners(std::exchange(corners_, {}));
  ++version_;
  remark_ = page.pieces == 0 ? "The room has no solids." : "";
  if (pieces_ < page.pieces)
    remark_ = fmt::format("Only {} of the solids' {} pieces are shown.", pieces_, page.pieces);
}

}  // namespace posewire::view
