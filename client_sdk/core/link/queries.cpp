#include "client_sdk/core/link/queries.h"

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::sdk {

Result<QueryId> Queries::ask(wire::Query query) {
  Status named =
      check_name(query.kind == wire::Query::Kind::kClips ? "rig" : "character", query.subject);
  if (named && !query.viewer.empty()) named = check_name("viewer", query.viewer);
  if (!named) return named.error();
  // The rest of the server's limit is left for turning the feed on and off.
  if (constexpr std::size_t kMost = wire::kMostQueries / 2; unanswered_.size() == kMost)
    return make_error(ErrorCode::kRateLimited, "over the limit of {} unanswered queries", kMost);
  query.id = unanswered_.emplace_back(++last_id_);
  outgoing_->emplace_back(wire::QueryRecord{wire::encode_query(query)});
  return query.id;
}

void Queries::follow_feed(bool follows) {
  using Kind = wire::Query::Kind;
  outgoing_->emplace_back(wire::QueryRecord{
      wire::encode_query({.kind = follows ? Kind::kStartFeed : Kind::kStopFeed})});
}

Status Queries::take_answer(ByteView bytes) {
  Result<wire::DecodedAnswer> decoded = wire::decode_answer(bytes);
  if (!decoded) return decoded.error();
  if (unanswered_.empty() || decoded->answer.query != unanswered_.front())
    return invalid("an answer is not to the oldest query");
  unanswered_.pop_front();
  if (inbox_->on_answer) inbox_->on_answer(decoded->answer.query, bytes);
  inbox_->answers.push_back(std::move(decoded->answer));
  inbox_->text_of_answers.push_back(std::move(decoded->text));
  return {};
}

void Queries::fail_all(const Error& reason) {
  for (const QueryId id : std::exchange(unanswered_, {})) inbox_->answers.push_back({id, reason});
}

}  // namespace posewire::sdk
