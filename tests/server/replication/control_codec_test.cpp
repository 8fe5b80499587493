#include "common/protocol/control_codec.h"

#include <gtest/gtest.h>

#include <random>

#include "common/base/limits.h"
#include "common/codec/pose_codec.h"

namespace posewire::wire {
namespace {

using state::ControlKind;

// With `wild`, as many as there can be, each with another step and as large as it can be.
Controls random_controls(std::mt19937& random, bool wild) {
  Controls controls;
  const auto add = [&](ControlKind kind, std::size_t number) {
    if (!wild && random() % 8 != 0) return;
    const double step = std::ldexp(1, wild ? -static_cast<int>(random() % 30) : -10);
    const double value = std::uniform_real_distribution(-1.0, 1.0)(random) *
                         (wild ? 1e9 / static_cast<double>(1 + random() % 999) : 2);
    controls.push_back(
        Control::quantise(control_id(kind, number), wild || random() % 3 == 0 ? value : 1, step));
  };
  for (std::size_t index = 0; index < limits::kParameters; ++index)
    add(ControlKind::kParameter, index);
  for (const ControlKind kind : {ControlKind::kWeight, ControlKind::kPhase}) {
    for (std::size_t track = 0; track < kMostStreamedTracks; ++track) add(kind, 8 * track + 7);
  }
  add(ControlKind::kTimeScale, 0);
  return controls;
}

TEST(Controls, ComeBackExactlyAgainstAnyBaselineAndFitOnePart) {
  std::mt19937 random(1);
  Controls decoded;
  for (int round = 0; round < 400; ++round) {
    const Controls controls = random_controls(random, round % 2 == 0);
    const Controls baseline = round % 5 == 0   ? controls
                              : round % 5 == 1 ? Controls()
                                               : random_controls(random, round % 3 == 0);
    std::array<Controls, 3> older;
    for (int age = 0; age < round % 4; ++age)
      older.at(age) = round % 5 == 0 ? controls : random_controls(random, round % 3 == 0);
    const ControlBaselines baselines{baseline, older[0], older[1], older[2]};
    Bytes bytes;
    encode_controls(controls, baselines, bytes);
    ASSERT_LE(bytes.size(), controls == baseline ? 1 : codec::kMaxPartBytes);
    bytes.push_back(42);
    const std::optional<ByteView> rest = decode_controls(bytes, baselines, decoded);
    ASSERT_TRUE(rest && rest->size() == 1) << round;
    ASSERT_EQ(decoded, controls) << round;
    if (bytes.size() > 4) {
      EXPECT_FALSE(decode_controls(ByteView(bytes).first(bytes.size() - 2), baselines, decoded));
    }
  }
}

TEST(Controls, ThatKeepTheirPaceInAChainTakeOneByteEvenAsAPhaseWraps) {
  std::array<Controls, 5> frames;
  for (int age = 0; age < 5; ++age) {
    frames.at(age) = {Control::quantise(control_id(ControlKind::kParameter), 9 - age * age, 0.01),
                      Control::quantise(control_id(ControlKind::kPhase), 0.5 - age / 4.0, 0.001)};
  }
  Bytes bytes;
  encode_controls(frames[0], {frames[1], frames[2], frames[3], frames[4]}, bytes);
  EXPECT_EQ(bytes.size(), 1);
}

TEST(Controls, AreWithinHalfAStepAndKeepZeroAndOne) {
  const state::ControlId weight = control_id(ControlKind::kWeight, 1);
  EXPECT_EQ(Control::quantise(weight, 0.3, 0.01).value(), 38.0 / 128);
  EXPECT_EQ(Control::quantise(weight, 1, 0.01).value(), 1);
  EXPECT_EQ(Control::quantise(control_id(ControlKind::kPhase, 1), -0.25, 0.01).value(), 63.75);
}

}  // namespace
}  // namespace posewire::wire
