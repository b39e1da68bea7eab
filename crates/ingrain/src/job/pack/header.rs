//! The C header for a bundle. It defines the handle with a macro from `ingrain.h`.

use ingrain_runtime::sources::{self, C_HEADER};

use super::Packer;
use crate::base::error::{Result, fail};
use crate::bundle::Encoding;
use crate::job::outputs::header::{frame, import_macro};
use crate::job::outputs::{Job, OutputKind};

/// Adds the sources that the header needs to the job's outputs.
pub(super) fn add_runtime(packer: &Packer, job: &mut Job) -> Result<()> {
    job.add_beside_header("ingrain.h", C_HEADER)?;
    if !packer.standalone || job.header.is_none() {
        return Ok(());
    }
    for (codec, decoder) in packer.decoders.c_decoders() {
        let Some(source) = sources::text(decoder.standalone_name) else {
            let name = codec.name;
            fail!(
                Unsupported,
                "a standalone decoder needs ingrain's `{name}` feature, with the codec built from source"
            );
        };
        job.add_beside_header(decoder.standalone_name, source)?;
    }
    Ok(())
}

pub(super) fn text(packer: &Packer, macros: &str) -> String {
    let is_array = packer.kind == OutputKind::C;
    let symbol = if is_array { packer.array_name() } else { packer.anchor_name() };

    let mut before = String::new();
    // A handle has a place for each codec.
    let decoders = [Encoding::Zstd, Encoding::Gzip, Encoding::Brotli].map(|codec| {
        if !packer.decoders.c_decoders().any(|(row, _)| row.encoding == codec) {
            return "NULL".to_owned();
        }
        let switch =
            format!("INGRAIN_{}_{codec}", if packer.standalone { "STANDALONE" } else { "WITH" }).to_uppercase();
        before += &format!("#ifndef {switch}\n#define {switch}\n#endif\n");
        // An earlier header may have bound `ingrain_decode_*` to the library.
        if packer.standalone { format!("ingrain_standalone_{codec}_") } else { format!("ingrain_decode_{codec}") }
    });
    let decoders = decoders.join(", ");
    before += "#include \"ingrain.h\"\n";
    let api = if packer.output.exports() { import_macro(&symbol, packer.output, &mut before) } else { String::new() };

    let name = &packer.name;
    let (declarations, definition) = if is_array {
        (
            format!("extern {api}const unsigned char {symbol}[];\nextern {api}const size_t {symbol}_size;\n\n"),
            format!("INGRAIN_DEFINE_BUNDLE_AT({name}, {symbol}, {symbol}_size, {decoders})"),
        )
    } else {
        (
            format!("extern {api}const void *const {symbol};\n\n"),
            format!("INGRAIN_DEFINE_BUNDLE({name}, {symbol}, {decoders})"),
        )
    };
    frame(
        &symbol,
        &before,
        &declarations,
        &format!("/* {name} is a const ingrain_bundle *. */\n{definition}\n\n{macros}"),
    )
}
