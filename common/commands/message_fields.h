// What the generated conversion between commands and their protobuf messages is made of.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>
#include <posewire/v1/commands.pb.h>

#include <optional>
#include <string_view>
#include <type_traits>

#include "common/base/bytes.h"
#include "common/base/error.h"

namespace posewire::wire {

// Reads the fields that can have the wrong shape, and keeps the first fault.
class FieldReader {
 public:
  const Status& status() const { return status_; }

  // `out` is a Vector or an optional one. It is left alone if there are no numbers.
  template <typename Vector, typename Number, typename Out>
  void vector(std::string_view field, const google::protobuf::RepeatedField<Number>& in, Out& out) {
    if constexpr (std::is_same_v<Vector, Quat>) {
      if (has(field, in.size(), 4)) out = Vector{in[0], in[1], in[2], in[3]};
    } else {
      if (has(field, in.size(), 3)) out = Vector{in[0], in[1], in[2]};
    }
  }

  template <typename Choice>
  Choice choice(std::string_view field, int number, Choice last) {
    if (number >= 0 && number <= static_cast<int>(last)) return static_cast<Choice>(number);
    if (status_) status_ = invalid("{} has the unknown value {}", field, number);
    return last;
  }

 private:
  bool has(std::string_view field, int size, int wanted) {
    if (status_ && size != 0 && size != wanted) {
      status_ = invalid("{} needs {} numbers, not {}", field, wanted, size);
    }
    return size == wanted;
  }

  Status status_;
};

template <typename Vector, typename Number>
void write_vector(const Vector& vector, google::protobuf::RepeatedField<Number>& out) {
  for (const Number part : {vector.x, vector.y, vector.z}) out.Add(part);
  if constexpr (std::is_same_v<Vector, Quat>) out.Add(vector.w);
}

// These two are generated. The first gives nothing for a kind that this version lacks.
std::optional<Command> read_command(const v1::Command& in, FieldReader& reader);
void write_command(const Command& in, v1::Command& out);

}  // namespace posewire::wire
