#include "tests/compat/fixture_files.h"

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace posewire::compat {

Bytes read_bytes(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + file.string());
  return {std::istreambuf_iterator<char>(in), {}};
}

Lines read_lines(const std::filesystem::path& file) {
  std::istringstream text{std::string(text_of(read_bytes(file)))};
  Lines lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

void write_bytes(const std::filesystem::path& file, ByteView bytes) {
  std::ofstream out(file, std::ios::binary);
  if (!(out << text_of(bytes)).flush()) throw std::runtime_error("cannot write " + file.string());
}

void write_lines(const std::filesystem::path& file, const Lines& lines) {
  write_bytes(file, bytes_of(fmt::format("{}\n", fmt::join(lines, "\n"))));
}

std::string to_hex(ByteView bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Bytes from_hex(const std::string& text) {
  Bytes bytes;
  for (std::size_t at = 0; at < text.size(); at += 2) {
    bytes.push_back(static_cast<std::uint8_t>(std::stoi(text.substr(at, 2), nullptr, 16)));
  }
  return bytes;
}

}  // namespace posewire::compat
