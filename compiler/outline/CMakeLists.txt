refcl_add_library(refcl_outline
  SOURCES outline.cpp preprocessor_edits.cpp slices.cpp syntax_edits.cpp
  USES refcl_frontend)
