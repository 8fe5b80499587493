// The C functions for queries, their answers, and a controller's feed.
#include "client_sdk/c/client.h"

using namespace posewire;
using namespace posewire::c;

namespace {

template <typename Body>
pw_status with_answer(pw_client* client, std::uint32_t index, Body&& body) noexcept {
  return with_client(client, [&]() -> pw_status {
    const std::span<const Answer> answers = client->sdk.answers();
    if (index >= answers.size())
      return fail(PW_NOT_FOUND, "there are only {} answers", answers.size());
    const Answer& answer = answers[index];
    return answer.refusal ? fail(*answer.refusal) : body(answer);
  });
}

}  // namespace

pw_status pw_client_ask_clips(pw_client* client, const char* rig, uint64_t* query) {
  return with_client(client, [&] { return report(client->sdk.ask_clips(text_in(rig)), query); });
}

pw_status pw_client_ask_snapshot(pw_client* client, const char* character, const double* time,
                                 const char* viewer, pw_bool by_display, pw_bool clips_only,
                                 uint64_t* query) {
  return with_client(client, [&] {
    return report(
        client->sdk.ask_snapshot(text_in(character),
                                 rewind_in(time, viewer, by_display != 0, clips_only != 0)),
        query);
  });
}

pw_status pw_client_get_answers(pw_client* client, pw_answer* out, uint32_t capacity,
                                uint32_t* count) {
  return with_client(client, [&] {
    return buffer(out, capacity, count).fill(client->sdk.answers(), [](const Answer& answer) {
      return pw_answer{answer.query, code_of(answer.refusal), !answer.snapshot.joints.empty(),
                       reason_of(answer.refusal)};
    });
  });
}

pw_status pw_client_get_answer_clips(pw_client* client, uint32_t index, pw_clip_listing* out,
                                     uint32_t capacity, uint32_t* count) {
  return with_answer(client, index, [&](const Answer& answer) {
    return buffer(out, capacity, count).fill(std::span(answer.clips), [](const ClipListing& clip) {
      return pw_clip_listing{text_out(clip.name), clip.duration, clip.looped};
    });
  });
}

pw_status pw_client_get_answer_snapshot(pw_client* client, uint32_t index, pw_snapshot* snapshot,
                                        uint32_t size) {
  return with_answer(client, index, [&](const Answer& answer) {
    if (answer.snapshot.joints.empty()) return fail(PW_NOT_FOUND, "that answer is no snapshot");
    return write_sized(client->snapshot.out(answer.snapshot, client->axes), snapshot, size);
  });
}

pw_status pw_client_follow_feed(pw_client* client, pw_bool follows) {
  return with_client(client, [&] { return status_of(client->sdk.follow_feed(follows != 0)); });
}

pw_status pw_client_get_feed(pw_client* client, pw_feed_event* out, uint32_t capacity,
                             uint32_t* count) {
  return with_client(client, [&] {
    return buffer(out, capacity, count).fill(client->sdk.feed(), [&](const Event& event) {
      return feed_event_out(event, client->axes);
    });
  });
}
