//! As much HTTP and MCP as the tests need: one request on one connection.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

use serde_json::{Value, json};

use super::server::PATIENCE;

#[derive(Clone)]
pub struct Client {
    address: SocketAddr,
    headers: Vec<(String, String)>,
}

/// A request whose answer has not been read. Dropping it hangs up.
pub struct Pending(pub TcpStream);

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Client {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, headers: Vec::new() }
            .with("Host", &address.to_string())
            .with("Connection", "close")
            .with("Content-Type", "application/json")
            .with("Accept", "application/json, text/event-stream")
    }

    /// A client that sends this header, in place of any other of its name.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.without(name);
        client.headers.push((name.into(), value.into()));
        client
    }

    pub fn without(&self, name: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| other != name);
        client
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("Authorization", &format!("Bearer {token}"))
    }

    pub fn connect(&self) -> Pending {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        Pending(stream)
    }

    /// Sends the headers and `body` as they are, whether or not they agree.
    pub fn begin(&self, method_and_path: &str, body: &str) -> Pending {
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        self.connect().send(&format!("{method_and_path} HTTP/1.1\r\n{headers}\r\n{body}"))
    }

    pub fn get(&self, path: &str) -> Response {
        self.begin(&format!("GET {path}"), "").finish()
    }

    pub fn post(&self, body: &str) -> Pending {
        self.with("Content-Length", &body.len().to_string()).begin("POST /mcp", body)
    }

    pub fn request(&self, method: &str, params: Value) -> Pending {
        self.post(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string())
    }

    pub fn ping(&self) -> Response {
        self.request("ping", json!({})).finish()
    }

    pub fn start(&self, tool: &str, arguments: Value) -> Pending {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> String {
        self.start(tool, arguments).finish().outcome().unwrap()
    }

    #[track_caller]
    pub fn fails(&self, code: &str, tool: &str, arguments: Value) {
        let error = self.start(tool, arguments).finish().outcome().unwrap_err();
        assert!(error.starts_with(&format!("{code}: ")), "expected {code}, got {error}");
    }

    #[track_caller]
    pub fn tools(&self) -> Vec<String> {
        let result = self.request("tools/list", json!({})).finish().result();
        result["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }
}

impl Pending {
    pub fn send(mut self, text: &str) -> Self {
        self.0.write_all(text.as_bytes()).unwrap();
        self
    }

    /// Reads until the server closes the connection.
    pub fn finish(mut self) -> Response {
        let mut text = String::new();
        self.0.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap_or_else(|| panic!("not a response: {text:?}"));
        Response {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.into(),
            body: body.into(),
        }
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn result(&self) -> Value {
        assert_eq!(self.status, 200, "{self:?}");
        self.json().get("result").unwrap_or_else(|| panic!("no result: {self:?}")).clone()
    }

    /// A tool's text, or that of its error.
    #[track_caller]
    pub fn outcome(&self) -> Result<String, String> {
        let result = self.result();
        let text = result["content"][0]["text"].as_str().unwrap().into();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }
}
