// The C functions for a connection, its events and its replies.
#include "client_sdk/c/client.h"

#include <utility>

using namespace posewire;
using namespace posewire::c;

static_assert(PW_INVALID == static_cast<int>(ErrorCode::kInvalid) &&
              PW_UNAVAILABLE == static_cast<int>(ErrorCode::kUnavailable));
static_assert(PW_EVENT_PLAYED == static_cast<int>(EventKind::kPlayed) &&
              PW_EVENT_STATE == static_cast<int>(EventKind::kState));
static_assert(PW_STATE_CLOSED == static_cast<int>(ConnectionState::kClosed));
static_assert(PW_MODE_HYBRID == static_cast<int>(Mode::kHybrid));

namespace {

using Clock = std::chrono::steady_clock;

bool is_mode(pw_mode mode) {
  return mode == PW_MODE_JOINTS || mode == PW_MODE_HYBRID;
}

constexpr std::size_t kFirstOptionsSize = offsetof(pw_client_options, motion_tolerance);

pw_client_options default_options(std::uint32_t size) {
  const ClientOptions defaults;
  return {.struct_size = size,
          .axes = PW_AXES_GLTF,
          .mode = static_cast<pw_mode>(defaults.mode),
          .budget = defaults.budget,
          .tolerance = defaults.tolerance,
          .motion_tolerance = defaults.motion_tolerance};
}

pw_status check(const pw_client_options& options) {
  if (!Axes::is_known(options.axes)) return unknown_choice("axes", options.axes);
  return is_mode(options.mode) ? PW_OK : unknown_choice("mode", options.mode);
}

ClientOptions convert(const pw_client_options& options) {
  ClientOptions result{.mode = static_cast<Mode>(options.mode),
                       .tolerance = options.tolerance,
                       .budget = options.budget,
                       .cache_folder = std::string(text_in(options.cache_folder)),
                       .motion_tolerance = options.motion_tolerance};
  if (options.send != nullptr) {
    result.send = [send = options.send, user = options.user](std::span<const std::uint8_t> bytes) {
      send(user, bytes.data(), static_cast<std::uint32_t>(bytes.size()));
    };
  }
  if (options.fresh_token != nullptr) {
    result.fresh_token = [fresh = options.fresh_token, user = options.user] {
      Token token(PW_TOKEN_BYTES);
      return fresh(user, token.data()) != 0 ? std::optional(std::move(token)) : std::nullopt;
    };
  }
  return result;
}

pw_status update(pw_client& client, Clock::time_point now) {
  if (now < client.updated_at) return fail(PW_INVALID, "the time is before the last update's");
  client.updated_at = now;
  // An update that an exception cuts short must not leave handles to characters that it freed.
  try {
    client.sdk.update(now);
  } catch (...) {
    client.handles = {};
    throw;
  }
  client.handles.refresh(client.sdk.characters());
  return PW_OK;
}

pw_event convert(const Event& event) {
  return {static_cast<pw_event_kind>(event.kind),
          event.time,
          text_out(event.character),
          text_out(event.track),
          text_out(event.name),
          text_out(event.value)};
}

}  // namespace

const char* pw_version() {
  return version();
}

const char* pw_last_error() {
  return last_error();
}

pw_status pw_client_options_init(pw_client_options* options, uint32_t size) {
  return write_grown(default_options(size), options, size, kFirstOptionsSize);
}

pw_status pw_client_create(const uint8_t* token, uint32_t token_size,
                           const pw_client_options* options, pw_client** client) {
  if (client == nullptr) return null_argument("client");
  *client = nullptr;
  if (token == nullptr) return null_argument("token");
  pw_client_options chosen = default_options(sizeof chosen);
  if (options != nullptr) {
    if (const pw_status status = read_grown(options, kFirstOptionsSize, chosen)) return status;
  }
  if (const pw_status status = check(chosen)) return status;
  return guarded([&]() -> pw_status {
    Result<Client> sdk = Client::connect({token, token_size}, convert(chosen));
    if (!sdk) return fail(sdk.error());
    *client = new pw_client{*std::move(sdk), Axes(chosen.axes)};
    return PW_OK;
  });
}

pw_status pw_client_close(pw_client* client) {
  return with_client(client, [&] {
    client->sdk.close();
    client->handles.refresh(client->sdk.characters());
    return PW_OK;
  });
}

pw_status pw_client_destroy(pw_client* client) {
  if (client == nullptr) return PW_OK;
  // Closing first lets the send callback run while the client is whole.
  if (pw_client_close(client) == PW_BUSY) return PW_BUSY;
  delete client;
  return PW_OK;
}

pw_status pw_client_update(pw_client* client) {
  return with_client(client, [&] { return update(*client, Clock::now()); });
}

pw_status pw_client_update_at(pw_client* client, int64_t nanoseconds) {
  return with_client(client, [&] {
    const Result<Clock::time_point> now = time_in(nanoseconds);
    return now ? update(*client, *now) : fail(now.error());
  });
}

pw_status pw_client_receive(pw_client* client, const uint8_t* datagram, uint32_t size) {
  if (datagram == nullptr) return null_argument("datagram");
  const auto receive = [&] {
    client->sdk.receive({datagram, size});
    return PW_OK;
  };
  // A server in the same process answers from within the send callback.
  const bool in_callback = client != nullptr && client->caller == std::this_thread::get_id();
  return in_callback ? guarded(receive) : with_client(client, receive);
}

pw_status pw_client_set_mode(pw_client* client, pw_mode mode) {
  if (!is_mode(mode)) return unknown_choice("mode", mode);
  return with_client(client, [&] {
    client->sdk.set_mode(static_cast<Mode>(mode));
    return PW_OK;
  });
}

pw_status pw_client_set_quality(pw_client* client, double tolerance, uint32_t budget) {
  return with_client(client, [&] { return status_of(client->sdk.set_quality(tolerance, budget)); });
}

pw_status pw_client_get_info(pw_client* client, pw_client_info* info, uint32_t size) {
  return with_client(client, [&] {
    const Client& sdk = client->sdk;
    const std::optional<Error>& reason = sdk.close_reason();
    const pw_client_info value{.state = static_cast<pw_state>(sdk.state()),
                               .close_code = code_of(reason),
                               .close_reason = reason_of(reason),
                               .time = sdk.time(),
                               .newest_tick = sdk.newest_tick(),
                               .tick_rate = sdk.tick_rate()};
    return write_sized(value, info, size);
  });
}

pw_status pw_client_get_stats(pw_client* client, pw_stats* stats, uint32_t size) {
  return with_client(client, [&] {
    const ClientStats from = client->sdk.stats();
    const pw_stats value{.round_trip = from.round_trip,
                         .loss = from.loss,
                         .delay = from.delay,
                         .starved = from.starved,
                         .bytes_received = from.bytes_received,
                         .bytes_sent = from.bytes_sent,
                         .poses_received = from.poses_received,
                         .packets_rejected = from.packets_rejected,
                         .connections = from.connections};
    return write_sized(value, stats, size);
  });
}

pw_status pw_client_get_events(pw_client* client, pw_event* out, uint32_t capacity,
                               uint32_t* count) {
  return with_client(client, [&] {
    return buffer(out, capacity, count).fill(client->sdk.events(), [](const Event& event) {
      return convert(event);
    });
  });
}

pw_status pw_client_get_event_detail(pw_client* client, uint32_t index, pw_event_detail* detail,
                                     uint32_t size) {
  return with_client(client, [&]() -> pw_status {
    const std::span<const Event> events = client->sdk.events();
    if (index >= events.size())
      return fail(PW_NOT_FOUND, "there are only {} events", events.size());
    return write_sized(pw_event_detail{events[index].weight, events[index].stopping}, detail, size);
  });
}

pw_status pw_client_get_reply_strikes(pw_client* client, uint32_t index, pw_strike* out,
                                      uint32_t capacity, uint32_t* count) {
  return with_client(client, [&]() -> pw_status {
    const std::span<const Reply> replies = client->sdk.replies();
    if (index >= replies.size())
      return fail(PW_NOT_FOUND, "there are only {} replies", replies.size());
    return strikes_out(replies[index].outcome, client->axes, out, capacity, count);
  });
}

pw_status pw_client_get_reply_warning(pw_client* client, uint32_t index, const char** warning) {
  if (warning == nullptr) return null_argument("warning");
  return with_client(client, [&]() -> pw_status {
    const std::span<const Reply> replies = client->sdk.replies();
    if (index >= replies.size())
      return fail(PW_NOT_FOUND, "there are only {} replies", replies.size());
    *warning = replies[index].outcome.warning.c_str();
    return PW_OK;
  });
}

pw_status pw_client_get_replies(pw_client* client, pw_reply* out, uint32_t capacity,
                                uint32_t* count) {
  return with_client(client, [&] {
    return buffer(out, capacity, count).fill(client->sdk.replies(), [&](const Reply& reply) {
      return reply_out(reply.command, reply.tick, reply.outcome, client->axes);
    });
  });
}
