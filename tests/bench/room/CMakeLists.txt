posewire_library(plain_server SOURCES plain_server.cpp LINK posewire_codec_takes posewire_test_load)
posewire_benchmark(room SOURCES floor.cpp room.cpp LINK posewire_plain_server)
posewire_benchmark(analog SOURCES analog.cpp LINK posewire_test_load)
posewire_benchmark(growth SOURCES growth.cpp LINK posewire_test_stage)
