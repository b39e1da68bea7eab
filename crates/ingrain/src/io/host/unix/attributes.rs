//! A file's owner, permissions and attributes, and copying them to the file that replaces it.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

use xattr::FileExt;

const SET_USER_ID: u32 = 0o4000;
const SET_GROUP_ID: u32 = 0o2000;

/// The mode to create a copy with; the umask then applies.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o777
}

/// Gives `new` the owner, extended attributes and mode of `old`, and returns what the system did
/// not allow. The order matters: a change of owner clears capabilities and set-user-ID bits.
pub fn inherit(new: &File, old: &File, metadata: &Metadata) -> io::Result<Vec<String>> {
    let mut lost = Vec::new();
    let mut mode = metadata.mode() & 0o7777;
    let ids = [("owner", Some(metadata.uid()), None, SET_USER_ID), ("group", None, Some(metadata.gid()), SET_GROUP_ID)];
    for (what, user, group, set_id) in ids {
        if let Err(error) = fchown(new, user, group) {
            lost.push(format!("its {what}: {error}"));
            // With the bit kept, the program would run as the user or group that updated it.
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
