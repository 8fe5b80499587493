# Formats are told by content, so each fuzzer's seeds choose the reader that it explores.
foreach(format xml binary module)
  posewire_fuzzer(roblox_${format} SOURCES roblox_fuzz.cpp LINK posewire_formats)
endforeach()
