//! The loader and the C library, and what those load by themselves: no header of the program's names it.

use std::collections::BTreeSet;

use ingrain::{Result, fail};

use super::{Finder, Object};
use crate::wrap::advice::WrapAdvice;
use crate::wrap::binary::{Binary, Elf, texts_with};
use crate::wrap::disk::{folder_of, name_of};
use crate::wrap::launcher::Launcher;
use crate::wrap::recipe::OLDEST_GLIBC;
use crate::wrap::search::musl_machine;
use crate::wrap::{ROOT, SYSROOT};

const LIBC: &str = "libc.so.6";
/// These share private symbols with libc, so all come from one build of glibc. A plug-in may need any of the first.
const COMMON_PARTS: [&str; 6] =
    ["libm.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1", "libutil.so.1", "libresolv.so.2"];
const OTHER_PARTS: [&str; 6] =
    [LIBC, "libanl.so.1", "libmvec.so.1", "libnsl.so.1", "libBrokenLocale.so.1", "libthread_db.so.1"];
/// glibc opens this to unwind the stack for the functions below.
const UNWINDER: &str = "libgcc_s.so.1";
const UNWINDING: [&str; 4] = ["pthread_exit", "pthread_cancel", "thrd_exit", "backtrace"];

/// musl's loader is the whole C library, under each of its names.
pub fn is_loader(name: &str, program: &Elf) -> bool {
    let interpreter = program.interpreter.as_deref().unwrap_or_default();
    let in_musl = |part| name.strip_prefix("lib").and_then(|rest| rest.split_once('.')).is_some_and(|it| it.0 == part);
    let is_musl =
        musl_machine(interpreter).is_some() && ["c", "pthread", "rt", "m", "dl", "util"].into_iter().any(in_musl);
    is_musl || name_of(name) == name_of(interpreter)
}

pub(super) fn add(finder: &mut Finder, interpreter: &str, launcher: &Launcher) -> Result<()> {
    let is_musl = musl_machine(interpreter).is_some();
    let is_hosts = finder.is_hosts(interpreter) || finder.is_hosts(if is_musl { "libc.so" } else { LIBC });
    let loader = add_loader(finder, interpreter, is_hosts)?;
    finder.contents.set("loader", loader);
    let users: Vec<_> = finder.objects.iter().filter(|object| !is_runtime(&object.path)).cloned().collect();
    let user_of = |symbols: &[&str]| {
        let user = users.iter().find(|object| object.elf.names_any(symbols))?;
        Some(format!("for {} in {}", symbols.iter().find(|it| user.elf.names_any(&[it]))?, user.source.display()))
    };
    let mut certificates = BTreeSet::new();
    for object in users.iter().filter(|object| object.elf.names_any(&["dlopen"])) {
        texts_with(&object.source, ".so")?.iter().for_each(|name| finder.note_if_hosts(name));
        certificates.extend(certificate_files(object)?);
    }
    finder.contents.set("certificates", Vec::from_iter(certificates).join(":"));
    if is_musl {
        finder.contents.set("pair", String::new());
        return Ok(());
    }

    let ours = launcher.library.as_deref().and_then(|bytes| Binary::of_bytes(bytes).into_elf()).unwrap_or_default();
    for name in ours.needs.iter().map(String::as_str).chain([LIBC]).filter(|name| !is_loader(name, &ours)) {
        finder.add_if_present(name, "needed by ingrain's own library")?;
    }
    let may_load_more = user_of(&["dlopen"]).or((!finder.hosts.is_empty()).then(|| "for the host's libraries".into()));
    for name in COMMON_PARTS.iter().filter(|_| !is_hosts) {
        may_load_more.iter().try_for_each(|reason| finder.add_if_present(name, reason).map(drop))?;
    }
    let unwinder = user_of(&UNWINDING).map(|reason| finder.add_if_present(UNWINDER, &reason)).transpose()?.flatten();
    finder.contents.set("also-load", unwinder.map_or("", |_| UNWINDER).into());
    finder.contents.set("pair", [&OTHER_PARTS[..], &COMMON_PARTS].concat().join(":"));

    if users.iter().any(|user| user.elf.interpreter.is_some() && user.elf.names_any(&["GLIBC_PRIVATE"])) {
        finder.contents.set("private", "1".into());
    }

    let Some(libc) = finder.found.get(LIBC).cloned().filter(|_| !is_hosts) else { return Ok(()) };
    check_release(finder, &libc, &ours)?;
    let gconv = format!("{}/gconv", finder.disk.name_for(finder.contents.files[&libc].parent().unwrap_or("".as_ref())));
    let under_usr = format!("/usr{gconv}");
    let data = [
        (user_of(&["iconv_open", "__gconv_open"]), vec![&*gconv, &under_usr]),
        (user_of(&["setlocale", "newlocale"]), vec!["/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8"]),
    ];
    for (reason, places) in data {
        let resolved = places.into_iter().find_map(|place| finder.disk.resolve(place).ok());
        let Some((reason, resolved)) = reason.zip(resolved) else { continue };
        let source = finder.disk.source(&resolved.path);
        let folder = finder.contents.layout.keep_links(resolved);
        finder.contents.add_unless_excluded(folder, source, reason);
    }
    Ok(())
}

/// These name `iconv_open` and its like for every program, also one that never calls them.
fn is_runtime(path: &str) -> bool {
    let name = name_of(path);
    COMMON_PARTS.contains(&name) || OTHER_PARTS.contains(&name) || name == UNWINDER || name.starts_with("libstdc++.")
}

/// Returns the loader's path in the bundle, or only its name if the host's loader is always used.
fn add_loader(finder: &mut Finder, interpreter: &str, is_hosts: bool) -> Result<String> {
    let name = name_of(interpreter);
    if is_hosts {
        return Ok(name.to_owned());
    }
    if let Ok(resolved) = finder.disk.resolve(interpreter) {
        let source = finder.disk.source(&resolved.path);
        let file = finder.contents.layout.keep_links(resolved);
        finder.contents.add(file, source, "the loader".into());
        return Ok(format!("{}{interpreter}", ROOT));
    }
    match finder.add_if_present(name, "the loader")? {
        Some(path) => Ok(format!("{}/{name}", folder_of(&path))),
        None => {
            let fact =
                format!("{}: needs the loader {interpreter}, which is not there; ", finder.program.source.display());
            fail!(NotFound, [fact, SYSROOT, " names the folder of another system"])
        }
    }
}

/// `ours` is ingrain's own library, which may have been linked against a newer glibc than it must.
fn check_release(finder: &Finder, libc: &str, ours: &Elf) -> Result<()> {
    let number = |text: &str| {
        let mut numbers = text.split(|letter: char| !letter.is_ascii_digit()).map(str::parse::<u32>);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    };
    let source = &finder.contents.files[libc];
    let banners = texts_with(source, "release version ")?;
    let stated = banners.iter().find_map(|banner| number(banner.split_once("release version ")?.1));
    let needed = ours.names_after("GLIBC_").filter_map(|version| number(&version)).fold(OLDEST_GLIBC, Ord::max);
    match stated {
        Some(release) if release >= needed => Ok(()),
        Some((major, minor)) => {
            let fact =
                format!("is glibc {major}.{minor}, and a wrapped program needs {}.{} or later", needed.0, needed.1);
            fail!(Unsupported, advice: WrapAdvice::UseNewerSystem, "{}: {fact}", source.display())
        }
        None => fail!(Unsupported, "{}: does not say which release of glibc it is", source.display()),
    }
}

/// Where OpenSSL, if the object holds it, looks for the authorities that it trusts.
fn certificate_files(object: &Object) -> Result<Vec<String>> {
    let texts = texts_with(&object.source, "OPENSSLDIR: \"")?;
    let folders = texts.iter().filter_map(|text| text.split('"').nth(1)).filter(|folder| !folder.contains(':'));
    Ok(folders.map(|folder| format!("{folder}/cert.pem")).collect())
}
