//! Trains a bundle's dictionary on the starts of its small files.

use std::collections::HashSet;

use super::CHUNK;
use super::{Member, Origin, Settings};
use crate::base::error::Result;
use crate::base::order;
use crate::base::size::{KIB, MIB};

/// Further into a file, its own history serves better than a dictionary.
const SAMPLE_SIZE: u64 = 8 * KIB;
/// zstd asks for about 100 times the dictionary's size.
const MAX_SAMPLES_SIZE: usize = 16 * MIB as usize;
/// On thousands of source files, a larger one cost more than it saved.
const MAX_SIZE: usize = 160 * KIB as usize;
/// The same holds for one that is more than this fraction of its samples.
const MAX_SHARE: usize = 16;
/// The least that zstd trains.
const MIN_SIZE: usize = 256;

/// Empty if the members give too little to learn from. The same members give the same dictionary.
pub(crate) fn train(members: &[Member], settings: &Settings) -> Result<Vec<u8>> {
    let trainer_of = |member: &Member| settings.compression_of(&member.path).engine().ok()?.train;
    let Some(train) = members.iter().find_map(trainer_of) else { return Ok(Vec::new()) };
    let users = members.iter().filter(|member| member.len() <= CHUNK && trainer_of(member).is_some());
    // The trainer takes a piece from each stretch of the samples, and tests on the last ones. So like files must
    // be spread out, and not lie together as their paths do.
    let mut users: Vec<_> = users.map(|member| (*blake3::hash(member.path.as_bytes()).as_bytes(), member)).collect();
    order::sort_by_key(&mut users, |(hash, _)| *hash);

    let mut samples = Vec::new();
    let mut sizes = Vec::new();
    let mut seen = HashSet::new();
    for (_, member) in users {
        // A stream can be read only once.
        let Origin::File(source) = &member.origin else { continue };
        let mut sample = vec![0; source.len().min(SAMPLE_SIZE) as usize];
        let reader = source.open()?;
        reader.read_at(0, &mut sample)?;
        reader.finish()?;
        // Equal files are stored once, so their bytes are no more common than others.
        if !sample.is_empty() && seen.insert(blake3::hash(&sample)) {
            sizes.push(sample.len());
            samples.append(&mut sample);
        }
        if samples.len() >= MAX_SAMPLES_SIZE {
            break;
        }
    }
    Ok(train(&samples, &sizes, (samples.len() / MAX_SHARE).clamp(MIN_SIZE, MAX_SIZE)).unwrap_or_default())
}
