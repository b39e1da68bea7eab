#include "data.h"

void *FindResourceA(void *, const char *, const char *);
unsigned SizeofResource(void *, void *);
void ExitProcess(unsigned);

void start(void) {
    int has_data = file_size == 50000 && file[49999] == 'n';
    int has_blob = SizeofResource(0, FindResourceA(0, "BLOB", (const char *)10)) == 9000;
    ExitProcess(!(has_data && has_blob && FindResourceA(0, (const char *)1, (const char *)16)));
}
