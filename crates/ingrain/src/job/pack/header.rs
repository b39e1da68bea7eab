//! The C header for a bundle. It defines the handle with a macro from `ingrain.h`.

use super::Packer;
use crate::bundle::Encoding;
use crate::job::outputs::OutputKind;
use crate::job::outputs::header::{frame, import_macro};

pub(super) fn text(packer: &Packer) -> String {
    let is_array = packer.kind == OutputKind::C;
    let symbol = if is_array { packer.array_name() } else { packer.anchor_name() };

    let mut before = String::new();
    let [zstd, gzip] = [Encoding::Zstd, Encoding::Gzip].map(|codec| {
        if !packer.decoders.contains(codec) {
            return "NULL".to_owned();
        }
        let switch = format!("INGRAIN_WITH_{codec}").to_uppercase();
        before += &format!("#ifndef {switch}\n#define {switch}\n#endif\n");
        format!("ingrain_decode_{codec}")
    });
    before += "#include \"ingrain.h\"\n";
    let api = if packer.output.exports() { import_macro(&symbol, packer.output, &mut before) } else { String::new() };

    let name = &packer.name;
    let (declarations, definition) = if is_array {
        (
            format!("extern {api}const unsigned char {symbol}[];\nextern {api}const size_t {symbol}_size;\n\n"),
            format!("INGRAIN_DEFINE_BUNDLE_AT({name}, {symbol}, {symbol}_size, {zstd}, {gzip})"),
        )
    } else {
        (
            format!("extern {api}const void *const {symbol};\n\n"),
            format!("INGRAIN_DEFINE_BUNDLE({name}, {symbol}, {zstd}, {gzip})"),
        )
    };
    frame(&symbol, &before, &declarations, &format!("/* {name} is a const ingrain_bundle *. */\n{definition}\n\n"))
}
