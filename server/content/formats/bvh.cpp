#include "server/content/formats/bvh.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/key_budget.h"
#include "server/content/formats/numbers.h"
#include "server/content/formats/text.h"
#include "server/content/formats/unique_names.h"

namespace posewire::formats {
namespace {

// Splits text into words at white space. Braces are words of their own.
class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  // Of the word last taken.
  Place place() const { return Place::line(word_line_); }
  std::size_t line() const { return word_line_; }

  // Empty at the end of the text.
  std::string_view peek() const { return Words(*this).next(); }

  std::string_view next() {
    for (; !rest_.empty() && is_space(rest_.front()); rest_.remove_prefix(1)) {
      if (rest_.front() == '\n') ++line_;
    }
    if (rest_.empty()) return {};
    word_line_ = line_;
    if (is_brace(rest_.front())) return take(1);
    return take_until([](char letter) { return is_space(letter) || is_brace(letter); });
  }

  // A name may hold spaces, so it runs to the end of its line or to a brace.
  std::string_view name() {
    return trim(take_until([](char letter) { return letter == '\n' || letter == '{'; }));
  }

  // Takes a label such as "Frames:", with or without space around its colon.
  void expect_label(std::string_view label) {
    Words ahead = *this;
    const std::string_view word = ahead.next();
    if (!same_word(word.substr(0, word.find(':')), label)) ahead.unexpected(word, label);
    ahead.rest_ = rest_.substr(static_cast<std::size_t>(word.data() - rest_.data()) + label.size());
    *this = ahead;
    take_until([](char letter) { return letter != ' ' && letter != '\t' && letter != ':'; });
  }

  void expect(std::string_view keyword) {
    if (const std::string_view word = next(); !same_word(word, keyword)) unexpected(word, keyword);
  }

  std::string_view next_number() {
    const std::string_view word = next();
    if (word.empty()) unexpected(word, "a number");
    return word;
  }

  template <typename Number>
  Number checked(const Result<Number>& number) const {
    if (!number) fail(place(), number.error());
    return *number;
  }

  [[noreturn]] void unexpected(std::string_view word, std::string_view wanted) const {
    if (word.empty()) fail(place(), "the file ends where {} should follow; is it cut off?", wanted);
    fail(place(), "expected {} but found {}", wanted, quote(word));
  }

 private:
  static bool is_brace(char letter) { return letter == '{' || letter == '}'; }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }

  template <typename Stop>
  std::string_view take_until(Stop stop) {
    return take(static_cast<std::size_t>(std::ranges::find_if(rest_, stop) - rest_.begin()));
  }

  std::string_view rest_;
  std::size_t line_ = 1;
  std::size_t word_line_ = 1;
};

// One number of each row.
struct Channel {
  enum class Kind : std::uint8_t { kPosition, kRotation, kScale };
  Kind kind = Kind::kPosition;
  std::uint8_t axis = 0;
  bool operator==(const Channel&) const = default;
};

std::optional<Channel> channel_named(std::string_view word) {
  static constexpr std::array<std::string_view, 3> kAxes{"X", "Y", "Z"};
  static constexpr std::array<std::string_view, 3> kKinds{"position", "rotation", "scale"};
  for (std::size_t axis = 0; axis < kAxes.size(); ++axis) {
    if (!starts_with_word(word, kAxes[axis])) continue;
    for (std::size_t kind = 0; kind < kKinds.size(); ++kind) {
      if (!same_word(word.substr(1), kKinds[kind])) continue;
      return Channel{static_cast<Channel::Kind>(kind), static_cast<std::uint8_t>(axis)};
    }
  }
  return std::nullopt;
}

// A joint's run of numbers in each row, and the keys made from them.
struct Columns {
  std::size_t joint = 0;
  std::vector<Channel> channels;
  anim::JointCurves curves;

  void add_frame(float time, std::span<const float> values) {
    std::optional<glm::dquat> rotation;
    for (std::size_t column = 0; column < channels.size(); ++column) {
      const auto [kind, axis] = channels[column];
      if (kind == Channel::Kind::kRotation) {
        glm::dvec3 direction(0);
        direction[axis] = 1;
        rotation = rotation.value_or(glm::dquat(kNoRotation)) *
                   glm::angleAxis(glm::radians(double{values[column]}), direction);
        continue;
      }
      // Positions replace the offset, as in Blender; files that key every joint repeat it.
      auto& curve = (kind == Channel::Kind::kScale ? curves.scale : curves.translation)[axis];
      curve.times.push_back(time);
      curve.values.push_back(values[column]);
    }
    if (!rotation) return;
    if (!std::holds_alternative<anim::QuatCurve>(curves.rotation)) {
      curves.rotation = anim::QuatCurve();
    }
    auto& turns = std::get<anim::QuatCurve>(curves.rotation);
    turns.times.push_back(time);
    turns.values.emplace_back(*rotation);
  }
};

class BvhReader {
 public:
  BvhReader(std::string_view text, ImportContext& context) : words_(text), context_(context) {
    budget_.earn(text.size());
  }

  Draft read() {
    words_.expect("HIERARCHY");
    do {
      words_.expect("ROOT");
      read_joint(anim::kNoParent, 1);
    } while (same_word(words_.peek(), "ROOT"));
    words_.expect("MOTION");
    names_ = unique_names(names_);
    for (std::size_t index = 0; index < joints_.size(); ++index)
      joints_[index].name = names_[index];
    for (Columns& columns : columns_) columns.curves.joint = names_[columns.joint];

    Draft draft;
    if (std::optional<anim::Clip> clip = read_motion())
      draft.clips.push_back({"", std::move(*clip)});
    draft.rigs.push_back({.joints = std::move(joints_)});
    return draft;
  }

 private:
  void read_joint(int parent, std::size_t depth) {
    if (depth > limits::kNesting) {
      fail_limit(words_.place(), "joints are nested over the limit of {}", limits::kNesting);
    }
    const std::size_t index = joints_.size();
    if (index == limits::kJoints) {
      fail_limit(words_.place(), "the rig is over the limit of {} joints", limits::kJoints);
    }
    joints_.push_back({.parent = parent});
    names_.emplace_back(words_.name());
    if (!names_.back().empty()) require(check_name("joint", names_.back()), words_.place());
    words_.expect("{");
    joints_[index].rest.translation = read_offset();
    if (same_word(words_.peek(), "CHANNELS")) read_channels(index);
    for (std::string_view word = words_.next(); word != "}"; word = words_.next()) {
      if (same_word(word, "JOINT")) {
        read_joint(static_cast<int>(index), depth + 1);
      } else if (same_word(word, "End") || same_word(word, "EndSite")) {
        skip_end_site();
      } else {
        words_.unexpected(word, "JOINT, End Site or }");
      }
    }
  }

  glm::vec3 read_offset() {
    words_.expect("OFFSET");
    glm::vec3 offset(0);
    for (int axis = 0; axis < 3; ++axis) {
      offset[axis] = words_.checked(parse_float(words_.next_number()));
    }
    return offset;
  }

  // It only says how long the last bone is drawn.
  void skip_end_site() {
    words_.name();
    words_.expect("{");
    read_offset();
    words_.expect("}");
  }

  void read_channels(std::size_t joint) {
    words_.expect("CHANNELS");
    const std::int64_t count = words_.checked(parse_integer(words_.next_number()));
    if (count < 0) fail(words_.place(), "the channel count {} is negative", count);
    Columns columns{.joint = joint};
    while (std::ssize(columns.channels) < count) {
      const std::string_view word = words_.next();
      const std::optional<Channel> channel = channel_named(word);
      if (!channel) words_.unexpected(word, "a channel such as Xrotation");
      // Orders such as Z X Z turn about one axis twice; a position given twice means nothing.
      if (channel->kind != Channel::Kind::kRotation &&
          std::ranges::count(columns.channels, *channel) > 0) {
        fail(words_.place(), "the channel {} is listed twice", quote(word));
      }
      columns.channels.push_back(*channel);
    }
    row_.resize(row_.size() + columns.channels.size());
    if (count > 0) columns_.push_back(std::move(columns));
  }

  std::optional<anim::Clip> read_motion() {
    words_.expect_label("Frames");
    const std::int64_t declared = words_.checked(parse_integer(words_.next_number()));
    const Place declared_at = words_.place();
    if (declared < 0) fail(declared_at, "the frame count {} is negative", declared);
    words_.expect("Frame");
    words_.expect_label("Time");
    const double interval = words_.checked(parse_number(words_.next_number()));
    if (interval < 0 || (interval == 0 && declared > 1)) {
      fail(words_.place(), "the frame time {} is not above 0", interval);
    }
    const std::int64_t skipped = context_.options.skip_frames;

    std::int64_t rows = 0;
    for (; !words_.peek().empty(); ++rows) {
      read_row(rows);
      if (rows >= skipped) add_frame(static_cast<double>(rows - skipped) * interval);
    }
    if (row_.empty() || (rows == 0 && declared == 0)) return std::nullopt;  // Only a skeleton.
    if (rows < declared)
      fail(declared_at, "the frame count is {} but {} rows follow; is the file cut off?", declared,
           rows);
    if (rows > declared) {
      if (interval == 0) fail(declared_at, "{} rows follow, but the frame time is 0", rows);
      context_.warnings.add(declared_at, "the frame count is {} but {} rows follow; all are read",
                            declared, rows);
    }
    if (rows <= skipped) {
      fail(declared_at, "skipping {} frames leaves none of the {}", skipped, rows);
    }
    anim::Clip clip{.duration = static_cast<double>(rows - skipped - 1) * interval};
    for (Columns& columns : columns_) clip.joints.push_back(std::move(columns.curves));
    return clip;
  }

  // A row may be wrapped over several lines, but must end where a line does. Otherwise one
  // missing number would shift every later one to another joint.
  void read_row(std::int64_t frame) {
    std::size_t first_line = 0;
    std::size_t on_first_line = 0;
    std::size_t found = 0;
    for (Words ahead = words_;; words_ = ahead) {
      const std::string_view word = ahead.next();
      if (word.empty() || (found > 0 && found >= row_.size() && ahead.line() != words_.line())) {
        break;
      }
      if (found == 0) first_line = ahead.line();
      if (ahead.line() == first_line) ++on_first_line;
      const float value = ahead.checked(parse_float(word));
      if (found < row_.size()) row_[found] = value;
      ++found;
    }
    if (found != row_.size()) {
      fail(Place::line(first_line), "frame {} has {} numbers but the hierarchy has {} channels",
           frame, on_first_line, row_.size());
    }
  }

  void add_frame(double time) {
    if (time > limits::kSeconds) {
      fail_limit(words_.place(), "the take is over the limit of {} seconds", limits::kSeconds);
    }
    budget_.spend(row_.size(), 2 * sizeof(float), words_.place());
    std::span<const float> values = row_;
    for (Columns& columns : columns_) {
      columns.add_frame(static_cast<float>(time), values);
      values = values.subspan(columns.channels.size());
    }
  }

  Words words_;
  ImportContext& context_;
  KeyBudget budget_;
  std::vector<std::string> names_;
  std::vector<anim::Joint> joints_;
  std::vector<Columns> columns_;
  std::vector<float> row_;
};

}  // namespace

bool is_bvh(std::string_view text) {
  return starts_with_word(trim(text), "HIERARCHY");
}

Draft read_bvh(std::string_view text, ImportContext& context) {
  return BvhReader(with_plain_spaces(text), context).read();
}

}  // namespace posewire::formats
