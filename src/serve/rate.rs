//! How often one visitor may upload.
//!
//! A whole campus may share one address, so the tight limit is on the browser, known by its cookie.
//! A cookie is easily dropped, so the address has a limit too, wide enough for a lecture hall.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use super::refusal::Refusal;

const MINUTE: Duration = Duration::from_secs(60);
const BROWSERS_AN_ADDRESS: u32 = 30;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Client {
    Browser(u128),
    Address(IpAddr),
}

pub struct Rate {
    per_minute: u32,
    /// When each client's uploads so far are paid off. It may run up to a minute ahead.
    busy_until: HashMap<Client, Instant>,
}

impl Rate {
    pub fn new(per_minute: u16) -> Self {
        Self { per_minute: per_minute.into(), busy_until: HashMap::new() }
    }

    /// A refused upload is not counted, so one eager student cannot use up the address.
    pub fn admit(
        &mut self,
        browser: Option<u128>,
        address: IpAddr,
        now: Instant,
    ) -> Result<(), Refusal> {
        self.busy_until.retain(|_, until| *until > now);
        let browser = browser.map(|id| (Client::Browser(id), self.per_minute));
        let address = (Client::Address(network(address)), self.per_minute * BROWSERS_AN_ADDRESS);
        let mut charges = Vec::new();
        for (client, per_minute) in browser.into_iter().chain([address]) {
            let until = *self.busy_until.get(&client).unwrap_or(&now) + MINUTE / per_minute;
            if until > now + MINUTE {
                return Err(Refusal::TooOften {
                    shared: matches!(client, Client::Address(_)),
                    per_minute,
                    seconds: (until - now - MINUTE).as_secs_f64().ceil() as u64,
                });
            }
            charges.push((client, until));
        }
        self.busy_until.extend(charges);
        Ok(())
    }
}

/// One IPv6 host can use any address of its /64.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn an_eager_browser_waits_and_its_neighbour_does_not() {
        let (mut rate, now, campus) = (Rate::new(2), Instant::now(), address("192.0.2.1"));
        let admitted = (0..100).filter(|_| rate.admit(Some(1), campus, now).is_ok()).count();
        assert_eq!(admitted, 2);
        let refusal = Refusal::TooOften { shared: false, per_minute: 2, seconds: 30 };
        assert_eq!(rate.admit(Some(1), campus, now), Err(refusal));
        assert_eq!(rate.admit(Some(2), campus, now), Ok(()));
        assert_eq!(rate.admit(Some(1), campus, now + MINUTE / 2), Ok(()));
    }

    #[test]
    fn new_cookies_and_ipv6_addresses_do_not_lift_the_limit() {
        let (mut rate, now) = (Rate::new(2), Instant::now());
        let host = |n: u128| address(&format!("2001:db8::{n}"));
        assert_eq!((0..100).filter(|n| rate.admit(Some(*n), host(*n), now).is_ok()).count(), 60);
        assert_eq!(rate.admit(None, address("2001:db8:1::1"), now), Ok(()));
    }

    #[test]
    fn idle_clients_are_forgotten() {
        let (mut rate, now) = (Rate::new(2), Instant::now());
        rate.admit(Some(1), address("192.0.2.1"), now).unwrap();
        rate.admit(None, address("192.0.2.2"), now + MINUTE).unwrap();
        assert_eq!(rate.busy_until.len(), 1);
    }
}
