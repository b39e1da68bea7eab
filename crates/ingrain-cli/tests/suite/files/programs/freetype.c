#include <freetype/freetype.h>
#include "assets.h"
#include "ingrain_fs.h"

int main(void) {
    FT_Library library;
    FT_Init_FreeType(&library);
    ingrain_fs *fs = ingrain_fs_new();
    ingrain_fs_add_bundle(fs, "", assets);
#include "recipe.inc"

    printf("%s %d", face->family_name, FT_Load_Char(face, 'A', FT_LOAD_NO_SCALE));
}
