# Run as a script: writes OUTPUT, a C++ file in which the function NAME returns the bytes of INPUT.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace posewire::embedded {
std::string_view ${NAME}() {
  static constexpr char kBytes[] = \"${escaped}\";
  return {kBytes, sizeof(kBytes) - 1};
}
}
")
