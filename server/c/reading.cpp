// The C functions that read a server's room.
#include "common/c/command_reader.h"
#include "server/c/server.h"

using namespace posewire;
using namespace posewire::c;

pw_status pw_server_get_info(pw_server* server, pw_server_info* info, uint32_t size) {
  return with_server(server, [&] {
    const Server& room = *server->room;
    return write_sized(
        pw_server_info{room.next_tick(), room.time(), room.address().c_str(), room.is_recording()},
        info, size);
  });
}

pw_status pw_server_get_replies(pw_server* server, pw_reply* out, uint32_t capacity,
                                uint32_t* count) {
  return with_server(server, [&] {
    return buffer(out, capacity, count).generate(server->replies.size(), [&](std::size_t index) {
      const auto& [command, tick, outcome] = server->replies[index];
      return reply_out(command, tick, outcome, server->axes);
    });
  });
}

pw_status pw_server_get_warning(pw_server* server, const char** warning) {
  if (warning == nullptr) return null_argument("warning");
  return with_server(server, [&] {
    *warning = server->room->warning().c_str();
    return PW_OK;
  });
}

pw_status pw_server_get_reply_warning(pw_server* server, uint32_t index, const char** warning) {
  if (warning == nullptr) return null_argument("warning");
  return with_server(server, [&]() -> pw_status {
    if (index >= server->replies.size())
      return fail(PW_NOT_FOUND, "there are only {} replies", server->replies.size());
    *warning = server->replies[index].outcome.warning.c_str();
    return PW_OK;
  });
}

pw_status pw_server_get_reply_strikes(pw_server* server, uint32_t index, pw_strike* out,
                                      uint32_t capacity, uint32_t* count) {
  return with_server(server, [&]() -> pw_status {
    if (index >= server->replies.size())
      return fail(PW_NOT_FOUND, "there are only {} replies", server->replies.size());
    return strikes_out(server->replies[index].outcome, server->axes, out, capacity, count);
  });
}

pw_status pw_server_get_events(pw_server* server, pw_feed_event* out, uint32_t capacity,
                               uint32_t* count) {
  return with_server(server, [&] {
    const std::span<const Event> first = server->room->events();
    const std::span<const Event> then = server->room->viewer_events();
    return buffer(out, capacity, count).generate(first.size() + then.size(), [&](std::size_t at) {
      return feed_event_out(at < first.size() ? first[at] : then[at - first.size()], server->axes);
    });
  });
}

pw_status pw_server_get_characters(pw_server* server, const char** out, uint32_t capacity,
                                   uint32_t* count) {
  return with_server(server, [&] {
    const std::vector<std::string_view> names = server->room->characters();
    return buffer(out, capacity, count).fill(std::span(names), text_out);
  });
}

pw_status pw_server_get_root_motion(pw_server* server, const char* character, pw_vec3* travel) {
  if (travel == nullptr) return null_argument("travel");
  return with_server(server, [&]() -> pw_status {
    const Result<Vec3> found = server->room->root_motion(text_in(character));
    if (!found) return fail(found.error());
    *travel = server->axes.out(*found);
    return PW_OK;
  });
}

pw_status pw_server_get_root_turn(pw_server* server, const char* character, pw_quat* turn) {
  if (turn == nullptr) return null_argument("turn");
  return with_server(server, [&]() -> pw_status {
    const Result<float> found = server->room->root_turn(text_in(character));
    if (!found) return fail(found.error());
    *turn = turn_out(*found, server->axes);
    return PW_OK;
  });
}

pw_status pw_server_get_snapshot(pw_server* server, const char* character, const double* time,
                                 const char* viewer, pw_bool by_display, pw_bool clips_only,
                                 pw_snapshot* snapshot, uint32_t size) {
  return with_server(server, [&] {
    const Status taken = server->room->snapshot(
        text_in(character), rewind_in(time, viewer, by_display != 0, clips_only != 0),
        server->snapshot);
    if (!taken) return fail(taken.error());
    return write_sized(server->snapshot_arrays.out(server->snapshot, server->axes), snapshot, size);
  });
}

pw_status pw_server_raycast(pw_server* server, const pw_raycast* ray, pw_reply* reply) {
  if (ray == nullptr) return null_argument("ray");
  if (reply == nullptr) return null_argument("reply");
  return with_server(server, [&]() -> pw_status {
    CommandReader reader(server->axes);
    const Command converted = reader.command(&ray->command);
    if (reader.status() != PW_OK) return reader.status();
    const auto* cast = std::get_if<Raycast>(&converted);
    if (cast == nullptr) return fail(PW_INVALID, "the command was not started by pw_raycast_init");
    server->ray = server->room->raycast(*cast);
    if (server->ray.refusal) return fail(*server->ray.refusal);
    *reply = reply_out(0, server->room->next_tick() - 1, server->ray, server->axes);
    return PW_OK;
  });
}

pw_status pw_server_sweep(pw_server* server, const pw_sweep* sweep, pw_strike* out,
                          uint32_t capacity, uint32_t* count) {
  if (sweep == nullptr) return null_argument("sweep");
  return with_server(server, [&]() -> pw_status {
    CommandReader reader(server->axes);
    const Command converted = reader.command(&sweep->command);
    if (reader.status() != PW_OK) return reader.status();
    const auto* swing = std::get_if<Sweep>(&converted);
    if (swing == nullptr) return fail(PW_INVALID, "the command was not started by pw_sweep_init");
    server->sweep = server->room->sweep(*swing);
    if (server->sweep.refusal) return fail(*server->sweep.refusal);
    return strikes_out(server->sweep, server->axes, out, capacity, count);
  });
}

pw_status pw_server_get_viewers(pw_server* server, pw_viewer* out, uint32_t capacity,
                                uint32_t* count) {
  return with_server(server, [&] {
    server->viewers = server->room->viewers();
    return buffer(out, capacity, count).generate(server->viewers.size(), [&](std::size_t index) {
      const ViewerInfo& viewer = server->viewers[index];
      return pw_viewer{viewer.name.c_str(), static_cast<pw_role>(viewer.role), viewer.round_trip};
    });
  });
}
