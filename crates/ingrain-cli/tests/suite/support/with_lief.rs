//! Runs the suite's Python scripts through `with_lief.py`. Those processes end when the suite does, with their input.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::Mutex;

use super::Scratch;

const SUITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite");

static IDLE: Mutex<Vec<Child>> = Mutex::new(Vec::new());

impl Scratch {
    /// Runs a script, by its path in the suite and with its arguments, and returns its standard output. It must succeed
    /// with nothing on standard error. The case needs `python:lief`.
    #[track_caller]
    pub fn with_lief(&self, command: &str) -> Vec<u8> {
        let idle = IDLE.lock().unwrap().pop();
        let mut server = idle.unwrap_or_else(|| {
            let mut python = self.command("python3");
            python.arg("with_lief.py").current_dir(format!("{SUITE}/support"));
            python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
        });
        let streams = Scratch::new();
        let mut words = command.split_whitespace();
        let mut request = [self, &streams].map(|dir| dir.path("").display().to_string()).to_vec();
        request.push(format!("{SUITE}/{}", words.next().unwrap()));
        request.extend(words.map(String::from));
        writeln!(server.stdin.as_mut().unwrap(), "{}", serde_json::json!(request)).unwrap();
        let mut status = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut status).unwrap();
        IDLE.lock().unwrap().push(server);
        assert_eq!((&*status, &*streams.text("err")), ("0\n", ""), "{command}");
        streams.read("out")
    }
}
