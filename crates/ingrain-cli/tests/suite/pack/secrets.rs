//! Files that must not ship by mistake.

use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        one_refusal_names_every_secret_and_its_advice_works,
        files_that_only_resemble_secrets_are_packed,
        a_settings_file_is_a_secret_if_it_holds_a_token,
        a_link_into_a_secret_folder_is_refused,
        a_secret_that_is_named_by_itself_is_packed,
        an_update_refuses_secrets_that_the_build_did_not_allow,
        an_update_keeps_the_builds_choice_of_files,
        an_input_that_the_build_left_out_must_be_asked_for,
        a_folder_at_another_path_does_not_slip_past_the_builds_excludes,
        a_glob_matches_characters,
    );
    cases!(suite, "host:linux openssl": a_private_key_is_found_in_every_form_and_a_public_one_is_not);
}

fn pem(label: &str, body: &str) -> String {
    format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")
}

fn paths(dir: &Scratch, file: &str) -> String {
    dir.sh(&format!("ingrain list {file} | awk 'NR > 2 {{ printf \"%s \", $5 }}'"))
}

fn one_refusal_names_every_secret_and_its_advice_works(dir: &Scratch) {
    for path in ["index.html", ".ENV", "api/.env.production", "lib/.git/config", "lib/.git/HEAD", ".netrc"] {
        dir.write(format!("site/{path}"), "x");
    }
    dir.write("site/deploy", pem("OPENSSH PRIVATE KEY", "AAAA"));
    dir.sh("ln -s .ENV site/settings");
    let all =
        ["site/.ENV", "site/api/.env.production", "site/lib/.git (", "site/.netrc", "site/deploy", "site/settings"];
    dir.refuses("ingrain pack site -o a.ingrain", 1, &all);
    dir.refuses("ingrain pack site --dry-run", 1, &["--exclude '/.ENV'", "--allow-secret '/.ENV'"]);

    let pack = "ingrain pack site -o a.ingrain --exclude '/.ENV' --exclude '{.git,api,settings}' --allow-secret .netrc";
    dir.refuses(pack, 1, &["site/deploy (a private key)"]);
    dir.refuses(&format!("{pack} --dry-run"), 1, &["site/deploy"]);
    dir.sh(&format!("{pack} --allow-secret /deploy"));
    assert_eq!(paths(dir, "a.ingrain"), ".netrc deploy index.html ");
}

fn a_private_key_is_found_in_every_form_and_a_public_one_is_not(dir: &Scratch) {
    dir.sh(r#"mkdir private public && cd private && exec 2> /dev/null
        openssl genpkey -algorithm ed25519 -out ed
        openssl genpkey -algorithm rsa -pkeyopt rsa_keygen_bits:1024 -out rsa
        openssl ecparam -name prime256v1 -genkey -out ec
        openssl rsa -in rsa -traditional -aes128 -passout pass:word -out locked
        for key in ed rsa ec; do
            openssl pkey -in $key -outform der -out $key.der
            openssl pkey -in $key -pubout -out ../public/$key.pem
            openssl pkey -in $key -pubout -outform der -out ../public/$key.der
        done
        openssl req -x509 -key rsa -subj /CN=a -out ../public/cert
        openssl req -new -key rsa -subj /CN=a -outform der -out ../public/request
        openssl x509 -in ../public/cert -outform der -out ../public/cert.der
        openssl pkcs12 -export -in ../public/cert -nokeys -passout pass: -out ../public/trust
        openssl pkcs12 -export -in ../public/cert -inkey rsa -passout pass: -out store
        openssl pkcs12 -export -in ../public/cert -inkey rsa -keypbe NONE -passout pass: -out open-store
        openssl pkcs8 -topk8 -in ec -passout pass:word -outform der -out locked.der
        printf '# created: today\nAGE-SECRET-KEY-1QQQQ\n' > age
        printf '\224\002\004k\264\001u' > openpgp
        cat ../public/cert rsa > chain
        sed 's/$/\r/' ed > crlf
        sed 's/^/  /' ed > indented
        printf '{"private_key": "%s"}' "$(awk '{ printf "%s\\n", $0 }' ed)" > json"#);
    let units = "\u{feff}".encode_utf16().chain(dir.text("private/crlf").encode_utf16()).collect::<Vec<_>>();
    dir.write("private/utf16be", units.iter().flat_map(|unit| unit.to_be_bytes()).collect::<Vec<_>>());
    dir.write("private/utf16", units.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let named = dir.sh("printf '%s (\n' private/*");
    dir.refuses("ingrain pack private -o a.ingrain", 1, &named.lines().collect::<Vec<_>>());
    dir.sh("ingrain pack public -o a.ingrain");
}

fn files_that_only_resemble_secrets_are_packed(dir: &Scratch) {
    let key = pem("PRIVATE KEY", &"A".repeat(64));
    for path in [".env.example", ".env.local.sample", ".well-known/a", ".gitignore", ".github/a", "sky.env", "map.key"]
    {
        dir.write(format!("in/{path}"), "x");
    }
    dir.write("in/parser.js", r#"pem = "-----BEGIN PRIVATE KEY-----\n" + body + "-----END PRIVATE KEY-----";"#);
    dir.write("in/manual.html", format!("<pre>\n{}</pre>", pem("PRIVATE KEY", "your key here")));
    dir.write("in/libtls.so", format!("\0{key}"));
    dir.write("in/test/__init__.py", "");
    dir.write("in/test/certdata/key.pem", &key);
    dir.sh("ingrain pack in -o a.ingrain && ingrain extract a.ingrain -o out && diff -r in out");
    dir.refuses("rm in/test/__init__.py; ingrain pack in --dry-run", 1, &["key.pem"]);
}

fn a_settings_file_is_a_secret_if_it_holds_a_token(dir: &Scratch) {
    let files = [
        (".npmrc", "//host/:_authToken=npm_abc\r\n", "//host/:_authToken=${NPM_TOKEN}\r\n"),
        (".yarnrc.yml", "npmAuthToken: \"abc\"\n", "nodeLinker: pnp\n"),
        (".docker/config.json", r#"{"auths": {"host": {"auth": "YTpi"}}}"#, r#"{"auths": {"host": {}}}"#),
        ("credentials", "aws_secret_access_key = abc\n", "Ask for them.\n"),
        ("prod.env", "DB_PASSWORD='abc'\n", "DB_PASSWORD=\nPORT=80\n"),
    ];
    for (path, private, public) in files {
        dir.write(format!("private/{path}"), private);
        dir.write(format!("public/{path}"), public);
    }
    dir.write("public/example.env", "DB_PASSWORD=yours\n");
    dir.refuses("ingrain pack private -o a.ingrain", 1, &files.map(|(path, ..)| path));
    dir.sh("ingrain pack public -o a.ingrain");
}

fn a_link_into_a_secret_folder_is_refused(dir: &Scratch) {
    dir.write(".git/config", "x");
    dir.sh("mkdir site; ln -s ../.git site/history; ln -s ../.git/config site/remote");
    dir.refuses("ingrain pack site -o a.ingrain", 1, &["site/history (version", "site/remote (", "'/history'"]);
    dir.sh("ingrain pack site -o a.ingrain --allow-secret /history --exclude remote");

    // A Python environment may have this name, and its links stay inside it.
    dir.write(".env/lib/a", "x");
    dir.sh("ln -s a .env/lib/b; ingrain pack .env/lib -o a.ingrain");
}

fn a_secret_that_is_named_by_itself_is_packed(dir: &Scratch) {
    dir.write(".env", "x");
    dir.write("key", pem("PRIVATE KEY", "AAAA"));
    dir.sh("ingrain pack .env tls/key=key -o a.ingrain");
    assert_eq!(paths(dir, "a.ingrain"), ".env tls/key ");
}

fn an_update_refuses_secrets_that_the_build_did_not_allow(dir: &Scratch) {
    dir.write("in/device.key", pem("PRIVATE KEY", "AAAA"));
    dir.sh("ingrain pack in --allow-secret device.key -o a.ingrain && ingrain update a.ingrain in");
    dir.write("in/signing.key", pem("PRIVATE KEY", "BBBB"));
    dir.refuses("ingrain update a.ingrain --add in", 1, &["in/signing.key (a private key) looks like"]);
    dir.sh("ingrain update a.ingrain --add in --allow-secret signing.key");
    assert_eq!(paths(dir, "a.ingrain"), "device.key signing.key ");
}

fn pack_some(dir: &Scratch) {
    for path in ["a.html", "notes.txt", "private.html", "drafts/b.html"] {
        dir.write(format!("in/{path}"), path);
    }
    dir.sh("ingrain pack in --include '*.html' --exclude drafts --exclude 'private*' -o a.ingrain");
}

fn an_update_keeps_the_builds_choice_of_files(dir: &Scratch) {
    pack_some(dir);
    dir.write("in/new.html", "");
    for flags in ["--add", "--clear", "", "--add --include '*'"] {
        dir.sh(&format!("ingrain update a.ingrain in {flags}"));
        assert_eq!(paths(dir, "a.ingrain"), "a.html new.html ", "{flags}");
    }
    let lines = dir.sh("ingrain update a.ingrain in --dry-run");
    assert!(lines.contains("out drafts/  (excluded by 'drafts' when the bundle was packed)"), "{lines}");

    dir.sh("ingrain update a.ingrain --clear in --reselect --exclude '*.html' && ingrain update a.ingrain --add in");
    assert_eq!(paths(dir, "a.ingrain"), "notes.txt ");
}

fn an_input_that_the_build_left_out_must_be_asked_for(dir: &Scratch) {
    pack_some(dir);
    dir.refuses("ingrain update a.ingrain --add in/*.html", 1, &["in/private.html", "'private*'", "--reselect"]);
    dir.refuses("ingrain update a.ingrain --add in/a.html drafts=in/drafts", 1, &["in/drafts", "--reselect"]);
    dir.sh("ingrain update a.ingrain --add in/notes.txt");
    dir.sh("ingrain update a.ingrain --add in/a.html private.html=in/private.html");
    assert_eq!(paths(dir, "a.ingrain"), "a.html notes.txt private.html ");
}

fn a_folder_at_another_path_does_not_slip_past_the_builds_excludes(dir: &Scratch) {
    for path in ["in/a.html", "in/drafts/b.html", "in/more/drafts/c.html", "other/drafts/d.html"] {
        dir.write(path, path);
    }
    dir.sh("ingrain pack web=in --exclude web/drafts -o a.ingrain");
    for inputs in ["--add in", "--clear in", "--add new/site=in", "--add web/copy=in", "--add . --exclude a.ingrain"] {
        dir.refuses(&format!("ingrain update a.ingrain {inputs}"), 1, &["b.html", "'web/drafts'", "--reselect"]);
    }
    dir.sh("ingrain update a.ingrain --add web=in; ingrain update a.ingrain --add other=other
            ingrain update a.ingrain --add in --exclude /drafts; ingrain update a.ingrain --add b.html=in/drafts/b.html");
    let all = "a.html b.html more/drafts/c.html other/drafts/d.html web/a.html web/more/drafts/c.html ";
    assert_eq!(paths(dir, "a.ingrain"), all);
    dir.sh("ingrain update a.ingrain --clear in --reselect");
    assert_eq!(paths(dir, "a.ingrain"), "a.html drafts/b.html more/drafts/c.html ");
}

fn a_glob_matches_characters(dir: &Scratch) {
    for name in ["a.txt", "é.txt", "ü.md", "ä.md"] {
        dir.write(format!("in/{name}"), "x");
    }
    dir.sh("ingrain pack in --exclude '?.txt' --exclude '[öü].md' -o a.ingrain");
    assert_eq!(paths(dir, "a.ingrain"), "ä.md ");
}
