// Real files, against what an independent reader made of them and against each other.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <lz4.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "common/files/files.h"
#include "server/content/formats/binary_reader.h"
#include "server/content/formats/roblox/assembly.h"
#include "server/content/formats/roblox/built_in_rigs.h"
#include "server/content/formats/roblox/readers.h"
#include "server/content/formats/text.h"
#include "server/content/formats/xml.h"
#include "tests/server/content/roblox/fixtures.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

namespace roblox = formats::roblox;
using Record = std::map<std::string, std::string>;

std::string content_of(const std::string& name) {
  return std::string(text_of(*read_file(corpus_folder() / "roblox" / name)));
}

const anim::Bundle& bundle_of(const std::string& name) {
  static std::map<std::string, anim::Bundle> loaded;
  if (!loaded.contains(name)) loaded[name] = load(content_of(name)).bundle;
  return loaded[name];
}

const anim::Rig& rig_of(const std::string& name) {
  return *bundle_of(name).rigs.at(0).rig;
}

const anim::Clip& clip_of(const std::string& name, std::size_t index = 0) {
  return *bundle_of(name).clips.at(index).clip;
}

std::vector<std::string> split(const std::string& line, char separator) {
  std::vector<std::string> fields;
  std::istringstream in(line);
  for (std::string field; std::getline(in, field, separator);) fields.push_back(field);
  return fields;
}

std::vector<Record> read_table(const std::string& path, char separator) {
  const std::vector<std::string> lines =
      split(formats::decode_text(*read_file(corpus_folder() / path)), '\n');
  const std::vector<std::string> header = split(lines.at(0), separator);
  std::vector<Record> records;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> fields = split(lines[line], separator);
    Record& record = records.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) record[header[i]] = fields.at(i);
  }
  return records;
}

float distance(const Rigid& first, const Rigid& second) {
  return std::max(glm::distance(first.translation, second.translation),
                  angle_between(first.rotation, second.rotation));
}

TEST(RobloxCorpus, PosesMatchOnTheSavedRigsAndOnTheBuiltInOnes) {
  SKIP_WITHOUT_CORPUS();
  constexpr float kAllowed = 0.0002F * 4;    // 0.02% of the 4 studs from lowest joint to highest.
  constexpr float kAllowedBuiltIn = 0.004F;  // Its offsets are rounded to 0.001.
  int checked = 0;
  for (Record& row : read_table("poses.csv", ',')) {
    if (!row["file"].starts_with("roblox/")) continue;
    const std::string file = row["file"].substr(7);
    const anim::Clip& clip = clip_of(file, std::stoul(row["clip"]));
    const auto error_on = [&](const anim::Rig& rig) {
      return glm::distance(place_of(rig, row["joint"], clip, std::stod(row["time"])).position,
                           {std::stof(row["x"]), std::stof(row["y"]), std::stof(row["z"])});
    };
    SCOPED_TRACE(file + " #" + row["clip"] + " " + row["time"] + " " + row["joint"]);
    EXPECT_LT(error_on(rig_of(row["rig"].substr(7))), kAllowed);
    EXPECT_LT(error_on(rig_of(file)), kAllowedBuiltIn);
    ++checked;
  }
  EXPECT_GE(checked, 654);
}

TEST(RobloxCorpus, RealClipsHoldNoStrays) {
  SKIP_WITHOUT_CORPUS();
  std::set<std::string> files;
  for (Record& row : read_table("roblox/EXPECTED.tsv", '\t')) files.insert(row["file"]);
  for (const std::string& file : files) {
    EXPECT_THAT(load(content_of(file)).warnings,
                testing::Each(testing::Not(testing::ContainsRegex("no meaning|class|outermost"))));
  }
}

std::size_t count_scalar_keys(const anim::JointCurves& curves) {
  std::size_t keys = 0;
  // The importer fills an empty channel with one key that has no ease.
  for (const anim::ScalarCurve& axis : curves.translation) keys += axis.eases.size();
  if (const auto* euler = std::get_if<anim::EulerCurve>(&curves.rotation)) {
    for (const anim::ScalarCurve& axis : euler->angles) keys += axis.eases.size();
  }
  return keys;
}

TEST(RobloxCorpus, ClipsAgreeWithTheExpectedTable) {
  SKIP_WITHOUT_CORPUS();
  const std::map<std::string, std::string_view> priorities{
      {"1000", "core"}, {"0", "idle"},    {"1", "movement"}, {"2", "action"},
      {"3", "action2"}, {"4", "action3"}, {"5", "action4"},  {"absent", "action"}};
  const std::vector<Record> table = read_table("roblox/EXPECTED.tsv", '\t');
  EXPECT_GE(table.size(), 52);
  for (Record row : table) {
    SCOPED_TRACE(row["file"] + " #" + row["clip_index"]);
    const anim::Bundle& bundle = bundle_of(row["file"]);
    EXPECT_EQ(bundle.clips.size(), std::stoul(row["clips_in_file"]));
    const auto& [name, clip] = bundle.clips.at(std::stoul(row["clip_index"]));
    EXPECT_THAT(name.empty() ? "-" : name,
                testing::AnyOf(row["clip_name"], row["clip_name"] + "#" + row["clip_index"]));
    EXPECT_EQ(fmt::format("{:.4f}", clip->duration), row["duration_s"]);
    EXPECT_EQ(clip->looped, row["loop"] == "true");
    EXPECT_EQ(anim::name_of(clip->priority), priorities.at(row["priority"]));

    const bool has_curves = row["class"] == "CurveAnimation";
    std::string markers;
    for (const Marker& marker : clip->markers) {
      markers += fmt::format(";{}@{:.4f}", marker.name, marker.time);
      if (has_curves) markers += fmt::format("=\"{}\"", marker.value);
    }
    EXPECT_EQ(markers.empty() ? "-" : markers.substr(1),
              row[has_curves ? "markers" : "named_keyframes"]);

    std::size_t keys = 0;
    for (const anim::JointCurves& curves : clip->joints) {
      keys += has_curves ? count_scalar_keys(curves) : curves.translation[0].times.size();
    }
    // The table also counts the root, with at most one key in each keyframe. Clips leave it out.
    const std::size_t roots = std::stoul(row["joints"]) - clip->joints.size();
    EXPECT_LE(roots, 1);
    EXPECT_LE(std::stoul(row["keys"]) - keys, roots * std::stoul(row["keyframes"]));
  }
}

std::vector<Chunk> lz4_chunks(const std::string& file) {
  formats::BinaryReader in(bytes_of(file), "the file");
  in.take(32);
  std::vector<Chunk> chunks;
  for (std::string name(text_of(in.take(4))); !name.starts_with("END");
       name = text_of(in.take(4))) {
    const auto packed_size = in.read<int>();
    const auto size = in.read<int>();
    in.take(4);
    std::string payload(static_cast<std::size_t>(size), '\0');
    const ByteView stored = in.take(static_cast<std::size_t>(packed_size));
    EXPECT_EQ(
        LZ4_decompress_safe(std::string(text_of(stored)).data(), payload.data(), packed_size, size),
        size);
    chunks.push_back({name, payload});
  }
  return chunks;
}

roblox::Tree tree_of(const std::string& content) {
  formats::Warnings warnings;
  if (content.starts_with(roblox::kBinaryMagic)) {
    return roblox::read_binary_tree(bytes_of(content), warnings);
  }
  return roblox::read_xml_tree(formats::XmlDocument(formats::decode_text(bytes_of(content))),
                               warnings);
}

struct JointCensus {
  std::map<roblox::Kind, std::size_t> counts;
  float worst_error = 0;  // Between where a joint puts its part and where the part was saved.
};

JointCensus take_census(const roblox::Tree& tree) {
  formats::Warnings warnings;
  JointCensus census;
  const auto saved = [&](const roblox::Member& member) {
    return tree[member.id].get(roblox::Field::kCFrame, Rigid());
  };
  for (const roblox::Assembly& assembly : find_assemblies(tree, tree.in_order(), warnings)) {
    for (const roblox::Member& member : assembly) {
      if (!member.moves) continue;
      ++census.counts[tree[member.joint].kind()];
      if (member.joint == member.id) continue;  // A bone has no saved place.
      const Rigid parent = saved(assembly[static_cast<std::size_t>(member.parent)]);
      census.worst_error = std::max(
          census.worst_error, distance(parent * member.c0 * inverse(member.c1), saved(member)));
    }
  }
  return census;
}

TEST(RobloxCorpus, RigsAgreeWithTheExpectedTableAndTheirSavedParts) {
  SKIP_WITHOUT_CORPUS();
  const std::vector<Record> table = read_table("roblox/EXPECTED_RIGS.tsv", '\t');
  EXPECT_GE(table.size(), 8);
  for (Record row : table) {
    SCOPED_TRACE(row["file"]);
    const roblox::Tree tree = tree_of(content_of(row["file"]));
    JointCensus census = take_census(tree);
    EXPECT_EQ(tree.size(), std::stoul(row["instances"]));
    EXPECT_EQ(census.counts[roblox::Kind::kMotor], std::stoul(row["motor6d"]));
    EXPECT_EQ(census.counts[roblox::Kind::kAnimationConstraint],
              std::stoul(row["animation_constraints"]));
    EXPECT_EQ(census.counts[roblox::Kind::kBone], std::stoul(row["bones"]));
    // The table has the largest component in doubles; this is a length in floats.
    EXPECT_LT(census.worst_error, 2 * std::stof(row["max_rest_error"]) + 5e-5F);
  }
}

// The greatest difference at the times when `keyed` has a key for one of these joints.
float worst_at_keys(const anim::Clip& keyed, const anim::Clip& other,
                    const std::vector<std::string>& joints) {
  float worst = 0;
  for (const std::string& joint : joints) {
    for (const float time : curves_of(keyed, joint).translation[0].times) {
      const Trs first = transform_at(keyed, joint, time);
      const Trs second = transform_at(other, joint, time);
      worst = std::max(worst, distance({first.translation, first.rotation},
                                       {second.translation, second.rotation}));
    }
  }
  return worst;
}

TEST(RobloxCorpus, ClipsSavedTwiceAgree) {
  SKIP_WITHOUT_CORPUS();
  const std::vector<std::string> r6{"Torso",     "Head",     "Left Arm",
                                    "Right Arm", "Left Leg", "Right Leg"};
  EXPECT_LT(worst_at_keys(clip_of("r6_idle.rbxmx"), clip_of("r6_idle_minimal_xml.rbxm"), r6), 1e-5);
  EXPECT_LT(worst_at_keys(clip_of("blaster_single.rbxm", 1), clip_of("blaster_single.rbxm", 2),
                          {"BlasterBody", "BlasterTip"}),
            4e-5);
  EXPECT_LT(worst_at_keys(clip_of("blaster_multi.rbxm", 0), clip_of("blaster_multi.rbxm", 3),
                          {"BlasterBody"}),
            4e-5);

  // The module rounds its times as well as its values, so compare key with key.
  anim::Clip module = clip_of("conv_r6_climb.lua");
  for (anim::JointCurves& curves : module.joints) {
    const std::vector<float>& exact =
        curves_of(clip_of("r6_climb.rbxmx"), curves.joint).translation[0].times;
    auto& rotation = std::get<anim::QuatCurve>(curves.rotation);
    ASSERT_THAT(rotation.times, testing::Pointwise(testing::FloatNear(6e-4F), exact));
    rotation.times = exact;
    for (anim::ScalarCurve& axis : curves.translation) axis.times = exact;
  }
  EXPECT_LT(worst_at_keys(module, clip_of("r6_climb.rbxmx"), r6), 1.1e-3) << "6e-4 on three axes";
}

void expect_same_joints(const anim::Rig& first, const anim::Rig& second, float allowed,
                        std::string_view except = {}) {
  for (const anim::Joint& joint : first.joints()) {
    EXPECT_LT(distance(joint.pre, joint_of(second, joint.name).pre), allowed) << joint.name;
    if (joint.name == except) continue;
    EXPECT_LT(distance(joint.post, joint_of(second, joint.name).post), allowed) << joint.name;
    EXPECT_LT(glm::distance(joint.box->size, joint_of(second, joint.name).box->size), 1e-3)
        << joint.name;
  }
}

TEST(RobloxCorpus, RigsSavedTwiceAgreeWithEachOtherAndTheBuiltInOnes) {
  SKIP_WITHOUT_CORPUS();
  expect_same_joints(rig_of("rig_r6.rbxm"), rig_of("rig_r6.rbxmx"), 2e-5F);
  expect_same_joints(rig_of("rig_r15_motor6d.rbxm"), rig_of("place_r15_animconstraint.rbxl"), 2e-5F,
                     "Head");
  expect_same_joints(rig_of("rig_r6.rbxm"), *formats::built_in_rig("r6")->rigs[0].rig, 2e-5F);
  expect_same_joints(rig_of("rig_r15_motor6d.rbxm"), *formats::built_in_rig("r15")->rigs[0].rig,
                     1e-3F);
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

TEST(RobloxCorpus, OneByteRotationsAgreeWithTheirMatrices) {
  SKIP_WITHOUT_CORPUS();
  // The importer has no use for a CFrameValue, so present each as an Attachment.
  std::string xml = content_of("cframe_special_cases.rbxmx");
  replace_all(xml, "\"CFrameValue\"", "\"Attachment\"");
  replace_all(xml, "\"Value\"", "\"CFrame\"");
  std::vector<Chunk> chunks = lz4_chunks(content_of("cframe_special_cases.rbxm"));
  for (Chunk& chunk : chunks) {
    replace_all(chunk.payload, counted("CFrameValue"), counted("Attachment"));
    replace_all(chunk.payload, counted("Value"), counted("CFrame"));
  }
  const roblox::Tree text = tree_of(xml);
  const roblox::Tree binary = tree_of(to_binary(chunks));
  std::map<std::string_view, Rigid> written_out;
  for (const roblox::Id id : text.in_order()) {
    written_out[text[id].name()] = text[id].get(roblox::Field::kCFrame, Rigid{{9, 9, 9}});
  }
  ASSERT_EQ(written_out.size(), 24);
  ASSERT_EQ(binary.size(), 24);
  for (const roblox::Id id : binary.in_order()) {
    const Rigid coded = binary[id].get(roblox::Field::kCFrame, Rigid());
    EXPECT_LT(distance(coded, written_out.at(binary[id].name())), 1e-6) << binary[id].name();
  }
}

}  // namespace
}  // namespace posewire::test
