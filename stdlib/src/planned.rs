//! Modules of upstream NURL's library that this one does not have.

const STD: &str = "aes_gcm arena bigint bitset btree chacha20poly1305 csr decimal deflate dns dos \
    ecdsa_p256 ed25519 fft fswatch hash_blake2b hash_blake3 hash_sha3 hash_sha3x4 hash_xxh64 hkdf \
    lifeguard lru minisign mldsa mlkem modinv net_sim ordmap p256_field p256_scalar p384_field \
    pbkdf2 pfile pkey pool progress quic_client quic_conn quic_frame quic_packet quic_recovery \
    quic_rxbuf quic_server quic_tls quic_tp quic_varint rsa rsa_mont scrypt signal slhdsa subtle \
    supervisor swim sysinfo term tls tls_server tls_verify udp unicat unixsock url x25519 x509 \
    x509_gen zstd";

const EXT: &str = "anthropic cbor cluster compress cookies credentials crypto dchannel http \
    http2_client http2_conn http2_frame http2_hpack http2_server http3_client http3_conn \
    http3_frame http3_qpack http3_server http_auth http_cli http_cli_types http_full http_json \
    http_jwt http_middleware http_multipart http_proxy http_pure http_request http_response \
    http_router http_server http_static jwt lockfile manifest mcp mcp_auth mcp_client mcp_http \
    mcp_registry mcp_search mcp_server mcp_session mcp_stdio mcp_tasks mqtt msgpack nurldoc \
    pkg_fetch pkg_publish postgres protobuf registry_fetch registry_id registry_index \
    registry_trust resolver semver serde smtp sqlite tar toml toolchain update_check uuid \
    websocket xml yaml zip";

/// Whether `path`, such as `std/tls.nu` or `std/tls`, names an upstream module that is missing here.
pub fn is_planned(path: &str) -> bool {
    let (names, module) = match path.strip_suffix(".nu").unwrap_or(path).split_once('/') {
        Some(("std", module)) => (STD, module),
        Some(("ext", module)) => (EXT, module),
        _ => return false,
    };
    names.split(' ').any(|name| name == module)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_missing_modules_are_planned() {
        assert!(is_planned("std/tls.nu") && is_planned("ext/postgres"));
        assert!(!is_planned("ext/tls.nu") && !is_planned("std/nothing.nu") && !is_planned("std/"));
        assert!(crate::FILES.iter().all(|(path, _)| !is_planned(path)));
    }
}
