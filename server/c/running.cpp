// The C functions that run a server: its ticks, its network and its commands.
#include "common/base/error.h"
#include "common/c/command_reader.h"
#include "server/c/server.h"
#include "server/content/json/batch_json.h"

using namespace posewire;
using namespace posewire::c;

namespace {

template <typename Body>
pw_status at_time(pw_server* server, std::int64_t nanoseconds, Body&& body) noexcept {
  return with_idle_server(server, [&]() -> pw_status {
    const Result<Server::Clock::time_point> now =
        nanoseconds == PW_SYSTEM_CLOCK ? Server::Clock::now() : time_in(nanoseconds);
    if (!now) return fail(now.error());
    body(*now);
    return PW_OK;
  });
}

}  // namespace

pw_status pw_server_tick(pw_server* server, int64_t nanoseconds) {
  return at_time(server, nanoseconds, [&](auto now) {
    server->replies.clear();
    server->room->tick(now);
  });
}

pw_status pw_server_poll(pw_server* server, int64_t nanoseconds) {
  return at_time(server, nanoseconds, [&](auto now) { server->room->poll(now); });
}

pw_status pw_server_receive(pw_server* server, uint64_t peer, const uint8_t* datagram,
                            uint32_t size, int64_t nanoseconds) {
  if (datagram == nullptr) return null_argument("datagram");
  return at_time(server, nanoseconds,
                 [&](auto now) { server->room->receive(peer, {datagram, size}, now); });
}

pw_status pw_server_issue_token(pw_server* server, const char* viewer, pw_role role,
                                uint8_t* token) {
  if (token == nullptr) return null_argument("token");
  if (role < PW_ROLE_VIEWER || role > PW_ROLE_CONTROLLER) return unknown_choice("role", role);
  return with_server(server, [&] {
    return copy_token(server->room->issue_token(text_in(viewer), static_cast<Role>(role)), token);
  });
}

pw_status pw_server_apply(pw_server* server, const pw_command* command) {
  return with_server(server, [&] {
    CommandReader reader(server->axes);
    const Command converted = reader.command(command);
    return reader.status() != PW_OK ? reader.status() : status_of(server->room->apply(converted));
  });
}

pw_status pw_server_submit(pw_server* server, const pw_batch* batch, uint64_t* first_id) {
  return with_idle_server(server, [&]() -> pw_status {
    CommandReader reader(server->axes);
    Batch converted = reader.batch(batch);
    if (reader.status() != PW_OK) return reader.status();
    const std::uint64_t first = server->next_command;
    const std::size_t count = converted.commands.size();
    const Status kept = server->room->submit(std::move(converted), [=](const BatchResult& result) {
      // A key that was used before repeats that batch's answer, which may be of another length.
      for (std::size_t index = 0; index < std::min(count, result.outcomes.size()); ++index)
        server->replies.push_back({first + index, result.tick, result.outcomes[index]});
    });
    if (!kept) return fail(kept.error());
    server->next_command += count;
    return report(first, first_id);
  });
}

pw_status pw_server_save_state(pw_server* server, const char** json) {
  if (json == nullptr) return null_argument("json");
  return with_server(server, [&]() -> pw_status {
    Result<std::string> text = json::to_json({server->room->saved_state()});
    if (!text) return fail(text.error());
    server->saved_state = *std::move(text);
    *json = server->saved_state.c_str();
    return PW_OK;
  });
}

pw_status pw_server_restore_state(pw_server* server, const char* json) {
  if (json == nullptr) return null_argument("json");
  return with_idle_server(server, [&]() -> pw_status {
    const Result<Batch> saved = json::parse_batch(bytes_of(json));
    if (!saved) return fail(saved.error());
    for (std::size_t index = 0; index < saved->commands.size(); ++index) {
      const Status applied = server->room->apply(saved->commands[index]);
      if (!applied) return fail(located(fmt::format("commands[{}]", index), applied.error()));
    }
    return PW_OK;
  });
}

pw_status pw_server_start_recording(pw_server* server, const char* path) {
  if (path == nullptr) return null_argument("path");
  return with_idle_server(server, [&] { return status_of(server->room->start_recording(path)); });
}

pw_status pw_server_stop_recording(pw_server* server) {
  return with_idle_server(server, [&] { return status_of(server->room->stop_recording()); });
}
