refcl_add_library(refcl_reduce SOURCES candidate.cpp reduction.cpp survey.cpp USES refcl_trace)
