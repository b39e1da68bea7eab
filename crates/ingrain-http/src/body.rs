//! The body of a response.

use std::io::{self, Read};
use std::ops::Range;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::{fmt, mem};

use bytes::{Buf, Bytes};
use http_body::{Frame, SizeHint};

use crate::blob::{Contents, Reader};
use crate::resource::Representation;

/// How much is decoded or read before other tasks get their turn.
const CHUNK_SIZE: u64 = 64 << 10;

/// The body of a response: an `http_body::Body`, and for a server with threads, a [`Read`].
///
/// Bytes that go out as they are stored are one frame, and are not copied. Others are decoded 64 KiB at a time,
/// and the task yields between those. Damaged data ends the body with an error.
#[derive(Default)]
pub struct Body {
    /// What can be handed over with no more work.
    ready: Bytes,
    rest: Option<Box<Rest>>,
}

/// The part of a body that has yet to be decoded or read.
struct Rest {
    reader: Reader,
    /// Where the reader is. It may have yet to reach `wanted`.
    position: u64,
    wanted: Range<u64>,
    must_yield: bool,
}

impl Body {
    pub(crate) fn text(text: String) -> Self {
        Self { ready: text.into(), rest: None }
    }

    /// `wanted` lies within the representation.
    pub(crate) fn of(form: &Representation, wanted: Range<u64>) -> io::Result<Self> {
        let (reader, position) = match (&form.blob.contents, form.decoded_from) {
            _ if wanted.is_empty() => return Ok(Self::default()),
            (Contents::Bytes(bytes), None) => {
                let ready = Bytes::from_static(&bytes[wanted.start as usize..wanted.end as usize]);
                return Ok(Self { ready, rest: None });
            }
            (_, None) => form.blob.read_near(wanted.start)?,
            (_, Some(_)) => (form.read()?, 0),
        };
        let rest = Rest { reader, position, wanted, must_yield: false };
        Ok(Self { ready: Bytes::new(), rest: Some(Box::new(rest)) })
    }

    /// Does one chunk's work. `ready` is empty before, and stays so if the chunk lies before the wanted part.
    fn advance(&mut self) -> io::Result<()> {
        let Some(mut rest) = self.rest.take() else { return Ok(()) };
        let is_wanted = rest.position >= rest.wanted.start;
        let end = if is_wanted { rest.wanted.end } else { rest.wanted.start };
        let mut chunk = vec![0; (end - rest.position).min(CHUNK_SIZE) as usize];
        rest.reader.read_exact(&mut chunk)?;
        rest.position += chunk.len() as u64;
        rest.must_yield = true;
        if is_wanted {
            self.ready = chunk.into();
        }
        self.rest = (rest.position < rest.wanted.end).then_some(rest);
        Ok(())
    }

    fn len(&self) -> u64 {
        let rest = self.rest.as_ref().map_or(0, |rest| rest.wanted.end - rest.position.max(rest.wanted.start));
        self.ready.len() as u64 + rest
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        while self.ready.is_empty() {
            let Some(rest) = &mut self.rest else { return Poll::Ready(None) };
            // A fast client never makes the task wait, so it must give way by itself.
            if mem::take(&mut rest.must_yield) {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
            self.advance()?;
        }
        Poll::Ready(Some(Ok(Frame::data(mem::take(&mut self.ready)))))
    }

    fn is_end_stream(&self) -> bool {
        self.len() == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.len())
    }
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() && self.rest.is_some() {
            self.advance()?;
        }
        (&mut self.ready).reader().read(buffer)
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Body").field("len", &self.len()).finish_non_exhaustive()
    }
}
