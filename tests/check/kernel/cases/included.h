void included_store(global int* p, int index) {
  p[index] = 1;  // out-of-bounds in in_an_included_file
}
