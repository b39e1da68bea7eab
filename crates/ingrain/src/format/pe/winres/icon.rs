//! Icons. A program keeps each image as a resource of its own, and lists them in a group.
//!
//! ```text
//! .ico file    0, 1, count    for each image: its format, its size, its offset    the images
//! group        0, 1, count    for each image: its format, its size, its number
//! ```
//!
//! An image is a PNG, or a bitmap with no file header and twice the height, for its mask.

use std::collections::BTreeSet;

use super::{double_word, languages, png, set_in_every_language, word};
use crate::base::error::{Result, fail};
use crate::base::message::{Message, message};
use crate::base::size::narrow;
use crate::format::pe::resources::{Key, Tree};
use crate::io::plan::{Plan, View};

const IMAGE: Key = Key::Number(3);
const GROUP: Key = Key::Number(14);

const MAGIC: [u8; 4] = [0, 0, 1, 0];
const CURSOR_MAGIC: [u8; 4] = [0, 0, 2, 0];
const HEADER_SIZE: u64 = 6;
const FILE_ENTRY_SIZE: usize = 16;
const GROUP_ENTRY_SIZE: usize = 14;
/// An entry has one byte for each side, in which 0 stands for this.
const MAX_SIDE: u32 = 256;
/// An icon with every size that Windows asks for, at three depths, has under 50.
const MAX_IMAGES: usize = 256;
const PNG_DEPTH: u16 = 32;

pub(crate) struct Icon {
    images: Vec<Image>,
}

struct Image {
    /// The width, the height and the number of colours, as an entry holds them.
    shape: [u8; 3],
    /// Bits for each pixel.
    depth: u16,
    data: Plan,
}

impl Icon {
    /// Reads an `.ico` file or a PNG, whatever its name. There may be a warning too.
    pub fn parse(file: &View) -> Result<(Self, Option<Message>)> {
        let start = file.read(0, file.len().min(png::MAGIC.len() as u64))?;
        match word(&start, MAGIC.len()) {
            _ if start == png::MAGIC => Self::from_png(file),
            Some(count) if start.starts_with(&MAGIC) => Ok((Self::from_ico(file, count.into())?, None)),
            _ if start.starts_with(&CURSOR_MAGIC) => fail!(Input, "is a cursor, and not an icon"),
            _ => fail!(Input, "is neither an .ico file nor a PNG; convert it to one"),
        }
    }

    fn from_png(file: &View) -> Result<(Self, Option<Message>)> {
        let bytes = file.read(0, file.len())?;
        let [width, height] = png::dimensions(&bytes)?;
        let longest = width.max(height).max(MAX_SIDE);
        let sides = [width, height].map(|side| (u64::from(side) * u64::from(MAX_SIDE)).div_ceil(longest.into()) as u32);
        let data = if longest == MAX_SIDE { file.clone() } else { png::scale(&bytes, [width, height], sides)?.into() };
        let image =
            Image { shape: [(sides[0] % MAX_SIDE) as u8, (sides[1] % MAX_SIDE) as u8, 0], depth: PNG_DEPTH, data };
        let warning = (width != height)
            .then(|| message!("has {width} by {height} pixels, which Windows will stretch to a square"));
        Ok((Self { images: vec![image] }, warning))
    }

    fn from_ico(file: &View, count: usize) -> Result<Self> {
        if !(1..=MAX_IMAGES).contains(&count) {
            fail!(Input, "has {count} images, and an icon needs 1 to {MAX_IMAGES}");
        }
        let entries = file.read(HEADER_SIZE, (count * FILE_ENTRY_SIZE) as u64)?;
        let image = |(number, entry)| {
            Image::parse(file, entry).map_err(|error| error.reworded(|why| message!("image {number}: ").then(why)))
        };
        Ok(Self { images: (1..).zip(entries.as_chunks().0).map(image).collect::<Result<_>>()? })
    }

    /// Replaces the first group, which is the one that Explorer shows.
    pub(super) fn apply(&self, tree: &mut Tree, file: &View) -> Result<()> {
        let name = tree.names(&GROUP).next().cloned().unwrap_or(Key::Number(1));
        let mut taken = BTreeSet::new();
        for other in tree.names(&GROUP).skip(1) {
            taken.extend(members(tree, other, file)?);
        }
        for unused in members(tree, &name, file)?.difference(&taken) {
            tree.remove_every_language(&IMAGE, unused);
        }
        taken.extend(tree.names(&IMAGE).cloned());

        let language = languages(tree, &GROUP, &name)?.swap_remove(0);
        let free_numbers = (1..).filter(|number| !taken.contains(&Key::Number(*number)));
        let mut group = MAGIC.to_vec();
        group.extend(narrow::<u16>(self.images.len(), "the number of images")?.to_le_bytes());
        for (image, number) in self.images.iter().zip(free_numbers) {
            group.extend(image.group_entry(narrow(number, "the number of an icon's image")?)?);
            tree.set(IMAGE, Key::Number(number), language.clone(), image.data.clone());
        }
        set_in_every_language(tree, &GROUP, &name, &group.into())
    }
}

/// The images that a group lists, in any of its languages.
fn members(tree: &Tree, name: &Key, file: &View) -> Result<BTreeSet<Key>> {
    let mut members = BTreeSet::new();
    for (_, group) in tree.languages(&GROUP, name) {
        let group = group.data(file)?;
        let bytes = group.read(0, group.len().min(HEADER_SIZE + (MAX_IMAGES * GROUP_ENTRY_SIZE) as u64))?;
        let count = word(&bytes, MAGIC.len()).unwrap_or(0);
        let entries = bytes.get(HEADER_SIZE as usize..).unwrap_or_default().as_chunks::<GROUP_ENTRY_SIZE>().0;
        let number = |&[.., low, high]: &[u8; GROUP_ENTRY_SIZE]| Key::Number(u16::from_le_bytes([low, high]).into());
        members.extend(entries.iter().take(count.into()).map(number));
    }
    Ok(members)
}

impl Image {
    /// Many editors leave an entry's depth at 0. Windows picks an image by it, so it is taken from the image, as `rc` does.
    fn parse(file: &View, entry: &[u8; FILE_ENTRY_SIZE]) -> Result<Self> {
        let [size, offset] = [8, 12].map(|at| double_word(entry, at).map_or(0, u64::from));
        let data = file.slice(offset, size)?;
        let bytes = data.read(0, size)?;
        let depth = if bytes.starts_with(png::MAGIC) {
            png::dimensions(&bytes).map(|_| PNG_DEPTH)
        } else {
            bitmap_depth(&bytes)
        }?;
        Ok(Self { shape: [entry[0], entry[1], entry[2]], depth, data })
    }

    fn group_entry(&self, number: u16) -> Result<Vec<u8>> {
        const PLANES: u16 = 1;
        let size: u32 = narrow(self.data.len(), "the size of an icon's image")?;
        let fields: [&[u8]; _] = [
            &self.shape,
            &[0],
            &PLANES.to_le_bytes(),
            &self.depth.to_le_bytes(),
            &size.to_le_bytes(),
            &number.to_le_bytes(),
        ];
        Ok(fields.concat())
    }
}

/// Also checks that the palette and the pixels are there. Windows does without the mask.
fn bitmap_depth(bytes: &[u8]) -> Result<u16> {
    /// Of `BITMAPINFOHEADER`, and of its later versions.
    const HEADER_SIZES: [u32; 5] = [40, 52, 56, 108, 124];
    let [header, width, height, colours] = [0, 4, 8, 32].map(|offset| double_word(bytes, offset).unwrap_or(0));
    let depth = word(bytes, 14).unwrap_or(0);
    if !HEADER_SIZES.contains(&header) || ![1, 4, 8, 16, 24, 32].contains(&depth) || width == 0 || height < 2 {
        fail!(Input, "is neither a bitmap nor a PNG");
    }
    let colours = if colours == 0 && depth <= 8 { 1 << depth } else { u64::from(colours) };
    let row = (u64::from(width) * u64::from(depth)).div_ceil(32) * 4;
    let needed = row.saturating_mul((height / 2).into()).saturating_add(u64::from(header) + 4 * colours);
    if needed > bytes.len() as u64 {
        fail!(Input, "damaged bitmap: it is too short for {width} by {} pixels", height / 2);
    }
    Ok(depth)
}
