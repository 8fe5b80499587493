#include "tools/view/requests.h"

#include <optional>

#include "common/anim/data/clip.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/formats/numbers.h"

namespace posewire::view {
namespace {

// Keeps the first fault, so that a request can be read whole and checked once.
class Parameters {
 public:
  explicit Parameters(const daemon::HttpRequest& request) : request_(&request) {}

  std::string text(const std::string& name) const { return parameter(*request_, name); }
  bool flag(const std::string& name) const { return text(name) == "true"; }

  double number(const std::string& name, double fallback = 0) {
    if (text(name).empty()) return fallback;
    const Result<double> value = formats::parse_in_range(text(name));
    if (!value) fail(located(name, value.error()));
    return value ? *value : fallback;
  }

  float single(const std::string& name, float fallback = 0) {
    return static_cast<float>(number(name, fallback));
  }

  // Those whose names start with the prefix, by the rest of their names.
  std::map<std::string, double> numbers(std::string_view prefix) {
    std::map<std::string, double> found;
    for (const auto& [name, value] : *request_->query) {
      if (name.starts_with(prefix)) found[name.substr(prefix.size())] = number(name);
    }
    return found;
  }

  std::optional<Priority> priority() {
    const std::string word = text("priority");
    for (int rank = 0; rank <= static_cast<int>(Priority::kAction4); ++rank) {
      if (anim::name_of(static_cast<Priority>(rank)) == word) return static_cast<Priority>(rank);
    }
    if (!word.empty()) fail(invalid("unknown priority {}", quote(word)));
    return std::nullopt;
  }

  Mode mode() {
    const std::string word = text("mode");
    if (word != "joints" && word != "hybrid") fail(invalid("unknown mode {}", quote(word)));
    return word == "hybrid" ? Mode::kHybrid : Mode::kJoints;
  }

  const std::optional<Error>& fault() const { return fault_; }

 private:
  void fail(const Error& error) { fault_ = fault_.value_or(error); }

  const daemon::HttpRequest* request_;
  std::optional<Error> fault_;
};

Result<Action> action_at(std::string_view path, Parameters& given) {
  constexpr double kFade = 0.2;
  const std::string character = given.text("character");
  if (path == "/play") {
    return Action(Play{.character = character,
                       .clip = given.text("clip"),
                       .fade = kFade,
                       .weight = given.single("weight", 1),
                       .looped = given.flag("looped") ? std::optional(true) : std::nullopt,
                       .priority = given.priority(),
                       .restart = true,
                       .end_fade = kFade});
  }
  if (path == "/stop") return Action(Stop{character, given.text("track"), kFade});
  if (path == "/shove") {
    const Vec3 direction{given.single("x"), given.single("y"), given.single("z")};
    return Action(Shove{character, given.text("joint"), direction});
  }
  if (path == "/link")
    return Action(
        Impairment{given.number("latency"), given.number("jitter"), given.number("loss")});
  if (path == "/mode") return Action(given.mode());
  if (path == "/cue") {
    Cue cue{given.text("page"), given.text("trigger"), given.text("state")};
    if (!given.text("phase").empty()) cue.phase = given.number("phase");
    return Action(std::move(cue));
  }
  return make_error(ErrorCode::kNotFound, "there is nothing here");
}

Result<Wanted> wanted_at(std::string_view path, Parameters& given) {
  if (path == "/mesh") return Wanted(MeshWanted{given.text("id")});
  if (path == "/solids") return Wanted(SolidsWanted{});
  if (path == "/clips") return Wanted(ClipsWanted{given.text("rig")});
  if (path == "/events") return Wanted(EventsWanted{given.text("words"), given.number("time")});
  return make_error(ErrorCode::kNotFound, "there is nothing here");
}

}  // namespace

std::string parameter(const daemon::HttpRequest& request, const std::string& name) {
  const auto found = request.query->find(name);
  return found == request.query->end() ? "" : found->second;
}

Result<Query> read_query(const daemon::HttpRequest& request) {
  Parameters given(request);
  Query query{.time = given.number("time"),
              .clip = given.text("clip"),
              .character = given.text("character"),
              .details = given.flag("details"),
              .ghosts = given.flag("ghosts"),
              .shapes = given.flag("shapes"),
              .targets = given.flag("targets"),
              .solids = given.flag("solids"),
              .original = given.flag("original"),
              .page = given.text("page"),
              .parameters = given.numbers("set.")};
  if (given.fault()) return *given.fault();
  return query;
}

Result<Wanted> read_wanted(std::string_view path, const daemon::HttpRequest& request) {
  Parameters given(request);
  Result<Wanted> wanted = wanted_at(path, given);
  if (given.fault()) wanted = *given.fault();
  return wanted;
}

Result<Action> read_action(std::string_view path, const daemon::HttpRequest& request) {
  Parameters given(request);
  Result<Action> action = action_at(path, given);
  if (given.fault()) action = *given.fault();
  return action;
}

}  // namespace posewire::view
