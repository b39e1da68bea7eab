//! No bytes make the Rust reader panic, loop, or contradict itself.

#![no_main]

mod queries;

use ingrain_runtime::{Bundle, Encoding, Stream};

/// Enough for three zstd frames.
const MOST_STREAMED: usize = 3 << 20;
const MOST_WORKSPACE: usize = 10 << 20;
const PIECE: usize = 3000;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(bundle) = Bundle::from_bytes(bytes) else { return };
    let count = bundle.files().count();
    for path in queries::paths(&bundle) {
        assert!(bundle.list(path).map_or(0, Iterator::count) <= count);
        let Ok(file) = bundle.find(path) else { continue };
        assert_eq!(file.path(), path.strip_prefix('/').unwrap_or(path));
        assert!(file.size() <= bytes.len() << if file.encoding() == Encoding::Brotli { 20 } else { 15 });
        assert!(file.stream_workspace().unwrap_or(0) < MOST_WORKSPACE);
        if file.size() > MOST_STREAMED {
            continue;
        }
        let whole = file.contents();
        if file.size() <= queries::MOST_CONTENTS {
            assert!(file.read_into(&mut vec![0; file.size() + 1]).as_deref() == whole.as_deref());
        }
        if let Ok(stream) = file.stream() {
            check_stream(stream, file.size(), whole.as_deref().ok());
        }
    }
});

/// `whole` is `None` if the file cannot be read at once. Only a stream holds a file to its stated window, so either
/// may fail alone.
fn check_stream(mut stream: Stream, size: usize, whole: Option<&[u8]>) {
    let mut all = vec![0; size];
    let (head, tail) = all.split_at_mut(size / 3);
    let is_sound = stream.read_bytes(head).is_ok() && stream.read_bytes(tail).is_ok();
    assert!(!is_sound || stream.position() == size as u64);
    let expected = whole.filter(|_| is_sound);
    assert!(expected.is_none_or(|whole| whole == all));

    let mut piece = [0; PIECE];
    for offset in [size / 2, 0, size - size / 4, size / 4] {
        stream.set_position(offset as u64);
        let got = stream.read_bytes(&mut piece);
        assert_eq!(stream.position(), (offset + got.unwrap_or(0)) as u64);
        if let (Ok(got), Some(whole)) = (got, expected) {
            assert!(got == PIECE.min(size - offset) && piece[..got] == whole[offset..][..got]);
        }
    }
}
