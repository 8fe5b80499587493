#include "common/assets/assets.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "common/assets/assets_message.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "posewire/v1/assets.pb.h"

namespace posewire::wire {
namespace {

using google::protobuf::internal::WireFormatLite;
using Entries = google::protobuf::RepeatedPtrField<v1::BundleAsset::Entry>;

constexpr std::string_view kBundleMagic = "\x89PWB\r\n\x1a\n";
constexpr std::size_t kBundleEntries = 4096;

// Stops at the first fault, which parsing then reports.
std::size_t count_field(ByteView bytes, int field) {
  google::protobuf::io::CodedInputStream input(bytes.data(), static_cast<int>(bytes.size()));
  std::size_t count = 0;
  for (std::uint32_t tag = input.ReadTag(); tag != 0 && WireFormatLite::SkipField(&input, tag);
       tag = input.ReadTag()) {
    if (WireFormatLite::GetTagFieldNumber(tag) == field) ++count;
  }
  return count;
}

// The memory that a few bytes on the wire can claim. Keys are left out, as each is paid for.
std::size_t overhead(const anim::Rig& rig) {
  return rig.joints().size() * (sizeof(anim::Joint) + 3 * sizeof(Trs)) +
         rig.properties().size() * sizeof(anim::Property);
}

std::size_t overhead(const anim::Clip& clip) {
  return clip.joints.size() * sizeof(anim::JointCurves) +
         clip.properties.size() * sizeof(anim::PropertyCurve) +
         clip.markers.size() * sizeof(Marker);
}

template <typename Asset, typename Named>
Status decode_entries(const Entries& entries, std::string_view kind,
                      Result<Asset> (*decode)(ByteView), std::size_t& memory_left,
                      std::vector<Named>& out) {
  std::set<std::string_view> names;
  for (const v1::BundleAsset::Entry& entry : entries) {
    if (!entry.name().empty()) {
      if (Status named = check_name(kind, entry.name()); !named) return named;
    }
    const std::string place = fmt::format("{} {}", kind, quote(entry.name()));
    if (!names.insert(entry.name()).second) return invalid("{} is in the bundle twice", place);
    Result<Asset> asset = decode(bytes_of(entry.asset()));
    if (!asset) return located(place, asset.error());
    if (overhead(*asset) > memory_left) {
      return make_error(ErrorCode::kLimit, "{}: the bundle unpacks to too much memory", place);
    }
    memory_left -= overhead(*asset);
    out.push_back({entry.name(), std::make_shared<const Asset>(*std::move(asset))});
  }
  return {};
}

Status check_parts(const anim::Bundle& bundle, const anim::Bundle::NamedGraph& added) {
  const auto is_allowed = [&](std::size_t part) {
    if (part < bundle.clips.size()) return true;
    const std::size_t graph = part - bundle.clips.size();
    return std::holds_alternative<anim::Machine>(added.graph) && graph < bundle.graphs.size() &&
           std::holds_alternative<anim::Blend>(bundle.graphs[graph].graph);
  };
  const bool sound = added.parts.size() == anim::part_count(added.graph) &&
                     std::ranges::all_of(added.parts, is_allowed);
  return sound ? Status() : invalid("its parts are not those of a blend or a machine");
}

Status decode_graphs(const Entries& entries, anim::Bundle& bundle) {
  std::set<std::string_view> names;
  for (const anim::Bundle::NamedClip& clip : bundle.clips) names.insert(clip.name);
  for (const v1::BundleAsset::Entry& entry : entries) {
    if (Status named = check_name("graph", entry.name()); !named) return named;
    const std::string place = "graph " + quote(entry.name());
    if (!names.insert(entry.name()).second) return invalid("{} is in the bundle twice", place);
    Result<anim::Graph> graph = decode_graph(bytes_of(entry.asset()));
    if (!graph) return located(place, graph.error());
    anim::Bundle::NamedGraph added{
        entry.name(), *std::move(graph), {entry.parts().begin(), entry.parts().end()}};
    if (const Status sound = check_parts(bundle, added); !sound)
      return located(place, sound.error());
    bundle.graphs.push_back(std::move(added));
  }
  return {};
}

v1::BundleAsset::Entry& add_entry(const std::string& name, const Bytes& asset, Entries& entries) {
  v1::BundleAsset::Entry& entry = *entries.Add();
  entry.set_name(name);
  entry.set_asset(std::string(text_of(asset)));
  return entry;
}

}  // namespace

Bytes serialize_asset(const google::protobuf::MessageLite& message) {
  Bytes bytes(message.ByteSizeLong());
  message.SerializeWithCachedSizesToArray(bytes.data());
  return bytes;
}

Status parse_within(ByteView bytes, std::initializer_list<ListLimit> lists, std::string_view kind,
                    google::protobuf::MessageLite& message) {
  if (bytes.size() > limits::kFileBytes) {
    return make_error(ErrorCode::kLimit, "the {} has {} bytes; the limit is {}", kind, bytes.size(),
                      limits::kFileBytes);
  }
  for (const ListLimit& list : lists) {
    if (const std::size_t count = count_field(bytes, list.field); count > list.most) {
      return make_error(ErrorCode::kLimit, "the {} has {} {}; the limit is {}", kind, count,
                        list.name, list.most);
    }
  }
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return invalid("the {} is malformed or cut short", kind);
}

Bytes encode(const anim::Bundle& bundle) {
  v1::BundleAsset message;
  message.set_version(bundle.graphs.empty() ? kAssetVersion : kBundleWithGraphsVersion);
  message.set_name(bundle.name);
  for (const auto& [name, rig] : bundle.rigs) {
    add_entry(name, encode(*rig), *message.mutable_rigs());
  }
  for (const auto& [name, clip] : bundle.clips) {
    add_entry(name, encode(*clip), *message.mutable_clips());
  }
  for (const auto& [name, graph, parts] : bundle.graphs) {
    add_entry(name, encode(graph), *message.mutable_graphs())
        .mutable_parts()
        ->Add(parts.begin(), parts.end());
  }
  Bytes bytes = serialize_asset(message);
  bytes.insert(bytes.begin(), kBundleMagic.begin(), kBundleMagic.end());
  return bytes;
}

bool is_bundle(ByteView bytes) {
  return text_of(bytes).starts_with(kBundleMagic);
}

Result<anim::Bundle> decode_bundle(ByteView bytes) {
  if (!is_bundle(bytes)) return invalid("the data is not a Posewire bundle");
  v1::BundleAsset message;
  Status valid = parse_asset(bytes.subspan(kBundleMagic.size()),
                             {{v1::BundleAsset::kRigsFieldNumber, "rigs", kBundleEntries},
                              {v1::BundleAsset::kClipsFieldNumber, "clips", kBundleEntries},
                              {v1::BundleAsset::kGraphsFieldNumber, "graphs", kBundleEntries}},
                             "bundle", message, kBundleWithGraphsVersion);
  if (valid && !message.name().empty()) valid = check_name("bundle", message.name());

  anim::Bundle bundle{.name = message.name()};
  std::size_t memory_left =
      std::min((std::size_t{8} << 20) + 64 * bytes.size(), limits::kFileBytes);
  if (valid) valid = decode_entries(message.rigs(), "rig", decode_rig, memory_left, bundle.rigs);
  if (valid)
    valid = decode_entries(message.clips(), "clip", decode_clip, memory_left, bundle.clips);
  if (valid) valid = decode_graphs(message.graphs(), bundle);
  if (!valid) return valid.error();
  return bundle;
}

}  // namespace posewire::wire
