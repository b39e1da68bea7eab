//! Checks a path while the program compiles. Only [`path!`](crate::path) uses this: it is not a stable interface.
//!
//! All of it runs in rustc's interpreter, which is slow. So a path is found by binary search, and a misspelled one is
//! compared with each other path in one pass.

/// A path that is checked while the program compiles: `ASSETS.open(path!("assets", "img/logo.png"))`.
///
/// It gives the path itself, as a constant `&str`, if the bundle of that name has such a file or folder. Otherwise the
/// compiler's error offers the nearest path.
#[macro_export]
macro_rules! path {
    ($name:literal, $path:expr $(,)?) => {{
        // An item, since `cargo check` does not evaluate a `const` block.
        #[allow(long_running_const_eval)]
        const __INGRAIN_PATH: &str = {
            let table = ::core::include_bytes!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".ingrain-paths"));
            match $crate::paths::Paths(table).complaint($name, $path) {
                ::core::option::Option::Some(complaint) => ::core::panic!("{}", complaint.as_str()),
                ::core::option::Option::None => $path,
            }
        };
        __INGRAIN_PATH
    }};
}

/// The paths of a bundle's files and folders, sorted by their bytes:
///
/// ```text
/// offsets   where each path starts in the table, and where the last ends; 8 bytes each, little-endian
/// paths     end to end
/// ```
pub struct Paths<'a>(pub &'a [u8]);

/// How many paths on each side of its place a misspelled one is compared with. That takes some seconds.
const NEIGHBOURS: usize = 10_000;

impl<'a> Paths<'a> {
    /// `None` if the bundle has the path.
    pub const fn complaint(&self, bundle: &str, path: &str) -> Option<Text> {
        let ([b'/', wanted @ ..] | wanted) = path.as_bytes();
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match compare(self.get(middle), wanted) {
                0 => return None,
                ..0 => low = middle + 1,
                1.. => high = middle,
            }
        }
        let text = Text::EMPTY.then(b"the bundle \"").then(bundle.as_bytes()).then(b"\" has no \"").then(wanted);
        Some(match self.nearest(wanted, low) {
            Some(nearest) => text.then(b"\"; the nearest path is \"").then(nearest).then(b"\""),
            None => text.then(b"\"; it is empty"),
        })
    }

    const fn nearest(&self, wanted: &[u8], place: usize) -> Option<&'a [u8]> {
        let (mut nearest, mut least) = (None, usize::MAX);
        let first = place.saturating_sub(NEIGHBOURS);
        let mut position = first;
        while position < self.len() && position < first + 2 * NEIGHBOURS {
            let edits = edits(self.get(position), wanted, least);
            if edits < least {
                (nearest, least) = (Some(self.get(position)), edits);
            }
            position += 1;
        }
        nearest
    }

    const fn len(&self) -> usize {
        self.offset(0) / 8 - 1
    }

    const fn offset(&self, position: usize) -> usize {
        u64::from_le_bytes(self.0.as_chunks().0[position]) as usize
    }

    const fn get(&self, position: usize) -> &'a [u8] {
        self.0.split_at(self.offset(position + 1)).0.split_at(self.offset(position)).1
    }
}

/// Negative, zero or positive, as `memcmp`.
const fn compare(mut a: &[u8], mut b: &[u8]) -> isize {
    while let ([x, after_x @ ..], [y, after_y @ ..]) = (a, b) {
        if *x != *y {
            return *x as isize - *y as isize;
        }
        (a, b) = (after_x, after_y);
    }
    a.len() as isize - b.len() as isize
}

/// About how many letters must change to turn one path into the other, whatever their case. It gives up at `limit`.
const fn edits(mut a: &[u8], mut b: &[u8], limit: usize) -> usize {
    const CASE: u8 = 0x20;
    while let ([before_x @ .., x], [before_y @ .., y]) = (a, b) {
        if (*x ^ *y) & !CASE != 0 {
            break;
        }
        (a, b) = (before_x, before_y);
    }
    let mut count = 0;
    while count < limit {
        let (cost, rest) = match (a, b) {
            ([], rest) | (rest, []) => return count + rest.len(),
            ([x, a @ ..], [y, b @ ..]) if (*x ^ *y) & !CASE == 0 => (0, (a, b)),
            // Two letters are swapped.
            ([x, y, a @ ..], [z, w, b @ ..]) if *x == *w && *y == *z => (1, (a, b)),
            // One has a letter too many.
            ([_, a @ ..], _) if a.len() >= b.len() => (1, (a, b)),
            (_, [_, b @ ..]) if b.len() >= a.len() => (1, (a, b)),
            ([_, a @ ..], [_, b @ ..]) => (1, (a, b)),
        };
        (a, b) = rest;
        count += cost;
    }
    count
}

/// A message that is put together with no heap. What does not fit is cut off.
pub struct Text {
    bytes: [u8; 1024],
    len: usize,
}

impl Text {
    const EMPTY: Self = Self { bytes: [0; _], len: 0 };

    const fn then(mut self, more: &[u8]) -> Self {
        let room = self.bytes.split_at_mut(self.len).1;
        let len = if more.len() < room.len() { more.len() } else { room.len() };
        room.split_at_mut(len).0.copy_from_slice(more.split_at(len).0);
        self.len += len;
        self
    }

    pub const fn as_str(&self) -> &str {
        let mut len = self.len;
        loop {
            match str::from_utf8(self.bytes.split_at(len).0) {
                Ok(text) => return text,
                Err(error) => len = error.valid_up_to(),
            }
        }
    }
}
