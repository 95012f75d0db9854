use sha2::{Digest, Sha256};

/// SHA-256 in hex: the hash that stored formats use.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes.as_ref()))
}
