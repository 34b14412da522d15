#include "core/settings.h"

#include <random>

#include "support/catch.h"

using namespace ferryblas;

namespace {

Settings with(std::string_view name, std::string_view text) {
  Settings settings;
  INFO(name << '=' << text);
  REQUIRE(settings.assign(name, text).value_or("") == "");
  return settings;
}

// The complaint, having checked that it is one line and that nothing changed.
std::string refusal(std::string_view name, std::string_view text) {
  const Settings before{Mode::host, OnError::host, Log::calls, "a", "b", 1 << 20, 3};
  Settings after = before;
  INFO(name << '=' << text);
  std::string complaint = after.assign(name, text).value_or("");
  CHECK(after == before);
  CHECK(complaint.find('\n') == complaint.npos);
  return complaint;
}

constexpr Index mib = 1 << 20;

}  // namespace

TEST_CASE("Letter case and blanks make no difference") {
  CHECK(with("mode", "device").mode == Mode::device);
  CHECK(with(" FERRYBLAS_MODE ", "\t DeVice\r\n").mode == Mode::device);
  CHECK(with("On_Error", "HOST").on_error == OnError::host);
  CHECK(with("log", "Summary ").log == Log::summary);
  CHECK(with("head_start", " Off\r").head_start == HeadStart::off);
  CHECK(with("threads", " 012 ").threads == 12);
  CHECK(with("host_blas", " None").forbids_host_blas());
}

TEST_CASE("A path keeps its case and its inner blanks") {
  CHECK(with("host_blas", " /opt/My BLAS/libNone.so\n").host_blas == "/opt/My BLAS/libNone.so");
}

TEST_CASE("A size may be spelt in any usual way") {
  for (const char* text : {"4M", "4m", "4MB", "4 MiB", "4mi", " 4 mb ", "4.M", "4.0M", "4096k",
                           "4096 KiB", "4194304", "4194304 B", "0.00390625G"}) {
    CHECK(with("device_memory", text).device_memory == 4 * mib);
  }
  CHECK(with("device_memory", "1.5G").device_memory == 1536 * mib);
  CHECK(with("device_memory", ".5 GB").device_memory == 512 * mib);
  CHECK(with("device_memory", "2T").device_memory == 2 * mib * mib);
}

TEST_CASE("A bad value is refused with the accepted ones") {
  CHECK_THAT(refusal("mode", "gpu"), ContainsSubstring("auto, device or host"));
  CHECK_THAT(refusal("mode", "host\ndevice"), ContainsSubstring("FERRYBLAS_MODE"));
  CHECK_THAT(refusal("log", "1"), ContainsSubstring("summary or calls"));
  CHECK_THAT(refusal("on_error", "ignore"), ContainsSubstring("throw or host"));
  CHECK_THAT(refusal("colour", "red"), ContainsSubstring("FERRYBLAS_DEVICE_MEMORY"));
  for (const char* text : {"0", "-1", "2.5", "4 cores", "0x10", "99999999999"}) {
    CHECK_THAT(refusal("threads", text), ContainsSubstring("whole number"));
  }
  for (const char* text : {"4", "0", "1023K", "-4M", "M", ".", "1.2.3G", "1,5G", "4X", "4MM", "50%",
                           "1e9", "9999999T", "99999999999999999999"}) {
    CHECK_THAT(refusal("device_memory", text), ContainsSubstring("at least 1M"));
  }
}

TEST_CASE("Any text is refused, or survives being written and read again; a blank one unsets") {
  const std::vector<std::string> pieces = {
      " ",    "\n",   "0",  "4",    "17",   ".",  "-",     "M",  "g",          "iB",
      "host", "NONE", "\t", "\xff", "auto", "On", "calls", "%s", "99999999999"};
  std::minstd_rand random(1);
  for (const char* name : {"mode", "on_error", "log", "device", "host_blas", "device_memory",
                           "threads", "head_start"}) {
    int accepted = 0;
    for (int round = 0; round < 2000; ++round) {
      std::string text;
      for (auto count = 1 + random() % 4; count > 0; --count) {
        text += pieces[random() % pieces.size()];
      }
      Settings settings;
      if (settings.assign(name, text)) {
        REQUIRE(settings == Settings{});
        continue;
      }
      accepted += settings != Settings{} ? 1 : 0;
      REQUIRE(with(name, settings.text(name).value()) == settings);
      REQUIRE_FALSE(settings.assign(name, " "));
      REQUIRE(settings == Settings{});
    }
    CHECK(accepted > 0);
  }
}

TEST_CASE("A change leaves the settings that a call has read as they were") {
  REQUIRE_FALSE(change_setting("device", "first"));
  const Settings& held = settings();
  REQUIRE_FALSE(change_setting("device", "second"));
  CHECK(held.device == "first");
  CHECK(settings().device == "second");
}
