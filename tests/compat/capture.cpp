#include "tests/compat/capture.h"

#include <fmt/format.h>

#include "server/content/json/batch_json.h"
#include "server/host/snapshot_taker.h"
#include "tests/compat/transcript.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

constexpr net::ConnectionId kConnection = 1;

}  // namespace

Batch batch_of(const Step& step) {
  return test::require(json::parse_batch(bytes_of(step.argument)));
}

ServerEnd::ServerEnd(Bytes bundle, SendPayload send)
    : bundle_(std::move(bundle)),
      send_(std::move(send)),
      host_({.options = {.ground = 0}}, *this) {}

std::size_t ServerEnd::send(net::ConnectionId /*connection*/, ByteView payload, Instant now) {
  send_(payload, now);
  return payload.size();
}

void ServerEnd::close(net::ConnectionId /*connection*/, const Error& reason) {
  const host::HostCounters& counters = host_.counters();
  transcript_.push_back("closed: " + reason.message);
  transcript_.push_back(fmt::format("payloads dropped {} commands applied {}",
                                    counters.payloads_dropped, counters.commands_applied));
  for (std::size_t code = 0; code < counters.refusals.size(); ++code) {
    if (counters.refusals[code] == 0) continue;
    transcript_.push_back(fmt::format("refused {} with code {}", counters.refusals[code], code));
  }
}

void ServerEnd::submit(Batch batch) {
  host_.submit(std::move(batch), [](const BatchResult& result) {
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.refusal) throw std::runtime_error(outcome.refusal->message);
    }
  });
}

void ServerEnd::run(const Step& step) {
  if (step.end != "server") return;
  if (step.action == "connect") {
    const Role role = step.argument == "controller" ? Role::kController : Role::kOwner;
    host_.connect(kConnection, "ann", role, step.time());
  } else if (step.action == "receive") {
    host_.receive(kConnection, from_hex(step.argument), step.time());
  } else if (step.action == "submit") {
    submit(batch_of(step));
  } else if (step.action == "load") {
    submit({{Load{.name = "kit", .data = bundle_}}});
  } else if (step.action == "tick") {
    host_.tick(step.time(), [this](const auto& finished) {
      finished.state().for_each_event(
          [this](const Event& event) { transcript_.push_back(words(event)); });
    });
  } else if (step.action == "look") {
    Snapshot snapshot;
    test::require(host::SnapshotTaker().take(host_, step.argument, {}, snapshot));
    transcribe(step.argument, snapshot, transcript_);
  } else if (step.action == "close") {
    host_.close_all({ErrorCode::kUnavailable, "the match is over"}, step.time());
  } else {
    step.refuse();
  }
}

}  // namespace posewire::compat
