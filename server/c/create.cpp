// The C functions that make and destroy a server, and what becomes of its callbacks.
#include <algorithm>
#include <memory>

#include "server/c/command_writer.h"
#include "server/c/server.h"

using namespace posewire;
using namespace posewire::c;

struct pw_job {
  const ServerOptions::Job& run;
};

namespace {

// Calls visit(C's field, C++'s) for each setting that the two keep alike.
template <typename C, typename Plain, typename Visit>
void pair_settings(C& c, Plain& plain, Visit visit) {
  visit(c.tick_rate, plain.tick_rate);
  visit(c.gravity.x, plain.gravity.x);
  visit(c.gravity.y, plain.gravity.y);
  visit(c.gravity.z, plain.gravity.z);
  visit(c.history, plain.history);
  visit(c.max_characters, plain.max_characters);
  visit(c.max_viewers, plain.max_viewers);
  visit(c.max_viewer_budget, plain.max_viewer_budget);
  visit(c.owner_commands_per_second, plain.owner_commands_per_second);
  visit(c.owner_live_poses_per_second, plain.owner_live_poses_per_second);
  visit(c.owner_max_speed, plain.owner_max_speed);
  visit(c.owner_max_reach, plain.owner_max_reach);
  visit(c.owner_max_move_speed, plain.owner_max_move_speed);
  visit(c.owner_max_fade, plain.owner_max_fade);
  visit(c.owner_max_additive, plain.owner_max_additive);
  visit(c.owner_bytes_per_second, plain.owner_bytes_per_second);
  visit(c.threads, plain.threads);
}

pw_status read_room_options(const pw_server_room_options& in, RoomOptions& out) {
  if (const pw_status status = check_input(&in, in.struct_size, sizeof in)) return status;
  pair_settings(in, out, [](auto from, auto& to) { to = from; });
  if (in.has_ground != 0) out.ground = in.ground;
  if (in.tier_count == 0) return PW_OK;
  if (in.tiers == nullptr) return null_argument("tiers");
  constexpr std::uint32_t kMostTiers = 256;  // The room's own limit is lower.
  if (in.tier_count > kMostTiers)
    return fail(PW_LIMIT, "tiers has a count of {}, over the limit of {}", in.tier_count,
                kMostTiers);
  out.tiers.clear();
  for (const auto& [range, rate, tolerance_scale] : std::span(in.tiers, in.tier_count))
    out.tiers.push_back({range, rate, tolerance_scale});
  return PW_OK;
}

Status ask_veto(pw_server& server, const pw_server_options& options, std::string_view viewer,
                const Command& command) {
  CommandWriter writer(server.axes);
  const pw_command* written = write_command(command, writer);
  const std::string name(viewer);
  const char* reason = nullptr;
  server.in_veto = true;
  const pw_status status = options.veto(options.user, name.c_str(), written, &reason);
  server.in_veto = false;
  if (status == PW_OK) return {};
  const bool is_refusal = status >= PW_INVALID && status <= PW_UNAVAILABLE;
  return Error{is_refusal ? static_cast<ErrorCode>(status) : ErrorCode::kForbidden,
               text_in(reason).empty() ? "the game refused it" : reason};
}

pw_status read_options(const pw_server_options& in, pw_server& server, ServerOptions& out) {
  out.listen = text_in(in.listen);
  out.address = text_in(in.address);
  if (!text_in(in.room_name).empty()) out.room_name = in.room_name;
  if (in.key != nullptr) std::copy_n(in.key, PW_KEY_BYTES, out.key.emplace().begin());
  if (in.send != nullptr) {
    out.send = [in, &server](PeerId peer, std::span<const std::uint8_t> datagram) {
      // A veto's call may send, and this callback is not let in even then.
      const bool was_in_veto = std::exchange(server.in_veto, false);
      in.send(in.user, peer, datagram.data(), static_cast<std::uint32_t>(datagram.size()));
      server.in_veto = was_in_veto;
    };
  }
  if (in.veto != nullptr) {
    out.veto = [in, &server](std::string_view viewer, const Command& command) {
      return ask_veto(server, in, viewer, command);
    };
  }
  if (in.parallel_for != nullptr) {
    out.parallel_for = [in](std::size_t count, const ServerOptions::Job& run) {
      const pw_job job{run};
      in.parallel_for(in.user, &job, static_cast<std::uint32_t>(count));
    };
  }
  return in.room != nullptr ? read_room_options(*in.room, out.room) : PW_OK;
}

}  // namespace

const char* pw_server_last_error() {
  return last_error();
}

pw_status pw_server_run_job(const pw_job* job, uint32_t begin, uint32_t end, uint32_t worker) {
  if (job == nullptr) return null_argument("job");
  job->run(begin, end, worker);
  return PW_OK;
}

pw_status pw_server_room_options_init(pw_server_room_options* options, uint32_t size) {
  return guarded([&] {
    const RoomOptions plain;
    pw_server_room_options defaults{.struct_size = size};
    pair_settings(defaults, plain, [](auto& to, auto from) { to = from; });
    return write_sized(defaults, options, size);
  });
}

pw_status pw_server_options_init(pw_server_options* options, uint32_t size) {
  return write_sized(pw_server_options{.struct_size = size}, options, size);
}

pw_status pw_server_create(const pw_server_options* options, pw_server** server) {
  if (server == nullptr) return null_argument("server");
  *server = nullptr;
  const pw_server_options defaults{.struct_size = sizeof defaults};
  const pw_server_options& chosen = options != nullptr ? *options : defaults;
  if (const pw_status status = check_input(&chosen, chosen.struct_size, sizeof chosen))
    return status;
  if (!Axes::is_known(chosen.axes)) return unknown_choice("axes", chosen.axes);
  return guarded([&]() -> pw_status {
    auto made = std::make_unique<pw_server>(Axes(chosen.axes));
    ServerOptions converted;
    if (const pw_status status = read_options(chosen, *made, converted)) return status;
    Result<Server> room = Server::create(std::move(converted));
    if (!room) return fail(room.error());
    made->room = *std::move(room);
    *server = made.release();
    return PW_OK;
  });
}

pw_status pw_server_destroy(pw_server* server) {
  if (server == nullptr) return PW_OK;
  // Closing first lets the send callback run while the rest is whole.
  const pw_status closed = with_idle_server(server, [&] {
    server->room.reset();
    return PW_OK;
  });
  if (closed == PW_BUSY) return PW_BUSY;
  delete server;
  return PW_OK;
}
