#include "server/content/recording/replay.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "common/protocol/records.h"
#include "server/content/recording/segment.h"
#include "server/content/recording/segment_reader.h"

namespace posewire::recording {
namespace {

// Gives `size` bytes from an offset, or fewer where the file ends or cannot be read.
using ReadAt = std::function<Bytes(std::uint64_t offset, std::size_t size)>;

struct Extent {
  std::uint64_t offset = 0;
  std::size_t size = 0;
};

struct SeekPoint {
  TickRange ticks;
  Extent block;
};

// Where the whole blocks of a recording are.
class Index {
 public:
  Index(ReadAt read_at, std::uint64_t size) : read_at_(std::move(read_at)), size_(size) {}

  Status scan() {
    const Result<std::uint32_t> version = read_preamble(read_at_(0, kPreambleBytes));
    if (!version) return version.error();
    version_ = *version;
    for (std::uint64_t offset = kPreambleBytes; !ended_ && !cut_short_;) offset += take(offset);
    if (!segments_.empty()) return {};
    return invalid("the recording holds no tick{}", cut_short_ ? ": " + *cut_short_ : "");
  }

  std::uint32_t version() const { return version_; }
  TickRate rate() const { return TickRate(tick_rate_); }
  std::span<const SeekPoint> segments() const { return segments_; }
  const std::optional<std::string>& cut_short() const { return cut_short_; }

  Result<Bytes> content_of(Extent block) const {
    const Bytes sealed = read_at_(block.offset, block.size);
    if (sealed.size() < block.size) return Error{ErrorCode::kUnavailable, "cannot read it again"};
    return unseal(sealed);
  }

  Result<Bytes> asset(BlockKind kind, state::AssetId id) const {
    const auto found = assets_.find({kind, id});
    if (found != assets_.end()) return content_of(found->second);
    if (kind == BlockKind::kGraph) return Error{ErrorCode::kNotFound};
    return invalid("{} {} is not in the recording", kind == BlockKind::kRig ? "rig" : "clip", id);
  }

 private:
  // Notes the block at an offset and returns its size, or notes why there is none.
  std::size_t take(std::uint64_t offset) {
    const auto stop = [&](std::string reason) {
      cut_short_ = std::move(reason);
      return std::size_t{0};
    };
    const auto damaged = [&](const Error& cause) {
      return stop(fmt::format("the block at byte {} is damaged: {}", offset, cause.message));
    };
    const auto cut_off = [&] { return stop(fmt::format("it is cut off after byte {}", offset)); };

    const Bytes start = read_at_(offset, kBlockHeaderBytes);
    if (start.size() < kBlockHeaderBytes) return cut_off();
    const Result<BlockHeader> header = read_header(start);
    if (!header) return damaged(header.error());
    const Extent block{offset, header->sealed_bytes()};
    if (offset + block.size > size_) return cut_off();
    const Bytes sealed = read_at_(offset, block.size);
    if (sealed.size() < block.size) return cut_off();
    Status status = verify(sealed);
    if (status) status = note(*header, block);
    return status ? block.size : damaged(status.error());
  }

  Status note(const BlockHeader& header, Extent block) {
    switch (header.kind) {
      case BlockKind::kRoom: return note_room(block);
      case BlockKind::kSegment: return note_segment(header, block);
      case BlockKind::kRig:
      case BlockKind::kGraph:
      case BlockKind::kClip: assets_.try_emplace({header.kind, header.first}, block); break;
      case BlockKind::kEnd: ended_ = true; break;
    }
    return {};
  }

  Status note_room(Extent block) {
    if (tick_rate_ != 0) return invalid("it describes a second room");
    const Result<Bytes> content = content_of(block);
    if (!content) return content.error();
    tick_rate_ = static_cast<int>(FieldReader(*content).number(TickRate::kMax));
    if (tick_rate_ == 0) return invalid("its tick rate is impossible");
    return {};
  }

  Status note_segment(const BlockHeader& header, Extent block) {
    const TickRange ticks{static_cast<Tick>(header.first), static_cast<Tick>(header.last)};
    if (tick_rate_ == 0 || !wire::is_plausible(ticks.first, rate()) ||
        header.last - header.first >= kMostSegmentTicks ||
        (!segments_.empty() &&
         (ticks.first != segments_.back().ticks.last || ticks.first == ticks.last))) {
      return invalid("its ticks do not follow on");
    }
    if (header.content_bytes > kMostSegmentBytes) return invalid("it is too large");
    segments_.push_back({ticks, block});
    return {};
  }

  ReadAt read_at_;
  std::uint64_t size_;
  std::uint32_t version_ = 0;
  int tick_rate_ = 0;
  std::vector<SeekPoint> segments_;
  std::map<std::pair<BlockKind, std::uint64_t>, Extent> assets_;
  bool ended_ = false;
  std::optional<std::string> cut_short_;
};

}  // namespace

struct Replay::State {
  static Result<Replay> open(std::string name, ReadAt read_at, std::uint64_t size) {
    auto state = std::make_unique<State>(std::move(name), Index(std::move(read_at), size));
    if (const Status read = state->index.scan(); !read) return located(state->name, read.error());
    state->time = state->index.rate().time_of(state->index.segments().front().ticks.first);
    return Replay(std::move(state));
  }

  State(std::string file, Index blocks)
      : name(std::move(file)),
        index(std::move(blocks)),
        assets([this](BlockKind kind, state::AssetId id) { return index.asset(kind, id); }) {}

  Error about(const SeekPoint& segment, const Error& cause) const {
    return located(fmt::format("{}: the block at byte {}", name, segment.block.offset), cause);
  }

  Status unpack(const SeekPoint& segment) {
    if (unpacked == &segment) return {};
    Result<Bytes> read = index.content_of(segment.block);
    if (!read) return about(segment, read.error());
    content = *std::move(read);
    unpacked = &segment;
    return {};
  }

  Status stage(const SeekPoint& segment) {
    if (staged == &segment) return {};
    staged = nullptr;
    performances.clear();
    assets.make_room();
    if (Status ready = unpack(segment); !ready) return ready;
    auto read = read_performances(content, index.version(), segment.ticks, assets);
    if (!read) return about(segment, read.error());
    performances = *std::move(read);
    staged = &segment;
    return {};
  }

  std::string name;
  Index index;
  RecordedAssets assets;

  const SeekPoint* unpacked = nullptr;
  Bytes content;
  const SeekPoint* staged = nullptr;
  std::vector<Performance> performances;

  RoomTime time;
  std::vector<RecordedCharacter> characters;
  RecordedCharacter::Scratch scratch;
};

bool is_recording(ByteView bytes) {
  return text_of(bytes).starts_with(kSignature);
}

bool is_recording_file(const std::filesystem::path& file) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(file, unreadable) &&
         is_recording(read_start(file, kSignature.size()));
}

Result<Replay> Replay::open(const std::filesystem::path& file) {
  const std::string name = printable(file.string());
  std::error_code error;
  const std::uintmax_t file_size = std::filesystem::file_size(file, error);
  const auto stream = std::make_shared<std::ifstream>();
  if (!error) stream->open(file, std::ios::binary);
  if (!error && !stream->is_open()) error = {errno, std::generic_category()};
  if (error) {
    const bool missing = error == std::errc::no_such_file_or_directory;
    return make_error(missing ? ErrorCode::kNotFound : ErrorCode::kUnavailable,
                      "{}: cannot open it: {}", name, error.message());
  }
  const auto read_at = [stream](std::uint64_t offset, std::size_t size) {
    Bytes bytes(size);
    stream->clear();
    stream->seekg(static_cast<std::streamoff>(offset));
    stream->read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    bytes.resize(static_cast<std::size_t>(stream->gcount()));
    return bytes;
  };
  return State::open(name, read_at, file_size);
}

Result<Replay> Replay::from_bytes(Bytes bytes) {
  const std::size_t total = bytes.size();
  auto read_at = [all = std::move(bytes)](std::uint64_t offset, std::size_t size) {
    const ByteView rest = ByteView(all).subspan(offset);
    const ByteView part = rest.first(std::min(size, rest.size()));
    return Bytes(part.begin(), part.end());
  };
  return State::open("recording", std::move(read_at), total);
}

Replay::Replay(std::unique_ptr<State> state) : state_(std::move(state)) {}
Replay::Replay(Replay&&) noexcept = default;
Replay& Replay::operator=(Replay&&) noexcept = default;
Replay::~Replay() = default;

TickRate Replay::rate() const {
  return state_->index.rate();
}
Tick Replay::first_tick() const {
  return state_->index.segments().front().ticks.first;
}
Tick Replay::last_tick() const {
  return state_->index.segments().back().ticks.last;
}
const std::optional<std::string>& Replay::cut_short() const {
  return state_->index.cut_short();
}
RoomTime Replay::time() const {
  return state_->time;
}
std::span<const RecordedCharacter> Replay::characters() const {
  return state_->characters;
}

Status Replay::seek(RoomTime time) {
  time = std::clamp(time, rate().time_of(first_tick()), rate().time_of(last_tick()));
  // So that a time written in decimal lands on the tick it means.
  const Tick tick = rate().at_or_before(time + TickRate::kSlack);
  state_->time = std::max(time, rate().time_of(tick));
  state_->characters.clear();

  const auto later = std::ranges::upper_bound(
      state_->index.segments(), tick, {}, [](const SeekPoint& point) { return point.ticks.first; });
  if (Status staged = state_->stage(*std::prev(later)); !staged) return staged;
  for (const Performance& performance : state_->performances) {
    if (performance.is_present_at(tick)) {
      state_->characters.emplace_back(performance, rate(), state_->time, state_->scratch);
    }
  }
  return {};
}

Result<std::vector<RecordedEvent>> Replay::events(Tick first, Tick last, std::size_t most) {
  std::vector<RecordedEvent> found;
  std::size_t text_bytes = 0;
  const std::span<const SeekPoint> segments = state_->index.segments();
  auto next = std::ranges::lower_bound(segments, first, {},
                                       [](const SeekPoint& point) { return point.ticks.last; });
  for (; next != segments.end() && next->ticks.first <= last && found.size() < most; ++next) {
    if (const Status ready = state_->unpack(*next); !ready) return ready.error();
    const std::size_t known = found.size();
    const Status read = read_events(state_->content, state_->index.version(), next->ticks,
                                    {first, last}, most, found);
    if (!read) return state_->about(*next, read.error());
    for (const RecordedEvent& event : std::span(found).subspan(known))
      text_bytes +=
          event.character.size() + event.track.size() + event.name.size() + event.value.size();
    if (text_bytes > kMostSegmentBytes) {
      return state_->about(*next, make_error(ErrorCode::kLimit,
                                             "the events asked for are over the limit of {} bytes",
                                             kMostSegmentBytes));
    }
  }
  return found;
}

}  // namespace posewire::recording
