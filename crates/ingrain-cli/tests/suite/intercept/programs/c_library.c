/* Prints what the C library makes of its own data under AT. */

#include "common.h"

#include <iconv.h>
#include <langinfo.h>
#include <libintl.h>
#include <locale.h>
#include <nl_types.h>
#include <pthread.h>
#include <time.h>

static void messages(void) {
    CHECK(setlocale(LC_ALL, ""));
    puts(bindtextdomain("app", AT "/locale"));
    puts(bindtextdomain("app", NULL));
    printf("%s %s\n", dgettext("app", "Hello"), dgettext("other", "Hello"));
    printf("%s\n", textdomain("app") ? gettext("Hello") : "");
    printf("%s %s\n", nl_langinfo(CODESET), getenv("LOCPATH"));
    CHECK(newlocale(LC_CTYPE_MASK, "xx_YY.UTF-8", (locale_t)0));
#ifdef __GLIBC__
    CHECK(!newlocale(LC_CTYPE_MASK, "zz_ZZ.UTF-8", (locale_t)0));
    puts(catgets(catopen(AT "/locale/app.cat", 0), 1, 1, "missing"));
    puts(catgets(catopen("app", 0), 1, 1, "missing"));
#endif
}

static void show_zone(const char *zone) {
    const time_t start = 0;
    struct tm parts = {.tm_year = 100, .tm_mday = 1};
    char text[40];
    CHECK(!setenv("TZ", zone, 1));
    strftime(text, sizeof text, "%H %Z", localtime(&start));
    printf("%s %ld %s %s", text, (long)mktime(&parts), getenv("TZ"), ctime(&start));
}

static void zones(void) {
    const time_t start = 0;
    struct tm parts;
    CHECK(gmtime_r(&start, &parts) && localtime_r(&start, &parts) && printf("%d\n", parts.tm_hour));
    show_zone(":" AT "/zones/Away");
    show_zone(AT "/zones/Home");
    show_zone("EST5");
    for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
    show_zone("Away");
    CHECK(!system("echo $TZ"));
}

static void *keep_asking(void *asked) {
    const time_t start = 0;
    struct tm parts;
    for (;; __atomic_store_n((int *)asked, 1, __ATOMIC_RELAXED)) gmtime_r(&start, &parts);
    return NULL;
}

/* The other thread calls nothing that reads a variable, once the zone is loaded. */
static void variables_beside_time(void) {
    static int asked;
    pthread_t thread;
    tzset();
    CHECK(!pthread_create(&thread, NULL, keep_asking, &asked));
    while (!__atomic_load_n(&asked, __ATOMIC_RELAXED)) usleep(100);
    for (int round = 0; round < 1000; round++) {
        char text[20];
        snprintf(text, sizeof text, "%d", round);
        CHECK(!setenv("ROUND", text, 1));
        usleep(20);
        CHECK(!strcmp(getenv("ROUND"), text) && !strcmp(getenv("TZ"), AT "/zones/Home"));
    }
    /* As Rust's standard library starts a program. */
    for (int round = 0, status; round < 100; round++) {
        static char *own[] = {"ROUND=child", NULL};
        if (fork() == 0) environ = own, _exit(!getenv("ROUND") || strcmp(getenv("ROUND"), "child") != 0);
        CHECK(wait(&status) > 0 && status == 0);
    }
    puts("kept");
}

/* As a daemon does. */
static void messages_as_another_user(void) {
    CHECK(setlocale(LC_ALL, "") && bindtextdomain("app", AT "/locale") && (geteuid() != 0 || !setuid(65534)));
    puts(dgettext("app", "Hello"));
}

static void converters(void) {
    char text[] = "\xf0", *in = text, result[8] = "", *out = result;
    size_t left = 1, room = sizeof result;
    iconv_t converter;
    CHECK(setlocale(LC_ALL, "C.UTF-8") && mblen("a", 1) == 1);
    CHECK((converter = iconv_open("UTF-8", "PRIVATE")) != (iconv_t)-1 && !iconv(converter, &in, &left, &out, &room));
    puts(result);
}

static void archive(void) {
    CHECK(setlocale(LC_ALL, "") && !newlocale(LC_CTYPE_MASK, "zz_ZZ.UTF-8", (locale_t)0));
    printf("%s %s %.1f %s\n", nl_langinfo(MON_3), nl_langinfo(YESEXPR), 0.5, getenv("LOCPATH") ? "set" : "unset");
}

int main(int count, char **arguments) {
    setbuf(stdout, NULL);
    SCENE(messages);
    SCENE(archive);
    SCENE(zones);
    SCENE(variables_beside_time);
    SCENE(messages_as_another_user);
    SCENE(converters);
    return 2;
}
