#include "common/anim/data/curve.h"

#include <gtest/gtest.h>

namespace posewire::anim {
namespace {

TEST(Curve, HoldsTheNearestKeyOutsideItsKeys) {
  const ScalarCurve curve{.times = {1, 2}, .values = {10, 20}};
  EXPECT_EQ(sample(curve, 0), 10);
  EXPECT_EQ(sample(curve, 1.5F), 15);
  EXPECT_EQ(sample(curve, 3), 20);
}

TEST(Curve, TwoKeysAtOneTimeJump) {
  const ScalarCurve curve{.times = {0, 1, 1, 2}, .values = {0, 1, 5, 6}};
  EXPECT_EQ(sample(curve, 0.5F), 0.5F);
  EXPECT_EQ(sample(curve, 1), 5);
  EXPECT_EQ(sample(curve, 1.5F), 5.5F);
}

TEST(Curve, HermiteSlopesArePerSecond) {
  const ScalarCurve curve{.times = {0, 2},
                          .values = {0, 0},
                          .eases = {Ease::kHermite, Ease::kHermite},
                          .handles = {{.out = 4}, {}}};
  EXPECT_FLOAT_EQ(sample(curve, 1), 1);  // 2 s * 4 per second * 1/8.
}

}  // namespace
}  // namespace posewire::anim
