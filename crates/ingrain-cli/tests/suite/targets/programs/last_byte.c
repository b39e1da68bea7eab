#include "blob.h"

int main(void) { return blob[blob_size - 1]; }
