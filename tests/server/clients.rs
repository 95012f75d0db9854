//! A running server, and the least that speaks its protocols.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use async_tungstenite::tungstenite::{self, Message, WebSocket};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Finished, PATIENCE, Running, Workspace};

pub const ENV: [&str; 7] =
    ["env", "--task-file", "tasks.jsonl", "--website-dir", "websites", "--site-port", "0"];

pub struct Server {
    pub running: Running,
    pub port: u16,
}

impl Server {
    pub fn start(workspace: &Workspace, flags: &[&str]) -> Self {
        Self::of(Running::start(workspace.command(&[&ENV[..], &["--port", "0"], flags].concat())))
    }

    pub fn of(mut running: Running) -> Self {
        let mut line = String::new();
        BufReader::new(running.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        match line.trim().rsplit_once(':').and_then(|(_, port)| port.parse().ok()) {
            Some(port) => Self { running, port },
            None => panic!("the server did not start: {:?}", running.finish()),
        }
    }

    pub fn stop(self) -> Finished {
        self.running.signal(Signal::SIGTERM);
        self.running.finish().exits(143)
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    pub fn trainer(&self) -> Trainer {
        Trainer(tungstenite::client(format!("ws://127.0.0.1:{}/ws", self.port), self.connect()).unwrap().0)
    }

    /// Gives the status, the head and the body. `headers` are whole lines.
    pub fn http(&self, request: &str, headers: &[&str], body: &str) -> (u16, String, String) {
        let host = format!("Host: 127.0.0.1:{}", self.port);
        let has_host = headers.iter().any(|header| header.starts_with("Host"));
        let lines = headers.iter().copied().chain((!has_host).then_some(host.as_str()));
        let headers = String::from_iter(lines.map(|line| format!("{line}\r\n")));
        let (mut stream, length, mut response) = (self.connect(), body.len(), String::new());
        let head =
            format!("{request} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {length}");
        stream.write_all(format!("{head}\r\n{headers}\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.into(), body.into())
    }

    /// The result of an MCP tool, for the client that these headers name.
    pub fn tool(&self, headers: &[&str], name: &str, arguments: Value) -> Value {
        let (_, _, body) = self.http("POST /mcp", headers, &tool_call(name, arguments).to_string());
        serde_json::from_str::<Value>(&body).unwrap()["result"].take()
    }
}

pub fn tool_call(name: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
}

pub struct Trainer(pub WebSocket<TcpStream>);

impl Trainer {
    /// Gives the reply's `data`.
    pub fn exchange(&mut self, message: Message) -> Value {
        self.0.send(message).unwrap();
        serde_json::from_slice::<Value>(&self.0.read().unwrap().into_data()).unwrap()["data"].take()
    }

    pub fn send(&mut self, kind: &str, data: Value) -> Value {
        self.exchange(Message::text(json!({"type": kind, "data": data}).to_string()))
    }

    pub fn reset(&mut self, task: &str) -> Value {
        self.send("reset", json!({"task_id": task}))
    }

    /// Waits for a place.
    pub fn reset_when_free(&mut self, task: &str) -> Value {
        let deadline = std::time::Instant::now() + PATIENCE;
        loop {
            let reply = self.reset(task);
            if reply["code"] != "CAPACITY_REACHED" || std::time::Instant::now() > deadline {
                return reply;
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    pub fn step(&mut self, action: Value) -> Value {
        self.send("step", action)
    }

    pub fn click(&mut self, seen: &Value, label: &str) -> Value {
        self.step(click(&seen["observation"], label))
    }

    pub fn answer(&mut self, answer: &str) -> Value {
        self.step(json!({"action": "terminate", "answer": answer}))
    }
}

/// The action that clicks the element with this label in a view.
pub fn click(view: &Value, label: &str) -> Value {
    let line = view["text"].as_str().and_then(|text| text.lines().find(|line| line.contains(label)));
    let index = line.and_then(|line| line.trim().strip_prefix('[')?.split_once(']')?.0.parse::<u32>().ok());
    json!({"action": "click_element", "index": index.unwrap_or_else(|| panic!("no {label} in {view}"))})
}

#[track_caller]
pub fn assert_says(said: &Value, words: &str) {
    let said = said.as_str().map_or_else(|| said.to_string(), Into::into);
    assert!(said.contains(words), "no {words:?} in {}", said.chars().take(2000).collect::<String>());
}
