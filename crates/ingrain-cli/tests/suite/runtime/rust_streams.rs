//! The Rust reader's streams, on files of several frames and windows.

use std::io::{Cursor, ErrorKind, Read, Seek, SeekFrom};

use ingrain_runtime::{Bundle, Encoding, Error, File, Stream};

use crate::streams::prose;
use crate::support::{Scratch, Suite, cases, noise};

pub fn register(suite: &mut Suite) {
    cases!(suite, "host:linux":
        reads_and_seeks_match_those_of_a_cursor,
        a_window_bounds_the_workspace,
        a_broken_frame_fails_alone,
        a_wrong_size_or_checksum_fails_the_last_read,
        a_false_size_in_brotli_takes_no_memory,
    );
}

fn pack(dir: &Scratch, contents: &[u8], flags: &str) -> Vec<u8> {
    dir.write("data", contents);
    dir.sh(&format!("ingrain pack data -o data.ingrain {flags}"));
    dir.read("data.ingrain")
}

fn find(bundle: &[u8]) -> File<'_> {
    Bundle::from_bytes(bundle).unwrap().find("data").unwrap()
}

fn open(bundle: &[u8]) -> Stream<'_> {
    find(bundle).stream().unwrap()
}

fn number(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize
}

/// The offset of the first entry of a full index.
fn entry(bundle: &[u8]) -> usize {
    number(bundle, 32) + 4 * number(bundle, 16)
}

fn read_at(stream: &mut Stream, position: u64) -> Result<usize, Error> {
    stream.set_position(position);
    stream.read_bytes(&mut [0; 1000])
}

fn reads_and_seeks_match_those_of_a_cursor(dir: &Scratch) {
    let mixed = [prose(1, 70_000), noise(2, 70_000), vec![0; 122_144]].concat();
    let three_frames = [mixed.repeat(8), vec![1]].concat();
    for (flags, contents) in [
        ("none", &mixed[..]),
        ("zstd", &three_frames),
        ("zstd", &three_frames[..1 << 20]),
        ("zstd --window 4K", &three_frames),
        ("gzip", &mixed),
        ("gzip --window 4K", &mixed),
        ("br:2", &mixed),
        ("br:2 --window 4K", &mixed),
    ] {
        let bundle = pack(dir, contents, &format!("--compress {flags}"));
        let mut stream = open(&bundle);
        assert_eq!(find(&bundle).encoding() == Encoding::None, flags == "none");
        let mut cursor = Cursor::new(contents);
        for draw in noise(3, 6 * 30).as_chunks::<6>().0 {
            let distance = (number(draw, 0) % (contents.len() + 5000)) as i64;
            let target = match draw[4] % 4 {
                0 => SeekFrom::Start(distance as u64),
                1 => SeekFrom::Start((distance as u64 >> 20 << 20).saturating_sub(2)),
                2 => SeekFrom::Current(distance / 2 - contents.len() as i64 / 4),
                _ => SeekFrom::End(2 - distance),
            };
            assert_eq!(stream.seek(target).ok(), cursor.seek(target).ok(), "{flags}: {target:?}");
            let [mut got, mut expected] = [(); 2].map(|()| vec![0; usize::from(draw[5]).pow(2)]);
            assert_eq!(stream.read(&mut got).unwrap(), cursor.read(&mut expected).unwrap(), "{flags}: {target:?}");
            assert!(got == expected, "{flags}: {target:?}");
        }
        let mut all = Vec::new();
        stream.rewind().and_then(|()| stream.read_to_end(&mut all)).unwrap();
        assert!(all == contents, "{flags}");
    }
}

fn a_window_bounds_the_workspace(dir: &Scratch) {
    let contents = prose(1, 100_000).repeat(11);
    for (flags, kib) in [
        ("none", 0..1),
        ("zstd", 1024..1536),
        ("zstd --window 4K", 16..128),
        ("gzip", 32..48),
        ("gzip --window 4K", 4..16),
    ] {
        let bundle = pack(dir, &contents, &format!("--compress {flags}"));
        let workspace = find(&bundle).stream_workspace().unwrap();
        assert!(kib.contains(&(workspace >> 10)), "{flags}: {workspace}");
    }
}

fn a_broken_frame_fails_alone(dir: &Scratch) {
    let sound = pack(dir, &prose(1, 1 << 20).repeat(3), "--compress zstd");
    let second = (0..sound.len()).filter(|&at| sound[at..].starts_with(b"\x28\xb5\x2f\xfd")).nth(1).unwrap();
    let readable = |bundle: &[u8]| {
        let mut stream = open(bundle);
        [0, 1 << 20, 1 << 20, 2 << 20, 5].map(|position| read_at(&mut stream, position).is_ok())
    };

    // After the frame's header and that of its first block come the literals' tables.
    let mut bundle = sound.clone();
    bundle[second + 12..][..40].fill(0xff);
    assert_eq!(readable(&bundle), [true, false, false, true, true]);
    assert_eq!(open(&bundle).read_to_end(&mut Vec::new()).unwrap_err().kind(), ErrorKind::InvalidData);

    // With no header, there is no way to the frames after it.
    let mut bundle = sound;
    bundle[second] = 0;
    assert_eq!(readable(&bundle), [true, false, false, false, true]);
}

fn a_wrong_size_or_checksum_fails_the_last_read(dir: &Scratch) {
    for codec in ["gzip", "br"] {
        let sound = pack(dir, &prose(1, 5000), &format!("--compress {codec}"));
        let [stored_size, size] = [8, 16].map(|field| entry(&sound) + field);
        let checksum = number(&sound, entry(&sound)) + number(&sound, stored_size) - 8;
        let changes = [(size, 1), (size, -1), (stored_size, -1), (checksum, 1)];
        for &(at, change) in &changes[..if codec == "gzip" { 4 } else { 3 }] {
            let mut bundle = sound.clone();
            bundle[at] = bundle[at].wrapping_add_signed(change);
            let file = Bundle::from_bytes(&bundle).unwrap().find("data").unwrap();
            assert_eq!(file.stream().and_then(|mut stream| read_at(&mut stream, 4500)), Err(Error::Damaged), "{codec}");
            assert_eq!(file.contents(), Err(Error::Damaged), "{codec}");
        }
    }
}

/// Taken at its word, the entry would ask for more memory than there is.
fn a_false_size_in_brotli_takes_no_memory(dir: &Scratch) {
    let contents = [noise(1, 1 << 20), vec![0; 1 << 20]].concat();
    let mut bundle = pack(dir, &contents, "--compress br:1");
    assert!(Bundle::from_bytes(&bundle).unwrap().open("data").unwrap() == contents);
    let size = entry(&bundle) + 16;
    bundle[size..][..8].copy_from_slice(&(1u64 << 40).to_le_bytes());
    let file = Bundle::from_bytes(&bundle).unwrap().find("data").unwrap();
    assert_eq!(file.contents(), Err(Error::Damaged));
}
