//! Chromium loads Swagger UI, whose script is large enough to take two zstd frames.

use super::project::Project;
use crate::support::{Scratch, Suite, cases};

/// The name of a bundle, how it is packed, and the codings in which the page and the script must arrive.
const BUNDLES: [(&str, &str, &str); 7] = [
    ("plain", "site", "identity,identity"),
    ("gzip", "site --compress gzip:1", "gzip,gzip"),
    ("zstd", "site --compress zstd --index compact", "zstd,zstd"),
    ("br", "site --compress br:1", "br,br"),
    ("dictionary", "site notes --compress zstd --dictionary", "identity,zstd"),
    ("sibling", "site window-23 --compress gzip:1", "gzip,zstd"),
    ("refused", "site window-24 --compress gzip:1", "gzip,gzip"),
];

/// Swagger UI's own would fetch a description from another host, and send it to a third.
const INITIALIZER: &str = "SwaggerUIBundle({ url: 'api.json', validatorUrl: null, dom_id: '#swagger-ui' });";
const API: &str = r#"{"openapi": "3.0.0", "info": {"title": "Packed", "version": "1"},
    "paths": {"/größe": {"get": {"responses": {"200": {"description": "A size"}}}}}}"#;

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux cargo tar curl node zstd chromium playwright-core-web":
        chromium_loads_a_front_end_in_each_coding_seeks_in_audio_and_reloads_with_304s,
    );
}

/// The `node_modules` that a program was installed in.
pub fn modules_of(program: &str) -> String {
    let program = which::which(program).unwrap().canonicalize().unwrap();
    program.ancestors().find(|folder| folder.ends_with("node_modules")).unwrap().display().to_string()
}

/// The script gets Chromium's path before the other arguments.
pub fn run_in_chromium(dir: &Scratch, script: &str, arguments: &str) -> String {
    dir.write("launch.js", include_str!("launch.js"));
    let (modules, chromium) = (modules_of("playwright-core-web"), which::which("chromium").unwrap());
    dir.sh(&format!("NODE_PATH='{modules}' node {script} {chromium:?} {arguments}"))
}

/// Ten minutes of a rising wave, in 8 bits at 16 kHz.
fn wave() -> Vec<u8> {
    const RATE: u32 = 16_000;
    const SIZE: u32 = 600 * RATE;
    let format = [16, 0x0001_0001, RATE, RATE, 0x0008_0001].map(u32::to_le_bytes).concat();
    let header = [b"RIFF", &(36 + SIZE).to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &SIZE.to_le_bytes()].concat();
    header.into_iter().chain((0..SIZE).map(|at| (at % (200 - at / RATE / 4)) as u8)).collect()
}

fn chromium_loads_a_front_end_in_each_coding_seeks_in_audio_and_reloads_with_304s(dir: &Scratch) {
    let modules = modules_of("playwright-core-web");
    let project = Project::copy(dir, "axum", "with-browser");
    dir.write("src/main.rs", include_str!("nesting_server.rs"));
    dir.write("Cargo.toml", dir.text("Cargo.toml").replace("[\"axum\"]", "[\"axum\", \"zstd\"]"));
    project.build();

    dir.sh(&format!(
        "rm -r site; mkdir site notes window-{{23,24}}
         script=swagger-ui-bundle.js
         cp '{modules}'/swagger-ui-dist/{{index.*,*.png,swagger-ui.css,$script,*-preset.js}} site
         split -b 2000 site/swagger-ui.css notes/
         for log in 23 24; do zstd -q -9 --long=$log < site/$script > window-$log/$script.zst; done"
    ));
    assert!(dir.size("site/swagger-ui-bundle.js") > 1 << 20);
    dir.write("site/swagger-initializer.js", INITIALIZER);
    dir.write("site/api.json", API);
    dir.write("site/sound.wav", wave());
    let paths = BUNDLES.map(|(name, arguments, _)| {
        dir.sh(&format!("ingrain pack {arguments} -o {name}.ingrain"));
        dir.path(format!("{name}.ingrain")).display().to_string()
    });
    let server = project.start(&paths.each_ref().map(String::as_str));

    dir.write("browser.js", include_str!("browser.js"));
    let visits = BUNDLES.map(|(name, _, codings)| format!("{name},{codings}")).join(" ");
    let visited = run_in_chromium(dir, "browser.js", &format!("{} {visits}", server.url));
    assert_eq!(visited.lines().collect::<Vec<_>>(), BUNDLES.map(|(name, ..)| name));

    for (name, ..) in BUNDLES {
        let script = server.body(&format!("/{name}/swagger-ui-bundle.js"), "--compressed");
        assert!(script == dir.read("site/swagger-ui-bundle.js"), "{name}");
    }
}
