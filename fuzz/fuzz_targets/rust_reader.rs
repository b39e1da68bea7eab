//! No bytes make the Rust reader panic, loop, or contradict itself.

#![no_main]

mod queries;

use ingrain_runtime::Bundle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(bundle) = Bundle::from_bytes(bytes) else { return };
    let count = bundle.files().count();
    for path in queries::paths(&bundle) {
        assert!(bundle.list(path).map_or(0, Iterator::count) <= count);
        let Ok(file) = bundle.find(path) else { continue };
        assert_eq!(file.path(), path.strip_prefix('/').unwrap_or(path));
        assert!(file.size() <= bytes.len() * 32768);
        if file.size() <= queries::MOST_CONTENTS {
            let read = file.read_into(&mut vec![0; file.size() + 1]).map(|contents| contents.to_vec());
            assert_eq!(bundle.open(path).map(Vec::from), read);
        }
    }
});
