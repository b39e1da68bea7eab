//! BLAKE3 of large contents. It is a tree, so threads can hash its chunks separately, in any order.

use std::sync::Mutex;

use blake3::hazmat::{self, ChainingValue, HasherExt, Mode};

use crate::base::error::Result;
use crate::base::threads::{self, lock};
use crate::io::plan::{CHUNK, Plan, cut};

pub(crate) type Hash = [u8; 32];

const MAX_THREADS: u64 = 4;

/// Hashes `contents`, and shows each chunk to `also` with its offset, so that one read serves both.
pub(crate) fn of_plan(contents: &Plan, also: impl Fn(u64, &[u8]) -> Result<()> + Sync) -> Result<Hash> {
    if contents.len() <= CHUNK {
        let bytes = contents.read(0, contents.len())?;
        also(0, &bytes)?;
        return Ok(blake3::hash(&bytes).into());
    }
    let count = contents.len().div_ceil(CHUNK);
    let values = Mutex::new(vec![ChainingValue::default(); count as usize]);
    let threads = threads::available((count / 2).min(MAX_THREADS) as usize);
    contents.read_in_parallel(cut(0..contents.len(), CHUNK), threads, |offset, chunk| {
        let value = subtree(offset, chunk);
        lock(&values)[(offset / CHUNK) as usize] = value;
        also(offset, chunk)
    })?;
    Ok(root(&lock(&values)))
}

/// The chaining value of one chunk among several. All but the last must have the same length: a power of
/// two, 1024 or more.
pub(crate) fn subtree(offset: u64, chunk: &[u8]) -> ChainingValue {
    blake3::Hasher::new().set_input_offset(offset).update(chunk).finalize_non_root()
}

/// Combines the chaining values of two or more chunks into the hash of the whole.
pub(crate) fn root(values: &[ChainingValue]) -> Hash {
    let (left, right) = halves(values);
    hazmat::merge_subtrees_root(&left, &right, Mode::Hash).into()
}

/// The left subtree is the largest complete one that leaves something for the right.
fn halves(values: &[ChainingValue]) -> (ChainingValue, ChainingValue) {
    let merge = |values: &[ChainingValue]| match values {
        [value] => *value,
        _ => {
            let (left, right) = halves(values);
            hazmat::merge_subtrees_non_root(&left, &right, Mode::Hash)
        }
    };
    let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
    (merge(left), merge(right))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashing_by_chunks_gives_the_plain_hash() {
        for len in [0, 1, CHUNK, CHUNK + 1, 2 * CHUNK, 3 * CHUNK - 1, 7 * CHUNK + 5] {
            let bytes: Vec<u8> = (0..len).map(|n| (n % 251) as u8).collect();
            let expected: Hash = blake3::hash(&bytes).into();
            assert_eq!(of_plan(&bytes.into(), |_, _| Ok(())).unwrap(), expected, "{len}");
        }
    }
}
