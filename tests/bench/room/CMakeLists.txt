posewire_benchmark(room SOURCES plain_server.cpp room.cpp LINK posewire_codec_takes posewire_test_load)
