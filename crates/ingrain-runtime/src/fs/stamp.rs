//! Numbers that change whenever a file does.

use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, SystemTime};

/// The longest step of the kernel's clock, which dates files.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// A compact index has no hash for the file, but the bundle's hash changes with the file.
pub(super) fn of_packed(file_hash: Option<&[u8; 32]>, bundle_hash: &[u8; 32], position: usize) -> u64 {
    let word = |hash: &[u8; 32]| u64::from_le_bytes(std::array::from_fn(|at| hash[at]));
    file_hash.map_or(word(bundle_hash) ^ position as u64, word)
}

/// A second edit within one tick could keep the file's times, so for a file that has just changed this waits the tick
/// out. The caller then reads that edit, and any later one changes the stamp.
pub(super) fn of_disk(metadata: &Metadata) -> u64 {
    let since_1970 = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let modified = metadata.modified().map(since_1970).unwrap_or_default();
    // A tool can put the time of modification back, but not the inode's.
    #[cfg(unix)]
    let (inode, changed) = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32))
    };
    #[cfg(not(unix))]
    let (inode, changed) = (metadata.created().ok(), modified);
    let now = since_1970(SystemTime::now());
    // Some drivers for FAT give the time of creation as the inode's.
    let latest = if modified <= now { changed.max(modified) } else { changed };
    std::thread::sleep(rest_of_tick(latest, now));
    BuildHasherDefault::<DefaultHasher>::new().hash_one((metadata.len(), modified, inode, changed))
}

fn rest_of_tick(changed: Duration, now: Duration) -> Duration {
    // ext3 and HFS+ keep whole seconds, and FAT only the even ones.
    let seconds = if changed.subsec_nanos() == 0 { 2 - changed.as_secs() % 2 } else { 0 };
    let tick = CLOCK_TICK + Duration::from_secs(seconds);
    // FAT on Windows rounds up. A time that is further ahead comes from another clock, and waiting would not help.
    Some(changed.saturating_add(tick).saturating_sub(now)).filter(|rest| *rest <= 2 * tick).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_is_as_long_as_the_file_system_needs() {
        let cases = [
            (10_001, 10_006, 15),
            (10_001, 10_030, 0),
            (11_000, 11_400, 620),
            (10_000, 11_400, 620),
            (10_000, 12_400, 0),
            (12_000, 11_400, 2620),
            (90_000, 11_400, 0),
        ];
        for (changed, now, rest) in cases {
            let [changed, now, rest] = [changed, now, rest].map(Duration::from_millis);
            assert_eq!(rest_of_tick(changed, now), rest, "{changed:?} {now:?}");
        }
    }
}
