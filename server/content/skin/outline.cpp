#include "server/content/skin/outline.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace posewire::skin {
namespace {

using Reaches = std::array<float, Outline::kDirections>;

// As a share of its longest reach, so that a flat patch of skin still has a volume.
constexpr float kThinnestFlesh = 0.08F;

// A Fibonacci spiral over half a sphere.
const std::array<glm::vec3, Outline::kDirections>& directions() {
  static const auto all = [] {
    std::array<glm::vec3, Outline::kDirections> made{};
    for (std::size_t index = 0; index < made.size(); ++index) {
      const auto step = static_cast<float>(index);
      const float height = (step + 0.5F) / Outline::kDirections;
      const float angle = step * 2 * std::numbers::pi_v<float> / std::numbers::phi_v<float>;
      const float radius = std::sqrt(1 - height * height);
      made[index] = {radius * std::cos(angle), height, radius * std::sin(angle)};
    }
    return made;
  }();
  return all;
}

// The weights of three terms of a direction whose sum best matches `wanted`.
template <typename Terms>
glm::vec3 least_squares(const Reaches& wanted, const Terms& terms_of) {
  glm::dmat3 normal(1e-9);  // A term that is always zero gets no weight.
  glm::dvec3 moment(0);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const glm::dvec3 terms(terms_of(directions()[index]));
    normal += glm::outerProduct(terms, terms);
    moment += terms * static_cast<double>(wanted[index]);
  }
  return glm::inverse(normal) * moment;
}

struct Fit {
  glm::quat rotation = kNoRotation;
  glm::vec3 weights{0};  // A box's half sizes; or a capsule's radius and half its length.
  float error = 0;
};

// With its axes given, a shape's reach from its centre is linear in its sizes.
Fit fit_turned(const Reaches& reaches, bool capsule, const glm::quat& rotation) {
  const glm::mat3 axes = glm::mat3_cast(rotation);
  const auto terms_of = [&](const glm::vec3& direction) {
    const glm::vec3 along = glm::abs(direction * axes);
    return capsule ? glm::vec3(1, along.y, 0) : along;
  };
  const float least = kThinnestFlesh * std::ranges::max(reaches);
  Fit fit{rotation, glm::max(least_squares(reaches, terms_of),
                             capsule ? glm::vec3(least, 0, 0) : glm::vec3(least))};
  for (std::size_t index = 0; index < reaches.size(); ++index) {
    const float miss = glm::dot(terms_of(directions()[index]), fit.weights) - reaches[index];
    fit.error += miss * miss;
  }
  return fit;
}

// Starts from the joint's own axes or the longest reach, and turns by ever smaller steps.
Fit fit_shape(const Reaches& reaches, bool capsule) {
  const glm::vec3 longest = directions()[std::ranges::max_element(reaches) - reaches.begin()];
  Fit best = fit_turned(reaches, capsule, kNoRotation);
  const auto attempt = [&](const glm::quat& rotation) {
    const Fit fit = fit_turned(reaches, capsule, glm::normalize(rotation));
    if (fit.error < best.error) best = fit;
  };
  attempt(glm::quat(1 + longest.y, longest.z, 0, -longest.x));
  for (const float step : {0.4F, 0.4F, 0.2F, 0.2F, 0.1F, 0.1F, 0.05F, 0.025F}) {
    for (int axis = 0; axis < 3; ++axis) {
      const glm::quat turn = glm::angleAxis(step, glm::mat3(1)[axis]);
      const glm::quat from = best.rotation;
      attempt(from * turn);
      attempt(from * glm::conjugate(turn));
    }
  }
  return best;
}

}  // namespace

Outline::Outline() {
  least_.fill(kInfinity);
  most_.fill(-kInfinity);
}

void Outline::add(const glm::vec3& point) {
  const auto& all = directions();
  for (std::size_t index = 0; index < kDirections; ++index) {
    const float reach = glm::dot(all[index], point);
    least_[index] = std::min(least_[index], reach);
    most_[index] = std::max(most_[index], reach);
  }
}

void Outline::add(const Outline& other) {
  for (std::size_t index = 0; index < kDirections; ++index) {
    least_[index] = std::min(least_[index], other.least_[index]);
    most_[index] = std::max(most_[index], other.most_[index]);
  }
}

std::optional<anim::Flesh> Outline::fit() const {
  if (!(most_[0] >= least_[0])) return std::nullopt;
  Reaches middles{};
  Reaches reaches{};
  for (std::size_t index = 0; index < kDirections; ++index) {
    middles[index] = (most_[index] + least_[index]) / 2;
    reaches[index] = (most_[index] - least_[index]) / 2;
  }
  const glm::vec3 centre = least_squares(middles, [](const glm::vec3& along) { return along; });
  const Fit box = fit_shape(reaches, false);
  const Fit capsule = fit_shape(reaches, true);
  const anim::Flesh flesh =
      box.error < capsule.error
          ? anim::Flesh{box.weights * 2.0F, {centre, box.rotation}}
          : anim::Flesh{
                {0, capsule.weights.y * 2, 0}, {centre, capsule.rotation}, capsule.weights.x};
  const bool is_sound = in_range(flesh.size) && in_range(flesh.radius) && in_range(centre);
  return is_sound && std::ranges::max(reaches) > 0 ? std::optional(flesh) : std::nullopt;
}

}  // namespace posewire::skin
