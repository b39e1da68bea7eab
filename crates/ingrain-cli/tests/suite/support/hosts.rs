//! Which systems a case is for.
//!
//! Most scripts take Linux's tools and file names for granted. So a case that names no host is for
//! Linux, unless this file lists the start of its name.

use std::env::consts::{ARCH, OS};

/// On Windows that is only those of them that need no tool but bash: a `cc` there would be MinGW's.
const FOR_ANY_HOST: [&str; 7] = [
    "apple::objects::what_mach_o_cannot_hold",
    "builds::cmake::the_package_has_the_version",
    "builds::help::",
    "embed::argfile::",
    "update::reading::",
    "windows::objects::what_windows_cannot_hold",
    "windows::res::what_resources_cannot_express",
];

const FOR_MACOS_TOO: [&str; 10] = [
    "embed::bad_input::",
    "embed::header::",
    "embed::options::",
    "embed::streams::",
    "pack::bad_input::",
    "pack::choosing::",
    "pack::storing::",
    "update::bundles::",
    "update::damage::",
    "update::resources::",
];

/// The `OS` or `OS-ARCH` that a case is for, where that is not this machine.
pub fn other_host<'a>(name: &str, needs: &'a str) -> Option<&'a str> {
    let mut named = named_hosts(needs).peekable();
    if named.peek().is_some() {
        return named.find(|&host| host != OS && host != format!("{OS}-{ARCH}"));
    }
    let is_in = |list: &[&str]| list.iter().any(|start| name.starts_with(start));
    let runs_here = match OS {
        "linux" => true,
        "macos" => is_in(&FOR_ANY_HOST) || is_in(&FOR_MACOS_TOO),
        _ => is_in(&FOR_ANY_HOST) && needs.split_whitespace().all(|need| need == "bash"),
    };
    (!runs_here).then_some("linux")
}

/// Such a case runs nowhere else, so on its own host it must not be skipped for want of a tool.
pub fn is_only_for_macos_or_windows(needs: &str) -> bool {
    named_hosts(needs).any(|host| !host.starts_with("linux"))
}

fn named_hosts(needs: &str) -> impl Iterator<Item = &str> {
    needs.split_whitespace().filter_map(|need| need.strip_prefix("host:")).inspect(|host| {
        // A typo would have the case ignored everywhere.
        let known = ["linux", "linux-x86_64", "macos", "macos-aarch64", "windows"];
        assert!(known.contains(host), "host:{host} is not one of {known:?}");
    })
}
