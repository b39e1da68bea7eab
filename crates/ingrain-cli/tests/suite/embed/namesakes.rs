//! Reading a file that holds several things, when the request fits more than one.

use crate::support::{Scratch, Suite, cases, programs};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux ar": members_with_one_name_and_size_are_told_apart_by_their_bytes);
    cases!(suite, "host:linux cc": cat_does_not_choose_between_a_bundle_and_a_resource);
}

fn members_with_one_name_and_size_are_told_apart_by_their_bytes(dir: &Scratch) {
    dir.sh("printf first | ingrain embed logo=- -o a.o
        printf other | ingrain embed logo=- -o b.o
        cp a.o copy.o; ar rc two.a a.o b.o; ar rc same.a a.o copy.o");
    let listed = dir.sh("ingrain list two.a");
    assert!(listed.contains("in a.o") && listed.contains("in b.o"), "{listed}");
    for command in ["cat two.a", "cat two.a logo", "cat two.a --name logo", "extract two.a -o out"] {
        dir.refuses(&format!("ingrain {command}"), 1, &["'logo'", "a.o, b.o", "ar x"]);
    }
    assert_eq!(dir.sh("ingrain cat same.a; rm b.o; ar x two.a b.o; ingrain cat b.o"), "firstother");
}

fn cat_does_not_choose_between_a_bundle_and_a_resource(dir: &Scratch) {
    dir.write("main.c", programs::EMPTY);
    dir.write("logo", "picture");
    dir.sh("ingrain pack main.c -o assets.o; ingrain embed logo --updatable; cc main.c assets.o logo.o -o app");
    dir.refuses("ingrain cat app", 2, &["'assets'", "--name logo"]);
    assert_eq!(dir.sh("ingrain cat app --name logo; ingrain cat app logo"), "picturepicture");
}
