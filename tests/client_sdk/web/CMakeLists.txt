# scripts/ports/web.sh runs this folder's TypeScript, against the packed tarball.
posewire_program(native_frames SOURCES native_frames.cpp LINK posewire::c posewire_base)
set_target_properties(native_frames PROPERTIES EXCLUDE_FROM_ALL ON)
