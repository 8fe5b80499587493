#include <cmath>

#include "common/anim/eval/model_pose.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/retarget/fit.h"
#include "server/support/cli/output.h"
#include "tools/asset_flags.h"
#include "tools/commands.h"

namespace posewire::tools {
namespace {

using NamedClip = anim::Bundle::NamedClip;

// Six decimals, with no sign on a zero.
std::string decimal(float value) {
  std::string text = fmt::format("{:.6f}", value);
  return text == "-0.000000" ? text.substr(1) : text;
}

Result<std::string> joint_rows(const anim::Rig& rig, const anim::Pose& pose, double time) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, pose, model);
  std::string rows;
  for (std::size_t index = 0; index < model.size(); ++index) {
    const std::string& name = rig.joints()[index].name;
    const glm::vec3 p = model[index].position;
    const glm::quat q = model[index].rotation * (model[index].rotation.w < 0 ? -1.0F : 1.0F);
    rows += fmt::format("{},{}", time, cli::csv_text(name));
    for (const float value : {p.x, p.y, p.z, q.x, q.y, q.z, q.w}) {
      if (!std::isfinite(value))
        return invalid("joint {} is not finite at {} s", quote(name), time);
      rows.append(",").append(decimal(value));
    }
    rows += '\n';
  }
  return rows;
}

Result<std::string> property_rows(const anim::Rig& rig, const anim::Pose& pose, double time) {
  std::string rows;
  for (std::size_t index = 0; index < rig.properties().size(); ++index) {
    const anim::Property& property = rig.properties()[index];
    const float value = pose.properties()[index];
    const std::string_view shown = value >= 0.5F ? "1" : "0";
    rows += fmt::format("{},{},{},{}\n", time, cli::csv_text(property.target),
                        cli::csv_text(property.name),
                        property.name == anim::kVisible ? std::string(shown) : decimal(value));
  }
  return rows;
}

class Sample : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("sample")->description("Print a clip's model-space pose at given times, as CSV");
    cli::add_path(app, "FILE", file_, "A glTF, FBX, BVH, MeshCraft or Roblox file")->required();
    cli::add_number(app, "--time", times_, "Seconds into the clip; they clamp to it and never loop")
        ->type_name("T[,T...]")
        ->delimiter(',')
        ->required();
    cli::add_text(app, "--clip", clip_name_, "Which clip [default: the first]")
        ->type_name("NAME|#INDEX");
    app.add_flag("--properties", properties_, "Print property values instead of joints");
    rig_.declare(app);
    assets_.declare(app);
    app.footer("Example:\n  posewire sample hero.glb --clip Walk --time 0,0.25,0.5");
  }

  cli::Outcome run() override {
    const Result<anim::Bundle> bundle = assets_.load(file_);
    if (!bundle) return bundle.error();
    const Result<NamedClip> clip = choose_clip(*bundle);
    if (!clip) return located(file_.string(), clip.error());
    const auto rig = rig_.load(assets_, *bundle, std::span(&*clip, 1));
    if (!rig) return rig.error();

    const Result<FittedClip> fitted = rig_.fit(*bundle, *clip, *rig);
    if (!fitted) return located(file_.string(), fitted.error());
    const retarget::Match match = retarget::match(*fitted->clip, *rig->rig);
    if (!match.fits()) {
      return invalid(
          "{}: clip {} matches no joint of the rig; it keys {}. If both are humanoids, try "
          "--retarget",
          file_.string(), quote(bundle->full_name(clip->name)), match.missing_in_brief());
    }
    if (!match.missing.empty()) cli::note("warning: the rig lacks " + match.missing_in_brief());
    if (!fitted->warning.empty()) cli::note("warning: " + fitted->warning);
    return print_rows(*fitted->clip, *rig->rig);
  }

 private:
  Result<NamedClip> choose_clip(const anim::Bundle& bundle) const {
    const auto is_named = [&](const anim::Bundle::NamedGraph& graph) {
      return graph.name == clip_name_ || bundle.full_name(graph.name) == clip_name_;
    };
    if (std::ranges::any_of(bundle.graphs, is_named)) {
      return invalid("{} is a blend or a machine, whose pose depends on parameters; use simulate",
                     quote(*clip_name_));
    }
    if (clip_name_) return find_clip(bundle, *clip_name_);
    if (bundle.clips.empty()) {
      cli::note("the file has no clips, so this is the rest pose");
      return NamedClip{.clip = std::make_shared<const anim::Clip>()};
    }
    if (bundle.clips.size() > 1) {
      cli::note(fmt::format("sampling {}, the first of {} clips; choose another with --clip",
                            quote(bundle.clips.front().name), bundle.clips.size()));
    }
    return bundle.clips.front();
  }

  Status print_rows(const anim::Clip& clip, const anim::Rig& rig) const {
    cli::print(properties_ ? "time,target,property,value\n" : "time,joint,x,y,z,qx,qy,qz,qw\n");
    for (const double time : times_) {
      const anim::Pose pose = anim::sample(clip, rig, time);
      const Result<std::string> rows = (properties_ ? property_rows : joint_rows)(rig, pose, time);
      if (!rows) return located(file_.string(), rows.error());
      cli::print(*rows);
    }
    return {};
  }

  std::filesystem::path file_;
  std::vector<double> times_;
  std::optional<std::string> clip_name_;
  bool properties_ = false;
  RigFlags rig_;
  AssetFlags assets_;
};

}  // namespace

std::unique_ptr<cli::Command> sample_command() {
  return std::make_unique<Sample>();
}

}  // namespace posewire::tools
