//! Makes one program look like another to Windows.

use object::LittleEndian as LE;

use super::{Pe, write};
use crate::base::error::{Result, fail};
use crate::format::common::image::Rewritten;
use crate::format::pe::resources::{Key, Tree};
use crate::io::plan::View;

/// `RT_ICON`, `RT_GROUP_ICON`, `RT_VERSION` and `RT_MANIFEST`: what Windows reads without running the program.
const KINDS: [Key; 4] = [Key::Number(3), Key::Number(14), Key::Number(16), Key::Number(24)];

/// Plans `file` with those resources and the subsystem of `model`, in place of its own.
pub(crate) fn apply(file: &View, model: &View) -> Result<Rewritten> {
    let (Some(image), Some(other)) = (Pe::read(file)?, Pe::read(model)?) else {
        fail!(Unsupported, "is not a Windows program")
    };
    let (wanted, subsystem) = (Tree::read(model, &other.headers)?, other.headers.optional.subsystem.get(LE));
    // This refuses a driver or firmware.
    other.set_subsystem(&mut model.clone(), subsystem)?;
    let mut edited = file.clone();
    image.set_subsystem(&mut edited, subsystem)?;
    let has_any = |tree: &Tree| KINDS.iter().any(|kind| tree.names(kind).next().is_some());
    if has_any(&wanted) || has_any(&Tree::read(file, &image.headers)?) {
        edited = image.change_resources(&edited, |tree| {
            tree.0.retain(|kind, _| !KINDS.contains(kind));
            for ([kind, name, language], resource) in wanted.leaves().filter(|([kind, ..], _)| KINDS.contains(kind)) {
                tree.set(kind.clone(), name.clone(), language.clone(), resource.data(model)?);
            }
            Ok(())
        })?;
    }
    write::finish(edited, file, &image.headers)
}
