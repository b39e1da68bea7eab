//! What the files in `tests/fixtures` hold. Every reader must open them, in every release.

/// The bare bundle was packed with `--compress '*.js=gzip' --compress '*.json=zstd' --align '*.bin=64'`.
pub fn version_1_files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("app.js", b"tick();\n".repeat(100)),
        ("empty", Vec::new()),
        ("hello.txt", b"Hello, world!\n".to_vec()),
        ("data/bytes.bin", (0..=255).collect()),
        ("data/größe.json", b"[1, 2, 3]\n".repeat(100)),
        ("data/deep/same.txt", b"Hello, world!\n".to_vec()),
    ]
}
