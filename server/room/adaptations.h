// What becomes of a clip on rigs from other files. That can be slow to work out, so it is done once
// for each rig, on any thread, and shared by all rooms.
#pragma once

#include <posewire/result.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "common/base/math.h"

namespace posewire::room {

struct ClipAsset;
struct RigAsset;

struct Adaptation {
  std::shared_ptr<const ClipAsset> clip;  // Null if the original is played.
  glm::mat3 travel{1};                    // See retarget::Retargeted.
  std::string misfit;                     // Why it will look wrong, if it will.
};

class Adaptations {
 public:
  using Target = std::shared_ptr<const RigAsset>;

  explicit Adaptations(const ClipAsset& original) : original_(&original) {}

  // A failure is remembered too.
  Result<Adaptation> to(const Target& rig, bool retarget);
  bool knows(const Target& rig, bool retarget) const;
  // Works out, and bakes, all that another clip is in use for.
  void prepare_like(const Adaptations& other);

 private:
  struct Entry {
    std::weak_ptr<const RigAsset> rig;
    bool retarget = false;
    Result<Adaptation> result;
  };

  const Entry* find(const Target& rig, bool retarget) const;

  const ClipAsset* original_;
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace posewire::room
