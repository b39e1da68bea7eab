//! The files of a bundle. What a path's first request finds out is kept for the later ones.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::{fmt, io};

use ingrain_runtime::{Bundle, Error, File};

use crate::blob::{Blob, Contents, hex};
use crate::coding::Coding;
use crate::resource::{Representation, Resource};
use crate::site::{Site, if_found};

/// How many bytes of a hash go into an id. The index keeps no more of the stored bytes' hash.
const ID_SIZE: usize = 16;

pub(crate) struct Packed {
    bundle: Bundle<'static>,
    /// By the position of a file.
    known: OnceLock<Box<[Known]>>,
}

#[derive(Default)]
struct Known {
    /// The resource at the file's own path.
    as_file: Slot,
    /// The resource whose first sibling the file is, if that has no file of its own.
    as_sibling: Slot,
}

type Slot = OnceLock<Option<Box<Resource>>>;

impl Packed {
    pub fn new(bundle: Bundle<'static>) -> Self {
        Self { bundle, known: OnceLock::new() }
    }

    /// `None` if the path has neither a file nor a sibling.
    fn slot(&self, path: &str) -> Result<Option<&Slot>, Error> {
        let all = || self.known.get_or_init(|| (0..self.bundle.files().len()).map(|_| Known::default()).collect());
        if let Some(file) = if_found(self.bundle.find(path))? {
            return Ok(Some(&all()[file.position()].as_file));
        }
        for coding in Coding::ALL {
            if let Some(sibling) = if_found(self.bundle.find(coding.sibling_of(path)))? {
                return Ok(Some(&all()[sibling.position()].as_sibling));
            }
        }
        Ok(None)
    }

    fn examine(&self, path: &str) -> io::Result<Option<Resource>> {
        let find = |name: &str| Ok(if_found(self.bundle.find(name).and_then(|file| self.contents_of(file)))?);
        let mut resource = match if_found(self.bundle.find(path))? {
            Some(file) => Some(self.resource_of(path, file)?),
            None => Resource::of_siblings(path, find)?,
        };
        resource.iter_mut().try_for_each(|resource| resource.add_siblings(path, find))?;
        Ok(resource)
    }

    fn resource_of(&self, path: &str, file: File<'static>) -> io::Result<Resource> {
        let mut resource = Resource::of_file(path, self.contents_of(file)?)?;
        // A file that has a coding of its own, as `.svgz` has, would go out in two.
        if let (Some(coding), None) = (Coding::of(file.encoding()), resource.plain.decoded_from) {
            let id = self.id(file, file.stored_hash().map(|hash| &hash[..]))?;
            let stored = Blob { contents: Contents::Bytes(file.stored()), len: file.stored().len() as u64, id };
            resource.coded.push(Representation::new(stored, Some(coding)));
        }
        Ok(resource)
    }

    fn contents_of(&self, file: File<'static>) -> Result<Blob, Error> {
        let id = self.id(file, file.try_hash().map(|hash| &hash[..]))?;
        Ok(Blob {
            contents: file.data().map_or(Contents::Compressed(file), Contents::Bytes),
            len: file.size() as u64,
            id,
        })
    }

    /// A compact index has no hash for the file, but the bundle's hash changes with the file.
    fn id(&self, file: File, hash: Option<&[u8]>) -> Result<String, Error> {
        Ok(match hash {
            Some(hash) => hex(&hash[..ID_SIZE]),
            None => format!("{}{:08x}", hex(&self.bundle.hash()?[..ID_SIZE]), file.position()),
        })
    }
}

impl Site for Packed {
    fn find(&self, path: &str) -> io::Result<Option<Cow<'_, Resource>>> {
        let Some(slot) = self.slot(path)? else { return Ok(None) };
        let resource = match slot.get() {
            Some(known) => known,
            // Threads that get here at once each do the work, so none waits, and a failure is not kept.
            None => self.examine(path).map(|found| slot.get_or_init(|| found.map(Box::new)))?,
        };
        Ok(resource.as_deref().map(Cow::Borrowed))
    }

    fn is_live(&self) -> bool {
        false
    }
}

impl fmt::Debug for Packed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.bundle.fmt(formatter)
    }
}
