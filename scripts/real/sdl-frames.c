/* Preloaded into an SDL2 game, prints a hash of each frame and ends it after a fixed number. The clocks are replaced,
 * so that two runs draw the same. */

#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FRAMES = 1500, ROWS = 480 };

static uint32_t ticks;

uint32_t SDL_GetTicks(void) { return ticks++; }

void SDL_Delay(uint32_t milliseconds) { ticks += milliseconds; }

time_t time(time_t *out) { return out ? *out = 1 : 1; }

int SDL_UpdateTexture(void *texture, const void *area, const void *pixels, int pitch) {
    static int frames;
    uint64_t hash = 0;
    (void)texture;
    (void)area;
    for (int at = 0; at < ROWS * pitch / 4; at++) hash = hash * 31 + ((const uint32_t *)pixels)[at];
    printf("%016llx\n", (unsigned long long)hash);
    if (++frames == FRAMES) _exit(fflush(stdout));
    return 0;
}
