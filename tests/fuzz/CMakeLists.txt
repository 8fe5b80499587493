posewire_fuzzer(channel SOURCES channel_fuzz.cpp LINK posewire_net)
posewire_fuzzer(pose_codec SOURCES pose_codec_fuzz.cpp LINK posewire_protocol)
posewire_fuzzer(recording SOURCES recording_fuzz.cpp LINK posewire_recording)
posewire_fuzzer(secure_packet SOURCES secure_packet_fuzz.cpp LINK posewire_net)
posewire_fuzzer(token SOURCES token_fuzz.cpp LINK posewire_net)

foreach(format bundle bvh gltf meshcraft roblox_binary roblox_module roblox_xml)
  posewire_fuzzer(${format} SOURCES importer_fuzz.cpp LINK posewire_formats)
endforeach()

foreach(name client_records commands server_records)
  posewire_fuzzer(${name} SOURCES ${name}_fuzz.cpp LINK posewire_json posewire_test_stage)
endforeach()
