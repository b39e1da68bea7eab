//! The marks of a private key.

use alloc::vec::Vec;

use memchr::{memchr, memmem};

/// Whether a file holds a private key as PEM, OpenSSH, OpenPGP, PuTTY, DER, PKCS #12 or a Java key store.
pub fn holds_private_key(file: &[u8]) -> bool {
    match file {
        // UTF-16, as Windows PowerShell's `>` writes.
        [0xff, 0xfe, text @ ..] => has_pem_key(&text.iter().copied().step_by(2).collect::<Vec<_>>()),
        // A Java key store whose first entry is a key.
        [0xfe, 0xed, 0xfe, 0xed, _, _, _, _, _, _, _, _, 0, 0, 0, 1, ..] => true,
        _ => file.starts_with(b"PuTTY-User-Key-File-") || is_der_key(file) || has_pem_key(file),
    }
}

fn is_der_key(file: &[u8]) -> bool {
    /// The OID of PKCS #12's pkcs8ShroudedKeyBag. A store of certificates alone has none.
    const KEY_BAG: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x02";
    let fields = match file {
        [0x30, 0x82, high, low, rest @ ..] if usize::from(u16::from_be_bytes([*high, *low])) == rest.len() => rest,
        [0x30, 0x81, len, rest @ ..] | [0x30, len, rest @ ..] if usize::from(*len) == rest.len() => rest,
        _ => return false,
    };
    // Each starts with its version, which no certificate or public key does: PKCS #8, RSA, elliptic curve, PKCS #12.
    match fields {
        [2, 1, 0, 0x30, _, 6, ..] | [2, 1, 0, 2, 0x81 | 0x82, ..] | [2, 1, 1, 4, 32 | 48 | 66, ..] => true,
        [2, 1, 3, ..] => memmem::find(fields, KEY_BAG).is_some(),
        _ => false,
    }
}

/// Code that parses keys has the markers too, and manuals put a few letters between them. So the body must be there.
fn has_pem_key(file: &[u8]) -> bool {
    const MARK: &[u8] = b"PRIVATE KEY";
    /// The base64 of the shortest key, an Ed25519 one.
    const SHORTEST: usize = 64;
    let least = if file.trim_ascii_end().ends_with(b"-----") { 1 } else { SHORTEST };
    let mut bodies = memmem::find_iter(file, MARK).filter_map(|at| {
        let rest = &file[at + MARK.len()..];
        rest.strip_prefix(b"-----").or(rest.strip_prefix(b" BLOCK-----"))
    });
    // Cryptographic libraries hold keys for their self-tests.
    bodies.any(|body| base64_len(body) >= Some(least)) && memchr(0, file).is_none()
}

/// The number of base64 digits before the end marker, if nothing else is there but headers and line ends.
fn base64_len(body: &[u8]) -> Option<usize> {
    const HEADERS: [&str; 4] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
    let mut len = 0;
    let mut is_header = false;
    let mut rest = body;
    while !rest.starts_with(b"-----") {
        is_header |= len == 0 && HEADERS.iter().any(|header| rest.starts_with(header.as_bytes()));
        rest = match rest {
            // JSON and source code escape their line ends.
            [b'\n' | b'\r', rest @ ..] | [b'\\', b'n' | b'r', rest @ ..] => {
                is_header = false;
                rest
            }
            [byte, rest @ ..] if is_header || b" \t\\".contains(byte) => rest,
            [byte, rest @ ..] if byte.is_ascii_alphanumeric() || b"+/=".contains(byte) => {
                len += 1;
                rest
            }
            _ => return None,
        };
    }
    rest.starts_with(b"-----END").then_some(len)
}
