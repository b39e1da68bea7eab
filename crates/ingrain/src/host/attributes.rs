//! What a file has beside its bytes, and hands on to the file that replaces it.

use std::fs::{File, Metadata};
use std::io;

/// The mode to create a copy with; the umask then applies.
#[cfg(unix)]
pub fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o777
}

#[cfg(not(unix))]
pub fn mode(_: &Metadata) -> u32 {
    0
}

/// Gives `new` the owner, extended attributes and mode of `old`, and returns what the system did
/// not allow. The order matters: a change of owner clears capabilities and set-user-ID bits.
#[cfg(unix)]
pub fn inherit(new: &File, old: &File, metadata: &Metadata) -> io::Result<Vec<String>> {
    use std::fs::Permissions;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    use xattr::FileExt;

    const SET_USER_ID: u32 = 0o4000;
    const SET_GROUP_ID: u32 = 0o2000;

    let (mut lost, mut mode) = (Vec::new(), metadata.mode() & 0o7777);
    let ids = [("owner", Some(metadata.uid()), None, SET_USER_ID), ("group", None, Some(metadata.gid()), SET_GROUP_ID)];
    for (what, user, group, set_id) in ids {
        if let Err(error) = fchown(new, user, group) {
            lost.push(format!("its {what}: {error}"));
            // The program would run as us instead.
            mode &= !set_id;
        }
    }
    // The folder may have given the new file an access list that the old one did not have.
    let _had_none = new.remove_xattr("system.posix_acl_access");
    for name in old.list_xattr().into_iter().flatten() {
        let copy = |value: Option<Vec<u8>>| value.map_or(Ok(()), |value| new.set_xattr(&name, &value));
        if let Err(error) = old.get_xattr(&name).and_then(copy) {
            lost.push(format!("its attribute {}: {error}", name.display()));
        }
    }
    new.set_permissions(Permissions::from_mode(mode))?;
    Ok(lost)
}

#[cfg(not(unix))]
pub fn inherit(new: &File, _old: &File, metadata: &Metadata) -> io::Result<Vec<String>> {
    new.set_permissions(metadata.permissions()).map(|()| Vec::new())
}

/// Whether a file can have just this name. Windows reads some as a device, a stream or another name.
pub fn is_plain_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let is_port = (stem.starts_with("COM") || stem.starts_with("LPT")) && stem.chars().count() == 4;
    let is_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || is_port && stem.ends_with(char::is_numeric);
    !cfg!(windows) || !(is_device || name.contains(':') || name.ends_with(['.', ' ']))
}
