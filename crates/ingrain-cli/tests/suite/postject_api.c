#include <stdio.h>
#include "postject-api.h"

static void show(const char *name, const struct postject_options *options) {
    size_t size = 9;
    const char *data = (const char *)postject_find_resource(name, &size, options);
    printf(" %d:%.*s", (int)size, (int)size, data ? data : "");
}

int main(void) {
    struct postject_options options;
    postject_options_init(&options);
    options.elf_section_name = options.pe_resource_name = "long_name_one";
    printf("%d", postject_has_resource());
    show("long_name_one", NULL);
    show("long_name_two", NULL);
    show("ignored", &options);
    return 0;
}
