#pragma once

#include <posewire.h>
#include <posewire/commands.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/c/axes.h"

namespace posewire::c {

class CommandWriter;

// These are generated from commands.proto. The first gives null for a command that only a
// controller may send. What they write borrows from `in` and from the writer.
const pw_command* write_command(const Command& in, CommandWriter& writer);
template <typename Plain, typename Struct>
void write_struct(const Plain& in, Struct& out, CommandWriter& writer);

// Turns a command into C's struct, for a veto to look at.
class CommandWriter {
 public:
  explicit CommandWriter(Axes axes) : axes_(axes) {}

  const Axes& axes() const { return axes_; }

  template <typename Struct, typename Plain>
  const pw_command* write(const Plain& in, std::uint32_t kind) {
    Struct& out = *make<Struct>(1);
    out.command = {sizeof(Struct), kind};
    write_struct(in, out, *this);
    return &out.command;
  }

  pw_names names(const std::vector<std::string>& in) {
    auto* out = make<const char*>(in.size());
    for (std::size_t index = 0; index < in.size(); ++index) out[index] = in[index].c_str();
    return {out, static_cast<std::uint32_t>(in.size())};
  }

  template <typename Struct, typename Plain>
  const Struct* records(const std::vector<Plain>& in) {
    auto* out = make<Struct>(in.size());
    for (std::size_t index = 0; index < in.size(); ++index)
      write_struct(in[index], out[index], *this);
    return out;
  }

  const pw_named_number* map(const std::map<std::string, double>& in) {
    auto* out = make<pw_named_number>(in.size());
    std::size_t index = 0;
    for (const auto& [name, value] : in) out[index++] = {name.c_str(), value};
    return out;
  }

 private:
  // Zeroed, and kept for as long as the writer.
  template <typename Element>
  Element* make(std::size_t count) {
    const auto elements = std::make_shared<std::vector<Element>>(count);
    kept_.push_back(elements);
    return elements->data();
  }

  Axes axes_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace posewire::c
