# `make lint` installs Clang's headers, and builds this. clang-tidy supplies its
# symbols.
add_library(TidyScope MODULE EXCLUDE_FROM_ALL TidyScope.cpp)
set_target_properties(TidyScope PROPERTIES PREFIX "")
target_compile_options(TidyScope PRIVATE -O0)
