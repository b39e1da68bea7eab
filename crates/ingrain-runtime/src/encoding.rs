//! The codecs that a file can be stored with.

/// How a file's bytes are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// As they are.
    None = 0,
    /// As Zstandard frames.
    Zstd = 1,
    /// As one gzip member.
    Gzip = 2,
    /// As one brotli stream.
    Brotli = 3,
    /// As Zstandard frames that need the bundle's dictionary, and so are of no use to an HTTP client.
    ZstdDictionary = 4,
    /// With a codec from a later version of ingrain. Reading the contents gives [`NoDecoder`](crate::Error::NoDecoder).
    Unknown = 255,
}

impl Encoding {
    #[inline]
    pub(crate) fn of(number: u8) -> Self {
        let known = [Self::None, Self::Zstd, Self::Gzip, Self::Brotli, Self::ZstdDictionary];
        known.get(usize::from(number)).copied().unwrap_or(Self::Unknown)
    }
}
