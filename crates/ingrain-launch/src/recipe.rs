//! The one way to compile a launcher: at this crate's build, and for any other target.
//!
//! The objects of each part are cached under all that went into them. For files that ingrain does not carry, that is
//! the preprocessor's output, so a changed or newly hidden header is seen. A link may read any library, so its result
//! is cached only where every input is ingrain's or zig's.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::slice;

use ingrain::toolkit::Cannot;
use ingrain::{Input, Pack, Result, Target, fail, threads};
use ingrain_runtime::sources::{self, CODECS, CORE};

use crate::cache::{Cache, Key};
use crate::compiler::{CC, Compiler, Origin};

/// The file in a launcher's bundle that holds the licences of the launcher's own code.
pub const NOTICES: &str = "LICENSE-NOTICES.txt";
/// The linker may drop a function that is neither exported nor used.
pub const HIDDEN: &str = "-fvisibility=hidden";
/// Zstandard has several versions of its inner loops, which pay off only for large files.
const SMALL_ZSTD: [&str; 4] =
    [HIDDEN, "-DDYNAMIC_BMI2=0", "-DHUF_FORCE_DECOMPRESS_X1", "-DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT"];

/// What happens while a launcher is compiled.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Event<'a> {
    /// The cache lacks objects, so this compiler will run `steps` times.
    Started { target: &'a Target, compiler: &'a str, steps: usize },
    /// One of those runs is over.
    Step,
    /// What the compiler printed about the user's source, or about a failure.
    Diagnostics(&'a str),
}

/// Is told each [`Event`], from any thread.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

type Diagnosis<'a> = Box<dyn Fn(&[PathBuf]) -> Result<()> + 'a>;

/// Sources that are compiled with the same flags, and cached together.
#[derive(Clone, Default)]
pub struct Part<'a> {
    /// The name and text of each file in the part's own folder, which is searched for headers.
    pub files: Vec<(&'a str, Cow<'a, str>)>,
    /// Names among `files`, or else the path of one source of the user's.
    pub sources: Vec<PathBuf>,
    /// For the compiler. MSVC gets none that starts with `-f`.
    pub flags: Vec<String>,
    /// Whether the source is the user's.
    pub is_users: bool,
}

impl<'a> Part<'a> {
    /// `groups` are lists of files, such as those in [`ingrain_runtime::sources`].
    pub fn new(groups: &[&[(&'a str, &'a str)]], sources: &[&str], flags: &[&str]) -> Self {
        Self {
            files: groups.concat().into_iter().map(|(name, text)| (name, text.into())).collect(),
            sources: sources.iter().map(PathBuf::from).collect(),
            flags: flags.iter().map(|flag| flag.to_string()).collect(),
            is_users: false,
        }
    }

    fn add_to(&self, key: &mut Key) {
        key.add(format!("{:?}", (&self.sources, &self.flags)));
        self.files.iter().flat_map(|(name, text)| [name, &**text]).for_each(|text| key.add(text));
    }

    fn unit(&self, folder: &Path, position: usize) -> Unit {
        let source = &self.sources[position];
        Unit {
            source: if self.is_users { source.clone() } else { folder.join(source) },
            flags: ["-I".into(), folder.into()].into_iter().chain(self.flags.iter().map(OsString::from)).collect(),
            object: folder.join(format!("{position}.o")),
            is_users: self.is_users,
        }
    }
}

/// One run of the compiler.
struct Unit {
    source: PathBuf,
    flags: Vec<OsString>,
    object: PathBuf,
    is_users: bool,
}

/// What a program or a shared library is made from.
#[derive(Default)]
pub struct Recipe<'a> {
    /// They are compiled in this order, so put first those that are likeliest to fail.
    pub parts: Vec<Part<'a>>,
    /// The name of a bundle to link in, which holds only [`NOTICES`]. The first part can include its header.
    pub bundle: Option<&'a str>,
    /// The name and licence of other people's code in the parts.
    pub notices: Vec<(&'a str, String)>,
    /// The user's objects and archives.
    pub objects: Vec<PathBuf>,
    /// They follow all objects. [`Compiler::program_flags`] has the usual ones.
    pub link_flags: Vec<OsString>,
    /// After a failed link, this is given all the objects, and fails if it finds the cause in them.
    pub diagnose: Option<Diagnosis<'a>>,
    /// Follows the error for a failed link.
    pub link_hint: &'a str,
    has_zstd: bool,
    has_zstd_source: bool,
}

impl Recipe<'_> {
    /// Links Zstandard's decoder in, and lets the bundle use it. There is no source for it if zstd-sys took the
    /// system's library, so then only Cargo's compiler has it.
    #[cfg_attr(not(feature = "lua"), allow(dead_code, reason = "only Lua's launcher calls it"))]
    pub fn add_zstd(&mut self, compiler: &Compiler) {
        match &compiler.origin {
            Origin::Cargo { zstd_library, .. } => self.link_flags.insert(0, zstd_library.clone()),
            _ if sources::text("ingrain_zstd.c").is_none() => return,
            _ => self.add_zstd_source(&SMALL_ZSTD),
        }
        self.has_zstd = true;
    }

    /// The same from the decoder's source with any compiler, for a launcher that needs its own flags.
    pub fn add_zstd_source(&mut self, flags: &[&str]) {
        self.parts.push(Part::new(&[CORE, CODECS], &["ingrain_zstd.c"], flags));
        (self.has_zstd, self.has_zstd_source) = (true, true);
    }

    /// Returns the linked file.
    pub fn build(&self, compiler: &Compiler, cache: &Cache, observer: Observer) -> Result<Vec<u8>> {
        let has_users_files = !self.objects.is_empty() || self.parts.iter().any(|part| part.is_users);
        let key = (matches!(compiler.origin, Origin::OwnZig) && !has_users_files).then(|| self.key(compiler));
        if let Some(linked) = key.as_ref().and_then(|key| cache.get(key)?.pop()) {
            return Ok(linked);
        }
        let work = cache.work_folder()?;
        let objects = [self.compile(compiler, cache, work.path(), observer)?, self.objects.clone()].concat();
        // Windows compilers would add the extension.
        let output = work.path().join("launcher.exe");
        let outcome = compiler.link(&objects, &self.link_flags, &output)?;
        if !outcome.status.success() {
            show(&outcome, observer);
            self.diagnose.iter().try_for_each(|diagnose| diagnose(&objects))?;
            let target = &compiler.platform.target;
            fail!(Input, "{} cannot link the launcher for {target}{}", compiler.name(), self.link_hint);
        }
        let linked = fs::read(&output).cannot("read", output)?;
        key.iter().try_for_each(|key| cache.put(key, slice::from_ref(&linked)))?;
        Ok(linked)
    }

    fn key(&self, compiler: &Compiler) -> Key {
        let mut key = compiler.key();
        key.add(format!("{:?}", (self.bundle, &self.link_flags, &self.notices)));
        self.parts.iter().for_each(|part| part.add_to(&mut key));
        key
    }

    /// Writes the objects below `work`, from the cache where it has them, and returns their paths.
    pub fn compile(&self, compiler: &Compiler, cache: &Cache, work: &Path, observer: Observer) -> Result<Vec<PathBuf>> {
        let (mut objects, mut missing, compiler_key) = (Vec::new(), Vec::new(), compiler.key());
        for (position, part) in self.parts.iter().enumerate() {
            let (folder, mut key) = (work.join(position.to_string()), compiler_key.clone());
            fs::create_dir(&folder).cannot("make the folder", &folder)?;
            part.files.iter().try_for_each(|(name, text)| write(&folder.join(name), text.as_bytes()))?;
            part.add_to(&mut key);
            if let Some(name) = self.bundle.filter(|_| position == 0) {
                let object = self.pack_notices(compiler, &folder, name)?;
                key.add(read(&object.with_extension("h"))?);
                objects.push(object);
            }
            let units: Vec<_> = (0..part.sources.len()).map(|position| part.unit(&folder, position)).collect();
            objects.extend(units.iter().map(|unit| unit.object.clone()));
            let key = with_outside_files(key, &units[0], compiler)?;
            match key.as_ref().and_then(|key| cache.get(key)) {
                Some(cached) => units.iter().zip(cached).try_for_each(|(unit, bytes)| write(&unit.object, &bytes))?,
                None => missing.push((key, units)),
            }
        }

        let units: Vec<_> = missing.iter().flat_map(|(_, units)| units).collect();
        if !units.is_empty() {
            let (target, compiler) = (&compiler.platform.target, &compiler.name());
            observer(Event::Started { target, compiler, steps: units.len() });
        }
        threads::share(units.iter(), threads::available(units.len()), |mut units| {
            (&mut units).try_for_each(|unit| compile_unit(unit, compiler, observer))
        })?;
        for (key, units) in missing {
            let compiled: Vec<_> = units.iter().map(|unit| read(&unit.object)).collect::<Result<_>>()?;
            key.iter().try_for_each(|key| cache.put(key, &compiled))?;
        }
        Ok(objects)
    }

    /// The licences of all the code that is linked in.
    pub fn notices_text(&self, compiler: &Compiler) -> Result<String> {
        let zstd =
            Some(("Zstandard", compiler.zstd_licence.clone())).filter(|zstd| self.has_zstd && !zstd.1.is_empty());
        let own = ("ingrain", include_str!("../LICENSE-MIT").to_owned());
        let mut text = String::from("This program holds code that comes with these notices.\n");
        for (name, notice) in self.notices.iter().cloned().chain(zstd).chain([own]).chain(compiler.c_library_notice()?)
        {
            text += &format!("\n==== {name} ====\n\n{}\n", notice.trim().replace("\r\n", "\n"));
        }
        Ok(text)
    }

    /// Writes the bundle's object and header in `folder`, and returns the object's path.
    fn pack_notices(&self, compiler: &Compiler, folder: &Path, name: &str) -> Result<PathBuf> {
        let object = folder.join(name).with_extension("o");
        write(&folder.join(NOTICES), self.notices_text(compiler)?.as_bytes())?;
        // zig links for Windows as MinGW does, whatever the user's triple says.
        let target = compiler.platform.zig_triple.as_deref().map(str::parse).transpose()?;
        let mut pack = Pack::default();
        pack.inputs = vec![Input::new(folder.join(NOTICES))];
        pack.reading.decoders = Some(if self.has_zstd { "zstd" } else { "none" }.parse()?);
        pack.reading.standalone = self.has_zstd_source;
        pack.output.path = Some(object.clone());
        pack.output.targets = vec![target.unwrap_or_else(|| compiler.platform.target.clone())];
        pack.run().map(|_| object)
    }
}

/// Adds what the part's first source takes from files that ingrain does not carry. Returns `None` if that is not known.
fn with_outside_files(mut key: Key, first: &Unit, compiler: &Compiler) -> Result<Option<Key>> {
    if !first.is_users && !matches!(compiler.origin, Origin::Machine) {
        return Ok(Some(key));
    }
    let outcome = compiler.preprocess(&first.flags, &first.source)?;
    key.add(&outcome.stdout);
    // The assembler reads files for these, and the preprocessor does not see them.
    let text = String::from_utf8_lossy(&outcome.stdout);
    Ok((outcome.status.success() && !text.contains(".incbin") && !text.contains(".include ")).then_some(key))
}

fn compile_unit(unit: &Unit, compiler: &Compiler, observer: Observer) -> Result<()> {
    let (name, target) = (compiler.name(), &compiler.platform.target);
    let outcome = compiler.compile(&unit.flags, &unit.source, &unit.object)?;
    // Warnings about our own sources are nothing that the user could act on.
    if unit.is_users || !outcome.status.success() {
        show(&outcome, observer);
    }
    if !outcome.status.success() {
        let source = if unit.is_users { &unit.source } else { Path::new("the launcher") };
        fail!(Input, "{}: {name} cannot compile it for {target}", source.display());
    } else if !unit.object.exists() {
        fail!(Input, [format!("{name} wrote no object; "), CC, " takes a C compiler with GCC's flags"]);
    }
    compiler.check_object.iter().try_for_each(|check| check(&unit.object, compiler))?;
    observer(Event::Step);
    Ok(())
}

fn show(outcome: &Output, observer: Observer) {
    observer(Event::Diagnostics(&String::from_utf8_lossy(&[&outcome.stdout[..], &outcome.stderr].concat())));
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).cannot("read", path)
}

fn write(path: &Path, contents: &[u8]) -> Result<()> {
    fs::write(path, contents).cannot("write", path)
}
