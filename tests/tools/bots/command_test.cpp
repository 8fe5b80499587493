// Runs `posewire bots`, the demo and the example client as a user does, in real time. A busy
// machine makes poses late, so how near they come is tested in swarm_test.cpp and not here.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/support/files.h"

namespace posewire::test {
namespace {

using testing::HasSubstr;

// `await FILE TEXT` waits for a program to print something. Whatever a script starts ends with it.
constexpr const char* kPrelude = R"(
  trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
  set -e
  await() { timeout 120 sh -c 'until grep -qs -- "$1" "$0"; do sleep 0.05; done' "$@"; }
  few='--clients 2 --characters 3 --max-error 100 --timeout 25'
)";

class BotsCommand : public testing::Test {
 protected:
  // Runs a script in an empty folder, with the programs on the PATH, and gives its exit status.
  int run(const std::string& script) const {
    folder.write("script", kPrelude + script);
    const std::string line =
        "export SOURCE=\"$PWD\" POSEWIRE_BIN='" POSEWIRE_BIN "' && cd '" + folder.path().string() +
        "' && mkdir -p tmp && TMPDIR=$PWD/tmp PATH=$POSEWIRE_BIN:$PATH bash script >out 2>err";
    const int status = std::system(line.c_str());
    return WEXITSTATUS(status);
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder.path() / name).rdbuf();
    return text.str();
  }

  ScratchFolder folder;
};

TEST_F(BotsCommand, NeedsNothingButItselfAndTheDaemonBesideIt) {
  const int status = run(R"(
    mkdir bin && cp "$POSEWIRE_BIN"/posewire{,d} bin
    PATH= bin/posewire bots $few --seconds 2 --json >report
    jq -e '.clients == 2 and .connected == 2 and .updates > 0 and .bytes_per_client_second > 0
       and .error.p50 <= .error.p99 and .error.p99 <= .error.max and .error.max > 0
       and .events.expected > 0 and .events.received == .events.expected and .events.duplicated == 0
       and .tick.p50 > 0 and .tick.p50 <= .tick.p99' report
    rmdir tmp
  )");
  EXPECT_EQ(status, 0) << read("report") << read("err");
}

TEST_F(BotsCommand, FailsWithTheReasonWhenTheDaemonsClipsDiffer) {
  const int status = run(R"(
    posewire keygen -o key
    posewired --key-file key --listen 127.0.0.1:0 --admin 127.0.0.1:0 \
      --assets "$SOURCE/examples/assets" --scale 2 >ready &
    await ready admin
    server=$(jq -r .listen ready)
    posewire bots --server $server --key-file key --clients 1 --characters 1 --seconds 2 --json
  )");
  EXPECT_EQ(status, 1);
  EXPECT_THAT(read("out"), HasSubstr(R"("tick":{"p50":null,"p99":null})"));
  EXPECT_THAT(read("err"), HasSubstr("is over the bound of 0.03 m"));
}

TEST_F(BotsCommand, ReportsWhenInterruptedAndNeverLeavesItsDaemonRunning) {
  // The pipe closes only when the bots and their daemon have both ended.
  const int status = run(R"(
    for signal in INT KILL; do
      mkfifo pipe$signal
      posewire bots $few --seconds 300 2>pipe$signal &
      bots=$!
      { cat pipe$signal; echo closed; } >log$signal &
      await log$signal connected
      kill -$signal $bots
      wait $bots || [[ $signal == KILL ]]
      await log$signal '^closed'
    done
    rmdir tmp
  )");
  EXPECT_EQ(status, 0) << read("logINT") << read("err");
  EXPECT_THAT(read("out"), HasSubstr("2 of 2 connected"));
}

TEST_F(BotsCommand, RefusesBadCallsAndBadInputInOneLine) {
  EXPECT_EQ(run("posewire bots --server 127.0.0.1:9"), 2);
  EXPECT_THAT(read("err"), HasSubstr("--server and --key-file go together"));
  EXPECT_EQ(run("posewire bots --clients 0"), 2);
  EXPECT_EQ(run("posewire bots --assets absent.glb"), 1);
  EXPECT_THAT(read("err"), testing::StartsWith("posewire: absent.glb: "));
  EXPECT_EQ(run(R"(cp "$POSEWIRE_BIN/posewire" alone; PATH=/absent ./alone bots)"), 1);
  EXPECT_THAT(read("err"), HasSubstr("cannot run posewired"));
}

TEST_F(BotsCommand, TheExampleClientJoinsTheDemoAsTheDemoSaysTo) {
  const int status = run(R"(
    "$SOURCE/scripts/demo.sh" >demo 2>progress &
    demo=$!
    await progress connected
    join=$(grep -A1 '/example_client ' demo)
    eval "$join 3"
    kill $demo
    wait $demo
    rmdir tmp
  )");
  EXPECT_EQ(status, 0) << read("progress") << read("err");
  EXPECT_THAT(read("out"), HasSubstr(": played hero/"));
  EXPECT_THAT(read("out"), HasSubstr(": RightFoot is at "));
  EXPECT_THAT(read("demo"), HasSubstr("8 of 8 connected"));
}

}  // namespace
}  // namespace posewire::test
