int *needs_the_cxx_library() { return new int; }
