//! Who may write to a folder.

use std::fs::File;
use std::mem;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{ERROR_SUCCESS, GENERIC_ALL, GENERIC_WRITE, LocalFree};
use windows_sys::Win32::Security::Authorization::{GetSecurityInfo, SE_FILE_OBJECT};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACL, DACL_SECURITY_INFORMATION, EqualSid, GetAce, GetSidIdentifierAuthority,
    GetTokenInformation, IsWellKnownSid, OWNER_SECURITY_INFORMATION, PSID, SECURITY_MAX_SID_SIZE, TOKEN_QUERY,
    TOKEN_USER, TokenUser, WinBuiltinAdministratorsSid, WinLocalSystemSid,
};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_APPEND_DATA, FILE_DELETE_CHILD, FILE_WRITE_DATA, WRITE_DAC, WRITE_OWNER,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

const ACCESS_ALLOWED_ACE_TYPE: u8 = 0;
const WRITING: u32 = FILE_WRITE_DATA
    | FILE_APPEND_DATA
    | FILE_DELETE_CHILD
    | DELETE
    | WRITE_DAC
    | WRITE_OWNER
    | GENERIC_WRITE
    | GENERIC_ALL;

/// Whether only this user, and those who could do anything anyway, own the folder or may write to it.
pub(super) fn is_private(folder: &File) -> bool {
    #[repr(C)]
    struct User(TOKEN_USER, [u8; SECURITY_MAX_SID_SIZE as usize]);

    let [mut token, mut owner, mut security] = [null_mut(); 3];
    let mut list = null_mut();
    let wanted = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    // SAFETY: zeros are a valid `User`. Each call gets places of the size that it is told, and a result is used only
    // after success. `owner` and `list` point into `security`, which is freed last.
    unsafe {
        if OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token) == 0 {
            return false;
        }
        let _closes_the_token = OwnedHandle::from_raw_handle(token);
        let mut user: User = mem::zeroed();
        let (handle, none) = (folder.as_raw_handle(), null_mut());
        if GetTokenInformation(token, TokenUser, (&raw mut user).cast(), size_of::<User>() as u32, &mut 0) == 0
            || GetSecurityInfo(handle, SE_FILE_OBJECT, wanted, &mut owner, none, &mut list, none.cast(), &mut security)
                != ERROR_SUCCESS
        {
            return false;
        }
        // With no list at all, everyone may write.
        let user = user.0.User.Sid;
        let is_private =
            !owner.is_null() && !list.is_null() && is_trusted(owner, user) && has_only_trusted_writers(list, user);
        LocalFree(security);
        is_private
    }
}

/// # Safety
///
/// The list and the account must be valid.
unsafe fn has_only_trusted_writers(list: *const ACL, user: PSID) -> bool {
    // SAFETY: the caller's promise. Every entry starts with its type, and one of this type has that layout.
    unsafe {
        (0..(*list).AceCount).all(|position| {
            let mut entry = null_mut();
            let is_found = GetAce(list, position.into(), &mut entry) != 0;
            let grant: *mut ACCESS_ALLOWED_ACE = entry.cast();
            is_found
                && ((*grant).Header.AceType != ACCESS_ALLOWED_ACE_TYPE
                    || (*grant).Mask & WRITING == 0
                    || is_trusted((&raw mut (*grant).SidStart).cast(), user))
        })
    }
}

/// Authority 3 stands for the owner, and 15 for the capabilities of apps, which Windows grants in every profile.
///
/// # Safety
///
/// Both accounts must be valid.
unsafe fn is_trusted(account: PSID, user: PSID) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        EqualSid(account, user) != 0
            || [WinLocalSystemSid, WinBuiltinAdministratorsSid].into_iter().any(|it| IsWellKnownSid(account, it) != 0)
            || matches!((*GetSidIdentifierAuthority(account)).Value[5], 3 | 15)
    }
}
