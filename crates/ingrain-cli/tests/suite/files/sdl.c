/* Reads wall.bmp through SDL2 or SDL3, whose header the command line names. */

#include SDL_HEADER

#include "assets.h"
#include "check.h"
#include "ingrain_sdl.h"

#if SDL_MAJOR_VERSION == 2
#define SDL_IOStream SDL_RWops
#define SDL_LoadBMP_IO SDL_LoadBMP_RW
#define SDL_GetIOSize SDL_RWsize
#define SDL_SeekIO(stream, offset, whence) SDL_RWseek(stream, offset, whence)
#define SDL_ReadIO(stream, buffer, size) SDL_RWread(stream, buffer, 1, size)
#define SDL_WriteIO(stream, bytes, size) SDL_RWwrite(stream, bytes, 1, size)
#define SDL_CloseIO SDL_RWclose
#endif

int main(void) {
    ingrain_fs *fs = ingrain_fs_new();
    SDL_IOStream *stream;
    SDL_Surface *wall;
    char bytes[8];
    CHECK(!ingrain_fs_add_bundle(fs, "tex", assets));
    CHECK((wall = SDL_LoadBMP_IO(ingrain_sdl_open(fs, "./tex//wall.bmp"), 1)) && wall->w == 64 && wall->h == 32);
    CHECK(!ingrain_sdl_open(fs, "absent") && !strcmp(SDL_GetError(), "absent: not found"));
    CHECK((stream = ingrain_sdl_open(fs, "tex/wall.bmp")) && SDL_GetIOSize(stream) == 6198);
    CHECK(SDL_SeekIO(stream, -3, 2) == 6195 && SDL_ReadIO(stream, bytes, 8) == 3 && SDL_ReadIO(stream, bytes, 8) == 0);
    CHECK(SDL_SeekIO(stream, -7000, 1) == -1 && SDL_SeekIO(stream, 1, 0) == 1);
    CHECK(SDL_ReadIO(stream, bytes, 1) == 1 && bytes[0] == 'M' && SDL_WriteIO(stream, bytes, 1) == 0);
    SDL_CloseIO(stream);
    return 0;
}
