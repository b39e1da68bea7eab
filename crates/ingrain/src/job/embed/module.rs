//! The sections and symbols of resources.

use super::{Embed, Resource};
use crate::base::error::Result;
use crate::io::plan::Plan;
use crate::model::anchor::{Anchor, PayloadKind};
use crate::model::module::{Module, Scope, Section, SectionId, SectionKind, Symbol};
use crate::model::target::{Format, Target};

/// Whether the resources together are too large for code to reach directly.
pub(super) fn is_far(embed: &Embed, resources: &[Resource], target: &Target) -> bool {
    let sizes = resources.iter().map(|resource| resource.contents.len().max(embed.output.reserve));
    target.is_far(sizes.fold(0, u64::saturating_add))
}

pub(super) fn build(embed: &Embed, resources: &[Resource], target: &Target) -> Result<Module> {
    let far = is_far(embed, resources, target);
    let mut builder = Builder { embed, target, far, module: Module::default() };
    if embed.updatable {
        resources.iter().try_for_each(|resource| builder.add_updatable(resource))?;
        return Ok(builder.module);
    }
    let spans = match &embed.output.section {
        Some(name) => builder.add_named_section(name, resources)?,
        None => resources.iter().map(|resource| builder.add_section(resource)).collect::<Result<_>>()?,
    };
    for (resource, span) in resources.iter().zip(spans) {
        builder.add_symbols(resource, span);
    }
    Ok(builder.module)
}

struct Builder<'a> {
    embed: &'a Embed,
    target: &'a Target,
    far: bool,
    module: Module,
}

/// Where a resource starts, and how many bytes its symbol covers.
struct SymbolSpan {
    section: SectionId,
    offset: u64,
    extent: u64,
}

impl Builder<'_> {
    fn add_updatable(&mut self, resource: &Resource) -> Result<()> {
        let output = &self.embed.output;
        let anchor = Anchor { hash: resource.hash, ..output.anchor(PayloadKind::Resource, &resource.names.start) };
        let kind = output.section_kind(SectionKind::Payload);
        let payload = Section::new(&anchor.name, kind, resource.align, resource.contents.clone());
        anchor.define(&mut self.module, Section { far: self.far, ..payload }, output.scope(), self.target)
    }

    /// The symbol covers the NUL, because a copy relocation copies only what the symbol covers.
    fn add_section(&mut self, resource: &Resource) -> Result<SymbolSpan> {
        let mut contents = resource.contents.clone();
        contents.push(&[0])?;
        let extent = contents.len();
        let kind = if self.embed.writable { SectionKind::Writable } else { SectionKind::ReadOnly };
        let section = Section::new(&self.embed.link_name(&resource.names.start), kind, resource.align, contents);
        Ok(SymbolSpan { section: self.module.add_section(Section { far: self.far, ..section }), offset: 0, extent })
    }

    /// With no NUL and no padding at the end, so that the section is as long as a lone file.
    fn add_named_section(&mut self, name: &str, resources: &[Resource]) -> Result<Vec<SymbolSpan>> {
        let section = SectionId(self.module.sections.len());
        let least = if let Format::Elf(abi) = self.target.format { abi.min_align } else { 1 };
        let mut contents = Plan::default();
        let mut spans = Vec::new();
        let mut align = least;
        for resource in resources {
            align = align.max(resource.align);
            let offset = contents.align(resource.align.max(least))?;
            contents.append(resource.contents.clone())?;
            spans.push(SymbolSpan { section, offset, extent: resource.contents.len() });
        }
        let kind = SectionKind::Named { name: name.to_owned(), writable: self.embed.writable };
        let first = self.embed.link_name(&resources[0].names.start);
        self.module.add_section(Section { far: self.far, ..Section::new(&first, kind, align, contents) });
        Ok(spans)
    }

    fn add_symbols(&mut self, resource: &Resource, span: SymbolSpan) {
        let names = &resource.names;
        let len = resource.contents.len();
        let scope = self.embed.output.scope();
        self.add_address(&names.start, span.section, span.offset, span.extent);
        if self.embed.symbols.has_end_symbol() {
            self.add_address(&names.end, span.section, span.offset + len, 0);
        }
        let Some(name) = names.size.as_ref().map(|name| self.embed.link_name(name)) else { return };
        if self.embed.symbols.has_absolute_size() {
            self.module.add_symbol(Symbol { name, scope, section: None, value: len, size: 0 });
        } else {
            // An absolute symbol fails to link in an x86-64 PIE, and is silently wrong on aarch64.
            self.module.define_size(&name, scope, len, self.target);
        }
    }

    fn add_address(&mut self, name: &str, section: SectionId, value: u64, size: u64) {
        let scope = self.embed.output.scope();
        let section = Some(section);
        self.module.add_symbol(Symbol { name: self.embed.link_name(name), scope, section, value, size });
        if self.far {
            // The pointer refers to a local symbol, so that no copy relocation can copy gigabytes.
            let pointer = self.embed.far_name(name);
            let local = Symbol { name: format!("{pointer}.data"), scope: Scope::Local, section, value, size: 0 };
            let local = self.module.add_symbol(local);
            self.module.define_pointer(&pointer, scope, local, self.target);
        }
    }
}
