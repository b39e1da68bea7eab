//! Files as Windows resources, which a program finds by name and not by symbol.

use super::names::{self, Names};
use super::{Embed, Resource, Symbols};
use crate::base::error::{Result, fail};
use crate::base::message::OptionName;
use crate::job::outputs::header::frame;
use crate::model::module::{Module, Section, SectionKind};

pub(super) fn check(embed: &Embed, names: &[Names]) -> Result<()> {
    let options = [
        (embed.writable, OptionName("writable")),
        (embed.sized, OptionName("sized")),
        (embed.updatable, OptionName("updatable")),
        (embed.symbols != Symbols::default(), OptionName("symbols")),
        (embed.output.export, OptionName("export")),
        (embed.output.section.is_some(), OptionName("section")),
        (!embed.output.align.is_empty(), OptionName("align")),
    ];
    if let Some((_, option)) = options.iter().find(|(is_set, _)| *is_set) {
        fail!(Usage, [*option, " has no meaning for Windows resources; leave it out, or write an object"]);
    }
    names::check_distinct(&embed.inputs, names.iter().map(|names| name(embed, names)).enumerate())
}

pub(super) fn module(embed: &Embed, resources: &[Resource]) -> Module {
    let section = |resource: &Resource| {
        Section::new(&name(embed, &resource.names), SectionKind::ReadOnly, 1, resource.contents.clone())
    };
    Module { sections: resources.iter().map(section).collect(), symbols: Vec::new() }
}

pub(super) fn header(embed: &Embed, resources: &[Resource]) -> String {
    let define =
        |Resource { names, .. }: &Resource| format!("#define {}_name \"{}\"\n", names.base, name(embed, names));
    let defines: String = resources.iter().map(define).collect();
    let text = format!("/* For FindResourceA(module, NAME_name, RT_RCDATA). */\n{defines}\n");
    frame(&name(embed, &resources[0].names), "", &text, "")
}

fn name(embed: &Embed, names: &Names) -> String {
    embed.link_name(&names.base).to_ascii_uppercase()
}
