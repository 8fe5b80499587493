# Run by CPack, which puts its staging folder in DESTDIR.
if(NOT DEFINED ENV{DESTDIR})
  message(FATAL_ERROR "this is for CPack, and would otherwise write to the system's own folders")
endif()
file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/../systemd/posewired.service DESTINATION /lib/systemd/system)
file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/../systemd/posewired.toml DESTINATION /etc/posewire)
