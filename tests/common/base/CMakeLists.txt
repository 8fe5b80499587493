posewire_test(base SOURCES base64_test.cpp text_test.cpp LINK posewire_base)
