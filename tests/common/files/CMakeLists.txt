posewire_test(files SOURCES files_test.cpp LINK posewire_files)
