#include <nlohmann/json.hpp>

#include "common/anim/bake/root_motion.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/recording/replay.h"
#include "server/retarget/clip_edits.h"
#include "server/retarget/fit.h"
#include "server/support/cli/output.h"
#include "tools/asset_flags.h"
#include "tools/commands.h"
#include "tools/recordings.h"

namespace posewire::tools {
namespace {

using Json = nlohmann::ordered_json;
using Align = cli::Table::Align;

std::vector<std::string_view> missing_bones(const retarget::Humanoid& map) {
  std::vector<std::string_view> names;
  for (const retarget::Bone bone : map.missing()) names.push_back(retarget::name_of(bone));
  return names;
}

// What will make it stutter if it is looped.
std::vector<std::string> notes_on(const anim::Clip& clip) {
  std::vector<std::string> notes;
  if (const double first = retarget::first_key_time(clip); first > 0.001)
    notes.push_back(
        fmt::format("its first key is at {:.3f} s, so a loop stands still until then; a set's "
                    "\"trim\" drops that",
                    first));
  if (const std::optional<float> gap = retarget::gap_in_loop(clip))
    notes.push_back(fmt::format(
        "its ends differ by {:.1f} degrees, so a loop jumps; a set's \"close_loop\" joins them",
        glm::degrees(*gap)));
  return notes;
}

Json root_joint_in(const anim::Bundle& bundle, const anim::Clip& clip) {
  const std::optional<std::size_t> home = retarget::home_of(clip, bundle);
  const auto root = home ? anim::root_joint_of(*bundle.rigs[*home].rig, clip) : std::nullopt;
  return root ? Json(bundle.rigs[*home].rig->joints()[*root].name) : Json();
}

Json json_of(const std::string& name, const anim::Rig& rig) {
  Json joints = Json::array();
  for (const anim::Joint& joint : rig.joints()) {
    Json parent;
    if (joint.parent != anim::kNoParent) {
      parent = rig.joints()[static_cast<std::size_t>(joint.parent)].name;
    }
    joints.push_back({{"name", joint.name}, {"parent", parent}});
  }
  Json properties = Json::array();
  for (const anim::Property& property : rig.properties()) {
    properties.push_back({{"target", property.target}, {"name", property.name}});
  }
  const retarget::Humanoid map = retarget::humanoid_of(rig);
  Json humanoid = Json::object();
  for (const retarget::Bone bone : retarget::kBones) {
    if (map[bone]) humanoid[std::string(retarget::name_of(bone))] = rig.joints()[*map[bone]].name;
  }
  return {{"name", name},
          {"joints", joints},
          {"properties", properties},
          {"humanoid", humanoid},
          {"missing_bones", missing_bones(map)}};
}

Json json_of(const std::string& name, const anim::Clip& clip) {
  Json markers = Json::array();
  for (const Marker& marker : clip.markers) {
    markers.push_back({{"name", marker.name}, {"time", marker.time}, {"value", marker.value}});
  }
  return {{"name", name},          {"duration", clip.duration},
          {"looped", clip.looped}, {"priority", anim::name_of(clip.priority)},
          {"markers", markers},    {"notes", notes_on(clip)}};
}

std::string part_name(const anim::Bundle& bundle, std::size_t part) {
  const std::size_t clips = bundle.clips.size();
  return bundle.full_name(part < clips ? bundle.clips[part].name
                                       : bundle.graphs[part - clips].name);
}

std::vector<double> place_of(const anim::Blend& blend, std::size_t sample) {
  const glm::dvec2 at = blend.samples[sample].at;
  return blend.parameters.size() == 1 ? std::vector{at.x} : std::vector{at.x, at.y};
}

Json json_of(const anim::Bundle& bundle, const anim::Bundle::NamedGraph& named) {
  const auto* blend = std::get_if<anim::Blend>(&named.graph);
  const auto* machine = std::get_if<anim::Machine>(&named.graph);
  Json parts = Json::array();
  for (std::size_t index = 0; index < named.parts.size(); ++index) {
    const std::string part = part_name(bundle, named.parts[index]);
    parts.push_back(blend != nullptr ? Json{{"clip", part}, {"at", place_of(*blend, index)}}
                                     : Json{{"name", machine->states[index].name}, {"play", part}});
  }
  const std::string name = bundle.full_name(named.name);
  if (blend != nullptr)
    return {{"name", name}, {"parameters", blend->parameters}, {"samples", parts}};
  return {{"name", name}, {"start", machine->states[machine->start].name}, {"states", parts}};
}

void print_json(const anim::Bundle& bundle) {
  Json rigs = Json::array();
  for (const auto& [name, rig] : bundle.rigs) rigs.push_back(json_of(bundle.full_name(name), *rig));
  Json clips = Json::array();
  for (const auto& [name, clip] : bundle.clips) {
    clips.push_back(json_of(bundle.full_name(name), *clip));
    clips.back()["root_joint"] = root_joint_in(bundle, *clip);
  }
  Json all{{"rigs", rigs}, {"clips", clips}};
  for (const anim::Bundle::NamedGraph& named : bundle.graphs)
    all[std::holds_alternative<anim::Blend>(named.graph) ? "blends" : "machines"].push_back(
        json_of(bundle, named));
  cli::print(all.dump() + "\n");
}

std::string rig_table(const std::string& name, const anim::Rig& rig) {
  const retarget::Humanoid map = retarget::humanoid_of(rig);
  const std::size_t count = rig.joints().size();
  std::vector<std::string> bones(count);
  for (const retarget::Bone bone : retarget::kBones) {
    if (map[bone]) bones[*map[bone]] = retarget::name_of(bone);
  }
  cli::Table joints = map.size() > 0 ? cli::Table({{"Joint"}, {"Parent"}, {"Humanoid bone"}})
                                     : cli::Table({{"Joint"}, {"Parent"}});
  for (std::size_t index = 0; index < count; ++index) {
    const anim::Joint& joint = rig.joints()[index];
    std::vector<std::string> row{joint.name,
                                 joint.parent == anim::kNoParent
                                     ? "-"
                                     : rig.joints()[static_cast<std::size_t>(joint.parent)].name};
    if (map.size() > 0) row.push_back(bones[index]);
    joints.add_row(std::move(row));
  }
  std::string text = fmt::format("Rig {}: {} joint{}\n\n{}\n", printable(name), count,
                                 count == 1 ? "" : "s", joints.text());
  if (map.size() > 0 && !map.missing().empty())
    text += fmt::format("As a humanoid it is missing {}. A set's \"humanoid\" can name them.\n\n",
                        fmt::join(missing_bones(map), ", "));
  if (rig.properties().empty()) return text;
  cli::Table properties({{"Target"}, {"Property"}, {"At rest", Align::kRight}});
  for (const anim::Property& property : rig.properties()) {
    properties.add_row({property.target, property.name, fmt::format("{}", property.rest)});
  }
  return text + properties.text() + "\n";
}

std::string clip_tables(const anim::Bundle& bundle) {
  if (bundle.clips.empty()) return "No clips\n";
  cli::Table clips({{"#", Align::kRight},
                    {"Clip"},
                    {"Seconds", Align::kRight},
                    {"Looped"},
                    {"Priority"},
                    {"Joints", Align::kRight},
                    {"Properties", Align::kRight}});
  cli::Table markers({{"Clip"}, {"Marker"}, {"Time", Align::kRight}, {"Value"}});
  bool any_marker = false;
  std::string notes;
  for (std::size_t index = 0; index < bundle.clips.size(); ++index) {
    const anim::Clip& clip = *bundle.clips[index].clip;
    const std::string name = bundle.full_name(bundle.clips[index].name);
    clips.add_row({std::to_string(index), name, fmt::format("{:.3f}", clip.duration),
                   clip.looped ? "yes" : "no", std::string(anim::name_of(clip.priority)),
                   std::to_string(clip.joints.size()), std::to_string(clip.properties.size())});
    for (const std::string& note : notes_on(clip))
      notes += fmt::format("{}: {}\n", printable(name), note);
    for (const Marker& marker : clip.markers) {
      markers.add_row({name, marker.name, fmt::format("{:.3f}", marker.time), marker.value});
      any_marker = true;
    }
  }
  return clips.text() + (any_marker ? "\n" + markers.text() : "") +
         (notes.empty() ? "" : "\n" + notes);
}

std::string graph_table(const anim::Bundle& bundle, const anim::Bundle::NamedGraph& named) {
  const auto* blend = std::get_if<anim::Blend>(&named.graph);
  cli::Table table({{blend != nullptr ? "At" : "State"}, {"Plays"}});
  for (std::size_t index = 0; index < named.parts.size(); ++index) {
    table.add_row({blend != nullptr
                       ? fmt::format("{:.3g}", fmt::join(place_of(*blend, index), ", "))
                       : std::get<anim::Machine>(named.graph).states[index].name,
                   part_name(bundle, named.parts[index])});
  }
  const std::string name = bundle.full_name(named.name);
  const std::string heading =
      blend != nullptr ? fmt::format("Blend {}, by {}", name, fmt::join(blend->parameters, " and "))
                       : "Machine " + name;
  return fmt::format("\n{}\n\n{}", printable(heading), table.text());
}

class Inspect : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("inspect")->description("List what is in an animation file or a recording");
    cli::add_path(app, "FILE", file_,
                  "A glTF, FBX, BVH, MeshCraft or Roblox file, a set or a recording")
        ->required();
    app.add_flag("--json", json_, "Print JSON instead of tables");
    assets_.declare(app);
  }

  cli::Outcome run() override {
    if (recording::is_recording_file(file_)) return inspect_recording(file_, json_);
    const Result<anim::Bundle> bundle = assets_.load(file_);
    if (!bundle) return bundle.error();
    if (json_) {
      print_json(*bundle);
      return {};
    }
    for (const auto& [name, rig] : bundle->rigs)
      cli::print(rig_table(bundle->full_name(name), *rig));
    cli::print(clip_tables(*bundle));
    for (const anim::Bundle::NamedGraph& named : bundle->graphs)
      cli::print(graph_table(*bundle, named));
    return {};
  }

 private:
  std::filesystem::path file_;
  bool json_ = false;
  AssetFlags assets_;
};

}  // namespace

std::unique_ptr<cli::Command> inspect_command() {
  return std::make_unique<Inspect>();
}

}  // namespace posewire::tools
