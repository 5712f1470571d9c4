// Code generated from wit/ by `make generate`. DO NOT EDIT.

/// Credentials for the tenant's own users. It needs the grant "auth".
///
/// Only hashes are stored, so a secret is seen once. One that is wrong, revoked or expired is none; an outage
/// is an error, and never none. An atomic call may hash, verify, validate and list, and nothing else.
pub mod auth {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Verdict {
        pub valid: bool,
        /// The password is right, and its hash is weaker than a new one would be.
        pub needs_rehash: bool,
    }
    record!(Verdict, size 2, align 1; valid 0 0, needs_rehash 1 1);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Session {
        /// Names the session, and is no secret.
        pub id: String,
        pub subject: String,
        pub data: Vec<u8>,
        pub created_at: crate::Timestamp,
        /// When it ends however much it is used.
        pub expires_at: crate::Timestamp,
        /// When it ends unless it is used.
        pub idle_expires_at: crate::Timestamp,
    }
    record!(Session, size 48, align 8; id 0 0, subject 8 2, data 16 4, created_at 24 6, expires_at 32 7, idle_expires_at 40 8);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct NewSession {
        pub secret: String,
        pub session: Session,
    }
    record!(NewSession, size 56, align 8; secret 0 0, session 8 2);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Key {
        /// Names the key, and is no secret.
        pub id: String,
        pub subject: String,
        pub name: String,
        pub scopes: Vec<String>,
        pub created_at: crate::Timestamp,
        pub expires_at: Option<crate::Timestamp>,
        /// When it was last verified, to within a minute.
        pub used_at: Option<crate::Timestamp>,
    }
    record!(Key, size 72, align 8; id 0 0, subject 8 2, name 16 4, scopes 24 6, created_at 32 8, expires_at 40 9, used_at 56 11);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct NewKey {
        pub secret: String,
        pub key: Key,
    }
    record!(NewKey, size 80, align 8; secret 0 0, key 8 2);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct KeyPage {
        pub keys: Vec<Key>,
        /// Continues the list. Empty after the last page.
        pub cursor: String,
    }
    record!(KeyPage, size 16, align 4; keys 0 0, cursor 8 2);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct NewToken {
        pub secret: String,
        pub expires_at: crate::Timestamp,
    }
    record!(NewToken, size 16, align 8; secret 0 0, expires_at 8 2);

    /// Returns a salted Argon2id hash, as a PHC string. It needs no store.
    pub fn hash_password(password: impl AsRef<[u8]>) -> Result<String, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "hash-password", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            password.as_ref().lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Checks a password. The empty hash, for an unknown user, never matches and takes as long as a real one.
    pub fn verify_password(password: impl AsRef<[u8]>, hash: &str) -> Result<Verdict, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "verify-password", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            password.as_ref().lower(&mut flat[0..]);
            hash.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Starts a session that ends after `idle` without use, or after `ttl`. Zeros are 30 minutes and 12 hours.
    pub fn create_session(subject: &str, data: impl AsRef<[u8]>, idle: std::time::Duration, ttl: std::time::Duration) -> Result<NewSession, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "create-session", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u64, p5: u64, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            subject.lower(&mut flat[0..]);
            data.as_ref().lower(&mut flat[2..]);
            idle.lower(&mut flat[4..]);
            ttl.lower(&mut flat[5..]);
            let returned = allocate(64);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4], flat[5], flat[6] as u32);
            receive(returned)
        }
    }

    /// Looks a session up, and restarts its idle time.
    pub fn validate_session(secret: &str) -> Result<Option<Session>, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "validate-session", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            secret.lower(&mut flat[0..]);
            let returned = allocate(64);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Ends a session, and returns whether it was valid.
    pub fn revoke_session(secret: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "revoke-session", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            secret.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Ends all of a subject's sessions, and returns how many.
    pub fn revoke_sessions(subject: &str) -> Result<i64, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "revoke-sessions", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            subject.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Makes an API key that expires after `ttl`, or never if that is 0.
    pub fn create_key(subject: &str, name: &str, scopes: &[&str], ttl: std::time::Duration) -> Result<NewKey, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "create-key", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u64, p7: u32));
        let mut flat = [0u64; 8];
        unsafe {
            subject.lower(&mut flat[0..]);
            name.lower(&mut flat[2..]);
            scopes.lower(&mut flat[4..]);
            ttl.lower(&mut flat[6..]);
            let returned = allocate(88);
            flat[7] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6], flat[7] as u32);
            receive(returned)
        }
    }

    /// Looks a key up. Its scopes are the caller's to check.
    pub fn verify_key(secret: &str) -> Result<Option<Key>, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "verify-key", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            secret.lower(&mut flat[0..]);
            let returned = allocate(88);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Lists a subject's keys, or all for the empty subject, in the order of their ids. A limit of 0 is 100.
    pub fn list_keys(subject: &str, cursor: &str, limit: i32) -> Result<KeyPage, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "list-keys", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            subject.lower(&mut flat[0..]);
            cursor.lower(&mut flat[2..]);
            limit.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }

    /// Ends a key if it is the subject's, or anyone's for the empty subject, and returns whether it did.
    pub fn revoke_key(id: &str, subject: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "revoke-key", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            id.lower(&mut flat[0..]);
            subject.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Makes a one-time token. A `ttl` of 0 is 15 minutes.
    pub fn create_token(purpose: &str, payload: impl AsRef<[u8]>, ttl: std::time::Duration) -> Result<NewToken, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "create-token", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u64, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            purpose.lower(&mut flat[0..]);
            payload.as_ref().lower(&mut flat[2..]);
            ttl.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4], flat[5] as u32);
            receive(returned)
        }
    }

    /// Returns a token's payload to one caller only. A wrong purpose consumes nothing.
    pub fn consume_token(purpose: &str, secret: &str) -> Result<Option<Vec<u8>>, crate::types::Error> {
        import!("kiln:host/auth@1.0.0", "consume-token", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            purpose.lower(&mut flat[0..]);
            secret.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }
}

/// The tenant's objects. It needs the grant "blob".
///
/// A write replaces an object whole or not at all. A key is UTF-8 without NUL, of up to 1,024 bytes. `put`
/// and `get` stop at 16 MiB; readers and writers take any size. An atomic call may read, and not write.
pub mod blob {
    use crate::abi::*;

    /// A download has the first three as headers. Each may be empty.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Attributes {
        pub content_type: String,
        pub cache_control: String,
        pub content_disposition: String,
        pub metadata: crate::types::Metadata,
    }
    record!(Attributes, size 32, align 4; content_type 0 0, cache_control 8 2, content_disposition 16 4, metadata 24 6);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Summary {
        pub key: String,
        pub size: i64,
        /// Opaque. It changes with every write.
        pub etag: String,
        pub modified_at: crate::Timestamp,
    }
    record!(Summary, size 32, align 8; key 0 0, size 8 2, etag 16 3, modified_at 24 5);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Info {
        pub summary: Summary,
        /// In hex. Empty only after a native upload that named none.
        pub sha256: String,
        pub attributes: Attributes,
    }
    record!(Info, size 72, align 8; summary 0 0, sha256 32 6, attributes 40 8);

    /// Decided when a write commits. One that does not hold is `precondition`.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Conditions {
        pub if_absent: bool,
        /// The ETag that the object must have, or empty.
        pub if_match: String,
    }
    record!(Conditions, size 12, align 4; if_absent 0 0, if_match 4 1);

    /// An object that is about to be written.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Target {
        pub key: String,
        pub attributes: Attributes,
        pub conditions: Conditions,
        /// In hex, or empty. A body with another digest is `invalid`.
        pub sha256: String,
    }
    record!(Target, size 60, align 4; key 0 0, attributes 8 2, conditions 40 10, sha256 52 13);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Object {
        pub info: Info,
        pub body: Vec<u8>,
    }
    record!(Object, size 80, align 8; info 0 0, body 72 16);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Reader {
        pub handle: u32,
        pub info: Info,
    }
    record!(Reader, size 80, align 8; handle 0 0, info 8 1);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Page {
        pub objects: Vec<Summary>,
        /// Continues the list. Empty after the last page.
        pub cursor: String,
    }
    record!(Page, size 16, align 4; objects 0 0, cursor 8 2);

    /// A bearer credential for one key and method.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Presigned {
        pub url: String,
        pub expires_at: crate::Timestamp,
        /// Completes a native upload, and is otherwise empty.
        pub upload: String,
    }
    record!(Presigned, size 24, align 8; url 0 0, expires_at 8 2, upload 16 3);

    pub fn put(target: &Target, body: impl AsRef<[u8]>) -> Result<Info, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "put", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            let params = allocate(68);
            flat[0] = params as u64;
            target.store(params.add(0));
            body.as_ref().store(params.add(60));
            let returned = allocate(80);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Returns at most `length` bytes from `offset`, or none for a miss. A length of 0 is all the rest.
    pub fn get(key: &str, offset: i64, length: i64) -> Result<Option<Object>, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "get", fn import(p0: u32, p1: u32, p2: u64, p3: u64, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            key.lower(&mut flat[0..]);
            offset.lower(&mut flat[2..]);
            length.lower(&mut flat[3..]);
            let returned = allocate(96);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3], flat[4] as u32);
            receive(returned)
        }
    }

    pub fn head(key: &str) -> Result<Option<Info>, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "head", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(88);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Lists the objects whose keys start with `prefix`, in the order of the keys' bytes. The first page
    /// has an empty cursor, and a limit of 0 is 100.
    pub fn list_objects(prefix: &str, cursor: &str, limit: i32) -> Result<Page, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "list-objects", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            prefix.lower(&mut flat[0..]);
            cursor.lower(&mut flat[2..]);
            limit.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }

    /// Removes an object, and does not say whether there was one.
    pub fn delete(key: &str) -> Result<(), crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "delete", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Copies an object with its attributes, or with the given ones instead. An absent source is `not-found`.
    pub fn copy(source: &str, key: &str, attributes: Option<&Attributes>, conditions: &Conditions) -> Result<Info, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "copy", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u32, p9: u32, p10: u32, p11: u32, p12: u32, p13: u32, p14: u32, p15: u32, p16: u32));
        let mut flat = [0u64; 17];
        unsafe {
            source.lower(&mut flat[0..]);
            key.lower(&mut flat[2..]);
            attributes.lower(&mut flat[4..]);
            conditions.lower(&mut flat[13..]);
            let returned = allocate(80);
            flat[16] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32, flat[8] as u32, flat[9] as u32, flat[10] as u32, flat[11] as u32, flat[12] as u32, flat[13] as u32, flat[14] as u32, flat[15] as u32, flat[16] as u32);
            receive(returned)
        }
    }

    /// Opens the object as it is now. An absent one is `not-found`.
    pub fn open(key: &str) -> Result<Reader, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "open", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(88);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Returns at most `max` bytes, and at most 64 KiB, from `offset` in a reader's object. Only past its
    /// last byte does it return none. Reading in order is cheapest.
    pub fn read(handle: u32, offset: i64, max: u32) -> Result<Vec<u8>, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "read", fn import(p0: u32, p1: u64, p2: u32, p3: u32));
        let mut flat = [0u64; 4];
        unsafe {
            handle.lower(&mut flat[0..]);
            offset.lower(&mut flat[1..]);
            max.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[3] = returned as u64;
            import(flat[0] as u32, flat[1], flat[2] as u32, flat[3] as u32);
            receive(returned)
        }
    }

    /// Returns the handle of a writer. Nobody sees the object before `commit`.
    pub fn create(target: &Target) -> Result<u32, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "create", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u32, p9: u32, p10: u32, p11: u32, p12: u32, p13: u32, p14: u32, p15: u32));
        let mut flat = [0u64; 16];
        unsafe {
            target.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[15] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32, flat[8] as u32, flat[9] as u32, flat[10] as u32, flat[11] as u32, flat[12] as u32, flat[13] as u32, flat[14] as u32, flat[15] as u32);
            receive(returned)
        }
    }

    pub fn write(handle: u32, data: impl AsRef<[u8]>) -> Result<(), crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "write", fn import(p0: u32, p1: u32, p2: u32, p3: u32));
        let mut flat = [0u64; 4];
        unsafe {
            handle.lower(&mut flat[0..]);
            data.as_ref().lower(&mut flat[1..]);
            let returned = allocate(32);
            flat[3] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32);
            receive(returned)
        }
    }

    /// Makes a writer's object visible, and frees the handle even if it fails.
    pub fn commit(handle: u32) -> Result<Info, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "commit", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            handle.lower(&mut flat[0..]);
            let returned = allocate(80);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Frees a reader, or abandons a writer. The end of the call does the same.
    pub fn close(handle: u32) -> Result<(), crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "close", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            handle.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Returns a URL for GET and HEAD. A `ttl` of 0 is 15 minutes. A native URL is S3's own.
    pub fn presign_download(key: &str, ttl: std::time::Duration, native: bool) -> Result<Presigned, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "presign-download", fn import(p0: u32, p1: u32, p2: u64, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            key.lower(&mut flat[0..]);
            ttl.lower(&mut flat[2..]);
            native.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Returns a URL for PUT. A `max-bytes` of 0 is the operator's limit. A native upload must be completed.
    pub fn presign_upload(target: &Target, ttl: std::time::Duration, max_bytes: i64, native: bool) -> Result<Presigned, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "presign-upload", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            let params = allocate(88);
            flat[0] = params as u64;
            target.store(params.add(0));
            ttl.store(params.add(64));
            max_bytes.store(params.add(72));
            native.store(params.add(80));
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Checks what was sent to a native URL, and makes it visible.
    pub fn complete_upload(upload: &str) -> Result<Info, crate::types::Error> {
        import!("kiln:host/blob@1.0.0", "complete-upload", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            upload.lower(&mut flat[0..]);
            let returned = allocate(80);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }
}

/// The tenant's config. It needs the grant "config".
///
/// A key is UTF-8 without NUL, of up to 256 bytes, and a value is any bytes, up to 64 KiB. Reads come from
/// the host's cache, which writes refresh and which rides out a short outage. The operator's overrides
/// hide stored values.
pub mod config {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Entry {
        pub key: String,
        pub value: Vec<u8>,
    }
    record!(Entry, size 16, align 4; key 0 0, value 8 2);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Page {
        pub entries: Vec<Entry>,
        /// Continues the list. Empty after the last page.
        pub cursor: String,
    }
    record!(Page, size 16, align 4; entries 0 0, cursor 8 2);

    /// Returns the key's value, or none.
    pub fn get(key: &str) -> Result<Option<Vec<u8>>, crate::types::Error> {
        import!("kiln:host/config@1.0.0", "get", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Returns a value or none for each key, in order.
    pub fn get_many(keys: &[&str]) -> Result<Vec<Option<Vec<u8>>>, crate::types::Error> {
        import!("kiln:host/config@1.0.0", "get-many", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            keys.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Stores a value. The last commit wins.
    pub fn set(key: &str, value: impl AsRef<[u8]>) -> Result<(), crate::types::Error> {
        import!("kiln:host/config@1.0.0", "set", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            key.lower(&mut flat[0..]);
            value.as_ref().lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Removes a key, and returns whether it was stored.
    pub fn delete(key: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/config@1.0.0", "delete", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Lists the entries whose keys start with `prefix`, from the store. A limit of 0 is 100.
    pub fn list(prefix: &str, cursor: &str, limit: i32) -> Result<Page, crate::types::Error> {
        import!("kiln:host/config@1.0.0", "list", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            prefix.lower(&mut flat[0..]);
            cursor.lower(&mut flat[2..]);
            limit.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }
}

/// The operations of native programs that the operator has installed and granted to the tenant. It needs
/// the grant "extension", and is refused in an atomic call.
pub mod extension {
    use crate::abi::*;

    /// Calls an operation. The payload and the answer are the operation's own business, and are 4 MiB at
    /// most. A `timeout` above 0 shortens the operator's. If the program dies or the time runs out after
    /// the operation has begun, the error is `uncertain`.
    pub fn call(name: &str, operation: &str, payload: impl AsRef<[u8]>, timeout: std::time::Duration) -> Result<Vec<u8>, crate::types::Error> {
        import!("kiln:host/extension@1.0.0", "call", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u64, p7: u32));
        let mut flat = [0u64; 8];
        unsafe {
            name.lower(&mut flat[0..]);
            operation.lower(&mut flat[2..]);
            payload.as_ref().lower(&mut flat[4..]);
            timeout.lower(&mut flat[6..]);
            let returned = allocate(32);
            flat[7] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6], flat[7] as u32);
            receive(returned)
        }
    }
}

/// Outbound HTTP, to the hosts in the manifest's `allow_hosts`. It needs no grant, and works in an atomic
/// call, where a rerun repeats it.
///
/// Only `poll` waits, so a guest can have several requests under way. A forbidden host or address is
/// `denied`. A failure of the network or the server is `precondition`, and the server may have acted.
/// Redirects are the guest's to follow.
pub mod fetch {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Request {
        pub method: String,
        /// An absolute http or https URL.
        pub url: String,
        /// At most 64 KiB, counting 32 bytes extra for each field.
        pub headers: Vec<crate::http::Field>,
        /// The whole body, of 1 MiB at most, unless it is streamed.
        pub body: Vec<u8>,
        /// Set if the body follows through `write`: its length, or -1 if that is not known.
        pub streamed: Option<i64>,
    }
    record!(Request, size 48, align 8; method 0 0, url 8 2, headers 16 4, body 24 6, streamed 32 8);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Response {
        pub status: u16,
        /// Such as "HTTP/2.0".
        pub proto: String,
        pub headers: Vec<crate::http::Field>,
        /// The length of the body, or -1 if it is not known.
        pub content_length: i64,
    }
    record!(Response, size 32, align 8; status 0 0, proto 4 1, headers 12 3, content_length 24 5);

    /// Begins a request, and returns its handle.
    pub fn start(request: &Request) -> Result<u32, crate::types::Error> {
        import!("kiln:host/fetch@1.0.0", "start", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u32, p9: u64, p10: u32));
        let mut flat = [0u64; 11];
        unsafe {
            request.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[10] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32, flat[8] as u32, flat[9], flat[10] as u32);
            receive(returned)
        }
    }

    /// Offers the next piece of a streamed body, of 1 MiB at most. False means that it was not taken: poll,
    /// and offer it again. Once the server has stopped listening, it fails.
    pub fn write(handle: u32, piece: &crate::http::Chunk) -> Result<bool, crate::types::Error> {
        import!("kiln:host/fetch@1.0.0", "write", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            handle.lower(&mut flat[0..]);
            piece.lower(&mut flat[1..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Returns the response, or none if it has not come yet.
    pub fn head(handle: u32) -> Result<Option<Response>, crate::types::Error> {
        import!("kiln:host/fetch@1.0.0", "head", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            handle.lower(&mut flat[0..]);
            let returned = allocate(48);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Returns the next piece of the response's body, of 32 KiB at most, or none if it has not come yet. A
    /// body that breaks off is an error, never an early end.
    pub fn read(handle: u32) -> Result<Option<crate::http::Chunk>, crate::types::Error> {
        import!("kiln:host/fetch@1.0.0", "read", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            handle.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Waits until one of the call's requests has moved on since the last poll, or for `patience`.
    pub fn poll(patience: std::time::Duration) -> Result<(), crate::types::Error> {
        import!("kiln:host/fetch@1.0.0", "poll", fn import(p0: u64, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            patience.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0], flat[1] as u32);
            receive(returned)
        }
    }

    /// Frees a handle, and abandons what is unfinished. The end of the call does the same.
    pub fn close(handle: u32) -> Result<(), crate::types::Error> {
        import!("kiln:host/fetch@1.0.0", "close", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            handle.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }
}

/// The tenant's feature flags. It needs the grant "flags".
pub mod feature_flags {
    use crate::abi::*;

    /// Why a flag gave an answer.
    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Reason {
        /// There is no such flag, so it is off and has no value.
        #[default]
        Missing,
        /// The host's environment decided.
        Override,
        /// The flag is off for everyone.
        Disabled,
        /// The flag gives everyone the same.
        Static,
        /// The subject is on the allow list.
        Allowed,
        /// The subject is not on the allow list, and the percentage is 0.
        Excluded,
        /// The subject's place among the percentage or the weights decided.
        Split,
        /// The flag is off because it splits subjects and none was given.
        NoSubject,
    }
    variant!(Reason, size 1, align 1, tag u8; 0 Missing, 1 Override, 2 Disabled, 3 Static, 4 Allowed, 5 Excluded, 6 Split, 7 NoSubject);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Evaluation {
        /// Whether the flag is on for the subject.
        pub on: bool,
        pub variant: String,
        /// The variant's value as JSON: a boolean, a string, a number or an object.
        pub value: String,
        pub reason: Reason,
        /// Whether the flag is from the cache because the store does not answer.
        pub stale: bool,
    }
    record!(Evaluation, size 24, align 4; on 0 0, variant 4 1, value 12 3, reason 20 5, stale 21 6);

    /// Asks a flag about a subject, such as a user's id, which may be empty. Every host gives the same
    /// answer.
    pub fn evaluate(name: &str, subject: &str) -> Result<Evaluation, crate::types::Error> {
        import!("kiln:host/feature-flags@1.0.0", "evaluate", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            name.lower(&mut flat[0..]);
            subject.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }
}

/// The export behind an `[[http]]` route.
pub mod http_handler {
    use crate::abi::*;

    /// A request, without its body: `http.read` gives that.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Request {
        pub method: String,
        /// The path and query as they were sent, less the plugin's prefix. Need not be UTF-8.
        pub target: Vec<u8>,
        pub host: String,
        /// "http" or "https".
        pub scheme: String,
        /// The client's address and port.
        pub remote_addr: String,
        /// Such as "HTTP/1.1".
        pub proto: String,
        /// Fields of one name are adjacent, in the order in which they were sent.
        pub headers: Vec<crate::http::Field>,
        /// The length of the body, or -1 if it is not known.
        pub content_length: i64,
        pub metadata: crate::types::Metadata,
    }
    record!(Request, size 72, align 8; method 0 0, target 8 2, host 16 4, scheme 24 6, remote_addr 32 8, proto 40 10, headers 48 12, content_length 56 14, metadata 64 15);

    #[cfg_attr(target_arch = "wasm32", export_name = "kiln:host/http-handler@1.0.0#handle")]
    unsafe extern "C" fn handle(p0: u32) -> *mut u8 {
        let flat = [p0 as u64];
        let request = Lift::load((flat[0] as *const u8).add(0));
        let timeout = Lift::load((flat[0] as *const u8).add(72));
        release();
        answer::<Result<crate::http::Part, crate::types::Failure>>(crate::dispatch::http_handler_handle(request, timeout))
    }

    #[cfg_attr(target_arch = "wasm32", export_name = "cabi_post_kiln:host/http-handler@1.0.0#handle")]
    extern "C" fn after_handle(_: *mut u8) {
        release();
    }
}

/// The request and the response of the HTTP call in progress. It needs no grant. In any other call its
/// functions fail with `precondition`.
pub mod http {
    use crate::abi::*;

    /// One header line. A name may repeat.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Field {
        pub name: String,
        /// Need not be UTF-8.
        pub value: Vec<u8>,
    }
    record!(Field, size 16, align 4; name 0 0, value 8 2);

    /// The start of a response.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Head {
        /// From 200 to 999.
        pub status: u16,
        /// At most 64 KiB, counting 32 bytes extra for each field.
        pub headers: Vec<Field>,
    }
    record!(Head, size 12, align 4; status 0 0, headers 4 1);

    /// The next piece of a response. The first part has the head, and no other part does.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Part {
        pub head: Option<Head>,
        pub body: Vec<u8>,
    }
    record!(Part, size 24, align 4; head 0 0, body 16 4);

    /// The next piece of a request's body.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Chunk {
        pub data: Vec<u8>,
        /// Set when nothing follows.
        pub end: bool,
    }
    record!(Chunk, size 12, align 4; data 0 0, end 8 2);

    /// Waits for more of the request's body, and returns at most `max` bytes and at most 32 KiB. A body
    /// that breaks off is an error, never an early end.
    pub fn read(max: u32) -> Result<Chunk, crate::types::Error> {
        import!("kiln:host/http@1.0.0", "read", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            max.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Sends a part of the response ahead of the handler's return. With `flush` it goes to the client at
    /// once. A small response needs no `send`: the handler returns it.
    pub fn send(part: &Part, flush: bool) -> Result<(), crate::types::Error> {
        import!("kiln:host/http@1.0.0", "send", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32));
        let mut flat = [0u64; 8];
        unsafe {
            part.lower(&mut flat[0..]);
            flush.lower(&mut flat[6..]);
            let returned = allocate(32);
            flat[7] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32);
            receive(returned)
        }
    }

    /// Says that the response is whole, for a handler that has more to do. A client that leaves after
    /// this does not stop the call. The handler then returns an empty part.
    pub fn end() -> Result<(), crate::types::Error> {
        import!("kiln:host/http@1.0.0", "end", fn import(p0: u32));
        let mut flat = [0u64; 1];
        unsafe {
            let returned = allocate(32);
            flat[0] = returned as u64;
            import(flat[0] as u32);
            receive(returned)
        }
    }
}

/// Which messages each of the tenant's consumers has handled in the last 7 days. It needs the grant "inbox".
pub mod inbox {
    use crate::abi::*;

    /// Records a message as part of an atomic call's commit, and returns false if the consumer has had it
    /// before. In any other call it is `precondition`.
    pub fn first(consumer: &str, id: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/inbox@1.0.0", "first", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            consumer.lower(&mut flat[0..]);
            id.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    pub fn seen(consumer: &str, id: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/inbox@1.0.0", "seen", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            consumer.lower(&mut flat[0..]);
            id.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }
}

/// The export behind a `[[job]]` trigger.
pub mod job_handler {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Retry {
        pub failure: crate::types::Failure,
        /// Replaces the queue's backoff.
        pub delay: Option<std::time::Duration>,
    }
    record!(Retry, size 32, align 8; failure 0 0, delay 16 4);

    /// How an attempt ended. A trap counts as `retry`.
    #[derive(Clone, Debug, PartialEq)]
    pub enum Outcome {
        /// The job succeeded, with this result.
        Done(Vec<u8>),
        /// The attempt failed. The job runs again if it has attempts left.
        Retry(Retry),
        /// The job runs again after this long, and no attempt is spent.
        Snooze(std::time::Duration),
        /// The job is dead, whatever attempts it has left.
        Permanent(crate::types::Failure),
    }
    variant!(Outcome, size 40, align 8, tag u8; 0 Done(value), 1 Retry(value), 2 Snooze(value), 3 Permanent(value));

    #[cfg_attr(target_arch = "wasm32", export_name = "kiln:host/job-handler@1.0.0#handle")]
    unsafe extern "C" fn handle(p0: u32) -> *mut u8 {
        let flat = [p0 as u64];
        let job = Lift::load((flat[0] as *const u8).add(0));
        let timeout = Lift::load((flat[0] as *const u8).add(72));
        release();
        answer::<Outcome>(crate::dispatch::job_handler_handle(job, timeout))
    }

    #[cfg_attr(target_arch = "wasm32", export_name = "cabi_post_kiln:host/job-handler@1.0.0#handle")]
    extern "C" fn after_handle(_: *mut u8) {
        release();
    }
}

/// The job that this call is handling. It needs no grant. In any other call its functions fail with
/// `precondition`. The host keeps the lease alive itself.
pub mod job {
    use crate::abi::*;

    /// Saves a checkpoint (up to 64 KiB) for the job's next attempt, progress (up to 1 KiB) for its status,
    /// or both, and returns once they are stored. None leaves what was saved before.
    pub fn save(checkpoint: Option<&[u8]>, progress: Option<&str>) -> Result<(), crate::types::Error> {
        import!("kiln:host/job@1.0.0", "save", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            checkpoint.lower(&mut flat[0..]);
            progress.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }
}

/// The tenant's keys and values. It needs the grant "kv".
///
/// Each function is atomic for its key. A key is UTF-8 without NUL, of up to 512 bytes, and a value is any
/// bytes, up to 1 MiB. An expired key is absent at once.
pub mod kv {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Entry {
        pub key: String,
        pub value: Vec<u8>,
        /// Changes with every write of the value and is never reused, even after a delete. Never 0.
        pub version: i64,
        pub expires_at: Option<crate::Timestamp>,
    }
    record!(Entry, size 40, align 8; key 0 0, value 8 2, version 16 4, expires_at 24 5);

    /// When a `set` takes effect.
    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Condition {
        #[default]
        Always,
        IfAbsent,
        IfPresent,
    }
    variant!(Condition, size 1, align 1, tag u8; 0 Always, 1 IfAbsent, 2 IfPresent);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Outcome {
        /// False if the write's condition did not hold.
        pub written: bool,
        /// The key's version now, written or not, or 0 if it is absent.
        pub version: i64,
    }
    record!(Outcome, size 16, align 8; written 0 0, version 8 1);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Page {
        pub entries: Vec<Entry>,
        /// Continues the scan. Empty after the last page.
        pub cursor: String,
    }
    record!(Page, size 16, align 4; entries 0 0, cursor 8 2);

    /// Returns the key's entry, or none.
    pub fn get(key: &str) -> Result<Option<Entry>, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "get", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(56);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Returns an entry or none for each key, in order, from one snapshot.
    pub fn get_many(keys: &[&str]) -> Result<Vec<Option<Entry>>, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "get-many", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            keys.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Writes a value that expires after `ttl`, or never if that is 0.
    pub fn set(key: &str, value: impl AsRef<[u8]>, ttl: std::time::Duration, condition: Condition) -> Result<Outcome, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "set", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u64, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            key.lower(&mut flat[0..]);
            value.as_ref().lower(&mut flat[2..]);
            ttl.lower(&mut flat[4..]);
            condition.lower(&mut flat[5..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4], flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }

    /// Writes a value if the key still has the given version. Version 0 means that it must be absent.
    pub fn compare_and_swap(key: &str, version: i64, value: impl AsRef<[u8]>, ttl: std::time::Duration) -> Result<Outcome, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "compare-and-swap", fn import(p0: u32, p1: u32, p2: u64, p3: u32, p4: u32, p5: u64, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            key.lower(&mut flat[0..]);
            version.lower(&mut flat[2..]);
            value.as_ref().lower(&mut flat[3..]);
            ttl.lower(&mut flat[5..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3] as u32, flat[4] as u32, flat[5], flat[6] as u32);
            receive(returned)
        }
    }

    /// Removes a key, and returns whether it was there.
    pub fn delete(key: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "delete", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    pub fn exists(key: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "exists", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Adds to a value that is decimal text, and returns the sum. An absent key starts from 0 and gets
    /// `ttl`; a present one keeps its expiry. A value that is no number is `precondition`, and overflow
    /// is `limit`.
    pub fn increment(key: &str, delta: i64, ttl: std::time::Duration) -> Result<i64, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "increment", fn import(p0: u32, p1: u32, p2: u64, p3: u64, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            key.lower(&mut flat[0..]);
            delta.lower(&mut flat[2..]);
            ttl.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3], flat[4] as u32);
            receive(returned)
        }
    }

    /// Is `increment` without the sum. In an atomic call it does not read the key, so it never conflicts,
    /// and a value that is no number fails the commit.
    pub fn add(key: &str, delta: i64, ttl: std::time::Duration) -> Result<(), crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "add", fn import(p0: u32, p1: u32, p2: u64, p3: u64, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            key.lower(&mut flat[0..]);
            delta.lower(&mut flat[2..]);
            ttl.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3], flat[4] as u32);
            receive(returned)
        }
    }

    /// Makes a key expire after `ttl`, and returns whether it was there.
    pub fn expire(key: &str, ttl: std::time::Duration) -> Result<bool, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "expire", fn import(p0: u32, p1: u32, p2: u64, p3: u32));
        let mut flat = [0u64; 4];
        unsafe {
            key.lower(&mut flat[0..]);
            ttl.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[3] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3] as u32);
            receive(returned)
        }
    }

    /// Removes a key's expiry, and returns whether the key was there.
    pub fn persist(key: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "persist", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            key.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Lists the entries whose keys start with `prefix`, in the order of the keys' bytes. The first page
    /// has an empty cursor, and a limit of 0 is 100. Without `values` every value is empty. A scan is not
    /// a snapshot.
    pub fn scan(prefix: &str, values: bool, cursor: &str, limit: i32) -> Result<Page, crate::types::Error> {
        import!("kiln:host/kv@1.0.0", "scan", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            prefix.lower(&mut flat[0..]);
            values.lower(&mut flat[2..]);
            cursor.lower(&mut flat[3..]);
            limit.lower(&mut flat[5..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }
}

/// What the host calls once for each version of a plugin, before it takes the snapshot from which every
/// call starts.
pub mod lifecycle {
    use crate::abi::*;

    /// A handler that the guest has.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Handler {
        /// "http", "job", "message" or "stream".
        pub trigger: String,
        /// The queue, topic or stream that it handles. Empty for HTTP.
        pub name: String,
    }
    record!(Handler, size 16, align 4; trigger 0 0, name 8 2);

    #[cfg_attr(target_arch = "wasm32", export_name = "kiln:host/lifecycle@1.0.0#init")]
    unsafe extern "C" fn init(p0: u32, p1: u32) -> *mut u8 {
        let flat = [p0 as u64, p1 as u64];
        let input = Lift::lift(&flat[0..]);
        release();
        answer::<Result<Vec<Handler>, crate::types::Failure>>(crate::dispatch::lifecycle_init(input))
    }

    #[cfg_attr(target_arch = "wasm32", export_name = "cabi_post_kiln:host/lifecycle@1.0.0#init")]
    extern "C" fn after_init(_: *mut u8) {
        release();
    }
}

/// The call's log. It needs no grant.
pub mod log {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Level {
        #[default]
        Debug,
        Info,
        Warn,
        Error,
    }
    variant!(Level, size 1, align 1, tag u8; 0 Debug, 1 Info, 2 Warn, 3 Error);

    /// Adds a line. The host bounds how much of a call's log it keeps, and drops the rest without an error.
    pub fn write(level: Level, message: &str, attrs: &[crate::types::Pair]) -> Result<(), crate::types::Error> {
        import!("kiln:host/log@1.0.0", "write", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            level.lower(&mut flat[0..]);
            message.lower(&mut flat[1..]);
            attrs.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }
}

/// The export behind a `[[subscribe]]` trigger.
pub mod message_handler {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq)]
    pub enum Event {
        /// A published payload.
        Message(Vec<u8>),
        Invalidation(crate::pubsub::Invalidation),
        /// Messages may have been missed, so the real state must be read. It comes on every connect,
        /// reconnect and overflow.
        Resync,
    }
    variant!(Event, size 28, align 4, tag u8; 0 Message(value), 1 Invalidation(value), 2 Resync);

    #[cfg_attr(target_arch = "wasm32", export_name = "kiln:host/message-handler@1.0.0#handle")]
    unsafe extern "C" fn handle(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u32, p9: u64) -> *mut u8 {
        let flat = [p0 as u64, p1 as u64, p2 as u64, p3 as u64, p4 as u64, p5 as u64, p6 as u64, p7 as u64, p8 as u64, p9];
        let topic = Lift::lift(&flat[0..]);
        let event = Lift::lift(&flat[2..]);
        let timeout = Lift::lift(&flat[9..]);
        release();
        answer::<Result<(), crate::types::Failure>>(crate::dispatch::message_handler_handle(topic, event, timeout))
    }

    #[cfg_attr(target_arch = "wasm32", export_name = "cabi_post_kiln:host/message-handler@1.0.0#handle")]
    extern "C" fn after_handle(_: *mut u8) {
        release();
    }
}

/// The tenant's topics. It needs the grant "pubsub".
///
/// Delivery is at most once, to subscribers that are connected now. A topic is UTF-8 without NUL, of up
/// to 256 bytes. In an atomic call, messages go out after the commit.
pub mod pubsub {
    use crate::abi::*;

    /// Names cached things that have changed. It has a tag or a key, and is up to 5 KiB as JSON.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Invalidation {
        pub tags: Vec<String>,
        pub keys: Vec<String>,
        /// The application's own, or empty. It is no cursor.
        pub revision: String,
    }
    record!(Invalidation, size 24, align 4; tags 0 0, keys 8 2, revision 16 4);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct SignedUrl {
        pub url: String,
        pub expires_at: crate::Timestamp,
    }
    record!(SignedUrl, size 16, align 8; url 0 0, expires_at 8 2);

    /// Sends up to 5 KiB. Success means that the provider accepted it, not that anyone heard it.
    pub fn publish(topic: &str, payload: impl AsRef<[u8]>) -> Result<(), crate::types::Error> {
        import!("kiln:host/pubsub@1.0.0", "publish", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            topic.lower(&mut flat[0..]);
            payload.as_ref().lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Publishes an invalidation.
    pub fn invalidate(topic: &str, event: &Invalidation) -> Result<(), crate::types::Error> {
        import!("kiln:host/pubsub@1.0.0", "invalidate", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u32));
        let mut flat = [0u64; 9];
        unsafe {
            topic.lower(&mut flat[0..]);
            event.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[8] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32, flat[8] as u32);
            receive(returned)
        }
    }

    /// Returns a URL that serves up to 16 topics as server-sent events. It works for `ttl`: an hour if
    /// that is 0, and 7 days at most.
    pub fn presign(topics: &[&str], ttl: std::time::Duration) -> Result<SignedUrl, crate::types::Error> {
        import!("kiln:host/pubsub@1.0.0", "presign", fn import(p0: u32, p1: u32, p2: u64, p3: u32));
        let mut flat = [0u64; 4];
        unsafe {
            topics.lower(&mut flat[0..]);
            ttl.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[3] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3] as u32);
            receive(returned)
        }
    }

    /// Is `presign` for a URL that also stops working when a session ends. `session` is that session's secret.
    pub fn presign_for_session(topics: &[&str], ttl: std::time::Duration, session: &str) -> Result<SignedUrl, crate::types::Error> {
        import!("kiln:host/pubsub@1.0.0", "presign-for-session", fn import(p0: u32, p1: u32, p2: u64, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            topics.lower(&mut flat[0..]);
            ttl.lower(&mut flat[2..]);
            session.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }
}

/// The tenant's job queues, for producers and for consumers that lease jobs themselves. It needs the
/// grant "queue".
///
/// A queue needs no declaring. Delivery is at least once. In requests, an empty string and a 0 stand for
/// "not given".
pub mod queue {
    use crate::abi::*;

    /// Visible jobs leave by priority, then first in, first out.
    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Priority {
        #[default]
        Normal,
        High,
        Low,
    }
    variant!(Priority, size 1, align 1, tag u8; 0 Normal, 1 High, 2 Low);

    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum State {
        #[default]
        Ready,
        /// Also a job that is snoozed or waits for a retry.
        Delayed,
        Leased,
        Succeeded,
        Dead,
        Cancelled,
    }
    variant!(State, size 1, align 1, tag u8; 0 Ready, 1 Delayed, 2 Leased, 3 Succeeded, 4 Dead, 5 Cancelled);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct NewJob {
        pub queue: String,
        /// Up to 1 MiB.
        pub payload: Vec<u8>,
        /// Makes the enqueue idempotent for as long as the job's status is kept. Generated unless given.
        pub id: String,
        /// A label on which a consumer can route.
        pub kind: String,
        pub metadata: crate::types::Metadata,
        pub priority: Priority,
        /// How long until the job is first visible; a year at most.
        pub delay: std::time::Duration,
        /// Replaces the queue's setting for this job.
        pub max_attempts: i32,
        /// Makes later jobs of this queue with the same dedup id duplicates, until the window ends or this
        /// job dies or is cancelled.
        pub dedup_id: String,
        /// Five minutes unless given.
        pub dedup_window: std::time::Duration,
        /// Limits how many jobs of this queue with the same key run at once, across all hosts.
        pub concurrency_key: String,
        /// 1 unless given.
        pub concurrency_limit: i32,
    }
    record!(NewJob, size 96, align 8; queue 0 0, payload 8 2, id 16 4, kind 24 6, metadata 32 8, priority 40 10, delay 48 11, max_attempts 56 12, dedup_id 60 13, dedup_window 72 15, concurrency_key 80 16, concurrency_limit 88 18);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Enqueued {
        /// For a duplicate, the earlier job's id.
        pub id: String,
        /// Whether an earlier job holds the id or the dedup id, so that nothing was added.
        pub duplicate: bool,
    }
    record!(Enqueued, size 12, align 4; id 0 0, duplicate 8 2);

    /// One attempt at a job.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Job {
        pub queue: String,
        pub id: String,
        pub kind: String,
        pub payload: Vec<u8>,
        pub metadata: crate::types::Metadata,
        pub priority: Priority,
        /// Counts from 1.
        pub attempt: i32,
        pub max_attempts: i32,
        /// What an earlier attempt saved, or empty.
        pub checkpoint: Vec<u8>,
        pub enqueued_at: crate::Timestamp,
    }
    record!(Job, size 72, align 8; queue 0 0, id 8 2, kind 16 4, payload 24 6, metadata 32 8, priority 40 10, attempt 44 11, max_attempts 48 12, checkpoint 52 13, enqueued_at 64 15);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Lease {
        pub job: Job,
        /// Extends or settles this lease. Once the lease has ended, using it is `precondition`.
        pub receipt: String,
        pub until: crate::Timestamp,
    }
    record!(Lease, size 88, align 8; job 0 0, receipt 72 16, until 80 18);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct FailedAttempt {
        pub attempt: i32,
        pub at: crate::Timestamp,
        pub error: String,
    }
    record!(FailedAttempt, size 24, align 8; attempt 0 0, at 8 1, error 16 2);

    /// What is known of a job. In a `list`, errors, result, payload and checkpoint are empty.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct JobStatus {
        pub queue: String,
        pub id: String,
        pub state: State,
        pub kind: String,
        pub priority: Priority,
        /// Attempts started, the current one included.
        pub attempts: i32,
        pub max_attempts: i32,
        /// Why the latest failed attempt failed. Empty once the job has succeeded.
        pub error: String,
        /// The latest failures, oldest first.
        pub errors: Vec<FailedAttempt>,
        pub result: Vec<u8>,
        /// None once it is past its retention.
        pub payload: Option<Vec<u8>>,
        pub checkpoint: Vec<u8>,
        pub progress: String,
        pub metadata: crate::types::Metadata,
        pub dedup_id: String,
        pub concurrency_key: String,
        pub enqueued_at: crate::Timestamp,
        pub visible_at: Option<crate::Timestamp>,
        pub lease_until: Option<crate::Timestamp>,
        pub finished_at: Option<crate::Timestamp>,
    }
    record!(JobStatus, size 176, align 8; queue 0 0, id 8 2, state 16 4, kind 20 5, priority 28 7, attempts 32 8, max_attempts 36 9, error 40 10, errors 48 12, result 56 14, payload 64 16, checkpoint 76 19, progress 84 21, metadata 92 23, dedup_id 100 25, concurrency_key 108 27, enqueued_at 120 29, visible_at 128 30, lease_until 144 32, finished_at 160 34);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Page {
        pub jobs: Vec<JobStatus>,
        /// Continues the list. Empty after the last page.
        pub cursor: String,
    }
    record!(Page, size 16, align 4; jobs 0 0, cursor 8 2);

    /// A queue's jobs by state. Finished jobs count while their status is kept.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Counts {
        pub ready: i64,
        pub delayed: i64,
        pub leased: i64,
        pub succeeded: i64,
        pub dead: i64,
        pub cancelled: i64,
        pub paused: bool,
        /// How long the longest-waiting ready job has been visible.
        pub oldest_age: std::time::Duration,
    }
    record!(Counts, size 64, align 8; ready 0 0, delayed 8 1, leased 16 2, succeeded 24 3, dead 32 4, cancelled 40 5, paused 48 6, oldest_age 56 7);

    /// Adds a job, and returns after the commit.
    pub fn enqueue(job: &NewJob) -> Result<Enqueued, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "enqueue", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            let params = allocate(96);
            flat[0] = params as u64;
            job.store(params.add(0));
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Adds jobs, of any queues, in order and in one commit. A malformed job fails alone.
    pub fn enqueue_many(jobs: &[NewJob]) -> Result<Vec<Result<Enqueued, crate::types::Error>>, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "enqueue-many", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            jobs.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Leases up to `max` jobs (1 unless given) for `lease` (30 s unless given). If there are none, it
    /// waits up to `wait` for one.
    pub fn dequeue(queue: &str, max: i32, lease: std::time::Duration, wait: std::time::Duration) -> Result<Vec<Lease>, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "dequeue", fn import(p0: u32, p1: u32, p2: u32, p3: u64, p4: u64, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            queue.lower(&mut flat[0..]);
            max.lower(&mut flat[2..]);
            lease.lower(&mut flat[3..]);
            wait.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3], flat[4], flat[5] as u32);
            receive(returned)
        }
    }

    /// Extends a lease from now, and returns its new end. It also saves a checkpoint and progress, if given.
    pub fn heartbeat(receipt: &str, lease: std::time::Duration, checkpoint: Option<&[u8]>, progress: Option<&str>) -> Result<crate::Timestamp, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "heartbeat", fn import(p0: u32, p1: u32, p2: u64, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u32, p9: u32));
        let mut flat = [0u64; 10];
        unsafe {
            receipt.lower(&mut flat[0..]);
            lease.lower(&mut flat[2..]);
            checkpoint.lower(&mut flat[3..]);
            progress.lower(&mut flat[6..]);
            let returned = allocate(32);
            flat[9] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32, flat[8] as u32, flat[9] as u32);
            receive(returned)
        }
    }

    /// Finishes a job. Like every settlement it is final, and succeeds again if it is repeated.
    pub fn ack(receipt: &str, result: impl AsRef<[u8]>) -> Result<(), crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "ack", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            receipt.lower(&mut flat[0..]);
            result.as_ref().lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Spends an attempt. The job retries after `delay` or else a backoff, unless that was its last attempt
    /// or `permanent` is set: then it is dead.
    pub fn nack(receipt: &str, reason: &str, delay: Option<std::time::Duration>, permanent: bool) -> Result<(), crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "nack", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u64, p6: u32, p7: u32));
        let mut flat = [0u64; 8];
        unsafe {
            receipt.lower(&mut flat[0..]);
            reason.lower(&mut flat[2..]);
            delay.lower(&mut flat[4..]);
            permanent.lower(&mut flat[6..]);
            let returned = allocate(32);
            flat[7] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5], flat[6] as u32, flat[7] as u32);
            receive(returned)
        }
    }

    /// Delays a job without spending an attempt.
    pub fn snooze(receipt: &str, delay: std::time::Duration) -> Result<(), crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "snooze", fn import(p0: u32, p1: u32, p2: u64, p3: u32));
        let mut flat = [0u64; 4];
        unsafe {
            receipt.lower(&mut flat[0..]);
            delay.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[3] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2], flat[3] as u32);
            receive(returned)
        }
    }

    /// Gives a job back at once. It keeps its place, and no attempt is spent.
    pub fn release(receipt: &str) -> Result<(), crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "release", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            receipt.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Finishes a job that is waiting or running, and returns false if it had finished already. An unknown
    /// job is `not-found`.
    pub fn cancel(queue: &str, id: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "cancel", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            queue.lower(&mut flat[0..]);
            id.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Describes a job. One that is unknown, or past its retention, is `not-found`.
    pub fn status(queue: &str, id: &str) -> Result<JobStatus, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "status", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            queue.lower(&mut flat[0..]);
            id.lower(&mut flat[2..]);
            let returned = allocate(184);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Is `status`, once the job has finished or `timeout` (30 s unless given) has passed.
    pub fn wait(queue: &str, id: &str, timeout: std::time::Duration) -> Result<JobStatus, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "wait", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u64, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            queue.lower(&mut flat[0..]);
            id.lower(&mut flat[2..]);
            timeout.lower(&mut flat[4..]);
            let returned = allocate(184);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4], flat[5] as u32);
            receive(returned)
        }
    }

    /// Lists a queue's jobs by id. The first page has an empty cursor, and a limit of 0 is 100.
    pub fn list(queue: &str, state: Option<State>, cursor: &str, limit: i32) -> Result<Page, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "list", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32));
        let mut flat = [0u64; 8];
        unsafe {
            queue.lower(&mut flat[0..]);
            state.lower(&mut flat[2..]);
            cursor.lower(&mut flat[4..]);
            limit.lower(&mut flat[6..]);
            let returned = allocate(32);
            flat[7] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32);
            receive(returned)
        }
    }

    pub fn stats(queue: &str) -> Result<Counts, crate::types::Error> {
        import!("kiln:host/queue@1.0.0", "stats", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            queue.lower(&mut flat[0..]);
            let returned = allocate(72);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }
}

/// A budget for each pair of policy and subject, shared by all hosts. It needs the grant "ratelimit".
///
/// Each function is atomic for its pair. A denial is a result. In an atomic call these functions act at
/// once, so a rerun consumes again.
pub mod ratelimit {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Algorithm {
        /// Refills steadily, and holds up to the policy's burst.
        #[default]
        TokenBucket,
        /// Grants no more than the limit within any stretch as long as the period.
        SlidingWindow,
    }
    variant!(Algorithm, size 1, align 1, tag u8; 0 TokenBucket, 1 SlidingWindow);

    /// Needs no declaring. Budgets belong to its name.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Policy {
        pub name: String,
        pub algorithm: Algorithm,
        /// How much a subject may spend in each period.
        pub limit: i64,
        pub period: std::time::Duration,
        /// How much a token bucket holds. 0 means the limit.
        pub burst: i64,
    }
    record!(Policy, size 40, align 8; name 0 0, algorithm 8 2, limit 16 3, period 24 4, burst 32 5);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Request {
        pub policy: Policy,
        pub subject: String,
        /// 0 means 1.
        pub cost: i64,
        /// Allows the request if the store does not answer.
        pub fail_open: bool,
    }
    record!(Request, size 64, align 8; policy 0 0, subject 40 6, cost 48 8, fail_open 56 9);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Decision {
        pub allowed: bool,
        /// How much the request consumed.
        pub granted: i64,
        /// How much the budget holds when it is full.
        pub limit: i64,
        pub remaining: i64,
        /// After a denial, how long until the request would be allowed.
        pub retry_after: std::time::Duration,
        /// How long until the budget is full.
        pub reset: std::time::Duration,
        /// The store did not answer, and the request failed open.
        pub degraded: bool,
    }
    record!(Decision, size 56, align 8; allowed 0 0, granted 8 1, limit 16 2, remaining 24 3, retry_after 32 4, reset 40 5, degraded 48 6);

    /// Consumes the whole cost, or nothing. A cost that the budget can never hold is `limit`.
    pub fn check(request: &Request) -> Result<Decision, crate::types::Error> {
        import!("kiln:host/ratelimit@1.0.0", "check", fn import(p0: u32, p1: u32, p2: u32, p3: u64, p4: u64, p5: u64, p6: u32, p7: u32, p8: u64, p9: u32, p10: u32));
        let mut flat = [0u64; 11];
        unsafe {
            request.lower(&mut flat[0..]);
            let returned = allocate(64);
            flat[10] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3], flat[4], flat[5], flat[6] as u32, flat[7] as u32, flat[8], flat[9] as u32, flat[10] as u32);
            receive(returned)
        }
    }

    /// Consumes as much of the cost as the budget has, and is allowed if that is anything.
    pub fn take(request: &Request) -> Result<Decision, crate::types::Error> {
        import!("kiln:host/ratelimit@1.0.0", "take", fn import(p0: u32, p1: u32, p2: u32, p3: u64, p4: u64, p5: u64, p6: u32, p7: u32, p8: u64, p9: u32, p10: u32));
        let mut flat = [0u64; 11];
        unsafe {
            request.lower(&mut flat[0..]);
            let returned = allocate(64);
            flat[10] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3], flat[4], flat[5], flat[6] as u32, flat[7] as u32, flat[8], flat[9] as u32, flat[10] as u32);
            receive(returned)
        }
    }

    /// Says whether `check` would allow the request, and consumes nothing.
    pub fn peek(request: &Request) -> Result<Decision, crate::types::Error> {
        import!("kiln:host/ratelimit@1.0.0", "peek", fn import(p0: u32, p1: u32, p2: u32, p3: u64, p4: u64, p5: u64, p6: u32, p7: u32, p8: u64, p9: u32, p10: u32));
        let mut flat = [0u64; 11];
        unsafe {
            request.lower(&mut flat[0..]);
            let returned = allocate(64);
            flat[10] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3], flat[4], flat[5], flat[6] as u32, flat[7] as u32, flat[8], flat[9] as u32, flat[10] as u32);
            receive(returned)
        }
    }

    /// Gives back a cost that was consumed and not used.
    pub fn refund(request: &Request) -> Result<Decision, crate::types::Error> {
        import!("kiln:host/ratelimit@1.0.0", "refund", fn import(p0: u32, p1: u32, p2: u32, p3: u64, p4: u64, p5: u64, p6: u32, p7: u32, p8: u64, p9: u32, p10: u32));
        let mut flat = [0u64; 11];
        unsafe {
            request.lower(&mut flat[0..]);
            let returned = allocate(64);
            flat[10] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3], flat[4], flat[5], flat[6] as u32, flat[7] as u32, flat[8], flat[9] as u32, flat[10] as u32);
            receive(returned)
        }
    }

    /// Fills a subject's budget under the policy of that name.
    pub fn reset(name: &str, subject: &str) -> Result<(), crate::types::Error> {
        import!("kiln:host/ratelimit@1.0.0", "reset", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            name.lower(&mut flat[0..]);
            subject.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }
}

/// The tenant's schedules, which enqueue jobs at set times. It needs the grant "schedule".
///
/// Each occurrence becomes one job, however many hosts there are. Its metadata has the schedule's name
/// under "kiln.schedule" and the occurrence, in RFC 3339, under "kiln.scheduled_at". In requests, an empty
/// string and a 0 stand for "not given".
pub mod schedule {
    use crate::abi::*;

    /// What becomes of occurrences that an outage has made over a minute late.
    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum OutagePolicy {
        /// The latest runs.
        #[default]
        RunOnce,
        /// They are dropped.
        Skip,
        /// The newest 100 at most run, oldest first.
        CatchUp,
    }
    variant!(OutagePolicy, size 1, align 1, tag u8; 0 RunOnce, 1 Skip, 2 CatchUp);

    /// It has either `cron` or `at`.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Definition {
        /// Up to 128 bytes.
        pub name: String,
        /// Five fields, or six with seconds first, or a shorthand such as "@daily" or "@every 90s".
        pub cron: String,
        /// The IANA time zone of `cron`. UTC unless given.
        pub zone: String,
        /// The instant of a one-off.
        pub at: Option<crate::Timestamp>,
        pub on_outage: OutagePolicy,
        pub queue: String,
        /// Up to 64 KiB.
        pub payload: Vec<u8>,
        pub kind: String,
        pub metadata: crate::types::Metadata,
        pub priority: crate::queue::Priority,
        pub max_attempts: i32,
    }
    record!(Definition, size 88, align 8; name 0 0, cron 8 2, zone 16 4, at 24 6, on_outage 40 8, queue 44 9, payload 52 11, kind 60 13, metadata 68 15, priority 76 17, max_attempts 80 18);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Info {
        pub definition: Definition,
        /// The plugin whose manifest declares the schedule, or empty.
        pub plugin: String,
        pub paused: bool,
        /// None after the last occurrence.
        pub next_at: Option<crate::Timestamp>,
        /// The newest occurrence that became a job, and that job's id.
        pub last_at: Option<crate::Timestamp>,
        pub last_job: String,
        /// How often in a row the next occurrence could not be enqueued, and why.
        pub failures: i32,
        pub error: String,
    }
    record!(Info, size 160, align 8; definition 0 0, plugin 88 19, paused 96 21, next_at 104 22, last_at 120 24, last_job 136 26, failures 144 28, error 148 29);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Page {
        /// Without their payloads.
        pub schedules: Vec<Info>,
        /// Continues the list. Empty after the last page.
        pub cursor: String,
    }
    record!(Page, size 16, align 4; schedules 0 0, cursor 8 2);

    /// Makes or replaces a schedule. Unless its times change it keeps its place. One that a manifest
    /// declares is `precondition`.
    pub fn set(definition: &Definition) -> Result<Info, crate::types::Error> {
        import!("kiln:host/schedule@1.0.0", "set", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            let params = allocate(88);
            flat[0] = params as u64;
            definition.store(params.add(0));
            let returned = allocate(168);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Inspects a schedule. One that does not exist is `not-found`.
    pub fn status(name: &str) -> Result<Info, crate::types::Error> {
        import!("kiln:host/schedule@1.0.0", "status", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            name.lower(&mut flat[0..]);
            let returned = allocate(168);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Lists schedules in the order of their names' bytes. A limit of 0 is 100.
    pub fn list(cursor: &str, limit: i32) -> Result<Page, crate::types::Error> {
        import!("kiln:host/schedule@1.0.0", "list", fn import(p0: u32, p1: u32, p2: u32, p3: u32));
        let mut flat = [0u64; 4];
        unsafe {
            cursor.lower(&mut flat[0..]);
            limit.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[3] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32);
            receive(returned)
        }
    }

    pub fn pause(name: &str) -> Result<Info, crate::types::Error> {
        import!("kiln:host/schedule@1.0.0", "pause", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            name.lower(&mut flat[0..]);
            let returned = allocate(168);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Goes on with the next occurrence after now.
    pub fn resume(name: &str) -> Result<Info, crate::types::Error> {
        import!("kiln:host/schedule@1.0.0", "resume", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            name.lower(&mut flat[0..]);
            let returned = allocate(168);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Enqueues the schedule's job now, and returns its id.
    pub fn run(name: &str) -> Result<String, crate::types::Error> {
        import!("kiln:host/schedule@1.0.0", "run", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            name.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Removes a schedule, and returns whether it was there. One that a manifest declares is
    /// `precondition`.
    pub fn delete(name: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/schedule@1.0.0", "delete", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            name.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }
}

/// The tenant's secrets, which nobody but its guests can read. It needs the grant "secrets".
pub mod secrets {
    use crate::abi::*;

    /// Returns the secret's value, or none.
    pub fn get(name: &str) -> Result<Option<Vec<u8>>, crate::types::Error> {
        import!("kiln:host/secrets@1.0.0", "get", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            name.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }
}

/// The tenant's own database. It needs the grant "sql".
///
/// A connection is lent for one statement or one transaction, and keeps nothing of it. Transactions and
/// cursors are handles, which end with the call: what was not committed is rolled back. An atomic call may
/// only read. Where the database gave a SQLSTATE, an error's message ends as in "(SQLSTATE 23505)".
pub mod sql {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Dialect {
        #[default]
        Postgres,
        Sqlite,
    }
    variant!(Dialect, size 1, align 1, tag u8; 0 Postgres, 1 Sqlite);

    /// What has no case of its own, such as a numeric or JSON, is text.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub enum Value {
        #[default]
        Null,
        Boolean(bool),
        Integer(i64),
        Real(f64),
        Text(String),
        Bytes(Vec<u8>),
        Timestamp(crate::Timestamp),
    }
    variant!(Value, size 16, align 8, tag u8; 0 Null, 1 Boolean(value), 2 Integer(value), 3 Real(value), 4 Text(value), 5 Bytes(value), 6 Timestamp(value));

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Statement {
        /// Without one, the statement is a transaction of its own.
        pub transaction: Option<u32>,
        /// One statement, whose parameters are $1, $2 and so on.
        pub text: String,
        pub args: Vec<Value>,
    }
    record!(Statement, size 24, align 4; transaction 0 0, text 8 2, args 16 4);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Executed {
        pub rows_affected: i64,
        /// On SQLite only.
        pub last_insert_id: Option<i64>,
    }
    record!(Executed, size 24, align 8; rows_affected 0 0, last_insert_id 8 1);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Column {
        pub name: String,
        /// The database's name for its type, or empty.
        pub type_name: String,
    }
    record!(Column, size 16, align 4; name 0 0, type_name 8 2);

    /// Some rows of a result.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Batch {
        /// The values of each row in turn.
        pub values: Vec<Value>,
        /// Where the rest is. Without one the result has ended, and its cursor is closed.
        pub cursor: Option<u32>,
    }
    record!(Batch, size 16, align 4; values 0 0, cursor 8 2);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Answer {
        pub columns: Vec<Column>,
        pub first: Batch,
    }
    record!(Answer, size 24, align 4; columns 0 0, first 8 2);

    /// SQLite is always serializable.
    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Isolation {
        /// The database's default.
        #[default]
        Standard,
        ReadCommitted,
        RepeatableRead,
        Serializable,
    }
    variant!(Isolation, size 1, align 1, tag u8; 0 Standard, 1 ReadCommitted, 2 RepeatableRead, 3 Serializable);

    /// What an outbox event becomes.
    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Target {
        #[default]
        Queue,
        Stream,
    }
    variant!(Target, size 1, align 1, tag u8; 0 Queue, 1 Stream);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Event {
        /// Becomes the job's id, or the record's event id. It is generated if empty.
        pub id: String,
        pub target: Target,
        /// The queue or the stream.
        pub destination: String,
        /// Unless it is empty, keeps the event behind the earlier ones that have it. Also a record's key.
        pub key: String,
        /// A job's kind.
        pub kind: String,
        pub payload: Vec<u8>,
        pub metadata: crate::types::Metadata,
    }
    record!(Event, size 52, align 4; id 0 0, target 8 2, destination 12 3, key 20 5, kind 28 7, payload 36 9, metadata 44 11);

    pub fn get_dialect() -> Result<Dialect, crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "get-dialect", fn import(p0: u32));
        let mut flat = [0u64; 1];
        unsafe {
            let returned = allocate(32);
            flat[0] = returned as u64;
            import(flat[0] as u32);
            receive(returned)
        }
    }

    pub fn execute(statement: &Statement) -> Result<Executed, crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "execute", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            statement.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }

    /// Runs a statement that has a result. One that is a transaction of its own commits when its cursor closes.
    pub fn query(statement: &Statement) -> Result<Answer, crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "query", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            statement.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }

    /// Returns the next rows. An error closes the cursor.
    pub fn fetch(cursor: u32) -> Result<Batch, crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "fetch", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            cursor.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Drops the rest of a result.
    pub fn close(cursor: u32) -> Result<(), crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "close", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            cursor.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Returns a transaction.
    pub fn begin(isolation: Isolation, read_only: bool) -> Result<u32, crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "begin", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            isolation.lower(&mut flat[0..]);
            read_only.lower(&mut flat[1..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Ends a transaction. After any error but `uncertain`, nothing of it was stored.
    pub fn commit(transaction: u32) -> Result<(), crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "commit", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            transaction.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    pub fn rollback(transaction: u32) -> Result<(), crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "rollback", fn import(p0: u32, p1: u32));
        let mut flat = [0u64; 2];
        unsafe {
            transaction.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[1] = returned as u64;
            import(flat[0] as u32, flat[1] as u32);
            receive(returned)
        }
    }

    /// Records a message in the inbox, as part of a transaction, and says whether this is the first time for
    /// that consumer. It is `denied` in a pub/sub handler, whose messages have no ids and never repeat.
    pub fn record_message(transaction: u32, consumer: &str, id: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "record-message", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            transaction.lower(&mut flat[0..]);
            consumer.lower(&mut flat[1..]);
            id.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }

    /// Puts an event in the outbox, as part of a transaction, and returns its id.
    pub fn add_event(transaction: u32, event: &Event) -> Result<String, crate::types::Error> {
        import!("kiln:host/sql@1.0.0", "add-event", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u32, p9: u32, p10: u32, p11: u32, p12: u32, p13: u32, p14: u32));
        let mut flat = [0u64; 15];
        unsafe {
            transaction.lower(&mut flat[0..]);
            event.lower(&mut flat[1..]);
            let returned = allocate(32);
            flat[14] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32, flat[8] as u32, flat[9] as u32, flat[10] as u32, flat[11] as u32, flat[12] as u32, flat[13] as u32, flat[14] as u32);
            receive(returned)
        }
    }
}

/// The export behind a `[[stream]]` trigger.
pub mod stream_handler {
    use crate::abi::*;

    /// Records in order, all of one partition. None has been handled by the group before.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Batch {
        pub name: String,
        pub group: String,
        /// The consumer's name for an inbox of the handler's own, such as the one in its SQL database.
        pub inbox: String,
        pub records: Vec<crate::streams::StoredRecord>,
    }
    record!(Batch, size 32, align 4; name 0 0, group 8 2, inbox 16 4, records 24 6);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Setback {
        pub failure: crate::types::Failure,
        /// The index of the record that failed, if all before it were handled. Without one, the host finds
        /// the record by delivering them one at a time.
        pub at: Option<u32>,
        /// No later attempt can succeed, as when the record cannot be decoded.
        pub permanent: bool,
    }
    record!(Setback, size 28, align 4; failure 0 0, at 16 4, permanent 24 6);

    #[cfg_attr(target_arch = "wasm32", export_name = "kiln:host/stream-handler@1.0.0#handle")]
    unsafe extern "C" fn handle(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u64) -> *mut u8 {
        let flat = [p0 as u64, p1 as u64, p2 as u64, p3 as u64, p4 as u64, p5 as u64, p6 as u64, p7 as u64, p8];
        let batch = Lift::lift(&flat[0..]);
        let timeout = Lift::lift(&flat[8..]);
        release();
        answer::<Result<(), Setback>>(crate::dispatch::stream_handler_handle(batch, timeout))
    }

    #[cfg_attr(target_arch = "wasm32", export_name = "cabi_post_kiln:host/stream-handler@1.0.0#handle")]
    extern "C" fn after_handle(_: *mut u8) {
        release();
    }
}

/// The tenant's streams. It needs the grant "stream". To consume one, a `[[stream]]` trigger is simpler.
///
/// A position is "earliest" (or empty), "latest", an RFC 3339 time, an offset of a commit-stream in decimal,
/// or an entry's id in an ack-stream. A `max` or `limit` of 0 is 100.
pub mod streams {
    use crate::abi::*;

    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Model {
        /// A group's members share the partitions, and commit a position on each.
        #[default]
        Commit,
        /// A group's consumers share the entries, and acknowledge each.
        Ack,
    }
    variant!(Model, size 1, align 1, tag u8; 0 Commit, 1 Ack);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct NewRecord {
        /// Records with one key go to one partition, and so keep their order.
        pub key: Vec<u8>,
        pub payload: Vec<u8>,
        pub metadata: crate::types::Metadata,
        /// A consumer's inbox lets only the first record with this id through. May be empty.
        pub event_id: String,
    }
    record!(NewRecord, size 32, align 4; key 0 0, payload 8 2, metadata 16 4, event_id 24 6);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Place {
        pub partition: i32,
        pub offset: i64,
        /// An ack-stream's entry has this in place of the two above.
        pub id: String,
    }
    record!(Place, size 24, align 8; partition 0 0, offset 8 1, id 16 2);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct StoredRecord {
        pub content: NewRecord,
        pub place: Place,
        pub time: crate::Timestamp,
        /// What an inbox knows it by: its event id, or else its place in this incarnation of the stream.
        pub message_id: String,
        /// In a group of an ack-stream, how often it has been delivered.
        pub deliveries: i32,
        /// From `poll`: commits this record and all before it on its partition.
        pub receipt: String,
        /// Why another producer's record cannot be decoded, or empty.
        pub damage: String,
    }
    record!(StoredRecord, size 96, align 8; content 0 0, place 32 8, time 56 12, message_id 64 13, deliveries 72 15, receipt 76 16, damage 84 18);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Page {
        pub records: Vec<StoredRecord>,
        /// Continues the read. It is there at the end too.
        pub cursor: String,
    }
    record!(Page, size 16, align 4; records 0 0, cursor 8 2);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Delivery {
        pub records: Vec<StoredRecord>,
        /// The consumer's name under which to record them in an inbox.
        pub inbox: String,
    }
    record!(Delivery, size 16, align 4; records 0 0, inbox 8 2);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct PendingEntry {
        pub id: String,
        pub consumer: String,
        pub idle: std::time::Duration,
        pub deliveries: i32,
    }
    record!(PendingEntry, size 32, align 8; id 0 0, consumer 8 2, idle 16 4, deliveries 24 5);

    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct PendingPage {
        pub entries: Vec<PendingEntry>,
        /// Empty after the last page.
        pub cursor: String,
    }
    record!(PendingPage, size 16, align 4; entries 0 0, cursor 8 2);

    /// Which of an ack-stream's oldest entries go.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub enum Cut {
        /// Those that every group has acknowledged.
        #[default]
        Acked,
        /// All but the newest so many.
        Keep(i64),
        /// All before a position.
        Before(String),
    }
    variant!(Cut, size 16, align 8, tag u8; 0 Acked, 1 Keep(value), 2 Before(value));

    /// Makes a stream, and returns false if it was there. Zeros stand for 4 partitions and 7 days.
    pub fn create(name: &str, model: Model, partitions: i32, max_age: std::time::Duration) -> Result<bool, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "create", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u64, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            name.lower(&mut flat[0..]);
            model.lower(&mut flat[2..]);
            partitions.lower(&mut flat[3..]);
            max_age.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4], flat[5] as u32);
            receive(returned)
        }
    }

    /// Adds records in order. In an atomic call they are staged, and no places are returned.
    pub fn append(name: &str, records: &[NewRecord]) -> Result<Vec<Place>, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "append", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            name.lower(&mut flat[0..]);
            records.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Reads without a group, from a cursor or, if that is empty, from a position.
    pub fn read(name: &str, start: &str, cursor: &str, max: i32, wait: std::time::Duration) -> Result<Page, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "read", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u64, p8: u32));
        let mut flat = [0u64; 9];
        unsafe {
            name.lower(&mut flat[0..]);
            start.lower(&mut flat[2..]);
            cursor.lower(&mut flat[4..]);
            max.lower(&mut flat[6..]);
            wait.lower(&mut flat[7..]);
            let returned = allocate(32);
            flat[8] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7], flat[8] as u32);
            receive(returned)
        }
    }

    /// Returns how many records a stream holds.
    pub fn depth(name: &str) -> Result<i64, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "depth", fn import(p0: u32, p1: u32, p2: u32));
        let mut flat = [0u64; 3];
        unsafe {
            name.lower(&mut flat[0..]);
            let returned = allocate(32);
            flat[2] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32);
            receive(returned)
        }
    }

    /// Returns how many records a group has yet to acknowledge or commit.
    pub fn lag(name: &str, group: &str) -> Result<i64, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "lag", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32));
        let mut flat = [0u64; 5];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[4] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32);
            receive(returned)
        }
    }

    /// Makes a group at a position, and returns false if it was there.
    pub fn create_group(name: &str, group: &str, start: &str) -> Result<bool, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "create-group", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            start.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }

    /// Makes entries of an ack-stream that the group has never had pending for a consumer.
    pub fn read_group(name: &str, group: &str, consumer: &str, max: i32, wait: std::time::Duration) -> Result<Delivery, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "read-group", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u64, p8: u32));
        let mut flat = [0u64; 9];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            consumer.lower(&mut flat[4..]);
            max.lower(&mut flat[6..]);
            wait.lower(&mut flat[7..]);
            let returned = allocate(32);
            flat[8] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7], flat[8] as u32);
            receive(returned)
        }
    }

    /// Takes over pending entries that have been idle.
    pub fn claim(name: &str, group: &str, consumer: &str, min_idle: std::time::Duration, max: i32) -> Result<Delivery, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "claim", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u64, p7: u32, p8: u32));
        let mut flat = [0u64; 9];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            consumer.lower(&mut flat[4..]);
            min_idle.lower(&mut flat[6..]);
            max.lower(&mut flat[7..]);
            let returned = allocate(32);
            flat[8] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6], flat[7] as u32, flat[8] as u32);
            receive(returned)
        }
    }

    /// Restarts the idle time of those entries that the consumer still has, and counts them.
    pub fn touch(name: &str, group: &str, consumer: &str, ids: &[&str]) -> Result<i64, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "touch", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32, p8: u32));
        let mut flat = [0u64; 9];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            consumer.lower(&mut flat[4..]);
            ids.lower(&mut flat[6..]);
            let returned = allocate(32);
            flat[8] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32, flat[8] as u32);
            receive(returned)
        }
    }

    /// Acknowledges entries, and counts those that were pending.
    pub fn ack(name: &str, group: &str, ids: &[&str]) -> Result<i64, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "ack", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            ids.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }

    pub fn pending(name: &str, group: &str, cursor: &str, limit: i32) -> Result<PendingPage, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "pending", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32, p7: u32));
        let mut flat = [0u64; 8];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            cursor.lower(&mut flat[4..]);
            limit.lower(&mut flat[6..]);
            let returned = allocate(32);
            flat[7] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32, flat[7] as u32);
            receive(returned)
        }
    }

    /// Removes entries of an ack-stream, and counts them.
    pub fn trim(name: &str, cut: &Cut) -> Result<i64, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "trim", fn import(p0: u32, p1: u32, p2: u32, p3: u64, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            name.lower(&mut flat[0..]);
            cut.lower(&mut flat[2..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3], flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }

    /// Joins a commit-stream's group for `lease` (30 s if 0), and returns the first uncommitted records of
    /// the member's partitions.
    pub fn poll(name: &str, group: &str, member: &str, lease: std::time::Duration, max: i32, wait: std::time::Duration) -> Result<Delivery, crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "poll", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u64, p7: u32, p8: u64, p9: u32));
        let mut flat = [0u64; 10];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            member.lower(&mut flat[4..]);
            lease.lower(&mut flat[6..]);
            max.lower(&mut flat[7..]);
            wait.lower(&mut flat[8..]);
            let returned = allocate(32);
            flat[9] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6], flat[7] as u32, flat[8], flat[9] as u32);
            receive(returned)
        }
    }

    /// Moves the group past records. It is `precondition` if the member has lost one of their partitions.
    pub fn commit(name: &str, group: &str, receipts: &[&str]) -> Result<(), crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "commit", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            receipts.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }

    /// Gives a member's partitions up at once.
    pub fn leave(name: &str, group: &str, member: &str) -> Result<(), crate::types::Error> {
        import!("kiln:host/streams@1.0.0", "leave", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32, p6: u32));
        let mut flat = [0u64; 7];
        unsafe {
            name.lower(&mut flat[0..]);
            group.lower(&mut flat[2..]);
            member.lower(&mut flat[4..]);
            let returned = allocate(32);
            flat[6] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32, flat[6] as u32);
            receive(returned)
        }
    }
}

/// Spans in the call's trace, and the plugin's own metrics. It needs no grant. Nothing here is staged, so
/// an atomic call that runs again is counted again.
pub mod telemetry {
    use crate::abi::*;

    /// Starts a span under `parent`, or under the call if that is 0. Host functions appear under the newest
    /// span that is open. It returns 0 if the call is not traced or has had its 1,000 spans.
    ///
    /// A name and a key are cut at 128 bytes and a value at 1,024. A span keeps 32 attributes, of 4 KiB
    /// together.
    pub fn start_span(name: &str, parent: u32, attrs: &[crate::types::Pair]) -> Result<u32, crate::types::Error> {
        import!("kiln:host/telemetry@1.0.0", "start-span", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            name.lower(&mut flat[0..]);
            parent.lower(&mut flat[2..]);
            attrs.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }

    /// Adds attributes to a span and ends it, as failed if `failure` is not empty. It does nothing for 0, or
    /// for a span that has ended. A span that is left open ends with its call.
    pub fn end_span(span: u32, attrs: &[crate::types::Pair], failure: &str) -> Result<(), crate::types::Error> {
        import!("kiln:host/telemetry@1.0.0", "end-span", fn import(p0: u32, p1: u32, p2: u32, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            span.lower(&mut flat[0..]);
            attrs.lower(&mut flat[1..]);
            failure.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, flat[2] as u32, flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }

    /// Adds to a counter. The amount is not negative.
    ///
    /// A metric's name is up to 64 of a-z, 0-9, "_" and ".", and begins with a letter. It has up to 8
    /// labels, whose keys are such names without ".", and whose values are up to 128 bytes. A new series
    /// fails with `limit` if the tenant has all that it may have.
    pub fn count(name: &str, amount: f64, labels: &[crate::types::Pair]) -> Result<(), crate::types::Error> {
        import!("kiln:host/telemetry@1.0.0", "count", fn import(p0: u32, p1: u32, p2: f64, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            name.lower(&mut flat[0..]);
            amount.lower(&mut flat[2..]);
            labels.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, f64::from_bits(flat[2]), flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }

    /// Sets a gauge. Each host has its own.
    pub fn gauge(name: &str, value: f64, labels: &[crate::types::Pair]) -> Result<(), crate::types::Error> {
        import!("kiln:host/telemetry@1.0.0", "gauge", fn import(p0: u32, p1: u32, p2: f64, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            name.lower(&mut flat[0..]);
            value.lower(&mut flat[2..]);
            labels.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, f64::from_bits(flat[2]), flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }

    /// Adds a value to a histogram, whose buckets run from 0.001 to 1,000,000. The value is not negative.
    pub fn observe(name: &str, value: f64, labels: &[crate::types::Pair]) -> Result<(), crate::types::Error> {
        import!("kiln:host/telemetry@1.0.0", "observe", fn import(p0: u32, p1: u32, p2: f64, p3: u32, p4: u32, p5: u32));
        let mut flat = [0u64; 6];
        unsafe {
            name.lower(&mut flat[0..]);
            value.lower(&mut flat[2..]);
            labels.lower(&mut flat[3..]);
            let returned = allocate(32);
            flat[5] = returned as u64;
            import(flat[0] as u32, flat[1] as u32, f64::from_bits(flat[2]), flat[3] as u32, flat[4] as u32, flat[5] as u32);
            receive(returned)
        }
    }
}

/// Types that every interface shares.
pub mod types {
    use crate::abi::*;

    /// A named piece of text.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Pair {
        pub key: String,
        pub value: String,
    }
    record!(Pair, size 16, align 4; key 0 0, value 8 2);

    /// Text that travels beside a payload. Keys are unique.
    pub type Metadata = Vec<Pair>;

    /// Why an operation failed. A miss, a lost compare-and-swap and a duplicate are results, and have no
    /// code.
    #[derive(Clone, Debug, PartialEq, Copy, Eq, Hash, Default)]
    pub enum Code {
        /// The request is malformed.
        #[default]
        Invalid,
        /// The thing to act on does not exist.
        NotFound,
        /// The state does not allow the request, such as a stale receipt.
        Precondition,
        /// The request is past a stated bound.
        Limit,
        /// The plugin may not do this, or may not do it now.
        Denied,
        /// The operator has not set up what the request needs.
        NotConfigured,
        /// The request may be repeated after the error's wait.
        Throttled,
        /// Nothing was done, and the request may be repeated.
        Unavailable,
        /// A commit was sent and no answer came. Repeat only what is idempotent.
        Uncertain,
        /// A fault in Kiln.
        Internal,
    }
    variant!(Code, size 1, align 1, tag u8; 0 Invalid, 1 NotFound, 2 Precondition, 3 Limit, 4 Denied, 5 NotConfigured, 6 Throttled, 7 Unavailable, 8 Uncertain, 9 Internal);

    /// A failed host function.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Error {
        pub code: Code,
        pub message: String,
        /// Whether the same request may be sent again.
        pub retryable: bool,
        /// How long to wait before that, or 0.
        pub wait: std::time::Duration,
    }
    record!(Error, size 24, align 8; code 0 0, message 4 1, retryable 12 3, wait 16 4);

    /// A failed handler: an error that it returned, a panic or an uncaught exception.
    #[derive(Clone, Debug, PartialEq, Default)]
    pub struct Failure {
        pub message: String,
        /// The guest's own stack trace, or empty.
        pub stack: String,
    }
    record!(Failure, size 16, align 4; message 0 0, stack 8 2);
}
