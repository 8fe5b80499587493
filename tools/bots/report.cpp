#include "tools/bots/report.h"

#include <limits>

#include "common/base/error.h"
#include "server/content/json/dump.h"
#include "server/support/cli/output.h"

namespace posewire::bots {
namespace {

double share(double part, double whole) {
  return whole > 0 ? part / whole : 0;
}

double bytes_per_client_second(const Totals& totals) {
  return share(static_cast<double>(totals.bytes), totals.client_seconds);
}

double delay(const Totals& totals) {
  return share(totals.delay_seconds, totals.client_seconds);
}

double frame_rate(const Report& report) {
  return share(static_cast<double>(report.frames), report.seconds);
}

double sent_per_client_second(const Totals& totals) {
  return share(static_cast<double>(totals.bytes_sent), totals.client_seconds);
}

std::string event_faults(const EventCounts& events) {
  return fmt::format("{} missing, {} duplicated, {} unexpected, {} out of order", events.missing(),
                     events.duplicated, events.unexpected, events.out_of_order);
}

}  // namespace

std::string progress_line(const Report& report) {
  const EventCounts& events = report.totals.events;
  return fmt::format(
      "{:4.0f} s: {}/{} connected, {:.1f} kB/s each, p99 error {:.1f} mm, {}/{} events{}",
      report.seconds, report.connected, report.clients,
      bytes_per_client_second(report.totals) / 1e3, report.error.quantile(0.99) * 1e3,
      events.received, events.expected,
      report.controller_connected ? "" : "; the controller is reconnecting");
}

std::string as_table(const Report& report) {
  const Totals& totals = report.totals;
  cli::Table table({{}, {}});
  table.add_row(
      {"clients", fmt::format("{} of {} connected; {} joins, {} connections lost", report.connected,
                              report.clients, totals.joins, totals.connections_lost)});
  if (report.decoding < report.clients) {
    table.add_row(
        {"decoding",
         fmt::format("{} clients, which the figures below are of; the others only acknowledged",
                     report.decoding)});
  }
  table.add_row({"run", fmt::format("{} characters for {:.1f} s, drawn {:.1f} times a second",
                                    report.characters, report.seconds, frame_rate(report))});
  table.add_row({"updates", std::to_string(totals.updates)});
  table.add_row(
      {"traffic", fmt::format("{:.0f} bytes a second to each client, and {:.0f} from it",
                              bytes_per_client_second(totals), sent_per_client_second(totals))});
  if (report.owners > 0)
    table.add_row(
        {"owners", fmt::format("{}, with {} faults", report.owners, totals.owner_faults)});
  table.add_row(
      {"error",
       fmt::format("p50 {:.2f} mm, p99 {:.2f} mm, max {:.2f} mm", report.error.quantile(0.5) * 1e3,
                   report.error.quantile(0.99) * 1e3, report.error.max() * 1e3)});
  table.add_row(
      {"samples", fmt::format("{} checked, {} unchecked; {:.2f}% starved", report.error.count(),
                              report.unchecked, report.starved * 100)});
  table.add_row({"delay", fmt::format("{:.0f} ms", delay(totals) * 1e3)});
  table.add_row({"events", fmt::format("{} of {} received; {}", totals.events.received,
                                       totals.events.expected, event_faults(totals.events))});
  table.add_row({"tick", report.tick ? fmt::format("p50 {:.2f} ms, p99 {:.2f} ms",
                                                   report.tick->p50 * 1e3, report.tick->p99 * 1e3)
                                     : "unknown: the daemon's metrics were not read"});
  return table.text();
}

json::Json as_json(const Report& report) {
  constexpr double kNull = std::numeric_limits<double>::quiet_NaN();
  const Totals& totals = report.totals;
  const TickTimes tick = report.tick.value_or(TickTimes{kNull, kNull});
  const auto error = [&](double metres) { return report.error.count() > 0 ? metres : kNull; };
  return {{"clients", report.clients},
          {"connected", report.connected},
          {"updates", totals.updates},
          {"bytes_per_client_second", bytes_per_client_second(totals)},
          {"error",
           {{"p50", error(report.error.quantile(0.5))},
            {"p99", error(report.error.quantile(0.99))},
            {"max", error(report.error.max())}}},
          {"events",
           {{"expected", totals.events.expected},
            {"received", totals.events.received},
            {"duplicated", totals.events.duplicated},
            {"unexpected", totals.events.unexpected},
            {"out_of_order", totals.events.out_of_order}}},
          {"tick", {{"p50", tick.p50}, {"p99", tick.p99}}},
          {"characters", report.characters},
          {"decoding", report.decoding},
          {"seconds", report.seconds},
          {"frame_rate", frame_rate(report)},
          {"samples", report.error.count()},
          {"unchecked", report.unchecked},
          {"starved", report.starved},
          {"delay", delay(totals)},
          {"joins", totals.joins},
          {"connections_lost", totals.connections_lost},
          {"bytes_sent_per_client_second", sent_per_client_second(totals)},
          {"owners", report.owners},
          {"owner_faults", totals.owner_faults}};
}

Status verdict(const Report& report, double max_error) {
  const Totals& totals = report.totals;
  std::string faults;
  const auto add = [&faults](const std::string& fault) {
    faults += (faults.empty() ? "" : "; ") + fault;
  };
  if (report.connected < report.clients) {
    add(fmt::format(
        "only {} of {} clients were connected at the end ({})", report.connected, report.clients,
        totals.last_loss.empty() ? "the rest were still connecting" : totals.last_loss));
  }
  if (report.listener_share < 0.9) {
    add(fmt::format("the clients that only acknowledge got {:.0f}% as many poses as the others",
                    report.listener_share * 100));
  }
  if (!report.controller_connected) add("the controller was not connected at the end");
  if (!totals.events.first_fault.empty()) {
    add(fmt::format("events: {} (first, {})", event_faults(totals.events),
                    totals.events.first_fault));
  }
  if (totals.owner_faults > 0)
    add(fmt::format("owners: {} faults (first, {})", totals.owner_faults,
                    totals.first_owner_fault));
  if (totals.never_seen > 0)
    add(fmt::format("{} times, a client never drew a character", totals.never_seen));
  if (report.error.count() <= report.unchecked) {
    add(fmt::format("only {} samples could be checked, and {} could not", report.error.count(),
                    report.unchecked));
  }
  if (const double p99 = report.error.quantile(0.99); p99 > max_error) {
    add(fmt::format(
        "the p99 error of {:.4f} m is over the bound of {:g} m, with {:.1f}% of samples starved",
        p99, max_error, report.starved * 100));
  }
  return faults.empty() ? Status() : invalid("{}", faults);
}

}  // namespace posewire::bots
