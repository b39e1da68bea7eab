/* Draws game.bmp, which lies beside the program, in a window, and prints a pixel. With an argument it writes that file. */
#include <SDL2/SDL.h>
#include <stdio.h>

int main(int argc, char **argv) {
    char path[4096];
    Uint32 pixel = 0;
    const SDL_Rect corner = {0, 0, 1, 1};
    snprintf(path, sizeof path, "%sgame.bmp", SDL_GetBasePath());
    if (argc > 1) {
        SDL_Surface *picture = SDL_CreateRGBSurface(0, 8, 8, 24, 0, 0, 0, 0);
        SDL_FillRect(picture, NULL, SDL_MapRGB(picture->format, 0x20, 0x60, 0xa0));
        return SDL_SaveBMP(picture, path) != 0;
    }
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return 1;
    SDL_Renderer *renderer = SDL_CreateRenderer(SDL_CreateWindow(argv[0], 0, 0, 8, 8, 0), -1, SDL_RENDERER_SOFTWARE);
    SDL_RenderCopy(renderer, SDL_CreateTextureFromSurface(renderer, SDL_LoadBMP(path)), NULL, NULL);
    SDL_RenderReadPixels(renderer, &corner, SDL_PIXELFORMAT_ARGB8888, &pixel, sizeof pixel);
    printf("%s %08x\n", SDL_GetCurrentVideoDriver(), (unsigned)pixel);
    return 0;
}
