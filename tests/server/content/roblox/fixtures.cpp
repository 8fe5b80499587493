#include "tests/server/content/roblox/fixtures.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <stdexcept>

#include "common/base/base64.h"

namespace posewire::test {
namespace {

struct Row {
  const Item* item;
  std::int32_t referent;
  std::int32_t parent;
};

void flatten(const Items& items, std::int32_t parent, std::vector<Row>& rows) {
  for (const Item& item : items) {
    rows.push_back({&item, static_cast<std::int32_t>(rows.size()), parent});
    flatten(item.children, rows.back().referent, rows);
  }
}

std::array<float, 9> matrix_rows(const Rigid& rigid) {
  const glm::mat3 m = glm::mat3_cast(rigid.rotation);
  return {m[0][0], m[1][0], m[2][0], m[0][1], m[1][1], m[2][1], m[0][2], m[1][2], m[2][2]};
}

struct XmlWriter {
  using Element = std::pair<std::string_view, std::string>;

  Element operator()(bool value) const { return {"bool", value ? "true" : "false"}; }
  Element operator()(float value) const { return {"float", fmt::format("{}", double{value})}; }
  Element operator()(double value) const { return {"double", fmt::format("{}", value)}; }
  Element operator()(Token token) const { return {"token", std::to_string(token.number)}; }
  Element operator()(const std::string& text) const {
    return {"string", "<![CDATA[" + text + "]]>"};
  }
  Element operator()(const Ref& ref) const { return {"Ref", ref.name}; }
  Element operator()(Rgb c) const {
    return {"Color3uint8", std::to_string(0xFF000000U + c.r * 65536U + c.g * 256U + c.b)};
  }
  Element operator()(const glm::vec3& v) const {
    return {"Vector3", fmt::format("<X>{}</X><Y>{}</Y><Z>{}</Z>", v.x, v.y, v.z)};
  }
  Element operator()(const Rigid& rigid) const {
    std::string text = (*this)(rigid.translation).second;
    for (std::size_t i = 0; i < 9; ++i) {
      text += fmt::format("<R{0}{1}>{2}</R{0}{1}>", i / 3, i % 3, matrix_rows(rigid)[i]);
    }
    return {"CoordinateFrame", text};
  }
  Element operator()(const Blob& blob) {
    const std::string encoded = encode_base64(bytes_of(blob.bytes));
    if (!blob.shared) return {"BinaryString", encoded};
    const std::string key = std::to_string(shared.size());
    shared += fmt::format(R"(<SharedString md5="{}">{}</SharedString>)", key, encoded);
    return {"SharedString", key};
  }

  std::string write(const Items& items) {
    std::string text;
    for (const Item& item : items) {
      text +=
          fmt::format("<Item class=\"{}\" referent=\"{}\"><Properties>\n", item.type, item.name);
      for (const auto& [name, value] : item.properties) {
        const auto [tag, content] = std::visit(*this, value);
        text += fmt::format("<{0} name=\"{1}\">{2}</{0}>\n", tag, name, content);
      }
      text += "</Properties>" + write(item.children) + "</Item>\n";
    }
    return text;
  }

  std::string shared;
};

std::string interleaved(const std::vector<std::uint32_t>& words) {
  std::string bytes;
  for (int shift = 24; shift >= 0; shift -= 8) {
    for (const std::uint32_t word : words) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

// Gathers one property of several items, in the parts that the format stores one after another.
struct ColumnWriter {
  void operator()(bool value) { add(0x02, packed(value)); }
  void operator()(double value) { add(0x05, packed(value)); }
  void operator()(const std::string& text) { add(0x01, counted(text)); }
  void operator()(Token token) { add_word(0x12, 0, token.number); }
  void operator()(float value) { add_float(0x04, 0, value); }
  void operator()(const glm::vec3& v) {
    for (int axis = 0; axis < 3; ++axis) add_float(0x0E, static_cast<std::size_t>(axis), v[axis]);
  }
  void operator()(const Rigid& rigid) {
    (*this)(rigid.translation);
    add(0x10, rigid.rotation == kNoRotation ? "\x02" : packed('\0', matrix_rows(rigid)));
  }
  void operator()(Rgb color) {
    add(0x1A, packed(color.r));
    greens += packed(color.g);
    blues += packed(color.b);
  }
  void operator()(const Ref& ref) {
    type = 0x13;
    const auto row = std::ranges::find_if(rows, [&](Row r) { return r.item->name == ref.name; });
    referents.push_back(row == rows.end() ? -1 : row->referent);
  }
  void operator()(const Blob& blob) {
    if (!blob.shared) return (*this)(blob.bytes);
    add_word(0x1C, 0, static_cast<std::uint32_t>(shared.size()));
    shared.push_back(blob.bytes);
  }

  void add(char code, std::string_view bytes) {
    type = code;
    plain += bytes;
  }
  void add_word(char code, std::size_t column, std::uint32_t word) {
    type = code;
    words[column].push_back(word);
  }
  void add_float(char code, std::size_t column, float value) {
    add_word(code, column, std::rotl(std::bit_cast<std::uint32_t>(value), 1));
  }
  std::string bytes() const {
    return type + plain + greens + blues + interleaved(words[0]) + interleaved(words[1]) +
           interleaved(words[2]) + referent_column(referents);
  }

  const std::vector<Row>& rows;
  std::vector<std::string>& shared;
  char type = 0;
  std::string plain, greens, blues;
  std::array<std::vector<std::uint32_t>, 3> words;
  std::vector<std::int32_t> referents;
};

std::string referents_of(const std::vector<Row>& rows, std::int32_t Row::* which) {
  std::vector<std::int32_t> referents;
  referents.reserve(rows.size());
  for (const Row& row : rows) referents.push_back(row.*which);
  return referent_column(referents);
}

template <typename Container>
std::string size_of(const Container& container) {
  return packed(static_cast<std::uint32_t>(container.size()));
}

std::string compress(const std::string& raw, Packing packing) {
  std::string out(raw.size() * 2 + 64, '\0');
  out.resize(packing == Packing::kZstd
                 ? ZSTD_compress(out.data(), out.size(), raw.data(), raw.size(), 1)
                 : static_cast<std::size_t>(LZ4_compress_default(raw.data(), out.data(),
                                                                 static_cast<int>(raw.size()),
                                                                 static_cast<int>(out.size()))));
  return out;
}

}  // namespace

Item::Item(std::string class_name, std::string item_name, std::vector<Item> items)
    : type(std::move(class_name)), name(std::move(item_name)), children(std::move(items)) {
  properties.emplace_back("Name", name);
}

Item Item::with(std::string property, Stored value) const {
  Item item = *this;
  std::erase_if(item.properties, [&](const auto& entry) { return entry.first == property; });
  item.properties.emplace_back(std::move(property), std::move(value));
  return item;
}

Item part(const std::string& name, Items children) {
  return {"Part", name, std::move(children)};
}

Item joint(const std::string& type, const std::string& part0, const std::string& part1,
           const Rigid& c0, const Rigid& c1) {
  return Item(type, "Joint")
      .with("Part0", Ref{part0})
      .with("Part1", Ref{part1})
      .with("C0", c0)
      .with("C1", c1);
}

Item pose(const std::string& name, const Rigid& cframe, Items children) {
  return Item("Pose", name, std::move(children)).with("CFrame", cframe);
}

Item keyframe(float time, Items contents) {
  return Item("Keyframe", "Keyframe", std::move(contents)).with("Time", time);
}

Item sequence(Items keyframes, const std::string& name) {
  return {"KeyframeSequence", name, std::move(keyframes)};
}

Rigid turn(float degrees, const glm::vec3& axis, const glm::vec3& position) {
  return {position, glm::angleAxis(glm::radians(degrees), axis)};
}

std::string counted(std::string_view text) {
  return size_of(text).append(text);
}

std::string referent_column(const std::vector<std::int32_t>& referents) {
  std::vector<std::uint32_t> words;
  std::int32_t previous = 0;
  for (const std::int32_t referent : referents) {
    const std::int32_t step = referent - std::exchange(previous, referent);
    words.push_back(static_cast<std::uint32_t>(step < 0 ? -2 * step - 1 : 2 * step));
  }
  return interleaved(words);
}

std::string to_xml(const Items& items) {
  XmlWriter writer;
  const std::string body = writer.write(items);
  return fmt::format("<roblox version=\"4\">\n{}<SharedStrings>{}</SharedStrings></roblox>", body,
                     writer.shared);
}

std::vector<Chunk> to_chunks(const Items& items) {
  std::vector<Row> rows;
  flatten(items, -1, rows);
  std::map<std::string, std::vector<Row>> by_shape;  // Items share columns only if all are filled.
  for (const Row& row : rows) {
    std::string shape = row.item->type;
    for (const auto& [name, value] : row.item->properties) shape += name + packed(value.index());
    by_shape[shape].push_back(row);
  }
  std::vector<Chunk> chunks{{"SSTR", ""}};
  std::vector<std::string> shared;
  for (const auto& [shape, alike] : by_shape) {
    const std::string number = size_of(chunks);
    const Item& first = *alike.front().item;
    chunks.push_back({"INST", number + counted(first.type) + '\0' + size_of(alike) +
                                  referents_of(alike, &Row::referent)});
    for (std::size_t index = 0; index < first.properties.size(); ++index) {
      ColumnWriter column{rows, shared};
      for (const Row& row : alike) std::visit(column, row.item->properties[index].second);
      chunks.push_back({"PROP", number + counted(first.properties[index].first) + column.bytes()});
    }
  }
  chunks[0].payload = packed(0) + size_of(shared);
  for (const std::string& bytes : shared)
    chunks[0].payload += std::string(16, '#') + counted(bytes);
  chunks.push_back({"PRNT", '\0' + size_of(rows) + referents_of(rows, &Row::referent) +
                                referents_of(rows, &Row::parent)});
  return chunks;
}

std::string to_binary(const std::vector<Chunk>& chunks, Packing packing) {
  std::string file = "<roblox!\x89\xFF\r\n\x1A\n" + std::string(18, '\0');
  for (const auto& [name, payload] : chunks) {
    const std::string body = packing == Packing::kRaw ? payload : compress(payload, packing);
    file.append(name).append(packing == Packing::kRaw ? packed(0) : size_of(body));
    file.append(size_of(payload)).append(packed(0)).append(body);
  }
  return file + "END" + packed('\0', 0, 9, 0) + "</roblox>";
}

formats::Imported load(std::string_view file, formats::ImportOptions options) {
  options.name = "a";
  Result<formats::Imported> imported = formats::import_bytes(bytes_of(file), options);
  if (!imported) throw std::runtime_error(imported.error().message);
  return std::move(*imported);
}

Error refusal(std::string_view file) {
  const Result<formats::Imported> imported = formats::import_bytes(bytes_of(file), {.name = "a"});
  if (imported) throw std::runtime_error("it was accepted: " + std::string(file.substr(0, 300)));
  return imported.error();
}

formats::Imported load(const Items& items, const formats::ImportOptions& options) {
  formats::Imported imported = load(to_xml(items), options);
  for (const Packing packing : kPackings) {
    const formats::Imported twin = load(to_binary(to_chunks(items), packing), options);
    expect_same(imported.bundle, twin.bundle);
    EXPECT_EQ(imported.warnings.size(), twin.warnings.size());
  }
  return imported;
}

void expect_refused(const Items& items, std::string_view cause) {
  for (const std::string& file : {to_xml(items), to_binary(to_chunks(items), Packing::kLz4)}) {
    EXPECT_THAT(refusal(file).message, testing::HasSubstr(std::string(cause)));
  }
}

void expect_same(const anim::Bundle& first, const anim::Bundle& second) {
  EXPECT_TRUE(std::ranges::equal(first.rigs, second.rigs, [](const auto& a, const auto& b) {
    return a.name == b.name && std::ranges::equal(a.rig->joints(), b.rig->joints()) &&
           std::ranges::equal(a.rig->properties(), b.rig->properties());
  }));
  EXPECT_TRUE(std::ranges::equal(first.clips, second.clips, [](const auto& a, const auto& b) {
    return a.name == b.name && *a.clip == *b.clip;
  }));
}

const anim::JointCurves& curves_of(const anim::Clip& clip, std::string_view joint) {
  const auto found = std::ranges::find(clip.joints, joint, &anim::JointCurves::joint);
  if (found == clip.joints.end()) throw std::runtime_error(fmt::format("{} is not keyed", joint));
  return *found;
}

Trs transform_at(const anim::Clip& clip, std::string_view joint, float time) {
  return anim::sample(curves_of(clip, joint), time, {});
}

const anim::Joint& joint_of(const anim::Rig& rig, std::string_view name) {
  return rig.joints()[*rig.require_joint(name)];
}

anim::ModelJoint place_of(const anim::Rig& rig, std::string_view name, const anim::Clip& clip,
                          double time) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, anim::sample(clip, rig, time), model);
  return model[*rig.require_joint(name)];
}

std::vector<std::string> outline(const anim::Rig& rig) {
  std::vector<std::string> lines;
  for (const anim::Joint& joint : rig.joints()) {
    const auto parent = static_cast<std::size_t>(joint.parent);
    lines.push_back(joint.parent < 0 ? joint.name : rig.joints()[parent].name + ">" + joint.name);
  }
  return lines;
}

}  // namespace posewire::test
