#include "server/content/formats/strict_json.h"

#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/text.h"

namespace posewire::formats {
namespace {

class StrictReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  StrictReader(std::string_view text, const OnKey& on_key) : text_(text), on_key_(on_key) {}

  const Status& status() const { return status_; }

  bool null() override { return in_array() ? fail("an array holds a null") : value(); }
  bool boolean(bool /*value*/) override { return value(); }
  bool number_integer(number_integer_t /*value*/) override { return value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return value(); }
  bool string(string_t& /*value*/) override { return value(); }
  bool binary(binary_t& /*value*/) override { return value(); }

  bool start_object(std::size_t /*size*/) override { return open(false); }
  bool start_array(std::size_t /*size*/) override {
    if (levels_.empty()) return value();
    return in_array() ? fail("an array holds an array") : open(true);
  }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (on_key_) on_key_(place(), name);
    levels_.back().key = name;
    return levels_.back().keys.insert(name).second || fail("the key is given twice");
  }

  bool parse_error(std::size_t offset, const std::string& token,
                   const nlohmann::json::exception& error) override {
    const std::size_t line = LineIndex(text_).line_at(offset - 1);
    // A token may also end partway through a good character.
    if (!is_utf8(token) && !is_utf8(text_)) {
      return fail(fmt::format("the text on line {} is not UTF-8", line));
    }
    // Its message repeats the place, and may quote any amount of the text.
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find(' ') + 1);
    status_ = invalid("line {}: {}", line, printable(cause.substr(0, 160)));
    return false;
  }

 private:
  struct Level {
    bool is_array = false;
    std::size_t index = 0;
    std::optional<std::string> key;  // While its value is being read.
    std::set<std::string> keys;
  };

  bool in_array() const { return !levels_.empty() && levels_.back().is_array; }

  bool value() {
    if (levels_.empty()) return fail("the JSON is not an object");
    ++levels_.back().index;
    levels_.back().key.reset();
    return true;
  }

  bool open(bool is_array) {
    constexpr std::size_t kDeepest = 32;
    if (levels_.size() == kDeepest) return fail("the nesting is deeper than any message has");
    levels_.push_back({is_array});
    return true;
  }

  bool close() {
    levels_.pop_back();
    return levels_.empty() || value();
  }

  std::string place() const {
    std::string path;
    for (const Level& level : levels_) {
      if (level.is_array) path += fmt::format("[{}]", level.index);
      if (level.key)
        path += (path.empty() ? "" : ".") + printable(level.key->substr(0, limits::kNameBytes));
    }
    return path;
  }

  bool fail(std::string_view cause) {
    const std::string path = place();
    status_ = path.empty() ? invalid("{}", cause) : invalid("{}: {}", path, cause);
    return false;
  }

  std::string_view text_;
  const OnKey& on_key_;
  std::vector<Level> levels_;
  Status status_;
};

}  // namespace

Result<std::string_view> check_strictly(std::string_view text, const OnKey& on_key) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kPadding("\0\x1A", 2);  // A C string's end, or an old tool's Ctrl-Z.
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = text.substr(0, text.find_last_not_of(kPadding) + 1);
  if (trim(text).empty()) return invalid("it is empty");
  // The reader would take a zero for the end. UTF-16 is full of them.
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    return invalid("byte {} is zero; JSON must be UTF-8 text", zero + 1);
  }
  StrictReader reader(text, on_key);
  if (!nlohmann::json::sax_parse(text, &reader)) return reader.status().error();
  return text;
}

Result<nlohmann::json> parse_object(std::string_view text) {
  const Result<std::string_view> checked = check_strictly(text);
  if (!checked) return checked.error();
  return nlohmann::json::parse(*checked);
}

}  // namespace posewire::formats
