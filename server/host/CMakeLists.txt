posewire_library(host
  SOURCES batches.cpp room_host.cpp secure_host.cpp
  LINK posewire_packs posewire_replication)
