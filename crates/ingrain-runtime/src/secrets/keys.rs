//! The marks of a private key.

use alloc::vec::Vec;

use memchr::{memchr, memmem};

/// The OID of the cipher for the keys in a Java key store.
const JAVA_KEY_PROTECTOR: &[u8] = b"\x2b\x06\x01\x04\x01\x2a\x02\x11\x01\x01";

/// Whether a file holds a private key as PEM, OpenSSH, OpenPGP, PuTTY, age, DER, PKCS #12 or a Java key store.
pub fn holds_private_key(file: &[u8]) -> bool {
    match file {
        // UTF-16, as Windows PowerShell's `>` writes.
        [0xff, 0xfe, text @ ..] | [0xfe, 0xff, _, text @ ..] => {
            has_pem_key(&text.iter().copied().step_by(2).collect::<Vec<_>>())
        }
        [0xfe, 0xed, 0xfe, 0xed, entries @ ..] => memmem::find(entries, JAVA_KEY_PROTECTOR).is_some(),
        [0x94, len, packet @ ..] => is_openpgp_key(packet, (*len).into()),
        [0x95, high, low, packet @ ..] => is_openpgp_key(packet, u16::from_be_bytes([*high, *low]).into()),
        _ => file.starts_with(b"PuTTY-User-Key-File-") || is_age_key(file) || is_der_key(file) || has_pem_key(file),
    }
}

/// A secret key packet of version 4, which a user id packet follows.
fn is_openpgp_key(packet: &[u8], len: usize) -> bool {
    packet.first() == Some(&4) && packet.get(len) == Some(&0xb4)
}

/// age-keygen writes two comments first.
fn is_age_key(file: &[u8]) -> bool {
    const MARK: &[u8] = b"AGE-SECRET-KEY-1";
    file.starts_with(MARK) || file.starts_with(b"# created: ") && memmem::find(file, MARK).is_some()
}

fn is_der_key(file: &[u8]) -> bool {
    /// How the OIDs of PKCS #12's bags start. Bags 1 and 2 hold keys: a store of certificates alone has neither.
    const BAG: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01";
    /// The OID of PBES2, with its tag and length.
    const ENCRYPTED: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05\x0d";
    let fields = match file {
        // Firefox and Bouncy Castle state no length.
        [0x30, 0x80, rest @ .., 0, 0] => rest,
        [0x30, 0x82, high, low, rest @ ..] if usize::from(u16::from_be_bytes([*high, *low])) == rest.len() => rest,
        [0x30, 0x81, len, rest @ ..] | [0x30, len, rest @ ..] if usize::from(*len) == rest.len() => rest,
        _ => return false,
    };
    // Each starts with its version, which no certificate or public key does: PKCS #8, RSA, elliptic curve, PKCS #12.
    match fields {
        [2, 1, 0, 0x30, _, 6, ..] | [2, 1, 0, 2, 0x81 | 0x82, ..] | [2, 1, 1, 4, 32 | 48 | 66, ..] => true,
        [2, 1, 3, ..] => memmem::find_iter(fields, BAG).any(|at| matches!(fields.get(at + BAG.len()), Some(1 | 2))),
        // An encrypted PKCS #8 key starts with its cipher instead.
        [0x30, _, cipher @ ..] => cipher.starts_with(ENCRYPTED),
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
