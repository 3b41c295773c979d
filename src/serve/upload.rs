//! Receives a form, within the limits on size, time and memory.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{FromRequest, Multipart, Request};
use futures_util::StreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::refusal::Refusal;
use crate::limits::MB;
use crate::text::decode;

const TIME_TO_UPLOAD: Duration = Duration::from_secs(120);
const TIME_TO_DISCARD: Duration = Duration::from_secs(30);
/// All uploads in memory may together be as large as this many of the largest.
const LARGEST_AT_ONCE: usize = 8;
/// Lets a file of exactly the limit pass, with the form around it.
const WRAPPING: usize = 16 * 1024;

#[derive(Debug, Default)]
pub struct Form {
    pub assignment: String,
    pub code: String,
    pub pasted: String,
    pub files: Vec<(String, Vec<u8>)>,
    /// The share of memory that it takes.
    _held: Option<OwnedSemaphorePermit>,
}

pub struct Intake {
    pub limit_mb: u16,
    /// One permit a byte.
    memory: Arc<Semaphore>,
}

impl Intake {
    pub fn new(limit_mb: u16) -> Self {
        let memory = Semaphore::new(most_bytes(limit_mb) * LARGEST_AT_ONCE);
        Self { limit_mb, memory: Arc::new(memory) }
    }

    fn fits(&self, bytes: usize) -> Result<(), Refusal> {
        match bytes <= most_bytes(self.limit_mb) {
            true => Ok(()),
            false => Err(Refusal::TooLarge(self.limit_mb)),
        }
    }

    /// Sets memory aside for one upload, or a part of one.
    pub fn hold(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Refusal> {
        self.fits(bytes)?;
        let permits = u32::try_from(bytes).map_err(|_| Refusal::MemoryFull)?;
        self.memory.clone().try_acquire_many_owned(permits).map_err(|_| Refusal::MemoryFull)
    }

    pub async fn receive(&self, request: Request) -> Result<Form, Refusal> {
        let (head, body) = request.into_parts();
        let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        let mut chunks = body.into_data_stream();
        let read = timeout(TIME_TO_UPLOAD, self.read(announced, &mut chunks)).await;
        match read.unwrap_or(Err(Refusal::UploadTooSlow(TIME_TO_UPLOAD))) {
            Ok((bytes, held)) => {
                let form = parse(Request::from_parts(head, Body::from(bytes))).await;
                Ok(Form { _held: Some(held), ..form.ok_or(Refusal::Malformed)? })
            }
            Err(refusal) => {
                // A browser shows the refusal only if it could send all that it meant to.
                let rest = async move { while let Some(Ok(_)) = chunks.next().await {} };
                tokio::spawn(timeout(TIME_TO_DISCARD, rest));
                Err(refusal)
            }
        }
    }

    async fn read(
        &self,
        announced: usize,
        chunks: &mut BodyDataStream,
    ) -> Result<(Vec<u8>, OwnedSemaphorePermit), Refusal> {
        self.fits(announced)?;
        let (mut bytes, mut held) = (Vec::new(), self.hold(0)?);
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Refusal::Malformed)?;
            self.fits(bytes.len() + chunk.len())?;
            held.merge(self.hold(chunk.len())?);
            bytes.extend_from_slice(&chunk);
        }
        Ok((bytes, held))
    }
}

fn most_bytes(limit_mb: u16) -> usize {
    usize::from(limit_mb) * MB as usize + WRAPPING
}

async fn parse(request: Request) -> Option<Form> {
    let mut fields = Multipart::from_request(request, &()).await.ok()?;
    let mut form = Form::default();
    while let Some(field) = fields.next_field().await.ok()? {
        let name = field.name().unwrap_or_default().to_owned();
        let file_name = field.file_name().filter(|name| !name.is_empty()).map(inside_name);
        let bytes = field.bytes().await.ok()?;
        match (name.as_str(), file_name) {
            ("file", Some(file_name)) => form.files.push((file_name, bytes.into())),
            // A browser sends an empty, nameless file when none was chosen.
            ("file" | "text", _) => form.pasted += &decode(&bytes),
            ("assignment", _) => form.assignment = decode(&bytes),
            ("code", _) => form.code = decode(&bytes),
            _ => {}
        }
    }
    Some(form)
}

/// Some clients send the whole path, with a drive or `..` in it.
fn inside_name(sent: &str) -> String {
    let parts = sent.split(['/', '\\']);
    let plain = |part: &&str| !matches!(*part, "" | "." | "..") && !part.ends_with(':');
    parts.filter(plain).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{for_all, noise_of};

    fn request(body: impl Into<Body>) -> Request {
        let request = Request::builder().header("content-type", "multipart/form-data; boundary=b");
        request.body(body.into()).unwrap()
    }

    fn file(name: &str, content: &[u8]) -> Vec<u8> {
        let head = format!("Content-Disposition: form-data; name=\"file\"; filename=\"{name}\"");
        [b"--b\r\n", head.as_bytes(), b"\r\n\r\n", content, b"\r\n--b--\r\n"].concat()
    }

    #[tokio::test]
    async fn a_name_cannot_point_outside() {
        for sent in ["../../a b.cpp", "/a b.cpp", "C:\\a b.cpp"] {
            let form = Intake::new(1).receive(request(file(sent, b"x"))).await.unwrap();
            assert_eq!(form.files, [("a b.cpp".to_owned(), b"x".to_vec())]);
        }
    }

    #[tokio::test]
    async fn an_endless_upload_of_unstated_size_is_cut_off() {
        let chunks = futures_util::stream::repeat(vec![0; 1 << 16]).take(100);
        let body = Body::from_stream(chunks.map(Ok::<_, std::io::Error>));
        assert_eq!(Intake::new(1).receive(request(body)).await.err(), Some(Refusal::TooLarge(1)));
    }

    #[tokio::test]
    async fn uploads_share_a_bounded_memory() {
        let (intake, large) = (Intake::new(1), file("a.cpp", &vec![b' '; MB as usize]));
        let mut forms = Vec::new();
        for _ in 0..LARGEST_AT_ONCE {
            forms.push(intake.receive(request(large.clone())).await.unwrap());
        }
        assert_eq!(intake.receive(request(large.clone())).await.err(), Some(Refusal::MemoryFull));
        forms.pop();
        assert!(intake.receive(request(large)).await.is_ok());
    }

    #[test]
    fn any_bytes_are_a_form_or_refused() {
        for_all(
            256,
            (noise_of(&["..", "/", "\\", "C:", "a"]), any::<Vec<u8>>(), 0..400usize),
            |(name, bytes, cut)| {
                let whole = file(&name, &bytes);
                for body in [whole[..cut.min(whole.len())].to_vec(), whole, bytes] {
                    let form = parse(request(body)).now_or_never().expect("it has all its input");
                    for (name, _) in form.unwrap_or_default().files {
                        assert!(!name.starts_with('/') && !name.split('/').any(|p| p == ".."));
                    }
                }
            },
        );
    }
}
