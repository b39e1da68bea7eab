#include <sqlite3.h>
#include "assets.h"
#include "ingrain_fs.h"

int main(void) {
    ingrain_fs *fs = ingrain_fs_new();
    ingrain_fs_add_bundle(fs, "", assets);
#include "recipe.inc"

    sqlite3_stmt *query;
    sqlite3_prepare_v2(db, "select sum(price) from items", -1, &query, NULL);
    sqlite3_step(query);
    printf("%d", sqlite3_column_int(query, 0));
}
