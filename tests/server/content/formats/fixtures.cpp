#include "tests/server/content/formats/fixtures.h"

#include <stdexcept>
#include <utility>

#include "common/files/files.h"

namespace posewire::test {
namespace {

template <typename T>
T value_of(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

Result<formats::Imported> import_text(std::string_view content, formats::ImportOptions options) {
  options.name = "a";
  return formats::import_bytes(bytes_of(content), options);
}

}  // namespace

std::string seed(std::string_view name) {
  const Bytes bytes = value_of(read_file(std::filesystem::path("tests/fuzz/seeds") / name));
  return std::string(text_of(bytes));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  text.replace(text.find(from), from.size(), to);
  return text;
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

Asset::Asset(Result<formats::Imported> result) : imported_(value_of(std::move(result))) {}

Asset::Asset(std::string_view content, formats::ImportOptions options)
    : Asset(import_text(content, std::move(options))) {}

const anim::Joint& Asset::joint(std::string_view name) const {
  return rig().joints()[value_of(rig().require_joint(name))];
}

const anim::Clip& Asset::clip(std::string_view name) const {
  for (const anim::Bundle::NamedClip& named : bundle().clips) {
    if (named.name == name) return *named.clip;
  }
  throw std::runtime_error("no clip " + std::string(name));
}

std::vector<std::string> Asset::joint_names() const {
  std::vector<std::string> names;
  for (const anim::Joint& each : rig().joints()) names.push_back(each.name);
  return names;
}

std::vector<std::string> Asset::clip_names() const {
  std::vector<std::string> names;
  names.reserve(bundle().clips.size());
  for (const anim::Bundle::NamedClip& named : bundle().clips) names.push_back(named.name);
  return names;
}

anim::ModelJoint Asset::at(const anim::Clip& played, double time,
                           std::string_view joint_name) const {
  std::vector<anim::ModelJoint> model(rig().joints().size());
  anim::local_to_model(rig(), anim::sample(played, rig(), time), model);
  return model[value_of(rig().require_joint(joint_name))];
}

glm::vec3 Asset::position(std::string_view clip_name, double time,
                          std::string_view joint_name) const {
  return at(clip(clip_name), time, joint_name).position;
}

float Asset::property(std::string_view clip_name, double time, std::string_view target,
                      std::string_view name) const {
  const anim::Pose pose = anim::sample(clip(clip_name), rig(), time);
  return pose.properties()[rig().find_property(target, name).value()];
}

bool Asset::same_as(const Asset& other) const {
  return std::ranges::equal(rig().joints(), other.rig().joints()) &&
         std::ranges::equal(rig().properties(), other.rig().properties()) &&
         std::ranges::equal(bundle().clips, other.bundle().clips, [](auto& first, auto& second) {
           return first.name == second.name && *first.clip == *second.clip;
         });
}

std::string refusal(std::string_view content, formats::ImportOptions options) {
  const Result<formats::Imported> result = import_text(content, std::move(options));
  return result ? "(accepted)" : result.error().message;
}

testing::AssertionResult near(const glm::vec3& found, const glm::vec3& expected, float within) {
  if (glm::distance(found, expected) <= within) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "found " << found.x << " " << found.y << " " << found.z;
}

}  // namespace posewire::test
