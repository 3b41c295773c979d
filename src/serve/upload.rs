//! Receives a form, within the limits on size, time and memory.

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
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
/// How much of a browser's upload is read although it is too large, to give back what was typed.
const FIRST_PART: usize = 96 * 1024;

#[derive(Clone, Debug)]
pub struct TextFile {
    pub name: String,
    pub text: String,
    /// It stays on the page, and is not checked.
    pub is_left_out: bool,
}

impl TextFile {
    pub fn new(name: String, text: String) -> Self {
        Self { name, text, is_left_out: false }
    }
}

#[derive(Debug, Default)]
pub struct Form {
    pub assignment: String,
    pub code: String,
    pub pasted: String,
    pub files: Vec<(String, Vec<u8>)>,
    /// The files of an earlier check, as the page sends them back.
    pub boxes: Vec<TextFile>,
    /// The pasted code has been sent before, and `files` are to take its place.
    pub files_replace: bool,
    /// The name of the file in which the upload broke off.
    pub cut_file: Option<String>,
    /// It broke off in the pasted code, or in a box.
    pub has_cut_text: bool,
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

    /// Fills in `form`. After a refusal it holds the fields that came first, which are waited for
    /// only if `for_a_page`.
    pub async fn receive(
        &self,
        request: Request,
        for_a_page: bool,
        form: &mut Form,
    ) -> Result<(), Refusal> {
        let (head, body) = request.into_parts();
        let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        let wanted = if for_a_page { FIRST_PART } else { 0 };
        let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
        let reading = async {
            let mut held = self.hold(0)?;
            while self.fits(announced).is_ok() || bytes.len() < wanted {
                let Some(chunk) = chunks.next().await else { break };
                let chunk = chunk.map_err(|_| Refusal::Malformed)?;
                self.fits(bytes.len() + chunk.len())?;
                held.merge(self.hold(chunk.len())?);
                bytes.extend_from_slice(&chunk);
            }
            self.fits(announced).map(|()| held)
        };
        let read = timeout(TIME_TO_UPLOAD, reading).await;
        let held = read.unwrap_or(Err(Refusal::UploadTooSlow(TIME_TO_UPLOAD)));
        if held.is_err() {
            // A browser shows the refusal only if it could send all that it meant to.
            let rest = async move { while let Some(Ok(_)) = chunks.next().await {} };
            tokio::spawn(timeout(TIME_TO_DISCARD, rest));
            bytes.truncate(wanted);
        }
        let parsed = parse(Request::from_parts(head, Body::from(bytes)), form).await;
        form._held = Some(held?);
        parsed.ok_or(Refusal::Malformed)
    }
}

fn most_bytes(limit_mb: u16) -> usize {
    usize::from(limit_mb) * MB as usize + WRAPPING
}

/// `None` where the form breaks off.
async fn parse(request: Request, form: &mut Form) -> Option<()> {
    let mut fields = Multipart::from_request(request, &()).await.ok()?;
    let mut box_name = String::new();
    while let Some(field) = fields.next_field().await.ok()? {
        let name = field.name().unwrap_or_default().to_owned();
        let file_name = field.file_name().filter(|name| !name.is_empty()).map(inside_name);
        let Ok(bytes) = field.bytes().await else {
            (form.has_cut_text, form.cut_file) = (name != "file", file_name);
            return None;
        };
        match (name.as_str(), file_name) {
            ("file", Some(file_name)) => form.files.push((file_name, bytes.into())),
            // A browser sends an empty, nameless file when none was chosen.
            ("file" | "text", _) => form.pasted += &decode(&bytes),
            ("name", _) => box_name = inside_name(&decode(&bytes)),
            ("source", _) => form.boxes.push(TextFile::new(take(&mut box_name), decode(&bytes))),
            ("leave-out", _) => form.boxes.last_mut()?.is_left_out = true,
            ("files-replace", _) => form.files_replace = true,
            ("assignment", _) => form.assignment = decode(&bytes),
            ("code", _) => form.code = decode(&bytes),
            _ => {}
        }
    }
    Some(())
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

    async fn receive(intake: &Intake, body: impl Into<Body>) -> Result<Form, Refusal> {
        let mut form = Form::default();
        intake.receive(request(body), true, &mut form).await.map(|()| form)
    }

    fn file(name: &str, content: &[u8]) -> Vec<u8> {
        let head = format!("Content-Disposition: form-data; name=\"file\"; filename=\"{name}\"");
        [b"--b\r\n", head.as_bytes(), b"\r\n\r\n", content, b"\r\n--b--\r\n"].concat()
    }

    #[tokio::test]
    async fn a_name_cannot_point_outside() {
        for sent in ["../../a b.cpp", "/a b.cpp", "C:\\a b.cpp"] {
            let form = receive(&Intake::new(1), file(sent, b"x")).await.unwrap();
            assert_eq!(form.files, [("a b.cpp".to_owned(), b"x".to_vec())]);
        }
    }

    #[tokio::test]
    async fn an_endless_upload_of_unstated_size_is_cut_off() {
        let chunks = futures_util::stream::repeat(vec![0; 1 << 16]).take(100);
        let body = Body::from_stream(chunks.map(Ok::<_, std::io::Error>));
        assert_eq!(receive(&Intake::new(1), body).await.err(), Some(Refusal::TooLarge(1)));
    }

    #[tokio::test]
    async fn uploads_share_a_bounded_memory() {
        let (intake, large) = (Intake::new(1), file("a.cpp", &vec![b' '; MB as usize]));
        let mut forms = Vec::new();
        for _ in 0..LARGEST_AT_ONCE {
            forms.push(receive(&intake, large.clone()).await.unwrap());
        }
        assert_eq!(receive(&intake, large.clone()).await.err(), Some(Refusal::MemoryFull));
        forms.pop();
        assert!(receive(&intake, large).await.is_ok());
    }

    #[test]
    fn any_bytes_are_a_form_or_refused() {
        for_all(
            256,
            (noise_of(&["..", "/", "\\", "C:", "a"]), any::<Vec<u8>>(), 0..400usize),
            |(name, bytes, cut)| {
                let whole = file(&name, &bytes);
                for body in [whole[..cut.min(whole.len())].to_vec(), whole, bytes] {
                    let mut form = Form::default();
                    parse(request(body), &mut form).now_or_never().expect("it has all its input");
                    for (name, _) in form.files {
                        assert!(!name.starts_with('/') && !name.split('/').any(|p| p == ".."));
                    }
                }
            },
        );
    }
}
