//! The driver for the Rust reader. reader.rs describes the queries.

use std::io::{self, Read, Seek, SeekFrom};

use ingrain_runtime::{Bundle, Entry, Error, File, Stream};

use super::reader::{QUARTERS, Query, SIP, hex, text};
use crate::support::Scratch;

pub fn answer_all(dir: &Scratch, queries: &[Query]) -> Vec<String> {
    let (mut bytes, mut overlay) = (Vec::new(), Default::default());
    let answer = |(verb, argument): &Query| {
        let name = String::from_utf8_lossy(argument);
        match *verb {
            "load" => bytes = dir.read(&*name),
            "overlay" => overlay = if name.is_empty() { Default::default() } else { dir.path(&*name) },
            _ => {}
        }
        let ask = |bundle: Bundle| {
            Ok(match *verb {
                "find" => describe(bundle.find(argument)),
                "open" => format!("0 {}", hex(&bundle.open_with_overlay(&overlay, argument)?)),
                "read" => {
                    let file = bundle.find(argument)?;
                    format!("0 {}", hex(file.read_into(&mut vec![0; file.size()])?))
                }
                "cramp" => bundle.find(argument)?.read_into(&mut []).map(|_| "0".into())?,
                "stream" => {
                    let all = tour(bundle.stream(argument)?).map_err(|error| error.downcast::<Error>().unwrap())?;
                    format!("0 {}", hex(&all))
                }
                "files" => bundle.files().map(|file| format!(";{}", describe(file))).collect(),
                "list" => {
                    bundle.list(argument)?.map(describe_entry).fold("0".into(), |all, one| format!("{all};{one}"))
                }
                _ => "0".into(),
            })
        };
        Bundle::from_bytes(&bytes).and_then(ask).unwrap_or_else(status)
    };
    queries.iter().map(answer).collect()
}

fn tour(mut stream: Stream) -> io::Result<Vec<u8>> {
    let mut all = Vec::new();
    let size = stream.read_to_end(&mut all)?;
    for quarter in QUARTERS {
        stream.seek(SeekFrom::Start((size * quarter / 4) as u64))?;
        stream.by_ref().take(SIP as u64).read_to_end(&mut all)?;
    }
    Ok(all)
}

fn describe(file: Result<File, Error>) -> String {
    file.map_or_else(status, |file| {
        let (status, shown) = file.data().map_or_else(|| (2, file.stored().get(..2).unwrap_or(&[])), |data| (0, data));
        let (path, size, encoding) = (text(file.path().as_bytes()), file.size(), file.encoding() as u8);
        let hash = file.try_hash().map(|hash| hex(hash)).unwrap_or_default();
        format!("{status} {path} {size} {encoding} {hash} {}", hex(shown))
    })
}

fn describe_entry(entry: Result<Entry, Error>) -> String {
    entry.map_or_else(status, |entry| {
        let kind = if entry.file().is_some() { "file" } else { "folder" };
        format!("{kind} {} {}", text(entry.path().as_bytes()), text(entry.name().as_bytes()))
    })
}

fn status(error: Error) -> String {
    let number = match error {
        Error::NotFound => 1,
        Error::NotABundle => 4,
        Error::UnknownVersion => 5,
        Error::Damaged => 6,
        Error::NoDecoder => 7,
        Error::BufferTooSmall => 8,
        Error::NoMemory => 9,
        Error::Io(_) => 10,
        _ => panic!("{error}"),
    };
    number.to_string()
}
