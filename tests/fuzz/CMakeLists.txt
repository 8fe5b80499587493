posewire_fuzzer(channel SOURCES channel_fuzz.cpp LINK posewire_net)
posewire_fuzzer(secure_packet SOURCES secure_packet_fuzz.cpp LINK posewire_net)
posewire_fuzzer(token SOURCES token_fuzz.cpp LINK posewire_net)
