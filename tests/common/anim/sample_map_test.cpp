#include "common/anim/blend_space/sample_map.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/support/random_anim.h"

namespace posewire::anim {
namespace {

std::vector<double> weights_at(const std::vector<glm::dvec2>& points, glm::dvec2 at) {
  std::vector<double> weights(points.size());
  for (const auto& [sample, weight] : SampleMap(points).mix_at(at)) weights[sample] += weight;
  return weights;
}

auto are(const std::vector<double>& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-12), expected);
}

TEST(SampleMap, OnALineMixesTheTwoNeighboursAndClampsAtTheEnds) {
  const std::vector<glm::dvec2> line{{3, 0}, {0, 0}, {1, 0}};
  EXPECT_THAT(weights_at(line, {1.5, 0}), are({0.25, 0, 0.75}));
  EXPECT_THAT(weights_at(line, {-4, 0}), are({0, 1, 0}));
  EXPECT_THAT(weights_at(line, {9, 0}), are({1, 0, 0}));
  EXPECT_THAT(weights_at({{0, 0}, {2, 2}, {1, 1}}, {1, 0}), are({0.5, 0, 0.5}));
  EXPECT_THAT(weights_at({{5, 5}}, {1, 0}), are({1}));
}

TEST(SampleMap, MixesATrianglesCornersAndOutsideTakesTheNearestOfTheHull) {
  const std::vector<glm::dvec2> corner{{0, 0}, {2, 0}, {0, 4}};
  EXPECT_THAT(weights_at(corner, {0.5, 2}), are({0.25, 0.25, 0.5}));
  EXPECT_THAT(weights_at(corner, {0.5, -7}), are({0.75, 0.25, 0}));
  EXPECT_THAT(weights_at(corner, {5, -1}), are({0, 1, 0}));
}

TEST(SampleMap, SplitsAThinDiamondAlongItsShortDiagonal) {
  EXPECT_THAT(weights_at({{-4, 0}, {4, 0}, {0, 1}, {0, -1}}, {0, 0}), are({0, 0, 0.5, 0.5}));
}

// A grid has four points on many a circle, and many in line, which is where triangulations fail.
TEST(SampleMap, GivesBackAnyPointInsideItsHullOnGridsAndAtRandom) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    std::vector<glm::dvec2> points{{0, 0}, {6, 0}, {0, 6}, {6, 6}};
    for (int tries = 0; tries < round; ++tries) {
      glm::dvec2 point(test::random_between(random, 0, 6), test::random_between(random, 0, 6));
      if (round % 2 == 0) point = glm::round(point);
      if (std::ranges::count(points, point) == 0) points.push_back(point);
    }
    const SampleMap map(points);
    for (int probe = 0; probe < 50; ++probe) {
      const glm::dvec2 at(test::random_between(random, 0, 6), test::random_between(random, 0, 6));
      glm::dvec2 mixed(0);
      for (const auto& [sample, weight] : map.mix_at(at)) {
        ASSERT_GE(weight, 0);
        mixed += weight * points[sample];
      }
      ASSERT_LT(glm::distance(mixed, at), 1e-9) << "round " << round;
    }
  }
}

}  // namespace
}  // namespace posewire::anim
