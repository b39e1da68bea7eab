//! The folders that a build script packed, served from the disk.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use ingrain_runtime::fs::Fs;
use ingrain_runtime::{Bundle, secrets};

use crate::Files;
use crate::blob::{Blob, Contents, hex};
use crate::resource::Resource;
use crate::site::{Site, if_found};

const LARGEST_KEY: u64 = 1 << 20;

/// A [`Files`] for the bundle that the build script compiled under this name, as in `live!("site")`. In a debug build
/// it serves the build's inputs from the disk instead, as [`ingrain_runtime::live!`] finds them, so an edit shows at
/// the next request.
///
/// A release build holds neither the inputs' paths nor the code that reads them. To decide otherwise, give
/// a condition: `live!("site", when = arguments.develop)`. The crate must also depend on `ingrain-runtime`.
#[macro_export]
macro_rules! live {
    ($name:literal $(,)?) => {
        $crate::live!($name, when = ::core::cfg!(debug_assertions))
    };
    ($name:literal, when = $condition:expr $(,)?) => {
        if $condition && $crate::__runtime::fs::inputs::is_at_home(::core::env!("CARGO_MANIFEST_DIR")) {
            $crate::Files::__live($crate::__runtime::live!($name, when = true), &$crate::__runtime::bundle!($name))
        } else {
            $crate::Files::new(&$crate::__runtime::bundle!($name))
        }
    };
}

impl Files {
    #[doc(hidden)]
    pub fn __live(inputs: Fs<'static>, built: &Bundle<'static>) -> Self {
        Self::of(Arc::new(Live { inputs, built: *built }))
    }
}

#[derive(Debug)]
struct Live {
    inputs: Fs<'static>,
    built: Bundle<'static>,
}

impl Live {
    /// Whether the next build would refuse the file. A secret that the last one packed was allowed.
    fn is_new_secret(&self, path: &str, mut file: &File, len: u64) -> io::Result<bool> {
        if secrets::by_name(path).is_some() {
            return Ok(self.built.find(path).is_err());
        }
        if len > LARGEST_KEY {
            return Ok(false);
        }
        let mut contents = Vec::new();
        file.read_to_end(&mut contents)?;
        let is_secret = |contents: &[u8]| secrets::by_contents(path, contents).is_some();
        Ok(is_secret(&contents) && !self.built.open(path).is_ok_and(|packed| is_secret(&packed)))
    }

    fn blob(&self, path: &str) -> io::Result<Option<Blob>> {
        let Some((file, stamp)) = if_found(self.inputs.__open_on_disk(path))? else { return Ok(None) };
        let len = file.metadata()?.len();
        if self.is_new_secret(path, &file, len)? {
            return Ok(None);
        }
        Ok(Some(Blob { contents: Contents::Disk(Arc::new(file)), len, id: hex(&stamp.to_be_bytes()) }))
    }
}

impl Site for Live {
    /// Where the file itself exists its siblings are passed over, since comparing them would slow every request.
    fn find(&self, path: &str) -> io::Result<Option<Cow<'_, Resource>>> {
        let resource = match self.blob(path)? {
            Some(file) => Some(Resource::of_file(path, file)?),
            None => Resource::of_siblings(path, |name| self.blob(name))?,
        };
        Ok(resource.map(Cow::Owned))
    }

    fn is_live(&self) -> bool {
        true
    }
}
