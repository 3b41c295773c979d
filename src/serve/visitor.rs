//! Who is asking, and in what form they want the answer.

use std::net::IpAddr;

use axum::http::{HeaderMap, HeaderName, header};

const BROWSER_COOKIE: &str = "labcheck-browser";
const PASS_COOKIE: &str = "labcheck-pass";

pub struct Visitor {
    pub address: IpAddr,
    pub browser: Option<u128>,
    /// Left by an earlier, right course code.
    pass: Option<blake3::Hash>,
    pub wants: Wants,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wants {
    Json,
    /// A browser, which shows a page while it is still arriving.
    LivePage,
    WholePage,
}

impl Visitor {
    pub fn new(peer: IpAddr, headers: &HeaderMap) -> Self {
        let cookie = |name: &str| {
            items(headers, header::COOKIE, ';')
                .find_map(|item| item.strip_prefix(name)?.strip_prefix('='))
        };
        // Only a proxy on this machine is believed, and only for the entry that it added.
        let forwarded = items(headers, HeaderName::from_static("x-forwarded-for"), ',')
            .last()
            .filter(|_| peer.to_canonical().is_loopback());
        let wants = items(headers, header::ACCEPT, ',').find_map(|item| {
            match item.split(';').next()?.trim().to_ascii_lowercase().as_str() {
                "application/json" => Some(Wants::Json),
                "text/html" => Some(Wants::LivePage),
                _ => None,
            }
        });
        Self {
            address: forwarded.and_then(|address| address.parse().ok()).unwrap_or(peer),
            browser: cookie(BROWSER_COOKIE).and_then(|id| u128::from_str_radix(id, 16).ok()),
            pass: cookie(PASS_COOKIE).and_then(|pass| pass.parse().ok()),
            wants: wants.unwrap_or(Wants::WholePage),
        }
    }

    /// Right or wrong.
    pub fn has_pass(&self) -> bool {
        self.pass.is_some()
    }

    /// The cookie that tells a new browser from its neighbours.
    pub fn welcome(&self) -> Option<String> {
        let id = || format!("{:x}", rand::random::<u128>());
        self.browser.is_none().then(|| cookie(BROWSER_COOKIE, &id()))
    }
}

fn items(headers: &HeaderMap, name: HeaderName, separator: char) -> impl Iterator<Item = &str> {
    let values = headers.get_all(name).into_iter();
    let items =
        values.flat_map(move |value| value.as_bytes().split(move |b| *b == separator as u8));
    items.filter_map(|item| str::from_utf8(item).ok()).map(str::trim)
}

fn cookie(name: &str, value: &str) -> String {
    format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax")
}

/// The course code. Hashes compare in constant time, and keep the code itself out of the cookie.
pub struct CourseCode {
    pass: blake3::Hash,
}

impl CourseCode {
    pub fn new(code: &str) -> Self {
        Self { pass: pass(code) }
    }

    /// Anyone can make the cookie for a guess, so this is asked only within the rate limit.
    pub fn admits(&self, visitor: &Visitor, typed: &str) -> bool {
        visitor.pass == Some(self.pass) || pass(typed) == self.pass
    }

    /// The cookie that saves typing it again.
    pub fn cookie(&self) -> String {
        cookie(PASS_COOKIE, &self.pass.to_hex())
    }
}

/// The same after a restart. A phone adds a capital and a space unasked.
fn pass(code: &str) -> blake3::Hash {
    blake3::derive_key("labcheck course code", code.trim().to_lowercase().as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::for_all;

    fn visitor(peer: &str, headers: &[(&'static str, &[u8])]) -> Visitor {
        let headers = headers.iter().filter_map(|(name, value)| {
            Some((HeaderName::from_static(name), HeaderValue::from_bytes(value).ok()?))
        });
        Visitor::new(peer.parse().unwrap(), &headers.collect())
    }

    #[test]
    fn only_a_local_proxy_may_name_the_address() {
        let headers = [("x-forwarded-for", &b"192.0.2.7, 192.0.2.8"[..])];
        assert_eq!(visitor("127.0.0.1", &headers).address.to_string(), "192.0.2.8");
        assert_eq!(visitor("192.0.2.1", &headers).address.to_string(), "192.0.2.1");
    }

    #[test]
    fn other_sites_cookies_are_passed_over() {
        let headers = [("cookie", &b"name=\xe9; labcheck-browser=ff; b=c"[..])];
        assert_eq!(visitor("::1", &headers).browser, Some(255));
    }

    #[test]
    fn noise_in_the_headers_opens_nothing() {
        for_all(256, prop::collection::vec(32..=255u8, 0..80), |noise| {
            let cookie = [b"labcheck-pass=", &noise[..]].concat();
            let headers = [("cookie", &*cookie), ("accept", &noise), ("x-forwarded-for", &noise)];
            assert!(!CourseCode::new("word").admits(&visitor("::1", &headers), ""));
        });
    }
}
