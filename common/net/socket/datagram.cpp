#include "common/net/socket/datagram.h"

#include <numeric>

#include "common/net/socket/burst.h"

namespace posewire::net {

void DatagramSink::send_bursts(std::span<const Burst* const> bursts) {
  for (const Burst* burst : bursts) {
    for (std::size_t index = 0; index < burst->count(); ++index)
      send(burst->peer(), burst->at(index));
  }
}

std::string_view name_of(Reject reason) {
  switch (reason) {
    case Reject::kMalformed: return "malformed";
    case Reject::kUnexpected: return "unexpected";
    case Reject::kUnknownSender: return "unknown_sender";
    case Reject::kForged: return "forged";
    case Reject::kReplayed: return "replayed";
    case Reject::kWrongProtocol: return "wrong_protocol";
    case Reject::kTokenExpired: return "token_expired";
    case Reject::kTokenForged: return "token_forged";
    case Reject::kTokenMalformed: return "token_malformed";
    case Reject::kTokenWrongServer: return "token_wrong_server";
    case Reject::kTokenBeforeStart: return "token_before_start";
    case Reject::kTokenFromFuture: return "token_from_future";
    case Reject::kTokenUsed: return "token_used";
    case Reject::kAlreadyConnected: return "already_connected";
    case Reject::kHistoryFull: return "history_full";
    case Reject::kServerFull: return "server_full";
    case Reject::kNotAdmitted: return "not_admitted";
  }
  return "unknown";
}

std::uint64_t RejectCounts::total() const {
  return std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0});
}

RejectCounts& RejectCounts::operator+=(const RejectCounts& other) {
  for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
  return *this;
}

}  // namespace posewire::net
