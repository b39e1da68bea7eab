//! A Wasm module whose zeros an optimiser has cut out.

use super::{ONE, fixture, reader};
use crate::support::{Scratch, Suite, cases};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux wasm-opt": inspect_finds_the_anchors_after_memory_packing);
}

fn inspect_finds_the_anchors_after_memory_packing(dir: &Scratch) {
    dir.write("app.wasm", fixture("lld.wasm"));
    dir.write("zeros", [&b"lead"[..], &[0; 200]].concat());
    dir.sh("ingrain update app.wasm --name two zeros
            wasm-opt --memory-packing --all-features app.wasm -o app.wasm");
    let packed = dir.read("app.wasm");
    assert!(reader::find(&packed, &[0; 200]).is_none(), "the zeros were not cut out");

    let json = dir.sh("ingrain inspect app.wasm --json");
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    let anchors = report[0]["anchors"].as_array().expect(&json);
    assert_eq!(anchors.len(), 2);
    for (anchor, (size, start)) in anchors.iter().zip([(ONE.len(), ONE), (204, b"lead")]) {
        let bytes_at = |field: &str| &packed[anchor[field].as_u64().unwrap() as usize..];
        assert!(bytes_at("offset").starts_with(b"\x89ingrain") && bytes_at("payload_offset").starts_with(start));
        assert_eq!(anchor["size"], size);
    }
}
