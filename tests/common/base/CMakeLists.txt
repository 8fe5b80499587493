posewire_test(base SOURCES text_test.cpp LINK posewire_base)
