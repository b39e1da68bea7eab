//! What a client prefers: `Accept` and `Accept-Encoding` (RFC 9110, sections 12.4 and 12.5).

use http::header::{ACCEPT, ACCEPT_ENCODING};
use http::{HeaderMap, HeaderName, HeaderValue};

use crate::coding::Coding;

/// A q-value in thousandths. 0 means "not acceptable".
pub(crate) type Weight = u16;

/// The members of a comma-separated list, which may be spread over several lines.
pub(crate) fn members(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &[u8]> {
    let lines = headers.get_all(name).into_iter();
    lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).map(<[u8]>::trim_ascii)
}

/// Each name with its weight. A member whose weight is malformed is left out.
fn weighted(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = (&[u8], Weight)> {
    members(headers, name).filter_map(|member| {
        let mut parts = member.split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
        let name = parts.next().filter(|name| !name.is_empty())?;
        let Some(q) = parts.find_map(|part| part.strip_prefix(b"q=").or(part.strip_prefix(b"Q="))) else {
            return Some((name, 1000));
        };
        let q = str::from_utf8(q).ok()?.parse::<f32>().ok().filter(|q| (0.0..=1.0).contains(q))?;
        Some((name, (q * 1000.0).round() as Weight))
    })
}

/// A request's `Accept-Encoding`.
#[derive(Default)]
pub(crate) struct AcceptedCodings {
    named: [Option<Weight>; Coding::ALL.len()],
    identity: Option<Weight>,
    others: Option<Weight>,
}

impl AcceptedCodings {
    pub fn of(headers: &HeaderMap) -> Self {
        let mut accepted = Self::default();
        for (name, weight) in weighted(headers, ACCEPT_ENCODING) {
            match Coding::named(name) {
                Some(coding) => accepted.named[coding as usize] = Some(weight),
                None if name == b"*" => accepted.others = Some(weight),
                None if name.eq_ignore_ascii_case(b"identity") => accepted.identity = Some(weight),
                None => {}
            }
        }
        accepted
    }

    /// `None` is identity. Unless the client speaks of it, that is acceptable, and comes last.
    ///
    /// With no header at all the RFC allows any coding, but clients that send none, as curl does, decode none.
    pub fn weight(&self, coding: Option<Coding>) -> Weight {
        match coding {
            Some(coding) => self.named[coding as usize].or(self.others).unwrap_or(0),
            None => self.identity.or(self.others).unwrap_or(1),
        }
    }
}

pub(crate) fn refuses_identity(headers: &HeaderMap) -> bool {
    // A fast path: it takes a q-value to refuse anything, and browsers send none.
    headers.get_all(ACCEPT_ENCODING).iter().any(|line| line.as_bytes().contains(&b'='))
        && AcceptedCodings::of(headers).weight(None) == 0
}

/// The headers that [`is_navigation`] reads, for `Vary`.
pub(crate) const NAVIGATION_HEADERS: &str = "accept, sec-fetch-dest, sec-fetch-mode";

/// Whether the client is opening a page, and not loading a part of one. The path cannot tell: a route may end in `.js`,
/// and a missing file in anything.
pub(crate) fn is_navigation(headers: &HeaderMap) -> bool {
    let [destination, mode] =
        ["sec-fetch-dest", "sec-fetch-mode"].map(|name| headers.get(name).map(HeaderValue::as_bytes));
    match (destination, mode) {
        (Some(b"document" | b"iframe" | b"frame"), _) => true,
        // A service worker passes a navigation on as `empty`.
        (None | Some(b"empty"), Some(b"navigate")) => true,
        // Browsers send neither header over plain HTTP, but only a navigation asks for HTML by name.
        (None | Some(b"empty"), None | Some(b"same-origin")) => {
            let best = weighted(headers, ACCEPT).map(|(_, weight)| weight.max(1)).max();
            weighted(headers, ACCEPT)
                .any(|(name, weight)| name.eq_ignore_ascii_case(b"text/html") && Some(weight) == best)
        }
        _ => false,
    }
}
