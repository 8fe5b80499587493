// Binding bakes a clip for one rig, which is slow, so each pair is baked once and shared.
#pragma once

#include <posewire/result.h>

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/state/clip_info.h"

namespace posewire::state {

// A rig that clips are bound to. Their bindings are dropped once it has been freed.
struct BindTarget {
  std::shared_ptr<const anim::Rig> rig;  // On a viewer, null until it arrives.
};

// One clip's bindings. `in_place` says what moves from the curves to Binding::travel.
class BindCache {
 public:
  using Target = std::shared_ptr<const BindTarget>;

  explicit BindCache(std::shared_ptr<const anim::Clip> curves = nullptr)
      : curves_(std::move(curves)) {}

  const std::shared_ptr<const anim::Clip>& curves() const { return curves_; }

  // Bakes it the first time that it is asked for, and remembers a failure too. It needs the curves
  // and the rig. Thread-safe, since rooms share their assets.
  Result<std::shared_ptr<const Binding>> bind(const Target& target, anim::InPlace in_place);

  bool is_baked(const Target& target, anim::InPlace in_place) const;
  // Bakes it for all that another clip is in use on.
  void bake_like(const BindCache& other);

  // A viewer hears of a track before its clip and rig have arrived. It reserves a binding, which is
  // empty and moves nothing until bake_reserved() fills it in. These are for one thread.
  std::shared_ptr<const Binding> reserve(const Target& target, anim::InPlace in_place);
  void set_curves(std::shared_ptr<const anim::Clip> curves) { curves_ = std::move(curves); }
  // Returns how many it filled. One that fails, or that `may_bake` refuses, stays empty for good.
  // With `launch`, it starts the work elsewhere, and a later call fills the binding in.
  using Launch = std::function<std::future<Result<Binding>>(std::function<Result<Binding>()>)>;
  std::size_t bake_reserved(const std::function<bool()>& may_bake, const Launch& launch = nullptr);
  bool is_baking() const;

  bool contains(const Target& target, anim::InPlace in_place) const;
  std::size_t baked_bytes() const;

 private:
  struct Entry {
    std::weak_ptr<const BindTarget> target;
    anim::InPlace in_place = anim::InPlace::kNo;
    std::shared_ptr<Binding> binding = std::make_shared<Binding>();
    std::optional<Status> baked;  // Nothing until it has been tried.
    std::future<Result<Binding>> baking;

    bool is_for(const Target& rig, anim::InPlace moved) const {
      return in_place == moved && target.lock() == rig;
    }
    void settle(Result<Binding> result);
  };

  Entry& entry_for(const Target& target, anim::InPlace in_place);

  std::shared_ptr<const anim::Clip> curves_;
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace posewire::state
