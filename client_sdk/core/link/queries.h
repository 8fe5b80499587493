#pragma once

#include <deque>
#include <vector>

#include "client_sdk/core/link/inbox.h"
#include "common/protocol/queries.h"
#include "common/protocol/records.h"

namespace posewire::sdk {

// One connection's questions, each of which gets one answer, in order.
class Queries {
 public:
  // Both must outlive it. Ids count on from `last_id`.
  Queries(QueryId last_id, std::vector<wire::ClientRecord>& outgoing, Inbox& inbox)
      : last_id_(last_id), outgoing_(&outgoing), inbox_(&inbox) {}

  QueryId last_id() const { return last_id_; }
  Result<QueryId> ask(wire::Query query);
  void follow_feed(bool follows);
  Status take_answer(ByteView bytes);
  void fail_all(const Error& reason);

 private:
  QueryId last_id_;
  std::vector<wire::ClientRecord>* outgoing_;
  Inbox* inbox_;
  std::deque<QueryId> unanswered_;
};

}  // namespace posewire::sdk
