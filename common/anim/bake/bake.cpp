#include "common/anim/bake/bake.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "common/anim/bake/bake_channels.h"
#include "common/anim/bake/bake_timeline.h"
#include "common/base/error.h"
#include "common/base/limits.h"

namespace posewire::anim {
namespace {

constexpr std::size_t kLanes = Pose::kLanes;

// In tolerances. Exporters leave this much rounding on channels that are meant to be at rest.
constexpr double kNegligible = 0.01;
constexpr float kShortestSpan = 1e-6F;  // Seconds.
constexpr double kMostParts = 8;        // Of one split; each part is then judged again.

// Where a chord is furthest from a parabola, and from an S-shaped cubic.
constexpr std::array<float, 3> kProbes{0.2113F, 0.5F, 0.7887F};

// A channel's value: x y z w of a rotation, or a scalar and three zeros.
using Value = glm::vec4;

int width_of(const Channel& channel) {
  return channel.rotation != nullptr ? 4 : 1;
}

Value rest_of(const Channel& channel, const Pose& rest) {
  Value value(0);
  for (int part = 0; part < width_of(channel); ++part) {
    value[part] = rest.values()[channel.index + static_cast<std::size_t>(part) * rest.stride()];
  }
  return value;
}

Value keyed_value(const Channel& channel, float time) {
  if (channel.scalar != nullptr) return {sample(*channel.scalar, time), 0, 0, 0};
  const glm::quat rotation = glm::normalize(*sample(*channel.rotation, time));
  return {rotation.x, rotation.y, rotation.z, rotation.w};
}

// The form of `value` that interpolates from `from` the short way round.
Value aligned(const Channel& channel, const Value& value, const Value& from) {
  return channel.rotation != nullptr && glm::dot(value, from) < 0 ? -value : value;
}

// In the channel's units; for rotations, about the angle.
float difference(const Channel& channel, const Value& first, const Value& second) {
  if (channel.scalar != nullptr) return std::abs(first.x - second.x);
  return 2 * glm::distance(first, aligned(channel, second, first));
}

void store(const Channel& channel, const Value& value, std::span<Strip> strips) {
  for (int part = 0; part < width_of(channel); ++part) {
    strips[static_cast<std::size_t>(part)].lanes[channel.index % kLanes] = value[part];
  }
}

class Baker {
 public:
  Baker(const Rig& rig, const BoundClip& clip)
      : rig_(rig), rest_(rig.rest_pose()), chain_errors_(rig.joints().size()) {
    baked_.duration = static_cast<float>(clip.clip().duration);
    lay_out(keyed_channels(rig, clip));
  }

  Result<BakedClip> run() && {
    WorkLimit work(moving_);
    const std::vector<float> breaks = break_times(moving_, baked_.duration, work);
    if (Status fits = check_limits(breaks.size(), work); !fits) return fits.error();
    baked_.times.reserve(breaks.size() + 1);
    baked_.strips.reserve(baked_.strips.size() + (breaks.size() + 1) * baked_.frame_size);
    for (const float time : breaks) {
      push_pending(time, work);
      while (!pending_times_.empty()) {
        if (Status fits = check_limits(baked_.times.size(), work); !fits) return fits.error();
        settle_or_split(work);
      }
    }
    const auto spans = static_cast<float>(baked_.times.size() - 1);
    baked_.frames_per_second = spans / std::max(baked_.duration, kShortestSpan);
    append_frame(kInfinity);
    baked_.strips.shrink_to_fit();
    return std::move(baked_);
  }

 private:
  // How many strips the source of this number has.
  std::size_t strip_count(std::size_t number) const {
    const std::size_t row = number * kLanes / rest_.stride();
    if (row == Pose::kQx) return 4;
    return row > Pose::kQx && row <= Pose::kQw ? 0 : 1;
  }

  // Gives a source its place at the end of `strips`, filled with the rest pose.
  void place(std::size_t number, std::vector<Strip>& strips) {
    baked_.sources[number].first = static_cast<std::uint32_t>(strips.size());
    for (std::size_t part = 0; part < strip_count(number); ++part) {
      const auto rest = rest_.values().subspan(number * kLanes + part * rest_.stride(), kLanes);
      std::ranges::copy(rest, strips.emplace_back().lanes.begin());
    }
  }

  void note_keyed_lanes(const std::vector<Channel>& channels) {
    Strip unkeyed{};
    unkeyed.lanes.fill(kInfinity);
    baked_.keyed_from.resize(baked_.sources.size(), unkeyed);
    for (const Channel& channel : channels) {
      baked_.keyed_from[channel.index / kLanes].lanes[channel.index % kLanes] = channel.keyed_from;
    }
    baked_.flags.resize((baked_.sources.size() + 63) / 64);
    const std::size_t properties_start = Pose::kRowCount * rest_.stride();
    for (std::size_t index = 0; index < rest_.values().size(); ++index) {
      const std::size_t number = index / kLanes;
      const bool is_padding = index < properties_start
                                  ? index % rest_.stride() >= rest_.joint_count()
                                  : index - properties_start >= rest_.properties().size();
      if (!is_padding && baked_.keyed_from[number].lanes[index % kLanes] > 0) {
        baked_.flags[number / 64].partial |= std::uint64_t{1} << (number % 64);
      }
    }
  }

  void lay_out(const std::vector<Channel>& channels) {
    const std::size_t count = rest_.values().size() / kLanes;
    baked_.sources.resize(count);
    note_keyed_lanes(channels);

    std::vector<bool> moves(count);
    std::vector<std::pair<const Channel*, Value>> held;
    for (const Channel& channel : channels) {
      const std::size_t number = channel.index / kLanes;
      const Value first = keyed_value(channel, 0);
      const bool still = channel.spread * channel.lever <= kNegligible;
      const float from_rest = difference(channel, first, rest_of(channel, rest_));
      if (still && from_rest * channel.lever <= kNegligible) continue;
      baked_.flags[number / 64].departs |= std::uint64_t{1} << (number % 64);
      if (still && channel.keyed_from <= 0) {
        held.emplace_back(&channel, first);
      } else {
        moving_.push_back(channel);
        settled_.push_back(rest_of(channel, rest_));
        moves[number] = true;
      }
    }

    for (std::size_t number = 0; number < count; ++number) {
      place(number, moves[number] ? frame_ : baked_.strips);
    }
    for (const auto& [channel, value] : held) {
      const std::size_t number = channel->index / kLanes;
      const std::span strips(moves[number] ? frame_ : baked_.strips);
      store(*channel, value, strips.subspan(baked_.sources[number].first));
    }
    baked_.first_frame = static_cast<std::uint32_t>(baked_.strips.size());
    baked_.frame_size = static_cast<std::uint32_t>(frame_.size());
    for (std::size_t number = 0; number < count; ++number) {
      if (!moves[number]) continue;
      baked_.sources[number].first += baked_.first_frame;
      baked_.sources[number].stride = baked_.frame_size;
    }
  }

  Status check_limits(std::size_t frames, const WorkLimit& work) const {
    if (frames * (baked_.frame_size * sizeof(Strip) + sizeof(float)) > limits::kFileBytes) {
      return make_error(ErrorCode::kLimit, "the clip would pass the limit of {} bytes once baked",
                        limits::kFileBytes);
    }
    if (!work.passed()) return {};
    return make_error(ErrorCode::kLimit,
                      "the clip's curves are too intricate to bake within the limit of {} samples",
                      work.most());
  }

  Value value_at(const Channel& channel, float time) const {
    return time < channel.keyed_from ? rest_of(channel, rest_) : keyed_value(channel, time);
  }

  void push_pending(float time, WorkLimit& work) {
    work.spend(moving_.size());
    pending_times_.push_back(time);
    for (const Channel& channel : moving_) pending_.push_back(value_at(channel, time));
  }

  // Makes the nearest pending frame final if the way to it is straight enough, or else puts more
  // frames before it.
  void settle_or_split(WorkLimit& work) {
    const float end = pending_times_.back();
    const float start = baked_.times.empty() ? end : baked_.times.back();
    const std::span<const Value> values = std::span(pending_).last(moving_.size());
    // A time is only known to its last bit, so spans of a few bits cannot be told from jumps.
    const float time_noise = 2 * (std::nextafter(end, kInfinity) - end);
    const bool divisible = end - start > std::max(kShortestSpan, 8 * time_noise);
    const double error = divisible ? span_error(start, end, values, time_noise, work) : 0;
    if (error > 1) {
      // Error falls with the square of the span.
      const double parts = std::min(std::ceil(1.1 * std::sqrt(error)), kMostParts);
      for (auto part = static_cast<int>(parts) - 1; part > 0; --part) {
        push_pending(std::lerp(start, end, static_cast<float>(part / parts)), work);
      }
      return;
    }
    for (std::size_t index = 0; index < moving_.size(); ++index) {
      const Channel& channel = moving_[index];
      settled_[index] = aligned(channel, values[index], settled_[index]);
      const std::uint32_t place = baked_.sources[channel.index / kLanes].first - baked_.first_frame;
      store(channel, settled_[index], std::span(frame_).subspan(place));
    }
    append_frame(end);
    pending_times_.pop_back();
    pending_.resize(pending_.size() - moving_.size());
  }

  void append_frame(float time) {
    baked_.times.push_back(time);
    baked_.strips.insert(baked_.strips.end(), frame_.begin(), frame_.end());
  }

  // In tolerances. Errors add up along each chain as if they all pointed the same way, so the bound
  // still holds when a mask or another clip bends the chain.
  double span_error(float start, float end, std::span<const Value> values, float time_noise,
                    WorkLimit& work) {
    std::ranges::fill(chain_errors_, 0.0);
    double worst = 0;
    for (std::size_t index = 0; index < moving_.size(); ++index) {
      const Channel& channel = moving_[index];
      if (channel.straight && channel.scalar != nullptr) continue;
      const Value& from = settled_[index];
      const Value to = aligned(channel, values[index], from);
      const float travel = difference(channel, from, to);
      // An arc of angle a strays from its normalised chord by about a^3 / 250.
      float error = travel * travel * travel / 200;
      if (!channel.straight) {
        error = probe(channel, start, end, from, to) - travel * time_noise / (end - start);
        work.spend(kProbes.size());
      }
      const double weighted = std::max(error - channel.noise, 0.0F) * channel.lever;
      if (channel.joint >= 0) chain_errors_[static_cast<std::size_t>(channel.joint)] += weighted;
      worst = std::max(worst, weighted);
    }
    for (std::size_t joint = 0; joint < chain_errors_.size(); ++joint) {
      const int parent = rig_.layout().parents[joint];
      if (parent == kNoParent) continue;
      chain_errors_[joint] += chain_errors_[static_cast<std::size_t>(parent)];
    }
    return std::max(worst, std::ranges::max(chain_errors_));
  }

  float probe(const Channel& channel, float start, float end, const Value& from,
              const Value& to) const {
    float worst = 0;
    for (const float share : kProbes) {
      const float time = std::lerp(start, end, share);
      Value played = from + (to - from) * ((time - start) / (end - start));
      if (channel.rotation != nullptr) played = glm::normalize(played);
      worst = std::max(worst, difference(channel, played, value_at(channel, time)));
    }
    return worst;
  }

  const Rig& rig_;
  const Pose& rest_;
  BakedClip baked_;
  std::vector<Channel> moving_;
  std::vector<Value> settled_;  // Of each moving channel, at the last frame.
  std::vector<Strip> frame_;    // The same, as it is stored.
  // A stack of frames that are sampled but not yet final, with the nearest on top.
  std::vector<float> pending_times_;
  std::vector<Value> pending_;
  std::vector<double> chain_errors_;
};

}  // namespace

Result<BakedClip> bake(const Rig& rig, const BoundClip& clip) {
  return Baker(rig, clip).run();
}

}  // namespace posewire::anim
