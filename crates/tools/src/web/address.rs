//! Which addresses belong to the internet, and not to this machine or its networks.

use std::net::{IpAddr, Ipv4Addr};

/// Each a network, and the length of its prefix.
const PRIVATE: [([u8; 4], u32); 11] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    // Azure's own services answer here.
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([224, 0, 0, 0], 3),
];

/// An IPv6 address that stands for an IPv4 one is judged as that.
pub fn is_public_address(address: IpAddr) -> bool {
    let inner = |high: u16, low: u16| IpAddr::V4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_within = |(network, length): &([u8; 4], u32)| {
                (address.to_bits() ^ u32::from_be_bytes(*network)).leading_zeros() >= *length
            };
            !PRIVATE.iter().any(is_within)
        }
        IpAddr::V6(address) => match address.segments() {
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => is_public_address(inner(high, low)),
            [0x2001, 0, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}
