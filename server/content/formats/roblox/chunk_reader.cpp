#include <lz4.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/binary_reader.h"
#include "server/content/formats/roblox/readers.h"

namespace posewire::formats::roblox {
namespace {

using namespace std::string_view_literals;

enum class Stored : std::uint8_t {
  kString = 0x01,
  kBool = 0x02,
  kInt = 0x03,
  kFloat = 0x04,
  kDouble = 0x05,
  kVector3 = 0x0E,
  kCFrame = 0x10,
  kEnum = 0x12,
  kReference = 0x13,
  kColor3uint8 = 0x1A,
  kSharedString = 0x1C,
};

Bytes decompress(ByteView packed, std::size_t size) {
  const bool is_zstd = text_of(packed).starts_with("\x28\xB5\x2F\xFD");
  // The stated size is believed only as far as the method could ever expand these bytes.
  if (size / (is_zstd ? 32768 : 255) > packed.size()) {
    fail({}, "{} compressed bytes cannot hold the stated {}", packed.size(), size);
  }
  Bytes bytes(size);
  const bool whole = is_zstd
                         ? ZSTD_decompress(bytes.data(), size, packed.data(), packed.size()) == size
                         : LZ4_decompress_safe(reinterpret_cast<const char*>(packed.data()),
                                               reinterpret_cast<char*>(bytes.data()),
                                               static_cast<int>(packed.size()),
                                               static_cast<int>(size)) == static_cast<int>(size);
  if (!whole) fail({}, "its {} data is damaged", is_zstd ? "zstd" : "LZ4");
  return bytes;
}

std::string_view read_string(BinaryReader& in) {
  return text_of(in.take(in.read<std::uint32_t>()));
}

// Columns are big-endian, with all the first bytes together, then all the second, and so on.
std::vector<std::uint32_t> read_column(BinaryReader& in, std::size_t count) {
  const ByteView bytes = in.take(count, 4);
  std::vector<std::uint32_t> column(count);
  for (std::size_t plane = 0; plane < 4; ++plane) {
    for (std::size_t row = 0; row < count; ++row) {
      column[row] = column[row] << 8 | bytes[plane * count + row];
    }
  }
  return column;
}

std::uint32_t unzigzag(std::uint32_t stored) {
  return stored >> 1 ^ (0 - (stored & 1));
}

float to_float(std::uint32_t stored) {
  return std::bit_cast<float>(std::rotr(stored, 1));
}

constexpr std::uint32_t kNullReferent = 0xFFFFFFFF;

std::vector<std::uint32_t> read_referents(BinaryReader& in, std::size_t count) {
  std::vector<std::uint32_t> column = read_column(in, count);
  std::uint32_t sum = 0;
  for (std::uint32_t& referent : column) referent = sum += unzigzag(referent);
  return column;
}

std::vector<glm::vec3> read_vectors(BinaryReader& in, std::size_t count) {
  std::vector<glm::vec3> vectors(count);
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<std::uint32_t> column = read_column(in, count);
    for (std::size_t row = 0; row < count; ++row) vectors[row][axis] = to_float(column[row]);
  }
  return vectors;
}

// A rotation is nine floats, or one byte that names where its X and Y axes point.
std::array<float, 9> read_rotation(BinaryReader& in) {
  std::array<float, 9> rows{};
  const int code = in.read<std::uint8_t>();
  if (code == 0) {
    for (float& element : rows) element = in.read<float>();
    return rows;
  }
  const auto direction = [](int number) {
    glm::vec3 axis(0);
    if (number < 6) axis[number % 3] = number < 3 ? 1 : -1;
    return axis;
  };
  const glm::vec3 x = direction((code - 1) / 6);
  const glm::vec3 y = direction((code - 1) % 6);
  const glm::vec3 z = glm::cross(x, y);
  return {x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z};
}

using Values = std::vector<Result<Value>>;

Values read_cframes(BinaryReader& in, std::size_t count) {
  std::vector<std::array<float, 9>> rotations(count);
  for (auto& rotation : rotations) rotation = read_rotation(in);
  const std::vector<glm::vec3> positions = read_vectors(in, count);
  Values values;
  values.reserve(count);
  for (std::size_t row = 0; row < count; ++row) {
    const Result<Rigid> cframe = make_cframe(positions[row], rotations[row]);
    values.push_back(cframe ? Result<Value>(*cframe) : cframe.error());
  }
  return values;
}

template <typename Read>
Values repeat(std::size_t count, const Read& read) {
  Values values;
  values.reserve(count);
  for (std::size_t row = 0; row < count; ++row) values.emplace_back(Value(read(row)));
  return values;
}

template <typename Item, typename Convert>
Values convert_all(const std::vector<Item>& column, const Convert& convert) {
  return repeat(column.size(), [&](std::size_t row) { return convert(column[row]); });
}

class ChunkReader {
 public:
  explicit ChunkReader(Warnings& warnings) : warnings_(warnings) {}

  Tree read(ByteView bytes) && {
    BinaryReader in(bytes, "the file");
    read_header(in);
    for (;;) {
      place_ = in.place();
      const std::string_view name = text_of(in.take(4));
      const std::size_t packed_size = in.read<std::uint32_t>();
      const std::size_t size = in.read<std::uint32_t>();
      in.take(4);
      const ByteView stored = in.take(packed_size == 0 ? size : packed_size);
      if (name == "END\0"sv) break;
      try {
        count_expanded(size);
        read_chunk(name, packed_size == 0 ? Bytes(stored.begin(), stored.end())
                                          : decompress(stored, size));
      } catch (const ImportFailure& failure) {
        // An offset into decompressed bytes would mean nothing to anyone, so name the chunk.
        fail(place_, located(fmt::format("chunk {}", quote(name)), failure.error));
      }
    }
    // Only now is every instance known.
    for (const auto& [owner, property, referent] : references_) {
      tree_[owner].set(*property, Value(find_id(referent)));
    }
    return std::move(tree_);
  }

 private:
  struct ClassRows {
    const Class* type;
    std::vector<Id> ids;
    std::set<const Property*> seen;
  };

  struct Reference {
    Id owner;
    const Property* property;
    std::uint32_t referent;
  };

  static void read_header(BinaryReader& in) {
    in.take(kBinaryMagic.size());
    if (text_of(in.take(6)) != "\x89\xFF\r\n\x1A\n") {
      fail(Place::byte(kBinaryMagic.size()), "the signature is damaged; was it copied as text?");
    }
    const Place place = in.place();
    if (const auto version = in.read<std::uint16_t>(); version != 0) {
      fail(place, "version {} of the binary format is unknown", version);
    }
    in.take(16);  // Counts that the chunks repeat.
  }

  void count_expanded(std::size_t size) {
    expanded_bytes_ += size;
    if (expanded_bytes_ > limits::kFileBytes) {
      fail_limit({}, "the file expands over the limit of {} bytes", limits::kFileBytes);
    }
  }

  void read_chunk(std::string_view name, const Bytes& bytes) {
    BinaryReader in(bytes, "it");
    if (name == "SSTR") read_shared_strings(in);
    if (name == "INST") read_instances(in);
    if (name == "PROP") read_property(in);
    if (name == "PRNT") read_parents(in);
  }

  static std::size_t read_count(BinaryReader& in) {
    const std::size_t count = in.read<std::uint32_t>();
    if (count > kMostInstances) {
      fail_limit({}, "a count of {} is over the limit of {}", count, kMostInstances);
    }
    return count;
  }

  void read_shared_strings(BinaryReader& in) {
    in.take(4);
    shared_strings_.clear();
    for (std::size_t left = read_count(in); left > 0; --left) {
      in.take(16);  // A hash.
      shared_strings_.emplace_back(read_string(in));
    }
  }

  void read_instances(BinaryReader& in) {
    const auto number = in.read<std::uint32_t>();
    const auto [entry, is_new] = classes_.try_emplace(number);
    if (!is_new) fail({}, "class {} is declared twice", number);
    ClassRows& rows = entry->second;
    rows.type = &find_class(read_string(in));
    in.take(1);  // Whether it is a service.
    for (const std::uint32_t referent : read_referents(in, read_count(in))) {
      rows.ids.push_back(tree_.add(*rows.type, 0));
      if (referent == kNullReferent || !ids_.emplace(referent, rows.ids.back()).second) {
        fail({}, "instance {} is null or declared twice", static_cast<std::int32_t>(referent));
      }
    }
  }

  void read_property(BinaryReader& in) {
    const auto number = in.read<std::uint32_t>();
    const auto entry = classes_.find(number);
    if (entry == classes_.end()) fail({}, "class {} has not been declared", number);
    ClassRows& rows = entry->second;
    const Property* property = find_property(*rows.type, read_string(in), place_, warnings_);
    // Studio can write a property's name with nothing after it.
    if (property == nullptr || in.remaining() == 0) return;
    if (!rows.seen.insert(property).second) fail({}, "{} is given twice", property->name);
    const auto type = static_cast<Stored>(in.read<std::uint8_t>());
    if (type == Stored::kReference) {
      const std::vector<std::uint32_t> referents = read_referents(in, rows.ids.size());
      for (std::size_t row = 0; row < referents.size(); ++row) {
        references_.push_back({rows.ids[row], property, referents[row]});
      }
      return;
    }
    Values values = read_values(in, type, rows.ids.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      tree_[rows.ids[row]].set(*property, std::move(values[row]));
    }
  }

  Values read_values(BinaryReader& in, Stored type, std::size_t count) {
    switch (type) {
      case Stored::kString:
        return repeat(count, [&](auto) { return std::string(read_string(in)); });
      case Stored::kBool: return repeat(count, [&](auto) { return in.read<std::uint8_t>() != 0; });
      case Stored::kDouble: return repeat(count, [&](auto) { return in.read<double>(); });
      case Stored::kInt:
        return convert_all(read_column(in, count), [](std::uint32_t stored) -> double {
          return static_cast<std::int32_t>(unzigzag(stored));
        });
      case Stored::kFloat:
        return convert_all(read_column(in, count),
                           [](std::uint32_t stored) -> double { return to_float(stored); });
      case Stored::kEnum:
        return convert_all(read_column(in, count),
                           [](std::uint32_t stored) -> double { return stored; });
      case Stored::kVector3:
        return convert_all(read_vectors(in, count), [](const glm::vec3& vector) { return vector; });
      case Stored::kCFrame: return read_cframes(in, count);
      case Stored::kColor3uint8:
        return repeat(count, [count, planes = in.take(count, 3)](std::size_t row) {
          return glm::vec3(planes[row], planes[count + row], planes[2 * count + row]) / 255.0F;
        });
      case Stored::kSharedString:
        return convert_all(read_column(in, count),
                           [this](std::uint32_t index) { return copy_shared_string(index); });
      default: return {count, invalid("its type {:#04x} is unknown", static_cast<unsigned>(type))};
    }
  }

  std::string copy_shared_string(std::size_t index) {
    if (index >= shared_strings_.size()) fail({}, "there is no shared string {}", index);
    count_expanded(shared_strings_[index].size());
    return shared_strings_[index];
  }

  void read_parents(BinaryReader& in) {
    in.take(1);
    const std::size_t count = read_count(in);
    const std::vector<std::uint32_t> children = read_referents(in, count);
    const std::vector<std::uint32_t> parents = read_referents(in, count);
    has_parent_.resize(tree_.size());
    for (std::size_t row = 0; row < count; ++row) {
      const Id child = find_id(children[row]);
      const Id parent = find_id(parents[row]);
      if (child == Id::kNone || (parent == Id::kNone && parents[row] != kNullReferent)) {
        fail({}, "entry {} names an instance that has not been declared", row);
      }
      const auto index = static_cast<std::size_t>(child);
      if (has_parent_[index]) fail({}, "instance {} has two parents", children[row]);
      has_parent_[index] = true;
      tree_.attach(child, parent);
    }
  }

  Id find_id(std::uint32_t referent) const {
    const auto found = ids_.find(referent);
    return found == ids_.end() ? Id::kNone : found->second;
  }

  Warnings& warnings_;
  Place place_;  // Of the chunk being read.
  Tree tree_;
  // Ordered maps, since the file chooses these keys and could make them all collide in a hash.
  std::map<std::uint32_t, ClassRows> classes_;
  std::map<std::uint32_t, Id> ids_;
  std::vector<Reference> references_;
  std::vector<bool> has_parent_;
  std::vector<std::string> shared_strings_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace

Tree read_binary_tree(ByteView bytes, Warnings& warnings) {
  return ChunkReader(warnings).read(bytes);
}

}  // namespace posewire::formats::roblox
