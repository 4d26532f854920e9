refcl_add_library(refcl_base SOURCES base/log.cpp base/settings.cpp USES refcl_fmt Threads::Threads)
