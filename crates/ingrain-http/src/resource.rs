//! All the forms in which one path can be sent.
//!
//! A sibling is a file such as `app.js.gz`, which another tool made of `app.js`. It can be stale, so it is decoded and
//! compared before it is offered: every client gets the same contents.

use std::cmp::Reverse;
use std::io::{self, Read};

use http::{HeaderMap, HeaderValue};

use crate::accept::AcceptedCodings;
use crate::blob::{Blob, Reader};
use crate::coding::Coding;
use crate::media_type;

#[derive(Clone)]
pub(crate) struct Resource {
    pub media_type: HeaderValue,
    /// With no content coding.
    pub plain: Representation,
    pub coded: Vec<Representation>,
}

/// A resource in one coding.
#[derive(Clone)]
pub(crate) struct Representation {
    pub blob: Blob,
    /// The coding that is undone as the blob is sent.
    pub decoded_from: Option<Coding>,
    /// The coding that the client gets.
    pub coding: Option<Coding>,
    pub len: u64,
    pub tag: HeaderValue,
}

/// Looks a file up by its path.
pub(crate) trait Finder: Fn(&str) -> io::Result<Option<Blob>> {}
impl<F: Fn(&str) -> io::Result<Option<Blob>>> Finder for F {}

impl Representation {
    pub fn new(blob: Blob, coding: Option<Coding>) -> Self {
        let tag = match coding {
            Some(coding) => format!("\"{}-{}\"", blob.id, coding.name()),
            None => format!("\"{}\"", blob.id),
        };
        Self { len: blob.len, blob, decoded_from: None, coding, tag: tag.try_into().expect("a tag is ASCII") }
    }

    pub fn read(&self) -> io::Result<Reader> {
        match self.decoded_from {
            Some(coding) => coding.decoder(self.blob.read()?),
            None => self.blob.read(),
        }
    }
}

impl Resource {
    pub fn of_file(path: &str, file: Blob) -> io::Result<Self> {
        if media_type::is_gzipped_svg(path)
            && let Some(resource) = Self::of_coded(path, file.clone(), Coding::Gzip)?
        {
            return Ok(resource);
        }
        Self::new(path, Representation::new(file, None), Vec::new())
    }

    /// For a path that has no file of its own. The first sibling that decodes stands for it.
    pub fn of_siblings(path: &str, find: impl Finder) -> io::Result<Option<Self>> {
        for coding in Coding::ALL {
            let Some(sibling) = find(&coding.sibling_of(path))? else { continue };
            if let Some(resource) = Self::of_coded(path, sibling, coding)? {
                return Ok(Some(resource));
            }
        }
        Ok(None)
    }

    /// `None` unless the blob is in that coding.
    fn of_coded(path: &str, blob: Blob, coding: Coding) -> io::Result<Option<Self>> {
        let Ok(len) = coding.decoder(blob.read()?).and_then(|mut decoded| io::copy(&mut decoded, &mut io::sink()))
        else {
            return Ok(None);
        };
        let plain = Representation { decoded_from: Some(coding), len, ..Representation::new(blob.clone(), None) };
        Self::new(path, plain, vec![Representation::new(blob, Some(coding))]).map(Some)
    }

    fn new(path: &str, plain: Representation, coded: Vec<Representation>) -> io::Result<Self> {
        Ok(Self { media_type: media_type::content_type(path, || plain.read())?, plain, coded })
    }

    /// Offers each sibling that decodes to this resource's contents.
    pub fn add_siblings(&mut self, path: &str, find: impl Finder) -> io::Result<()> {
        for coding in Coding::ALL.into_iter().filter(|coding| self.plain.decoded_from != Some(*coding)) {
            let Some(sibling) = find(&coding.sibling_of(path))? else { continue };
            let contents = self.plain.read()?;
            if coding.decoder(sibling.read()?).and_then(|decoded| are_equal(decoded, contents)).unwrap_or(false) {
                self.coded.push(Representation::new(sibling, Some(coding)));
            }
        }
        Ok(())
    }

    /// The coding with the highest weight, and among equals the smallest.
    pub fn best_for(&self, headers: &HeaderMap) -> &Representation {
        if self.coded.is_empty() {
            return &self.plain;
        }
        let accepted = AcceptedCodings::of(headers);
        let rank = |form: &Representation| (accepted.weight(form.coding), Reverse(form.len));
        let acceptable = self.coded.iter().filter(|form| accepted.weight(form.coding) > 0);
        acceptable.fold(&self.plain, |best, form| if rank(form) > rank(best) { form } else { best })
    }

    /// The bytes that the file had on the disk.
    pub fn as_built(&self) -> &Representation {
        if self.plain.decoded_from.is_some() { &self.coded[0] } else { &self.plain }
    }
}

fn are_equal(mut a: Reader, mut b: Reader) -> io::Result<bool> {
    const PIECE: u64 = 64 << 10;
    let next_piece = |reader: &mut Reader| {
        let mut piece = Vec::new();
        reader.take(PIECE).read_to_end(&mut piece).map(|_| piece)
    };
    loop {
        let pieces = [next_piece(&mut a)?, next_piece(&mut b)?];
        if pieces[0] != pieces[1] || pieces[0].is_empty() {
            return Ok(pieces[0] == pieces[1]);
        }
    }
}
