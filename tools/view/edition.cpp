#include "tools/view/edition.h"

#include <algorithm>
#include <map>
#include <utility>

#include "server/retarget/clip_edits.h"
#include "tools/view/graph_json.h"

namespace posewire::view {
namespace {

json::Json take_json(const Preview::Take& take, const Figure& figure) {
  json::Json markers = json::Json::array();
  for (const Marker& marker : take.clip->markers)
    markers.push_back({{"name", marker.name}, {"time", marker.time}});
  // Retargeting sets keys of its own, so the frames are the original's.
  const anim::Clip& authored = take.original ? *take.original->clip : *take.clip;
  return {{"kind", "clip"},
          {"name", take.name},
          {"duration", take.clip->duration},
          {"frame", retarget::authored_frame_time(authored)},
          {"floor", figure.floor_of(*take.clip)},
          {"heading", figure.heading_of(anim::sample(*take.clip, *take.rig.rig, 0)).value_or(0)},
          {"markers", std::move(markers)}};
}

std::optional<Edition::Original> original_of(const Preview::Take& take,
                                             std::shared_ptr<const Figure> figure,
                                             std::vector<std::string>& warnings) {
  if (!take.original) return std::nullopt;
  const std::string name = take.original->file.filename().string();
  Result<StagedOriginal> staged =
      StagedOriginal::create(*take.original, std::move(figure), *take.clip);
  if (staged) return Edition::Original{name, *staged, {name, staged->rig(), take.original_mesh}};
  warnings.push_back(name + " cannot be shown beside its clip: " + staged.error().message);
  return std::nullopt;
}

}  // namespace

Result<Edition> Edition::prepare(Preview preview) {
  Edition edition;
  json::Json clips = json::Json::array();
  std::map<const anim::Rig*, std::pair<std::shared_ptr<const Model>, std::shared_ptr<const Figure>>>
      rigs;
  for (const Preview::Take& take : preview.takes) {
    auto& [model, figure] = rigs[take.rig.rig.get()];
    if (!model) {
      model = std::make_shared<const Model>(take.rig.name, take.rig.rig, preview.mesh);
      figure = std::make_shared<const Figure>(take.rig.rig);
    }
    edition.takes.push_back(
        {take.name, take.clip, model, original_of(take, figure, preview.warnings)});
    clips.push_back(take_json(take, *figure));
    if (const auto& original = edition.takes.back().original)
      clips.back()["original"] = original->name;
  }

  // A set is opened for its machines, and then its blends, so they lead the list.
  for (const anim::Bundle::NamedGraph& named : preview.set.graphs) {
    json::Json graph = graph_json(preview.set, named);
    for (const char* of_rest : {"floor", "heading"}) graph[of_rest] = clips.back()[of_rest];
    const auto place = std::ranges::find_if(clips, [&](const json::Json& listed) {
      return listed["kind"] != "machine" && listed["kind"] != graph["kind"];
    });
    clips.insert(place, std::move(graph));
  }
  if (!preview.set.graphs.empty()) {
    auto pack = room::prepare(std::move(preview.set));
    if (!pack) return pack.error();
    edition.set = *std::move(pack);
  }
  edition.about = {{"kind", "file"},
                   {"title", preview.title},
                   {"clips", std::move(clips)},
                   {"warnings", preview.warnings}};
  return edition;
}

bool Edition::has_graph(std::string_view name) const {
  return set && std::ranges::count(set->bundle.graphs, name, &anim::Bundle::NamedGraph::name) > 0;
}

std::shared_ptr<const Mesh> Edition::find_mesh(std::string_view id) const {
  for (const Take& take : takes) {
    for (const auto& mesh :
         {take.model->mesh(), take.original ? take.original->model.mesh() : nullptr}) {
      if (mesh && mesh->id == id) return mesh;
    }
  }
  return nullptr;
}

}  // namespace posewire::view
