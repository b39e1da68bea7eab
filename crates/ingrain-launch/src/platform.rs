//! The targets that can run a launcher.

use ingrain::toolkit::{System, join_slices};
use ingrain::{Result, Target, fail};

/// The oldest systems that a program runs on, unless its triple names a version.
const OLDEST_GLIBC: &str = "2.17";
const OLDEST_MACOS: (u8, u8) = (11, 0);

/// A target that can run a launcher.
#[derive(Clone, Debug)]
pub struct Platform {
    pub target: Target,
    pub system: System,
    /// `None` where building with zig has not been tried.
    pub zig_triple: Option<String>,
}

impl Platform {
    /// One for each target, or this machine's if there is none. Several must be able to share a fat file.
    pub fn of(targets: &[Target]) -> Result<Vec<Self>> {
        if targets.is_empty() {
            return Self::of(&[Target::host()?]);
        }
        join_slices(targets, |_| Ok(Vec::new()))?;
        targets.iter().map(Self::of_one).collect()
    }

    /// Refuses a target with no operating system, or with one that starts no plain programs.
    pub fn of_one(target: &Target) -> Result<Self> {
        let Some(system) = target.system() else {
            fail!(Usage, "a one-file program needs Linux, Windows, macOS or another Unix, and {target} is none of them")
        };
        let name = target.to_string().to_ascii_lowercase();
        let zig_system = match (system, name.rsplit('-').next().unwrap_or_default()) {
            (System::StaticLinux, _) => Some("linux-musl".to_owned()),
            (System::Linux, "linux" | "gnu") => Some(format!("linux-gnu.{OLDEST_GLIBC}")),
            (System::Linux, environment) => environment.starts_with("gnu.").then(|| format!("linux-{environment}")),
            (System::Windows, _) => Some("windows-gnu".to_owned()),
            (System::MacOs, _) => {
                let (major, minor) = target.oldest_apple_system().unwrap_or_default().max(OLDEST_MACOS);
                Some(format!("macos.{major}.{minor}"))
            }
            (System::OtherUnix, _) => None,
        };
        let zig_triple = target.desktop_machine().zip(zig_system).map(|(machine, rest)| format!("{machine}-{rest}"));
        Ok(Self { target: target.clone(), system, zig_triple })
    }
}
