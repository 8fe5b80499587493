#include "server/replication/viewer.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/overloaded.h"
#include "common/commands/uploads.h"

namespace posewire::replication {

using net::Stream;

Viewer::Viewer(Setup setup, const RoomOptions& options)
    : options_(&options),
      connection_(setup.connection),
      abilities_(setup.abilities),
      name_(std::move(setup.name)),
      sender_{setup.role, name_, {.viewer = setup.id}},
      channel_(
          {.record_bytes = wire::kLargestRecord, .record_queue_bytes = 2 * wire::kLargestRecord}),
      outbox_(channel_),
      interest_(sender_, options.tiers, outbox_),
      packer_(channel_, outbox_, log_,
              {std::min(wire::Preferences().budget, options.max_viewer_budget),
               TickRate(options.tick_rate).interval()},
              std::move(setup.send)) {
  channel_.set_receive_limit(Stream::kRecords, wire::largest_record_from(sender_.role));
  if (!sender_.is_controller()) channel_.set_receive_limit(Stream::kAssets, 0);
}

Status Viewer::status() const {
  if (!status_) return status_;
  return outbox_.status() ? channel_.health() : outbox_.status();
}

std::optional<ByteView> Viewer::receive(ByteView payload, Instant now) {
  const std::optional<net::Channel::Incoming> packet = channel_.accept(payload, now);
  if (!packet) return std::nullopt;
  for (const net::Sequence sequence : packet->acked) log_.acknowledge(sequence);
  for (const net::Sequence sequence : packet->lost) log_.lose(sequence);
  return packet->poses;
}

void Viewer::prefer(wire::Preferences preferences) {
  preferences.budget = std::min(preferences.budget, options_->max_viewer_budget);
  packer_.prefer(preferences);
  interest_.set_terms({preferences, agreement_->codec});
}

void Viewer::greet(const wire::Hello& hello) {
  const Result<wire::Agreement> agreed = wire::answer_hello(abilities_, hello);
  if (!agreed) {
    status_ = agreed.error();
    return;
  }
  agreement_ = *agreed;
  outbox_.allow(agreed->capabilities);
  packer_.set_format(agreed->entry_format());
  prefer(hello.preferences);
  const ByteView tables = agreed->codec->tables();
  const wire::Blob blob{wire::content_hash(tables), static_cast<std::uint32_t>(tables.size())};
  outbox_.send(wire::Welcome{wire::kProtocolVersion, agreed->codec->id(), options_->tick_rate, blob,
                             sender_.role, name_, agreed->capabilities});
  if (hello.tables_hash != blob.hash) outbox_.send_tables(tables);
}

Status Viewer::take_query(ByteView bytes) {
  Result<wire::Query> query = wire::decode_query(bytes);
  if (!query) return query.error();
  if (queries_.size() == wire::kMostQueries || query->subject.size() > limits::kNameBytes ||
      query->viewer.size() > limits::kNameBytes)
    return make_error(ErrorCode::kLimit, "the client is over the limits on queries");
  queries_.push_back(*std::move(query));
  return {};
}

void Viewer::act_on(wire::ClientRecord record, const room::Catalog& catalog) {
  if (agreement_.has_value() == std::holds_alternative<wire::Hello>(record)) {
    status_ = invalid("the first record, and only the first, must be a hello");
    return;
  }
  std::visit(Overloaded{
                 [](const wire::Unknown&) {},
                 [&](const wire::Hello& hello) { greet(hello); },
                 [&](const wire::Preferences& preferences) { prefer(preferences); },
                 [&](wire::Request& request) { arriving_ = std::move(request); },
                 [&](wire::InputRecord& inputs) { arriving_ = std::move(inputs); },
                 [&](const wire::QueryRecord& query) { status_ = take_query(query.query); },
                 [&](const wire::WantClip& want) { outbox_.want(want.id, catalog); },
                 [&](const wire::HaveClip& have) { outbox_.have(have.id); },
             },
             record);
}

bool Viewer::collect_uploads() {
  auto* request = std::get_if<wire::Request>(&*arriving_);
  if (request == nullptr || !sender_.is_controller()) return true;
  for (Command& command : request->batch.commands) {
    if (!awaits_upload(command)) continue;
    const std::optional<ByteView> upload = channel_.receive(Stream::kAssets);
    if (!upload) return false;
    give_upload(command, *upload);
  }
  return true;
}

std::optional<Viewer::Commands> Viewer::next_commands(const room::Catalog& catalog) {
  while (status_ && !arriving_) {
    const std::optional<ByteView> bytes = channel_.receive(Stream::kRecords);
    if (!bytes) break;
    bytes_read_ += 1 + bytes->size();
    Result<wire::ClientRecord> record = wire::decode_client_record(*bytes);
    if (record) {
      act_on(*std::move(record), catalog);
    } else {
      status_ = record.error();
    }
  }
  if (!arriving_ || !collect_uploads()) return std::nullopt;
  return std::exchange(arriving_, std::nullopt);
}

void Viewer::plan(const ReplicatedRoom& room, Instant now, InterestScratch& scratch) {
  is_newcomer_ = false;
  interest_.update(room, scratch);
  for (wire::Reply& reply : replies_) outbox_.send(std::move(reply));
  replies_.clear();
  sends_ = static_cast<bool>(outbox_.status());
  if (sends_) packer_.begin(interest_.subscriptions(), room.state(), now);
}

void Viewer::request(ReplicatedRoom& room) {
  interest_.subscribe(room);
  if (sends_) packer_.request(room);
}

ViewerTraffic Viewer::pack(Tick tick) {
  const ViewerTraffic sent = sends_ ? packer_.finish(tick) : ViewerTraffic();
  traffic_ += sent;
  return sent;
}

}  // namespace posewire::replication
