#include "assets.h"

void _start(void) {
    ingrain_file file;
    long result = ingrain_find(assets, "folder/b", &file) ? 0 : file.data[0] + file.size;
#ifdef __s390x__
    __asm__ volatile("lgr %%r2, %0; svc 1" : : "r"(result) : "r2");
#else
    __asm__ volatile("mr 3, %0; li 0, 1; sc" : : "r"(result) : "r3");
#endif
}
