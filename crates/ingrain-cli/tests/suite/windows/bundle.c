/* Prints a file of the bundle that it is linked with, or of the one in a DLL: bundle PATH [DLL] */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#ifdef LOAD
#include "ingrain.h"
#else
#include "assets.h"
#endif

int main(int count, char **arguments) {
    ingrain_file file;
#ifdef LOAD
    ingrain_bundle assets[1];
    const void *symbol = (const void *)GetProcAddress(LoadLibraryA(arguments[2]), "assets_anchor");
    if (ingrain_from_symbol(symbol, NULL, assets) != INGRAIN_OK) return 3;
#endif
    if (count < 2 || ingrain_find(assets, arguments[1], &file) != INGRAIN_OK) return 4;
    _setmode(1, _O_BINARY);
    fwrite(file.data, 1, file.size, stdout);
    return 0;
}
