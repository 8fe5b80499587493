// What the readers of a set's sections share.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "server/content/formats/json_reader.h"
#include "server/content/formats/set/set.h"

namespace posewire::formats::set {

// The bundle so far. Clips, blends and machines share one list of names, and are added in that
// order.
class SetDraft {
 public:
  SetDraft(ImportContext& import_context, ImportPart importer)
      : context(import_context), import_part(importer) {}

  const anim::Bundle& bundle() const { return bundle_; }
  const anim::Rig* rig() const {
    return bundle_.rigs.empty() ? nullptr : bundle_.rigs[0].rig.get();
  }

  void set_rigs(std::vector<anim::Bundle::NamedRig> rigs) { bundle_.rigs = std::move(rigs); }
  // It takes the place of an earlier clip of that name.
  void add_clip(anim::Bundle::NamedClip clip);
  void add_graph(anim::Bundle::NamedGraph graph, const Place& place);

  // The number, as in NamedGraph::parts, of the clip or graph that a value names.
  std::uint32_t find(const Json& name) const;

  // Refuses a name that is not declared or, with no declarations, is a slip for one in use.
  std::string use_parameter(const Json& name);

  ImportContext& context;
  ImportPart import_part;
  std::optional<std::set<std::string_view>> declared_parameters;
  std::map<std::string, std::string> first_keys;  // Of the objects whose order matters, by place.

 private:
  anim::Bundle bundle_;
  std::map<std::string, std::uint32_t, std::less<>> numbers_;
  std::set<std::string, std::less<>> used_parameters_;
};

// The named entries of a section, whose names and number have been checked.
std::vector<std::pair<std::string_view, Json>> entries_of(const Json& section,
                                                          std::string_view kind);

std::filesystem::path resolve_path(const std::filesystem::path& folder, const Json& path);

// As require(), for a message that starts with a place inside the given one, such as "samples[2]:
// ".
void require_within(const Status& status, const Place& place);

// The rig with the bones that are named, and the rest that can be found from those.
std::shared_ptr<const anim::Rig> with_humanoid(const std::shared_ptr<const anim::Rig>& rig,
                                               const Json& bones);

void read_clips(const Json& set, SetDraft& draft);
void read_blends(const Json& blends, const Json& machines, SetDraft& draft);
void read_machines(const Json& machines, SetDraft& draft);

}  // namespace posewire::formats::set
