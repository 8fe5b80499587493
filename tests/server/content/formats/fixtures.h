// What the tests of importers and the exporter share. The sample files double as fuzzer seeds.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "common/anim/eval/model_pose.h"
#include "server/content/formats/import.h"

namespace posewire::test {

// A file under tests/fuzz/seeds.
std::string seed(std::string_view name);

// `text` with the first `from` replaced, which must be there.
std::string replaced(std::string text, std::string_view from, std::string_view to);
std::string repeated(std::string_view text, std::size_t times);

// An import that must succeed; a failure throws its message.
class Asset {
 public:
  explicit Asset(Result<formats::Imported> result);
  explicit Asset(std::string_view content, formats::ImportOptions options = {});

  const anim::Bundle& bundle() const { return imported_.bundle; }
  const std::vector<std::string>& warnings() const { return imported_.warnings; }
  const anim::Rig& rig() const { return *bundle().rigs.at(0).rig; }
  const anim::Joint& joint(std::string_view name) const;
  const anim::Clip& clip(std::string_view name) const;
  std::vector<std::string> joint_names() const;
  std::vector<std::string> clip_names() const;

  // In model space.
  anim::ModelJoint at(const anim::Clip& played, double time, std::string_view joint_name) const;
  glm::vec3 position(std::string_view clip_name, double time, std::string_view joint_name) const;
  float property(std::string_view clip_name, double time, std::string_view target,
                 std::string_view name) const;

  bool same_as(const Asset& other) const;

 private:
  formats::Imported imported_;
};

// The message of an import that should fail, for an asset named "a".
std::string refusal(std::string_view content, formats::ImportOptions options = {});

testing::AssertionResult near(const glm::vec3& found, const glm::vec3& expected,
                              float within = 1e-4F);

}  // namespace posewire::test
