//! The C header for resources. It is valid from C89 on, and as C++.

use super::{Embed, Resource};
use crate::base::text::c_comment;
use crate::job::outputs::header::{frame, import_macro};
use crate::model::anchor::Anchor;

/// The part of an anchor that a program reads (docs/format.md). The address is computed as an
/// integer: pointer arithmetic would let a compiler assume that the payload lies inside the anchor.
/// The members have our prefix because a resource named `size` becomes a macro.
const ANCHOR_VIEW: &str = "
#ifndef INGRAIN_RESOURCE
struct ingrain_resource {
    unsigned char ingrain_head[12];
    int ingrain_near;
    union { ptrdiff_t ingrain_word; unsigned char ingrain_field[8]; } ingrain_far;
    size_t ingrain_size;
};
#ifdef __cplusplus
#define INGRAIN_RESOURCE(anchor) (reinterpret_cast<const unsigned char *>(reinterpret_cast<size_t>(anchor) + \\
    static_cast<size_t>((anchor)->ingrain_near + (anchor)->ingrain_far.ingrain_word)))
#else
#define INGRAIN_RESOURCE(anchor) \\
    ((const unsigned char *)((size_t)(anchor) + (size_t)((anchor)->ingrain_near + (anchor)->ingrain_far.ingrain_word)))
#endif
#endif
";

pub(super) fn text(embed: &Embed, resources: &[Resource], far: bool) -> String {
    let first = embed.link_name(&resources[0].names.start);
    let mut before = String::from("#include <stddef.h>\n");
    if embed.updatable {
        before += ANCHOR_VIEW;
    }
    // objres is for ELF, and its users' scripts may read its plain declarations.
    let may_be_imported = embed.output.exports() && !embed.symbols.is_objres();
    let api = if may_be_imported { import_macro(&first, &embed.output, &mut before) } else { String::new() };

    let mut writer = Writer { embed, far, api, text: String::new() };
    for resource in resources {
        // The base name alone: the header must not depend on the folder that it was made from.
        let name = resource.path.file_name().unwrap_or_default().to_string_lossy();
        writer.text += &format!("/* {} */\n", c_comment(&name));
        if embed.updatable {
            writer.updatable(resource)
        } else {
            writer.fixed(resource)
        }
        writer.text.push('\n');
    }
    frame(&first, &before, &writer.text, "")
}

struct Writer<'a> {
    embed: &'a Embed,
    far: bool,
    api: String,
    text: String,
}

impl Writer<'_> {
    fn updatable(&mut self, Resource { names, .. }: &Resource) {
        let anchor = Anchor::symbol(&self.embed.link_name(&names.start));
        self.declare(&format!("const struct ingrain_resource *const {anchor}"));
        self.define(&names.start, &format!("INGRAIN_RESOURCE({anchor})"));
        if let Some(size) = &names.size {
            self.define(size, &format!("({anchor}->ingrain_size)"));
            self.define(&names.end, &format!("({} + {size})", names.start));
        }
    }

    fn fixed(&mut self, Resource { names, contents, .. }: &Resource) {
        // C has no arrays of length 0.
        let bound = if self.embed.sized && contents.len() > 0 { contents.len().to_string() } else { String::new() };
        self.array(&names.start, &bound);
        if self.embed.symbols.has_end_symbol() {
            self.array(&names.end, "");
        }
        let Some(size) = &names.size else { return };
        let link_name = self.embed.link_name(size);
        if self.embed.symbols.has_absolute_size() {
            self.text += "/* Its address is the size, and a PIE cannot use it: subtract the two above. */\n";
            self.declare(&format!("const unsigned char {link_name}[]"));
        } else {
            self.declare(&format!("const size_t {link_name}"));
        }
        self.define(size, &link_name);
        if !self.embed.symbols.has_end_symbol() {
            self.define(&names.end, &format!("({} + {size})", names.start));
        }
    }

    fn array(&mut self, name: &str, bound: &str) {
        let byte = if self.embed.writable { "unsigned char" } else { "const unsigned char" };
        if self.far {
            let pointer = self.embed.far_name(name);
            self.declare(&format!("{byte} (*const {pointer})[{bound}]"));
            self.define(name, &format!("(*{pointer})"));
        } else {
            let link_name = self.embed.link_name(name);
            self.declare(&format!("{byte} {link_name}[{bound}]"));
            self.define(name, &link_name);
        }
    }

    fn declare(&mut self, declaration: &str) {
        self.text += &format!("extern {}{declaration};\n", self.api);
    }

    fn define(&mut self, name: &str, value: &str) {
        if name != value {
            self.text += &format!("#define {name} {value}\n");
        }
    }
}
