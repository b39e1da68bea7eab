//! Checks that a PNG is whole, and scales one down that is too large for an icon. Windows takes any other as it is.

use crate::base::error::{Result, fail};

pub(super) const MAGIC: &[u8] = b"\x89PNG\r\n\x1a\n";

/// The width and the height. `bytes` start with [`MAGIC`].
pub(super) fn dimensions(bytes: &[u8]) -> Result<[u32; 2]> {
    let mut rest = &bytes[MAGIC.len()..];
    let dimensions = match next_chunk(&mut rest)?.as_chunks() {
        ([[b'I', b'H', b'D', b'R'], width, height, _], [_]) => [*width, *height].map(u32::from_be_bytes),
        _ => fail!(Input, "damaged PNG: it does not start with a header"),
    };
    let mut has_pixels = false;
    loop {
        match next_chunk(&mut rest)? {
            b"IEND" if has_pixels && !dimensions.contains(&0) => return Ok(dimensions),
            b"IEND" => fail!(Input, "damaged PNG: it has no pixels"),
            chunk => has_pixels |= chunk.starts_with(b"IDAT"),
        }
    }
}

/// A PNG of the same picture, with `to` for its width and height.
#[cfg(feature = "winres")]
pub(super) fn scale(bytes: &[u8], from: [u32; 2], to: [u32; 2]) -> Result<Vec<u8>> {
    /// The pixels are held in memory.
    const MAX_SIDE: u32 = 4096;
    let [width, height] = from;
    if width.max(height) > MAX_SIDE {
        fail!(Limit, "has {width} by {height} pixels; the limit is {MAX_SIDE} for each side");
    }
    let scale = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader = decoder.read_info()?;
        let mut samples = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
        let frame = reader.next_frame(&mut samples)?;
        let pixel = |samples: &[u8]| match *samples {
            [red, green, blue, alpha] => Some(rgb::Rgba::new(red, green, blue, alpha)),
            [grey, alpha] => Some(rgb::Rgba::new(grey, grey, grey, alpha)),
            _ => None,
        };
        let pixels: Vec<_> = samples.chunks(frame.color_type.samples()).filter_map(pixel).collect();

        let mut scaled = vec![rgb::Rgba::default(); (to[0] * to[1]) as usize];
        let [width, height, new_width, new_height] = [width, height, to[0], to[1]].map(|side| side as usize);
        // This format weighs colours by their alpha, so that what is transparent does not tint an edge.
        resize::new(width, height, new_width, new_height, resize::Pixel::RGBA8P, resize::Type::Catrom)?
            .resize(&pixels, &mut scaled)?;

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, to[0], to[1]);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&scaled.iter().flat_map(|it| [it.r, it.g, it.b, it.a]).collect::<Vec<_>>())?;
        writer.finish()?;
        Ok(file)
    };
    scale().or_else(|fault| fail!(Input, "damaged PNG: {fault}"))
}

#[cfg(not(feature = "winres"))]
pub(super) fn scale(_: &[u8], [width, height]: [u32; 2], _: [u32; 2]) -> Result<Vec<u8>> {
    fail!(
        Unsupported,
        "has {width} by {height} pixels, and scaling it down to an icon needs ingrain's `winres` feature"
    )
}

/// A chunk is its length, its type, its data and a CRC. Returns the type and the data.
fn next_chunk<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8]> {
    let parts = rest.split_first_chunk().and_then(|(len, after)| {
        let (chunk, after) = after.split_at_checked((u32::from_be_bytes(*len) as usize).checked_add(4)?)?;
        Some((chunk, after.split_first_chunk()?))
    });
    let Some((chunk, (crc, after))) = parts else { fail!(Input, "damaged PNG: it is cut short") };
    if crc32fast::hash(chunk) != u32::from_be_bytes(*crc) {
        fail!(Input, "damaged PNG: its {} chunk fails its checksum", chunk[..4].escape_ascii());
    }
    *rest = after;
    Ok(chunk)
}
