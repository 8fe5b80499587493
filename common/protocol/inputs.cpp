#include "common/protocol/inputs.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <array>
#include <bit>
#include <cmath>

namespace posewire::wire {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;
using InputKind = Input::Kind;

// An input's first byte. Above its kind is the step from the command before, and then its flags.
constexpr unsigned kInputKindMask = 7;
constexpr unsigned kStepShift = 3;
constexpr unsigned kLongStep = 3;
constexpr unsigned kNewSlot = 32;
constexpr unsigned kNewFade = 64;
constexpr unsigned kNewWeight = 128;

// Each moves a joint by about the finest tolerance.
constexpr double kStepsPerMetre = 1 << 13;
constexpr double kStepsPerRotationUnit = 1 << 15;
constexpr Duration kStampStep = std::chrono::microseconds(100);

class InputWriter {
 public:
  explicit InputWriter(Bytes& out) : out_(out) {}

  void varint(std::uint64_t value) {
    std::array<std::uint8_t, 10> bytes{};
    out_.insert(out_.end(), bytes.data(),
                CodedOutputStream::WriteVarint64ToArray(value, bytes.data()));
  }

  void write(const Input& input, const Input& before) {
    const std::uint64_t step = input.command - before.command;
    const unsigned flags = (input.slot != before.slot ? kNewSlot : 0) |
                           (input.fade != before.fade ? kNewFade : 0) |
                           (input.weight != before.weight ? kNewWeight : 0);
    out_.push_back(
        static_cast<std::uint8_t>(static_cast<unsigned>(input.kind) | flags |
                                  std::min<std::uint64_t>(step, kLongStep) << kStepShift));
    if (step >= kLongStep) varint(step);
    if ((flags & kNewSlot) != 0) varint(input.slot);
    if ((flags & kNewFade) != 0) varint(static_cast<std::uint64_t>(input.fade.count()));
    if ((flags & kNewWeight) != 0) single(input.weight);
    varint(input.target);
    if (input.is_named() && input.target == 0) {
      varint(input.name.size());
      out_.insert(out_.end(), input.name.begin(), input.name.end());
    }
    write_value(input);
  }

 private:
  std::uint8_t* grow(std::size_t bytes) { return &*out_.insert(out_.end(), bytes, 0); }
  void single(double value) {
    CodedOutputStream::WriteLittleEndian32ToArray(
        std::bit_cast<std::uint32_t>(static_cast<float>(value)), grow(4));
  }
  void rounded(double steps) { varint(WireFormatLite::ZigZagEncode64(std::llround(steps))); }

  void write_value(const Input& input) {
    const auto& [position, rotation] = input.place;
    switch (input.kind) {
      case InputKind::kParameter:
      case InputKind::kWeight: return single(input.number);
      case InputKind::kSpeed:
        CodedOutputStream::WriteLittleEndian64ToArray(std::bit_cast<std::uint64_t>(input.number),
                                                      grow(8));
        return;
      case InputKind::kJointPosition:
        for (const double part : {position.x, position.y, position.z}) single(part);
        return;
      case InputKind::kRootPosition:
        for (const double part : {position.x, position.y, position.z})
          rounded(part * kStepsPerMetre);
        return;
      case InputKind::kJointRotation:
      case InputKind::kRootRotation:
        for (const double part : {rotation.x, rotation.y, rotation.z, rotation.w})
          rounded(part * kStepsPerRotationUnit);
        return;
    }
  }

  Bytes& out_;
};

class InputReader {
 public:
  explicit InputReader(ByteView bytes) : in_(bytes.data(), static_cast<int>(bytes.size())) {}

  bool ok() const { return ok_; }
  bool at_end() const { return in_.BytesUntilLimit() == 0; }

  // The default leaves room to add up any that a message can hold.
  std::uint64_t varint(std::uint64_t most = std::uint64_t{1} << 56) {
    std::uint64_t value = 0;
    ok_ = ok_ && in_.ReadVarint64(&value) && value <= most;
    return ok_ ? value : 0;
  }

  Input read(const Input& before) {
    std::uint8_t head = 0;
    ok_ = ok_ && in_.ReadRaw(&head, 1) && (head & kInputKindMask) != kInputKindMask;
    Input input{.kind = static_cast<InputKind>(ok_ ? head & kInputKindMask : 0)};
    const unsigned step = head >> kStepShift & kLongStep;
    input.command = before.command + (step == kLongStep ? varint() : step);
    input.slot = (head & kNewSlot) != 0 ? static_cast<Slot>(varint(kSlotCount)) : before.slot;
    input.fade = (head & kNewFade) != 0 ? Duration(varint()) : before.fade;
    input.weight = (head & kNewWeight) != 0 ? single() : before.weight;
    input.target = varint();
    if (input.is_named() && input.target == 0) {
      const auto size = static_cast<int>(varint(limits::kNameBytes));
      ok_ = ok_ && in_.ReadString(&input.name, size);
    }
    read_value(input);
    return input;
  }

 private:
  float single() {
    std::uint32_t bits = 0;
    ok_ = ok_ && in_.ReadLittleEndian32(&bits);
    return std::bit_cast<float>(bits);
  }
  double steps() { return static_cast<double>(WireFormatLite::ZigZagDecode64(varint())); }

  void read_value(Input& input) {
    auto& [position, rotation] = input.place;
    switch (input.kind) {
      case InputKind::kParameter:
      case InputKind::kWeight: input.number = single(); return;
      case InputKind::kSpeed: {
        std::uint64_t bits = 0;
        ok_ = ok_ && in_.ReadLittleEndian64(&bits);
        input.number = std::bit_cast<double>(bits);
        return;
      }
      case InputKind::kJointPosition:
        for (double* part : {&position.x, &position.y, &position.z}) *part = single();
        return;
      case InputKind::kRootPosition:
        for (double* part : {&position.x, &position.y, &position.z})
          *part = steps() / kStepsPerMetre;
        return;
      case InputKind::kJointRotation:
      case InputKind::kRootRotation:
        for (float* part : {&rotation.x, &rotation.y, &rotation.z, &rotation.w})
          *part = static_cast<float>(steps() / kStepsPerRotationUnit);
        return;
    }
  }

  CodedInputStream in_;
  bool ok_ = true;
};

}  // namespace

void encode(const Inputs& inputs, Bytes& out) {
  InputWriter writer(out);
  writer.varint(inputs.records_before);
  const bool moves = std::ranges::any_of(inputs.all, &Input::is_of_root);
  writer.varint(moves ? static_cast<std::uint64_t>(inputs.moved_at.time_since_epoch() / kStampStep)
                      : 0);
  const Input nothing;
  const Input* before = &nothing;
  for (const Input& input : inputs.all) writer.write(input, *std::exchange(before, &input));
}

std::optional<Inputs> decode_inputs(ByteView bytes) {
  constexpr std::uint64_t kThirtyYears = std::uint64_t{1} << 43;
  InputReader reader(bytes);
  Inputs inputs{.records_before = reader.varint()};
  inputs.moved_at += static_cast<Duration::rep>(reader.varint(kThirtyYears)) * kStampStep;
  const Input nothing;
  do {
    inputs.all.push_back(reader.read(inputs.all.empty() ? nothing : inputs.all.back()));
    if (!reader.ok() || inputs.all.size() > Inputs::kMost) return std::nullopt;
  } while (!reader.at_end());
  return inputs;
}

void encode(const OwnerStreams& streams, Bytes& out) {
  InputWriter(out).varint(streams.inputs.size());
  for (const ByteView part : {streams.inputs, streams.live_poses})
    out.insert(out.end(), part.begin(), part.end());
}

std::optional<OwnerStreams> decode_owner_streams(ByteView bytes) {
  CodedInputStream in(bytes.data(), static_cast<int>(bytes.size()));
  std::uint32_t size = 0;
  if (!in.ReadVarint32(&size)) return std::nullopt;
  bytes = bytes.subspan(static_cast<std::size_t>(in.CurrentPosition()));
  if (size > bytes.size()) return std::nullopt;
  return OwnerStreams{bytes.first(size), bytes.subspan(size)};
}

}  // namespace posewire::wire
